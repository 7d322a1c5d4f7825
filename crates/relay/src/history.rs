//! Keeps the end of a program's output for a viewer that comes late.

mod effects;
mod store;

use alloc::vec::Vec;

use ttysieve_reply_filter::Kind;
use ttysieve_scan::{BEL, Interest, Token};

use self::store::{Ending, Store};
use crate::Modes;
use crate::modes::State;

/// How much output a [`History`] keeps.
pub const DEFAULT_HISTORY_LEN: usize = 64 * 1024;

const ENQ: u8 = 0x05;

/// All but the sequences that only move the cursor, edit text or change its look.
const INTEREST: Interest = Interest::NONE
    .csi(b"RSchilnpqrstuvwxyz{|}~")
    .marked_csi(b"@ABCDEFGHILMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqrstuvwxyz{|}~")
    .escapes(b"78=>Z\\cno")
    .controls(ENQ, BEL);

/// The end of a program's output, in a form that is safe to show again.
///
/// ```
/// use ttysieve_relay::History;
///
/// let mut history = History::new(1024);
/// history.feed(b"\x1b[?2004h");
/// history.feed(&b"scrolled away\r\n".repeat(1000));
/// history.feed(b"\x1b[6n\x1b]52;c;c2VjcmV0\x07\x07$ ");
///
/// let mut replay = Vec::new();
/// history.replay(&mut replay);
/// assert!(replay.starts_with(b"\x1b[?2004h") && replay.ends_with(b"away\r\n$ "));
/// ```
///
/// It leaves out queries, bells, window and printer commands, and every string
/// but those that draw: titles, colours, links, prompt marks and images. So a
/// replay writes no clipboard and raises no notification. What it keeps does not
/// depend on how the output was cut into chunks.
#[derive(Clone, Debug)]
pub struct History {
    modes: Modes,
    store: Store,
    /// How much more output makes a place to cut due.
    until_cut: usize,
}

/// A query in the output.
pub(crate) struct Asked<'a> {
    pub(crate) kind: Kind,
    pub(crate) query: &'a [u8],
    pub(crate) state: &'a State,
    /// Where it ends in the chunk.
    pub(crate) end: usize,
}

impl Default for History {
    fn default() -> Self {
        Self::new(DEFAULT_HISTORY_LEN)
    }
}

impl History {
    /// A history that keeps at most `len` bytes. It forgets about a sixteenth of
    /// that at a time, and leaves out a string that would take over half of it.
    pub fn new(len: usize) -> Self {
        let store = Store::new(len);
        Self { modes: Modes::new(), until_cut: store.block_len(), store }
    }

    /// Takes a chunk of the program's output, which may end anywhere.
    pub fn feed(&mut self, chunk: &[u8]) {
        self.feed_and_ask(chunk, |_| {});
    }

    /// Appends the bytes that bring a fresh terminal up to date: the modes that
    /// were in force at the cut, then the output since.
    ///
    /// If the output so far ends inside a sequence or a character, so does the
    /// replay. Send the program's later output straight after it.
    pub fn replay(&self, out: &mut Vec<u8>) {
        self.store.replay(out);
    }

    /// The modes after all the output so far.
    pub fn modes(&self) -> &Modes {
        &self.modes
    }

    pub(crate) fn feed_and_ask(&mut self, chunk: &[u8], mut ask: impl FnMut(Asked<'_>)) {
        let mut at = 0;
        while at < chunk.len() {
            let len = self.until_cut.min(chunk.len() - at);
            self.follow(&chunk[at..at + len], &mut |asked| {
                ask(Asked { end: at + asked.end, ..asked });
            });
            at += len;
            self.until_cut -= len;
            if self.until_cut == 0 {
                self.until_cut = self.store.block_len();
                self.store.cut(&self.modes.state);
            }
            self.store.forget_oldest();
        }
    }

    /// Stores `bytes` in long runs, which end only where something may have to go.
    fn follow(&mut self, bytes: &[u8], ask: &mut dyn FnMut(Asked<'_>)) {
        let (Self { modes, store, .. }, mut stored) = (self, 0);
        let has_begun = modes.follow(bytes, &INTEREST, ending, |ending, tokens, state| {
            let end = tokens.position();
            let is_harmless = match (ending, tokens.sequence_start()) {
                (Ending::String(_), Some(start)) => effects::is_common(&bytes[start..end]),
                (Ending::Terminator, _) => !store.has_gap(),
                _ => false,
            };
            if !is_harmless {
                store.push(&bytes[core::mem::replace(&mut stored, end)..end]);
                if let Some((kind, query)) = store.judge_last(ending, tokens.is_idle()) {
                    ask(Asked { kind, query, state, end });
                }
            }
        });
        store.push(&bytes[stored..]);
        store.note_unfinished(modes.tokenizer.is_idle(), has_begun);
    }
}

/// What `token` ends, if that may have to be taken out.
#[inline(always)]
fn ending(token: Token<'_>) -> Option<Ending> {
    match token {
        Token::Csi(csi) if effects::may_have_any(csi) => Some(Ending::Sequence),
        Token::Escape { intermediate: 0, final_byte: b'Z' } => Some(Ending::Sequence),
        Token::Escape { intermediate: 0, final_byte: b'\\' } => Some(Ending::Terminator),
        Token::Control(BEL | ENQ) => Some(Ending::Signal),
        Token::StringEnd(byte) => Some(Ending::String(byte)),
        _ => None,
    }
}
