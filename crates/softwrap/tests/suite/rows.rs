//! The row joiner and the row filter, by example and on recordings of tmux.

use ttysieve_softwrap::{
    End, Filter, Joiner, LineBuf, Position, Row, RowFilter, SeamKind, Span, WidthRule, Wrap,
};
use ttysieve_softwrap_laws::common_laws;

use crate::recordings::cols;
use crate::{join, records, texts, trimmed_rows};
use ttysieve_softwrap_laws::{self as laws, feed, finish};

fn kinds(line: &LineBuf) -> Vec<SeamKind> {
    line.as_line().seams().iter().map(|seam| seam.kind()).collect()
}

fn ends(lines: &[LineBuf]) -> Vec<End> {
    lines.iter().map(|line| line.as_line().end()).collect()
}

fn unknown(rows: &str) -> impl Iterator<Item = Row<'_>> {
    rows.split('\n').map(|row| Row::trimmed(row, Wrap::Unknown))
}

fn filtered(filter: &RowFilter, stream: impl AsRef<[u8]>) -> String {
    String::from_utf8(common_laws().check(stream, || filter.clone()).output()).unwrap()
}

#[test]
fn trimmed_rows_are_padded_back() {
    use SeamKind::{Ambiguous, Exact, Padded};
    for (cols, rows, expected, seams) in [
        (10, "the quick|brown fox", "the quick brown fox", &[Padded][..]),
        (5, "abcde|fgh", "abcdefgh", &[Exact]),
        (3, "a|| b", "a      b", &[Padded, Padded]),
        (5, "abcd|港", "abcd港", &[Ambiguous]),
        (5, "abc|港", "abc 港", &[Ambiguous]),
        (5, "abc港|口", "abc港口", &[Exact]),
        (5, "cafe\u{301}|noir", "cafe\u{301} noir", &[Padded]),
        (12, "a\tbcd|e", "a\tbcd e", &[Padded]),
        (12, "a\tb\tc|d", "a\tb\tcd", &[Exact]),
        (5, "ab|\n", "ab", &[Padded]),
    ] {
        let lines = join(Joiner::new(cols), trimmed_rows(rows));
        assert_eq!((texts(&lines), &kinds(&lines[0])[..]), (vec![expected], seams), "{rows:?}");

        let wrapped = 0..rows.matches('|').count();
        let filter = RowFilter::new(Joiner::new(cols)).with_wrapped_rows(wrapped.rev());
        assert_eq!(filtered(&filter, rows.replace('|', "\r\n")), format!("{expected}\n"));
    }
}

#[test]
fn exact_rows_tell_a_space_from_a_spacer() {
    for first in ["abcd", "abcd "] {
        let rows = [Row::exact(first, Wrap::Continues), Row::exact("港   ", Wrap::Ends)];
        let lines = join(Joiner::new(5), rows);
        assert_eq!(texts(&lines), [format!("{first}港")]);
        assert_eq!(kinds(&lines[0]), [SeamKind::Exact]);
    }
}

#[test]
fn a_width_rule_or_a_cell_count_measures_emoji() {
    let (first, last) =
        (Row::trimmed("a👩\u{200d}🔧b", Wrap::Continues), Row::trimmed("c", Wrap::Ends));
    let by_grapheme = Joiner::new(6).with_width_rule(WidthRule::Grapheme);
    for (joiner, first, spaces, kind) in [
        (Joiner::new(6), first, "", SeamKind::Ambiguous),
        (by_grapheme, first, "  ", SeamKind::Ambiguous),
        (Joiner::new(6), first.with_cells(5), " ", SeamKind::Padded),
    ] {
        let lines = join(joiner, [first, last]);
        assert_eq!(
            (lines[0].text(), kinds(&lines[0])),
            (&*format!("{}{spaces}c", first.text()), vec![kind])
        );
    }
}

#[test]
fn offsets_map_back_to_cells() {
    let lines = join(Joiner::new(12), trimmed_rows("$\nsee https://|example.com/|a\n港\tx"));
    let url = lines[1].as_line();
    assert_eq!((url.text(), url.rows()), ("see https://example.com/a", 1..4));
    let spans = [(1, 4..12), (2, 0..12), (3, 0..1)].map(|(row, cols)| Span { row, cols });
    assert_eq!(url.spans(4..25).collect::<Vec<_>>(), spans);
    assert_eq!(url.spans(12..24).collect::<Vec<_>>(), spans[1..2]);
    let cols = [0, 1, 3, 4, 99].map(|offset| lines[2].as_line().position(offset));
    assert_eq!(cols, [0, 0, 2, 8, 9].map(|col| Position { row: 4, col }));
}

#[test]
fn unknown_wraps_are_joined_only_by_a_labelled_guess() {
    let rows = "abcde\nfg\nabcd\n港\nabcd\nx\nabcde\n\nabcde";
    let painted = join(Joiner::new(5), unknown(rows));
    assert_eq!((texts(&painted).join("\n"), ends(&painted)), (rows.into(), vec![End::Unknown; 9]));
    let guessed = join(Joiner::new(5).with_guessing(true), unknown(rows));
    assert_eq!(texts(&guessed), ["abcdefg", "abcd港", "abcd", "x", "abcde", "", "abcde"]);
    assert_eq!(
        (kinds(&guessed[0]), ends(&guessed)),
        (vec![SeamKind::Guessed], vec![End::Unknown; 7])
    );
    assert_eq!(guessed[6].as_line().rows(), 8..9);
    let known = join(Joiner::new(5).with_guessing(true), trimmed_rows("abcde\nfg"));
    assert_eq!(texts(&known), ["abcde", "fg"]);
}

