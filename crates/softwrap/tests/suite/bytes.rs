//! The byte filter, by example. Every stream is tried at every split.

use std::time::Duration;

use ttysieve_softwrap::{
    Cause, End, Filter, Kind, Label, Position, SeamKind, Unwrapper, WidthRule, Wrap,
};
use ttysieve_softwrap_laws::common_laws;

use crate::pieces;
use ttysieve_softwrap_laws::{feed, finish, texts};

#[track_caller]
fn assert_lines(cols: u16, stream: impl AsRef<[u8]>, expected: &[&str]) {
    let seen = pieces(&Unwrapper::new(cols), &stream);
    assert_eq!(texts(&seen), expected, "from {}", stream.as_ref().escape_ascii());
    assert!(seen.iter().all(|(kind, _)| *kind == Kind::Line), "{seen:?}");
}

/// Each piece as a word: a cause in brackets, or a line with `?` if unreliable.
fn outline(stream: &str) -> String {
    let transcript = common_laws().check(stream, || Unwrapper::new(10));
    let words = transcript.items().iter().map(|item| {
        let text = String::from_utf8_lossy(&item.output).replace('\n', "").replace(' ', "_");
        match item.kind {
            Kind::NeedsEmulator(cause) => format!("[{}]", cause.name()),
            Kind::UnreliableLine => text + "?",
            _ => text,
        }
    });
    words.collect::<Vec<_>>().join(" ")
}

#[test]
fn every_way_of_forcing_a_wrap_gives_one_line() {
    for wrap in ["d", " \rd", "d\rd", " \r\x1b[Kd\rd", " \x08d"] {
        assert_lines(10, format!("$ echo abc{wrap}efg\r\n"), &["$ echo abcdefg"]);
    }
}

#[test]
fn a_return_away_from_the_margin_overwrites() {
    assert_lines(20, "abc \rd\r\n", &["dbc"]);
    assert_lines(20, " 10%\r 55%\r100%\r\n", &["100%"]);
    assert_lines(20, "a long frame\rshort\x1b[K\r\n", &["short"]);
    assert_lines(5, "abcdefg\rX\r\n", &["abcdeXg"]);
}

#[test]
fn a_full_row_that_ends_is_not_joined() {
    assert_lines(5, "abcde\r\nfg\r\n", &["abcde", "fg"]);
    assert_lines(5, "abcde\x1b[m\x1b[Kfg\r\n", &["abcdefg"]);
}

#[test]
fn edits_apply() {
    assert_lines(20, "a\tb\x08c\x1b[2Cd\x1b[2Ge", &["ae      c  d"]);
    assert_lines(20, "abcdef\x1b[4D\x1b[2@X\x1b[2C\x1b[P\x1b[G\x1b[X", &[" bX cef"]);
    assert_lines(20, "abc\x1b[D\x1b[1K!", &["  !"]);
    assert_lines(20, "-\x1b[4b\x1b(0lqk\x1b(Bq", &["-----┌─┐q"]);
    assert_lines(5, "\x1b[?7labcdefg", &["abcdg"]);
    assert_lines(20, "ad\x08\x1b[4h港c\x1b[4l", &["a港cd"]);
    assert_lines(20, "a\x1b[2Bb", &["a", "", " b"]);
}

#[test]
fn character_sets_and_resets_are_as_on_the_screen() {
    assert_lines(20, "\x1b(0q\x1b[!pqqq", &["─qqq"]);
    assert_lines(20, "\x1b(0q\x1b(Aq\x1b*0\x1bnq\x0fq", &["─q─q"]);
    assert_lines(20, "\x1b)0\x0e\x1b7\x0f\x1b8q", &["─"]);
    assert_lines(3, "ab\r\x1b[4h\x1b[?7l\x1b[!pwxyz", &["wxyz"]);
    assert_lines(20, "abc\x08\x1b[?K", &["ab"]);
    assert_eq!(outline("a\x1b[1;1;9;9$z"), "[screen_edit] a?");
}

#[test]
fn a_wide_character_that_does_not_fit_leaves_no_space() {
    assert_lines(5, "abcd港\r\nabcd 港", &["abcd港", "abcd 港"]);
    assert_lines(5, "abcd港\r口", &["abcd口"]);
    assert_lines(9, "港口\x08x", &["港 x"]);
}

#[test]
fn styling_and_strings_are_dropped() {
    let link = "\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x07";
    assert_lines(9, format!("\x1b[38:2::1:2:3m{link}\x1bPq#0\r\n\x1b\\\x1bkvi\x1b\\!"), &["link!"]);
    assert_lines(9, "\u{feff}a\0\x07\x7f\u{9b}b\x1b[1\x18c", &["abc"]);
}

#[test]
fn a_title_for_screen_cannot_swallow_lines() {
    for end in ["\x07", "\x1b\\", "\r", "\x18"] {
        assert_lines(
            9,
            format!("a\r\n\x1bktitle{end}hello\r\nworld\r\n"),
            &["a", "hello", "world"],
        );
    }
    for end in ["\r\n", "\n"] {
        assert_lines(9, format!("a\x1bknever ended{end}world\r\n"), &["a", "world"]);
    }
}

