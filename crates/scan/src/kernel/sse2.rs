//! The kernel for every x86-64 processor: sixteen bytes to a register.
//!
//! SSE2 compares only signed bytes, so a range test first moves the range to the
//! bottom. Adding 0x50 turns `0` to `9` into -128 to -119, and they alone are under -118.

#![allow(unsafe_code)]

use core::arch::x86_64::*;

use super::{BLOCK, Kernel, Quarters, SHORT, quarters};
use crate::Lanes;

/// Sixteen bytes in a register.
#[derive(Clone, Copy, Debug)]
pub struct Short(__m128i);

/// Loads sixteen bytes.
#[inline(always)]
pub fn short(bytes: &[u8; SHORT]) -> Short {
    // SAFETY: the target has SSE2, and the unaligned load reads just `bytes`.
    Short(unsafe { _mm_loadu_si128(bytes.as_ptr().cast()) })
}

#[inline(always)]
fn splat(byte: u8) -> __m128i {
    short(&[byte; SHORT]).0
}

impl Lanes for Short {
    const LEN: usize = SHORT;

    #[inline(always)]
    fn equal(self, byte: u8) -> Self {
        // SAFETY: the target has SSE2.
        Self(unsafe { _mm_cmpeq_epi8(self.0, splat(byte)) })
    }

    #[inline(always)]
    fn within(self, low: u8, high: u8) -> Self {
        let (shift, limit) = (0x80_u8.wrapping_sub(low), (high - low + 1) ^ 0x80);
        // SAFETY: the target has SSE2.
        Self(unsafe { _mm_cmpgt_epi8(splat(limit), _mm_add_epi8(self.0, splat(shift))) })
    }

    #[inline(always)]
    fn with_bits(self, bits: u8) -> Self {
        self.or(Self(splat(bits)))
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        // SAFETY: the target has SSE2.
        Self(unsafe { _mm_or_si128(self.0, other.0) })
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        // SAFETY: the target has SSE2.
        Self(unsafe { _mm_and_si128(self.0, other.0) })
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // SAFETY: the target has SSE2.
        Self(unsafe { _mm_andnot_si128(other.0, self.0) })
    }

    #[inline(always)]
    fn mask(self) -> u64 {
        // SAFETY: the target has SSE2.
        u64::from(unsafe { _mm_movemask_epi8(self.0) } as u16)
    }
}

/// The kernel that every processor of this target has.
#[derive(Clone, Copy, Debug)]
pub struct Baseline;

impl Kernel for Baseline {
    const NAME: &'static str = "sse2";
    type Block = Quarters<Short>;

    #[inline(always)]
    fn load(self, bytes: &[u8; BLOCK]) -> Self::Block {
        quarters(bytes, short)
    }
}
