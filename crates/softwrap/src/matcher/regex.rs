//! Matching of regular expressions.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use super::haystack::Haystack;
use super::pattern::GapMatch;

/// How many bytes, white space aside, a match can have in earlier lines.
pub(super) const REACH: usize = 512;

/// Every combination of spaces is tried over this many gaps in a row.
const WINDOW: usize = 6;

/// Why a regex was refused.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct PatternError(String);

impl fmt::Display for PatternError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl core::error::Error for PatternError {}

#[derive(Clone, Debug)]
pub(super) struct Regex {
    regex: regex::Regex,
    /// Whether it spells out a last space, as the pattern for a prompt does.
    ends_in_space: bool,
}

impl Regex {
    pub(super) fn new(pattern: &str) -> Result<Self, PatternError> {
        let regex = regex::Regex::new(pattern).map_err(|error| PatternError(error.to_string()))?;
        Ok(Self { regex, ends_in_space: pattern.trim_end_matches('$').ends_with(' ') })
    }

    /// Searches, from an offset on, a line that `blanks` unseen spaces follow, with and without
    /// them. The match may run on into those.
    pub(super) fn find(
        &self,
        line: &str,
        from: usize,
        blanks: Option<u16>,
    ) -> Option<Range<usize>> {
        let shown = line.trim_end_matches(' ');
        // A line ends in a space here only if that was a no-break one.
        let may_lack_space = self.ends_in_space && shown.len() == line.len();
        let unseen = blanks.map_or(usize::from(may_lack_space), usize::from);
        let find = |text: &str| Some(self.regex.find_at(text, from)?.range());
        shown.get(from..).and_then(|_| find(shown)).or_else(|| {
            if shown.is_empty() || shown.len() == line.len() + unseen {
                return None;
            }
            find(&[line, &" ".repeat(unseen)].concat())
        })
    }

    /// Gives up to `most` matches of each pass. Where a space is optional, their text has it.
    ///
    /// Each pass gives every `WINDOW`th gap the same choice. So the passes are
    /// few however many gaps there are, yet neighbours get every combination.
    pub(super) fn find_across_gaps(&self, haystack: &Haystack, most: usize) -> Vec<GapMatch> {
        let (mut text, mut spaces, mut all) = (String::new(), Vec::new(), BTreeMap::new());
        for choices in (0..1_u32 << haystack.gaps.len().min(WINDOW)).rev() {
            spell_out(haystack, choices, &mut text, &mut spaces);
            if self.ends_in_space && !text.is_empty() && !text.ends_with(' ') {
                spaces.push(text.len());
                text.push(' ');
            }
            let original = |at: usize| at - spaces.partition_point(|&space| space < at);
            let after = |at: usize| Some(at + text[at..].chars().next()?.len_utf8());
            // `^` must not take the middle of a line for its start.
            let (mut from, mut left) = (after(0).filter(|_| haystack.is_cut).or(Some(0)), most);
            while let Some(found) = from.and_then(|from| self.regex.find_at(&text, from)) {
                let (start, end) = (original(found.start()), original(found.end()));
                from = after(found.start());
                if end > haystack.fresh {
                    all.entry((start, end)).or_insert_with(|| String::from(found.as_str()));
                    left -= 1;
                    from = from.max(Some(found.end())).filter(|_| left > 0 && from.is_some());
                }
            }
        }
        all.into_iter().map(|((start, end), text)| (start..end, text)).collect()
    }
}

/// Writes the haystack with a space at the gaps that `choices` picks, and notes
/// where those spaces are.
fn spell_out(haystack: &Haystack, choices: u32, text: &mut String, spaces: &mut Vec<usize>) {
    text.clear();
    spaces.clear();
    let mut copied = 0;
    for (index, &(gap, _)) in haystack.gaps.iter().enumerate() {
        if choices >> (index % WINDOW) & 1 == 1 {
            text.push_str(&haystack.text[copied..gap]);
            spaces.push(text.len());
            text.push(' ');
            copied = gap;
        }
    }
    text.push_str(&haystack.text[copied..]);
}
