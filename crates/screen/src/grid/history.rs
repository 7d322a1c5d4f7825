//! The rows that scrolled off, packed into blocks that are used again.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use super::packed::Runs;
use super::row::Ends;
use super::slot::OLD;
use crate::Emulator;

/// A longer row gets a block to itself.
const BLOCK_LEN: usize = 8 << 10;

/// What is known of a row besides its cells.
#[derive(Clone, Copy, Default)]
pub(crate) struct Label {
    pub(crate) ends: Ends,
    /// It left by `CSI S`, which xterm and tmux keep and xterm.js does not.
    pub(crate) was_pushed: bool,
    is_old: bool,
}

impl Label {
    pub(crate) fn new(ends: Ends, was_pushed: bool) -> Self {
        Self { ends, was_pushed, is_old: false }
    }
}

#[derive(Clone, Copy)]
struct Entry {
    /// Blocks are numbered as they are made, and the numbers wrap round.
    block: u16,
    start: u16,
    label: Label,
}

#[derive(Clone, Default)]
pub(crate) struct History {
    entries: VecDeque<Entry>,
    blocks: VecDeque<Vec<u8>>,
    first_block: u16,
    /// The capacity of the blocks.
    weight: usize,
    spare: Vec<u8>,
    depth: usize,
    /// Rows within the depth were dropped, being over the cap in bytes.
    pub(crate) has_lost_rows: bool,
}

impl History {
    #[inline(always)]
    pub(crate) fn depth(&self) -> usize {
        self.depth
    }

    pub(crate) fn set_depth(&mut self, depth: usize) {
        self.depth = depth;
        self.trim();
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    /// The label of the row that is `back` from the end, where the last is 1.
    pub(crate) fn label(&self, back: usize) -> Option<Label> {
        self.entries.get(self.len().checked_sub(back)?).map(|entry| entry.label)
    }

    /// That row's cells.
    pub(crate) fn runs(&self, back: usize) -> Runs<'_> {
        let Some(at) = self.len().checked_sub(back) else { return Runs::default() };
        let entry = self.entries[at];
        let block = &self.blocks[entry.block.wrapping_sub(self.first_block).into()];
        let next = self.entries.get(at + 1).filter(|next| next.block == entry.block);
        let end = next.map_or(block.len(), |next| next.start.into());
        Runs::new(&block[entry.start.into()..end], if entry.label.is_old { OLD } else { 0 })
    }

    #[inline]
    pub(crate) fn push(&mut self, packed: &[u8], label: Label) {
        if self.len() == self.depth {
            self.drop_oldest();
        }
        let has_room = |block: &Vec<u8>| block.len() + packed.len() <= BLOCK_LEN;
        if !self.blocks.back().is_some_and(has_room) {
            self.add_block(packed.len());
        }
        let number = self.first_block.wrapping_add(self.blocks.len() as u16).wrapping_sub(1);
        if let Some(block) = self.blocks.back_mut() {
            self.entries.push_back(Entry { block: number, start: block.len() as u16, label });
            block.extend_from_slice(packed);
        }
        self.trim();
    }

    #[cold]
    fn add_block(&mut self, len: usize) {
        let mut block = core::mem::take(&mut self.spare);
        block.clear();
        block.reserve_exact(len.max(BLOCK_LEN));
        self.weight += block.capacity();
        self.blocks.push_back(block);
    }

    #[inline]
    fn trim(&mut self) {
        // The list of entries may have room for twice as many.
        let is_heavy =
            |it: &Self| it.weight + 2 * size_of::<Entry>() * it.len() > Emulator::MAX_HISTORY_LEN;
        while self.len() > self.depth || is_heavy(self) {
            self.has_lost_rows |= self.len() <= self.depth;
            self.drop_oldest();
        }
    }

    #[inline]
    fn drop_oldest(&mut self) {
        self.entries.pop_front();
        if self.entries.front().is_none_or(|entry| entry.block != self.first_block) {
            let block = self.blocks.pop_front().unwrap_or_default();
            self.first_block = self.first_block.wrapping_add(1);
            self.retire(block);
        }
    }

    pub(crate) fn drop_newest(&mut self) {
        let Some(entry) = self.entries.pop_back() else { return };
        if self.entries.back().is_none_or(|last| last.block != entry.block) {
            let block = self.blocks.pop_back().unwrap_or_default();
            self.retire(block);
        } else if let Some(block) = self.blocks.back_mut() {
            block.truncate(entry.start.into());
        }
    }

    fn retire(&mut self, block: Vec<u8>) {
        self.weight -= block.capacity();
        if block.capacity() == BLOCK_LEN {
            self.spare = block;
        }
    }

    /// Says whether the last row runs on into the screen.
    pub(crate) fn set_wraps(&mut self, wraps: bool) {
        self.entries.back_mut().into_iter().for_each(|entry| entry.label.ends.wraps = wraps);
    }

    pub(crate) fn mark_old(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.label.is_old = true);
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        if !self.entries.is_empty() {
            *self = Self { depth: self.depth, ..Self::default() };
        }
    }
}
