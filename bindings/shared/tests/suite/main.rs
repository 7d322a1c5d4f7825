//! The layer that the bindings share, and the cases that they all run.

mod cases;
mod sieve;
