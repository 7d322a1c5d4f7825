//! Finds text in logical lines, whatever the wraps did to it.

mod haystack;
mod literal;
#[cfg(feature = "regex")]
mod regex;
mod sieve;
#[cfg(all(test, feature = "regex"))]
mod tests;

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use self::haystack::Haystack;
use self::literal::Literal;
#[cfg(feature = "regex")]
pub use self::regex::PatternError;
use self::sieve::Sieve;
use crate::line::Text;
use crate::{End, Line, LineBuf, Position, SeamKind};

/// Looks for a literal or a regex in logical lines.
///
/// ```
/// use ttysieve_softwrap::{Joiner, Matcher, Position, Row, Wrap};
///
/// let mut matcher = Matcher::literal("push refused");
/// let mut joiner = Joiner::new(12);
/// let rows = [Row::trimmed("status: push", Wrap::Continues), Row::trimmed(" refused", Wrap::Ends)];
/// let found = rows.into_iter().find_map(|row| joiner.push(row).find_map(|line| matcher.push(line)));
/// assert_eq!(found.unwrap().start(), Position { row: 0, col: 8 });
/// ```
///
/// - A match may straddle a wrap, or a break at the line cap. It never joins two
///   real lines, unless the matcher is [loose](Self::with_loose).
/// - An [ambiguous](SeamKind::Ambiguous) or [guessed](SeamKind::Guessed) seam
///   matches with or without its space. A regex tries every combination over
///   any 6 such seams in a row.
/// - Spaces at the end of the pattern match those that a screen does not show,
///   so `"$ "` finds a prompt in a trimmed row.
#[derive(Clone, Debug)]
pub struct Matcher {
    pattern: Pattern,
    /// It has read at least the lines in `earlier`.
    sieve: Sieve,
    loose: bool,
    /// The last lines in which a match could still start, each with its weight.
    earlier: VecDeque<(LineBuf, usize)>,
    /// The bytes in `earlier` that are not white space.
    weight: usize,
    /// A line that has left `earlier`, whose memory the next can have.
    spare: Option<LineBuf>,
}

#[derive(Clone, Debug)]
enum Pattern {
    Literal(Box<Literal>),
    #[cfg(feature = "regex")]
    Regex(regex::Regex),
}

impl Matcher {
    /// Looks for exactly this text.
    pub fn literal(text: &str) -> Self {
        Self::with_pattern(Pattern::Literal(Box::new(Literal::new(text))), Sieve::literal(text))
    }

    /// Looks for a pattern in the syntax of the `regex` crate. `^` and `$` are
    /// the ends of a logical line.
    ///
    /// # Errors
    ///
    /// If the pattern is malformed or too large.
    #[cfg(feature = "regex")]
    pub fn regex(pattern: &str) -> Result<Self, PatternError> {
        Ok(Self::with_pattern(Pattern::Regex(regex::Regex::new(pattern)?), Sieve::regex(pattern)))
    }

    fn with_pattern(pattern: Pattern, sieve: Sieve) -> Self {
        Self { pattern, sieve, loose: false, earlier: VecDeque::new(), weight: 0, spare: None }
    }

    /// Also ignores white space at every row break, real line ends included,
    /// for programs that wrap their own words. There, a literal may have any
    /// white space or none, and a regex sees one space or none.
    #[must_use]
    pub fn with_loose(mut self, loose: bool) -> Self {
        self.loose = loose;
        self
    }

    /// Searches the next finished line of a sequence, and remembers what a
    /// later match could start in.
    #[inline]
    pub fn push(&mut self, line: Line<'_>) -> Option<Match> {
        let line = Line { text: Text::Checked(line.text()), ..line };
        let (has_gaps, goes_on) = (self.has_gaps(line), self.loose || line.end() == End::Cap);
        let is_sieved = has_gaps || goes_on;
        let is_admitted = is_sieved && self.sieve.admits(line);
        // The sieve does not read the spaces that a screen leaves unseen.
        let is_ruled_out = is_sieved && !is_admitted && line.facts.blanks.is_none();
        let found = if is_ruled_out { None } else { self.search(line, has_gaps && is_admitted) };
        if !goes_on {
            self.reset();
            return found;
        }
        self.remember(line);
        if is_admitted {
            // Or the start of a match that is long out of reach would admit line after line.
            self.sieve.reset();
            self.earlier.iter().for_each(|(line, _)| _ = self.sieve.admits(line.as_line()));
        }
        found
    }