#[test]
fn a_url_in_a_box_is_cropped_and_guessed() {
    let joiner = Joiner::new(15).with_crop(2..13).with_guessing(true);
    let lines = join(
        joiner,
        unknown("│ https://exa │\n│ mple.com/a  │\n│ then log in │\n│\u{301} e\u{301}"),
    );
    assert_eq!(texts(&lines), ["https://example.com/a", "then log ine\u{301}"]);
    let cells = [0, 11].map(|offset| lines[0].as_line().position(offset));
    assert_eq!(cells, [0, 1].map(|row| Position { row, col: 2 }));
}

#[test]
fn the_last_line_may_be_unfinished_and_the_first_may_lack_its_start() {
    let mut joiner = Joiner::new(4);
    assert_eq!(joiner.push(Row::trimmed("abc", Wrap::Continues)).count(), 0);
    joiner.set_cols(2);
    assert_eq!(joiner.push(Row::trimmed("de", Wrap::Continues)).count(), 0);
    assert_eq!(
        joiner.unfinished().map(|line| (line.text(), line.end())),
        Some(("abc de", End::Open))
    );
    assert_eq!(texts(&join(joiner.clone(), trimmed_rows("f"))), ["abc def"]);
    assert_eq!(ends(&join(joiner.clone(), [])), [End::Open]);
    joiner.reset();
    assert!(joiner.unfinished().is_none());
    let lines = join(joiner, trimmed_rows("x\ny"));
    assert!(lines.iter().map(|line| line.as_line().may_lack_start()).eq([true, false]));
}

#[test]
fn written_spaces_at_the_end_are_counted_but_empty_cells_are_not() {
    let spaces =
        |text| join(Joiner::new(5), [Row::exact(text, Wrap::Ends)])[0].as_line().trailing_spaces();
    assert_eq!(["ab", "ab  ", "ab   "].map(spaces), [None, Some(2), None]);
}

#[test]
fn a_line_is_broken_at_its_cap_and_keeps_its_positions() {
    let lines = join(Joiner::new(4).with_line_cap(6), trimmed_rows("abcd|e港f|gh\nabcdef"));
    assert_eq!(texts(&lines), ["abcde", "港fgh", "abcdef"]);
    assert_eq!(ends(&lines), [End::Cap, End::Newline, End::Newline]);
    assert_eq!(lines[1].as_line().position(3), Position { row: 1, col: 3 });
    assert!(lines[1].as_line().may_lack_start());

    let empty_rows = join(Joiner::new(4).with_line_cap(4), [Row::exact("", Wrap::Continues); 7]);
    assert_eq!(ends(&empty_rows), [End::Cap, End::Open]);
}

#[test]
fn the_row_filter_reads_tmux_flags() {
    let filter = RowFilter::new(Joiner::new(4)).with_tmux_flags();
    assert_eq!(
        filtered(&filter, "\u{feff}WX a港\nX 口\n-\r\n- W x\nno flags\n lead"),
        "a港口\n\nW x\nno flags\n lead\n"
    );
    assert_eq!(filtered(&filter.with_trimmed_rows(false), "W ab\n- c"), "abc\n");
}

#[test]
fn the_row_filter_gives_out_only_text() {
    let filter = RowFilter::new(Joiner::new(20));
    assert_eq!(filtered(&filter, b"a\x1b[2J\xc2\x9b\tb\xff\n"), "a[2J\tb\u{fffd}\n");
}

#[test]
fn the_row_filter_shows_and_drops_what_it_holds() {
    let (mut filter, mut seen) =
        (RowFilter::new(Joiner::new(9)).with_wrapped_rows([0]), Vec::new());
    feed(&mut filter, b"ab\ncd", &mut seen);
    assert_eq!(filter.unfinished().unwrap().text(), "ab");
    filter.reset();
    filter.set_cols(2);
    feed(&mut filter, b"x\ny\n", &mut seen);
    finish(&mut filter, &mut seen);
    assert_eq!(laws::texts(&seen), ["x y"]);
}

#[test]
fn untrimmed_tmux_rows_with_flags_join_as_tmux_joins_them() {
    let captures = records("screens/tmux-captures.jsonl");
    let flagged: Vec<_> =
        captures.iter().filter(|record| record["capture"].get("-p -F -N -T").is_some()).collect();
    assert!(flagged.len() > 20);
    for record in flagged {
        let capture = |flags: &str| record["capture"][flags].as_str().unwrap();
        let filter =
            RowFilter::new(Joiner::new(cols(record))).with_tmux_flags().with_trimmed_rows(false);
        let joined = String::from_utf8(
            common_laws().check(capture("-p -F -N -T"), || filter.clone()).output(),
        )
        .unwrap();
        let expected: Vec<_> =
            capture("-p -J").lines().map(|line| line.trim_end_matches(' ')).collect();
        assert_eq!(joined.lines().collect::<Vec<_>>(), expected, "{}", record["name"]);
    }
}
