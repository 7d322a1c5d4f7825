//! Text is shown once, and never hidden. The lines are made up.

use crate::support::{recording, show};
use serde_json::{Value, json};

fn whole(texts: &[&str]) -> Value {
    let blocks = Vec::from_iter(texts.iter().map(|text| json!({"type": "text", "text": text})));
    json!({"type": "assistant", "message": {"content": blocks}, "session_id": "s"})
}

fn delta(text: &str) -> Value {
    let event =
        json!({"type": "content_block_delta", "delta": {"type": "text_delta", "text": text}});
    json!({"type": "stream_event", "event": event, "session_id": "s"})
}

fn result(text: &str) -> Value {
    json!({"type": "result", "subtype": "success", "is_error": false, "result": text, "session_id": "s"})
}

fn with(mut event: Value, key: &str, value: &str) -> Value {
    event[key] = value.into();
    event
}

/// `<` and `>` stand for the halves of a surrogate pair, and a string for a line of a log.
fn shown(events: &[Value]) -> String {
    let line = |event: &Value| event.as_str().map_or(event.to_string(), str::to_owned) + "\n";
    show(String::from_iter(events.iter().map(line)).replace('<', r"\ud83d").replace('>', r"\ude00"))
}

#[test]
fn a_result_that_differs_from_the_answers_is_shown() {
    for text in ["oneSIX", "SIXtwo", "twoone", "one two!", "o netwo"] {
        let expected = format!("one\ntwo\n{text}\n✓ done\n");
        assert_eq!(shown(&[whole(&["one"]), whole(&["two"]), result(text)]), expected);
    }
    let longer = [result(""), whole(&["one", "two"]), result("!one two")];
    assert_eq!(shown(&longer), "✓ done\none\ntwo\n!one two\n✓ done\n");
    assert_eq!(shown(&longer[1..]), "one\ntwo\n(it began) !…\n✓ done\n");
    let later = [whole(&["one", "two"]), result(""), result("onetwo")];
    assert_eq!(shown(&later), "one\ntwo\n✓ done\nonetwo\n✓ done\n");
}

#[test]
fn a_result_that_joins_the_last_answers_is_not() {
    for text in ["onetwo", "one\ntwo", "one\n\ntwo\n", "pre one two"] {
        let events = [whole(&["pre"]), whole(&["one", "two"]), result(text)];
        assert_eq!(shown(&events), "pre\none\ntwo\n✓ done\n", "{text}");
    }
}

#[test]
fn another_sessions_answer_is_no_part_of_a_result() {
    let start = [whole(&["one"]), with(whole(&["six"]), "session_id", "z"), whole(&["two"])];
    let ended = |text| shown(&[&start[..], &[result(text)]].concat());
    assert_eq!(ended("onetwo"), "one\nsix\ntwo\n✓ done\n");
    assert_eq!(ended("sixtwo"), "one\nsix\ntwo\nsixtwo\n✓ done\n");
}

#[test]
fn a_copy_of_earlier_answers_and_the_last_fragments_is_not() {
    let fragment = |text| with(whole(&[text]), "timestamp_ms", "1");
    let start = [fragment("one."), with(fragment("one."), "model_call_id", "m"), fragment("two.")];
    for end in [&[result("one.two.")][..], &[whole(&["one.two."]), result("one.two.")]] {
        assert_eq!(shown(&[&start, end].concat()), "one.\ntwo.\n✓ done\n");
    }
    let other = [&start[..], &[result("six.two.")]].concat();
    assert_eq!(shown(&other), "one.\ntwo.\n(it began) six.…\n✓ done\n");
}

#[test]
fn a_whole_copy_may_be_trimmed() {
    let events = [delta("\n\nHello"), delta(" world\n"), whole(&["Hello world"])];
    assert_eq!(shown(&events), "\n\nHello world\n");
    assert_eq!(shown(&[delta("a "), whole(&["ab"])]), "a \nab\n");
}

#[test]
fn a_log_line_inside_a_character_repeats_nothing() {
    let cut = |a, b| shown(&[delta(a), json!("log"), delta(b), whole(&[&format!("{a}{b}")])]);
    assert_eq!(cut("a<", ">b"), "a\u{fffd}\nlog\n😀b\n");
    assert_eq!(cut("a\r", "\nb"), "a␍\nlog\n\nb\n");
    assert_eq!(cut("a<", "b"), "a\u{fffd}\nlog\nb\n");
    assert_eq!(shown(&[delta("a<"), json!("log"), whole(&["a<"])]), "a\u{fffd}\nlog\n");
}

#[test]
fn an_end_leaves_the_blocks_of_others_streaming() {
    let ends =
        [json!({"type": "turn.completed", "usage": {}}), with(result(""), "session_id", "z")];
    for end in ends {
        assert_eq!(shown(&[delta("aa"), end, delta("bb"), whole(&["aabb"])]), "aa\n✓ done\nbb\n");
    }
    let sub = |event| with(event, "parent_tool_use_id", "p");
    let events = [sub(delta("aa")), result(""), sub(delta("bb")), sub(whole(&["aabb"]))];
    assert_eq!(shown(&events), "    aa\n✓ done\n    bb\n");
    assert_eq!(shown(&[delta("aa"), result(""), whole(&["aa"])]), "aa\n✓ done\naa\n");
}

#[test]
fn interleaved_runs_keep_their_deltas_apart() {
    let gemini = json!({"type": "message", "timestamp": "t", "role": "assistant", "content": "GEM", "delta": true});
    assert_eq!(shown(&[delta("aa"), gemini, delta("bb"), whole(&["aabb"])]), "aa\nGEM\nbb\n");

    let one = String::from_utf8(recording("claude/partial-messages")).unwrap();
    let pair = |line: &str| format!("{line}\n{}\n", line.replace("1e83cab9", "2e83cab9"));
    let both = String::from_iter(one.lines().map(pair));
    assert!(both.contains("2e83cab9"));
    let letters = |text: String| text.bytes().filter(u8::is_ascii_alphabetic).count();
    assert_eq!(letters(show(both)), 2 * letters(show(one)));
}
