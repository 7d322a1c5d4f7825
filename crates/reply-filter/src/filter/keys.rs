//! Finds the end of a run of keys, a block at a time, without the automaton.
//!
//! In `a ESC[1;5C ESC[3;4R`, [`run_ends`] finds the final bytes `C` and `R`.
//! No row ends in `C`, so the run ends at the second ESC.

use ttysieve_scan::{AsciiSet, BLOCK, Kernel, Lanes, Task, Vectors, run_ends, short};

use super::head::AUTOMATON;
use crate::automaton::{ascii_set, range};
use crate::{ESC, before_escape};

/// A block, and the rest of a paste marker that starts at its last byte.
const WINDOW: usize = BLOCK + 5;

/// The bytes that make a key after ESC. Like the next set, it is read off the
/// automaton, so that new rows count.
static KEY_OPENERS: AsciiSet = ascii_set(!AUTOMATON.reach().exits());

/// The bytes that make a key after CSI and any parameters. Only the paste markers
/// end in `~`, and they are looked for apart.
#[allow(long_running_const_eval)]
static KEY_FINALS: AsciiSet = {
    let in_rows = AUTOMATON.reach().one(1 << b'[').any(range(b'0', b';')).exits();
    ascii_set((range(b'@', b'~') & !in_rows) | (1 << b'~'))
};

/// Whether ESC and `opener` are a key.
#[inline(always)]
pub(super) fn is_opener(opener: u8) -> bool {
    KEY_OPENERS.contains(opener)
}

/// Whether CSI, parameters and `final_byte` are a key or a paste marker.
#[inline(always)]
pub(super) const fn is_final(final_byte: u8) -> bool {
    KEY_FINALS.contains(final_byte)
}

/// How many of `bytes` come before an ESC that may not be a key's. It may stop
/// at an earlier ESC.
#[inline(always)]
pub(super) fn len(vectors: Vectors, bytes: &[u8]) -> usize {
    let Some(window) = bytes.first_chunk::<WINDOW>() else { return before_escape(bytes) };
    if !short(window.first_chunk().expect("a window is longer")).equal(ESC).any() {
        return long_len(vectors, bytes, 0);
    }
    match vectors.run(FirstStop(window)) {
        BLOCK => long_len(vectors, bytes, BLOCK),
        stop => stop,
    }
}

/// [`len`] where the first `len` bytes hold no stop. Long runs are mostly pasted text.
fn long_len(vectors: Vectors, bytes: &[u8], mut len: usize) -> usize {
    loop {
        len += before_escape(&bytes[len..]);
        match bytes[len..].first_chunk().map(|window| vectors.run(FirstStop(window))) {
            Some(BLOCK) => len += BLOCK,
            stop => return len + stop.unwrap_or(0),
        }
    }
}

/// Finds where the first sequence starts that may not be a key, or gives [`BLOCK`].
struct FirstStop<'a>(&'a [u8; WINDOW]);

impl Task for FirstStop<'_> {
    type Output = usize;

    #[inline(always)]
    fn run(self, kernel: impl Kernel) -> usize {
        let from = |offset: usize| self.0[offset..].first_chunk().expect("a block at each offset");
        let (escapes, third) = (kernel.load(from(0)).equal(ESC), kernel.load(from(2)));
        let openers = escapes.and(kernel.load(from(1)).equal(b'['));
        let pastes = kernel.load(from(3)).equal(b'0').and(kernel.load(from(5)).equal(b'~'));
        let pastes = pastes.and(openers).mask();
        let (escapes, openers) = (escapes.mask(), openers.mask());
        let starts = kernel.outside(&KEY_OPENERS, from(1), escapes & !openers) | pastes;

        // A sequence that outruns the block seems to end in a parameter, and so is a stop.
        let parameters = third.within(b'0', b';').mask() & (u64::MAX >> 1);
        let ends = run_ends(openers, parameters, &mut false);
        // One that fills the carry may count as a reply before its final byte has come.
        // Each step doubles the length of the run of parameters that a bit stands for.
        let sixteen = [1, 2, 4, 8].into_iter().fold(parameters, |run, len| run & (run >> len));
        let starts = starts | (openers & sixteen);
        let ends = kernel.outside(&KEY_FINALS, from(2), ends);
        // The last opener up to the first end that is no key's. With no such end, setting the bit
        // for 64 puts it past the block, which saves a branch that could not be predicted.
        let its_opener = (openers & (ends ^ ends.wrapping_sub(1)) | 1).ilog2();
        (its_opener | (u32::from(ends == 0) * u64::BITS)).min(starts.trailing_zeros()) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Stopping early would change no label, only the speed.
    #[test]
    fn takes_common_keys() {
        let keys = b"a\x1ba\x1bOA\x1b[A\x1b[15~\x1b[20~\x1b[1;5C\x1b[57441;2:3u";
        let mut input = [ESC; 2 * WINDOW];
        input[..keys.len()].copy_from_slice(keys);
        input[keys.len()..][..6].copy_from_slice(b"\x1b[3;4R");
        assert!(Vectors::all().all(|vectors| len(vectors, &input) == keys.len()));
    }

    #[test]
    fn only_the_paste_markers_end_in_a_tilde() {
        let rows = crate::catalogue::REPLIES.iter();
        let with_tilde = rows.filter(|row| row.opener == b'[' && row.pattern.contains('~'));
        assert!(with_tilde.map(|row| row.pattern).eq(["200~", "201~"]));
    }
}
