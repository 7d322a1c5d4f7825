//! The shape that every ttysieve filter shares.

#![no_std]
#![forbid(unsafe_code)]

mod filter;
mod piece;

pub use filter::{Filter, Label, PieceOf};
pub use piece::{Origin, Part, Piece};
