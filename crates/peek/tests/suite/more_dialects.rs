//! cursor-agent, grok, copilot, pi, qwen, droid, the protocol, and the session files.

use std::time::Duration;

use ttysieve_peek::progress::Watchdog;
use ttysieve_peek::{Dialect, Filter, ItemKind, Peek, Verbosity};

use crate::support::{assert_passes, events, file, lines, recording, recordings, summary};

/// The laws have tests of their own, and these recordings are long.
fn shown(peek: Peek, input: impl AsRef<[u8]>) -> String {
    let (mut peek, mut output) = (peek, Vec::new());
    peek.filter_into(input.as_ref(), Duration::ZERO, &mut output);
    peek.finish_into(&mut output);
    String::from_utf8(output).unwrap()
}

fn at(verbosity: Verbosity, input: impl AsRef<[u8]>) -> String {
    shown(Peek::new().with_verbosity(verbosity), input)
}

#[test]
fn each_recording_is_named_and_shows_each_text_once() {
    for name in recordings("tools.jsonl").into_iter().chain(recordings("partial")) {
        let (shown, cli) = (at(Verbosity::Verbose, file(&name)), name.split('/').next().unwrap());
        assert!(shown.starts_with(&format!("── {cli}")), "{name}: {shown}");
        assert_eq!(
            (shown.matches("── ").count(), shown.matches("✓ done").count()),
            (1, 1),
            "{name}"
        );
        for text in ["I will look at the project first.", "Changed the greeting.", "no such folder"]
        {
            let least = usize::from(name.ends_with("tools.jsonl") && text.ends_with('.'));
            assert!((least..=1).contains(&shown.matches(text).count()), "{name}: {shown}");
        }
    }
    for name in recordings("thinking.jsonl").iter().filter(|name| !name.contains("gemini")) {
        let (stream, text) = (file(name), "I should check the file first and the");
        // The mock's one thought has it twice, or eight times.
        let count = at(Verbosity::Verbose, &stream).matches(text).count();
        assert!(count == 2 || count == 8, "{name}: {count}");
        assert!(!at(Verbosity::Normal, &stream).contains(text), "{name}");
    }
}

#[test]
fn a_dialect_that_was_met_earlier_does_not_take_a_new_run() {
    let runs: Vec<_> = recordings("/tools.jsonl").iter().map(|name| file(name)).collect();
    let dialects = |stream: Vec<u8>| crate::support::events(stream, |event| event.dialect());
    let apart: Vec<_> = runs.iter().flat_map(|run| dialects(run.clone())).collect();
    assert!(runs.len() > 8);
    assert_eq!(dialects(runs.concat().repeat(2)), apart.repeat(2));
}

#[test]
fn each_failure_is_shown_even_when_quiet() {
    // Kimi tells of a failure only on standard error.
    for name in recordings("error-401.jsonl").into_iter().filter(|name| !name.starts_with("kimi")) {
        let shown = at(Verbosity::Quiet, file(&name));
        assert!(
            shown.contains('✗') && shown.contains("401") || shown.contains("invalid API key"),
            "{name}: {shown}"
        );
        assert!(!at(Verbosity::Normal, file(&name)).contains('✓'), "{name}");
    }
    for name in recordings("shell-fails.jsonl") {
        let tells = !name.contains("gemini") && !name.contains("0.15.10");
        let failures = at(Verbosity::Quiet, file(&name)).matches(" failed: ").count();
        assert_eq!(failures, usize::from(tells), "{name}");
    }
}

#[test]
fn an_edit_is_a_diff_when_verbose() {
    for name in recordings("tools.jsonl")
        .iter()
        .filter(|name| !name.starts_with("codex/") && !name.starts_with("kimi/"))
    {
        let changed = |verbosity| {
            let shown = at(verbosity, file(name));
            let count = |mark, text| {
                shown.lines().filter(|line| line.starts_with(mark) && line.contains(text)).count()
            };
            (count("  -", "\"Hello, \""), count("  +", "\"Hi, \""))
        };
        assert_eq!(
            (changed(Verbosity::Verbose), changed(Verbosity::Normal)),
            ((1, 1), (0, 0)),
            "{name}"
        );
    }
    let edit = r#"{"type":"tool_execution_start","toolCallId":"1","toolName":"edit","args":{"path":"p","oldText":"1\n2\n3\nx\nx\n5\n6\n7","newText":"1\n2\n3\nx\ny\n5\n6\n7"}}"#;
    assert_eq!(
        at(Verbosity::Verbose, lines(&[edit])),
        "● edit p\n   3\n   x\n  -x\n  +y\n   5\n   6\n"
    );
}

