//! The rows of the line that the cursor is in.
//!
//! They are kept as text, and turn into cells at the first edit that text cannot take.

use alloc::string::String;
use core::ops::Range;

use ttysieve_scan::BLOCK;

use super::Unwrapper;
use super::cells::Cells;
use super::text::HeldText;
use super::widths::KnownWidths;
use crate::line::trimmed_len;
use crate::{Seam, SeamKind, WidthRule};

#[derive(Clone, Debug)]
pub(super) struct Held {
    pub(super) cols: usize,
    pub(super) max_rows: usize,
    pub(super) rule: WidthRule,
    pub(super) widths: KnownWidths,
    /// The cursor. At `cols`, it is on the last cell and the next character wraps.
    pub(super) row: usize,
    pub(super) col: usize,
    /// Whether the rows are in `cells`, and not in `text`.
    is_edited: bool,
    pub(super) text: HeldText,
    cells: Cells,
    /// Marks written to these rows, overwritten ones included.
    pub(super) marks: usize,
}

impl Held {
    pub(super) fn new(cols: usize) -> Self {
        Self {
            cols,
            max_rows: max_rows(cols),
            rule: WidthRule::default(),
            widths: KnownWidths::NONE,
            row: 0,
            col: 0,
            is_edited: false,
            text: HeldText::default(),
            cells: Cells::default(),
            marks: 0,
        }
    }

    /// Becomes one blank row. The cursor keeps its column.
    #[inline]
    pub(super) fn clear(&mut self) {
        self.text.clear();
        (self.row, self.marks, self.is_edited) = (0, 0, false);
    }

    #[inline]
    pub(super) fn rows(&self) -> usize {
        if self.is_edited { self.cells.rows() } else { self.text.seams.len() + 1 }
    }

    /// Whether a wrap from the cursor's row would hold more rows than allowed.
    pub(super) fn is_full(&self) -> bool {
        self.row + 1 >= self.rows().max(self.max_rows)
    }

    /// Whether `row` continues in the next.
    pub(super) fn wraps(&self, row: usize) -> bool {
        if self.is_edited { self.cells.wraps(row) } else { row < self.text.seams.len() }
    }

    /// Whether a line ends above the cursor.
    #[inline]
    pub(super) fn has_end_above(&self) -> bool {
        self.is_edited && self.cells.first_end() < self.row
    }

    /// How many rows belong to lines that end above the cursor.
    pub(super) fn rows_ended_above(&self) -> usize {
        if !self.has_end_above() {
            return 0;
        }
        self.cells.last_end_above(self.row).map_or(0, |row| row + 1)
    }

    /// How many rows there are down to the last that shows anything.
    pub(super) fn rows_in_use(&self) -> usize {
        (0..self.rows()).rfind(|&row| !self.is_blank(row)).map_or(0, |row| row + 1)
    }

    pub(super) fn is_blank(&self, row: usize) -> bool {
        self.blanks_at_end(row) == self.cols
    }

    /// How many cells at the end of `row` show nothing.
    pub(super) fn blanks_at_end(&self, row: usize) -> usize {
        if self.is_edited {
            return self.cols - self.cells.shown_len(row);
        }
        let text = self.text.row(row);
        match trimmed_len(text) {
            0 => self.cols,
            shown => self.cols - (self.filled(row) - (text.len() - shown)),
        }
    }

