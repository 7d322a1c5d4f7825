//! Made-up input, at every split, with no time passing.

use std::time::Duration;

use ttysieve_reply_filter::{
    Class, CursorReport, Filter, Kind, Origin, Part, QueryScanner, ReplyFilter,
};
use ttysieve_testkit::{Chunking, Driver, check_laws, check_splits};

use crate::support::{asked, at_every_split, labels, labels_by, show};

const PAIR: &str = "\x1b[17;67R\x1b[?1;2;4c";
const XTERM_DA1: &str = "\x1b[?64;1;2;6;9;15;16;17;18;21;22;28c";

#[test]
fn a_cursor_report_and_da1_are_replies() {
    assert_eq!(labels(PAIR), "cursor_position(^[17;67R) primary_attributes(^[?1;2;4c)");
}

#[test]
fn a_storm_in_seven_byte_chunks_types_nothing() {
    let storm = PAIR.repeat(146);
    let transcript =
        Driver::new(ReplyFilter::new()).play(storm.as_bytes(), &Chunking::new([7])).finish();
    assert_eq!(transcript.kinds(), [Kind::CursorPosition, Kind::PrimaryAttributes].repeat(146));
    assert_eq!(transcript.output(), b"");
    assert_eq!(check_laws(storm, ReplyFilter::new), transcript);
}

#[test]
fn settings_and_queries_take_effect_in_mid_storm() {
    let after = |change: fn(&mut ReplyFilter), input: &str| {
        let mut driver = Driver::new(ReplyFilter::new());
        change(driver.feed(PAIR).filter_mut());
        driver.feed(input).finish().kinds()[2..].to_vec()
    };
    assert_eq!(after(|filter| filter.set_kind(Kind::CursorPosition, false), PAIR)[0], Kind::Typed);
    assert_eq!(after(|filter| *filter = filter.clone().with_replies([]), PAIR), [Kind::Typed]);
    let ask = |filter: &mut ReplyFilter| filter.expect(Kind::CursorPosition, Duration::ZERO);
    assert_eq!(after(ask, &"\x1b[1;2R".repeat(4)), [Kind::CursorPosition, Kind::Typed]);
}

#[test]
fn a_reply_longer_than_the_carry_streams_and_its_end_tells_its_kind() {
    assert_eq!(labels(XTERM_DA1), "primary_attributes(^[?64;1;2;6;9;15;16;17;18;21;22;28c)");
    let mut filter = ReplyFilter::new();
    let mut pieces = Vec::new();
    for mut chunk in XTERM_DA1.replace('c', "n").as_bytes().chunks(1) {
        while let Some(piece) = filter.next(&mut chunk, Duration::ZERO) {
            pieces.push((piece.kind(), piece.part(), piece.source().len(), piece.source_origin()));
        }
    }
    let middle = (Kind::PrimaryAttributes, Part::Middle, 1, Origin::Input);
    let first = (Kind::PrimaryAttributes, Part::First, 32, Origin::Filter);
    assert_eq!(pieces, [first, middle, middle, (Kind::DecStatus, Part::Last, 1, Origin::Input)]);
}

#[test]
fn a_long_sequence_is_cut_off_if_it_ends_as_an_unwanted_kind_or_another_class() {
    let parts = |input: String, filter: ReplyFilter| {
        let transcript = at_every_split(input, &filter);
        transcript.items().iter().map(|item| (item.kind, item.part)).collect::<Vec<_>>()
    };
    let typed = (Kind::Typed, Part::Run);
    let no_status = ReplyFilter::new().with_kind(Kind::DecStatus, false);
    assert_eq!(
        parts(XTERM_DA1.replace('c', "n"), no_status),
        [(Kind::PrimaryAttributes, Part::CutOff), typed]
    );
    let mouse = format!("\x1b[>1:{}m", "7;".repeat(20));
    assert_eq!(parts(mouse, ReplyFilter::new()), [(Kind::Mouse, Part::CutOff), typed]);
}

#[test]
fn the_first_32_bytes_decide() {
    let report = |len: usize| format!("\x1b[{};2R", "7".repeat(len - 5));
    assert_eq!(check_laws(report(32), ReplyFilter::new).kinds(), [Kind::CursorPosition]);
    assert_eq!(check_laws(report(33), ReplyFilter::new).kinds(), [Kind::Typed]);
}

