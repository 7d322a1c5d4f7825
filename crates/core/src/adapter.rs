//! Wrappers that fit any [`Filter`](crate::Filter) into an I/O loop, or join two.
//!
//! They deal in output. To see labels and details on the way, wrap the filter
//! in [`Inspect`] first.

#[cfg(feature = "tokio")]
mod async_reader;
#[cfg(feature = "std")]
mod backlog;
#[cfg(feature = "std")]
mod boxed;
#[cfg(feature = "bytes")]
mod bytes_filter;
#[cfg(feature = "std")]
mod chain;
mod inspect;
#[cfg(feature = "std")]
mod reader;
#[cfg(feature = "std")]
mod writer;

#[cfg(feature = "tokio")]
pub use async_reader::AsyncReader;
#[cfg(feature = "std")]
pub use boxed::{AnyFilter, AnyKind};
#[cfg(feature = "bytes")]
pub use bytes_filter::{BytesFilter, BytesPiece};
#[cfg(feature = "std")]
pub use chain::Chain;
pub use inspect::Inspect;
#[cfg(feature = "std")]
pub use reader::Reader;
#[cfg(feature = "std")]
pub use writer::Writer;
