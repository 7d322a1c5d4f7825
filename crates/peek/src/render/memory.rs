//! What the renderer remembers of a stream. All of it has a fixed size.

use crate::MAX_TOOL_CALLS;
use crate::model::fingerprint;
use crate::text::{Sink, floor_boundary};

/// The most bytes shown of a tool's name.
pub(super) const NAME_LEN: usize = 60;
/// Answers and errors that a later event may repeat.
const SAID: usize = 32;
/// Blocks whose deltas a whole copy may repeat.
const STREAMS: usize = 8;

/// The last `N` values, each under a key that is not 0.
#[derive(Clone, Debug)]
pub(super) struct Recent<T, const N: usize> {
    keys: [u64; N],
    values: [T; N],
    next: usize,
    len: usize,
}

impl<T: Copy + Default, const N: usize> Default for Recent<T, N> {
    fn default() -> Self {
        Self { keys: [0; N], values: [T::default(); N], next: 0, len: 0 }
    }
}

impl<T, const N: usize> Recent<T, N> {
    #[inline]
    pub(super) fn insert(&mut self, key: u64, value: T) -> &mut T {
        let slot = self.next;
        (self.next, self.len) = ((slot + 1) % N, N.min(self.len + 1));
        (self.keys[slot], self.values[slot]) = (key, value);
        &mut self.values[slot]
    }

    /// The newest slot with this key whose value passes `test`.
    #[inline]
    fn slot(&self, key: u64, mut test: impl FnMut(&T) -> bool) -> Option<usize> {
        let mut slots = (1..=self.len).map(|age| (self.next + N - age) % N);
        slots.find(|&slot| key != 0 && self.keys[slot] == key && test(&self.values[slot]))
    }

    #[inline]
    pub(super) fn get(&mut self, key: u64) -> Option<&mut T> {
        self.slot(key, |_| true).map(|slot| &mut self.values[slot])
    }

    /// Forgets the newest value with this key that passes `test`, and says if there was one.
    #[inline]
    pub(super) fn take(&mut self, key: u64, test: impl FnMut(&T) -> bool) -> bool {
        self.slot(key, test).map(|slot| self.keys[slot] = 0).is_some()
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.len = 0;
    }
}

/// A tool call, for its result, which may not name the tool.
#[derive(Clone, Copy, Debug)]
pub(super) struct Call {
    name: [u8; NAME_LEN + "…".len()],
    name_len: u8,
    /// How many sub-agents down it was made.
    pub(super) depth: u8,
    pub(super) was_shown: bool,
}

impl Default for Call {
    fn default() -> Self {
        Self { name: [0; NAME_LEN + "…".len()], name_len: 0, depth: 0, was_shown: false }
    }
}

impl Call {
    pub(super) fn name(&self) -> &[u8] {
        &self.name[..self.name_len.into()]
    }
}

impl Sink for Call {
    /// Adds to the name.
    #[inline]
    fn put(&mut self, text: &[u8]) {
        let room = &mut self.name[self.name_len.into()..];
        let len = floor_boundary(text, room.len());
        room[..len].copy_from_slice(&text[..len]);
        self.name_len += len as u8;
    }
}

/// Stands for a text that was shown in fragments, however it was cut.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Trace {
    len: usize,
    hash: u64,
    is_ended: bool,
}

/// The part of a whole text that its fragments did not show.
pub(super) enum Unseen<'a> {
    /// They were its start.
    Tail(&'a [u8]),
    /// They were its end: the stream was joined in the middle of it.
    Head(&'a [u8]),
}

impl Trace {
    pub(super) fn add(&mut self, text: &[u8]) {
        self.len = self.len.saturating_add(text.len());
        for &byte in text {
            self.hash = (self.hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        }
    }

    fn is_of(self, text: &[u8]) -> bool {
        let mut other = Self::default();
        other.add(text);
        (self.len, self.hash) == (other.len, other.hash)
    }

    /// Later fragments belong to another text.
    pub(super) fn end(&mut self) {
        self.is_ended = true;
    }

    pub(super) fn is_ended(&self) -> bool {
        self.is_ended
    }

    pub(super) fn unseen_in(self, whole: &[u8]) -> Option<Unseen<'_>> {
        let spare = whole.len().checked_sub(self.len).filter(|_| self.len > 0)?;
        let (start, tail) = whole.split_at(floor_boundary(whole, self.len));
        if self.is_of(start) {
            return Some(Unseen::Tail(tail));
        }
        let (head, end) = whole.split_at(floor_boundary(whole, spare));
        self.is_of(end).then_some(Unseen::Head(head))
    }
}

/// The answers of one turn, which some CLIs repeat as one text.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Turn {
    first_len: usize,
    first: u64,
    len: usize,
}

impl Turn {
    pub(super) fn add(&mut self, answer: &[u8]) {
        if self.len == 0 {
            (self.first_len, self.first) = (answer.len(), fingerprint(answer));
        }
        self.len = self.len.saturating_add(answer.len());
    }

    pub(super) fn is_all_of(&self, text: &[u8]) -> bool {
        text.len() == self.len && fingerprint(&text[..self.first_len]) == self.first
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Memory {
    pub(super) calls: Recent<Call, MAX_TOOL_CALLS>,
    pub(super) said: Recent<(), SAID>,
    pub(super) streams: Recent<Trace, STREAMS>,
    pub(super) turn: Turn,
}

impl Memory {
    pub(super) fn clear(&mut self) {
        self.calls.clear();
        self.said.clear();
        self.streams.clear();
        self.turn = Turn::default();
    }
}
