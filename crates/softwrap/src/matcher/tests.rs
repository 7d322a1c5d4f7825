//! The prefilter, against a matcher that has none.

use alloc::string::String;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use ttysieve_testkit::strategy::seeded;

use super::*;
use crate::{Joiner, Row};

const TEXT: &[&str] =
    &["a", "b", "ab", " ", "  ", "港", "\u{3000}", "\u{a0}", "\u{301}", "⚠\u{fe0f}"];
const SYNTAX: &[&str] = &["a", "b", " ", "港", "^", "$", r"\b", r"\B", r"\s+", ".*", "(a|b )"];

fn joined(parts: &'static [&str], most: usize) -> impl Strategy<Value = String> {
    vec(select(parts), 0..most).prop_map(|parts| parts.concat())
}

fn check(filtered: Matcher, joiner: &mut Joiner, rows: &[(String, bool)]) {
    let (mut open, mut filtered) = (filtered.clone(), filtered);
    open.patterns[0].prefilter = Prefilter::Open;
    for (text, wraps) in rows {
        for line in joiner.push(Row::trimmed(text, (*wraps).into())) {
            assert_eq!(filtered.find(line), open.find(line));
            assert_eq!(filtered.push_all(line), open.push_all(line));
        }
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_prefilter_holds_back_no_match(
        literal in joined(TEXT, 5), regex in joined(SYNTAX, 6), loose: bool,
        rows in vec((joined(TEXT, 4), any::<bool>()), 1..9), cap in 4..30usize,
    ) {
        for matcher in [Matcher::literal(&literal), Matcher::regex(&regex).unwrap()] {
            check(matcher.with_loose(loose), &mut Joiner::new(5).with_line_cap(cap), &rows);
        }
    }
}

#[test]
fn a_prefilter_holds_back_lines_that_cannot_match() {
    let mut joiner = Joiner::new(20);
    for mut prefilter in
        [Prefilter::literal("build 7 passed"), Prefilter::regex(r"\bbuild \d+ passed$")]
    {
        let admitted = ["é build", "7 failed", "build 7", "  passed"].map(|text| {
            joiner.push(Row::trimmed(text, false.into())).any(|line| prefilter.admits(line))
        });
        assert_eq!(admitted, [false, false, false, true]);
    }
}

/// The pattern's automaton has more states than its cache holds.
#[test]
fn a_prefilter_that_runs_out_of_room_admits_every_line() {
    let bits = |seed: u64| alloc::format!("{:064b}", seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let (mut prefilter, mut joiner) = (Prefilter::regex("1[01]{40}x"), Joiner::new(80));
    let mut admits = |prefilter: &mut Prefilter, text: &str| {
        joiner.push(Row::trimmed(text, false.into())).any(|line| prefilter.admits(line))
    };
    assert!(
        (0..2000).any(|seed| admits(&mut prefilter, &bits(seed))) && admits(&mut prefilter, "0")
    );
    prefilter.reset();
    assert!(!admits(&mut prefilter, "0"));
}
