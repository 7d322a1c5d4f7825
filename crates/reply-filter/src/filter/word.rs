//! Looks at eight bytes at once. A mask flags a byte by its top bit.

const ONES: u64 = u64::from_le_bytes([1; 8]);
pub(super) const TOPS: u64 = ONES << 7;

/// Flags the bytes of `word` that are not one of the `count` values from `low`,
/// which must differ only in bits that `low` lacks.
#[inline]
pub(super) fn outside(word: u64, low: u8, count: u8) -> u64 {
    let offsets = word ^ (ONES * u64::from(low));
    (((offsets & !TOPS) + ONES * u64::from(0x80 - count)) | offsets) & TOPS
}
