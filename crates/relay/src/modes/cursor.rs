//! The modes that are saved and restored with the cursor.

use alloc::vec::Vec;

use super::pen::Pen;

pub(super) const SHIFT_OUT: u8 = 0x0e;
pub(super) const SHIFT_IN: u8 = 0x0f;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) struct Cursor {
    pub(super) pen: Pen,
    /// The final bytes that chose G0 to G3.
    pub(super) charsets: [u8; 4],
    /// Which of those is in use.
    pub(super) shift: u8,
    pub(super) has_origin: bool,
}

impl Default for Cursor {
    fn default() -> Self {
        Self { pen: Pen::default(), charsets: [b'B'; 4], shift: 0, has_origin: false }
    }
}

impl Cursor {
    /// Appends what turns these modes into `to`.
    pub(super) fn change(&self, to: &Self, out: &mut Vec<u8>) {
        if self.pen != to.pen {
            to.pen.write(out);
        }
        for (slot, (old, new)) in (b'('..).zip(self.charsets.into_iter().zip(to.charsets)) {
            if old != new {
                put!(out, "\x1b{}{}", char::from(slot), char::from(new));
            }
        }
        if self.shift != to.shift {
            put!(out, "{}", ["\x0f", "\x0e", "\x1bn", "\x1bo"][usize::from(to.shift)]);
        }
        match (self.has_origin, to.has_origin) {
            (false, true) => put!(out, "\x1b[?6h"),
            // This homes the cursor, and to restore its place would restore the mode.
            // On the last row, what follows overwrites the least.
            (true, false) => put!(out, "\x1b[?6l\x1b[9999H"),
            _ => {}
        }
    }
}
