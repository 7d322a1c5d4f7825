//! Finds the places that matter in a stream, with no loop for each sequence.
//!
//! One mask marks each `ESC [`. Another marks the bytes that a sequence's body may
//! hold, and is taken two bytes later, so that an opener lines up with its body.
//! [`run_ends`] then gives the final bytes, and one of no interest needs no more work.

use super::Interest;
use crate::{BLOCK, ESC, Kernel, Lanes, Task, Vectors, run_ends};

/// A block, and the two bytes that its last opener looks at.
const WINDOW: usize = BLOCK + 2;
/// Fills the last window. It neither continues nor ends a sequence, so one that
/// the chunk cuts short is a stop.
const PADDING: u8 = 0x7f;
/// After this many blocks with no sequence, a cheaper search takes over. Changing
/// sooner would cost a wrong branch at each gap in coloured text.
const QUIET_BLOCKS: u32 = 3;
/// Fewer bytes than this are not worth a window.
const FEW: usize = 8;

/// A control or an ESC that the tokenizer must look at, or the end of the chunk.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stop {
    pub(super) start: usize,
    /// For `ESC [`, the first byte that is not of its body. Otherwise it is `start`.
    pub(super) end: usize,
}

/// The stops of one block that are still to come.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stops {
    base: usize,
    /// The controls and ESCs that are stops by themselves.
    starts: u64,
    /// The ends of the control sequences that are stops, each two bytes early.
    ends: u64,
    openers: u64,
    /// The last opener before the block.
    earlier_opener: usize,
}

impl Stops {
    /// The first stop at or after `from`, which must be between sequences.
    #[inline(always)]
    pub(super) fn next(
        &mut self,
        vectors: Vectors,
        interest: &Interest,
        chunk: &[u8],
        from: usize,
    ) -> Stop {
        loop {
            let both = self.starts | self.ends;
            if both == 0 {
                if chunk.len() - from < FEW {
                    return first_among_few(interest, chunk, from);
                }
                *self = vectors.run(Search { interest, chunk, from });
                if self.starts | self.ends == 0 {
                    return Stop { start: chunk.len(), end: chunk.len() };
                }
                continue;
            }
            let stop = self.lowest(both);
            // A stop stays until the caller has reached it.
            if stop.start <= from {
                (self.starts, self.ends) = (self.starts & (both - 1), self.ends & (both - 1));
            }
            if stop.start >= from {
                return stop;
            }
        }
    }

    #[inline(always)]
    fn lowest(&self, both: u64) -> Stop {
        let (at, up_to) = (self.base + both.trailing_zeros() as usize, both ^ (both - 1));
        if self.starts & up_to != 0 {
            return Stop { start: at, end: at };
        }
        let opener = (self.openers & up_to).checked_ilog2();
        Stop {
            start: opener.map_or(self.earlier_opener, |bit| self.base + bit as usize),
            end: at + 2,
        }
    }
}

#[inline]
fn first_among_few(interest: &Interest, chunk: &[u8], from: usize) -> Stop {
    let (low, high) = interest.controls;
    let is_plain = |byte: &&u8| **byte != ESC && !(low..=high).contains(byte);
    let start = from + chunk[from..].iter().take_while(is_plain).count();
    Stop { start, end: start }
}

/// Looks for the first block that has a stop.
struct Search<'a> {
    interest: &'a Interest,
    chunk: &'a [u8],
    from: usize,
}

impl Task for Search<'_> {
    type Output = Stops;

    #[inline(always)]
    fn run(self, kernel: impl Kernel) -> Stops {
        if self.interest.designations {
            self.search::<true>(kernel)
        } else {
            self.search::<false>(kernel)
        }
    }
}

impl Search<'_> {
    #[inline(always)]
    fn search<const DESIGNATIONS: bool>(self, kernel: impl Kernel) -> Stops {
        let Self { interest, chunk, from } = self;
        let (low, high) = interest.controls;
        let (mut base, mut carries, mut quiet) = (from, Carries::default(), 0);
        let mut padded;
        while base < chunk.len() {
            let window = match chunk[base..].first_chunk() {
                Some(window) => window,
                None => {
                    padded = [PADDING; WINDOW];
                    padded[..chunk.len() - base].copy_from_slice(&chunk[base..]);
                    &padded
                }
            };
            let was_open = carries.plain | carries.marked;
            let mut stops = classify::<DESIGNATIONS>(kernel, interest, window, &mut carries);
            if stops.starts | stops.ends != 0 {
                stops.base = base;
                if was_open {
                    let opener = chunk[..base].iter().rposition(|&byte| byte == ESC);
                    stops.earlier_opener = opener.unwrap_or(from);
                }
                return stops;
            }
            base += BLOCK;
            quiet = (quiet + 1) * u32::from(stops.openers == 0);
            if quiet >= QUIET_BLOCKS && !(carries.plain | carries.marked) {
                while let Some(block) = chunk.get(base..).and_then(<[u8]>::first_chunk) {
                    let block = kernel.load(block);
                    if block.equal(ESC).or(block.within(low, high)).any() {
                        break;
                    }
                    base += BLOCK;
                }
                quiet = 0;
            }
        }
        Stops::default()
    }
}

/// Whether a body runs on into the next block.
#[derive(Default)]
struct Carries {
    plain: bool,
    marked: bool,
}

#[inline(always)]
fn classify<const DESIGNATIONS: bool>(
    kernel: impl Kernel,
    interest: &Interest,
    window: &[u8; WINDOW],
    carries: &mut Carries,
) -> Stops {
    let from = |offset: usize| window[offset..].first_chunk().expect("a window has three blocks");
    let (first, second, third) = (kernel.load(from(0)), kernel.load(from(1)), kernel.load(from(2)));

    let escapes = first.equal(ESC);
    let openers = escapes.and(second.equal(b'['));
    let mut starts = escapes.or(first.within(interest.controls.0, interest.controls.1));
    if !DESIGNATIONS {
        starts =
            starts.and_not(escapes.and(second.within(b' ', b'/')).and(third.within(b'0', b'~')));
    }
    let (openers, body) = (openers.mask(), third.within(b' ', b'?').mask());
    let marked = openers & third.within(b'<', b'?').mask();

    let plain_ends = run_ends(openers & !marked, body, &mut carries.plain);
    let marked_ends = run_ends(marked, body, &mut carries.marked);
    let ends = kernel.outside(&interest.dull, from(2), plain_ends)
        | kernel.outside(&interest.dull_marked, from(2), marked_ends);
    let mut starts = starts.mask() & !openers;
    if starts != 0 {
        let escapes = starts & escapes.mask();
        starts ^= escapes ^ kernel.outside(&interest.dull_escapes, from(1), escapes);
    }
    Stops { starts, ends, openers, ..Stops::default() }
}
