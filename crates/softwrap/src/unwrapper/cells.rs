//! The held rows as cells, in which any of them can be edited in place.

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use ttysieve_scan::utf8;

use super::Unwrapper;
use crate::WidthRule;

/// A character, one of the constants below, or a character with marks.
type Cell = u32;

const BLANK: Cell = ' ' as Cell;
/// The right half of a wide character.
const TAIL: Cell = char::MAX as Cell + 1;
/// The last cell of a row, left empty by a wide character that did not fit.
const SPACER: Cell = TAIL + 1;
/// From here up, a cell is an index in `marked`.
const MARKED: Cell = SPACER + 1;

/// How many cells are tested together for being ASCII.
const RENDERED_AT_ONCE: usize = 32;

/// No edit takes longer than a pass over one row.
#[derive(Clone, Debug, Default)]
pub(super) struct Cells {
    cols: usize,
    /// Row after row, from `top` on. Cells past the end are blank.
    cells: Vec<Cell>,
    top: usize,
    /// For each row, 1 if it continues and 0 if not. The last never does.
    wraps: Vec<u8>,
    /// The first row that does not.
    first_end: usize,
    marked: Vec<Marked>,
}

/// A cell with one more mark.
#[derive(Clone, Copy, Debug)]
struct Marked {
    base: Cell,
    mark: char,
    /// How many marks that makes.
    count: u8,
}

impl Cells {
    /// Becomes one blank row.
    pub(super) fn clear(&mut self, cols: usize) {
        self.cells.clear();
        self.marked.clear();
        self.wraps.clear();
        self.wraps.push(0);
        (self.cols, self.top, self.first_end) = (cols, 0, 0);
    }

    pub(super) fn rows(&self) -> usize {
        self.wraps.len()
    }

    pub(super) fn wraps(&self, row: usize) -> bool {
        self.wraps[row] != 0
    }

    pub(super) fn first_end(&self) -> usize {
        self.first_end
    }

    pub(super) fn last_end_above(&self, row: usize) -> Option<usize> {
        memchr::memrchr(0, &self.wraps[..row])
    }

    /// Makes `row` continue, in a new row if it is the last.
    pub(super) fn wrap(&mut self, row: usize) {
        if row + 1 == self.rows() {
            self.wraps.push(0);
        }
        self.wraps[row] = 1;
        if row == self.first_end {
            self.first_end += memchr::memchr(0, &self.wraps[row..]).unwrap_or(0);
        }
    }

    pub(super) fn put_spacer(&mut self, row: usize) {
        self.put_cell(row, self.cols - 1, SPACER, 1);
    }

    /// Writes valid UTF-8 that fills `cols` and starts with no mark.
    pub(super) fn put_text(
        &mut self,
        row: usize,
        cols: Range<usize>,
        mut text: &[u8],
        rule: WidthRule,
    ) {
        let (mut col, cells) = (cols.start, self.claim(row, cols));
        // Any character but ASCII has more bytes than cells.
        let ascii = match text.len() == cells.len() {
            true => text.len(),
            false => text.iter().take_while(|byte| byte.is_ascii()).count(),
        };
        cells.iter_mut().zip(&text[..ascii]).for_each(|(cell, &byte)| *cell = byte.into());
        cells[ascii..].fill(TAIL);
        (col, text) = (col + ascii, &text[ascii..]);
        while let Some((c, len)) = utf8::decode(text) {
            let (at, width) = (self.at(row, col), rule.cells_of(c).min(self.cols));
            match width {
                0 => _ = self.add_mark(row, col - 1, c),
                _ => self.cells[at] = c.into(),
            }
            (col, text) = (col + width, &text[len..]);
        }
    }

    /// Fills `cols` with a character of this width.
    pub(super) fn put_many(&mut self, row: usize, cols: Range<usize>, c: char, width: usize) {
        let pair = [c.into(), if width == 2 { TAIL } else { c.into() }];
        self.claim(row, cols).iter_mut().enumerate().for_each(|(col, cell)| *cell = pair[col % 2]);
    }

    /// Adds a mark to the character that covers `col`, unless it has too many.
    pub(super) fn add_mark(&mut self, row: usize, col: usize, mark: char) -> bool {
        let mut at = self.at(row, col);
        self.reach(at + 1);
        at -= usize::from(self.cells[at] == TAIL);
        let base = self.cells[at];
        let count = self.last_mark(base).map_or(0, |marked| marked.count);
        if usize::from(count) >= Unwrapper::MAX_MARKS_PER_CELL {
            return false;
        }
        self.cells[at] = MARKED + self.marked.len() as Cell;
        self.marked.push(Marked { base, mark, count: count + 1 });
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
        let end = self.cells.len().min(self.at(row + 1, 0) - count);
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
        let end = self.cells.len().min(self.at(row + 1, 0));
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
        self.cells.truncate(self.at(row + 1, 0));
        self.wraps.truncate(row + 1);
        self.end_row(row);
    }

    /// Drops the first `rows` rows, which are not all.
    pub(super) fn drop_above(&mut self, rows: usize) {
        self.top = self.at(rows, 0);
        // Moving the rest each time would be slow when rows go one by one.
        if self.top > self.cells.len() / 2 {
            self.cells.drain(..self.cells.len().min(self.top));
            self.top = 0;
        }
        self.wraps.drain(..rows);
        self.first_end = memchr::memchr(0, &self.wraps).unwrap_or(0);
    }

