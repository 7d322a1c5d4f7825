//! Checks a stateful byte filter at every split of its input, and makes up
//! terminal traffic to check it with.
//!
//! The filter need not be one of ours. [`check_laws`] checks every [`Law`] on a [`Filter`] or a
//! closure, and shrinks a failure. For what is neither, such as a parser that only builds a
//! state, give [`check_splits`] a function of the chunks:
//!
//! ```
//! let count = |chunks: &[&[u8]]| chunks.iter().map(|chunk| chunk.len()).sum::<usize>();
//! assert_eq!(ttysieve_testkit::check_splits("one\r\n", count), 5);
//! ```
//!
//! [`Driver`] runs a filter on a fake clock.
//!
//! [`Generator`] makes up streams of any size from a seed. What a given seed
//! gives may change between releases.
//!
//! # Features
//!
//! Both are on by default. They make up values of the types [`Key`], [`Reply`],
//! [`Query`], [`AgentEvent`] and [`Traffic`].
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
pub use generate::{AgentEvent, Generator, Key, Query, Reply, StreamKind, Traffic};
pub use laws::{Laws, Subject, check_laws};
pub use legible::Legible;
pub use shrink::shrink;
pub use splits::{SplitFault, check_splits, split_offsets, try_splits};
pub use transcript::{Item, Transcript};
pub use ttysieve_core::{Filter, Label, Origin, Part, Piece, PieceOf};
pub use violation::{Law, Violation};

/// Compiles and runs the Rust in the README and the manual.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../../../docs/checking.md")]
struct Manual;
