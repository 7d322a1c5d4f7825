//! The recordings of codex, gemini and opencode, and how a dialect is chosen.

use crate::support::{
    assert_passes, body, events, lines, outcomes, reasons, recording, show, show_at, show_with,
    signals,
};
use ttysieve_peek::{Cause, Dialect, ItemKind, MAX_ITEMS, Peek, Signal, Verbosity};

#[test]
fn codex_shows_a_call_once_though_it_starts_and_completes() {
    let expected = "\
I will look at the project first.
● shell ls
● shell cat hello.py
● patch delete /home/user/project/README.md, update /home/user/project/hello.py, add /home/user/project/notes.txt
● web_search python greeting
Changed the greeting.
✓ done · 5120 tokens
";
    assert_eq!(body("codex/tools"), expected);
}

#[test]
fn codex_shows_a_call_whose_start_was_missed() {
    let line = r#"{"type":"item.completed","item":{"id":"a","type":"command_execution","command":"rm x","exit_code":null,"status":"declined"}}"#;
    assert_eq!(show(lines(&[line])), "● shell rm x\n  ✗ shell failed: declined\n");
}

#[test]
fn codex_says_its_last_error_once() {
    let shown = body("codex/error-401");
    let marks: String = shown.lines().filter_map(|line| line.chars().next()).collect();
    assert_eq!(marks, "↻↻✗✗");
    assert!(shown.ends_with("/responses\n✗ failed\n"));
    assert_eq!(outcomes(recording("codex/error-401")), [false]);
}

