//! Gives one spelling to text that a person sees as the same.
//!
//! Patterns and lines are both put in Unicode's composed form, with a plain space or hyphen for each
//! that looks the same, and without the characters that draw nothing.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use core::iter::once;

use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use crate::line::Text;
use crate::{Line, Seam};

fn plain(c: char) -> char {
    match c {
        '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' => ' ',
        '\u{2010}' | '\u{2011}' => '-',
        _ => c,
    }
}

/// Spaces of no width, marks of direction, and the selectors of an emoji's look.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{200b}' | '\u{2060}' | '\u{feff}' | '\u{fe0e}' | '\u{fe0f}')
        || matches!(c, '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn is_folded(text: &str) -> bool {
    text.is_ascii()
        || !text.contains(|c| plain(c) != c || is_invisible(c))
            && is_nfc_quick(text.chars()) == IsNormalized::Yes
}

fn folded_chars(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|&c| !is_invisible(c)).map(plain).nfc()
}

/// A literal of which nothing would be left stays as it is, or it would match anywhere.
pub(super) fn fold(text: &str) -> Cow<'_, str> {
    let stays = is_folded(text) || text.chars().all(is_invisible);
    if stays { text.into() } else { folded_chars(text).collect() }
}

/// A regex stays as it is if folding could change its syntax: a repeat would pass to another
/// character, or a hyphen make a range.
#[cfg(feature = "regex")]
pub(super) fn fold_regex(pattern: &str) -> Cow<'_, str> {
    let is_dropped = |c: char| is_invisible(c) || canonical_combining_class(c) != 0;
    let mut repeated = pattern
        .split_inclusive(['?', '*', '+', '{'])
        .filter_map(|part| part.strip_suffix(['?', '*', '+', '{']));
    let may_make_range = pattern.contains('[') && pattern.contains(['\u{2010}', '\u{2011}']);
    let stays = may_make_range || repeated.any(|part| part.ends_with(is_dropped));
    if stays { pattern.into() } else { fold(pattern) }
}

/// A line in that spelling, and the way back to the line as it was written.
pub(super) struct Folded<'a> {
    pub(super) written: Line<'a>,
    changed: Option<Changed>,
}

struct Changed {
    text: String,
    seams: Vec<Seam>,
    /// Where each character starts with its marks, in `text` and as written, and then both ends.
    starts: Vec<(usize, usize)>,
}

impl<'a> Folded<'a> {
    #[inline]
    pub(super) fn new(written: Line<'a>) -> Self {
        Self { written, changed: (!is_folded(written.text())).then(|| Changed::new(written)) }
    }

    /// Leaves the line as it was written.
    pub(super) fn unchanged(written: Line<'a>) -> Self {
        Self { written, changed: None }
    }

    pub(super) fn is_changed(&self) -> bool {
        self.changed.is_some()
    }

    #[inline]
    pub(super) fn line(&self) -> Line<'_> {
        let Some(Changed { text, seams, .. }) = &self.changed else { return self.written };
        Line { text: Text::Checked(text), seams, ..self.written }
    }

    /// The place in the written line for `offset` in the folded one, or the next such place.
    pub(super) fn written_offset(&self, offset: usize) -> usize {
        let len = self.written.text().len();
        let Some(Changed { starts, .. }) = &self.changed else { return offset.min(len) };
        starts.get(starts.partition_point(|start| start.0 < offset)).map_or(len, |start| start.1)
    }
}

impl Changed {
    fn new(line: Line<'_>) -> Self {
        // Nothing composes with, or moves past, what stands before such a character.
        let stands_alone = |c: char| {
            !is_invisible(c)
                && canonical_combining_class(c) == 0
                && is_nfc_quick(once(plain(c))) == IsNormalized::Yes
        };
        let written = line.text();
        let ends = written.char_indices().filter(|&(_, c)| stands_alone(c)).map(|(at, _)| at);
        let (mut text, mut starts, mut from) = (String::new(), Vec::from([(0, 0)]), 0);
        for end in ends.chain([written.len()]) {
            text.extend(folded_chars(&written[from..end]));
            starts.push((text.len(), end));
            from = end;
        }
        let moved = |seam: &Seam| {
            let (offset, _) = starts[starts.partition_point(|start| start.1 < seam.offset())];
            Seam { offset: offset as u32, ..*seam }
        };
        Self { seams: line.seams().iter().map(moved).collect(), text, starts }
    }
}
