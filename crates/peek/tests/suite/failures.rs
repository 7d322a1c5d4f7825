//! A failure keeps its reason whatever shape that has, and foreign JSON is not
//! hidden. The lines are made up.

use crate::support::{assert_passes, events, lines, recording, show, show_at, signals};
use ttysieve_peek::{Signal, Verbosity};

/// Failures, each with `@` where its reason goes.
const FAILURES: &[&str] = &[
    r#"{"type":"result","subtype":"error_during_execution","is_error":true,"errors":@,"session_id":"s"}"#,
    r#"{"type":"result","subtype":"success","is_error":true,"error":@,"session_id":"s"}"#,
    r#"{"type":"result","subtype":"success","is_error":true,"result":@,"session_id":"s"}"#,
    r#"{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t","is_error":true,"content":@}]},"session_id":"s"}"#,
    r#"{"type":"assistant","message":{"content":[{"type":"mcp_tool_result","is_error":true,"content":@}]},"session_id":"s"}"#,
    r#"{"type":"assistant","message":{"content":[{"type":"web_search_tool_result","content":{"error_code":@}}]},"session_id":"s"}"#,
    r#"{"type":"assistant","message":{"content":[]},"error":@,"session_id":"s"}"#,
    r#"{"type":"stream_event","event":{"type":"error","error":@},"session_id":"s"}"#,
    r#"{"type":"auth_status","output":[],"error":@,"session_id":"s"}"#,
    r#"{"type":"control_response","response":{"subtype":"error","request_id":"r","error":@}}"#,
    r#"{"type":"system","subtype":"api_retry","attempt":1,"error":@,"session_id":"s"}"#,
    r#"{"type":"system","subtype":"mirror_error","error":@,"session_id":"s"}"#,
    r#"{"type":"system","subtype":"task_updated","patch":{"error":@},"session_id":"s"}"#,
    r#"{"type":"system","subtype":"permission_denied","tool_name":"T","message":@,"session_id":"s"}"#,
    r#"{"type":"result","timestamp":"t","status":"error","stats":{"tool_calls":0},"error":@}"#,
    r#"{"type":"tool_result","timestamp":"t","tool_id":"i","status":"error","error":@}"#,
    r#"{"type":"error","sessionID":"s","error":{"name":"E","message":@}}"#,
    r#"{"type":"error","sessionID":"s","error":{"name":"E","data":@}}"#,
    r#"{"type":"error","sessionID":"s","error":{"name":"E","cause":@}}"#,
    r#"{"type":"tool_use","sessionID":"s","part":{"tool":"t","state":{"status":"error","error":@}}}"#,
    r#"{"type":"item.completed","item":{"type":"mcp_tool_call","tool":"t","status":"failed","error":@}}"#,
];

#[test]
fn a_reason_of_any_shape_is_shown_even_when_quiet() {
    let reasons = [
        r#""404""#,
        "404",
        r#"{"message":"404"}"#,
        r#"{"type":"404"}"#,
        r#"[{"message":"404"}]"#,
        r#"["a",{"type":"json","json":{"code":[404]}}]"#,
    ];
    for (failure, reason) in FAILURES.iter().flat_map(|f| reasons.map(|reason| (f, reason))) {
        let line = lines(&[&failure.replace('@', reason)]);
        let shown = show_at(Verbosity::Quiet, &line);
        assert_eq!(shown.matches("404").count(), 1, "{failure} with {reason}: {shown}");
        assert!(matches!(signals(line)[..], [Signal::Error | Signal::End]), "{failure}");
    }
}

