use core::fmt;
use std::vec::Vec;

/// Room past this is given back once it is empty, so one huge event costs nothing for good.
const KEPT_CAPACITY: usize = 256 * 1024;

/// Output that a filter has made and its consumer has not yet taken.
#[derive(Clone, Default)]
pub(super) struct Backlog {
    /// Appended to directly.
    pub(super) bytes: Vec<u8>,
    taken: usize,
}

impl Backlog {
    pub(super) fn waiting(&self) -> &[u8] {
        &self.bytes[self.taken..]
    }

    pub(super) fn consume(&mut self, len: usize) {
        self.taken += len;
        if self.taken >= self.bytes.len() {
            self.clear();
        }
    }

    pub(super) fn clear(&mut self) {
        self.bytes.clear();
        self.bytes.shrink_to(KEPT_CAPACITY);
        self.taken = 0;
    }
}

/// Only a length: the bytes may be somebody's password.
impl fmt::Debug for Backlog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes", self.waiting().len())
    }
}
