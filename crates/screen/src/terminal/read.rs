//! Reads rows. They are numbered from the top of the viewport, so history is negative.

use alloc::string::String;
use alloc::vec::Vec;
use core::iter::repeat_n;

use ttysieve_scan::decode::line_drawing;

use super::Terminal;
use crate::grid::{Grid, History, Kind, LINE_DRAWING, Label, OLD, Packer, Runs, Slot, Start};
use crate::{Cell, Style};

/// A row as text. If it wraps it has all its spaces, so it joins exactly.
#[derive(Clone, Default)]
pub(crate) struct TextRow {
    pub(crate) text: String,
    pub(crate) wraps: bool,
}

/// One screen, and the rows above it.
#[derive(Clone, Copy)]
pub(crate) struct Page<'a> {
    terminal: &'a Terminal,
    grid: &'a Grid,
    above: &'a History,
}

impl Terminal {
    /// The screen that is showing. Above the alternate one is only what a search keeps.
    pub(crate) fn shown(&self) -> Page<'_> {
        let above = if self.is_alternate { &self.spill } else { &self.history };
        Page { terminal: self, grid: &self.grid, above }
    }

    /// The main screen and its history.
    pub(crate) fn main(&self) -> Page<'_> {
        let grid = self.hidden.as_ref().filter(|_| self.is_alternate).unwrap_or(&self.grid);
        Page { terminal: self, grid, above: &self.history }
    }

    /// Whether a row of the screen that is showing goes on in the next.
    pub(crate) fn joins(&self, number: i64) -> bool {
        self.shown().joins(number)
    }

    /// Where a host reads this row: history is the main screen's, whichever is showing.
    pub(crate) fn page_of(&self, number: i64) -> Page<'_> {
        Page { above: &self.history, ..self.shown() }.parted(self.is_alternate && number < 0)
    }

    pub(crate) fn mark_old(&mut self) {
        let grids = [Some(&mut self.grid), self.hidden.as_mut()].into_iter().flatten();
        grids.flat_map(Grid::slots_mut).for_each(|slot| slot.0 |= OLD);
        self.history.mark_old();
        self.spill.mark_old();
    }
}

/// A screen with no rows, to which no row of history leads.
static NO_GRID: Grid = Grid::EMPTY;

impl<'a> Page<'a> {
    fn parted(self, is_parted: bool) -> Self {
        if is_parted { Self { grid: &NO_GRID, ..self } } else { self }
    }

    pub(crate) fn label(self, number: i64) -> Option<Label> {
        match usize::try_from(number) {
            Ok(row) => self.grid.get(row).map(|row| Label::new(row.ends, false)),
            Err(_) => self.above.label(usize::try_from(number.unsigned_abs()).ok()?),
        }
    }

    /// Whether a row goes on in the next.
    pub(crate) fn joins(self, number: i64) -> bool {
        self.label(number).is_some_and(|label| label.ends.wraps)
            && self.label(number + 1).is_some_and(|next| next.ends.start != Start::Fresh)
    }

    /// A row's cells. One that is not there has none.
    pub(crate) fn runs<'p>(self, number: i64, packer: &'p mut Packer) -> Runs<'p>
    where
        'a: 'p,
    {
        if number < 0 {
            return self.above.runs(usize::try_from(number.unsigned_abs()).unwrap_or(usize::MAX));
        }
        let row = usize::try_from(number).ok().and_then(|row| self.grid.get(row));
        let Some(row) = row else { return Runs::default() };
        packer.pack(row.written(), row.fill, self.terminal.cols(), &self.terminal.tables);
        Runs::new(packer.bytes(), 0)
    }

    /// Reads a row's text. Its trailing spaces go, unless it wraps or they lie before `kept_col`.
    pub(crate) fn read(self, number: i64, kept_col: usize, packer: &mut Packer, row: &mut TextRow) {
        row.text.clear();
        row.wraps = self.joins(number);
        let (mut cells, cols) = (0, self.terminal.cols());
        for run in self.runs(number, packer) {
            cells += run.width(self.terminal.rule);
            if run.brush.has(LINE_DRAWING) {
                row.text.extend(run.text.chars().map(line_drawing));
            } else if run.kind != Kind::Gap || cells < cols {
                row.text.push_str(run.text);
            }
        }
        if !row.wraps {
            let spaces = row.text.bytes().rev().take_while(|&byte| byte == b' ').count();
            row.text.truncate(row.text.len() - spaces);
            cells -= spaces;
        }
        let end = if row.wraps { cols } else { kept_col };
        row.text.extend(repeat_n(' ', end.saturating_sub(cells)));
    }

    /// As [`read`](Self::read), but spaces before the cursor stay, as they may end a prompt.
    #[cfg(feature = "serde")]
    pub(crate) fn read_to_cursor(self, number: i64, packer: &mut Packer, row: &mut TextRow) {
        let cursor = self.terminal.cursor;
        self.read(number, if number == cursor.row as i64 { cursor.col } else { 0 }, packer, row);
    }

    /// Every cell of a row, or none if there is no such row.
    pub(crate) fn cells(self, number: i64) -> Vec<Cell> {
        let (mut cells, mut col, mut fill) = (Vec::new(), 0, Slot::BLANK);
        let cell = |col: usize, text: &str, width: usize, brush: Slot, link: &str| Cell {
            col: col as u16,
            text: match brush.has(LINE_DRAWING) {
                true => text.chars().map(line_drawing).collect(),
                false => text.into(),
            },
            width: width as u8,
            style: Style::of(brush.pen()),
            link: link.split_once(';').map(|(_, url)| url.into()),
            zone: brush.zone(),
            is_old: brush.has(OLD),
        };
        for run in self.runs(number, &mut Packer::default()) {
            fill = if run.kind == Kind::Fill { run.brush } else { fill };
            for (text, width) in run.cells(self.terminal.rule) {
                cells.push(cell(col, text, width, run.brush, run.link));
                col += width;
            }
        }
        let end = self.label(number).map_or(0, |_| self.terminal.cols());
        cells.extend((col..end).map(|col| cell(col, " ", 1, fill, "")));
        cells
    }
}
