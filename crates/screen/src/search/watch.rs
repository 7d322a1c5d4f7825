//! Paints as usual, and tells the searcher what changes and when text may be about to go.

use alloc::boxed::Box;

use ttysieve_scan::decode::{Extent, Handler, Op, PenChange};

use super::searcher::Searcher;
use super::view::View;
use crate::terminal::Terminal;
use crate::{Emulator, Found, Notice, Search};

impl Emulator {
    /// Searches all text that is drawn, however soon it is gone again. That needs some history,
    /// which it keeps.
    ///
    /// Text is searched as it stands when the cursor leaves its row or turns back, and before it
    /// is erased. So a row that is half overwritten is not searched, and the cursor's own line
    /// waits for a [`look`](Self::look).
    #[must_use]
    pub fn with_search(mut self, search: Search) -> Self {
        self.set_search(Some(search));
        self
    }

    /// Starts a search, which covers the text that is there, or ends one.
    pub(crate) fn set_search(&mut self, search: Option<Search>) {
        self.searcher = search.map(|search| Box::new(Searcher::new(search, self.terminal.rule)));
        self.terminal.spill.clear();
        self.terminal.spill.set_depth(0);
        self.follow_depth();
        let rows = -(self.history_len() as i32)..self.terminal.grid.written_rows() as i32;
        if let Some(searcher) = self.searcher.as_mut().filter(|_| !rows.is_empty()) {
            [rows.start, rows.end - 1].into_iter().for_each(|row| searcher.touch(row, 0));
        }
    }

    /// The first match of the search so far.
    pub fn found(&mut self) -> Option<&Found> {
        let searcher = self.searcher.as_mut()?;
        searcher.found(View { terminal: &self.terminal, floor: searcher.floor })
    }

    /// As [`found`](Self::found), after searching the whole screen as it stands. Call it when the
    /// output pauses or ends, to find a prompt that has no newline.
    pub fn look(&mut self) -> Option<&Found> {
        self.watch()?.tell(Searcher::look_at_all);
        self.found()
    }

    /// As [`look`](Self::look), while the cursor's line may yet go on.
    pub(crate) fn look_in_passing(&mut self) -> Option<&Found> {
        self.watch()?.tell(Searcher::look_in_passing);
        self.found()
    }

    pub(crate) fn feed_searching(&mut self, bytes: &mut &[u8]) -> Option<Notice> {
        let (terminal, searcher) = (&mut self.terminal, self.searcher.as_mut()?);
        self.decoder.run(bytes, &mut Watch { terminal, searcher })
    }

    pub(crate) fn settle(&mut self) {
        self.watch().iter_mut().for_each(Watch::settle);
    }

    fn watch(&mut self) -> Option<Watch<'_>> {
        Some(Watch { terminal: &mut self.terminal, searcher: self.searcher.as_mut()? })
    }
}

struct Watch<'a> {
    terminal: &'a mut Terminal,
    searcher: &'a mut Searcher,
}

impl Watch<'_> {
    #[inline]
    fn tell(&mut self, step: impl FnOnce(&mut Searcher, View<'_>)) {
        let view = View { terminal: self.terminal, floor: self.searcher.floor };
        step(self.searcher, view);
    }

    /// Searches what was drawn since the last time.
    fn settle(&mut self) {
        self.tell(Searcher::look);
        self.terminal.spill.clear();
    }

    /// As [`settle`](Self::settle), when the cursor leaves a line in the ordinary way.
    fn end_line(&mut self) {
        if self.terminal.is_plain() { self.tell(Searcher::end_line) } else { self.settle() }
    }

    fn touch(&mut self, count: usize) {
        self.searcher.touch(self.terminal.cursor.row as i32, count);
    }

    /// Prints `count` characters of this width, of which only the first may wrap.
    fn print(&mut self, count: usize, width: usize, print: impl FnOnce(&mut Terminal)) {
        self.tell(Searcher::before_change);
        let Terminal { cursor, autowraps, .. } = *self.terminal;
        let lacks_room = cursor.col + width > self.terminal.right_edge();
        let is_at_margin = width > 0 && (cursor.waits_to_wrap || lacks_room);
        let top = self.terminal.region.start as i32;
        let scrolls = is_at_margin && autowraps && self.terminal.scrolls_at_cursor();
        let overruns = is_at_margin && !autowraps;
        // On the last row, below the region, a wrap comes back to the same row.
        let comes_back = is_at_margin && autowraps && cursor.row + 1 == self.terminal.rows();
        let was_overrunning = core::mem::replace(&mut self.searcher.is_overrunning, overruns);
        if overruns && !was_overrunning
            || comes_back && !scrolls
            || scrolls && self.terminal.state.side_margins.is_some()
        {
            self.settle();
        } else if scrolls && top > 0 {
            self.tell(|searcher, view| searcher.before_losing(top, view));
        }
        print(self.terminal);
        if scrolls && top == 0 {
            self.tell(|searcher, view| searcher.scrolled(1, view));
        }
        self.touch(count);
    }

    fn line_feed(&mut self, op: Op<'_>) {
        if op == Op::LineFeed && self.terminal.line_feed_returns() {
            self.apply(Op::CarriageReturn);
        }
        if self.terminal.is_plain() && self.terminal.cursor.row >= self.terminal.grid.written_rows()
        {
            // An empty line is a line too.
            self.tell(Searcher::before_change);
            self.touch(0);
        }
        self.end_line();
        let scrolls = self.terminal.scrolls_at_cursor();
        self.paint(op);
        if scrolls {
            self.tell(|searcher, view| searcher.scrolled(1, view));
        }
    }

    /// An edit from the cursor on, which spares what was just drawn.
    fn edit(&mut self, op: Op<'_>) {
        let cursor = self.terminal.cursor;
        if cursor.waits_to_wrap {
            self.settle();
        }
        self.tell(Searcher::before_change);
        let start = if matches!(op, Op::EraseInRow(Extent::Before | Extent::All, _)) {
            0
        } else {
            cursor.col
        };
        let meets_text = self.terminal.grid.row(cursor.row).written().len() > start;
        self.paint(op);
        if meets_text {
            self.touch(1);
        }
    }

    #[inline(never)]
    fn paint(&mut self, op: Op<'_>) -> Option<Notice> {
        self.terminal.apply(op)
    }
}

