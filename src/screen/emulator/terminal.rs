//! Passes the parser's operations to the emulator, and says when text must be
//! searched because it may be about to go.
//!
//! Text is searched when the cursor leaves its row or turns back, and before an
//! erase or a scroll that reaches it. None of that depends on how the stream was
//! split into reads, and a row that is half overwritten is not searched.

use std::collections::VecDeque;
use std::ops::Range;

use alacritty_terminal::Term;
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::term::TermMode;
use alacritty_terminal::vte::ansi::{
    CharsetIndex, ClearMode, Handler, LineClearMode, Mode, NamedPrivateMode, PrivateMode,
    StandardCharset, TabulationClearMode,
};

use super::answers::Answers;
use super::grid::Grid;
use super::watch::Watch;
use crate::screen::Screen;
use crate::screen::search::Found;

/// As in xterm.
const MAX_SAVED_TITLES: usize = 10;

/// The two halves of mode 1049, which the emulator does not know by themselves.
const OLD_ALTERNATE_SCREENS: [u16; 2] = [47, 1047];
const SAVED_CURSOR: u16 = 1048;

pub(super) struct Terminal {
    grid: Grid,
    watch: Option<Watch>,
    title: Option<String>,
    saved_titles: VecDeque<Option<String>>,
    /// The rows that scroll, which the emulator does not tell.
    region: Range<i32>,
    /// Autowrap is off, and characters are landing on the last column.
    is_overrunning: bool,
}

impl Terminal {
    pub(super) fn new(grid: Grid, watch: Option<Watch>) -> Self {
        let (region, saved_titles) = (0..grid.span().end, VecDeque::new());
        Self { grid, watch, title: None, saved_titles, region, is_overrunning: false }
    }

    pub(super) fn grid(&self) -> &Grid {
        &self.grid
    }

    pub(super) fn found(&self) -> Option<&Found> {
        self.watch.as_ref()?.found()
    }

    pub(super) fn look_at_all(&mut self) {
        if let Some(watch) = &mut self.watch {
            watch.look_at_all(&self.grid);
        }
    }

    pub(super) fn into_screen(self) -> Screen {
        self.grid.into_screen(self.title.filter(|title| !title.is_empty()))
    }

    /// Searches what was drawn since the last time.
    fn settle(&mut self) {
        if let Some(watch) = &mut self.watch {
            watch.look(&self.grid);
            self.grid.clear_spill();
        }
    }

    fn touch_cursor_row(&mut self) {
        if let Some(watch) = &mut self.watch {
            watch.touch(self.grid.cursor().line.0);
        }
    }

    fn plainly(&mut self, operation: impl FnOnce(&mut Term<Answers>)) {
        operation(&mut self.grid.term);
    }

    fn moving(&mut self, operation: impl FnOnce(&mut Term<Answers>)) {
        let (before, was_at_margin) = (self.grid.cursor(), self.grid.waits_to_wrap());
        operation(&mut self.grid.term);
        let after = self.grid.cursor();
        if was_at_margin || after.line != before.line || after.column < before.column {
            self.settle();
        }
    }

    fn scrolling(&mut self, operation: impl FnOnce(&mut Term<Answers>)) {
        self.settle();
        operation(&mut self.grid.term);
        self.grid.collect();
        self.grid.clear_spill();
    }

    /// The region's rows from `top` on have moved up, and left their neighbours.
    fn rows_rose(&mut self, top: i32, count: usize) {
        // From the first row they go into history, and lines there stay whole.
        if top > 0 {
            self.grid.end_line_at(top - 1);
        }
        let last_moved = self.region.end - 1 - count.min(u16::MAX.into()) as i32;
        self.grid.end_line_at(last_moved.max(top - 1));
    }

    /// The region's rows from `top` on have moved down, and the last are lost.
    fn rows_sank(&mut self, top: i32) {
        self.grid.end_line_at(top - 1);
        self.grid.end_line_at(self.region.end - 1);
    }

    fn feeding_line(&mut self, operation: impl FnOnce(&mut Term<Answers>)) {
        let scrolls = self.cursor_row() + 1 == self.region.end;
        self.scrolling(operation);
        if scrolls {
            self.rows_rose(self.region.start, 1);
        }
    }

    fn cursor_row(&self) -> i32 {
        self.grid.cursor().line.0
    }

