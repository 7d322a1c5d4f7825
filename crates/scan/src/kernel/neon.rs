//! The kernel for 64-bit Arm: sixteen bytes to a register.
//!
//! NEON cannot gather top bits, so a mask is a sum. Each flagged lane keeps its
//! weight (1, 2, 4 and so on), and lanes 0 and 2 add up to the mask `0b101`.

#![allow(unsafe_code)]

use core::arch::aarch64::*;

use super::shuffle::{self, ROW_BIT, Shuffle};
use super::{BLOCK, Kernel, Quarters, SHORT, quarters};
use crate::{AsciiSet, Lanes};

const WEIGHTS: [u8; SHORT] = [1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128];

/// Sixteen bytes in a register.
#[derive(Clone, Copy, Debug)]
pub struct Short(uint8x16_t);

/// Loads sixteen bytes.
#[inline(always)]
pub fn short(bytes: &[u8; SHORT]) -> Short {
    // SAFETY: the target has NEON, and the load reads just `bytes`.
    Short(unsafe { vld1q_u8(bytes.as_ptr()) })
}

#[inline(always)]
fn splat(byte: u8) -> uint8x16_t {
    short(&[byte; SHORT]).0
}

impl Short {
    #[inline(always)]
    fn outside(self, set: &AsciiSet) -> Self {
        // SAFETY: the target has NEON.
        let (row, bit) = unsafe {
            let row = vqtbl1q_u8(short(&set.rows).0, vandq_u8(self.0, splat(0xf)));
            (row, vqtbl1q_u8(short(&ROW_BIT).0, vshrq_n_u8(self.0, 4)))
        };
        Self(row).and(Self(bit)).equal(0)
    }
}

impl Lanes for Short {
    const LEN: usize = SHORT;

    #[inline(always)]
    fn equal(self, byte: u8) -> Self {
        // SAFETY: the target has NEON.
        Self(unsafe { vceqq_u8(self.0, splat(byte)) })
    }

    #[inline(always)]
    fn within(self, low: u8, high: u8) -> Self {
        // SAFETY: the target has NEON.
        Self(unsafe { vcleq_u8(vsubq_u8(self.0, splat(low)), splat(high - low)) })
    }

    #[inline(always)]
    fn with_bits(self, bits: u8) -> Self {
        self.or(Self(splat(bits)))
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        // SAFETY: the target has NEON.
        Self(unsafe { vorrq_u8(self.0, other.0) })
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        // SAFETY: the target has NEON.
        Self(unsafe { vandq_u8(self.0, other.0) })
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // SAFETY: the target has NEON.
        Self(unsafe { vbicq_u8(self.0, other.0) })
    }

    #[inline(always)]
    fn mask(self) -> u64 {
        // SAFETY: the target has NEON.
        unsafe {
            let weights = vandq_u8(vcltzq_s8(vreinterpretq_s8_u8(self.0)), short(&WEIGHTS).0);
            let interleaved = vzip1q_u8(weights, vextq_u8(weights, weights, 8));
            vaddvq_u16(vreinterpretq_u16_u8(interleaved)).into()
        }
    }

    #[inline(always)]
    fn any(self) -> bool {
        // SAFETY: the target has NEON.
        unsafe { vmaxvq_u8(self.0) >= 0x80 }
    }
}

/// The kernel that every processor of this target has.
#[derive(Clone, Copy, Debug)]
pub struct Baseline;

impl Shuffle for Baseline {
    #[inline(always)]
    fn shuffle(self, bytes: u64, indices: u64) -> u64 {
        // SAFETY: the target has NEON.
        unsafe {
            vget_lane_u64(vreinterpret_u64_u8(vtbl1_u8(vcreate_u8(bytes), vcreate_u8(indices))), 0)
        }
    }
}

impl Kernel for Baseline {
    const NAME: &'static str = "neon";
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
