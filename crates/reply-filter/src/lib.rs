//! Tells a terminal's own replies from what a person typed.
//!
//! A terminal answers a program's queries on the channel that carries the keys.
//! [`ReplyFilter`] labels every byte of that channel, and you decide what to
//! drop. This relay forwards everything, and notes what the person did:
//!
//! ```
//! use std::sync::mpsc::{RecvTimeoutError, channel};
//! use std::time::{Duration, Instant};
//! use ttysieve_reply_filter::{Class, Filter, PieceOf, ReplyFilter};
//!
//! let (terminal, reads) = channel::<&[u8]>();
//! terminal.send(b"ls\x1b[17;67R\x1b[?1;2;4c")?;
//! terminal.send(b"\x1b")?;
//! drop(terminal);
//!
//! let (mut program, mut typed) = (Vec::<u8>::new(), Vec::<u8>::new());
//! let mut forward = |piece: PieceOf<'_, ReplyFilter>| {
//!     program.extend(piece.source());
//!     if piece.kind().class() == Class::Person {
//!         typed.extend(piece.source());
//!     }
//! };
//!
//! let mut filter = ReplyFilter::new();
//! let clock = Instant::now();
//! loop {
//!     let wait = filter.deadline().map_or(Duration::MAX, |at| at.saturating_sub(clock.elapsed()));
//!     match reads.recv_timeout(wait) {
//!         Ok(mut read) => {
//!             while let Some(piece) = filter.next(&mut read, clock.elapsed()) {
//!                 forward(piece);
//!             }
//!         }
//!         Err(RecvTimeoutError::Timeout) => {
//!             while let Some(piece) = filter.expire(clock.elapsed()) {
//!                 forward(piece);
//!             }
//!         }
//!         Err(RecvTimeoutError::Disconnected) => break,
//!     }
//! }
//! while let Some(piece) = filter.finish() {
//!     forward(piece);
//! }
//!
//! assert_eq!(program, b"ls\x1b[17;67R\x1b[?1;2;4c\x1b");
//! assert_eq!(typed, b"ls\x1b");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | Type | Reads | Job |
//! |---|---|---|
//! | [`ReplyFilter`] | the terminal's input | Labels each piece with a [`Kind`] |
//! | [`QueryScanner`] | the program's output | Tells the filter what was asked, and removes queries from history |
//! | [`Coalescer`] | the filter's labels | Yields one [`InputRecord`] per burst of typing |
//!
//! # Features
//!
//! The crate never allocates, and without `std` it needs no allocator.
//!
//! - `std` (default): the vector width is chosen at run time, and the
//!   adapters for `std::io` are there.
//! - `bytes`, `tokio`: the adapters for those crates.
//! - `serde`: [`InputRecord`] can be stored.

#![no_std]
#![forbid(unsafe_code)]

mod automaton;
mod carry;
#[doc(hidden)]
pub mod catalogue;
mod coalescer;
mod filter;
mod kind;
mod kinds;
mod parameters;
mod queries;

use core::time::Duration;

use ttysieve_scan::{BEL, CAN, ESC, SHORT};

pub use coalescer::{Coalescer, InputRecord};
pub use filter::{CursorReport, Detail, ReplyFilter};
pub use kind::{Class, Kind};
pub use parameters::Parameters;
pub use queries::{QueryKind, QueryScanner};
pub use ttysieve_core::{Filter, Label, Origin, Part, Piece, PieceOf, UnknownName, adapter};

/// A [`ReplyFilter`] judges a sequence by at most this many bytes.
pub const MAX_CARRY: usize = 32;

/// The longest query that a [`QueryScanner`] finds. One that asks for all 256
/// palette colours fits.
pub const MAX_QUERY_LEN: usize = 2048;

/// How long Esc waits to see whether it starts a reply.
pub const DEFAULT_SHORT_DEADLINE: Duration = Duration::from_millis(50);

/// The silence that ends an unfinished sequence, a paste or a burst of input.
pub const DEFAULT_LONG_DEADLINE: Duration = Duration::from_secs(1);

/// How long an unanswered query stays open.
pub const DEFAULT_QUERY_TIMEOUT: Duration = Duration::from_secs(2);

/// Input that never pauses yields a record after this many windows.
pub const DEFAULT_WINDOWS_PER_RECORD: u32 = 5;

const ENQ: u8 = 0x05;
/// The 8-bit string terminator.
const ST: u8 = 0x9c;
/// The first byte of a C1 control in UTF-8.
const C1_LEAD: u8 = 0xc2;

/// Splits the first `len` bytes off `input`.
#[inline]
fn take<'i>(input: &mut &'i [u8], len: usize) -> &'i [u8] {
    let (front, rest) = input.split_at(len);
    *input = rest;
    front
}

/// How many of `bytes` come before the first ESC.
#[inline(always)]
fn before_escape(bytes: &[u8]) -> usize {
    match bytes.len() {
        // A keystroke is over before a call to memchr has begun.
        ..SHORT => bytes.iter().take_while(|&&byte| byte != ESC).count(),
        len => memchr::memchr(ESC, bytes).unwrap_or(len),
    }
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../../../docs/reply-filter.md")]
struct Manual;
