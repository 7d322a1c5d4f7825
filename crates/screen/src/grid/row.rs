//! One row of cells, and every edit within it.

use alloc::boxed::Box;
use alloc::vec;
use core::ops::Range;

use super::slot::{GAP, PROTECTED, Slot, TAIL};

/// How a row began. Terminals agree that a wrap joins two rows, but not on what parts them again,
/// so a picture repeats what happened and lets its viewer decide.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(crate) enum Start {
    #[default]
    Fresh,
    /// Text wrapped into it.
    Wrapped,
    /// After that a line feed came into it, which xterm.js takes for a new line.
    Fed,
    /// After that it was erased from its first column on. xterm.js and tmux take that for a new
    /// line, but shells do it while a line is typed.
    Erased,
}

/// How a row meets its neighbours. Two are one line if the upper wraps and the lower is not fresh.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ends {
    pub(crate) start: Start,
    /// Text ran on from its end, which has not been erased since.
    pub(crate) wraps: bool,
}

/// Its cells past `len` are all `fill`, so erasing to its end costs nothing.
#[derive(Clone)]
pub(crate) struct Row {
    slots: Box<[Slot]>,
    len: usize,
    pub(crate) fill: Slot,
    pub(crate) ends: Ends,
    /// It may hold a wide character.
    has_wide: bool,
}

impl Row {
    pub(crate) fn new(cols: usize) -> Self {
        let slots = vec![Slot::default(); cols].into();
        Self { slots, len: 0, fill: Slot::BLANK, ends: Ends::default(), has_wide: false }
    }

    /// The cells before the fill.
    #[inline(always)]
    pub(crate) fn written(&self) -> &[Slot] {
        &self.slots[..self.len]
    }

    pub(crate) fn written_mut(&mut self) -> &mut [Slot] {
        &mut self.slots[..self.len]
    }

    pub(crate) fn get(&self, col: usize) -> Slot {
        self.written().get(col).copied().unwrap_or(self.fill)
    }

    /// The columns of the character at `col`.
    pub(crate) fn span(&self, col: usize) -> Range<usize> {
        let is_tail = |col| self.get(col).code() == TAIL;
        col - usize::from(is_tail(col))..col + 1 + usize::from(is_tail(col + 1))
    }

    #[inline(always)]
    pub(crate) fn clear(&mut self, fill: Slot) {
        (self.len, self.fill, self.ends, self.has_wide) = (0, fill, Ends::default(), false);
    }

    /// These cells, to be overwritten. A wide character that they cut becomes spaces of `brush`.
    #[inline(always)]
    pub(crate) fn open(&mut self, cols: Range<usize>, brush: Slot) -> &mut [Slot] {
        if cols.start > self.len {
            self.extend_to(cols.start);
        }
        if self.has_wide {
            self.split_wide(cols.start, brush);
            self.split_wide(cols.end, brush);
        }
        self.len = self.len.max(cols.end);
        &mut self.slots[cols]
    }

    /// Lets `write` fill the start of these cells with whole characters, and returns its count.
    #[inline(always)]
    pub(crate) fn write_some(
        &mut self,
        cols: Range<usize>,
        brush: Slot,
        write: impl FnOnce(&mut [Slot]) -> usize,
    ) -> usize {
        let (start, space) = (cols.start, brush.with_code(b' '.into()));
        let starts_in_wide = self.get(start).code() == TAIL;
        let count = write(&mut self.slots[cols]);
        if count > 0 {
            self.extend_to(start);
            (self.len, self.has_wide) = (self.len.max(start + count), true);
            if starts_in_wide {
                self.slots[start - 1] = space;
            }
            if self.get(start + count).code() == TAIL {
                self.slots[start + count] = space;
            }
        }
        count
    }

    /// Writes a character of one or two cells.
    #[inline(always)]
    pub(crate) fn put(&mut self, col: usize, slot: Slot, width: usize) {
        match self.open(col..col + width, slot) {
            [head, tail] => (*head, *tail, self.has_wide) = (slot, slot.with_code(TAIL), true),
            narrow => narrow[0] = slot,
        }
    }

