//! claude's recordings, with the traps in each, and made-up lines for the events
//! that its SDK declares and no recording has.

use crate::support::{body, events, file, lines, outcomes, recording, show, show_at, signals};
use ttysieve_peek::{Signal, Verbosity};

#[test]
fn a_run_reads_as_text_one_line_per_call_and_a_closing_line() {
    let expected = "\
── claude · claude-opus-5-6 · session b443c531-6854-4c22-8b90-8c750211c299
I will look at the project first.
● Bash ls · List project files
● Read /home/user/project/hello.py
● Read /home/user/project/README.md
● Edit /home/user/project/hello.py
● Write /home/user/project/notes.txt
● Grep greet · /home/user/project
● Glob *.py
Changed the greeting.
✓ done · 8 turns · 0.6s · $0.0448
";
    assert_eq!(show(recording("claude/tools")), expected);
}

#[test]
fn a_result_is_known_by_its_own_type_however_late_that_comes() {
    let text = r#"\"type\":\"user\" "#.repeat(200);
    let line = format!(
        r#"{{"is_error":false,"usage":{{"type":"user"}},"session_id":"s","subtype":"success","result":"{text}","type":"result"}}"#
    );
    assert_eq!(show(lines(&[&line])), text.replace('\\', "") + "\n✓ done\n");
    assert_eq!(outcomes(recording("claude/clear")), [true, true]);
}

#[test]
fn either_success_field_can_mislead() {
    let expected = "\
↻ retry 1/2 in 0.5s: authentication_failed (HTTP 401)
↻ retry 2/2 in 1.2s: authentication_failed (HTTP 401)
✗ error: Failed to authenticate. API Error: 401 mock: invalid API key
✗ failed: api_error · 1 turn · 1.8s
";
    assert_eq!(body("claude/error-401"), expected);
    assert_eq!(outcomes(recording("claude/error-401")), [false]);
    let old = file("claude/2.0.76/max-turns.jsonl");
    assert!(show(&old).ends_with("\n✗ failed: max turns reached · 2 turns · 0.7s · $0.0128\n"));
    assert_eq!(outcomes(old), [false]);
}

#[test]
fn a_result_with_no_text_gives_its_errors() {
    assert!(body("claude/max-turns").contains("Reached maximum number of turns (2)"));
    let shown = body("claude/interrupted");
    assert!(
        shown.contains("\n· [Request interrupted") && shown.contains("\n✗ failed: interrupted")
    );
}

#[test]
fn sub_agents_are_indented_and_several_results_repeat_no_text_and_sum_no_cost() {
    let expected = "\
● Agent Survey the project
Started a helper.
    ● Bash ls; sleep 4 · List files
    Two files.
The helper has finished.
✓ done · 2 turns · 0.3s · $0.0320
✓ done · 1 turn · 0s · $0.0320
";
    assert_eq!(body("claude/subagent-background"), expected);
}

#[test]
fn a_heartbeat_is_neither_progress_nor_a_sub_agent() {
    let beats = events(recording("claude/long-tool"), |event| {
        (event.name() == "tool_progress").then(|| (event.signal(), event.parent().is_some()))
    });
    assert_eq!(Vec::from_iter(beats.into_iter().flatten()), [(Signal::Heartbeat, false); 2]);
    assert!(
        body("claude/long-tool").contains("\n… Bash running for 30s\n… Bash running for 1m00s\n")
    );
    assert!(signals(recording("claude/slow-model-partial")).contains(&Signal::Heartbeat));
}

#[test]
fn partial_messages_show_each_text_once() {
    let stream = String::from_utf8(recording("claude/partial-messages")).unwrap();
    let whole: String =
        stream.split_inclusive('\n').filter(|l| !l.contains("stream_event")).collect();
    let shown = show_at(Verbosity::Verbose, &stream);
    assert_eq!(shown, show_at(Verbosity::Verbose, whole));
    for text in ["Planning", "One moment.", "Three findings", "👩‍💻"] {
        assert_eq!(shown.matches(text).count(), 1, "{text}");
    }
}

