//! The search that reading a string is made of. Most strings are too short to
//! repay a choice at run time, so it uses what the target always has.

#![allow(unsafe_code)]

const LANES: usize = 16;

/// How many bytes come before the first quote, backslash, DEL or non-ASCII byte.
#[inline(always)]
pub(crate) fn plain_len(bytes: &[u8]) -> usize {
    let mut len = 0;
    while let Some(vector) = bytes[len..].first_chunk() {
        match first_special(vector) {
            Some(at) => return len + at,
            None => len += LANES,
        }
    }
    len + bytes[len..].iter().take_while(|&&byte| is_plain(byte)).count()
}

#[inline(always)]
fn is_plain(byte: u8) -> bool {
    !matches!(byte, b'"' | b'\\' | 0x7f..)
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[inline(always)]
fn first_special(bytes: &[u8; LANES]) -> Option<usize> {
    use core::arch::x86_64::*;
    // SAFETY: the target has SSE2, and the unaligned load reads just `bytes`.
    let mask = unsafe {
        let lanes = _mm_loadu_si128(bytes.as_ptr().cast());
        let quotes = _mm_cmpeq_epi8(lanes, _mm_set1_epi8(b'"' as i8));
        let backslashes = _mm_cmpeq_epi8(lanes, _mm_set1_epi8(b'\\' as i8));
        let high = _mm_adds_epu8(lanes, _mm_set1_epi8(1));
        _mm_movemask_epi8(_mm_or_si128(_mm_or_si128(quotes, backslashes), high))
    };
    (mask != 0).then(|| mask.trailing_zeros() as usize)
}

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
use portable_first_special as first_special;

#[cfg(any(test, not(all(target_arch = "x86_64", target_feature = "sse2"))))]
#[inline(always)]
fn portable_first_special(bytes: &[u8; LANES]) -> Option<usize> {
    const ONES: u128 = u128::from_le_bytes([1; LANES]);
    let word = u128::from_le_bytes(*bytes);
    let zeroed = |byte: u8| (word ^ (ONES * u128::from(byte))).wrapping_sub(ONES);
    // Carries and borrows can flag wrongly, but only after a byte that is flagged rightly.
    let flags = (zeroed(b'"') | zeroed(b'\\') | word.wrapping_add(ONES) | word) & (ONES << 7);
    (flags != 0).then(|| flags.trailing_zeros() as usize / 8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_is_judged_alike_in_every_place() {
        for (byte, at) in (0..=u8::MAX).flat_map(|byte| (0..40).map(move |at| (byte, at))) {
            for filler in *b"!#[]~" {
                let mut bytes = [filler; 40];
                bytes[at] = byte;
                let expected = Some(at).filter(|_| !is_plain(byte));
                assert_eq!(plain_len(&bytes), expected.unwrap_or(40));
                let first = portable_first_special(bytes.first_chunk().unwrap());
                assert_eq!(first, expected.filter(|&at| at < LANES));
            }
        }
    }
}
