//! One screen's stack of flags in kitty's keyboard protocol.

use alloc::vec::Vec;

use arrayvec::ArrayVec;

/// Four times what kitty keeps.
const MAX_ENTRIES: usize = 32;

#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub(crate) struct Keyboard {
    /// The flags while nothing is pushed.
    base: u8,
    /// The newest entries.
    entries: ArrayVec<u8, MAX_ENTRIES>,
    /// How many were pushed, for a terminal that keeps more.
    depth: u16,
}

/// kitty keeps seven bits.
fn flags(parameter: u16) -> u8 {
    parameter as u8 & 0x7f
}

impl Keyboard {
    pub(super) fn flags(&self) -> u8 {
        self.entries.last().copied().unwrap_or(self.base)
    }

    pub(super) fn push(&mut self, parameter: u16) {
        if self.entries.is_full() {
            self.entries.remove(0);
        }
        self.entries.push(flags(parameter));
        self.depth = self.depth.saturating_add(1);
    }

    pub(super) fn pop(&mut self, count: u16) {
        self.entries.truncate(self.entries.len().saturating_sub(count.into()));
        match self.depth.checked_sub(count) {
            Some(depth) => self.depth = depth,
            None => *self = Self::default(),
        }
    }

    /// Acts on `CSI = parameter ; how u`.
    pub(super) fn set(&mut self, parameter: u16, how: u16) {
        let top = self.entries.last_mut().unwrap_or(&mut self.base);
        match how {
            0 | 1 => *top = flags(parameter),
            2 => *top |= flags(parameter),
            3 => *top &= !flags(parameter),
            _ => {}
        }
    }

    pub(crate) fn enter(&self, out: &mut Vec<u8>) {
        if self.base != 0 {
            put!(out, "\x1b[={};1u", self.base);
        }
        self.entries.iter().for_each(|flags| put!(out, "\x1b[>{flags}u"));
    }

    pub(super) fn leave(&self, out: &mut Vec<u8>) {
        if self.depth > 0 {
            put!(out, "\x1b[<{}u", self.depth);
        }
        if self.base != 0 {
            put!(out, "\x1b[=0;1u");
        }
    }
}
