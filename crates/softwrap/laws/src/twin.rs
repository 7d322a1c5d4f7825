//! The byte filter, slow and obvious: vte's parser, and a string for each cell.

use ttysieve_softwrap::{Cause, Kind, Unwrapper};
use unicode_width::UnicodeWidthChar;
use vte::ansi::StandardCharset;
use vte::{Params, Parser, Perform};

/// Cells that hold no text of their own.
const TAIL: &str = "";
const SPACER: &str = "\0";
const SCREEN: usize = Unwrapper::MAX_SCREEN_ROWS;

#[derive(Clone)]
struct Row {
    cells: Vec<String>,
    wraps: bool,
}

#[derive(Default)]
pub(super) struct Twin {
    pub(super) pieces: Vec<(Kind, String)>,
    pub(super) before_the_end: usize,
    cols: usize,
    strict_line_feed: bool,
    rows: Vec<Row>,
    /// Rows of this line that are no longer held, and whether they were reliable.
    spilled: Option<(String, bool)>,
    row: usize,
    col: usize,
    saved: Option<(usize, usize)>,
    top: Option<usize>,
    last: Option<char>,
    modes: Modes,
    causes: Vec<Cause>,
    overlaid: usize,
    /// Blank rows that moves down have passed, less two for each line since.
    passed: usize,
    padded: bool,
}

#[derive(Default)]
struct Modes {
    insert: bool,
    no_wrap: bool,
    odd_tabs: bool,
    alternate: bool,
    region: bool,
    editing: bool,
    shift: usize,
    drawing: [bool; 4],
    saved_charsets: ([bool; 4], usize),
}

/// Whether `stream` may hold one of the two strings that vte reads otherwise: a
/// title for screen, which it prints, or a DCS, which it ends at the byte 0x9c.
pub(super) fn differs_from_vte(stream: &[u8]) -> bool {
    let has_escape = |wanted: u8| {
        let first_printable =
            |rest: &[u8]| rest.iter().copied().find(|byte| matches!(byte, 0x20..0x7f));
        stream.split(|&byte| byte == 0x1b).skip(1).any(|rest| first_printable(rest) == Some(wanted))
    };
    has_escape(b'k') || has_escape(b'P') && stream.contains(&0x9c)
}

impl Twin {
    pub(super) fn run(stream: &[u8], cols: usize, strict_line_feed: bool) -> Option<Self> {
        if differs_from_vte(stream) {
            return None;
        }
        let mut twin = Self { cols, strict_line_feed, ..Self::default() };
        twin.restart(0);
        Parser::new().advance(&mut twin, stream);
        twin.before_the_end = twin.pieces.len();
        twin.flush();
        Some(twin)
    }

    fn blank_row(&self) -> Row {
        Row { cells: vec![" ".into(); self.cols], wraps: false }
    }

    fn restart(&mut self, rows_passed: usize) {
        (self.rows, self.row) = (vec![self.blank_row()], 0);
        (self.saved, self.top, self.causes) = (None, None, Vec::new());
        self.overlaid = self.overlaid.saturating_sub(rows_passed);
        self.padded = false;
    }

    fn raise(&mut self, cause: Cause) {
        if !self.causes.contains(&cause) {
            self.causes.push(cause);
            self.pieces.push((Kind::NeedsEmulator(cause), String::new()));
        }
    }

    fn text(&self, row: usize) -> String {
        let wide_follows = self
            .rows
            .get(row + 1)
            .is_some_and(|next| next.cells.get(1).is_some_and(|cell| cell == TAIL));
        let mut cells = &self.rows[row].cells[..];
        if wide_follows && cells[self.cols - 1] == SPACER {
            cells = &cells[..self.cols - 1];
        }
        cells.concat().replace(SPACER, " ")
    }

    fn emit(&mut self, rows: usize) {
        let Modes { alternate, region, .. } = self.modes;
        let reliable = self.causes.is_empty() && self.overlaid == 0 && !alternate && !region;
        for row in 0..rows {
            let (start, was_reliable) = self.spilled.take().unwrap_or((String::new(), true));
            self.spilled = Some((start + &self.text(row), was_reliable && reliable));
            if !self.rows[row].wraps {
                self.end_line();
            }
        }
    }

    fn end_line(&mut self) {
        if let Some((text, reliable)) = self.spilled.take() {
            let kind = if reliable { Kind::Line } else { Kind::UnreliableLine };
            self.pieces.push((kind, text.trim_end_matches(' ').into()));
        }
    }

