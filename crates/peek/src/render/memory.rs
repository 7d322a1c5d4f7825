//! What the renderer remembers of a stream. All of it has a fixed size.

use crate::MAX_TOOL_CALLS;
use crate::model::fingerprint;
use crate::text::{Sink, Unescaper, floor_boundary};

/// The most bytes shown of a tool's name.
pub(super) const NAME_LEN: usize = 60;
/// Answers and errors that a later event may repeat.
const SAID: usize = 32;
/// Stands for no agent: what was said outlasts the turn.
pub(super) const LASTING: u64 = 0;
/// Blocks whose deltas a whole copy may repeat.
const STREAMS: usize = 8;
/// Answers that a result may repeat as one text.
const ANSWERS: usize = 256;
/// Entries of other agents that may come between two of them.
const GAP: usize = 8;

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

    /// The slots in use, newest first.
    #[inline]
    fn slots(&self) -> impl Iterator<Item = usize> {
        (1..=self.len).map(|age| (self.next + N - age) % N)
    }

    /// The newest slot with this key whose value passes `test`.
    #[inline]
    fn slot(&self, key: u64, mut test: impl FnMut(&T) -> bool) -> Option<usize> {
        if key == 0 || !self.may_hold(key) {
            return None;
        }
        self.slots().find(|&slot| self.keys[slot] == key && test(&self.values[slot]))
    }

    /// Most searches fail, and in a short list this tells so without a branch.
    #[inline]
    fn may_hold(&self, key: u64) -> bool {
        N > SAID || self.keys.iter().fold(false, |any, &held| any | (held as u32 == key as u32))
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

    /// Forgets every value that passes `test`.
    #[inline]
    pub(super) fn forget(&mut self, test: impl Fn(&T) -> bool) {
        for (key, value) in self.keys.iter_mut().zip(&self.values) {
            *key = if test(value) { 0 } else { *key };
        }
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

/// Stands for some bytes, however they were cut.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Sum {
    len: usize,
    hash: u64,
}

impl Sum {
    #[inline]
    fn and(self, text: &[u8]) -> Self {
        let mix = |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        Self { len: self.len.saturating_add(text.len()), hash: text.iter().fold(self.hash, mix) }
    }

    /// What follows these bytes in `text`, if it starts with them.
    fn after(self, text: &[u8]) -> Option<&[u8]> {
        let (start, tail) = text.split_at(floor_boundary(text, self.len));
        (Self::default().and(start) == self).then_some(tail)
    }

    /// What precedes these bytes in `text`, if it ends with them.
    fn before(self, text: &[u8]) -> Option<&[u8]> {
        let (head, end) = text.split_at(floor_boundary(text, text.len().checked_sub(self.len)?));
        (Self::default().and(end) == self).then_some(head)
    }
}

/// Stands for a text that was shown in fragments. Its whole copy may be trimmed.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Trace {
    /// How many blanks it starts with.
    lead: usize,
    /// What follows them; and that without the blanks at its end.
    rest: Sum,
    trimmed: Sum,
    /// Half a character that it ended with when it was interrupted. It is in neither sum.
    pub(super) half: Unescaper,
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
    #[inline]
    pub(super) fn add(&mut self, mut text: &[u8]) {
        if self.rest.len == 0 {
            let solid = text.trim_ascii_start();
            self.lead = self.lead.saturating_add(text.len() - solid.len());
            text = solid;
        }
        let (solid, blanks) = text.split_at(text.trim_ascii_end().len());
        if !solid.is_empty() {
            self.trimmed = self.rest.and(solid);
            self.rest = self.trimmed;
        }
        self.rest = self.rest.and(blanks);
    }

    /// Later fragments belong to another text.
    pub(super) fn end(&mut self) {
        self.is_ended = true;
    }

    pub(super) fn is_ended(&self) -> bool {
        self.is_ended
    }

    pub(super) fn unseen_in(self, whole: &[u8]) -> Option<Unseen<'_>> {
        if self.half.is_pending() {
            // If nothing completes the half, its stand-in was shown already.
            let (mut shown, mut half) = (self, self.half);
            half.flush(&mut shown);
            return shown.compare(whole).or_else(|| self.compare(whole));
        }
        self.compare(whole)
    }

    fn compare(self, whole: &[u8]) -> Option<Unseen<'_>> {
        let solid = whole.trim_ascii_start();
        if self.rest.len == 0 {
            let is_start = (1..=whole.len() - solid.len()).contains(&self.lead);
            return is_start.then(|| Unseen::Tail(&whole[self.lead..]));
        }
        if let Some(tail) = self.rest.after(solid) {
            return Some(Unseen::Tail(tail));
        }
        let head = self.trimmed.before(whole.trim_ascii_end())?;
        Some(match head.trim_ascii_end().len() {
            0 => Unseen::Tail(&[]),
            len => Unseen::Head(&head[..len.max(head.len().saturating_sub(self.lead))]),
        })
    }
}

impl Sink for Trace {
    fn put(&mut self, text: &[u8]) {
        self.add(text);
    }
}

/// Stands for an answer without the blanks around it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Answer {
    len: usize,
    pub(super) hash: u64,
}

impl Answer {
    #[inline]
    pub(super) fn new(text: &[u8]) -> Self {
        let text = text.trim_ascii();
        Self { len: text.len(), hash: fingerprint(text) }
    }
}

/// The answers of each agent's turn, which some CLIs repeat as one text.
#[derive(Clone, Debug, Default)]
pub(super) struct Turns(Recent<Answer, ANSWERS>);

impl Turns {
    /// No text has the hash 0.
    const END: Answer = Answer { len: 0, hash: 0 };

    #[inline]
    pub(super) fn add(&mut self, agent: u64, answer: Answer) {
        self.0.insert(agent, answer);
    }

    #[inline]
    pub(super) fn end(&mut self, agent: u64) {
        self.add(agent, Self::END);
    }

    /// Whether `text` is the last answers of the turn, in order, and only blanks besides.
    pub(super) fn ends_with(&self, agent: u64, text: &[u8]) -> bool {
        let mut rest = text.trim_ascii();
        let mut gap = 0;
        for slot in self.0.slots() {
            gap = if self.0.keys[slot] == agent { 0 } else { gap + 1 };
            match gap {
                0 => {}
                1..=GAP => continue,
                _ => break,
            }
            let answer = self.0.values[slot];
            let Some(at) = rest.len().checked_sub(answer.len) else { return false };
            if answer == Self::END || fingerprint(&rest[at..]) != answer.hash {
                return false;
            }
            rest = rest[..at].trim_ascii_end();
            if rest.is_empty() {
                return true;
            }
        }
        false
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Memory {
    pub(super) calls: Recent<Call, MAX_TOOL_CALLS>,
    /// Each with the agent at the end of whose turn it is forgotten, or [`LASTING`].
    pub(super) said: Recent<u64, SAID>,
    pub(super) streams: Recent<Trace, STREAMS>,
    pub(super) turns: Turns,
}

impl Memory {
    pub(super) fn clear(&mut self) {
        self.calls.clear();
        self.said.clear();
        self.streams.clear();
        self.turns.0.clear();
    }
}
