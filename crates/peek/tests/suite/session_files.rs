//! Session files of other versions than the recorded ones. The lines are made up.

use ttysieve_peek::Outcome::{self, Success, Unfinished};

use crate::support::{events, lines, show, summary};

const PROMPT: &str = r#""user","message":{"content":"Go"}"#;
const ANSWER: &str = r#""assistant","message":{"id":"m","content":[{"type":"text","text":"Hi."}],"stop_reason":null,"usage":{"input_tokens":7}}"#;
const CALL: &str = r#""assistant","message":{"id":"m","content":[{"type":"tool_use","id":"t","name":"Task"}],"stop_reason":null,"usage":{"input_tokens":7}}"#;
const HOOK: &str = r#""progress","data":{"type":"hook_progress","hookEvent":"Stop"}"#;
const HOOKS: &str = r#""system","subtype":"stop_hook_summary","hookErrors":[]"#;

fn claude(all: &[&str]) -> String {
    let line = |rest| {
        format!(r#"{{"parentUuid":null,"isSidechain":false,"sessionId":"s","type":{rest}}}"#)
    };
    all.iter().map(|rest| line(rest) + "\n").collect()
}

#[test]
fn a_turn_of_claude_with_no_stop_reason_ends_once_at_its_first_mark() {
    let duration = r#""system","subtype":"turn_duration""#;
    let attachment = r#""attachment","attachment":{"type":"hook_success","hookEvent":"Stop"}"#;
    let sent_back = r#""user","isMeta":true,"message":{"content":"Stop hook feedback:\nTest it"}"#;
    let tool_hook = HOOK.replace("Stop", "PreToolUse");
    let cases: &[(&[&str], Outcome, usize)] = &[
        (&[HOOK], Success, 1),
        (&[attachment], Success, 1),
        (&[HOOK, HOOK, HOOKS, duration], Success, 1),
        (&[], Success, 0),
        (&[PROMPT], Unfinished, 0),
        (&[CALL, &tool_hook], Unfinished, 0),
        (&[sent_back, HOOKS], Unfinished, 0),
        (&[HOOK, sent_back, HOOKS], Unfinished, 1),
    ];
    for &(rest, outcome, ends) in cases {
        let input = claude(&[&[PROMPT, ANSWER], rest].concat());
        let found = summary(&input);
        assert_eq!(
            (found.outcome(), show(&input).matches('✓').count()),
            (outcome, ends),
            "{rest:?}"
        );
        assert_eq!(
            (found.final_text().is_some(), found.input_tokens()),
            (outcome == Success, Some(7)),
            "{rest:?}"
        );
    }
}

#[test]
fn a_sub_agent_in_progress_records_is_shown_and_counted_once() {
    let progress = |message: &str| {
        format!(
            r#""progress","parentToolUseID":"t","data":{{"type":"agent_progress","message":{{"type":{message}}}}}"#
        )
    };
    let call = progress(
        &CALL.replace(r#""m""#, r#""n""#).replace(r#""t","name":"Task"#, r#""u","name":"Glob"#),
    );
    let result = progress(
        r#""user","message":{"content":[{"type":"tool_result","tool_use_id":"u","is_error":true,"content":"No"}]}"#,
    );
    let input = claude(&[CALL, &call, &call, &result]);
    assert_eq!(show(&input), "● Task\n    ● Glob\n      ✗ Glob failed: No\n");
    let found = summary(input);
    assert_eq!(
        [found.tool_calls(), found.tool_errors(), found.input_tokens()],
        [2, 1, 14].map(Some)
    );
    let novel = claude(&[r#""progress","data":{"type":"next_year"}"#, &progress(r#""next_year""#)]);
    assert_eq!(events(novel, |event| event.has_unknown_block()), [true]);
}

#[test]
fn the_oldest_files_of_codex_are_read_and_end_with_their_answer() {
    let bare = [
        r#"{"id":"s","timestamp":"t","instructions":null}"#,
        r#"{"record_type":"state"}"#,
        r#"{"type":"message","role":"user","content":[{"type":"input_text","text":"Go"}]}"#,
        r#"{"type":"function_call","name":"shell","arguments":"{\"command\":\"ls\"}","call_id":"c"}"#,
        r#"{"type":"function_call_output","call_id":"c","output":"a"}"#,
        r#"{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Hi."}]}"#,
    ];
    assert_eq!(show(lines(&bare)), "── codex-rollout · session s\n● shell ls\nHi.\n");
    let wrapped = [
        r#"{"type":"session_meta","payload":{"id":"s"}}"#,
        r#"{"type":"event_msg","payload":{"type":"user_message","message":"Go"}}"#,
        r#"{"type":"event_msg","payload":{"type":"agent_message","message":"Hi."}}"#,
    ];
    for all in [&bare[..], &wrapped] {
        assert_eq!(summary(lines(all)).outcome(), Success);
        assert_eq!(summary(lines(&all[..all.len() - 1])).outcome(), Unfinished);
    }
}

#[test]
fn a_warning_does_not_undo_the_error_that_ends_a_turn_of_codex() {
    let outcome = |after: &str| {
        let event =
            |kind| format!(r#"{{"type":"event_msg","payload":{{"type":"{kind}","message":"M"}}}}"#);
        summary(["task_started", "error", after, "task_complete"].map(event).join("\n")).outcome()
    };
    assert_eq!((outcome("warning"), outcome("agent_message")), (Outcome::Error, Success));
}

#[test]
fn the_failure_of_a_sub_agent_of_codex_is_shown_in_each_form() {
    for line in [
        r#"{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"CollabAgentToolCall","tool":"wait","status":"completed","agents_states":{"a":{"errored":"Lost"}}}}}"#,
        r#"{"type":"response_item","payload":{"type":"function_call_output","call_id":"c","output":"{\"status\":{\"a\":{\"errored\":\"Lost\"}}}"}}"#,
        r#"{"type":"response_item","payload":{"type":"message","role":"user","content":[{"text":"<subagent_notification>\n{\"status\":{\"errored\":\"Lost\"}}"}]}}"#,
        r#"{"type":"response_item","payload":{"type":"agent_message","author":"/root/a","content":[{"text":"Payload:\nAgent errored: Lost"}]}}"#,
    ] {
        assert!(show(lines(&[line])).ends_with(" failed: Lost\n"), "{line}");
    }
    for name in ["codex/subagent-fails", "codex-app-server/subagent-fails-v2"] {
        assert!(show(crate::support::recording(name)).contains("mock: bad request"), "{name}");
    }
}

#[test]
fn a_file_of_pi_is_read() {
    let message = |rest| {
        format!(
            r#"{{"type":"message","id":"a","parentId":null,"timestamp":"t","message":{{"role":{rest}}}}}"#
        )
    };
    let all = [
        message(
            r#""assistant","content":[{"type":"toolCall","id":"c","name":"bash","arguments":{"command":"ls"}}],"stopReason":"toolUse","usage":{"input":5,"output":1}"#,
        ),
        message(
            r#""toolResult","toolCallId":"c","content":[{"type":"text","text":"No"}],"isError":true"#,
        ),
        r#"{"type":"model_change","id":"b","parentId":"a","timestamp":"t"}"#.to_owned(),
        message(
            r#""assistant","content":[{"type":"text","text":"Hi."}],"stopReason":"stop","usage":{"input":5,"output":1}"#,
        ),
    ];
    assert_eq!(
        show(all.join("\n")),
        "● bash ls\n  ✗ bash failed: No\nHi.\n✓ done · 2 turns · 12 tokens\n"
    );
}