#[test]
fn a_long_key_is_typed() {
    for start in ["0;;", "0;1;", "0;1;48:", "2;1;", "97;2;"] {
        let key = format!("\x1b[{start}{}49u", "26412:".repeat(8));
        assert_eq!(check_laws(key, ReplyFilter::new).kinds(), [Kind::Typed], "{start}");
    }
}

#[test]
fn near_misses_are_typed() {
    for key in [
        "\x1b[c",
        "\x1b[2$",
        "\x1b[1;2S",
        "\x1b[1;2Q",
        "\x1b[[A",
        "\x1b[R",
        "\x1b[1;1:3R",
        "\x1b[?25h",
        "\x1b]x",
        "\x1bPx",
        "\x1b_G;",
        "\x1bXa",
        "\x1bOR",
    ] {
        assert_eq!(check_laws(key, ReplyFilter::new).kinds(), [Kind::Typed], "{key:?}");
    }
}

#[test]
fn modified_f3_is_a_key_unless_asked_or_told() {
    let reading = |reading| ReplyFilter::new().with_cursor_report(reading);
    for column in 1..=20 {
        // After a first report, so that the judgement by shape sees it too.
        let input = format!("\x1b[9;9R\x1b[1;{column}R{}", "\x1b[0n".repeat(4));
        let kind = |filter: ReplyFilter| at_every_split(&input, &filter).kinds()[1];
        let unasked = if (2..=16).contains(&column) { Kind::Typed } else { Kind::CursorPosition };
        let twice = [Kind::CursorPosition; 2];
        assert_eq!(kind(ReplyFilter::new()), unasked);
        assert_eq!(kind(asked(ReplyFilter::new(), &twice[..1])), unasked);
        assert_eq!(kind(asked(reading(CursorReport::Key), &twice)), unasked);
        assert_eq!(kind(asked(ReplyFilter::new(), &twice)), Kind::CursorPosition);
        assert_eq!(kind(reading(CursorReport::Reply)), Kind::CursorPosition);
    }
}

#[test]
fn f3_with_a_lock_is_a_key_once_the_filter_knows_that_no_query_is_open() {
    let told = |mut filter: ReplyFilter, output: &str| {
        QueryScanner::new().watch(output.as_bytes(), Duration::ZERO, &mut filter);
        filter
    };
    for column in 17..=260 {
        let input = format!("\x1b[1;{column}R");
        let kind = |filter: ReplyFilter| at_every_split(&input, &filter).kinds()[0];
        let unasked = if (65..=256).contains(&column) { Kind::Typed } else { Kind::CursorPosition };
        assert_eq!(kind(told(ReplyFilter::new(), "$ ")), unasked);
        assert_eq!(kind(told(ReplyFilter::new(), "\x1b[c")), unasked);
        assert_eq!(kind(told(ReplyFilter::new(), "\x1b[6n")), Kind::CursorPosition);
        assert_eq!(kind(ReplyFilter::new()), Kind::CursorPosition);
        let always = ReplyFilter::new().with_cursor_report(CursorReport::Reply);
        assert_eq!(kind(told(always, "$ ")), Kind::CursorPosition);
    }
}

#[test]
fn an_empty_rendition_is_a_key_unless_asked() {
    let filter = asked(ReplyFilter::new(), &[Kind::Rendition]);
    assert_eq!(labels_by(&filter, "\x1b[m\x1b[m"), "rendition(^[m) typed(^[m)");
}

#[test]
fn a_plain_report_answers_decs_cursor_query() {
    let filter = asked(ReplyFilter::new(), &[Kind::DecCursorPosition]);
    assert_eq!(labels_by(&filter, "\x1b[1;2R\x1b[1;2R"), "cursor_position(^[1;2R) typed(^[1;2R)");
}

#[test]
fn a_control_byte_aborts_a_reply_and_is_typed() {
    assert_eq!(labels("\x1b[?1;2\x03"), r"typed(^[?1;2\x03)");
    assert_eq!(labels("\x1b]lvim\r"), r"title(^]lvim)… typed(\r)");
    assert_eq!(labels("\x1bP>|foot\x7f"), r"version(^P>|foot)… typed(\x7f)");
    assert_eq!(
        labels(XTERM_DA1.replace('c', "\x03")),
        r"primary_attributes(^[?64;1;2;6;9;15;16;17;18;21;22;28)… typed(\x03)"
    );
}

