//! The labels on the pieces of both filters.

use core::fmt;
use core::str::FromStr;

use ttysieve_core::named;

use crate::{End, Label, Line, Origin, Part, Piece, UnknownName};

/// What a piece of an [`Unwrapper`](crate::Unwrapper) or a
/// [`RowFilter`](crate::RowFilter) is.
///
/// `Display` writes its name, and a notice's cause after a colon, as in
/// `needs_emulator:move_above`. `FromStr` reads that back.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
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

impl Kind {
    /// The number of the first notice. Those below it are left for lines.
    const FIRST_NOTICE: u16 = 16;

    /// A number that stays the same in every release: 0 for a line, 1 for an
    /// unreliable one, and 16 plus the [cause's](Cause::number) for a notice.
    pub const fn number(self) -> u16 {
        match self {
            Self::Line => 0,
            Self::UnreliableLine => 1,
            Self::NeedsEmulator(cause) => Self::FIRST_NOTICE + cause.number(),
        }
    }

    /// The kind that has this [number](Self::number).
    pub fn from_number(number: u16) -> Option<Self> {
        match number {
            0 => Some(Self::Line),
            1 => Some(Self::UnreliableLine),
            _ => {
                Cause::from_number(number.checked_sub(Self::FIRST_NOTICE)?).map(Self::NeedsEmulator)
            }
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NeedsEmulator(cause) => f.pad(&[self.name(), cause.name()].join(":")),
            _ => f.pad(self.name()),
        }
    }
}

impl FromStr for Kind {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        match (name, name.strip_prefix("needs_emulator:")) {
            (_, Some(cause)) => cause.parse().map(Self::NeedsEmulator),
            ("line", _) => Ok(Self::Line),
            ("unreliable_line", _) => Ok(Self::UnreliableLine),
            _ => Err(UnknownName(&["line", "unreliable_line", "needs_emulator:CAUSE"])),
        }
    }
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

named! {
    /// What a stream did that only an emulator can follow.
    Cause {
        /// It sent the cursor to a given row, or back to one saved on another line.
        AbsoluteMove = "absolute_move",
        /// It moved the cursor above the line that is held.
        MoveAbove = "move_above",
        /// It set a scroll region.
        ScrollRegion = "scroll_region",
        /// It entered or left the alternate screen.
        AlternateScreen = "alternate_screen",
        /// It cleared, scrolled or reset the screen, or inserted or deleted rows.
        ScreenEdit = "screen_edit",
        /// It used a tab after changing the tab stops.
        TabStops = "tab_stops",
        /// A move, a repeat count or a run of combining marks passed a limit.
        Limit = "limit",
    }
}

pub(crate) type LinePiece<'a> = Piece<'a, Kind, Option<Line<'a>>>;

#[inline]
pub(crate) fn line_piece<'a>(line: Line<'a>, output: &'a [u8]) -> LinePiece<'a> {
    let kind = if line.is_reliable() { Kind::Line } else { Kind::UnreliableLine };
    let part = if matches!(line.end(), End::Cap | End::Open) { Part::CutOff } else { Part::Whole };
    Piece::new(kind, part).with_output(output, Origin::Filter).with_detail(Some(line))
}