#[test]
fn a_shells_padding_ends_the_line_whatever_its_mark() {
    for mark in ["", "%", "港", "[eol]"] {
        let width = mark.chars().map(|c| 1 + usize::from(!c.is_ascii())).sum::<usize>();
        let (padding, cover) = (" ".repeat(12 - width), " ".repeat(width));
        for erase in ["\x1b[J", "\x1b[K", ""] {
            for output in ["a", "abcdef", "0123456789abcd", "1%\r99%"] {
                let stream = format!("{output}{mark}{padding}\r{cover}\r{erase}$ x\r\n");
                let shown = output.rsplit('\r').next().unwrap();
                assert_lines(12, stream, &[&format!("{shown}{mark}"), "$ x"]);
            }
        }
    }
}

#[test]
fn other_spaces_across_a_wrap_leave_the_line_whole() {
    assert_lines(10, "ab           \r\ncd\r\n", &["ab", "cd"]);
    assert_lines(10, "$ echo a   \rb\r\n", &["$ echo a  b"]);
    assert_lines(10, "\x1b[?2004h$ a        \rb\r\n", &["$ a       b"]);
    assert_lines(10, "ab           \r\x1b[2Cc\r\n", &["ab          c"]);
}

#[test]
fn only_the_plain_form_of_a_sequence_acts() {
    for sequence in ["\x1b$(0", "\x1b[2 C", "\x1b[ 2C", "\x1b[?2C", "\x1b[7?l", "\x1b[?7$l"] {
        assert_lines(2, format!("{sequence}qqq"), &["qqq"]);
    }
}

#[test]
fn invalid_utf8_is_replaced() {
    assert_lines(20, b"a\xffb\xe6\xb8c\xe6", &["a\u{fffd}b\u{fffd}c\u{fffd}"]);
    // A surrogate, one past U+10FFFF and two overlong forms. Stray bytes below
    // 0xa0 are 8-bit controls.
    assert_lines(20, b"\xed\xa0\x80", &["\u{fffd}\u{fffd}"]);
    for stream in [&b"\xf4\x90\x80\x80"[..], b"\xe0\x81\x81", b"\xc1\x81", b"\xf0\x80\x81\x81"] {
        assert_lines(20, stream, &["\u{fffd}"]);
    }
}

#[test]
fn a_bare_line_feed_returns_unless_strict() {
    assert_lines(9, "ab\ncd\n", &["ab", "cd"]);
    let strict = Unwrapper::new(9).with_strict_line_feed(true);
    assert_eq!(texts(&pieces(&strict, "ab\ncd\n")), ["ab", "  cd"]);
}

#[test]
fn shifting_text_along_a_wrapped_line_keeps_it_whole() {
    assert_lines(5, "abcdefg\x1b[A\x1b[@X\r\n\x1b[@e\r\n", &["abXcdefg"]);
    assert_lines(5, "abcdefg\x1b[A\x1b[P\x1b[2Cf\r\n\x1b[P\r\n", &["abdefg"]);
}

#[test]
fn output_does_not_join_a_command_that_shrank_by_a_row() {
    let edited = "$ cat abcde\r\x1b[P\x1b[A\r\n";
    assert_lines(10, format!("{edited}\x1b[?2004l\rtext\r\n"), &["$ cat abcd", "text"]);
    assert_lines(10, format!("{edited}f\r\n"), &["$ cat abcdf"]);
}

#[test]
fn deleting_back_over_a_wrap_stays_reliable() {
    let stream = "$ abcdefghij\r\x1b[K\x1b[A\x1b[9C\x1b[K\r\n\x1b[K\x1b[A\x1b[9C\r\ndone\r\n";
    assert_lines(10, stream, &["$ abcdefg", "done"]);
}

#[test]
fn what_needs_an_emulator_is_reported_with_the_lines_that_it_affects() {
    for (stream, expected) in [
        ("a\nb\n\x1b[2Ac\nd\ne\nf\n", "a b [move_above] c? d? e? f"),
        ("a\n\x1b[9A\x1b[Jb\nc\n", "a [move_above] b? c"),
        ("a\nb\x1b[5;3Hc\x1b[5;6Hd\ne\n", "a [absolute_move] b? __c__d? e?"),
        ("a\n\x1b[H\x1b[2Jb\nc\n", "a [absolute_move] [screen_edit] b? c"),
        (
            "a\n\x1b[?1049hb\nc\n\x1b[?1049ld\ne\n",
            "a [alternate_screen] b? c? [alternate_screen] d? e",
        ),
        (
            "\x1b[2;5r\x1b[2Ja\nb\n\x1b[r\x1b[Jc\nd",
            "[scroll_region] [screen_edit] a? b? [scroll_region] c? d",
        ),
        ("\x1b7a\n\x1b8b", "a [absolute_move] b?"),
        ("\x1b[3ga\nb\tc\n", "a [tab_stops] b_______c?"),
    ] {
        assert_eq!(outline(stream), expected, "from {stream:?}");
    }
}

