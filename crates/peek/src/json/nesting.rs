//! Pairs the brackets of a JSON line.

use ttysieve_scan::BLOCK;

use crate::MAX_DEPTH;

/// The open brackets.
#[derive(Clone, Copy, Debug)]
pub(super) struct Nesting {
    /// A stack of bits: set for a curly bracket, innermost lowest.
    inner: u64,
    /// Those that deep nesting pushed out of `inner`.
    outer: u64,
    depth: usize,
    /// All ones if the innermost bracket is curly.
    in_object: u64,
    /// All ones if it is the line's first.
    in_root: u64,
}

const INNER: usize = u64::BITS as usize;
const _: () = assert!(MAX_DEPTH <= 2 * INNER);

/// Where in the brackets each byte of a block is. A bracket counts from the byte after it.
pub(super) struct Nests {
    pub(super) openers: u64,
    /// The nearest bracket is curly.
    pub(super) in_object: u64,
    /// The nearest bracket is the line's first.
    pub(super) in_root: u64,
    /// Up to where the line's own object closed. What follows is not ours to judge.
    pub(super) ours: u64,
}

impl Nesting {
    pub(super) const NONE: Self = Self { inner: 0, outer: 0, depth: 0, in_object: 0, in_root: 0 };

    /// Whether the line's own object has closed.
    #[inline(always)]
    pub(super) fn is_closed(&self) -> bool {
        self.depth == 0
    }

    /// Follows the brackets of a block, unless one is wrong or too deep.
    #[inline(always)]
    pub(super) fn follow(&mut self, bytes: &[u8; BLOCK], mut brackets: u64) -> Option<Nests> {
        let Self { in_object, in_root, .. } = *self;
        let mut nests = Nests { openers: 0, in_object, in_root, ours: u64::MAX };
        if brackets == 0 {
            return Some(nests);
        }
        // Copies stay in registers.
        let Self { mut inner, mut depth, .. } = *self;
        while brackets != 0 {
            let (byte, before) = (bytes[brackets.trailing_zeros() as usize], inner);
            // The bits above this bracket.
            let later = brackets ^ brackets.wrapping_neg();
            // A curly bracket is a square one with bit 5 set.
            if byte | 0x20 == b'{' {
                if depth >= INNER {
                    (depth < MAX_DEPTH).then_some(())?;
                    self.outer = (self.outer << 1) | (inner >> 63);
                }
                (inner, depth) = ((inner << 1) | u64::from(byte == b'{'), depth + 1);
                nests.openers |= brackets & brackets.wrapping_neg();
                nests.in_root ^= if depth <= 2 { later } else { 0 };
            } else {
                (byte == b']' | ((inner as u8 & 1) << 5)).then_some(())?;
                (inner, depth) = (inner >> 1, depth - 1);
                if depth == 0 {
                    nests.ours = brackets ^ (brackets - 1);
                    break;
                } else if depth >= INNER {
                    (inner, self.outer) = (inner | (self.outer << 63), self.outer >> 1);
                }
                nests.in_root ^= if depth == 1 { later } else { 0 };
            }
            nests.in_object ^= ((before ^ inner) & 1).wrapping_neg() & later;
            brackets &= brackets - 1;
        }
        (self.inner, self.depth) = (inner, depth);
        self.in_object = (inner & 1).wrapping_neg();
        self.in_root = u64::from(depth == 1).wrapping_neg();
        Some(nests)
    }
}
