//! The texts that do not fit in a cell: links, and characters with combining marks.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use super::slot::{FIRST_CLUSTER, GAP, MAX_LINK, Slot};
use crate::Emulator;

#[derive(Clone)]
pub(crate) struct Tables {
    pub(crate) links: Table,
    pub(crate) clusters: Table,
}

impl Default for Tables {
    fn default() -> Self {
        Self {
            links: Table::new(MAX_LINK, Slot::link, Slot::with_link),
            clusters: Table::new(GAP - FIRST_CLUSTER - 1, Slot::cluster, Slot::with_cluster),
        }
    }
}

/// Texts by number, from 1. Those that no cell uses any more are swept out now and then.
#[derive(Clone)]
pub(crate) struct Table {
    text: String,
    ends: Vec<u32>,
    max_count: usize,
    number_in: fn(Slot) -> u32,
    renumber: fn(Slot, u32) -> Slot,
    /// How many texts, and how many bytes, were offered since the last sweep.
    offered: (usize, usize),
    /// Recent joins: a cell's code, the character that joined it, and the number of the result.
    /// Scripts with many marks repeat a few hundred of them.
    joins: Vec<(u32, char, u32)>,
}

const JOINS: usize = 256;

fn place_of_join(code: u32, c: char) -> usize {
    (code * 37 + u32::from(c)) as usize % JOINS
}

impl Table {
    fn new(max_count: u32, number_in: fn(Slot) -> u32, renumber: fn(Slot, u32) -> Slot) -> Self {
        let (text, ends, offered, joins) = Default::default();
        Self { text, ends, max_count: max_count as usize, number_in, renumber, offered, joins }
    }

    /// Number 0 is the empty text.
    #[inline]
    pub(crate) fn get(&self, number: u32) -> &str {
        let end =
            |number: u32| number.checked_sub(1).map_or(0, |at| self.ends[at as usize] as usize);
        &self.text[end(number.saturating_sub(1))..end(number)]
    }

    /// Returns the text's number, unless the table is full.
    pub(crate) fn add(&mut self, text: &str) -> Option<u32> {
        let last = self.ends.len() as u32;
        if self.get(last) == text {
            return Some(last);
        }
        self.offered = (self.offered.0 + 1, self.offered.1 + text.len() + size_of::<u32>());
        let len = self.text.len() + text.len() + size_of_val(&self.ends[..]);
        (self.ends.len() < self.max_count && len < Emulator::MAX_TABLE_LEN).then(|| {
            self.text.push_str(text);
            self.ends.push(self.text.len() as u32);
            last + 1
        })
    }

    #[inline]
    pub(crate) fn recall(&self, code: u32, c: char) -> Option<u32> {
        let &(base, mark, number) = self.joins.get(place_of_join(code, c))?;
        ((base, mark) == (code, c)).then_some(number)
    }

    pub(crate) fn remember(&mut self, code: u32, c: char, number: u32) {
        self.joins.resize(JOINS, Default::default());
        self.joins[place_of_join(code, c)] = (code, c, number);
    }

    /// A sweep visits every cell, so it waits until it is paid for. It still comes before a
    /// quarter of the table is waste.
    pub(crate) fn needs_sweep(&self, cells: usize) -> bool {
        let (count, len) = self.offered;
        let worthwhile = (16 * cells).max(self.text.len() / 2).max(4096);
        count > self.max_count / 4 || len > worthwhile.min(Emulator::MAX_TABLE_LEN / 4)
    }

    /// Keeps only what `slots` use, and gives them the new numbers.
    pub(crate) fn sweep<'a>(&mut self, slots: impl Iterator<Item = &'a mut Slot>) {
        let mut kept = Self::new(self.max_count as u32, self.number_in, self.renumber);
        let mut numbers = vec![0; self.ends.len() + 1];
        for slot in slots {
            let old = (self.number_in)(*slot);
            if old > 0 {
                let new = &mut numbers[old as usize];
                if *new == 0 {
                    kept.text.push_str(self.get(old));
                    kept.ends.push(kept.text.len() as u32);
                    *new = kept.ends.len() as u32;
                }
                *slot = (self.renumber)(*slot, *new);
            }
        }
        *self = kept;
    }
}
