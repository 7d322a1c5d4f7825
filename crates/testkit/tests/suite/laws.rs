//! A small sound filter, with a fault planted for each law.

use std::time::Duration;

use ttysieve_testkit::{Chunking, Filter, Label, Law, Laws, Origin, Part, Piece, check_laws};

const CAP: usize = 16;
const PATIENCE: Duration = Duration::from_millis(50);
const INPUT: &str = "ls -l\x1b[12;40R and \x1b[A up \x1b[7x\x1b[3;1R\r";

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
enum Kind {
    Text,
    Report,
}

impl Label for Kind {
    fn name(&self) -> &'static str {
        "kind"
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Fault {
    #[default]
    None,
    Panics,
    NeverEnds,
    GivesUpAtChunkEnd,
    DetailCountsReads,
    DropsAtFinish,
    DropsAtDeadline,
    LateOnlyWhenSplit,
    MissWaitsOneByte,
    ReportWaitsOneByte,
    HoldsLines,
    NoDeadline,
    RelativeDeadline,
    ExpiresEarly,
    WakingPostpones,
    DeadlineRenews,
    NoCap,
    FinishKeepsState,
    ResetKeepsBytes,
    ResetKeepsState,
}

/// Removes cursor reports, and after the first one puts text in capitals.
#[derive(Default)]
struct Stripper {
    fault: Fault,
    held: Vec<u8>,
    /// What the held bytes have turned out to be.
    verdict: Option<Kind>,
    source: Vec<u8>,
    output: Vec<u8>,
    since: Duration,
    shouts: bool,
    reads: usize,
}

fn stripper(fault: Fault) -> impl FnMut() -> Stripper {
    move || Stripper { fault, ..Stripper::default() }
}

impl Stripper {
    fn release(&mut self) -> Option<Piece<'_, Kind, usize>> {
        let kind = self.verdict.take().unwrap_or(Kind::Text);
        self.source = std::mem::take(&mut self.held);
        self.shouts |= kind == Kind::Report;
        self.output = match (kind, self.shouts) {
            (Kind::Report, _) => Vec::new(),
            (_, true) => self.source.to_ascii_uppercase(),
            _ => self.source.clone(),
        };
        let part = if kind == Kind::Report { Part::Whole } else { Part::Run };
        let piece = Piece::unchanged(kind, part, &self.source, Origin::Filter);
        let detail = if self.fault == Fault::DetailCountsReads { self.reads } else { 0 };
        let piece = piece.with_output(&self.output, Origin::Filter).with_detail(detail);
        (!self.source.is_empty()).then_some(piece)
    }

    fn judge(&self) -> Option<Kind> {
        let has_room = self.held.len() < CAP || self.fault == Fault::NoCap;
        match self.held[..] {
            [0x1b] | [0x1b, b'['] => None,
            [0x1b, b'[', _, .., b'R'] => Some(Kind::Report),
            [0x1b, b'[', .., b'0'..=b'9' | b';'] if has_room => None,
            [0x1b, b'[', b'7', b'x'] if self.fault == Fault::Panics => panic!("planted"),
            [b' '..=b'~', .., b' '..=b'~'] | [b' '..=b'~']
                if self.fault == Fault::HoldsLines && self.held.len() < 2 * CAP =>
            {
                None
            }
            _ => Some(Kind::Text),
        }
    }
}

impl Filter for Stripper {
    type Kind = Kind;
    type Detail<'a> = usize;

    fn next<'a, 'i: 'a>(
        &'a mut self,
        input: &mut &'i [u8],
        now: Duration,
    ) -> Option<Piece<'a, Kind, usize>> {
        let resumed = self.held.len() > 1;
        while let Some((&byte, rest)) = input.split_first() {
            if self.verdict.is_some() {
                return self.release();
            }
            (*input, self.since) = (rest, now);
            self.held.push(byte);
            self.verdict = self.judge();
            let waits = match (self.fault, self.verdict) {
                (Fault::MissWaitsOneByte, Some(Kind::Text)) => self.held.len() > 1,
                (Fault::LateOnlyWhenSplit, Some(Kind::Text)) => resumed,
                (Fault::ReportWaitsOneByte, Some(Kind::Report)) => true,
                _ => false,
            };
            if self.verdict.is_some() && !waits {
                return self.release();
            }
        }
        self.reads += 1;
        match self.fault {
            Fault::GivesUpAtChunkEnd => self.release(),
            _ => None,
        }
    }

    fn deadline(&self) -> Option<Duration> {
        match self.fault {
            _ if self.held.is_empty() => None,
            Fault::NoDeadline => None,
            Fault::RelativeDeadline => Some(PATIENCE),
            _ => Some(self.since + PATIENCE),
        }
    }

    fn expire(&mut self, now: Duration) -> Option<Piece<'_, Kind, usize>> {
        let is_due = self.deadline().is_some_and(|at| at <= now);
        match (self.fault, is_due) {
            (Fault::DropsAtDeadline, true) => self.held.clear(),
            (Fault::DeadlineRenews, true) | (Fault::WakingPostpones, false) => self.since = now,
            (Fault::ExpiresEarly, _) | (_, true) => return self.release(),
            _ => {}
        }
        None
    }

    fn finish(&mut self) -> Option<Piece<'_, Kind, usize>> {
        match self.fault {
            Fault::DropsAtFinish => self.held.clear(),
            Fault::NeverEnds => return Some(Piece::new(Kind::Text, Part::Run).with_detail(0)),
            _ => {}
        }
        if self.held.is_empty() {
            self.shouts &= self.fault == Fault::FinishKeepsState;
        }
        self.release()
    }

    fn reset(&mut self) {
        if self.fault != Fault::ResetKeepsBytes {
            (self.held, self.verdict) = (Vec::new(), None);
        }
        self.shouts &= self.fault == Fault::ResetKeepsState;
    }
}

