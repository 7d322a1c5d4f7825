//! Makes the last bytes safe for a terminal that a person is about to use for something else.

use alloc::vec::Vec;

use memchr::memrchr;
use ttysieve_reply_filter::{Parameters, QueryKind};
use ttysieve_scan::{BEL, CAN, ESC, Tokenizer};

use crate::history::effects::{
    ENQ, QUIET, TERMINATOR, is_string, only_draws, place_to_quieten, query_kind,
};

/// tmux acts on a string that CAN ends. DEL spoils it as base64, a title or a query,
/// and a terminal that is in no string ignores both.
pub(super) const ABANDON_STRING: &[u8] = &[0x7f, CAN];

/// It ends an earlier sequence as any other would, and does nothing.
const EMPTY_STRING: &[u8] = &[ESC, b']', BEL];

/// A terminal reports its focus, colour scheme, visibility or size as one of these is set.
const REPORTING_MODES: [i32; 4] = [1004, 2031, 2033, 2048];

/// The sequence that `bytes` end inside, if any.
pub(super) fn unfinished(bytes: &[u8]) -> &[u8] {
    let (last, mut tokenizer) = (memrchr(ESC, bytes).map(|at| &bytes[at..]), Tokenizer::new());
    tokenizer.pass(last.unwrap_or_default());
    last.filter(|_| !tokenizer.is_idle()).unwrap_or_default()
}

/// What makes a terminal give up an unfinished sequence.
pub(super) fn abandon(unfinished: &[u8]) -> &'static [u8] {
    match unfinished {
        [] => &[],
        _ if is_string(unfinished) => ABANDON_STRING,
        _ => &[CAN],
    }
}

/// `bytes` without what a terminal would answer, and ending between sequences. It
/// has been sent the first `begun_len` already, which start a sequence.
pub(super) fn quieten(bytes: &[u8], begun_len: usize) -> Vec<u8> {
    let (mut out, mut rest, mut is_inside) = (Vec::with_capacity(bytes.len()), bytes, false);
    while !rest.is_empty() {
        let (len, is_whole) = next_part(rest);
        let (part, is_begun) = (&rest[..len], begun_len > 0 && rest.len() == bytes.len());
        rest = &rest[len..];
        let is_last_open = !is_whole && rest.is_empty();
        let is_dropped = asks(part) || is_last_open && is_string(part);
        let begun = &part[..if is_begun { begun_len.min(len) } else { 0 }];
        match (is_dropped, is_begun) {
            _ if part[0] != ESC => out.extend(part.iter().filter(|&&byte| byte != ENQ)),
            (true, true) => out.extend_from_slice(abandon(begun)),
            (true, false) => out.extend_from_slice(if is_inside { EMPTY_STRING } else { &[] }),
            (false, true) => out.extend_from_slice(&part[begun.len()..]),
            (false, false) => put_quietly(part, &mut out),
        }
        out.extend((is_last_open && !is_dropped).then_some(CAN));
        is_inside = !is_whole && !is_dropped;
    }
    out
}

/// The length of the text or the sequence that starts `bytes`, and whether it is whole.
fn next_part(bytes: &[u8]) -> (usize, bool) {
    let len = memchr::memchr(ESC, &bytes[1..]).map_or(bytes.len(), |at| 1 + at);
    if bytes[0] != ESC {
        return (len, true);
    }
    let (mut tokenizer, mut rest) = (Tokenizer::new(), &bytes[..len]);
    while tokenizer.next(&mut rest).is_some() {
        if tokenizer.is_idle() {
            return (len - rest.len(), true);
        }
    }
    let is_terminated = is_string(bytes) && bytes[len..].starts_with(TERMINATOR);
    (if is_terminated { len + TERMINATOR.len() } else { len }, is_terminated)
}

/// Whether a terminal would send something back for this sequence.
fn asks(sequence: &[u8]) -> bool {
    let parameters = Parameters::of(sequence);
    query_kind(sequence) != QueryKind::Passed
        || match sequence {
            [ESC, b'[', .., b'@'..=b'~'] => !only_draws(sequence),
            [ESC, b']', ..] => match parameters.number(0) {
                Some(4 | 5 | 10..=19 | 21 | 22 | 52) => parameters.text().contains(&b'?'),
                // kitty acknowledges a clipboard write, a transfer and a drop.
                number => matches!(number, Some(72 | 5113 | 5522)),
            },
            [ESC, b'P', b'@', ..] => true,
            _ => false,
        }
}

/// Appends a sequence that asks nothing, without the reports that it would start.
fn put_quietly(sequence: &[u8], out: &mut Vec<u8>) {
    if let [ESC, b'[', b'?', .., b'h'] = sequence {
        let modes = Parameters::of(sequence).numbers().flatten();
        if modes.clone().any(|mode| REPORTING_MODES.contains(&mode)) {
            let quiet = modes.filter(|mode| !REPORTING_MODES.contains(mode));
            return quiet.for_each(|mode| put!(out, "\x1b[?{mode}h"));
        }
    }
    let at = place_to_quieten(sequence);
    let (front, back) = sequence.split_at(at.unwrap_or(0));
    out.extend_from_slice(front);
    out.extend_from_slice(if at.is_some() { QUIET } else { b"" });
    out.extend_from_slice(back);
}
