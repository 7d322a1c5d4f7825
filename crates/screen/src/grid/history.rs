//! Rows as text, and the last of them that scrolled off.

use std::collections::VecDeque;
use std::iter::repeat_n;

use alacritty_terminal::term::cell::{Cell, Flags};

use crate::Emulator;

static BLANK: Row = Row { text: String::new(), wraps: false };

/// A row read from cells. If it wraps it has all its spaces, so it joins exactly.
#[derive(Clone, Default)]
pub(crate) struct Row {
    pub(crate) text: String,
    pub(crate) wraps: bool,
}

impl Row {
    pub(crate) fn exact(&self, wraps: bool) -> ttysieve_softwrap::Row<'_> {
        ttysieve_softwrap::Row::exact(&self.text, wraps.into())
    }

    /// Reads a row of `cols` cells that is blank but for `cells`, which begin at `start`. Returns
    /// how many cells the text fills.
    pub(super) fn read(&mut self, start: usize, cells: &[Cell], cols: usize) -> usize {
        let is_used = |cell: &Cell| cell.c != ' ' || cell.extra.is_some() || !cell.flags.is_empty();
        let last = cells.get(cols - 1 - start);
        self.wraps = last.is_some_and(|cell| cell.flags.contains(Flags::WRAPLINE));
        self.text.clear();
        let Some(last) = cells.iter().rposition(is_used) else { return 0 };
        self.text.reserve(start + last + 1);
        self.pad(start);
        let cells = &cells[..=last];
        for cell in &cells[self.push_ascii(cells)..] {
            if !cell.flags.intersects(Flags::WIDE_CHAR_SPACER | Flags::LEADING_WIDE_CHAR_SPACER) {
                self.text.push(cell.c);
            }
            if let Some(marks) = cell.zerowidth() {
                self.text.extend(marks);
            }
        }
        start + last + 1
    }

    /// Adds the cells of plain ASCII at the start, in bulk if there are many, and counts them.
    fn push_ascii(&mut self, cells: &[Cell]) -> usize {
        if cells.len() < 16 {
            return 0;
        }
        let is_plain =
            |cell: &&Cell| cell.c.is_ascii() && cell.flags.is_empty() && cell.extra.is_none();
        let count = cells.iter().take_while(is_plain).count();
        let mut bytes = std::mem::take(&mut self.text).into_bytes();
        bytes.extend(cells[..count].iter().map(|cell| cell.c as u8));
        self.text = String::from_utf8(bytes).expect("only ASCII was added");
        count
    }

    pub(super) fn pad(&mut self, count: usize) {
        const SPACES: &str = "                                ";
        self.text.extend(repeat_n(SPACES, count / SPACES.len()));
        self.text.push_str(&SPACES[..count % SPACES.len()]);
    }

    fn weight(&self) -> usize {
        size_of::<Self>() + self.text.capacity()
    }
}

#[derive(Default)]
pub(super) struct History {
    rows: VecDeque<Row>,
    /// The blank rows after those. They are only counted until text follows, since a few bytes
    /// scroll thousands.
    blanks: usize,
    depth: usize,
    weight: usize,
    has_lost_rows: bool,
    /// The row dropped last, for its allocation.
    spare: Row,
}

impl History {
    pub(super) fn deepen(&mut self, depth: usize) {
        self.depth = self.depth.max(depth);
    }

    pub(super) fn len(&self) -> usize {
        self.depth.min(self.rows.len() + self.blanks)
    }

    pub(super) fn has_lost_rows(&self) -> bool {
        self.has_lost_rows
    }

    /// The row that is `count` from the end, where the last is 1.
    pub(super) fn back(&self, count: usize) -> &Row {
        self.rows.get(self.rows.len() + self.blanks - count).unwrap_or(&BLANK)
    }

    /// Adds the row that `read` fills in.
    pub(super) fn push(&mut self, read: impl FnOnce(&mut Row) -> usize) {
        if self.depth == 0 {
            return;
        }
        let mut row = std::mem::take(&mut self.spare);
        read(&mut row);
        let blanks = std::mem::take(&mut self.blanks);
        self.weight += blanks * BLANK.weight() + row.weight();
        self.rows.resize(self.rows.len() + blanks, Row::default());
        self.rows.push_back(row);
        self.trim();
    }

    #[inline]
    pub(super) fn push_blanks(&mut self, count: usize) {
        if count > 0 && self.depth > 0 {
            self.blanks += count;
            self.trim();
        }
    }

    fn trim(&mut self) {
        const MOST: usize = Emulator::MAX_HISTORY_LEN;
        loop {
            let is_too_deep = self.rows.len() + self.blanks > self.depth;
            if !is_too_deep && self.weight + self.blanks * BLANK.weight() <= MOST {
                return;
            }
            self.has_lost_rows |= !is_too_deep;
            let Some(oldest) = self.rows.pop_front() else {
                self.blanks = self.blanks.min(self.depth).min(MOST / BLANK.weight());
                return;
            };
            self.weight -= oldest.weight();
            self.spare = oldest;
        }
    }

    /// Ends the line at the last row.
    #[inline]
    pub(super) fn end_line(&mut self) {
        if let Some(row) = self.rows.back_mut().filter(|row| row.wraps && self.blanks == 0) {
            row.wraps = false;
            row.text.truncate(row.text.trim_end_matches(' ').len());
        }
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.rows.clear();
        (self.blanks, self.weight, self.has_lost_rows) = (0, 0, false);
    }
}
