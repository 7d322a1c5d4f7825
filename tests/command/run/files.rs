//! `--journal` and `--log`.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::Value;
use ttysieve_peek::Dialect;

use super::harness::{Finished, INIT, Run, WHOLE_RUN, journal, records, run, states};
use crate::support::{BIN, fixture, stdout, ttysieve};

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

fn unix_millis() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis().try_into().unwrap()
}

/// The runs that wrote the samples in `fixtures/journals`, one after another.
fn write_sample_journal(path: &str) {
    let script = format!("stty -echo; echo $$ > pid; read -r word; {WHOLE_RUN}");
    let mut typed = Run::start(&["--pty", "--journal", path], &script);
    typed.pid_in("pid");
    typed.input().write_all(b"go\n").unwrap();
    typed.finish().assert(0, "");
    let interrupted = r#"cat "$FIXTURES/codex/0.177.3/interrupted.jsonl"; exit 1"#;
    run(&["--journal", path], interrupted).assert(1, "");
    for limit in ["--idle", "--max"] {
        run(&["--journal", path, limit, "100ms"], "exec sleep 600").assert(124, "");
    }
}

/// Each record with the numbers that differ between runs set to zero. Input comes
/// last, since its place depends on timing.
fn steady(path: &Path) -> Vec<Value> {
    let mut records = journal(path);
    for (key, value) in records.iter_mut().flat_map(|record| record.as_object_mut().unwrap()) {
        if key == "pid" || key.ends_with("_ms") {
            assert!(value.is_u64(), "{key}: {value}");
            *value = 0.into();
        }
    }
    records.sort_by_key(|record| record["kind"] == "input");
    records
}

#[test]
fn writes_the_stored_format() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("journal");
    write_sample_journal(path.to_str().unwrap());
    let mut written = steady(&path);
    // A reader of each older sample meets new keys, and no other change.
    for summary in written.iter_mut().filter_map(|record| record.get_mut("summary")) {
        for key in ["total_input_tokens", "cached_input_tokens", "session_id", "failure"] {
            summary.as_object_mut().unwrap().remove(key).unwrap();
        }
    }
    let stored = steady(&fixture("journals/version-1-summary.jsonl"));
    assert_eq!(written, stored, "written:\n{}", fs::read_to_string(&path).unwrap());
    for record in &mut written {
        record.as_object_mut().unwrap().remove("summary");
    }
    assert_eq!(written, steady(&fixture("journals/version-1.jsonl")));
}

#[test]
fn an_older_journal_is_appended_to() {
    let (folder, old) = (tempfile::tempdir().unwrap(), fixture("journals/version-1.jsonl"));
    fs::write(folder.path().join("j"), fs::read(&old).unwrap()).unwrap();
    let mut run = Run::start_in(folder, &["--journal", "j"], WHOLE_RUN);
    run.finish().assert(0, "");
    let records = journal(&run.path("j"));
    assert!(records.starts_with(&journal(&old)));
    assert_eq!(records.last().unwrap()["summary"]["outcome"], "success");
}

