//! The five laws, on generated streams.

use std::hint::black_box;
use std::sync::LazyLock;
use std::time::Duration;

use crate::support;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use ttysieve_peek::{Filter, Peek, Verbosity};
use ttysieve_peek_laws::{self as oracle, Settings};
use ttysieve_testkit::strategy::{chunking, seeded, soup, timed_chunking};
use ttysieve_testkit::{Chunking, Legible};

#[rustfmt::skip]
const JSON: &[&[u8]] = &[
    b"\n{", b"\n{\"k\":", b"{", b"}", b"}\n", b"[", b"]", b"\"", b"\"k\":", b"\"v\"", b":", b",", b" ",
    b"\t", b"\r", b"\n", b"\\", b"\\\\", b"\\\"", b"\\u", b"00e9", b"0", b"12", b"-", b".", b"e", b"+",
    b"true", b"null", b"fals", b"\x1b[2J", b"\xff", b"\0",
];

#[rustfmt::skip]
const STRING: &[&[u8]] = &[
    b"a", b" ", b"sixteen letters.", b"\\n", b"\\r", b"\\t", b"\\b", b"\\f", b"\\/", b"\\\\", b"\\\"",
    b"\\u001b", b"[31m", b"[2J", b"]0;t", b"\\u0007", b"\\u0000", b"\\u007f", b"\x7f", b"\\u009b",
    b"\xc2\x9b", b"\xc2", b"\x9b", b"\\u202E", b"\xe2\x80\xae", b"\xe2\x80", b"\xae", b"\xe2\x81\xa6",
    b"\\ud83d", b"\\ude00", b"\xf0\x9f\x98\x80", b"\xc3\xa9", b"\xed\xa0\x80", b"\xc0\x9b", b"{],:",
];

/// The recordings' shorter lines, so that a case stays quick.
static RECORDED: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let names = support::recordings(".jsonl").into_iter().filter(|name| !name.contains("huge"));
    let all: Vec<u8> = names.flat_map(|name| support::file(&name)).collect();
    let lines = all.split_inclusive(|&byte| byte == b'\n');
    lines.filter(|line| line.len() < 600).map(<[u8]>::to_vec).collect()
});

/// Valid JSON values, with blanks and lengths that move tokens across blocks.
fn value() -> impl Strategy<Value = Vec<u8>> {
    const SCALARS: &[&str] =
        &["0", "-0", "7", "1200", "0.5", "-1.25e+10", "1E3", "true", "false", "null"];
    let blank = || select(&["", "", "", "", " ", "\t\r", "                       "][..]);
    let string = || soup(STRING, 8).prop_map(|text| [b"\"", &text.0[..], b"\""].concat());
    let leaf = prop_oneof![
        6 => select(SCALARS).prop_map(|text| text.as_bytes().to_vec()),
        1 => (1..90usize, select(&["", ".5"][..])).prop_map(|(len, end)| ("9".repeat(len) + end).into()),
        4 => string(),
    ];
    leaf.prop_recursive(4, 24, 5, move |inner| {
        let member = (string(), blank(), inner.clone()).prop_map(|(key, gap, value)| {
            [&key, gap.as_bytes(), b":", &value, gap.as_bytes()].concat()
        });
        prop_oneof![
            vec(inner, 0..5).prop_map(|all| [b"[", &all.join(&b',')[..], b"]"].concat()),
            vec(member, 0..5).prop_map(|all| [b"{", &all.join(&b',')[..], b"}"].concat()),
        ]
    })
}

fn line() -> impl Strategy<Value = Vec<u8>> {
    let sound = prop_oneof![
        any::<Index>().prop_map(|index| index.get(&RECORDED).clone()),
        (0..64usize, value()).prop_map(|(pad, value)| {
            [b"{\"", "k".repeat(pad).as_bytes(), b"\":", &value, b"}\n"].concat()
        }),
    ];
    let damage = proptest::option::of((any::<Index>(), 0..3usize, select(JSON)));
    let damaged = (sound, damage).prop_map(|(mut line, damage)| {
        if let Some((index, removed, added)) = damage {
            let at = index.index(line.len());
            line.splice(at..line.len().min(at + removed), added.iter().copied());
        }
        line
    });
    prop_oneof![4 => damaged, 1 => soup(JSON, 16).prop_map(|soup| soup.0)]
}

