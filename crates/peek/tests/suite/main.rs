//! peek's tests, a module to a topic.

mod framing;
mod laws;
mod recordings;
mod support;

/// What these check does not depend on the vector kernel, so they do not run again on each.
#[path = "."]
mod scalar {
    mod acp;
    mod claude;
    mod counts;
    mod declared;
    mod dialects;
    // The emulator does not build for wasm.
    #[cfg(not(target_family = "wasm"))]
    mod emulated;
    mod failures;
    mod json_lines;
    mod more_dialects;
    mod names;
    mod outcomes;
    mod progress;
    mod progress_recordings;
    mod rendering;
    mod repeats;
    mod reports;
    mod session_files;
    mod waiting;
}
