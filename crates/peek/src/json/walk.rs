//! Steps from one member or element to the next, by the marks of a checked line.

use ttysieve_scan::{BLOCK, bits};

use super::{Document, Marks, opens};

/// A place among a document's marks.
pub(super) struct Walk<'a> {
    document: &'a Document<'a>,
    block: usize,
    /// The commas and brackets of that block that are still ahead.
    stops: u64,
}

impl<'a> Walk<'a> {
    #[inline(always)]
    pub(super) fn new(document: &'a Document<'a>, start: usize) -> Self {
        let (block, ahead) = (start / BLOCK, u64::MAX << (start % BLOCK));
        let Marks { commas, brackets, .. } = document.marks.get(block).copied().unwrap_or_default();
        Self { document, block, stops: (commas | brackets) & ahead }
    }

    #[inline(always)]
    fn next_block(&mut self) {
        self.block += 1 + self.document.marks[self.block].skip;
        let Marks { commas, brackets, .. } = self.document.marks[self.block];
        self.stops = commas | brackets;
    }

    /// Moves past the comma or bracket that ends this member or element, and gives both
    /// its offset and the byte.
    #[inline(always)]
    pub(super) fn end_of_entry(&mut self) -> (usize, u8) {
        loop {
            while self.stops == 0 {
                self.next_block();
            }
            let at = self.block * BLOCK + self.stops.trailing_zeros() as usize;
            self.stops &= self.stops - 1;
            match self.document.line[at] {
                mark if opens(mark) => {
                    (self.block, self.stops) = past_container(self.document, self.block, self.stops)
                }
                mark => return (at, mark),
            }
        }
    }
}

/// The block and stops of a [`Walk`] once it is past the bracket that closes the last one.
#[inline(never)]
fn past_container(document: &Document<'_>, block: usize, stops: u64) -> (usize, u64) {
    let (mut walk, mut depth) = (Walk { document, block, stops }, 1);
    loop {
        for bit in bits(walk.stops & document.marks[walk.block].brackets) {
            depth += if opens(document.line[walk.block * BLOCK + bit]) { 1 } else { -1 };
            if depth == 0 {
                return (walk.block, walk.stops & (!1 << bit));
            }
        }
        walk.next_block();
    }
}

/// The offsets of an object's keys, or of an array's elements.
pub(super) struct Entries<'a> {
    walk: Walk<'a>,
    next: Next,
}

enum Next {
    /// The entry after this opening bracket, if there is one.
    First(usize),
    Later,
    None,
}

impl<'a> Entries<'a> {
    /// Those of the container that opens at `bracket`, if there is one.
    #[inline(always)]
    pub(super) fn of(document: &'a Document<'a>, bracket: Option<usize>) -> Self {
        let walk = Walk::new(document, bracket.map_or(0, |at| at + 1));
        Self { walk, next: bracket.map_or(Next::None, Next::First) }
    }
}

impl Iterator for Entries<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let document = self.walk.document;
        let at = match core::mem::replace(&mut self.next, Next::None) {
            // Setting that bit makes `}` of `]` too.
            Next::First(bracket) => Some(document.skip_blanks(bracket + 1))
                .filter(|&at| document.line[at] | 0x20 != b'}')?,
            Next::Later => match self.walk.end_of_entry() {
                (comma, b',') => document.skip_blanks(comma + 1),
                _ => return None,
            },
            Next::None => return None,
        };
        self.next = Next::Later;
        Some(at)
    }
}
