//! Finds text in logical lines, whatever the wraps did to it.

mod fold;
mod found;
mod haystack;
mod literal;
mod pattern;
mod prefilter;
#[cfg(feature = "regex")]
mod regex;
#[cfg(all(test, feature = "regex"))]
mod tests;

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::vec::Vec;

use self::fold::{Folded, fold};
pub use self::found::Match;
use self::literal::Literal;
use self::pattern::Pattern;
use self::prefilter::Prefilter;
#[cfg(feature = "regex")]
pub use self::regex::PatternError;
use crate::line::Text;
use crate::{End, Line, LineBuf, SeamKind};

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
/// - Text matches where a person sees no difference: a no-break space or hyphen
///   is a plain one, an accent may be composed or not, and a character that
///   draws nothing, such as an emoji's selector, may be there or not.
#[derive(Clone, Debug)]
pub struct Matcher {
    patterns: Vec<Wanted>,
    reach: usize,
    loose: bool,
    /// The last lines in which a match could still start, each with its weight.
    earlier: VecDeque<(LineBuf, usize)>,
    /// The bytes in `earlier` that are not white space.
    weight: usize,
    /// A line that has left `earlier`, whose memory the next can have.
    spare: Option<LineBuf>,
}

#[derive(Clone, Debug)]
struct Wanted {
    folded: Pattern,
    /// It has read at least the lines in `earlier`, folded.
    prefilter: Prefilter,
    /// For lines that folding changes, since it may name just the code points that they have.
    written: Pattern,
}

impl Matcher {
    /// Looks for this text.
    pub fn literal(text: &str) -> Self {
        let literal = |text: &str| Pattern::Literal(Box::new(Literal::new(text)));
        let (folded, written) = (fold(text), literal(text));
        Self::new(Wanted {
            folded: literal(&folded),
            prefilter: Prefilter::literal(&folded),
            written,
        })
    }

    /// Looks for a pattern in the syntax of the `regex` crate. `^` and `$` are
    /// the ends of a logical line.
    ///
    /// # Errors
    ///
    /// If the pattern is malformed or too large.
    #[cfg(feature = "regex")]
    pub fn regex(pattern: &str) -> Result<Self, PatternError> {
        let regex = |pattern: &str| regex::Regex::new(pattern).map(Pattern::Regex);
        let (text, written) = (fold::fold_regex(pattern), regex(pattern)?);
        let folded = (text != pattern).then(|| regex(&text).ok()).flatten();
        let prefilter = Prefilter::regex(if folded.is_some() { &text } else { pattern });
        Ok(Self::new(Wanted {
            folded: folded.unwrap_or_else(|| written.clone()),
            prefilter,
            written,
        }))
    }

    fn new(wanted: Wanted) -> Self {
        let reach = wanted.folded.reach().max(wanted.written.reach());
        let patterns = Vec::from([wanted]);
        Self { patterns, reach, loose: false, earlier: VecDeque::new(), weight: 0, spare: None }
    }

    /// Also looks for the patterns of `other`, which are [numbered](Match::pattern) after its
    /// own. Of two matches that start in one cell, the lower number wins. All are loose if
    /// either matcher was.
    #[must_use]
    pub fn or(mut self, other: Self) -> Self {
        self.patterns.extend(other.patterns);
        (self.reach, self.loose) = (self.reach.max(other.reach), self.loose || other.loose);
        self.reset();
        self
    }

    /// Also ignores white space at every row break, real line ends included,
    /// for programs that wrap their own words. There, a literal may have any
    /// white space or none, and a regex sees one space or none.
    #[must_use]
    pub fn with_loose(mut self, loose: bool) -> Self {
        self.loose = loose;
        self
    }

    /// Whether it is [loose](Self::with_loose).
    pub fn is_loose(&self) -> bool {
        self.loose
    }

    /// Whether the pattern of this number is a regex, whose match may change as its line goes on.
    pub fn is_regex(&self, pattern: usize) -> bool {
        self.patterns.get(pattern).is_some_and(|it| !matches!(it.folded, Pattern::Literal(_)))
    }

    /// How many bytes, white space aside, a match can have in earlier lines.
    pub fn reach(&self) -> usize {
        self.reach
    }

    /// Searches the next finished line of a sequence, and remembers what a
    /// later match could start in.
    #[inline]
    pub fn push(&mut self, line: Line<'_>) -> Option<Match> {
        self.advance(line, 1).into_iter().next()
    }

    /// As [`push`](Self::push), with every match that ends in the line, in order. Those of one
    /// pattern do not overlap.
    #[inline]
    pub fn push_all(&mut self, line: Line<'_>) -> Vec<Match> {
        self.advance(line, usize::MAX)
    }