#[test]
fn the_last_record_has_peeks_summary_in_every_dialect() {
    let index = fs::read_to_string(fixture("index.jsonl")).unwrap();
    let mut dialects = std::collections::BTreeSet::new();
    for entry in index.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let name = entry["file"].as_str().unwrap();
        if !name.ends_with("/tools.jsonl") && !name.ends_with("/error-401.jsonl") {
            continue;
        }
        let recording = fs::read(fixture(name)).unwrap();
        let events = stdout(&ttysieve(&["peek", "--json"], &recording));
        let mut summary: Value = serde_json::from_str(events.lines().last().unwrap()).unwrap();
        let left_out = ["event", "final_text", "failure_text", "version"];
        summary.as_object_mut().unwrap().retain(|key, _| !left_out.contains(&key.as_str()));

        let mut run = Run::start(&["--journal", "j"], &format!(r#"cat "$FIXTURES/{name}""#));
        assert_eq!(run.finish().stdout, ttysieve(&["peek"], &recording).stdout, "{name}");
        assert_eq!(journal(&run.path("j")).last().unwrap()["summary"], summary, "{name}");
        assert_eq!(summary["outcome"] == "success", name.ends_with("tools.jsonl"), "{name}");
        dialects.extend(summary["dialect"].as_str().map(str::to_owned));
    }
    let recorded = Dialect::ALL.iter().filter(|dialect| !dialect.versions().is_empty());
    assert_eq!(dialects, recorded.map(|dialect| dialect.name().to_owned()).collect());
}

#[test]
fn a_stored_input_record_opens_in_the_library() {
    let stored = records(&fixture("journals/version-1.jsonl"), "input").remove(0);
    let record: ttysieve_reply_filter::InputRecord =
        serde_json::from_value(stored.clone()).unwrap();
    assert_eq!((record.input_count, Some(record.span_ms)), (1, stored["span_ms"].as_u64()));
}

#[test]
fn the_journal_has_times_and_no_content() {
    let before = unix_millis();
    let mut run = Run::start(&["--pty", "--journal", "j"], "cat # secret-argument");
    run.input().write_all(b"secret-input\n").unwrap();
    assert_eq!(run.finish().text(), "secret-input\r\n".repeat(2));
    assert_eq!(records(&run.path("j"), "input").len(), 1);
    assert!(!fs::read_to_string(run.path("j")).unwrap().contains("secret"));
    for record in journal(&run.path("j")) {
        assert!((before..=unix_millis()).contains(&record["time_ms"].as_u64().unwrap()));
        assert_eq!(record["pid"], run.child.id());
    }
}

#[test]
fn replies_alone_are_no_input() {
    let mut run = Run::start(&["--pty", "--journal", "j"], "stty -echo; echo $$ > pid; wc -c");
    run.pid_in("pid");
    run.input().write_all(&b"\x1b[17;67R\x1b[?1;2;4c".repeat(146)).unwrap();
    assert_eq!(run.finish().text().trim(), "2482");
    assert_eq!(records(&run.path("j"), "input"), [] as [Value; 0]);
}

#[test]
fn a_query_tells_a_cursor_report_from_f3() {
    for (query, inputs) in [("\\033[6n", 0), ("????", 1)] {
        let mut run =
            Run::start(&["--pty", "--journal", "j"], &format!("stty -echo; printf '{query}'; cat"));
        std::io::Read::read_exact(run.child.stdout.as_mut().unwrap(), &mut [0; 4]).unwrap();
        run.input().write_all(b"\x1b[1;2R").unwrap();
        assert_eq!(run.finish().text(), "\x1b[1;2R");
        assert_eq!(records(&run.path("j"), "input").len(), inputs, "{query}");
    }
}

#[test]
fn each_session_is_journalled_once() {
    let other = r#"head -n 1 "$FIXTURES/claude/2.1.358/tools.jsonl""#;
    for flag in ["--no-pty", "--raw"] {
        let script = format!("{WHOLE_RUN}; {other}; {INIT}; {other}");
        let mut run = Run::start(&["--journal", "j", flag], &script);
        run.finish();
        let sessions = records(&run.path("j"), "session");
        assert_eq!(sessions.len(), 2, "{sessions:?}");
        assert_ne!(sessions[0]["session_id"], sessions[1]["session_id"]);
    }
}

#[test]
fn progress_after_a_result_goes_back_to_working() {
    let mut run = Run::start(&["--journal", "j"], &format!("{WHOLE_RUN}; {WHOLE_RUN}"));
    run.finish();
    let turn = ["working", "finished_but_running"];
    assert_eq!(states(&run.path("j")), [&["starting"][..], &turn, &turn, &["done"]].concat());
}

#[test]
fn new_files_are_private_and_the_log_is_raw() {
    let mut run = Run::start(&["--journal", "j", "--log", "log"], WHOLE_RUN);
    let recording = fs::read(fixture("claude/2.1.358/plain.jsonl")).unwrap();
    assert_ne!(run.finish().stdout, recording);
    assert_eq!(fs::read(run.path("log")).unwrap(), recording);
    assert_eq!((mode(&run.path("j")), mode(&run.path("log"))), (0o600, 0o600));
}

#[test]
fn old_files_become_private_and_the_journal_keeps_its_lines() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["j", "log"] {
        fs::write(folder.path().join(name), "{\"cut\":").unwrap();
        fs::set_permissions(folder.path().join(name), Permissions::from_mode(0o666)).unwrap();
    }
    let mut run = Run::start_in(folder, &["--journal", "j", "--log", "log"], "echo new");
    run.finish().assert(0, "");
    assert_eq!((mode(&run.path("j")), mode(&run.path("log"))), (0o600, 0o600));
    assert!(fs::read_to_string(run.path("j")).unwrap().starts_with("{\"cut\":\n{\"kind\":"));
    assert_eq!(fs::read(run.path("log")).unwrap(), b"new\n");
}

