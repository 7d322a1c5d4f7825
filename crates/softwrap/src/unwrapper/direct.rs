//! A finished line that goes out from where it was written, without the joiner,
//! and the blank lines after it.

use super::text::HeldText;
use crate::End;
use crate::kind::{LinePiece, line_piece};
use crate::line::{Facts, Line, Position, Text};

/// Its fields are set and read one by one. Copying a whole [`Facts`] that was just
/// written in parts would stall the processor on every line.
#[derive(Clone, Debug)]
pub(super) struct Direct {
    /// How many lines are still to go out.
    pub(super) lines: usize,
    /// The bytes and seams of the next, as [`HeldText::take`] left them.
    pub(super) len: usize,
    pub(super) seams: usize,
    pub(super) row: usize,
    /// How many of the lines, from the next on, are unreliable.
    pub(super) unreliable: usize,
    pub(super) end: End,
    pub(super) may_lack_start: bool,
}

impl Direct {
    pub(super) const NONE: Self = Self {
        lines: 0,
        len: 0,
        seams: 0,
        row: 0,
        unreliable: 0,
        end: End::Newline,
        may_lack_start: false,
    };

    /// Gives out the next line. All else about it is as in `usual`.
    #[inline(always)]
    pub(super) fn next<'a>(&mut self, text: &'a HeldText, usual: &Facts) -> LinePiece<'a> {
        let (output, seams) = text.taken(self.len, self.seams);
        let facts = Facts {
            start: Position { row: self.row, col: 0 },
            end: self.end,
            may_lack_start: self.may_lack_start,
            reliable: self.unreliable == 0,
            ..Facts::new(usual.ruler)
        };
        self.lines -= 1;
        if self.lines > 0 {
            self.row = self.row.saturating_add(self.seams + 1);
            self.unreliable = self.unreliable.saturating_sub(1);
            (self.len, self.seams, self.may_lack_start) = (0, 0, false);
        }
        let text = Text::Unchecked(&output[..output.len() - 1]);
        line_piece(Line { text, seams, facts }, output)
    }
}
