//! The kept bytes, in blocks that each start between sequences and characters.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use memchr::memrchr;
use ttysieve_reply_filter::{Kind, MAX_QUERY_LEN, QueryKind};
use ttysieve_scan::{CAN, ESC, Tokenizer, utf8};

use super::effects;
use crate::modes::State;

const MAX_BLOCK_LEN: usize = 16 * 1024;
const TERMINATOR: &[u8] = b"\x1b\\";
const QUIET: &[u8] = b",q=2";

/// What the stored bytes have just ended with.
#[derive(Clone, Copy)]
pub(super) enum Ending {
    /// BEL or ENQ.
    Signal,
    Sequence,
    /// A string, and the byte that ended it. An ESC is not stored yet.
    String(u8),
    Terminator,
}

#[derive(Clone, Debug, Default)]
struct Block {
    /// The modes before the first byte.
    state: State,
    bytes: Vec<u8>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Store {
    limit: usize,
    full: VecDeque<Block>,
    full_len: usize,
    last: Block,
    /// Where the unfinished sequence starts in the last block.
    unfinished: Option<usize>,
    /// Where a string was taken out of the last block before its terminator came.
    gap: Option<usize>,
    /// Where the last thing was taken out, which left nothing unfinished.
    seam: usize,
    /// Forgotten blocks' memory, for the next ones.
    spares: Vec<Vec<u8>>,
    /// The sequence being judged, without the controls that were inside it.
    sequence: Vec<u8>,
}

impl Store {
    pub(super) fn new(limit: usize) -> Self {
        Self { limit, ..Self::default() }
    }

    pub(super) fn block_len(&self) -> usize {
        if self.limit == 0 { MAX_BLOCK_LEN } else { (self.limit / 16).clamp(8, MAX_BLOCK_LEN) }
    }

    fn max_sequence_len(&self) -> usize {
        (self.limit / 2).max(MAX_QUERY_LEN)
    }

    pub(super) fn push(&mut self, bytes: &[u8]) {
        self.last.bytes.extend_from_slice(bytes);
    }

    /// Whether the terminator of a string that was taken out may be still to come.
    pub(super) fn has_gap(&self) -> bool {
        self.gap.is_some()
    }

    pub(super) fn note_unfinished(&mut self, is_idle: bool, has_begun_anew: bool) {
        if is_idle || has_begun_anew {
            self.unfinished = if is_idle { None } else { memrchr(ESC, &self.last.bytes) };
        }
    }

    /// How much of the last block is whole sequences and characters.
    fn finished_len(&self) -> usize {
        let bytes = &self.last.bytes;
        self.unfinished.unwrap_or_else(|| bytes.len() - utf8::unfinished_len(bytes))
    }

    /// Takes out what was stored last if it does more than draw. Returns it if it
    /// is a query.
    pub(super) fn judge_last(&mut self, ending: Ending, is_idle: bool) -> Option<(Kind, &[u8])> {
        let bytes = &mut self.last.bytes;
        if let Ending::Signal = ending {
            bytes.pop();
            if is_idle && utf8::unfinished_len(bytes) > 0 {
                bytes.push(CAN);
            }
            return None;
        }
        let start = memrchr(ESC, bytes)?;
        let (raw, gap) = (&bytes[start..], self.gap.take());
        self.sequence.clear();
        match ending {
            Ending::Sequence => {
                let is_part = |byte: &&u8| matches!(**byte, ESC | b' '..=b'~');
                self.sequence.extend(raw.iter().filter(is_part));
            }
            Ending::String(end) => {
                self.sequence.extend_from_slice(raw);
                self.sequence.extend_from_slice(if end == ESC { TERMINATOR } else { &[] });
            }
            _ => {
                if gap == Some(start) && raw == TERMINATOR {
                    bytes.truncate(start);
                }
                return None;
            }
        }
        let kind = QueryKind::of(&self.sequence);
        let is_kept = kind == QueryKind::Passed
            && self.sequence.len() <= self.max_sequence_len()
            && effects::only_draws(&self.sequence);
        if !is_kept {
            self.take_out(start, ending);
        } else if let Some(at) = effects::place_to_quieten(&self.last.bytes[start..]) {
            let is_open = matches!(ending, Ending::String(ESC));
            let at = (start + at).min(self.last.bytes.len() - usize::from(!is_open));
            self.last.bytes.splice(at..at, QUIET.iter().copied());
        }
        let QueryKind::Query(kind) = kind else { return None };
        Some((kind, &self.sequence))
    }

