//! The labels on the pieces of both filters.

use crate::{End, Label, Line, Origin, Part, Piece};

/// What a piece of an [`Unwrapper`](crate::Unwrapper) or a
/// [`RowFilter`](crate::RowFilter) is.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Kind {
    /// A logical line. The output is its text and a newline.
    Line,
    /// A logical line that a terminal may show otherwise.
    UnreliableLine,
    /// The stream did something that only an emulator can follow. There is no
    /// output, and the lines affected come out as unreliable.
    NeedsEmulator(Cause),
}

impl Label for Kind {
    fn name(&self) -> &'static str {
        match self {
            Self::Line => "line",
            Self::UnreliableLine => "unreliable_line",
            Self::NeedsEmulator(_) => "needs_emulator",
        }
    }
}

/// What a stream did that only an emulator can follow.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Cause {
    /// It sent the cursor to a given row, or back to one saved on another line.
    AbsoluteMove,
    /// It moved the cursor above the line that is held.
    MoveAbove,
    /// It set a scroll region.
    ScrollRegion,
    /// It entered or left the alternate screen.
    AlternateScreen,
    /// It cleared, scrolled or reset the screen, or inserted or deleted rows.
    ScreenEdit,
    /// It used a tab after changing the tab stops.
    TabStops,
    /// A move, a repeat count or a run of combining marks passed a limit.
    Limit,
}

impl Cause {
    pub(crate) const ALL: [Self; 7] = [
        Self::AbsoluteMove,
        Self::MoveAbove,
        Self::ScrollRegion,
        Self::AlternateScreen,
        Self::ScreenEdit,
        Self::TabStops,
        Self::Limit,
    ];

    /// A `snake_case` name for logs and JSON.
    pub const fn name(self) -> &'static str {
        match self {
            Self::AbsoluteMove => "absolute_move",
            Self::MoveAbove => "move_above",
            Self::ScrollRegion => "scroll_region",
            Self::AlternateScreen => "alternate_screen",
            Self::ScreenEdit => "screen_edit",
            Self::TabStops => "tab_stops",
            Self::Limit => "limit",
        }
    }
}

pub(crate) type LinePiece<'a> = Piece<'a, Kind, Option<Line<'a>>>;

#[inline]
pub(crate) fn line_piece<'a>(line: Line<'a>, output: &'a [u8]) -> LinePiece<'a> {
    let kind = if line.is_reliable() { Kind::Line } else { Kind::UnreliableLine };
    let part = if matches!(line.end(), End::Cap | End::Open) { Part::CutOff } else { Part::Whole };
    Piece::new(kind, part).with_output(output, Origin::Filter).with_detail(Some(line))
}