#[test]
fn retrying_is_no_progress() {
    let mut retries = 0;
    for name in recordings("error-401.jsonl").into_iter().chain(recordings("retry-recovers")) {
        let (mut peek, mut watchdog) = (Peek::new(), Watchdog::new(Duration::ZERO));
        let stream = file(&name);
        let (mut rest, mut is_first) = (&stream[..], true);
        while let Some(piece) = peek.next(&mut rest, Duration::ZERO) {
            let event = piece.detail().event().unwrap();
            let has = |kind| event.items().any(|item| item.kind() == kind);
            if has(ItemKind::End) || has(ItemKind::Answer) || has(ItemKind::AnswerDelta) {
                break;
            }
            retries += usize::from(has(ItemKind::Retry));
            let is_progress = watchdog.note(&piece, Duration::ZERO);
            assert_eq!(is_progress, std::mem::take(&mut is_first), "{name}: {event:?}");
        }
    }
    assert!(retries > 15, "{retries}");
}

#[test]
fn runs_of_any_two_dialects_can_follow_each_other() {
    let names = recordings("tools.jsonl");
    let streams = Vec::from_iter(names.iter().map(|name| file(name)));
    let alone = Vec::from_iter(streams.iter().map(|stream| shown(Peek::new(), stream)));
    for (a, b) in
        (0..names.len()).flat_map(|a| (0..names.len()).map(move |b| (a, b))).filter(|(a, b)| a != b)
    {
        let both = shown(Peek::new(), [&streams[a][..], &streams[b]].concat());
        assert_eq!(both, alone[a].clone() + &alone[b], "{} then {}", names[a], names[b]);
    }
}

#[test]
fn a_pin_reads_its_programs_other_format_and_the_clis_that_copy_its_shape() {
    for (pin, name) in [
        (Dialect::Claude, "claude-session"),
        (Dialect::Codex, "codex-rollout"),
        (Dialect::Claude, "qwen"),
    ] {
        let shown = shown(Peek::new().with_dialect(pin), recording(&format!("{name}/shell-fails")));
        assert!(shown.contains("There is no such folder.\n✓ done"), "{name}: {shown}");
    }
}

#[test]
fn cursor_agent_shows_how_each_call_went() {
    let expected = "\
── cursor-agent · Auto · session made-up-session
I will look at the project first.
● shell ls
● shell ls nowhere
  ✗ shell failed: exit 2: no such folder
● shell rm hello.py
  ✗ shell failed: rejected
● read missing.txt
  ✗ read failed: error: File not found
● edit hello.py
↻ reconnecting 1
· reconnected
Changed the greeting.
✓ done · 1.5s · 2560 tokens
";
    let stream = file("made-up/cursor-agent/tools.jsonl");
    assert_eq!(at(Verbosity::Normal, &stream), expected);
    assert!(at(Verbosity::Verbose, &stream).contains("● edit hello.py\n  -Hello\n  +Hi\n"));
    assert_eq!(summary(stream).final_text(), Some("Changed the greeting."));
}

#[test]
fn cursor_agent_that_is_joined_late_is_known_by_its_result_and_says_its_answer_once() {
    let stream = lines(&[
        r#"{"type":"assistant","message":{"content":"Done."},"session_id":"s"}"#,
        r#"{"type":"result","subtype":"success","result":"I will look.Done.","session_id":"s","usage":{"inputTokens":1,"outputTokens":2}}"#,
    ]);
    assert_eq!(at(Verbosity::Quiet, &stream), "Done.\n(it began) I will look.…\n");
    let found = summary(stream);
    assert_eq!((found.dialect(), found.final_text()), (Some(Dialect::CursorAgent), Some("Done.")));
}

