//! Where cells are kept: the rows of a screen, side tables, and the packed rows that scrolled off.

mod history;
mod packed;
mod row;
mod slot;
mod table;

use alloc::vec::Vec;
use core::ops::Range;

pub(crate) use self::history::{History, Label};
pub(crate) use self::packed::{Kind, Packer, Run, Runs};
pub(crate) use self::row::{Ends, Row, Start};
pub(crate) use self::slot::{GAP, LINE_DRAWING, OLD, PROTECTED, Slot, TAIL};
pub(crate) use self::table::{Table, Tables};

/// The rows of one screen.
#[derive(Clone)]
pub(crate) struct Grid {
    rows: Vec<Row>,
    /// Where each row is in `rows`, from the top. Scrolling moves only these.
    order: Vec<u16>,
    /// The rows from here on are blank, so that clearing a tall screen need not visit them.
    used: usize,
}

impl Grid {
    pub(crate) const EMPTY: Self = Self { rows: Vec::new(), order: Vec::new(), used: 0 };

    pub(crate) fn new(cols: usize, rows: usize) -> Self {
        let order = (0..rows as u16).collect();
        Self { rows: (0..rows).map(|_| Row::new(cols)).collect(), order, used: 0 }
    }

    pub(crate) fn get(&self, number: usize) -> Option<&Row> {
        (number < self.rows.len()).then(|| self.row(number))
    }

    #[inline(always)]
    pub(crate) fn row(&self, number: usize) -> &Row {
        &self.rows[usize::from(self.order[number])]
    }

    #[inline(always)]
    pub(crate) fn row_mut(&mut self, number: usize) -> &mut Row {
        self.used = self.used.max(number + 1);
        &mut self.rows[usize::from(self.order[number])]
    }

    /// The number of rows down to the last that has a cell or a colour.
    pub(crate) fn written_rows(&self) -> usize {
        let is_written = |row: &Row| !row.written().is_empty() || row.fill != Slot::BLANK;
        (0..self.used).rfind(|&number| is_written(self.row(number))).map_or(0, |last| last + 1)
    }

    pub(crate) fn slots_mut(&mut self) -> impl Iterator<Item = &mut Slot> {
        self.rows.iter_mut().flat_map(Row::written_mut)
    }

    pub(crate) fn clear(&mut self, rows: Range<usize>, fill: Slot) {
        let end = if fill == Slot::BLANK { rows.end.min(self.used) } else { rows.end };
        (rows.start..end).for_each(|number| self.row_mut(number).clear(fill));
        if fill == Slot::BLANK && rows.end >= self.used {
            self.used = self.used.min(rows.start);
        }
    }

    /// Moves these rows up by `count`. Those that leave come back blank at the bottom.
    #[inline(always)]
    pub(crate) fn raise(&mut self, rows: Range<usize>, count: usize, fill: Slot) {
        let order = &mut self.order[rows.clone()];
        if let (1, [first, ..]) = (count, &*order) {
            // This is the same, and much quicker than a general rotation.
            let first = *first;
            order.copy_within(1.., 0);
            order[order.len() - 1] = first;
        } else {
            order.rotate_left(count);
        }
        (rows.end - count..rows.end).for_each(|number| self.row_mut(number).clear(fill));
    }

    /// Moves them down, in the same way.
    pub(crate) fn lower(&mut self, rows: Range<usize>, count: usize, fill: Slot) {
        self.order[rows.clone()].rotate_right(count);
        self.used = self.used.max(rows.end);
        self.clear(rows.start..rows.start + count, fill);
    }

    /// Exchanges these columns of two rows.
    pub(crate) fn swap_part(&mut self, upper: usize, lower: usize, cols: Range<usize>) {
        let mut taken = core::mem::replace(self.row_mut(upper), Row::new(0));
        taken.swap_part(self.row_mut(lower), cols);
        *self.row_mut(upper) = taken;
    }

    /// Drops `lost` rows from the top, and then cuts or extends it with no wrapping.
    pub(crate) fn crop(&mut self, lost: usize, cols: usize, rows: usize) {
        let mut cropped = Self::new(cols, rows);
        for (from, to) in (lost..self.rows.len()).zip(0..rows) {
            core::mem::swap(cropped.row_mut(to), self.row_mut(from));
            cropped.row_mut(to).set_width(cols);
        }
        *self = cropped;
    }
}
