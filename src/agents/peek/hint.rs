//! Notices that a file needs `--loose`, and says so once.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bstr::ByteSlice;
use ttysieve_peek::Dialect;

use super::lines::Lines;
use super::loose::Loose;
use crate::common::exit;

// The search stops at either limit, so that it costs a large file next to nothing.
const MAX_BYTES: usize = 16 << 20;
const MAX_OBJECTS: u64 = 256;

#[derive(Default)]
pub(super) struct Hint {
    is_due: Arc<AtomicBool>,
    was_given: AtomicBool,
}

impl Hint {
    /// Reads `source` unchanged, and looks in it for events that peek will not find.
    pub(super) fn watch<R>(&self, source: R, dialect: Option<Dialect>) -> Watched<R> {
        let (lines, is_due) = (Lines::new(Loose::new(dialect)), self.is_due.clone());
        Watched { source, lines, bytes_left: MAX_BYTES, had_key: false, is_due }
    }

    /// Gives the hint, if the file `name` was the first to need it.
    pub(super) fn give(&self, name: &str) {
        if self.is_due.load(Relaxed) && !self.was_given.swap(true, Relaxed) {
            exit::say(format_args!(
                "{name} has events that are indented, in an array or behind a prefix: \
                 --loose finds them"
            ));
        }
    }
}

pub(super) struct Watched<R> {
    source: R,
    lines: Lines<Loose>,
    bytes_left: usize,
    /// The last read had a key that every event has. Only such a read and the next, in which the
    /// event may end, are copied and cut into lines.
    had_key: bool,
    is_due: Arc<AtomicBool>,
}

impl<R: Read> Read for Watched<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.source.read(buffer)?;
        if self.bytes_left == 0 {
            return Ok(len);
        }
        let bytes = &buffer[..len];
        // Only a short stream of JSON-RPC has no `type` at all, so later reads take one search.
        let has_key = bytes.contains_str("\"type\"")
            || self.bytes_left == MAX_BYTES && bytes.contains_str("\"jsonrpc\"");
        self.bytes_left = self.bytes_left.saturating_sub(len);
        if std::mem::replace(&mut self.had_key, has_key) || has_key {
            self.lines.push(bytes, &mut Vec::new())?;
        }
        let tally = self.lines.rewrite.tally;
        self.is_due.fetch_or(tally.moved > 0, Relaxed);
        if tally.moved > 0 || tally.objects > MAX_OBJECTS {
            self.bytes_left = 0;
        }
        Ok(len)
    }
}
