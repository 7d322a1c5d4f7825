//! Modes, history, keys, answers and a hub for relays that attach viewers to a terminal program.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

/// Appends formatted text to a `&mut Vec<u8>`.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {
        $crate::put($out, format_args!($($format)*))
    };
}

mod answers;
mod history;
mod hub;
mod keys;
mod modes;
mod size;

use alloc::vec::Vec;
use core::fmt;

pub use answers::Answers;
pub use history::{DEFAULT_HISTORY_LEN, History};
pub use hub::{
    Access, DEFAULT_ANSWER_TIMEOUT, DEFAULT_BACKLOG_LEN, DEFAULT_INPUT_HOLD, Error, Hub,
    MAX_INPUT_BACKLOG, MAX_OPEN_QUERIES, MAX_REPLY_LEN, ViewerId,
};
pub use keys::{
    Action, Chord, DEFAULT_CHORD_TIMEOUT, Key, KeyCode, KeyKind, Keys, MAX_KEY_LEN, Modifiers,
    UnknownKey,
};
pub use modes::Modes;
pub use size::{Size, Sizing};
pub use ttysieve_core::{Filter, Label, Origin, Part, Piece, PieceOf, adapter};
pub use ttysieve_reply_filter::Kind;

fn put(out: &mut Vec<u8>, text: fmt::Arguments<'_>) {
    struct Appender<'a>(&'a mut Vec<u8>);

    impl fmt::Write for Appender<'_> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.extend_from_slice(text.as_bytes());
            Ok(())
        }
    }

    // Appending cannot fail.
    let _ = fmt::write(&mut Appender(out), text);
}
