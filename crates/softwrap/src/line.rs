//! A logical line, and the way from its text back to the screen.

use alloc::borrow::ToOwned;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use ttysieve_core::named;

use crate::width::Ruler;

named! {
    /// How sure a join between two rows is.
    SeamKind {
        /// Nothing was missing between the rows.
        Exact = "exact",
        /// Trimmed spaces were put back.
        Padded = "padded",
        /// The rows cannot tell how many spaces belong here. Either a wide
        /// character follows a short row, whose last cell is taken for a spacer but
        /// may have been a space, or the row holds text, such as an emoji
        /// sequence, whose width terminals disagree on.
        Ambiguous = "ambiguous",
        /// No wrap was reported. The rows were joined because the first was full.
        Guessed = "guessed",
    }
}

/// The place in a line where one row ends and the next starts.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Seam {
    pub(crate) offset: u32,
    pub(crate) kind: SeamKind,
    /// The padding may be too long, as well as too short.
    pub(crate) disputed: bool,
}

impl Seam {
    #[inline]
    pub(crate) const fn new(offset: usize, kind: SeamKind) -> Self {
        // `MAX_LINE_CAP` keeps offsets within 32 bits.
        Self { offset: offset as u32, kind, disputed: false }
    }

    /// The byte offset in the line's text at which the next row starts.
    #[inline]
    pub const fn offset(&self) -> usize {
        self.offset as usize
    }

    /// How sure the join is.
    #[inline]
    pub const fn kind(&self) -> SeamKind {
        self.kind
    }
}

named! {
    /// Why a line stops where it does.
    End {
        /// It really ends here.
        Newline = "newline",
        /// Nobody said whether its last row wraps.
        Unknown = "unknown",
        /// It reached the cap on a line's length. The next line is its rest.
        Cap = "cap",
        /// It has not ended: no newline has come, or its last row continues.
        Open = "open",
    }
}

/// A cell. Rows count from the first row of the stream or snapshot, and both
/// numbers from 0.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Position {
    /// The row.
    pub row: usize,
    /// The column.
    pub col: usize,
}

/// Some neighbouring cells of one row.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Span {
    /// The row.
    pub row: usize,
    /// The columns.
    pub cols: Range<usize>,
}

/// All that is known of a line besides its text and seams.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) struct Facts {
    pub(crate) start: Position,
    /// Where its later rows start, which is past 0 in a cropped screen.
    pub(crate) left: u16,
    pub(crate) ruler: Ruler,
    pub(crate) end: End,
    /// How many spaces followed the text, where that is known.
    pub(crate) blanks: Option<u16>,
    pub(crate) may_lack_start: bool,
    pub(crate) reliable: bool,
}

impl Facts {
    pub(crate) fn new(ruler: Ruler) -> Self {
        Self {
            start: Position::default(),
            left: 0,
            ruler,
            end: End::Open,
            blanks: None,
            may_lack_start: false,
            reliable: true,
        }
    }
}

/// Text that is valid UTF-8 either way. Most readers of the byte filter only
/// copy its bytes, so proving that waits until someone asks for a `str`.
#[derive(Clone, Copy)]
pub(crate) enum Text<'a> {
    Checked(&'a str),
    Unchecked(&'a [u8]),
}

/// A line as it was written, however many rows it filled.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub(crate) text: Text<'a>,
    pub(crate) seams: &'a [Seam],
    pub(crate) facts: Facts,
}

