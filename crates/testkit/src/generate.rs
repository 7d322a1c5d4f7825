//! Made-up terminal traffic, written once for seeded streams, proptest and `arbitrary`.

mod choices;
mod event;
mod key;
mod output;
mod query;
mod reply;
mod stream;

use std::fmt;
use std::time::Duration;

pub(crate) use self::choices::Choices;
pub use self::stream::{Generator, StreamKind};
use crate::{Chunking, Legible};

/// A value that can be made up.
#[cfg_attr(not(any(feature = "arbitrary", feature = "proptest")), allow(dead_code))]
pub(crate) trait Generate {
    fn generate(choices: &mut Choices<'_>) -> Self;
}

macro_rules! arbitrary_by_choices {
    ($name:ident) => {
        #[cfg(feature = "arbitrary")]
        impl<'a> arbitrary::Arbitrary<'a> for $name {
            fn arbitrary(data: &mut arbitrary::Unstructured<'a>) -> arbitrary::Result<Self> {
                Ok(Self::generate(&mut Choices::new(|| data.arbitrary().unwrap_or(0))))
            }
        }
    };
}

macro_rules! made_up_bytes {
    ($(#[$doc:meta])* $name:ident, $make:path) => {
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
            fn generate(choices: &mut Choices<'_>) -> Self {
                Self($make(choices).into())
            }
        }

        arbitrary_by_choices!($name);
    };
}

made_up_bytes! {
    /// One made-up key press or mouse report, in the legacy, rxvt,
    /// modifyOtherKeys, kitty or win32-input encoding. It may be a lone Esc, or a
    /// modified F3, which has the bytes of a cursor report.
    Key, key::make
}
made_up_bytes! {
    /// One made-up 7-bit answer or report of a terminal, of any kind that the
    /// reply filter knows. Some are longer than 32 bytes. None has the bytes of a
    /// key.
    Reply, reply::make
}
made_up_bytes! {
    /// One made-up query of a program, of any kind that the query scanner knows.
    Query, query::make
}
made_up_bytes! {
    /// One made-up JSON event line, with its LF, shaped as claude, codex, gemini
    /// or opencode print them: the dialects whose lines need no others around
    /// them. [`Traffic`] has the rest. Its strings may decode to escape
    /// sequences, bidirectional overrides or half a surrogate pair.
    AgentEvent, event::line
}
made_up_bytes! {
    /// A short made-up stream of replies, keys, queries, program output and runs
    /// of every agent dialect. Some of its parts are cut short or damaged.
    Traffic, stream::traffic
}

/// Mostly tiny reads, with pauses on either side of 50 ms and of 1 s.
impl Generate for Chunking {
    fn generate(choices: &mut Choices<'_>) -> Self {
        let size = |choices: &mut Choices<'_>| {
            let bound = choices.pick(&[4, 4, 4, 4, 40, 40, 256]);
            choices.below(bound)
        };
        let pause =
            |choices: &mut Choices<'_>| choices.pick(&[0, 0, 0, 1, 49, 50, 300, 999, 1000, 5000]);
        Self::new((0..choices.below(8)).map(|_| size(choices)))
            .with_pauses((0..choices.below(8)).map(|_| Duration::from_millis(pause(choices))))
    }
}
arbitrary_by_choices!(Chunking);
