//! The laws of ttysieve-relay. Each `fuzz_*` function takes any bytes, and panics
//! if a law is broken.

mod history;
mod hub;
mod keys;
mod modes;
mod script;
mod sharing;
#[cfg(not(target_family = "wasm"))]
mod terminal;

pub use history::{check_history, fuzz_history};
pub use hub::{fuzz_hub, fuzz_hub_with_noise};
pub use keys::fuzz_keys;
pub use modes::{check_mode_splits, check_modes, fuzz_modes};
pub use sharing::fuzz_sharing;