#[test]
fn a_byte_that_the_body_cannot_hold_is_typed() {
    assert_eq!(labels("\x1b]11;rgb:00ls"), "dynamic_color(^]11;rgb:00)… typed(ls)");
    assert_eq!(labels("\x1b]52;c;QQ ls"), "clipboard(^]52;c;QQ)… typed( ls)");
    assert_eq!(labels("\x1bP1!~0Fgo"), "checksum(^P1!~0F)… typed(go)");
}

#[test]
fn a_font_reply_may_name_no_font() {
    assert_eq!(labels("\x1b]50\x07a"), r"font(^]50\x07) typed(a)");
}

#[test]
fn a_bare_escape_ends_only_a_complete_colour_or_a_font() {
    assert_eq!(labels("\x1b]4;1;rgb:cd/00/00\x1ba"), "palette_color(^]4;1;rgb:cd/00/00^) typed(a)");
    assert_eq!(
        labels("\x1b]11;rgba:0/0/0/c\x1b\x1b[A"),
        "dynamic_color(^]11;rgba:0/0/0/c^) typed(^[A)"
    );
    assert_eq!(labels("\x1b]50;\x1b"), "font(^]50;^)");
    assert_eq!(
        labels("\x1b]4;1;rgb:cd/00/0\x1b[A"),
        "palette_color(^]4;1;rgb:cd/00/0)… typed(^[A)"
    );
    assert_eq!(labels("\x1b]11;rgba:0/0/0\x1b[A"), "dynamic_color(^]11;rgba:0/0/0)… typed(^[A)");
    assert_eq!(labels("\x1b]lvim\x1b\x1b[0n"), "title(^]lvim)… typed(^) status(^[0n)");
}

#[test]
fn an_eight_bit_terminator_ends_a_string_but_not_inside_a_character() {
    assert_eq!(
        labels(b"\x1b]l\xc3\x9c\xe6\x9c\xac\xf0\x9f\x98\x9c\x9ca"),
        r"title(^]l\xc3\x9c\xe6\x9c\xac\xf0\x9f\x98\x9c\x9c) typed(a)"
    );
}

#[test]
fn eight_bit_openers_are_opt_in_and_never_inside_a_character_or_a_click() {
    let filter = ReplyFilter::new().with_eight_bit(true);
    assert_eq!(labels(b"\x9b3;4R"), r"typed(\x9b3;4R)");
    assert_eq!(labels_by(&filter, b"a\x9b3;4R"), r"typed(a) cursor_position(\x9b3;4R)");
    assert_eq!(labels_by(&filter, b"\x9fGi=1;OK\x9c"), r"kitty_graphics(\x9fGi=1;OK\x9c)");
    assert_eq!(labels_by(&filter, b"\xc2\x9b3;4R"), r"typed(\xc2\x9b3;4R)");
    assert_eq!(labels_by(&filter, b"\x1b[M \x9bI"), r"mouse(^[M \x9bI)");
}

#[test]
fn raw_mouse_coordinates_may_be_utf8_or_nul() {
    assert_eq!(labels(b"\x1b[M \xc2\x9c\xc2\x80a"), r"mouse(^[M \xc2\x9c\xc2\x80) typed(a)");
    assert_eq!(labels(b"\x1b[M \0\xc2a"), r"mouse(^[M \x00\xc2) typed(a)");
    assert_eq!(labels("\x1b[M \x1b[0n"), "typed(^[M ) status(^[0n)");
}

#[test]
fn a_paste_is_untouched_but_for_the_answer_to_an_open_query() {
    let paste = "\x1b[200~a\x1b[12;40R\x1b[12;40R\x1b[I\x1b[200~\x1b[M !!\x1b[201~b";
    let framed = |inside| format!("paste_start(^[200~) {inside} paste_end(^[201~) typed(b)");
    assert_eq!(labels(paste), framed("pasted(a^[12;40R^[12;40R^[I^[200~^[M !!)"));
    assert_eq!(
        labels_by(&asked(ReplyFilter::new(), &[Kind::CursorPosition]), paste),
        framed("pasted(a) cursor_position(^[12;40R) pasted(^[12;40R^[I^[200~^[M !!)")
    );
    assert_eq!(
        labels_by(&ReplyFilter::new().with_replies_in_paste(true), paste),
        framed(
            "pasted(a) cursor_position(^[12;40R) cursor_position(^[12;40R) focus_in(^[I) pasted(^[200~^[M !!)"
        )
    );
}

