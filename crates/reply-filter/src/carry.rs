//! The bytes that a filter holds between calls. Unlike an `ArrayVec`, it can lend them
//! to a piece and be empty for the next call.

use core::fmt;

#[derive(Clone)]
pub(crate) struct Carry<const CAP: usize> {
    bytes: [u8; CAP],
    len: usize,
}

impl<const CAP: usize> Carry<CAP> {
    pub(crate) const fn new() -> Self {
        Self { bytes: [0; CAP], len: 0 }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    /// Appends as much of `bytes` as fits.
    #[inline]
    pub(crate) fn fill(&mut self, bytes: &[u8]) {
        let len = bytes.len().min(CAP - self.len);
        self.bytes[self.len..][..len].copy_from_slice(&bytes[..len]);
        self.len += len;
    }

    /// Empties the carry, and lends its bytes.
    #[inline]
    pub(crate) fn release(&mut self) -> &[u8] {
        &self.bytes[..core::mem::take(&mut self.len)]
    }

    /// For a carry that starts and ends with ESC: keeps one, and lends the
    /// bytes before the last.
    pub(crate) fn release_all_but_last_escape(&mut self) -> &[u8] {
        let len = core::mem::replace(&mut self.len, 1);
        &self.bytes[..len - 1]
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }
}

/// Shows no bytes: they may be part of a password.
impl<const CAP: usize> fmt::Debug for Carry<CAP> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes", self.len)
    }
}
