//! What is held, for how long, and what passes. The inputs are made up.

use std::time::Duration;

use crate::support::{assert_passes, laws, lines, show, show_with};
use ttysieve_peek::{Cause, Dialect, Filter, Kind, MAX_DEPTH, Origin, Peek};
use ttysieve_testkit::Driver;

const HI: &str =
    r#"{"type":"item.completed","item":{"id":"a","type":"agent_message","text":"Hi"}}"#;
const DELTA: &str =
    r#"{"type":"message","timestamp":"t","role":"assistant","content":"so\nfar","delta":true}"#;

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

#[test]
fn what_is_not_one_json_object_on_one_line_is_plain() {
    for input in [
        "{\x1b[31m\"a\":1}\n",
        "{\"a\":\"\x1b[0m\"}\n",
        "{not json}\n",
        "{\"a\":1} and more\n",
        "{\"a\":1}{\"a\":2}\n",
        "{\n  \"a\": 1\n}",
        "{\"a\":1",
        "\n\r\n\n\r\r\n",
        &format!(" {HI}\n"),
        &format!("x\r{HI}\n"),
        &format!("[{HI}]\n"),
        &format!("\u{feff}{HI}\n"),
    ] {
        assert_eq!(assert_passes(input), [Kind::Plain], "{input}");
    }
}

#[test]
fn foreign_json_is_labelled_and_passes() {
    for line in [
        "{}",
        r#"{"type":"user","name":"ann"}"#,
        r#"{"type":"user","name":"ann","session_id":"s"}"#,
        r#"{"type":"error","message":"disk full"}"#,
        r#"{"type":"error","timestamp":"2026","severity":"error","message":"disk full"}"#,
        r#"{"type":"message","timestamp":"2026","role":"user","content":"hello"}"#,
        r#"{"type":"result","timestamp":"2026","status":"success"}"#,
        r#"{"type":"keep_alive"}"#,
        r#"{"type":7,"session_id":"s"}"#,
        r#"{"wrapped":{"type":"turn.started"}}"#,
        r#"{"types":"turn.started"}"#,
    ] {
        assert_eq!(assert_passes(lines(&[line])), [Kind::Json], "{line}");
    }
}

#[test]
fn passed_bytes_keep_their_endings_and_rendered_lines_follow_the_event() {
    let event = HI.replace("Hi", "a\\n\\nb\\r\\nc");
    for ending in ["\n", "\r\n", "\r\r\n"] {
        let shown = show(format!("x\n\n{event}{ending}\r\n"));
        assert_eq!(shown, format!("x\n\na{ending}{ending}b{ending}c{ending}\r\n"));
    }
}

#[test]
fn an_event_without_its_lf_renders_at_the_end() {
    assert_eq!(show(HI), "Hi\n");
    assert_eq!(show(format!("{HI}\r")), "Hi\r\n");
    assert_eq!(show(format!("{HI}\r\n{HI}")), "Hi\r\nHi\r\n");
}

#[test]
fn an_open_line_is_ended_before_anything_else() {
    for after in ["log\n", "{}\n", "{oops\n", "{\"cut", ""] {
        let input = format!("{DELTA}\r\n{after}");
        assert_eq!(show(&input), format!("so\r\nfar\r\n{after}"));
        assert_eq!(laws().check(&input, Peek::new).kinds()[1], Kind::LineEnd);
    }
    assert_eq!(show(format!("{DELTA}\r\n{HI}\n")), "so\r\nfar\r\nHi\n");
}

#[test]
fn the_first_impossible_byte_releases_the_line() {
    let mut driver = Driver::new(Peek::new());
    assert_eq!(driver.feed("{\"a\":tr").held(), 7);
    assert_eq!(driver.feed("x").held(), 0);
    assert_eq!(driver.feed("{").held(), 0);
    assert_eq!(driver.feed("\n{").held(), 1);
}

#[test]
fn a_typed_brace_echoes_and_a_stalled_event_waits_longer() {
    let mut driver = Driver::new(Peek::new());
    assert_eq!(driver.feed("{\"type\"").wait(ms(49)).feed("").held(), 7);
    assert_eq!(driver.wait(ms(1)).held(), 0);
    assert_eq!(driver.feed("\n{\"type\":").wait(ms(999)).feed("\"tu").wait(ms(999)).held(), 11);
    assert_eq!(driver.wait(ms(1)).feed("rn.started\"}\n").held(), 0);
    assert_eq!(driver.finish().kinds(), [Kind::Plain]);
}

#[test]
fn both_timeouts_can_be_set() {
    let mut driver = Driver::new(Peek::new().with_key_timeout(ms(5)).with_line_timeout(ms(7)));
    assert_eq!(driver.feed("{").filter().deadline(), Some(ms(5)));
    assert_eq!(driver.feed("\"a\":").filter().deadline(), Some(ms(7)));
}

#[test]
fn only_expire_lets_a_line_lapse_even_at_the_end_of_time() {
    let (mut peek, mut out) = (Peek::new(), Vec::new());
    peek.filter_into(&HI.as_bytes()[..9], Duration::ZERO, &mut out);
    peek.filter_into(&HI.as_bytes()[9..], Duration::MAX, &mut out);
    assert_eq!(peek.deadline(), Some(Duration::MAX));
    peek.filter_into(b"\n", Duration::MAX, &mut out);
    assert_eq!(out, b"Hi\n");
}

