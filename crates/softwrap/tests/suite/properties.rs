//! The laws on generated input, and both joiners against alacritty_terminal.

use alacritty_terminal::term::test::TermSize;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;
use serde_json::json;
use ttysieve_softwrap::{Joiner, Matcher, Row, SeamKind, Unwrapper};
use ttysieve_testkit::strategy::{chunking, seeded, soup};

use crate::{join, texts};
use ttysieve_softwrap_laws::{self as laws, bytes, emulator, rows};

macro_rules! tokens {
    ($($token:literal)*) => { &[$($token.as_bytes()),*] };
}

/// What the byte filter follows.
const LINE_TOKENS: &[&[u8]] = tokens! {
    "a" "b" " " "tide" "the quick brown fox " "0123456789" "港" "港口" "é" "e\u{301}" "\u{301}" "🚀"
    "lqk" "abcdefghijklmnopqrstuvwxyz" "\r" "\r\n" "\n" "\t" "\x08" "\x08" "\x07" "\x0b" "\x7f"
    "\x1b[m" "\x1b[01;31m" "\x1b[K" "\x1b[0K" "\x1b[1K" "\x1b[2K" "\x1b[J" "\x1b[C" "\x1b[3C"
    "\x1b[D" "\x1b[4D" "\x1b[B" "\x1b[2E" "\x1b[G" "\x1b[5G" "\x1b[99G" "\x1b[@" "\x1b[3@" "\x1b[P"
    "\x1b[2P" "\x1b[99P" "\x1b[X" "\x1b[3X" "\x1b[3b" "\x1b[I" "\x1b[2Z" "\x1b]0;title\x07"
    "\x1b[?7l" "\x1b[?7h" "\x1b[?7h" "\x1b(0" "\x1b(B" "\x1b(B" "\x1b)0\x0e" "\x0f" "\x1bD" "\x1bE"
    "abcdefghijklm\x1b[A" "abcdefghijklmnopqrstuvwxyz\x1b[2A" "港港港港港港港\x1bM"
    "abcdefghijklm\x1b[F" "\x1b7abc\x1b8" "\x1b[s港\x1b[u" "\x1b[4hxy\x1b[4l"
    " \r\x1b[?2004l" "\r\x1b[K\x1b[?2004l" "\x1b[?2004l" " \r\x1b[?2004h"
    "%            \r" "      " "прилив и отлив" "潮の満ち引き、" "─│⠋" "항구" "\x1b[38;2;100;200;255m"
};

/// What it reports, and what is broken.
const OTHER_TOKENS: &[&[u8]] = tokens! {
    "\x1b" "\x1b[" "\x1b]" "\x1bP" "\x1b_" "\x1b\\" "\x18" "1" "2" ";" ":" "?" "$" "m" "K" "h" "\u{9b}"
    "\x1b[A" "\x1b[3A" "\x1b[H" "\x1b[2;3H" "\x1b[2d" "\x1b[1J" "\x1b[2J" "\x1b[L" "\x1b[r"
    "\x1b[2r" "\x1b[1;9r" "\x1b[?1049h" "\x1b[?1049l" "\x1b[?3l" "\x1b[?6h" "\x1b7" "\x1b8"
    "\x1bc" "\x1b#8" "\x1bH" "\x1b[3g" "\x1b[4h" "\x1b[4l" "\u{301}\x1b[29b" "word\r\n" "\r\n"
    "\u{200d}" "\u{fe0f}" "\u{fe0e}" "⚠" "👍" "🏽" "\u{ad}" "\x1b[20b" "\x1b[200B"
};

const ROW_TOKENS: &[&[u8]] = tokens! {
    "\n" "\n" "\n" "\r\n" "a" "abc" " " "  " "\t" "港" "e\u{301}" "\u{3000}" "👍🏽" "W " "- " "\x1b"
};