impl Handler for Watch<'_> {
    type Stop = Notice;

    fn ascii(&mut self, mut text: &[u8]) {
        while !text.is_empty() {
            let Terminal { cursor, autowraps, .. } = *self.terminal;
            let len = match (cursor.waits_to_wrap, autowraps) {
                (true, true) => 1,
                (true, false) => text.len(),
                (false, _) => text.len().min(self.terminal.right_edge() - cursor.col),
            };
            self.print(len, 1, |terminal| terminal.ascii(&text[..len]));
            text = &text[len..];
        }
    }

    fn character(&mut self, c: char) {
        self.print(1, self.terminal.rule.cells_of(c), |terminal| terminal.character(c));
    }

    fn pen(&mut self, change: &PenChange) {
        self.terminal.pen(change);
    }

    #[inline(never)]
    fn apply(&mut self, op: Op<'_>) -> Option<Notice> {
        let (before, scrolled) = (self.terminal.cursor, self.terminal.scrolled);
        match op {
            Op::CarriageReturn => {
                self.paint(op);
                if before.col > 0 {
                    self.end_line();
                }
            }
            Op::LineFeed | Op::Index | Op::NextLine => self.line_feed(op),
            Op::EraseInRow(Extent::After, _) | Op::EraseInScreen(Extent::After, _) => self.edit(op),
            Op::EraseCells(_) | Op::InsertCells(_) | Op::DeleteCells(_) => self.edit(op),
            Op::EraseInRow(..) => {
                self.settle();
                self.edit(op);
            }
            Op::Repeat(count) => {
                let Some((width, count)) = self.terminal.repeats(count) else {
                    return self.paint(op);
                };
                (0..count).for_each(|_| self.print(1, width, |it| _ = it.apply(Op::Repeat(1))));
            }
            Op::Osc([b'6', b'6', b';', rest @ ..], _) => {
                let text = rest.splitn(2, |&byte| byte == b';').nth(1).unwrap_or_default();
                let text = alloc::string::String::from_utf8_lossy(text);
                text.chars().filter(|c| !c.is_control()).for_each(|c| self.character(c));
            }
            // Any private mode may end a frame.
            Op::PrivateModes(..)
            | Op::Reset
            | Op::Align
            | Op::EraseInScreen(..)
            | Op::EraseHistory
            | Op::ReverseIndex
            | Op::ScrollUp(_)
            | Op::ScrollDown(_)
            | Op::ScrollLeft(_)
            | Op::ScrollRight(_)
            | Op::InsertRows(_)
            | Op::DeleteRows(_)
            | Op::InsertColumns(_)
            | Op::DeleteColumns(_)
            | Op::FillRectangle(_)
            | Op::EraseRectangle(_) => {
                self.settle();
                let notice = self.paint(op);
                if matches!(op, Op::EraseInScreen(Extent::All, _)) && !self.terminal.is_alternate {
                    self.searcher.floor =
                        if self.terminal.keeps_cleared_screens { 0 } else { scrolled };
                }
                return notice;
            }
            _ => {
                if matches!(op, Op::Margins(..) | Op::SideMarginsOrSave(..)) {
                    self.tell(Searcher::look_at_finished);
                }
                let notice = self.paint(op);
                let after = self.terminal.cursor;
                if after.row != before.row
                    || after.col < before.col
                    || before.waits_to_wrap && !after.waits_to_wrap
                {
                    self.settle();
                }
                return notice;
            }
        }
        None
    }
}