#[test]
fn abandoned_deltas_are_marked_void() {
    let expected = "\
This answer is cut off in the midd
! the text above was cut off, and is void
↻ retry 1/10 in 0.6s: unknown (no response)
Second try worked.
✓ done · 1 turn · 0.8s · $0.0114
";
    assert_eq!(body("claude/stream-cut"), expected);
}

#[test]
fn a_slow_answer_and_a_stalled_api_look_the_same() {
    let expected = [Signal::Bookkeeping, Signal::Progress, Signal::End];
    for name in ["claude/slow-text", "claude/slow-model"] {
        let mut found = signals(recording(name));
        found.dedup();
        assert_eq!(found, expected, "{name}");
    }
}

#[test]
fn a_tool_result_is_a_string_or_blocks_and_its_double_is_not_shown() {
    let verbose = |name| show_at(Verbosity::Verbose, recording(name));
    assert!(verbose("claude/image").contains("pic.png\n  [image]\n"));
    assert!(verbose("claude/todo").contains("\n  [tool_reference]\n"));
    assert_eq!(verbose("claude/mcp").matches("no such word").count(), 1);
    assert_eq!(verbose("claude/tools").matches("def greet(name)").count(), 1);
}

#[test]
fn a_description_with_escapes_stays_on_its_line() {
    assert!(body("claude/escapes").contains("end\\n' · Colour bold second line\n"));
}

#[test]
fn failures_name_their_tool_and_a_refusal_is_told_once() {
    let shown = body("claude/tool-failures");
    assert!(shown.contains("\n  ✗ Bash failed: Exit code 3\n    out\n    oops\n● Read "));
    assert_eq!(shown.matches('✗').count(), 5);
    assert!(
        shown.contains("failed: Error: No such tool") && !shown.contains("tool_use_error"),
        "{shown}"
    );
    let shown = body("claude/permission-denied");
    assert_eq!(shown.matches("needs approval").count(), 1);
    assert!(shown.contains("✓ done · 1 permission denial · "));
    assert!(body("claude/hooks").contains("hook PreToolUse:Bash failed (exit 2): not now\n"));
}

#[test]
fn tasks_and_structured_output_have_a_gist() {
    assert!(
        body("claude/todo")
            .contains("● TaskCreate Fix the greeting\n● TaskUpdate #1 in_progress\n")
    );
    assert!(body("claude/json-schema").contains("\n{\"answer\":4}\n✓ done"));
}

#[test]
fn a_session_is_announced_once_and_again_when_it_changes() {
    for (name, count) in
        [("claude/hooks", 1), ("claude/multi-turn-compact", 1), ("claude/clear", 2)]
    {
        let ids = events(recording(name), |event| event.new_session().map(|id| id.to_string()));
        let ids = Vec::from_iter(ids.into_iter().flatten());
        let shown = show(recording(name));
        assert_eq!((ids.len(), shown.matches("session").count()), (count, count), "{name}");
        assert!(ids.iter().all(|id| shown.contains(id)), "{name}");
    }
}

