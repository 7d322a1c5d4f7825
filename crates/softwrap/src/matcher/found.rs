//! What a matcher gives for a match.

use alloc::string::String;
use alloc::sync::Arc;
use core::ops::Range;

use crate::Position;

/// Where a [`Matcher`](crate::Matcher) found its text.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Match {
    pub(super) pattern: usize,
    pub(super) text: String,
    /// Shared, since a long line may hold many matches.
    pub(super) line: Arc<str>,
    pub(super) range: Range<usize>,
    pub(super) last_line: Arc<str>,
    /// Where the match ends in `last_line`.
    pub(super) rest: usize,
    pub(super) start: Position,
    pub(super) end: Position,
}

impl Match {
    /// Which of the [patterns](crate::Matcher::or) matched, from 0.
    pub fn pattern(&self) -> usize {
        self.pattern
    }

    /// The whole match. Where it crosses a break, it has the white space that the pattern took
    /// there.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The logical line in which the match starts.
    pub fn line(&self) -> &str {
        &self.line
    }

    /// The bytes of [`line`](Self::line) that matched. If the match goes on
    /// into later lines, this runs to the end of the first.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// What stands before the match in its first line.
    pub fn before(&self) -> &str {
        &self.line[..self.range.start]
    }

    /// What stands after the match in its last line.
    pub fn after(&self) -> &str {
        &self.last_line[self.rest..]
    }

    /// The first cell of the match.
    pub fn start(&self) -> Position {
        self.start
    }

    /// The cell to the right of its last.
    pub fn end(&self) -> Position {
        self.end
    }
}
