//! Searches the rows that were drawn on, with the rest of their lines.
//!
//! A loose search reads the lines around each change too, which is dear. So lines that a program
//! merely adds below the last are gathered, and searched together before anything disturbs them.

use std::ops::Range;

use crate::grid::{Grid, Row};
use crate::{Found, Search, Size};

/// How much of a line that has scrolled off is kept, in cells.
const KEPT_CELLS: usize = 256 * 1024;

/// The bytes of unchanged text that a look may always read on each side.
const FREE_CONTEXT: usize = 512;

/// Each character drawn pays for this many more. So a long line is searched
/// whole, but not once for each of a million small changes to it.
const CREDIT_PER_CHAR: usize = 8;
const MAX_CREDIT: usize = 16 * KEPT_CELLS;

/// The rows of history that a searcher needs.
pub(crate) fn depth(size: Size) -> usize {
    KEPT_CELLS.div_ceil(size.cols().into())
}

pub(crate) struct Searcher {
    search: Search,
    found: Option<Found>,
    /// The rows that changed since they were searched.
    unseen: Option<Range<i32>>,
    /// The lines above those that are whole, and only wait for their search.
    finished: Option<Finished>,
    credit: usize,
    /// The viewport's rows as text, each valid for the look that read it.
    viewport: Vec<Row>,
}

struct Finished {
    rows: Range<i32>,
    /// How far the screen has scrolled since the first of them.
    scrolled: i32,
}

impl Searcher {
    pub(crate) fn new(search: Search) -> Self {
        let viewport = Vec::new();
        Self { search, found: None, unseen: None, finished: None, credit: MAX_CREDIT, viewport }
    }

    pub(crate) fn found(&mut self, grid: &Grid) -> Option<&Found> {
        self.look_at_finished(grid);
        self.found.as_ref()
    }

    /// The cursor's row is about to change.
    #[inline]
    pub(crate) fn before_change(&mut self, grid: &Grid) {
        if self.finished.as_ref().is_some_and(|lines| grid.row() < lines.rows.end) {
            self.look_at_finished(grid);
        }
    }

    /// A row has changed, by `count` characters.
    #[inline]
    pub(crate) fn touch(&mut self, number: i32, count: usize) {
        let unseen = self.unseen.get_or_insert(number..number);
        *unseen = unseen.start.min(number)..unseen.end.max(number + 1);
        self.credit = MAX_CREDIT.min(self.credit + count * CREDIT_PER_CHAR);
    }

    /// The cursor leaves its line, on a screen that scrolls into history.
    #[inline]
    pub(crate) fn end_line(&mut self, grid: &Grid) {
        let Some(rows) = self.unseen.clone() else { return };
        let is_last = rows.end >= grid.inked_rows().end && !grid.wraps(rows.end - 1);
        match &mut self.finished {
            _ if !is_last => self.look(grid),
            Some(lines) if lines.rows.end == rows.start => lines.rows.end = rows.end,
            _ => {
                self.look_at_finished(grid);
                self.finished = Some(Finished { rows, scrolled: 0 });
            }
        }
        self.unseen = None;
    }

    /// `count` rows have gone into history.
    #[inline]
    pub(crate) fn scrolled(&mut self, count: i32, grid: &Grid) {
        let follow = |rows: &mut Range<i32>| {
            *rows = rows.start - count..rows.end - count;
            rows.start.min(0).unsigned_abs() as usize * grid.cols() >= KEPT_CELLS / 2
        };
        // A line without end is searched in overlapping parts.
        let is_unseen_far = self.unseen.as_mut().is_some_and(follow);
        if let Some(lines) = &mut self.finished {
            lines.scrolled += count;
            if follow(&mut lines.rows) {
                self.look_at_finished(grid);
            }
        }
        if is_unseen_far {
            self.look(grid);
        }
    }

    /// A wrap is about to scroll a region, and lose its row `top`.
    pub(crate) fn before_losing(&mut self, top: i32, grid: &Grid) {
        match &mut self.unseen {
            Some(unseen) if unseen.start > top => unseen.start -= 1,
            _ => self.look(grid),
        }
    }

    #[inline]
    pub(crate) fn look(&mut self, grid: &Grid) {
        self.look_at_finished(grid);
        if let Some(unseen) = self.unseen.take().filter(|_| self.found.is_none()) {
            self.found = self.search_around(grid, unseen, true).map(|(found, _)| found);
        }
    }

    #[inline]
    pub(crate) fn look_at_finished(&mut self, grid: &Grid) {
        if let Some(lines) = self.finished.take().filter(|_| self.found.is_none())
            && let Some((mut found, last_row)) = self.search_around(grid, lines.rows, false)
        {
            // It is reported where it stood when its last line was finished.
            found.row += i64::from(lines.scrolled.min(grid.rows() - 1 - last_row));
            self.found = Some(found);
        }
    }

    pub(crate) fn look_at_all(&mut self, grid: &Grid) {
        if self.found(grid).is_none() {
            let top = self.unseen.take().map_or(0, |unseen| unseen.start.min(0));
            let (rows, _) = self.widen(grid, top..grid.rows(), usize::MAX, true);
            self.found = self.find(grid, rows.clone(), &rows).map(|(found, _)| found);
        }
    }

