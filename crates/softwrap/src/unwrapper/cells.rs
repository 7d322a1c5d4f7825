//! The held rows as cells, in which any of them can be edited in place.

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use super::Unwrapper;

/// A character, one of the constants below, or a character with marks.
type Cell = u32;

const BLANK: Cell = ' ' as Cell;
/// The right half of a wide character.
const TAIL: Cell = char::MAX as Cell + 1;
/// The last cell of a row, left empty by a wide character that did not fit.
const SPACER: Cell = TAIL + 1;
/// From here up, a cell is an index in `marked`.
const MARKED: Cell = SPACER + 1;

/// No edit takes longer than a pass over one row.
#[derive(Clone, Debug, Default)]
pub(super) struct Cells {
    cols: usize,
    /// Row after row. Cells past the end are blank.
    cells: Vec<Cell>,
    /// Whether each row continues. The last never does.
    wraps: Vec<bool>,
    /// The first row that does not.
    first_end: usize,
    /// A cell, and a mark added to it.
    marked: Vec<(Cell, char)>,
}

impl Cells {
    /// Becomes one blank row.
    pub(super) fn clear(&mut self, cols: usize) {
        self.cells.clear();
        self.marked.clear();
        self.wraps.clear();
        self.wraps.push(false);
        (self.cols, self.first_end) = (cols, 0);
    }

    pub(super) fn rows(&self) -> usize {
        self.wraps.len()
    }

    pub(super) fn wraps(&self, row: usize) -> bool {
        self.wraps[row]
    }

    pub(super) fn first_end(&self) -> usize {
        self.first_end
    }

    /// Makes `row` continue, in a new row if it is the last.
    pub(super) fn wrap(&mut self, row: usize) {
        if row + 1 == self.rows() {
            self.wraps.push(false);
        }
        self.wraps[row] = true;
        while self.wraps[self.first_end] {
            self.first_end += 1;
        }
    }

    pub(super) fn put(&mut self, row: usize, col: usize, c: char, width: usize) {
        self.put_cell(row, col, c.into(), width);
    }

    pub(super) fn put_spacer(&mut self, row: usize) {
        self.put_cell(row, self.cols - 1, SPACER, 1);
    }

    pub(super) fn put_ascii(&mut self, row: usize, col: usize, text: &[u8]) {
        let cells = self.claim(row, col..col + text.len());
        cells.iter_mut().zip(text).for_each(|(cell, &byte)| *cell = byte.into());
    }

    /// Adds a mark to the character that covers `col`, unless it has too many.
    pub(super) fn add_mark(&mut self, row: usize, col: usize, mark: char) -> bool {
        let mut at = row * self.cols + col;
        self.reach(at + 1);
        at -= usize::from(self.cells[at] == TAIL);
        if self.unmark(self.cells[at]).count() >= Unwrapper::MAX_MARKS_PER_CELL {
            return false;
        }
        self.marked.push((self.cells[at], mark));
        self.cells[at] = MARKED + (self.marked.len() - 1) as Cell;
        true
    }

    /// Erasing a row's last cell ends its line there. Other edits leave the wrap,
    /// as line editors expect when they shift text along a wrapped line.
    pub(super) fn erase(&mut self, row: usize, cols: Range<usize>) {
        if cols.end == self.cols {
            self.end_row(row);
        }
        self.blank(row, cols);
    }

    fn blank(&mut self, row: usize, cols: Range<usize>) {
        let span = self.detach(row, cols);
        if span.end >= self.cells.len() {
            self.cells.truncate(span.start);
        } else {
            self.cells[span].fill(BLANK);
        }
    }

    /// Pushes `count` blanks in at `col`. What passes the margin is lost.
    pub(super) fn insert(&mut self, row: usize, col: usize, count: usize) {
        let count = count.min(self.cols - col);
        self.blank(row, self.cols - count..self.cols);
        let start = self.detach(row, col..col).start;
        let end = self.cells.len().min((row + 1) * self.cols - count);
        if start < end {
            self.reach(end + count);
            self.cells.copy_within(start..end, start + count);
            self.cells[start..start + count].fill(BLANK);
        }
    }

    /// Takes `count` cells out at `col`, and pulls in the rest of the row.
    pub(super) fn delete(&mut self, row: usize, col: usize, count: usize) {
        let count = count.min(self.cols - col);
        if self.row(row).last() == Some(&SPACER) {
            self.blank(row, self.cols - 1..self.cols);
        }
        let span = self.detach(row, col..col + count);
        let end = self.cells.len().min((row + 1) * self.cols);
        if span.end < end {
            self.cells.copy_within(span.end..end, span.start);
        }
        let kept = end.saturating_sub(count).max(span.start);
        if kept < end {
            self.cells[kept..end].fill(BLANK);
        }
    }

    /// Drops the rows below `row`.
    pub(super) fn truncate(&mut self, row: usize) {
        self.cells.truncate((row + 1) * self.cols);
        self.wraps.truncate(row + 1);
        self.end_row(row);
    }

    /// Drops the first `rows` rows, which are not all.
    pub(super) fn drop_above(&mut self, rows: usize) {
        self.cells.drain(..self.cells.len().min(rows * self.cols));
        self.wraps.drain(..rows);
        self.first_end = self.wraps.iter().take_while(|&&wraps| wraps).count();
    }

