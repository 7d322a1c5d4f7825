//! How many cells text fills.

mod tmux;

#[cfg(feature = "graphemes")]
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthChar;
#[cfg(feature = "graphemes")]
use unicode_width::UnicodeWidthStr;

use ttysieve_core::named;

/// Columns from one tab stop to the next.
pub(crate) const TAB: usize = 8;

/// The zero-width joiner, which makes one emoji of two.
pub(crate) const JOINER: char = '\u{200d}';
/// The variation selector that asks for the wide form of a symbol.
const EMOJI_STYLE: char = '\u{fe0f}';

named! {
    /// How a terminal turns text into cells. The rules differ on emoji sequences,
    /// the soft hyphen, and some vowels and signs of South Asian scripts.
    ///
    /// The tmux rules were measured on tmux 3.3a and 3.6a with glibc 2.36, for every character of
    /// Unicode 14 below U+20100. Newer ones have the widths of `unicode-width`. The rule does not
    /// copy 3.6a where that puts neighbouring flags into one cell, or a skin tone into the emoji
    /// after it. The byte filter does not widen an emoji in the last column.
    #[derive(Default)]
    WidthRule {
        /// Each code point has its own width, as in alacritty and xterm.js.
        #[default]
        CodePoint = "code_point",
        /// A grapheme cluster is measured whole.
        Grapheme = "grapheme" if (feature = "graphemes"),
        /// As in tmux 3.6. Spacing vowels and the soft hyphen take a cell. Joined
        /// emoji, most with a skin tone, and a symbol followed by U+FE0F take two.
        Tmux = "tmux" as 2,
        /// As in tmux 3.3. It differs from [`Tmux`](Self::Tmux) in that
        /// U+FE0F widens nothing, and a skin tone takes two cells of its own.
        OldTmux = "old_tmux",
    }
}

impl WidthRule {
    /// The rule for the tmux that gives its version as `3.3a`, `tmux 3.6` or
    /// `next-3.7`. A version that cannot be read counts as the newest. From 3.4 on it is
    /// [`Tmux`](Self::Tmux), though 3.4 and 3.5 put a skin tone on more emoji and cut long
    /// sequences sooner.
    pub fn of_tmux(version: &str) -> Self {
        let mut numbers = version.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse::<u32>);
        match (numbers.next(), numbers.next()) {
            (Some(major), Some(minor)) if (major, minor) < (3, 4) => Self::OldTmux,
            _ => Self::Tmux,
        }
    }

    /// The cells that one code point fills when it stands alone: 0, 1 or 2.
    #[inline]
    pub fn cells_of(self, c: char) -> usize {
        let measured = match self {
            Self::Tmux => tmux::new_cells_of(c),
            Self::OldTmux => tmux::old_cells_of(c),
            _ => None,
        };
        measured.unwrap_or_else(|| c.width().unwrap_or(0).min(2))
    }

    /// False if `c`, written after `before`, is sure to fill its own width.
    #[inline]
    pub fn may_join(self, before: char, c: char) -> bool {
        self != Self::CodePoint
            && (before == JOINER || is_skin_tone(c) || matches!(c, '\u{fe00}'..=EMOJI_STYLE))
    }

    /// The width of `cell`, which fills `width`, if `c` becomes part of it.
    pub fn joined_width(self, cell: &str, width: usize, c: char) -> Option<usize> {
        match self {
            Self::CodePoint => None,
            #[cfg(feature = "graphemes")]
            Self::Grapheme => {
                // Room for the most that the byte filter keeps in a cell, and one more.
                let mut bytes = [0; 4 * (crate::Unwrapper::MAX_MARKS_PER_CELL + 2)];
                let (start, rest) = bytes.split_at_mut_checked(cell.len())?;
                start.copy_from_slice(cell.as_bytes());
                let len = cell.len() + c.encode_utf8(rest.get_mut(..4)?).len();
                let joined = core::str::from_utf8(&bytes[..len]).ok()?;
                let is_one = joined.graphemes(true).nth(1).is_none();
                Some(joined.width()).filter(|width| is_one && matches!(width, 1 | 2))
            }
            Self::Tmux => tmux::joined_width(cell, width, c),
            Self::OldTmux => tmux::follows_joiner(cell, c).then_some(width),
        }
    }

    /// The first unit of `text` that this rule measures by itself, and its cells.
    fn first_unit(self, text: &str) -> Option<(&str, usize)> {
        #[cfg(feature = "graphemes")]
        if self == Self::Grapheme {
            let unit = text.graphemes(true).next()?;
            return Some((unit, if unit.starts_with(char::is_control) { 0 } else { unit.width() }));
        }
        let mut chars = text.chars();
        let mut before = chars.next()?;
        let (mut len, mut width) = (before.len_utf8(), self.cells_of(before));
        if width == 0 {
            return Some((&text[..len], 0));
        }
        for c in chars {
            let joined =
                self.may_join(before, c).then(|| self.joined_width(&text[..len], width, c));
            match joined.flatten() {
                Some(joined) => width = joined,
                None if c != '\t' && self.cells_of(c) == 0 => {}
                None => break,
            }
            (len, before) = (len + c.len_utf8(), c);
        }
        Some((&text[..len], width))
    }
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
            return col + text.chars().map(|c| WidthRule::CodePoint.cells_of(c)).sum::<usize>();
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
            (offset, reached) = (offset + unit.0.len(), next);
        }
        offset
    }

    /// Whether `text` starts with something that needs two cells.
    #[inline]
    pub(crate) fn starts_wide(self, text: &str) -> bool {
        // A keycap is a digit followed by marks, so one ASCII byte proves nothing.
        !text.bytes().take(2).all(|byte| byte.is_ascii())
            && self.rule.first_unit(text).is_some_and(|(_, cells)| cells > 1)
    }

    fn units(self, mut text: &str) -> impl Iterator<Item = (&str, usize)> {
        core::iter::from_fn(move || {
            self.rule.first_unit(text).inspect(|(unit, _)| text = &text[unit.len()..])
        })
    }

    fn step(self, col: usize, (unit, cells): (&str, usize)) -> usize {
        match unit {
            "\t" => next_tab_stop(col, self.cols.into()).max(col),
            _ => col + cells,
        }
    }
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
    for block in bytes.chunks_exact(16) {
        highest = core::array::from_fn(|lane| highest[lane].max(rank(block[lane])));
    }
    is_printable(&highest.into_iter().fold(0, u8::max))
}

fn is_skin_tone(c: char) -> bool {
    matches!(c, '\u{1f3fb}'..='\u{1f3ff}')
}

/// The cells of the code points in `text`, unless terminals disagree on them.
pub(crate) fn undisputed_width(text: &str) -> Option<usize> {
    text.chars().try_fold(0, |cells, c| match c {
        ' '..='~' => Some(cells + 1),
        JOINER | EMOJI_STYLE => None,
        _ if is_skin_tone(c) || tmux::new_cells_of(c).or(tmux::old_cells_of(c)).is_some() => None,
        _ => Some(cells + WidthRule::CodePoint.cells_of(c)),
    })
}
