//! The laws, on made-up streams that are rich in near misses.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use ttysieve_testkit::strategy::{chunking, seeded, soup, timed_chunking};
use ttysieve_testkit::{Chunking, Legible};

use crate::catalogue::{EXAMPLES, bytes};
use ttysieve_reply_filter_laws::{Setup, check_queries, check_replies};

#[rustfmt::skip]
const INPUT: &[&[u8]] = &[
    b"\x1b", b"\x1b", b"\x1b[", b"\x1b[", b"\x1b[?", b"\x1b[>", b"\x1b[<", b"\x1b]", b"\x1bP", b"\x1b_", b"\x1bO", b"\x1b\\",
    b"\x9b", b"\x9d", b"\x90", b"\x9c", b"\xc2", b"\xe2", b"\xf0\x9f", b"\x07", b"\x03", b"\0", b"\x7f", b"\\",
    b"0", b"1", b"2", b"16", b"17", b";", b";", b":", b"1;2", b"1;2;3;4;5;6;7;8;", b"R", b"c", b"n", b"t", b"u", b"m", b"M",
    b"I", b"O", b"A", b"~", b"$y", b"l", b"a", b"\x1b[200~", b"\x1b[201~", b"\x1b[M", b"\x1b[17;67R", b"\x1b[1;2R",
    b"\x1b[?1;2;4c", b"\x1b[>1:", b"\x1b]11;", b"rgb:", b"rgba:", b"00/", b"00", b"\x1b]4;1;rgb:00/00/00", b"\x1b]50;",
    b"\x1b]52;c;", b"QUFBQUFBQUFB+/9z", b"\x1b]l", b"\x1b]1337;", b"\x1bP1+R", b"\x1bP>|",
    b"\x1b[1;65R", b"\x1b/", b"Z", b"\x1b_G", b"OK", b"\x1b]666", b"38:2:1:", b"\x1b[97;1:",
];

#[rustfmt::skip]
const OUTPUT: &[&[u8]] = &[
    b"\x1b", b"\x1b", b"\x1b[", b"\x1b[", b"\x1b[?", b"\x1b]", b"\x1bP", b"\x1b_", b"\x1b(", b"\x1b\\", b"\\", b"\x07", b"\x9c",
    b"\x05", b"\x05", b"\x18", b"\x1a", b"\xc2", b"\r\n", b"text", b"6", b"6n", b"c", b"m", b"Z", b";", b"?", b"$p", b"$q", b"[",
    b"\x1b[6n", b"\x1b[c", b"\x1b]11;?", b"\x1b]4", b";1;?", b";2;red", b"\x1bP+q", b"\x1b_Ga=q", b"\x1b]0;title",
    b"\x1b]10", b";?", b";red", b"\x1b]21;a=?", b"\x1b]666;a?", b"\x1b_Gi=1", b",q=2", b",a=T", b"\x1b]8;;",
    b"\x1bPtmux;", b"\x1b\x1b\\", b"\x1b[0m", b"\x1b[?25l", b"\x1b(B", b"\x1b[?4m", b"\x1bk", b"\x1b[38;2;255;255;255;48;2;100;100;100m",
];

/// What the scanner skips in bulk.
#[rustfmt::skip]
const SKIPPED: &[&[u8]] = &[
    b"\x1b[m", b"\x1b[38;2;255;128;0m", b"\x1b[12;40H", b"\x1b[?25l", b"\x1b[?2026h", b"\x1b(B", b"\x1b[5X", b"\x1bM", b"\x1b7", b"\x1b[u", b"\x1b[2S",
    b"\x1b]8;;file:///a\x1b\\", b"\x1b]0;title\x07", b"a", b"6n c", b"[?", b"\xe6\xb8\xaf", b"a line of plain text that is longer than any block that a kernel reads\r\n",
];

/// What a judgement by shape might mistake for a report.
#[rustfmt::skip]
const STORM: &[&[u8]] = &[
    b"0", b"1", b"1", b"2", b"6", b"7", b"9", b"64", b"1;", b";", b";", b":", b"/", b"?", b"<", b"1;2;6;9;", b"\xb1",
];

/// The catalogue's examples, some cut short or with a byte changed.
fn damaged(examples: Vec<&'static str>) -> impl Strategy<Value = Legible> {
    let one = (select(examples), 0..6, any::<usize>(), any::<u8>()).prop_map(
        |(example, harm, at, byte)| {
            let mut example = bytes(example);
            let at = at % example.len();
            match harm {
                0 => example.truncate(at),
                1 => example[at] = byte,
                2 => drop(example.remove(at)),
                _ => {}
            }
            example
        },
    );
    vec(one, 0..8).prop_map(|parts| Legible(parts.concat()))
}

fn storm() -> impl Strategy<Value = Legible> {
    let one = (
        select(vec![&b""[..], b"", b"?", b">", b"<"]),
        soup(STORM, 8),
        select(&b"RRRccnu~mMSt"[..]),
    )
        .prop_map(|(prefix, body, last)| [b"\x1b[5;5R\x1b[", prefix, &body.0, &[last]].concat());
    vec(one, 0..12).prop_map(|parts| Legible(parts.concat()))
}

fn options() -> impl Strategy<Value = [u8; 6]> {
    prop_oneof![
        Just([0; 6]),
        any::<u8>().prop_map(|flags| [flags, 0, 0, 0, 0, 0]),
        any::<[u8; 6]>(),
        any::<[u8; 6]>()
    ]
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn the_reply_filter_keeps_the_laws(
        stream in prop_oneof![3 => soup(INPUT, 24), 1 => damaged(EXAMPLES.iter().map(|example| example.2).filter(|reply| !reply.is_empty()).collect())],
        options in options(),
        chunking in chunking(),
        timed in timed_chunking(),
    ) {
        check_replies(&stream.0, &Setup::new(options), &chunking, &timed);
    }

    #[test]
    fn the_query_scanner_keeps_the_laws(
        stream in prop_oneof![3 => soup(OUTPUT, 20), 1 => damaged(EXAMPLES.iter().map(|example| example.1).filter(|query| !query.is_empty()).collect())],
        chunking in chunking(),
        timed in timed_chunking(),
    ) {
        check_queries(&stream.0, &chunking, &timed);
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    /// Whole and with room after it, a stream meets the vector paths. A byte at a time it cannot.
    #[test]
    fn long_input_keeps_the_laws(stream in prop_oneof![storm(), soup(INPUT, 60)], options in options()) {
        let stream = [&stream.0[..], &[b'.'; 70]].concat();
        check_replies(&stream, &Setup::new(options), &Chunking::new([1]), &Chunking::default());
    }

    #[test]
    fn long_output_keeps_the_laws(parts in vec((soup(SKIPPED, 24), soup(OUTPUT, 3)), 1..4), len in 60..200_usize) {
        let stream: Vec<u8> = parts.into_iter().flat_map(|(skipped, rare)| [skipped.0, rare.0].concat()).collect();
        check_queries(&stream, &Chunking::new([1]), &Chunking::new([len]));
    }
}