impl<'a> Line<'a> {
    /// The text, with no newline. Spaces at the end of a line are dropped, as a
    /// screen does not show them.
    #[inline]
    pub fn text(&self) -> &'a str {
        match self.text {
            Text::Checked(text) => text,
            Text::Unchecked(bytes) => core::str::from_utf8(bytes).unwrap_or_default(),
        }
    }

    /// How many spaces followed the text, where that is known: those up to the
    /// cursor after a prompt, or those that ended an exact row.
    #[inline]
    pub fn trailing_spaces(&self) -> Option<usize> {
        self.facts.blanks.map(usize::from)
    }

    /// The joins between its rows, in order.
    #[inline]
    pub const fn seams(&self) -> &'a [Seam] {
        self.seams
    }

    /// The rows that it fills.
    #[inline]
    pub const fn rows(&self) -> Range<usize> {
        let first = self.facts.start.row;
        first..first.saturating_add(self.seams.len() + 1)
    }

    /// Why it stops where it does.
    #[inline]
    pub const fn end(&self) -> End {
        self.facts.end
    }

    /// Whether its start may be missing: it follows a gap in the stream, a
    /// break at the cap, or rows that a snapshot's window dropped.
    #[inline]
    pub const fn may_lack_start(&self) -> bool {
        self.facts.may_lack_start
    }

    /// False if the byte filter met something that only an emulator can
    /// follow, so that a terminal may show this line otherwise.
    #[inline]
    pub const fn is_reliable(&self) -> bool {
        self.facts.reliable
    }

    /// The cell of the character at byte `offset` of the text. An offset past
    /// the end gives the cell after the last.
    pub fn position(&self, offset: usize) -> Position {
        let text = self.text();
        let offset = floor_boundary(text, offset);
        let index = self.seams.partition_point(|seam| seam.offset() <= offset);
        self.position_in_row(text, index, offset)
    }

    /// The cells that a byte range of the text fills, one span for each row.
    pub fn spans(&self, range: Range<usize>) -> impl Iterator<Item = Span> + use<'a> {
        let (line, text) = (*self, self.text());
        let (from, to) = (floor_boundary(text, range.start), floor_boundary(text, range.end));
        (0..=line.seams.len()).filter_map(move |index| {
            let row = line.row_range(index, text.len());
            let (from, to) = (from.max(row.start), to.min(row.end));
            (from < to).then(|| {
                let first = line.position_in_row(text, index, from);
                Span { row: first.row, cols: first.col..line.position_in_row(text, index, to).col }
            })
        })
    }

    /// A copy that borrows nothing.
    pub fn to_buf(&self) -> LineBuf {
        LineBuf { text: self.text().into(), seams: self.seams.into(), facts: self.facts }
    }

    /// A copy, in the memory of `spare` if there is one.
    pub(crate) fn to_buf_in(self, spare: Option<LineBuf>) -> LineBuf {
        let Some(mut copy) = spare else { return self.to_buf() };
        self.text().clone_into(&mut copy.text);
        self.seams.clone_into(&mut copy.seams);
        LineBuf { facts: self.facts, ..copy }
    }

    /// The spaces between its text and a cursor at `col` of its last row.
    pub(crate) fn blanks_to(&self, col: usize) -> Option<u16> {
        let blanks = col.checked_sub(self.position(usize::MAX).col)?;
        u16::try_from(blanks).ok().filter(|&blanks| blanks > 0)
    }

    /// The bytes of its row number `index`, in a text of `len` bytes.
    pub(crate) fn row_range(&self, index: usize, len: usize) -> Range<usize> {
        let start = index.checked_sub(1).map_or(0, |before| self.seams[before].offset());
        start..self.seams.get(index).map_or(len, Seam::offset)
    }

    pub(crate) fn position_in_row(&self, text: &str, index: usize, offset: usize) -> Position {
        let Facts { start, left, ruler, .. } = self.facts;
        let before = &text[self.row_range(index, text.len()).start..offset];
        let col = ruler.advance(if index == 0 { start.col } else { left.into() }, before);
        Position { row: start.row.saturating_add(index), col }
    }
}

impl PartialEq for Line<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.text(), self.seams, self.facts) == (other.text(), other.seams, other.facts)
    }
}

impl Eq for Line<'_> {}

impl fmt::Debug for Line<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Line")
            .field("text", &self.text())
            .field("start", &self.facts.start)
            .field("seams", &self.seams)
            .field("end", &self.facts.end)
            .field("trailing_spaces", &self.facts.blanks)
            .field("may_lack_start", &self.facts.may_lack_start)
            .field("reliable", &self.facts.reliable)
            .finish()
    }
}

/// A [`Line`] that owns its text.
#[derive(Clone, Eq, PartialEq)]
pub struct LineBuf {
    pub(crate) text: String,
    pub(crate) seams: Vec<Seam>,
    pub(crate) facts: Facts,
}

impl LineBuf {
    /// Borrows it, for all that a [`Line`] can tell.
    pub fn as_line(&self) -> Line<'_> {
        Line { text: Text::Checked(&self.text), seams: &self.seams, facts: self.facts }
    }

    /// The text, with no newline.
    pub fn text(&self) -> &str {
        &self.text
    }
}

impl fmt::Debug for LineBuf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_line().fmt(f)
    }
}

/// The last character boundary of `text` at or before `offset`.
pub(crate) fn floor_boundary(text: &str, offset: usize) -> usize {
    (0..=offset.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0)
}

/// The length of `bytes` without the spaces at its end.
#[inline]
pub(crate) fn trimmed_len(mut bytes: &[u8]) -> usize {
    // Reading a word that was just written in parts is slow, so try one byte first.
    if bytes.last() != Some(&b' ') {
        return bytes.len();
    }
    while let Some((rest, &word)) = bytes.split_last_chunk() {
        match u64::from_le_bytes(word) ^ u64::from_le_bytes([b' '; 8]) {
            0 => bytes = rest,
            shown => return bytes.len() - shown.leading_zeros() as usize / 8,
        }
    }
    bytes.iter().rposition(|&byte| byte != b' ').map_or(0, |last| last + 1)
}

/// Moves seams that lay among dropped trailing spaces to the text's new end.
#[inline]
pub(crate) fn clamp_seams(seams: &mut [Seam], len: usize) {
    for seam in seams.iter_mut().rev().take_while(|seam| seam.offset() > len) {
        seam.offset = len as u32;
    }
}
