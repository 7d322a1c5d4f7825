//! Follows a recognised reply to its end, in constant memory.

use super::head::AUTOMATON;
use super::lanes::{LANES, run_len};
use crate::automaton::State;
use crate::catalogue::Body;
use crate::kind::Kind;
use crate::kinds::Kinds;
use crate::utf8::Utf8;
use crate::{BEL, ESC, ST};

/// The part of a reply that is still to come.
#[derive(Clone, Copy, Debug)]
pub(super) enum Tail {
    /// Parameters and a final byte.
    Parameters(State),
    Text(Utf8),
    FontName(Utf8),
    Color(ColorSpec),
    Base64,
    Hex,
    /// The reply has ended with an ESC, and owns a `\` if one follows.
    Backslash,
}

/// Why a scan stopped.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Stop {
    /// The bytes ran out.
    Starved,
    /// The reply is complete.
    End,
    /// The next byte cannot be part of it.
    Broken,
    /// All that is left is an ESC, which may be half a terminator or a key.
    Escape,
}

impl Tail {
    #[inline]
    pub(super) fn of(body: Body) -> Self {
        match body {
            Body::Text => Self::Text(Utf8::default()),
            Body::FontName => Self::FontName(Utf8::default()),
            Body::Color => Self::Color(ColorSpec::default()),
            Body::Base64 => Self::Base64,
            Body::Hex => Self::Hex,
        }
    }

    /// How many of `bytes` belong to the reply, and why no more do. Corrects
    /// `kind` where the end tells it.
    #[inline]
    pub(super) fn scan(&mut self, bytes: &[u8], kind: &mut Kind, wanted: Kinds) -> (usize, Stop) {
        let len = match self {
            Self::Parameters(state) => return parameters(state, bytes, kind, wanted),
            Self::Backslash => return backslash(bytes, 0),
            Self::Text(utf8) | Self::FontName(utf8) => text_len(bytes, utf8),
            Self::Color(spec) => spec.scan(bytes),
            Self::Base64 => span_in_blocks(bytes, |byte| {
                is_within(byte | 0x20, b'a', b'z')
                    | is_within(byte, b'/', b'9')
                    | (byte == b'+')
                    | (byte == b'=')
                    | (byte == b';')
            }),
            Self::Hex => span(bytes, |byte| is_hex(byte) | (byte == b'=') | (byte == b';')),
        };
        match bytes[len..] {
            [] => (len, Stop::Starved),
            [BEL | ST, ..] => (len + 1, Stop::End),
            [ESC, b'\\', ..] => (len + 2, Stop::End),
            [ESC, ..] if self.may_end_with_bare_escape() => {
                *self = Self::Backslash;
                backslash(bytes, len + 1)
            }
            [ESC] => (len, Stop::Escape),
            _ => (len, Stop::Broken),
        }
    }

    /// rxvt-unicode ends a reply with the first byte of the query's terminator.
    fn may_end_with_bare_escape(&self) -> bool {
        match self {
            Self::FontName(_) => true,
            Self::Color(spec) => spec.is_complete(),
            _ => false,
        }
    }
}

/// How many of `bytes` come before a control. Most text is printable ASCII.
#[inline]
fn text_len(bytes: &[u8], utf8: &mut Utf8) -> usize {
    let mut len = 0;
    while bytes.len() - len >= LANES {
        let printable = run_len(&bytes[len..], b' ', b'~');
        len += printable;
        if printable < LANES {
            break;
        }
    }
    if len > 0 {
        *utf8 = Utf8::default();
    }
    len + span(&bytes[len..], |byte| !byte.is_ascii_control() && (utf8.push(byte) || byte != ST))
}

#[inline]
fn span(bytes: &[u8], mut belongs: impl FnMut(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !belongs(byte)).unwrap_or(bytes.len())
}

/// [`span`] for a test that the compiler can apply to a whole block at once.
#[inline]
fn span_in_blocks(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    let (blocks, _) = bytes.as_chunks::<16>();
    let is_whole = |block: &&[u8; 16]| block.iter().fold(true, |all, &byte| all & belongs(byte));
    let len = 16 * blocks.iter().take_while(is_whole).count();
    len + span(&bytes[len..], belongs)
}

/// Has no branch to mispredict, unlike a range pattern.
#[inline]
fn is_within(byte: u8, first: u8, last: u8) -> bool {
    byte.wrapping_sub(first) <= last - first
}

#[inline]
fn is_hex(byte: u8) -> bool {
    is_within(byte, b'0', b'9') | is_within(byte | 0x20, b'a', b'f')
}

fn backslash(bytes: &[u8], at: usize) -> (usize, Stop) {
    match bytes.get(at) {
        None => (at, Stop::Starved),
        Some(&byte) => (at + usize::from(byte == b'\\'), Stop::End),
    }
}

fn parameters(state: &mut State, bytes: &[u8], kind: &mut Kind, wanted: Kinds) -> (usize, Stop) {
    for (at, &byte) in bytes.iter().enumerate() {
        *state = AUTOMATON.step(*state, byte);
        if AUTOMATON.ahead(*state).and(wanted).is_empty() {
            return match AUTOMATON.matched(*state) {
                Some((exact, _)) if wanted.has(exact) && exact.class() == kind.class() => {
                    *kind = exact;
                    (at + 1, Stop::End)
                }
                _ => (at, Stop::Broken),
            };
        }
    }
    (bytes.len(), Stop::Starved)
}

/// How far a colour such as `1;rgb:cdcd/0000/0000` has got.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ColorSpec {
    has_alpha: bool,
    slashes: u8,
    /// The lengths of the last whole channel and of the current one.
    widths: (u8, u8),
    last: u8,
}

/// The bytes that a colour can hold.
static IN_COLOR: [bool; 256] = {
    let (mut table, mut rest) = ([false; 256], b"0123456789abcdefABCDEF/:rgi;#-.".as_slice());
    while let [byte, others @ ..] = rest {
        (table[*byte as usize], rest) = (true, others);
    }
    table
};

impl ColorSpec {
    /// How many of `bytes` the colour holds. Its form matters only if no whole
    /// terminator follows them.
    #[inline]
    fn scan(&mut self, bytes: &[u8]) -> usize {
        let len = span(bytes, |byte| IN_COLOR[usize::from(byte)]);
        if !matches!(bytes[len..], [BEL | ST, ..] | [ESC, b'\\', ..]) {
            bytes[..len].iter().for_each(|&byte| self.push(byte));
        }
        len
    }

    fn push(&mut self, byte: u8) {
        match byte {
            _ if is_hex(byte) => self.widths.1 = self.widths.1.saturating_add(1),
            b'/' => {
                self.slashes = self.slashes.saturating_add(1);
                self.widths = (self.widths.1, 0);
            }
            b':' => *self = Self { has_alpha: self.last == b'a', ..Self::default() },
            _ => *self = Self::default(),
        }
        self.last = byte;
    }

    fn is_complete(&self) -> bool {
        let (previous, current) = self.widths;
        self.slashes == 2 + u8::from(self.has_alpha)
            && current == previous
            && matches!(current, 1..=4)
    }
}