/// Each fault, the law that it breaks, and the length of the shortest input that shows it.
const PLANTED: &[(Fault, Law, usize)] = &[
    (Fault::Panics, Law::Contract, 4),
    (Fault::NeverEnds, Law::Contract, 0),
    (Fault::GivesUpAtChunkEnd, Law::AnySplit, 4),
    (Fault::DropsAtFinish, Law::NothingLost, 1),
    (Fault::DropsAtDeadline, Law::NothingLost, 1),
    (Fault::LateOnlyWhenSplit, Law::NothingLate, 3),
    (Fault::MissWaitsOneByte, Law::NothingLate, 2),
    (Fault::ReportWaitsOneByte, Law::NothingLate, 4),
    (Fault::NoDeadline, Law::Deadline, 1),
    (Fault::RelativeDeadline, Law::Deadline, 1),
    (Fault::ExpiresEarly, Law::Deadline, 1),
    (Fault::WakingPostpones, Law::Deadline, 1),
    (Fault::DeadlineRenews, Law::Deadline, 1),
    (Fault::NoCap, Law::Bounded, 3),
    (Fault::FinishKeepsState, Law::ReuseAfterFinish, 5),
    (Fault::ResetKeepsBytes, Law::ReuseAfterReset, 1),
    (Fault::ResetKeepsState, Law::ReuseAfterReset, 5),
];

#[test]
fn the_sound_filter_passes_in_both_forms() {
    let output = check_laws(INPUT, stripper(Fault::None)).output();
    assert_eq!(output, b"ls -l AND \x1b[A UP \x1b[7X\r");
    let chunking = Chunking::new([3, 0, 1]).with_pauses([PATIENCE, Duration::ZERO]);
    let laws = Laws::new().with_cap(CAP - 1).with_details(true);
    laws.check(format!("{INPUT}\x1b[{}x", "1".repeat(40)), stripper(Fault::None));
    assert_eq!(laws.with_chunking(chunking).check(INPUT, stripper(Fault::None)).output(), output);
}

#[test]
fn each_planted_fault_is_named_and_shrunk() {
    // Where a panic aborts, there is nothing to catch.
    let planted = PLANTED.iter().filter(|row| row.0 != Fault::Panics || cfg!(panic = "unwind"));
    for &(fault, law, len) in planted {
        let Err(violation) = Laws::new().try_check(INPUT, stripper(fault)) else {
            panic!("{fault:?} was missed");
        };
        assert_eq!(
            (violation.law(), violation.input().len()),
            (law, len),
            "{fault:?}: {violation}"
        );
        let report = violation.to_string();
        assert!(report.contains(&format!("\"{law}\"")) && !report.contains('\x1b'), "{report}");
    }
}

#[test]
fn one_chunking_catches_each_law_where_it_meets_the_fault() {
    let input = format!("a\x1b[1;1R\x1b[{}x\x1b[1", "1".repeat(CAP));
    let chunking = Chunking::new([1]).with_pauses([Duration::ZERO, PATIENCE]);
    let laws = Laws::new().with_cap(CAP).with_chunking(chunking);
    for (fault, law) in [
        (Fault::GivesUpAtChunkEnd, Law::AnySplit),
        (Fault::DropsAtDeadline, Law::NothingLost),
        (Fault::NoDeadline, Law::Deadline),
        (Fault::NoCap, Law::Bounded),
        (Fault::FinishKeepsState, Law::ReuseAfterFinish),
        (Fault::ResetKeepsBytes, Law::ReuseAfterReset),
    ] {
        let broken = laws.try_check(&input, stripper(fault)).err().map(|violation| violation.law());
        assert_eq!(broken, Some(law), "{fault:?}");
    }
}

#[test]
fn a_filter_that_waits_for_whole_lines_is_late() {
    let violation = Laws::new().try_check("\x1b[1;1R", stripper(Fault::HoldsLines)).unwrap_err();
    assert_eq!(violation.law(), Law::NothingLate);
}

#[test]
fn each_setting_allows_or_catches_its_own_fault() {
    for (fault, lenient, strict) in [
        (Fault::DetailCountsReads, Laws::new(), Laws::new().with_details(true)),
        (Fault::DropsAtFinish, Laws::new().with_tap(true), Laws::new()),
        (Fault::NoDeadline, Laws::new().with_tap(true), Laws::new()),
        (Fault::NoDeadline, Laws::new().without(Law::Deadline), Laws::new()),
        (Fault::NoCap, Laws::new().without(Law::Bounded), Laws::new()),
        (Fault::None, Laws::new().with_cap(CAP - 1), Laws::new().with_cap(CAP - 2)),
        (Fault::ResetKeepsState, Laws::new().with_memory_after_reset(true), Laws::new()),
    ] {
        lenient.check(INPUT, stripper(fault));
        assert!(strict.try_check(INPUT, stripper(fault)).is_err(), "{fault:?}");
    }
    let laws = Laws::new().with_memory_after_reset(true);
    assert!(laws.try_check(INPUT, stripper(Fault::ResetKeepsBytes)).is_err());
}

#[test]
#[should_panic(expected = "the law \"any split\" is broken by \"\\x1b[")]
fn a_long_input_is_shrunk_too() {
    check_laws(INPUT.repeat(100), stripper(Fault::GivesUpAtChunkEnd));
}
