//! Writes and moves in the held line, and hands rows on once they are final.

use alloc::string::String;

use super::Unwrapper;
use super::charset::Charsets;
use super::doubt::Doubt;
use super::held::{Held, Taken};
use crate::line::About;
use crate::width::cells_of;
use crate::{Cause, End, Joiner, Row, Wrap};

#[derive(Clone, Debug)]
pub(super) struct Terminal {
    pub(super) held: Held,
    /// Takes rows that can no longer change, and counts all rows.
    pub(super) joiner: Joiner,
    pub(super) doubt: Doubt,
    pub(super) modes: Modes,
    pub(super) guessing: bool,
    pub(super) strict_line_feed: bool,
    /// What a repeat repeats.
    pub(super) last_printed: Option<char>,
    /// A saved cursor, while its row is still held.
    pub(super) saved: Option<(usize, usize)>,
    /// The screen row of the first held row, if an absolute move gave it.
    screen_row: Option<usize>,
    scratch: String,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Modes {
    pub(super) inserts: bool,
    pub(super) no_autowrap: bool,
    pub(super) moved_tab_stops: bool,
    pub(super) charsets: Charsets,
    pub(super) saved_charsets: [bool; 2],
}

impl Terminal {
    pub(super) fn new(cols: u16) -> Self {
        Self {
            held: Held::new(cols.max(1).into()),
            joiner: Joiner::new(cols),
            doubt: Doubt::default(),
            modes: Modes::default(),
            guessing: false,
            strict_line_feed: false,
            last_printed: None,
            saved: None,
            screen_row: None,
            scratch: String::new(),
        }
    }

    /// Forgets the stream, but not the lines in the joiner.
    pub(super) fn restart(&mut self) {
        self.start_afresh(0);
        self.held.col = 0;
        (self.doubt, self.modes, self.last_printed) = Default::default();
    }

    pub(super) fn resize(&mut self, cols: u16) {
        if usize::from(cols.max(1)) != self.held.cols {
            self.held.resize(cols.max(1).into());
            self.joiner.set_cols(cols);
            (self.saved, self.screen_row) = (None, None);
        }
    }

    /// Takes a run of plain text and styling, unless a mode makes it less plain.
    #[inline]
    pub(super) fn take_plain(&mut self, input: &mut &[u8]) {
        let Modes { inserts, no_autowrap, charsets, .. } = self.modes;
        if !inserts & !no_autowrap & charsets.is_ascii()
            && let Some(last) = self.held.take_plain(input)
        {
            self.last_printed = Some(last.into());
        }
    }

    /// Takes a run of characters other than ASCII. Returns whether there was one.
    pub(super) fn take_multibyte(&mut self, input: &mut &[u8]) -> bool {
        let last = self.held.take_multibyte(input);
        self.last_printed = last.or(self.last_printed);
        last.is_some()
    }

    /// Does what CR and LF would, if the line can go out as it is held.
    #[inline]
    pub(super) fn take_line(&mut self) -> Option<(Taken, About)> {
        self.held.takeable().filter(|&(len, seams)| self.joiner.would_pass(len, seams))?;
        let about =
            About { end: End::Newline, reliable: self.doubt.is_reliable(), ..self.joiner.open };
        let taken = self.held.take();
        self.joiner.start_line(taken.seams + 1);
        self.doubt.pass(taken.seams + 1);
        (self.saved, self.screen_row) = (None, None);
        Some((taken, about))
    }

    pub(super) fn print(&mut self, c: char) {
        self.last_printed = Some(c);
        let c = self.modes.charsets.map(c);
        let (width, cols) = (cells_of(c).min(self.held.cols), self.held.cols);
        if width == 0 {
            if !c.is_control() && !self.held.add_mark(c) {
                self.doubt.raise(Cause::Limit);
            }
            return;
        }
        if self.held.col + width > cols {
            if !self.modes.no_autowrap {
                self.wrap();
            } else if width == 1 {
                self.held.col = cols - 1;
            } else {
                self.held.col = cols;
                return;
            }
        }
        self.release_lines_above();
        if self.modes.inserts {
            self.held.insert(width);
        }
        self.held.put(c, width);
    }

    /// Moves down `count` rows. Past the held rows, that ends the line.
    pub(super) fn move_down(&mut self, count: usize) {
        self.held.col = self.held.cell_col();
        let below = self.held.rows() - 1 - self.held.row;
        self.held.row += count.min(below);
        if count.saturating_sub(below) > Unwrapper::MAX_SCREEN_ROWS {
            self.doubt.raise(Cause::Limit);
        }
        for _ in 0..count.saturating_sub(below).min(Unwrapper::MAX_SCREEN_ROWS) {
            let rows = self.held.rows();
            self.hand_on(rows);
            self.start_afresh(rows);
        }
    }

