//! Raw terminal output, painted by `alacritty_terminal`.

mod answers;
mod grid;
mod guard;
mod terminal;
#[cfg(test)]
mod tests;
mod watch;

use std::time::Duration;

use alacritty_terminal::vte::ansi::{Processor, Timeout};

use super::search::{Found, Search};
use super::{Screen, Size};
use grid::Grid;
pub(crate) use grid::MAX_HISTORY_LEN;
use guard::Guard;
use terminal::Terminal;
use watch::Watch;

/// The most bytes that the parser gets at once. Its time on invalid UTF-8 is
/// quadratic in this, and a caller can look at the clock after each slice.
pub(crate) const SLICE_LEN: usize = 256;

pub(crate) struct Emulator {
    guard: Guard,
    parser: Processor<NeverHold>,
    terminal: Terminal,
}

impl Emulator {
    /// Keeps the last `depth` rows that scroll off.
    pub(crate) fn new(size: Size, depth: usize) -> Self {
        Self::around(size, Terminal::new(Grid::new(size, depth), None))
    }

    /// Searches all text that is drawn, however soon it is gone again.
    pub(crate) fn watching(size: Size, search: Search) -> Self {
        let grid = Grid::new(size, watch::depth(size));
        Self::around(size, Terminal::new(grid, Some(Watch::new(search))))
    }

    fn around(size: Size, terminal: Terminal) -> Self {
        Self {
            guard: Guard::new(size.cols.into(), size.rows.into()),
            parser: Processor::new(),
            terminal,
        }
    }

    pub(crate) fn feed(&mut self, bytes: &[u8]) {
        for slice in bytes.chunks(SLICE_LEN) {
            self.parser.advance(&mut self.terminal, self.guard.pass(slice));
        }
    }

    /// Searches the screen as it stands, with its unfinished line. For when the
    /// stream pauses or ends.
    pub(crate) fn look(&mut self) {
        self.terminal.look_at_all();
    }

    /// The first match so far.
    pub(crate) fn found(&self) -> Option<&Found> {
        self.terminal.found()
    }

    /// What a terminal would have sent back to the program since the last call.
    pub(crate) fn take_answers(&mut self) -> Vec<u8> {
        self.terminal.grid().answers().take()
    }

    /// Whether history within the depth asked for was dropped, being over
    /// [`MAX_HISTORY_LEN`].
    pub(crate) fn overflowed(&self) -> bool {
        self.terminal.grid().overflowed()
    }

    pub(crate) fn into_screen(self) -> Screen {
        self.terminal.into_screen()
    }
}

/// Paints a synchronized update as it arrives. Held back, one that never ends
/// would hide all that follows it.
#[derive(Default)]
struct NeverHold;

impl Timeout for NeverHold {
    fn set_timeout(&mut self, _: Duration) {}

    fn clear_timeout(&mut self) {}

    fn pending_timeout(&self) -> bool {
        false
    }
}
