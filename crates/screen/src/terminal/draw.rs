//! Draws characters, and wraps before the emulator would, so that no row leaves unseen.

use std::iter::repeat_n;

use alacritty_terminal::term::TermMode;
use unicode_width::UnicodeWidthChar;

use super::Terminal;
use crate::grid::MAX_MARKS;

fn width(c: char) -> usize {
    c.width().unwrap_or(0).min(2)
}

impl Terminal {
    pub(crate) fn draw(&mut self, c: char) {
        self.before_change();
        let width = width(c);
        if width == 0 {
            self.grid.add_mark(c);
        } else {
            let (row, had_room) = (self.grid.row(), !self.grid.waits_to_wrap());
            self.make_room(width);
            self.grid.put(c);
            // The emulator forgets the spacer if this lands on another wide one, as in a redraw.
            if had_room && self.grid.row() > row {
                self.grid.mark_spacer(row);
            }
        }
        self.touch(1);
    }

    /// Draws characters of one cell each.
    #[inline]
    pub(crate) fn draw_narrow(&mut self, mut text: impl ExactSizeIterator<Item = char>) {
        self.before_change();
        while text.len() > 0 {
            self.make_room(1);
            let count = self.grid.put_narrow(&mut text);
            self.touch(count);
        }
    }

    pub(crate) fn draw_copies(&mut self, c: char, count: usize) {
        // With autowrap off, more than a row of copies changes nothing.
        let count = if self.autowraps() { count } else { count.min(self.grid.cols() + 1) };
        match width(c) {
            0 => (0..count.min(MAX_MARKS)).for_each(|_| self.draw(c)),
            1 => self.draw_narrow(repeat_n(c, count)),
            _ => (0..count).for_each(|_| self.draw(c)),
        }
    }

    pub(crate) fn copies_per_row(&self, c: char) -> usize {
        self.grid.cols() / width(c).max(1)
    }

    pub(crate) fn tab(&mut self) {
        if self.grid.waits_to_wrap() {
            self.before_change();
            self.make_room(1);
        } else {
            self.forward_tabs(1);
        }
    }

    #[inline]
    fn make_room(&mut self, width: usize) {
        if !self.is_at_margin() {
            return;
        }
        let overruns = !self.autowraps() && self.grid.waits_to_wrap();
        if overruns && !self.is_overrunning {
            self.settle();
        }
        self.is_overrunning = overruns;
        if self.autowraps() {
            if !self.grid.waits_to_wrap() && width > 1 {
                self.grid.put(' ');
                self.grid.mark_spacer(self.grid.row());
            }
            if self.grid.waits_to_wrap() {
                self.wrap();
            }
        }
    }

    #[inline]
    pub(super) fn is_at_margin(&self) -> bool {
        self.grid.waits_to_wrap() || self.grid.col() + 1 == self.grid.cols()
    }

    fn autowraps(&self) -> bool {
        self.grid.term.mode().contains(TermMode::LINE_WRAP)
    }

    /// The cursor's row is about to change.
    #[inline]
    pub(super) fn before_change(&mut self) {
        self.searching(|searcher, grid| searcher.before_change(grid));
    }

    /// The cursor's row has changed, by `count` characters.
    #[inline]
    pub(super) fn touch(&mut self, count: usize) {
        self.searching(|searcher, grid| searcher.touch(grid.row(), count));
    }
}
