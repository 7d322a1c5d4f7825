//! Benchmarks of the filters, each beside its peers.

pub mod inputs;
pub mod measure;
pub mod peers;
pub mod rows;
pub mod stream;