const WORDS: &[&str] = &[
    "a",
    "tide",
    " ",
    " ",
    " ",
    "   ",
    "harbour",
    "港",
    "潮見表",
    "항구",
    "e\u{301}",
    "🚀",
    "https://example.com/a",
];

/// The emulator misplaces its cursor when it reflows wide characters.
const NARROW_WORDS: &[&str] = &["a", "tide", " ", "   ", "e\u{301}", "https://example.com/a"];

fn mixed_stream() -> impl Strategy<Value = ttysieve_testkit::Legible> {
    let part = prop_oneof![2 => soup(LINE_TOKENS, 10), 1 => soup(OTHER_TOKENS, 3)];
    vec(part, 0..8).prop_map(|parts| {
        ttysieve_testkit::Legible(parts.into_iter().flat_map(|part| part.0).collect())
    })
}

fn text() -> impl Strategy<Value = Vec<String>> {
    let line = vec(select(WORDS), 0..25).prop_map(|words| words.concat().trim_end().to_owned());
    vec(line, 1..4)
}

fn width() -> impl Strategy<Value = u16> {
    prop_oneof![3 => 2..14u16, 1 => 14..133u16]
}

fn painted(lines: &[String], cols: u16) -> Vec<(String, bool)> {
    let mut screen = emulator::screen(cols, 3);
    emulator::play(&mut screen, lines.join("\r\n").as_bytes());
    emulator::rows(&screen)
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn the_byte_filter_obeys_the_laws(
        stream in mixed_stream(), chunking in chunking(), cols in 1..14u16,
        strict_line_feed: bool, cap in 4..40usize, resize in 1..20u16,
    ) {
        bytes::check(&stream.0, bytes::Settings { cols, strict_line_feed, cap, resize }, &chunking);
    }

    #[test]
    fn the_row_filter_obeys_the_laws(
        stream in soup(ROW_TOKENS, 40), chunking in chunking(), cols in 1..12u16,
        wraps: Option<u8>, trimmed: bool, cap in 4..20usize,
    ) {
        rows::check(&stream.0, rows::Settings { cols, wraps, trimmed, cap }, &chunking);
    }

    #[test]
    fn snapshots_obey_the_laws(
        lines in vec(select(WORDS), 0..5), scrollback in vec(select(WORDS), 0..6),
        wraps in proptest::option::of((vec(-1..6, 0..4), vec(0..7, 0..5))), cols in 0..9, tail in 0..9usize,
    ) {
        let soft_wrap = wraps.map(|(lines, scrollback)| json!({"lines": lines, "scrollback": scrollback}));
        let json = json!({
            "schema_version": 3, "pane": 1, "cols": cols, "rows": 4, "cursor": null,
            "lines": lines, "scrollback": scrollback, "soft_wrap": soft_wrap, "cells": [1],
        });
        prop_assert!(laws::snapshot::check(json.to_string().as_bytes(), tail));
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn exact_rows_give_back_what_was_written(lines in text(), cols in width()) {
        let rows = painted(&lines, cols);
        let joined = join(Joiner::new(cols), rows.iter().map(|(text, wraps)| Row::exact(text, (*wraps).into())));
        prop_assert_eq!(emulator::shown(texts(&joined)), emulator::shown(lines));
    }

    /// Trimming loses only the space at an ambiguous seam, and the matcher allows for that.
    #[test]
    fn trimmed_rows_give_back_what_was_written(lines in text(), cols in width(), cut: (usize, usize)) {
        let rows = painted(&lines, cols);
        let rows = rows.iter().map(|(text, wraps)| Row::trimmed(text.trim_end(), (*wraps).into()));
        for (written, joined) in lines.iter().zip(join(Joiner::new(cols), rows)) {
            let (line, mut restored) = (joined.as_line(), joined.text().to_owned());
            let mut added = 0;
            for seam in line.seams().iter().filter(|seam| seam.kind() == SeamKind::Ambiguous) {
                if written[seam.offset() + added..].starts_with(' ') {
                    restored.insert(seam.offset() + added, ' ');
                    added += 1;
                }
            }
            prop_assert_eq!(&restored, written);

            let chars: Vec<char> = written.chars().collect();
            let part: String = chars[cut.0 % (chars.len() + 1)..].iter().take(1 + cut.1 % 6).collect();
            prop_assert!(Matcher::literal(written).find(line).is_some());
            prop_assert!(Matcher::literal(&part).find(line).is_some(), "{part:?} in {line:?}");
            prop_assert!(Matcher::regex(&part).unwrap().find(line).is_some(), "/{part}/ in {line:?}");
        }
    }

    #[test]
    fn the_byte_filter_gives_back_what_was_written_in_the_emulators_rows(lines in text(), cols in width()) {
        let (mut filter, mut seen) = (Unwrapper::new(cols), Vec::new());
        laws::feed(&mut filter, (lines.join("\r\n") + "\r\n").as_bytes(), &mut seen);
        prop_assert_eq!(laws::texts(&seen), lines.clone());
        let rows = painted(&lines, cols);
        for line in seen.iter().filter_map(|(_, line)| line.as_ref()) {
            for seam in line.as_line().seams() {
                let at = line.as_line().position(seam.offset());
                let row = rows[at.row].0.trim_end();
                prop_assert!(at.col == 0 && line.text()[seam.offset()..].starts_with(row));
            }
        }
    }

    /// After each resize a CR overwrites the start of the row, which shows where
    /// the cursor went.
    #[test]
    fn the_byte_filter_follows_the_emulator_across_resizes(
        steps in vec((vec(select(NARROW_WORDS), 1..8), 3..30u16, any::<bool>()), 1..5), cols in 3..30u16,
    ) {
        let (mut screen, mut filter, mut seen) = (emulator::screen(cols, 80), Unwrapper::new(cols), Vec::new());
        let mut write = |screen: &mut emulator::Screen, filter: &mut Unwrapper, text: &str| {
            emulator::play(screen, text.as_bytes());
            laws::feed(filter, text.as_bytes(), &mut seen);
        };
        for (words, cols, ends_line) in steps {
            write(&mut screen, &mut filter, &(words.concat() + "."));
            screen.resize(TermSize::new(cols.into(), 80));
            filter.set_cols(cols);
            write(&mut screen, &mut filter, "!");
            // Now and then the emulator's reflow parts its cursor from the text.
            prop_assume!(emulator::lines(&screen).last().is_some_and(|line| line.ends_with(".!")));
            write(&mut screen, &mut filter, if ends_line { "\r##\r\n" } else { "" });
        }
        laws::finish(&mut filter, &mut seen);
        prop_assert_eq!(emulator::shown(laws::texts(&seen)), emulator::lines(&screen));
    }

    #[test]
    fn a_resized_line_is_as_if_written_at_the_new_width(lines in text(), before in 1..20u16, after in width()) {
        let (mut filter, mut seen) = (Unwrapper::new(before), Vec::new());
        laws::feed(&mut filter, lines[0].as_bytes(), &mut seen);
        filter.set_cols(after);
        laws::feed(&mut filter, b"!\r##\r\n", &mut seen);
        let stream = format!("{}!\r##\r\n", lines[0]);
        prop_assert!(emulator::check(stream.as_bytes(), after));
        prop_assert_eq!(seen, crate::pieces(&Unwrapper::new(after), stream));
    }
}

#[test]
fn the_byte_filter_agrees_with_the_emulator_on_what_it_claims() {
    let config = seeded(1000);
    let (cases, mut runner) = (config.cases, TestRunner::new(config));
    let strategy = (soup(LINE_TOKENS, 25), 2..14u16);
    let compared = std::cell::Cell::new(0);
    let result = runner.run(&strategy, |(stream, cols)| {
        compared.set(compared.get() + u32::from(emulator::check(&stream.0, cols)));
        Ok(())
    });
    result.unwrap();
    assert!(compared.get() > cases / 2, "only {} of {cases} streams were compared", compared.get());
}
