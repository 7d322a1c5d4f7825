//! Tables for the kernels that can shuffle bytes by index.
//!
//! To pack `abcdefgh` under the keep-bits `0b0010_0101`, look up the indices
//! 0, 2, 5 and shuffle by them, which gives `acf`.

use super::BLOCK;

/// For a byte's high four bits, its bit in a row of an `AsciiSet`.
pub(super) const ROW_BIT: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];

/// For each byte of keep-bits, the indices of the bytes kept, lowest first.
static KEPT: [u64; 256] = {
    let mut table = [0; 256];
    let mut keep = 1_usize;
    while keep < table.len() {
        table[keep] = (table[keep & (keep - 1)] << 8) | keep.trailing_zeros() as u64;
        keep += 1;
    }
    table
};

/// Reorders the eight bytes of a word by the indices in another.
pub(super) trait Shuffle: Copy {
    fn shuffle(self, bytes: u64, indices: u64) -> u64;
}

#[inline(always)]
pub(super) fn pack(kernel: impl Shuffle, bytes: &[u8; BLOCK], keep: u64, out: &mut [u8; BLOCK]) {
    for from in (0..BLOCK).step_by(8) {
        let eight = u64::from_le_bytes(*bytes[from..].first_chunk().expect("eight words"));
        let kept = kernel.shuffle(eight, KEPT[usize::from((keep >> from) as u8)]);
        let to = (keep & ((1 << from) - 1)).count_ones() as usize;
        out[to..to + 8].copy_from_slice(&kept.to_le_bytes());
    }
}
