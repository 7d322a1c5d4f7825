//! What is held stays bounded, and steady state allocates nothing.

use std::time::Duration;

use ttysieve_softwrap::{
    Cause, DEFAULT_LINE_CAP, End, Filter, Joiner, Kind, Line, LineBuf, Lines, Match, Matcher,
    PatternError, RowFilter, Snapshot, SnapshotError, Unwrapper,
};
use ttysieve_testkit::Chunking;

use crate::{fixture, pieces};
use ttysieve_softwrap_laws::{self as laws, Seen, bytes, feed, finish, texts};

const LIMIT: Kind = Kind::NeedsEmulator(Cause::Limit);

fn run(mut filter: Unwrapper, stream: &str) -> Vec<Seen> {
    let mut seen = Vec::new();
    feed(&mut filter, stream.as_bytes(), &mut seen);
    finish(&mut filter, &mut seen);
    seen
}

/// Feeds `stream` twice to warm the filter up, and counts allocations after that.
fn steady_allocations(mut filter: impl Filter, stream: &[u8]) -> u64 {
    let mut pass = || {
        for mut chunk in stream.chunks(1000) {
            while filter.next(&mut chunk, Duration::ZERO).is_some() {}
        }
    };
    (0..2).for_each(|_| pass());
    allocation_counter::measure(pass).count_total
}

#[test]
fn steady_state_allocates_nothing() {
    let files = [
        "programs/cargo-test.bin",
        "programs/gcc.bin",
        "screens/streams/bash-edit.bin",
        "screens/streams/less.bin",
    ];
    let stream = files.map(fixture).concat();
    assert_eq!(steady_allocations(Unwrapper::new(40), &stream), 0);
    assert_eq!(steady_allocations(Unwrapper::new(40).with_guessing(true), &stream), 0);
    assert_eq!(steady_allocations(RowFilter::new(Joiner::new(40).with_guessing(true)), &stream), 0);
}

#[test]
fn endless_shapes_stop_growing() {
    for (start, unit) in [
        ("", "an endless line "),
        ("", "a line redrawn by CR, 港\r"),
        ("abc\r", "\x1b[@x\x1b[P\x08"),
        ("a", "\u{301}"),
        ("\x1b[", "1;"),
        ("\x1b]0;", "unterminated"),
        ("", "\x1b"),
        ("", "\x1b[65535A\x1b[65535C"),
    ] {
        let mut filter = Unwrapper::new(80).with_line_cap(4096);
        filter.filter_into(start.as_bytes(), Duration::ZERO, &mut Vec::new());
        let stream = unit.repeat(70_000 / unit.len());
        assert_eq!(steady_allocations(filter, stream.as_bytes()), 0, "{unit:?}");
    }
    let filter = RowFilter::new(Joiner::new(80).with_line_cap(4096));
    assert_eq!(steady_allocations(filter, &[b'x'; RowFilter::MAX_ROW_LEN + 1]), 0);
}

#[test]
fn blank_lines_do_not_pile_up_in_a_loose_regex() {
    let lines = crate::join(Joiner::new(80), crate::trimmed_rows("\n\n"));
    let mut matcher = Matcher::regex(r"tide \d+").unwrap().with_loose(true);
    let mut pass = || (0..1000).for_each(|_| assert_eq!(matcher.push(lines[0].as_line()), None));
    pass();
    assert_eq!(allocation_counter::measure(pass).count_total, 0);
}

#[test]
fn a_loose_matcher_keeps_few_lines() {
    let lines = crate::join(Joiner::new(80), crate::trimmed_rows("the tide is out\n\n"));
    let mut matcher = Matcher::literal("the tide is in").with_loose(true);
    let memory = allocation_counter::measure(|| {
        lines
            .iter()
            .cycle()
            .take(2000)
            .for_each(|line| assert!(matcher.push(line.as_line()).is_none()));
    });
    assert!(memory.bytes_max < 4096, "{memory:?}");
}

#[test]
fn an_endless_line_is_broken_at_the_default_cap() {
    let seen = run(Unwrapper::new(80), &"x".repeat(DEFAULT_LINE_CAP + 5));
    let lines = seen.iter().map(|(_, line)| line.as_ref().unwrap().as_line());
    let sizes: Vec<_> = lines.map(|line| (line.text().len(), line.end())).collect();
    assert_eq!(sizes, [(DEFAULT_LINE_CAP, End::Cap), (5, End::Open)]);
}

