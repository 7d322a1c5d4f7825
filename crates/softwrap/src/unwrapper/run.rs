//! The text between two stops of a block, and the cells that it fills.

use ttysieve_scan::{BLOCK, Kernel, below_lowest};

use super::Unwrapper;
use super::block::{Block, MAY_PASS_THE_END, Window};
use super::held::Held;

#[derive(Clone, Copy, Debug)]
pub(super) struct TextRun {
    /// These masks are the part of the [`Block`]'s that lies in the run.
    pub(super) text: u64,
    pub(super) cells: u64,
    /// The first byte of each combining mark.
    pub(super) marks: u64,
    tails: u64,
}

impl TextRun {
    /// The run of `text`. It ends before a character that is broken, that may pass
    /// the block's end, or whose effect depends on its neighbours.
    #[inline(always)]
    pub(super) fn new(block: &Block, window: &Window, text: u64, held: &mut Held) -> Self {
        let mut run = Self { text, cells: block.cells & text, marks: 0, tails: block.tails };
        let unknown = block.unknown & text;
        if unknown == 0 {
            return run;
        }
        // A tail that follows no first byte counts as a start, so that it is refused.
        let mut starts = unknown & !(block.tails & (unknown << 1));
        while starts & !MAY_PASS_THE_END != 0 {
            let at = starts.trailing_zeros();
            let len @ ..=4 = 1 + (block.tails >> at >> 1).trailing_ones() else { break };
            let bytes = window[at as usize..].first_chunk().expect("two blocks");
            let Some(width) = held.widths.of(*bytes, len, held.rule) else { break };
            run.cells |= ((1 << width) - 1) << at;
            run.marks |= u64::from(width == 0) << at;
            starts &= starts - 1;
        }
        run.end_before(starts | if run.takes_marks(held) { 0 } else { run.marks });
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

    /// Whether its marks only add to the text, and are sure to pass no limit.
    #[inline(always)]
    fn takes_marks(&self, held: &Held) -> bool {
        // A mark has two bytes or more, and a character comes first.
        const { assert!((BLOCK - 3) / 2 <= Unwrapper::MAX_MARKS_PER_CELL) };
        (self.cells & below_lowest(self.marks) != 0)
            & (held.marks + BLOCK < Unwrapper::MAX_HELD_MARKS)
            & held.is_past_text()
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
        let mut copy_first = |rest: u64| {
            let written = (self.text ^ rest).count_ones() as usize;
            out[written..][..BLOCK].copy_from_slice(block(rest.trailing_zeros()));
        };
        // Copying a stretch or two whole is cheaper than picking out bytes.
        copy_first(self.text);
        let second = without_first(self.text);
        if second == 0 {
            return;
        }
        if without_first(second) == 0 {
            copy_first(second);
        } else {
            kernel.pack(block(0), self.text, out.first_chunk_mut().expect("two blocks"));
        }
    }
}
