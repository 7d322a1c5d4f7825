//! The crate's tests, as one program.

mod bounds;
mod catalogue;
mod coalescing;
mod deadlines;
mod details;
mod kinds;
#[path = "../laws/mod.rs"]
mod laws;
mod properties;
mod queries;
mod recordings;
mod replies;
mod reports;
mod short_cuts;
mod support;
mod terminfo;