#[test]
fn a_missing_command_leaves_the_old_log() {
    let log = tempfile::NamedTempFile::new().unwrap();
    fs::write(&log, "old").unwrap();
    let args = ["run", "--log", log.path().to_str().unwrap(), "--", "no-such-command"];
    Finished::from(ttysieve(&args, "")).assert(2, "not found");
    assert_eq!(fs::read(&log).unwrap(), b"old");
}

#[test]
fn a_bad_file_stops_the_run_before_it_starts() {
    let cases: [(&[&str], &str); 4] = [
        (&["--log", "missing/log"], "cannot open the log missing/log: No such file"),
        (&["--journal", "."], "cannot open the journal .: Is a directory"),
        (&["--journal", "same", "--log", "./same"], "the same file"),
        (&["--log-max", "1K"], "--log"),
    ];
    for (flags, complaint) in cases {
        let finished = run(flags, "echo started");
        finished.assert(2, complaint);
        assert_eq!(finished.text(), "");
    }
}

#[test]
fn the_log_stops_at_its_cap_and_the_run_goes_on() {
    let mut run = Run::start(&["--log", "log", "--log-max", "1K"], "head -c 500000 /dev/zero");
    let finished = run.finish();
    finished.assert(0, "stopped logging to log: --log-max of 1024 bytes reached");
    assert_eq!((finished.stdout.len(), finished.stderr.lines().count()), (500_000, 1));
    assert_eq!(fs::read(run.path("log")).unwrap().len(), 1024);
    assert_eq!(self::run(&["--log", "log", "--log-max", "4"], "echo abc").stderr, "");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_ends_no_run() {
    let finished = run(&["--log", "/dev/full", "--journal", "/dev/full"], "echo a; echo b; exit 3");
    finished.assert(3, "stopped logging to /dev/full: No space left");
    finished.assert(3, "stopped the journal /dev/full: No space left");
    assert_eq!((finished.text(), finished.stderr.lines().count()), ("a\nb\n", 2));
}

#[test]
fn a_file_size_limit_ends_no_run_and_tears_no_record() {
    let folder = tempfile::tempdir().unwrap();
    let script =
        r#"ulimit -f 1; exec "$0" run --log log --journal j -- cat "$1" "$1" "$1" "$1" "$1""#;
    let mut shell = Command::new("sh");
    shell.args(["-c", script, BIN]).arg(fixture("claude/2.1.358/plain.jsonl"));
    let finished = Finished::from(shell.current_dir(&folder).output().unwrap());
    finished.assert(0, "stopped logging to log: File too large");
    finished.assert(0, "stopped the journal j: File too large");
    assert!(fs::read(folder.path().join("j")).unwrap().ends_with(b"}\n"));
}

#[test]
fn a_stuck_pipe_in_place_of_the_log_ends_no_run() {
    let folder = tempfile::tempdir().unwrap();
    assert!(Command::new("mkfifo").arg("pipe").current_dir(&folder).status().unwrap().success());
    let _reader = fs::File::options().read(true).write(true).open(folder.path().join("pipe"));
    let finished = Run::start_in(folder, &["--log", "pipe"], "head -c 3000000 /dev/zero").finish();
    finished.assert(0, "stopped logging to pipe: its reader is stuck");
    assert_eq!(finished.stdout.len(), 3_000_000);
}

#[test]
fn a_file_that_is_also_a_standard_stream_is_refused_and_kept() {
    for words in ["--log /dev/stdout >> f", "--journal /dev/stderr 2>> f", "--log f < f"] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("f");
        fs::write(&path, "old\n").unwrap();
        fs::set_permissions(&path, Permissions::from_mode(0o644)).unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!(r#""$0" run {words} -- echo new"#), BIN]);
        let finished = Finished::from(shell.current_dir(&folder).output().unwrap());
        let held = fs::read_to_string(&path).unwrap();
        assert_eq!((finished.code, mode(&path)), (Some(2), 0o644), "{words}");
        assert!(held.starts_with("old\n") && (held + &finished.stderr).contains("also standard"));
    }
}

#[test]
fn each_change_of_a_recorded_status_is_journalled_though_they_come_in_one_read() {
    let name = "pty/claude/2.1.358/tui-session-osc7501.chunks.jsonl";
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("raw"), crate::support::recorded(name, "hex").concat()).unwrap();
    let mut run = Run::start_in(folder, &["--journal", "j"], "cat raw");
    assert_eq!(run.finish().stdout, fs::read(run.path("raw")).unwrap());
    let expected = ["starting", "working", "waiting_for_person", "working", "ended"];
    assert_eq!(states(&run.path("j")), expected);
}
