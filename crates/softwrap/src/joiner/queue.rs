//! The joiner as the last stage of a filter, where finished lines pile up until
//! they have been given out as pieces.

use super::{Joiner, Lines};
use crate::kind::{LinePiece, line_piece};
use crate::{End, Line, Row, Wrap};

impl Joiner {
    /// Like `push`, but it keeps the lines already finished.
    #[inline]
    pub(crate) fn enqueue(&mut self, row: Row<'_>, reliable: bool) {
        match self.crop.clone() {
            None => self.append(row, self.end_of(row), reliable),
            Some(cols) => self.append(self.cropped(row, cols), self.end_of(row), reliable),
        }
    }

    /// Adds the last row of a line, which nothing may join.
    pub(crate) fn enqueue_last(&mut self, text: &str, end: End, reliable: bool) {
        self.append(Row::exact(text, Wrap::Ends), Some(end), reliable);
    }

    /// Finishes the open line, if there is one.
    pub(crate) fn close_open(&mut self) {
        if let Some(edge) = self.edge.take() {
            self.close(if edge.guessed { End::Unknown } else { End::Open }, None);
        }
    }

    /// Finishes the open line, and counts rows from 0 again.
    pub(crate) fn end_screen(&mut self) {
        self.close_open();
        (self.open.start.row, self.open.may_lack_start) = (0, false);
    }

    /// Whether a line of `len` bytes and one row more than `seams` is sure to come out
    /// the same if it skips the joiner.
    #[inline]
    pub(crate) fn would_pass(&self, len: usize, seams: usize) -> bool {
        self.edge.is_none() && self.finished.is_empty() && !self.guessing && len + seams < self.cap
    }

    /// Counts the rows of a line that skipped the joiner.
    #[inline]
    pub(crate) fn pass_line(&mut self, rows: usize) {
        let open = &mut self.open;
        (open.start.row, open.may_lack_start) = (open.start.row.saturating_add(rows), false);
    }

    /// Whether some rows wait for the rest of their line.
    pub(crate) fn is_open(&self) -> bool {
        self.edge.is_some()
    }

    #[inline]
    pub(crate) fn queued(&self) -> usize {
        self.finished.len()
    }

    #[inline]
    pub(crate) fn queued_piece(&self, index: usize) -> Option<LinePiece<'_>> {
        let line = self.finished_line(index)?;
        let text = &self.finished[index].text;
        Some(line_piece(line, &self.text.as_bytes()[text.start..=text.end]))
    }

    pub(crate) fn queued_lines(&self) -> Lines<'_> {
        Lines { alone: None, joiner: self, next: 0 }
    }

    /// Notes the spaces between the text and a cursor in this cell, on the line
    /// that ends in its row.
    pub(crate) fn note_cursor(&mut self, row: usize, col: usize) {
        let ends_there = |line: &Line<'_>| line.rows().end == row.saturating_add(1);
        let found = self.queued_lines().enumerate().filter(|(_, line)| ends_there(line)).last();
        if let Some((index, blanks)) = found.map(|(index, line)| (index, line.blanks_to(col))) {
            self.finished[index].facts.blanks = blanks;
        }
    }

    /// Becomes a copy of `other` without its finished lines, in its own memory.
    pub(crate) fn copy_open(&mut self, other: &Self) {
        self.text.clear();
        self.text.push_str(&other.text[other.text_start..]);
        self.seams.clear();
        self.seams.extend_from_slice(&other.seams[other.seam_start..]);
        self.finished.clear();
        (self.text_start, self.seam_start) = (0, 0);
        (self.cap, self.guessing) = (other.cap, other.guessing);
        (self.open, self.edge) = (other.open, other.edge);
    }
}
