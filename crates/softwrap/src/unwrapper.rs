//! Raw terminal output in, logical lines out.

mod block;
mod bulk;
mod cells;
mod control;
mod held;
mod print;
mod ready;
mod reliability;
mod run;
mod shell;
mod terminal;
mod text;
mod widths;

use core::time::Duration;

use ttysieve_scan::utf8::{Decoder, Step};
use ttysieve_scan::{ESC, Kernel, Task, Token, Tokenizer, Vectors};

use self::terminal::Terminal;
use crate::{End, Filter, Joiner, Kind, Line, Lines, PieceOf, WidthRule};

/// Fewer bytes than this, such as the echo of a key, are not worth a block.
const FEW: usize = 4;

/// Turns raw terminal output into the logical lines that a screen of some width
/// would show, with no grid.
///
/// It holds the line that the cursor is in. There it applies CR, BS, tabs,
/// erases, inserts and relative moves, and it drops styling. When a stream does
/// what only an emulator can follow, a [`Kind::NeedsEmulator`] piece says so,
/// once for each cause in a line, and the filter carries on.
///
/// A tab becomes spaces, and invalid UTF-8 becomes U+FFFD. A stray byte from 0x80 to 0x9F is an
/// 8-bit control, and is dropped. A move down does not scroll, so such moves may pass 255 blank
/// rows, and then two more for each line that the cursor leaves.
///
/// See the [crate's docs](crate) for a whole loop.
///
/// # Shells
///
/// After output with no final newline, zsh, fish, yash and elvish write a mark and a row's worth
/// of spaces, which wraps, and return to draw the prompt. The prompt is then a line of its own.
/// The filter sees this where a wrapped line ends in half a row of spaces or more, a CR follows,
/// and the start of that row is written or erased, unless bracketed paste is on.
///
/// When a shell turns bracketed paste off at the start of a blank row, the line above has ended,
/// so output does not join a command that was edited down by a row. A shell that pads a row with
/// a real space before a wide character leaves that space in the line.
///
/// # Where terminals disagree
///
/// The tests compare the filter with alacritty_terminal, from which it differs in these ways:
///
/// - A tab at the margin does not wrap. A line feed or a back tab there cancels the wrap.
/// - Erasing below from the margin spares the last character, as erasing in the line does.
/// - A row stops wrapping only when its last cell is erased, not overwritten or shifted.
/// - An edit that cuts a wide character blanks both halves.
/// - A combining mark at the start of a row is dropped.
/// - Deleting more characters than the row has left spares those before the cursor.
#[derive(Clone, Debug)]
pub struct Unwrapper {
    vectors: Vectors,
    tokenizer: Tokenizer,
    decoder: Decoder,
    terminal: Terminal,
    /// How many of the joiner's finished lines have been given out.
    given: usize,
    /// Where [`Self::unfinished`] joins the held rows.
    preview: Joiner,
}

impl Unwrapper {
    /// The most cells of a line that can still be edited. When a line passes
    /// this or [`MAX_HELD_ROWS`](Self::MAX_HELD_ROWS), its rows so far are final.
    pub const MAX_HELD_CELLS: usize = 1 << 16;
    /// The most rows of a line that can still be edited.
    pub const MAX_HELD_ROWS: usize = 1024;
    /// The tallest screen assumed. It limits the blank rows that moves down pass,
    /// and the rows that count as unreliable after a move up or an absolute one.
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
            vectors: Vectors::detect(),
            tokenizer: Tokenizer::new(),
            decoder: Decoder::new(),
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

