//! The query scanner, a byte at a time, with no regard for speed or memory.

use std::collections::HashMap;
use std::mem::take;
use std::sync::LazyLock;
use std::time::Duration;

use regex::bytes::Regex;
use ttysieve_reply_filter::{
    DEFAULT_LONG_DEADLINE, Kind, MAX_QUERY_LEN, Origin, Part, Piece, QueryKind,
};
use ttysieve_testkit::Transcript;

use super::patterns::QUERY_ROWS;

const ESC: u8 = 0x1b;

/// A sequence that a terminal would still be reading. CAN and SUB cancel one.
static UNFINISHED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x-u) \A \x1b [^\x20-~\x18\x1a]* (
        | [\x20-/] [^0-~\x18\x1a]*
        | \[ [^@-~\x18\x1a]*
        | \] [^\x07\x18\x1a]*
        | k [^\x07\r\n\x18\x1a]*
        | [PX^_] [^\x18\x1a]*
    ) \z";
    Regex::new(pattern).unwrap()
});

#[derive(Default)]
pub(super) struct QueryTwin {
    held: Vec<u8>,
    /// What has passed since the last query, from its last ESC on.
    passed: Vec<u8>,
    last_byte: Duration,
    transcript: Transcript<QueryKind>,
}

impl QueryTwin {
    pub(super) fn feed(&mut self, chunk: &[u8], now: Duration) {
        for &byte in chunk {
            self.last_byte = now;
            self.push(byte);
        }
    }

    pub(super) fn held(&self) -> usize {
        self.held.len()
    }

    pub(super) fn deadline(&self) -> Option<Duration> {
        self.held.first().map(|_| self.last_byte + DEFAULT_LONG_DEADLINE)
    }

    pub(super) fn wait_until(&mut self, now: Duration) {
        if self.deadline().is_some_and(|deadline| deadline <= now) {
            take(&mut self.held).into_iter().for_each(|byte| self.pass(byte));
        }
    }

    pub(super) fn finish(mut self) -> Transcript<QueryKind> {
        self.wait_until(Duration::MAX);
        self.transcript
    }

    fn push(&mut self, byte: u8) {
        self.held.push(byte);
        if self.held == b"\x05" && !UNFINISHED.is_match(&self.passed) {
            self.remove(Kind::Answerback);
        } else if self.held[0] != ESC {
            self.pass_first();
        } else if let Some(row) = QUERY_ROWS.matching(&self.held) {
            self.remove(row.kind);
        } else if self.held.len() == MAX_QUERY_LEN || QUERY_ROWS.continuing(&self.held).is_empty() {
            let keys = self.held[..self.held.len() - 1].to_vec();
            if !(matches!(byte, b';' | ESC) && is_answered_image(&keys)) {
                return self.pass_first();
            }
            self.held.clear();
            keys.into_iter().for_each(|byte| self.pass(byte));
            let quiet = Piece::new(QueryKind::Query(Kind::KittyGraphics), Part::Whole);
            self.transcript.push(&quiet.with_output(b",q=2", Origin::Filter));
            self.push(byte);
        }
    }

    /// No query starts at the first held byte, so the rest get their own turn.
    fn pass_first(&mut self) {
        let held = take(&mut self.held);
        self.pass(held[0]);
        held[1..].iter().for_each(|&byte| self.push(byte));
    }

    fn pass(&mut self, byte: u8) {
        if byte == ESC {
            self.passed.clear();
        }
        self.passed.push(byte);
        self.transcript.push(&Piece::unchanged(
            QueryKind::Passed,
            Part::Run,
            &[byte],
            Origin::Filter,
        ));
    }

    fn remove(&mut self, kind: Kind) {
        let (query, before) = (take(&mut self.held), take(&mut self.passed));
        let could_join = UNFINISHED.is_match(&before) || before.ends_with(b"\xc2");
        let ends_wrapper = before.ends_with(&[ESC])
            && query.ends_with(b"\x1b\\")
            && !query.ends_with(b"\x1b\x1b\\");
        let settings = settings(&query);
        let output: &[u8] = match (could_join, ends_wrapper) {
            _ if !settings.is_empty() => &settings,
            (false, _) => b"",
            (true, false) => b"\x18",
            (true, true) => b"\x18\x1b\\",
        };
        let piece = Piece::unchanged(QueryKind::Query(kind), Part::Whole, &query, Origin::Filter);
        self.transcript.push(&piece.with_output(output, Origin::Filter));
    }
}

fn is_answered_image(header: &[u8]) -> bool {
    let header = String::from_utf8_lossy(header);
    let Some(keys) = header.strip_prefix("\x1b_G").filter(|keys| !keys.ends_with(',')) else {
        return false;
    };
    let keys: HashMap<_, _> = keys.split(',').filter_map(|key| key.split_once('=')).collect();
    let value = |name| keys.get(name).copied().unwrap_or("");
    let has_id = ["i", "I"].into_iter().any(|name| !value(name).trim_matches('0').is_empty());
    has_id && value("q") != "2" && !["d", "q"].contains(&value("a"))
}

/// What `query` sets, as a sequence, or nothing.
fn settings(query: &[u8]) -> Vec<u8> {
    static OSC: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?s-u)\A\x1b\](\d+);([ -~]*)(.*)").unwrap());
    let Some((_, [number, body, terminator])) = OSC.captures(query).map(|parts| parts.extract())
    else {
        return Vec::new();
    };
    let mut number: usize = String::from_utf8_lossy(number).parse().unwrap_or(0);
    let body = String::from_utf8_lossy(body);
    let mut fields: Vec<_> =
        body.split(';').map(|field| if field == "?" { "" } else { field }).collect();
    match number {
        4 | 5 => {
            let all: Vec<_> = body.split(';').collect();
            let pairs = all.chunks_exact(2).filter(|pair| !["", "?"].contains(&pair[1]));
            fields = pairs.flatten().copied().collect();
        }
        10..=19 => {
            fields.truncate(20 - number);
            while fields.last() == Some(&"") {
                fields.pop();
            }
            while fields.first() == Some(&"") {
                fields.remove(0);
                number += 1;
            }
        }
        21 => fields.retain(|field| !field.is_empty() && !field.ends_with("=?")),
        666 => fields
            .retain(|field| !field.is_empty() && (field.contains('=') || !field.ends_with('?'))),
        _ => fields.clear(),
    }
    match fields.join(";") {
        kept if kept.is_empty() => Vec::new(),
        kept => [format!("\x1b]{number};{kept}").as_bytes(), terminator].concat(),
    }
}