    pub(super) fn is_blank(&self, row: usize) -> bool {
        self.row(row).iter().all(|&cell| cell == BLANK || cell == SPACER)
    }

    /// Appends the text of `row`, with all its spaces if it continues.
    pub(super) fn render(&self, row: usize, text: &mut String) {
        let cells = self.row(row);
        for &cell in cells {
            match cell {
                ..0x80 => text.push(char::from(cell as u8)),
                TAIL => {}
                SPACER if self.is_spacer_in_use(row) => {}
                _ => self.render_cell(cell, text),
            }
        }
        if self.wraps[row] {
            text.extend(core::iter::repeat_n(' ', self.cols - cells.len()));
        }
    }

    /// Lays the same lines out at another width, in `into`. Returns where the
    /// cursor at `row` and `col` ends up.
    pub(super) fn reflow(
        &self,
        cols: usize,
        cursor: (usize, usize),
        into: &mut Self,
    ) -> (usize, usize) {
        into.clear(cols);
        into.marked.clone_from(&self.marked);
        let (mut row, mut col, mut moved) = (0, 0, None);
        for old_row in 0..self.rows() {
            let cell = |col: usize| self.row(old_row).get(col).copied().unwrap_or(BLANK);
            let cursor_col = (old_row == cursor.0).then_some(cursor.1);
            let len = if self.wraps[old_row] {
                self.cols - usize::from(self.is_spacer_in_use(old_row))
            } else {
                let last = self.row(old_row).iter().rposition(|&cell| cell != BLANK);
                last.map_or(0, |last| last + 1).max(cursor_col.unwrap_or(0))
            };
            for old_col in (0..len).filter(|&col| cell(col) != TAIL) {
                let old_width = 1 + usize::from(cell(old_col + 1) == TAIL);
                let width = self.width_of(cell(old_col)).min(cols);
                if col + width > cols {
                    if col < cols {
                        into.put_spacer(row);
                    }
                    into.wrap(row);
                    (row, col) = (row + 1, 0);
                }
                if let Some(at) =
                    cursor_col.filter(|at| (old_col..old_col + old_width).contains(at))
                {
                    moved = Some((row, col + (at - old_col).min(width - 1)));
                }
                let moving = if cell(old_col) == SPACER { BLANK } else { cell(old_col) };
                into.put_cell(row, col, moving, width);
                col += width;
            }
            moved = moved.or(cursor_col.map(|_| (row, col)));
            if !self.wraps[old_row] && old_row + 1 < self.rows() {
                into.wraps.push(false);
                (row, col) = (row + 1, 0);
            }
        }
        moved.unwrap_or_default()
    }

    fn row(&self, row: usize) -> &[Cell] {
        let rest = self.cells.get(row * self.cols..).unwrap_or_default();
        &rest[..rest.len().min(self.cols)]
    }

    /// A spacer whose wide character was overwritten is a space like any other.
    fn is_spacer_in_use(&self, row: usize) -> bool {
        self.row(row).last() == Some(&SPACER) && self.row(row + 1).get(1) == Some(&TAIL)
    }

    /// The marks of `cell`, last first, each with the cell that it was added to.
    fn unmark(&self, cell: Cell) -> impl Iterator<Item = (Cell, char)> {
        let entry = |cell: Cell| self.marked.get(cell.checked_sub(MARKED)? as usize).copied();
        core::iter::successors(entry(cell), move |&(base, _)| entry(base))
    }

    fn width_of(&self, cell: Cell) -> usize {
        let base = self.unmark(cell).last().map_or(cell, |(base, _)| base);
        char::from_u32(base).map_or(1, crate::width::cells_of)
    }

    fn render_cell(&self, cell: Cell, text: &mut String) {
        if let Some((base, mark)) = self.unmark(cell).next() {
            self.render_cell(base, text);
            text.push(mark);
        } else {
            text.push(char::from_u32(cell).unwrap_or(' '));
        }
    }

    fn put_cell(&mut self, row: usize, col: usize, cell: Cell, width: usize) {
        let cells = self.claim(row, col..col + width);
        cells.fill(TAIL);
        cells[0] = cell;
    }

    /// Cells of one row, ready to be overwritten.
    fn claim(&mut self, row: usize, cols: Range<usize>) -> &mut [Cell] {
        let span = self.detach(row, cols);
        self.reach(span.end);
        &mut self.cells[span]
    }

    /// Blanks a wide character that either edge of `cols` cuts. Returns their
    /// place in `cells`.
    fn detach(&mut self, row: usize, cols: Range<usize>) -> Range<usize> {
        let span = row * self.cols + cols.start..row * self.cols + cols.end;
        for edge in [span.start, span.end] {
            if self.cells.get(edge) == Some(&TAIL) {
                self.cells[edge - 1..=edge].fill(BLANK);
            }
        }
        span
    }

    pub(super) fn end_row(&mut self, row: usize) {
        self.wraps[row] = false;
        self.first_end = self.first_end.min(row);
    }

    fn reach(&mut self, len: usize) {
        if self.cells.len() < len {
            self.cells.resize(len, BLANK);
        }
    }
}
