//! The held rows as the text that will go out.
//!
//! Most lines are only added to. The commonest edits are as cheap in this form:
//! cutting off the end of the last row, and overwriting ASCII with ASCII there.

use alloc::vec::Vec;
use core::ops::Range;

use ttysieve_scan::{BLOCK, utf8};

use super::block::Window;
use crate::line::trimmed_len;
use crate::{Seam, WidthRule};

/// Once the lines that were taken fill this many bytes, they go out and their room is reused.
const MOST_TAKEN: usize = 2048;

#[derive(Clone, Debug, Default)]
pub(super) struct HeldText {
    /// Lines that were taken, then `len` bytes of UTF-8 from `start` on, then scratch space.
    bytes: Vec<u8>,
    start: usize,
    pub(super) len: usize,
    pub(super) seams: Vec<Seam>,
    /// The cells that the text fills in its last row.
    pub(super) end_col: usize,
    /// A length of the text, and how many marks the text then ended in.
    counted_marks: (usize, usize),
}

impl HeldText {
    #[inline]
    pub(super) fn clear(&mut self) {
        self.seams.clear();
        (self.len, self.end_col, self.counted_marks) = (0, 0, (0, 0));
    }

    pub(super) fn row(&self, row: usize) -> &[u8] {
        let start = row.checked_sub(1).map_or(0, |above| self.seams[above].offset());
        &self.bytes[self.start..][start..self.seams.get(row).map_or(self.len, Seam::offset)]
    }

    /// The scratch space after the text.
    #[inline(always)]
    pub(super) fn room(&mut self) -> &mut Window {
        self.window_at(self.start + self.len)
    }

    /// `at` is in the text or at its end.
    #[inline(always)]
    fn window_at(&mut self, at: usize) -> &mut Window {
        let window = at..at + size_of::<Window>();
        if self.bytes.get(window.clone()).is_none() {
            return self.grow(at);
        }
        self.bytes[window].first_chunk_mut().expect("there is room")
    }

    #[cold]
    fn grow(&mut self, at: usize) -> &mut Window {
        self.bytes.resize(self.start.max(MOST_TAKEN) + self.len + 8 * BLOCK, 0);
        self.window_at(at)
    }

    /// Adds at most a block of text that fills `cells`.
    #[inline]
    pub(super) fn push(&mut self, text: &[u8], cells: usize) {
        match *text {
            [byte] => self.room()[0] = byte,
            // A call to copy one character costs more than the copy.
            [a, b, c] => self.room()[..3].copy_from_slice(&[a, b, c]),
            [a, b] => self.room()[..2].copy_from_slice(&[a, b]),
            _ => self.room()[..text.len()].copy_from_slice(text),
        }
        (self.len, self.end_col) = (self.len + text.len(), self.end_col + cells);
    }

    /// Adds spaces up to column `col`.
    #[inline(always)]
    pub(super) fn pad(&mut self, col: usize) {
        if self.end_col < col {
            let spaces = col - self.end_col;
            match spaces <= size_of::<Window>() {
                true => self.room().fill(b' '),
                false => self.write_spaces(spaces),
            }
            (self.len, self.end_col) = (self.len + spaces, col);
        }
    }

    #[inline(never)]
    fn write_spaces(&mut self, count: usize) {
        let end = self.start + self.len;
        self.bytes.resize(self.bytes.len().max(end + count), 0);
        self.bytes[end..][..count].fill(b' ');
    }

    /// Adds `mark`, unless the text already ends in `most` of them.
    pub(super) fn push_mark(&mut self, mark: char, most: usize, rule: WidthRule) -> bool {
        if self.counted_marks.0 != self.len {
            let marks = self.chars_back().take_while(|&c| rule.cells_of(c) == 0).count();
            self.counted_marks = (self.len, marks);
        }
        let fits = self.counted_marks.1 < most;
        if fits {
            self.len += mark.encode_utf8(self.room()).len();
            self.counted_marks = (self.len, self.counted_marks.1 + 1);
        }
        fits
    }

