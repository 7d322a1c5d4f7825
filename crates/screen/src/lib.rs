//! A terminal's screen that is safe on any stream: feed it, read it, and draw it for a late viewer.
//!
//! ```
//! use ttysieve_screen::{Emulator, Size};
//!
//! let mut early = Emulator::new(Size::new(10, 2)?);
//! early.feed(b"secret\x1b[2J\x1b[Hthe quick \x1b[1mbro");
//!
//! let (mut late, mut picture) = (Emulator::new(early.size()), Vec::new());
//! early.draw(&mut picture);
//! late.feed(&picture);
//! late.feed(b"wn fox");
//! assert_eq!([late.text(0), late.text(1)], ["the quick ", "brown fox"]);
//! assert!(late.wraps(0) && late.cells(1)[8].style.is_bold);
//! # Ok::<(), ttysieve_screen::SizeError>(())
//! ```
//!
//! [`Emulator`] is the whole terminal, and [`Modes`] is its [`State`] without the cells. Neither
//! does any I/O or answers a query.
//!
//! # Features
//!
//! All are on by default.
//!
//! - `std` chooses vector instructions at run time. Without it the crate needs only `alloc`.
//! - `serde` adds `Emulator::snapshot`.
//! - `search` adds `Search` and `Wait`, and needs the other two.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[macro_use(put)]
extern crate ttysieve_scan;

#[cfg(feature = "serde")]
mod details;
mod draw;
mod emulator;
mod grid;
mod modes;
mod notice;
#[cfg(feature = "search")]
mod search;
mod size;
mod state;
mod status;
mod style;
mod terminal;
#[cfg(feature = "search")]
mod wait;

#[cfg(feature = "serde")]
pub use details::StyledCell;
pub use draw::Viewer;
pub use emulator::Emulator;
pub use modes::Modes;
pub use notice::Notice;
#[cfg(feature = "search")]
pub use search::Found;
pub use size::{Size, SizeError};
pub use state::{ColorSlot, Progress, State};
pub use status::{Activity, Status};
pub use style::{Cell, Color, Style, Underline, Zone};
#[cfg(feature = "serde")]
pub use ttysieve_softwrap::Snapshot;
pub use ttysieve_softwrap::{Cursor, Row, WidthRule};
#[cfg(feature = "search")]
pub use ttysieve_softwrap::{Matcher as Search, PatternError};
#[cfg(feature = "search")]
pub use wait::{Look, Outcome, OutputWait, SnapshotWait, Unmet, Wait};

/// The bytes of one sequence or string that are kept: 8 KiB. A longer one does nothing, unless it
/// sets the title.
pub const MAX_SEQUENCE_LEN: usize = ttysieve_scan::decode::MAX_SEQUENCE_LEN;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
