//! softwrap's matcher, over the rows of a screen.

mod searcher;
mod view;
mod watch;

use alloc::borrow::ToOwned;
use alloc::string::String;

use ttysieve_softwrap::{
    Joiner, MAX_LINE_CAP, Match, Matcher, PatternError, Row, Snapshot, WidthRule,
};

pub(crate) use self::searcher::{Searcher, depth};

/// How far into neighbouring lines a loose regex can match, in bytes other than
/// white space.
const LOOSE_REGEX_REACH: usize = 512;

/// Where the text was.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Found {
    /// The logical line in which the match starts.
    pub line: String,
    /// The row of its first cell when it was found, from the top of the viewport. Rows of history
    /// are negative.
    pub row: i64,
    /// The column of that cell, from 0.
    pub column: usize,
}

impl Found {
    /// `top` is the number of the first row that was searched.
    fn new(found: &Match, top: i64) -> Self {
        let start = found.start();
        Self { line: found.line().to_owned(), row: top + start.row as i64, column: start.col }
    }
}

/// Text to find on a screen, even where the terminal wrapped it.
///
/// It matches as softwrap's [`Matcher`] does, and also knows how much of the text around a change
/// an [`Emulator`](crate::Emulator) must search again.
#[derive(Clone, Debug)]
pub struct Search {
    matcher: Matcher,
    joiner: Joiner,
    pattern_len: usize,
    loose_reach: usize,
    is_loose: bool,
}

impl Search {
    /// Looks for exactly this text.
    pub fn literal(text: &str) -> Self {
        Self::new(Matcher::literal(text), text, text.len())
    }

    /// Looks for a pattern in the syntax of the `regex` crate.
    ///
    /// # Errors
    ///
    /// If the pattern is malformed or too large.
    pub fn regex(pattern: &str) -> Result<Self, PatternError> {
        Ok(Self::new(Matcher::regex(pattern)?, pattern, LOOSE_REGEX_REACH))
    }

    fn new(matcher: Matcher, pattern: &str, loose_reach: usize) -> Self {
        // The sources bound their rows.
        let joiner = Joiner::new(1).with_line_cap(MAX_LINE_CAP);
        Self { matcher, joiner, pattern_len: pattern.len(), loose_reach, is_loose: false }
    }

    /// Also ignores white space at every row break, for programs that wrap their own words.
    #[must_use]
    pub fn with_loose(self, is_loose: bool) -> Self {
        Self { matcher: self.matcher.with_loose(is_loose), is_loose, ..self }
    }

    /// How the terminal that painted the rows for [`in_rows`](Self::in_rows) measures text.
    #[must_use]
    pub fn with_width_rule(self, rule: WidthRule) -> Self {
        Self { joiner: self.joiner.with_width_rule(rule), ..self }
    }

    /// Searches a whole snapshot, history included.
    pub fn in_snapshot(&self, snapshot: &Snapshot) -> Option<Found> {
        let top = -(snapshot.scrollback().len() as i64);
        snapshot.find(&self.matcher).map(|found| Found::new(&found, top))
    }

    /// Searches neighbouring rows of a screen that is `cols` wide. The first is number `top`.
    pub fn in_rows<'a>(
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

    pub(crate) fn pattern_len(&self) -> usize {
        self.pattern_len
    }

    /// How many bytes, white space aside, a match can have in other lines.
    pub(crate) fn reach_across_lines(&self) -> usize {
        if self.is_loose { self.loose_reach } else { 0 }
    }
}
