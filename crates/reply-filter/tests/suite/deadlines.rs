//! Both deadlines, and open queries, on a fake clock.

use std::time::Duration;

use ttysieve_reply_filter::{Filter, Kind, ReplyFilter};
use ttysieve_testkit::Driver;

use crate::support::{asked, ms, show};

/// Checks that `input` waits exactly `millis`, and has then come out as `expected`.
#[track_caller]
fn assert_lapses(filter: ReplyFilter, input: impl AsRef<[u8]>, millis: u64, expected: &str) {
    let mut driver = Driver::new(filter);
    driver.wait(ms(7)).feed(input).wait(ms(millis - 1));
    assert_eq!(driver.filter().deadline(), Some(ms(7 + millis)));
    driver.wait(ms(1));
    assert_eq!((show(driver.transcript()).as_str(), driver.filter().deadline()), (expected, None));
    let after = driver.feed("q").finish();
    assert_eq!(
        after.items().last().map(|item| (item.kind, item.source.last())),
        Some((Kind::Typed, Some(&b'q')))
    );
}

#[test]
fn what_is_also_a_whole_key_leaves_at_the_short_deadline() {
    for second in ["", "[", "]", "P", "_", "/"] {
        assert_lapses(
            ReplyFilter::new(),
            format!("\x1b{second}"),
            50,
            &format!("typed(^{second})"),
        );
    }
    assert_lapses(ReplyFilter::new().with_eight_bit(true), b"\x9b", 50, r"typed(\x9b)");
    assert_lapses(ReplyFilter::new().with_short_deadline(ms(10)), "\x1b", 10, "typed(^)");
}

#[test]
fn anything_further_in_lapses_at_the_long_deadline() {
    for (input, expected) in [
        ("\x1b[1", "typed(^[1)"),
        ("\x1b[M ", "typed(^[M )"),
        ("\x1b]52;c;QUFB", "clipboard(^]52;c;QUFB)…"),
        ("\x1b]lvim\x1b", "title(^]lvim)… typed(^)"),
        ("\x1b]11;rgb:0/0/0\x1b", "dynamic_color(^]11;rgb:0/0/0^)"),
        ("\x1b[200~text", "paste_start(^[200~) pasted(text)"),
        ("\x1b[200~text\x1b", "paste_start(^[200~) pasted(text^)"),
    ] {
        assert_lapses(ReplyFilter::new(), input, 1000, expected);
        assert_lapses(ReplyFilter::new().with_long_deadline(ms(300)), input, 300, expected);
    }
}

#[test]
fn a_key_that_cannot_begin_a_reply_never_waits() {
    for key in [
        "a",
        "\x1b[A",
        "\x1bOA",
        "\x1bO",
        "\x1ba",
        "\x1b[3~",
        "\x1b[1;5C",
        "\x1b[97;5u",
        "\x1b[2$",
        "\x1b[1;2R",
    ] {
        let mut driver = Driver::new(ReplyFilter::new());
        assert_eq!(driver.feed(key).held(), 0, "{key:?}");
        assert_eq!(driver.filter().deadline(), None, "{key:?}");
    }
}

#[test]
fn each_byte_renews_the_deadline_and_an_empty_read_does_not() {
    let mut driver = Driver::new(ReplyFilter::new());
    driver.feed("\x1b[1").wait(ms(900)).feed("7").wait(ms(900)).feed("");
    assert_eq!(driver.filter().deadline(), Some(ms(1900)));
    assert_eq!(show(&driver.feed(";67R").finish()), "cursor_position(^[17;67R)");
}

#[test]
fn a_late_read_cuts_nothing_unless_expire_came_first() {
    let (mut filter, mut typed) = (ReplyFilter::new(), Vec::new());
    filter.filter_into(b"\x1b", ms(0), &mut typed);
    filter.filter_into(b"[17;67R", ms(60_000), &mut typed);
    assert_eq!((typed, filter.deadline()), (vec![], None));
}

