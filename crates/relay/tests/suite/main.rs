//! The relay crate's tests.

mod answers;
mod history;
mod hub;
mod keys;
mod laws;
mod modes;
mod queries;
mod support;
