//! The screen as its users see it.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use ttysieve_scan::decode::Decoder;
use ttysieve_softwrap::{Cursor, WidthRule};

use crate::grid::Packer;
use crate::terminal::{BareLineFeed, Terminal, TextRow};
use crate::{Cell, Notice, Size, State, Viewer, draw, modes};

/// A screen, painted from a program's output.
///
/// The result is the same however the output is split. It answers no queries, and paints a
/// synchronized update as it arrives, since one that never ends would hide all that follows. It
/// shows no images, and an image leaves its text and its cursor as they were.
///
/// Rows are numbered from 0 at the top of the viewport, and rows of history are negative.
#[derive(Clone)]
pub struct Emulator {
    pub(crate) decoder: Decoder,
    pub(crate) terminal: Terminal,
    #[cfg(feature = "search")]
    pub(crate) searcher: Option<alloc::boxed::Box<crate::search::Searcher>>,
    /// The rows of history that were asked for. A search may keep more.
    pub(crate) depth: usize,
}

impl Emulator {
    /// The most memory that the rows of history take: 64 MiB. Past it, the oldest are dropped.
    pub const MAX_HISTORY_LEN: usize = 64 << 20;

    /// The most bytes of links on the two screens, and also of characters with combining marks:
    /// 4 MiB. Past it, or past about 6,000 links, text is kept without them.
    pub const MAX_TABLE_LEN: usize = 4 << 20;

    /// A row keeps this many bytes of links for each of its columns, and 8 KiB more.
    pub const LINK_LEN_PER_CELL: usize = 64;

    /// The combining marks that one cell keeps. Unicode's stream-safe form allows 30.
    pub const MAX_MARKS_PER_CELL: usize = 32;

    /// A blank screen that keeps no history.
    pub fn new(size: Size) -> Self {
        Self {
            decoder: Decoder::default(),
            terminal: Terminal::new(size),
            #[cfg(feature = "search")]
            searcher: None,
            depth: 0,
        }
    }

    /// Keeps the last `rows` rows that scroll off, within [`Self::MAX_HISTORY_LEN`].
    #[must_use]
    pub fn with_history(mut self, rows: usize) -> Self {
        self.depth = rows;
        self.follow_depth();
        self
    }

    /// Whether what the main screen shows goes into history when it is cleared, as in tmux. By
    /// default it is gone, so that a picture cannot show it.
    #[must_use]
    pub fn with_cleared_screens(mut self, keeps: bool) -> Self {
        self.terminal.keeps_cleared_screens = keeps;
        self
    }

