//! What one place of a grid holds, in 128 bits: a [`Pen`], and in its spare bits the rest.

use ttysieve_scan::decode::{Layer, Pen};

use crate::Zone;

/// A code point, a cluster's number past [`FIRST_CLUSTER`], [`TAIL`] or [`GAP`].
const CODE: u128 = (1 << 21) - 1;
const LINK_SHIFT: u32 = 21;
const ZONE_SHIFT: u32 = 34;
/// It was there when the screen was last marked.
pub(crate) const OLD: u128 = 1 << 36;
/// A selective erase spares it.
pub(crate) const PROTECTED: u128 = 1 << 37;
/// It was printed in the line-drawing set. The letter is kept, as tmux keeps it.
pub(crate) const LINE_DRAWING: u128 = 1 << 95;

/// The highest number of a link. 0 is none.
pub(crate) const MAX_LINK: u32 = (1 << 13) - 1;

pub(crate) const FIRST_CLUSTER: u32 = 0x11_0000;
/// The last column of a row, left empty by a wide character that did not fit.
pub(crate) const GAP: u32 = 0x1f_fffe;
/// The right half of a wide character.
pub(crate) const TAIL: u32 = 0x1f_ffff;

/// A cell. With no code it is a brush: all that printing gives a character.
#[derive(Clone, Copy, Default, Eq, PartialEq)]
pub(crate) struct Slot(pub(crate) u128);

impl Slot {
    pub(crate) const BLANK: Self = Self(b' ' as u128);

    /// What erasing leaves: a space with the pen's background.
    #[inline(always)]
    pub(crate) fn erased(pen: Pen) -> Self {
        Self(pen.0 & Layer::Background.mask() | Self::BLANK.0)
    }

    #[inline(always)]
    pub(crate) fn code(self) -> u32 {
        (self.0 & CODE) as u32
    }

    #[inline(always)]
    pub(crate) fn with_code(self, code: u32) -> Self {
        Self(self.0 & !CODE | u128::from(code))
    }

    #[inline(always)]
    pub(crate) fn brush(self) -> Self {
        self.with_code(0)
    }

    pub(crate) fn is_space(self) -> bool {
        self.code() == u32::from(b' ')
    }

    /// The number of its cluster, from 1, or 0.
    pub(crate) fn cluster(self) -> u32 {
        if self.code() < GAP { self.code().saturating_sub(FIRST_CLUSTER) } else { 0 }
    }

    pub(crate) fn with_cluster(self, number: u32) -> Self {
        self.with_code(FIRST_CLUSTER + number)
    }

    #[inline(always)]
    pub(crate) fn link(self) -> u32 {
        (self.0 >> LINK_SHIFT) as u32 & MAX_LINK
    }

    #[inline(always)]
    pub(crate) fn with_link(self, number: u32) -> Self {
        Self(self.0 & !(u128::from(MAX_LINK) << LINK_SHIFT) | u128::from(number) << LINK_SHIFT)
    }

    pub(crate) fn zone(self) -> Zone {
        match (self.0 >> ZONE_SHIFT) & 3 {
            0 => Zone::Output,
            1 => Zone::Prompt,
            _ => Zone::Input,
        }
    }

    pub(crate) fn with_zone(self, zone: Zone) -> Self {
        Self(self.0 & !(3 << ZONE_SHIFT) | (zone as u128) << ZONE_SHIFT)
    }

    pub(crate) fn has(self, flag: u128) -> bool {
        self.0 & flag != 0
    }

    #[inline(always)]
    pub(crate) fn with(self, flag: u128, is_on: bool) -> Self {
        Self(self.0 & !flag | if is_on { flag } else { 0 })
    }

    pub(crate) fn pen(self) -> Pen {
        Pen(self.0)
    }
}
