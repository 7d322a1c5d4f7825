//! What a search may ask of a block of 64 bytes, whatever the processor.
//!
//! Bit `n` of a mask speaks of byte `n`. Each processor has a file here, and
//! overrides a provided method only where it has an instruction for it.

use crate::lanes::{Lanes, Pair};
use crate::{AsciiSet, bits};

pub(crate) mod words;

/// Compiles the items of the first branch whose condition holds.
macro_rules! first_of {
    (if $when:meta { $($item:item)* } else $($rest:tt)*) => {
        $(#[cfg($when)] $item)*
        #[cfg(not($when))]
        first_of!($($rest)*);
    };
    ({ $($item:item)* }) => { $($item)* };
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
pub(crate) mod avx2;
#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
mod neon;
#[cfg(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"),
    all(target_arch = "wasm32", target_feature = "simd128")
))]
mod shuffle;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod simd128;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod sse2;

first_of! {
    if all(target_arch = "x86_64", target_feature = "sse2") {
        use sse2 as native;
    } else if all(target_arch = "aarch64", target_feature = "neon", target_endian = "little") {
        use neon as native;
    } else if all(target_arch = "wasm32", target_feature = "simd128") {
        use simd128 as native;
    } else {
        use words as native;
    }
}

pub use native::{Baseline, Short, short};

/// The bytes in a block: one for each bit of a mask.
pub const BLOCK: usize = 64;

/// The bytes in a [`Short`].
pub const SHORT: usize = 16;

/// A way to classify blocks. A value exists only if the processor has its instructions.
pub trait Kernel: Copy {
    /// The name by which a test forces it.
    const NAME: &'static str;

    /// [`BLOCK`] bytes in registers.
    type Block: Lanes;

    /// Loads a block.
    fn load(self, bytes: &[u8; BLOCK]) -> Self::Block;

    /// The first block of `bytes`, filled up with `padding` if they are fewer.
    #[inline(always)]
    fn padded(self, bytes: &[u8], padding: u8) -> [u8; BLOCK] {
        let (mut block, len) = ([padding; BLOCK], bytes.len().min(BLOCK));
        block[..len].copy_from_slice(&bytes[..len]);
        block
    }

    /// Those of `candidates` whose byte is not in `set`.
    #[inline(always)]
    fn outside(self, set: &AsciiSet, bytes: &[u8; BLOCK], candidates: u64) -> u64 {
        bits(candidates).fold(0, |mask, at| mask | (u64::from(!set.contains(bytes[at])) << at))
    }

    /// Bit `n` of the result is the parity of bits 0 to `n`.
    #[inline(always)]
    fn parity(self, mask: u64) -> u64 {
        [1, 2, 4, 8, 16, 32].into_iter().fold(mask, |mask, shift| mask ^ (mask << shift))
    }

    /// Writes the bytes that `keep` picks to the start of `out`, and anything after them.
    #[inline(always)]
    fn pack(self, bytes: &[u8; BLOCK], keep: u64, out: &mut [u8; BLOCK]) {
        // Adding 1 clears every bit only if they all lie at the start, where nothing moves.
        if keep & keep.wrapping_add(1) == 0 {
            *out = *bytes;
        } else {
            out.iter_mut().zip(bits(keep)).for_each(|(slot, at)| *slot = bytes[at]);
        }
    }
}

/// A block as four registers of 16 bytes.
type Quarters<L> = Pair<Pair<L>>;

#[inline(always)]
fn quarters<L>(bytes: &[u8; BLOCK], load: impl Fn(&[u8; SHORT]) -> L) -> Quarters<L> {
    let quarter = |n: usize| load(bytes[n * SHORT..].first_chunk().expect("four quarters"));
    Pair(Pair(quarter(0), quarter(1)), Pair(quarter(2), quarter(3)))
}