    /// How many cells `row` has up to the last that shows anything.
    pub(super) fn shown_len(&self, row: usize) -> usize {
        let last = self.row(row).iter().rposition(|&cell| cell != BLANK && cell != SPACER);
        last.map_or(0, |last| last + 1)
    }

    /// Appends the text of the character that ends at `col`, and returns its width.
    pub(super) fn render_before(&self, row: usize, col: usize, text: &mut String) -> Option<usize> {
        let cell = |col: usize| self.row(row).get(col).copied().unwrap_or(BLANK);
        let width = 1 + usize::from(cell(col.checked_sub(1)?) == TAIL);
        self.render_cell(cell(col - width), text);
        (cell(col) != TAIL).then_some(width)
    }

    /// Makes the character that starts at `col` fill `width` cells.
    pub(super) fn set_width(&mut self, row: usize, col: usize, width: usize) {
        self.put_cell(row, col, self.row(row)[col], width);
    }

    /// Appends the text of `row`, with all its spaces if it continues.
    pub(super) fn render(&self, row: usize, text: &mut String) {
        let cells = self.row(row);
        for some in cells.chunks(RENDERED_AT_ONCE) {
            if some.iter().fold(0, |all, cell| all | cell) < 0x80 {
                let mut ascii = [0; RENDERED_AT_ONCE];
                ascii.iter_mut().zip(some).for_each(|(byte, &cell)| *byte = cell as u8);
                text.push_str(core::str::from_utf8(&ascii[..some.len()]).unwrap_or_default());
                continue;
            }
            for &cell in some {
                match cell {
                    ..0x80 => text.push(char::from(cell as u8)),
                    TAIL => {}
                    SPACER if self.is_spacer_in_use(row) => {}
                    _ => self.render_cell(cell, text),
                }
            }
        }
        if self.wraps(row) {
            text.extend(core::iter::repeat_n(' ', self.cols - cells.len()));
        }
    }

    /// Lays the same lines out at another width, in `into`. Returns where the
    /// cursor at `row` and `col` ends up.
    pub(super) fn reflow(
        &self,
        cols: usize,
        cursor: (usize, usize),
        rule: WidthRule,
        into: &mut Self,
    ) -> (usize, usize) {
        into.clear(cols);
        into.marked.clone_from(&self.marked);
        let (mut row, mut col, mut moved) = (0, 0, None);
        for old_row in 0..self.rows() {
            let cell = |col: usize| self.row(old_row).get(col).copied().unwrap_or(BLANK);
            let cursor_col = (old_row == cursor.0).then_some(cursor.1);
            let len = if self.wraps(old_row) {
                self.cols - usize::from(self.is_spacer_in_use(old_row))
            } else {
                let last = self.row(old_row).iter().rposition(|&cell| cell != BLANK);
                last.map_or(0, |last| last + 1).max(cursor_col.unwrap_or(0))
            };
            for old_col in (0..len).filter(|&col| cell(col) != TAIL) {
                let old_width = 1 + usize::from(cell(old_col + 1) == TAIL);
                let width = self.width_of(cell(old_col), old_width, rule).min(cols);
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
            if !self.wraps(old_row) && old_row + 1 < self.rows() {
                into.wraps.push(0);
                (row, col) = (row + 1, 0);
            }
        }
        moved.unwrap_or_default()
    }

    fn at(&self, row: usize, col: usize) -> usize {
        self.top + row * self.cols + col
    }

    fn row(&self, row: usize) -> &[Cell] {
        let rest = self.cells.get(self.at(row, 0)..).unwrap_or_default();
        &rest[..rest.len().min(self.cols)]
    }

    /// A spacer whose wide character was overwritten is a space like any other.
    fn is_spacer_in_use(&self, row: usize) -> bool {
        self.row(row).last() == Some(&SPACER) && self.row(row + 1).get(1) == Some(&TAIL)
    }

    fn last_mark(&self, cell: Cell) -> Option<Marked> {
        self.marked.get(cell.checked_sub(MARKED)? as usize).copied()
    }

    /// The width that `cell` needs. On a screen of one column, it `filled` less.
    fn width_of(&self, cell: Cell, filled: usize, rule: WidthRule) -> usize {
        match self.last_mark(cell) {
            _ if self.cols > 1 => filled,
            Some(marked) => self.width_of(marked.base, filled, rule),
            None => char::from_u32(cell).map_or(1, |c| rule.cells_of(c).max(1)),
        }
    }

    fn render_cell(&self, cell: Cell, text: &mut String) {
        if let Some(Marked { base, mark, .. }) = self.last_mark(cell) {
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
        let span = self.at(row, cols.start)..self.at(row, cols.end);
        for edge in [span.start, span.end] {
            if self.cells.get(edge) == Some(&TAIL) {
                self.cells[edge - 1..=edge].fill(BLANK);
            }
        }
        span
    }

    pub(super) fn end_row(&mut self, row: usize) {
        self.wraps[row] = 0;
        self.first_end = self.first_end.min(row);
    }

    fn reach(&mut self, len: usize) {
        if self.cells.len() < len {
            self.cells.resize(len, BLANK);
        }
    }
}
