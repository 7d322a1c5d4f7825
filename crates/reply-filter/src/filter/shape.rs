//! Judges a whole CSI sequence by its shape, with no work for each byte.
//!
//! `ESC [ ? 62 ; 4 c` starts with `?`, has two numbers and ends with `c`. Most rows
//! ask no more than that, so a table gives the kind. Where the digits matter too,
//! as in `ESC [ 8 ; 24 ; 80 t`, the table has no entry and the automaton decides.

use ttysieve_scan::{Lanes, SHORT, short};

use super::head::AUTOMATON;
use super::keys;
use crate::automaton::{State, range};
use crate::catalogue::{SharedKey, Then};
use crate::kind::Kind;

/// The first byte after CSI is a digit (0), one of `<=>?` (1 to 4), or another.
const OTHER_START: usize = 5;

/// A list of numbers is known by how many of its bytes are not digits, with the
/// marker and the final byte counted. From `ANY_LIST` on, it may be any list.
const ANY_LIST: usize = 5;
/// Any list that one look does not take in.
const LONG_LIST: usize = 15;

/// By final byte, start and list: the kind that every such sequence has.
#[allow(long_running_const_eval)]
static KINDS: [[[Option<Kind>; LONG_LIST + 1]; 8]; 128] = {
    let mut kinds = [[[None; LONG_LIST + 1]; 8]; 128];
    let (digits, semicolon) = (range(b'0', b'9'), 1 << b';');
    let (csi, mut start) = (AUTOMATON.reach().one(1 << b'['), 0);
    while start < OTHER_START {
        let first = if start > 0 { csi.one(semicolon << start) } else { csi };
        let mut lists = [first.any(digits | semicolon); ANY_LIST + 1];
        let (mut before_number, mut list) = (first, 1 + (start > 0) as usize);
        while list < ANY_LIST {
            lists[list] = before_number.one(digits).any(digits);
            (before_number, list) = (lists[list].one(semicolon), list + 1);
        }
        let mut last = b'@';
        while last <= b'~' {
            let row = &mut kinds[last as usize][start];
            if start == 0 && keys::is_final(last) {
                *row = [Some(Kind::Typed); LONG_LIST + 1];
                kinds[last as usize][OTHER_START] = *row;
            } else {
                *row = [agreed(lists[ANY_LIST].states(), last, false); LONG_LIST + 1];
                row[LONG_LIST] = agreed(lists[ANY_LIST].states(), last, true);
                let mut list = 1;
                while list < ANY_LIST {
                    row[list] = agreed(lists[list].states(), last, false);
                    list += 1;
                }
            }
            last += 1;
        }
        start += 1;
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

static STARTS: [u8; 256] = {
    let (mut starts, mut byte) = ([OTHER_START as u8; 256], b'0');
    while byte <= b'?' {
        starts[byte as usize] = match byte {
            b'0'..=b'9' | b'<'..=b'?' => byte.saturating_sub(b';'),
            _ => OTHER_START as u8,
        };
        byte += 1;
    }
    starts
};

/// For nine bits that mark what is not a digit, how many of the first eight are
/// set. Two in a row are an empty parameter.
static COUNTS: [u8; 512] = {
    let (mut counts, mut bits) = ([ANY_LIST as u8; 512], 0);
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
    /// Whether all between the first byte and the final one is a list of numbers.
    /// If not, `kind` means nothing.
    pub(super) is_list: bool,
}

/// Judges the sequence whose bytes after CSI start `body`.
#[inline(always)]
pub(super) fn judge(body: &[u8]) -> Option<Shape> {
    let [mut finals, digits, mut in_list] = look(body, 0)?;
    let not_digits = (!digits & (finals ^ finals.wrapping_sub(1))) as usize;
    let mut list = usize::from(COUNTS[not_digits % 512] + COUNTS[(not_digits >> 8) % 512]);
    if finals == 0 {
        let (second, third) = (look(body, SHORT)?, look(body, 2 * SHORT)?);
        (finals, in_list, list) = (second[0] | third[0], in_list | second[2] | third[2], LONG_LIST);
    }
    let len = finals.trailing_zeros() as usize;
    let start = usize::from(STARTS[usize::from(body[0])]);
    let kind = KINDS[usize::from(*body.get(len)?) % 128][start % 8][list % (LONG_LIST + 1)];
    let is_list = (in_list | 1).wrapping_add(1) & finals != 0;
    Some(Shape { kind, len: len + 3, is_list })
}

/// Of the [`SHORT`] bytes from `at` on: the final bytes, the digits, and the digits and `;`.
#[inline(always)]
fn look(bytes: &[u8], at: usize) -> Option<[u64; 3]> {
    let lanes = short(bytes.get(at..)?.first_chunk()?);
    let (finals, digits) = (lanes.within(b'@', 0x7f), lanes.within(b'0', b'9'));
    Some([finals.mask() << at, digits.mask() << at, digits.or(lanes.equal(b';')).mask() << at])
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