    /// How text is measured. By default each code point has its own width.
    ///
    /// Under another rule, edits can leave the halves of an emoji side by side in two cells. A
    /// terminal joins those when it is sent a picture.
    #[must_use]
    pub fn with_width_rule(mut self, rule: WidthRule) -> Self {
        self.terminal.rule = rule;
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

    pub(crate) fn follow_depth(&mut self) {
        #[cfg(feature = "search")]
        if self.searcher.is_some() {
            let depth = crate::search::depth(self.size());
            self.terminal.spill.set_depth(depth);
            return self.terminal.history.set_depth(depth.max(self.depth));
        }
        self.terminal.history.set_depth(self.depth);
    }

    /// Paints the next part of the output.
    pub fn feed(&mut self, mut bytes: &[u8]) {
        while self.feed_until(&mut bytes).is_some() {}
    }

    /// Paints output and advances `bytes`, up to the end of the first sequence that a host may care
    /// about. It returns `None` once all is used up.
    ///
    /// ```
    /// use ttysieve_screen::{Emulator, Notice, Size};
    ///
    /// let mut emulator = Emulator::new(Size::new(80, 24)?);
    /// let mut output = &b"$ \x1b[6nmore"[..];
    /// assert_eq!(emulator.feed_until(&mut output), Some(Notice::Other));
    /// assert_eq!(emulator.sequence().0, b"\x1b[6n");
    /// assert_eq!((emulator.reported_cursor(), output), ((1, 3), &b"more"[..]));
    /// # Ok::<(), ttysieve_screen::SizeError>(())
    /// ```
    pub fn feed_until(&mut self, bytes: &mut &[u8]) -> Option<Notice> {
        #[cfg(feature = "search")]
        if self.searcher.is_some() {
            return self.feed_searching(bytes);
        }
        self.decoder.run(bytes, &mut self.terminal)
    }

    /// The sequence behind the last notice, even if it came in many parts, and its length in the
    /// stream. The bytes are at most its first [`MAX_SEQUENCE_LEN`](crate::MAX_SEQUENCE_LEN).
    ///
    /// It is the last thing that was fed, except that a string which another sequence cuts short is
    /// followed by that one's ESC.
    pub fn sequence(&self) -> (&[u8], u64) {
        self.decoder.sequence()
    }

    /// The same for the sequence or character that the output has left unfinished, if any.
    pub fn unfinished(&self) -> (&[u8], u64) {
        self.decoder.unfinished()
    }

    /// Changes the size. The main screen and its history wrap anew, and margins are reset.
    pub fn resize(&mut self, size: Size) {
        if size != self.size() {
            #[cfg(feature = "search")]
            self.settle();
            self.terminal.resize(size);
            self.follow_depth();
        }
    }

    /// The size.
    pub fn size(&self) -> Size {
        self.terminal.size
    }

    /// Where the cursor is.
    pub fn cursor(&self) -> Cursor {
        let place = self.terminal.cursor;
        Cursor::new(place.col as u16, place.row as u16, self.modes().is_on(25))
    }

    /// The cursor's row and column as a terminal reports them: from 1, and in origin mode from the
    /// margins.
    pub fn reported_cursor(&self) -> (u16, u16) {
        let (place, (top, left)) = (self.terminal.cursor, self.terminal.origin());
        (place.row.saturating_sub(top) as u16 + 1, place.col.saturating_sub(left) as u16 + 1)
    }

    /// The modes, the title and all else that is not drawn.
    pub fn modes(&self) -> &State {
        &self.terminal.state
    }

    /// How many rows of history there are.
    pub fn history_len(&self) -> usize {
        self.terminal.history.len().min(self.depth)
    }

    /// Whether rows that [`with_history`](Self::with_history) asked for were dropped, being over
    /// [`Self::MAX_HISTORY_LEN`].
    pub fn has_lost_history(&self) -> bool {
        self.terminal.history.has_lost_rows
    }

    /// A mark for [`Viewer::since`]. It grows by one for each row that scrolls into history, and
    /// shrinks when a resize brings rows back.
    pub fn scrolled(&self) -> u64 {
        self.terminal.scrolled
    }

    /// A row's text. It has no trailing spaces unless it [wraps](Self::wraps), so the rows of a
    /// line can simply be joined.
    pub fn text(&self, row: i64) -> String {
        let mut read = TextRow::default();
        self.terminal.page_of(row).read(row, 0, &mut Packer::default(), &mut read);
        read.text
    }

    /// Whether a row's line goes on in the next row.
    pub fn wraps(&self, row: i64) -> bool {
        self.terminal.page_of(row).joins(row)
    }

    /// All the cells of a row, where a wide character is one. A row that is not there has none.
    pub fn cells(&self, row: i64) -> Vec<Cell> {
        self.terminal.page_of(row).cells(row)
    }

    /// Makes every cell [old](Cell::is_old) until it is written again.
    pub fn mark_old(&mut self) {
        self.terminal.mark_old();
    }

    /// The rows of history and of the viewport, with their wraps, the cursor, the title and what
    /// [`State::describe`] adds.
    #[cfg(feature = "serde")]
    pub fn snapshot(&self) -> crate::Snapshot {
        self.modes().describe(self.snapshot_of_rows(self.history_len()))
    }

    #[cfg(feature = "serde")]
    pub(crate) fn snapshot_of_rows(&self, history_len: usize) -> crate::Snapshot {
        let mut snapshot = crate::Snapshot::new(self.size().cols(), self.size().rows());
        let (mut read, mut packer) = (TextRow::default(), Packer::default());
        for number in -(history_len as i64)..self.size().rows().into() {
            self.terminal.page_of(number).read_to_cursor(number, &mut packer, &mut read);
            let row = crate::Row::exact(&read.text, read.wraps.into());
            if number < 0 { snapshot.push_scrollback(row) } else { snapshot.push_line(row) }
        }
        snapshot.with_cursor(Some(self.cursor())).with_title(self.modes().title().map(String::from))
    }

    /// Appends a picture: the bytes that put a terminal into this state. One that gets it and then
    /// the rest of the output ends as if it had got all of it, wherever the output was cut.
    ///
    /// A picture rings no bell, asks nothing, holds nothing that was cleared, and leaves the
    /// terminal's own scrollback. To save a session, store one, and later feed it to a new screen
    /// of the same size.
    pub fn draw(&self, out: &mut Vec<u8>) {
        self.draw_for(Viewer::default(), out);
        self.draw_unfinished(out);
    }

    /// Appends a picture for this viewer, but not the [unfinished](Self::draw_unfinished) sequence.
    /// The viewer may be in any modes, though not inside a sequence.
    pub fn draw_for(&self, viewer: Viewer, out: &mut Vec<u8>) {
        draw::draw(&self.terminal, viewer, self.history_len(), out);
    }

    /// Whether the program is on the alternate screen, and has left nothing on the main one.
    pub fn is_main_unused(&self) -> bool {
        draw::is_main_unused(&self.terminal)
    }

    /// As [`draw_for`](Self::draw_for), for a new viewer while the [main screen is
    /// unused](Self::is_main_unused). The viewer keeps its own, as it would if it had seen the
    /// program start.
    pub fn draw_alternate(&self, size: Option<Size>, out: &mut Vec<u8>) {
        draw::draw_alternate(&self.terminal, size, out);
    }

    /// Appends the start of the sequence that the output has left unfinished. For an image, a
    /// notification or the clipboard, that is a string which swallows the rest.
    pub fn draw_unfinished(&self, out: &mut Vec<u8>) {
        draw::draw_unfinished(&self.decoder, out);
    }

    /// As [`Modes::leave`](crate::Modes::leave).
    pub fn leave(&self, out: &mut Vec<u8>) {
        modes::leave(&self.decoder, self.modes(), out);
    }
}

/// Shows no text.
impl fmt::Debug for Emulator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Emulator").field("size", &self.size()).finish_non_exhaustive()
    }
}
