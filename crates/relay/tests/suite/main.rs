//! The relay crate's tests.

mod answers;
mod clipboard;
mod events;
mod history;
mod hub;
mod input;
mod keys;
#[cfg(not(target_family = "wasm"))]
mod late;
mod laws;
mod modes;
mod pace;
mod queries;
mod support;
