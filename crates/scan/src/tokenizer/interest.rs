//! Which sequences and controls a tokenizer's caller needs to see.

use crate::{AsciiSet, ESC};

const FINAL_BYTES: AsciiSet =
    AsciiSet::of(b"@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqrstuvwxyz{|}~");

/// The bytes that make a whole sequence after ESC.
const ESCAPE_BYTES: AsciiSet =
    AsciiSet::of(b"0123456789:;<=>?@ABCDEFGHIJKLMNOQRSTUVWYZ\\`abcdefghijlmnopqrstuvwxyz{|}~");

/// What must not be skipped. Strings never are.
#[derive(Clone, Copy, Debug)]
pub struct Interest {
    /// The final bytes to skip, in control sequences with no marker.
    pub(super) dull: AsciiSet,
    /// The final bytes to skip, in those with one.
    pub(super) dull_marked: AsciiSet,
    /// The bytes to skip after ESC.
    pub(super) dull_escapes: AsciiSet,
    pub(super) controls: (u8, u8),
    /// Whether sequences with an intermediate, such as `ESC ( B`, are wanted.
    pub(super) designations: bool,
}

impl Interest {
    /// As little as can be.
    pub const NONE: Self = Self {
        dull: FINAL_BYTES,
        dull_marked: FINAL_BYTES,
        dull_escapes: ESCAPE_BYTES,
        controls: (ESC, ESC),
        designations: false,
    };

    /// Every sequence and control.
    pub const ALL: Self = Self {
        dull: AsciiSet::of(b""),
        dull_marked: AsciiSet::of(b""),
        dull_escapes: AsciiSet::of(b""),
        controls: (0, 0x1f),
        designations: true,
    };

    /// Adds the control sequences with no marker that end in one of `final_bytes`.
    #[must_use]
    pub const fn csi(mut self, final_bytes: &[u8]) -> Self {
        self.dull = self.dull.without(final_bytes);
        self
    }

    /// Adds those that start with one of `<=>?` and end in one of `final_bytes`.
    #[must_use]
    pub const fn marked_csi(mut self, final_bytes: &[u8]) -> Self {
        self.dull_marked = self.dull_marked.without(final_bytes);
        self
    }

    /// Adds the sequences of ESC and one of `final_bytes`, such as `ESC 7`.
    #[must_use]
    pub const fn escapes(mut self, final_bytes: &[u8]) -> Self {
        self.dull_escapes = self.dull_escapes.without(final_bytes);
        self
    }

    /// Sets the range of C0 controls, both ends included.
    ///
    /// # Panics
    ///
    /// If it is no such range.
    #[must_use]
    pub const fn controls(mut self, first: u8, last: u8) -> Self {
        assert!(first <= last && last < b' ');
        self.controls = (first, last);
        self
    }
}
