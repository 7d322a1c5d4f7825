//! Tells how much of a whole text its deltas have shown, without keeping them.
//!
//! After the deltas `"Two "` and `"fi"`, a [`Trace`] holds the length 6 and a hash. The first
//! six bytes of the whole copy `"Two files."` have that hash, so only `"les."` is unseen.

use crate::text::{Sink, Unescaper, floor_boundary};

/// Stands for some bytes, however they were cut.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Digest {
    len: usize,
    hash: u64,
}

impl Digest {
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
    rest: Digest,
    trimmed: Digest,
    /// Half a character that it ended with when it was interrupted. It is in neither digest.
    pub(super) half: Unescaper,
    /// Later fragments belong to another text.
    pub(super) is_ended: bool,
}

/// The part of a whole text that its fragments did not show.
pub(super) enum Unseen<'a> {
    /// They were its start.
    Tail(&'a [u8]),
    /// They were its end: the stream was joined in the middle of it.
    Head(&'a [u8]),
}

impl Trace {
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
    #[inline]
    fn put(&mut self, mut text: &[u8]) {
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
}
