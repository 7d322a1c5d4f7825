//! Pairs the brackets of a JSON line.

use ttysieve_scan::BLOCK;

use super::opens;
use crate::MAX_DEPTH;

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
        // A copy stays in registers.
        let mut stack = *self;
        let (mut in_object, mut in_root) = (all_if(stack.inner & 1 != 0), all_if(stack.depth == 1));
        while brackets != 0 {
            let bit = brackets.trailing_zeros() as usize;
            let from_here = brackets | brackets.wrapping_neg();
            let (curly, before) = (u64::from(bytes[bit] >> 5 & 1), stack.inner);
            let is_shallow =
                if opens(bytes[bit]) { stack.push(curly)? } else { stack.pop(curly)? };
            if is_shallow {
                if stack.depth == 0 {
                    return Some(Nests { in_object, in_root, close: Some(bit) });
                }
                in_root ^= from_here;
            }
            in_object ^= all_if((before ^ stack.inner) & 1 != 0) & from_here;
            brackets &= brackets - 1;
        }
        *self = stack;
        Some(Nests { in_object, in_root, close: None })
    }

    /// Tells whether the bracket is the root's, or a member's of it.
    #[inline(always)]
    fn push(&mut self, curly: u64) -> Option<bool> {
        if self.depth >= INNER {
            self.spill()?;
        }
        (self.inner, self.depth) = (self.inner << 1 | curly, self.depth + 1);
        Some(self.depth <= 2)
    }

    /// Tells the same as [`push`](Self::push).
    #[inline(always)]
    fn pop(&mut self, curly: u64) -> Option<bool> {
        if self.inner & 1 != curly {
            return None;
        }
        (self.inner, self.depth) = (self.inner >> 1, self.depth - 1);
        if self.depth >= INNER {
            (self.inner, self.outer) = (self.inner | self.outer << 63, self.outer >> 1);
        }
        Some(self.depth <= 1)
    }

    #[inline(always)]
    fn spill(&mut self) -> Option<()> {
        self.outer = self.outer << 1 | self.inner >> 63;
        (self.depth < MAX_DEPTH).then_some(())
    }
}
