//! A short cut past keys, which spares them the automaton.

use super::head::{AUTOMATON, STATES};
use super::word::outside;
use crate::ESC;
use crate::automaton::State;

/// How many bytes after CSI the short cut looks at.
const REACH: usize = 16;

/// For each final byte, bit `n` says that no row starts with CSI, any `n` of
/// `0-9:;` and that byte. Read off the automaton, so that new rows count.
#[allow(long_running_const_eval)]
static ENDS_KEY: [u16; 256] = {
    let mut ends_key = [0; 256];
    let mut live = [None; STATES];
    let csi = AUTOMATON.step(State::ESCAPE, b'[');
    live[csi.index()] = Some(csi);
    let mut n = 0;
    while n < REACH {
        let (mut finals, mut after) = (0_u128, [None; STATES]);
        let mut at = 0;
        while at < STATES {
            let mut byte = b'0';
            while let (Some(state), ..=b'~') = (live[at], byte) {
                let next = AUTOMATON.step(state, byte);
                if next.index() != State::DEAD.index() {
                    finals |= 1 << byte;
                    if byte <= b';' {
                        after[next.index()] = Some(next);
                    }
                }
                byte += 1;
            }
            at += 1;
        }
        let mut byte = b'@' as usize;
        while byte <= b'~' as usize {
            ends_key[byte] |= ((finals >> byte & 1 == 0) as u16) << n;
            byte += 1;
        }
        live = after;
        n += 1;
    }
    ends_key
};

/// How many of `bytes` come before the first ESC that is not plainly a key's.
#[inline(always)]
pub(super) fn len(bytes: &[u8]) -> usize {
    let mut rest = bytes;
    loop {
        let skip = match rest {
            [] => break,
            [ESC, ..] => match key_len(rest) {
                Some(len) => len,
                None => break,
            },
            // Between keys the next ESC is often too close to be worth a call.
            [_, ESC, ..] => 1,
            _ => memchr::memchr(ESC, rest).unwrap_or(rest.len()),
        };
        rest = &rest[skip..];
    }
    bytes.len() - rest.len()
}

/// The length of the sequence that starts `bytes`, if it is plainly in no row.
#[inline]
fn key_len(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [_, b'[', rest @ ..] => {
            let window = u128::from_le_bytes(*rest.first_chunk::<REACH>()?);
            let ends = |word: u128| u128::from(outside(word as u64, b'0', 12));
            let at = (ends(window) | ends(window >> 64) << 64).trailing_zeros() as usize / 8;
            let last = *rest[..REACH].get(at)?;
            (ENDS_KEY[usize::from(last)] >> at & 1 == 1).then_some(2 + at + 1)
        }
        [_, second, ..] if *second != ESC => {
            (AUTOMATON.step(State::ESCAPE, *second) == State::DEAD).then_some(2)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Giving up would change no label, only the speed.
    #[test]
    fn takes_common_keys() {
        for key in ["\x1ba", "\x1b[A", "\x1b[15~", "\x1b[1;5C", "\x1b[57441;2:3u"] {
            let mut input = [ESC; 32];
            input[..key.len()].copy_from_slice(key.as_bytes());
            assert_eq!(key_len(&input), Some(key.len()), "{key:?}");
        }
    }
}
