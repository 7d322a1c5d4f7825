//! Searches the rows that were drawn on, with the rest of their lines.
//!
//! A loose search reads the lines around each change too, which is dear. So lines that a program
//! merely adds below the last are gathered, and searched together before anything disturbs them.

use alloc::vec::Vec;
use core::ops::Range;

use super::sifter::Sifter;
use super::view::View;
use crate::grid::Packer;
use crate::terminal::TextRow;
use crate::{Found, Search, Size, WidthRule};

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

#[derive(Clone)]
pub(crate) struct Searcher {
    pub(crate) sifter: Sifter,
    found: Option<Found>,
    /// The row after the match, into which it [may grow](Found::may_grow).
    next_row: i32,
    /// Whether anything was drawn since the last [`look_in_passing`](Self::look_in_passing).
    is_drawing: bool,
    /// The rows that changed since they were searched.
    unseen: Option<Range<i32>>,
    /// The lines above those that are whole, and only wait for their search.
    finished: Option<Finished>,
    credit: usize,
    /// The viewport's rows as text, and those above it from the nearest on. Each is valid for the
    /// look that read it.
    texts: [Vec<TextRow>; 2],
    packer: Packer,
    /// See [`View::floor`].
    pub(super) floor: u64,
    /// Autowrap is off, and characters are landing on the last column.
    pub(super) is_overrunning: bool,
}

#[derive(Clone)]
struct Finished {
    rows: Range<i32>,
    /// How far the screen has scrolled since the first of them.
    scrolled: i32,
}

impl Searcher {
    pub(super) fn new(search: Search, rule: WidthRule) -> Self {
        let (found, unseen, finished, texts, packer, floor, is_overrunning) = Default::default();
        Self {
            sifter: Sifter::new(search, rule),
            found,
            next_row: 0,
            is_drawing: false,
            unseen,
            finished,
            credit: MAX_CREDIT,
            texts,
            packer,
            floor,
            is_overrunning,
        }
    }

    pub(super) fn found(&mut self, view: View<'_>) -> Option<&Found> {
        self.look_at_finished(view);
        self.found.as_ref().filter(|found| !found.may_grow())
    }

    /// The cursor's row is about to change.
    #[inline]
    pub(super) fn before_change(&mut self, view: View<'_>) {
        if self.finished.as_ref().is_some_and(|lines| view.row() < lines.rows.end) {
            self.look_at_finished(view);
        }
    }

    /// A row has changed, by `count` characters.
    #[inline]
    pub(super) fn touch(&mut self, number: i32, count: usize) {
        self.is_drawing = true;
        let unseen = self.unseen.get_or_insert(number..number);
        *unseen = unseen.start.min(number)..unseen.end.max(number + 1);
        self.credit = MAX_CREDIT.min(self.credit + count * CREDIT_PER_CHAR);
    }

    /// The cursor leaves its line, on a screen that scrolls into history.
    #[inline]
    pub(super) fn end_line(&mut self, view: View<'_>) {
        let Some(rows) = self.unseen.clone() else { return };
        let is_last = rows.end >= view.written_end() && !view.wraps(rows.end - 1);
        match &mut self.finished {
            _ if !is_last => self.look(view),
            Some(lines) if lines.rows.end == rows.start => lines.rows.end = rows.end,
            _ => {
                self.look_at_finished(view);
                self.finished = Some(Finished { rows, scrolled: 0 });
            }
        }
        self.unseen = None;
    }

    /// `count` rows have gone into history.
    #[inline]
    pub(super) fn scrolled(&mut self, count: i32, view: View<'_>) {
        let follow = |rows: &mut Range<i32>| {
            *rows = rows.start - count..rows.end - count;
            rows.start.min(0).unsigned_abs() as usize * view.terminal.cols() >= KEPT_CELLS / 2
        };
        self.next_row = self.next_row.saturating_sub(count);
        // A line without end is searched in overlapping parts.
        let is_unseen_far = self.unseen.as_mut().is_some_and(follow);
        if let Some(lines) = &mut self.finished {
            lines.scrolled += count;
            if follow(&mut lines.rows) {
                self.look_at_finished(view);
            }
        }
        if is_unseen_far {
            self.look(view);
        }
    }

