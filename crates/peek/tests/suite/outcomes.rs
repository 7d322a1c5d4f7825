//! The summary: true to the recordings, and never a false success.

use std::time::Duration;

use serde_json::json;
use ttysieve_peek::progress::{State, Watchdog};
use ttysieve_peek::{Failure, Filter, Outcome, Peek, Verbosity};

use crate::support::{
    events, file, index, lines, recording, recordings, show, show_at, show_with, summary,
};

#[test]
fn the_summary_is_what_the_mock_was_scripted_to_do() {
    let mut checked = 0;
    for row in index().iter().filter(|row| row["truth"].is_object()) {
        let (name, mut truth) = (row["file"].as_str().unwrap(), row["truth"].clone());
        // These give no exit code.
        if name.ends_with("gemini/shell-fails.jsonl") || name == "qwen/0.15.10/shell-fails.jsonl" {
            truth["tool_errors"] = 0.into();
        }
        // This prints nothing of its failure.
        if name == "kimi/2.1.0/error-401.jsonl" {
            truth["outcome"] = "unfinished".into();
        }
        if name.starts_with("buffered/") {
            continue;
        }
        let found = summary(file(name));
        let told = json!({
            "outcome": found.outcome().name(),
            "final_text": found.final_text(),
            "tool_calls": found.tool_calls(),
            "tool_errors": found.tool_errors(),
        });
        assert_eq!(told, truth, "{name}");
        assert_eq!(found.dialect().unwrap().name(), name.rsplit('/').nth(2).unwrap());
        // The mock counts 1200 and 80 for each request, and these runs made five.
        if name.ends_with("tools.jsonl")
            && !name.starts_with("copilot")
            && !name.starts_with("kimi")
        {
            assert_eq!(
                (found.total_input_tokens(), found.output_tokens()),
                (Some(6000), Some(400)),
                "{name}"
            );
        }
        checked += 1;
    }
    assert!(checked > 70, "{checked}");
}

#[test]
fn what_a_stream_does_not_tell_is_none() {
    let copilot = summary(recording("copilot/tools"));
    assert_eq!(
        (copilot.input_tokens(), copilot.output_tokens(), copilot.cost_usd()),
        (None, None, None)
    );
    assert_eq!(summary(recording("grok/messages-tools")).cost_usd(), None);
    let buffered = summary(file("buffered/droid/0.225.2/buffered-json.json"));
    assert_eq!((buffered.outcome(), buffered.tool_calls()), (Outcome::Success, None));
    let nothing = r#"{"event":"summary","dialect":null,"outcome":"unfinished","final_text":null,"tool_calls":null,"tool_errors":null,"input_tokens":null,"total_input_tokens":null,"cached_input_tokens":null,"output_tokens":null,"cost_usd":null,"session_id":null,"failure":null,"failure_text":null,"version":1}"#;
    assert_eq!(summary("plain text\n").to_json(), nothing);
}

#[test]
fn a_call_or_a_failure_that_is_told_twice_counts_once() {
    for (name, counts) in [("claude/permission-denied", (1, 1)), ("codex/tool-failures", (2, 2))] {
        let found = summary(recording(name));
        assert_eq!(found.tool_calls().zip(found.tool_errors()), Some(counts), "{name}");
    }
}

#[test]
fn a_recording_that_is_cut_before_its_last_answer_is_no_success() {
    let mut checked = 0;
    for row in index() {
        let name = row["file"].as_str().unwrap();
        if !name.ends_with("tools.jsonl") {
            continue;
        }
        let mut peek = Peek::new().with_summary(true);
        let stream = String::from_utf8(file(name)).unwrap();
        for line in stream.split_inclusive('\n').take_while(|line| !line.contains("Changed the ")) {
            peek.filter_into(line.as_bytes(), Duration::ZERO, &mut Vec::new());
            assert_eq!(peek.summary().unwrap().outcome(), Outcome::Unfinished, "{name}: {line}");
        }
        assert_eq!(peek.summary().unwrap().final_text(), None, "{name}");
        checked += 1;
    }
    assert!(checked >= 15, "{checked}");
}

