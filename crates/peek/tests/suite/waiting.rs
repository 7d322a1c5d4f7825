//! An agent that waits for a person.

use std::time::Duration;

use ttysieve_peek::progress::{State, Watchdog};
use ttysieve_peek::{Filter, Peek};

use crate::support::{events, lines, recording, show_with};

#[test]
fn the_watchdog_tells_a_wait_from_work() {
    let (mut peek, mut watchdog) = (Peek::new(), Watchdog::new(Duration::ZERO));
    let (stream, mut states) = (recording("codex-app-server/approval"), Vec::new());
    let mut rest = &stream[..];
    while let Some(piece) = peek.next(&mut rest, Duration::ZERO) {
        watchdog.note(&piece, Duration::ZERO);
        states.push(watchdog.state());
    }
    states.dedup();
    use State::*;
    assert_eq!(states, [Working, WaitingForPerson, Working, FinishedButRunning]);
}

/// Made up, from each CLI's types. A `+` marks the events after which it waits.
#[test]
fn a_wait_lasts_from_the_request_until_the_agent_goes_on() {
    const ASK: &str = r#"+{"type":"control_request","request_id":"r1","request":{"subtype":"can_use_tool","tool_name":"Bash","tool_use_id":"t1"}}"#;
    #[rustfmt::skip]
    let cases: &[(&str, &[&str])] = &[
        (r#""r1""#, &[ASK, r#"+{"type":"keep_alive"}"#,
            r#"+{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t2"}]},"session_id":"s"}"#,
            r#"+{"type":"assistant","message":{"content":"Hm"},"parent_tool_use_id":"t3","session_id":"s"}"#,
            r#" {"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t1","is_error":true}]},"session_id":"s"}"#]),
        (r#""r1""#, &[ASK, r#" {"type":"control_cancel_request","request_id":"r1"}"#]),
        (r#""r1""#, &[ASK, r#" {"type":"system","subtype":"task_started","task_id":"a","tool_use_id":"t1","session_id":"s"}"#]),
        (r#""r1""#, &[ASK, r#" {"type":"assistant","message":{"content":"Fine"},"session_id":"s"}"#]),
        (r#""r1""#, &[ASK, r#" {"type":"result","subtype":"success","is_error":true,"session_id":"s"}"#]),
        ("7", &[r#"+{"jsonrpc":"2.0","id":7,"method":"session/request_permission","params":{"sessionId":"s","toolCall":{"toolCallId":"t"}}}"#,
            r#" {"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"tool_call_update","toolCallId":"t","status":"in_progress"}}}"#]),
        ("8", &[r#"+{"jsonrpc":"2.0","id":8,"method":"session/request_permission","params":{"sessionId":"s","title":"Go?","options":[]}}"#,
            r#"+{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"state_update","state":"requires_action"}}}"#,
            r#" {"jsonrpc":"2.0","id":8,"result":{"outcome":{"outcome":"cancelled"}}}"#]),
        (r#""p""#, &[r#"+{"type":"permission.requested","id":"","timestamp":"","parentId":null,"data":{"requestId":"p","permissionRequest":{"intention":"List"}}}"#,
            r#" {"type":"permission.completed","id":"","timestamp":"","parentId":null,"data":{"requestId":"p"}}"#]),
        (r#""u""#, &[r#" {"type":"tool_execution_start","toolCallId":"1","toolName":"t"}"#,
            r#"+{"type":"extension_ui_request","id":"u","method":"confirm","title":"Run it?"}"#,
            r#" {"type":"tool_execution_update","toolCallId":"1","toolName":"t"}"#]),
    ];
    for (id, case) in cases {
        let input = lines(&Vec::from_iter(case.iter().map(|line| &line[1..])));
        let expected = Vec::from_iter(case.iter().map(|line| line.starts_with('+')));
        assert_eq!(events(&input, |event| event.awaits_person()), expected, "{case:?}");
        let ids = events(&input, |event| event.request_id().map(|id| id.to_string()));
        assert_eq!(Vec::from_iter(ids.into_iter().flatten()), [*id]);
        let records = show_with(Peek::new().with_json(true), &input);
        assert!(records.contains(&format!(r#","request_id":{id}}}"#)), "{records}");
    }
}
