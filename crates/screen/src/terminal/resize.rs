//! Changes the size. The main screen and its history wrap anew, and the alternate one is cropped.

use core::mem;

use super::{Page, Place, Terminal};
use crate::grid::{Ends, GAP, Grid, History, Kind, Label, OLD, Packer, Run, Runs, Slot, Start};
use crate::{Size, WidthRule};

impl Terminal {
    pub(crate) fn resize(&mut self, size: Size) {
        let (cols, rows) = (size.cols().into(), size.rows().into());
        let clamp = |place: Place, lost: usize| Place {
            row: place.row.saturating_sub(lost).min(rows - 1),
            col: place.col.min(cols - 1),
            waits_to_wrap: false,
        };
        let mut alternate = self.hidden.take().filter(|_| self.is_alternate);
        let [cursor, saved] = if let Some(main) = &mut alternate {
            mem::swap(&mut self.grid, main);
            let lost = (self.cursor.row + 1).saturating_sub(rows);
            main.crop(lost, cols, rows);
            (self.cursor, self.saved[1]) = (clamp(self.cursor, lost), clamp(self.saved[1], lost));
            // The main screen's cursor is the saved one.
            [self.saved[0]; 2]
        } else {
            self.saved[1] = clamp(self.saved[1], 0);
            [self.cursor, self.saved[0]]
        };

        // Both screens must be in place while the side tables are swept.
        let is_alternate = mem::take(&mut self.is_alternate);
        self.hidden = alternate;
        let (top, [cursor, saved]) = self.rewrap(size, cursor, saved);
        self.saved[0] = clamp(saved, top);
        match self.hidden.as_mut() {
            Some(alternate) => mem::swap(&mut self.grid, alternate),
            None => self.cursor = Place { row: cursor.row - top, ..cursor },
        }
        self.is_alternate = is_alternate;

        if self.tab_stops.is_some() {
            self.own_tab_stops();
        }
        (self.state.margins, self.state.side_margins, self.has_just_printed) = (None, None, false);
        self.follow_settings();
        self.spill.clear();
    }

    /// Returns the number of the viewport's first row among the new rows, and the two places.
    fn rewrap(&mut self, size: Size, cursor: Place, saved: Place) -> (usize, [Place; 2]) {
        let (rows, old_rows) = (usize::from(size.rows()), self.rows());
        let is_used = |&row: &usize| {
            let is_blank = |col| self.grid.row(row).get(col).with(OLD, false) == Slot::BLANK;
            self.joins(row as i64 - 1) || !(0..self.cols()).all(is_blank)
        };
        let written = (0..old_rows).rfind(is_used).map_or(0, |last| last + 1);
        let mut wrapper = Rewrapper::new(size, self.rule, [cursor, saved, Place::default()]);
        let mut packer = Packer::default();
        for number in -(self.history.len() as i64)..written.max(cursor.row + 1) as i64 {
            wrapper.add(self.main(), number, self.cols(), &mut packer);
        }
        let Rewrapper { rows: mut all, count, found: [new_cursor, new_saved, old_top], .. } =
            wrapper;
        let [new_cursor, old_top] = [new_cursor, old_top].map(Option::unwrap_or_default);

        // As in xterm.js, rows come back from history only above a cursor on the last row. Rows
        // below the cursor push others into history only if it is their wrapping that needs room.
        let top = match cursor.row + 1 == old_rows {
            true => count.saturating_sub(rows),
            false => old_top.row.max(count.saturating_sub(rows.max(old_rows))),
        };
        let top = top.max(count - all.len()).max((new_cursor.row + 1).saturating_sub(rows));
        let top = top.min(new_cursor.row);

        (self.size, self.grid) = (size, Grid::new(size.cols().into(), rows));
        for row in (0..count - top).rev() {
            if let Some(label) = all.label(1).filter(|_| row < rows) {
                self.unpack(row, all.runs(1));
                self.grid.row_mut(row).ends = label.ends;
            }
            all.drop_newest();
        }
        all.has_lost_rows |= self.history.has_lost_rows;
        all.set_depth(self.history.depth());
        self.history = all;
        self.scrolled = self.scrolled + top as u64 - old_top.row as u64;
        // A saved place below all the text keeps its distance from the top.
        let new_saved = new_saved.unwrap_or(Place { row: old_top.row + saved.row, ..saved });
        (top, [new_cursor, new_saved])
    }

