//! A row as runs of text with one brush each, in bytes that need no side table.
//!
//! A run is a tag, its text's length in two bytes, its brush in 0, 4 or 16, perhaps a link after
//! its own length, and then the text. Every reader of rows goes through this form.

use alloc::vec::Vec;
use core::ops::Range;
use core::str;

use super::slot::{GAP, Slot, TAIL};
use super::table::Tables;
use crate::{Emulator, MAX_SEQUENCE_LEN};

const KIND: u8 = 7;
const SHORT_BRUSH: u8 = 8;
const LONG_BRUSH: u8 = 16;
const NEW_LINK: u8 = 32;
/// It has the row's last link again.
const SAME_LINK: u8 = 64;

/// The bits of a brush that has only styles and colours of the palette.
const SHORT_BITS: u128 = (u32::MAX as u128) << 64;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Kind {
    /// Each character fills one cell.
    Narrow,
    /// Each fills two.
    Wide,
    /// All the text fills one cell.
    NarrowCluster,
    /// All of it fills two.
    WideCluster,
    /// A space that stands for a [`GAP`].
    Gap,
    /// No text. The rest of the row has this background.
    Fill,
}

#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub(crate) kind: Kind,
    /// It has no link's number.
    pub(crate) brush: Slot,
    /// What follows `OSC 8;`, or nothing.
    pub(crate) link: &'a str,
    pub(crate) text: &'a str,
}

impl<'a> Run<'a> {
    /// The cells that each of its characters or its one cluster fills.
    pub(crate) fn step(&self) -> usize {
        1 + usize::from(matches!(self.kind, Kind::Wide | Kind::WideCluster))
    }

    pub(crate) fn is_cluster(&self) -> bool {
        matches!(self.kind, Kind::NarrowCluster | Kind::WideCluster)
    }

    pub(crate) fn cells(&self) -> usize {
        self.step() * if self.is_cluster() { 1 } else { self.text.chars().count() }
    }

    /// Takes as much from its start as fits in `cells`.
    pub(crate) fn take(&mut self, cells: usize) -> Self {
        let len = match cells / self.step() {
            0 => 0,
            count if count >= self.text.len() || self.is_cluster() => self.text.len(),
            count => self.text.char_indices().nth(count).map_or(self.text.len(), |(at, _)| at),
        };
        let text;
        (text, self.text) = self.text.split_at(len);
        Self { text, ..*self }
    }

    /// The text of each cell.
    pub(crate) fn texts(mut self) -> impl Iterator<Item = &'a str> {
        core::iter::from_fn(move || Some(self.take(self.step()).text).filter(|it| !it.is_empty()))
    }
}

/// Packs one row at a time.
#[derive(Clone, Default)]
pub(crate) struct Packer {
    bytes: Vec<u8>,
    /// Where the row's last link lies.
    link: Range<usize>,
    /// The bytes of links that the row may still take.
    link_room: usize,
}

impl Packer {
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Begins a row of `cols` cells.
    #[inline(always)]
    pub(crate) fn restart(&mut self, cols: usize) {
        self.bytes.clear();
        (self.link, self.link_room) = (0..0, MAX_SEQUENCE_LEN + cols * Emulator::LINK_LEN_PER_CELL);
    }

    pub(crate) fn push(&mut self, run: Run<'_>) {
        let head = self.begin(run.kind, run.brush, run.link);
        self.bytes.extend_from_slice(run.text.as_bytes());
        self.end(head);
    }

    /// Packs a row.
    pub(crate) fn pack(&mut self, mut slots: &[Slot], fill: Slot, cols: usize, tables: &Tables) {
        self.restart(cols);
        while let Some(&first) = slots.first() {
            let (brush, kind) = (first.brush(), kind_of(slots));
            let link = if first.link() == 0 { "" } else { tables.links.get(first.link()) };
            let head = self.begin(kind, brush.with_link(0), link);
            let count = match kind {
                Kind::Narrow | Kind::Wide => self.push_characters(slots, brush, kind),
                Kind::Gap | Kind::Fill => {
                    self.bytes.push(b' ');
                    1
                }
                Kind::NarrowCluster | Kind::WideCluster => {
                    self.bytes.extend_from_slice(tables.clusters.get(first.cluster()).as_bytes());
                    1 + usize::from(kind == Kind::WideCluster)
                }
            };
            self.end(head);
            slots = &slots[count..];
        }
        if fill != Slot::BLANK {
            self.begin(Kind::Fill, fill.brush(), "");
        }
    }

