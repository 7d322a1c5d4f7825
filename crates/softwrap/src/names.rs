//! Names and numbers for the crate's enums, which stay the same in every release.

use core::fmt;

/// The error for parsing a name that nothing has. Its message lists the names.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct UnknownName {
    pub(crate) expected: &'static str,
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unknown name; expected one of:{}", self.expected)
    }
}

impl core::error::Error for UnknownName {}

/// Gives an enum `ALL`, `name`, `number`, `from_number`, `Display` and `FromStr`.
/// A number is the discriminant, so a new variant goes last.
macro_rules! names {
    ($type:ident { $($(#[$only_if:meta])* $variant:ident => $name:literal,)* }) => {
        impl $type {
            /// Every value, in the order of their numbers.
            pub const ALL: &'static [Self] = &[$($(#[$only_if])* Self::$variant),*];

            /// A `snake_case` name for logs and JSON, as `Display` writes it.
            pub const fn name(self) -> &'static str {
                match self {
                    $($(#[$only_if])* Self::$variant => $name,)*
                }
            }

            /// A number that stays the same in every release.
            pub const fn number(self) -> u16 {
                self as u16
            }

            /// The value that has this [number](Self::number).
            pub fn from_number(number: u16) -> Option<Self> {
                Self::ALL.iter().copied().find(|value| value.number() == number)
            }
        }

        impl core::fmt::Display for $type {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.pad(self.name())
            }
        }

        impl core::str::FromStr for $type {
            type Err = crate::UnknownName;

            /// Reads a name, in which `-` may stand for `_`.
            fn from_str(name: &str) -> Result<Self, Self::Err> {
                let name = name.replace('-', "_");
                let found = Self::ALL.iter().copied().find(|value| value.name() == name);
                found.ok_or(crate::UnknownName { expected: concat!($(" ", $name),*) })
            }
        }
    };
}

pub(crate) use names;
