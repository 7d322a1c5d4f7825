//! The kernel for x86-64: it classifies 64 bytes at once, finds all their
//! sequences with one addition, and packs the rest without a branch.

#![allow(unsafe_code)]

use core::arch::x86_64::*;

pub(super) const BLOCK: usize = 64;

/// For each byte of keep-bits, the indices of the bytes kept, packed low.
static PACKED: [u64; 256] = {
    let mut table = [0; 256];
    let mut bits = 1_usize;
    while bits < 256 {
        table[bits] = table[bits & (bits - 1)] << 8 | bits.trailing_zeros() as u64;
        bits += 1;
    }
    table
};

/// Proof that the processor has AVX2, BMI1, BMI2 and POPCNT.
#[derive(Clone, Copy, Debug)]
pub(super) struct Avx2(());

impl Avx2 {
    pub(super) fn detect() -> Option<Self> {
        #[cfg(feature = "std")]
        let found = std::is_x86_feature_detected!("avx2")
            && std::is_x86_feature_detected!("bmi1")
            && std::is_x86_feature_detected!("bmi2")
            && std::is_x86_feature_detected!("popcnt");
        #[cfg(not(feature = "std"))]
        let found = cfg!(all(
            target_feature = "avx2",
            target_feature = "bmi1",
            target_feature = "bmi2",
            target_feature = "popcnt"
        ));
        found.then_some(Self(()))
    }

    #[inline]
    pub(super) fn copy_plain(self, input: &[u8], out: &mut [u8]) -> (usize, usize) {
        // SAFETY: an `Avx2` exists only if the processor has these features.
        unsafe { copy_plain(input, out) }
    }
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn copy_plain(input: &[u8], out: &mut [u8]) -> (usize, usize) {
    let (mut read, mut written) = (0, 0);
    while let Some(block) = input[read..].first_chunk::<BLOCK>()
        && let Some(target) = out[written..].first_chunk_mut::<BLOCK>()
    {
        let Classes { odd, escape, bracket, param, m, k } = classify(block);
        let first_params = (escape << 1 & bracket) << 1;
        // The carry runs through each sequence's parameters to its final byte.
        let finals = first_params.wrapping_add(param) & !param;
        let skippable = finals & (m | k & first_params);
        let sequences = (finals << 1).wrapping_sub(first_params >> 2);

        // Stop at an odd byte that starts no sequence, or at the start of one
        // that is not skippable or does not end in this block.
        let stop = (odd & !(first_params >> 2) | finals & !skippable).trailing_zeros();
        let before_stop = _bzhi_u64(u64::MAX, stop);
        let open = escape & before_stop > skippable & before_stop;
        let len = if open { (escape & before_stop).ilog2() } else { stop };

        let keep = _bzhi_u64(!sequences, len);
        pack(block, keep, target);
        read += len as usize;
        written += keep.count_ones() as usize;
        // A sequence that only the block's end cut starts the next block.
        let is_cut = stop == 64 || stop >= 62 && escape >> stop & 1 == 1;
        if !is_cut || len == 0 {
            break;
        }
    }
    (read, written)
}

/// A bit for each byte of a block.
struct Classes {
    /// Not printable ASCII.
    odd: u64,
    escape: u64,
    bracket: u64,
    /// A digit, a colon or a semicolon.
    param: u64,
    m: u64,
    k: u64,
}

#[inline]
#[target_feature(enable = "avx2")]
fn classify(block: &[u8; BLOCK]) -> Classes {
    // SAFETY: both unaligned 32-byte loads lie within the 64-byte block.
    let halves = unsafe { [0, 32].map(|at| _mm256_loadu_si256(block.as_ptr().add(at).cast())) };
    let bits = |low, high| {
        let half = |half| u64::from(_mm256_movemask_epi8(half) as u32);
        half(low) | half(high) << 32
    };
    let equal = |byte: u8| {
        let test = |half| _mm256_cmpeq_epi8(half, _mm256_set1_epi8(byte as i8));
        bits(test(halves[0]), test(halves[1]))
    };
    // Shifts `first` to the lowest signed byte, so one comparison tests a range.
    let outside = |first: u8, last: u8| {
        let shift = _mm256_set1_epi8(0x80_u8.wrapping_sub(first) as i8);
        let highest = _mm256_set1_epi8(0x80_u8.wrapping_add(last - first) as i8);
        let test = |half| _mm256_cmpgt_epi8(_mm256_add_epi8(half, shift), highest);
        bits(test(halves[0]), test(halves[1]))
    };
    Classes {
        odd: outside(b' ', b'~'),
        escape: equal(0x1b),
        bracket: equal(b'['),
        param: !outside(b'0', b';'),
        m: equal(b'm'),
        k: equal(b'K'),
    }
}

/// Writes the bytes of `block` that `keep` picks to the start of `target`.
#[inline]
#[target_feature(enable = "avx2,bmi2,popcnt")]
fn pack(block: &[u8; BLOCK], keep: u64, target: &mut [u8; BLOCK]) {
    for (index, eight) in block.as_chunks::<8>().0.iter().enumerate() {
        let at = _bzhi_u64(keep, 8 * index as u32).count_ones() as usize;
        let order = _mm_cvtsi64_si128(PACKED[usize::from((keep >> (8 * index)) as u8)] as i64);
        let packed = _mm_shuffle_epi8(_mm_cvtsi64_si128(i64::from_le_bytes(*eight)), order);
        // SAFETY: `at` counts bits below bit `8 * index`, so it is at most 56,
        // and the 8 bytes stored there lie within the 64-byte target.
        unsafe { _mm_storel_epi64(target.as_mut_ptr().add(at).cast(), packed) };
    }
}
