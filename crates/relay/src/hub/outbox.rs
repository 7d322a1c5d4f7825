//! Bytes that wait to be written.

use alloc::vec::Vec;

/// An empty outbox keeps no more memory than this.
const IDLE_CAPACITY: usize = 256;

#[derive(Clone, Debug, Default)]
pub(super) struct Outbox {
    /// Append to these.
    pub(super) bytes: Vec<u8>,
    sent: usize,
}

impl Outbox {
    pub(super) fn unsent(&self) -> &[u8] {
        &self.bytes[self.sent..]
    }

    pub(super) fn advance(&mut self, len: usize) {
        self.sent += len.min(self.unsent().len());
        if self.sent >= self.unsent().len() {
            self.bytes.drain(..core::mem::take(&mut self.sent));
            self.bytes.shrink_to(IDLE_CAPACITY.max(2 * self.bytes.len()));
        }
    }
}