    /// Appends the characters of this brush and kind that `slots` start with, and counts the cells.
    #[inline(always)]
    fn push_characters(&mut self, slots: &[Slot], brush: Slot, kind: Kind) -> usize {
        let mut at = 0;
        loop {
            if kind == Kind::Narrow {
                let rest = &slots[at..];
                let count = rest.iter().take_while(|slot| slot.0 & !0x7f == brush.0).count();
                self.bytes.extend(rest[..count].iter().map(|slot| slot.0 as u8));
                at += count;
            }
            let next = slots.get(at).filter(|slot| slot.brush() == brush);
            match next.and_then(|slot| char::from_u32(slot.code())) {
                Some(c) if kind_of(&slots[at..]) == kind => {
                    self.bytes.extend(c.encode_utf8(&mut [0; 4]).bytes());
                    at += 1 + usize::from(kind == Kind::Wide);
                }
                _ => return at,
            }
        }
    }

    /// Writes all of a run but its text. Returns where its tag is, and where the text will start.
    #[inline(always)]
    fn begin(&mut self, kind: Kind, brush: Slot, link: &str) -> (usize, usize) {
        let head = self.bytes.len();
        if brush.0 & !SHORT_BITS == 0 {
            // All seven bytes are written and some taken back, which needs no branch.
            let has_brush = brush.0 != 0;
            let tag = kind as u8 | if has_brush { SHORT_BRUSH } else { 0 };
            let word = ((brush.0 >> 64) as u64) << 24 | u64::from(tag);
            self.bytes.extend_from_slice(&word.to_le_bytes());
            self.bytes.truncate(head + 3 + 4 * usize::from(has_brush));
        } else {
            self.bytes.extend_from_slice(&[kind as u8 | LONG_BRUSH, 0, 0]);
            self.bytes.extend_from_slice(&brush.0.to_le_bytes());
        }
        if !link.is_empty() {
            self.add_link(head, link.as_bytes());
        }
        (head, self.bytes.len())
    }

    fn add_link(&mut self, head: usize, link: &[u8]) {
        if self.bytes[self.link.clone()] == *link {
            self.bytes[head] |= SAME_LINK;
        } else if let Some(room) = self.link_room.checked_sub(link.len()) {
            self.bytes[head] |= NEW_LINK;
            self.bytes.extend_from_slice(&(link.len() as u16).to_le_bytes());
            (self.link, self.link_room) = (self.bytes.len()..self.bytes.len() + link.len(), room);
            self.bytes.extend_from_slice(link);
        }
    }

    /// The widest row has 40,000 bytes of characters, so the length fits.
    #[inline(always)]
    fn end(&mut self, (head, start): (usize, usize)) {
        let len = (self.bytes.len() - start) as u16;
        self.bytes[head + 1..head + 3].copy_from_slice(&len.to_le_bytes());
    }
}

#[inline(always)]
fn kind_of(slots: &[Slot]) -> Kind {
    let is_wide = slots.get(1).is_some_and(|next| next.code() == TAIL);
    match (slots[0].code(), is_wide) {
        (..=0x10_ffff, false) => Kind::Narrow,
        (..=0x10_ffff, true) => Kind::Wide,
        (GAP.., _) => Kind::Gap,
        (_, false) => Kind::NarrowCluster,
        (_, true) => Kind::WideCluster,
    }
}

/// The runs of a packed row.
#[derive(Clone, Default)]
pub(crate) struct Runs<'a> {
    bytes: &'a [u8],
    link: &'a str,
    /// Bits that every brush gets.
    flags: u128,
}

impl<'a> Runs<'a> {
    pub(crate) fn new(bytes: &'a [u8], flags: u128) -> Self {
        Self { bytes, link: "", flags }
    }

    fn bytes<const N: usize>(&mut self) -> Option<[u8; N]> {
        let taken;
        (taken, self.bytes) = self.bytes.split_first_chunk()?;
        Some(*taken)
    }

    fn text(&mut self, len: [u8; 2]) -> Option<&'a str> {
        let taken;
        (taken, self.bytes) = self.bytes.split_at_checked(u16::from_le_bytes(len).into())?;
        str::from_utf8(taken).ok()
    }
}

impl<'a> Iterator for Runs<'a> {
    type Item = Run<'a>;

    fn next(&mut self) -> Option<Run<'a>> {
        use Kind::*;
        let [tag, len @ ..] = self.bytes::<3>()?;
        let brush = match tag & (SHORT_BRUSH | LONG_BRUSH) {
            0 => 0,
            SHORT_BRUSH => u128::from(u32::from_le_bytes(self.bytes()?)) << 64,
            _ => u128::from_le_bytes(self.bytes()?),
        };
        if tag & NEW_LINK != 0 {
            let len = self.bytes()?;
            self.link = self.text(len)?;
        }
        Some(Run {
            kind: [Narrow, Wide, NarrowCluster, WideCluster, Gap, Fill][usize::from(tag & KIND)],
            brush: Slot(brush | self.flags),
            link: if tag & (NEW_LINK | SAME_LINK) != 0 { self.link } else { "" },
            text: self.text(len)?,
        })
    }
}
