//! Follows whether a line has had nothing but window titles so far, so that an event may start.
//!
//! A title is `ESC ] 0 ;`, or the same with 1 or 2, then text, and then BEL or `ESC \`.

use ttysieve_scan::{BEL, ESC, Lanes, SHORT, short};

/// After more bytes of titles than this, the rest of their line passes.
const TITLES_LEN: usize = 1024;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
enum Step {
    /// At the start of the line, or after a whole title.
    Between,
    Escape,
    Bracket,
    Number,
    Text,
    EscapeInText,
    /// The line holds something else.
    Other,
}

/// What a line holds so far.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) struct Lead {
    step: Step,
    len: u16,
}

impl Lead {
    pub(super) const START: Self = Self { step: Step::Between, len: 0 };
    pub(super) const OTHER: Self = Self { step: Step::Other, len: 0 };

    #[inline]
    pub(super) fn is_start(self) -> bool {
        self.step == Step::Between
    }

    /// Where `bytes` leave their last line. They are read from the end, where the last LF or
    /// ESC nearly always settles it, so that the rest of a read is never looked at.
    #[inline]
    pub(super) fn after(self, bytes: &[u8]) -> Self {
        let tail = || &bytes[bytes.len().saturating_sub(TITLES_LEN + 1)..];
        let far = || memchr::memrchr2(b'\n', ESC, tail()).map(|at| &tail()[at..]);
        // A call to search costs as much as all else that a short read needs.
        let last = match bytes.last_chunk::<SHORT>() {
            Some(end) => {
                let found = short(end).equal(b'\n').or(short(end).equal(ESC)).mask();
                found.checked_ilog2().map(|at| &end[at as usize..]).or_else(far)
            }
            None => {
                bytes.iter().rposition(|&byte| matches!(byte, b'\n' | ESC)).map(|at| &bytes[at..])
            }
        };
        match last {
            Some([b'\n']) => Self::START,
            Some([ESC] | [ESC, b']' | b'\\', ..]) => self.read(tail()),
            None if self.step != Step::Other && self.step != Step::Between => self.read(tail()),
            _ => Self::OTHER,
        }
    }

    #[cold]
    fn read(self, tail: &[u8]) -> Self {
        let (Self { mut step, len }, line) = match memchr::memrchr(b'\n', tail) {
            Some(at) => (Self::START, &tail[at + 1..]),
            None => (self, tail),
        };
        let len = usize::from(len) + line.len();
        if len > TITLES_LEN {
            return Self::OTHER;
        }
        for &byte in line {
            step = match (step, byte) {
                (Step::Between, ESC) => Step::Escape,
                (Step::Escape, b']') => Step::Bracket,
                (Step::Bracket, b'0'..=b'2') => Step::Number,
                (Step::Number, b';') | (Step::Text, b' '..) => Step::Text,
                (Step::Text, ESC) => Step::EscapeInText,
                (Step::Text, BEL) | (Step::EscapeInText, b'\\') => Step::Between,
                _ => return Self::OTHER,
            };
        }
        Self { step, len: len as u16 }
    }
}
