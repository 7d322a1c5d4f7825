//! Raw terminal output in, logical lines out.

mod cells;
mod charset;
mod control;
mod doubt;
mod held;
mod parser;
mod scan;
mod terminal;

use core::time::Duration;

use self::held::Taken;
use self::parser::Parser;
use self::terminal::Terminal;
use crate::kind::line_piece;
use crate::line::About;
use crate::{Cause, End, Filter, Joiner, Kind, Line, Lines, Part, Piece, PieceOf};

/// Turns raw terminal output into the logical lines that a screen of some width
/// would show, with no grid.
///
/// It holds the line that the cursor is in. There it applies CR, BS, tabs,
/// erases, inserts and relative moves, and it drops styling. When a stream does
/// what only an emulator can follow, a [`Kind::NeedsEmulator`] piece says so,
/// once for each cause in a line, and the filter carries on.
///
/// See the [crate's docs](crate) for a whole loop.
#[derive(Clone, Debug)]
pub struct Unwrapper {
    parser: Parser,
    terminal: Terminal,
    /// How many of the joiner's finished lines have been given out.
    given: usize,
    /// Where [`Self::unfinished`] joins the held rows.
    preview: Joiner,
}

/// The piece to give out next.
enum Ready {
    /// A line that never needed the joiner.
    Direct(Taken, About),
    Notice(Cause),
    Queued,
}

impl Unwrapper {
    /// The most cells of a line that can still be edited. When a line passes
    /// this or [`MAX_HELD_ROWS`](Self::MAX_HELD_ROWS), its rows so far are final.
    pub const MAX_HELD_CELLS: usize = 1 << 16;
    /// The most rows of a line that can still be edited.
    pub const MAX_HELD_ROWS: usize = 1024;
    /// The tallest screen assumed. It limits a move down, and the rows that
    /// count as unreliable after a move up or an absolute one.
    pub const MAX_SCREEN_ROWS: usize = 256;
    /// The highest count of a repeat (`CSI n b`), unless the screen is wider.
    pub const MAX_REPEAT: usize = 1024;
    /// The most combining marks kept on one character.
    pub const MAX_MARKS_PER_CELL: usize = 30;
    /// The most combining marks written to the rows held at one time.
    pub const MAX_HELD_MARKS: usize = 1 << 18;

    /// A filter for a screen `cols` cells wide. 0 counts as 1.
    pub fn new(cols: u16) -> Self {
        Self {
            parser: Parser::default(),
            terminal: Terminal::new(cols),
            given: 0,
            preview: Joiner::new(cols),
        }
    }

    /// Sets the most bytes in a line, as [`Joiner::with_line_cap`] does.
    #[must_use]
    pub fn with_line_cap(mut self, bytes: usize) -> Self {
        self.terminal.joiner = self.terminal.joiner.with_line_cap(bytes);
        self
    }

    /// Joins a line that fills its last row to the next, for programs that
    /// break long words such as URLs themselves. See [`Joiner::with_guessing`].
    #[must_use]
    pub fn with_guessing(mut self, guessing: bool) -> Self {
        self.terminal.joiner = self.terminal.joiner.with_guessing(guessing);
        self.terminal.guessing = guessing;
        self
    }

    /// Makes an LF without a CR keep its column, as a terminal does. By default
    /// it returns to the first column, which suits logs and pipes as well.
    #[must_use]
    pub fn with_strict_line_feed(mut self, strict: bool) -> Self {
        self.terminal.strict_line_feed = strict;
        self
    }

    /// Resizes the screen. The held line is wrapped anew, and the cursor stays
    /// on its character.
    pub fn set_cols(&mut self, cols: u16) {
        self.terminal.resize(cols);
    }

    /// What has been written but not given out, such as a prompt. This is one
    /// line or none, unless an erase cut the held line in two or a guess waits.
    /// It costs time in proportion to that text.
    pub fn unfinished(&mut self) -> Lines<'_> {
        self.terminal.preview(&mut self.preview);
        self.preview.queued_lines()
    }

    #[inline]
    fn has_waiting(&self) -> bool {
        self.terminal.doubt.has_notice() || self.terminal.joiner.queued() > 0
    }

    fn waiting(&mut self) -> Option<Ready> {
        if let Some(cause) = self.terminal.doubt.take_notice() {
            return Some(Ready::Notice(cause));
        }
        if self.given < self.terminal.joiner.queued() {
            return Some(Ready::Queued);
        }
        self.terminal.joiner.forget_finished();
        self.given = 0;
        None
    }

    #[inline]
    fn advance(&mut self, input: &mut &[u8]) -> Option<Ready> {
        loop {
            if self.has_waiting()
                && let Some(ready) = self.waiting()
            {
                return Some(ready);
            }
            if self.parser.is_idle() {
                self.terminal.take_plain(input);
                let after_newline = match **input {
                    [b'\r', b'\n', ref rest @ ..] => Some(rest),
                    [b'\n', ref rest @ ..] if !self.terminal.strict_line_feed => Some(rest),
                    _ => None,
                };
                if let Some(rest) = after_newline
                    && let Some((taken, about)) = self.terminal.take_line()
                {
                    *input = rest;
                    return Some(Ready::Direct(taken, about));
                }
                if input.first() >= Some(&0x80) && self.terminal.take_multibyte(input) {
                    continue;
                }
            }
            if input.is_empty() {
                return None;
            }
            self.parser.step(input, &mut self.terminal);
        }
    }

    #[inline]
    fn give(&mut self, ready: Ready) -> Option<PieceOf<'_, Self>> {
        match ready {
            Ready::Direct(taken, about) => {
                let (output, line) = self.terminal.held.taken(taken, about);
                Some(line_piece(line, output))
            }
            Ready::Notice(cause) => {
                Some(Piece::new(Kind::NeedsEmulator(cause), Part::Whole).with_detail(None))
            }
            Ready::Queued => {
                self.given += 1;
                self.terminal.joiner.queued_piece(self.given - 1)
            }
        }
    }
}

impl Filter for Unwrapper {
    type Kind = Kind;
    /// The line, unless the piece is a notice.
    type Detail<'a> = Option<Line<'a>>;

    #[inline]
    fn next<'a, 'i: 'a>(
        &'a mut self,
        input: &mut &'i [u8],
        _now: Duration,
    ) -> Option<PieceOf<'a, Self>> {
        let ready = self.advance(input)?;
        self.give(ready)
    }

    fn deadline(&self) -> Option<Duration> {
        None
    }

    fn expire(&mut self, _now: Duration) -> Option<PieceOf<'_, Self>> {
        None
    }

    fn finish(&mut self) -> Option<PieceOf<'_, Self>> {
        let ready = self.waiting().or_else(|| {
            self.parser.finish(&mut self.terminal);
            self.terminal.flush(End::Open);
            self.terminal.joiner.end_screen();
            self.waiting()
        });
        if ready.is_none() {
            self.terminal.restart();
        }
        self.give(ready?)
    }

    fn reset(&mut self) {
        self.parser = Parser::default();
        self.terminal.restart();
        self.terminal.joiner.reset();
        self.given = 0;
    }
}
