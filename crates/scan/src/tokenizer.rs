//! Cuts a program's output into text, controls and sequences, at any split.
//!
//! It goes a byte at a time. Each filter skips in bulk what it has no use for, and leaves to
//! the tokenizer what is rare, unfinished or broken.

mod machine;

pub(crate) use machine::Machine;
pub use machine::osc_len;

use crate::{Csi, ESC};

/// A part of a program's output.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Token<'a> {
    /// Text, which may end inside a character. It is empty where a sequence was dropped.
    Text(&'a [u8]),
    /// A C0 control other than ESC. It may come in the middle of a sequence, but
    /// not of a string.
    Control(u8),
    /// A sequence such as `ESC 7` or `ESC ( B`. One with two intermediates is dropped.
    Escape {
        /// The byte from space to `/` before the final one, or 0.
        intermediate: u8,
        /// The byte from `0` to `~` that ended it.
        final_byte: u8,
    },
    /// A control sequence.
    Csi(Csi<'a>),
    /// ESC and this byte opened a string: `]` (OSC), `P` (DCS), `_` (APC), `^` (PM),
    /// `X` (SOS), or `k` (a title for screen and tmux).
    StringStart(u8),
    /// Some of the open string.
    StringText(&'a [u8]),
    /// This byte ended the string. CAN, SUB, and the BEL after an OSC or a title are
    /// taken with it. ESC is left to start the next sequence, which is `ESC \` for a
    /// proper end. A title also ends before CR or LF, so that it cannot swallow lines.
    StringEnd(u8),
}

/// Where a terminal's parser stands in a stream. Its size is fixed.
///
/// ```
/// use ttysieve_scan::{Csi, Token, Tokenizer};
///
/// let mut tokenizer = Tokenizer::new();
/// let mut modes = Vec::new();
/// for mut chunk in [&b"\x1b[1mbold\x1b[?10"[..], b"49h\x1b[m"] {
///     while let Some(token) = tokenizer.next(&mut chunk) {
///         if let Token::Csi(csi @ Csi { final_byte: b'h', .. }) = token {
///             modes.extend(csi.parse().map(|params| params.get(0)));
///         }
///     }
/// }
/// assert_eq!(modes, [1049]);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Tokenizer {
    machine: Machine,
}

impl Tokenizer {
    /// A tokenizer at the start of a stream.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether no sequence or string is unfinished.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.machine.is_idle()
    }

    /// Forgets an unfinished sequence.
    #[inline]
    pub fn reset(&mut self) {
        self.machine.reset();
    }

    /// Takes the next token from `input`, or all of `input` if that finishes none.
    #[inline]
    pub fn next<'a, 'i: 'a>(&'a mut self, input: &mut &'i [u8]) -> Option<Token<'a>> {
        let (bytes, mut at) = (*input, 0);
        if self.is_idle() && *bytes.first()? != ESC {
            let len = machine::len_before_control(bytes);
            *input = &bytes[len.max(1)..];
            return Some(if len > 0 {
                Token::Text(&bytes[..len])
            } else {
                Token::Control(bytes[0])
            });
        }
        while at < bytes.len() {
            let (from, found) = (at, self.machine.step(bytes, &mut at));
            *input = &bytes[at..];
            match found {
                Some(found) => return Some(self.machine.token(found, &bytes[from..at])),
                None if self.is_idle() => return Some(Token::Text(&[])),
                None => {}
            }
        }
        None
    }

    /// Follows `bytes`, and counts them, up to the end of the unfinished sequence or an ESC.
    #[inline]
    pub fn finish_sequence(&mut self, bytes: &[u8]) -> usize {
        let mut at = 0;
        while !self.is_idle() && bytes.get(at).is_some_and(|&byte| byte != ESC) {
            self.machine.step(bytes, &mut at);
        }
        at
    }

    /// Follows all of `bytes`.
    #[inline]
    pub fn pass(&mut self, bytes: &[u8]) {
        // ESC starts afresh, so what came before the last one does not matter.
        let mut at =
            bytes.iter().rposition(|&byte| byte == ESC).inspect(|_| self.reset()).unwrap_or(0);
        while bytes.get(at).is_some_and(|&byte| byte == ESC || !self.is_idle()) {
            self.machine.step(bytes, &mut at);
        }
    }
}
