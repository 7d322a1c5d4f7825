//! The kept bytes, in blocks that each start between sequences and characters.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use memchr::memrchr;
use ttysieve_reply_filter::{MAX_QUERY_LEN, QueryKind};
use ttysieve_scan::{BEL, CAN, ESC, Tokenizer, utf8};

use super::effects::{self, ENQ, QUIET, TERMINATOR};
use crate::{Modes, State};

const MAX_BLOCK_LEN: usize = 16 * 1024;

#[derive(Clone, Default)]
struct Block {
    /// The modes before the first byte.
    state: State,
    bytes: Vec<u8>,
}

#[derive(Clone, Default)]
pub(super) struct Store {
    limit: usize,
    full: VecDeque<Block>,
    full_len: usize,
    last: Block,
    /// Where the unfinished sequence starts in the last block.
    unfinished: Option<usize>,
    /// The parts so far of an unfinished image, unless they are too long to keep.
    image: Option<Option<Vec<u8>>>,
    /// Where the last thing was taken out, which left nothing unfinished.
    seam: usize,
    /// Forgotten blocks' memory, for the next ones.
    spares: Vec<Vec<u8>>,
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

    pub(super) fn note_unfinished(&mut self, modes: &Modes) {
        let bytes = &self.last.bytes;
        self.unfinished = match modes.unfinished() {
            // A string that has had the ESC of its terminator.
            (start @ [ESC, ..], 2..) if effects::is_string(start) && bytes.ends_with(&[ESC]) => {
                memrchr(ESC, &bytes[..bytes.len() - 1])
            }
            ([ESC, ..], len) => match self.unfinished {
                Some(start) if (bytes.len() - start) as u64 == len => Some(start),
                _ => memrchr(ESC, bytes),
            },
            _ => None,
        };
    }

    /// How much of the last block is whole sequences and characters.
    fn finished_len(&self) -> usize {
        let bytes = &self.last.bytes;
        self.unfinished.unwrap_or_else(|| bytes.len() - utf8::unfinished_len(bytes))
    }

    /// Takes out the sequence that `modes` stopped at, if it does more than draw.
    pub(super) fn judge_last(&mut self, modes: &Modes) {
        let (bytes, (sequence, len)) = (&mut self.last.bytes, modes.sequence());
        self.unfinished = None;
        if let [BEL | ENQ] = sequence {
            bytes.pop();
            if modes.is_idle() && utf8::unfinished_len(bytes) > 0 {
                bytes.push(CAN);
            }
        }
        if !sequence.starts_with(&[ESC]) {
            return;
        }
        // The ESC of the next sequence may have ended a string.
        let next = if modes.is_idle() { None } else { bytes.pop() };
        let is_string = effects::is_string(sequence);
        let body = bytes.strip_suffix(TERMINATOR).filter(|_| is_string).unwrap_or(bytes);
        if let Some(start) = memrchr(ESC, body) {
            let whole = if is_string { &bytes[start..] } else { sequence };
            let is_kept = effects::query_kind(sequence) == QueryKind::Passed
                && effects::only_draws(whole)
                && len <= self.max_sequence_len() as u64;
            if let Some(at) = effects::place_to_quieten(&self.last.bytes[start..]) {
                self.last.bytes.splice(start + at..start + at, QUIET.iter().copied());
            }
            match effects::is_continued_image(sequence) {
                Some(goes_on) if goes_on || self.image.is_some() => {
                    self.put_by(start, is_kept, goes_on);
                }
                _ if is_kept => {}
                _ => self.take_out(start, is_string),
            }
        }
        self.last.bytes.extend(next);
    }

    /// Keeps the parts of one of kitty's images aside, so that it is stored whole or not at all.
    fn put_by(&mut self, start: usize, is_kept: bool, goes_on: bool) {
        let (part, most) = (&self.last.bytes[start..], self.max_sequence_len());
        let mut image = self.image.take().unwrap_or(Some(Vec::new()));
        image.take_if(|image| !is_kept || image.len() + part.len() > most);
        image.iter_mut().for_each(|image| image.extend_from_slice(part));
        self.take_out(start, true);
        match goes_on {
            true => self.image = Some(image),
            false => self.push(&image.unwrap_or_default()),
        }
    }

    fn take_out(&mut self, start: usize, is_string: bool) {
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
        if !is_string {
            for at in start + 1..bytes.len() {
                bytes[end] = bytes[at];
                end += usize::from(bytes[at] < b' ');
            }
        }
        bytes.truncate(end);
        self.seam = end;
    }

    /// Starts a new block, if the last one holds enough.
    pub(super) fn cut(&mut self, state: &State) {
        let len = self.finished_len();
        if self.last.bytes.len() - len > self.max_sequence_len() {
            let opener = ignored_opener(&self.last.bytes[len..]);
            let is_closing = self.last.bytes.ends_with(&[ESC]);
            self.last.bytes.truncate(len);
            self.push(opener);
            self.last.bytes.extend(is_closing.then_some(ESC));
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
    }

    pub(super) fn forget_oldest(&mut self) {
        while self.full_len + self.finished_len() > self.limit {
            let Some(block) = self.full.pop_front() else { return };
            self.full_len -= block.bytes.len();
            self.spares.push(block.bytes);
        }
    }

    pub(super) fn replay(&self, out: &mut Vec<u8>) {
        let finished = &self.last.bytes[..self.finished_len()];
        if self.full.is_empty() && finished.len() > self.limit {
            // Only a limit of a few bytes is passed by one block.
            let (mut modes, mut before) = (Modes::new(), Vec::new());
            self.last.state.enter(&mut before);
            modes.feed(&before);
            modes.feed(finished);
            modes.enter(out);
        } else {
            self.full.front().unwrap_or(&self.last).state.enter(out);
            self.full.iter().for_each(|block| out.extend_from_slice(&block.bytes));
            out.extend_from_slice(finished);
        }
        out.extend(self.image.iter().flatten().flatten());
    }

    pub(super) fn replay_unfinished(&self, out: &mut Vec<u8>) {
        let whole = &self.last.bytes[self.finished_len()..];
        let unfinished = whole.strip_suffix(&[ESC]).unwrap_or(whole);
        let is_harmful = self.unfinished.is_some() && effects::starts_harmfully(unfinished);
        out.extend_from_slice(if is_harmful { ignored_opener(unfinished) } else { unfinished });
        out.extend_from_slice(&whole[unfinished.len()..]);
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
