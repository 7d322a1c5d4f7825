//! The C interface. `include/ttysieve.h` is generated from this crate, and opens
//! with the rules that every function shares.

#![allow(unsafe_code)]
#![allow(clippy::missing_safety_doc, reason = "one rule for pointers covers every function")]

mod filter;
mod handles;
mod hub;
mod pointers;
mod screen;
mod status;

pub use filter::*;
pub use handles::Handle;
pub use hub::*;
pub use pointers::{Bytes, Pieces};
pub use screen::*;
pub use status::*;