const CLAUDE_DONE: &str =
    r#"{"type":"result","subtype":"success","is_error":false,"session_id":"s"}"#;
const COPILOT_DONE: &str = r#"{"type":"result","sessionId":"s","exitCode":0,"usage":{}}"#;

/// Made up, from each CLI's types.
#[test]
fn a_turn_that_its_cli_calls_a_success_may_not_be_one() {
    #[rustfmt::skip]
    let cases: &[(&[&str], &str)] = &[
        (&[r#"{"type":"result","subtype":"success","is_error":false,"stop_reason":"model_context_window_exceeded","session_id":"s"}"#], "! ended early: model_context_window_exceeded"),
        (&[r#"{"type":"result","subtype":"success","is_error":false,"stop_reason":"pause_turn","session_id":"s"}"#], "! ended early: pause_turn"),
        (&[r#"{"type":"result","subtype":"success","is_error":false,"deferred_tool_use":{"id":"t"},"session_id":"s"}"#], "! ended early: tool_deferred"),
        (&[r#"{"type":"assistant","message":{"content":"Half"},"aborted":true,"session_id":"s"}"#, CLAUDE_DONE], "! the message was aborted before its end\n! ended early"),
        (&[r#"{"type":"system","subtype":"informational","content":"No","prevent_continuation":true,"session_id":"s"}"#, CLAUDE_DONE], "! ended early"),
        (&[r#"{"type":"result","subtype":"success","is_error":false,"result":"[API Error: 401]","session_id":"s"}"#], "✗ failed: [API Error: 401]"),
        (&[r#"{"type":"system","subtype":"init","qwen_code_version":"1","session_id":"s"}"#, r#"{"type":"result","subtype":"success","is_error":false,"result":"So far[API Error: 500]","session_id":"s"}"#], "✗ failed: So far[API Error: 500]"),
        (&[r#"{"type":"assistant","message":{"content":"So far"},"session_id":"s"}"#, r#"{"type":"result","subtype":"success","is_error":false,"result":"So far[API Error: 500]","session_id":"s"}"#], "✗ failed: So far[API Error: 500]"),
        (&[r#"{"type":"max_turns_reached"}"#, r#"{"type":"end","stopReason":"end_turn","sessionId":"s"}"#], "! ended early"),
        (&[r#"{"type":"turn.failed","error":"Out of quota"}"#], "✗ failed: Out of quota"),
        (&[r#"{"type":"result","timestamp":"t","status":"error","error":{"type":"Error","message":"No sign-in"}}"#], "✗ failed: No sign-in"),
        (&[r#"{"type":"end","stopReason":"max_tokens","sessionId":"s"}"#], "! ended early: max_tokens"),
        (&[r#"{"type":"available_commands","tools":[],"commands":[]}"#, r#"{"type":"max_turns_reached"}"#, r#"{"type":"end","stopReason":"end_turn","sessionId":"s"}"#], "! max turns reached\n! ended early"),
        (&[r#"{"type":"session.error","data":{"message":"quota"},"id":"","timestamp":"","parentId":null}"#, COPILOT_DONE], "✗ error: quota\n! ended early"),
        (&[r#"{"type":"agent_end","messages":[{"role":"assistant","timestamp":1,"stopReason":"length"}]}"#], "! ended early: length"),
        (&[r#"{"type":"agent_end","messages":[{"role":"assistant","timestamp":1,"stopReason":"aborted"}]}"#], "✗ failed: aborted"),
        (&[r#"{"type":"agent_end","messages":[{"role":"assistant","timestamp":1,"stopReason":"error","errorMessage":"401"}]}"#], "✗ error: 401"),
        (&[r#"{"jsonrpc":"2.0","id":3,"result":{"stopReason":"cancelled"}}"#], "! ended early: cancelled"),
        (&[r#"{"jsonrpc":"2.0","method":"session/update","params":{"update":{"sessionUpdate":"state_update","state":"idle","stopReason":"error","error":{"message":"gone"}}}}"#], "✗ failed: gone"),
        (&[r#"{"type":"event_msg","payload":{"type":"turn_aborted","reason":"interrupted"}}"#], "✗ failed: interrupted"),
        (&[r#"{"parentUuid":null,"isSidechain":false,"sessionId":"s","type":"user","message":{"content":"[Request interrupted by user]"}}"#, r#"{"parentUuid":null,"isSidechain":false,"sessionId":"s","type":"assistant","message":{"model":"<synthetic>","content":"No response requested.","stop_reason":"stop_sequence"}}"#], "✗ failed: interrupted"),
    ];
    for (events, expected) in cases {
        let shown = show_at(Verbosity::Quiet, lines(events));
        assert!(shown.contains(expected), "{events:?}: {shown}");
        assert_eq!(summary(lines(events)).outcome(), Outcome::Error, "{events:?}");
    }
}

#[test]
fn opencode_goes_on_after_a_step_that_called_tools() {
    let call =
        r#"{"type":"tool_use","sessionID":"s","part":{"tool":"t","state":{"status":"completed"}}}"#;
    let stop = r#"{"type":"step_finish","sessionID":"s","part":{"reason":"stop"}}"#;
    assert_eq!(summary(lines(&[call, stop])).outcome(), Outcome::Unfinished);
    assert_eq!(show(lines(&[call, stop, stop])), "● t\n✓ done · 2 turns\n");
}

#[test]
fn claude_shows_trouble_that_does_not_fail_the_turn() {
    #[rustfmt::skip]
    let cases = [
        (r#""system","subtype":"init","mcp_servers":[{"name":"db","status":"needs-auth"}]"#, "! MCP server db needs authentication\n"),
        (r#""system","subtype":"hook_response","hook_name":"Stop","outcome":"cancelled""#, "! hook Stop was cancelled\n"),
        (r#""assistant","message":{"content":"Again"},"supersedes":["u"]"#, "! an earlier message is void, and is superseded\nAgain\n"),
    ];
    for (keys, expected) in cases {
        let input = lines(&[&format!(r#"{{"type":{keys},"session_id":"s"}}"#), CLAUDE_DONE]);
        assert_eq!(show_at(Verbosity::Quiet, &input), expected);
        assert_eq!(summary(input).outcome(), Outcome::Success);
    }
}

#[test]
fn the_filter_the_summary_and_the_watchdog_agree_on_what_opens_a_turn() {
    for (line, opens) in [
        (r#"{"type":"next_year","session_id":"s"}"#, false),
        (
            r#"{"type":"system","subtype":"task_notification","status":"completed","session_id":"s"}"#,
            false,
        ),
        (r#"{"type":"assistant","message":{"content":"More"},"session_id":"s"}"#, true),
    ] {
        let (mut peek, mut watchdog) =
            (Peek::new().with_summary(true), Watchdog::new(Duration::ZERO));
        let input = lines(&[CLAUDE_DONE, line]);
        let mut rest = &input[..];
        while let Some(piece) = peek.next(&mut rest, Duration::ZERO) {
            watchdog.note(&piece, Duration::ZERO);
        }
        assert!(peek.finish().is_none());
        let is_unfinished = peek.summary().unwrap().outcome() == Outcome::Unfinished;
        let lacks_result = watchdog.finish() == State::EndedWithoutResult;
        assert_eq!([peek.is_mid_turn(), is_unfinished, lacks_result], [opens; 3], "{line}");

        assert!(peek.next(&mut &[][..], Duration::ZERO).is_none());
        assert_eq!((peek.is_mid_turn(), peek.summary().unwrap().dialect()), (false, None));
    }
}

#[test]
fn a_failed_recording_is_no_success_from_any_line_that_still_holds_its_failure() {
    let (mut failed, mut successes) = (0, Vec::new());
    for name in recordings("") {
        let stream = file(&name);
        if summary(&stream).outcome() != Outcome::Error {
            continue;
        }
        failed += 1;
        let all: Vec<_> = stream.split_inclusive(|&byte| byte == b'\n').collect();
        for left in 1..all.len() {
            if summary(all[all.len() - left..].concat()).outcome() == Outcome::Success {
                successes.push(format!("{name} {left}"));
            }
        }
    }
    assert!(failed > 15, "{failed}");
    successes.sort();
    // The last line of these two says only that all is well.
    let expected = ["acp/1.0.102-copilot/error-401.jsonl 1", "gemini/0.72.0/loop-detected.jsonl 1"];
    assert_eq!(successes, expected);
}

#[test]
fn an_error_that_fails_the_turn_is_a_result() {
    // codex has an end event still to come, so its turn stays open while its stream does.
    let codex = lines(&[r#"{"type":"turn.started"}"#, r#"{"type":"error","message":"gone"}"#]);
    for (input, state) in [
        (recording("opencode/1.19.5/error-401"), State::FinishedButRunning),
        (codex, State::Working),
    ] {
        let (mut peek, mut watchdog) = (Peek::new(), Watchdog::new(Duration::ZERO));
        let mut rest = &input[..];
        while let Some(piece) = peek.next(&mut rest, Duration::ZERO) {
            watchdog.note(&piece, Duration::ZERO);
        }
        assert_eq!((watchdog.state(), watchdog.finish()), (state, State::Done));
        assert_eq!((peek.is_mid_turn(), summary(input).outcome()), (false, Outcome::Error));
    }
}

#[test]
fn after_a_success_only_the_agents_own_error_undoes_it() {
    let log = r#"{"level":"error","type":"error","message":"upload failed"}"#;
    let own = r#"{"type":"error","message":"upload failed"}"#;
    let gemini = r#"{"type":"error","timestamp":"t","severity":"error","message":"no"}"#;
    let rpc = |id| format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{{"code":1,"message":"no"}}}}"#);
    for (name, foreign, own) in [
        ("codex/plain", log, own),
        ("grok/text", log, own),
        ("gemini/plain", &gemini.replace('}', r#","pid":1}"#), gemini),
        ("acp/text", &rpc("99"), &rpc("4")),
        ("acp/text", &rpc("1"), &rpc("4")),
        ("acp/text", &rpc(r#""upload""#), &rpc("4")),
    ] {
        let then = |line| [recording(name), lines(&[line])].concat();
        assert!(show(then(foreign)).ends_with(&format!("\n{foreign}\n")), "{name}");
        assert_eq!(summary(then(foreign)).outcome(), Outcome::Success, "{name}");
        assert_eq!(summary(then(own)).outcome(), Outcome::Error, "{name}");
    }
}

#[test]
fn a_success_does_not_stand_if_the_stream_is_cut_inside_the_next_line() {
    for name in recordings("/tools.jsonl") {
        let run = file(&name);
        let first = run.split(|&byte| byte == b'\n').next().unwrap();
        for (len, after) in [(1, ""), (2, "\n"), (20, "Killed\n"), (first.len() - 1, "")] {
            let stream = [&run, &first[..len], after.as_bytes()].concat();
            assert_eq!(summary(stream).outcome(), Outcome::Unfinished, "{name} {len}");
        }
        for log in ["bye", "{\n", "{'a': 1}\n", "{\"a\":1} sent\n", "{\"a\":1}"] {
            let stream = [&run, log.as_bytes()].concat();
            assert_eq!(summary(stream).outcome(), Outcome::Success, "{name} {log}");
        }
    }
}

#[test]
fn a_lost_line_counts_at_every_split_after_a_silence_and_for_the_watchdog() {
    for cut in [r#"{"type":"res"#, "{\"type\":\"res\n"] {
        let input = format!("{CLAUDE_DONE}\n{cut}");
        assert!(show_with(Peek::new().with_json(true), &input).contains("unfinished"));
        let (mut peek, mut watchdog) = (Peek::new(), Watchdog::new(Duration::ZERO));
        let mut rest = input.as_bytes();
        while let Some(piece) = peek.next(&mut rest, Duration::ZERO) {
            watchdog.note(&piece, Duration::ZERO);
        }
        while let Some(piece) = peek.expire(Duration::MAX) {
            watchdog.note(&piece, Duration::ZERO);
        }
        assert_eq!((peek.is_mid_turn(), watchdog.finish()), (true, State::EndedWithoutResult));
    }
}

#[test]
fn a_session_that_ran_beside_the_last_one_must_have_ended_too() {
    let work =
        |id| format!(r#"{{"type":"assistant","message":{{"content":"a"}},"session_id":"{id}"}}"#);
    let (own, other, done) = (work("s"), work("t"), CLAUDE_DONE.replace(r#""s"}"#, r#""t"}"#));
    let outcome = |events: &[&str]| summary(lines(events)).outcome();
    assert_eq!(outcome(&[&own, &other, CLAUDE_DONE]), Outcome::Unfinished);
    assert_eq!(outcome(&[&own, &other, CLAUDE_DONE, &done]), Outcome::Success);
    assert_eq!(outcome(&[&other, &own, CLAUDE_DONE]), Outcome::Success);
}

/// Made up.
#[test]
fn an_end_that_says_it_is_an_error_is_one() {
    for end in [
        r#"{"type":"result","subtype":"next_year","is_error":true,"errors":["No"],"session_id":"s"}"#,
        r#"{"type":"result","subtype":"error_next_year","result":"No","session_id":"s"}"#,
        r#"{"type":"result","is_error":true,"result":"No","session_id":"s"}"#,
        r#"{"type":"end","stopReason":"end_turn","sessionId":"s","structuredOutputError":"No"}"#,
        r#"{"type":"turn.completed","usage":{},"error":{"message":"No"}}"#,
        r#"{"type":"result","timestamp":"t","status":"odd","error":{"type":"E","message":"No"}}"#,
        r#"{"type":"completion","finalText":"","numTurns":1,"error":"No","session_id":"s"}"#,
        r#"{"type":"result","sessionId":"s","exitCode":0,"usage":{},"error":"No"}"#,
    ] {
        let found = summary(lines(&[CLAUDE_DONE, end]));
        assert_eq!((found.outcome(), found.failure_text()), (Outcome::Error, Some("No")), "{end}");
    }
}

#[test]
fn the_summary_says_why_a_run_failed() {
    for name in recordings("error-401").iter().filter(|name| !name.starts_with("kimi")) {
        let found = summary(file(name));
        assert_eq!(found.failure(), Some(Failure::Auth), "{name}");
        let text = found.failure_text().unwrap();
        assert!(text.contains("401") || text.contains("invalid API key"), "{name}: {text}");
    }
    for (part, failure) in [
        ("error-429", Failure::RateLimit),
        ("max-turns", Failure::TurnLimit),
        ("error-500", Failure::Server),
        ("claude/2.1.358/interrupted", Failure::Interrupted),
        ("loop-detected", Failure::Other),
    ] {
        for name in recordings(part) {
            assert_eq!(summary(file(&name)).failure(), Some(failure), "{name}");
        }
    }
    for name in recordings("retry-recovers") {
        assert_eq!(summary(file(&name)).failure_text(), None, "{name}");
    }
    // A run that is killed while it retries has no result, and its cause is still known.
    let stream = String::from_utf8(recording("claude/error-429")).unwrap();
    let killed = summary(&stream[..stream.find(r#"{"type":"assistant""#).unwrap()]);
    assert_eq!(
        (killed.outcome(), killed.failure()),
        (Outcome::Unfinished, Some(Failure::RateLimit))
    );
}

#[test]
fn the_summary_has_the_id_of_the_main_session() {
    for name in recordings("/tools.jsonl").into_iter().chain(recordings("/subagent")) {
        let stream = String::from_utf8(file(&name)).unwrap();
        let first = events(&stream, |event| event.new_session().map(|id| id.to_string()));
        let first = first.into_iter().flatten().next().unwrap();
        assert_eq!(summary(&stream).session_id(), Some(&*first), "{name}");
    }
}
