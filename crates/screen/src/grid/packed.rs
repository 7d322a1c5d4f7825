//! A row as runs of text with one brush each, in bytes that need no side table.
//!
//! A run is a tag, its text's length in two bytes, its brush in 0, 4 or 16, perhaps a link after
//! its own length, and then the text. Every reader of rows goes through this form.

use alloc::vec::Vec;
use core::ops::Range;
use core::str;

use ttysieve_softwrap::WidthRule;

use super::slot::{Slot, TAIL};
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

/// The most bytes of a run before its link and its text.
const MAX_HEAD_LEN: usize = 3 + size_of::<Slot>();

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Kind {
    /// Each character fills the cells that the width rule gives it.
    Text,
    /// All the text fills one cell.
    NarrowCluster,
    /// All of it fills two.
    WideCluster,
    /// A space that stands for a [`GAP`](super::GAP).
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
    pub(crate) fn is_cluster(&self) -> bool {
        matches!(self.kind, Kind::NarrowCluster | Kind::WideCluster)
    }

    /// The text of each cell, and its width.
    pub(crate) fn cells(self, rule: WidthRule) -> impl Iterator<Item = (&'a str, usize)> {
        let mut rest = self.text;
        core::iter::from_fn(move || {
            let first = rest.chars().next()?;
            let (len, width) = match self.kind {
                Kind::NarrowCluster => (rest.len(), 1),
                Kind::WideCluster => (rest.len(), 2),
                _ => (first.len_utf8(), rule.cells_of(first).max(1)),
            };
            let text;
            (text, rest) = rest.split_at(len);
            Some((text, width))
        })
    }

    /// Takes as much from its start as fits in `room` columns, and says how many that fills.
    pub(crate) fn take(&mut self, room: usize, rule: WidthRule) -> (Self, usize) {
        let (mut len, mut width) = (0, 0);
        if self.text.is_ascii() {
            (len, width) = (self.text.len().min(room), self.text.len().min(room));
        } else {
            for (text, more) in self.cells(rule) {
                if width + more > room {
                    break;
                }
                (len, width) = (len + text.len(), width + more);
            }
        }
        let text;
        (text, self.text) = self.text.split_at(len);
        (Self { text, ..*self }, width)
    }

    /// The columns that it fills.
    pub(crate) fn width(mut self, rule: WidthRule) -> usize {
        self.take(usize::MAX, rule).1
    }
}

/// Packs one row at a time.
#[derive(Clone, Default)]
pub(crate) struct Packer {
    /// The row is its first `len` bytes. Room is made for a run at a time, and not for each byte.
    buffer: Vec<u8>,
    len: usize,
    /// Where the row's last link lies.
    link: Range<usize>,
    /// The bytes of links that the row may still take.
    link_room: usize,
}

