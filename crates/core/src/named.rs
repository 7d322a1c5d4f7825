//! Names and numbers for the enums of the filter crates.

use core::fmt;

/// The error for parsing a name that no variant has. Its message lists those that there are.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct UnknownName(#[doc(hidden)] pub &'static [&'static str]);

impl UnknownName {
    /// The place of `name` among `names`. Case does not count, and `-` may stand for `_`.
    #[doc(hidden)]
    pub fn find(names: &'static [&'static str], name: &str) -> Result<usize, Self> {
        let fold = |byte: u8| if byte == b'-' { b'_' } else { byte.to_ascii_lowercase() };
        let is_same = |known: &&str| known.bytes().map(fold).eq(name.bytes().map(fold));
        names.iter().position(is_same).ok_or(Self(names))
    }
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("no such name; there are:")?;
        self.0.iter().try_for_each(|name| write!(f, " {name}"))
    }
}

impl core::error::Error for UnknownName {}

/// Declares a public enum whose variants have stable names and numbers, as `Variant = "name",`.
///
/// A variant's place is its number, so add at the end. One that needs a feature is followed by
/// `if (feature = "…")`, and the next by `as NUMBER`, which keeps the later numbers the same.
#[doc(hidden)]
#[macro_export]
macro_rules! named {
    ($(#[$attribute:meta])* $enum:ident {$(
        $(#[$about:meta])* $variant:ident = $name:literal $(as $number:literal)? $(if ($when:meta))?,
    )*}) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
        #[non_exhaustive]
        pub enum $enum {
            $($(#[$about])* $(#[cfg($when)])? $variant $(= $number)?,)*
        }

        impl $enum {
            /// Every variant, in the order of their numbers.
            pub const ALL: &'static [Self] = &[$($(#[cfg($when)])? Self::$variant,)*];

            /// A name for logs and JSON, which `Display` writes and [`str::parse`] reads back.
            /// A released name never changes.
            pub const fn name(self) -> &'static str {
                match self {
                    $($(#[cfg($when)])? Self::$variant => $name,)*
                }
            }

            /// A number for storage and for other languages. A released number never changes.
            #[inline]
            pub const fn number(self) -> u16 {
                self as u16
            }

            /// The variant with this [number](Self::number), if this release knows it.
            pub fn from_number(number: u16) -> Option<Self> {
                Self::ALL.iter().copied().find(|variant| variant.number() == number)
            }
        }

        impl $crate::Label for $enum {
            fn name(&self) -> &'static str {
                Self::name(*self)
            }
        }

        impl core::fmt::Display for $enum {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.pad(Self::name(*self))
            }
        }

        impl core::str::FromStr for $enum {
            type Err = $crate::UnknownName;

            fn from_str(name: &str) -> Result<Self, Self::Err> {
                let names = &[$($(#[cfg($when)])? $name,)*];
                $crate::UnknownName::find(names, name).map(|at| Self::ALL[at])
            }
        }
    };
}