#[test]
fn names_never_change() {
    let kinds = [Kind::Line, Kind::UnreliableLine, Kind::NeedsEmulator(Cause::Limit)];
    assert_eq!(kinds.map(|kind| kind.name()), ["line", "unreliable_line", "needs_emulator"]);
    let ends = [End::Newline, End::Unknown, End::Cap, End::Open];
    assert_eq!(ends.map(End::name), ["newline", "unknown", "cap", "open"]);
    let seams = [SeamKind::Exact, SeamKind::Padded, SeamKind::Ambiguous, SeamKind::Guessed];
    assert_eq!(seams.map(SeamKind::name), ["exact", "padded", "ambiguous", "guessed"]);
}

#[test]
fn numbers_never_change_and_names_read_back() {
    let listed = |names: Vec<String>| names.join(" ");
    macro_rules! numbered {
        ($type:ty) => {
            listed(
                (0..99)
                    .filter_map(<$type>::from_number)
                    .map(|value| {
                        assert_eq!(value.to_string().parse(), Ok(value));
                        format!("{}={value}", value.number())
                    })
                    .collect(),
            )
        };
    }
    assert_eq!(
        numbered!(Kind).replace("needs_emulator", ""),
        "0=line 1=unreliable_line 16=:absolute_move 17=:move_above 18=:scroll_region \
         19=:alternate_screen 20=:screen_edit 21=:tab_stops 22=:limit"
    );
    assert_eq!(numbered!(End), "0=newline 1=unknown 2=cap 3=open");
    assert_eq!(numbered!(SeamKind), "0=exact 1=padded 2=ambiguous 3=guessed");
    assert_eq!(numbered!(Wrap), "0=continues 1=ends 2=unknown");
    assert_eq!(numbered!(WidthRule), "0=code_point 1=grapheme 2=tmux 3=old_tmux");
    assert_eq!("old-tmux".parse(), Ok(WidthRule::OldTmux));
    let error = "wide".parse::<WidthRule>().unwrap_err().to_string();
    assert!(error.ends_with("there are: code_point grapheme tmux old_tmux"), "{error}");
}

#[test]
fn a_url_broken_by_its_program_is_joined_only_on_request() {
    let stream = "https://example.com/\r\nlogin?x=1\r\n01234567890123456789\r\n\r\nend\r\n";
    assert_eq!(
        texts(&pieces(&Unwrapper::new(20), stream))[..2],
        ["https://example.com/", "login?x=1"]
    );
    let guessed = pieces(&Unwrapper::new(20).with_guessing(true), stream);
    assert_eq!(
        texts(&guessed),
        ["https://example.com/login?x=1", "01234567890123456789", "", "end"]
    );
    assert_eq!(guessed[0].1.as_ref().unwrap().as_line().seams()[0].kind(), SeamKind::Guessed);
}

#[test]
fn the_unfinished_line_can_be_read_and_goes_on() {
    let (mut filter, mut seen) = (Unwrapper::new(6), Vec::new());
    feed(&mut filter, b"hi\r\n", &mut seen);
    assert_eq!(filter.unfinished().count(), 0);
    feed(&mut filter, b"Password: ", &mut seen);
    let prompt = filter.unfinished().next().unwrap();
    assert_eq!(
        (prompt.text(), prompt.trailing_spaces(), prompt.end()),
        ("Password:", Some(1), End::Open)
    );
    assert_eq!(prompt.position(7), Position { row: 2, col: 1 });
    feed(&mut filter, b"***\r\n", &mut seen);
    assert_eq!(texts(&seen), ["hi", "Password: ***"]);
}

#[test]
fn a_resize_keeps_the_cursor_on_its_character() {
    for (before, cols, expected) in [
        ("abcdefg\x1b[A", 3, "abXdefg"),
        ("ab港cdefg\x1b[A\x1b[4G", 4, "ab Xcdefg"),
        ("ab港cdefg\x1b[A\x1b[3G", 20, "abX cdefg"),
        ("abcd港\r", 20, "abcdX"),
        ("a\x1b[2C", 2, "a  X"),
    ] {
        let (mut filter, mut seen) = (Unwrapper::new(5), Vec::new());
        feed(&mut filter, before.as_bytes(), &mut seen);
        filter.set_cols(cols);
        feed(&mut filter, b"X", &mut seen);
        finish(&mut filter, &mut seen);
        assert_eq!(texts(&seen), [expected], "after {before:?}");
    }
}

#[test]
fn a_gap_drops_what_is_held_and_marks_the_next_line() {
    let mut filter = Unwrapper::new(9);
    assert!(filter.next(&mut &b"\x1b(0lost\x1b]0;"[..], Duration::ZERO).is_none());
    filter.reset();
    let mut seen = Vec::new();
    feed(&mut filter, b"tail\r\nnext\r\n", &mut seen);
    assert_eq!(texts(&seen), ["tail", "next"]);
    let lacks_start =
        seen.iter().map(|(_, line)| line.as_ref().unwrap().as_line().may_lack_start());
    assert!(lacks_start.eq([true, false]));
}
