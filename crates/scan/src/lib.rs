//! The scanning that the ttysieve crates share.
//!
//! **This crate is internal.** Its interface changes in any release, its siblings
//! pin its exact version, and none of them exposes its types.
//!
//! - A [`Kernel`] turns 64 bytes into a bit mask for each class of byte. A [`Task`]
//!   is written once over it, and [`Vectors`] runs it with the best instructions.
//! - The [`Tokenizer`] cuts a program's output into text, controls and sequences.
//! - [`decode`] says what each token does to a terminal.
//! - [`utf8`] decodes characters, whole or a byte at a time.

#![no_std]

#[cfg(feature = "decoder")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod csi;
pub mod decode;
mod kernel;
mod lanes;
mod masks;
mod put;
mod set;
mod tokenizer;
pub mod utf8;
mod vectors;

pub use csi::{Csi, MAX_PARAMS, Params, style_len_after_esc};
pub use kernel::{BLOCK, Baseline, Kernel, SHORT, Short, short};
pub use lanes::Lanes;
pub use masks::{below_lowest, bits, run_ends};
pub use put::append;
pub use set::AsciiSet;
pub use tokenizer::{Token, Tokenizer, osc_len};
pub use vectors::{Task, Vectors};

/// The bell, which also ends an OSC string.
pub const BEL: u8 = 0x07;
/// Cancels an unfinished sequence.
pub const CAN: u8 = 0x18;
/// Cancels an unfinished sequence, as [`CAN`] does.
pub const SUB: u8 = 0x1a;
/// Starts a sequence, and ends any that is unfinished.
pub const ESC: u8 = 0x1b;
