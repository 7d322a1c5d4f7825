//! A terminal emulator that is safe on any stream: bytes in, rows and the cursor out.
//!
//! ```
//! use ttysieve_screen::{Emulator, Size};
//!
//! let mut emulator = Emulator::new(Size::new(10, 2)?);
//! emulator.feed(b"the quick \x1b[1mbrown fox");
//! let mut snapshot = emulator.snapshot();
//! assert!(snapshot.lines().eq(["the quick", "brown fox"]));
//! snapshot.unwrap_lines();
//! assert!(snapshot.lines().eq(["the quick brown fox"]));
//! # Ok::<(), ttysieve_screen::SizeError>(())
//! ```
//!
//! The cells and the cursor are alacritty_terminal's. This crate bounds its memory and its time,
//! ends a wrap when the row that it led to is gone, and can [search](Emulator::with_search) all
//! text that is drawn, however soon it is erased. It keeps no styles and does no I/O.

#![forbid(unsafe_code)]

mod emulator;
mod grid;
mod parser;
mod search;
mod searcher;
mod size;
mod terminal;

pub use emulator::Emulator;
pub use search::{Found, Search};
pub use size::{Size, SizeError};
pub use ttysieve_softwrap::{Cursor, PatternError, Row, Snapshot, WidthRule};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
