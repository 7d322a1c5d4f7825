//! Where cells are kept: the rows of a screen, side tables, and the packed rows that scrolled off.

mod history;
mod packed;
mod row;
mod slot;
mod table;

use alloc::collections::VecDeque;
use core::ops::Range;

pub(crate) use self::history::{History, Label};
pub(crate) use self::packed::{Kind, Packer, Run, Runs};
pub(crate) use self::row::{Ends, Row, Start};
pub(crate) use self::slot::{GAP, LINE_DRAWING, OLD, PROTECTED, Slot};
pub(crate) use self::table::{Table, Tables};

/// The rows of one screen. Scrolling moves rows, and no cells.
#[derive(Clone, Default)]
pub(crate) struct Grid {
    rows: VecDeque<Row>,
    /// The rows from here on are blank, so that clearing a tall screen need not visit them.
    used: usize,
}

impl Grid {
    pub(crate) const EMPTY: Self = Self { rows: VecDeque::new(), used: 0 };

    pub(crate) fn new(cols: usize, rows: usize) -> Self {
        Self { rows: (0..rows).map(|_| Row::new(cols)).collect(), used: 0 }
    }

    pub(crate) fn get(&self, number: usize) -> Option<&Row> {
        self.rows.get(number)
    }

    #[inline(always)]
    pub(crate) fn row(&self, number: usize) -> &Row {
        &self.rows[number]
    }

    #[inline(always)]
    pub(crate) fn row_mut(&mut self, number: usize) -> &mut Row {
        self.used = self.used.max(number + 1);
        &mut self.rows[number]
    }

    /// The number of rows down to the last that has a cell or a colour.
    pub(crate) fn written_rows(&self) -> usize {
        let is_written = |row: &Row| !row.written().is_empty() || row.fill != Slot::BLANK;
        self.rows.range(..self.used).rposition(is_written).map_or(0, |last| last + 1)
    }

    pub(crate) fn slots_mut(&mut self) -> impl Iterator<Item = &mut Slot> {
        self.rows.range_mut(..self.used).flat_map(Row::written_mut)
    }

    pub(crate) fn clear(&mut self, rows: Range<usize>, fill: Slot) {
        let end = if fill == Slot::BLANK { rows.end.min(self.used) } else { rows.end };
        self.rows.range_mut(rows.start.min(end)..end).for_each(|row| row.clear(fill));
        match fill {
            Slot::BLANK if rows.end >= self.used => self.used = self.used.min(rows.start),
            Slot::BLANK => {}
            _ => self.used = self.used.max(end),
        }
    }

    /// Takes the row at `from` out, blanks it and puts it in at `to`.
    #[inline(always)]
    pub(crate) fn recycle(&mut self, from: usize, to: usize, fill: Slot) {
        if (from, to + 1) == (0, self.rows.len()) {
            self.rows.rotate_left(1);
        } else if let Some(row) = self.rows.remove(from) {
            self.rows.insert(to, row);
        }
        self.rows[to].clear(fill);
        self.used = self.used.max(from.max(to) + 1);
    }

    /// Exchanges these columns of two rows.
    pub(crate) fn swap_part(&mut self, upper: usize, lower: usize, cols: Range<usize>) {
        self.used = self.used.max(lower + 1);
        let (above, below) = self.rows.make_contiguous().split_at_mut(lower);
        above[upper].swap_part(&mut below[0], cols);
    }

    /// Drops `lost` rows from the top, and then cuts or extends it with no wrapping.
    pub(crate) fn crop(&mut self, lost: usize, cols: usize, rows: usize) {
        self.rows.drain(..lost);
        self.rows.truncate(rows);
        self.rows.iter_mut().for_each(|row| row.set_width(cols));
        self.rows.resize_with(rows, || Row::new(cols));
        self.used = rows;
    }
}
