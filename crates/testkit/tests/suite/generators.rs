//! The generators reach all that the filters know, as the filters themselves judge it.

use std::collections::BTreeSet;
use std::time::Duration;

use regex::bytes::Regex;
use ttysieve_peek::{Dialect, Peek};
use ttysieve_relay::Key;
use ttysieve_reply_filter::{Class, Kind, QueryKind, QueryScanner, ReplyFilter, catalogue};
use ttysieve_testkit::{Driver, Filter, Generator, Legible, Part, StreamKind};

const SEEDS: std::ops::Range<u64> = 0..20;

fn parts(kind: StreamKind, seed: u64, len: u64) -> impl Iterator<Item = Vec<u8>> {
    Generator::new(kind, seed).parts(len)
}

/// The kind of `part`, which must be one whole thing.
fn kind_of<F: Filter>(filter: F, part: &[u8]) -> F::Kind {
    let transcript = Driver::new(filter).feed(part).finish();
    let [item] = transcript.items() else { panic!("{transcript:?}") };
    assert_eq!(item.part, Part::Whole, "{item:?}");
    item.kind
}

#[test]
fn two_kibibytes_of_replies_hold_every_kind_and_nothing_else() {
    // An answerback is plain text, which nothing tells from typing.
    let all = Kind::all().filter(|&kind| kind.class() == Class::Reply && kind != Kind::Answerback);
    let all: BTreeSet<_> = all.collect();
    for seed in SEEDS {
        let replies = parts(StreamKind::Replies, seed, 2048);
        let seen = replies.map(|reply| kind_of(ReplyFilter::new(), &reply)).collect();
        assert_eq!(all.symmetric_difference(&seen).collect::<Vec<_>>(), [] as [&Kind; 0]);
    }
}

#[test]
fn two_kibibytes_of_queries_hold_every_kind_and_nothing_else() {
    let all: BTreeSet<_> =
        catalogue::QUERIES.iter().map(|row| QueryKind::Query(row.kind)).collect();
    for seed in SEEDS {
        let stream = Generator::new(StreamKind::Queries, seed).to_vec(2048);
        let transcript = Driver::new(QueryScanner::new()).feed(stream).finish();
        assert_eq!(Legible(transcript.output()), Legible(Vec::new()));
        let seen = transcript.kinds().into_iter().collect();
        assert_eq!(all.symmetric_difference(&seen).collect::<Vec<_>>(), [] as [&QueryKind; 0]);
    }
}

#[test]
fn keys_come_in_every_encoding_and_never_make_a_reply() {
    let encodings = [
        ("control", r"^[\x00-\x1a]$"),
        ("UTF-8", r"^[^\x00-\x7f]$"),
        ("SS3", r"^\x1bO"),
        ("legacy CSI", r"^\x1b\[1;\d+[A-S]"),
        ("legacy tilde", r"^\x1b\[\d+;\d+~"),
        ("rxvt", r"^\x1b\[\d+[$^@]"),
        ("modifyOtherKeys", r"^\x1b\[27;\d+;\d+~"),
        ("CSI u", r"^\x1b\[\d+;\d+u"),
        ("kitty events", r"^\x1b\[\d+;\d+:\du"),
        ("kitty alternates", r"^\x1b\[\d+:"),
        ("win32-input", r"^\x1b\[(\d+;){5}\d+_"),
    ];
    let keys: Vec<_> = parts(StreamKind::Keys, 1, 20_000).collect();
    for (name, pattern) in encodings {
        let pattern = Regex::new(pattern).unwrap();
        let found: Vec<_> = keys.iter().filter(|key| pattern.is_match(key)).collect();
        assert!(!found.is_empty(), "no key in the encoding {name}");
        for key in found {
            assert!(Key::decode(key).is_some(), "{name}: {:?} is no key", Legible(key));
        }
    }
    let kinds = Driver::new(ReplyFilter::new()).feed(keys.concat()).finish().kinds();
    let others: BTreeSet<_> = Kind::all().filter(|kind| kind.class() != Class::Reply).collect();
    assert_eq!(kinds.into_iter().collect::<BTreeSet<_>>(), others);
}

