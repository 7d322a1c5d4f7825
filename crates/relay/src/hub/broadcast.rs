//! One copy of the program's output, which each viewer reads at its own pace.
//!
//! An offset counts bytes from the start of the whole output.

use alloc::collections::VecDeque;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::Range;
use core::time::Duration;

use super::past::Past;
use super::{RESUME_WINDOW, ViewerId};
use crate::Size;

/// About this much output lies between two checkpoints.
pub(super) const STRIDE: usize = 16 * 1024;

/// However old it is, this much of what was sent is kept for a viewer that resumes.
const KEPT_LEN: usize = 8 * STRIDE;

/// How many of a viewer's own secrets one slice of output may span.
const MAX_SECRETS_IN_SLICE: usize = 16;

#[derive(Clone, Default)]
pub(super) struct Broadcast {
    pub(super) limit: usize,
    bytes: VecDeque<u8>,
    /// The offset of the first of those.
    pub(super) start: u64,
    checkpoints: VecDeque<Checkpoint>,
    /// A forgotten checkpoint's memory, for the next one.
    spare: Vec<u8>,
    pub(super) secrets: VecDeque<Secret>,
    /// From here on, the output may yet turn out to be a secret.
    pub(super) withheld: Option<(u64, Option<ViewerId>)>,
    resizes: VecDeque<Resize>,
    /// Recent pictures, oldest first, which keeps them for a viewer that resumes.
    pictures: VecDeque<Arc<Vec<u8>>>,
    pictures_len: usize,
    last_trim: u64,
}

/// A place where a viewer can stop, to be drawn afresh.
#[derive(Clone)]
pub(super) struct Checkpoint {
    pub(super) offset: u64,
    /// The screen's count of rows that had scrolled off.
    pub(super) scrolled: u64,
    /// What takes a terminal out of the modes that were in force.
    pub(super) way_out: Vec<u8>,
    made: Duration,
}

/// A change of the program's size, which fitted viewers follow.
#[derive(Clone, Copy)]
pub(super) struct Resize {
    pub(super) offset: u64,
    pub(super) size_before: Size,
    /// The screen's count of rows that had scrolled off, once it was wrapped anew.
    pub(super) scrolled_after: u64,
}

/// Output that at most one viewer is sent.
#[derive(Clone)]
pub(super) struct Secret {
    pub(super) range: Range<u64>,
    pub(super) owner: Option<ViewerId>,
}

impl Broadcast {
    #[inline]
    pub(super) fn end(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }

    #[inline]
    pub(super) fn push(&mut self, bytes: &[u8]) {
        let len = self.bytes.len();
        if len + bytes.len() > self.bytes.capacity() {
            // A ring passes through all of its memory, so it does not double past the limit.
            let room = self.limit.saturating_add(2 * STRIDE).saturating_sub(len);
            self.bytes.reserve_exact(len.min(room).max(len / 8).max(bytes.len()));
        }
        self.bytes.extend(bytes);
    }

    /// The bytes of `range`, as far as they lie together.
    #[inline]
    pub(super) fn slice(&self, range: Range<u64>) -> &[u8] {
        let (from, to) = ((range.start - self.start) as usize, (range.end - self.start) as usize);
        let (front, back) = self.bytes.as_slices();
        match from.checked_sub(front.len()) {
            None => &front[from..to.min(front.len())],
            Some(from) => &back[from..to - front.len()],
        }
    }

    /// The last `len` bytes before `offset`, or as many as are kept.
    pub(super) fn before(&self, offset: u64, len: usize) -> impl DoubleEndedIterator<Item = u8> {
        let to = offset.saturating_sub(self.start) as usize;
        self.bytes.range(to.saturating_sub(len)..to).copied()
    }

    /// The next run of output for this viewer, from `offset` on.
    #[inline]
    pub(super) fn next_run(&self, offset: u64, id: ViewerId) -> Range<u64> {
        let is_plain =
            self.secrets.is_empty() && self.resizes.is_empty() && self.withheld.is_none();
        if is_plain { offset..self.end() } else { self.next_parted_run(offset, id) }
    }

    #[cold]
    fn next_parted_run(&self, offset: u64, id: ViewerId) -> Range<u64> {
        let (mut from, mut to) = (offset, self.end());
        if self.secrets.back().is_some_and(|last| last.range.end > from) {
            let first = self.secrets.partition_point(|secret| secret.range.end <= from);
            for (index, secret) in self.secrets.range(first..).enumerate() {
                let is_own = secret.owner == Some(id);
                if secret.range.start > from && (!is_own || index >= MAX_SECRETS_IN_SLICE) {
                    to = secret.range.start;
                    break;
                }
                from = if is_own { from } else { secret.range.end };
            }
        }
        if let Some((start, _)) = self.withheld.filter(|&(_, owner)| owner != Some(id)) {
            to = to.min(start.max(from));
        }
        from..self.next_resize(from + 1).map_or(to, |resize| resize.offset.min(to))
    }

    /// The first change of size at or after `offset`.
    pub(super) fn next_resize(&self, offset: u64) -> Option<Resize> {
        self.resizes.get(self.resizes.partition_point(|resize| resize.offset < offset)).copied()
    }

