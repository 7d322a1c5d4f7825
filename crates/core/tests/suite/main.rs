//! The adapters, around the real filters, on made-up streams.

mod adapters;
mod composing;
