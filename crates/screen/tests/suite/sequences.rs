//! What each sequence does to the cells, at every split.

use ttysieve_screen::{Color, Emulator, Size, Underline, WidthRule, Zone};
use ttysieve_testkit::check_splits;

/// The rows of a screen of 10 by 6, with `|` between them.
#[track_caller]
fn shown(stream: &str) -> String {
    check_splits(stream.as_bytes(), |chunks| {
        let mut emulator = Emulator::new(Size::new(10, 6).unwrap());
        chunks.iter().for_each(|chunk| emulator.feed(chunk));
        let rows = Vec::from_iter((0..6).map(|row| emulator.text(row)));
        rows.join("|").trim_end_matches('|').to_owned()
    })
}

fn fed(stream: &str) -> Emulator {
    let mut emulator = Emulator::new(Size::new(10, 3).unwrap()).with_history(10);
    emulator.feed(stream.as_bytes());
    emulator
}

#[test]
fn each_does_what_it_does_in_xterm() {
    for (about, stream, rows) in [
        ("up stops at the margin", "\x1b[3;5r\x1b[4H\x1b[9Ax", "||x"),
        ("down stops at the margin", "\x1b[2;3r\x1b[2H\x1b[9Bx", "||x"),
        ("up from above the region", "\x1b[3;5r\x1b[2H\x1b[9Ax", "x"),
        ("a column in origin mode", "\x1b[3;6r\x1b[?6h\x1b[Ha\x1b[5Gb", "||a   b"),
        ("a step in origin mode", "\x1b[2;6r\x1b[?6ha\x1b[Bb", "|a| b"),
        ("a soft reset ends line drawing", "\x1b(0\x1b[!pqqq", "qqq"),
        ("and insert mode", "abc\r\x1b[4h\x1b[!px", "xbc"),
        ("and margins", "\x1b[3;4r\x1b[?6h\x1b[!p\x1b[Hx\x1b[9By", "x||||| y"),
        ("sized text", "a\x1b]66;s=2;big\x07b", "abigb"),
        (
            "side margins",
            "aaaaabbbbb\r\ncccccddddd\x1b[?69h\x1b[1;5s\x1b[S",
            "cccccbbbbb|     ddddd",
        ),
        ("a wrap at a side margin", "\x1b[?69h\x1b[2;4s\x1b[1;2Habcd", " abc| d"),
        ("a repeat", "ab\x1b[3b", "abbbb"),
        ("a repeat of no text", "a\r\n\x1b[3b", "a"),
        ("tab stops", "\x1b[3g\x1b[4G\x1bH\r\ta\tb", "   a     b"),
        ("no autowrap", "\x1b[?7l0123456789ab", "012345678b"),
        ("a wide character at the edge", "012345678港", "012345678|港"),
        ("half a wide character", "港口\x1b[2Gx", " x口"),
        ("a selective erase", "a\x1b[1\"qb\x1b[0\"qc\x1b[?2K", " b"),
        ("a saved cursor on each screen", "a\x1b7\x1b[?47h\x1b[3H\x1b7\x1b[?47l\x1b8b", "ab"),
        ("132 columns, not allowed", "a\x1b[?3h", "a"),
    ] {
        assert_eq!(shown(stream), rows, "{about}");
    }
}

#[test]
fn an_image_costs_no_text() {
    let data = "QUJD".repeat(5);
    for image in [
        format!("\x1bPq#0;2;0;0;0{data}\x1b\\"),
        format!("\x1b_Ga=T,m=1;{data}\x1b\\\x1b_Gm=0;{data}\x1b\\"),
        format!("\x1b]1337;File=inline=1:{data}\x07"),
    ] {
        assert_eq!(shown(&format!("a{image}b\r\nc")), "ab|c");
        let large = image.replace(&data, &data.repeat(50_000));
        assert_eq!(fed(&format!("a{large}b")).text(0), "ab");
    }
}

#[test]
fn a_cell_keeps_its_style_link_and_zone_also_in_history() {
    let text = "\x1b]133;A\x07\x1b[1;2;3;4:3;5;7;8;9;53;31;48;2;1;2;3;58:5:200m\x1b]8;id=1;http://a\x07港\
        \x1b]8;;\x07\x1b]133;B\x07\x1b[221mb\x1b[#{\x1b[mc\x1b[#}\x1b[222md\x1b[m";
    for (after, row) in [("", 0), ("\n\n\n", -1)] {
        let cells = fed(&format!("{text}{after}")).cells(row);
        let (first, style) = (&cells[0], cells[0].style);
        assert_eq!((&*first.text, first.width, first.link.as_deref()), ("港", 2, Some("http://a")));
        assert_eq!(
            (style.foreground, style.background, style.underline_color, style.underline),
            (Color::Palette(1), Color::Rgb(1, 2, 3), Color::Palette(200), Underline::Curly)
        );
        assert!(style.is_italic && style.is_blinking && style.is_inverse && style.is_hidden);
        assert!(style.is_struck && style.is_overlined);
        let weights = cells[..4].iter().map(|cell| (cell.style.is_bold, cell.style.is_dim));
        assert!(weights.eq([(true, true), (false, true), (false, false), (false, false)]));
        assert!(cells[3].style.is_italic && !cells[2].style.is_italic);
        assert_eq!((first.zone, cells[1].zone, &cells[1].link), (Zone::Prompt, Zone::Input, &None));
    }
}

#[test]
fn the_width_rule_decides_what_one_cell_holds() {
    for (text, columns) in [
        ("e\u{301}", [1, 1, 1]),
        ("❤\u{fe0f}", [1, 2, 1]),
        ("👩\u{200d}🚀", [4, 2, 2]),
        ("👍🏽", [4, 2, 4]),
    ] {
        let reached = [WidthRule::CodePoint, WidthRule::Tmux, WidthRule::OldTmux].map(|rule| {
            check_splits(text.as_bytes(), |chunks| {
                let mut emulator = Emulator::new(Size::new(10, 1).unwrap()).with_width_rule(rule);
                chunks.iter().for_each(|chunk| emulator.feed(chunk));
                assert_eq!(emulator.text(0), text);
                emulator.cursor().x
            })
        });
        assert_eq!(reached, columns, "{text}");
    }
}

#[test]
fn a_resize_wraps_history_anew_and_keeps_the_cursor_in_its_line() {
    let mut emulator = fed("\x1b[1mthe quick 港 fox\x1b[m\r\none\r\ntwo\r\n$ echo hi\x1b[2D");
    let rows = |it: &Emulator| {
        let all = -(it.history_len() as i64)..it.size().rows().into();
        Vec::from_iter(all.map(|row| it.text(row))).join("|")
    };
    emulator.resize(Size::new(20, 3).unwrap());
    assert_eq!(rows(&emulator), "the quick 港 fox|one|two|$ echo hi");
    assert!(emulator.cells(-1)[12].style.is_bold);
    emulator.resize(Size::new(5, 3).unwrap());
    emulator.feed(b"H");
    assert_eq!(rows(&emulator), "the q|uick |港 fo|x|one|two|$ ech|o Hi");
}
