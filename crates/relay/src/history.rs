//! Keeps the end of a program's output for a viewer that comes late.

pub(crate) mod effects;
mod store;

use alloc::vec::Vec;
use core::fmt;

use ttysieve_screen::Notice;

use self::store::Store;
use crate::Modes;

/// How much output a [`History`] keeps.
pub const DEFAULT_HISTORY_LEN: usize = 64 * 1024;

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
#[derive(Clone)]
pub struct History {
    modes: Modes,
    store: Store,
    /// How much more output makes a place to cut due.
    until_cut: usize,
}

/// Shows nothing that was printed.
impl fmt::Debug for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("History").finish_non_exhaustive()
    }
}

impl Default for History {
    fn default() -> Self {
        Self::new(DEFAULT_HISTORY_LEN)
    }
}

impl History {
    /// A history that keeps at most `len` bytes. It forgets about a sixteenth of
    /// that at a time, and leaves out a string or an image that would take over half of it.
    pub fn new(len: usize) -> Self {
        let store = Store::new(len);
        Self { modes: Modes::new(), until_cut: store.block_len(), store }
    }

    /// Takes a chunk of the program's output, which may end anywhere.
    pub fn feed(&mut self, mut chunk: &[u8]) {
        while self.feed_until(&mut chunk).is_some() {}
    }

    /// Appends the bytes that bring a fresh terminal up to date: the modes that
    /// were in force at the cut, then the output since.
    ///
    /// If the output so far ends inside a sequence or a character, so does the
    /// replay. Send the program's later output straight after it.
    pub fn replay(&self, out: &mut Vec<u8>) {
        self.draw(true, out);
    }

    pub(crate) fn draw(&self, with_unfinished: bool, out: &mut Vec<u8>) {
        self.store.replay(out);
        if with_unfinished {
            self.store.replay_unfinished(out);
        }
    }

    /// The modes after all the output so far.
    pub fn modes(&self) -> &Modes {
        &self.modes
    }

    /// As [`Modes::feed_until`]. Only what that stops at may have to be left out.
    pub(crate) fn feed_until(&mut self, chunk: &mut &[u8]) -> Option<Notice> {
        while !chunk.is_empty() {
            let step = &chunk[..self.until_cut.min(chunk.len())];
            let mut rest = step;
            let notice = self.modes.feed_until(&mut rest);
            let len = step.len() - rest.len();
            self.store.push(&step[..len]);
            (*chunk, self.until_cut) = (&chunk[len..], self.until_cut - len);
            if notice.is_some() {
                self.store.judge_last(&self.modes);
            }
            self.store.note_unfinished(&self.modes);
            if self.until_cut == 0 {
                self.until_cut = self.store.block_len();
                self.store.cut(&self.modes);
            }
            self.store.forget_oldest();
            if notice.is_some() {
                return notice;
            }
        }
        None
    }
}
