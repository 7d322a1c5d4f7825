//! The emulator's cells, and the rows that scrolled off them, kept as text.

use std::collections::VecDeque;
use std::ops::Range;

use alacritty_terminal::Term;
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::{Column, Line, Point};
use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::term::{Config, Osc52, TermMode};
use ttysieve_softwrap::Cursor;

use super::answers::Answers;
use crate::screen::{Row, Screen, Size};

/// The most memory that the rows of history take.
pub(crate) const MAX_HISTORY_LEN: usize = 64 * 1024 * 1024;

/// The combining marks that one cell keeps. Unicode's stream-safe form allows 30.
const MAX_MARKS: usize = 32;

/// Rows are numbered from the top of the viewport, so history is negative.
pub(super) struct Grid {
    pub(super) term: Term<Answers>,
    answers: Answers,
    history: History,
    /// The alternate screen has no history. This holds the start of a line that
    /// is still being drawn there and is taller than the screen.
    spill: History,
}

impl Grid {
    pub(super) fn new(size: Size, depth: usize) -> Self {
        let scrolling_history = most_scrolled(size.rows.into());
        let config = Config { scrolling_history, osc52: Osc52::Disabled, ..Config::default() };
        let answers = Answers::new(size);
        let term = Term::new(config, &size, answers.clone());
        Self { term, answers, history: History::new(depth), spill: History::new(depth) }
    }

    pub(super) fn answers(&self) -> &Answers {
        &self.answers
    }

    pub(super) fn overflowed(&self) -> bool {
        self.history.overflowed
    }

    pub(super) fn cursor(&self) -> Point {
        self.term.grid().cursor.point
    }

    /// Whether the cursor is still on the last column's character, after drawing it.
    pub(super) fn waits_to_wrap(&self) -> bool {
        self.term.grid().cursor.input_needs_wrap
    }

    pub(super) fn is_alternate(&self) -> bool {
        self.term.mode().contains(TermMode::ALT_SCREEN)
    }

    /// Swaps the screens, and leaves the cursor and the saved cursor as they are.
    pub(super) fn swap_screens(&mut self) {
        let grid = self.term.grid_mut();
        // The emulator saves the cursor on its way to the alternate screen.
        let cursor = std::mem::replace(&mut grid.cursor, grid.saved_cursor.clone());
        self.term.swap_alt();
        self.term.grid_mut().cursor = cursor;
    }

    /// The numbers of the rows that there are.
    pub(super) fn span(&self) -> Range<i32> {
        -(self.above().rows.len() as i32)..self.term.screen_lines() as i32
    }

    /// A row of history. `number` is negative.
    pub(super) fn past_row(&self, number: i32) -> &Row {
        let rows = &self.above().rows;
        &rows[rows.len() - number.unsigned_abs() as usize]
    }

    pub(super) fn wraps(&self, number: i32) -> bool {
        if number < 0 {
            return self.past_row(number).wraps;
        }
        self.term.grid()[Line(number)][self.term.last_column()].flags.contains(Flags::WRAPLINE)
    }

    /// Ends the line at this row, if there is such a row. The emulator keeps a
    /// wrap even when the row that it led to is gone.
    pub(super) fn end_line_at(&mut self, number: i32) {
        if number < 0 {
            let above = if self.is_alternate() { &mut self.spill } else { &mut self.history };
            if let Some(row) = above.rows.iter_mut().nth_back(number.unsigned_abs() as usize - 1) {
                row.wraps = false;
                row.text.truncate(row.text.trim_end_matches(' ').len());
            }
        } else if number < self.span().end && self.wraps(number) {
            let last = self.term.last_column();
            self.term.grid_mut()[Line(number)][last].flags.remove(Flags::WRAPLINE);
        }
    }

    /// Reads a row of the viewport into `row`. Spaces before the cursor stay, as
    /// they may end a prompt.
    pub(super) fn read(&self, number: i32, row: &mut Row) {
        let Point { line, column } = self.cursor();
        let least = if line == number { column.0 } else { 0 };
        read_cells(&self.term.grid()[Line(number)][..], least, row);
    }

    /// Moves the rows that just scrolled off into history, and counts them.
    #[inline]
    pub(super) fn collect(&mut self) -> i32 {
        let count = self.term.history_size() as i32;
        if count > 0 {
            let history = if self.is_alternate() { &mut self.spill } else { &mut self.history };
            for number in -count..0 {
                history.push(&self.term.grid()[Line(number)][..]);
            }
            self.term.grid_mut().clear_history();
        }
        count
    }

    /// Lets the alternate screen's rows scroll into `collect` too.
    pub(super) fn keep_spill(&mut self) {
        let rows = self.term.screen_lines();
        self.term.grid_mut().update_history(most_scrolled(rows));
    }

