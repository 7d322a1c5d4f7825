//! Made-up lines for failures that the CLIs' sources declare, and that no
//! recording has.

use crate::support::{lines, show, signals};
use ttysieve_peek::Signal;

/// claude's events, each given by the keys besides its session.
fn claude(events: &[&str]) -> Vec<u8> {
    let line = |keys| format!("{{{keys},\"session_id\":\"s\"}}\n");
    events.iter().map(line).collect::<String>().into_bytes()
}

#[test]
fn codex_shows_a_search_once_its_query_is_known() {
    let started = r#"{"type":"item.started","item":{"id":"i","type":"web_search","query":""}}"#;
    let search =
        r#"{"type":"item.completed","item":{"id":"i","type":"web_search","query":"tides"}}"#;
    let page = r#"{"type":"item.completed","item":{"id":"j","type":"web_search","query":"","action":{"url":"https://example.com"}}}"#;
    let expected = "● web_search tides\n● web_search https://example.com\n";
    assert_eq!(show(lines(&[started, search, page])), expected);
}

#[test]
fn codex_shows_why_a_sub_agent_failed() {
    let line = r#"{"type":"item.completed","item":{"id":"i","type":"collab_tool_call","tool":"wait","agents_states":{"a":{"status":"completed"},"b":{"status":"errored","message":"no quota"}},"status":"completed"}}"#;
    assert_eq!(show(lines(&[line])), "● wait\n  ✗ wait failed: no quota\n");
}

#[test]
fn opencode_shows_a_command_that_timed_out_as_failed() {
    let line = r#"{"type":"tool_use","sessionID":"s","part":{"tool":"bash","callID":"c","state":{"status":"completed","input":{"command":"make"},"output":"timed out","metadata":{"exit":null}}}}"#;
    assert_eq!(show(lines(&[line])), "● bash make\n  ✗ bash failed: timed out\n");
}

#[test]
fn claude_shows_what_failed_to_start_once() {
    let init = r#""type":"system","subtype":"init","mcp_servers":[{"name":"up","status":"connected"},{"name":"db","status":"failed"}],"plugin_errors":[{"plugin":"lint","message":"no manifest"}]"#;
    let expected =
        "── claude · session s\n! MCP server db failed\n! plug-in lint failed: no manifest\n";
    assert_eq!(show(claude(&[init, init])), expected);
}

#[test]
fn claude_shows_why_a_task_failed() {
    let input = claude(&[
        r#""type":"system","subtype":"task_updated","patch":{"status":"running"}"#,
        r#""type":"system","subtype":"task_updated","patch":{"status":"failed","error":"killed"}"#,
    ]);
    assert_eq!(show(&input), "✗ error: task failed: killed\n");
    assert_eq!(signals(input), [Signal::Bookkeeping, Signal::Error]);
}

#[test]
fn claude_does_not_tick_a_turn_that_was_cut_short() {
    let refused = r#""type":"result","subtype":"success","is_error":false,"stop_reason":"refusal""#;
    assert_eq!(show(claude(&[refused])), "! ended early: refusal\n");
}

#[test]
fn claude_gives_the_terminal_reason_when_it_has_no_other() {
    let result = r#""type":"result","subtype":"error_during_execution","is_error":true,"errors":[],"terminal_reason":"turn_setup_failed""#;
    assert_eq!(show(claude(&[result])), "✗ failed: error during execution: turn_setup_failed\n");
}

#[test]
fn claude_goes_on_over_its_rate_limit_with_overage() {
    let limit = claude(&[
        r#""type":"rate_limit_event","rate_limit_info":{"status":"rejected","isUsingOverage":true}"#,
    ]);
    assert_eq!(show(&limit), "! rate limit reached, using overage\n");
    assert_eq!(signals(limit), [Signal::Bookkeeping]);
}
