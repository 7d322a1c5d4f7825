//! The kernel for any processor: eight bytes to a 64-bit word.
//!
//! Each byte's top bit is kept out of the arithmetic, so that no carry crosses
//! into the next byte. To ask whether a byte is over 9, add 0x76 to its low seven
//! bits: 9 gives 0x7f and 10 gives 0x80, so the top bit is the answer.

// Where the target has vectors, only tests use this file.
#![allow(dead_code, unreachable_pub)]

use super::{BLOCK, Kernel, Quarters, SHORT, quarters};
use crate::lanes::{Lanes, Pair};

const ONES: u64 = u64::MAX / 0xff;
const TOPS: u64 = 0x80 * ONES;

/// Sixteen bytes in words.
pub type Short = Pair<Word>;

/// Loads sixteen bytes.
#[inline(always)]
pub fn short(bytes: &[u8; SHORT]) -> Short {
    let both = u128::from_le_bytes(*bytes);
    Pair(Word(both as u64), Word((both >> 64) as u64))
}

/// Eight bytes, the first lowest.
#[derive(Clone, Copy, Debug)]
pub struct Word(u64);

impl Word {
    #[inline(always)]
    fn at_most(self, limit: u8) -> Self {
        let low_is_over = (self.0 & !TOPS) + ONES * u64::from(0x7f - (limit & 0x7f));
        Self(!if limit < 0x80 { self.0 | low_is_over } else { self.0 & low_is_over })
    }
}

impl Lanes for Word {
    const LEN: usize = 8;

    #[inline(always)]
    fn equal(self, byte: u8) -> Self {
        Self(self.0 ^ (ONES * u64::from(byte))).at_most(0)
    }

    #[inline(always)]
    fn within(self, low: u8, high: u8) -> Self {
        if low == 0 {
            self.at_most(high)
        } else {
            self.at_most(high).and_not(self.at_most(low - 1))
        }
    }

    #[inline(always)]
    fn with_bits(self, bits: u8) -> Self {
        Self(self.0 | (ONES * u64::from(bits)))
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    #[inline(always)]
    fn mask(self) -> u64 {
        // The product gathers the eight top bits in its top byte.
        (self.0 & TOPS).wrapping_mul(0x0002_0408_1020_4081) >> 56
    }

    #[inline(always)]
    fn any(self) -> bool {
        self.0 & TOPS != 0
    }
}

/// The kernel that every processor has.
#[derive(Clone, Copy, Debug)]
pub struct Baseline;

impl Kernel for Baseline {
    const NAME: &'static str = "words";
    type Block = Quarters<Short>;

    #[inline(always)]
    fn load(self, bytes: &[u8; BLOCK]) -> Self::Block {
        quarters(bytes, short)
    }
}
