//! Made-up terminal traffic, written once for both proptest and `arbitrary`.

mod event;
mod key;
mod reply;
mod sequence;

use std::fmt;
use std::time::Duration;

use crate::{Chunking, Legible};

/// A source of choices. Zeros give the simplest value, so that shrinking the
/// bytes behind it shrinks the value.
pub(crate) struct Dice<'a>(pub(crate) &'a mut dyn FnMut() -> u8);

impl Dice<'_> {
    fn below(&mut self, bound: usize) -> usize {
        usize::from((self.0)()) % bound
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Mostly small, sometimes of several digits, never 0.
    fn number(&mut self) -> usize {
        1 + self.below(100) * self.pick(&[1, 1, 1, 37])
    }

    /// From 1 to `most` values, with `separator` between them.
    fn list(&mut self, most: usize, separator: &str, item: fn(&mut Self) -> String) -> String {
        (0..=self.below(most)).map(|_| item(self)).collect::<Vec<_>>().join(separator)
    }

    fn string_end(&mut self) -> &'static str {
        self.pick(&["\x1b\\", "\x07"])
    }
}

/// A value that can be rolled.
pub(crate) trait Generate {
    fn generate(dice: &mut Dice<'_>) -> Self;
}

macro_rules! arbitrary_by_dice {
    ($name:ident) => {
        #[cfg(feature = "arbitrary")]
        impl<'a> arbitrary::Arbitrary<'a> for $name {
            fn arbitrary(data: &mut arbitrary::Unstructured<'a>) -> arbitrary::Result<Self> {
                Ok(Self::generate(&mut Dice(&mut || data.arbitrary().unwrap_or(0))))
            }
        }
    };
}

macro_rules! made_up_bytes {
    ($(#[$doc:meta])* $name:ident, $roll:path) => {
        $(#[$doc])*
        #[derive(Clone, Eq, Hash, PartialEq)]
        pub struct $name(Vec<u8>);

        impl $name {
            /// Its bytes on the wire.
            pub fn as_bytes(&self) -> &[u8] {
                &self.0
            }
        }

        impl AsRef<[u8]> for $name {
            fn as_ref(&self) -> &[u8] {
                &self.0
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({:?})", stringify!($name), Legible(&self.0))
            }
        }

        impl Generate for $name {
            fn generate(dice: &mut Dice<'_>) -> Self {
                Self($roll(dice).into())
            }
        }

        arbitrary_by_dice!($name);
    };
}

made_up_bytes! {
    /// One made-up key press or mouse report, in the legacy, xterm, rxvt or
    /// kitty encoding. It may be a lone Esc, or a modified F3, which has the
    /// bytes of a cursor report.
    Key, key::roll
}
made_up_bytes! {
    /// One made-up 7-bit answer of a terminal to a query. Some are longer than
    /// 32 bytes. None has the bytes of a key.
    Reply, reply::roll
}
made_up_bytes! {
    /// One whole made-up escape sequence that a program might print: styling, a
    /// move, an erase, a mode, a title, a link or a query.
    EscapeSequence, sequence::roll
}
made_up_bytes! {
    /// One made-up JSON event line, with its LF, shaped as claude, codex, gemini
    /// or opencode print them. Its strings may decode to escape sequences,
    /// bidirectional overrides or half a surrogate pair.
    AgentEvent, event::roll
}

/// Mostly tiny reads, with pauses on either side of 50 ms and of 1 s.
impl Generate for Chunking {
    fn generate(dice: &mut Dice<'_>) -> Self {
        let size = |dice: &mut Dice<'_>| {
            let bound = dice.pick(&[4, 4, 4, 4, 40, 40, 256]);
            dice.below(bound)
        };
        let pause = |dice: &mut Dice<'_>| dice.pick(&[0, 0, 0, 1, 49, 50, 300, 999, 1000, 5000]);
        Self::new((0..dice.below(8)).map(|_| size(dice)))
            .with_pauses((0..dice.below(8)).map(|_| Duration::from_millis(pause(dice))))
    }
}
arbitrary_by_dice!(Chunking);
