//! The screen as a searcher reads it. Rows are numbered from the viewport's top.

use alloc::string::String;
use core::ops::Range;

use crate::grid::Packer;
use crate::terminal::{Terminal, TextRow};

#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub(super) terminal: &'a Terminal,
    /// The count of scrolled rows at the last clear. No match reaches from one screen into the next.
    pub(super) floor: u64,
}

impl View<'_> {
    /// The cursor's row.
    pub(super) fn row(self) -> i32 {
        self.terminal.cursor.row as i32
    }

    pub(super) fn rows(self) -> i32 {
        self.terminal.rows() as i32
    }

    /// The numbers of the rows that there are.
    pub(super) fn span(self) -> Range<i32> {
        let terminal = self.terminal;
        let above = match terminal.is_alternate {
            true => terminal.spill.len() as u64,
            false => {
                terminal.scrolled.saturating_sub(self.floor).min(terminal.history.len() as u64)
            }
        };
        -(above as i32)..self.rows()
    }

    /// The first row of the viewport with anything in it.
    pub(super) fn first_written(self) -> i32 {
        let grid = &self.terminal.grid;
        (0..grid.written_rows()).find(|&row| !grid.row(row).written().is_empty()).unwrap_or(0)
            as i32
    }

    /// The row after the last with anything in it.
    pub(super) fn written_end(self) -> i32 {
        self.terminal.grid.written_rows() as i32
    }

    pub(super) fn wraps(self, number: i32) -> bool {
        self.terminal.joins(number.into())
    }

    /// The lines above the one that holds row `number`, nearest first.
    pub(super) fn lines_above(self, number: i32) -> impl Iterator<Item = String> {
        let top = self.span().start;
        let start_of =
            move |row: i32| (top..row).rfind(|&row| !self.wraps(row)).map_or(top, |row| row + 1);
        let (mut packer, mut read, mut below) = (Packer::default(), TextRow::default(), number);
        core::iter::from_fn(move || {
            let end = Some(start_of(below)).filter(|&end| end > top)?;
            below = end - 1;
            Some((start_of(below)..end).fold(String::new(), |line, row| {
                self.read(row, false, &mut packer, &mut read);
                line + &read.text
            }))
        })
    }

    /// With `is_current`, spaces before the cursor stay, as they may end a prompt.
    pub(super) fn read(
        self,
        number: i32,
        is_current: bool,
        packer: &mut Packer,
        row: &mut TextRow,
    ) {
        match is_current {
            true => self.terminal.shown().read_to_cursor(number.into(), packer, row),
            false => self.terminal.shown().read(number.into(), 0, packer, row),
        }
    }
}
