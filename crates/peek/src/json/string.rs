//! The searches inside a JSON string.

use ttysieve_scan::{Lanes, SHORT, bits, short};

use super::token;

const EVEN_BITS: u64 = 0x5555_5555_5555_5555;

/// What a block's backslashes do.
pub(super) struct Escapes {
    /// The quotes that are not escaped.
    pub(super) quotes: u64,
    /// The escaped bytes other than a quote, a backslash and `n`.
    pub(super) rare: u64,
    /// The next block's first byte is escaped.
    pub(super) carry: u64,
}

impl Escapes {
    #[inline(always)]
    pub(super) fn of(block: impl Lanes, carry: u64) -> Self {
        let (quotes, backslashes) = (block.equal(b'"').mask(), block.equal(b'\\').mask());
        let runs = backslashes & !carry;
        let starts = runs & !(runs << 1);
        // Adding a run's first bit to it clears the run.
        let odd_runs = runs & runs.wrapping_add(starts & EVEN_BITS);
        let escapers = runs & (odd_runs ^ EVEN_BITS);
        let escaped = (escapers << 1) | carry;
        let common = quotes | backslashes | block.equal(b'n').mask();
        Self { quotes: quotes & !escaped, rare: escaped & !common, carry: escapers >> 63 }
    }
}

/// Whether an escape may go on with each of the `escaped` bytes of `rest`.
#[inline(always)]
pub(super) fn escapes_are_sound(escaped: u64, rest: &[u8]) -> bool {
    // `all` would not be inlined, and a call spills every vector register.
    for bit in bits(escaped) {
        if !token::is_escape(rest.get(bit..).unwrap_or_default()) {
            return false;
        }
    }
    true
}

/// Whether `block` has no quote or control, and only `n` or `t` after a backslash.
/// `before` starts one byte earlier.
#[inline(always)]
pub(super) fn is_prose<L: Lanes>(before: L, block: L) -> bool {
    let rare_escapes = before.equal(b'\\').and_not(block.equal(b'n').or(block.equal(b't')));
    !rare_escapes.or(block.equal(b'"')).or(block.within(0, 0x1f)).any()
}

/// How many bytes come before the first quote, backslash, DEL or non-ASCII byte.
/// Most strings are too short to repay a choice of kernel.
#[inline(always)]
pub(crate) fn plain_len(bytes: &[u8]) -> usize {
    let mut len = 0;
    while let Some(lanes) = bytes[len..].first_chunk().map(short) {
        let stops = lanes.equal(b'"').or(lanes.equal(b'\\')).or(lanes.equal(0x7f)).or(lanes).mask();
        if stops != 0 {
            return len + stops.trailing_zeros() as usize;
        }
        len += SHORT;
    }
    len + bytes[len..].iter().take_while(|byte| !matches!(byte, b'"' | b'\\' | 0x7f..)).count()
}

/// How many bytes come before the closing quote, or 0 if there is none.
#[inline]
pub(super) fn raw_len(bytes: &[u8]) -> usize {
    let mut len = 0;
    loop {
        len += plain_len(bytes.get(len..).unwrap_or_default());
        match bytes.get(len) {
            Some(b'"') => return len,
            Some(b'\\') => len += 2,
            Some(_) => len += 1,
            None => return 0,
        }
    }
}

#[test]
fn a_string_ends_at_its_first_unescaped_quote() {
    for (start, len) in
        ["", "é", "\\\"", "\\\\"].into_iter().flat_map(|s| (0..70).map(move |n| (s, n)))
    {
        for after in [0, 60] {
            let line = [&"x".repeat(len), start, "\"", &"\"".repeat(after)].concat();
            assert_eq!(raw_len(line.as_bytes()), len + start.len());
        }
    }
}

#[test]
fn every_byte_is_judged_alike_in_every_place() {
    for (byte, at) in (0..=u8::MAX).flat_map(|byte| (0..40).map(move |at| (byte, at))) {
        let mut bytes = [b'~'; 40];
        bytes[at] = byte;
        let is_plain = byte < 0x7f && !b"\"\\".contains(&byte);
        assert_eq!(plain_len(&bytes), if is_plain { 40 } else { at });
    }
}
