//! The kernel for any processor, in loops that a compiler can vectorise.

use super::{BLOCK, Kernel, Task};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Portable;

impl Portable {
    #[inline(never)]
    pub(super) fn run<T: Task>(self, task: T) -> T::Output {
        task.run(self)
    }
}

#[inline(always)]
fn mask(block: [u8; BLOCK], test: impl Fn(u8) -> bool) -> u64 {
    // The product has the low bit of each of eight bytes in its top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut flags = [0; BLOCK];
    for (flag, byte) in flags.iter_mut().zip(block) {
        *flag = u8::from(test(byte));
    }
    let eights = flags.as_chunks().0.iter().rev();
    eights.fold(0, |mask, &eight| mask << 8 | u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56)
}

impl Kernel for Portable {
    type Block = [u8; BLOCK];

    #[inline(always)]
    fn load(self, bytes: &[u8; BLOCK]) -> Self::Block {
        *bytes
    }

    #[inline(always)]
    fn equal(self, block: Self::Block, byte: u8) -> u64 {
        mask(block, |other| other == byte)
    }

    #[inline(always)]
    fn within(self, block: Self::Block, low: u8, high: u8) -> u64 {
        mask(block, |byte| byte.wrapping_sub(low) <= high - low)
    }

    #[inline(always)]
    fn is_prose(self, before: Self::Block, block: Self::Block) -> bool {
        before.iter().zip(block).fold(true, |is_prose, (&before, byte)| {
            let is_usual = (before != b'\\') | (byte == b'n') | (byte == b't');
            is_prose & is_usual & (byte >= b' ') & (byte != b'"')
        })
    }

    #[inline(always)]
    fn fold(self, mut block: Self::Block) -> Self::Block {
        block.iter_mut().for_each(|byte| *byte |= 0x20);
        block
    }

    #[inline(always)]
    fn parity(self, mask: u64) -> u64 {
        [1, 2, 4, 8, 16, 32].into_iter().fold(mask, |mask, shift| mask ^ mask << shift)
    }

    #[inline]
    fn brace_after_lf(self, bytes: &[u8]) -> Option<usize> {
        memchr::memchr_iter(b'{', bytes).find(|&at| bytes[..at].ends_with(b"\n"))
    }
}
