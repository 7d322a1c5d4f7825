//! No stream makes a screen grow past its caps.

use allocation_counter::measure;
use ttysieve_screen::{Emulator, Size};

/// The most bytes that a screen of 80 by 24 holds while it is fed `count` parts.
fn peak(count: usize, part: impl Fn(usize) -> String) -> u64 {
    let feed = || {
        let mut emulator = Emulator::new(Size::new(80, 24).unwrap()).with_history(10);
        (0..count).for_each(|number| emulator.feed(part(number).as_bytes()));
    };
    measure(feed).bytes_max
}

#[test]
fn what_a_stream_can_pile_up_is_bounded() {
    let parts: [fn(usize) -> String; 10] = [
        |n| format!("\x1b]8;;http://host/{n:0200}\x07x"),
        |n| format!("\x1b[H\x1b]8;id={n};http://host/{n:0200}\x07"),
        |n| format!("{}\u{301}\u{302}", char::from_u32(0x4e00 + n as u32).unwrap()),
        |n| format!("{}\u{301}\u{302}", if n == 0 { "a" } else { "" }),
        |n| format!("\x1b[38;2;{};{};0mx", n % 256, n / 256),
        |n| format!("\x1b]2;{n:0200}\x07\x1b[22t\x1b[#{{\x1b[>1u"),
        |n| format!("\x1b]7501;state=idle:id={n}\x07\x1b]4;{};#{n:06}\x07", n % 256),
        |n| format!("\x1b[?{n}h\x1b[?{n}s\x1b[{n}h"),
        |n| format!("{}{n:0200}", if n == 0 { "\x1b]2;" } else { "" }),
        |n| format!("{}{n:0200};", if n == 0 { "\x1b[" } else { "" }),
    ];
    for part in parts {
        let (soon, later) = (peak(5_000, part), peak(20_000, part));
        assert!(later < soon + soon / 4 + 1024, "{soon}, then {later}, for {:?}", part(1));
    }
}

#[test]
fn a_screen_full_of_long_links_keeps_its_text() {
    let size = Size::new(100, 30).unwrap();
    let (mut emulator, url) = (Emulator::new(size), "u".repeat(4000));
    let feed = |n: usize| emulator.feed(format!("\x1b]8;;{n}{url}\x07x").as_bytes());
    let peak = measure(|| (0..3000).for_each(feed)).bytes_max;
    // A sweep copies the table, and each copy may have room for twice its length.
    assert!(peak < 5 * Emulator::MAX_TABLE_LEN as u64, "{peak}");
    assert!((0..30).all(|row| emulator.text(row) == "x".repeat(100)));
    assert!(emulator.cells(0)[0].link.is_some() && emulator.cells(29)[0].link.is_none());
}

#[test]
fn marks_stay_on_their_letters_while_the_table_is_swept() {
    let mut emulator = Emulator::new(Size::new(10, 2).unwrap());
    for letter in ('\u{4e00}'..).take(3000) {
        let row = format!("e\u{301}\u{302}{letter}\u{301}\u{302}a\u{301}\u{303}");
        emulator.feed(format!("\r\n{row}").as_bytes());
        assert_eq!(emulator.text(1), row);
    }
}

#[test]
fn a_log_that_has_filled_the_history_allocates_no_more() {
    let mut emulator = Emulator::new(Size::new(80, 24).unwrap()).with_history(100);
    let log = "\x1b[32mok\x1b[m a line of 港 text\r\n".repeat(2000);
    emulator.feed(log.as_bytes());
    assert_eq!(measure(|| emulator.feed(log.as_bytes())).count_total, 0);
}

#[test]
fn a_size_is_clamped_to_the_limits() {
    for (asked, given) in [((0, 0), (2, 1)), ((u16::MAX, u16::MAX), (10_000, 100))] {
        let size = Size::clamped(asked.0, asked.1);
        assert_eq!((size.cols(), size.rows()), given);
    }
}
