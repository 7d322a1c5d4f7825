//! The crate's tests, as one program.

mod bounds;
mod catalogue;
mod coalescing;
mod deadlines;
mod details;
mod kinds;
mod properties;
mod queries;
mod recordings;
mod replies;
mod reports;
mod short_cuts;
mod sources;
mod support;
// A wasm program cannot run infocmp.
#[cfg(not(target_family = "wasm"))]
mod terminfo;
