//! peek's tests, a module to a topic.

mod support;

mod acp;
mod claude;
mod counts;
mod declared;
mod dialects;
// The emulator does not build for wasm.
#[cfg(not(target_family = "wasm"))]
mod emulated;
mod failures;
mod framing;
mod json_lines;
mod laws;
mod more_dialects;
mod names;
mod outcomes;
mod progress;
mod progress_recordings;
mod recordings;
mod rendering;
mod repeats;
mod reports;
mod session_files;
mod waiting;
