//! Follows whether a line has had nothing but window titles so far, so that an event may start.
//!
//! A title is `ESC ] 0 ;`, or the same with 1 or 2, then text, and then BEL or `ESC \`.

use ttysieve_scan::{BEL, BLOCK, ESC, Kernel, Lanes};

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

/// What the last control in a read says of its last line.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Ending {
    /// The read ends in LF.
    Newline,
    /// The line may hold only window titles.
    MaybeTitles,
    /// It holds something else, unless the read goes on with a title.
    Other,
}

impl Ending {
    /// The ending of `bytes`, which `block` starts with, if they have a control. A title has none
    /// but those that open and end it.
    #[inline(always)]
    pub(super) fn of(kernel: impl Kernel, block: &[u8; BLOCK], bytes: &[u8]) -> Option<Self> {
        let last = kernel.load(block).within(0, 0x1f).mask().checked_ilog2()?;
        Some(match bytes.get(last as usize..)? {
            [b'\n'] => Self::Newline,
            [BEL | ESC] | [ESC, b'\\'] | [ESC, b']', ..] => Self::MaybeTitles,
            _ => Self::Other,
        })
    }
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

    /// Where `bytes` leave their last line. Their ending nearly always settles it.
    #[inline]
    pub(super) fn after(self, bytes: &[u8], ending: Ending) -> Self {
        let is_in_title = !matches!(self.step, Step::Between | Step::Other);
        if ending == Ending::MaybeTitles || is_in_title {
            return self.read(bytes);
        }
        if ending == Ending::Newline { Self::START } else { Self::OTHER }
    }

    /// The same, found by reading that line.
    #[inline(never)]
    pub(super) fn read(self, bytes: &[u8]) -> Self {
        let tail = &bytes[bytes.len().saturating_sub(TITLES_LEN + 1)..];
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
