//! Judges a whole CSI sequence by its shape, with no work for each byte.
//!
//! `ESC [ ? 62 ; 4 c` starts with `?`, has two numbers and ends with `c`. Most rows
//! ask no more than that, so a table gives the kind. Where the digits matter too,
//! as in `ESC [ 8 ; 24 ; 80 t`, the table has no entry and the automaton decides.
//!
//! A shape is one byte. Its high half says how the sequence starts: with a digit,
//! with one of `<=>?`, or otherwise. Its low half counts the bytes that are not digits.

use ttysieve_scan::{Lanes, SHORT, short};

use super::head::AUTOMATON;
use super::keys;
use crate::automaton::{State, range};
use crate::catalogue::{SharedKey, Then};
use crate::kind::Kind;

const OTHER_START: u8 = 5 << 4;
/// From this count on, the numbers may be any list, with empty ones too.
const ANY_LIST: u8 = 5;
/// Stands for the count where one look does not reach the final byte.
const LONG_LIST: u8 = 15;

/// For each final byte from `@` on, and each shape, the kind of every such sequence.
#[allow(long_running_const_eval)]
static KINDS: [[Option<Kind>; 256]; 64] = {
    let mut kinds = [[None; 256]; 64];
    let (digits, semicolon) = (range(b'0', b'9'), 1 << b';');
    let (csi, mut start) = (AUTOMATON.reach().one(1 << b'['), 0);
    while start < OTHER_START {
        let first = if start == 0 { csi } else { csi.one(semicolon << (start >> 4)) };
        let any_list = first.any(digits | semicolon);
        let (mut before_number, mut count) = (first, 1 + (start > 0) as u8);
        while count <= LONG_LIST {
            let numbers = before_number.one(digits).any(digits);
            let ends = if count < ANY_LIST { &numbers } else { &any_list };
            let mut column = 0;
            while column < kinds.len() {
                let last = b'@' + column as u8;
                let kind = if start == 0 && keys::is_final(last) {
                    kinds[column][(OTHER_START + count) as usize] = Some(Kind::Typed);
                    Some(Kind::Typed)
                } else {
                    agreed(ends.states(), last, count == LONG_LIST)
                };
                kinds[column][(start + count) as usize] = kind;
                column += 1;
            }
            (before_number, count) = (numbers.one(semicolon), count + 1);
        }
        start += 1 << 4;
    }
    kinds
};

/// The kind that `last` makes of each of `states`, if that is always the same.
const fn agreed(mut states: &[State], last: u8, is_long: bool) -> Option<Kind> {
    let mut agreed: Option<Kind> = None;
    while let [state, rest @ ..] = states {
        let Some((kind, then)) = AUTOMATON.matched(AUTOMATON.step(*state, last)) else {
            return None;
        };
        let is_whole = match then {
            Then::Done | Then::DoneUnless(SharedKey::ModifiedF3 | SharedKey::LockedF3) => !is_long,
            _ => matches!(then, Then::DoneAtAnyLength),
        };
        if !is_whole || matches!(agreed, Some(other) if other.number() != kind.number()) {
            return None;
        }
        (agreed, states) = (Some(kind), rest);
    }
    agreed
}

/// The high half of a shape, by the first byte after CSI.
static STARTS: [u8; 256] = {
    let (mut starts, mut byte) = ([OTHER_START; 256], b'0');
    while byte <= b'?' {
        if !matches!(byte, b':' | b';') {
            starts[byte as usize] = byte.saturating_sub(b';') << 4;
        }
        byte += 1;
    }
    starts
};

/// For nine bits that mark what is not a digit, how many of the first eight are
/// set. Two in a row are an empty parameter.
static COUNTS: [u8; 512] = {
    let (mut counts, mut bits) = ([ANY_LIST; 512], 0);
    while bits < counts.len() {
        if bits & (bits >> 1) == 0 {
            counts[bits] = (bits as u8).count_ones() as u8;
        }
        bits += 1;
    }
    counts
};

/// What the shape of a sequence says.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// A cursor report may yet be F3, and [`Kind::Typed`] is only likely.
    pub(super) kind: Option<Kind>,
    pub(super) len: usize,
    /// Whether all between the first byte and the final one is digits and `;`. If
    /// not, `kind` means nothing.
    pub(super) is_list: bool,
}

/// Judges the sequence whose bytes after CSI start `body`, unless they are too few.
#[inline(always)]
pub(super) fn judge(body: &[u8]) -> Option<Shape> {
    let first = body.first_chunk()?;
    let [finals, digits, in_list] = look(first);
    if finals == 0 {
        let [second, _, second_list] = look(body.get(SHORT..)?.first_chunk()?);
        let [third, _, third_list] = look(body.get(2 * SHORT..)?.first_chunk()?);
        let join = |second: u64, third: u64| (second | (third << SHORT)) << SHORT;
        let in_list = in_list | join(second_list, third_list);
        return look_up(&body[..3 * SHORT], join(second, third), in_list, LONG_LIST);
    }
    let not_digits = (!digits & (finals ^ (finals - 1))) as usize;
    look_up(first, finals, in_list, COUNTS[not_digits % 512] + COUNTS[(not_digits >> 8) % 512])
}

#[inline(always)]
fn look_up(body: &[u8], finals: u64, in_list: u64, count: u8) -> Option<Shape> {
    let len = finals.trailing_zeros() as usize;
    let shape = STARTS[usize::from(*body.first()?)] + count;
    let kind = KINDS[usize::from(*body.get(len)?) % KINDS.len()][usize::from(shape)];
    Some(Shape { kind, len: len + 3, is_list: ((in_list | 1) + 1) & finals != 0 })
}

/// Marks the final bytes, the digits, and the digits and `;`.
#[inline(always)]
fn look(bytes: &[u8; SHORT]) -> [u64; 3] {
    let lanes = short(bytes);
    let (finals, digits) = (lanes.within(b'@', 0x7f), lanes.within(b'0', b'9'));
    [finals.mask(), digits.mask(), digits.or(lanes.equal(b';')).mask()]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Giving up would change no label, only the speed.
    #[test]
    fn tells_the_common_reports_and_keys() {
        for (body, kind) in [
            ("289;567R", Kind::CursorPosition),
            ("?62;c", Kind::PrimaryAttributes),
            ("?64;1;2;6;9;15;16;17;18;21;22;28c", Kind::PrimaryAttributes),
            (">41;379;0c", Kind::SecondaryAttributes),
            ("<35;120;40M", Kind::Mouse),
            ("32;23;9M", Kind::Mouse),
            ("A", Kind::Typed),
            ("15;2~", Kind::Typed),
        ] {
            let mut input = [0; 64];
            input[..body.len()].copy_from_slice(body.as_bytes());
            assert_eq!(judge(&input).unwrap().kind, Some(kind), "{body}");
        }
    }
}
