//! The library's matcher, over each source's rows.

use anyhow::{Context, Result};
use ttysieve_softwrap::{Joiner, MAX_LINE_CAP, Match, Matcher, Row, Snapshot};

/// How far into neighbouring lines a loose regex can match, in bytes other than
/// white space.
const LOOSE_REGEX_REACH: usize = 512;

/// Where the text was.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Found {
    pub(crate) line: String,
    /// From the top of the viewport, so negative in history.
    pub(crate) row: i64,
    pub(crate) column: usize,
}

impl Found {
    /// `top` is the number of the first row that was searched.
    fn new(found: &Match, top: i64) -> Self {
        let start = found.start();
        Self { line: found.line().to_owned(), row: top + start.row as i64, column: start.col }
    }
}

#[derive(Debug)]
pub(crate) struct Search {
    matcher: Matcher,
    joiner: Joiner,
    pattern_len: usize,
    reach_across_lines: usize,
}

impl Search {
    pub(crate) fn new(pattern: &str, is_regex: bool, is_loose: bool) -> Result<Self> {
        let (matcher, reach) = match is_regex {
            true => (Matcher::regex(pattern).context("bad --until")?, LOOSE_REGEX_REACH),
            false => (Matcher::literal(pattern), pattern.len()),
        };
        Ok(Self {
            matcher: matcher.with_loose(is_loose),
            // The sources bound their rows.
            joiner: Joiner::new(1).with_line_cap(MAX_LINE_CAP),
            pattern_len: pattern.len(),
            reach_across_lines: if is_loose { reach } else { 0 },
        })
    }

    pub(super) fn pattern_len(&self) -> usize {
        self.pattern_len
    }

    /// How many bytes, white space aside, a match can have in other lines.
    pub(super) fn reach_across_lines(&self) -> usize {
        self.reach_across_lines
    }

    pub(crate) fn in_snapshot(&self, snapshot: &Snapshot) -> Option<Found> {
        let top = -(snapshot.scrollback().len() as i64);
        snapshot.find(&self.matcher).map(|found| Found::new(&found, top))
    }

    /// Searches neighbouring rows, of which the first is number `top`.
    pub(crate) fn in_rows<'a>(
        &mut self,
        mut rows: impl Iterator<Item = Row<'a>>,
        top: i64,
        cols: u16,
    ) -> Option<Found> {
        let Self { matcher, joiner, .. } = self;
        matcher.reset();
        joiner.set_cols(cols);
        let found = rows.find_map(|row| joiner.push(row).find_map(|at| matcher.push(at)));
        let open = joiner.finish();
        found.or_else(|| matcher.find(open?)).map(|found| Found::new(&found, top))
    }
}
