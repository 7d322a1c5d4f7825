//! `ttysieve conform` on files and folders. The short events here are made up.

use std::fs;
use std::path::Path;

use crate::support::{command, fixture, gzip, ttysieve};
use serde_json::{Value, json};

const START: &str = r#"{"type":"thread.started","thread_id":"t"}"#;
const END: &str = r#"{"type":"turn.completed","usage":{}}"#;

/// The report on `input`, whose verdict must match the exit status.
fn conform(input: impl AsRef<[u8]>) -> Value {
    let output = ttysieve(&["conform", "--json", "-"], input);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(i32::from(report["ok"] == false)));
    report
}

fn failures(report: &Value) -> Value {
    let all = report["failures"].as_array().unwrap();
    all.iter().map(|failure| json!([failure["line"], failure["reason"]])).collect()
}

/// The exit status and all that is printed, for `args` run in `folder`.
fn conform_in(folder: &Path, args: &[&str]) -> (i32, String) {
    let output = command(&["conform"]).args(args).current_dir(folder).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), printed)
}

fn two_way(dir: &str, line: &str) -> String {
    format!("{}\n", json!({"dir": dir, "line": line}))
}

fn chunks(text: &str, len: usize) -> String {
    text.as_bytes()
        .chunks(len)
        .map(|it| format!("{}\n", json!({"t": 0.5, "hex": hex::encode(it)})))
        .collect()
}

#[test]
fn every_form_of_a_recording_gives_the_same_counts() {
    let plain = fs::read_to_string(fixture("claude/2.1.358/escapes.jsonl")).unwrap();
    let expected = conform(&plain);
    assert_eq!(
        (&expected["ok"], &expected["events"]),
        (&json!(true), &json!(plain.lines().count()))
    );
    let wrapped: String =
        plain.lines().map(|it| two_way("in", it) + &two_way("out", "{")).collect();
    let utf16 = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (head, tail) = plain.as_bytes().split_at(100);
    let forms: [(&str, Vec<u8>); 9] = [
        ("plain", format!("\u{feff}{}", plain.replace('\n', "\r\n\r\n")).into()),
        ("plain", plain.trim_end().into()),
        ("plain", format!("warning: {{slow}}\n{plain}\x1b[?25h").into()),
        ("plain", [gzip(head), gzip(tail)].concat()),
        ("plain", utf16),
        ("two_way", format!("\u{feff}\n{}", wrapped.replace('\n', "\r\n")).into()),
        ("two_way", gzip(&wrapped)),
        ("chunks", chunks(&plain.replace('\n', "\r\n"), 7).into()),
        ("chunks", chunks(&plain, 4096).into()),
    ];
    for (at, (form, bytes)) in forms.into_iter().enumerate() {
        let report = conform(bytes);
        assert_eq!((failures(&report), &report["kinds"]), (json!([]), &expected["kinds"]), "{at}");
        assert_eq!(report["files"][0]["form"], form);
    }
}

