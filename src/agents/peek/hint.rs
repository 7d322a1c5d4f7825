//! Notices that a file needs `--loose`.

use std::io;

use bstr::ByteSlice;
use ttysieve_peek::Dialect;

use super::lines::Lines;
use super::loose::Loose;

// The search stops at either limit, so that it costs a large file next to nothing.
const MAX_BYTES: usize = 16 << 20;
const MAX_OBJECTS: u64 = 256;

pub(super) struct Hint {
    lines: Lines<Loose>,
    searched: usize,
    /// The last read had a key that every event has. Only such a read and the next, in which the
    /// event may end, are copied and cut into lines.
    had_key: bool,
}

impl Hint {
    pub(super) fn new(dialect: Option<Dialect>) -> Self {
        Self { lines: Lines::new(Loose::new(dialect)), searched: 0, had_key: false }
    }

    /// Looks in the next `bytes` of the file for events that peek will not find.
    pub(super) fn search(&mut self, bytes: &[u8], is_last: bool) -> io::Result<()> {
        if self.is_due() || self.searched >= MAX_BYTES || self.lines.rewrite.judged > MAX_OBJECTS {
            return Ok(());
        }
        // Only a short stream of JSON-RPC has no `type` at all, so later reads take one search.
        let has_key = bytes.contains_str("\"type\"")
            || self.searched == 0 && bytes.contains_str("\"jsonrpc\"");
        self.searched += bytes.len();
        if std::mem::replace(&mut self.had_key, has_key) || has_key {
            self.lines.replace(&mut bytes.into(), is_last)?;
        }
        Ok(())
    }

    pub(super) fn is_due(&self) -> bool {
        self.lines.rewrite.moved > 0
    }
}
