//! Every change to the cells.

use std::mem;
use std::ops::Range;

use alacritty_terminal::grid::{Charsets, Dimensions};
use alacritty_terminal::index::{Column, Line};
use alacritty_terminal::term::TermMode;
use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::vte::ansi::Handler;

use super::{Grid, Ink};

/// The combining marks that one cell keeps. Unicode's stream-safe form allows 30.
pub(crate) const MAX_MARKS: usize = 32;

impl Grid {
    /// Draws a character for which the row has room, unless autowrap is off.
    #[inline]
    pub(crate) fn put(&mut self, c: char) {
        let (row, col) = (self.row(), self.col());
        self.term.input(c);
        let end = match self.term.mode().contains(TermMode::INSERT) || self.waits_to_wrap() {
            true => self.cols(),
            false => self.col(),
        };
        self.ink.add(row, col..end);
    }

    /// Draws one or more characters of one cell each, within the row, and counts them.
    #[inline]
    pub(crate) fn put_narrow(&mut self, text: &mut impl ExactSizeIterator<Item = char>) -> usize {
        let (row, col) = (self.row(), self.col());
        // The last column, and cells that hold more than a character, are left to the emulator.
        let end = match self.term.grid().cursor.charsets == Charsets::default() {
            true => (col + text.len()).min(self.cols() - 1),
            false => col,
        };
        if end > col && self.term.mode().contains(TermMode::INSERT) {
            self.insert_cells(end - col);
        }
        let is_bare = |cell: &&mut Cell| cell.flags.is_empty() && cell.extra.is_none();
        let count = (self.cells_mut(row, col..end).iter_mut().take_while(is_bare))
            .zip(&mut *text)
            .map(|(cell, c)| cell.c = c)
            .count();
        if count == 0 {
            text.take(1).for_each(|c| self.put(c));
            return 1;
        }
        self.term.grid_mut().cursor.point.column += count;
        self.ink.add(row, col..col + count);
        count
    }

    /// Adds a character of no width to the cell before the cursor.
    pub(crate) fn add_mark(&mut self, mark: char) {
        let (row, col) = (self.row(), self.col());
        let cells = &self.term.grid()[Line(row)];
        let mut at = col.saturating_sub(usize::from(!self.waits_to_wrap()));
        if cells[Column(at)].flags.contains(Flags::WIDE_CHAR_SPACER) {
            at = at.saturating_sub(1);
        }
        if cells[Column(at)].zerowidth().is_none_or(|marks| marks.len() < MAX_MARKS) {
            self.term.input(mark);
            self.ink.add(row, at..at + 1);
        }
    }

    /// Says that a wide character did not fit in the row's last cell.
    pub(crate) fn mark_spacer(&mut self, row: i32) {
        let last = self.term.last_column();
        self.term.grid_mut()[Line(row)][last].flags.insert(Flags::LEADING_WIDE_CHAR_SPACER);
    }

    pub(crate) fn mark_wrap(&mut self) {
        self.term.grid_mut().cursor_cell().flags.insert(Flags::WRAPLINE);
        self.ink.add(self.row(), self.col()..self.col() + 1);
    }

    /// Blanks these cells of the cursor's row. Like the next two, it says if they may have had text.
    #[inline]
    pub(crate) fn erase_cells(&mut self, cols: Range<usize>) -> bool {
        let cols = self.ink.cols_in(self.row(), cols);
        if cols.is_empty() {
            return false;
        }
        self.cells_mut(self.row(), cols.clone()).fill_with(Cell::default);
        self.ink.remove(self.row(), cols);
        true
    }

    pub(crate) fn insert_cells(&mut self, count: usize) -> bool {
        let (row, col) = (self.row(), self.col());
        let inked = self.ink.cols_in(row, col..self.cols());
        let kept = inked.start..inked.end.min(self.cols().saturating_sub(count)).max(inked.start);
        self.erase_cells(kept.end..inked.end);
        if !kept.is_empty() {
            self.cells_mut(row, kept.start..kept.end + count).rotate_right(count);
            self.ink.add(row, kept.start..kept.end + count);
            self.ink.remove(row, kept.start..kept.start + count);
        }
        !inked.is_empty()
    }

    pub(crate) fn delete_cells(&mut self, count: usize) -> bool {
        let (row, col) = (self.row(), self.col());
        let has_erased = self.erase_cells(col..col + count);
        let kept = self.ink.cols_in(row, col + count..self.cols());
        if !kept.is_empty() {
            self.cells_mut(row, kept.start - count..kept.end).rotate_left(count);
            self.ink.add(row, kept.start - count..kept.end);
            self.ink.remove(row, kept.end - count..kept.end);
        }
        has_erased || !kept.is_empty()
    }

    #[inline]
    pub(crate) fn erase_rows(&mut self, rows: Range<i32>) {
        let cells = self.term.grid_mut();
        self.ink.erase(rows, |row, cols| {
            cells[Line(row)][Column(cols.start)..Column(cols.end)].fill_with(Cell::default);
        });
    }

    /// Moves the contents of `rows` down by `by`, or up if it is negative. What leaves is lost.
    #[inline]
    pub(crate) fn shift(&mut self, rows: Range<i32>, by: i32) {
        let inked = self.ink.rows_in(rows.clone());
        if inked.is_empty() {
            return;
        }
        let count = by.unsigned_abs() as usize;
        // The emulator turns the whole screen at once, and then puts back the rows outside.
        if count + (self.rows() as usize - rows.len()) < inked.len() {
            if by < 0 {
                // It only does so for a region from the top, so the rows above make way first.
                (0..rows.start).rev().for_each(|row| self.swap_rows(row, row - by));
                self.term.grid_mut().scroll_up(&(Line(0)..Line(rows.end)), count);
            } else {
                self.term.grid_mut().scroll_down(&(Line(rows.start)..Line(rows.end)), count);
            }
        } else if by < 0 {
            inked.clone().for_each(|row| self.move_row(row, by, &rows));
        } else {
            inked.clone().rev().for_each(|row| self.move_row(row, by, &rows));
        }
        self.ink.shift(rows, by);
    }

    /// Moves a row onto a blank one, or blanks it if it would leave `rows`.
    fn move_row(&mut self, row: i32, by: i32, rows: &Range<i32>) {
        if rows.contains(&(row + by)) { self.swap_rows(row, row + by) } else { self.blank(row) }
    }

    fn swap_rows(&mut self, a: i32, b: i32) {
        let cells = self.term.grid_mut();
        let moved = mem::take(&mut cells[Line(a)]);
        cells[Line(a)] = mem::replace(&mut cells[Line(b)], moved);
    }

    pub(crate) fn fill_for_alignment(&mut self) {
        self.term.decaln();
        self.ink = Ink::all(self.size);
    }

    fn blank(&mut self, row: i32) {
        let cols = self.ink.cols_in(row, 0..self.cols());
        self.cells_mut(row, cols).fill_with(Cell::default);
    }

    #[inline]
    fn cells_mut(&mut self, row: i32, cols: Range<usize>) -> &mut [Cell] {
        &mut self.term.grid_mut()[Line(row)][Column(cols.start)..Column(cols.end)]
    }
}
