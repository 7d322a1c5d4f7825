//! The cells of each row that may not be blank.
//!
//! Erases, scrolls and reads visit only those, so their time follows the text on a screen and
//! not its size: `x ESC[2J` at 1000 by 1000 resets one cell.

use std::collections::VecDeque;
use std::ops::Range;

use crate::Size;

/// The start and the end of a row's columns.
type Span = [u16; 2];

const BLANK: Span = [0; 2];

/// How many rows are tested together for being blank.
const TESTED_AT_ONCE: usize = 32;

#[derive(Clone)]
pub(super) struct Ink {
    /// Every other row's span is blank.
    rows: Range<i32>,
    spans: VecDeque<Span>,
}

impl Ink {
    pub(super) fn none(size: Size) -> Self {
        Self { rows: 0..0, spans: vec![BLANK; size.rows().into()].into() }
    }

    pub(super) fn all(size: Size) -> Self {
        Self {
            rows: 0..size.rows().into(),
            spans: vec![[0, size.cols()]; size.rows().into()].into(),
        }
    }

    pub(super) fn rows(&self) -> Range<i32> {
        self.rows.clone()
    }

    /// Those of `rows` that lie from the first inked row to the last.
    #[inline]
    pub(super) fn rows_in(&self, rows: Range<i32>) -> Range<i32> {
        overlap(&self.rows, rows)
    }

    /// Those of `cols` that are inked in this row.
    #[inline]
    pub(super) fn cols_in(&self, row: i32, cols: Range<usize>) -> Range<usize> {
        overlap(&self.cols(row), cols)
    }

    #[inline]
    pub(super) fn add(&mut self, row: i32, cols: Range<usize>) {
        self.set(row, hull(self.cols(row), cols));
        self.rows = hull(self.rows(), row..row + 1);
    }

    /// These cells of a row are blank now.
    pub(super) fn remove(&mut self, row: i32, cols: Range<usize>) {
        let rest = outside(&self.cols(row), &cols);
        if rest.is_empty() {
            self.keep_only(row..row + 1, 0..0);
        }
        self.set(row, rest);
    }

    /// Has `blank` erase the inked columns of each of `rows`.
    #[inline]
    pub(super) fn erase(&mut self, rows: Range<i32>, mut blank: impl FnMut(i32, Range<usize>)) {
        let rows = self.rows_in(rows);
        let batches =
            self.spans.make_contiguous()[indices(rows.clone())].chunks_mut(TESTED_AT_ONCE);
        for (first, spans) in rows.clone().step_by(TESTED_AT_ONCE).zip(batches) {
            if spans.as_flattened().iter().fold(0, |any, col| any | col) != 0 {
                for (row, span) in (first..).zip(spans).filter(|(_, span)| **span != BLANK) {
                    let [start, end] = std::mem::replace(span, BLANK);
                    blank(row, start.into()..end.into());
                }
            }
        }
        self.keep_only(rows, 0..0);
    }

    /// The contents of `rows` have moved down by `by`, or up if it is negative.
    #[inline]
    pub(super) fn shift(&mut self, rows: Range<i32>, by: i32) {
        let inked = self.rows_in(rows.clone());
        let kept = overlap(&rows, inked.start + by..inked.end + by);
        if by == -1 && rows.len() == self.spans.len() {
            self.spans.pop_front();
            self.spans.push_back(BLANK);
        } else {
            let spans = self.spans.make_contiguous();
            if !kept.is_empty() {
                spans.copy_within(indices(kept.start - by..kept.end - by), kept.start as usize);
            }
            spans[indices(overlap(&inked, outside(&inked, &kept)))].fill(BLANK);
        }
        self.keep_only(rows, kept);
    }

    #[inline]
    fn cols(&self, row: i32) -> Range<usize> {
        let [start, end] = self.spans[row as usize];
        start.into()..end.into()
    }

    #[inline]
    fn set(&mut self, row: i32, cols: Range<usize>) {
        self.spans[row as usize] =
            if cols.is_empty() { BLANK } else { [cols.start as u16, cols.end as u16] };
    }

    /// Of `rows`, only `kept` may have text now.
    #[inline]
    fn keep_only(&mut self, rows: Range<i32>, kept: Range<i32>) {
        self.rows = overlap(&(0..i32::MAX), hull(outside(&self.rows, &rows), kept));
    }
}

#[inline]
fn indices(rows: Range<i32>) -> Range<usize> {
    rows.start as usize..rows.end as usize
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