    fn take_out(&mut self, start: usize, ending: Ending) {
        let before = match self.full.back() {
            Some(block) if start == 0 => &block.bytes,
            _ => &self.last.bytes[self.seam.min(start)..start],
        };
        // If it cut something short, CAN must, or the bytes on both sides would join.
        let mut tokenizer = Tokenizer::new();
        tokenizer.pass(memrchr(ESC, before).map_or(&[], |at| &before[at..]));
        let has_cut_short = !tokenizer.is_idle() || utf8::unfinished_len(before) > 0;

        let bytes = &mut self.last.bytes;
        let mut end = start + usize::from(has_cut_short);
        bytes[start] = CAN;
        // A terminal acts on the controls inside a sequence.
        if let Ending::Sequence = ending {
            for at in start + 1..bytes.len() {
                bytes[end] = bytes[at];
                end += usize::from(bytes[at] < b' ');
            }
        }
        bytes.truncate(end);
        self.seam = end;
        self.gap = matches!(ending, Ending::String(ESC)).then_some(end);
    }

    /// Starts a new block, if the last one holds enough.
    pub(super) fn cut(&mut self, state: &State) {
        let len = self.finished_len();
        if self.last.bytes.len() - len > self.max_sequence_len() {
            let opener = ignored_opener(&self.last.bytes[len..]);
            self.last.bytes.truncate(len);
            self.push(opener);
        }
        if len < self.block_len() / 2 {
            return;
        }
        let mut bytes =
            self.spares.pop().unwrap_or_else(|| Vec::with_capacity(self.block_len() * 9 / 8));
        bytes.clear();
        bytes.extend_from_slice(&self.last.bytes[len..]);
        self.last.bytes.truncate(len);
        // A long string that was taken out must not stay on as spare room.
        self.last.bytes.shrink_to(4 * self.block_len());
        self.full_len += len;
        let next = Block { state: state.clone(), bytes };
        self.full.push_back(core::mem::replace(&mut self.last, next));
        (self.unfinished, self.seam) = (self.unfinished.map(|_| 0), 0);
        self.gap = self.gap.and_then(|gap| gap.checked_sub(len));
    }

    pub(super) fn forget_oldest(&mut self) {
        while self.full_len + self.finished_len() > self.limit {
            let Some(block) = self.full.pop_front() else { return };
            self.full_len -= block.bytes.len();
            self.spares.push(block.bytes);
        }
    }

    pub(super) fn replay(&self, out: &mut Vec<u8>) {
        let (finished, unfinished) = self.last.bytes.split_at(self.finished_len());
        if self.full.is_empty() && finished.len() > self.limit {
            // Only a limit of a few bytes is passed by one block.
            let mut modes = crate::Modes { state: self.last.state.clone(), ..Default::default() };
            modes.feed(finished);
            modes.enter(out);
        } else {
            self.full.front().unwrap_or(&self.last).state.enter(out);
            let blocks = self.full.iter().map(|block| &block.bytes[..]).chain([finished]);
            for (index, bytes) in blocks.enumerate() {
                let without_orphan = bytes.strip_prefix(TERMINATOR).filter(|_| index == 0);
                out.extend_from_slice(without_orphan.unwrap_or(bytes));
            }
        }
        let is_harmful = self.unfinished.is_some() && effects::starts_harmfully(unfinished);
        out.extend_from_slice(if is_harmful { ignored_opener(unfinished) } else { unfinished });
    }
}

/// A start that makes a terminal ignore the rest of this unfinished sequence.
fn ignored_opener(unfinished: &[u8]) -> &'static [u8] {
    match unfinished.iter().skip(1).find(|byte| matches!(byte, b' '..=b'~')) {
        None => b"\x1b",
        Some(b'[') => b"\x1b[!!",
        Some(b']') => b"\x1b]9999;",
        Some(b'k') => b"\x1bk",
        Some(b' '..=b'/') => b"\x1b!!",
        Some(_) => b"\x1bX",
    }
}
