//! The laws on generated input.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;
use ttysieve_testkit::strategy::{chunking, seeded, soup};

use ttysieve_softwrap_laws::{self as laws, bytes, rows};

macro_rules! tokens {
    ($($token:literal)*) => { &[$($token.as_bytes()),*] };
}

/// What the byte filter follows.
pub(crate) const LINE_TOKENS: &[&[u8]] = tokens! {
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
    "b\x08bo\x08o" "_\x08ж" "ж\x08ж" "+\x08+\x08o\x08o" "_\x08港" "港\x08港" "\x1b]8;;é\x1b\\"
};

/// What it reports, and what is broken.
const OTHER_TOKENS: &[&[u8]] = tokens! {
    "\x1b" "\x1b[" "\x1b]" "\x1bP" "\x1b_" "\x1b\\" "\x18" "1" "2" ";" ":" "?" "$" "m" "K" "h" "\u{9b}"
    "\x1b[A" "\x1b[3A" "\x1b[H" "\x1b[2;3H" "\x1b[2d" "\x1b[1J" "\x1b[2J" "\x1b[L" "\x1b[r"
    "\x1b[2r" "\x1b[1;9r" "\x1b[?1049h" "\x1b[?1049l" "\x1b[?3l" "\x1b[?6h" "\x1b7" "\x1b8"
    "\x1bc" "\x1b#8" "\x1bH" "\x1b[3g" "\x1b[4h" "\x1b[4l" "\u{301}\x1b[29b" "word\r\n" "\r\n"
    "\x1b[!p" "\x1b*0\x1bn" "\x1b(A" "\x1b[?K" "\x1b[?1J" "\x1b[ @" "\x1b[1;1;2;2$z"
    "\u{200d}" "\u{fe0f}" "\u{fe0e}" "⚠" "👍" "🏽" "\u{ad}" "\x1b[20b" "\x1b[200B"
};

const ROW_TOKENS: &[&[u8]] = tokens! {
    "\n" "\n" "\n" "\r\n" "a" "abc" " " "  " "\t" "港" "e\u{301}" "\u{3000}" "👍🏽" "W " "- " "\x1b"
};

pub(crate) const WORDS: &[&str] = &[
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

fn mixed_stream() -> impl Strategy<Value = ttysieve_testkit::Legible> {
    let part = prop_oneof![2 => soup(LINE_TOKENS, 10), 1 => soup(OTHER_TOKENS, 3)];
    vec(part, 0..8).prop_map(|parts| {
        ttysieve_testkit::Legible(parts.into_iter().flat_map(|part| part.0).collect())
    })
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