    fn unpack(&mut self, row: usize, runs: Runs<'_>) {
        let mut col = 0;
        for run in runs {
            let link = Some(run.link).filter(|link| !link.is_empty());
            let link = link.and_then(|link| self.keep(link, |tables| &mut tables.links));
            let brush = run.brush.with_link(link.unwrap_or(0));
            for (text, width) in run.cells(self.rule) {
                let cluster =
                    run.is_cluster().then(|| self.keep(text, |tables| &mut tables.clusters));
                let slot = match cluster.flatten() {
                    Some(number) => brush.with_cluster(number),
                    None if run.kind == Kind::Gap => brush.with_code(GAP),
                    None => brush.with_code(text.chars().next().unwrap_or(' ').into()),
                };
                self.grid.row_mut(row).put(col, slot, width);
                col += width;
            }
        }
    }
}

/// Takes rows in order, and packs their lines at another width.
struct Rewrapper {
    cols: usize,
    rule: WidthRule,
    rows: History,
    /// How many rows it has finished, of which the oldest may have been dropped.
    count: usize,
    open: Packer,
    col: usize,
    start: Start,
    /// Old places in the viewport, and where each is among the new rows.
    wanted: [Place; 3],
    found: [Option<Place>; 3],
}

impl Rewrapper {
    fn new(size: Size, rule: WidthRule, wanted: [Place; 3]) -> Self {
        let (mut rows, mut open) = (History::default(), Packer::default());
        rows.set_depth(usize::MAX);
        let cols = size.cols().into();
        open.restart(cols);
        Self {
            cols,
            rule,
            rows,
            count: 0,
            open,
            col: 0,
            start: Start::Fresh,
            wanted,
            found: [None; 3],
        }
    }

    fn add(&mut self, page: Page<'_>, number: i64, old_cols: usize, packer: &mut Packer) {
        let (joins, runs) = (page.joins(number), page.runs(number, packer));
        // Spaces that end a line do not wrap, unless the cursor has passed them.
        let cursor = Some(self.wanted[0]).filter(|cursor| cursor.row as i64 == number);
        let cursor_col = cursor.map_or(0, |cursor| cursor.col + usize::from(cursor.waits_to_wrap));
        let text_end =
            if joins { old_cols } else { text_len(runs.clone(), self.rule).max(cursor_col) };
        let written: usize = runs.clone().map(|run| run.width(self.rule)).sum();
        let (fill, fill_end) = match runs.clone().last().filter(|run| run.kind == Kind::Fill) {
            Some(run) => (run.brush, old_cols),
            None => (Slot::default(), text_end),
        };
        let blanks = " ".repeat(fill_end.saturating_sub(written));
        let mut old_col = 0;
        for mut run in runs.chain([Run { kind: Kind::Text, brush: fill, link: "", text: &blanks }])
        {
            match run.kind {
                Kind::Gap if joins && old_col + 1 == old_cols => continue,
                Kind::Gap => run.kind = Kind::Text,
                _ => {}
            }
            while !run.text.is_empty() {
                let (part, width) = run.take(self.cols - self.col, self.rule);
                if width > 0 {
                    self.follow_places(number, old_col, old_col + width);
                    self.open.push(part);
                    (self.col, old_col) = (self.col + width, old_col + width);
                } else if old_col >= text_end {
                    break;
                } else {
                    if self.col < self.cols {
                        self.open.push(Run { kind: Kind::Gap, text: " ", ..run });
                    }
                    self.end_row(true);
                }
            }
        }
        self.follow_places(number, old_col, usize::MAX);
        if !joins {
            self.end_row(false);
        }
    }

    /// Old columns from `start` to `end` go to the open row from here on.
    fn follow_places(&mut self, number: i64, start: usize, end: usize) {
        for (wanted, found) in self.wanted.iter().zip(&mut self.found) {
            let col = wanted.col + usize::from(wanted.waits_to_wrap);
            if wanted.row as i64 == number && (start..end).contains(&col) {
                let col = self.col + col - start;
                let waits_to_wrap = col == self.cols && self.col == self.cols;
                *found =
                    Some(Place { row: self.count, col: col.min(self.cols - 1), waits_to_wrap });
            }
        }
    }

    fn end_row(&mut self, wraps: bool) {
        self.rows.push(self.open.bytes(), Label::new(Ends { start: self.start, wraps }, false));
        self.open.restart(self.cols);
        (self.count, self.col) = (self.count + 1, 0);
        self.start = if wraps { Start::Wrapped } else { Start::Fresh };
    }
}

/// The cells up to the last that is not a space.
fn text_len(runs: Runs<'_>, rule: WidthRule) -> usize {
    let (mut cells, mut len) = (0, 0);
    for run in runs {
        cells += run.width(rule);
        let text = run.text.trim_end_matches(' ');
        if !text.is_empty() {
            len = cells - (run.text.len() - text.len());
        }
    }
    len
}