    fn ended_above(&self) -> usize {
        (0..self.row).filter(|&row| !self.rows[row].wraps).map(|row| row + 1).max().unwrap_or(0)
    }

    fn release(&mut self) {
        let ended = self.ended_above();
        self.emit(ended);
        self.rows.drain(..ended);
        self.row -= ended;
        self.saved =
            self.saved.filter(|saved| saved.0 >= ended).map(|(row, col)| (row - ended, col));
        self.top = self.top.map(|top| top + ended);
    }

    fn flush(&mut self) {
        let shows = |&row: &usize| self.text(row).contains(|c| c != ' ');
        let last_shown = (self.ended_above()..self.rows.len()).rfind(shows);
        self.emit(last_shown.map_or(self.ended_above(), |last| last.max(self.row) + 1));
        self.end_line();
        self.restart(0);
        self.passed = self.passed.saturating_sub(2);
    }

    fn abandon(&mut self, cause: Cause, overlaid: usize) {
        self.raise(cause);
        self.flush();
        self.causes.push(cause);
        self.col = self.cell();
        self.overlaid = (self.overlaid + overlaid).min(SCREEN);
    }

    fn cell(&self) -> usize {
        self.col.min(self.cols - 1)
    }

    fn erase(&mut self, from: usize, to: usize) {
        self.blank(from, to);
        self.rows[self.row].wraps &= to < self.cols || from == to;
    }

    fn blank(&mut self, from: usize, to: usize) {
        let row = &mut self.rows[self.row];
        for edge in [from, to] {
            if row.cells.get(edge).is_some_and(|cell| cell == TAIL) {
                row.cells[edge - 1..=edge].fill(" ".into());
            }
        }
        row.cells[from..to].fill(" ".into());
    }

    fn insert(&mut self, count: usize) {
        let (col, count) = (self.cell(), count.min(self.cols - self.cell()));
        self.blank(self.cols - count, self.cols);
        self.blank(col, col);
        self.rows[self.row].cells[col..].rotate_right(count);
    }

    fn delete(&mut self, count: usize) {
        let (col, count) = (self.cell(), count.min(self.cols - self.cell()));
        self.blank(col, col + count);
        let row = &mut self.rows[self.row];
        row.cells[col..].rotate_left(count);
        row.cells.iter_mut().for_each(|cell| *cell = cell.replace(SPACER, " "));
    }

    fn down(&mut self, count: usize) {
        (self.col, self.padded) = (self.cell(), false);
        let held = self.rows.len() - self.row;
        let most = held + (SCREEN - self.passed).min(SCREEN - 1);
        if count > most {
            self.raise(Cause::Limit);
        }
        if let Some(blank) = count.min(most).checked_sub(held) {
            self.passed = (self.passed.max(1) + blank).saturating_sub(2);
        }
        for _ in 0..count.min(most) {
            self.row += 1;
            if self.row == self.rows.len() {
                self.emit(self.row);
                self.restart(self.row);
            }
        }
    }

    fn up(&mut self, count: usize) {
        (self.col, self.padded) = (self.cell(), false);
        match self.row.checked_sub(count) {
            Some(row) => self.row = row,
            None => self.abandon(Cause::MoveAbove, count - self.row + self.rows.len()),
        }
    }

    fn go_to(&mut self, row: usize, col: usize) {
        self.padded = false;
        match self.top.filter(|&top| (top..top + self.rows.len()).contains(&row)) {
            Some(top) => self.row = row - top,
            None => {
                self.abandon(Cause::AbsoluteMove, 0);
                self.top = Some(row);
            }
        }
        (self.overlaid, self.col) = (SCREEN, col.min(self.cols - 1));
    }

    fn tab(&mut self, count: usize, forward: bool) {
        if self.modes.odd_tabs {
            self.raise(Cause::TabStops);
        }
        for _ in 0..count.min(self.cols) {
            self.col = match forward {
                true => (self.col + 1..self.cols)
                    .find(|&col| col % 8 == 0 || col + 1 == self.cols)
                    .unwrap_or(self.col),
                false => (0..self.cell()).rfind(|col| col % 8 == 0).unwrap_or(0),
            };
        }
    }

    fn mark(&mut self, mark: char) {
        let cells = &mut self.rows[self.row].cells[..self.col];
        match cells.iter_mut().rfind(|cell| *cell != TAIL) {
            Some(cell) if cell.chars().count() > Unwrapper::MAX_MARKS_PER_CELL => {
                self.raise(Cause::Limit)
            }
            Some(cell) => cell.push(mark),
            None => {}
        }
    }

