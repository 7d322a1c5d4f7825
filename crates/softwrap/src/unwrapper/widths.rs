//! Remembers the widths of characters that were met lately.
//!
//! A text uses the same few letters again and again, and to decode one and look it up
//! costs several times as much as to know it by its bytes.

use ttysieve_scan::utf8;

use crate::WidthRule;

const SLOTS: usize = 512;

#[derive(Clone, Debug)]
pub(super) struct KnownWidths {
    /// The UTF-8 of a character that is not ASCII, or 0.
    keys: [u32; SLOTS],
    widths: [u8; SLOTS],
}

impl KnownWidths {
    pub(super) const NONE: Self = Self { keys: [0; SLOTS], widths: [0; SLOTS] };

    /// The cells that the first `len` of `bytes` fill, where `len` is from 1 to 4. It is `None` if
    /// they are not one character, or are a control, or one whose effect depends on its neighbours.
    #[inline(always)]
    pub(super) fn of(&mut self, bytes: [u8; 4], len: u32, rule: WidthRule) -> Option<u8> {
        let key = u32::from_le_bytes(bytes) << (32 - 8 * len);
        // Multiplying by a large odd number mixes every byte into the top bits.
        let slot = (key.wrapping_mul(0x9e37_79b1) >> (32 - SLOTS.ilog2())) as usize;
        if self.keys[slot] != key {
            self.widths[slot] = measure(bytes, len, rule)?;
            self.keys[slot] = key;
        }
        Some(self.widths[slot])
    }
}

#[inline(never)]
fn measure(bytes: [u8; 4], len: u32, rule: WidthRule) -> Option<u8> {
    let (c, _) = utf8::decode(&bytes).filter(|&(_, decoded)| decoded == len as usize)?;
    (!c.is_control() && !rule.may_join(c, c)).then(|| rule.cells_of(c) as u8)
}