    /// The text of `row`, with all its spaces if it continues.
    pub(super) fn render<'a>(&'a self, row: usize, scratch: &'a mut String) -> &'a str {
        if !self.is_edited {
            return core::str::from_utf8(self.text.row(row)).unwrap_or_default();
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

    /// Whether the rows are text, and the cursor is in the last.
    #[inline]
    pub(super) fn is_in_last_text_row(&self) -> bool {
        !self.is_edited && self.row == self.text.seams.len()
    }

    /// Whether writing at the cursor only adds to the text.
    #[inline]
    pub(super) fn is_past_text(&self) -> bool {
        self.is_in_last_text_row() && self.col >= self.text.end_col
    }

    /// Fills the cells from the end of the text to the cursor with spaces.
    #[inline(always)]
    pub(super) fn pad(&mut self) {
        self.text.pad(self.col);
    }

    /// Writes at most a block of characters, which fill `cells` and fit at the
    /// cursor, and moves past them. None is a mark.
    #[inline]
    pub(super) fn write(&mut self, text: &[u8], cells: usize) {
        if self.is_past_text() {
            self.pad();
            self.text.push(text, cells);
        } else if cells > 0 {
            self.overwrite(text, cells);
        }
        self.col += cells;
    }

    fn overwrite(&mut self, text: &[u8], cells: usize) {
        let (row, col, rule) = (self.row, self.col, self.rule);
        if self.is_in_last_text_row() {
            if col + cells >= self.text.end_col && self.text.truncate(col, rule) {
                self.pad();
                return self.text.push(text, cells);
            }
            let old = self.text.ascii_cells(col..col + cells).filter(|_| text.len() == cells);
            if let Some(old) = old {
                return old.copy_from_slice(text);
            }
        }
        self.edit().put_text(row, col..col + cells, text, rule);
    }

    /// Writes `c` as many `times` as fit at the cursor.
    pub(super) fn write_many(&mut self, c: char, width: usize, mut times: usize) {
        if self.is_edited && times > 0 {
            self.cells.put_many(self.row, self.col..self.col + times * width, c, width);
            self.col += times * width;
            return;
        }
        let (mut bytes, mut text) = ([0; 4], [c as u8; BLOCK + 4]);
        let len = c.encode_utf8(&mut bytes).len();
        let most = times.min(BLOCK / len);
        if len > 1 {
            (0..most).for_each(|index| text[index * len..][..4].copy_from_slice(&bytes));
        }
        while times > 0 {
            let some = times.min(most);
            self.write(&text[..some * len], some * width);
            times -= some;
        }
    }

    /// Adds a mark to the character before the cursor, if no limit forbids it.
    pub(super) fn add_mark(&mut self, mark: char) -> bool {
        let Some(col) = self.col.checked_sub(1) else { return true };
        if self.marks == Unwrapper::MAX_HELD_MARKS {
            return false;
        }
        let added = if self.is_past_text() {
            self.pad();
            self.text.push_mark(mark, Unwrapper::MAX_MARKS_PER_CELL, self.rule)
        } else {
            let row = self.row;
            self.edit().add_mark(row, col, mark)
        };
        self.marks += usize::from(added);
        added
    }

    /// Adds `c` to the character that ends at the cursor, if the width rule makes
    /// one of them. Then it returns whether no limit forbade that.
    pub(super) fn join(&mut self, c: char, scratch: &mut String) -> Option<bool> {
        let (row, col, rule) = (self.row, self.col, self.rule);
        scratch.clear();
        let width = self.edit().render_before(row, col, scratch)?;
        // In the last column there is no room to grow.
        let joined = rule.joined_width(scratch, width, c)?.min(self.cols - (col - width));
        let added = self.add_mark(c);
        if added {
            self.cells.set_width(row, col - width, joined);
            self.col = col - width + joined;
        }
        Some(added)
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
        } else if self.is_in_last_text_row() {
            self.text.seams.push(Seam::new(self.text.len, SeamKind::Exact));
            self.text.end_col = 0;
        }
        (self.row, self.col) = (self.row + 1, 0);
    }

    #[inline(always)]
    pub(super) fn erase(&mut self, cols: Range<usize>) {
        if self.is_in_last_text_row() && cols.start >= self.text.end_col {
            // Nothing is written there.
        } else if cols == (0..self.cols) && self.rows() == 1 {
            self.clear();
        } else if !cols.is_empty() {
            self.erase_written(cols);
        }
    }

    fn erase_written(&mut self, cols: Range<usize>) {
        if self.is_in_last_text_row() {
            if cols.end >= self.text.end_col && self.text.truncate(cols.start, self.rule) {
                return;
            }
            if let Some(cells) = self.text.ascii_cells(cols.clone()) {
                return cells.fill(b' ');
            }
        }
        let row = self.row;
        self.edit().erase(row, cols);
    }

    pub(super) fn insert(&mut self, count: usize) {
        let (row, col) = (self.row, self.cell_col());
        if !self.is_in_last_text_row() || col < self.text.end_col {
            self.edit().insert(row, col, count);
        }
    }

    #[inline(always)]
    pub(super) fn delete(&mut self, count: usize) {
        let (row, col) = (self.row, self.cell_col());
        if !self.is_in_last_text_row() || col < self.text.end_col {
            self.edit().delete(row, col, count);
        }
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
        (self.row, self.col) = old.reflow(cols, (self.row, self.col), self.rule, &mut self.cells);
        (self.cols, self.max_rows) = (cols, max_rows(cols));
    }

    /// Measures what is written next by `rule`.
    pub(super) fn set_rule(&mut self, rule: WidthRule) {
        // Cells keep their widths, where text would be measured anew.
        if self.text.len > 0 {
            self.edit();
        }
        (self.rule, self.widths) = (rule, KnownWidths::NONE);
    }

    /// The cells that the text fills in `row`.
    fn filled(&self, row: usize) -> usize {
        if row == self.text.seams.len() {
            self.text.end_col
        } else if self.text.row(row + 1).first().is_some_and(u8::is_ascii) {
            // Only a wide character leaves a row short.
            self.cols
        } else {
            let chars = core::str::from_utf8(self.text.row(row)).unwrap_or_default().chars();
            chars.map(|c| self.rule.cells_of(c).min(self.cols)).sum()
        }
    }

    #[inline]
    fn edit(&mut self) -> &mut Cells {
        if !self.is_edited {
            self.turn_into_cells();
        }
        &mut self.cells
    }

    fn turn_into_cells(&mut self) {
        self.cells.clear(self.cols);
        for row in 0..self.rows() {
            let filled = self.filled(row);
            self.cells.put_text(row, 0..filled, self.text.row(row), self.rule);
            if self.wraps(row) {
                if filled < self.cols {
                    self.cells.put_spacer(row);
                }
                self.cells.wrap(row);
            }
        }
        self.is_edited = true;
    }
}

fn max_rows(cols: usize) -> usize {
    (Unwrapper::MAX_HELD_CELLS / cols).clamp(1, Unwrapper::MAX_HELD_ROWS)
}
