//! Stands for an id or a text of any length, so that remembering one takes eight bytes.

use crate::json::Value;

/// The fingerprint of a string or a number, or 0 for anything else and for an empty string.
#[inline]
pub(crate) fn id_of(value: Value<'_>) -> u64 {
    match value.digits().unwrap_or_else(|| value.raw()) {
        [] => 0,
        id => fingerprint(id),
    }
}

/// A hash that is never 0. It guards against accidents, not against an attacker,
/// who could as well leave a text out.
#[inline]
pub(crate) fn fingerprint(bytes: &[u8]) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    // It takes a word at a time, and no product waits for the one before it. With a hash of single
    // bytes, a stream of long answers takes a fifth more instructions.
    let mix = |hash: u64, word: u64| {
        let product = u128::from(word ^ !ODD) * u128::from(ODD);
        hash.rotate_left(23).wrapping_add(product as u64 ^ (product >> 64) as u64)
    };
    let last = match bytes.last_chunk() {
        Some(&word) => u64::from_le_bytes(word),
        None => bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    let words = bytes.chunks_exact(8).flat_map(<[u8; 8]>::try_from).map(u64::from_le_bytes);
    mix(words.fold(mix(0, bytes.len() as u64), mix), last).max(1)
}
