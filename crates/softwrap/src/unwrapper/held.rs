//! The rows of the line that the cursor is in.
//!
//! Most lines are only ever appended to, so they are kept as the text that will
//! go out. The first edit of anything already written turns them into cells.

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use super::Unwrapper;
use super::cells::Cells;
use super::scan::{self, Scanner};
use crate::line::{About, Text, clamp_seams, trimmed_len};
use crate::width::cells_of;
use crate::{Line, Seam, SeamKind};

/// Room kept after the text, so that the scanner seldom runs out.
const SLACK: usize = 512;

#[derive(Clone, Debug)]
pub(super) struct Held {
    pub(super) cols: usize,
    max_rows: usize,
    /// The cursor. At `cols`, it is on the last cell and the next character wraps.
    pub(super) row: usize,
    pub(super) col: usize,
    /// Whether the rows are in `cells`, and not in `text`.
    is_edited: bool,
    /// UTF-8 up to `len`, and scratch space from there.
    text: Vec<u8>,
    len: usize,
    seams: Vec<Seam>,
    /// The cells that `text` fills in its last row.
    end_col: usize,
    /// The seams of the line that was last taken.
    taken_seams: Vec<Seam>,
    cells: Cells,
    /// Marks written to these rows, overwritten ones included.
    marks: usize,
    scanner: Scanner,
}

/// The size of a line that [`Held::take`] left in place.
#[derive(Clone, Copy)]
pub(super) struct Taken {
    len: usize,
    pub(super) seams: usize,
}

impl Held {
    pub(super) fn new(cols: usize) -> Self {
        Self {
            cols,
            max_rows: max_rows(cols),
            row: 0,
            col: 0,
            is_edited: false,
            text: Vec::new(),
            len: 0,
            seams: Vec::new(),
            end_col: 0,
            taken_seams: Vec::new(),
            cells: Cells::default(),
            marks: 0,
            scanner: Scanner::detect(),
        }
    }

    /// Becomes one blank row. The cursor keeps its column.
    #[inline]
    pub(super) fn clear(&mut self) {
        self.seams.clear();
        (self.row, self.len, self.end_col, self.marks, self.is_edited) = (0, 0, 0, 0, false);
    }

    #[inline]
    pub(super) fn rows(&self) -> usize {
        if self.is_edited { self.cells.rows() } else { self.seams.len() + 1 }
    }

    /// Whether a wrap from the cursor's row would hold more rows than allowed.
    pub(super) fn is_full(&self) -> bool {
        self.row + 1 >= self.rows().max(self.max_rows)
    }

    /// Whether `row` continues in the next.
    pub(super) fn wraps(&self, row: usize) -> bool {
        if self.is_edited { self.cells.wraps(row) } else { row < self.seams.len() }
    }

    /// How many rows belong to lines that end above the cursor.
    pub(super) fn rows_ended_above(&self) -> usize {
        if !self.is_edited || self.cells.first_end() >= self.row {
            return 0;
        }
        (0..self.row).rfind(|&row| !self.wraps(row)).map_or(0, |row| row + 1)
    }

    /// How many rows there are down to the last that shows anything.
    pub(super) fn rows_in_use(&self) -> usize {
        (0..self.rows()).rfind(|&row| !self.is_blank(row)).map_or(0, |row| row + 1)
    }

    pub(super) fn is_blank(&self, row: usize) -> bool {
        match self.is_edited {
            true => self.cells.is_blank(row),
            false => trimmed_len(self.text_of(row)) == 0,
        }
    }

    /// The text of `row`, with all its spaces if it continues.
    pub(super) fn render<'a>(&'a self, row: usize, scratch: &'a mut String) -> &'a str {
        if !self.is_edited {
            return str::from_utf8(self.text_of(row)).unwrap_or_default();
        }
        scratch.clear();
        self.cells.render(row, scratch);
        scratch
    }

    /// The cursor's cell, for what does not wrap.
    #[inline]
    pub(super) fn cell_col(&self) -> usize {
        self.col.min(self.cols - 1)
    }

    /// Writes printable ASCII from `input` for as long as that is simple, and
    /// skips styling. Returns the last character written.
    #[inline]
    pub(super) fn take_plain(&mut self, input: &mut &[u8]) -> Option<u8> {
        if !self.is_past_text() || self.col != self.end_col {
            return self.overwrite_plain(input);
        }
        self.reserve(SLACK);
        let room = self.max_rows.saturating_sub(self.row) * self.cols;
        let end = self.text.len().min(self.len + room.saturating_sub(self.col));
        let (read, written) = self.scanner.copy_plain(input, &mut self.text[self.len..end]);
        *input = &input[read..];
        self.len += written;
        self.col += written;
        while self.col > self.cols {
            self.col -= self.cols;
            self.seams.push(Seam::new(self.len - self.col, SeamKind::Exact));
        }
        (self.row, self.end_col) = (self.seams.len(), self.col);
        (written > 0).then(|| self.text[self.len - 1])
    }

