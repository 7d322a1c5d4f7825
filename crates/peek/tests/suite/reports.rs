//! Faults that people reported in other readers of these streams, and lines that no
//! recording has. The inputs are made up from their descriptions.

use crate::support::{assert_passes, body, lines, outcomes, recording, show, show_with, signals};
use ttysieve_peek::Signal::{Bookkeeping, End, Error, Heartbeat, Progress};
use ttysieve_peek::{DEFAULT_LINE_CAP, Dialect, Kind, Peek};
use ttysieve_testkit::Driver;

const COMPLETED: &str = r#"{"type":"turn.completed","usage":{}}"#;

#[test]
fn a_line_longer_than_the_cap_passes_and_the_next_is_understood() {
    let mut driver = Driver::new(Peek::new());
    driver.feed(r#"{"type":"item.completed","item":{"id":"a","type":"command_execution","command":"cat big","aggregated_output":""#);
    let read = vec![b'x'; 100_000];
    for _ in 0..200 {
        assert!(driver.feed(&read).held() < DEFAULT_LINE_CAP);
    }
    driver.feed(lines(&[r#"","exit_code":0,"status":"completed"}}"#, COMPLETED]));
    let transcript = driver.finish();
    let [long, end] = transcript.items() else { panic!("{:?}", transcript.kinds()) };
    assert!(
        long.kind == Kind::Plain && long.output.len() > 20_000_000 && long.output == long.source
    );
    assert_eq!(end.output, "✓ done\n".as_bytes());
}

#[test]
fn a_new_event_type_passes_and_stops_nothing() {
    let new = r#"{"type":"next_year","session_id":"s"}"#;
    let allowed =
        r#"{"type":"rate_limit_event","rate_limit_info":{"status":"allowed"},"session_id":"s"}"#;
    let input = lines(&[allowed, new, COMPLETED]);
    assert_eq!(show(&input), format!("{new}\n✓ done\n"));
    assert_eq!(signals(input), [Bookkeeping, End]);
}

#[test]
fn a_sequence_before_the_json_is_forwarded_at_once_and_so_is_the_json() {
    assert_eq!(Driver::new(Peek::new()).feed("\x1b[?2004h{").held(), 0);
    assert_passes("\x1b[?2004h{\"type\":\"turn.started\"}\n");
}

#[test]
fn an_old_end_echoed_on_stderr_does_not_end_the_rendering() {
    let input = lines(&[
        "2026-01-01T00:00:00Z INFO tool output follows",
        r#"{"type":"turn.failed","error":{"message":"from an old log"}}"#,
        r#"{"type":"item.completed","item":{"id":"a","type":"agent_message","text":"still here"}}"#,
    ]);
    assert!(show(&input).ends_with("follows\n✗ failed: from an old log\nstill here\n"));
    assert_eq!(signals(input), [End, Progress]);
}

#[test]
fn a_stream_that_stops_after_a_tool_result_gets_no_closing_line() {
    let input = lines(&[
        r#"{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t","content":"ok"}]},"session_id":"s"}"#,
    ]);
    assert_eq!((&*show(&input), signals(&input)), ("", vec![Progress]));
}

#[test]
fn a_result_need_not_be_the_last_event() {
    let input = lines(&[
        r#"{"type":"result","subtype":"success","is_error":false,"result":"waiting","session_id":"s"}"#,
        r#"{"type":"assistant","message":{"content":[{"type":"text","text":"real answer"}]},"session_id":"s"}"#,
    ]);
    assert_eq!(show(&input), "waiting\n✓ done\nreal answer\n");
    assert_eq!(signals(input), [End, Progress]);
}

#[test]
fn half_a_surrogate_pair_renders() {
    let line = r#"{"type":"assistant","message":{"content":[{"type":"text","text":"cut \ud83d"}]},"session_id":"s"}"#;
    assert_eq!(show(lines(&[line])), "cut \u{fffd}\n");
    for name in ["claude/escapes", "gemini/escapes", "opencode/1.19.5/escapes"] {
        assert!(body(name).contains("\nlone \u{fffd} surrogate\n✓ done"), "{name}");
    }
}

#[test]
fn a_retry_is_no_failure() {
    let input =
        lines(&[r#"{"type":"error","message":"Reconnecting... 1/5 (timeout)"}"#, COMPLETED]);
    let shown = show_with(Peek::new().with_dialect(Dialect::Codex), input);
    assert_eq!(shown, "↻ Reconnecting... 1/5 (timeout)\n✓ done\n");
    let real = recording("codex/retry-recovers");
    assert!(signals(&real).contains(&Error) && outcomes(&real) == [true]);
}

#[test]
fn a_heartbeat_is_not_progress() {
    let line = r#"{"type":"tool_progress","tool_use_id":"t-heartbeat-0","parent_tool_use_id":"t","tool_name":"Bash","elapsed_time_seconds":30,"heartbeat":true,"session_id":"s"}"#;
    assert_eq!(signals(lines(&[line])), [Heartbeat]);
}

#[test]
fn cursor_agent_says_its_text_once() {
    let input = lines(&[
        r#"{"type":"assistant","message":{"content":[{"type":"text","text":"Hi"}]},"timestamp_ms":1}"#,
        r#"{"type":"assistant","message":{"content":[{"type":"text","text":"Hi"}]},"model_call_id":"m","timestamp_ms":2}"#,
    ]);
    assert_eq!(show(input), "Hi\n");
}

#[test]
fn amp_renders_with_no_model_uuid_or_cost_and_several_blocks_a_line() {
    let input = lines(&[
        r#"{"type":"system","subtype":"init","cwd":"/p","session_id":"T-1","tools":[]}"#,
        r#"{"type":"assistant","message":{"content":[{"type":"text","text":"Look."},{"type":"tool_use","id":"t","name":"Bash","input":{"cmd":"ls"}},{"type":"text","text":"Seen."}]},"session_id":"T-1"}"#,
        r#"{"type":"result","subtype":"success","duration_ms":1500,"is_error":false,"num_turns":1,"result":"Seen.","session_id":"T-1"}"#,
    ]);
    assert_eq!(
        show(input),
        "── claude · session T-1\nLook.\n● Bash ls\nSeen.\n✓ done · 1 turn · 1.5s\n"
    );
}

#[test]
fn qwen_may_start_under_another_name() {
    let start =
        r#"{"type":"system","subtype":"session_start","session_id":"q","qwen_code_version":"1"}"#;
    let progress = r#"{"type":"stream_event","event":{"type":"tool_progress","content":"50%"},"session_id":"q"}"#;
    let failed = r#"{"type":"result","subtype":"error_during_execution","is_error":true,"error":{"message":"quota"},"session_id":"q"}"#;
    let expected = "── qwen · session q\n✗ failed: error during execution: quota\n";
    assert_eq!(show(lines(&[start, progress, failed])), expected);
}