#[test]
fn rows_past_the_most_that_are_held_are_final() {
    let rows = Unwrapper::MAX_HELD_ROWS;
    let up = |rows: usize| "abc".repeat(rows) + "\x1b[AX";
    assert!(bytes::is_claimed(&pieces(&Unwrapper::new(3), up(rows))));
    assert!(!bytes::is_claimed(&pieces(&Unwrapper::new(3), up(rows + 1))));
    let settings = bytes::Settings { cols: 3, strict_line_feed: false, cap: 100, resize: 7 };
    for stream in [
        up(rows + 1),
        up(rows + 2),
        "港".repeat(rows + 2),
        format!("a\r{}\r\n", "ab ".repeat(rows + 1)),
    ] {
        bytes::check(stream.as_bytes(), settings, &Chunking::new([70]));
    }
    let wide = |cells: usize| "x".repeat(cells) + "\x1b[AX";
    assert!(bytes::is_claimed(&run(Unwrapper::new(256), &wide(Unwrapper::MAX_HELD_CELLS))));
    assert!(!bytes::is_claimed(&run(Unwrapper::new(256), &wide(Unwrapper::MAX_HELD_CELLS + 1))));
}

#[test]
fn huge_moves_and_repeats_are_cut_short_and_reported() {
    let filter = Unwrapper::new(9);
    for (count, reported) in [(Unwrapper::MAX_SCREEN_ROWS, false), (4_000_000_000, true)] {
        let seen = pieces(&filter, format!("a\x1b[{count}B"));
        assert_eq!(
            (texts(&seen).len(), seen[0].0 == LIMIT),
            (Unwrapper::MAX_SCREEN_ROWS, reported)
        );
    }
    for (count, reported) in [(Unwrapper::MAX_REPEAT, false), (99_999, true)] {
        let seen = pieces(&filter, format!("a\x1b[{count}b"));
        assert_eq!(
            (texts(&seen)[0].len(), seen[0].0 == LIMIT),
            (1 + Unwrapper::MAX_REPEAT, reported)
        );
    }
    assert_eq!(texts(&pieces(&filter, "\x1b[99999Ca")), ["        a"]);
}

#[test]
fn moves_down_pass_one_screenful_of_blank_rows_and_then_few() {
    for unit in ["\x1b[999B", "\x1b[99E", "\rx\x1b[999A\x1b[999B"] {
        let seen = run(Unwrapper::new(9), &unit.repeat(1000));
        assert!(texts(&seen).len() < Unwrapper::MAX_SCREEN_ROWS + 6 * 1000, "{unit:?}");
        assert!(seen.iter().any(|(kind, _)| *kind == LIMIT));
    }
    let spaced = run(Unwrapper::new(9), &"a\x1b[5Bb\r\n".repeat(1000));
    assert!(bytes::is_claimed(&spaced) && spaced.len() == 6000);
}

#[test]
fn marks_past_a_limit_are_dropped_and_reported() {
    let kept = format!("e{}", "\u{301}".repeat(Unwrapper::MAX_MARKS_PER_CELL));
    for start in ["", "x\r"] {
        assert!(bytes::is_claimed(&pieces(&Unwrapper::new(9), format!("{start}{kept}{kept}"))));
        let on_a_blank = pieces(&Unwrapper::new(9), format!("{start}{kept}\x1b[C\u{301}"));
        assert_eq!(texts(&on_a_blank), [format!("{kept} \u{301}")]);
        let seen = pieces(&Unwrapper::new(9), format!("{start}{kept}\u{301}"));
        assert_eq!((seen[0].0, texts(&seen)), (LIMIT, vec![&kept[..]]));
    }
    let redraws = "\re\u{301}".repeat(Unwrapper::MAX_HELD_MARKS + 1) + "\ne\u{301}";
    let seen = run(Unwrapper::new(9), &redraws);
    assert_eq!((seen[0].0, texts(&seen)), (LIMIT, vec!["e", "e\u{301}"]));
}

#[test]
fn a_sequence_with_too_many_parameters_is_ignored() {
    let stream = |params: usize| format!("\x1b[3{}Ca", ";1".repeat(params - 1));
    assert_eq!(texts(&pieces(&Unwrapper::new(9), stream(32))), ["   a"]);
    assert_eq!(texts(&pieces(&Unwrapper::new(9), stream(33))), ["a"]);
}

#[test]
fn an_overlong_row_goes_on_in_parts_with_its_characters_whole() {
    let row = "港".repeat(RowFilter::MAX_ROW_LEN / 3 + 9);
    let stream = format!("W {row}\n- !\n");
    for chunk in [999, stream.len()] {
        let (mut filter, mut seen) = (RowFilter::new(Joiner::new(8)).with_tmux_flags(), Vec::new());
        stream.as_bytes().chunks(chunk).for_each(|chunk| feed(&mut filter, chunk, &mut seen));
        assert!(laws::texts(&seen) == [format!("{row}!")]);
        let first_part = seen[0].1.as_ref().unwrap().as_line().seams()[0].offset();
        assert_eq!(first_part, (RowFilter::MAX_ROW_LEN - "W ".len()) / 3 * 3);
    }
}

#[test]
fn public_types_are_send_and_sync() {
    fn check<
        T: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug,
    >() {
    }
    check::<(Joiner, RowFilter, Unwrapper, Line<'_>, LineBuf, Lines<'_>)>();
    check::<(Matcher, Match, PatternError, Snapshot, SnapshotError)>();
}
