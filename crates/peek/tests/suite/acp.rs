//! Version 2 of the Agent Client Protocol. The lines are made up, from its schema.

use ttysieve_peek::{Failure, Outcome, Peek};

use crate::support::{show, show_with, summary};

const RUNNING: &str = r#""state_update","state":"running""#;
const DONE: &str = r#""state_update","state":"idle","stopReason":"end_turn""#;
const KID: &str = r#""subagent_update","sessionId":"kid""#;

fn updates(all: &[(&str, &str)]) -> String {
    let line = |(session, update): &(&str, &str)| {
        let params =
            format!(r#"{{"sessionId":"{session}","update":{{"sessionUpdate":{update}}}}}"#);
        format!(r#"{{"jsonrpc":"2.0","method":"session/update","params":{params}}}"#) + "\n"
    };
    all.iter().map(line).collect()
}

fn says(id: &str, text: &str) -> String {
    format!(
        r#""agent_message_chunk","messageId":"{id}","content":{{"type":"text","text":"{text}"}}"#
    )
}

#[test]
fn a_sub_agent_does_not_decide_the_outcome_or_the_answer() {
    let failed =
        r#""state_update","state":"idle","stopReason":"error","error":{"code":1,"message":"Lost"}"#;
    let start = updates(&[
        ("s", RUNNING),
        ("s", KID),
        ("kid", RUNNING),
        ("s", &says("m", "All ")),
        ("kid", &says("k", "Notes")),
    ]);
    let whole =
        start.clone() + &updates(&[("s", &says("m", "fixed.")), ("s", DONE), ("kid", failed)]);
    let found = summary(&whole);
    assert_eq!(
        (found.outcome(), found.final_text(), found.session_id()),
        (Outcome::Success, Some("All fixed."), Some("s"))
    );
    assert_eq!(
        show(whole),
        "── acp · session s\nAll \n    Notes\nfixed.\n✓ done\n    ✗ error: a sub-agent failed: Lost\n"
    );
    assert_eq!(summary(start + &updates(&[("kid", DONE)])).outcome(), Outcome::Unfinished);
}

#[test]
fn an_idle_state_ends_only_a_turn_that_is_open() {
    let hello = r#"{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":2,"info":{"name":"a"}}}"#;
    assert_eq!(
        summary(format!("{hello}\n{}", updates(&[("s", DONE)]))).outcome(),
        Outcome::Unfinished
    );
    let later = updates(&[("s", RUNNING), ("s", DONE), ("s", &says("m", "Built.")), ("s", DONE)]);
    assert_eq!(
        (show(&later).matches('✓').count(), summary(&later).outcome()),
        (1, Outcome::Success)
    );
    let quota = r#""state_update","state":"idle","stopReason":"error","error":{"code":-32003,"message":"No"}"#;
    assert_eq!(
        summary(updates(&[("s", RUNNING), ("s", quota)])).failure(),
        Some(Failure::RateLimit)
    );
}

#[test]
fn a_result_has_the_output_and_the_exit_code_of_its_terminal() {
    let input = updates(&[
        (
            "s",
            r#""tool_call_update","toolCallId":"t","title":"make","content":[{"type":"terminal","terminalId":"p"}]"#,
        ),
        // `stale`, and then `ESC[31mno rule ESC[0m CR LF` and `ESC[2Jé`.
        ("s", r#""terminal_output_chunk","terminalId":"p","data":"c3RhbGU=""#),
        ("s", r#""terminal_update","terminalId":"p","output":{"data":"G1szMW1ubyBydWxlG1swbQ0K"}"#),
        ("s", r#""terminal_output_chunk","terminalId":"p","data":"G1sySsOp""#),
        ("s", r#""terminal_update","terminalId":"p","exitStatus":{"exitCode":2}"#),
        ("s", r#""tool_call_update","toolCallId":"t","status":"completed""#),
    ]);
    assert_eq!(show(&input), "● tool make\n  ✗ tool failed: exit 2: no rule\n    ␛[2Jé\n");
    let records = show_with(Peek::new().with_json(true), input);
    assert!(records.contains(r#""failed":true,"output":"no rule\n␛[2Jé""#), "{records}");
}

#[test]
fn the_base64_of_a_terminal_may_hold_any_json_escape() {
    let call = r#""tool_call_update","toolCallId":"t","title":"make","status":"failed","content":[{"type":"terminal","terminalId":"p"}]"#;
    // `no>no?`, with a line break.
    let output = r#""terminal_output_chunk","terminalId":"p","data":"bm8\u002B\nbm8\/""#;
    let input = updates(&[("s", output), ("s", call)]);
    assert_eq!(show(input), "● tool make\n  ✗ tool failed: no>no?\n");
}

#[test]
fn only_an_error_that_may_answer_the_prompt_ends_the_turn() {
    let rpc = |id, rest: &str| format!(r#"{{"jsonrpc":"2.0","id":{id},{rest}}}"#) + "\n";
    let prompt = rpc(2, r#""method":"session/prompt","params":{"sessionId":"s","prompt":[]}"#);
    let read = rpc(2, r#""method":"fs/read_text_file","params":{"sessionId":"s"}"#);
    let error = |id| rpc(id, r#""error":{"code":-32603,"message":"No"}"#);
    let outcome = |parts: &[&str]| summary(parts.concat()).outcome();
    assert_eq!(outcome(&[&prompt, &error(2)]), Outcome::Error);
    assert_eq!(outcome(&[&prompt, &error(3)]), Outcome::Unfinished);
    assert_eq!(outcome(&[&prompt, &read, &error(2)]), Outcome::Unfinished);
    assert_eq!(outcome(&[&prompt, &read, &error(2), &error(2)]), Outcome::Error);
}

#[test]
fn a_method_may_have_its_slash_escaped() {
    assert_eq!(show(updates(&[("s", &says("m", "Hi"))]).replace('/', "\\/")), "Hi\n");
}
