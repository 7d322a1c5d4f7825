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
//! # Features
//!
//! Both are on by default, and either brings the types `Key`, `Reply`,
//! `EscapeSequence` and `AgentEvent`. What is generated from a given seed may
//! change between releases.
//!
//! | Feature | Adds |
//! |---|---|
//! | `proptest` | the `strategy` module |
//! | `arbitrary` | `Arbitrary` for those types and for [`Chunking`] |

#![forbid(unsafe_code)]

mod chunking;
mod driver;
#[cfg(any(feature = "arbitrary", feature = "proptest"))]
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
#[cfg(any(feature = "arbitrary", feature = "proptest"))]
pub use generate::{AgentEvent, EscapeSequence, Key, Reply};
pub use laws::{Laws, Subject, check_laws};
pub use legible::Legible;
pub use splits::{SplitFault, check_filter, check_splits, try_splits};
pub use transcript::{Item, Transcript};
pub use ttysieve_core::{Filter, Label, Origin, Part, Piece, PieceOf};
pub use violation::{Law, Violation};