#[test]
fn a_line_that_is_not_understood_fails_and_the_rest_is_read() {
    let deep = format!(r#"{{"type":"turn.started","a":{}{}}}"#, "[".repeat(999), "]".repeat(999));
    let cases = [
        (r#"{"type":"turn.completed","usa"#, "broken"),
        ("{", "broken"),
        (r#"{"type":"turn.started"}{"type":"turn.started"}"#, "broken"),
        (r#"ted","usage":{}}"#, "broken"),
        (r#"{"level":"info"}"#, "foreign"),
        (r#"{"type":"next_year","session_id":"s"}"#, "unknown"),
        (r#"{"type":"system","subtype":"next_year","session_id":"s"}"#, "unknown"),
        (r#"{"type":"item.completed","item":{"id":"a","type":"next_year"}}"#, "unknown"),
        (r#"{"type":"assistant","session_id":"s"}"#, "incomplete"),
        (&deep, "too_large"),
        ("\x1b[?2004h{\"type\":\"turn.started\"}", "misplaced"),
        ("\x1b[?25l{\"type\":\"turn.future\"}", "misplaced"),
        (r#"  {"type":"turn.future"}"#, "misplaced"),
        (r#"warn {"type":"next_year","session_id":"s"}"#, "misplaced"),
        (r#"warn{ "type": "turn.started" }"#, "misplaced"),
        (r#"log {"a":1} {"type":"turn.started"} done"#, "misplaced"),
        (r#"log {"a":"cut{"type":"turn.started"}"#, "misplaced"),
        (r#"[{"type":"turn.started"}]"#, "misplaced"),
    ];
    for (line, reason) in cases {
        let plain = format!("{START}\n\n{line}\n{END}\n");
        for form in [plain.lines().map(|line| two_way("in", line)).collect(), plain] {
            let report = conform(form);
            assert_eq!(
                (failures(&report), &report["events"]),
                (json!([[3, reason]]), &json!(2)),
                "{line}"
            );
        }
    }
}

#[test]
fn a_warning_may_quote_json_and_a_run_of_braces_hides_no_event() {
    let report = conform(format!("{START}\nwarning: {{\"type\":\"slow\"}} {{\"a\":1}}\n"));
    assert_eq!(failures(&report), json!([]));
    let report = conform(format!("{START}\nx{} x {END}\n", r#"{"a":"#.repeat(50_000)));
    assert_eq!(failures(&report), json!([[2, "misplaced"]]));
}

#[test]
fn a_file_in_the_wrong_layout_is_told_so() {
    let cases = [
        (format!("{START}\r{END}\r"), "CR alone"),
        (format!("[\n  {START},\n  {END}\n]\n"), "an array"),
        (
            fs::read_to_string(fixture("buffered/gemini/0.72.0/buffered-json.json")).unwrap(),
            "indented",
        ),
    ];
    for (input, cause) in cases {
        assert!(conform(input)["failures"].to_string().contains(cause), "{cause}");
    }
}

#[test]
fn a_fault_in_the_wrapping_fails() {
    let records = [
        r#"{"dir":"in","line":"{\"type"#,
        r#"{"dir":"up","line":""}"#,
        r#"{"dir":"in","line":7}"#,
        r#"{"dir":"in","line":"","version":2}"#,
        r#"{"t":1,"hex":"7"}"#,
    ];
    for record in records {
        let report = conform(two_way("in", START) + record);
        assert_eq!(failures(&report), json!([[2, "bad_record"]]), "{record}");
    }
}

#[test]
fn a_recording_without_events_fails() {
    for input in ["", "\n\n", "only text\n", &two_way("out", START)] {
        assert_eq!(failures(&conform(input)), json!([[null, "no_events"]]), "{input}");
    }
}

#[test]
fn an_event_that_any_program_might_print_counts_once_the_dialect_is_proven() {
    let error = r#"{"type":"error","message":"Reconnecting... 1/5"}"#;
    assert_eq!(conform(format!("{error}\n{END}\n"))["kinds"]["codex"]["error"], 1);
    assert_eq!(failures(&conform(error)), json!([[1, "foreign"], [null, "no_events"]]));
}

#[test]
fn an_unknown_block_is_listed_and_allowed() {
    let event =
        r#"{"type":"assistant","message":{"content":[{"type":"hologram"}]},"session_id":"s"}"#;
    let report = conform(event);
    assert_eq!(
        (&report["ok"], &report["unknown_blocks"]),
        (&json!(true), &json!({"claude": {"hologram": 1}}))
    );
}

#[test]
fn the_text_report_names_file_line_and_cause_and_is_inert() {
    let folder = tempfile::tempdir().unwrap();
    let unknown = r#"{"type":"system","subtype":"new\u001b[2J","session_id":"s"}"#;
    let recording = format!("{START}\nnoise\n{unknown}\n{{\"type\":\"tu");
    fs::write(folder.path().join("a.jsonl"), recording).unwrap();
    let (status, printed) = conform_in(folder.path(), &["a.jsonl"]);
    let lines: Vec<_> = printed.lines().filter(|line| !line.is_empty()).collect();
    assert_eq!((status, lines[0]), (1, "      1  codex thread.started"));
    assert!(
        lines[1].starts_with("a.jsonl:3: ")
            && lines[1].contains("subtype \"new")
            && !printed.contains('\x1b'),
        "{printed}"
    );
    assert_eq!(lines[2], "a.jsonl:4: the line is cut off: its JSON is still open after 11 bytes");
    assert_eq!(lines[3], "FAILED: 1 event in 1 file, 1 text line, 2 failures");
}

#[test]
fn failures_past_a_hundred_are_counted() {
    let output = ttysieve(&["conform", "-"], format!("{START}\n{}", "{\n".repeat(130)));
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(printed.contains("standard input: and 30 more\n") && printed.contains("130 failures"));
}

#[test]
fn a_folder_is_searched_and_what_is_skipped_is_listed() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    };
    write("a/b/run.jsonl.gz", &gzip(START));
    write("run.log", END.as_bytes());
    write("LICENSE", b"{ no event\n");
    write("picture.png", b"\x89PNG\0\xff\n{\0");
    write("index.jsonl", b"{\"file\":\"run.log\"}\n");
    write(".git/broken.jsonl", b"{");
    std::os::unix::fs::symlink("..", folder.path().join("a/up")).unwrap();
    let (status, printed) = conform_in(folder.path(), &[".", "run.log"]);
    assert_eq!((status, printed.matches("skipped ./").count()), (0, 3), "{printed}");
    assert!(printed.ends_with("ok: 2 events in 2 files\n"), "{printed}");

    assert_eq!(conform_in(folder.path(), &[".", "index.jsonl"]).0, 1);
    write("new.log", br#"{"type":"next_year","session_id":"s"}"#);
    assert!(conform_in(folder.path(), &["."]).1.contains("./new.log:1: unknown"));
    for content in ["", "crashed\n", "{\"type\":\"next_year\"}\n"] {
        write("a/bad.jsonl", content.as_bytes());
        let (status, printed) = conform_in(folder.path(), &["."]);
        assert!(status == 1 && printed.contains("a/bad.jsonl: it holds no events"), "{printed}");
    }
}

#[test]
fn a_folder_without_recordings_fails() {
    let (status, printed) = conform_in(tempfile::tempdir().unwrap().path(), &["."]);
    assert!(status == 1 && printed.contains("no recording found"), "{printed}");
}

#[test]
fn unreadable_input_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let packed = gzip(fs::read(fixture("codex/0.177.3/tools.jsonl")).unwrap());
    fs::write(folder.path().join("cut.jsonl.gz"), &packed[..packed.len() / 2]).unwrap();
    for (path, message) in [("no.jsonl", "cannot open no.jsonl"), (".", "cut.jsonl.gz: line ")] {
        let (status, printed) = conform_in(folder.path(), &[path]);
        assert!(status == 2 && printed.contains(message), "{printed}");
    }
}

#[test]
fn version_1_of_the_capture_format_opens() {
    let report = conform(fs::read(fixture("formats/capture-v1.jsonl")).unwrap());
    assert_eq!((&report["ok"], &report["events"]), (&json!(true), &json!(5)));
}