    pub(super) fn clear_spill(&mut self) {
        self.spill.clear();
    }

    pub(super) fn clear_history(&mut self) {
        self.history.clear();
    }

    pub(super) fn erase_first_row(&mut self) {
        self.term.grid_mut().reset_region(..Line(1));
    }

    pub(super) fn is_blank(&self) -> bool {
        (0..self.span().end).all(|number| self.term.grid()[Line(number)].is_clear())
    }

    /// Says that a wide character did not fit in the row's last cell. The emulator
    /// forgets that if the character lands on another wide one, as in a redraw.
    pub(super) fn mark_spacer(&mut self, number: i32) {
        let last = self.term.last_column();
        self.term.grid_mut()[Line(number)][last].flags.insert(Flags::LEADING_WIDE_CHAR_SPACER);
    }

    /// Caps the marks of the cell that a zero-width character has just joined.
    pub(super) fn cap_marks(&mut self) {
        let Point { line, column } = self.cursor();
        let near = Column(column.saturating_sub(2))..column + 1;
        for cell in &mut self.term.grid_mut()[line][near] {
            if let Some(marks) = cell.zerowidth().filter(|marks| marks.len() > MAX_MARKS) {
                let kept = marks[..MAX_MARKS].to_vec();
                cell.extra = None;
                kept.into_iter().for_each(|mark| cell.push_zerowidth(mark));
            }
        }
    }

    pub(super) fn into_screen(self, title: Option<String>) -> Screen {
        let mut viewport = vec![Row::default(); self.term.screen_lines()];
        (0..).zip(&mut viewport).for_each(|(number, row)| self.read(number, row));
        let Point { line, column } = self.cursor();
        let visible = self.term.mode().contains(TermMode::SHOW_CURSOR);
        let cursor = Cursor::new(column.0 as u16, line.0 as u16, visible);
        let is_alternate = self.is_alternate();
        let mut history = Vec::from(self.history.rows);
        if let Some(last) = history.last_mut() {
            last.wraps &= !is_alternate;
        }
        Screen { pane: 0, cols: self.term.columns() as u16, history, viewport, cursor, title }
    }

    fn above(&self) -> &History {
        if self.is_alternate() { &self.spill } else { &self.history }
    }
}

/// The most rows that one operation scrolls: a screenful, or two for a wide
/// character that wraps and then finds no room.
fn most_scrolled(rows: usize) -> usize {
    rows.max(2)
}

struct History {
    rows: VecDeque<Row>,
    depth: usize,
    len: usize,
    overflowed: bool,
    /// The row dropped last, for its allocation.
    spare: Row,
}

impl History {
    fn new(depth: usize) -> Self {
        Self { rows: VecDeque::new(), depth, len: 0, overflowed: false, spare: Row::default() }
    }

    fn push(&mut self, cells: &[Cell]) {
        if self.depth == 0 {
            return;
        }
        let weight = |row: &Row| size_of::<Row>() + row.text.capacity();
        let mut row = std::mem::take(&mut self.spare);
        read_cells(cells, 0, &mut row);
        self.len += weight(&row);
        self.rows.push_back(row);
        while self.rows.len() > self.depth || self.len > MAX_HISTORY_LEN {
            self.overflowed |= self.rows.len() <= self.depth;
            self.spare = self.rows.pop_front().unwrap_or_default();
            self.len -= weight(&self.spare);
        }
    }

    fn clear(&mut self) {
        self.rows.clear();
        self.len = 0;
        self.overflowed = false;
    }
}

/// Trims a row that does not wrap, to no fewer than `least` cells.
fn read_cells(cells: &[Cell], least: usize, row: &mut Row) {
    // The emulator leaves a tab character in the first of the cells that it skips.
    let shown = |cell: &Cell| if cell.c == '\t' { ' ' } else { cell.c };
    let is_used = |cell: &Cell| shown(cell) != ' ' || cell.extra.is_some();
    row.wraps = cells.last().is_some_and(|cell| cell.flags.contains(Flags::WRAPLINE));
    let used = match row.wraps {
        true => cells.len(),
        false => cells.iter().rposition(is_used).map_or(0, |last| last + 1).max(least),
    };
    row.text.clear();
    row.text.reserve(used);
    for cell in &cells[..used] {
        if !cell.flags.intersects(Flags::WIDE_CHAR_SPACER | Flags::LEADING_WIDE_CHAR_SPACER) {
            row.text.push(shown(cell));
        }
        if let Some(marks) = cell.zerowidth() {
            row.text.extend(marks);
        }
    }
}

impl Dimensions for Size {
    fn total_lines(&self) -> usize {
        self.rows.into()
    }

    fn screen_lines(&self) -> usize {
        self.rows.into()
    }

    fn columns(&self) -> usize {
        self.cols.into()
    }
}
