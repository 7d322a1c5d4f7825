//! The operations on a screen. Each says when text must be searched because it may be about to
//! go, and which wraps it ends. This file has the cursor, the modes and the title.

mod draw;
mod erase;
mod scroll;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use alacritty_terminal::vte::ansi::{CharsetIndex, Handler, NamedMode, NamedPrivateMode};
use ttysieve_softwrap::Snapshot;

use crate::grid::{Grid, Term};
use crate::searcher::{self, Searcher};
use crate::{Found, Size};

/// As in xterm.
const MAX_SAVED_TITLES: usize = 10;

const TAB_LEN: usize = 8;

/// What an LF does besides moving down.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum BareLineFeed {
    KeepsColumn,
    Returns,
    /// A bare LF shows a log, and a cursor that changes rows by itself shows a terminal.
    Undecided,
}

pub(crate) struct Terminal {
    pub(crate) grid: Grid,
    pub(crate) bare_line_feed: BareLineFeed,
    /// History is to be read, and is not only there for the searcher.
    pub(crate) shows_history: bool,
    searcher: Option<Searcher>,
    title: Option<Arc<str>>,
    saved_titles: VecDeque<Option<Arc<str>>>,
    /// The rows that scroll, which the emulator does not tell.
    region: Range<i32>,
    /// Autowrap is off, and characters are landing on the last column.
    is_overrunning: bool,
    has_own_tabs: bool,
}

impl Terminal {
    pub(crate) fn new(size: Size) -> Self {
        Self {
            grid: Grid::new(size),
            bare_line_feed: BareLineFeed::KeepsColumn,
            shows_history: false,
            searcher: None,
            title: None,
            saved_titles: VecDeque::new(),
            region: 0..size.rows().into(),
            is_overrunning: false,
            has_own_tabs: false,
        }
    }

    pub(crate) fn set_searcher(&mut self, searcher: Searcher) {
        self.grid.deepen_history(searcher::depth(self.grid.size()));
        self.searcher = Some(searcher);
    }

    pub(crate) fn found(&mut self) -> Option<&Found> {
        self.searcher.as_mut()?.found(&self.grid)
    }

    pub(crate) fn look_at_all(&mut self) {
        self.searching(Searcher::look_at_all);
    }

    pub(crate) fn snapshot(&self) -> Snapshot {
        self.grid.snapshot().with_title(self.title.as_deref().map(str::to_owned))
    }

    pub(crate) fn resize(&mut self, size: Size) {
        self.settle();
        if self.searcher.is_some() {
            self.grid.deepen_history(searcher::depth(size));
        }
        self.grid.resize(size);
        self.region = 0..self.grid.rows();
    }

    #[inline]
    fn searching(&mut self, step: impl FnOnce(&mut Searcher, &Grid)) {
        if let Some(searcher) = &mut self.searcher {
            step(searcher, &self.grid);
        }
    }

    /// Searches what was drawn since the last time.
    #[inline]
    fn settle(&mut self) {
        self.searching(Searcher::look);
        self.grid.clear_spill();
    }

    /// Whether all that scrolls goes into history, as in a shell.
    #[inline]
    fn is_plain(&self) -> bool {
        !self.grid.is_alternate() && self.region == (0..self.grid.rows())
    }

    /// As [`settle`](Self::settle), when the cursor leaves a line in the ordinary way.
    #[inline]
    fn end_line(&mut self) {
        if self.is_plain() { self.searching(Searcher::end_line) } else { self.settle() }
    }

    #[inline]
    pub(crate) fn moving(&mut self, operation: impl FnOnce(&mut Term)) {
        let (row, col, was_at_margin) =
            (self.grid.row(), self.grid.col(), self.grid.waits_to_wrap());
        operation(&mut self.grid.term);
        if self.grid.row() != row {
            self.rule_out_log();
        }
        if was_at_margin || self.grid.row() != row || self.grid.col() < col {
            self.settle();
        }
    }

    pub(crate) fn carriage_return(&mut self) {
        if self.grid.col() > 0 || self.grid.waits_to_wrap() {
            self.grid.term.carriage_return();
            self.end_line();
        }
    }