    fn overwrite_plain(&mut self, input: &mut &[u8]) -> Option<u8> {
        if !self.is_edited || self.cells.first_end() < self.row {
            return None;
        }
        let fits = &input[..input.len().min(self.cols - self.col)];
        let (plain, rest) = input.split_at(scan::plain_len(fits));
        let last = *plain.last()?;
        self.cells.put_ascii(self.row, self.col, plain);
        self.col += plain.len();
        *input = rest;
        Some(last)
    }

    /// Writes characters other than ASCII from `input`, while they fill cells
    /// and fit in the row. Returns the last.
    pub(super) fn take_multibyte(&mut self, input: &mut &[u8]) -> Option<char> {
        if !self.is_past_text() || self.col != self.end_col {
            return None;
        }
        let (mut len, mut last) = (0, None);
        while let Some(c) = scan::multibyte_char(&input[len..])
            && let width @ 1.. = cells_of(c)
            && self.col + width <= self.cols
        {
            (len, last, self.col) = (len + c.len_utf8(), Some(c), self.col + width);
        }
        self.reserve(len);
        self.text[self.len..self.len + len].copy_from_slice(&input[..len]);
        (self.len, self.end_col, *input) = (self.len + len, self.col, &input[len..]);
        last
    }

    /// Writes a character that fits at the cursor, and moves past it.
    pub(super) fn put(&mut self, c: char, width: usize) {
        if self.is_past_text() {
            self.append(c);
            self.end_col += width;
        } else {
            let (row, col) = (self.row, self.col);
            self.edit().put(row, col, c, width);
        }
        self.col += width;
    }

    /// Adds a mark to the character before the cursor, if no limit forbids it.
    pub(super) fn add_mark(&mut self, mark: char) -> bool {
        let Some(col) = self.col.checked_sub(1) else { return true };
        if self.marks == Unwrapper::MAX_HELD_MARKS {
            return false;
        }
        let added = if self.is_past_text() {
            let fits = self.col > self.end_col || !self.ends_in_most_marks();
            fits.then(|| self.append(mark)).is_some()
        } else {
            let row = self.row;
            self.edit().add_mark(row, col, mark)
        };
        self.marks += usize::from(added);
        added
    }

    /// Leaves the rest of the row, which is one cell at most, for a wide character.
    pub(super) fn leave_spacer(&mut self) {
        if self.is_past_text() {
            self.pad();
        } else if self.col < self.cols {
            let row = self.row;
            self.edit().put_spacer(row);
        }
    }

    /// Continues the cursor's row in the next, and goes to the start of that.
    pub(super) fn wrap(&mut self) {
        if self.is_edited {
            self.cells.wrap(self.row);
        } else if self.row == self.seams.len() {
            self.seams.push(Seam::new(self.len, SeamKind::Exact));
            self.end_col = 0;
        }
        (self.row, self.col) = (self.row + 1, 0);
    }

    pub(super) fn erase(&mut self, cols: Range<usize>) {
        let on_last_row = !self.is_edited && self.row == self.seams.len();
        if cols == (0..self.cols) && self.rows() == 1 {
            self.clear();
        } else if !cols.is_empty() && (!on_last_row || cols.start < self.end_col) {
            let row = self.row;
            self.edit().erase(row, cols);
        }
    }

    pub(super) fn insert(&mut self, count: usize) {
        let (row, col) = (self.row, self.cell_col());
        self.edit().insert(row, col, count);
    }

    pub(super) fn delete(&mut self, count: usize) {
        let (row, col) = (self.row, self.cell_col());
        self.edit().delete(row, col, count);
    }

    /// Makes `row` the last of its line.
    pub(super) fn end_row(&mut self, row: usize) {
        self.edit().end_row(row);
    }

    /// Drops the rows below the cursor.
    pub(super) fn drop_below(&mut self) {
        if self.row + 1 < self.rows() {
            let row = self.row;
            self.edit().truncate(row);
        }
    }

    /// Drops the first `rows` rows, all of which are above the cursor.
    pub(super) fn drop_above(&mut self, rows: usize) {
        self.edit().drop_above(rows);
        self.row -= rows;
    }

