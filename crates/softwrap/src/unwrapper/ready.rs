//! The notices and finished lines that wait to be given out.
//!
//! These lines go out from where they were written, without the joiner. Several may wait,
//! so that a block with many short lines is classified only once.

use alloc::vec::Vec;

use super::text::HeldText;
use crate::kind::{LinePiece, line_piece};
use crate::line::{Facts, Line, Position, Text, clamp_seams};
use crate::{Cause, End, Kind, Part, Piece, Seam};

/// No more input is taken while this many wait.
const MOST_WAITING: usize = 32;

#[derive(Clone, Debug, Default)]
pub(super) struct Ready {
    entries: Vec<Entry>,
    /// How many of them have gone out.
    given: usize,
    /// The seams of all the lines, one after another.
    seams: Vec<Seam>,
    given_seams: usize,
}

#[derive(Clone, Copy, Debug)]
#[repr(u8)]
enum Entry {
    Notice(Cause),
    Line(Finished),
    /// `count` blank lines from `row` on, of which the first few are `unreliable`.
    Blank {
        row: usize,
        count: usize,
        unreliable: usize,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Finished {
    /// Where [`HeldText::take`] left its text.
    pub(super) start: usize,
    pub(super) len: usize,
    pub(super) seams: u32,
    pub(super) row: usize,
    pub(super) end: End,
    pub(super) may_lack_start: bool,
    pub(super) reliable: bool,
}

impl Ready {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.given == self.entries.len()
    }

    #[inline]
    pub(super) fn is_full(&self) -> bool {
        self.entries.len() >= MOST_WAITING
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.entries.clear();
        self.seams.clear();
        (self.given, self.given_seams) = (0, 0);
    }

    #[inline]
    pub(super) fn push_notice(&mut self, cause: Cause) {
        self.entries.push(Entry::Notice(cause));
    }

    #[inline(always)]
    pub(super) fn push_line(&mut self, line: Finished) {
        self.entries.push(Entry::Line(line));
    }

    /// Keeps the seams of the next line, which is `len` bytes long.
    pub(super) fn push_seams(&mut self, seams: &mut [Seam], len: usize) {
        clamp_seams(seams, len);
        self.seams.extend_from_slice(seams);
    }

    #[inline]
    pub(super) fn push_blank(&mut self, row: usize, count: usize, unreliable: usize) {
        if count > 0 {
            self.entries.push(Entry::Blank { row, count, unreliable });
        }
    }

    /// Gives out the next piece. All else about a line is as in `usual`.
    #[inline(always)]
    pub(super) fn next<'a>(&'a mut self, text: &'a HeldText, usual: &Facts) -> LinePiece<'a> {
        let mut facts = Facts::new(usual.ruler);
        let (output, seams): (&[u8], &[Seam]) = match &mut self.entries[self.given] {
            Entry::Notice(cause) => {
                self.given += 1;
                return Piece::new(Kind::NeedsEmulator(*cause), Part::Whole).with_detail(None);
            }
            Entry::Line(line) => {
                (facts.start, facts.end) = (Position { row: line.row, col: 0 }, line.end);
                (facts.may_lack_start, facts.reliable) = (line.may_lack_start, line.reliable);
                self.given += 1;
                let mut seams = &[][..];
                if line.seams > 0 {
                    seams = &self.seams[self.given_seams..][..line.seams as usize];
                    self.given_seams += seams.len();
                }
                (text.taken(line.start, line.len), seams)
            }
            Entry::Blank { row, count, unreliable } => {
                (facts.start, facts.end) = (Position { row: *row, col: 0 }, End::Newline);
                facts.reliable = *unreliable == 0;
                (*row, *unreliable) = (row.saturating_add(1), unreliable.saturating_sub(1));
                *count -= 1;
                self.given += usize::from(*count == 0);
                (b"\n", &[])
            }
        };
        let text = Text::Unchecked(&output[..output.len() - 1]);
        line_piece(Line { text, seams, facts }, output)
    }
}
