//! The rows for reply-filter.

use std::hint::black_box;

use regex::bytes::Regex;
use ttysieve_reply_filter::{CursorReport, ReplyFilter};

use super::{Job, Row, Target, filter_job, memchr_pass};
use crate::inputs::{json_lines, read, shuffled, unhex};

pub(super) const ROWS: &[Row] = &[
    Row {
        name: "reply-filter, no ESC",
        input: text,
        ours: |input, chunk| filter_job(ReplyFilter::new(), input, chunk),
        targets: &[Target { ratio: 0.8, peers: &[("memchr", memchr_pass)] }],
    },
    Row {
        name: "reply-filter, storm",
        input: storm,
        // The regex takes every cursor report for a reply, so ours does too.
        ours: |input, chunk| {
            filter_job(ReplyFilter::new().with_cursor_report(CursorReport::Reply), input, chunk)
        },
        targets: &[
            Target { ratio: 10.0, peers: &[("regex", regex_removal)] },
            Target { ratio: 5.0, peers: &[("vte", vte_parse)] },
        ],
    },
    Row {
        name: "reply-filter, mixed",
        input: keys_and_replies,
        ours: |input, chunk| filter_job(ReplyFilter::new(), input, chunk),
        targets: &[Target { ratio: 2.5, peers: &[("vte", vte_parse)] }],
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
fn regex_removal(input: &[u8], chunk: usize) -> Job<'_> {
    let replies = Regex::new(r"(?-u)\x1b\[(?:\d+;\d+R|\?[\d;]*c)").expect("a valid pattern");
    Box::new(move || {
        input.chunks(chunk).map(|chunk| black_box(replies.replace_all(chunk, b"")).len()).sum()
    })
}

/// Counts what vte dispatches.
struct Count(usize);

impl vte::Perform for Count {
    fn print(&mut self, _: char) {
        self.0 += 1;
    }

    fn execute(&mut self, _: u8) {
        self.0 += 1;
    }

    fn hook(&mut self, params: &vte::Params, _: &[u8], _: bool, _: char) {
        self.0 += params.len();
    }

    fn osc_dispatch(&mut self, params: &[&[u8]], _: bool) {
        self.0 += params.len();
    }

    fn csi_dispatch(&mut self, params: &vte::Params, _: &[u8], _: bool, _: char) {
        self.0 += params.len();
    }

    fn esc_dispatch(&mut self, _: &[u8], _: bool, _: u8) {
        self.0 += 1;
    }
}

fn vte_parse(input: &[u8], chunk: usize) -> Job<'_> {
    let mut parser = vte::Parser::new();
    Box::new(move || {
        let mut count = Count(0);
        input.chunks(chunk).for_each(|chunk| parser.advance(&mut count, chunk));
        count.0
    })
}
