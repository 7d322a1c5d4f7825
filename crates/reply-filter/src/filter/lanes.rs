//! Classifies 16 bytes at once, with what vectors the target always has.

#![allow(unsafe_code)]

/// How many bytes one look takes in.
pub(super) const LANES: usize = 16;

/// How many of the first [`LANES`] `bytes` are from `first` to `last`, before one is not.
#[inline(always)]
pub(super) fn run_len(bytes: &[u8], first: u8, last: u8) -> usize {
    (!within::<1>(bytes, first, last)).trailing_zeros() as usize
}

/// Bit `n` says that byte `n` is from `first` to `last`, for `LOOKS` × [`LANES`] bytes.
#[inline(always)]
pub(super) fn within<const LOOKS: usize>(bytes: &[u8], first: u8, last: u8) -> u64 {
    let looks = bytes.as_chunks().0[..LOOKS].iter().enumerate();
    looks.fold(0, |mask, (n, lanes)| mask | look(lanes, first, last) << (n * LANES))
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[inline(always)]
fn look(bytes: &[u8; LANES], first: u8, last: u8) -> u64 {
    use core::arch::x86_64::*;
    // SAFETY: the target has SSE2, and the unaligned load reads just `bytes`.
    let mask = unsafe {
        let above =
            _mm_sub_epi8(_mm_loadu_si128(bytes.as_ptr().cast()), _mm_set1_epi8(first as i8));
        let clipped = _mm_min_epu8(above, _mm_set1_epi8((last - first) as i8));
        _mm_movemask_epi8(_mm_cmpeq_epi8(above, clipped))
    };
    u64::from(mask as u16)
}

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
use portable_look as look;

#[cfg(any(test, not(all(target_arch = "x86_64", target_feature = "sse2"))))]
#[inline(always)]
fn portable_look(bytes: &[u8; LANES], first: u8, last: u8) -> u64 {
    // The product has the low bit of each of eight bytes in its top byte.
    let gather = |flags: u64| flags.wrapping_mul(0x0102_0408_1020_4080) >> 56;
    let flags = bytes.map(|byte| u8::from(byte.wrapping_sub(first) <= last - first));
    let flags = u128::from_le_bytes(flags);
    gather(flags as u64) | gather((flags >> 64) as u64) << 8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_is_judged_alike_in_every_place() {
        for (first, last) in [(b'0', b';'), (b' ', b'~'), (0x1b, 0x1b), (0, 0xfe)] {
            for start in 0..=u8::MAX {
                let bytes: [u8; 3 * LANES] = core::array::from_fn(|n| start.wrapping_add(n as u8));
                let is_in = |&n: &usize| (first..=last).contains(&bytes[n]);
                let expected: u64 = (0..bytes.len()).filter(is_in).map(|n| 1 << n).sum();
                assert_eq!(within::<3>(&bytes, first, last), expected);
                assert_eq!(run_len(&bytes, first, last), (0..LANES).take_while(is_in).count());
                let portable = portable_look(bytes.first_chunk().unwrap(), first, last);
                assert_eq!(portable, expected & 0xffff);
            }
        }
    }
}
