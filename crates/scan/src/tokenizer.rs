//! Cuts a program's output into text, controls and sequences, at any split.
//!
//! Between sequences, `skipper` finds the next place that matters to the caller,
//! a block at a time. A whole control sequence found there is handed over as it
//! lies. Anything else goes through `machine`, a byte at a time.

mod interest;
mod machine;
mod skipper;

pub use interest::Interest;
pub(crate) use machine::Machine;
pub use machine::osc_len;
use skipper::{Stop, Stops};

use crate::{Csi, ESC, Vectors};

/// A part of a program's output.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Token<'a> {
    /// Text, which may end inside a character. It includes whole sequences and
    /// controls that the [`Interest`] leaves out, and so none under [`Interest::ALL`].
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
/// use ttysieve_scan::{Interest, Token, Tokenizer};
///
/// const MODES: Interest = Interest::NONE.marked_csi(b"hl");
/// let mut tokenizer = Tokenizer::new();
/// let mut modes = Vec::new();
/// for chunk in [&b"\x1b[1mbold\x1b[?10"[..], b"49h\x1b[m"] {
///     let mut tokens = tokenizer.tokens(chunk, &MODES);
///     while let Some(token) = tokens.next() {
///         if let Token::Csi(csi @ ttysieve_scan::Csi { final_byte: b'h', .. }) = token {
///             modes.extend(csi.parse().map(|params| params.get(0)));
///         }
///     }
/// }
/// assert_eq!(modes, [1049]);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Tokenizer {
    vectors: Vectors,
    machine: Machine,
}

impl Tokenizer {
    /// A tokenizer at the start of a stream, on the best kernel.
    pub fn new() -> Self {
        Self::default()
    }

    /// A tokenizer on a given kernel.
    pub fn with_vectors(vectors: Vectors) -> Self {
        Self { vectors, machine: Machine::default() }
    }

    /// Its kernel.
    #[inline]
    pub fn vectors(&self) -> Vectors {
        self.vectors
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

    /// The tokens of the next chunk. Those in `interest` are all handed over. Others
    /// may be too, depending on the split, so the caller must ignore them.
    #[inline]
    pub fn tokens<'a, 'i>(&'a mut self, chunk: &'i [u8], interest: &'a Interest) -> Tokens<'a, 'i> {
        Tokens { tokenizer: self, interest, chunk, at: 0, stops: Stops::default(), start: None }
    }

    /// Follows `bytes`, and counts them, up to an ESC that may start a sequence in
    /// `interest`, or a control in `interest` that is not inside a sequence. It also
    /// stops at the ESC of any sequence that is unfinished, or that cuts another short.
    #[inline]
    pub fn skip(&mut self, bytes: &[u8], interest: &Interest) -> usize {
        match self.finish_sequence(bytes) {
            at if self.is_idle() => Stops::default().next(self.vectors, interest, bytes, at).start,
            at => at,
        }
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

/// The tokens of one chunk. The tokenizer has followed the chunk up to
/// [`position`](Self::position), so the caller may stop at any token.
#[derive(Debug)]
pub struct Tokens<'a, 'i> {
    tokenizer: &'a mut Tokenizer,
    interest: &'a Interest,
    chunk: &'i [u8],
    at: usize,
    stops: Stops,
    start: Option<usize>,
}

impl Tokens<'_, '_> {
    /// The next token, or `None` once the chunk is used up.
    #[inline(always)]
    #[allow(clippy::should_implement_trait, reason = "a token may borrow from the tokenizer")]
    pub fn next(&mut self) -> Option<Token<'_>> {
        let (Tokenizer { vectors, machine }, chunk) = (&mut *self.tokenizer, self.chunk);
        if machine.is_idle() {
            let from = self.at;
            let Stop { start, end } = self.stops.next(*vectors, self.interest, chunk, from);
            if start > from {
                self.at = start;
                return Some(Token::Text(&chunk[from..start]));
            }
            let first = *chunk.get(start)?;
            if first != ESC {
                self.at += 1;
                return Some(Token::Control(first));
            }
            if let Some(&final_byte @ b'@'..=b'~') = chunk.get(end).filter(|_| end > start) {
                (self.at, self.start) = (end + 1, Some(start));
                return Some(Token::Csi(Csi { body: &chunk[start + 2..end], final_byte }));
            }
        }
        while self.at < chunk.len() {
            let from = self.at;
            let found = machine.step(chunk, &mut self.at);
            if chunk[from] == ESC && self.at > from {
                self.start = Some(from);
            }
            match found {
                Some(found) => return Some(machine.token(found, &chunk[from..self.at])),
                // A sequence was dropped, and text may follow.
                None if machine.is_idle() => return Some(Token::Text(&[])),
                None => {}
            }
        }
        None
    }

    /// How much of the chunk has been followed.
    #[inline]
    pub fn position(&self) -> usize {
        self.at
    }

    /// Where the latest sequence or string that was handed over, or the unfinished
    /// one, has its ESC. It is `None` if that lies in an earlier chunk.
    #[inline]
    pub fn sequence_start(&self) -> Option<usize> {
        self.start
    }

    /// Whether no sequence or string is unfinished at the position.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.tokenizer.is_idle()
    }
}
