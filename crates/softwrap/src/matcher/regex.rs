//! Matching of regular expressions.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use super::haystack::Haystack;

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

    /// Searches a line that `blanks` unseen spaces follow, with and without them.
    pub(super) fn find(&self, line: &str, blanks: Option<u16>) -> Option<Range<usize>> {
        let shown = line.trim_end_matches(' ');
        let unseen = blanks.map_or(usize::from(self.ends_in_space), usize::from);
        let found = self.regex.find(shown).map(|found| found.range()).or_else(|| {
            if shown.is_empty() || shown.len() == line.len() + unseen {
                return None;
            }
            let padded = [line, &" ".repeat(unseen)].concat();
            self.regex.find(&padded).map(|found| found.range())
        })?;
        Some(found.start.min(line.len())..found.end.min(line.len()))
    }

    /// Each pass gives every `WINDOW`th gap the same choice. So the passes are
    /// few however many gaps there are, yet neighbours get every combination.
    pub(super) fn find_across_gaps(&self, haystack: &Haystack) -> Option<Range<usize>> {
        let (mut text, mut spaces) = (String::new(), Vec::new());
        let passes = 1_u32 << haystack.gaps.len().min(WINDOW);
        let found = (0..passes).filter_map(|choices| {
            spell_out(haystack, choices, &mut text, &mut spaces);
            if self.ends_in_space && !text.is_empty() && !text.ends_with(' ') {
                spaces.push(text.len());
                text.push(' ');
            }
            let original = |at: usize| at - spaces.partition_point(|&space| space < at);
            // `^` must not take the middle of a line for its start.
            let mut from =
                text.chars().next().filter(|_| haystack.is_cut).map_or(0, char::len_utf8);
            loop {
                let found = self.regex.find_at(&text, from)?;
                if original(found.end()) > haystack.fresh {
                    return Some(original(found.start())..original(found.end()));
                }
                from = found.start() + text[found.start()..].chars().next()?.len_utf8();
            }
        });
        found.min_by_key(|range| range.start)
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
