//! Erases and edits cells.

use core::ops::Range;

use ttysieve_scan::decode::{Extent, Numbers};

use super::Terminal;
use crate::grid::{Row, Slot, Start};

/// [`Row::insert`] or [`Row::delete`].
type Shift = fn(&mut Row, Range<usize>, usize, Slot);

impl Terminal {
    #[inline(always)]
    pub(super) fn erase_part(&mut self, row: usize, cols: Range<usize>, is_selective: bool) {
        let fill = self.fill();
        match is_selective {
            true => self.grid.row_mut(row).erase_unprotected(cols, fill),
            false => self.grid.row_mut(row).erase(cols, fill),
        }
    }

    /// From a cursor that waits to wrap, erasing rightwards spares the last cell. Programs send
    /// that after every change of colour.
    #[inline(always)]
    pub(super) fn erase_in_row(&mut self, extent: Extent, is_selective: bool) {
        if self.padding_end.is_some() {
            self.end_padded_line();
        }
        let (row, col, cols) = (self.cursor.row, self.cursor.col, self.cols());
        let part = match extent {
            Extent::After if self.cursor.waits_to_wrap => return,
            Extent::After => col..cols,
            Extent::Before => 0..col + 1,
            Extent::All => 0..cols,
        };
        self.erase_part(row, part.clone(), is_selective);
        if part.len() == cols {
            let start = &mut self.cursor_row().ends.start;
            let goes_on = extent == Extent::After && *start != Start::Fresh;
            *start = if goes_on { Start::Erased } else { Start::Fresh };
        }
    }

    pub(super) fn erase_in_screen(&mut self, extent: Extent, is_selective: bool) {
        let (row, fill) = (self.cursor.row, self.fill());
        let others = match extent {
            Extent::After => row + 1..self.rows(),
            Extent::Before => 0..row,
            Extent::All if is_selective => 0..self.rows(),
            Extent::All => return self.clear_screen(),
        };
        self.erase_in_row(extent, is_selective);
        if extent == Extent::Before || self.cursor.col == 0 {
            self.cursor_row().ends.start = Start::Fresh;
        }
        match is_selective {
            true => others.for_each(|row| self.erase_part(row, 0..self.cols(), true)),
            false => self.grid.clear(others, fill),
        }
    }

    pub(super) fn clear_screen(&mut self) {
        if self.keeps_cleared_screens && !self.is_alternate {
            let has_text =
                |&row: &usize| self.grid.row(row).written().iter().any(|it| !it.is_space());
            let count = (0..self.grid.written_rows()).rfind(has_text).map_or(0, |last| last + 1);
            (0..count).for_each(|row| self.keep_row(row, false));
        }
        self.grid.clear(0..self.rows(), self.fill());
        self.padding_end = None;
    }

    /// Erasing a row's first cell parts it from the row above.
    pub(super) fn erase_cells(&mut self, count: usize) {
        self.disturb();
        let (row, col) = (self.cursor.row, self.cursor.col);
        self.erase_part(row, col..col + count, false);
        if col == 0 {
            self.end_line_above(row);
        }
    }

    /// Moves the cells of `rows` from `col` on, if that is within the side margins.
    pub(super) fn shift_cells(&mut self, rows: Range<usize>, col: usize, count: u16, shift: Shift) {
        self.disturb();
        let (cols, fill) = (col..self.sides.end, self.fill());
        for row in rows.filter(|_| self.sides.contains(&col)) {
            shift(self.grid.row_mut(row), cols.clone(), count.into(), fill);
        }
    }

    pub(super) fn shift_columns(&mut self, col: usize, count: u16, shift: Shift) {
        if self.is_within_margins() {
            self.shift_cells(self.region.clone(), col, count, shift);
        }
    }

    /// Fills with a character of Latin-1, or erases.
    pub(super) fn fill_rectangle(&mut self, code: Option<u16>, mut numbers: Numbers<'_>) {
        self.disturb();
        let slot = match code {
            None => self.fill(),
            Some(code @ (0x20..0x7f | 0xa0..=0xac | 0xae..=0xff)) => {
                self.brush().with_code(code.into())
            }
            Some(_) => return,
        };
        // A missing or zero edge is the screen's own.
        let mut next =
            |default: u16| numbers.next().and_then(|it| it.checked_sub(1)).unwrap_or(default);
        let (top, left) = (self.row_numbered(next(0)), self.col_numbered(next(0)));
        let (bottom, right) =
            (self.row_numbered(next(u16::MAX)), self.col_numbered(next(u16::MAX)));
        for row in (top..=bottom).filter(|_| left <= right) {
            self.grid.row_mut(row).open(left..right + 1, slot).fill(slot);
        }
    }

    pub(super) fn align(&mut self) {
        (self.state.margins, self.state.side_margins) = (None, None);
        self.follow_settings();
        self.move_to(0, 0);
        self.grid.clear(0..self.rows(), Slot::BLANK);
        let (cols, slot) = (self.cols(), Slot::BLANK.with_code(b'E'.into()));
        (0..self.rows()).for_each(|row| self.grid.row_mut(row).open(0..cols, slot).fill(slot));
    }
}
