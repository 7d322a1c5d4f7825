//! Line feeds, wraps and whatever else moves whole rows.

use alacritty_terminal::vte::ansi::Handler;

use super::{BareLineFeed, Terminal};

impl Terminal {
    pub(crate) fn line_feed(&mut self) {
        if self.bare_line_feed != BareLineFeed::KeepsColumn
            && self.is_plain()
            && self.grid.col() > 0
        {
            self.bare_line_feed = BareLineFeed::Returns;
            self.carriage_return();
        }
        self.index();
    }

    /// Moves down a row, or scrolls.
    pub(crate) fn index(&mut self) {
        if self.is_plain() && self.grid.row() >= self.grid.inked_rows().end {
            // An empty line is a line too.
            self.before_change();
            self.touch(0);
        }
        self.end_line();
        if self.grid.row() + 1 == self.region.end {
            self.raise(self.region.start, 1);
        } else {
            self.grid.term.linefeed();
        }
    }

    pub(super) fn wrap(&mut self) {
        let (row, top) = (self.grid.row(), self.region.start);
        // On the last row, below the region, a wrap comes back to the same row.
        if row >= self.region.end && row + 1 == self.grid.rows() {
            self.settle();
        }
        let scrolls = row + 1 == self.region.end && !self.region.is_empty();
        if scrolls && top > 0 {
            self.searching(|searcher, grid| searcher.before_losing(top, grid));
        }
        self.grid.mark_wrap();
        self.grid.term.carriage_return();
        if !scrolls {
            self.grid.term.linefeed();
        } else if top > 0 {
            self.grid.shift(self.region.clone(), -1);
            self.grid.end_line_at(top - 1);
        } else {
            self.grid.keep_rows(1);
            self.grid.shift(self.region.clone(), -1);
            self.searching(|searcher, grid| searcher.scrolled(1, grid));
        }
    }

    /// Moves the region's rows from `top` on up, away from their neighbours.
    fn raise(&mut self, top: i32, count: i32) {
        let count = count.min(self.region.end - top);
        let joins_history = top == 0 && !self.grid.is_alternate();
        if joins_history {
            self.grid.keep_rows(count);
        }
        self.grid.shift(top..self.region.end, -count);
        // In history, lines stay whole.
        if !joins_history {
            self.grid.end_line_at(top - 1);
        }
        self.grid.end_line_at(self.region.end - 1 - count);
        self.searching(|searcher, grid| searcher.scrolled(count, grid));
    }

    /// Moves the region's rows from `top` on down, and loses the last.
    fn lower(&mut self, top: i32, count: i32) {
        self.grid.shift(top..self.region.end, count);
        self.grid.end_line_at(top - 1);
        self.grid.end_line_at(self.region.end - 1);
    }

    pub(crate) fn scroll_up(&mut self, count: i32) {
        self.settle();
        self.raise(self.region.start, count);
    }

    pub(crate) fn scroll_down(&mut self, count: i32) {
        self.settle();
        self.lower(self.region.start, count);
    }

    pub(crate) fn reverse_index(&mut self) {
        if self.grid.row() == self.region.start {
            self.scroll_down(1);
        } else {
            self.settle();
            self.grid.term.reverse_index();
        }
    }

    pub(crate) fn insert_rows(&mut self, count: i32) {
        self.settle();
        if self.region.contains(&self.grid.row()) {
            self.lower(self.grid.row(), count);
        }
    }

    pub(crate) fn delete_rows(&mut self, count: i32) {
        self.settle();
        let row = self.grid.row();
        if self.region.contains(&row) {
            self.raise(row, count);
            // Even rows deleted into history no longer lead to the screen.
            self.grid.end_line_at(row - 1);
        }
    }

    /// `top` and `bottom` count from 1.
    pub(crate) fn set_region(&mut self, top: usize, bottom: Option<usize>) {
        self.searching(|searcher, grid| searcher.look_at_finished(grid));
        let rows = self.grid.rows() as usize;
        let end = bottom.unwrap_or(rows);
        if top < end {
            self.region = (top - 1).min(rows) as i32..end.min(rows) as i32;
        }
        self.moving(|term| term.set_scrolling_region(top, bottom));
    }
}
