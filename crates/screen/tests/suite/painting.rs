//! Named cases, each at every split.

use ttysieve_screen::{Emulator, Search, Size, Snapshot};
use ttysieve_testkit::check_splits;

fn emulator(cols: u16, rows: u16) -> Emulator {
    Emulator::new(Size::new(cols, rows).unwrap()).with_history(usize::MAX)
}

fn lines(mut snapshot: Snapshot) -> String {
    snapshot.unwrap_lines();
    Vec::from_iter(snapshot.scrollback().chain(snapshot.lines())).join("\n").trim_end().to_owned()
}

#[track_caller]
fn painted(blank: impl Fn() -> Emulator, stream: impl AsRef<[u8]>) -> String {
    check_splits(stream.as_ref(), |chunks| {
        let mut emulator = blank();
        chunks.iter().for_each(|chunk| emulator.feed(chunk));
        lines(emulator.snapshot())
    })
}

#[test]
fn a_window_name_swallows_no_later_line() {
    for (end, shown) in [("\x1b\\b", "a\nb\nc"), ("\x07b", "a\nb\nc"), ("", "a\n\nc")] {
        assert_eq!(painted(|| emulator(10, 4), format!("a\r\n\x1bkname{end}\r\nc")), shown);
    }
}

#[test]
fn broken_characters_are_replaced_and_8_bit_controls_dropped() {
    let stream = b"a\xc3b\xe6\xb8\x1b[1mc\xff\x9b\xc2\x9b\x7f\xc3\xa9";
    assert_eq!(painted(|| emulator(10, 1), stream), "a\u{fffd}b\u{fffd}c\u{fffd}é");
}

#[test]
fn character_sets_draw_lines_until_a_reset() {
    assert_eq!(painted(|| emulator(10, 1), "\x1b(0q\x1b(Bq\x1b)0\x0eq\x0fq"), "─q─q");
    assert_eq!(painted(|| emulator(10, 1), "\x1b)0\x0e\x1b[3g\x1bc\x1b)0q\tq"), "q       q");
}

#[test]
fn a_long_title_is_cut_between_characters() {
    let mut emulator = emulator(10, 1);
    emulator.feed(format!("\x1b]2;{}\x07after", "港".repeat(5000)).as_bytes());
    let snapshot = emulator.snapshot();
    assert_eq!(snapshot.title(), Some(&*"港".repeat(4094 / 3)));
    assert_eq!(lines(snapshot), "after");
}

#[test]
fn a_log_is_told_from_terminal_output_by_what_comes_first() {
    for (stream, shown) in [
        ("ab\ncd\r\nef\ng", "ab\ncd\nef\ng"),
        ("\x1b[H\x1b[2J\n1%\r9%\nok", "\n9%\nok"),
        ("ab\r\ncd\ne", "ab\ncd\ne"),
        ("ab\n\x1b[Acd\ne", "cd\ne"),
        ("ab\r\n\x1b[Acd\ne", "cd\n  e"),
        ("\x1b[1;3Ha\nb", "  a\n   b"),
        ("log\n\x1b[?1049h\x1b[Ha\nb", "a\n b"),
        ("log\n\x1b[2;4r\x1b[2Ha\nb", "log\na\n b"),
    ] {
        assert_eq!(painted(|| emulator(10, 5).with_log_detection(true), stream), shown);
    }
    assert_eq!(painted(|| emulator(10, 5), "ab\nc"), "ab\n  c");
}

#[test]
fn a_resize_keeps_lines_whole_on_both_screens() {
    let mut emulator = emulator(10, 3);
    emulator.feed(b"one\r\nthe quick brown fox\x1b[?1049h\x1b[Hmenu");
    emulator.resize(Size::new(4, 2).unwrap());
    assert!(emulator.snapshot().lines().eq(["menu", ""]));
    emulator.feed(b"\x1b[?1049l\r\nabcde");
    assert_eq!(emulator.snapshot().lines().next_back(), Some("e"));
    assert_eq!(lines(emulator.snapshot()), "one\nthe quick brown fox\nabcde");
}

#[test]
fn a_match_is_placed_where_it_stood_when_its_line_ended() {
    for (before, row) in [(1, 1), (2, 2), (50, 2)] {
        let mut emulator = emulator(10, 3).with_search(Search::literal("here"));
        emulator.feed(format!("{}> here{}", "-\r\n".repeat(before), "\r\n-".repeat(50)).as_bytes());
        let found = emulator.found().unwrap();
        assert_eq!((&*found.line, found.row, found.column), ("> here", row, 2));
    }
}

#[test]
fn a_match_in_white_space_does_not_depend_on_when_it_is_asked_for() {
    for (rows, pattern, is_loose, stream) in [
        (3, "", true, "\x1b[B\naa"),
        (5, "", true, "\x1b[3da\nb\nc\nd\ne\n"),
        (1, r"\s$", false, "a   aa\na  \n"),
    ] {
        check_splits(stream.as_bytes(), |chunks| {
            let search = Search::regex(pattern).unwrap().with_loose(is_loose);
            let mut emulator = Emulator::new(Size::new(2, rows).unwrap()).with_search(search);
            for chunk in chunks {
                emulator.feed(chunk);
                emulator.found();
            }
            emulator.look().cloned()
        });
    }
}

#[test]
fn history_of_blank_rows_is_bounded_too() {
    let mut emulator = emulator(2, 10_000);
    emulator.feed(b"a\x1b[9999S");
    assert!(!emulator.has_lost_history());
    emulator.feed("\x1b[9999S".repeat(1000).as_bytes());
    assert!(emulator.has_lost_history());
}

#[test]
fn sizes_past_the_limits_are_refused() {
    assert!(Size::new(2, 1).is_ok() && Size::new(10_000, 100).is_ok());
    for (cols, rows) in [(1, 1), (2, 0), (10_001, 1), (2, 10_001), (1001, 1000)] {
        let said = Size::new(cols, rows).unwrap_err().to_string();
        assert!(said.starts_with(&format!("{cols} columns by {rows} rows")), "{said}");
    }
}

#[test]
fn an_emulator_can_cross_threads() {
    fn is_shareable(_: impl Send + Sync) {}
    is_shareable(emulator(2, 1));
}
