//! Moves the cursor.

use alloc::vec::Vec;

use super::{Place, Terminal};

const TAB_LEN: usize = 8;

impl Terminal {
    #[inline(always)]
    pub(super) fn move_to(&mut self, row: usize, col: usize) {
        self.has_changed_rows |= row != self.cursor.row;
        (self.cursor, self.padding_end) = (Place { row, col, waits_to_wrap: false }, None);
    }

    /// Ends what only holds while the cells at the cursor stay as they are.
    pub(super) fn disturb(&mut self) {
        self.move_to(self.cursor.row, self.cursor.col);
    }

    #[inline(always)]
    pub(super) fn place(&mut self, row: u16, col: u16) {
        // Logs have the move home that goes with a clear, but no other.
        self.has_changed_rows |= row | col != 0;
        self.move_to(self.row_numbered(row), self.col_numbered(col));
    }

    pub(super) fn restore(&mut self, Place { row, col, .. }: Place) {
        let (top, left) = self.origin();
        self.move_to(
            self.row_numbered(row.saturating_sub(top) as u16),
            self.col_numbered(col.saturating_sub(left) as u16),
        );
    }

    /// The row and column from which a program counts.
    pub(crate) fn origin(&self) -> (usize, usize) {
        if self.state.cursor.has_origin { (self.region.start, self.sides.start) } else { (0, 0) }
    }

    #[inline(always)]
    pub(super) fn row_numbered(&self, number: u16) -> usize {
        let span = if self.state.cursor.has_origin { self.region.clone() } else { 0..self.rows() };
        (span.start + usize::from(number)).min(span.end - 1)
    }

    #[inline(always)]
    pub(super) fn col_numbered(&self, number: u16) -> usize {
        let span = if self.state.cursor.has_origin { self.sides.clone() } else { 0..self.cols() };
        (span.start + usize::from(number)).min(span.end - 1)
    }

    // A margin stops only a cursor that has not passed it already.

    #[inline(always)]
    pub(super) fn row_above(&self, count: u16) -> usize {
        let top = if self.cursor.row >= self.region.start { self.region.start } else { 0 };
        self.cursor.row.saturating_sub(count.into()).max(top)
    }

    pub(super) fn row_below(&self, count: u16) -> usize {
        let end = if self.cursor.row < self.region.end { self.region.end } else { self.rows() };
        (self.cursor.row + usize::from(count)).min(end - 1)
    }

    #[inline(always)]
    pub(super) fn left_edge(&self) -> usize {
        if self.cursor.col >= self.sides.start { self.sides.start } else { 0 }
    }

    /// The column after the last that the cursor can reach.
    #[inline(always)]
    pub(crate) fn right_edge(&self) -> usize {
        if self.cursor.col < self.sides.end { self.sides.end } else { self.cols() }
    }

    pub(super) fn is_within_margins(&self) -> bool {
        self.region.contains(&self.cursor.row) && self.sides.contains(&self.cursor.col)
    }

    #[inline(always)]
    pub(super) fn carriage_return(&mut self, has_just_printed: bool) {
        if has_just_printed {
            self.notice_padding();
        }
        (self.cursor.col, self.cursor.waits_to_wrap) = (self.left_edge(), false);
    }

    /// In mode 45 it goes back over a wrap.
    pub(super) fn backspace(&mut self) {
        let Place { row, col, waits_to_wrap } = self.cursor;
        match (col, waits_to_wrap) {
            (_, true) if self.state.is_on(45) => self.move_to(row, col),
            (0, _)
                if row > self.region.start
                    && self.joins(row as i64 - 1)
                    && self.state.is_on(45) =>
            {
                self.move_to(row - 1, self.right_edge() - 1);
            }
            _ => self.move_to(row, col.saturating_sub(1).max(self.left_edge())),
        }
    }

    fn is_tab_stop(&self, col: usize) -> bool {
        self.tab_stops.as_ref().map_or(col % TAB_LEN == 0, |stops| stops[col])
    }

    pub(super) fn own_tab_stops(&mut self) -> &mut Vec<bool> {
        let cols = self.cols();
        let stops = self.tab_stops.get_or_insert_default();
        stops.truncate(cols);
        stops.extend((stops.len()..cols).map(|col| col % TAB_LEN == 0));
        stops
    }

    /// At the margin a tab does nothing, as in xterm and tmux.
    pub(super) fn tab(&mut self, count: u16) {
        let (Place { row, col, waits_to_wrap }, last) = (self.cursor, self.right_edge() - 1);
        if !waits_to_wrap {
            let stop =
                (col + 1..last).filter(|&col| self.is_tab_stop(col)).nth(usize::from(count) - 1);
            self.move_to(row, stop.unwrap_or(last));
        }
    }

    pub(super) fn back_tab(&mut self, count: u16) {
        let first = self.left_edge();
        let stops = (first..self.cursor.col).filter(|&col| self.is_tab_stop(col));
        self.move_to(self.cursor.row, stops.rev().nth(usize::from(count) - 1).unwrap_or(first));
    }
}