impl Packer {
    #[inline(always)]
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.buffer[..self.len]
    }

    /// Begins a row of `cols` cells.
    #[inline(always)]
    pub(crate) fn restart(&mut self, cols: usize) {
        let link_room = MAX_SEQUENCE_LEN + cols * Emulator::LINK_LEN_PER_CELL;
        (self.len, self.link, self.link_room) = (0, 0..0, link_room);
    }

    pub(crate) fn push(&mut self, run: Run<'_>) {
        let head = self.begin(run.kind, run.brush, run.link, run.text.len());
        self.buffer[self.len..][..run.text.len()].copy_from_slice(run.text.as_bytes());
        self.end(head, run.text.len());
    }

    /// Packs a row.
    pub(crate) fn pack(&mut self, mut slots: &[Slot], fill: Slot, cols: usize, tables: &Tables) {
        self.restart(cols);
        while let [first, rest @ ..] = slots {
            let brush = first.brush().with_link(0);
            let link = if first.link() == 0 { "" } else { tables.links.get(first.link()) };
            if first.code() <= char::MAX.into() {
                let head = self.begin(Kind::Text, brush, link, 4 * slots.len());
                let len = encode(&mut slots, first.brush(), &mut self.buffer[self.len..]);
                self.end(head, len);
                continue;
            }
            let is_wide = rest.first().is_some_and(|next| next.code() == TAIL);
            let (kind, text) = match first.cluster() {
                0 => (Kind::Gap, " "),
                number if is_wide => (Kind::WideCluster, tables.clusters.get(number)),
                number => (Kind::NarrowCluster, tables.clusters.get(number)),
            };
            self.push(Run { kind, brush, link, text });
            slots = &rest[usize::from(is_wide)..];
        }
        if fill != Slot::BLANK {
            self.push(Run { kind: Kind::Fill, brush: fill.brush(), link: "", text: "" });
        }
    }

    /// Writes all of a run but its text, makes room for that, and returns where its tag is.
    #[inline(always)]
    fn begin(&mut self, kind: Kind, brush: Slot, link: &str, text_room: usize) -> usize {
        let head = self.len;
        let end = head + MAX_HEAD_LEN + 2 + link.len() + text_room;
        if end > self.buffer.len() {
            self.buffer.resize(end, 0);
        }
        let out = &mut self.buffer[head..head + MAX_HEAD_LEN];
        if brush.0 & !SHORT_BITS == 0 {
            // The brush is written even if it is not counted, which needs no branch.
            let has_brush = brush.0 != 0;
            out[0] = kind as u8 | if has_brush { SHORT_BRUSH } else { 0 };
            out[3..7].copy_from_slice(&((brush.0 >> 64) as u32).to_le_bytes());
            self.len += 3 + 4 * usize::from(has_brush);
        } else {
            out[0] = kind as u8 | LONG_BRUSH;
            out[3..].copy_from_slice(&brush.0.to_le_bytes());
            self.len += MAX_HEAD_LEN;
        }
        if !link.is_empty() {
            self.add_link(head, link.as_bytes());
        }
        head
    }

    fn add_link(&mut self, head: usize, link: &[u8]) {
        if self.buffer[self.link.clone()] == *link {
            self.buffer[head] |= SAME_LINK;
        } else if let Some(room) = self.link_room.checked_sub(link.len()) {
            self.buffer[head] |= NEW_LINK;
            self.buffer[self.len..][..2].copy_from_slice(&(link.len() as u16).to_le_bytes());
            (self.link, self.link_room) = (self.len + 2..self.len + 2 + link.len(), room);
            self.buffer[self.link.clone()].copy_from_slice(link);
            self.len = self.link.end;
        }
    }

    /// The widest row has 40,000 bytes of characters, so the length fits.
    #[inline(always)]
    fn end(&mut self, head: usize, text_len: usize) {
        self.buffer[head + 1..head + 3].copy_from_slice(&(text_len as u16).to_le_bytes());
        self.len += text_len;
    }
}

/// Takes the characters with this brush from the start of `slots`. Returns their length in `out`.
#[inline(always)]
fn encode(slots: &mut &[Slot], brush: Slot, out: &mut [u8]) -> usize {
    let mut len = 0;
    loop {
        let mut count = 0;
        for (byte, slot) in out[len..].iter_mut().zip(*slots) {
            if slot.0 & !0x7f != brush.0 {
                break;
            }
            (*byte, count) = (slot.0 as u8, count + 1);
        }
        (*slots, len) = (&slots[count..], len + count);
        loop {
            let [slot, rest @ ..] = *slots else { return len };
            if slot.brush() != brush {
                return len;
            }
            match slot.code() {
                ..0x80 => break,
                // Three bytes, as most have: 1110xxxx 10xxxxxx 10xxxxxx.
                code @ 0x800..0x1_0000 => {
                    let bits = code >> 12 | (code << 2) & 0x3f00 | (code & 0x3f) << 16;
                    out[len..len + 4].copy_from_slice(&(bits | 0x80_80_e0).to_le_bytes());
                    len += 3;
                }
                code => {
                    let Some(c) = char::from_u32(code) else { return len };
                    len += c.encode_utf8(&mut out[len..]).len();
                }
            }
            *slots = match rest {
                [tail, rest @ ..] if tail.code() == TAIL => rest,
                _ => rest,
            };
        }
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
            kind: [Text, NarrowCluster, WideCluster, Gap, Fill][usize::from(tag & KIND)],
            brush: Slot(brush | self.flags),
            link: if tag & (NEW_LINK | SAME_LINK) != 0 { self.link } else { "" },
            text: self.text(len)?,
        })
    }
}
