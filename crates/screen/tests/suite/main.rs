//! The emulator's tests. Their streams are made up, apart from the recordings in `law`.

#[cfg(not(target_family = "wasm"))]
mod caps;
#[cfg(not(target_family = "wasm"))]
mod law;
mod painting;
mod pictures;
mod properties;
mod sequences;
mod state;
mod waits;
