//! Replays the recordings under `fixtures/<cli>/<version>/`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{command, fixture, stdout};
use serde_json::Value;
use ttysieve_peek::Dialect;

/// Names a folder of more recordings, which need not be committed.
const REAL_SESSIONS: &str = "TTYSIEVE_REAL_SESSIONS";

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut entries: Vec<_> = entries.filter(|path| !name(path).starts_with('.')).collect();
    entries.sort();
    entries
}

fn name(path: &Path) -> String {
    path.file_name().unwrap().to_str().unwrap().to_owned()
}

/// Each `<cli>/<version>` that holds a file, whether or not peek knows that CLI.
fn recorded_versions() -> BTreeSet<(String, String)> {
    let is_version = |path: &PathBuf| {
        name(path).starts_with(|c: char| c.is_ascii_digit()) && !entries(path).is_empty()
    };
    let clis = entries(&fixture(""));
    let versions = clis.iter().flat_map(|cli| entries(cli)).filter(is_version);
    versions.map(|version| (name(version.parent().unwrap()), name(&version))).collect()
}

/// Named one by one, so that none can be skipped.
fn baselines_of(cli: &str, version: &str) -> Vec<PathBuf> {
    entries(&fixture(cli).join(version))
}

#[track_caller]
fn conform(paths: &[PathBuf], options: &[&str]) -> String {
    let output = command(&["conform"]).args(paths).args(options).output().unwrap();
    assert_ne!(output.status.code(), Some(1), "{}", String::from_utf8_lossy(&output.stdout));
    stdout(&output)
}

#[test]
fn every_pin_has_baselines_and_every_baseline_a_pin() {
    let mut pins = BTreeSet::new();
    for dialect in Dialect::ALL {
        // It runs only against its maker's service, so it cannot be recorded against a mock.
        assert_eq!(dialect.versions().is_empty(), *dialect == Dialect::CursorAgent, "{dialect}");
        let versions = dialect.versions().iter();
        pins.extend(versions.map(|&version| (dialect.name().to_owned(), version.to_owned())));
    }
    let recorded = recorded_versions();
    let (bare, unpinned): (Vec<_>, Vec<_>) =
        (pins.difference(&recorded).collect(), recorded.difference(&pins).collect());
    assert!(bare.is_empty(), "pinned, but with no baselines: {bare:?}");
    assert!(unpinned.is_empty(), "recorded, but not pinned: {unpinned:?}");
}

#[test]
fn every_line_of_every_baseline_is_an_event_of_its_cli() {
    let versions = recorded_versions();
    assert!(!versions.is_empty());
    for (cli, version) in versions {
        let report = conform(&baselines_of(&cli, &version), &["--json"]);
        let report: Value = serde_json::from_str(&report).unwrap();
        let dialects: Vec<_> = report["kinds"].as_object().unwrap().keys().collect();
        assert_eq!(dialects, [&cli], "{cli} {version}");
        assert_eq!(report["unknown_blocks"], serde_json::json!({}), "{cli} {version}");
        for file in report["files"].as_array().unwrap() {
            assert_eq!(file["text_lines"], 0, "{}", file["file"]);
        }
    }
}

#[test]
fn the_shape_record_is_what_the_baselines_give() {
    let versions = recorded_versions();
    let baselines: Vec<_> = versions.iter().flat_map(|(cli, at)| baselines_of(cli, at)).collect();
    let folder = tempfile::tempdir().unwrap();
    let (committed, rebuilt) = (fixture("shapes.json"), folder.path().join("shapes.json"));
    fs::copy(&committed, &rebuilt).unwrap();
    let report = conform(&baselines, &["--update", "--shapes", rebuilt.to_str().unwrap()]);
    assert!(
        fs::read(rebuilt).unwrap() == fs::read(committed).unwrap(),
        "{report}\nIf that change is meant, update the record as docs/conformance.md says."
    );
}

#[test]
fn events_recorded_on_a_pty_conform() {
    let output = command(&["conform", "--json"]).arg(fixture("pty")).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["kinds"].as_object().unwrap().len(), entries(&fixture("pty")).len());
    assert_eq!(report["failures"], serde_json::json!([]));
    for skipped in report["skipped"].as_array().unwrap() {
        let file = skipped["file"].as_str().unwrap();
        assert!(file.contains("/tui-") || file.contains("missing-verbose"), "{file}");
    }
}

/// The session files that CLIs saved and a capture always take part, so that it can always fail.
#[test]
fn real_sessions_conform() {
    let own = ["claude-session", "codex-rollout", "formats/capture-v1.jsonl"].map(fixture);
    let more = std::env::var_os(REAL_SESSIONS).filter(|folder| !folder.is_empty());
    for path in own.into_iter().chain(more.map(PathBuf::from)) {
        let report: Value = serde_json::from_str(&conform(&[path], &["--json"])).unwrap();
        assert!(report["ok"] == true && report["events"].as_u64() > Some(0), "{report}");
    }
}

#[test]
fn a_capture_of_each_dialect_conforms_and_replays_with_the_same_summary() {
    let folder = tempfile::tempdir().unwrap();
    let captured = folder.path().join("captured.jsonl");
    let folders = recorded_versions().into_iter().map(|(cli, at)| fixture(&cli).join(at));
    let files = folders.chain([fixture("made-up/cursor-agent")]).map(|at| at.join("tools.jsonl"));
    let files: Vec<_> = files.filter(|file| file.exists()).collect();
    assert!(files.len() >= Dialect::ALL.len());
    for file in files {
        let mut capture = command(&["capture", "--out"]);
        stdout(&capture.arg(&captured).args(["--", "cat"]).arg(&file).output().unwrap());
        conform(std::slice::from_ref(&captured), &[]);
        let summary = |path: &Path| {
            let records =
                stdout(&command(&["peek", "--json", "--check"]).arg(path).output().unwrap());
            records.lines().last().unwrap().to_owned()
        };
        assert_eq!(summary(&captured), summary(&file), "{}", file.display());
    }
}
