//! Finds the first match that counts, in rows of the screen.

use alloc::vec::Vec;

use ttysieve_softwrap::{Joiner, Line, MAX_LINE_CAP, Match, Row, WidthRule};

use super::view::View;
use crate::wait::Echo;
use crate::{Cell, Found, Search};

#[derive(Clone)]
pub(crate) struct Sifter {
    pub(super) search: Search,
    joiner: Joiner,
    /// If it is set, neither old text counts nor this echo.
    pub(crate) new_only: Option<Echo>,
    /// The cursor's line may go on at any moment, so a regex that reaches its end does not count.
    pub(super) is_line_open: bool,
}

impl Sifter {
    pub(super) fn new(search: Search, rule: WidthRule) -> Self {
        // The screen bounds its lines.
        let joiner = Joiner::new(1).with_line_cap(MAX_LINE_CAP).with_width_rule(rule);
        Self { search, joiner, new_only: None, is_line_open: false }
    }

    /// Searches neighbouring `rows` of `view`, of which the first is number `top`. Gives the match,
    /// and the number of the row after it. An echo can be told only if they are whole lines.
    pub(super) fn find<'a>(
        &mut self,
        view: View<'_>,
        mut rows: impl Iterator<Item = Row<'a>>,
        top: i32,
        has_whole_lines: bool,
    ) -> Option<(Found, i32)> {
        let Self { search, joiner, new_only, is_line_open } = self;
        let (cols, mut cells) = (view.terminal.size.cols(), (None, Vec::new()));
        search.reset();
        joiner.set_cols(cols);
        let mut first_in = |line: Line<'_>| {
            let is_open = *is_line_open && top + line.rows().end as i32 > view.row();
            let found = match new_only {
                None if !is_open => search.push(line),
                _ => search.push_all(line).into_iter().find(|found| {
                    let is_unsure =
                        is_open && found.after().is_empty() && search.is_regex(found.pattern());
                    let is_answer = |echo: &Echo| {
                        let above = view.lines_above(top + found.start().row as i32);
                        has_new_text(view, found, top, &mut cells)
                            && !(has_whole_lines && echo.covers(found, above))
                    };
                    !is_unsure && new_only.as_ref().is_none_or(is_answer)
                }),
            }?;
            Some((Found::new(search, &found, top.into(), cols), top + line.rows().end as i32))
        };
        let found = rows.find_map(|row| joiner.push(row).find_map(&mut first_in));
        let open = joiner.finish();
        found.or_else(|| first_in(open?))
    }

    /// Lets `found` grow into the line that these rows make.
    pub(super) fn grow<'a>(
        &mut self,
        found: &mut Found,
        rows: impl Iterator<Item = Row<'a>>,
        cols: u16,
    ) {
        for row in rows {
            self.joiner.push(row).for_each(|line| _ = found.grow(&self.search, line, cols));
        }
        self.joiner.finish();
    }
}

/// `cells` keeps the row that was read last, since it may hold many matches.
fn has_new_text(
    view: View<'_>,
    found: &Match,
    top: i32,
    cells: &mut (Option<usize>, Vec<Cell>),
) -> bool {
    let (start, end) = (found.start(), found.end());
    // Blank cells are new whenever a row is erased or begun, so they only count by themselves.
    let is_blank = found.text().trim().is_empty();
    (start.row..=end.row).any(|row| {
        if cells.0.replace(row) != Some(row) {
            cells.1 = view.terminal.shown().cells(i64::from(top) + row as i64);
        }
        let from = if row == start.row { start.col } else { 0 };
        let to = if row == end.row { end.col.max(from + 1) } else { usize::MAX };
        let first = cells.1.partition_point(|cell| usize::from(cell.col) < from);
        let mut inside = cells.1[first..].iter().take_while(|cell| usize::from(cell.col) < to);
        inside.any(|cell| !cell.is_old && (is_blank || !cell.text.trim().is_empty()))
    })
}
