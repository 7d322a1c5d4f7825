//! Searches the rows that were drawn on, with the rest of their lines.

use std::ops::Range;

use alacritty_terminal::grid::Dimensions;

use super::grid::Grid;
use crate::screen::search::{Found, Search};
use crate::screen::{Row, Size};

/// How much of a line that has scrolled off is kept, in cells.
const KEPT_CELLS: usize = 256 * 1024;

/// The bytes of unchanged text that a look may always read on each side.
const FREE_CONTEXT: usize = 512;

/// Each character drawn pays for this many more. So a long line is searched
/// whole, but not once for each of a million small changes to it.
const CREDIT_PER_CHAR: usize = 8;
const MAX_CREDIT: usize = 16 * KEPT_CELLS;

/// The rows of history that a watch needs.
pub(super) fn depth(size: Size) -> usize {
    KEPT_CELLS.div_ceil(size.cols.into())
}

pub(super) struct Watch {
    search: Search,
    found: Option<Found>,
    /// The rows that changed since they were searched.
    unseen: Option<Range<i32>>,
    credit: usize,
    /// The viewport's rows as text, each valid for the look that read it.
    viewport: Vec<Row>,
}

impl Watch {
    pub(super) fn new(search: Search) -> Self {
        Self { search, found: None, unseen: None, credit: MAX_CREDIT, viewport: Vec::new() }
    }

    pub(super) fn found(&self) -> Option<&Found> {
        self.found.as_ref()
    }

    #[inline]
    pub(super) fn touch(&mut self, number: i32) {
        let unseen = self.unseen.get_or_insert(number..number);
        *unseen = unseen.start.min(number)..unseen.end.max(number + 1);
        self.credit = MAX_CREDIT.min(self.credit + CREDIT_PER_CHAR);
    }

    /// A wrap has pushed `count` rows into history.
    pub(super) fn scrolled(&mut self, count: i32, grid: &Grid) {
        let Some(unseen) = &mut self.unseen else { return };
        *unseen = unseen.start - count..unseen.end - count;
        // A line without end is searched in overlapping parts.
        if unseen.start.min(0).unsigned_abs() as usize * grid.term.columns() >= KEPT_CELLS / 2 {
            self.look(grid);
        }
    }

    /// A wrap may be about to scroll a region, and lose its row `top`.
    pub(super) fn before_losing(&mut self, top: i32, grid: &Grid) {
        match &mut self.unseen {
            Some(unseen) if unseen.start > top => unseen.start -= 1,
            _ => self.look(grid),
        }
    }

    pub(super) fn look(&mut self, grid: &Grid) {
        let Some(unseen) = self.unseen.take().filter(|_| self.found.is_none()) else { return };
        let free = FREE_CONTEXT + 4 * self.search.pattern_len();
        let (rows, cost) = self.widen(grid, unseen.clone(), free + self.credit);
        self.credit = self.credit.saturating_sub(cost.saturating_sub(free));
        self.found = self.find(grid, rows, &unseen);
        // That was a quick search, in which a line may have had false ends.
        if self.found.is_some() {
            let (rows, _) = self.widen(grid, unseen, usize::MAX);
            self.found = self.find(grid, rows.clone(), &rows);
        }
    }

    pub(super) fn look_at_all(&mut self, grid: &Grid) {
        if self.found.is_none() {
            let top = self.unseen.take().map_or(0, |unseen| unseen.start.min(0));
            let (rows, _) = self.widen(grid, top..grid.span().end, usize::MAX);
            self.found = self.find(grid, rows.clone(), &rows);
        }
    }

    /// Reads `rows`, and on each side those that a match could reach into, up
    /// to `budget` bytes a side. Returns them all, and the dearer side's cost.
    fn widen(&mut self, grid: &Grid, rows: Range<i32>, budget: usize) -> (Range<i32>, usize) {
        let span = grid.span();
        let rows = rows.start.max(span.start)..rows.end;
        self.viewport.resize_with(span.end as usize, Row::default);
        for number in rows.start.max(0)..rows.end {
            self.read(grid, number);
        }
        let above = (span.start..rows.start).rev().map(|number| (number, grid.wraps(number)));
        let (up, cost_above) = self.reach(grid, above, budget);
        let below = (rows.end..span.end)
            .map(|number| (number, number > span.start && grid.wraps(number - 1)));
        let (down, cost_below) = self.reach(grid, below, budget);
        // Blank rows under the last line are no lines yet, and `^$` must not match them.
        let is_drawn = |&number: &i32| {
            number <= 0
                || grid.wraps(number - 1)
                || !self.viewport[number as usize].text.trim().is_empty()
        };
        let end = (rows.end..rows.end + down).rfind(is_drawn).map_or(rows.end, |last| last + 1);
        (rows.start - up..end, cost_above.max(cost_below))
    }

    /// Reads rows outwards, each given with whether it shares a line with the
    /// one before. Returns how many, and their cost.
    fn reach(
        &mut self,
        grid: &Grid,
        outwards: impl Iterator<Item = (i32, bool)>,
        budget: usize,
    ) -> (i32, usize) {
        let (mut count, mut cost, mut wanted) = (0, 0, self.search.reach_across_lines());
        for (number, is_same_line) in outwards {
            if cost >= budget || !is_same_line && wanted == 0 {
                break;
            }
            let text = &self.read(grid, number).text;
            if wanted > 0 {
                wanted = wanted.saturating_sub(text.split_whitespace().map(str::len).sum());
            }
            cost += text.len() + 1;
            count += 1;
        }
        (count, cost)
    }

    fn read<'a>(&'a mut self, grid: &'a Grid, number: i32) -> &'a Row {
        let Ok(at) = usize::try_from(number) else { return grid.past_row(number) };
        grid.read(number, &mut self.viewport[at]);
        &self.viewport[at]
    }

    /// Searches rows that have been read. The lines above those of `changed`
    /// count as one, as do those below. Only a loose search has any, and to it
    /// all breaks are alike, but each line is dear.
    fn find(&mut self, grid: &Grid, numbers: Range<i32>, changed: &Range<i32>) -> Option<Found> {
        let ends_line = |&number: &i32| !grid.wraps(number);
        let last_above = (numbers.start..changed.start).rfind(ends_line).unwrap_or(i32::MIN);
        let last_changed = (changed.end - 1..numbers.end).find(ends_line).unwrap_or(i32::MAX);
        let rows = numbers.clone().map(|number| {
            let row = match usize::try_from(number) {
                Ok(at) => &self.viewport[at],
                Err(_) => grid.past_row(number),
            };
            let wraps = row.wraps || number < last_above || number > last_changed;
            ttysieve_softwrap::Row::exact(&row.text, wraps.into())
        });
        self.search.in_rows(rows, numbers.start.into(), grid.term.columns() as u16)
    }
}
