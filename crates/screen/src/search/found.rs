//! What a search of a screen gives.

use alloc::string::String;

use ttysieve_softwrap::{Joiner, Line, LineBuf, MAX_LINE_CAP, Match, Row, Snapshot, Wrap};

use crate::Search;

/// A program that breaks its own lines may leave this many cells free at the end of a full row.
const MAX_MARGIN: usize = 3;

/// A match stops growing at this many bytes, since each new line has it searched again.
const MAX_GROWN_LEN: usize = 16 * 1024;

/// Where the text was.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Found {
    /// Which of the search's patterns matched, from 0.
    pub pattern: usize,
    /// The whole match.
    pub text: String,
    /// The logical line in which the match starts.
    pub line: String,
    /// That line, and any others that a loose match runs into, joined as they were matched.
    pub joined: String,
    /// The row of its first cell when it was found, from the top of the viewport. Rows of history
    /// are negative.
    pub row: i64,
    /// The column of that cell, from 0.
    pub column: usize,
    /// Where the match starts in `joined`, while the next line may add to it.
    grows_from: Option<usize>,
}

impl Found {
    /// The first match in a whole snapshot, history included.
    pub fn in_snapshot(search: &Search, snapshot: &Snapshot) -> Option<Self> {
        let found = snapshot.find(search)?;
        Some(Self::among(search, &found, snapshot, &snapshot.logical_lines()))
    }

    /// `lines` are those of `snapshot`.
    pub(crate) fn among(
        search: &Search,
        found: &Match,
        snapshot: &Snapshot,
        lines: &[LineBuf],
    ) -> Self {
        let (top, cols) = (-(snapshot.scrollback().len() as i64), snapshot.cols());
        let mut whole = Self::new(search, found, top, cols);
        let next = lines.partition_point(|line| line.as_line().rows().start <= found.end().row);
        for line in &lines[next..] {
            if !whole.grow(search, line.as_line(), cols) {
                break;
            }
        }
        whole.stop_growing();
        whole
    }

    /// `top` is the number of the first row that was searched.
    pub(crate) fn new(search: &Search, found: &Match, top: i64, cols: u16) -> Self {
        let may_grow = search.is_loose()
            && search.is_regex(found.pattern())
            && found.after().is_empty()
            && is_at_margin(found.end().col, cols);
        Self {
            pattern: found.pattern(),
            text: found.text().into(),
            line: found.line().into(),
            joined: [found.before(), found.text(), found.after()].concat(),
            row: top + found.start().row as i64,
            column: found.start().col,
            grows_from: may_grow.then_some(found.before().len()),
        }
    }

    /// Whether a loose regex has matched up to the end of a full row. A program that breaks a
    /// long word itself, such as a URL, then has the rest of it in the next line.
    pub(crate) fn may_grow(&self) -> bool {
        self.grows_from.is_some()
    }

    pub(crate) fn stop_growing(&mut self) {
        self.grows_from = None;
    }

    /// Takes as much of the `next` line as the pattern matches. Returns whether it still may grow.
    pub(crate) fn grow(&mut self, search: &Search, next: Line<'_>, cols: u16) -> bool {
        let Some(start) = self.grows_from.take() else { return false };
        let joined = [&self.joined, next.text().trim_start()].concat();
        let (mut search, mut joiner) = (search.clone(), Joiner::new(1).with_line_cap(MAX_LINE_CAP));
        search.reset();
        let lines = joiner.push(Row::exact(&joined, Wrap::Ends));
        let longer = lines.flat_map(|line| search.push_all(line)).find(|found| {
            (found.pattern(), found.range().start) == (self.pattern, start)
                && found.range().end > self.joined.len()
        });
        let Some(longer) = longer else { return false };
        let is_full =
            longer.after().is_empty() && is_at_margin(next.position(usize::MAX).col, cols);
        self.grows_from = (is_full && joined.len() < MAX_GROWN_LEN).then_some(start);
        (self.text, self.joined) = (longer.text().into(), joined);
        self.may_grow()
    }
}

fn is_at_margin(col: usize, cols: u16) -> bool {
    col + MAX_MARGIN.min(usize::from(cols) / 10) >= cols.into()
}
