//! How many cells text fills.

use unicode_width::UnicodeWidthChar;

/// Columns from one tab stop to the next.
pub(crate) const TAB: usize = 8;

/// How a terminal turns text into cells. The rules differ only on emoji
/// sequences and some scripts' clusters.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum WidthRule {
    /// Each code point has its own width, as in alacritty and xterm.js.
    #[default]
    CodePoint,
    /// A grapheme cluster is measured whole, as in tmux 3.6 and later.
    #[cfg(feature = "graphemes")]
    Grapheme,
}

/// A width rule on a screen of some width, which is where tabs stop.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) struct Ruler {
    pub(crate) rule: WidthRule,
    pub(crate) cols: u16,
}

impl Ruler {
    pub(crate) fn new(cols: u16) -> Self {
        Self { rule: WidthRule::CodePoint, cols: cols.max(1) }
    }

    /// The column reached by writing `text` at column `col`.
    pub(crate) fn advance(self, col: usize, text: &str) -> usize {
        if is_plain(text.as_bytes()) {
            return col + text.len();
        }
        if self.rule == WidthRule::CodePoint && !text.contains('\t') {
            return col + text.chars().map(cells_of).sum::<usize>();
        }
        self.units(text).fold(col, |col, unit| self.step(col, unit))
    }

    /// The offset of the first character that starts at column `col` or later.
    pub(crate) fn offset_of(self, text: &str, col: usize) -> usize {
        let (mut offset, mut reached) = (0, 0);
        for unit in self.units(text) {
            let next = self.step(reached, unit);
            if reached >= col && next > reached {
                break;
            }
            (offset, reached) = (offset + unit.len(), next);
        }
        offset
    }

    /// Whether `text` starts with something that needs two cells.
    #[inline]
    pub(crate) fn starts_wide(self, text: &str) -> bool {
        // A keycap is a digit followed by marks, so one ASCII byte proves nothing.
        !text.bytes().take(2).all(|byte| byte.is_ascii())
            && self.units(text).next().is_some_and(|unit| self.cells(unit) > 1)
    }

    /// Cuts `text` into what this rule measures one at a time.
    fn units(self, mut text: &str) -> impl Iterator<Item = &str> {
        core::iter::from_fn(move || {
            let len = match self.rule {
                WidthRule::CodePoint => text.chars().next()?.len_utf8(),
                #[cfg(feature = "graphemes")]
                WidthRule::Grapheme => {
                    unicode_segmentation::UnicodeSegmentation::graphemes(text, true).next()?.len()
                }
            };
            let unit;
            (unit, text) = text.split_at(len);
            Some(unit)
        })
    }

    fn step(self, col: usize, unit: &str) -> usize {
        match unit {
            "\t" => next_tab_stop(col, self.cols.into()).max(col),
            _ => col + self.cells(unit),
        }
    }

    fn cells(self, unit: &str) -> usize {
        match self.rule {
            WidthRule::CodePoint => unit.chars().map(cells_of).sum(),
            #[cfg(feature = "graphemes")]
            WidthRule::Grapheme if unit.starts_with(char::is_control) => 0,
            #[cfg(feature = "graphemes")]
            WidthRule::Grapheme => unicode_width::UnicodeWidthStr::width(unit),
        }
    }
}

/// The cells that one code point fills: 0, 1 or 2.
#[inline]
pub(crate) fn cells_of(c: char) -> usize {
    c.width().unwrap_or(0).min(2)
}

/// Where a tab at `col` leads. It never leaves the row.
#[inline]
pub(crate) fn next_tab_stop(col: usize, cols: usize) -> usize {
    ((col / TAB + 1) * TAB).min(cols - 1)
}

/// Whether each byte is printable ASCII, and so fills one cell.
#[inline]
pub(crate) fn is_plain(bytes: &[u8]) -> bool {
    // Whole blocks, the last overlapping, so that the compiler uses vectors.
    let rank = |byte: u8| byte.wrapping_sub(b' ');
    let is_printable = |&rank: &u8| rank <= b'~' - b' ';
    let Some(last) = bytes.last_chunk::<16>() else {
        return bytes.iter().all(|&byte| is_printable(&rank(byte)));
    };
    let mut highest = last.map(rank);
    for block in bytes.as_chunks::<16>().0 {
        highest = core::array::from_fn(|lane| highest[lane].max(rank(block[lane])));
    }
    is_printable(&highest.into_iter().fold(0, u8::max))
}

/// Whether `text` holds an emoji sequence, whose width terminals disagree on.
pub(crate) fn has_disputed_width(text: &str) -> bool {
    let is_joining = |c| matches!(c, '\u{200d}' | '\u{fe0f}' | '\u{1f3fb}'..='\u{1f3ff}');
    // Only these bytes start such a character.
    memchr::memchr3_iter(0xe2, 0xef, 0xf0, text.as_bytes())
        .any(|at| text[at..].starts_with(is_joining))
}
