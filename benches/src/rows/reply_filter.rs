//! The rows for reply-filter.

use std::hint::black_box;

use regex::bytes::Regex;
use ttysieve_reply_filter::{CursorReport, QueryScanner, ReplyFilter};

use super::{Benchmark, Job, Target, filter_job};
use crate::inputs::{Input, json_lines, read, shuffled, unhex};
use crate::peers::{memchr_pass, strip_ansi, vte_parse};
use crate::stream::Stream;

pub(super) const HEADLINE: Benchmark = Benchmark {
    name: "query scanner",
    inputs: crate::inputs::recorded,
    fits: Stream::PRINTED,
    ours: |input| filter_job(QueryScanner::new(), input),
    targets: &[Target { mean: Some(7.0), worst: 2.5, peers: &[("fast-strip-ansi", strip_ansi)] }],
};

pub(super) const ROWS: &[Benchmark] = &[
    Benchmark {
        name: "query scanner, other output",
        inputs: crate::inputs::output,
        targets: &[Target { mean: None, worst: 5.0, peers: &[("fast-strip-ansi", strip_ansi)] }],
        ..HEADLINE
    },
    Benchmark {
        name: "reply-filter, no ESC",
        inputs: || vec![Input::new("pasted text", text())],
        fits: &[Stream::Text, Stream::Json],
        ours: |input| filter_job(ReplyFilter::new(), input),
        targets: &[Target { mean: None, worst: 0.8, peers: &[("memchr", memchr_pass)] }],
    },
    Benchmark {
        name: "reply-filter, storm",
        inputs: || vec![Input::new("cursor and DA1 replies", storm())],
        fits: &[Stream::Storm],
        // The regex takes every cursor report for a reply, so ours does too.
        ours: |input| filter_job(ReplyFilter::new().with_cursor_report(CursorReport::Reply), input),
        targets: &[
            Target { mean: None, worst: 10.0, peers: &[("regex", regex_removal)] },
            Target { mean: None, worst: 5.0, peers: &[("vte", vte_parse)] },
        ],
    },
    Benchmark {
        name: "reply-filter, mixed",
        inputs: || vec![Input::new("keys and replies", keys_and_replies())],
        fits: &[Stream::Keyboard],
        ours: |input| filter_job(ReplyFilter::new(), input),
        targets: &[Target { mean: None, worst: 4.0, peers: &[("vte", vte_parse)] }],
    },
];

/// What someone might paste: the lines of the recorded keys, as text.
fn text() -> Vec<u8> {
    let text = read("terminals/keys.jsonl");
    shuffled(text.split_inclusive(|&byte| byte == b'\n').map(<[u8]>::to_vec).collect())
}

/// The rows of a recording, each once for every terminal that sent it.
fn recorded(name: &str, keep: fn(&serde_json::Value) -> bool) -> Vec<Vec<u8>> {
    let senders = |row: &serde_json::Value| row["terminals"].as_array().map_or(1, Vec::len);
    let rows = json_lines(name).into_iter().filter(keep);
    rows.flat_map(|row| vec![unhex(&row); senders(&row)]).collect()
}

fn storm() -> Vec<u8> {
    shuffled(recorded("terminals/replies.jsonl", |row| {
        row["kind"] == "cpr" || row["kind"] == "da1"
    }))
}

fn keys_and_replies() -> Vec<u8> {
    let names = ["terminals/keys.jsonl", "terminals/replies.jsonl"];
    shuffled(names.into_iter().flat_map(|name| recorded(name, |_| true)).collect())
}

/// It is given no carry, so it misses the replies that a chunk's end cuts.
fn regex_removal(input: &Input) -> Job<'_> {
    let replies = Regex::new(r"(?-u)\x1b\[(?:\d+;\d+R|\?[\d;]*c)").expect("a valid pattern");
    Box::new(move || {
        input.reads().map(|chunk| black_box(replies.replace_all(chunk, b"")).len()).sum()
    })
}
