//! Where a terminal's parser stands after the bytes that have passed.

use core::fmt;

use ttysieve_scan::{Tokenizer, Vectors};

use super::skip::Skip;
use crate::{C1_LEAD, CAN, ESC};

#[derive(Clone, Default)]
pub(super) struct Context {
    vectors: Vectors,
    tokenizer: Tokenizer,
    last: u8,
}

impl Context {
    /// Follows `bytes` up to the first that may start a query, and counts them.
    /// Inside a sequence ENQ does not: it would not end the sequence, so nothing
    /// could stand in for it.
    #[inline]
    pub(super) fn skip(&mut self, bytes: &[u8]) -> usize {
        let len = self.tokenizer.finish_sequence(bytes);
        self.last = bytes[..len].last().copied().unwrap_or(self.last);
        if self.is_idle() { len + self.skip_from_idle(&bytes[len..]) } else { len }
    }

    /// Whether no sequence or string is unfinished.
    #[inline]
    pub(super) fn is_idle(&self) -> bool {
        self.tokenizer.is_idle()
    }

    /// As [`skip`](Self::skip), between sequences.
    #[inline]
    pub(super) fn skip_from_idle(&mut self, bytes: &[u8]) -> usize {
        let len = self.vectors.run(Skip(bytes));
        self.last = bytes[..len].last().copied().unwrap_or(self.last);
        len
    }

    /// As [`skip`](Self::skip), just after a whole sequence.
    #[inline]
    pub(super) fn skip_after_sequence(&mut self, bytes: &[u8]) -> usize {
        self.reset();
        self.skip_from_idle(bytes)
    }

    #[inline]
    pub(super) fn pass(&mut self, bytes: &[u8]) {
        self.tokenizer.pass(bytes);
        self.last = bytes.last().copied().unwrap_or(self.last);
    }

    /// What must take the place of `query`, so that its neighbours cannot join.
    pub(super) fn stand_in(&self, query: &[u8]) -> &'static [u8] {
        match (self.last, query) {
            // Its opener is doubled and its terminator is not, so that ends tmux's wrapper too.
            (ESC, [.., last, ESC, b'\\']) if *last != ESC => &[CAN, ESC, b'\\'],
            _ if self.last == C1_LEAD || !self.tokenizer.is_idle() => &[CAN],
            _ => &[],
        }
    }

    pub(super) fn reset(&mut self) {
        self.tokenizer.reset();
        self.last = 0;
    }
}

/// Shows no bytes, as the carry does not.
impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.tokenizer.is_idle() { "between sequences" } else { "in a sequence" })
    }
}
