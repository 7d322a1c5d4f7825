//! `ttysieve conform --shapes`.

use std::fs;
use std::path::PathBuf;
use std::process::Output;

use crate::support::{command, fixture, stdout, ttysieve};
use serde_json::{Value, json};
use tempfile::TempDir;

struct Record {
    path: PathBuf,
    _folder: TempDir,
}

impl Record {
    fn of(recording: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let record = Self { path: folder.path().join("shapes.json"), _folder: folder };
        stdout(&record.conform(recording, &["--update"]));
        record
    }

    fn conform(&self, recording: &str, options: &[&str]) -> Output {
        let args = ["conform", "-", "--shapes", self.path.to_str().unwrap()];
        ttysieve(&[&args, options].concat(), recording)
    }

    /// The named list of the report, as `[kind, path, what]`.
    fn remarks(&self, recording: &str, list: &str) -> Vec<Value> {
        let output = self.conform(recording, &["--json"]);
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        let differs = report["shapes"]["differences"] != json!([]);
        assert_eq!(output.status.code(), Some(i32::from(differs)));
        let remarks = report["shapes"][list].as_array().unwrap().iter();
        remarks.map(|it| json!([it["kind"], it["path"], it["what"]])).collect()
    }

    fn text(&self) -> String {
        fs::read_to_string(&self.path).unwrap()
    }
}

fn recording(name: &str) -> String {
    fs::read_to_string(fixture(name)).unwrap()
}

#[test]
fn a_renamed_field_is_a_diff_until_the_record_is_updated() {
    let original = recording("codex/0.177.3/plain.jsonl");
    let (record, renamed) = (Record::of(&original), original.replace("cached_input", "warm_input"));
    let before = record.text();
    let output = record.conform(&renamed, &[]);
    let diff = "- codex turn.completed: usage.cached_input_tokens (number)\n\
        + codex turn.completed: usage.warm_input_tokens (number)\n";
    assert!(String::from_utf8_lossy(&output.stdout).contains(diff), "{output:?}");
    assert_eq!((output.status.code(), record.text()), (Some(1), before));
    assert!(stdout(&record.conform(&renamed, &["--update"])).contains(diff));
    assert!(stdout(&record.conform(&renamed, &[])).contains("no difference"));
}

#[test]
fn only_what_breaks_the_record_is_a_difference() {
    let event = |rest: &str| format!("{{\"type\":\"thread.started\",\"thread_id\":\"t\"{rest}}}\n");
    let record = Record::of(&(event(r#","a":1,"b":[{"c":1}]"#) + &event(r#","a":2"#)));
    let differences = |recording: String| record.remarks(&recording, "differences");
    let one = |path: &str, what: &str| [json!(["thread.started", path, what])];
    assert_eq!(differences(event(r#","a":3,"b":[]"#)), [] as [Value; 0]);
    assert_eq!(record.remarks(&event(r#","a":3"#), "unseen").len(), 3);
    assert_eq!(differences(event("")), one("a", "removed"));
    assert_eq!(differences(event("") + &event(r#","a":3"#)), one("a", "changed"));
    assert_eq!(differences(event(r#","a":"3""#)), one("a", "changed"));
    assert_eq!(differences(event(r#","a":3,"b":[{}]"#)), one("b[].c", "removed"));
    let other_kind = r#"{"type":"turn.completed","usage":{}}"#.to_owned();
    assert_eq!(differences(other_kind), [json!(["turn.completed", null, "added"])]);
}

#[test]
fn the_report_says_what_cannot_be_pinned() {
    let events = r#"{"type":"thread.started","thread_id":"t","a":null,"b":[],"c":{},"d":null,"e":[],"e2":[]}
{"type":"thread.started","thread_id":"t","a":null,"b":[],"c":{},"d":1,"e":[1],"e2":[1]}"#;
    let record = Record::of(events);
    let expected = [("a", "only_null"), ("b", "only_empty"), ("c", "only_empty")];
    let expected = expected.map(|(path, what)| json!(["thread.started", path, what]));
    assert_eq!(record.remarks(events, "unpinned"), expected);
    let printed = stdout(&record.conform(events, &[]));
    assert!(printed.contains("seen only empty:\n  codex thread.started: b, c\n"), "{printed}");
}

#[test]
fn a_record_holds_no_value_and_no_key_that_is_data() {
    let text = Record::of(&recording("claude/2.1.358/subagent.jsonl")).text();
    assert!(text.contains(r#""modelUsage.*.costUSD": "number""#));
    for data in ["opus", "mock", "/home", "general-purpose", "2.1.358"] {
        assert!(!text.contains(data), "{data}");
    }
}

#[test]
fn an_update_spares_the_record_when_a_recording_fails() {
    let original = recording("codex/0.177.3/plain.jsonl");
    let record = Record::of(&original);
    let before = record.text();
    let output = record.conform("{\"type\":\"turn.started\"}\n{", &["--update"]);
    assert_eq!((output.status.code(), record.text()), (Some(1), before));
}

#[test]
fn a_file_that_is_no_record_of_ours_is_refused_and_kept() {
    let original = recording("codex/0.177.3/plain.jsonl");
    let record = Record::of(&original);
    let later = record.text().replace("\"version\": 1", "\"version\": 2");
    for (text, cause) in [(&later, "version 2"), (&original, "not a shape record")] {
        fs::write(&record.path, text).unwrap();
        let output = record.conform(&original, &["--update"]);
        assert_eq!((output.status.code(), &record.text()), (Some(2), text));
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
    }
    fs::remove_file(&record.path).unwrap();
    let output = record.conform(&original, &[]);
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("--update makes one"));
}

#[test]
fn version_1_of_the_record_opens() {
    let mut conform = command(&["conform", "capture-v1.jsonl", "--shapes", "shapes-v1.json"]);
    let printed = stdout(&conform.current_dir(fixture("formats")).output().unwrap());
    assert!(printed.ends_with("no difference from shapes-v1.json\n"), "{printed}");
}
