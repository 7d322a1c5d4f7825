//! The relay crate's tests.

mod keys;
mod support;
