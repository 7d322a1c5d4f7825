//! `ttysieve peek`, as a user runs it.

use crate::support::tmux::Tmux;
use crate::support::{BIN, Live, command, fixture, on_file, stdout, ttysieve};
use serde_json::{Value, json};

const HI: &str =
    r#"{"type":"item.completed","item":{"id":"a","type":"agent_message","text":"Hi"}}"#;

fn peek(flags: &[&str], recording: &str) -> String {
    stdout(&command(&["peek"]).args(flags).arg(fixture(recording)).output().unwrap())
}

#[test]
fn a_file_renders_the_same_at_any_chunk_size() {
    let whole = peek(&[], "claude/2.1.358/tools.jsonl");
    assert!(whole.ends_with("Changed the greeting.\n✓ done · 8 turns · 0.6s · $0.0448\n"));
    for size in ["1", "7", "4096"] {
        assert_eq!(peek(&["--chunk", size], "claude/2.1.358/tools.jsonl"), whole);
    }
}

#[test]
fn quiet_and_verbose_change_how_much_is_shown() {
    let shown = |flags| peek(flags, "codex/0.177.3/thinking.jsonl");
    assert_eq!(shown(&["-q"]), "It joins two strings.\n");
    assert!(shown(&["-v"]).contains("Planning") && !shown(&[]).contains("Planning"));
    assert_eq!(ttysieve(&["peek", "-q", "-v"], "").status.code(), Some(2));
}

#[test]
fn a_dialect_can_be_pinned() {
    let error = "{\"type\":\"error\",\"message\":\"gone\"}\n";
    assert_eq!(stdout(&ttysieve(&["peek"], error)), error);
    assert_eq!(stdout(&ttysieve(&["peek", "--dialect", "codex"], error)), "✗ error: gone\n");
    let refused = ttysieve(&["peek", "--dialect", "amp"], error);
    assert_eq!(refused.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("claude, codex, gemini, opencode"));
}

#[test]
fn a_pipe_gets_colour_only_on_request_and_never_cursor_movement() {
    let recording = "claude/2.1.358/long-tool.jsonl";
    assert!(!peek(&[], recording).contains(['\x1b', '\r']));
    let coloured = peek(&["--color", "always"], recording);
    assert!(coloured.contains("\x1b[32m✓ done\x1b[0m") && !coloured.contains('\r'));
}

#[test]
fn a_terminal_gets_one_heartbeat_row_and_colour_unless_refused() {
    let recording = fixture("claude/2.1.358/long-tool.jsonl");
    let script =
        r#"unset CLICOLOR CLICOLOR_FORCE NO_COLOR; env "$1" "$2" peek "$3" "$4"; exec cat"#;
    for (variable, flag, coloured) in [
        ("NO_COLOR=", "--color=auto", true),
        ("NO_COLOR=1", "--color=auto", false),
        ("NO_COLOR=1", "--color=always", true),
        ("NO_COLOR=", "--color=never", false),
    ] {
        let argv = ["sh", "-c", script, "sh", variable, BIN, flag, recording.to_str().unwrap()];
        let Some(tmux) = Tmux::start(120, 20, &argv) else { return };
        let screen = tmux.wait_for("✓ done");
        assert!(screen.contains("\n… Bash running for 1m00s\nBuild done.\n"), "{screen}");
        assert_eq!(screen.matches("running for").count(), 1, "{screen}");
        let styled = tmux.run(&["capture-pane", "-p", "-e", "-t", "main"]);
        assert_eq!(styled.contains("\x1b[32m"), coloured, "{variable} {flag}");
    }
}

#[test]
fn a_live_pipe_gets_each_thing_as_it_comes() {
    let mut live = Live::start(&["peek"]);
    live.send("a prompt with no newline> ");
    live.expect("newline> ");
    live.send("\n{");
    live.expect("\n{");
    live.send(format!("\n{HI}\n"));
    live.expect("Hi\n");
    live.send("{\"stalled\":");
    live.expect("{\"stalled\":");
    assert_eq!(
        live.finish(),
        (Some(0), b"a prompt with no newline> \n{\nHi\n{\"stalled\":".to_vec())
    );
}

#[test]
fn a_turn_that_never_ends_is_reported_on_standard_error() {
    let said = |name| {
        let output = command(&["peek"]).arg(fixture(name)).output().unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stderr).unwrap()
    };
    assert_eq!(
        said("codex/0.177.3/interrupted.jsonl"),
        "ttysieve: the stream ended without a result\n"
    );
    assert_eq!(said("claude/2.1.358/subagent-background.jsonl"), "");
    assert_eq!(said("opencode/1.19.5/tools.jsonl"), "");
}

#[test]
fn work_with_no_result_after_it_is_reported_wherever_the_stream_was_joined() {
    let whole = std::fs::read_to_string(fixture("claude/2.1.358/plain.jsonl")).unwrap();
    let made_up = r#"{"type":"assistant","message":{"content":"more"},"session_id":"s"}"#;
    for input in [made_up.to_owned(), whole + made_up] {
        let said = String::from_utf8(ttysieve(&["peek"], input).stderr).unwrap();
        assert_eq!(said, "ttysieve: the stream ended without a result\n");
    }
}