#[test]
fn a_caller_chooses_the_kinds_that_count_and_the_classes_that_are_output() {
    let input = "a\x1b[0n\x1b[I\x1b[200~b\x1b[201~";
    let only_status = ReplyFilter::new().with_replies([Kind::Status]);
    assert_eq!(
        labels_by(&only_status, input),
        "typed(a) status(^[0n) typed(^[I) paste_start(^[200~) pasted(b) paste_end(^[201~)"
    );
    let output = |class, output| {
        check_laws(input, || ReplyFilter::new().with_output(class, output)).output()
    };
    assert_eq!(output(Class::Reply, true), input.as_bytes());
    assert_eq!(output(Class::Framing, false), b"ab");
    assert_eq!(output(Class::Person, false), b"\x1b[200~\x1b[201~");
}

#[test]
fn a_reply_is_output_whole_or_not_at_all() {
    let mut driver = Driver::new(ReplyFilter::new());
    driver.feed("\x1b]lvi").filter_mut().set_output(Class::Reply, true);
    assert_eq!(driver.feed("m\x07\x1b[0n").finish().output(), b"\x1b[0n");
}

#[test]
fn a_reply_that_parts_two_keys_says_so() {
    let flags = |input: String| {
        check_splits(input, |chunks| {
            let (mut filter, mut flagged) = (ReplyFilter::new(), Vec::new());
            for mut chunk in chunks.iter().copied() {
                while let Some(piece) = filter.next(&mut chunk, Duration::ZERO) {
                    flagged.extend(piece.detail().parts_keys().then(|| piece.kind()));
                }
            }
            flagged
        })
    };
    for before in ["\x1b", "a\x1b\x1b", "\x1b[", "\x1b[1;5", "\x1b]", "a\x1bO"] {
        assert_eq!(flags(format!("{before}\x1b]lvim\x07\x1b[0nA")), [Kind::Title], "{before:?}");
    }
    for before in ["", "a", "O", "\x1ba", "\x1b[A", "\x1bOA", "\x1b[1;2R"] {
        assert_eq!(flags(format!("{before}\x1b[0nA")), [], "{before:?}");
    }
    assert_eq!(flags("\x1b\x1b[<0;1;1M".to_owned()), []);
}

#[test]
fn a_stand_in_replaces_only_a_dropped_reply_that_parts_two_keys() {
    let input = "\x1b\x1b]lvim\x07\x1b[0na\x1b[0nb";
    let filter = || ReplyFilter::new().with_stand_in(b"|");
    assert_eq!(check_laws(input, filter).output(), b"\x1b|ab");
    assert_eq!(
        check_laws(input, || filter().with_output(Class::Reply, true)).output(),
        input.as_bytes()
    );
}

#[test]
fn reset_forgets_held_bytes_a_reply_a_paste_and_queries() {
    for before in ["\x1b[17;", "\x1b]lvim", "\x1b]lvim\x1b", "\x1b[200~"] {
        let mut filter = asked(ReplyFilter::new(), &[Kind::CursorPosition]);
        filter.filter_into(before.as_bytes(), Duration::ZERO, &mut Vec::new());
        filter.reset();
        assert_eq!(filter.deadline(), None);
        assert_eq!(show(&Driver::new(filter).feed("67R\x1b[1;2R").finish()), "typed(67R^[1;2R)");
    }
}

#[test]
fn a_gap_just_before_a_sequence_changes_no_later_label() {
    let mut filter = ReplyFilter::new();
    let first = filter.next(&mut &b"ls\x1b[0n"[..], Duration::ZERO).unwrap();
    assert_eq!(first.source(), b"ls");
    filter.reset();
    // The filter had seen an ESC come next, and must not take this for it.
    let after_gap = Driver::new(filter).feed(b"\x9b0n 1").finish();
    assert!(after_gap.items().iter().all(|item| item.kind == Kind::Typed));
}

#[test]
fn ascii_in_a_title_ends_a_character_that_a_read_cut() {
    let mut driver = Driver::new(ReplyFilter::new());
    let seen = driver.feed(b"\x1b]l\xc3").feed(b"a long enough title\x9ctyped afterwards").finish();
    assert_eq!(seen.output(), b"typed afterwards");
}