    /// The first match that reaches into `changed`, and the last row that it needed.
    fn search_around(
        &mut self,
        grid: &Grid,
        changed: Range<i32>,
        is_current: bool,
    ) -> Option<(Found, i32)> {
        let free = FREE_CONTEXT + 4 * self.search.pattern_len();
        let (rows, cost) = self.widen(grid, changed.clone(), free + self.credit, is_current);
        self.credit = self.credit.saturating_sub(cost.saturating_sub(free));
        self.find(grid, rows, &changed)?;
        // That was a quick search, in which a line may have had false ends.
        let (rows, _) = self.widen(grid, changed, usize::MAX, is_current);
        self.find(grid, rows.clone(), &rows)
    }

    /// Reads `rows`, and on each side those that a match could reach into, up to `budget` bytes a
    /// side. Returns them all, and the dearer side's cost. Unless the rows are current, the
    /// cursor and the rows below them belong to a later time, and do not count.
    fn widen(
        &mut self,
        grid: &Grid,
        rows: Range<i32>,
        budget: usize,
        is_current: bool,
    ) -> (Range<i32>, usize) {
        let span = grid.span();
        let rows = rows.start.max(span.start)..rows.end;
        self.viewport.resize_with(span.end as usize, Row::default);
        let read = if is_current { Grid::read_to_cursor } else { Grid::read };
        for number in rows.start.max(0)..rows.end {
            read(grid, number, &mut self.viewport[number as usize]);
        }
        let top = if span.start == 0 { grid.inked_rows().start } else { span.start };
        let above = (top..rows.start).rev().map(|number| (number, grid.wraps(number)));
        let (up, cost_above) = self.reach(grid, above, budget, read);
        // No match starts in the blank lines at the top, which may never have been drawn.
        let is_shown = |&number: &i32| {
            grid.wraps(number) || !row(&self.viewport, grid, number).text.trim().is_empty()
        };
        let start = (rows.start - up..rows.start).find(is_shown).unwrap_or(rows.start);
        // The first blank row may go on with the last line.
        let bottom = if is_current { span.end.min(grid.inked_rows().end + 1) } else { rows.end };
        let below = (rows.end..bottom)
            .map(|number| (number, number > span.start && grid.wraps(number - 1)));
        let (down, cost_below) = self.reach(grid, below, budget, read);
        // Blank rows under the last line are no lines yet, and `^$` must not match them.
        let is_drawn = |&number: &i32| {
            number <= 0
                || grid.wraps(number - 1)
                || !self.viewport[number as usize].text.trim().is_empty()
        };
        let end = (rows.end..rows.end + down).rfind(is_drawn).map_or(rows.end, |last| last + 1);
        (start..end, cost_above.max(cost_below))
    }

    /// Reads rows outwards, each given with whether it shares a line with the
    /// one before. Returns how many, and their cost.
    fn reach(
        &mut self,
        grid: &Grid,
        outwards: impl Iterator<Item = (i32, bool)>,
        budget: usize,
        read: fn(&Grid, i32, &mut Row),
    ) -> (i32, usize) {
        let (mut count, mut cost, mut wanted) = (0, 0, self.search.reach_across_lines());
        for (number, is_same_line) in outwards {
            if cost >= budget || !is_same_line && wanted == 0 {
                break;
            }
            if let Ok(at) = usize::try_from(number) {
                read(grid, number, &mut self.viewport[at]);
            }
            let text = &row(&self.viewport, grid, number).text;
            if wanted > 0 {
                wanted = wanted.saturating_sub(visible_len(text));
            }
            cost += text.len() + 1;
            count += 1;
        }
        (count, cost)
    }

    /// Searches rows that have been read. The lines above those of `changed`
    /// count as one, as do those below. Only a loose search has any, and to it
    /// all breaks are alike, but each line is dear.
    fn find(
        &mut self,
        grid: &Grid,
        numbers: Range<i32>,
        changed: &Range<i32>,
    ) -> Option<(Found, i32)> {
        let ends_line = |&number: &i32| !grid.wraps(number);
        let last_above = (numbers.start..changed.start).rfind(ends_line).unwrap_or(i32::MIN);
        let last_changed = (changed.end - 1..numbers.end).find(ends_line).unwrap_or(i32::MAX);
        let mut last_row = numbers.start;
        let rows = numbers.clone().map(|number| {
            last_row = number;
            let row = row(&self.viewport, grid, number);
            row.exact(row.wraps || number < last_above || number > last_changed)
        });
        let found = self.search.in_rows(rows, numbers.start.into(), grid.size().cols())?;
        Some((found, last_row))
    }
}

fn row<'a>(viewport: &'a [Row], grid: &'a Grid, number: i32) -> &'a Row {
    usize::try_from(number).map_or_else(|_| grid.past_row(number), |at| &viewport[at])
}

/// The bytes of `text` that are not white space.
fn visible_len(text: &str) -> usize {
    match text.is_ascii() {
        true => text.bytes().filter(|&byte| byte != b' ').count(),
        false => text.split_whitespace().map(str::len).sum(),
    }
}
