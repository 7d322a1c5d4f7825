//! The text between two stops of a block, and the cells that it fills.

use ttysieve_scan::{BLOCK, Kernel, below_lowest, utf8};

use super::Unwrapper;
use super::block::{Block, MAY_PASS_THE_END, Window};
use super::held::Held;

#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    /// These masks are the part of the [`Block`]'s that lies in the run.
    pub(super) text: u64,
    pub(super) cells: u64,
    /// The first byte of each combining mark.
    pub(super) marks: u64,
    tails: u64,
}

impl Run {
    /// The run of `text`. It ends before a character that is broken, that may pass
    /// the block's end, or whose effect depends on its neighbours.
    #[inline(always)]
    pub(super) fn new(block: &Block, window: &Window, text: u64, held: &Held) -> Self {
        let mut run = Self { text, cells: block.cells & text, marks: 0, tails: block.tails };
        let mut unknown = block.unknown & text;
        if unknown != 0 {
            while unknown & !MAY_PASS_THE_END != 0 {
                let at = unknown.trailing_zeros();
                let Some((c, len)) = utf8::decode(&window[at as usize..]) else { break };
                match held.rule.cells_of(c) {
                    _ if held.rule.may_join(c, c) => break,
                    0 if !c.is_control() && run.takes_mark(unknown, held) => run.marks |= 1 << at,
                    0 => break,
                    width => run.cells |= ((1 << width) - 1) << at,
                }
                unknown ^= ((1 << len) - 1) << at;
            }
            run.end_before(unknown);
        }
        run
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.text.count_ones() as usize
    }

    #[inline(always)]
    pub(super) fn width(&self) -> usize {
        self.cells.count_ones() as usize
    }

    /// Ends the run before the lowest bit of `starts`, if it has one.
    #[inline(always)]
    pub(super) fn end_before(&mut self, starts: u64) {
        self.text &= below_lowest(starts);
        self.cells &= below_lowest(starts);
        self.marks &= below_lowest(starts);
    }

    /// Whether a mark at the lowest bit of `start` only adds to the text, and is
    /// sure to pass no limit.
    #[inline(always)]
    fn takes_mark(&self, start: u64, held: &Held) -> bool {
        self.cells & below_lowest(start) != 0
            && (self.marks.count_ones() as usize) < Unwrapper::MAX_MARKS_PER_CELL
            && held.marks + BLOCK < Unwrapper::MAX_HELD_MARKS
            && held.is_past_text()
    }

    /// The bit of the character that fills cell number `n`, from 0, found by halving the block.
    #[inline(always)]
    pub(super) fn start_of_cell(&self, mut n: usize) -> u64 {
        let mut at = 0;
        for step in [32, 16, 8, 4, 2, 1] {
            let passed = ((self.cells >> at) & ((1 << step) - 1)).count_ones() as usize;
            let is_later = usize::from(passed <= n);
            (at, n) = (at + is_later * step, n - is_later * passed);
        }
        (1 << at) >> ((self.tails >> at) & 1)
    }

    /// The first byte of the last character.
    #[inline(always)]
    pub(super) fn start_of_last(&self) -> Option<usize> {
        (self.text & !self.tails).checked_ilog2().map(|at| at as usize)
    }

    /// Writes the text to the start of `out`, and anything after it.
    #[inline(always)]
    pub(super) fn pack(&self, kernel: impl Kernel, window: &Window, out: &mut Window) {
        // Adding its lowest bit carries through the first stretch of a mask, and clears it.
        let without_first = |mask: u64| mask & mask.wrapping_add(mask & mask.wrapping_neg());
        let block = |at: u32| window[at as usize..].first_chunk::<BLOCK>().expect("two blocks");
        let rest = without_first(self.text);
        // Copying a stretch or two whole is cheaper than picking out bytes.
        if without_first(rest) == 0 {
            out[..BLOCK].copy_from_slice(block(self.text.trailing_zeros()));
            let first_len = (self.text ^ rest).count_ones() as usize;
            out[first_len..][..BLOCK].copy_from_slice(block(rest.trailing_zeros()));
        } else {
            kernel.pack(block(0), self.text, out.first_chunk_mut().expect("two blocks"));
        }
    }
}
