//! Wrappers that fit any [`Filter`](crate::Filter) into an I/O loop.
//!
//! They deal in output. To see labels and details on the way, wrap the filter
//! in [`Inspect`] first.

#[cfg(feature = "tokio")]
mod async_reader;
#[cfg(feature = "std")]
mod backlog;
#[cfg(feature = "bytes")]
mod bytes_filter;
mod inspect;
#[cfg(feature = "std")]
mod writer;

#[cfg(feature = "tokio")]
pub use async_reader::AsyncReader;
#[cfg(feature = "bytes")]
pub use bytes_filter::{BytesFilter, BytesPiece};
pub use inspect::Inspect;
#[cfg(feature = "std")]
pub use writer::Writer;
