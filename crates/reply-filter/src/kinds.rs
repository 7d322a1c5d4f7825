//! Sets of kinds.

use core::fmt;

use crate::kind::{Class, Kind};

/// A set of kinds: a bit for each number.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) struct Kinds(u128);

const _: () = assert!(Kind::ALL.len() <= u128::BITS as usize, "widen `Kinds`");

impl Kinds {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const ALL: Self = Self(u128::MAX);
    pub(crate) const REPLIES: Self = Self::NONE.with_class(Class::Reply, true);

    #[inline]
    pub(crate) const fn with(self, kind: Kind, present: bool) -> Self {
        Self(self.0 & !(1 << kind as u32) | (present as u128) << kind as u32)
    }

    pub(crate) const fn with_class(mut self, class: Class, present: bool) -> Self {
        let mut kinds = Kind::ALL;
        while let [kind, rest @ ..] = kinds {
            if kind.class() as u8 == class as u8 {
                self = self.with(*kind, present);
            }
            kinds = rest;
        }
        self
    }

    #[inline]
    pub(crate) const fn has(self, kind: Kind) -> bool {
        // A half is shifted in fewer instructions than the whole.
        let half = if (kind as u32) < u64::BITS { self.0 } else { self.0 >> u64::BITS } as u64;
        half.wrapping_shr(kind as u32) & 1 != 0
    }

    #[inline]
    pub(crate) const fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    #[inline]
    pub(crate) const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Kind> {
        let mut left = self.0;
        core::iter::from_fn(move || {
            let kind = *Kind::ALL.get(left.trailing_zeros() as usize)?;
            left &= left - 1;
            Some(kind)
        })
    }
}

impl fmt::Debug for Kinds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
