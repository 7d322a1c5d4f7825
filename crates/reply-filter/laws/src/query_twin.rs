//! The query scanner, a byte at a time, with no regard for speed or memory.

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
            self.pass_first();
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
        let output: &[u8] = match (could_join, ends_wrapper) {
            (false, _) => b"",
            (true, false) => b"\x18",
            (true, true) => b"\x18\x1b\\",
        };
        let piece = Piece::unchanged(QueryKind::Query(kind), Part::Whole, &query, Origin::Filter);
        self.transcript.push(&piece.with_output(output, Origin::Filter));
    }
}
