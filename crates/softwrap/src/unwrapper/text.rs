//! The held rows as the text that will go out.
//!
//! Most lines are only added to. The commonest edits are as cheap in this form:
//! cutting off the end of the last row, and overwriting ASCII with ASCII there.

use alloc::vec::Vec;
use core::ops::Range;

use ttysieve_scan::{BLOCK, utf8};

use crate::line::{clamp_seams, trimmed_len};
use crate::{Seam, WidthRule};

#[derive(Clone, Debug, Default)]
pub(super) struct HeldText {
    /// UTF-8 up to `len`, and scratch space from there.
    bytes: Vec<u8>,
    pub(super) len: usize,
    pub(super) seams: Vec<Seam>,
    /// The cells that the text fills in its last row.
    pub(super) end_col: usize,
    /// A length of the text, and how many marks the text then ended in.
    counted_marks: (usize, usize),
    /// The seams of the line that was last taken.
    taken_seams: Vec<Seam>,
}

impl HeldText {
    #[inline]
    pub(super) fn clear(&mut self) {
        self.seams.clear();
        (self.len, self.end_col, self.counted_marks) = (0, 0, (0, 0));
    }

    pub(super) fn row(&self, row: usize) -> &[u8] {
        let start = row.checked_sub(1).map_or(0, |above| self.seams[above].offset());
        &self.bytes[start..self.seams.get(row).map_or(self.len, Seam::offset)]
    }

    /// The scratch space after the text.
    #[inline(always)]
    pub(super) fn room(&mut self) -> &mut [u8; 2 * BLOCK] {
        if self.bytes.len().saturating_sub(self.len) < 2 * BLOCK {
            return self.grow();
        }
        self.bytes[self.len..].first_chunk_mut().expect("there is room")
    }

    #[cold]
    fn grow(&mut self) -> &mut [u8; 2 * BLOCK] {
        self.bytes.resize(self.len + 8 * BLOCK, 0);
        self.room()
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
        while self.end_col < col {
            *self.room() = [b' '; 2 * BLOCK];
            let spaces = (2 * BLOCK).min(col - self.end_col);
            (self.len, self.end_col) = (self.len + spaces, self.end_col + spaces);
        }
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
        // Any other character has more bytes than cells.
        let start = self.seams.last().map_or(0, Seam::offset);
        self.bytes[start..self.len].get_mut(cols).filter(|_| self.len - start == self.end_col)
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

    /// Ends the line where it lies, and returns its length. It can be read until
    /// the next write.
    #[inline(always)]
    pub(super) fn take(&mut self) -> usize {
        self.len = trimmed_len(&self.bytes[..self.len]);
        self.room()[0] = b'\n';
        if !self.seams.is_empty() {
            clamp_seams(&mut self.seams, self.len);
            self.taken_seams.clone_from(&self.seams);
        }
        self.len
    }

    /// The line just taken with its newline, or a blank one, and its seams.
    #[inline(always)]
    pub(super) fn taken(&self, len: usize, seams: usize) -> (&[u8], &[Seam]) {
        (if len == 0 { b"\n" } else { &self.bytes[..=len] }, &self.taken_seams[..seams])
    }

    fn chars_back(&self) -> impl Iterator<Item = char> {
        (0..self.len).rev().filter_map(|at| Some(utf8::decode(&self.bytes[at..self.len])?.0))
    }
}
