//! The emulator as its users see it.

use std::fmt;

use ttysieve_softwrap::{Cursor, Snapshot};

use crate::parser::Parser;
use crate::searcher::Searcher;
use crate::terminal::{BareLineFeed, Terminal};
use crate::{Found, Search, Size};

/// A screen, painted from a program's output.
///
/// The result is the same however the output is split. It answers no queries, and paints a
/// synchronized update as it arrives, since one that never ends would hide all that follows.
///
/// It puts off work that later output may make needless, so reading it takes `&mut self`.
pub struct Emulator {
    parser: Parser,
    terminal: Terminal,
}

impl Emulator {
    /// The most memory that the rows of history take, in bytes.
    pub const MAX_HISTORY_LEN: usize = 64 << 20;

    /// A blank screen that keeps no history.
    pub fn new(size: Size) -> Self {
        Self { parser: Parser::default(), terminal: Terminal::new(size) }
    }

    /// Keeps at least the last `rows` rows that scroll off, within [`Self::MAX_HISTORY_LEN`].
    #[must_use]
    pub fn with_history(mut self, rows: usize) -> Self {
        self.terminal.shows_history |= rows > 0;
        self.terminal.grid.deepen_history(rows);
        self
    }

    /// Searches all text that is drawn, however soon it is gone again. That needs some history,
    /// which it keeps.
    ///
    /// Text is searched as it stands when the cursor leaves its row or turns back, and before it
    /// is erased. So a row that is half overwritten is not searched, and the cursor's own line
    /// waits for a [`look`](Self::look).
    #[must_use]
    pub fn with_search(mut self, search: Search) -> Self {
        self.terminal.set_searcher(Searcher::new(search));
        self
    }

    /// Whether the output may be a log that went through no terminal, and so has no CR before
    /// each LF. It is taken for one if a line ends that way before any sequence places the cursor
    /// or moves it to another row. LF then also returns, except on the alternate screen and with
    /// a scroll region.
    #[must_use]
    pub fn with_log_detection(mut self, detects: bool) -> Self {
        self.terminal.bare_line_feed =
            if detects { BareLineFeed::Undecided } else { BareLineFeed::KeepsColumn };
        self
    }

    /// Paints the next part of the output.
    pub fn feed(&mut self, bytes: &[u8]) {
        self.parser.feed(bytes, &mut self.terminal);
    }

    /// Changes the size, and wraps the main screen's lines anew. History stays as it was painted.
    pub fn resize(&mut self, size: Size) {
        if size != self.terminal.grid.size() {
            self.painted().resize(size);
        }
    }

    /// Where the cursor is.
    pub fn cursor(&mut self) -> Cursor {
        self.painted().grid.shown_cursor()
    }

    /// The first match of the search so far.
    pub fn found(&mut self) -> Option<&Found> {
        self.terminal.found()
    }

    /// As [`found`](Self::found), after searching the whole screen as it stands. Call it when the
    /// output pauses or ends, to find a prompt that has no newline.
    pub fn look(&mut self) -> Option<&Found> {
        self.painted().look_at_all();
        self.found()
    }

    /// Whether rows that [`with_history`](Self::with_history) asked for were dropped, being over
    /// [`Self::MAX_HISTORY_LEN`].
    pub fn has_lost_history(&self) -> bool {
        self.terminal.grid.has_lost_history()
    }

    /// The rows of history and of the viewport, with their wraps, the cursor and the title.
    pub fn snapshot(&mut self) -> Snapshot {
        self.painted().snapshot()
    }

    fn painted(&mut self) -> &mut Terminal {
        self.parser.end_repeats(&mut self.terminal);
        &mut self.terminal
    }
}

impl fmt::Debug for Emulator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Emulator").field("size", &self.terminal.grid.size()).finish_non_exhaustive()
    }
}
