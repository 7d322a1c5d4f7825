//! A box around the cells that may not be blank.
//!
//! Erases, scrolls and reads visit only the box, so their time follows the text on a screen and
//! not its size: `x ESC[2J` at 1000 by 1000 resets one cell.

use std::ops::Range;

use crate::Size;

/// Both ranges are empty, or neither.
#[derive(Clone, Default)]
pub(super) struct Ink {
    rows: Range<i32>,
    cols: Range<usize>,
    /// A row that is blank from this column on, as one that keeps being redrawn is.
    short_row: Option<(i32, usize)>,
}

impl Ink {
    pub(super) fn all(size: Size) -> Self {
        Self { rows: 0..size.rows().into(), cols: 0..size.cols().into(), short_row: None }
    }

    pub(super) fn rows(&self) -> Range<i32> {
        self.rows.clone()
    }

    /// Those of `rows` that are in the box.
    #[inline]
    pub(super) fn rows_in(&self, rows: Range<i32>) -> Range<i32> {
        overlap(&self.rows, rows)
    }

    /// Those of `cols` that are in the box, in this row.
    #[inline]
    pub(super) fn cols_in(&self, row: i32, cols: Range<usize>) -> Range<usize> {
        let end = match self.short_row {
            _ if !self.rows.contains(&row) => return 0..0,
            Some((short, end)) if short == row => end.min(self.cols.end),
            _ => self.cols.end,
        };
        overlap(&(self.cols.start..end), cols)
    }

    #[inline]
    pub(super) fn add(&mut self, row: i32, cols: Range<usize>) {
        if let Some((_, end)) = self.short_row.as_mut().filter(|(short, _)| *short == row) {
            *end = cols.end.max(*end);
        }
        (self.rows, self.cols) = (hull(self.rows(), row..row + 1), hull(self.cols.clone(), cols));
    }

    /// These cells of a row are blank now.
    pub(super) fn remove(&mut self, row: i32, cols: Range<usize>) {
        let rest = outside(&self.cols, &cols);
        if rest.is_empty() {
            self.keep_only(row..row + 1, 0..0);
        } else if self.rows.len() == 1 {
            self.cols = rest;
        } else if self.cols_in(row, cols.end..usize::MAX).is_empty() {
            self.short_row = Some((row, cols.start));
        }
    }

    /// Of `rows`, only `kept` may have text now.
    #[inline]
    pub(super) fn keep_only(&mut self, rows: Range<i32>, kept: Range<i32>) {
        (self.rows, self.short_row) = (hull(outside(&self.rows, &rows), kept), None);
        if self.rows.is_empty() {
            *self = Self::default();
        }
    }
}

/// The part of `b` that is in `a`, or an empty range with both ends the same.
#[inline]
fn overlap<T: Copy + Default + Ord>(a: &Range<T>, b: Range<T>) -> Range<T> {
    let both = a.start.max(b.start)..a.end.min(b.end);
    if both.is_empty() { Range::default() } else { both }
}

/// The least range that holds both.
#[inline]
fn hull<T: Copy + Ord>(a: Range<T>, b: Range<T>) -> Range<T> {
    match (a.is_empty(), b.is_empty()) {
        (true, _) => b,
        (_, true) => a,
        _ => a.start.min(b.start)..a.end.max(b.end),
    }
}

/// The least range that holds what `a` has outside `b`.
#[inline]
fn outside<T: Copy + Ord>(a: &Range<T>, b: &Range<T>) -> Range<T> {
    hull(a.start..a.end.min(b.start), a.start.max(b.end)..a.end)
}
