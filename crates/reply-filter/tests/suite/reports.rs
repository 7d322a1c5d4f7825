//! Inputs made up to match public bug reports. Each test names its project.

use ttysieve_reply_filter::Kind::{self, *};
use ttysieve_reply_filter::{Class, Part, ReplyFilter};
use ttysieve_testkit::Driver;

use crate::catalogue::bytes;
use crate::support::{asked, at_every_split, ms};

/// Checks the kinds of `reads` with `gap` ms between them, and at every split.
#[track_caller]
fn assert_kinds(filter: ReplyFilter, reads: &[&str], gap: u64, kinds: &[Kind]) {
    let mut driver = Driver::new(filter.clone());
    for read in reads {
        driver.feed(bytes(read)).wait(ms(gap));
    }
    let transcript = driver.finish();
    assert_eq!(transcript.kinds(), kinds, "{transcript:?}");
    assert!(transcript.items().iter().all(|item| item.part != Part::CutOff), "{transcript:?}");
    assert!(
        transcript
            .items()
            .iter()
            .all(|item| item.output.is_empty() == (item.kind.class() == Class::Reply))
    );
    assert_eq!(at_every_split(bytes(&reads.concat()), &filter), transcript);
}

#[test]
fn tmux_a_39_byte_da1_split_past_the_carry() {
    let reads = ["^[?61;4;6;7;14;21;22;23;24;28;32;42", r";52c^[>0;10;1c^]10;rgb:cccc/cccc/cccc^\"];
    assert_kinds(
        ReplyFilter::new(),
        &reads,
        20,
        &[PrimaryAttributes, SecondaryAttributes, DynamicColor],
    );
}

#[test]
fn tmux_answers_long_after_their_queries() {
    let reads = ["", r"^[?62;1;4c^[>1;115;0c^P>|Konsole 26.04.0^\"];
    let filter = asked(ReplyFilter::new(), &[PrimaryAttributes]);
    assert_kinds(filter, &reads, 30_000, &[PrimaryAttributes, SecondaryAttributes, Version]);
}

#[test]
fn windows_terminal_a_colour_that_stalls_past_the_escape_timeout() {
    assert_kinds(ReplyFilter::new(), &["^]11;rgb:00", r"00/0000/0000^\"], 100, &[DynamicColor]);
}

#[test]
fn tmux_a_large_clipboard_that_stalls() {
    let half = "QUFB".repeat(1000);
    assert_kinds(ReplyFilter::new(), &["^]52;c;", &half, &half, "\x07"], 50, &[Clipboard]);
}

#[test]
fn zellij_palette_answers_that_stall() {
    let reads = [r"^]4;1;rgb:8787/d7d7/5f5f^\^]4;2;rgb:d7", r"d7/8787/ffff^\"];
    assert_kinds(ReplyFilter::new(), &reads, 100, &[PaletteColor, PaletteColor]);
}

#[test]
fn clawgod_da1_that_stalls_after_any_byte() {
    let da1 = "^[?61;4;6;7;14;21;22;23;24;28;32;42;52c";
    for at in 1..da1.len() {
        let reads = [&da1[..at], &da1[at..]];
        let slow = asked(ReplyFilter::new().with_slow_link(true), &[PrimaryAttributes]);
        assert_kinds(
            if at <= 2 { slow } else { ReplyFilter::new() },
            &reads,
            300,
            &[PrimaryAttributes],
        );
    }
}

#[test]
fn yazi_a_setting_is_not_alt_p() {
    assert_kinds(ReplyFilter::new(), &[r"^P1$r2 q^\"], 0, &[Setting]);
}

#[test]
fn dirge_a_colour_is_not_alt_bracket() {
    assert_kinds(ReplyFilter::new(), &["^]11;rgb:2e2e/3434/3636\x07"], 0, &[DynamicColor]);
}

#[test]
fn herdr_the_end_of_a_read_is_no_timeout() {
    assert_kinds(ReplyFilter::new(), &["^]", r"11;rgb:0000/0000/0000^\"], 5, &[DynamicColor]);
}

#[test]
fn codex_alt_bracket_swallows_no_keys() {
    assert_kinds(ReplyFilter::new(), &["^]", "\x03", "^\x04\x03"], 100, &[Typed]);
}

#[test]
fn crossterm_shift_f3() {
    assert_kinds(ReplyFilter::new(), &["^[1;2R"], 0, &[Typed]);
    assert_kinds(asked(ReplyFilter::new(), &[CursorPosition]), &["^[1;2R"], 0, &[CursorPosition]);
}

#[test]
fn dux_escape_before_a_click() {
    assert_kinds(ReplyFilter::new(), &["^^[<0;10;5M"], 0, &[Typed, Mouse]);
}

#[test]
fn claude_code_focus_reports_after_option_digit() {
    assert_kinds(ReplyFilter::new(), &["^1^[O^[I"], 0, &[Typed, FocusOut, FocusIn]);
}
