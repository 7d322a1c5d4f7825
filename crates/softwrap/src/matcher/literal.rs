//! Matching of plain text.

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use memchr::memmem::Finder;

use super::haystack::{Haystack, Slack, weight};
use super::pattern::GapMatch;

#[derive(Clone, Debug)]
pub(super) struct Literal {
    text: String,
    whole: Finder<'static>,
    weight: usize,
}

impl Literal {
    pub(super) fn new(text: &str) -> Self {
        Self { text: text.into(), whole: Finder::new(text).into_owned(), weight: weight(text) }
    }

    /// One more than its own weight, which takes in the spaces it starts with.
    pub(super) fn reach(&self) -> usize {
        self.weight + 1
    }

    /// Searches, from an offset on, a line that `blanks` unseen spaces follow, or any number.
    /// The match may run on into those.
    pub(super) fn find(
        &self,
        line: &str,
        from: usize,
        blanks: Option<u16>,
    ) -> Option<Range<usize>> {
        let line = &line[from..];
        let at = |start: usize| from + start..from + start + self.text.len();
        if let Some(start) = self.whole.find(line.as_bytes()) {
            return Some(at(start));
        }
        let (stem, shown) = (self.text.trim_end_matches(' '), line.trim_end_matches(' '));
        let missing = (self.text.len() - stem.len()).saturating_sub(line.len() - shown.len());
        let fits = missing > 0 && blanks.is_none_or(|blanks| missing <= blanks.into());
        (fits && !stem.is_empty() && shown.ends_with(stem)).then(|| at(shown.len() - stem.len()))
    }

    pub(super) fn find_across_gaps(&self, haystack: &Haystack, most: usize) -> Vec<GapMatch> {
        let stem = self.text.trim_start();
        let indent = &self.text[..self.text.len() - stem.len()];
        let with_text = |range: Range<usize>| (range, self.text.clone());
        let Some(first) = stem.chars().next() else {
            let gaps = haystack.gaps.iter().filter(|&&(at, _)| at >= haystack.fresh);
            let found =
                gaps.filter_map(|&(at, _)| Some(start_of_indent(haystack, at, indent)?..at));
            return found.take(most).map(with_text).collect();
        };
        let mut taken = 0;
        let found = haystack.text.match_indices(first).filter_map(|(at, _)| {
            let end = (at >= taken).then(|| end_of_match(haystack, at, stem))??;
            let start = start_of_indent(haystack, at, indent).filter(|_| end > haystack.fresh)?;
            taken = end;
            Some(start..end)
        });
        found.take(most).map(with_text).collect()
    }
}

/// Where `indent` starts, if it can stand right before `at`.
fn start_of_indent(haystack: &Haystack, at: usize, indent: &str) -> Option<usize> {
    let gap = haystack.gaps.binary_search_by_key(&at, |&(at, _)| at).ok();
    let needed = match gap.map(|index| haystack.gaps[index].1) {
        Some(Slack::Any) => "",
        Some(Slack::OneSpace) => indent.strip_suffix(' ').unwrap_or(indent),
        None => indent,
    };
    haystack.text[..at].ends_with(needed).then(|| at - needed.len())
}

/// Where `wanted` ends, if it starts at `at`. No gap precedes white space, so
/// there is never a choice to come back to.
fn end_of_match(haystack: &Haystack, mut at: usize, mut wanted: &str) -> Option<usize> {
    let passed = haystack.gaps.partition_point(|&(gap, _)| gap <= at);
    for &(gap, slack) in &haystack.gaps[passed..] {
        if gap - at >= wanted.len() {
            break;
        }
        wanted = wanted.strip_prefix(&haystack.text[at..gap])?;
        wanted = match slack {
            Slack::OneSpace => wanted.strip_prefix(' ').unwrap_or(wanted),
            Slack::Any => wanted.trim_start(),
        };
        at = gap;
    }
    let rest = &haystack.text[at..];
    let at_the_end = rest == wanted.trim_end_matches(' ');
    (rest.starts_with(wanted) || at_the_end).then(|| at + wanted.len().min(rest.len()))
}
