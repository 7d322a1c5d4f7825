//! The queries that still await their answers.

use core::time::Duration;

use crate::kind::Kind;
use crate::kinds::Kinds;

/// For each kind of answer, how many are owed, and until when.
#[derive(Clone)]
pub(super) struct OpenQueries {
    kinds: Kinds,
    owed: [(u16, Duration); Kind::ALL.len()],
}

impl OpenQueries {
    pub(super) const fn new() -> Self {
        Self { kinds: Kinds::NONE, owed: [(0, Duration::ZERO); Kind::ALL.len()] }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.kinds.is_empty()
    }

    /// The kinds that could answer an open query.
    #[inline]
    pub(super) fn answers(&self) -> Kinds {
        // st and zellij answer DEC's cursor query in the plain form.
        let plain = self.kinds.has(Kind::CursorPosition) || self.kinds.has(Kind::DecCursorPosition);
        self.kinds.with(Kind::CursorPosition, plain)
    }

    pub(super) fn ask(&mut self, kind: Kind, until: Duration) {
        let count = if self.kinds.has(kind) { self.owed[kind as usize].0 } else { 0 };
        self.owed[kind as usize] = (count.saturating_add(1), until);
        self.kinds = self.kinds.with(kind, true);
    }

    #[inline]
    pub(super) fn answer(&mut self, kind: Kind) {
        if self.is_empty() {
            return;
        }
        let is_plain_for_dec = kind == Kind::CursorPosition && !self.kinds.has(kind);
        let kind = if is_plain_for_dec { Kind::DecCursorPosition } else { kind };
        if self.kinds.has(kind) {
            let (count, _) = &mut self.owed[kind as usize];
            *count -= 1;
            self.kinds = self.kinds.with(kind, *count > 0);
        }
    }

    pub(super) fn lapse(&mut self, now: Duration) {
        for kind in self.kinds.iter() {
            self.kinds = self.kinds.with(kind, now < self.owed[kind as usize].1);
        }
    }

    pub(super) fn clear(&mut self) {
        self.kinds = Kinds::NONE;
    }
}

impl core::fmt::Debug for OpenQueries {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let entries = self.kinds.iter().map(|kind| (kind, self.owed[kind as usize]));
        f.debug_map().entries(entries).finish()
    }
}