    /// A wrap is about to scroll a region, and lose its row `top`.
    pub(super) fn before_losing(&mut self, top: i32, view: View<'_>) {
        match &mut self.unseen {
            Some(unseen) if unseen.start > top => unseen.start -= 1,
            _ => self.look(view),
        }
    }

    #[inline]
    pub(super) fn look(&mut self, view: View<'_>) {
        self.look_at_finished(view);
        let Some(unseen) = self.unseen.take() else { return };
        if self.found.is_none() {
            self.found = self.search_around(view, unseen.clone(), true);
        }
        self.grow(view, unseen);
    }

    #[inline]
    pub(super) fn look_at_finished(&mut self, view: View<'_>) {
        let Some(lines) = self.finished.take() else { return };
        if self.found.is_none() {
            self.found = self.search_around(view, lines.rows.clone(), false).map(|mut found| {
                // It is reported where it stood when its last line was finished.
                found.row += i64::from(lines.scrolled.min(view.rows() - self.next_row));
                found
            });
        }
        self.grow(view, lines.rows);
    }

    pub(super) fn look_at_all(&mut self, view: View<'_>) {
        self.look_at_finished(view);
        let top = self.unseen.take().map_or(0, |unseen| unseen.start.min(0));
        if self.found.is_none() {
            let (rows, _) = self.widen(view, top..view.rows(), usize::MAX, true);
            self.found = self.find(view, rows.clone(), &rows);
        }
        self.grow(view, self.next_row..view.rows());
        self.found.iter_mut().for_each(Found::stop_growing);
    }

    /// Searches what is being drawn, in output that has not paused.
    pub(super) fn look_in_passing(&mut self, view: View<'_>) {
        if !core::mem::take(&mut self.is_drawing) {
            return self.look_at_all(view);
        }
        // Those rows must be searched again once their line is whole.
        let unseen = self.unseen.clone();
        self.look_at_finished(view);
        if let Some(rows) = unseen.filter(|_| self.found.is_none()) {
            self.sifter.is_line_open = true;
            self.found = self.search_around(view, rows, true);
            self.sifter.is_line_open = false;
        }
    }

    /// Lets the match grow into the rows that were just `drawn`, if they follow it.
    fn grow(&mut self, view: View<'_>, drawn: Range<i32>) {
        let Some(mut found) = self.found.take_if(|found| found.may_grow()) else { return };
        if !(drawn.start.max(view.span().start)..=drawn.end).contains(&self.next_row) {
            found.stop_growing();
        }
        while found.may_grow() && self.next_row < drawn.end {
            let last = (self.next_row..view.rows()).find(|&number| !view.wraps(number));
            let numbers = self.next_row..last.map_or(view.rows(), |last| last + 1);
            numbers.clone().for_each(|number| self.read(view, number, false));
            self.next_row = numbers.end;
            let rows = numbers.map(|number| row(&self.texts, number));
            let rows = rows.map(|row| crate::Row::exact(&row.text, row.wraps.into()));
            self.sifter.grow(&mut found, rows, view.terminal.size.cols());
        }
        self.found = Some(found);
    }

    /// The first match that reaches into `changed`.
    fn search_around(
        &mut self,
        view: View<'_>,
        changed: Range<i32>,
        is_current: bool,
    ) -> Option<Found> {
        let free = FREE_CONTEXT + 4 * self.sifter.search.reach();
        let (rows, cost) = self.widen(view, changed.clone(), free + self.credit, is_current);
        self.credit = self.credit.saturating_sub(cost.saturating_sub(free));
        self.find(view, rows, &changed)?;
        // That was a quick search, in which a line may have had false ends.
        let (rows, _) = self.widen(view, changed, usize::MAX, is_current);
        self.find(view, rows.clone(), &rows)
    }