#[test]
fn a_line_past_the_cap_passes_and_the_next_renders() {
    let capped = || Peek::new().with_line_cap(HI.len() + 1);
    assert_eq!(show_with(capped(), format!("{HI}\n")), "Hi\n");
    assert_eq!(show_with(capped(), format!("{HI}\r\n{HI}\n")), format!("{HI}\r\nHi\n"));
    assert_eq!(show_with(Peek::new().with_line_cap(0), HI), HI);
}

#[test]
fn keys_are_found_among_any_number_of_others_and_between_blanks() {
    for others in [0, 252, 253, 254, 255, 600] {
        let others: String = (0..others).map(|n| format!(r#""type{n}":0, "#)).collect();
        let line = format!(
            r#"{{ "type":"x", {others}"type" : "turn.failed" , "error" :{{ "message": "no" }} }} "#
        );
        assert_eq!(show(line), "✗ failed: no\n");
    }
}

#[test]
fn nesting_has_a_limit() {
    let nested = |depth| format!("{{\"a\":{}{}}}\n", "[".repeat(depth - 1), "]".repeat(depth - 1));
    assert_eq!(assert_passes(nested(MAX_DEPTH)), [Kind::Json]);
    assert_eq!(assert_passes(nested(MAX_DEPTH + 1)), [Kind::Plain]);
    // Each of many mixed brackets must be closed by its own kind.
    let sound = format!("{}0{}\n", "{\"a\":[[".repeat(42), "]]}".repeat(42));
    assert_eq!(assert_passes(&sound), [Kind::Json]);
    for (at, _) in sound.match_indices(']') {
        let wrong = format!("{}}}{}", &sound[..at], &sound[at + 1..]);
        assert_eq!(Driver::new(Peek::new()).feed(wrong).finish().kinds(), [Kind::Plain]);
    }
}

#[test]
fn after_a_gap_a_line_starts_at_the_next_lf() {
    let mut driver = Driver::new(Peek::new());
    driver.feed(format!("{DELTA}\n{{\"lost")).reset().feed(format!("{HI}\n{HI}\n"));
    assert_eq!(driver.finish().output(), format!("so\nfar\n{HI}\nHi\n").as_bytes());
}

#[test]
fn nothing_that_lies_whole_in_a_chunk_is_copied() {
    let input = format!("log\n{HI}\n{{}}\n{{no\n");
    let (mut peek, mut rest, mut origins) = (Peek::new(), input.as_bytes(), Vec::new());
    while let Some(piece) = peek.next(&mut rest, Duration::ZERO) {
        origins.push(piece.source_origin());
    }
    assert_eq!(origins, [Origin::Input; 4]);
}

#[test]
fn switching_to_raw_and_back_at_any_byte_loses_nothing() {
    let line = format!("{HI}\n");
    for at in 0..line.len() {
        let (front, back) = line.split_at(at);
        let mut driver = Driver::new(Peek::new());
        driver.feed(format!("{DELTA}\n{front}")).filter_mut().set_raw(true);
        driver.feed(back).feed(front).filter_mut().set_raw(false);
        let output = driver.feed(back).finish().output();
        assert_eq!(output, format!("so\nfar\n{HI}\nHi\n").as_bytes());
    }
}

#[test]
fn a_raw_event_is_still_decoded() {
    let (mut peek, line) = (Peek::new().with_raw(true), lines(&[HI]));
    let piece = peek.next(&mut &line[..], Duration::ZERO).unwrap();
    assert_eq!((piece.output(), piece.output_origin()), (&line[..], Origin::Input));
    assert_eq!(piece.detail().event().unwrap().summary().to_string(), "answer Hi");
    assert_eq!(peek.dialect(), Some(Dialect::Codex));
}

#[test]
fn without_decoding_every_object_passes() {
    let framer = || Peek::new().with_decoding(false);
    assert_eq!(show_with(framer(), lines(&[HI])).as_bytes(), lines(&[HI]));
    assert_eq!(crate::support::reasons(framer(), lines(&[HI]))[0].0, Cause::NotDecoded);
}

#[test]
fn decoding_can_be_turned_on_inside_a_line() {
    let line = lines(&[HI]);
    for at in 0..line.len() {
        let (mut peek, mut out) = (Peek::new().with_decoding(false), Vec::new());
        peek.filter_into(&line[..at], Duration::ZERO, &mut out);
        peek.with_decoding(true).filter_into(&line[at..], Duration::ZERO, &mut out);
        assert_eq!(out, b"Hi\n", "{at}");
    }
}

#[test]
fn the_filter_and_its_pieces_can_cross_threads() {
    fn assert_send<T: Send + Sync>() {}
    assert_send::<Peek>();
    assert_send::<ttysieve_peek::PieceOf<'_, Peek>>();
}

#[test]
fn an_event_may_follow_window_titles_and_nothing_else() {
    let done = r#"{"type":"turn.completed","usage":{}}"#;
    let longest = format!("\x1b]0;{}\x07", "t".repeat(1019));
    for lead in ["\x1b]0;⛬ {a}\x07", "log\r\n\x1b]2;\x1b\\", "\x1b]1;a\x07\x1b]2;b\x07", &longest]
    {
        assert_eq!(show(format!("{lead}{done}\n")), format!("{lead}✓ done\n"));
    }
    let too_long = longest.replace(";", ";t");
    for lead in
        ["a\x1b]0;t\x07", "\x1b]0;t\x07a", "\x1b]8;;\x07", "\x1b]0;t", "\x07", "\\", &too_long]
    {
        assert_passes(format!("{lead}{done}\n"));
    }
}
