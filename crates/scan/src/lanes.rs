//! The operations that every processor supplies, on however many bytes its registers hold.
//!
//! A test such as `equal` gives flags: the top bit of each lane says yes or no.
//! Flags combine in the registers, and `mask` moves them to an integer, which is
//! the costly step. For the bytes `a1b2`, `within(b'0', b'9').mask()` is `0b1010`.

/// Bytes side by side. A value exists only if the processor has its instructions.
pub trait Lanes: Copy {
    /// How many bytes.
    const LEN: usize;

    /// Flags the lanes that hold `byte`.
    fn equal(self, byte: u8) -> Self;

    /// Flags the lanes from `low` to `high`, both included. The range must leave out a byte.
    fn within(self, low: u8, high: u8) -> Self;

    /// Sets `bits` in every lane.
    fn with_bits(self, bits: u8) -> Self;

    /// Clears all but `bits` in every lane.
    #[inline(always)]
    fn only_bits(self, bits: u8) -> Self {
        let zero = self.and_not(self);
        self.and(zero.with_bits(bits))
    }

    /// The flags of either.
    fn or(self, other: Self) -> Self;

    /// The flags of both.
    fn and(self, other: Self) -> Self;

    /// These flags, less those of `other`. Like `or` and `and`, it acts on every bit of a lane.
    fn and_not(self, other: Self) -> Self;

    /// Bit `n` is the top bit of lane `n`. On plain bytes, that marks what is not ASCII.
    fn mask(self) -> u64;

    /// Whether any lane is flagged.
    #[inline(always)]
    fn any(self) -> bool {
        self.mask() != 0
    }
}

/// Two registers as one of twice the length, which is how blocks are built.
#[derive(Clone, Copy, Debug)]
pub struct Pair<L>(pub(crate) L, pub(crate) L);

impl<L: Lanes> Lanes for Pair<L> {
    const LEN: usize = 2 * L::LEN;

    #[inline(always)]
    fn equal(self, byte: u8) -> Self {
        Self(self.0.equal(byte), self.1.equal(byte))
    }

    #[inline(always)]
    fn within(self, low: u8, high: u8) -> Self {
        Self(self.0.within(low, high), self.1.within(low, high))
    }

    #[inline(always)]
    fn with_bits(self, bits: u8) -> Self {
        Self(self.0.with_bits(bits), self.1.with_bits(bits))
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0), self.1.or(other.1))
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self(self.0.and(other.0), self.1.and(other.1))
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        Self(self.0.and_not(other.0), self.1.and_not(other.1))
    }

    #[inline(always)]
    fn mask(self) -> u64 {
        self.0.mask() | (self.1.mask() << L::LEN)
    }

    #[inline(always)]
    fn any(self) -> bool {
        self.0.or(self.1).any()
    }
}
