//! What a person sees, whatever the dialect. The inputs are made up.

use crate::support::{events, lines, show, show_at, show_with};
use ttysieve_peek::{MAX_TOOL_CALLS, Peek, Verbosity};
use ttysieve_testkit::Driver;

fn message(kind: &str, parent: &str, blocks: &str) -> String {
    format!(
        r#"{{"type":"{kind}","message":{{"content":[{blocks}]}},"parent_tool_use_id":{parent},"session_id":"s"}}"#
    ) + "\n"
}

fn whole(text: &str) -> String {
    message("assistant", "null", &format!(r#"{{"type":"text","text":"{text}"}}"#))
}

fn call(id: &str, parent: &str, input: &str) -> String {
    let block = format!(r#"{{"type":"tool_use","id":"{id}","name":"Tool","input":{input}}}"#);
    message("assistant", parent, &block)
}

fn failure(id: &str, text: &str) -> String {
    let block = format!(
        r#"{{"type":"tool_result","tool_use_id":"{id}","is_error":true,"content":"{text}"}}"#
    );
    message("user", "null", &block)
}

fn stream_event(event: &str) -> String {
    format!(r#"{{"type":"stream_event","event":{event},"session_id":"s"}}"#) + "\n"
}

fn delta(text: &str) -> String {
    stream_event(&format!(
        r#"{{"type":"content_block_delta","delta":{{"type":"text_delta","text":"{text}"}}}}"#
    ))
}

#[test]
fn a_delta_appears_in_the_call_that_brought_it() {
    let mut driver = Driver::new(Peek::new());
    assert_eq!(driver.feed(delta("Hel")).transcript().output(), b"Hel");
    assert_eq!(driver.feed(delta("lo")).transcript().output(), b"Hello");
    assert_eq!(driver.feed(whole("Hello")).transcript().output(), b"Hello\n");
}

#[test]
fn a_whole_text_adds_only_what_its_deltas_lacked() {
    assert_eq!(show(delta("One ") + &whole("One two")), "One two\n");
    assert_eq!(show(delta("two") + &whole("One two")), "two\n(it began) One …\n");
    assert_eq!(show(delta("One") + &whole("Other")), "One\nOther\n");
    assert_eq!(
        show(delta("One") + "log\n" + &delta(" two") + &whole("One two")),
        "One\nlog\n two\n"
    );
}

#[test]
fn the_same_words_said_twice_appear_twice() {
    assert_eq!(show(whole("Yes") + &whole("Yes")), "Yes\nYes\n");
    assert_eq!(show(delta("Yes") + &whole("Yes") + &whole("Yes")), "Yes\nYes\n");
    let start = stream_event(r#"{"type":"message_start"}"#);
    assert_eq!(show(delta("Yes") + &start + &whole("Yes")), "Yes\nYes\n");
    assert_eq!(show(failure("a", "no") + &failure("b", "no")).matches("no").count(), 2);
}

#[test]
fn several_streamed_blocks_may_come_again_in_one_message() {
    let stop = stream_event(r#"{"type":"content_block_stop"}"#);
    let both =
        message("assistant", "null", r#"{"type":"text","text":"A"},{"type":"text","text":"B"}"#);
    assert_eq!(show(delta("A") + &stop + &delta("B") + &stop + &both), "A\nB\n");
}

#[test]
fn a_sub_agent_may_speak_between_deltas() {
    let other = message("assistant", "\"t\"", r#"{"type":"text","text":"x\ny"}"#);
    assert_eq!(show(delta("A") + &other + &delta("B") + &whole("AB")), "A\n    x\n    y\nB\n");
}

#[test]
fn two_sessions_may_interleave() {
    let other = whole("B").replace(r#""session_id":"s""#, r#""session_id":"t""#);
    let result =
        r#"{"type":"result","subtype":"success","is_error":false,"result":"A","session_id":"s"}"#;
    assert_eq!(show(whole("A") + &other + result), "A\nB\n✓ done\n");
    assert_eq!(show(whole("A") + &result.replace(r#":"s"}"#, r#":"t"}"#)), "A\nA\n✓ done\n");
}

#[test]
fn a_character_or_a_crlf_cut_between_deltas_is_joined() {
    assert_eq!(show(delta("a\\ud83d") + &delta("\\ude00\\r") + &delta("\\nb")), "a😀\nb\n");
    assert_eq!(show(delta("\\ud83d")), "\u{fffd}\n");
    assert_eq!(show(delta("a\\ud83d") + &whole("a\\ud83d")), "a\u{fffd}\n");
}

#[test]
fn live_characters_get_stand_ins_and_others_stay() {
    let shown = show(whole("\\u001b[2J\\u0007\\r\x7f\u{9b}\\u0085\u{202e}\\u2066\\té\\u00e9\\/"));
    assert_eq!(shown, "␛[2J␇␍␡\u{fffd}\u{fffd}\u{fffd}\u{fffd}\téé/\n");
    let mut invalid = whole("a#b").into_bytes();
    invalid.iter_mut().filter(|byte| **byte == b'#').for_each(|byte| *byte = 0x9b);
    assert_eq!(show(invalid), "a\u{fffd}b\n");
}

#[test]
fn an_unknown_block_leaves_a_placeholder() {
    let input =
        message("assistant", "null", r#"{"type":"hologram"},{"type":"text","text":"after"}"#);
    assert_eq!(show(&input), "[unknown block: hologram]\nafter\n");
    assert_eq!(events(input, |event| event.has_unknown_block()), [true]);
}

#[test]
fn a_gist_is_one_short_line() {
    assert_eq!(show(call("a", "null", r#"{"command":"\na\n\n\tb\n"}"#)), "● Tool a b\n");
    let long = format!(r#"{{"command":"x{}"}}"#, "é".repeat(200));
    assert_eq!(show(call("a", "null", &long)), format!("● Tool x{}…\n", "é".repeat(79)));
    let full = format!(r#"{{"command":"{}\nb"}}"#, "x".repeat(160));
    assert_eq!(show(call("a", "null", &full)), format!("● Tool {}…\n", "x".repeat(160)));
    assert_eq!(show(call("a", "null", r#"{"n":1,"a\"b":"first","z":"last"}"#)), "● Tool first\n");
}

#[test]
fn sub_agents_nest() {
    let input = call("a", "null", "{}") + &call("b", "\"a\"", "{}") + &call("c", "\"b\"", "{}");
    assert_eq!(
        show(input + &failure("b", "no")),
        "● Tool\n    ● Tool\n        ● Tool\n      ✗ Tool failed: no\n"
    );
}

#[test]
fn a_long_reason_keeps_both_its_ends_and_loses_its_colours() {
    let input = failure("a", "\\u001b[1;31m1\\u001b[0m\\n2\\n3\\n4\\n5\\n\\n6\\n7\\n8\\n");
    let expected = "  ✗ tool failed: 1\n    2\n    3\n    … 2 more lines\n    6\n    7\n    8\n";
    assert_eq!(show(&input), expected);
    assert!(show_at(Verbosity::Verbose, input).contains("    4\n    5\n\n    6\n"));
}

#[test]
fn a_forgotten_call_fails_without_its_name() {
    let calls: String = (0..=MAX_TOOL_CALLS).map(|n| call(&n.to_string(), "null", "{}")).collect();
    let shown = show_at(Verbosity::Quiet, calls + &failure("1", "no") + &failure("0", "no"));
    assert_eq!(shown, "  ✗ Tool failed: no\n  ✗ tool failed: no\n");
}

#[test]
fn a_megabyte_answer_renders_whole() {
    let output =
        Driver::new(Peek::new()).feed(whole(&"a line\\n".repeat(150_000))).finish().output();
    assert!(output == "a line\n".repeat(150_000).as_bytes());
}

#[test]
fn a_huge_text_takes_two_buffers_of_its_own_size() {
    use ttysieve_peek::Filter;
    // Each DEL becomes three bytes, and the line's index takes up to one more.
    const LEN: usize = 1_500_000;
    let input = whole(&"\x7f".repeat(LEN));
    let counts = allocation_counter::measure(|| {
        let mut peek = Peek::new();
        let piece = peek.next(&mut input.as_bytes(), Default::default()).unwrap();
        assert_eq!(piece.output().len(), 3 * LEN + 1);
    });
    assert!(counts.bytes_max < 7 * LEN as u64, "{}", counts.bytes_max);
}

#[test]
fn colour_ends_within_each_of_our_lines_and_touches_no_other() {
    let input = format!("\x1b[35mlog\n{}{}{{}}\n", call("a", "null", "{}"), whole("text"));
    let shown = show_with(Peek::new().with_color(true), input);
    assert_eq!(shown, "\x1b[35mlog\n\x1b[36m● Tool\x1b[0m\ntext\n{}\n");
}

#[test]
fn a_ping_does_not_break_into_an_answer() {
    let input = delta("A") + &stream_event(r#"{"type":"ping"}"#) + &delta("B");
    assert_eq!(show_with(Peek::new().with_in_place(true), input), "AB\n");
}

#[test]
fn a_duration_has_two_units_at_most() {
    for (millis, shown) in
        [(40, "0s"), (1250, "1.3s"), (59_960, "1m00s"), (754_000, "12m34s"), (9_900_000, "2h45m")]
    {
        let line = format!(
            r#"{{"type":"result","subtype":"success","is_error":false,"duration_ms":{millis},"session_id":"s"}}"#
        );
        assert_eq!(show(line), format!("✓ done · {shown}\n"));
    }
}

#[test]
fn a_reason_may_come_in_blocks() {
    let content = r#"[{"type":"text","text":"no"},{"type":"image"},"more"]"#;
    let input = failure("a", "#").replace(r##""#""##, content);
    assert_eq!(show(input), "  ✗ tool failed: no\n    [image]\n    more\n");
}

#[test]
fn absurd_figures_do_no_harm() {
    let line = r#"{"type":"result","subtype":"success","is_error":false,"num_turns":-1,"duration_ms":1e999,"total_cost_usd":-1e999,"session_id":"s"}"#;
    assert!(show(lines(&[line])).starts_with("✓ done · 0 turns · "));
}
