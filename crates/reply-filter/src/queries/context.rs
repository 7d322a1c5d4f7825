//! Where a terminal's parser stands after the bytes that have passed.

use crate::{BEL, CAN, ENQ, ESC};

const SUB: u8 = 0x1a;

/// Enough of a terminal's state to know whether a sequence is unfinished.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Context {
    Ground,
    /// After the first byte of a C1 control's UTF-8 form.
    HalfC1,
    Escape,
    Intermediate,
    Csi,
    Osc,
    /// DCS, APC, PM or SOS, which BEL does not end.
    String,
}

impl Context {
    /// Whether `byte` may start a query here. Inside a sequence ENQ does not:
    /// it would not end the sequence, so nothing could stand in for it.
    #[inline]
    pub(super) fn may_start_query(self, byte: u8) -> bool {
        byte == ESC || byte == ENQ && matches!(self, Self::Ground | Self::HalfC1)
    }

    /// Follows `bytes` up to the first that may start a query, and counts them.
    #[inline]
    pub(super) fn pass_until_query(&mut self, bytes: &[u8]) -> usize {
        for (at, &byte) in bytes.iter().enumerate() {
            if self.may_start_query(byte) {
                return at;
            }
            self.push(byte);
            if *self == Self::Ground {
                let rest = &bytes[at + 1..];
                let text = memchr::memchr2(ESC, ENQ, rest).unwrap_or(rest.len());
                rest[..text].last().inspect(|&&last| self.push(last));
                return at + 1 + text;
            }
        }
        bytes.len()
    }

    #[inline]
    pub(super) fn pass(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.push(byte));
    }

    #[inline]
    fn push(&mut self, byte: u8) {
        *self = match (*self, byte) {
            (_, ESC) => Self::Escape,
            (Self::Ground | Self::HalfC1, 0xc2) => Self::HalfC1,
            (Self::HalfC1, _) | (_, CAN | SUB) | (Self::Osc, BEL) => Self::Ground,
            (Self::Escape, b'[') => Self::Csi,
            (Self::Escape, b']') => Self::Osc,
            (Self::Escape, b'P' | b'X' | b'^' | b'_') => Self::String,
            (Self::Escape, b' '..=b'/') => Self::Intermediate,
            (Self::Escape | Self::Intermediate, b'0'..=b'~') | (Self::Csi, b'@'..=b'~') => {
                Self::Ground
            }
            (same, _) => same,
        };
    }
}