    /// The bytes of `cols` in the last row, if they have text and the row is ASCII.
    #[inline]
    pub(super) fn ascii_cells(&mut self, cols: Range<usize>) -> Option<&mut [u8]> {
        let end = self.start + self.len;
        self.is_ascii_row().then(|| self.bytes[end - self.end_col..end].get_mut(cols))?
    }

    /// Whether the last row is ASCII. Any other character has more bytes than cells.
    #[inline(always)]
    pub(super) fn is_ascii_row(&self) -> bool {
        self.len - self.seams.last().map_or(0, Seam::offset) == self.end_col
    }

    /// Has `write` put `len` bytes of ASCII at column `col` of a last row that is ASCII. It may
    /// spoil a block after them.
    #[inline(always)]
    pub(super) fn overwrite_ascii(
        &mut self,
        col: usize,
        len: usize,
        write: impl FnOnce(&mut Window),
    ) {
        let overlaid = self.end_col - col;
        let room = self.window_at(self.start + self.len - overlaid);
        if let Some(added) = len.checked_sub(overlaid) {
            write(room);
            (self.len, self.end_col) = (self.len + added, self.end_col + added);
        } else {
            let after: [u8; BLOCK] = *room[len..].first_chunk().expect("a run is a block at most");
            write(room);
            room[len..][..BLOCK].copy_from_slice(&after);
        }
    }

    /// Drops the last row's text from column `col` on, with all of a wide
    /// character that this cuts. It refuses if that could be the one for which
    /// the row above left a spacer.
    #[inline]
    pub(super) fn truncate(&mut self, col: usize, rule: WidthRule) -> bool {
        if let Some(cells) = self.ascii_cells(col..self.end_col) {
            self.len -= cells.len();
            self.end_col = col;
        } else if col < 2 && !self.seams.is_empty() {
            return false;
        }
        while self.end_col > col {
            let Some(c) = self.chars_back().next() else { break };
            self.len -= c.len_utf8();
            self.end_col = self.end_col.saturating_sub(rule.cells_of(c));
        }
        self.counted_marks = (0, 0);
        true
    }

    /// Drops the spaces at the end. [`clear`](Self::clear) or `take` must come next.
    #[inline(always)]
    pub(super) fn trim(&mut self) {
        if self.bytes.get((self.start + self.len).wrapping_sub(1)) == Some(&b' ') {
            self.len = trimmed_len(&self.bytes[self.start..][..self.len]);
        }
    }

    /// Ends the line where it lies, and returns its start and length. Its seams stay
    /// until [`clear`](Self::clear), which must come next.
    #[inline(always)]
    pub(super) fn take(&mut self) -> (usize, usize) {
        let (line, end) = ((self.start, self.len), self.start + self.len);
        match self.bytes.get_mut(end) {
            Some(byte) => *byte = b'\n',
            None => self.grow(end)[0] = b'\n',
        }
        self.start = end + 1;
        line
    }

    /// A line that was taken, with its newline.
    #[inline(always)]
    pub(super) fn taken(&self, start: usize, len: usize) -> &[u8] {
        &self.bytes[start..start + len + 1]
    }

    #[inline(always)]
    pub(super) fn is_full_of_taken(&self) -> bool {
        self.start >= MOST_TAKEN
    }

    /// Lets the room of the lines that were taken be reused.
    #[inline]
    pub(super) fn forget_taken(&mut self) {
        if self.is_full_of_taken() {
            self.bytes.copy_within(self.start..self.start + self.len, 0);
            self.start = 0;
        }
    }

    fn chars_back(&self) -> impl Iterator<Item = char> {
        let text = &self.bytes[self.start..][..self.len];
        (0..text.len()).rev().filter_map(|at| Some(utf8::decode(&text[at..])?.0))
    }
}
