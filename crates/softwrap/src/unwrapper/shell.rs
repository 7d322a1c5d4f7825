//! Where a shell means a line to end, though the terminal has wrapped it.

use super::held::Held;
use super::terminal::Terminal;

impl Terminal {
    /// Goes to the start of the row.
    ///
    /// Before a prompt, zsh, fish and others write a mark and then spaces, a row's
    /// worth in all, and come back. If the last output had no newline, that wraps.
    #[inline]
    pub(super) fn carriage_return(&mut self) {
        let held = &self.held;
        if held.row > 0 && held.col > 0 && self.last_printed[0] == b' ' && !self.modes.is_editing {
            self.follows_padding = self.ends_in_padding();
        }
        self.held.col = 0;
    }

    /// Whether the line ends at the cursor, in spaces that would fill half a row.
    fn ends_in_padding(&self) -> bool {
        let Held { row, col, cols, .. } = self.held;
        let held = &self.held;
        if row + 1 < held.rows() || !held.wraps(row - 1) {
            return false;
        }
        let spaces = match held.blanks_at_end(row) {
            blanks if blanks == cols => col + held.blanks_at_end(row - 1),
            blanks => (col + blanks).saturating_sub(cols),
        };
        spaces >= (cols / 2).max(3)
    }

    /// What is written or erased at the start of the padded row starts a line.
    pub(super) fn leave_padding(&mut self) {
        if core::mem::take(&mut self.follows_padding) && self.held.col == 0 {
            self.end_line_above();
        }
    }

    /// A line editor has accepted its line. If that shrank, the command's output
    /// starts in a row that the line once wrapped into, and must not join it.
    pub(super) fn leave_editor(&mut self) {
        let held = &self.held;
        if held.row > 0 && held.col == 0 && held.is_blank(held.row) {
            self.end_line_above();
        }
    }

    fn end_line_above(&mut self) {
        self.held.end_row(self.held.row - 1);
        self.release_lines_above();
    }
}
