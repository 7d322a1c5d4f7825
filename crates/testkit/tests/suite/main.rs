//! The kit's tests. Each checker must catch the faults that it claims to.

mod closures;
mod generators;
mod laws;
mod ours;
mod readme;
mod splits;
