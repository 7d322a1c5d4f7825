//! A set of ASCII bytes, laid out so that one shuffle tests a whole register.
//!
//! A byte's low four bits choose a row, and its high bits choose a bit in that
//! row. `m` is 0x6d, so it is bit 6 of row 13.

/// A set of ASCII bytes.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct AsciiSet {
    pub(crate) rows: [u8; 16],
}

impl AsciiSet {
    /// The set of `bytes`.
    ///
    /// # Panics
    ///
    /// If one of them is not ASCII.
    pub const fn of(mut bytes: &[u8]) -> Self {
        let mut rows = [0; 16];
        while let [byte, rest @ ..] = bytes {
            assert!(byte.is_ascii());
            rows[(*byte & 0xf) as usize] |= 1 << (*byte >> 4);
            bytes = rest;
        }
        Self { rows }
    }

    /// This set without `bytes`.
    #[must_use]
    pub const fn without(mut self, bytes: &[u8]) -> Self {
        let (gone, mut row) = (Self::of(bytes), 0);
        while row < self.rows.len() {
            self.rows[row] &= !gone.rows[row];
            row += 1;
        }
        self
    }

    /// Whether `byte` is in the set.
    #[inline(always)]
    pub const fn contains(&self, byte: u8) -> bool {
        (self.rows[(byte & 0xf) as usize] as u32 >> (byte >> 4)) & 1 != 0
    }
}
