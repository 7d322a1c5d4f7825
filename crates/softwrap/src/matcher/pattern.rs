//! One pattern of either kind, and its matches in one line.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::Range;

use super::Match;
use super::fold::Folded;
use super::haystack::Haystack;
use super::literal::Literal;
#[cfg(feature = "regex")]
use super::regex::{REACH, Regex};

#[derive(Clone, Debug)]
pub(super) enum Pattern {
    Literal(Box<Literal>),
    #[cfg(feature = "regex")]
    Regex(Regex),
}

/// A match in a [`Haystack`], and its text with the white space that it took at the gaps.
pub(super) type GapMatch = (Range<usize>, String);

impl Pattern {
    /// How many bytes, white space aside, a match can have in earlier lines.
    pub(super) fn reach(&self) -> usize {
        match self {
            Self::Literal(literal) => literal.reach(),
            #[cfg(feature = "regex")]
            Self::Regex(_) => REACH,
        }
    }

    /// Adds the first `most` matches that lie within `line`.
    #[inline]
    pub(super) fn find_within(&self, line: &Folded<'_>, most: usize, found: &mut Vec<Match>) {
        let (text, blanks) = (line.line().text(), line.written.facts.blanks);
        let (mut from, mut shared) = (0, None);
        for _ in 0..most {
            let range = match self {
                Self::Literal(literal) => literal.find(text, from, blanks),
                #[cfg(feature = "regex")]
                Self::Regex(regex) => regex.find(text, from, blanks),
            };
            let Some(range) = range else { return };
            let shared = shared.get_or_insert_with(|| Arc::from(line.written.text()));
            let mut one = new_match((line, shared, range.start), (line, shared, range.end), true);
            // The match may take in spaces that the screen does not show.
            one.text.extend((text.len().max(range.start)..range.end).map(|_| ' '));
            found.push(one);
            let Some(next) =
                (range.end.max(range.start + 1)..text.len()).find(|&at| text.is_char_boundary(at))
            else {
                return;
            };
            from = next;
        }
    }

    /// Adds matches that end in the last of `lines`, which are read with their unsure white space.
    pub(super) fn find_across_gaps(
        &self,
        lines: &[Folded<'_>],
        is_loose: bool,
        most: usize,
        found: &mut Vec<Match>,
    ) {
        let folded: Vec<_> = lines.iter().map(Folded::line).collect();
        let haystack = Haystack::new(&folded, self.reach(), is_loose);
        let matches = match self {
            Self::Literal(literal) => literal.find_across_gaps(&haystack, most),
            #[cfg(feature = "regex")]
            Self::Regex(regex) => regex.find_across_gaps(&haystack, most),
        };
        if matches.is_empty() {
            return;
        }
        let shared: Vec<Arc<str>> = lines.iter().map(|line| line.written.text().into()).collect();
        found.extend(matches.into_iter().map(|(range, text)| {
            let ((first, from), (last, to)) = haystack.locate(range);
            let (start, end) =
                ((&lines[first], &shared[first], from), (&lines[last], &shared[last], to));
            Match { text, ..new_match(start, end, first == last) }
        }));
    }
}

/// A line, its text as written, and an offset in its folded text.
type Place<'a> = (&'a Folded<'a>, &'a Arc<str>, usize);

fn new_match(start: Place<'_>, end: Place<'_>, is_one_line: bool) -> Match {
    let ((first, line, from), (last, last_line, to)) = (start, end);
    let (from, to) = (first.written_offset(from), last.written_offset(to));
    let range = from..if is_one_line { to.max(from) } else { line.len() };
    let start = first.written.position(from);
    // An offset at a seam belongs to the next row, but a match that ends there does not.
    let row = last.written.seams().partition_point(|seam| seam.offset() < to);
    let end = last.written.position_in_row(last_line, row, to);
    Match {
        pattern: 0,
        text: line[range.clone()].into(),
        line: line.clone(),
        range,
        last_line: last_line.clone(),
        rest: to,
        start,
        end: end.max(start),
    }
}