    pub(super) fn move_up(&mut self, count: usize) {
        self.held.col = self.held.cell_col();
        match count.checked_sub(self.held.row) {
            None | Some(0) => self.held.row -= count,
            Some(above) => {
                let rows = self.held.rows();
                self.abandon(Cause::MoveAbove);
                self.doubt.overlay(above + rows);
            }
        }
    }

    /// Goes to a row of the screen. Only its number can tell if it is held.
    pub(super) fn move_to(&mut self, screen_row: usize, col: usize) {
        match self.screen_row.and_then(|top| screen_row.checked_sub(top)) {
            Some(row) if row < self.held.rows() => self.held.row = row,
            _ => {
                self.abandon(Cause::AbsoluteMove);
                self.screen_row = Some(screen_row);
            }
        }
        self.doubt.overlay(Unwrapper::MAX_SCREEN_ROWS);
        self.held.col = col.min(self.held.cols - 1);
    }

    /// Gives out what is held, since the cursor has gone where this filter
    /// cannot follow, and starts a line for what comes next.
    pub(super) fn abandon(&mut self, cause: Cause) {
        self.doubt.raise(cause);
        self.flush(End::Unknown);
        self.doubt.carry_over(cause);
        self.held.col = self.held.cell_col();
    }

    /// Gives out what is held, if it shows anything.
    pub(super) fn flush(&mut self, end: End) {
        let Self { held, joiner, scratch, doubt, .. } = self;
        join_all(held, joiner, scratch, end, doubt.is_reliable());
        self.start_afresh(0);
    }

    /// Joins the held rows in `joiner`, and leaves them held.
    pub(super) fn preview(&mut self, joiner: &mut Joiner) {
        joiner.copy_open(&self.joiner);
        join_all(&self.held, joiner, &mut self.scratch, End::Open, self.doubt.is_reliable());
    }

    /// A line editor has accepted its line. If that shrank, the command's output
    /// starts in a row that the line once wrapped into, and must not join it.
    pub(super) fn leave_editor(&mut self) {
        let held = &mut self.held;
        if held.row > 0 && held.col == 0 && held.is_blank(held.row) {
            held.end_row(held.row - 1);
            self.release_lines_above();
        }
    }

    fn wrap(&mut self) {
        self.held.leave_spacer();
        let is_full = self.held.is_full();
        self.held.wrap();
        if is_full {
            self.hand_on(self.held.row);
            self.held.clear();
            (self.saved, self.screen_row) = (None, None);
        }
    }

    /// An erase can cut the held line in two. The upper part stays until text is
    /// written below it, since an editor often only looks there and comes back.
    fn release_lines_above(&mut self) {
        let rows = self.held.rows_ended_above();
        if rows > 0 {
            self.hand_on(rows);
            self.held.drop_above(rows);
            self.saved = self.saved.and_then(|(row, col)| Some((row.checked_sub(rows)?, col)));
            self.screen_row = self.screen_row.map(|top| top + rows);
        }
    }

    /// Gives the first `rows` held rows to the joiner.
    fn hand_on(&mut self, rows: usize) {
        let ends = if self.guessing { Wrap::Unknown } else { Wrap::Ends };
        for row in 0..rows {
            let row = held_row(&self.held, row, ends, &mut self.scratch);
            self.joiner.enqueue(row, self.doubt.is_reliable());
        }
    }

    fn start_afresh(&mut self, rows_passed: usize) {
        self.held.clear();
        self.doubt.pass(rows_passed);
        (self.saved, self.screen_row) = (None, None);
    }
}

fn held_row<'a>(held: &'a Held, row: usize, ends: Wrap, scratch: &'a mut String) -> Row<'a> {
    let text = held.render(row, scratch);
    match held.wraps(row) {
        true => Row::exact(text, Wrap::Continues),
        false => Row::exact(text.trim_end_matches(' '), ends),
    }
}

/// Gives `joiner` the lines above the cursor and all others that show anything,
/// and finishes the last.
fn join_all(held: &Held, joiner: &mut Joiner, scratch: &mut String, end: End, reliable: bool) {
    let ended = held.rows_ended_above();
    let in_use = held.rows_in_use();
    // The cursor's row counts, blank or not, if a line that shows text wraps into it.
    let rows = if in_use > ended { in_use.max(held.row + 1) } else { ended };
    for row in 0..rows {
        let last = row + 1 == rows && rows > ended;
        let row = held_row(held, row, Wrap::Ends, scratch);
        if last {
            joiner.enqueue_last(row.text.trim_end_matches(' '), end, reliable);
        } else {
            joiner.enqueue(row, reliable);
        }
    }
    if joiner.is_open() {
        joiner.close_open();
    } else if end == End::Open && rows > held.row {
        joiner.note_cursor(joiner.open.start.row.saturating_sub(rows - held.row), held.col);
    }
}
