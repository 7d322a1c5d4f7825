//! A short cut past keys, which spares them the automaton.

use super::head::{AUTOMATON, STATES};
use super::lanes::{LANES, run_len, within};
use crate::ESC;
use crate::automaton::State;

/// CSI, the bytes that one look takes in, and the byte after them.
const WINDOW: usize = 2 + LANES + 1;

/// For each final byte, bit `n` says that no row starts with CSI, any `n` of
/// `0-9:;` and that byte. Read off the automaton, so that new rows count.
#[allow(long_running_const_eval)]
static ENDS_KEY: [u32; 256] = {
    let mut ends_key = [0; 256];
    let mut live = [None; STATES];
    let csi = AUTOMATON.step(State::ESCAPE, b'[');
    live[csi.index()] = Some(csi);
    let mut n = 0;
    while n < LANES {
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
            ends_key[byte] |= ((finals >> byte & 1 == 0) as u32) << n;
            byte += 1;
        }
        live = after;
        n += 1;
    }
    ends_key
};

/// For each byte after ESC, all ones if no row starts so; and all ones if it makes
/// CSI, where the final byte tells.
static OPENS_KEY: [(u32, u32); 256] = {
    let mut opens_key = [(0, 0); 256];
    let mut byte = 0;
    while byte < opens_key.len() {
        if AUTOMATON.step(State::ESCAPE, byte as u8).index() == State::DEAD.index() {
            opens_key[byte].0 = u32::MAX;
        }
        byte += 1;
    }
    opens_key[b'[' as usize].1 = u32::MAX;
    opens_key
};

/// How many of `bytes` come before the first ESC that is not plainly a key's.
///
/// Keys of all shapes take the same path, so only the end of a run is guessed.
#[inline(always)]
pub(super) fn len(bytes: &[u8]) -> usize {
    let mut rest = bytes;
    while rest.len() >= WINDOW {
        let (mut escapes, seen) = match rest.len() >= 3 * LANES {
            true => (within::<3>(rest, ESC, ESC), 3 * LANES),
            false => (within::<1>(rest, ESC, ESC), LANES),
        };
        while escapes != 0 {
            let sequence = &rest[escapes.trailing_zeros() as usize..];
            if !sequence.first_chunk().is_some_and(is_key) {
                return bytes.len() - sequence.len();
            }
            escapes &= escapes - 1;
        }
        rest = &rest[seen..];
        rest = &rest[memchr::memchr(ESC, rest).unwrap_or(rest.len())..];
    }
    bytes.len() - rest.len() + rest.iter().take_while(|&&byte| byte != ESC).count()
}

/// Whether the sequence whose ESC starts `window` is plainly in no row.
#[inline(always)]
fn is_key(window: &[u8; WINDOW]) -> bool {
    let parameters = run_len(&window[2..], b'0', b';');
    let (any, by_end) = OPENS_KEY[usize::from(window[1])];
    (any | by_end & ENDS_KEY[usize::from(window[2 + parameters])]) >> parameters & 1 == 1
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Giving up would change no label, only the speed.
    #[test]
    fn takes_common_keys() {
        for key in ["\x1ba", "\x1b\x1b", "\x1b[A", "\x1b[15~", "\x1b[1;5C", "\x1b[57441;2:3u"] {
            let mut input = [ESC; WINDOW];
            input[..key.len()].copy_from_slice(key.as_bytes());
            assert!(is_key(&input), "{key:?}");
        }
    }
}
