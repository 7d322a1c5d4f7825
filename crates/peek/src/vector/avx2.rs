//! The kernel for x86-64 processors with AVX2.

#![allow(unsafe_code)]

use core::arch::x86_64::*;

use super::{BLOCK, Kernel, Task};

const LANES: usize = 32;
/// The bytes that the search for a brace rules out with one branch.
const STRIDE: usize = 4 * LANES;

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

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,pclmulqdq")]
fn with_features<T: Task>(kernel: Avx2, task: T) -> T::Output {
    task.run(kernel)
}

impl Avx2 {
    pub(super) fn detect() -> Option<Self> {
        has!("avx2", "bmi1", "bmi2", "lzcnt", "pclmulqdq").then_some(Self(()))
    }

    #[inline]
    pub(super) fn run<T: Task>(self, task: T) -> T::Output {
        // SAFETY: `self` proves the features.
        unsafe { with_features(self, task) }
    }

    /// The first 32 of `bytes`.
    #[inline(always)]
    fn lanes(self, bytes: &[u8]) -> __m256i {
        let bytes = &bytes[..LANES];
        // SAFETY: `self` proves AVX2, and the unaligned load reads just `bytes`.
        unsafe { _mm256_loadu_si256(bytes.as_ptr().cast()) }
    }

    #[inline(always)]
    fn same(self, lanes: __m256i, byte: u8) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_cmpeq_epi8(lanes, _mm256_set1_epi8(byte as i8)) }
    }

    #[inline(always)]
    fn between(self, lanes: __m256i, low: u8, high: u8) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let above = _mm256_sub_epi8(lanes, _mm256_set1_epi8(low as i8));
            _mm256_cmpeq_epi8(above, _mm256_min_epu8(above, _mm256_set1_epi8((high - low) as i8)))
        }
    }

    #[inline(always)]
    fn either(self, one: __m256i, other: __m256i) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_or_si256(one, other) }
    }

    #[inline(always)]
    fn mask(self, lanes: __m256i) -> u64 {
        // SAFETY: `self` proves AVX2.
        u64::from(unsafe { _mm256_movemask_epi8(lanes) } as u32)
    }

    /// Quotes, and bytes other than `n` and `t` that follow a backslash.
    #[inline(always)]
    fn unusual(self, before: __m256i, lanes: __m256i) -> __m256i {
        let usual = self.either(self.same(lanes, b'n'), self.same(lanes, b't'));
        // SAFETY: `self` proves AVX2.
        let escapes = unsafe { _mm256_andnot_si256(usual, self.same(before, b'\\')) };
        self.either(escapes, self.same(lanes, b'"'))
    }

    /// The first `{` after an LF among the 32 bytes from `at`, which is not 0.
    #[inline(always)]
    fn pair_at(self, bytes: &[u8], at: usize) -> Option<usize> {
        let pairs = self.mask(self.same(self.lanes(&bytes[at - 1..]), b'\n'))
            & self.mask(self.same(self.lanes(&bytes[at..]), b'{'));
        (pairs != 0).then(|| at + pairs.trailing_zeros() as usize)
    }

    #[inline(always)]
    fn has_brace(self, stride: &[u8; STRIDE]) -> bool {
        let mut braces = self.same(self.lanes(stride), b'{');
        for at in [LANES, 2 * LANES, 3 * LANES] {
            braces = self.either(braces, self.same(self.lanes(&stride[at..]), b'{'));
        }
        self.mask(braces) != 0
    }

    /// The first `{` after an LF from `at` to `end`, or a little past it.
    #[inline(always)]
    fn pair_between(self, bytes: &[u8], mut at: usize, end: usize) -> Option<usize> {
        while at < end {
            if let found @ Some(_) = self.pair_at(bytes, at.min(bytes.len() - LANES)) {
                return found;
            }
            at += LANES;
        }
        None
    }
}

impl Kernel for Avx2 {
    type Block = [__m256i; 2];

    #[inline(always)]
    fn load(self, bytes: &[u8; BLOCK]) -> Self::Block {
        [self.lanes(bytes), self.lanes(&bytes[LANES..])]
    }

    #[inline(always)]
    fn equal(self, [front, back]: Self::Block, byte: u8) -> u64 {
        self.mask(self.same(front, byte)) | self.mask(self.same(back, byte)) << LANES
    }

    #[inline(always)]
    fn within(self, [front, back]: Self::Block, low: u8, high: u8) -> u64 {
        self.mask(self.between(front, low, high))
            | self.mask(self.between(back, low, high)) << LANES
    }

    #[inline(always)]
    fn is_prose(self, before: Self::Block, [front, back]: Self::Block) -> bool {
        // SAFETY: `self` proves AVX2.
        let controls = self.between(unsafe { _mm256_min_epu8(front, back) }, 0, 0x1f);
        let others = self.either(self.unusual(before[0], front), self.unusual(before[1], back));
        self.mask(self.either(controls, others)) == 0
    }

    #[inline(always)]
    fn fold(self, [front, back]: Self::Block) -> Self::Block {
        let bit = self.lanes(&[0x20; LANES]);
        [self.either(front, bit), self.either(back, bit)]
    }

    #[inline(always)]
    fn parity(self, mask: u64) -> u64 {
        // SAFETY: `self` proves PCLMULQDQ.
        unsafe {
            let product =
                _mm_clmulepi64_si128(_mm_set_epi64x(0, mask as i64), _mm_set1_epi8(-1), 0);
            _mm_cvtsi128_si64(product) as u64
        }
    }

    #[inline(always)]
    fn brace_after_lf(self, bytes: &[u8]) -> Option<usize> {
        if bytes.len() <= LANES {
            return (1..bytes.len()).find(|&at| bytes[at] == b'{' && bytes[at - 1] == b'\n');
        }
        if let found @ Some(_) = self.pair_at(bytes, 1) {
            return found;
        }
        // Braces are rare in terminal output, so look for them alone, in aligned loads.
        let mut at = LANES - bytes.as_ptr().addr() % LANES;
        for stride in bytes[at..].as_chunks().0 {
            if self.has_brace(stride)
                && let found @ Some(_) = self.pair_between(bytes, at, at + STRIDE)
            {
                return found;
            }
            at += STRIDE;
        }
        self.pair_between(bytes, at, bytes.len())
    }
}
