//! Skips output that cannot be a query, a block at a time.
//!
//! Queries are rare, so this does half the work of the tokenizer's own search.
//! It does not ask what kind of sequence an ESC starts. A carry runs from each ESC
//! over `[`, parameters and intermediates, and only the byte that stops it is tested:
//!
//! ```text
//! ESC [ 3 1 m     stops on m, which is dull
//! ESC ( B         stops on B, which is dull
//! ESC [ ? 2 5 l   stops on ?, and a second look carries on to l
//! ESC [ 6 n       stops on n, so the search ends at this ESC
//! ```

use ttysieve_scan::{AsciiSet, BLOCK, Kernel, Lanes, Task};

use super::candidate::AUTOMATON;
use crate::automaton::{ascii_set, range};
use crate::{ENQ, ESC};

/// The final bytes that end no query.
struct Dull {
    /// With no private marker.
    plain: AsciiSet,
    /// With no intermediate either, as in `CSI u` but not `CSI & u`.
    bare: AsciiSet,
    marked: AsciiSet,
}

/// Read off the automaton, so that new rows count.
#[allow(long_running_const_eval)]
static DULL: Dull = {
    let (csi, body, finals) =
        (AUTOMATON.reach().one(1 << b'['), range(b' ', b'?'), range(b'@', b'~'));
    let plain = csi.exits() | csi.one(range(b' ', b';')).any(body).exits();
    Dull {
        plain: ascii_set(finals & !plain),
        bare: ascii_set(finals & !csi.any(range(b'0', b';')).exits()),
        marked: ascii_set(finals & !csi.one(range(b'<', b'?')).any(body).exits()),
    }
};

/// Common bytes after ESC that open neither a string nor a query.
static DULL_ESCAPES: AsciiSet = AsciiSet::of(br"=>DEM\");

/// A block, and the byte after it.
const WINDOW: usize = BLOCK + 1;
/// Fills the last window. It is not dull, so a sequence that is cut short is a stop.
const PADDING: u8 = 0x7f;

/// Counts the bytes before the first ENQ, or the first ESC whose sequence is not
/// plainly dull. A terminal that is between sequences before them is so after them.
pub(super) struct Sieve<'a>(pub(super) &'a [u8]);

impl Task for Sieve<'_> {
    type Output = usize;

    #[inline(always)]
    fn run(self, kernel: impl Kernel) -> usize {
        let Self(bytes) = self;
        let (mut rest, mut is_open) = (bytes, false);
        // Plain text needs less still.
        while let Some((block, after)) = rest.split_first_chunk() {
            let block = kernel.load(block);
            if block.equal(ESC).or(block.equal(ENQ)).any() {
                break;
            }
            rest = after;
        }
        let found = loop {
            let Some(window) = rest.first_chunk() else {
                let mut window = [PADDING; WINDOW];
                window[..rest.len()].copy_from_slice(rest);
                break look(kernel, &window, &mut is_open);
            };
            match look(kernel, window, &mut is_open) {
                None => rest = &rest[BLOCK..],
                found => break found,
            }
        };
        let base = bytes.len() - rest.len();
        match found.map(u64::checked_ilog2) {
            None => bytes.len(),
            Some(Some(bit)) => base + bit as usize,
            Some(None) => bytes[..base].iter().rposition(|&byte| byte == ESC).unwrap_or(0),
        }
    }
}

/// If the block has a stop, a mask whose highest bit is where the first one starts.
/// It is 0 if that is in an earlier block.
#[inline(always)]
fn look(kernel: impl Kernel, window: &[u8; WINDOW], is_open: &mut bool) -> Option<u64> {
    let from = |offset: usize| window[offset..].first_chunk().expect("a window has two blocks");
    let (first, second) = (kernel.load(from(0)), kernel.load(from(1)));
    let (escapes, enquiries) = (first.equal(ESC).mask(), first.equal(ENQ));
    let inside = second.within(b' ', b';').or(second.equal(b'[')).mask();
    let sum;
    (sum, *is_open) = inside.overflowing_add(escapes | u64::from(*is_open));
    let ends = kernel.outside(&DULL.plain, from(1), sum & !inside);
    let two_bytes = escapes & !inside;
    if (ends | two_bytes == 0) & !enquiries.any() {
        return None;
    }

    // The second look, which few blocks need. What follows `ESC 7` or `ESC 8` is text.
    let in_text = inside.wrapping_add(escapes & second.within(b'0', b';').mask()) & !inside;
    let ends = ends & !(two_bytes | in_text);
    let markers = ends & second.within(b'<', b'?').mask();
    let (sum, runs_on) = (inside | markers).overflowing_add(markers);
    let stops = (ends & first.within(b' ', b'/').mask())
        | kernel.outside(&DULL.bare, from(1), ends & !markers)
        | kernel.outside(&DULL.marked, from(1), sum & !(inside | markers))
        | kernel.outside(&DULL_ESCAPES, from(1), two_bytes)
        | (u64::from(runs_on) << (BLOCK - 1))
        | enquiries.mask();
    (stops != 0).then_some((escapes | enquiries.mask()) & (stops ^ stops.wrapping_sub(1)))
}