    /// A mode can swap or clear the screen, or end a frame.
    fn switching(&mut self, mode: PrivateMode, is_on: bool) {
        self.scrolling(|term| match (mode.raw(), is_on) {
            (SAVED_CURSOR, true) => term.save_cursor_position(),
            (SAVED_CURSOR, false) => term.restore_cursor_position(),
            (_, true) => term.set_private_mode(mode),
            (_, false) => term.unset_private_mode(mode),
        });
        if OLD_ALTERNATE_SCREENS.contains(&mode.raw()) && self.grid.is_alternate() != is_on {
            self.grid.swap_screens();
        }
        if mode == NamedPrivateMode::ColumnMode.into() {
            self.set_scrolling_region(1, None);
            self.grid.end_line_at(-1);
        }
        if self.watch.is_some() {
            self.grid.keep_spill();
        }
    }

    /// An edit from the cursor on, which spares what was just drawn.
    fn editing(&mut self, operation: impl FnOnce(&mut Term<Answers>)) {
        if self.grid.waits_to_wrap() {
            self.settle();
        }
        operation(&mut self.grid.term);
        self.touch_cursor_row();
    }

    /// An operation that can wrap, being in the last column.
    fn at_margin(&mut self, operation: impl FnOnce(&mut Term<Answers>)) {
        let (line, column) = (self.cursor_row(), self.grid.cursor().column);
        let autowraps = self.grid.term.mode().contains(TermMode::LINE_WRAP);
        let overruns = !autowraps && self.grid.waits_to_wrap();
        // On the last row, below the region, a wrap comes back to the same row.
        let circles = autowraps && line >= self.region.end && line + 1 == self.grid.span().end;
        if circles || overruns && !self.is_overrunning {
            self.settle();
        }
        self.is_overrunning = overruns;
        // What leaves a region that starts below the top joins no history.
        let may_lose_row = self.region.start > 0 && self.region.end == line + 1;
        if may_lose_row && let Some(watch) = &mut self.watch {
            watch.before_losing(self.region.start, &self.grid);
        }
        let had_room = !self.grid.waits_to_wrap();
        operation(&mut self.grid.term);
        if had_room && self.grid.cursor().line > line {
            self.grid.mark_spacer(line);
        }
        if may_lose_row && self.grid.cursor().column < column {
            self.grid.end_line_at(self.region.start - 1);
        }
        let scrolled = self.grid.collect();
        if let Some(watch) = &mut self.watch {
            watch.scrolled(scrolled, &self.grid);
        }
    }

    fn is_at_margin(&self) -> bool {
        self.grid.waits_to_wrap() || self.grid.cursor().column == self.grid.term.last_column()
    }
}

/// Implements each operation as the emulator's own, run through `$how`.
macro_rules! pass_on {
    ($how:ident: $($name:ident($($argument:ident: $type:ty),*)),* $(,)?) => {$(
        fn $name(&mut self, $($argument: $type),*) {
            self.$how(|term| term.$name($($argument),*));
        }
    )*};
}

/// Styles, links and input modes change no text, and are left out.
impl Handler for Terminal {
    pass_on!(moving:
        goto(line: i32, column: usize),
        goto_line(line: i32),
        goto_col(column: usize),
        move_up(rows: usize),
        move_down(rows: usize),
        move_forward(columns: usize),
        move_backward(columns: usize),
        move_down_and_cr(rows: usize),
        move_up_and_cr(rows: usize),
        move_forward_tabs(count: u16),
        backspace(),
        carriage_return(),
        restore_cursor_position(),
    );
    pass_on!(feeding_line: linefeed(), newline());
    pass_on!(editing: insert_blank(count: usize), erase_chars(count: usize));
    pass_on!(plainly:
        save_cursor_position(),
        set_horizontal_tabstop(),
        clear_tabs(mode: TabulationClearMode),
        set_tabs(interval: u16),
        set_mode(mode: Mode),
        unset_mode(mode: Mode),
        set_active_charset(index: CharsetIndex),
        configure_charset(index: CharsetIndex, charset: StandardCharset),
        identify_terminal(intermediate: Option<char>),
        device_status(which: usize),
        report_mode(mode: Mode),
        report_private_mode(mode: PrivateMode),
        dynamic_color_sequence(prefix: String, index: usize, terminator: &str),
        text_area_size_pixels(),
        text_area_size_chars(),
    );

    #[inline]
    fn input(&mut self, c: char) {
        let before = self.grid.cursor();
        if self.is_at_margin() {
            self.at_margin(|term| term.input(c));
        } else {
            self.grid.term.input(c);
        }
        if !c.is_ascii() && self.grid.cursor() == before {
            self.grid.cap_marks();
        }
        self.touch_cursor_row();
    }

