//! Where a shell means a line to end, though the terminal has wrapped it.

use super::Terminal;
use crate::grid::{Slot, Start};

impl Terminal {
    /// Before a prompt, zsh, fish and others write a mark and then spaces, a row's worth in all,
    /// and come back. If the last output had no newline, that wraps.
    #[inline(always)]
    pub(super) fn notice_padding(&mut self) {
        if self.grid.row(self.cursor.row).ends.start != Start::Fresh && self.ends_in_padding() {
            // Printing must now take the long way, which ends the line.
            (self.padding_end, self.simple_end) = (Some(self.cursor), 0);
        }
    }

    /// Whether the line ends at the cursor, in spaces that would fill half a row.
    fn ends_in_padding(&self) -> bool {
        let (row, cols) = (self.cursor.row, self.cols());
        let end = self.cursor.col + usize::from(self.cursor.waits_to_wrap);
        let spaces_before = |row: usize, end: usize| {
            (0..end).rev().take_while(|&col| self.grid.row(row).get(col).is_space()).count()
        };
        let spaces = match spaces_before(row, end) {
            spaces if spaces == end && row > 0 => spaces + spaces_before(row - 1, cols),
            spaces => spaces,
        };
        spaces >= (cols / 2).max(3)
            && spaces_before(row, cols) >= cols - end
            && self.is_full_width()
            && !self.state.is_on(2004)
    }

    /// What is written or erased at the start of the padded row starts a line.
    pub(super) fn end_padded_line(&mut self) {
        if self.padding_end.take().is_some() {
            self.end_line_above(self.cursor.row);
        }
        self.follow_simple_end();
    }

    /// A line editor has accepted its line. If that shrank, the command's output starts in a row
    /// that the line once wrapped into, and must not join it.
    pub(super) fn end_edited_line(&mut self) {
        let is_blank = self.grid.row(self.cursor.row).written().iter().copied().all(Slot::is_space);
        if self.cursor.col == 0 && is_blank {
            self.end_line_above(self.cursor.row);
        }
    }
}
