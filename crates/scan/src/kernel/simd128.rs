//! The kernel for WebAssembly with simd128: sixteen bytes to a register.
//!
//! A range test is a subtraction that wraps and one unsigned comparison. Less
//! `0`, the digits become 0 to 9, and `/` becomes 255.

use core::arch::wasm32::*;

use super::shuffle::{self, ROW_BIT, Shuffle};
use super::{BLOCK, Kernel, Quarters, SHORT, quarters};
use crate::{AsciiSet, Lanes};

/// Sixteen bytes in a register.
#[derive(Clone, Copy, Debug)]
pub struct Short(v128);

/// Loads sixteen bytes.
#[inline(always)]
#[allow(unsafe_code)]
pub fn short(bytes: &[u8; SHORT]) -> Short {
    // SAFETY: the load needs no alignment, and reads just `bytes`.
    Short(unsafe { v128_load(bytes.as_ptr().cast()) })
}

impl Short {
    #[inline(always)]
    fn outside(self, set: &AsciiSet) -> Self {
        let row = u8x16_swizzle(short(&set.rows).0, v128_and(self.0, u8x16_splat(0xf)));
        let bit = u8x16_swizzle(short(&ROW_BIT).0, u8x16_shr(self.0, 4));
        Self(v128_and(row, bit)).equal(0)
    }
}

impl Lanes for Short {
    const LEN: usize = SHORT;

    #[inline(always)]
    fn equal(self, byte: u8) -> Self {
        Self(u8x16_eq(self.0, u8x16_splat(byte)))
    }

    #[inline(always)]
    fn within(self, low: u8, high: u8) -> Self {
        Self(u8x16_le(u8x16_sub(self.0, u8x16_splat(low)), u8x16_splat(high - low)))
    }

    #[inline(always)]
    fn with_bits(self, bits: u8) -> Self {
        Self(v128_or(self.0, u8x16_splat(bits)))
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        Self(v128_or(self.0, other.0))
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self(v128_and(self.0, other.0))
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        Self(v128_andnot(self.0, other.0))
    }

    #[inline(always)]
    fn mask(self) -> u64 {
        u8x16_bitmask(self.0).into()
    }
}

/// The kernel that every processor of this target has.
#[derive(Clone, Copy, Debug)]
pub struct Baseline;

impl Shuffle for Baseline {
    #[inline(always)]
    fn shuffle(self, bytes: u64, indices: u64) -> u64 {
        u64x2_extract_lane::<0>(u8x16_swizzle(u64x2_splat(bytes), u64x2_splat(indices)))
    }
}

impl Kernel for Baseline {
    const NAME: &'static str = "simd128";
    type Block = Quarters<Short>;

    #[inline(always)]
    fn load(self, bytes: &[u8; BLOCK]) -> Self::Block {
        quarters(bytes, short)
    }

    #[inline(always)]
    fn outside(self, set: &AsciiSet, bytes: &[u8; BLOCK], candidates: u64) -> u64 {
        quarters(bytes, |quarter| short(quarter).outside(set)).mask() & candidates
    }

    #[inline(always)]
    fn pack(self, bytes: &[u8; BLOCK], keep: u64, out: &mut [u8; BLOCK]) {
        shuffle::pack(self, bytes, keep, out);
    }
}
