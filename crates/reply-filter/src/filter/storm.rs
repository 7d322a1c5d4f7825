//! A short cut through storms of cursor reports and DA1 answers.
//!
//! The automaton takes a byte at a time, so the processor must guess where each
//! reply ends. This reads eight bytes as one word, and branches only on what is
//! rare. It accepts nothing that the catalogue would label differently.

use core::hint::select_unpredictable;

use super::lanes::{LANES, within};
use crate::ESC;
use crate::kind::Kind;
use crate::kinds::Kinds;

pub(super) const KINDS: Kinds =
    Kinds::NONE.with(Kind::CursorPosition, true).with(Kind::PrimaryAttributes, true);

const ONES: u64 = u64::from_le_bytes([1; 8]);
/// A mask flags a byte of a word by its top bit.
const TOPS: u64 = ONES << 7;
/// Flags the first byte of a word.
const FIRST: u64 = 0x80;

/// The kind and length of the cursor report or DA1 answer that starts `input`.
/// `None` decides nothing.
#[inline(always)]
pub(super) fn recognise(input: &[u8], f3_is_key: bool) -> Option<(Kind, usize)> {
    let word =
        u64::from_le_bytes(*input.first_chunk::<10>()?.strip_prefix(&[ESC, b'['])?.first_chunk()?);
    let strangers = strangers(word);
    let ends = strangers & !FIRST;
    if ends == 0 {
        return long_attributes(input).map(|len| (Kind::PrimaryAttributes, len));
    }
    let len = 2 + ends.trailing_zeros() as usize / 8 + 1;
    let end = ends & ends.wrapping_neg();
    // From `0` to `;`, only `:` and `;` have bits 1 and 3. Bit 0 parts those two.
    let separators = word << 4 & word << 6 & TOPS & (end - 1);
    let colons = separators & !(word << 7);

    // The first byte says which reply this can be. Any bit in `flaws` says no.
    let is_private = word as u8 == b'?';
    let cursor_flaws = separators & (separators.wrapping_sub(1) | end >> 8)
        | (separators | strangers) & FIRST
        | u64::from(separators == 0);
    let attributes_flaws = (separators | end) & FIRST << 8;
    let flaws = select_unpredictable(is_private, attributes_flaws, cursor_flaws)
        | u64::from(input[len - 1] ^ select_unpredictable(is_private, b'c', b'R'))
        | colons;
    let mut kind = select_unpredictable(is_private, Kind::PrimaryAttributes, Kind::CursorPosition);
    if f3_is_key {
        kind = select_unpredictable(is_f3(word), Kind::Typed, kind);
    }
    (flaws == 0).then_some((kind, len))
}

/// Flags the bytes of `word` that are not from `0` to `;`.
#[inline]
fn strangers(word: u64) -> u64 {
    let offsets = word ^ (ONES * u64::from(b'0'));
    (((offsets & !TOPS) + ONES * u64::from(0x7f - (b';' - b'0'))) | offsets) & TOPS
}

/// Whether `word` starts with one of `1;2R` to `1;16R`.
#[inline]
fn is_f3(word: u64) -> bool {
    // What is left is small only if all but the modifier's last digit are equal.
    let excess = |lowest: &[u8; 8], len: u32| {
        let sequence = word & ((1 << (8 * len)) - 1);
        sequence.wrapping_sub(u64::from_le_bytes(*lowest)).rotate_right(8 * (len - 2))
    };
    (excess(b"1;2R\0\0\0\0", 4) <= 9 - 2) | (excess(b"1;10R\0\0\0", 5) <= 16 - 10)
}

/// The length of a DA1 answer whose parameters fill the first word.
#[inline]
fn long_attributes(input: &[u8]) -> Option<usize> {
    let [_, _, b'?', b'0'..=b'9', ..] = input else { return None };
    let parameters = input.get(4..4 + 2 * LANES + 1)?;
    let fitting = within::<2>(parameters, b'0', b'9') | within::<2>(parameters, b';', b';');
    let len = fitting.trailing_ones() as usize;
    (parameters[len] == b'c').then_some(4 + len + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Giving up would change no label, only the speed.
    #[test]
    fn takes_the_replies_that_storms_are_made_of() {
        for (reply, kind) in [
            ("\x1b[1;1R", Kind::CursorPosition),
            ("\x1b[289;567R", Kind::CursorPosition),
            ("\x1b[1;2R", Kind::Typed),
            ("\x1b[?62;c", Kind::PrimaryAttributes),
            ("\x1b[?64;1;2;6;9;15;16;17;18;21;22;28c", Kind::PrimaryAttributes),
        ] {
            let mut input = [ESC; 48];
            input[..reply.len()].copy_from_slice(reply.as_bytes());
            assert_eq!(recognise(&input, true), Some((kind, reply.len())), "{reply:?}");
        }
    }
}
