//! Skips output that cannot be a query, a block at a time.
//!
//! Queries are rare, so this does not ask what kind of sequence an ESC starts. A carry runs from
//! each ESC over `[`, parameters and intermediates, and only the byte that stops it is tested:
//!
//! ```text
//! ESC [ 3 1 m     stops on m, which ends no query
//! ESC ( B         stops on B, which ends no query
//! ESC [ ? 2 5 l   stops on ?, and a second look carries on to l
//! ESC ] 8 ;       stops on ], and a second look finds that no query has this number
//! ESC [ 6 n       stops on n, so the search ends at this ESC
//! ```

use ttysieve_scan::{AsciiSet, BLOCK, Kernel, Lanes, Task, below_lowest, run_ends};

use super::candidate::AUTOMATON;
use crate::automaton::{ascii_set, range};
use crate::{ENQ, ESC};

/// The bytes that end no query.
struct NoQuery {
    /// Final bytes, with no private marker.
    plain: AsciiSet,
    /// With no intermediate either, as in `CSI u` but not `CSI & u`.
    bare: AsciiSet,
    marked: AsciiSet,
    /// The numbers of OSC strings, where they are one digit.
    strings: AsciiSet,
}

/// Read off the automaton, so that new rows count.
#[allow(long_running_const_eval)]
static NO_QUERY: NoQuery = {
    let (csi, body, finals) =
        (AUTOMATON.reach().one(1 << b'['), range(b' ', b'?'), range(b'@', b'~'));
    let plain = csi.exits() | csi.one(range(b' ', b';')).any(body).exits();
    let (osc, mut strings, mut digit) = (AUTOMATON.reach().one(1 << b']'), 0, b'0');
    while digit <= b'9' {
        if osc.one(1 << digit).exits() & (1 << b';') == 0 {
            strings |= 1 << digit;
        }
        digit += 1;
    }
    NoQuery {
        plain: ascii_set(finals & !plain),
        bare: ascii_set(finals & !csi.any(range(b'0', b';')).exits()),
        marked: ascii_set(finals & !csi.one(range(b'<', b'?')).any(body).exits()),
        strings: ascii_set(strings),
    }
};

/// Common bytes after ESC that open neither a string nor a query.
static OTHER_ESCAPES: AsciiSet = AsciiSet::of(br"=>DEM\");

/// Fills the last block. It is in none of those sets, so a sequence that is cut short is a stop.
const PADDING: u8 = 0x7f;

/// Counts the bytes before the first ENQ, or the first ESC whose sequence may
/// be a query. A terminal that is between sequences before them is so after them.
pub(super) struct Skip<'a>(pub(super) &'a [u8]);

/// What earlier blocks leave to the next.
#[derive(Default)]
struct Before {
    ended_in_escape: bool,
    ended_in_body: bool,
    /// A string was skipped, and nothing has checked that it ended.
    had_string: bool,
}

impl Task for Skip<'_> {
    type Output = usize;

    #[inline(always)]
    fn run(self, kernel: impl Kernel) -> usize {
        let Self(bytes) = self;
        let (mut rest, mut before) = (bytes, Before::default());
        // Plain text needs less still.
        while let Some((block, after)) = rest.split_first_chunk() {
            let block = kernel.load(block);
            if block.equal(ESC).or(block.equal(ENQ)).any() {
                break;
            }
            rest = after;
        }
        let found = loop {
            let Some((block, after)) = rest.split_first_chunk() else {
                break look(kernel, &kernel.padded(rest, PADDING), &mut before);
            };
            match look(kernel, block, &mut before) {
                None => rest = after,
                found => break found,
            }
        };
        let last_escape = |end: usize| bytes[..end].iter().rposition(|&byte| byte == ESC);
        let base = bytes.len() - rest.len();
        let stop = match found.map(u64::checked_ilog2) {
            None => bytes.len(),
            Some(Some(bit)) => base + bit as usize,
            Some(None) => last_escape(base).unwrap_or(0),
        };
        // Any ESC ends a string, so only one that the last ESC opened may still be open.
        let last = if before.had_string { last_escape(stop) } else { None };
        last.filter(|&at| bytes.get(at + 1) == Some(&b']')).unwrap_or(stop)
    }
}

/// If the block has a stop, a mask whose highest bit is where the first one starts.
/// It is 0 if that is in an earlier block.
#[inline(always)]
fn look(kernel: impl Kernel, block: &[u8; BLOCK], before: &mut Before) -> Option<u64> {
    let bytes = kernel.load(block);
    let (escapes, enquiries) = (bytes.equal(ESC).mask(), bytes.equal(ENQ));
    let seconds = (escapes << 1) | u64::from(before.ended_in_escape);
    before.ended_in_escape = escapes >> (BLOCK - 1) != 0;
    let inside = bytes.within(b' ', b';').or(bytes.equal(b'[')).mask();
    let ends = run_ends(seconds, inside, &mut before.ended_in_body);
    let (ends, two_bytes) = (kernel.outside(&NO_QUERY.plain, block, ends), seconds & !inside);
    if (ends | two_bytes == 0) & !enquiries.any() {
        return None;
    }

    // The second look, which few blocks need. What follows `ESC 7` or `ESC 8` is text.
    let in_text = run_ends(seconds & bytes.within(b'0', b';').mask(), inside, &mut false);
    let ends = ends & !(two_bytes | in_text);
    let (markers, mut runs_on) = (ends & bytes.within(b'<', b'?').mask(), false);
    let marked_ends = run_ends(markers, inside | markers, &mut runs_on);
    // The byte before the block may have been an intermediate too.
    let after_intermediates = (bytes.within(b' ', b'/').mask() << 1) | 1;
    let mut stops = (ends & !markers & after_intermediates)
        | kernel.outside(&NO_QUERY.bare, block, ends & !markers)
        | kernel.outside(&NO_QUERY.marked, block, marked_ends)
        | (u64::from(runs_on) << (BLOCK - 1));
    if two_bytes != 0 {
        let numbers = (two_bytes & bytes.equal(b']').mask()) << 1 & bytes.equal(b';').mask() >> 1;
        let strings = (numbers ^ kernel.outside(&NO_QUERY.strings, block, numbers)) >> 1;
        before.had_string |= strings != 0;
        stops |= kernel.outside(&OTHER_ESCAPES, block, two_bytes ^ strings);
    }
    // An ENQ that stops a carry is inside a sequence, so the sequence is what counts.
    let earlier = below_lowest(stops);
    match enquiries.mask() & earlier {
        0 => (stops != 0).then_some(escapes & earlier),
        enquiries => Some(enquiries & enquiries.wrapping_neg()),
    }
}