#[test]
fn a_reason_is_its_message_or_else_inert_json() {
    let failed = |reason| show(lines(&[&FAILURES[1].replace('@', reason)]));
    assert_eq!(failed(r#"{"code":1,"message":"boom"}"#), "✗ failed: boom\n");
    assert_eq!(failed("{\"a\":\r\"\\u001b\u{9b}\"} "), "✗ failed: {\"a\":␍\"\\u001b\u{fffd}\"}\n");
    assert_eq!(failed("{}"), "✗ failed\n");
}

#[test]
fn a_failed_result_shows_its_text_and_its_errors() {
    for errors in [r#""errors":["boom"]"#, r#""error":{"message":"boom"}"#] {
        let failed =
            |text| show(lines(&[&FAILURES[2].replace('@', &format!("{text:?},{errors}"))]));
        assert_eq!(failed("So far"), "So far\n✗ failed: boom\n");
        assert_eq!(failed("boom"), "✗ failed: boom\n");
    }
}

#[test]
fn a_successful_result_shows_its_errors_too() {
    let result = |errors| {
        let keys = format!(r#""is_error":false,"result":"All set","errors":{errors}"#);
        show(lines(&[&format!(
            r#"{{"type":"result","subtype":"success",{keys},"session_id":"s"}}"#
        )]))
    };
    for errors in [r#"["boom"]"#, r#""boom""#] {
        assert_eq!(result(errors), "All set\n! boom\n✓ done\n");
    }
    for nothing_new in ["[]", r#"["",null]"#, r#"["All set"]"#] {
        assert_eq!(result(nothing_new), "All set\n✓ done\n");
    }
}

const THREAD: &str = r#"{"type":"thread.started","thread_id":"t"}"#;
const DONE: &str = r#"{"type":"turn.completed","usage":{}}"#;

#[test]
fn a_failure_gives_a_reason_that_only_an_earlier_turn_gave() {
    let warning =
        r#"{"type":"item.completed","item":{"id":"w","type":"error","message":"no quota"}}"#;
    let failure = r#"{"type":"turn.failed","error":{"message":"no quota"}}"#;
    assert_eq!(show(lines(&[warning, failure])), "! no quota\n✗ failed\n");
    assert_eq!(show(lines(&[warning, DONE, failure])), "! no quota\n✓ done\n✗ failed: no quota\n");
}

#[test]
fn a_resumed_thread_may_use_a_call_id_again() {
    let search =
        r#"{"type":"item.completed","item":{"id":"item_0","type":"web_search","query":"tides"}}"#;
    let shown = show(lines(&[THREAD, search, DONE, THREAD, search, DONE]));
    assert_eq!(shown.matches("● web_search tides").count(), 2, "{shown}");
}

#[test]
fn an_exit_code_of_zero_is_no_failure_in_any_spelling() {
    let call = r#"{"type":"item.completed","item":{"id":"a","type":"command_execution","command":"ls","exit_code":@}}"#;
    for (code, failed) in [("0", false), ("0.0", false), ("-0", false), ("1.0", true)] {
        assert_eq!(show(lines(&[&call.replace('@', code)])).contains("failed"), failed, "{code}");
    }
}

#[test]
fn a_notice_at_the_level_of_an_error_is_one() {
    let line = r#"{"type":"system","subtype":"informational","level":"error","content":"boom","session_id":"s"}"#;
    assert_eq!(show_at(Verbosity::Quiet, lines(&[line])), "✗ error: boom\n");
}

#[test]
fn the_summary_of_a_retry_says_so_once() {
    let summaries = events(recording("claude/error-401"), |event| event.summary().to_string());
    assert!(summaries.iter().any(|summary| summary.starts_with("retry 1/2 ")), "{summaries:?}");
}

#[test]
fn a_hidden_event_without_its_own_key_passes_until_the_dialect_is_proven() {
    let claude = r#"{"type":"system","subtype":"status","status":null,"session_id":"s"}"#;
    let codex = r#"{"type":"turn.started"}"#;
    for (proof, line) in [
        (claude, r#"{"type":"system","subtype":"status","session_id":"s","msg":"disk full"}"#),
        (claude, r#"{"type":"system","subtype":"status","session_id":"s","status":"disk full"}"#),
        (claude, r#"{"type":"system","subtype":"task_started","session_id":"s","job":1}"#),
        (claude, r#"{"type":"active_goal","session_id":"s","goal":"g"}"#),
        (claude, r#"{"type":"keep_alive","session_id":"s","peer":"p"}"#),
        (codex, r#"{"type":"turn.started","player":"ann"}"#),
    ] {
        assert_passes(lines(&[line]));
        assert_eq!(signals(lines(&[proof, line])).len(), 2, "{line}");
    }
}