    fn put_tab(&mut self, count: u16) {
        if self.is_at_margin() {
            self.at_margin(|term| term.put_tab(count));
        } else {
            self.grid.term.put_tab(count);
        }
    }

    fn scroll_up(&mut self, rows: usize) {
        self.scrolling(|term| term.scroll_up(rows));
        self.rows_rose(self.region.start, rows);
    }

    fn scroll_down(&mut self, rows: usize) {
        self.scrolling(|term| term.scroll_down(rows));
        self.rows_sank(self.region.start);
    }

    fn reverse_index(&mut self) {
        if self.cursor_row() == self.region.start {
            self.scroll_down(1);
        } else {
            self.scrolling(Term::reverse_index);
        }
    }

    fn insert_blank_lines(&mut self, rows: usize) {
        let row = self.cursor_row();
        self.scrolling(|term| term.insert_blank_lines(rows));
        if self.region.contains(&row) {
            self.rows_sank(row);
        }
    }

    fn delete_lines(&mut self, rows: usize) {
        let row = self.cursor_row();
        self.scrolling(|term| term.delete_lines(rows));
        if self.region.contains(&row) {
            self.rows_rose(row, rows);
            // Even rows deleted into history no longer lead to the screen.
            self.grid.end_line_at(row - 1);
        }
    }

    fn decaln(&mut self) {
        self.scrolling(Term::decaln);
        self.grid.end_line_at(-1);
    }

    /// With no tab stop to its left, the emulator would search `count` times.
    fn move_backward_tabs(&mut self, count: u16) {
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

    /// Given a count that passes the margin, the emulator erases left of the cursor.
    fn delete_chars(&mut self, count: usize) {
        let room = self.grid.term.columns() - self.grid.cursor().column.0;
        self.editing(|term| term.delete_chars(count.min(room)));
    }

    fn clear_line(&mut self, mode: LineClearMode) {
        if !matches!(mode, LineClearMode::Right) {
            self.settle();
        }
        let parts_from_above = match mode {
            // Shells erase to the right from a continuation row's start, and type on.
            LineClearMode::Right => false,
            LineClearMode::Left => self.is_at_margin(),
            LineClearMode::All => true,
        };
        self.editing(|term| term.clear_line(mode));
        if parts_from_above {
            self.grid.end_line_at(self.cursor_row() - 1);
        }
    }

    fn clear_screen(&mut self, mode: ClearMode) {
        match mode {
            ClearMode::Below => {
                self.editing(|term| term.clear_screen(mode));
                if self.grid.cursor().column == 0 {
                    self.grid.end_line_at(self.cursor_row() - 1);
                }
            }
            ClearMode::Above => {
                self.scrolling(|term| term.clear_screen(mode));
                if self.cursor_row() > 0 || self.is_at_margin() {
                    self.grid.end_line_at(-1);
                }
                // From the second row, the emulator forgets to erase the first.
                if self.cursor_row() == 1 {
                    self.grid.erase_first_row();
                }
            }
            ClearMode::All => {
                // A clear moves the screen into history, and even a blank one would add a row.
                if self.grid.is_blank() {
                    self.settle();
                } else {
                    self.scrolling(|term| term.clear_screen(mode));
                }
                self.grid.end_line_at(-1);
            }
            ClearMode::Saved => {
                self.settle();
                if !self.grid.is_alternate() {
                    self.grid.clear_history();
                }
            }
        }
    }

    fn set_private_mode(&mut self, mode: PrivateMode) {
        self.switching(mode, true);
    }

    fn unset_private_mode(&mut self, mode: PrivateMode) {
        self.switching(mode, false);
    }

    fn set_scrolling_region(&mut self, top: usize, bottom: Option<usize>) {
        let rows = self.grid.term.screen_lines();
        let end = bottom.unwrap_or(rows);
        if top < end {
            self.region = (top - 1).min(rows) as i32..end.min(rows) as i32;
        }
        self.moving(|term| term.set_scrolling_region(top, bottom));
    }

    fn reset_state(&mut self) {
        self.scrolling(Term::reset_state);
        self.grid.clear_history();
        (self.title, self.region) = (None, 0..self.grid.span().end);
        self.saved_titles.clear();
    }

    fn set_title(&mut self, title: Option<String>) {
        self.title = title;
    }

    fn push_title(&mut self) {
        if self.saved_titles.len() == MAX_SAVED_TITLES {
            self.saved_titles.pop_front();
        }
        self.saved_titles.push_back(self.title.clone());
    }

    fn pop_title(&mut self) {
        if let Some(title) = self.saved_titles.pop_back() {
            self.title = title;
        }
    }
}
