//! The crate's tests, as one program.

mod catalogue;
mod properties;
mod queries;
mod recordings;
mod replies;
mod reports;
mod short_cuts;
mod support;

/// What these check does not depend on the vector kernel, so they do not run again on each.
#[path = "."]
mod scalar {
    mod bounds;
    mod coalescing;
    mod deadlines;
    mod details;
    mod kinds;
    mod sources;
    // A wasm program cannot run infocmp.
    #[cfg(not(target_family = "wasm"))]
    mod terminfo;
}
