//! Moves in the held line, and hands rows on once they are final.

use alloc::string::String;

use ttysieve_scan::decode::Charsets;

use super::Unwrapper;
use super::held::Held;
use super::ready::{Finished, Ready};
use super::reliability::Reliability;
use crate::{Cause, End, Joiner, Row, Wrap};

/// A move down does not scroll, so a screen bounds the blank rows that such moves
/// pass. Each line that the cursor leaves allows this many more.
const SPARE_ROWS_PER_LINE: usize = 2;

#[derive(Clone, Debug)]
pub(super) struct Terminal {
    pub(super) held: Held,
    /// Takes rows that can no longer change, and counts all rows.
    pub(super) joiner: Joiner,
    /// Its pieces come before any lines in the joiner.
    pub(super) ready: Ready,
    pub(super) reliability: Reliability,
    pub(super) modes: Modes,
    pub(super) guessing: bool,
    pub(super) strict_line_feed: bool,
    /// These bytes start with the last character printed, or with NUL.
    pub(super) last_printed: [u8; 4],
    /// A saved cursor, while its row is still held.
    pub(super) saved: Option<(usize, usize)>,
    /// The screen row of the first held row, if an absolute move gave it.
    screen_row: Option<usize>,
    /// How many more blank rows the moves down may pass, before any limit.
    spare_rows: u64,
    /// Whether the cursor has just come back over a shell's padding.
    pub(super) follows_padding: bool,
    pub(super) scratch: String,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Modes {
    pub(super) inserts: bool,
    pub(super) no_autowrap: bool,
    pub(super) moved_tab_stops: bool,
    /// Bracketed paste, which shells have on only while a line is typed.
    pub(super) is_editing: bool,
    pub(super) charsets: Charsets,
    /// Whether the line-drawing set is in use, or `ESC ( B`, which runs skip, would end it.
    pub(super) may_draw_lines: bool,
    pub(super) saved_charsets: Charsets,
}

impl Terminal {
    pub(super) fn new(cols: u16) -> Self {
        Self {
            held: Held::new(cols.max(1).into()),
            joiner: Joiner::new(cols),
            ready: Ready::default(),
            reliability: Reliability::default(),
            modes: Modes::default(),
            guessing: false,
            strict_line_feed: false,
            last_printed: [0; 4],
            saved: None,
            screen_row: None,
            spare_rows: Unwrapper::MAX_SCREEN_ROWS as u64,
            follows_padding: false,
            scratch: String::new(),
        }
    }

    /// Forgets the stream, but not the lines in the joiner.
    pub(super) fn restart(&mut self) {
        self.start_afresh(0);
        (self.held.col, self.spare_rows) = (0, Unwrapper::MAX_SCREEN_ROWS as u64);
        (self.reliability, self.modes, self.last_printed) = Default::default();
    }

    pub(super) fn resize(&mut self, cols: u16) {
        if usize::from(cols.max(1)) != self.held.cols {
            self.held.resize(cols.max(1).into());
            self.joiner.set_cols(cols);
            self.follows_padding = false;
            (self.saved, self.screen_row) = (None, None);
        }
    }

    /// Whether a notice or a line waits to be given out.
    #[inline]
    pub(super) fn has_piece(&self) -> bool {
        !self.ready.is_empty() || self.joiner.queued() > 0
    }

    /// Whether what waits must go out before more input is taken. A line in the joiner
    /// must, or later pieces would overtake it.
    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.ready.is_full() | self.held.text.is_full_of_taken() | (self.joiner.queued() > 0)
    }

    /// Reports `cause`, unless the held line has met it before.
    #[inline]
    pub(super) fn raise(&mut self, cause: Cause) {
        if self.reliability.meet(cause) {
            self.ready.push_notice(cause);
        }
    }

    /// Does what CR and LF do.
    pub(super) fn new_line(&mut self) {
        self.move_down(1);
        self.held.col = 0;
    }

    /// The same, while the cursor is in the last row of text. Returns whether the line
    /// skipped the joiner.
    #[inline(always)]
    pub(super) fn new_line_in_text(&mut self) -> bool {
        if !self.would_pass_joiner() {
            self.new_line();
            return false;
        }
        let rows = self.give_directly(End::Newline);
        self.start_afresh(rows);
        self.held.col = 0;
        true
    }