fn stream() -> impl Strategy<Value = Legible> {
    vec(line(), 0..5).prop_map(|lines| Legible(lines.concat()))
}

fn settings() -> impl Strategy<Value = Settings> {
    any::<[u8; 6]>().prop_map(Settings)
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_split_gives_the_same_and_nothing_is_lost(
        stream in stream(), settings in settings(), chunking in chunking(),
    ) {
        oracle::check_any_split(&stream.0, settings, &chunking);
        oracle::check_details(&stream.0, settings);
    }

    #[test]
    fn the_twin_holds_the_same_bytes_until_the_same_deadline(
        stream in stream(), settings in settings(), chunking in timed_chunking(),
    ) {
        oracle::check_against_twin(&stream.0, settings, &chunking);
    }

    #[test]
    fn serde_json_agrees(stream in stream(), string in soup(STRING, 30)) {
        oracle::check_against_serde(&stream.0);
        oracle::check_against_serde(&string.0);
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn no_string_reaches_the_terminal_live(
        string in soup(STRING, 12), cut in 0..40usize, mut settings in settings(),
    ) {
        settings.0[0] = 0;
        let stream = oracle::events_quoting(&string.0, cut);
        oracle::check_any_split(&stream, settings, &Chunking::new([100]));
        oracle::check_details(&stream, settings);
    }
}

#[test]
fn the_templates_are_events() {
    let stream = oracle::events_quoting(b"text", 2);
    let lines = stream.iter().filter(|&&byte| byte == b'\n').count();
    // One has an unknown subtype, to quote it in a reason.
    assert_eq!(support::signals(&stream).len(), lines - 1);
}

#[test]
fn each_token_is_judged_alike_at_every_place_in_a_block() {
    #[rustfmt::skip]
    let values = [
        "0", "00", "01", "-", "-0", "-01", "1.", "1.0", "1.e1", "1e", "1e+", "1e-7", "1.5.", "1e1e", "12x",
        "+1", ".5", "1 2", "true", "truer", "tru", "false", "falsey", "null", "nul", "nulll", "True",
        r#""\u00e9""#, r#""\u00g9""#, r#""\u00e""#, r#""\x""#, r#""\\""#, r#""\\\"""#, r#""\\\\"""#,
        "\"\t\"", "\"a\"1", "1\"a\"", "[]", "[,]", "[1,]", "[1:2]", "[}", "{]", "{}", "{1:2}", "{[]:1}",
        r#"{"a"}"#, r#"{"a":}"#, r#"{"a"::1}"#, r#"{"a":1,}"#, r#"["a":1]"#, r#"{"a","b"}"#, "[[]{}]",
        "1} ", "1}x", "1}{", "\x0c1", "\r\t1", "",
    ];
    for value in values {
        for pad in 46..62 {
            let line = format!("{{\"{}\":{value}}}\n{}", "k".repeat(pad), "after ".repeat(20));
            for sizes in [&[][..], &[1], &[64, 1, 3]] {
                let chunking = Chunking::new(sizes.iter().copied());
                oracle::check_against_twin(line.as_bytes(), Settings([0; 6]), &chunking);
            }
            oracle::check_against_serde(line.as_bytes());
        }
    }
}

#[test]
fn each_escape_is_judged_alike_at_every_place_in_a_long_string() {
    #[rustfmt::skip]
    let parts = [
        r"\n", r"\t", r"\r", r"\\", r"\\n", r"\\\n", r#"\""#, r#"\\""#, r"\x", r"\\x", r"\n\x",
        r"\u00e9", r"\u00eg", "\"", "\t", "\x1b",
    ];
    for part in parts {
        for pad in 178..190 {
            let line = format!("{{\"k\":\"{}{part}{}\"}}\n", "x".repeat(pad), "x".repeat(200));
            for sizes in [&[][..], &[pad + 8], &[pad + 9, 1]] {
                let chunking = Chunking::new(sizes.iter().copied());
                oracle::check_against_twin(line.as_bytes(), Settings([0; 6]), &chunking);
            }
        }
    }
}

#[test]
fn a_long_number_is_still_checked_where_it_resumes() {
    for end in ["", ".5", "x", ".5.", "e5e", "."] {
        let line = format!("{{\"n\":{}{end}}}\n", "7".repeat(300));
        oracle::check_against_twin(line.as_bytes(), Settings([0; 6]), &Chunking::new([1]));
    }
}

#[test]
fn steady_state_allocates_nothing() {
    let names = support::recordings(".jsonl").into_iter().filter(|name| !name.contains("huge"));
    let stream: Vec<u8> = names.flat_map(|name| support::file(&name)).collect();
    let verbose = Peek::new().with_verbosity(Verbosity::Verbose).with_color(true);
    let mut peeks = [verbose, Peek::new().with_json(true)];
    let mut pass = || {
        let mut written = 0;
        for peek in &mut peeks {
            for mut chunk in stream.chunks(4096) {
                while let Some(piece) = peek.next(&mut chunk, Duration::ZERO) {
                    written += piece.output().len();
                }
            }
        }
        assert!(written > 100_000);
    };
    // The summary swaps two buffers, and each must have met the longest answer.
    (0..3).for_each(|_| pass());
    assert_eq!(allocation_counter::measure(pass).count_total, 0);
}

#[test]
fn the_memory_of_a_huge_event_is_given_back() {
    let huge = "0123456\\n".repeat(10_000_000 / 9);
    let answer =
        format!(r#"{{"type":"assistant","message":{{"content":"{huge}"}},"session_id":"s"}}"#);
    let failure = format!(
        r#"{{"type":"user","message":{{"content":[{{"type":"tool_result","tool_use_id":"t","is_error":true,"content":"<tool_use_error>{huge}"}}]}},"session_id":"s"}}"#
    );
    let small = r#"{"type":"assistant","message":{"content":"Done."},"session_id":"s"}"#;
    let stream = support::lines(&[&answer, small, &failure]);
    for mut peek in [Peek::new().with_verbosity(Verbosity::Verbose), Peek::new().with_json(true)] {
        let counts = allocation_counter::measure(|| {
            for mut chunk in stream.chunks(1 << 16) {
                while black_box(peek.next(&mut chunk, Duration::ZERO)).is_some() {}
            }
        });
        assert!(counts.bytes_max > 10_000_000 && counts.bytes_current < 1 << 20, "{counts:?}");
    }
}

#[test]
fn endless_tool_ids_and_sessions_take_no_memory() {
    let stream: String = (10_000..13_000)
        .map(|n| {
            let block = format!(r#"{{"type":"tool_use","id":"t{n}","name":"N{n}","input":{{}}}}"#);
            let session = n / 1000;
            format!(r#"{{"type":"assistant","message":{{"content":[{block}]}},"session_id":"{session}"}}"#) + "\n"
        })
        .collect();
    let (mut peek, mut rest) = (Peek::new(), stream.as_bytes());
    assert_eq!(peek.next(&mut rest, Duration::ZERO).unwrap().output(), "● N10000\n".as_bytes());
    let counts = allocation_counter::measure(|| {
        while black_box(peek.next(&mut rest, Duration::ZERO)).is_some() {}
    });
    assert_eq!(counts.count_total, 0);
}

#[test]
fn an_endless_line_takes_no_more_than_the_cap_and_its_index() {
    const CAP: usize = 100_000;
    for (start, filler) in [("{\"a\":\"", "x"), ("{\"a\":[", "[],"), ("{\"a\":", "1"), ("{", " ")] {
        let chunk = filler.repeat(1000);
        let counts = allocation_counter::measure(|| {
            let (mut peek, mut passed) = (Peek::new().with_line_cap(CAP), 0);
            for mut chunk in [start].into_iter().chain([&*chunk; 500]).map(str::as_bytes) {
                while let Some(piece) = peek.next(&mut chunk, Duration::ZERO) {
                    passed += piece.output().len();
                }
            }
            assert_eq!(passed, start.len() + 500 * chunk.len());
        });
        // The index is half the size of the line, and a buffer that grows is there twice.
        assert!(counts.bytes_max < CAP as u64 * 3, "{start}: {}", counts.bytes_max);
    }
}
