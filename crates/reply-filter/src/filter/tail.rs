//! Follows a recognised reply to its end, in constant memory.

use ttysieve_scan::utf8::Decoder;
use ttysieve_scan::{BLOCK, Kernel, Lanes, Task, Vectors};

use super::color::ColorSpec;
use super::head::AUTOMATON;
use crate::automaton::State;
use crate::catalogue::Body;
use crate::kind::Kind;
use crate::kinds::Kinds;
use crate::{BEL, ESC, ST};

/// The part of a reply that is still to come.
#[derive(Clone, Copy, Debug)]
pub(super) enum Tail {
    /// Parameters and a final byte.
    Parameters(State),
    Text(Decoder),
    FontName(Decoder),
    Color(ColorSpec),
    Base64,
    Hex,
    /// The reply has ended with an ESC, and owns a `\` if one follows.
    Backslash,
}

/// Why a scan stopped.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Stop {
    OutOfBytes,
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
            Body::Text => Self::Text(Decoder::new()),
            Body::FontName => Self::FontName(Decoder::new()),
            Body::Color => Self::Color(ColorSpec::default()),
            Body::Base64 => Self::Base64,
            Body::Hex => Self::Hex,
        }
    }

    /// How many of `bytes` belong to the reply, and why no more do. Corrects
    /// `kind` where the end tells it.
    #[inline]
    pub(super) fn scan(
        &mut self,
        vectors: Vectors,
        bytes: &[u8],
        kind: &mut Kind,
        wanted: Kinds,
    ) -> (usize, Stop) {
        let len = match self {
            Self::Parameters(state) => return parameters(state, bytes, kind, wanted),
            Self::Backslash => return backslash(bytes, 0),
            Self::Text(utf8) | Self::FontName(utf8) => text_len(vectors, bytes, utf8),
            Self::Color(_) => vectors.run(BodyLen(bytes, Body::Color)),
            Self::Base64 => vectors.run(BodyLen(bytes, Body::Base64)),
            Self::Hex => vectors.run(BodyLen(bytes, Body::Hex)),
        };
        if let Some(terminator) = terminator_len(&bytes[len..]) {
            return (len + terminator, Stop::End);
        }
        // A colour's form matters only if no whole terminator follows it.
        if let Self::Color(spec) = self {
            bytes[..len].iter().for_each(|&byte| spec.push(byte));
        }
        match bytes[len..] {
            [] => (len, Stop::OutOfBytes),
            [BEL | ST, ..] => (len + 1, Stop::End),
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

/// The length of the ASCII body that starts `bytes`, with its terminator, if that is there.
#[inline(always)]
pub(super) fn whole_len(vectors: Vectors, body: Body, bytes: &[u8]) -> Option<usize> {
    let len = vectors.run(BodyLen(bytes, body));
    Some(len + terminator_len(&bytes[len..])?)
}

/// Reads BEL or `ESC \` with no branch between them.
#[inline(always)]
fn terminator_len(bytes: &[u8]) -> Option<usize> {
    let &[first, second] = bytes.first_chunk()?;
    let is_two_bytes = (first == ESC) & (second == b'\\');
    (is_two_bytes | (first == BEL)).then_some(1 + usize::from(is_two_bytes))
}

/// How many of `bytes` come before a control. Most text is printable ASCII.
#[inline]
fn text_len(vectors: Vectors, bytes: &[u8], utf8: &mut Decoder) -> usize {
    let ascii = vectors.run(BodyLen(bytes, Body::Text));
    if ascii > 0 {
        *utf8 = Decoder::new();
    }
    let is_text = |&&byte: &&u8| !byte.is_ascii_control() && (utf8.follow(byte) || byte != ST);
    ascii + bytes[ascii..].iter().take_while(is_text).count()
}

/// Counts the ASCII bytes at the start of a slice that a body can hold.
struct BodyLen<'a>(&'a [u8], Body);

impl Task for BodyLen<'_> {
    type Output = usize;

    #[inline(always)]
    fn run(self, kernel: impl Kernel) -> usize {
        let (Self(bytes, body), mut len) = (self, 0);
        while let Some(block) = bytes[len..].first_chunk() {
            match held_by(body, kernel.load(block)).mask() {
                u64::MAX => len += BLOCK,
                held => return len + held.trailing_ones() as usize,
            }
        }
        // No body holds NUL.
        let last = kernel.load(&kernel.padded(&bytes[len..], 0));
        len + held_by(body, last).mask().trailing_ones() as usize
    }
}

#[inline(always)]
fn held_by<L: Lanes>(body: Body, bytes: L) -> L {
    let lower_case = bytes.with_bits(0x20);
    let separators = bytes.equal(b'=').or(bytes.equal(b';'));
    match body {
        Body::Text | Body::FontName => bytes.within(b' ', b'~'),
        // The first range is `-./`, digits and `:;`.
        Body::Color => (bytes.within(b'-', b';').or(lower_case.within(b'a', b'f')))
            .or(bytes.equal(b'r').or(bytes.equal(b'g')))
            .or(bytes.equal(b'i').or(bytes.equal(b'#'))),
        Body::Base64 => (bytes.within(b'/', b'9').or(lower_case.within(b'a', b'z')))
            .or(bytes.equal(b'+').or(separators)),
        Body::Hex => bytes.within(b'0', b'9').or(lower_case.within(b'a', b'f')).or(separators),
    }
}

fn backslash(bytes: &[u8], at: usize) -> (usize, Stop) {
    match bytes.get(at) {
        None => (at, Stop::OutOfBytes),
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
    (bytes.len(), Stop::OutOfBytes)
}
