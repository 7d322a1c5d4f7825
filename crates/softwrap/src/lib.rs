//! Joins the rows that a terminal wrapped back into the lines that were written.

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod joiner;
mod kind;
mod line;
mod matcher;
mod row;
mod row_filter;
#[cfg(feature = "serde")]
mod snapshot;
mod unwrapper;
mod width;

pub use joiner::{Joiner, Lines};
pub use kind::{Cause, Kind};
pub use line::{End, Line, LineBuf, Position, Seam, SeamKind, Span};
#[cfg(feature = "regex")]
pub use matcher::PatternError;
pub use matcher::{Match, Matcher};
pub use row::{Row, Wrap};
pub use row_filter::RowFilter;
#[cfg(feature = "serde")]
pub use snapshot::{Cursor, Snapshot, SnapshotError};
pub use ttysieve_core::{Filter, Label, Origin, Part, Piece, PieceOf};
pub use unwrapper::Unwrapper;
pub use width::WidthRule;

/// The cap on a line's length, in bytes, unless another is set: 1 MiB.
pub const DEFAULT_LINE_CAP: usize = 1 << 20;

/// The highest cap that can be set: 1 GiB.
pub const MAX_LINE_CAP: usize = 1 << 30;

/// The lowest, which has room for any one character.
const MIN_LINE_CAP: usize = 4;