    fn wrap(&mut self) {
        if self.col < self.cols {
            self.blank(self.col, self.cols);
            self.rows[self.row].cells[self.col] = SPACER.into();
        }
        self.rows[self.row].wraps = true;
        let most = (Unwrapper::MAX_HELD_CELLS / self.cols).min(Unwrapper::MAX_HELD_ROWS);
        if self.row + 1 == most {
            self.emit(most);
            // A spacer's wide character is about to be written.
            if let Some((text, _)) = self.spilled.as_mut().filter(|_| self.col < self.cols) {
                text.pop();
            }
            let causes = std::mem::take(&mut self.causes);
            self.restart(0);
            (self.causes, self.col) = (causes, 0);
            return;
        }
        (self.row, self.col) = (self.row + 1, 0);
        if self.row == self.rows.len() {
            self.rows.push(self.blank_row());
        }
    }

    fn carriage_return(&mut self) {
        let is_continued = self.row > 0 && self.rows[self.row - 1].wraps;
        if self.row > 0 && self.col > 0 && self.last == Some(' ') && !self.modes.editing {
            let cells = [&self.rows[self.row - 1].cells[..], &self.rows[self.row].cells].concat();
            let shown = cells.iter().rposition(|cell| cell != " " && cell != SPACER);
            let spaces = (self.cols + self.col).saturating_sub(shown.map_or(0, |last| last + 1));
            self.padded =
                is_continued && self.row + 1 == self.rows.len() && spaces >= (self.cols / 2).max(3);
        }
        self.col = 0;
    }

    fn end_padded_line(&mut self) {
        if std::mem::take(&mut self.padded) && self.col == 0 {
            self.end_line_above();
        }
    }

    fn end_line_above(&mut self) {
        self.rows[self.row - 1].wraps = false;
        self.padded = false;
        self.release();
    }

    fn save(&mut self) {
        self.saved = Some((self.row, self.col));
        self.modes.saved_charsets = (self.modes.drawing, self.modes.shift);
    }

    fn restore(&mut self) {
        (self.modes.drawing, self.modes.shift) = self.modes.saved_charsets;
        if self.saved.is_none() {
            self.abandon(Cause::AbsoluteMove, SCREEN);
        }
        (self.row, self.col) = self.saved.unwrap_or((0, 0));
        self.padded = false;
    }

    fn erase_below(&mut self) {
        self.rows.truncate(self.row + 1);
        self.rows[self.row].wraps = false;
        self.erase(self.col, self.cols);
        self.overlaid = self.overlaid.min(self.rows.len());
        self.saved = self.saved.filter(|saved| saved.0 <= self.row);
    }

    fn private_mode(&mut self, mode: u16, on: bool) {
        if mode == 2004 {
            self.modes.editing = on;
        }
        match mode {
            3 => self.abandon(Cause::ScreenEdit, SCREEN),
            6 if on => self.go_to(1, 0),
            7 => self.modes.no_wrap = !on,
            47 | 1047 | 1049 if on != self.modes.alternate => {
                self.abandon(Cause::AlternateScreen, 0);
                (self.modes.alternate, self.overlaid, self.col) = (on, 0, 0);
            }
            2004 if !on
                && self.row > 0
                && self.col == 0
                && self.text(self.row).trim_matches(' ').is_empty() =>
            {
                self.end_line_above();
            }
            _ => {}
        }
    }