    /// Sets how characters are measured. The default is per code point. The wrong
    /// rule misplaces seams, and text that is written after a move to a column.
    #[must_use]
    pub fn with_width_rule(mut self, rule: WidthRule) -> Self {
        self.terminal.joiner = self.terminal.joiner.with_width_rule(rule);
        self.terminal.held.set_rule(rule);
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

    /// Not inlined, or every crate that uses the filter would compile its loop for each kernel.
    #[inline(never)]
    fn advance(&mut self, input: &mut &[u8]) {
        self.vectors.run(Advance { filter: self, input });
    }

    /// Drops the pieces if all have been given out, and returns whether none is left.
    #[inline(always)]
    fn forget_given(&mut self) -> bool {
        let Terminal { ready, held, joiner, .. } = &mut self.terminal;
        if !ready.is_empty() || self.given < joiner.queued() {
            return false;
        }
        ready.clear();
        held.text.forget_taken();
        joiner.forget_finished();
        self.given = 0;
        true
    }

    /// Takes a byte of `input`, or one token of an unfinished sequence or string, and counts what it took.
    #[inline(never)]
    fn step(&mut self, input: &[u8]) -> usize {
        let terminal = &mut self.terminal;
        if !self.tokenizer.is_idle() {
            let mut rest = input;
            match self.tokenizer.next(&mut rest) {
                Some(Token::Control(byte)) => terminal.control(byte),
                Some(Token::Escape { intermediate, final_byte }) => {
                    terminal.escape(intermediate, final_byte);
                }
                Some(Token::Csi(csi)) => terminal.csi(csi),
                _ => {}
            }
            return input.len() - rest.len();
        }
        match self.decoder.push(input[0]) {
            Step::Char(c) if c == ESC.into() => self.tokenizer.pass(&[ESC]),
            Step::Char(c @ ..' ') => terminal.control(c as u8),
            Step::Char(c) => terminal.character(c),
            Step::Pending => {}
            // An 8-bit control, which a terminal in UTF-8 mode ignores.
            Step::Invalid if input[0] < 0xa0 => {}
            Step::Invalid => terminal.character(char::REPLACEMENT_CHARACTER),
            Step::Interrupted => {
                terminal.character(char::REPLACEMENT_CHARACTER);
                return 0;
            }
        }
        1
    }

    #[inline(always)]
    fn give(&mut self) -> Option<PieceOf<'_, Self>> {
        let Terminal { ready, held, joiner, .. } = &mut self.terminal;
        if !ready.is_empty() {
            return Some(ready.next(&held.text, &joiner.open));
        }
        let piece = joiner.queued_piece(self.given)?;
        self.given += 1;
        Some(piece)
    }
}

/// Takes from `input` until pieces must go out.
struct Advance<'a, 'i> {
    filter: &'a mut Unwrapper,
    input: &'a mut &'i [u8],
}

impl Task for Advance<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run(self, kernel: impl Kernel) {
        let (filter, mut input) = (self.filter, *self.input);
        if !filter.forget_given() {
            return;
        }
        while !input.is_empty() {
            if input.len() >= FEW && filter.tokenizer.is_idle() && filter.decoder.is_idle() {
                input = bulk::follow(kernel, &mut filter.terminal, input);
                if input.is_empty() || filter.terminal.is_full() {
                    break;
                }
            }
            input = &input[filter.step(input)..];
            if filter.terminal.is_full() {
                break;
            }
        }
        *self.input = input;
    }
}

impl Filter for Unwrapper {
    type Kind = Kind;
    /// The line, unless the piece is a notice.
    type Detail<'a> = Option<Line<'a>>;

    #[inline(always)]
    fn next<'a, 'i: 'a>(
        &'a mut self,
        input: &mut &'i [u8],
        _now: Duration,
    ) -> Option<PieceOf<'a, Self>> {
        if self.terminal.ready.is_empty() {
            if input.is_empty() && self.terminal.joiner.queued() == 0 {
                return None;
            }
            self.advance(input);
        }
        self.give()
    }

    fn deadline(&self) -> Option<Duration> {
        None
    }

    fn expire(&mut self, _now: Duration) -> Option<PieceOf<'_, Self>> {
        None
    }

    fn finish(&mut self) -> Option<PieceOf<'_, Self>> {
        if self.forget_given() {
            self.tokenizer.reset();
            if !core::mem::take(&mut self.decoder).is_idle() {
                self.terminal.character(char::REPLACEMENT_CHARACTER);
            }
            self.terminal.flush(End::Open);
            self.terminal.joiner.end_screen();
        }
        if !self.terminal.has_piece() {
            self.terminal.restart();
        }
        self.give()
    }

    fn reset(&mut self) {
        self.tokenizer.reset();
        self.decoder = Decoder::new();
        self.terminal.ready.clear();
        self.terminal.restart();
        self.terminal.joiner.reset();
        self.given = 0;
    }
}