    fn extend_to(&mut self, len: usize) {
        if len > self.len {
            self.slots[self.len..len].fill(self.fill);
            self.len = len;
        }
    }

    #[inline(always)]
    fn split_wide(&mut self, col: usize, brush: Slot) {
        if self.written().get(col).is_some_and(|slot| slot.code() == TAIL) {
            self.slots[col - 1..=col].fill(brush.with_code(b' '.into()));
        }
    }

    /// A gap that is about to leave the last column becomes a space.
    fn close_gap(&mut self, col: usize) {
        if self.slots[col].code() == GAP {
            self.slots[col] = self.slots[col].with_code(b' '.into());
        }
    }

    #[inline]
    pub(crate) fn erase(&mut self, cols: Range<usize>, fill: Slot) {
        let reaches_end = cols.end >= self.slots.len();
        if fill == self.fill && cols.start >= self.len {
        } else if reaches_end || fill == self.fill && cols.end >= self.len {
            self.open(cols.start..cols.start, fill);
            (self.len, self.fill) = (cols.start, fill);
        } else {
            self.open(cols, fill).fill(fill);
        }
        self.ends.wraps &= !reaches_end;
    }

    pub(crate) fn erase_unprotected(&mut self, cols: Range<usize>, fill: Slot) {
        for col in cols {
            if !self.get(col).has(PROTECTED) {
                self.erase(col..col + 1, fill);
            }
        }
    }

    /// Moves `cols` right by `count`, and loses what passes their end.
    pub(crate) fn insert(&mut self, cols: Range<usize>, count: usize, fill: Slot) {
        let (start, count) = (cols.start, count.min(cols.len()));
        // Only fill would move past this.
        let end = cols.end.min(self.len.max(start) + count);
        self.extend_to(end);
        [start, end - count, end].into_iter().for_each(|col| self.split_wide(col, fill));
        self.slots.copy_within(start..end - count, start + count);
        self.slots[start..start + count].fill(fill);
    }

    /// Moves `cols` left by `count`, and loses what passes their start.
    pub(crate) fn delete(&mut self, cols: Range<usize>, count: usize, fill: Slot) {
        let (start, count) = (cols.start, count.min(cols.len()));
        let only_shrinks = fill == self.fill && cols.end >= self.len;
        if only_shrinks && start >= self.len {
            return;
        }
        let end = if only_shrinks { self.len.max(start + count) } else { cols.end };
        self.extend_to(end);
        self.close_gap(end - 1);
        [start, start + count, end].into_iter().for_each(|col| self.split_wide(col, fill));
        self.slots.copy_within(start + count..end, start);
        self.slots[end - count..end].fill(fill);
        if only_shrinks {
            self.len = end - count;
        }
    }

    /// Exchanges these columns with another row's.
    pub(crate) fn swap_part(&mut self, other: &mut Self, cols: Range<usize>) {
        let has_wide = self.has_wide | other.has_wide;
        for row in [&mut *self, other] {
            row.extend_to(cols.end);
            row.open(cols.clone(), row.fill);
            row.has_wide = has_wide;
        }
        self.slots[cols.clone()].swap_with_slice(&mut other.slots[cols]);
    }

    /// Cuts or widens it, with no wrapping.
    pub(crate) fn set_width(&mut self, cols: usize) {
        if cols != self.slots.len() {
            self.split_wide(cols, self.fill);
            self.close_gap(self.slots.len() - 1);
            if self.fill != Slot::BLANK {
                self.extend_to(self.slots.len());
            }
            (self.len, self.fill) = (self.len.min(cols), Slot::BLANK);
            let mut slots = Self::new(cols).slots;
            slots[..self.len].copy_from_slice(self.written());
            (self.slots, self.ends) = (slots, Ends::default());
        }
    }
}
