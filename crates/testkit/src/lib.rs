//! Checks a stateful byte filter at every split of its input, and makes up
//! terminal traffic to check it with.
//!
//! The filter need not be one of ours. Give [`check_splits`] a closure that runs
//! it over some chunks:
//!
//! ```
//! use ttysieve_testkit::{Legible, check_splits};
//!
//! // Turns CR LF into LF, remembering a CR from one chunk to the next.
//! let output = check_splits("one\r\ntwo\r", |chunks| {
//!     let (mut out, mut held_cr) = (Vec::new(), false);
//!     for chunk in chunks {
//!         for &byte in *chunk {
//!             out.extend((held_cr && byte != b'\n').then_some(b'\r'));
//!             held_cr = byte == b'\r';
//!             out.extend((!held_cr).then_some(byte));
//!         }
//!     }
//!     out.extend(held_cr.then_some(b'\r'));
//!     Legible(out)
//! });
//! assert_eq!(output.0, b"one\ntwo\r");
//! ```
//!
//! [`check_laws`] goes further: it checks every [`Law`], on a [`Filter`] or a
//! closure, and shrinks a failure. [`Driver`] runs a filter on a fake clock.
//!
//! [`Generator`] makes up streams of any size from a seed. What a given seed
//! gives may change between releases.
//!
//! # Features
//!
//! Both are on by default. They make up values of the types [`Key`], [`Reply`],
//! [`Query`], [`EscapeSequence`], [`AgentEvent`] and [`Traffic`].
//!
//! | Feature | Adds |
//! |---|---|
//! | `proptest` | the `strategy` module |
//! | `arbitrary` | `Arbitrary` for those types and for [`Chunking`] |

#![forbid(unsafe_code)]

mod chunking;
mod driver;
mod generate;
mod laws;
mod legible;
mod report;
mod shrink;
mod splits;
#[cfg(feature = "proptest")]
pub mod strategy;
mod transcript;
mod violation;

pub use chunking::Chunking;
pub use driver::Driver;
pub use generate::{AgentEvent, EscapeSequence, Generator, Key, Query, Reply, StreamKind, Traffic};
pub use laws::{Laws, Subject, check_laws};
pub use legible::Legible;
pub use shrink::shrink;
pub use splits::{SplitFault, check_filter, check_splits, try_splits};
pub use transcript::{Item, Transcript};
pub use ttysieve_core::{Filter, Label, Origin, Part, Piece, PieceOf};
pub use violation::{Law, Violation};

/// Compiles and runs the Rust in the README and the manual.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../../../docs/checking.md")]
struct Manual;