    /// Moves down `count` rows. Past the held rows, that ends the line.
    pub(super) fn move_down(&mut self, count: usize) {
        (self.held.col, self.follows_padding) = (self.held.cell_col(), false);
        let below = self.held.rows() - 1 - self.held.row;
        self.held.row += count.min(below);
        let Some(wanted) = count.checked_sub(below + 1) else { return };
        let spare = self.spare_rows.min(Unwrapper::MAX_SCREEN_ROWS as u64 - 1) as usize;
        if wanted > spare {
            self.raise(Cause::Limit);
        }
        let (rows, blank) = (self.held.rows(), wanted.min(spare));
        if self.can_give_directly() {
            self.give_directly(End::Newline);
            self.start_afresh(rows);
            let (row, unreliable) =
                (self.joiner.open.start.row, self.reliability.unreliable_rows());
            self.ready.push_blank(row, blank, unreliable);
            self.joiner.pass_line(blank);
            self.reliability.pass(blank);
        } else {
            for rows in core::iter::once(rows).chain(core::iter::repeat_n(1, blank)) {
                self.hand_on(rows);
                self.start_afresh(rows);
            }
        }
        self.spare_rows = (spare - blank + SPARE_ROWS_PER_LINE) as u64;
    }

    pub(super) fn move_up(&mut self, count: usize) {
        (self.held.col, self.follows_padding) = (self.held.cell_col(), false);
        match count.checked_sub(self.held.row) {
            None | Some(0) => self.held.row -= count,
            Some(above) => {
                let rows = self.held.rows();
                self.abandon(Cause::MoveAbove);
                self.reliability.overlay(above + rows);
            }
        }
    }

    /// Goes to a row of the screen. Only its number can tell if it is held.
    #[inline(always)]
    pub(super) fn move_to(&mut self, screen_row: usize, col: usize) {
        self.follows_padding = false;
        match self.screen_row.and_then(|top| screen_row.checked_sub(top)) {
            Some(row) if row < self.held.rows() => self.held.row = row,
            _ => {
                self.abandon_inline(Cause::AbsoluteMove);
                self.screen_row = Some(screen_row);
            }
        }
        self.reliability.overlay(Unwrapper::MAX_SCREEN_ROWS);
        self.held.col = col.min(self.held.cols - 1);
    }

    /// Gives out what is held, since the cursor has gone where this filter
    /// cannot follow, and starts a line for what comes next.
    pub(super) fn abandon(&mut self, cause: Cause) {
        self.abandon_inline(cause);
    }

    #[inline(always)]
    fn abandon_inline(&mut self, cause: Cause) {
        self.raise(cause);
        self.flush(End::Unknown);
        // The new line is marked too, with no second notice.
        self.reliability.meet(cause);
        self.held.col = self.held.cell_col();
    }

    /// Gives out what is held, if it shows anything.
    #[inline(always)]
    pub(super) fn flush(&mut self, end: End) {
        let held = &self.held;
        if held.text.len == 0 && held.is_in_last_text_row() && !self.joiner.is_open() {
            // The cursor only passed through.
        } else if end == End::Unknown && self.can_give_directly() {
            self.give_directly(end);
        } else {
            let Self { held, joiner, scratch, reliability, .. } = self;
            join_all(held, joiner, scratch, end, reliability.is_reliable());
        }
        self.start_afresh(0);
    }

    /// Joins the held rows in `joiner`, and leaves them held.
    pub(super) fn preview(&mut self, joiner: &mut Joiner) {
        joiner.copy_open(&self.joiner);
        join_all(&self.held, joiner, &mut self.scratch, End::Open, self.reliability.is_reliable());
    }

    /// Whether the held text can skip the joiner and come out the same.
    #[inline(always)]
    fn can_give_directly(&self) -> bool {
        self.held.is_in_last_text_row() && self.would_pass_joiner()
    }

    #[inline(always)]
    fn would_pass_joiner(&self) -> bool {
        self.joiner.would_pass(self.held.text.len, self.held.text.seams.len())
    }

    /// Returns the line's rows. One that was abandoned blank does not go out.
    #[inline(always)]
    fn give_directly(&mut self, end: End) -> usize {
        let (text, open) = (&mut self.held.text, &self.joiner.open);
        let seams = text.seams.len();
        text.trim();
        if text.len > 0 || end == End::Newline {
            if seams > 0 {
                self.ready.push_seams(&mut text.seams, text.len);
            }
            let (start, len) = text.take();
            let (row, may_lack_start) = (open.start.row, open.may_lack_start);
            let reliable = self.reliability.is_reliable();
            let line =
                Finished { start, len, seams: seams as u32, row, end, may_lack_start, reliable };
            self.ready.push_line(line);
            self.joiner.pass_line(seams + 1);
        }
        seams + 1
    }

    pub(super) fn wrap(&mut self) {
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
    #[inline]
    pub(super) fn release_lines_above(&mut self) {
        if self.held.has_end_above() {
            let rows = self.held.rows_ended_above();
            self.follows_padding = false;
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
            self.joiner.enqueue(row, self.reliability.is_reliable());
        }
    }

    #[inline]
    fn start_afresh(&mut self, rows_passed: usize) {
        self.spare_rows += SPARE_ROWS_PER_LINE as u64;
        self.follows_padding = false;
        self.held.clear();
        self.reliability.pass(rows_passed);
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
#[inline(never)]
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
