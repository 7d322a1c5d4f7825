//! Line feeds, and whatever else moves whole rows.

use super::{BareLineFeed, Terminal};
use crate::grid::{Label, Start};

/// Why rows leave the top of the region.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Departure {
    Feed,
    Wrap,
    /// By `CSI S`.
    Pushed,
    /// By `CSI M`, which keeps no history.
    Deleted,
}

impl Terminal {
    #[inline(always)]
    pub(super) fn line_feed(&mut self) {
        if self.line_feed_returns() {
            self.cursor.col = self.left_edge();
        }
        if self.scrolls_at_cursor() {
            return self.raise(self.region.start, 1, Departure::Feed);
        }
        let row = self.cursor.row;
        self.index(Departure::Feed);
        if self.cursor.row > row && self.grid.row(row + 1).ends.start == Start::Wrapped {
            self.cursor_row().ends.start = Start::Fed;
        }
    }

    /// Whether an LF here also goes to the start of the row. That may show the output to be a log.
    #[inline(always)]
    pub(crate) fn line_feed_returns(&mut self) -> bool {
        if self.bare_line_feed == BareLineFeed::KeepsColumn {
            return self.feed_returns;
        }
        if self.bare_line_feed == BareLineFeed::Undecided && self.has_changed_rows {
            self.bare_line_feed = BareLineFeed::KeepsColumn;
        } else if self.is_plain() && self.cursor.col > 0 {
            self.bare_line_feed = BareLineFeed::Returns;
            return true;
        }
        self.feed_returns
    }

    #[inline(always)]
    pub(crate) fn scrolls_at_cursor(&self) -> bool {
        self.cursor.row + 1 == self.region.end && self.sides.contains(&self.cursor.col)
    }

    /// Moves down a row, or scrolls.
    #[inline]
    pub(super) fn index(&mut self, departure: Departure) {
        if self.scrolls_at_cursor() {
            return self.raise(self.region.start, 1, departure);
        }
        self.disturb();
        self.cursor.row = self.row_below(1);
    }

    pub(super) fn reverse_index(&mut self) {
        if self.cursor.row == self.region.start && self.sides.contains(&self.cursor.col) {
            self.lower(self.region.start, 1);
        } else {
            self.move_to(self.row_above(1), self.cursor.col);
        }
    }

    /// Moves the region's rows from `top` on up.
    #[inline(never)]
    pub(super) fn raise(&mut self, top: usize, count: usize, departure: Departure) {
        self.disturb();
        let (end, fill) = (self.region.end, self.fill());
        let count = count.min(end - top);
        if !self.is_full_width() {
            (top..end - count)
                .for_each(|row| self.grid.swap_part(row, row + count, self.sides.clone()));
            return (end - count..end)
                .for_each(|row| self.erase_part(row, self.sides.clone(), false));
        }
        let is_kept = match self.is_alternate {
            false => top == 0 && departure != Departure::Deleted,
            true => top == 0 && departure == Departure::Wrap,
        };
        if is_kept {
            (0..count).for_each(|row| self.keep_row(row, departure == Departure::Pushed));
        } else {
            self.end_line_above(top);
        }
        self.grid.raise(top..end, count, fill);
    }

    /// Moves the region's rows from `top` on down, and loses the last.
    pub(super) fn lower(&mut self, top: usize, count: usize) {
        self.disturb();
        let (end, fill) = (self.region.end, self.fill());
        let count = count.min(end - top);
        if !self.is_full_width() {
            for row in (top..end - count).rev() {
                self.grid.swap_part(row, row + count, self.sides.clone());
            }
            return (top..top + count)
                .for_each(|row| self.erase_part(row, self.sides.clone(), false));
        }
        self.grid.lower(top..end, count, fill);
        self.end_line_above(end);
    }

    /// Copies a row into history.
    #[inline(always)]
    pub(super) fn keep_row(&mut self, number: usize, was_pushed: bool) {
        let (row, cols) = (self.grid.row(number), self.cols());
        let history = if self.is_alternate { &mut self.spill } else { &mut self.history };
        if history.depth() > 0 {
            self.packer.pack(row.written(), row.fill, cols, &self.tables);
            history.push(self.packer.bytes(), Label::new(row.ends, was_pushed));
        }
        self.scrolled += u64::from(!self.is_alternate);
    }

    /// Parts a row from the one above it, which may be in history.
    pub(super) fn end_line_above(&mut self, row: usize) {
        match (row.checked_sub(1), self.is_alternate) {
            (Some(above), _) => self.grid.row_mut(above).ends.wraps = false,
            (None, true) => self.spill.set_wraps(false),
            (None, false) => self.history.set_wraps(false),
        }
    }
}