    /// Searches a line that follows those pushed, and does not remember it.
    /// This suits an unfinished line, such as a prompt, which may still change.
    pub fn find(&self, line: Line<'_>) -> Option<Match> {
        let (line, mut found) = (Folded::new(line), Vec::new());
        for (number, Wanted { prefilter, .. }) in self.patterns.iter().enumerate() {
            let across_gaps = self.has_gaps(line.written) && prefilter.clone().admits(line.line());
            self.search(number, &line, across_gaps, 1, &mut found);
        }
        found.into_iter().next()
    }

    /// Forgets the lines pushed so far, before a new screen or after a gap.
    pub fn reset(&mut self) {
        self.earlier.clear();
        self.patterns.iter_mut().for_each(|wanted| wanted.prefilter.reset());
        self.weight = 0;
    }

    /// Searches `line` for up to `most` matches of each pattern, and moves past it.
    #[inline]
    fn advance(&mut self, line: Line<'_>, most: usize) -> Vec<Match> {
        let line = Line { text: Text::Checked(line.text()), ..line };
        let (has_gaps, goes_on) = (self.has_gaps(line), self.loose || line.end() == End::Cap);
        let is_filtered = has_gaps || goes_on;
        let (folded, mut found, mut is_any_admitted) = (Folded::new(line), Vec::new(), false);
        for number in 0..self.patterns.len() {
            let is_admitted = is_filtered && self.patterns[number].prefilter.admits(folded.line());
            is_any_admitted |= is_admitted;
            // A prefilter reads neither the spaces that a screen leaves unseen, nor unfolded text.
            if !is_filtered || is_admitted || line.facts.blanks.is_some() || folded.is_changed() {
                self.search(number, &folded, has_gaps && is_admitted, most, &mut found);
            }
        }
        if !goes_on {
            self.reset();
            return found;
        }
        self.remember(line, haystack::weight(folded.line().text()));
        if is_any_admitted {
            // Or the start of a match that is long out of reach would admit line after line.
            for Wanted { prefilter, .. } in &mut self.patterns {
                prefilter.reset();
                for (line, _) in &self.earlier {
                    prefilter.admits(Folded::new(line.as_line()).line());
                }
            }
        }
        found
    }

    /// Whether unsure white space lies in `line`, or between it and earlier lines.
    #[inline]
    fn has_gaps(&self, line: Line<'_>) -> bool {
        let unsure = |kind| matches!(kind, SeamKind::Ambiguous | SeamKind::Guessed);
        !self.earlier.is_empty()
            || line.seams().iter().any(|seam| self.loose || unsure(seam.kind()))
    }

    /// Adds the matches of one pattern to those of the patterns before it, and keeps them in order.
    #[inline]
    fn search(
        &self,
        number: usize,
        line: &Folded<'_>,
        across_gaps: bool,
        most: usize,
        all: &mut Vec<Match>,
    ) {
        let (Wanted { folded, written, .. }, mut found) = (&self.patterns[number], Vec::new());
        let lines = || self.earlier.iter().map(|(line, _)| line.as_line()).chain([line.written]);
        folded.find_within(line, most, &mut found);
        if across_gaps {
            let lines: Vec<_> = lines().map(Folded::new).collect();
            folded.find_across_gaps(&lines, self.loose, most, &mut found);
        }
        if line.is_changed() {
            written.find_within(&Folded::unchanged(line.written), most, &mut found);
            // With no prefilter, that would be too dear at every break.
            if !self.loose && self.has_gaps(line.written) {
                let lines: Vec<_> = lines().map(Folded::unchanged).collect();
                written.find_across_gaps(&lines, false, most, &mut found);
            }
        }
        if !found.is_empty() {
            found.sort_by_key(|found| (found.start, core::cmp::Reverse(found.end)));
            found.dedup_by(|next, kept| next.start < kept.end || next.start == kept.start);
            all.extend(found.into_iter().map(|found| Match { pattern: number, ..found }));
            all.sort_by_key(Match::start);
        }
    }

    #[inline]
    fn remember(&mut self, line: Line<'_>, weight: usize) {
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
        while self.earlier.len() > 1 && self.weight - self.earlier[0].1 >= self.reach {
            self.weight -= self.earlier[0].1;
            // A long line's memory would otherwise stay with each short one that follows.
            let is_short =
                |line: &LineBuf| line.text.capacity() <= 256 && line.seams.capacity() <= 16;
            self.spare = self.earlier.pop_front().map(|(line, _)| line).filter(is_short);
        }
    }
}
