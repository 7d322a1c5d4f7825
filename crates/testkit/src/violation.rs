use std::fmt;

use ttysieve_core::named;

use crate::Legible;
use crate::report::brief;

named! {
    /// One thing that a streaming filter promises.
    Law {
        /// It does not panic, takes all its input, comes to an end, puts fragments
        /// in order, and says truly whose memory a piece borrows.
        Contract = "streaming contract",
        /// While no deadline passes, every chunking gives the same bytes and labels.
        AnySplit = "any split",
        /// The pieces' sources, joined, are the input. A closure has no sources, so
        /// what it was seen to hold and pass on must also come out at the end.
        NothingLost = "nothing lost",
        /// Bytes leave in the call that settles what they are. They are late if
        /// another chunking had released them by then, if no next byte could change
        /// them, or if they are plain words at the start of a stream.
        NothingLate = "nothing late",
        /// Held bytes have a deadline on the caller's clock, and leave at it and no
        /// sooner.
        Deadline = "deadline",
        /// No more bytes are held than [the cap](crate::Laws::with_cap).
        Bounded = "bounded",
        /// After `finish`, the filter acts as a new one.
        ReuseAfterFinish = "reuse after finish",
        /// `reset` drops what is held and forgets the place in the stream.
        ReuseAfterReset = "reuse after reset",
    }
}

/// A broken law, with a small input that breaks it.
#[derive(Clone)]
pub struct Violation {
    pub(crate) breach: Breach,
    pub(crate) input: Vec<u8>,
}

impl Violation {
    /// The law that was broken.
    pub fn law(&self) -> Law {
        self.breach.0
    }

    /// The input, shrunk for as long as it broke that law.
    pub fn input(&self) -> &[u8] {
        &self.input
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Breach(law, why) = &self.breach;
        write!(f, "the law \"{law}\" is broken by {}\n{why}", brief(&Legible(&self.input)))
    }
}

/// As `Display`, so that `unwrap` prints the report.
impl fmt::Debug for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Violation {}

/// A broken law and what happened, before the input is shrunk.
#[derive(Clone, Debug)]
pub(crate) struct Breach(pub(crate) Law, pub(crate) String);

pub(crate) type Checked<T = ()> = Result<T, Breach>;

/// Returns a breach of the named law unless the condition holds.
macro_rules! ensure {
    ($holds:expr, $law:ident, $($why:tt)+) => {
        if !$holds {
            return Err($crate::violation::Breach($crate::Law::$law, format!($($why)+)));
        }
    };
}
pub(crate) use ensure;
