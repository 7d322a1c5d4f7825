//! The kernel for x86-64 processors with AVX2: thirty-two bytes to a register.
//!
//! It tests ranges as the SSE2 kernel does, and adds shuffles and a carry-less
//! product. Multiplied so by all ones, the mask `0b1_0010` becomes its parity, `0b0_1110`.

#![allow(unsafe_code)]

use core::arch::x86_64::*;

use super::shuffle::{self, ROW_BIT, Shuffle};
use super::{BLOCK, Kernel};
use crate::lanes::{Lanes, Pair};
use crate::{AsciiSet, Task};

/// Proof that the processor has every feature that `with_features` enables.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx2(());

#[cfg(feature = "std")]
macro_rules! has {
    ($($feature:tt),*) => { $(std::is_x86_feature_detected!($feature))&&* };
}

#[cfg(not(feature = "std"))]
macro_rules! has {
    ($($feature:tt),*) => { cfg!(all($(target_feature = $feature),*)) };
}

/// # Safety
///
/// The processor has these features.
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,pclmulqdq,popcnt")]
unsafe fn with_features<T: Task>(kernel: Avx2, task: T) -> T::Output {
    task.run(kernel)
}

impl Avx2 {
    pub(crate) fn detect() -> Option<Self> {
        has!("avx2", "bmi1", "bmi2", "lzcnt", "pclmulqdq", "popcnt").then_some(Self(()))
    }

    #[inline(always)]
    pub(crate) fn run<T: Task>(self, task: T) -> T::Output {
        // SAFETY: `self` proves the features.
        unsafe { with_features(self, task) }
    }
}

/// Thirty-two bytes in a register. Only an [`Avx2`] loads one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wide(__m256i);

impl Wide {
    #[inline(always)]
    fn splat(self, byte: u8) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_set1_epi8(byte as i8) }
    }

    /// The entries of `table` at the lanes' low four bits, or 0 where the top bit is set.
    #[inline(always)]
    fn look_up(self, table: &[u8; 16]) -> Self {
        // SAFETY: `self` proves AVX2, and the unaligned load reads just `table`.
        Self(unsafe {
            let table = _mm256_broadcastsi128_si256(_mm_loadu_si128(table.as_ptr().cast()));
            _mm256_shuffle_epi8(table, self.0)
        })
    }

    #[inline(always)]
    fn outside(self, set: &AsciiSet) -> Self {
        // SAFETY: `self` proves AVX2.
        let high = Self(unsafe { _mm256_srli_epi16(self.0, 4) }).and(Self(self.splat(0xf)));
        self.look_up(&set.rows).and(high.look_up(&ROW_BIT)).equal(0)
    }
}

impl Lanes for Wide {
    const LEN: usize = 32;

    #[inline(always)]
    fn equal(self, byte: u8) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_cmpeq_epi8(self.0, self.splat(byte)) })
    }

    #[inline(always)]
    fn within(self, low: u8, high: u8) -> Self {
        let shift = self.splat(0x80_u8.wrapping_sub(low));
        let limit = self.splat((high - low + 1) ^ 0x80);
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_cmpgt_epi8(limit, _mm256_add_epi8(self.0, shift)) })
    }

    #[inline(always)]
    fn with_bits(self, bits: u8) -> Self {
        self.or(Self(self.splat(bits)))
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_or_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_and_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_andnot_si256(other.0, self.0) })
    }

    #[inline(always)]
    fn mask(self) -> u64 {
        // SAFETY: `self` proves AVX2.
        u64::from(unsafe { _mm256_movemask_epi8(self.0) } as u32)
    }
}

impl Shuffle for Avx2 {
    #[inline(always)]
    fn shuffle(self, bytes: u64, indices: u64) -> u64 {
        // SAFETY: `self` proves AVX2, which includes SSSE3.
        unsafe {
            let bytes = _mm_cvtsi64_si128(bytes as i64);
            _mm_cvtsi128_si64(_mm_shuffle_epi8(bytes, _mm_cvtsi64_si128(indices as i64))) as u64
        }
    }
}

impl Kernel for Avx2 {
    const NAME: &'static str = "avx2";
    type Block = Pair<Wide>;

    #[inline(always)]
    fn load(self, bytes: &[u8; BLOCK]) -> Self::Block {
        let halves = bytes.as_ptr().cast::<__m256i>();
        // SAFETY: `self` proves AVX2, and the two unaligned loads read just `bytes`.
        unsafe { Pair(Wide(_mm256_loadu_si256(halves)), Wide(_mm256_loadu_si256(halves.add(1)))) }
    }

    /// Most reads are short, and a call to copy one costs more than searching it. So whole words
    /// of four bytes are loaded under a mask, and the odd bytes apart.
    #[inline(always)]
    fn padded(self, bytes: &[u8], padding: u8) -> [u8; BLOCK] {
        const PLACES: [u8; BLOCK] = {
            let (mut places, mut at) = ([0; BLOCK], 0);
            while at < BLOCK {
                (places[at], at) = (at as u8, at + 1);
            }
            places
        };
        let (mut block, len) = ([padding; BLOCK], bytes.len().min(BLOCK));
        let in_words = len & !3;
        let odd = match bytes[..len] {
            [.., a, b, c, d] => {
                (u64::from(u32::from_le_bytes([a, b, c, d])) >> (32 - 8 * (len % 4))) as i32
            }
            [a, b, c] => i32::from_le_bytes([a, b, c, 0]),
            [a, b] => i32::from_le_bytes([a, b, 0, 0]),
            [a] => a.into(),
            [] => return block,
        };
        let Pair(front, back) = self.load(&PLACES);
        for (start, Wide(places)) in [(0, front), (Wide::LEN, back)] {
            // SAFETY: `self` proves AVX2. The mask lets the load touch only the first `in_words`
            // of `bytes`, and the unaligned store writes one half of `block`.
            unsafe {
                let mask = _mm256_cmpgt_epi8(_mm256_set1_epi8(in_words as i8), places);
                let words = _mm256_maskload_epi32(bytes.as_ptr().wrapping_add(start).cast(), mask);
                let odd = _mm256_andnot_si256(mask, _mm256_set1_epi32(odd));
                let half = _mm256_blendv_epi8(
                    _mm256_set1_epi8(padding as i8),
                    _mm256_or_si256(words, odd),
                    _mm256_cmpgt_epi8(_mm256_set1_epi8(len as i8), places),
                );
                _mm256_storeu_si256(block.as_mut_ptr().add(start).cast(), half);
            }
        }
        block
    }

    #[inline(always)]
    fn outside(self, set: &AsciiSet, bytes: &[u8; BLOCK], candidates: u64) -> u64 {
        let Pair(front, back) = self.load(bytes);
        Pair(front.outside(set), back.outside(set)).mask() & candidates
    }

    #[inline(always)]
    fn parity(self, mask: u64) -> u64 {
        // SAFETY: `self` proves PCLMULQDQ.
        unsafe {
            let mask = _mm_cvtsi64_si128(mask as i64);
            _mm_cvtsi128_si64(_mm_clmulepi64_si128(mask, _mm_set1_epi8(-1), 0)) as u64
        }
    }

    #[inline(always)]
    fn pack(self, bytes: &[u8; BLOCK], keep: u64, out: &mut [u8; BLOCK]) {
        shuffle::pack(self, bytes, keep, out);
    }
}