#[test]
fn events_are_json_and_come_in_every_dialect() {
    for seed in SEEDS {
        let mut lines: Vec<_> = parts(StreamKind::Events, seed, 40_000).collect();
        assert!(lines.pop().unwrap().ends_with(b"\n"), "the padding is a line of text");
        for line in &lines {
            serde_json::from_slice::<serde_json::Value>(line).expect("strict JSON");
        }
        let (mut peek, mut seen) = (Peek::new(), BTreeSet::new());
        for line in &lines {
            let mut rest = &line[..];
            while let Some(piece) = peek.next(&mut rest, Duration::ZERO) {
                assert_ne!(piece.kind(), ttysieve_peek::Kind::Json, "{piece:?}");
                seen.extend(piece.detail().event().map(|event| event.dialect().name()));
            }
        }
        assert_eq!(seen, Dialect::ALL.iter().map(|dialect| dialect.name()).collect());
    }
}

#[test]
fn output_is_mostly_text_with_the_sequences_that_programs_use() {
    let stream = Generator::new(StreamKind::Output, 1).to_vec(20_000);
    let escape = Regex::new(r"\x1b(\[[0-?]*[@-~]|\].*?(\x07|\x1b\\)|\(B|[=>])").unwrap();
    let text = escape.replace_all(&stream, b"");
    assert!(!text.contains(&0x1b) && (10_000..18_000).contains(&text.len()), "{}", text.len());
    let stream = String::from_utf8(stream).unwrap();
    for wanted in ["\x1b[?1049h", "\x1b]8;;", "\x1b[38;2;", "\r\x1b[K", "\x1b[6n", "港", "\t"] {
        assert!(stream.contains(wanted), "no {wanted:?}");
    }
}

#[test]
fn a_mixed_stream_has_work_for_every_filter() {
    let stream = Generator::new(StreamKind::Mixed, 1).to_vec(16 << 10);
    let replies = Driver::new(ReplyFilter::new()).feed(&stream).finish().kinds();
    assert_eq!(replies.iter().collect::<BTreeSet<_>>().len(), Kind::all().count() - 1);
    let queries = Driver::new(QueryScanner::new()).feed(&stream).finish().kinds();
    assert!(queries.iter().collect::<BTreeSet<_>>().len() > 50);
    assert!(stream.windows(3).filter(|bytes| bytes == b"\n{\"").count() > 10);
}

#[test]
fn a_stream_has_the_size_asked_for_and_depends_only_on_its_settings() {
    for &kind in StreamKind::ALL {
        for (len, damage) in (0..40).chain([5000]).flat_map(|len| [(len, false), (len, true)]) {
            let make = |seed| Generator::new(kind, seed).with_damage(damage).to_vec(len);
            assert_eq!((make(1).len(), make(1)), (len, make(1)));
            assert!(len < 5000 || make(1) != make(2));
            assert!(damage || str::from_utf8(&make(1)).is_ok());
        }
    }
}

#[test]
fn damage_cuts_sequences_and_breaks_characters() {
    let stream = Generator::new(StreamKind::Replies, 1).with_damage(true).to_vec(20_000);
    let transcript = Driver::new(ReplyFilter::new()).feed(&stream).finish();
    let count = |part| transcript.items().iter().filter(|item| item.part == part).count();
    assert!(count(Part::CutOff) > 5 && count(Part::Run) > 20 && count(Part::Whole) > 300);
    assert!(str::from_utf8(&stream).is_err());
}

#[cfg(feature = "proptest")]
mod strategies {
    use proptest::prelude::*;
    use ttysieve_testkit::{Laws, strategy};

    use super::*;

    proptest! {
        #![proptest_config(strategy::seeded(200))]

        #[test]
        fn each_value_is_what_it_is_called(
            reply in strategy::reply(), query in strategy::query(), event in strategy::agent_event(),
        ) {
            assert_eq!(kind_of(ReplyFilter::new(), reply.as_bytes()).class(), Class::Reply);
            assert_ne!(kind_of(QueryScanner::new(), query.as_bytes()), QueryKind::Passed);
            let kinds = Driver::new(Peek::new()).feed(&event).finish().kinds();
            assert_eq!(kinds[0], ttysieve_peek::Kind::Event);
        }

        #[test]
        fn our_filters_keep_the_laws_on_traffic(
            traffic in strategy::traffic(), chunking in strategy::timed_chunking(),
        ) {
            let laws = Laws::new().with_chunking(chunking);
            laws.check(&traffic, ReplyFilter::new);
            laws.check(&traffic, QueryScanner::new);
            laws.with_memory_after_reset(true).check(&traffic, Peek::new);
        }
    }
}
