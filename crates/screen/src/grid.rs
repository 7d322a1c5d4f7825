//! The emulator's cells, and the rows that scrolled off them, kept as text.
//!
//! Rows are numbered from the top of the viewport, so history is negative.

mod edit;
mod history;
mod ink;

use std::mem;
use std::ops::Range;

use alacritty_terminal::event::VoidListener;
use alacritty_terminal::grid::{Dimensions, GridCell};
use alacritty_terminal::index::{Column, Line};
use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{Config, TermMode};
use ttysieve_softwrap::{Cursor, Snapshot};

pub(crate) use self::edit::MAX_MARKS;
use self::history::History;
pub(crate) use self::history::Row;
use self::ink::Ink;
use crate::Size;

pub(crate) type Term = alacritty_terminal::Term<VoidListener>;
type Cells = alacritty_terminal::Grid<Cell>;

pub(crate) struct Grid {
    /// Its cells change only through this module, which keeps `ink` true.
    pub(crate) term: Term,
    size: Size,
    ink: Ink,
    /// The screen that is not shown. The emulator's own swap visits every row.
    hidden: Option<(Cells, Ink)>,
    is_alternate: bool,
    history: History,
    /// The alternate screen has no history. This holds the start of a line that
    /// is still being drawn there and is taller than the screen.
    spill: History,
}

impl Grid {
    pub(crate) fn new(size: Size) -> Self {
        let config = Config { scrolling_history: 0, ..Config::default() };
        let term = Term::new(config, &dimensions(size), VoidListener);
        let (ink, (history, spill)) = (Ink::none(size), Default::default());
        Self { term, size, ink, hidden: None, is_alternate: false, history, spill }
    }

    pub(crate) fn size(&self) -> Size {
        self.size
    }

    pub(crate) fn rows(&self) -> i32 {
        self.size.rows().into()
    }

    pub(crate) fn cols(&self) -> usize {
        self.size.cols().into()
    }

    /// The cursor's row.
    pub(crate) fn row(&self) -> i32 {
        self.term.grid().cursor.point.line.0
    }

    /// The cursor's column.
    pub(crate) fn col(&self) -> usize {
        self.term.grid().cursor.point.column.0
    }

    /// Whether the cursor is still on the last column's character, after drawing it.
    pub(crate) fn waits_to_wrap(&self) -> bool {
        self.term.grid().cursor.input_needs_wrap
    }

    pub(crate) fn shown_cursor(&self) -> Cursor {
        let visible = self.term.mode().contains(TermMode::SHOW_CURSOR);
        Cursor::new(self.col() as u16, self.row() as u16, visible)
    }

    pub(crate) fn is_alternate(&self) -> bool {
        self.is_alternate
    }

    /// The cursor stays where it is. The alternate screen starts blank each time.
    pub(crate) fn set_alternate(&mut self, is_on: bool) {
        if is_on != self.is_alternate {
            if !is_on {
                self.erase_rows(0..self.rows());
            }
            self.swap_screens();
            if let Some((hidden, _)) = &self.hidden {
                self.term.grid_mut().cursor = hidden.cursor.clone();
            }
        }
    }

    fn swap_screens(&mut self) {
        let (rows, cols) = (self.size.rows().into(), self.cols());
        let (cells, ink) =
            self.hidden.get_or_insert_with(|| (Cells::new(rows, cols, 0), Ink::none(self.size)));
        mem::swap(self.term.grid_mut(), cells);
        mem::swap(&mut self.ink, ink);
        self.is_alternate ^= true;
    }

    /// Blanks both screens and the history, and puts the cursors back.
    pub(crate) fn reset(&mut self) {
        self.set_alternate(false);
        self.erase_rows(0..self.rows());
        self.history.clear();
        let cells = self.term.grid_mut();
        (cells.cursor, cells.saved_cursor) = Default::default();
        if let Some((hidden, _)) = &mut self.hidden {
            hidden.saved_cursor = Default::default();
        }
    }

    pub(crate) fn resize(&mut self, size: Size) {
        let was_alternate = self.is_alternate;
        if was_alternate {
            self.swap_screens();
        }
        // The rows that no longer fit pass through the emulator's own history.
        self.term.grid_mut().update_history(self.size.cells());
        self.term.resize(dimensions(size));
        (self.size, self.ink) = (size, Ink::all(size));
        let cells = self.term.grid_mut();
        for number in cells.topmost_line().0..0 {
            self.history.push(|row| row.read(0, &cells[Line(number)][..], size.cols().into()));
        }
        cells.update_history(0);
        if let Some((hidden, ink)) = &mut self.hidden {
            hidden.resize(false, size.rows().into(), size.cols().into());
            *ink = Ink::all(size);
        }
        if was_alternate {
            self.swap_screens();
        }
    }

