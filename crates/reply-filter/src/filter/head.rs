//! Judges a sequence by its first bytes.

use crate::automaton::{Automaton, State};
use crate::catalogue::{REPLIES, Then};
use crate::kind::Kind;
use crate::kinds::Kinds;
use crate::{ESC, MAX_CARRY};

#[allow(long_running_const_eval)]
pub(super) static AUTOMATON: Automaton<544> = Automaton::new(REPLIES);

/// What the first bytes of a sequence say about it.
#[derive(Clone, Copy, Debug)]
pub(super) enum Verdict {
    /// They match a row's pattern.
    Match(Kind, Then),
    /// They fill the carry, and can only be the start of a reply.
    Long(Kind),
    /// They are nothing that is recognised.
    Miss,
    /// They ran out too soon to tell.
    Undecided,
}

/// Whether `byte` is the 8-bit form of CSI, OSC, DCS or APC.
#[inline]
pub(super) fn is_c1_opener(byte: u8) -> bool {
    matches!(byte, 0x90 | 0x9b | 0x9d | 0x9f)
}

/// Judges `bytes`, which start with ESC or a C1 opener. Also returns how many
/// of them the verdict covers. The byte that rules a sequence out is not one.
#[inline]
pub(super) fn judge(bytes: &[u8], wanted: Kinds) -> (Verdict, usize) {
    let bytes = &bytes[..bytes.len().min(MAX_CARRY)];
    let (mut state, mut len) = (opened_by(bytes[0]), 1);
    while !AUTOMATON.ahead(state).and(wanted).is_empty() {
        let Some(&byte) = bytes.get(len) else { return (unfinished(state, len, wanted), len) };
        state = AUTOMATON.step(state, byte);
        len += 1;
    }
    match AUTOMATON.matched(state) {
        Some((kind, Then::Coordinates)) if wanted.has(kind) => coordinates(bytes, len),
        Some((kind, then)) if wanted.has(kind) => (Verdict::Match(kind, then), len),
        _ => (Verdict::Miss, (len - 1).max(1)),
    }
}

/// The row that `bytes` match, whatever is wanted, and how many of them it takes.
#[inline(always)]
pub(super) fn whole_row(bytes: &[u8]) -> Option<(Kind, Then, usize)> {
    let mut state = State::ESCAPE;
    for (at, &byte) in bytes[..bytes.len().min(MAX_CARRY)].iter().enumerate().skip(1) {
        state = AUTOMATON.step(state, byte);
        if AUTOMATON.is_final(state) {
            return AUTOMATON.matched(state).map(|(kind, then)| (kind, then, at + 1));
        }
    }
    None
}

#[inline]
fn opened_by(opener: u8) -> State {
    if opener == ESC { State::ESCAPE } else { AUTOMATON.step(State::ESCAPE, opener - 0x40) }
}

/// Where the bytes that were judged [`Verdict::Long`] leave the automaton.
#[cold]
pub(super) fn state_after(bytes: &[u8]) -> State {
    bytes[1..].iter().fold(opened_by(bytes[0]), |state, &byte| AUTOMATON.step(state, byte))
}

#[inline]
fn unfinished(state: State, len: usize, wanted: Kinds) -> Verdict {
    if len < MAX_CARRY {
        return Verdict::Undecided;
    }
    let likeliest = AUTOMATON.ahead_at_any_length(state).and(wanted).iter().next();
    likeliest.map_or(Verdict::Miss, Verdict::Long)
}

/// Reads the three values after `CSI M`. Nothing says whether they are bytes or
/// UTF-8, but raw values that look like UTF-8 need a window 96 rows high.
#[inline(always)]
pub(super) fn coordinates(bytes: &[u8], mut len: usize) -> (Verdict, usize) {
    if let [b' '..=0x7f, b' '..=0x7f, b' '..=0x7f, ..] = bytes[len..] {
        return (Verdict::Match(Kind::Mouse, Then::Done), len + 3);
    }
    for _ in 0..3 {
        len += match bytes[len..] {
            [] | [0xc2..=0xdf] => return (Verdict::Undecided, bytes.len()),
            [0xc2..=0xdf, 0x80..=0xbf, ..] => 2,
            // xterm sends NUL for a coordinate that is out of range.
            [0 | b' '.., ..] => 1,
            _ => return (Verdict::Miss, len),
        };
    }
    (Verdict::Match(Kind::Mouse, Then::Done), len)
}