#[test]
fn cursor_agent_says_each_text_once_whichever_copies_come() {
    let stream = String::from_utf8(file("made-up/cursor-agent/partial-output.jsonl")).unwrap();
    let (first, last) = ("I will look at the project first.", "Changed the greeting.");
    let is_first_copy = |line: &&str| line.contains(first) && line.contains("model_call_id");
    let fewer: String = stream.split_inclusive('\n').filter(|line| !is_first_copy(line)).collect();
    for stream in [stream.clone(), fewer] {
        let joined =
            stream.replace(&format!(r#""text":"{last}""#), &format!(r#""text":"{first}{last}""#));
        for stream in [stream, joined] {
            assert_eq!(at(Verbosity::Quiet, &stream), format!("{first}\n{last}\n"));
            assert_eq!(summary(stream).final_text(), Some(last));
        }
    }
}

/// Made up, after codex's source.
#[test]
fn an_older_session_file_of_codex_has_only_the_models_side_of_a_call() {
    let input = lines(&[
        r#"{"type":"session_meta","payload":{"id":"s"}}"#,
        r#"{"type":"response_item","payload":{"type":"function_call","name":"exec_command","call_id":"1","arguments":"{\"cmd\":\"ls \\\"no\\\"\"}"}}"#,
        r#"{"type":"response_item","payload":{"type":"function_call_output","call_id":"1","output":"Process exited with code 2\nOutput:\ngone"}}"#,
        r#"{"type":"response_item","payload":{"type":"function_call","name":"shell","call_id":"2","arguments":"{\"command\":\"cat log\"}"}}"#,
        r#"{"type":"response_item","payload":{"type":"function_call_output","call_id":"2","output":"Exit code: 0\nOutput:\nExit code: 1"}}"#,
        r#"{"type":"event_msg","payload":{"type":"agent_message","message":"Done."}}"#,
        r#"{"type":"response_item","payload":{"type":"message","role":"assistant","content":[{"text":"Done."}]}}"#,
        r#"{"type":"event_msg","payload":{"type":"task_complete","last_agent_message":"Done."}}"#,
    ]);
    let expected = "── codex-rollout · session s\n● exec_command ls \"no\"\n  ✗ exec_command failed: \
        Process exited with code 2\n    Output:\n    gone\n● shell cat log\nDone.\n✓ done\n";
    assert_eq!(at(Verbosity::Normal, input), expected);
}

#[test]
fn a_call_of_codex_that_never_ran_is_shown_from_its_output() {
    let input = lines(&[
        r#"{"type":"session_meta","payload":{"id":"s","history_mode":"paginated"}}"#,
        r#"{"type":"response_item","payload":{"type":"custom_tool_call","name":"exec","call_id":"1","input":"x("}}"#,
        r#"{"type":"response_item","payload":{"type":"custom_tool_call_output","call_id":"1","output":[{"text":"Script failed"}]}}"#,
    ]);
    assert_eq!(at(Verbosity::Quiet, input), "  ✗ tool failed: Script failed\n");
}

#[test]
fn an_answer_over_the_protocol_may_start_like_an_error() {
    let stream = String::from_utf8(recording("acp/text")).unwrap();
    let found = summary(stream.replace("The answer is 4.", "Error: no such file."));
    assert_eq!(
        (found.outcome().name(), found.final_text()),
        ("success", Some("Error: no such file."))
    );
}

#[test]
fn other_programs_json_passes() {
    let foreign = [
        r#"{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2025-06-18","capabilities":{}}}"#,
        r#"{"jsonrpc":"2.0","id":2,"result":{"role":"assistant","stopReason":"end_turn"}}"#,
        r#"{"jsonrpc":"2.0","method":"textDocument/didOpen","params":{}}"#,
        r#"{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","user":1}}"#,
        r#"{"jsonrpc":"2.0","id":3,"result":{}}"#,
        r#"{"jsonrpc":"2.0","id":4,"error":{"code":-32000,"message":"no"}}"#,
        r#"{"jsonrpc":"2.0","id":5,"result":{"sessionId":"s"}}"#,
        r#"{"type":"text","data":"hello"}"#,
        r#"{"type":"usage","usage":{"cpu":3}}"#,
        r#"{"type":"end","sessionId":"s"}"#,
        r#"{"type":"session","id":"s","timestamp":"t"}"#,
        r#"{"type":"turn_start"}"#,
        r#"{"type":"message_start","message":{"role":"assistant"}}"#,
        r#"{"type":"session.start","data":{},"id":"1","timestamp":"t"}"#,
        r#"{"type":"message","role":"user","text":"hi","session_id":"s","timestamp":1}"#,
        r#"{"type":"error","message":"disk full","session_id":"s","timestamp":1}"#,
        r#"{"type":"user","sessionId":"s","message":{"content":"hi"}}"#,
        r#"{"type":"summary","summary":"3 passed"}"#,
        r#"{"type":"event","payload":{"type":"task_complete"}}"#,
    ];
    assert_passes(lines(&foreign));
    let after_acp = [recording("acp/text"), lines(&foreign[..4])].concat();
    assert_eq!(events(after_acp, |_| ()).len(), events(recording("acp/text"), |_| ()).len());
}
