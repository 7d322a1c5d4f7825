//! Made-up streams of the operations that move text, on tiny screens.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use ttysieve_screen::{Emulator, Found, Search, Size};
use ttysieve_testkit::strategy::seeded;

/// Parts that take no number.
const PLAIN: &str = "a|b|é|港|🚀|\u{301}| |abcdefg|\r|\n|\r\n|\x08|\t|\x1bM|\x1bc|\x1b7|\x1b8|\x1bH|\
    \x1b#8|\x1b[H|\x1b[r|\x1b[2;3r|\x1b[1;2r|\x1b[3;99r|\x1b[2;6r|a\nb\nc\nd\ne\n|\x1b[4h|\x1b[4l|\x1b[?6h|\x1b[?6l|\x1b[?7l|\
    \x1b[?7h|\x1b[?3h|\x1b[?1049h|\x1b[?1049l|\x1b[?2026h|\x1b[?2026l|\x1b[P|\x1b]2;é\x07";

/// Brings autowrap back, and leaves room to wrap into, without touching the text.
const WRAPPING: &str = "\x1b[?7h\x1b[4l\x1b[?6l\x1b[1;99r";

fn stream() -> impl Strategy<Value = String> {
    let plain = select(PLAIN.split('|').collect::<Vec<_>>()).prop_map(str::to_owned);
    let counted = (0..6, select(b"@ABCDEFGIJKLMSTXZdg".as_slice()))
        .prop_map(|(count, name)| format!("\x1b[{count}{}", char::from(name)));
    vec(prop_oneof![3 => plain, 1 => counted], 0..60).prop_map(|parts| parts.concat())
}

fn size() -> impl Strategy<Value = Size> {
    (prop_oneof![3 => 2..9_u16, 1 => 9..28_u16], 1..8_u16)
        .prop_map(|(cols, rows)| Size::new(cols, rows).unwrap())
}

fn found(size: Size, search: Search, stream: &str, chunk_len: usize) -> Option<Found> {
    let mut emulator = Emulator::new(size).with_search(search);
    for chunk in stream.as_bytes().chunks(chunk_len) {
        emulator.feed(chunk);
        emulator.found();
    }
    emulator.look().cloned()
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn finds_what_was_drawn_whatever_surrounds_it(
        size in size(),
        (before, after) in (stream(), stream()),
        (row, column) in (1..6, 1..9),
        is_loose in any::<bool>(),
    ) {
        let stream = format!("{before}{WRAPPING}\x1b[{row};{column}HNEE港DLE{after}");
        let search = || Search::literal("NEE港DLE").with_loose(is_loose);
        let whole = found(size, search(), &stream, usize::MAX);
        prop_assert!(whole.is_some());
        prop_assert_eq!(found(size, search(), &stream, 1), whole);
    }

    #[test]
    fn a_match_and_its_place_are_the_same_at_any_split(
        size in size(),
        stream in prop_oneof![stream(), "([ab ]{0,9}(\r\n|\r\n|\n|\r)){0,30}"],
        pattern in r"\^?[ab]{0,3}( |\\s)?[ab]{0,3}\$?",
        (is_loose, is_regex) in any::<(bool, bool)>(),
    ) {
        let search = match is_regex {
            true => Search::regex(&pattern).unwrap(),
            false => Search::literal(&pattern.replace(['^', '$', '\\', 's'], "")),
        };
        let found = |chunk_len| found(size, search.clone().with_loose(is_loose), &stream, chunk_len);
        prop_assert_eq!(found(1), found(usize::MAX));
    }

    #[test]
    fn a_repeat_paints_as_its_copies_do(
        size in size(),
        (before, after) in (stream(), stream()),
        c in select(["a", "é", "港"].as_slice()),
        counts in vec(1..99_usize, 1..4),
    ) {
        let paint = |middle: String| {
            let mut emulator = Emulator::new(size);
            emulator.feed(format!("{before}{c}{middle}{after}").as_bytes());
            emulator.snapshot().to_json()
        };
        let repeats = counts.iter().map(|count| format!("\x1b[{count}b")).collect();
        prop_assert_eq!(paint(repeats), paint(c.repeat(counts.iter().sum())));
    }

    #[test]
    fn text_drawn_after_any_resizes_is_found(start in size(), steps in vec((stream(), size()), 1..4)) {
        let mut emulator = Emulator::new(start).with_search(Search::literal("NEEDLE"));
        for (stream, size) in &steps {
            emulator.feed(stream.as_bytes());
            emulator.resize(*size);
        }
        emulator.feed(format!("{WRAPPING}\x1b[2J\x1b[HNEEDLE").as_bytes());
        prop_assert!(emulator.look().is_some());
        prop_assert_eq!(emulator.snapshot().lines().len(), usize::from(steps[steps.len() - 1].1.rows()));
    }

    #[test]
    fn finds_what_the_last_screen_shows(size in size(), stream in stream(), text in "[ab港 ]{0,2}[ab]") {
        let search = || Search::literal(&text);
        let mut emulator = Emulator::new(size);
        emulator.feed(stream.as_bytes());
        if Found::in_snapshot(&search(), &emulator.snapshot()).is_some() {
            prop_assert!(found(size, search(), &stream, 3).is_some());
        }
    }
}
