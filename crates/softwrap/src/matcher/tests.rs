//! The sieve, against a matcher that has none.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use ttysieve_testkit::strategy::seeded;

use super::*;
use crate::{Joiner, Row};

const TEXT: &[&str] = &["a", "b", "ab", " ", "  ", "港", "\u{3000}", "⚠\u{fe0f}"];
const SYNTAX: &[&str] = &["a", "b", " ", "港", "^", "$", r"\b", r"\B", r"\s+", ".*", "(a|b )"];

fn joined(parts: &'static [&str], most: usize) -> impl Strategy<Value = String> {
    vec(select(parts), 0..most).prop_map(|parts| parts.concat())
}

fn check(sieved: Matcher, joiner: &mut Joiner, rows: &[(String, bool)]) {
    let (mut open, mut sieved) = (Matcher { sieve: Sieve::Open, ..sieved.clone() }, sieved);
    for (text, wraps) in rows {
        for line in joiner.push(Row::trimmed(text, (*wraps).into())) {
            assert_eq!(sieved.find(line), open.find(line));
            assert_eq!(sieved.push(line), open.push(line));
        }
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_sieve_holds_back_no_match(
        literal in joined(TEXT, 5), regex in joined(SYNTAX, 6), loose: bool,
        rows in vec((joined(TEXT, 4), any::<bool>()), 1..9), cap in 4..30usize,
    ) {
        for matcher in [Matcher::literal(&literal), Matcher::regex(&regex).unwrap()] {
            check(matcher.with_loose(loose), &mut Joiner::new(5).with_line_cap(cap), &rows);
        }
    }
}

#[test]
fn a_sieve_holds_back_lines_that_cannot_match() {
    let mut joiner = Joiner::new(20);
    for mut sieve in [Sieve::literal("build 7 passed"), Sieve::regex(r"\bbuild \d+ passed$")] {
        let admitted = ["é build", "7 failed", "build 7", "  passed"].map(|text| {
            joiner.push(Row::trimmed(text, false.into())).any(|line| sieve.admits(line))
        });
        assert_eq!(admitted, [false, false, false, true]);
    }
}

/// The pattern's automaton has more states than its cache holds.
#[test]
fn a_sieve_that_runs_out_of_room_admits_every_line() {
    let bits = |seed: u64| alloc::format!("{:064b}", seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let (mut sieve, mut joiner) = (Sieve::regex("1[01]{40}x"), Joiner::new(80));
    let mut admits = |sieve: &mut Sieve, text: &str| {
        joiner.push(Row::trimmed(text, false.into())).any(|line| sieve.admits(line))
    };
    assert!((0..2000).any(|seed| admits(&mut sieve, &bits(seed))) && admits(&mut sieve, "0"));
    sieve.reset();
    assert!(!admits(&mut sieve, "0"));
}