    /// Reads `rows`, and on each side those that a match could reach into, up to `budget` bytes a
    /// side. Returns them all, and the dearer side's cost. Unless the rows are current, the
    /// cursor and the rows below them belong to a later time, and do not count.
    fn widen(
        &mut self,
        view: View<'_>,
        rows: Range<i32>,
        budget: usize,
        is_current: bool,
    ) -> (Range<i32>, usize) {
        let span = view.span();
        let rows = rows.start.max(span.start)..rows.end;
        rows.clone().for_each(|number| self.read(view, number, is_current));
        let top = if span.start == 0 { view.first_written() } else { span.start };
        let above = (top..rows.start).rev().map(|number| (number, view.wraps(number)));
        let (up, cost_above) = self.reach(view, above, budget, is_current);
        // No match starts in the blank lines at the top, which may never have been drawn.
        let is_shown =
            |&number: &i32| view.wraps(number) || !row(&self.texts, number).text.trim().is_empty();
        let start = (rows.start - up..rows.start).find(is_shown).unwrap_or(rows.start);
        // The first blank row may go on with the last line.
        let bottom = if is_current { span.end.min(view.written_end() + 1) } else { rows.end };
        let below = (rows.end..bottom)
            .map(|number| (number, number > span.start && view.wraps(number - 1)));
        let (down, cost_below) = self.reach(view, below, budget, is_current);
        // Blank rows under the last line are no lines yet, and `^$` must not match them.
        let is_drawn = |&number: &i32| {
            number <= 0
                || view.wraps(number - 1)
                || !row(&self.texts, number).text.trim().is_empty()
        };
        let end = (rows.end..rows.end + down).rfind(is_drawn).map_or(rows.end, |last| last + 1);
        (start..end, cost_above.max(cost_below))
    }

    /// Reads rows outwards, each given with whether it shares a line with the
    /// one before. Returns how many, and their cost.
    fn reach(
        &mut self,
        view: View<'_>,
        outwards: impl Iterator<Item = (i32, bool)>,
        budget: usize,
        is_current: bool,
    ) -> (i32, usize) {
        let search = &self.sifter.search;
        let (mut count, mut cost) = (0, 0);
        let mut wanted = if search.is_loose() { search.reach() } else { 0 };
        for (number, is_same_line) in outwards {
            if cost >= budget || !is_same_line && wanted == 0 {
                break;
            }
            self.read(view, number, is_current);
            let text = &row(&self.texts, number).text;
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
    fn find(&mut self, view: View<'_>, numbers: Range<i32>, changed: &Range<i32>) -> Option<Found> {
        let ends_line = |&number: &i32| !view.wraps(number);
        let last_above = (numbers.start..changed.start).rfind(ends_line).unwrap_or(i32::MIN);
        let last_changed = (changed.end - 1..numbers.end).find(ends_line).unwrap_or(i32::MAX);
        let rows = numbers.clone().map(|number| {
            let row = row(&self.texts, number);
            let wraps = row.wraps || number < last_above || number > last_changed;
            crate::Row::exact(&row.text, wraps.into())
        });
        let (found, next_row) = self.sifter.find(view, rows, numbers.start, numbers == *changed)?;
        self.next_row = next_row;
        Some(found)
    }

    fn read(&mut self, view: View<'_>, number: i32, is_current: bool) {
        let (side, at) = index_of(number);
        let texts = &mut self.texts[side];
        texts.resize_with(texts.len().max(at + 1), TextRow::default);
        view.read(number, is_current, &mut self.packer, &mut texts[at]);
    }
}

fn index_of(number: i32) -> (usize, usize) {
    if number < 0 { (1, !number as usize) } else { (0, number as usize) }
}

fn row(texts: &[Vec<TextRow>; 2], number: i32) -> &TextRow {
    let (side, at) = index_of(number);
    &texts[side][at]
}

/// The bytes of `text` that are not white space.
fn visible_len(text: &str) -> usize {
    match text.is_ascii() {
        true => text.bytes().filter(|&byte| byte != b' ').count(),
        false => text.split_whitespace().map(str::len).sum(),
    }
}
