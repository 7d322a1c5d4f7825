//! Erases and edits.

use std::ops::Range;

use super::Terminal;
use crate::grid::Grid;

impl Terminal {
    /// An edit from the cursor on, which spares what was just drawn. It says if it met any text.
    #[inline]
    fn editing(&mut self, edit: impl FnOnce(&mut Grid) -> bool) {
        if self.grid.waits_to_wrap() {
            self.settle();
        }
        self.before_change();
        if edit(&mut self.grid) {
            self.touch(1);
        }
    }

    fn erase(&mut self, cols: Range<usize>) {
        self.editing(|grid| grid.erase_cells(cols));
    }

    pub(crate) fn insert_cells(&mut self, count: usize) {
        self.editing(|grid| grid.insert_cells(count));
    }

    pub(crate) fn delete_cells(&mut self, count: usize) {
        self.editing(|grid| grid.delete_cells(count));
    }

    pub(crate) fn erase_cells(&mut self, count: usize) {
        self.erase(self.grid.col()..self.grid.col() + count);
    }

    /// It keeps the wrap above: shells erase from a continuation row's start, and type on.
    pub(crate) fn erase_right(&mut self) {
        self.erase_cells(if self.grid.waits_to_wrap() { 0 } else { self.grid.cols() });
    }

    pub(crate) fn erase_left(&mut self) {
        self.settle();
        self.erase(0..self.grid.col() + 1);
        if self.is_at_margin() {
            self.grid.end_line_at(self.grid.row() - 1);
        }
    }

    pub(crate) fn erase_row(&mut self) {
        self.settle();
        self.erase(0..self.grid.cols());
        self.grid.end_line_at(self.grid.row() - 1);
    }

    pub(crate) fn erase_below(&mut self) {
        self.erase_cells(self.grid.cols());
        self.grid.erase_rows(self.grid.row() + 1..self.grid.rows());
        if self.grid.col() == 0 {
            self.grid.end_line_at(self.grid.row() - 1);
        }
    }

    pub(crate) fn erase_above(&mut self) {
        self.settle();
        self.grid.erase_rows(0..self.grid.row());
        self.grid.erase_cells(0..self.grid.col() + 1);
        if self.grid.row() > 0 || self.is_at_margin() {
            self.grid.end_line_at(-1);
        }
    }

    /// What the main screen shows goes into history, if anyone will read that.
    pub(crate) fn erase_screen(&mut self) {
        self.settle();
        match (self.grid.is_alternate(), self.shows_history) {
            (true, _) => {}
            (false, true) => self.grid.keep_rows(self.grid.used_rows()),
            // No match reaches from one screen into the next.
            (false, false) => self.grid.clear_history(),
        }
        self.grid.erase_rows(0..self.grid.rows());
        self.grid.end_line_at(-1);
    }

    pub(crate) fn erase_history(&mut self) {
        self.settle();
        if !self.grid.is_alternate() {
            self.grid.clear_history();
        }
    }

    pub(crate) fn fill_for_alignment(&mut self) {
        self.settle();
        self.grid.fill_for_alignment();
        self.grid.end_line_at(-1);
    }
}