    /// Searches a line that follows those pushed, and does not remember it.
    /// This suits an unfinished line, such as a prompt, which may still change.
    pub fn find(&self, line: Line<'_>) -> Option<Match> {
        self.search(line, self.has_gaps(line) && self.sieve.clone().admits(line))
    }

    /// Forgets the lines pushed so far, before a new screen or after a gap.
    pub fn reset(&mut self) {
        self.earlier.clear();
        self.sieve.reset();
        self.weight = 0;
    }

    /// Whether unsure white space lies in `line`, or between it and earlier lines.
    #[inline]
    fn has_gaps(&self, line: Line<'_>) -> bool {
        let unsure = |kind| matches!(kind, SeamKind::Ambiguous | SeamKind::Guessed);
        !self.earlier.is_empty()
            || line.seams().iter().any(|seam| self.loose || unsure(seam.kind()))
    }

    fn search(&self, line: Line<'_>, across_gaps: bool) -> Option<Match> {
        let text = line.text();
        let plain = match &self.pattern {
            Pattern::Literal(literal) => literal.find(text, line.facts.blanks),
            #[cfg(feature = "regex")]
            Pattern::Regex(regex) => regex.find(text, line.facts.blanks),
        };
        let plain = plain.map(|range| Match::new(line, range.start, line, range.end));
        if !across_gaps {
            return plain;
        }
        plain.into_iter().chain(self.find_across_gaps(line)).min_by_key(Match::start)
    }

    fn find_across_gaps(&self, line: Line<'_>) -> Option<Match> {
        let earlier = self.earlier.iter().map(|(line, _)| line.as_line());
        let lines: Vec<_> = earlier.chain([line]).collect();
        let haystack = Haystack::new(&lines, self.reach(), self.loose);
        let range = match &self.pattern {
            Pattern::Literal(literal) => literal.find_across_gaps(&haystack),
            #[cfg(feature = "regex")]
            Pattern::Regex(regex) => regex.find_across_gaps(&haystack),
        }?;
        let ((first, from), (last, to)) = haystack.locate(range);
        Some(Match::new(lines[first], from, lines[last], to))
    }

    /// How many bytes, white space aside, a match can have in earlier lines.
    fn reach(&self) -> usize {
        match &self.pattern {
            Pattern::Literal(literal) => literal.reach(),
            #[cfg(feature = "regex")]
            Pattern::Regex(_) => regex::REACH,
        }
    }

    #[inline]
    fn remember(&mut self, line: Line<'_>) {
        let weight = haystack::weight(line.text());
        if weight == 0 && line.end() != End::Cap {
            // All that a blank line adds is a break.
            if let Some((last, _)) = self.earlier.back_mut() {
                last.facts.end = End::Newline;
            }
            return;
        }
        // Even a line of spaces must push older ones out.
        let weight = weight.max(line.text().len() / 64).max(1);
        self.earlier.push_back((line.to_buf_in(self.spare.take()), weight));
        self.weight += weight;
        while self.earlier.len() > 1 && self.weight - self.earlier[0].1 >= self.reach() {
            self.weight -= self.earlier[0].1;
            // A long line's memory would otherwise stay with each short one that follows.
            let is_short =
                |line: &LineBuf| line.text.capacity() <= 256 && line.seams.capacity() <= 16;
            self.spare = self.earlier.pop_front().map(|(line, _)| line).filter(is_short);
        }
    }
}

/// Where a [`Matcher`] found its text.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Match {
    line: String,
    range: Range<usize>,
    start: Position,
    end: Position,
}

impl Match {
    fn new(first: Line<'_>, from: usize, last: Line<'_>, to: usize) -> Self {
        let (line, start) = (first.text(), first.position(from));
        let same_line = first.facts.start == last.facts.start && line == last.text();
        let range = from..if same_line { to.max(from) } else { line.len() };
        let last_span = last.spans(0..to).last();
        let end = last_span.map_or(start, |span| Position { row: span.row, col: span.cols.end });
        Self { line: line.into(), range, start, end: end.max(start) }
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

    /// The first cell of the match.
    pub fn start(&self) -> Position {
        self.start
    }

    /// The cell to the right of its last.
    pub fn end(&self) -> Position {
        self.end
    }
}
