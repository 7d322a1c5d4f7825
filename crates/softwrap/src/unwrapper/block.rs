//! Finds the text at the start of 64 bytes, and the cells that it fills.
//!
//! Each mask has a bit for each byte. Styling is passed over, and the first
//! control or sequence that does something ends the run:
//!
//! ```text
//! bytes   a ESC [ 1 m  é é  港 港 港  CR
//! text    1  0  0 0 0  1 1  1  1  1
//! cells   1  0  0 0 0  1 0  1  1  0      a wide character has two bits
//! ```

use ttysieve_scan::{BLOCK, ESC, Kernel, Lanes, utf8};

use super::Unwrapper;
use crate::WidthRule;

/// A block, and the two bytes that its last one looks at.
pub(super) type Window = [u8; BLOCK + 2];

/// What the start of a block holds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    /// Its length in bytes, styling included.
    pub(super) len: usize,
    pub(super) text: u64,
    pub(super) cells: u64,
    /// The first byte of each combining mark.
    pub(super) marks: u64,
    /// Where the byte that ended the run is. If that is past `len`, a control
    /// sequence lies between, and this is the first byte after its body. From
    /// [`BLOCK`] up, only the end of the block ended the run.
    pub(super) stop: usize,
}

/// What a run may take in, besides text and styling.
#[derive(Clone, Copy, Debug)]
pub(super) struct Allowed {
    /// Whether `CSI K` does nothing, as nothing lies right of the cursor.
    pub(super) erases: bool,
    pub(super) marks: bool,
    pub(super) rule: WidthRule,
}

/// The bits below bit `n`, which is at most 64.
#[inline(always)]
pub(super) fn below(n: usize) -> u64 {
    if n < BLOCK { (1 << n) - 1 } else { u64::MAX }
}

impl Run {
    #[inline(always)]
    pub(super) fn find(kernel: impl Kernel, window: &Window, allowed: Allowed) -> Self {
        let [first, second, third] = load(kernel, window);
        let escapes = first.equal(ESC);
        let openers = escapes.and(second.equal(b'[')).mask();
        let body = first.within(b' ', b'?').mask();
        // The carry runs through each sequence's body to its final byte.
        let finals = (openers << 2).wrapping_add(body) & !body;
        let erases = if allowed.erases { first.equal(b'K').mask() & (openers << 2) } else { 0 };
        let dull = finals & (first.equal(b'm').mask() | erases);
        // `ESC ( B` is part of how ncurses and tmux end a style.
        let resets = escapes.and(second.equal(b'(')).and(third.equal(b'B')).mask() & below(62);
        let sequences = (finals << 1).wrapping_sub(openers) | resets.wrapping_mul(0b111);

        let high = first.mask();
        let controls = !(first.within(b' ', b'~').mask() | high | sequences);
        let stop = (controls | (finals & !dull)).trailing_zeros() as usize;
        let opened = openers & below(stop);
        let len = if opened > dull & below(stop) { opened.ilog2() as usize } else { stop };
        let text = !sequences & below(len);
        let mut run = Self { len, text, cells: text & !high, marks: 0, stop };
        if text & high != 0 {
            run.measure(kernel, window, text & high, allowed);
        }
        run
    }

    /// Ends the run at byte `at`, which starts a character.
    #[inline(always)]
    pub(super) fn cut(&mut self, at: usize) {
        (self.len, self.stop) = (at, at);
        self.text &= below(at);
        self.cells &= below(at);
        self.marks &= below(at);
    }

    /// Adds the cells of the characters whose bytes are `unknown`. The run ends
    /// before one that is broken, or whose effect depends on what came earlier.
    #[inline(always)]
    fn measure(&mut self, kernel: impl Kernel, window: &Window, unknown: u64, allowed: Allowed) {
        let (mut unknown, [first, second, third]) = (unknown, load(kernel, window));
        let has_second = second.within(0x80, 0xbf);
        // Latin letters to U+02FF, and Greek and Cyrillic from U+0380 to U+047F.
        let pairs = first.within(0xc3, 0xcb).or(first.within(0xce, 0xd1)).and(has_second).mask();
        let pairs = pairs & unknown & below(63);
        self.cells |= pairs;
        unknown &= !(pairs * 0b11);
        if unknown & below(63) != 0 {
            let (narrow, wide) = triples(first, second, third);
            let whole = has_second.and(third.within(0x80, 0xbf)).mask() & unknown & below(62);
            let (narrow, wide) = (narrow & whole, wide & whole);
            self.cells |= narrow | (wide * 0b11);
            unknown &= !((narrow | wide) * 0b111);
        }
        while unknown != 0 {
            let at = unknown.trailing_zeros() as usize;
            let Some((c, len)) = utf8::decode(&window[at..BLOCK]) else {
                self.cut(at);
                self.stop = if at + 4 > BLOCK { BLOCK } else { at };
                return;
            };
            let rule = allowed.rule;
            // It may be part of an emoji, or make the next character so.
            if rule.may_join(c, c) || c.is_control() {
                return self.cut(at);
            }
            match rule.cells_of(c) {
                0 if allowed.marks && self.has_room_for_mark(at) => self.marks |= 1 << at,
                0 => return self.cut(at),
                width => self.cells |= below(width) << at,
            }
            unknown &= !below(at + len);
        }
    }

    /// Whether the mark at `at` is sure not to be one too many for its cell.
    #[inline(always)]
    fn has_room_for_mark(&self, at: usize) -> bool {
        self.cells & below(at) != 0
            && (self.marks.count_ones() as usize) < Unwrapper::MAX_MARKS_PER_CELL
    }

    /// The first byte of the character that fills cell number `n`, from 0.
    #[inline(always)]
    pub(super) fn start_of_cell(&self, window: &Window, mut n: u32) -> usize {
        let mut at = 0;
        for step in [32, 16, 8, 4, 2, 1] {
            let passed = ((self.cells >> at) & below(step)).count_ones();
            let is_later = u32::from(passed <= n);
            (at, n) = (at + is_later as usize * step, n - is_later * passed);
        }
        at - usize::from(matches!(window[at], 0x80..0xc0))
    }
}

/// The block, and the same from one and two bytes later.
#[inline(always)]
fn load<K: Kernel>(kernel: K, window: &Window) -> [K::Block; 3] {
    let from = |offset: usize| window[offset..].first_chunk().expect("a window has three blocks");
    [kernel.load(from(0)), kernel.load(from(1)), kernel.load(from(2))]
}

/// The first bytes of common characters of three bytes that are narrow, and wide,
/// by every rule.
#[inline(always)]
fn triples<L: Lanes>(first: L, second: L, third: L) -> (u64, u64) {
    // Box drawing, blocks and Braille.
    let drawing = first.equal(0xe2).and(second.within(0x94, 0x96).or(second.within(0xa0, 0xa3)));
    // U+4000 to U+9FFF, and Hangul from U+B000 to U+CFFF.
    let han = first.within(0xe4, 0xec).and_not(first.equal(0xea));
    // U+3001 to U+30FF, less the marks and gaps at U+302A, U+303F, U+3040 and U+3097.
    let gaps = (second.equal(0x80).and(third.within(0xaa, 0xbf)))
        .or(second.equal(0x81).and(third.equal(0x80)))
        .or(second.equal(0x82).and(third.within(0x97, 0x9a)));
    let kana = first.equal(0xe3).and(second.within(0x80, 0x83)).and_not(gaps);
    (drawing.mask(), han.or(kana).mask())
}