    /// The numbers of the rows that there are.
    pub(crate) fn span(&self) -> Range<i32> {
        -(self.above().len() as i32)..self.rows()
    }

    /// The viewport's other rows are blank, and these may be.
    pub(crate) fn inked_rows(&self) -> Range<i32> {
        self.ink.rows()
    }

    /// The number of rows down to the last that is not blank.
    pub(crate) fn used_rows(&self) -> i32 {
        let is_used =
            |&number: &i32| !inked(&self.term, &self.ink, number).1.iter().all(Cell::is_empty);
        self.ink.rows().rfind(is_used).map_or(0, |last| last + 1)
    }

    /// A row of history. `number` is negative.
    pub(crate) fn past_row(&self, number: i32) -> &Row {
        self.above().back(number.unsigned_abs() as usize)
    }

    #[inline]
    pub(crate) fn wraps(&self, number: i32) -> bool {
        if number < 0 {
            return self.past_row(number).wraps;
        }
        let last = self.cols() - 1;
        !self.ink.cols_in(number, last..last + 1).is_empty()
            && self.term.grid()[Line(number)][Column(last)].flags.contains(Flags::WRAPLINE)
    }

    /// Ends the line at this row, if there is such a row. The emulator keeps a
    /// wrap even when the row that it led to is gone.
    #[inline]
    pub(crate) fn end_line_at(&mut self, number: i32) {
        if number < 0 {
            if self.is_alternate { &mut self.spill } else { &mut self.history }.end_line();
        } else if self.wraps(number) {
            let last = self.term.last_column();
            self.term.grid_mut()[Line(number)][last].flags.remove(Flags::WRAPLINE);
        }
    }

    /// Reads a row of the viewport into `row`.
    pub(crate) fn read(&self, number: i32, row: &mut Row) {
        let (start, cells) = inked(&self.term, &self.ink, number);
        row.read(start, cells, self.cols());
    }

    /// As [`read`](Self::read), but spaces before the cursor stay, as they may end a prompt.
    pub(crate) fn read_to_cursor(&self, number: i32, row: &mut Row) {
        let (start, cells) = inked(&self.term, &self.ink, number);
        let used = row.read(start, cells, self.cols());
        if number == self.row() {
            row.pad(self.col().saturating_sub(used));
        }
    }

    /// Copies the first `count` rows into history.
    pub(crate) fn keep_rows(&mut self, count: i32) {
        let history = if self.is_alternate { &mut self.spill } else { &mut self.history };
        let Range { start, end } = self.ink.rows_in(0..count);
        history.push_blanks(start as usize);
        for number in start..end {
            let (first, cells) = inked(&self.term, &self.ink, number);
            history.push(|row| row.read(first, cells, self.size.cols().into()));
        }
        history.push_blanks((count - end) as usize);
    }

    pub(crate) fn deepen_history(&mut self, rows: usize) {
        self.history.deepen(rows);
        self.spill.deepen(rows);
    }

    pub(crate) fn has_lost_history(&self) -> bool {
        self.history.has_lost_rows()
    }

    #[inline]
    pub(crate) fn clear_spill(&mut self) {
        if self.is_alternate {
            self.spill.clear();
        }
    }

    pub(crate) fn clear_history(&mut self) {
        self.history.clear();
    }

    pub(crate) fn snapshot(&self) -> Snapshot {
        let mut snapshot = Snapshot::new(self.size.cols(), self.size.rows());
        for back in (1..=self.history.len()).rev() {
            let row = self.history.back(back);
            // History leads to the main screen only.
            snapshot.push_scrollback(row.exact(row.wraps && !(back == 1 && self.is_alternate)));
        }
        let mut row = Row::default();
        for number in 0..self.rows() {
            self.read_to_cursor(number, &mut row);
            snapshot.push_line(row.exact(row.wraps));
        }
        snapshot.with_cursor(Some(self.shown_cursor()))
    }

    fn above(&self) -> &History {
        if self.is_alternate { &self.spill } else { &self.history }
    }
}

/// The cells of a row that may not be blank, after the column of the first.
fn inked<'a>(term: &'a Term, ink: &Ink, number: i32) -> (usize, &'a [Cell]) {
    let cols = ink.cols_in(number, 0..usize::MAX);
    (cols.start, &term.grid()[Line(number)][..][cols])
}

fn dimensions(size: Size) -> TermSize {
    TermSize::new(size.cols().into(), size.rows().into())
}