    pub(super) fn resize(&mut self, cols: usize) {
        self.edit();
        let old = core::mem::take(&mut self.cells);
        (self.row, self.col) = old.reflow(cols, (self.row, self.col), &mut self.cells);
        (self.cols, self.max_rows) = (cols, max_rows(cols));
    }

    /// The bytes and seams of a line that can be [taken](Self::take) as it is.
    #[inline]
    pub(super) fn takeable(&self) -> Option<(usize, usize)> {
        (!self.is_edited && self.row == self.seams.len()).then_some((self.len, self.row))
    }

    /// Ends the line where it lies. It can be read until the next write.
    #[inline]
    pub(super) fn take(&mut self) -> Taken {
        let taken = Taken { len: trimmed_len(&self.text[..self.len]), seams: self.seams.len() };
        self.reserve(1);
        self.text[taken.len] = b'\n';
        if taken.seams > 0 {
            clamp_seams(&mut self.seams, taken.len);
            self.taken_seams.clone_from(&self.seams);
        }
        self.clear();
        self.col = 0;
        taken
    }

    /// The line just taken, with its newline and as a [`Line`].
    #[inline]
    pub(super) fn taken(&self, taken: Taken, about: About) -> (&[u8], Line<'_>) {
        let output = &self.text[..=taken.len];
        let text = Text::Unchecked(&output[..taken.len]);
        (output, Line { text, seams: &self.taken_seams[..taken.seams], about })
    }

    /// Whether writing at the cursor only adds to `text`.
    #[inline]
    fn is_past_text(&self) -> bool {
        !self.is_edited && self.row == self.seams.len() && self.col >= self.end_col
    }

    fn text_of(&self, row: usize) -> &[u8] {
        let start = row.checked_sub(1).map_or(0, |above| self.seams[above].offset());
        &self.text[start..self.seams.get(row).map_or(self.len, Seam::offset)]
    }

    fn ends_in_most_marks(&self) -> bool {
        let most = Unwrapper::MAX_MARKS_PER_CELL;
        let last_row = self.text_of(self.row);
        // Each character is read from its first byte, so a cut one does no harm.
        let starts = (0..last_row.len()).rev().filter(|&at| last_row[at] & 0xc0 != 0x80);
        let is_mark = |&at: &usize| {
            let bytes = &last_row[at..last_row.len().min(at + 4)];
            let first = bytes.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
            first.is_some_and(|c| cells_of(c) == 0)
        };
        self.marks >= most && starts.take(most).take_while(is_mark).count() == most
    }

    #[inline]
    fn reserve(&mut self, more: usize) {
        if self.text.len() < self.len + more {
            self.text.resize(self.len + more + SLACK, 0);
        }
    }

    /// Fills the cells from the end of `text` to the cursor with spaces.
    fn pad(&mut self) {
        let spaces = self.col - self.end_col;
        self.reserve(spaces + 4);
        self.text[self.len..self.len + spaces].fill(b' ');
        (self.len, self.end_col) = (self.len + spaces, self.col);
    }

    fn append(&mut self, c: char) {
        self.pad();
        self.len += c.encode_utf8(&mut self.text[self.len..]).len();
    }

    fn edit(&mut self) -> &mut Cells {
        if !self.is_edited {
            let mut cells = core::mem::take(&mut self.cells);
            cells.clear(self.cols);
            for row in 0..self.rows() {
                let filled = copy_row(self.text_of(row), row, self.cols, &mut cells);
                if self.wraps(row) {
                    if filled < self.cols {
                        cells.put_spacer(row);
                    }
                    cells.wrap(row);
                }
            }
            (self.cells, self.is_edited) = (cells, true);
        }
        &mut self.cells
    }
}

fn max_rows(cols: usize) -> usize {
    (Unwrapper::MAX_HELD_CELLS / cols).clamp(1, Unwrapper::MAX_HELD_ROWS)
}

/// Writes the text of a row into `cells`, and returns how many it fills.
fn copy_row(text: &[u8], row: usize, cols: usize, cells: &mut Cells) -> usize {
    if text.is_ascii() {
        cells.put_ascii(row, 0, text);
        return text.len();
    }
    str::from_utf8(text).unwrap_or_default().chars().fold(0, |col, c| {
        let width = cells_of(c).min(cols);
        if width == 0 {
            cells.add_mark(row, col - 1, c);
        } else {
            cells.put(row, col, c, width);
        }
        col + width
    })
}