#[test]
fn a_closer_that_comes_after_its_paste_lapsed_is_still_framing() {
    let mut driver = Driver::new(ReplyFilter::new());
    driver.feed("\x1b[200~a").wait(ms(1000)).feed("b\x1b[201~");
    assert_eq!(show(&driver.finish()), "paste_start(^[200~) pasted(a) typed(b) paste_end(^[201~)");
}

#[test]
fn a_slow_link_lengthens_the_wait_only_while_a_query_is_open() {
    let slow = || ReplyFilter::new().with_slow_link(true);
    assert_lapses(slow(), "\x1b", 50, "typed(^)");
    assert_lapses(asked(ReplyFilter::new(), &[Kind::Status]), "\x1b", 50, "typed(^)");
    assert_lapses(asked(slow(), &[Kind::Typed]), "\x1b", 50, "typed(^)");
    assert_lapses(asked(slow(), &[Kind::Status]), "\x1b", 1000, "typed(^)");
    assert_lapses(asked(slow(), &[Kind::Status]), "\x1b[0n\x1b", 50, "status(^[0n) typed(^)");
}

#[test]
fn on_a_slow_link_alt_bracket_and_then_l_is_a_title_only_if_one_was_asked_for() {
    let after = |kind, pause| {
        let mut driver = Driver::new(asked(ReplyFilter::new().with_slow_link(true), &[kind]));
        show(&driver.feed("\x1b]").wait(ms(pause)).feed("ls\x07").finish())
    };
    assert_eq!(after(Kind::Status, 51), r"typed(^]ls\x07)");
    assert_eq!(after(Kind::Status, 50), r"title(^]ls\x07)");
    assert_eq!(after(Kind::Title, 300), r"title(^]ls\x07)");
}

#[test]
fn an_unanswered_query_lapses() {
    let after = |filter, pause| {
        let mut driver = Driver::new(asked(filter, &[Kind::CursorPosition]));
        driver.wait(ms(pause)).feed("\x1b[1;2R").finish().kinds()
    };
    assert_eq!(after(ReplyFilter::new(), 1999), [Kind::CursorPosition]);
    assert_eq!(after(ReplyFilter::new(), 2000), [Kind::Typed]);
    assert_eq!(
        after(ReplyFilter::new().with_query_timeout(ms(5000)), 4999),
        [Kind::CursorPosition]
    );
}

#[test]
fn a_lapsed_query_is_not_revived_by_a_later_one() {
    let mut driver = Driver::new(asked(ReplyFilter::new(), &[Kind::CursorPosition]));
    driver.wait(ms(3000)).filter_mut().expect(Kind::CursorPosition, ms(3000));
    assert_eq!(
        driver.feed("\x1b[1;2R\x1b[1;2R").finish().kinds(),
        [Kind::CursorPosition, Kind::Typed]
    );
}

#[test]
fn the_end_of_time_overflows_nothing() {
    let (mut filter, mut typed) = (ReplyFilter::new(), Vec::new());
    filter.expect(Kind::Status, Duration::MAX);
    filter.filter_into(b"\x1b", Duration::MAX, &mut typed);
    filter.expire_into(Duration::MAX, &mut typed);
    assert_eq!(typed, b"\x1b");
}

#[test]
fn a_key_that_pauses_leaves_whole() {
    for key in [
        "\x1b[97;1:3u",
        "\x1b[97:65:97;2;65u",
        "\x1b[1;1:3A",
        "\x1b[27;5;13~",
        "\x1b[65;30;97;1;0;1_",
    ] {
        for at in 3..key.len() {
            let mut driver = Driver::new(ReplyFilter::new());
            assert_eq!(driver.feed(&key[..at]).wait(ms(999)).held(), at, "{key:?}");
            assert_eq!(driver.feed(&key[at..]).held(), 0, "{key:?}");
            assert_eq!(driver.finish().output(), key.as_bytes());
        }
    }
}

#[test]
fn on_a_slow_link_alt_slash_and_then_z_is_typed() {
    let mut driver = Driver::new(asked(ReplyFilter::new().with_slow_link(true), &[Kind::Status]));
    assert_eq!(show(&driver.feed("\x1b/").wait(ms(51)).feed("Z").finish()), "typed(^/Z)");
}
