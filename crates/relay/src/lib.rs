//! Modes, history, keys, answers and a hub for relays that attach viewers to a terminal program.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod keys;

pub use keys::{
    Action, Chord, DEFAULT_CHORD_TIMEOUT, Key, KeyCode, KeyKind, Keys, MAX_KEY_LEN, Modifiers,
    UnknownKey,
};
pub use ttysieve_core::{Filter, Label, Origin, Part, Piece, PieceOf, adapter};
pub use ttysieve_reply_filter::Kind;

const ESC: u8 = 0x1b;

/// How many bytes at the end of `text` start a character that they do not finish.
fn unfinished_char_len(text: &[u8]) -> usize {
    let tail = &text[text.len().saturating_sub(3)..];
    let Some(lead) = tail.iter().rposition(|&byte| byte >= 0xc0) else { return 0 };
    match core::str::from_utf8(&tail[lead..]) {
        Err(error) if error.error_len().is_none() => tail.len() - lead,
        _ => 0,
    }
}
