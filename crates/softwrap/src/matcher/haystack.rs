//! A line and what came before it, as one text with gaps of unsure white space.

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use crate::{End, Line, SeamKind};

/// What a pattern may have at a gap.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Slack {
    /// One space more than the text has.
    OneSpace,
    /// Any white space. The text has none here.
    Any,
}

/// Where a stretch of the text came from.
#[derive(Clone, Copy, Debug)]
struct Source {
    at: usize,
    line: usize,
    offset: usize,
}

#[derive(Debug, Default)]
pub(super) struct Haystack {
    pub(super) text: String,
    /// Offsets in `text`, ascending, none of them before white space.
    pub(super) gaps: Vec<(usize, Slack)>,
    /// Where the last line starts. A match that ends by then is not new.
    pub(super) fresh: usize,
    /// Whether `text` starts in the middle of a line.
    #[cfg_attr(not(feature = "regex"), allow(dead_code))]
    pub(super) is_cut: bool,
    sources: Vec<Source>,
    /// A gap that waits for the next character that is not white space.
    pending: Option<Slack>,
}

/// The bytes of `text` that are not white space.
pub(super) fn weight(text: &str) -> usize {
    match text.is_ascii() {
        true => text.bytes().filter(|byte| !matches!(byte, b' ' | b'\t'..=b'\r')).count(),
        false => text.split_whitespace().map(str::len).sum(),
    }
}

impl Haystack {
    /// Takes the last of `lines` whole, and a weight of `reach` before it.
    pub(super) fn new(lines: &[Line<'_>], reach: usize, loose: bool) -> Self {
        let (first, mut from) = start_of_reach(&lines[..lines.len() - 1], reach);
        let is_cut = from > 0 || first + 1 < lines.len() && lines[first].may_lack_start();
        let mut haystack = Self { is_cut, ..Self::default() };
        for (index, line) in lines.iter().enumerate().skip(first) {
            if index > first && lines[index - 1].end() != End::Cap {
                haystack.open_gap(Slack::Any);
            }
            haystack.fresh = haystack.text.len();
            haystack.add_line(index, *line, from, loose);
            from = 0;
        }
        haystack
    }

    /// The line and the offset in it, for the start and for the end of `range`.
    pub(super) fn locate(&self, range: Range<usize>) -> ((usize, usize), (usize, usize)) {
        let place = |sources_before: usize, at: usize| {
            let source = self.sources[sources_before.saturating_sub(1)];
            (source.line, source.offset + (at - source.at))
        };
        let start = self.sources.partition_point(|source| source.at <= range.start);
        let end = self.sources.partition_point(|source| source.at < range.end);
        (place(start, range.start), place(end.max(start), range.end))
    }

    fn add_line(&mut self, index: usize, line: Line<'_>, mut from: usize, loose: bool) {
        let text = line.text();
        let passed = line.seams().partition_point(|seam| seam.offset() < from);
        for seam in &line.seams()[passed..] {
            let slack = match seam.kind() {
                _ if loose || seam.disputed => Slack::Any,
                SeamKind::Ambiguous | SeamKind::Guessed => Slack::OneSpace,
                SeamKind::Exact | SeamKind::Padded => continue,
            };
            self.add_text(index, from, &text[from..seam.offset()]);
            self.open_gap(slack);
            from = seam.offset();
        }
        self.add_text(index, from, &text[from..]);
    }

    fn add_text(&mut self, line: usize, offset: usize, text: &str) {
        let indent = text.len() - text.trim_start().len();
        let dropped = if self.pending == Some(Slack::Any) { indent } else { 0 };
        let at = self.text.len();
        self.sources.push(Source { at, line, offset: offset + dropped });
        self.text.push_str(&text[dropped..]);
        if indent < text.len() {
            self.gaps.extend(self.pending.take().map(|slack| (at + indent - dropped, slack)));
        }
    }

    fn open_gap(&mut self, slack: Slack) {
        self.pending = self.pending.max(Some(slack));
        if slack == Slack::Any {
            let len = self.text.trim_end().len();
            self.text.truncate(len);
            self.fresh = self.fresh.min(len);
            self.sources.truncate(self.sources.partition_point(|source| source.at <= len));
        }
    }
}

/// The line, and the offset in it, from which `lines` have a weight of `reach`.
fn start_of_reach(lines: &[Line<'_>], mut reach: usize) -> (usize, usize) {
    for (index, line) in lines.iter().enumerate().rev() {
        for (offset, c) in line.text().char_indices().rev() {
            if !c.is_whitespace() {
                reach = reach.saturating_sub(c.len_utf8());
                if reach == 0 {
                    return (index, offset);
                }
            }
        }
    }
    (0, 0)
}
