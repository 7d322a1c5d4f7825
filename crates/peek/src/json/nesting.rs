//! Pairs the brackets of a JSON line.

use super::opens;
use crate::MAX_DEPTH;
use crate::vector::BLOCK;

/// The open brackets, as a stack of bits: set for a curly one, innermost lowest.
#[derive(Clone, Copy, Debug)]
pub(super) struct Nesting {
    inner: u64,
    /// Those that deep nesting pushed out of `inner`.
    outer: u64,
    depth: usize,
}

const INNER: usize = u64::BITS as usize;
const _: () = assert!(MAX_DEPTH <= 2 * INNER);

/// Where in the brackets each byte of a block is.
pub(super) struct Nests {
    /// The nearest bracket is curly.
    pub(super) in_object: u64,
    /// The nearest bracket is the line's first.
    pub(super) in_root: u64,
    /// Where the line's own object closed.
    pub(super) close: Option<usize>,
}

#[inline(always)]
fn all_if(condition: bool) -> u64 {
    u64::from(condition).wrapping_neg()
}

impl Nesting {
    pub(super) const NONE: Self = Self { inner: 0, outer: 0, depth: 0 };

    /// Follows the brackets of a block, unless one is wrong or too deep.
    #[inline(always)]
    pub(super) fn follow(&mut self, bytes: &[u8; BLOCK], mut brackets: u64) -> Option<Nests> {
        let (mut in_object, mut in_root) = (all_if(self.inner & 1 != 0), all_if(self.depth == 1));
        while brackets != 0 {
            let bit = brackets.trailing_zeros() as usize;
            let from_here = u64::MAX << bit;
            let (curly, before) = (u64::from(bytes[bit] >> 5 & 1), self.inner);
            let outside = if opens(bytes[bit]) { self.push(curly)? } else { self.pop(curly)? };
            if self.depth == 0 {
                return Some(Nests { in_object, in_root, close: Some(bit) });
            }
            in_object ^= all_if((before ^ self.inner) & 1 != 0) & from_here;
            in_root ^= all_if(outside <= 1) & from_here;
            brackets &= brackets - 1;
        }
        Some(Nests { in_object, in_root, close: None })
    }

    /// Gives the depth outside the bracket.
    #[inline(always)]
    fn push(&mut self, curly: u64) -> Option<usize> {
        if self.depth >= INNER {
            self.spill()?;
        }
        (self.inner, self.depth) = (self.inner << 1 | curly, self.depth + 1);
        Some(self.depth - 1)
    }

    /// Gives the depth outside the bracket.
    #[inline(always)]
    fn pop(&mut self, curly: u64) -> Option<usize> {
        if self.inner & 1 != curly {
            return None;
        }
        (self.inner, self.depth) = (self.inner >> 1, self.depth - 1);
        if self.depth >= INNER {
            (self.inner, self.outer) = (self.inner | self.outer << 63, self.outer >> 1);
        }
        Some(self.depth)
    }

    #[inline(always)]
    fn spill(&mut self) -> Option<()> {
        self.outer = self.outer << 1 | self.inner >> 63;
        (self.depth < MAX_DEPTH).then_some(())
    }
}
