//! Benchmarks of the filters, each beside its peers.

#![forbid(unsafe_code)]

pub mod inputs;
pub mod measure;
pub mod rows;
