//! Pictures for viewers that are not blank or not of the screen's size, and what none may hold.

use ttysieve_screen::{Emulator, Size, Viewer};

fn fed(cols: u16, rows: u16, stream: &str) -> Emulator {
    let mut emulator = Emulator::new(Size::new(cols, rows).unwrap()).with_history(100);
    emulator.feed(stream.as_bytes());
    emulator
}

fn picture(emulator: &Emulator) -> String {
    let mut out = Vec::new();
    emulator.draw(&mut out);
    String::from_utf8(out).unwrap()
}

fn draw_on(viewer: &mut Emulator, screen: &Emulator, since: Option<u64>) {
    let mut out = Vec::new();
    screen.draw_for(Viewer { size: Some(viewer.size()), since }, &mut out);
    viewer.feed(&out);
}

/// The rows of history, then `||`, then those of the viewport.
fn rows(emulator: &Emulator) -> String {
    let join =
        |rows: std::ops::Range<i64>| Vec::from_iter(rows.map(|it| emulator.text(it))).join("|");
    let viewport = join(0..emulator.size().rows().into());
    format!("{}||{}", join(-(emulator.history_len() as i64)..0), viewport.trim_end_matches('|'))
}

#[test]
fn nothing_that_was_cleared_is_drawn() {
    for clear in [
        "\x1b[2J",
        "\x1b[H\x1b[J",
        "\r\x1b[K",
        "\r      ",
        "\r\x1b[9P",
        "\x1b[M",
        "\x1bc",
        "\n\n\n\n\x1b[3J",
    ] {
        assert!(!picture(&fed(10, 3, &format!("secret{clear}"))).contains("sec"), "{clear:?}");
    }
    assert!(!picture(&fed(10, 3, "\x1b[?1049hsecret\x1b[?1049l")).contains("sec"));
    assert!(picture(&fed(10, 3, "secret\n\n\n\n")).contains("secret"));
}

#[test]
fn half_a_string_with_an_effect_is_not_drawn_and_its_rest_is_not_shown() {
    for start in ["\x1b]52;c;", "\x1b]9;", "\x1b]1337;File=:", "\x1bPq", "\x1b_Ga=T;"] {
        let drawn = picture(&fed(10, 3, &format!("a{start}QUJD")));
        assert!(!drawn.contains("QUJD") && !drawn.contains(start), "{drawn:?}");
        assert_eq!(rows(&fed(10, 3, &format!("{drawn}QUJD\x1b\\b"))), "||ab");
    }
}

#[test]
fn a_character_that_is_printed_again_to_wrap_is_not_repeated() {
    let drawn = picture(&fed(4, 3, "abcd\x07"));
    assert_eq!(rows(&fed(4, 3, &format!("{drawn}\x1b[2be"))), "||abcd|e");
}

#[test]
fn the_viewer_keeps_its_own_scrollback() {
    let mut viewer = fed(10, 2, "mine\r\n\r\n");
    draw_on(&mut viewer, &fed(10, 2, "old\x1b[3J\x1bc1\r\n2\r\n3"), None);
    assert_eq!(rows(&viewer), "mine|1||2|3");
}

#[test]
fn a_viewer_of_another_size_gets_each_row_in_its_place() {
    let screen = fed(6, 3, "gone\r\nabcdefgh\r\n1港港");
    for (cols, rows_high, shown) in
        [(20, 5, "gone||abcdef|gh|1港港"), (4, 3, "gone||abcd|gh|1港"), (6, 2, "gone||abcdef|gh")]
    {
        let mut viewer = fed(cols, rows_high, "");
        draw_on(&mut viewer, &screen, None);
        assert_eq!(rows(&viewer), shown);
    }
}

#[test]
fn a_later_picture_adds_only_the_rows_that_were_missed() {
    let early = "1\r\n2\r\n3\r\n4\x1b[?1000h\x1b[1m";
    let (mut screen, mut viewer) = (fed(10, 2, early), fed(10, 2, early));
    let since = screen.scrolled();
    screen.feed(b"\x1b[?1000l\x1b[m\r\n5\r\n6\r\n7");
    draw_on(&mut viewer, &screen, Some(since));
    draw_on(&mut viewer, &screen, Some(screen.scrolled()));
    assert_eq!(rows(&viewer), "1|2|3|4|5||6|7");
    assert_eq!(viewer.modes().private_mode(1000), Some(false));
    assert!(!viewer.cells(0)[0].style.is_bold);
}

#[test]
fn a_log_with_emoji_wraps_where_the_viewer_would_have_wrapped_it() {
    let log = "abcdef👨\u{200d}👩\u{200d}👧\r\n".repeat(9);
    let [mut early, mut late] =
        [(); 2].map(|()| fed(10, 4, "").with_width_rule(ttysieve_screen::WidthRule::Tmux));
    early.feed(log.as_bytes());
    draw_on(&mut late, &fed(10, 4, &log), None);
    assert_eq!(rows(&late), rows(&early));
}