    pub(super) fn note_resize(&mut self, size_before: Size, scrolled_after: u64) {
        let offset = self.end();
        match self.resizes.back_mut() {
            Some(last) if last.offset == offset => last.scrolled_after = scrolled_after,
            _ => self.resizes.push_back(Resize { offset, size_before, scrolled_after }),
        }
    }

    /// Keeps `range` from all but `owner`. It may extend the last such range.
    pub(super) fn hide(&mut self, range: Range<u64>, owner: Option<ViewerId>) {
        match self.secrets.back_mut() {
            Some(last) if last.range.start == range.start => last.range.end = range.end,
            _ if range.is_empty() => {}
            _ => self.secrets.push_back(Secret { range, owner }),
        }
    }

    /// Makes a checkpoint if one is due, before a sequence that is unfinished.
    #[inline]
    pub(super) fn add_checkpoint_if_due(&mut self, past: &Past, now: Duration) {
        let last = self.checkpoints.back().map_or(self.start, |checkpoint| checkpoint.offset);
        if self.end() - last >= STRIDE as u64 {
            let unfinished = Some(past.unfinished().1).filter(|&len| len < STRIDE as u64 / 2);
            self.add_checkpoint(self.end() - unfinished.unwrap_or(0), past, now);
        }
    }

    /// Makes a checkpoint at `offset`, after which no sequence has ended.
    pub(super) fn add_checkpoint(&mut self, offset: u64, past: &Past, now: Duration) {
        if self.checkpoints.back().is_none_or(|last| last.offset < offset) {
            let mut way_out = core::mem::take(&mut self.spare);
            way_out.clear();
            past.way_out(&mut way_out);
            self.checkpoints.push_back(Checkpoint {
                offset,
                scrolled: past.scrolled(),
                way_out,
                made: now,
            });
        }
    }

    /// The first checkpoint at or after `offset`.
    pub(super) fn next_checkpoint(
        &mut self,
        offset: u64,
        past: &Past,
        now: Duration,
    ) -> Checkpoint {
        let index = self.checkpoints.partition_point(|checkpoint| checkpoint.offset < offset);
        if index == self.checkpoints.len() {
            self.add_checkpoint(self.end(), past, now);
        }
        self.checkpoints[index].clone()
    }

    pub(super) fn keep_picture(&mut self, picture: &Arc<Vec<u8>>) {
        self.pictures_len += picture.len();
        self.pictures.extend((!picture.is_empty()).then(|| picture.clone()));
        self.forget_pictures(self.limit);
    }

    fn forget_pictures(&mut self, kept_len: usize) {
        while self.pictures_len > kept_len {
            self.pictures_len -= self.pictures.pop_front().map_or(0, |picture| picture.len());
        }
    }

    #[inline]
    pub(super) fn is_trim_due(&self) -> bool {
        self.end() - self.last_trim >= STRIDE as u64
    }

    /// Forgets output before `needed`, but for what a viewer may resume from: all
    /// of the backlog if one `is_away`, and otherwise what is recent.
    pub(super) fn trim(&mut self, needed: u64, is_away: bool, now: Duration) {
        self.last_trim = self.end();
        let is_old = |checkpoint: &Checkpoint| {
            !is_away && checkpoint.made.saturating_add(RESUME_WINDOW) <= now
        };
        let old = self.checkpoints.partition_point(is_old).checked_sub(1);
        let recent = old.map_or(0, |last| self.checkpoints[last].offset);
        let wanted = recent.min(needed.saturating_sub(KEPT_LEN as u64));
        let allowed = wanted.max(self.end().saturating_sub(self.limit as u64));
        // The start of the sequence that a viewer is inside is needed too.
        self.forget(allowed.min(needed.saturating_sub(STRIDE as u64)));
    }

    pub(super) fn forget(&mut self, offset: u64) {
        let Some(len) = offset.checked_sub(self.start) else { return };
        self.bytes.drain(..len as usize);
        self.start = offset;
        let passed = self.checkpoints.partition_point(|checkpoint| checkpoint.offset < offset);
        if let Some(checkpoint) = self.checkpoints.drain(..passed).next_back() {
            self.spare = checkpoint.way_out;
        }
        self.secrets.drain(..self.secrets.partition_point(|secret| secret.range.end < offset));
        self.resizes.drain(..self.resizes.partition_point(|resize| resize.offset < offset));
    }

    /// Whether it has more memory than an idle hub should.
    #[inline]
    pub(super) fn is_swollen(&self) -> bool {
        self.bytes.capacity() > 4 * KEPT_LEN || self.pictures_len > KEPT_LEN
    }

    pub(super) fn shrink(&mut self) {
        self.forget_pictures(KEPT_LEN);
        if self.bytes.len() < self.bytes.capacity() / 2 {
            self.bytes.shrink_to(self.bytes.len() + STRIDE);
            self.checkpoints.shrink_to_fit();
            self.secrets.shrink_to_fit();
            self.resizes.shrink_to_fit();
        }
    }
}
