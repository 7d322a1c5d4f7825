//! Joins the rows that a terminal wrapped back into the lines that were written.
//!
//! ```
//! use std::time::Duration;
//! use ttysieve_softwrap::{Filter, Matcher, Unwrapper};
//!
//! let mut filter = Unwrapper::new(10);
//! let mut matcher = Matcher::literal("abcdefg");
//! let (mut out, mut found) = (Vec::<u8>::new(), None);
//!
//! // bash, echoing a command on a screen of 10 columns: at the margin it sends
//! // a space and a CR.
//! for read in ["$ echo abc \rde", "fg\r\n\x1b[1m$ "] {
//!     let mut input = read.as_bytes();
//!     while let Some(piece) = filter.next(&mut input, Duration::ZERO) {
//!         out.extend(piece.output());
//!         if let Some(line) = piece.detail() {
//!             found = found.or(matcher.push(line));
//!         }
//!     }
//!     // A prompt has no newline, so look at what is held too.
//!     found = found.or_else(|| filter.unfinished().find_map(|line| matcher.find(line)));
//! }
//! while let Some(piece) = filter.finish() {
//!     out.extend(piece.output());
//! }
//!
//! assert_eq!(out, b"$ echo abcdefg\n$\n");
//! assert_eq!(found.unwrap().start().col, 7);
//! ```
//!
//! | You have | Use |
//! |---|---|
//! | Raw terminal output and a width | [`Unwrapper`] |
//! | Rows from an emulator, with or without wrap bits | [`Joiner`] |
//! | Rows as text, as `tmux capture-pane` prints them | [`RowFilter`] |
//! | Snapshot JSON | `Snapshot`, with the feature `serde` |
//! | Lines from any of these, and text to wait for | [`Matcher`] |
//!
//! # The streaming contract
//!
//! [`Unwrapper`] and [`RowFilter`] follow the contract of [`Filter`], as taps:
//! they read a stream, and do not stand in for it.
//!
//! - A piece is a whole logical line, or a notice with no output. Every
//!   chunking gives the same pieces. None has a source.
//! - A line's output is its text and a newline: valid UTF-8 with no escape
//!   sequence in it. The piece's detail is the [`Line`].
//! - A line comes out in the call that ends it, unless a guess has to see the
//!   next. Nothing waits on time, so there is never a deadline and `now` can be
//!   anything. To see the line so far, call `unfinished`.
//! - A line that reaches its cap, [`DEFAULT_LINE_CAP`] unless set, or that is
//!   still open at `finish`, is [`Part::CutOff`]. [`Line::end`] says which.
//! - Memory is bounded, and in steady state nothing is allocated.
//!
//! # Features
//!
//! - `std` (default) chooses vector instructions at run time. Without it the
//!   crate needs only `alloc`.
//! - `serde` adds `Snapshot`.
//! - `regex` adds `Matcher::regex`.
//! - `graphemes` adds `WidthRule::Grapheme`.
//! - `bytes` and `tokio` add the adapters for those crates.

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod cursor;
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

pub use cursor::Cursor;
pub use joiner::{Joiner, Lines};
pub use kind::{Cause, Kind};
pub use line::{End, Line, LineBuf, Position, Seam, SeamKind, Span};
#[cfg(feature = "regex")]
pub use matcher::PatternError;
pub use matcher::{Match, Matcher};
pub use row::{Row, Wrap};
pub use row_filter::RowFilter;
#[cfg(feature = "serde")]
pub use snapshot::{Snapshot, SnapshotError};
pub use ttysieve_core::{Filter, Label, Origin, Part, Piece, PieceOf, UnknownName, adapter};
pub use unwrapper::Unwrapper;
pub use width::WidthRule;

/// The cap on a line's length, in bytes, unless another is set: 1 MiB.
pub const DEFAULT_LINE_CAP: usize = 1 << 20;

/// The highest cap that can be set: 1 GiB.
pub const MAX_LINE_CAP: usize = 1 << 30;

/// The lowest, which has room for any one character.
const MIN_LINE_CAP: usize = 4;

#[cfg(all(doctest, feature = "serde"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../../../docs/softwrap.md")]
struct Manual;