#[test]
fn codex_keeps_an_error_that_is_itself_json_as_text() {
    let input =
        lines(&[r#"{"type":"turn.failed","error":{"message":"{\"type\":\"turn.started\"}"}}"#]);
    assert_eq!(show(input), "✗ failed: {\"type\":\"turn.started\"}\n");
}

#[test]
fn codex_failures_have_their_reason_wherever_it_is() {
    assert!(body("codex/mcp").contains("● demo.lookup zz\n  ✗ demo.lookup failed: no such word\n"));
    assert!(body("codex/tool-failures").contains("\n  ✗ shell failed: exit 3: out\n    oops\n"));
}

#[test]
fn codex_goes_on_after_an_error_item() {
    let shown = body("codex/unknown-model");
    assert!(shown.starts_with("! Model metadata") && shown.ends_with("✓ done · 1280 tokens\n"));
}

#[test]
fn codex_does_not_repeat_its_plan_after_the_answer() {
    let expected = "\
● plan 0/2 done, now: Read the code
● plan 1/2 done, now: Fix the greeting
● plan 2/2 done
Plan done.
✓ done · 5120 tokens
";
    assert_eq!(body("codex/todo"), expected);
    assert!(body("codex/subagent").starts_with("● spawn_agent\n● wait\n"));
}

#[test]
fn a_total_with_a_part_missing_is_left_out() {
    let line = r#"{"type":"turn.completed","usage":{"input_tokens":null,"output_tokens":320}}"#;
    assert_eq!(show(lines(&[line])), "✓ done\n");
    let line = r#"{"type":"step_finish","sessionID":"s","part":{"reason":"stop","tokens":{"input":1,"output":2}}}"#;
    assert_eq!(show(lines(&[line])), "✓ done · 1 turn · 3 tokens\n");
}

#[test]
fn an_interrupted_codex_is_never_called_done() {
    assert!(!body("codex/interrupted").contains('✓'));
    assert!(outcomes(recording("codex/interrupted")).is_empty());
}

#[test]
fn gemini_joins_its_deltas_and_a_sequence_cut_between_them_stays_inert() {
    assert!(body("gemini/escapes").starts_with("red RED clear ␛[2J title  cr␍back␈ nul␀ del␡ "));
    assert_eq!(body("gemini/plain"), "The answer is 4.\n✓ done · 0.2s · 1280 tokens\n");
}

#[test]
fn gemini_hides_an_exit_status_so_no_call_is_marked_a_success() {
    let shown = body("gemini/tool-failures");
    assert!(shown.contains("exit 3 · Run a failing command\n● read_file missing.txt\n"));
    assert!(
        shown.contains("\n  ✗ read_file failed: File not found: /home/user/project/missing.txt\n")
    );
}

#[test]
fn gemini_calls_a_broken_off_loop_a_success_and_we_do_not() {
    let end = "! Loop detected, stopping execution\n! ended early · 1s · 5120 tokens\n";
    assert!(body("gemini/loop-detected").ends_with(end));
    assert_eq!(
        body("gemini/error-401"),
        "✗ failed: [API Error: mock: invalid API key] · 0s · 0 tokens\n"
    );
}

#[test]
fn opencode_sums_its_steps_and_only_the_last_one_ends() {
    assert!(
        body("opencode/1.19.5/tools").ends_with("\n✓ done · 6 turns · 7680 tokens · $0.0288\n")
    );
    assert_eq!(outcomes(recording("opencode/1.19.5/tools")), [true]);
    let step = |reason| {
        format!(r#"{{"type":"step_finish","sessionID":"s","part":{{"reason":"{reason}"}}}}"#)
    };
    assert_eq!(signals(lines(&[&step("tool-calls")])), [Signal::Bookkeeping]);
    assert_eq!(show(lines(&[&step("length")])), "✗ failed: length · 1 turn\n");
}

#[test]
fn opencode_calls_some_failures_completed() {
    let shown = body("opencode/1.19.5/tool-failures");
    assert!(shown.contains("\n  ✗ bash failed: exit 3: out\n    oops\n"));
    assert_eq!(shown.matches('✗').count(), 4);
    assert_eq!(
        show(recording("opencode/1.19.5/error-401")),
        "✗ error: APIError (HTTP 401): mock: invalid API key\n"
    );
}

#[test]
fn quiet_keeps_answers_and_errors_and_verbose_adds_thinking_and_output() {
    for dialect in [Dialect::Claude, Dialect::Codex, Dialect::Gemini, Dialect::Opencode] {
        let at = |level, scenario| show_at(level, recording(&format!("{dialect}/{scenario}")));
        let answers = "I will look at the project first.\nChanged the greeting.\n";
        assert_eq!(at(Verbosity::Quiet, "tools"), answers);
        assert!(at(Verbosity::Quiet, "tool-failures").contains(" failed: "));
        assert!(at(Verbosity::Quiet, "error-401").contains("invalid API key"));
        assert!(at(Verbosity::Verbose, "tools").contains("\n  hello.py\n"), "{dialect}");
        let thinks = |level| at(level, "thinking").contains("  **Planning**");
        assert_eq!(
            (thinks(Verbosity::Normal), thinks(Verbosity::Verbose)),
            (false, dialect != Dialect::Gemini)
        );
    }
}

#[test]
fn callers_get_the_decoded_event() {
    let calls = events(recording("gemini/tool-failures"), |event| {
        let item = event.items().next().filter(|item| item.kind() == ItemKind::ToolCall)?;
        Some(format!("{} {} {} | {}", event.name(), item.name()?, item.note()?, event.summary()))
    });
    let expected = "tool_use run_shell_command Run a failing command | \
        run_shell_command echo out; echo oops >&2; exit 3 Run a failing command";
    assert_eq!(Vec::from_iter(calls.into_iter().flatten()), [expected]);
    let ends = events(recording("claude/plain"), |e| (e.turns(), e.duration(), e.cost_usd()));
    let (turns, duration, cost) = ends[ends.len() - 1];
    assert_eq!((turns, duration.unwrap().as_millis()), (Some(1), 110));
    assert!((cost.unwrap() - 0.0064).abs() < 1e-9);
}

#[test]
fn a_line_that_any_program_might_log_needs_a_pin_or_a_proof() {
    let error = r#"{"type":"error","message":"gone"}"#;
    assert_eq!(reasons(Peek::new(), lines(&[error]))[0].0, Cause::Unproven);
    assert_eq!(show(lines(&[r#"{"type":"turn.started"}"#, error])), "✗ error: gone\n");
    assert_eq!(
        show_with(Peek::new().with_dialect(Dialect::Codex), lines(&[error])),
        "✗ error: gone\n"
    );
    let after_claude = show([recording("claude/plain"), lines(&[error])].concat());
    assert!(after_claude.ends_with(&format!("{error}\n")));
}

#[test]
fn a_pin_passes_other_dialects_and_no_pin_follows_a_change() {
    let (codex, gemini) = (recording("codex/plain"), recording("gemini/plain"));
    assert_eq!(show_with(Peek::new().with_dialect(Dialect::Claude), &gemini).as_bytes(), gemini);
    assert_eq!(show([&codex[..], &gemini].concat()), show(&codex) + &show(&gemini));
}

#[test]
fn a_dialect_is_read_from_its_name() {
    assert!(Dialect::ALL.iter().all(|dialect| dialect.to_string().parse() == Ok(*dialect)));
    let complaint = "amp".parse::<Dialect>().unwrap_err().to_string();
    assert!(complaint.starts_with("no such name; there are: claude codex gemini opencode "));
}

#[test]
fn a_line_that_passes_says_why() {
    use Cause::*;
    #[rustfmt::skip]
    let cases = [
        (r#"{"a":1}"#, Foreign, "no dialect claims it"),
        (r#"{"type":"new\u001b","session_id":"s"}"#, UnknownType, "unknown claude type \"new␛\""),
        (r#"{"type":"system","subtype":"new","session_id":"s"}"#, UnknownSubtype, "unknown claude subtype \"new\""),
        (r#"{"type":"result","subtype":"new","is_error":false,"session_id":"s"}"#, UnknownSubtype, "unknown claude subtype \"new\""),
        (r#"{"type":"item.started","item":{"type":"new"}}"#, UnknownSubtype, "unknown codex item.type \"new\""),
        (r#"{"type":"text","sessionID":"s","part":{}}"#, MissingKey, "the opencode event lacks `part.text`"),
        (r#"{"type":"user","message":{"content":7},"session_id":"s"}"#, WrongType, "`message.content` has the wrong type for a claude event"),
    ];
    for (line, cause, words) in cases {
        assert_passes(lines(&[line]));
        assert_eq!(reasons(Peek::new(), lines(&[line])), [(cause, words.to_owned())]);
    }
}

#[test]
fn an_event_with_too_many_blocks_passes() {
    let line = |blocks| {
        let content = vec![r#"{"type":"x"}"#; blocks].join(",");
        lines(&[&format!(
            r#"{{"type":"user","message":{{"content":[{content}]}},"session_id":"s"}}"#
        )])
    };
    assert_eq!(events(line(MAX_ITEMS), |event| event.items().count()), [MAX_ITEMS]);
    assert_eq!(reasons(Peek::new(), line(MAX_ITEMS + 1))[0].0, Cause::TooManyItems);
}

#[test]
fn a_chat_log_is_kimis_only_after_its_mark_or_with_a_pin() {
    let whole = String::from_utf8(recording("kimi/tools")).unwrap();
    let chat = &whole[whole.find('\n').unwrap() + 1..whole.trim_end().rfind('\n').unwrap() + 1];
    assert_eq!(show(chat), chat);
    let shown = show_with(Peek::new().with_dialect(Dialect::Kimi), chat);
    assert!(shown.contains("● Bash ls\n● Read hello.py\n") && show(&whole).contains(&shown));
}
