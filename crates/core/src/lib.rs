//! The shape that every ttysieve filter shares, and adapters that fit any of
//! them into an I/O loop.
//!
//! The filter crates re-export all of this. Depend on this crate only to write
//! code for any [`Filter`], or a filter of your own. This is a whole loop for
//! any of them:
//!
//! ```
//! use std::io::{self, Write};
//! use std::sync::mpsc::{Receiver, RecvTimeoutError};
//! use std::time::{Duration, Instant};
//! use ttysieve_core::Filter;
//!
//! fn relay(mut filter: impl Filter, reads: Receiver<Vec<u8>>, mut out: impl Write) -> io::Result<()> {
//!     let start = Instant::now();
//!     loop {
//!         let patience = filter.deadline().unwrap_or(Duration::MAX).saturating_sub(start.elapsed());
//!         match reads.recv_timeout(patience) {
//!             Ok(chunk) => {
//!                 let (mut input, now) = (&chunk[..], start.elapsed());
//!                 while let Some(piece) = filter.next(&mut input, now) {
//!                     out.write_all(piece.output())?;
//!                 }
//!             }
//!             Err(RecvTimeoutError::Timeout) => {
//!                 while let Some(piece) = filter.expire(start.elapsed()) {
//!                     out.write_all(piece.output())?;
//!                 }
//!             }
//!             Err(RecvTimeoutError::Disconnected) => break,
//!         }
//!         out.flush()?;
//!     }
//!     while let Some(piece) = filter.finish() {
//!         out.write_all(piece.output())?;
//!     }
//!     out.flush()
//! }
//! # let (send, reads) = std::sync::mpsc::channel();
//! # send.send(b"a\x1b[0nb".to_vec()).unwrap();
//! # drop(send);
//! # let mut out = Vec::new();
//! # relay(ttysieve_reply_filter::ReplyFilter::new(), reads, &mut out).unwrap();
//! # assert_eq!(out, b"ab");
//! ```
//!
//! [`Filter`] states the streaming contract.
//!
//! # Features
//!
//! | Feature | Adds to [`adapter`] |
//! |---|---|
//! | `std` (default) | `Reader` and `Writer` for `std::io`, `Chain` to join two filters, and `AnyFilter` to choose one at run time |
//! | `tokio` | `AsyncReader`, a tokio `AsyncRead` that owns the deadline timer |
//! | `bytes` | `BytesFilter`, which takes and gives `Bytes`; needs an allocator |
//!
//! With none of them the crate needs no allocator.

#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "std")]
extern crate std;

pub mod adapter;
mod filter;
mod named;
mod piece;

pub use filter::{Filter, Label, PieceOf};
pub use named::UnknownName;
pub use piece::{Origin, Part, Piece};

/// Compiles and runs the Rust in the repository's manual.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/limits.md")]
#[doc = include_str!("../../../docs/linking.md")]
struct Manual;