    fn plain_csi(&mut self, params: &[u16], action: char) {
        let count = |index: usize| usize::from(params.get(index).copied().unwrap_or(0).max(1));
        let (n, cell, last) = (count(0), self.cell(), self.cols - 1);
        if (action, params[0]) == ('J', 1) {
            self.raise(Cause::ScreenEdit);
        }
        if matches!((action, params[0]), ('K', 0..=2) | ('J', 0 | 1)) {
            self.end_padded_line();
        }
        match (action, params[0]) {
            ('@', _) => self.insert(n),
            ('A' | 'F', _) => self.up(n),
            ('B' | 'E' | 'e', _) => self.down(n),
            ('C' | 'a', _) => self.col = last.min(cell + n),
            ('D', _) => self.col = cell.saturating_sub(n),
            ('G' | '`', _) => self.col = last.min(n - 1),
            ('H' | 'f', _) => self.go_to(n, count(1) - 1),
            ('I' | 'Z', _) => self.tab(n, action == 'I'),
            ('J', 0) => self.erase_below(),
            ('J', 2) => {
                self.abandon(Cause::ScreenEdit, 0);
                self.overlaid = 0;
            }
            ('K', 0) => self.erase(self.col, self.cols),
            ('J' | 'K', 1) => self.erase(0, cell + 1),
            ('K', 2) => self.erase(0, self.cols),
            ('T', _) if params.get(1).is_some_and(|&second| second > 0) => {}
            ('L' | 'M' | 'S' | 'T', _) => self.abandon(Cause::ScreenEdit, SCREEN),
            ('P', _) => self.delete(n),
            ('X', _) => self.erase(cell, self.cols.min(cell + n)),
            ('b', _) => {
                let Some(c) = self.last else { return };
                if n > Unwrapper::MAX_REPEAT {
                    self.raise(Cause::Limit);
                }
                (0..n.min(Unwrapper::MAX_REPEAT)).for_each(|_| self.print(c));
            }
            ('d', _) => self.go_to(n, cell),
            ('g', 0 | 3) => self.modes.odd_tabs = true,
            ('h' | 'l', _) if params.contains(&4) => self.modes.insert = action == 'h',
            ('r', _) => {
                self.abandon(Cause::ScrollRegion, SCREEN);
                (self.modes.region, self.col) =
                    (n > 1 || params.get(1).is_some_and(|&row| row > 0), 0);
            }
            ('s', _) => self.save(),
            ('u', _) => self.restore(),
            _ => {}
        }
        if matches!(action, 'E' | 'F') {
            self.col = 0;
        }
    }
}

impl Perform for Twin {
    fn print(&mut self, mut c: char) {
        self.last = Some(c);
        if self.modes.drawing[self.modes.shift] {
            c = StandardCharset::SpecialCharacterAndLineDrawing.map(c);
        }
        let width = match c.width() {
            None => return,
            Some(0) => return self.mark(c),
            Some(width) => width.min(2).min(self.cols),
        };
        self.end_padded_line();
        match (self.col + width > self.cols, self.modes.no_wrap) {
            (false, _) => {}
            (true, false) => self.wrap(),
            (true, true) if width == 1 => self.col = self.cols - 1,
            (true, true) => return self.col = self.cols,
        }
        self.release();
        if self.modes.insert {
            self.insert(width);
        }
        self.blank(self.col, self.col + width);
        let cells = &mut self.rows[self.row].cells[self.col..][..width];
        cells.fill(TAIL.into());
        cells[0] = c.into();
        self.col += width;
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            0x08 => self.plain_csi(&[1], 'D'),
            b'\t' => self.tab(1, true),
            b'\n' if !self.strict_line_feed => self.plain_csi(&[1], 'E'),
            b'\n' | 0x0b | 0x0c => self.down(1),
            b'\r' => self.carriage_return(),
            0x0e => self.modes.shift = 1,
            0x0f => self.modes.shift = 0,
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &Params, marks: &[u8], ignore: bool, action: char) {
        let params: Vec<u16> = params.iter().map(|param| param[0]).collect();
        match (ignore, marks, action) {
            (false, [], _) => self.plain_csi(&params, action),
            (false, b"?", 'J' | 'K') => self.plain_csi(&params, action),
            (false, b" ", '@' | 'A') | (false, b"$", 'x' | 'z') | (false, b"'", '}' | '~') => {
                self.abandon(Cause::ScreenEdit, SCREEN);
            }
            (false, b"!", 'p') => {
                let Modes { odd_tabs, alternate, editing, .. } = self.modes;
                self.modes = Modes { odd_tabs, alternate, editing, ..Modes::default() };
                self.saved = None;
            }
            (false, b"?", 'h' | 'l') => {
                params.iter().for_each(|&mode| self.private_mode(mode, action == 'h'))
            }
            _ => {}
        }
    }

    fn esc_dispatch(&mut self, marks: &[u8], _ignore: bool, byte: u8) {
        match (marks, byte) {
            ([], b'7') => self.save(),
            ([], b'8') => self.restore(),
            ([], b'D') => self.down(1),
            ([], b'E') => self.plain_csi(&[1], 'E'),
            ([], b'H') => self.modes.odd_tabs = true,
            ([], b'M') => self.up(1),
            ([], b'c') => {
                self.plain_csi(&[2], 'J');
                (self.modes, self.col) = (Modes::default(), 0);
            }
            (b"#", b'8') => self.abandon(Cause::ScreenEdit, SCREEN),
            ([], b'n' | b'o') => self.modes.shift = usize::from(byte - b'n') + 2,
            ([set @ b'('..=b'+'], _) => self.modes.drawing[usize::from(set - b'(')] = byte == b'0',
            _ => {}
        }
    }
}
