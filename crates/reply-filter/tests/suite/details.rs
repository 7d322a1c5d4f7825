//! What a reply tells beyond its kind.

use ttysieve_reply_filter::{Filter, Kind, Parameters, Part, QueryScanner, ReplyFilter};
use ttysieve_testkit::{Legible, check_splits};

use crate::catalogue::bytes;
use crate::support::{asked, ms};

#[test]
fn a_reply_says_whether_it_answers_a_query() {
    let long = "^[?64;1;2;6;9;15;16;17;18;21;22;28";
    let input = bytes(&format!("^[5;5R^[6;6R^[I^]11;#0\x07^]lvim\x07{long}c{long}n"));
    let answers = check_splits(input, |chunks| {
        let (mut filter, mut answers) = (ReplyFilter::new(), Vec::new());
        QueryScanner::new().watch(&bytes("^[?6n^]11;?\x07^[?15n"), ms(0), &mut filter);
        for mut chunk in chunks.iter().copied() {
            while let Some(piece) = filter.next(&mut chunk, ms(0)) {
                if matches!(piece.part(), Part::Whole | Part::Last) {
                    answers.push(piece.detail().answers_query());
                }
            }
        }
        answers
    });
    assert_eq!(answers, [true, false, false, true, false, false, true]);
}

#[test]
fn an_answer_that_outlasts_its_query_is_an_answer_to_its_end() {
    let mut filter = asked(ReplyFilter::new(), &[Kind::Clipboard]);
    let mut answers = |read: &str, at| {
        filter.next(&mut &bytes(read)[..], ms(at)).unwrap().detail().answers_query()
    };
    assert!(answers("^]52;c;QU", 1900) && answers("FB\x07", 2100));
    assert!(!answers("^]52;c;QUFB\x07", 2100));
}

#[test]
fn a_sequence_gives_its_numbers_and_text() {
    type Case = (&'static [u8], &'static [Option<i32>], &'static [u8]);
    let cases: &[Case] = &[
        (b"\x1b[?2026;2$y", &[Some(2026), Some(2)], b""),
        (b"\x1b[?;0$y", &[None, Some(0)], b""),
        (b"\x9b3;-8;99999999999t", &[Some(3), Some(-8), None], b""),
        (b"\x1b[48;50:1;200t", &[Some(48), Some(50), Some(200)], b""),
        (b"\x1b[I", &[], b""),
        (b"\x1b[M !5", &[], b" !5"),
        (b"\x1b]11;rgb:00/00/00\x1b", &[Some(11)], b"rgb:00/00/00"),
        (b"\x1b]4;-2;?\x1b\x1b\\", &[Some(4), Some(-2)], b"?"),
        (b"\x1b]52;0;QUFB\x07", &[Some(52)], b"0;QUFB"),
        (b"\x1b]l1;\xc3\x9c\x9c", &[], b"1;\xc3\x9c"),
        (b"\x1b]l\xc3\x9c", &[], b"\xc3\x9c"),
        (b"\x1bP1$r2 q\x1b\\", &[Some(1)], b"2 q"),
        (b"\x1bP>|foot(1.13)\x1b\\", &[], b"foot(1.13)"),
        (b"\x1b_Gi=1;OK\x1b\\", &[], b"Gi=1;OK"),
        (b"\x1b[", &[], b""),
        (b"12;3", &[], b""),
    ];
    for &(sequence, numbers, text) in cases {
        let found = Parameters::of(sequence);
        let shown = Legible(sequence);
        assert_eq!(found.numbers().collect::<Vec<_>>(), numbers, "{shown:?}");
        assert_eq!(Legible(found.text()), Legible(text), "{shown:?}");
    }
}
