//! The emulator's tests. Their streams are made up; the command's tests replay recordings.

#[cfg(not(target_family = "wasm"))]
mod law;
mod painting;
mod properties;