#[test]
fn events_with_no_recording_are_classed_and_shown() {
    use Signal::*;
    #[rustfmt::skip]
    let cases = [
        (r#""rate_limit_event","rate_limit_info":{"status":"allowed_warning","rateLimitType":"five_hour"}"#, Bookkeeping, "! close to the rate limit (five_hour)\n"),
        (r#""rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":99}"#, Error, "✗ error: rate limit reached, request rejected, resets at Unix time 99\n"),
        (r#""keep_alive""#, Heartbeat, ""),
        (r#""tool_use_summary","summary":"Read two files""#, Bookkeeping, "· Read two files\n"),
        (r#""auth_status","output":[],"error":"expired""#, Error, "✗ error: expired\n"),
        (r#""auth_status","output":["Open the link"]"#, Bookkeeping, "· Open the link\n"),
        (r#""prompt_suggestion","suggestion":"go on""#, Bookkeeping, ""),
        (r#""control_request","request_id":"r","request":{"subtype":"can_use_tool","tool_name":"Bash"}"#, Bookkeeping, "· asks permission to use Bash\n"),
        (r#""control_request","request_id":"r","request":{"subtype":"hook_callback"}"#, Bookkeeping, ""),
        (r#""control_request","request_id":"r","request":{"subtype":"mcp_message"}"#, Bookkeeping, ""),
        (r#""control_cancel_request","request_id":"r""#, Bookkeeping, ""),
        (r#""control_response","response":{"subtype":"error","request_id":"r","error":"no"}"#, Error, "✗ error: control request failed: no\n"),
        (r#""tool_progress","tool_name":"Bash","elapsed_time_seconds":3700"#, Heartbeat, "… Bash running for 1h01m\n"),
        (r#""tool_progress","tool_name":"Agent","subagent_retry":{"attempt":2,"max_retries":5,"error_category":"overloaded"}"#, Error, "↻ retry 2/5: overloaded\n"),
        (r#""result","subtype":"error_max_budget_usd","is_error":true,"total_cost_usd":12.345678"#, End, "✗ failed: max budget reached · $12.35\n"),
        (r#""result","subtype":"error_max_structured_output_retries","is_error":true"#, End, "✗ failed: no valid structured output\n"),
        (r#""result","subtype":"success","is_error":false,"stop_reason":"max_tokens""#, End, "! ended early: max_tokens\n"),
        (r#""system","subtype":"informational","content":"Mind this","level":"warning""#, Bookkeeping, "! Mind this\n"),
        (r#""system","subtype":"model_refusal_no_fallback","original_model":"m""#, Error, "✗ error: the model refused: m\n"),
        (r#""system","subtype":"model_refusal_fallback","original_model":"m","fallback_model":"n""#, Error, "↻ the model m refused, falling back to n\n"),
        (r#""system","subtype":"task_notification","status":"failed","summary":"Build""#, Error, "✗ error: task failed: Build\n"),
        (r#""system","subtype":"status","status":null,"compact_result":"failed","compact_error":"big""#, Error, "✗ error: compacting failed: big\n"),
        (r#""system","subtype":"hook_progress""#, Heartbeat, ""),
        (r#""system","subtype":"session_state_changed","state":"idle""#, Bookkeeping, ""),
        (r#""system","subtype":"session_state_changed","state":"requires_action""#, Bookkeeping, "· waiting for an answer\n"),
        (r#""system","subtype":"notification","text":"Note""#, Bookkeeping, "· Note\n"),
        (r#""system","subtype":"local_command_output","content":"Cost: 0""#, Bookkeeping, "Cost: 0\n"),
        (r#""system","subtype":"plugin_install","status":"installed""#, Bookkeeping, ""),
        (r#""system","subtype":"plugin_install","status":"failed","error":"gone""#, Error, "✗ error: a plug-in failed to install: gone\n"),
        (r#""system","subtype":"commands_changed""#, Bookkeeping, ""),
        (r#""system","subtype":"files_persisted","failed":[]"#, Bookkeeping, ""),
        (r#""system","subtype":"files_persisted","failed":[{"error":"full"}]"#, Error, "✗ error: a file was not saved: full\n"),
        (r#""system","subtype":"stop_hook_summary","hookErrors":[]"#, Bookkeeping, ""),
        (r#""system","subtype":"memory_recall""#, Bookkeeping, ""),
        (r#""system","subtype":"elicitation_complete""#, Bookkeeping, ""),
        (r#""system","subtype":"mirror_error","error":"down""#, Error, "✗ error: mirroring failed: down\n"),
        (r#""system","subtype":"worker_shutting_down","reason":"idle""#, Bookkeeping, "! shutting down: idle\n"),
        (r#""system","subtype":"session_writes_lost","error_code":"ENOSPC""#, Error, "✗ error: session writes were lost: ENOSPC\n"),
        (r#""active_goal","value":null"#, Bookkeeping, ""),
        (r#""control_request","request_id":"r","request":{"subtype":"request_user_dialog"}"#, Bookkeeping, "· asks for input\n"),
        (r#""system","subtype":"control_request_progress","status":"started""#, Bookkeeping, ""),
    ];
    for (keys, signal, expected) in cases {
        let line = lines(&[&format!(r#"{{"type":{keys},"session_id":"s"}}"#)]);
        assert_eq!((signals(&line), &*show(&line)), (vec![signal], expected), "{keys}");
    }
}
