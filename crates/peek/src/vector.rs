//! Byte searches, 64 bytes at a time, with the vector width chosen at run time.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod portable;
mod string;

use portable::Portable;
pub(crate) use string::plain_len;

/// The bytes in a block: one for each bit of a mask.
pub(crate) const BLOCK: usize = 64;

/// Turns blocks into masks. Bit `n` of a mask speaks of byte `n`.
pub(crate) trait Kernel: Copy {
    type Block: Copy;

    fn load(self, bytes: &[u8; BLOCK]) -> Self::Block;

    fn equal(self, block: Self::Block, byte: u8) -> u64;

    /// The bytes from `low` to `high`, both included.
    fn within(self, block: Self::Block, low: u8, high: u8) -> u64;

    /// Whether `block` has no quote or control, and only `n` or `t` after a backslash.
    /// `before` starts one byte earlier.
    fn is_prose(self, before: Self::Block, block: Self::Block) -> bool;

    /// Sets bit 5 of every byte, which turns square brackets into curly ones.
    fn fold(self, block: Self::Block) -> Self::Block;

    /// Bit `n` of the result is the parity of bits 0 to `n`.
    fn parity(self, mask: u64) -> u64;

    /// The offset of the first `{` that follows an LF.
    fn brace_after_lf(self, bytes: &[u8]) -> Option<usize>;
}

/// Work that can be compiled for each kernel. `run` must be `#[inline(always)]`,
/// or it is built without the kernel's instructions.
pub(crate) trait Task {
    type Output;

    fn run(self, kernel: impl Kernel) -> Self::Output;
}

/// The best kernel that this processor has.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Vectors {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
}

impl Vectors {
    pub(crate) fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(kernel) = avx2::Avx2::detect() {
            return Self::Avx2(kernel);
        }
        Self::Portable
    }

    #[inline]
    pub(crate) fn run<T: Task>(self, task: T) -> T::Output {
        match self {
            Self::Portable => Portable.run(task),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(kernel) => kernel.run(task),
        }
    }

    /// The offset of the first `{` that follows an LF.
    #[inline]
    pub(crate) fn brace_after_lf(self, bytes: &[u8]) -> Option<usize> {
        struct Search<'a>(&'a [u8]);

        impl Task for Search<'_> {
            type Output = Option<usize>;

            #[inline(always)]
            fn run(self, kernel: impl Kernel) -> Option<usize> {
                kernel.brace_after_lf(self.0)
            }
        }
        self.run(Search(bytes))
    }
}

/// The positions of the set bits of `mask`, lowest first.
#[inline(always)]
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        bit
    })
}

#[cfg(test)]
mod tests {
    use alloc::vec;

    use super::*;

    const RANGES: [(u8, u8); 4] = [(0, 0x1f), (0, b' '), (b'0', b'9'), (0x7f, 0xff)];

    struct CheckMasks([u8; BLOCK]);

    impl Task for CheckMasks {
        type Output = ();

        fn run(self, kernel: impl Kernel) {
            let mask = |test: &dyn Fn(u8) -> bool| {
                (0..BLOCK).filter(|&at| test(self.0[at])).map(|at| 1 << at).sum::<u64>()
            };
            let block = kernel.load(&self.0);
            for byte in [0, b'"', b'{', 0x80, 0xff] {
                assert_eq!(kernel.equal(block, byte), mask(&|b| b == byte));
            }
            assert_eq!(kernel.equal(kernel.fold(block), b'{'), mask(&|b| b == b'{' || b == b'['));
            for (low, high) in RANGES {
                assert_eq!(kernel.within(block, low, high), mask(&|b| (low..=high).contains(&b)));
            }
            let some = mask(&|b| b % 3 == 0);
            let parity = (0..BLOCK).map(|at| u64::from((some << (63 - at)).count_ones() % 2) << at);
            assert_eq!(kernel.parity(some), parity.sum());
        }
    }

    #[test]
    fn every_kernel_masks_every_byte_in_every_place() {
        for vectors in [Vectors::Portable, Vectors::detect()] {
            for first in 0..=u8::MAX {
                vectors.run(CheckMasks(core::array::from_fn(|at| first.wrapping_add(at as u8))));
            }
        }
    }

    struct IsProse([u8; BLOCK + 1]);

    impl Task for IsProse {
        type Output = bool;

        fn run(self, kernel: impl Kernel) -> bool {
            let [before, block] = [self.0.first_chunk(), self.0.last_chunk()];
            kernel.is_prose(kernel.load(before.unwrap()), kernel.load(block.unwrap()))
        }
    }

    #[test]
    fn every_kernel_knows_prose_by_every_byte_in_every_place() {
        for vectors in [Vectors::Portable, Vectors::detect()] {
            for (byte, at) in (0..=u8::MAX).flat_map(|byte| [1, 2, 32, 33, 64].map(|at| (byte, at)))
            {
                let mut bytes = [b'n'; BLOCK + 1];
                bytes[at] = byte;
                assert_eq!(vectors.run(IsProse(bytes)), byte >= b' ' && byte != b'"');
                bytes[at - 1] = b'\\';
                assert_eq!(vectors.run(IsProse(bytes)), byte == b'n' || byte == b't');
            }
        }
    }

    #[test]
    fn every_kernel_finds_a_brace_after_lf_in_every_place() {
        for vectors in [Vectors::Portable, Vectors::detect()] {
            for (filler, len) in [b'x', b'{', b'\n'].into_iter().flat_map(|filler| {
                [0, 1, 2, 32, 33, 64, 65, 129, 160, 161, 290, 450].map(|len| (filler, len))
            }) {
                assert_eq!(vectors.brace_after_lf(&vec![filler; len]), None);
                for at in 1..len {
                    let mut bytes = vec![filler; len];
                    bytes[at - 1..=at].copy_from_slice(b"\n{");
                    for skip in [0, 1, 17].into_iter().filter(|&skip| skip < len) {
                        let expected = at.checked_sub(skip).filter(|&at| at > 0);
                        assert_eq!(vectors.brace_after_lf(&bytes[skip..]), expected);
                    }
                }
            }
        }
    }
}
