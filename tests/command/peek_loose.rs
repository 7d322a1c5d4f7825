//! `ttysieve peek --loose`, on recordings that are laid out again as logs hold them.

use crate::support::{Live, command, fixture, on_file, stdout, ttysieve};
use serde_json::Value;

const STARTED: &str = r#"{"type":"turn.started"}"#;
const DONE: &str = r#"{"type":"turn.completed","usage":{}}"#;

fn layouts(stream: &str) -> Vec<String> {
    let events: Vec<Value> =
        stream.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let indented = |json| format!("{json:#}\n");
    let plain = [
        events.iter().cloned().map(indented).collect(),
        indented(Value::from(events.clone())),
        Value::from(events.clone()).to_string(),
        format!(
            "[{}]\n",
            Vec::from_iter(events.iter().map(|event| format!("{event:#}"))).join(", ")
        ),
        format!("[\n  {}\n]\n", Vec::from_iter(stream.lines()).join(",\n  ")),
    ];
    let prefixes =
        ["job\tRun {it}\t2026-12-01T10:00:00.1234567Z ", "\x1b[36magent-1  |\x1b[0m ", "[10:00] "];
    let mut all = plain.to_vec();
    for text in plain.iter().map(String::as_str).chain([stream]) {
        all.extend(
            prefixes.map(|prefix| text.lines().map(|line| format!("{prefix}{line}\n")).collect()),
        );
    }
    all
}

#[test]
fn every_layout_shows_what_the_recording_does_and_gets_one_hint_without_the_flag() {
    for name in ["codex/0.177.3/error-401.jsonl", "acp/0.72.0-gemini/shell-fails.jsonl"] {
        let stream = std::fs::read_to_string(fixture(name)).unwrap();
        let expected = stdout(&ttysieve(&["peek"], &stream));
        assert!(!expected.contains("\":"));
        for layout in layouts(&stream) {
            let loose = on_file(&["peek", "--loose"], "log", &layout);
            assert_eq!((stdout(&loose), loose.stderr), (expected.clone(), vec![]), "{layout}");
            let strict = on_file(&["peek"], "log", &layout);
            assert_eq!(stdout(&strict), layout);
            assert_eq!(
                String::from_utf8(strict.stderr).unwrap().matches("--loose").count(),
                1,
                "{layout}"
            );
        }
    }
}

#[test]
fn the_hint_comes_once_for_all_files() {
    let array = fixture("buffered/qwen/0.24.4/buffered-json.json");
    let output = command(&["peek"]).args([&array, &array]).output().unwrap();
    assert_eq!(String::from_utf8(output.stderr).unwrap().lines().count(), 1);
}

#[test]
fn what_is_no_event_passes_and_gets_no_hint() {
    let text = format!(
        "fn main() {{\n    x = [\n  1\n]\n}}\n{{\n  \"type\": \"log\",\n  \"was\": {STARTED}\n}}\n\
         10:00 {{\"type\":\"log\"}}\nWARN skipped {STARTED} as stale\n{{\"cut\":{STARTED}\n[1, {{}}]\n[\nlast {{"
    );
    for args in [&["peek", "--loose"][..], &["peek"]] {
        let output = on_file(args, "log", &text);
        assert_eq!((stdout(&output), output.stderr), (text.clone(), vec![]));
    }
}

#[test]
fn an_object_that_is_cut_off_hides_no_later_event() {
    let cut = "{\n  \"type\": \"turn.started\",\n";
    assert_eq!(
        stdout(&ttysieve(&["peek", "--loose"], format!("{cut}{DONE}\n"))),
        format!("{cut}✓ done\n")
    );
}

#[test]
fn a_live_pipe_gets_each_event_as_it_comes() {
    let mut live = Live::start(&["peek", "--loose"]);
    live.send(format!("web | starting\nweb | {DONE}\r\n"));
    live.expect("web | starting\n✓ done\r\n");
    assert_eq!(live.finish().0, Some(0));
}

#[test]
fn a_log_that_is_cut_inside_an_event_is_no_success() {
    let done = format!("web | {DONE}\n");
    let status =
        |rest| ttysieve(&["peek", "--loose", "--check"], done.clone() + rest).status.code();
    assert_eq!(status("web | bye"), Some(0));
    for cut in ["web | {\"type\":\"tu", "{\n  \"type\": \"tu", "{\n  \"type\": \"turn.failed\",\n"]
    {
        assert_eq!(status(cut), Some(1), "{cut}");
    }
}