#[test]
fn explain_tells_of_events_and_of_lines_that_pass() {
    let input = concat!(
        "log\n",
        r#"{"type":"result","subtype":"success","is_error":true,"session_id":"s"}"#,
        "\n",
        r#"{"type":"system","subtype":"new","session_id":"s"}"#,
        "\n",
        r#"{"type":"user","message":{"content":[{"type":"x"}]}}"#,
    );
    let shown = stdout(&ttysieve(&["peek", "--explain"], input));
    let own_keys = |line: &str| {
        let mut keys: serde_json::Map<String, Value> = serde_json::from_str(line).unwrap();
        keys.retain(|key, _| !["part", "offset", "len", "source", "output"].contains(&&**key));
        Value::from(keys)
    };
    let expected = [
        json!({"kind": "plain"}),
        json!({"kind": "event", "dialect": "claude", "event": "result/success", "signal": "end",
            "summary": "failed", "session": "s", "success": false}),
        json!({"kind": "json", "dialect": "claude", "cause": "unknown_subtype", "key": "subtype",
            "reason": "unknown claude subtype \"new\""}),
        json!({"kind": "event", "dialect": "claude", "event": "user", "signal": "bookkeeping",
            "summary": "unknown x", "unknown_block": true}),
    ];
    assert_eq!(shown.lines().map(own_keys).collect::<Vec<_>>(), expected);
}

#[test]
fn a_missing_file_is_named() {
    let output = ttysieve(&["peek", "no-such.jsonl"], "");
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot open no-such.jsonl"));
}

#[test]
fn check_fails_unless_every_file_ends_in_a_success() {
    let (good, bad) = ("pi/1.10.0/text.jsonl", "pi/1.10.0/error-401.jsonl");
    let status = |flags: &[&str], names: &[&str]| {
        let files = names.iter().map(|name| fixture(name));
        command(&["peek"]).args(flags).args(files).output().unwrap().status.code()
    };
    assert_eq!(status(&["--check"], &[good, good]), Some(0));
    assert_eq!(status(&["--check"], &[bad, good]), Some(1));
    assert_eq!(status(&["--check", "--json"], &["codex/0.177.3/interrupted.jsonl"]), Some(1));
    assert_eq!(status(&[], &[bad]), Some(0));
    assert_eq!(ttysieve(&["peek", "--check"], "no events\n").status.code(), Some(1));
}

#[test]
fn each_of_several_files_is_a_stream_of_its_own() {
    let names = ["codex/0.177.3/interrupted.jsonl", "no-such.jsonl", "droid/0.225.2/text.jsonl"];
    let output = command(&["peek", "--json"]).args(names.map(fixture)).output().unwrap();
    let records = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let summaries = records.map(Result::unwrap).filter(|record| record["event"] == "summary");
    let outcomes: Vec<_> = summaries.map(|summary| summary["outcome"].clone()).collect();
    assert_eq!(
        (outcomes, output.status.code()),
        (vec![json!("unfinished"), json!("success")], Some(2))
    );
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(
        said.contains("interrupted.jsonl: the stream ended without")
            && said.contains("cannot open")
    );
}

#[test]
fn a_released_capture_replays_and_a_later_one_is_refused() {
    let shown = peek(&[], "formats/capture-v1.jsonl");
    assert!(shown.contains("✓ done") && !shown.contains("\"dir\""), "{shown}");
    let later = on_file(&["peek"], "later.jsonl", r#"{"dir":"in","line":"a","version":2}"#);
    assert!(
        String::from_utf8(later.stderr).unwrap().contains("later.jsonl: line 1 is of version 2")
    );
}

#[test]
fn a_recording_replays_alike_from_a_file_and_from_a_pipe() {
    for name in ["formats/capture-v1.jsonl", "pty/droid/0.225.2/pty-tools.chunks.jsonl"] {
        let shown = stdout(&ttysieve(&["peek"], std::fs::read(fixture(name)).unwrap()));
        assert_eq!(shown, peek(&[], name));
        assert!(shown.contains("✓ done") && !shown.contains("{\""), "{shown}");
    }
    // Another program's `dir` does not make it wait for whole lines.
    let mut live = Live::start(&["peek"]);
    live.send("{\"dir\":\"/tmp\"}\nprompt> ");
    live.expect("prompt> ");
    assert_eq!(live.finish().0, Some(0));
}

#[test]
fn json_output_waits_out_a_pause_inside_an_event() {
    let mut live = Live::start(&["peek", "--json"]);
    live.send("up\n{");
    live.expect("\"up\"}\n");
    std::thread::sleep(4 * ttysieve_peek::DEFAULT_KEY_TIMEOUT);
    live.send(format!("{}\n", &HI[1..]));
    live.expect("\"Hi\",\"continues\":false,\"depth\":0}\n");
    assert_eq!(live.finish().0, Some(0));
}

#[test]
fn an_unknown_event_passes_with_its_controls_escaped_and_other_json_as_it_is() {
    let unknown = "{\"type\":\"item.novel\",\"text\":\"\u{9b}2J\u{202e}é\"}\r\n";
    let foreign = "{\"text\":\"\u{9b}2J\"}\n";
    let input = format!("{HI}\n{unknown}{foreign}");
    let escaped = unknown.replace('\u{9b}', "\\u009b").replace('\u{202e}', "\\u202e");
    for args in [&["peek"][..], &["run", "--", "cat"]] {
        let output = ttysieve(args, input.as_bytes());
        assert_eq!(String::from_utf8_lossy(&output.stdout), format!("Hi\n{escaped}{foreign}"));
    }
}