    pub(crate) fn place_cursor(&mut self, row: i32, col: usize) {
        // Logs have the move home that goes with a clear.
        if (row, col) != (0, 0) {
            self.rule_out_log();
        }
        self.moving(|term| term.goto(row, col));
    }

    fn rule_out_log(&mut self) {
        if self.bare_line_feed == BareLineFeed::Undecided {
            self.bare_line_feed = BareLineFeed::KeepsColumn;
        }
    }

    /// The emulator visits each column on its way, so the usual tab stops are worked out here.
    pub(crate) fn forward_tabs(&mut self, count: u16) {
        if self.has_own_tabs {
            return self.grid.term.move_forward_tabs(count);
        }
        let stop = (self.grid.col() / TAB_LEN + usize::from(count)) * TAB_LEN;
        self.grid.term.grid_mut().cursor.point.column.0 = stop.min(self.grid.cols() - 1);
    }

    pub(crate) fn back_tabs(&mut self, count: usize) {
        if !self.has_own_tabs {
            let stop = self.grid.col().div_ceil(TAB_LEN).saturating_sub(count) * TAB_LEN;
            return self.moving(|term| term.grid_mut().cursor.point.column.0 = stop);
        }
        // With no tab stop to its left, the emulator would search `count` times.
        self.moving(|term| {
            for _ in 0..count {
                let before = term.grid().cursor.point;
                term.move_backward_tabs(1);
                if term.grid().cursor.point == before {
                    break;
                }
            }
        });
    }

    pub(crate) fn setting_tabs(&mut self, operation: impl FnOnce(&mut Term)) {
        self.has_own_tabs = true;
        operation(&mut self.grid.term);
    }

    pub(crate) fn set_insert_mode(&mut self, is_on: bool) {
        let set = if is_on { Term::set_mode } else { Term::unset_mode };
        set(&mut self.grid.term, NamedMode::Insert.into());
    }

    /// Any mode may end a frame.
    pub(crate) fn set_private_mode(&mut self, mode: u16, is_on: bool) {
        self.settle();
        let set = if is_on { Term::set_private_mode } else { Term::unset_private_mode };
        let term = &mut self.grid.term;
        match mode {
            3 => {
                self.set_region(1, None);
                self.grid.erase_rows(0..self.grid.rows());
                self.grid.end_line_at(-1);
            }
            6 => set(term, NamedPrivateMode::Origin.into()),
            7 => set(term, NamedPrivateMode::LineWrap.into()),
            25 => set(term, NamedPrivateMode::ShowCursor.into()),
            47 | 1047 => self.grid.set_alternate(is_on),
            1048 if is_on => term.save_cursor_position(),
            1048 => term.restore_cursor_position(),
            1049 if is_on == self.grid.is_alternate() => {}
            1049 if is_on => {
                self.grid.term.save_cursor_position();
                self.grid.set_alternate(true);
            }
            1049 => {
                self.grid.set_alternate(false);
                self.grid.term.restore_cursor_position();
            }
            _ => {}
        }
    }

    /// The emulator's own reset visits every row and column, so it is left to the tab stops.
    pub(crate) fn reset(&mut self) {
        self.settle();
        self.grid.reset();
        let term = &mut self.grid.term;
        if std::mem::take(&mut self.has_own_tabs) {
            term.reset_state();
        }
        term.set_active_charset(CharsetIndex::G0);
        term.unset_mode(NamedMode::Insert.into());
        term.unset_private_mode(NamedPrivateMode::Origin.into());
        term.set_private_mode(NamedPrivateMode::LineWrap.into());
        term.set_private_mode(NamedPrivateMode::ShowCursor.into());
        if !self.is_plain() {
            self.set_region(1, Some(u16::MAX.into()));
        }
        self.title = None;
        self.saved_titles.clear();
    }

    pub(crate) fn set_title(&mut self, title: &str) {
        self.title = (!title.is_empty()).then(|| title.into());
    }

    pub(crate) fn push_title(&mut self) {
        if self.saved_titles.len() == MAX_SAVED_TITLES {
            self.saved_titles.pop_front();
        }
        self.saved_titles.push_back(self.title.clone());
    }

    pub(crate) fn pop_title(&mut self) {
        if let Some(title) = self.saved_titles.pop_back() {
            self.title = title;
        }
    }
}
