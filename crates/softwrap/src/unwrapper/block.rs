//! Sorts 64 bytes into text, styling, and the places where something must be done.
//!
//! Each mask has a bit for each byte. A control sequence stops the text at its
//! final byte, unless it only sets a style. A cell has the bit of a character's
//! first byte, and the right half of a wide character has that of its second:
//!
//! ```text
//! bytes     a ESC [ 1 m é é ESC [ 2 C 港 港 港 CR
//! openers   0  1  0 0 0 0 0  1  0 0 0 0  0  0  0
//! finals    0  0  0 0 1 0 0  0  0 0 1 0  0  0  0
//! stops     0  0  0 0 0 0 0  0  0 0 1 0  0  0  1
//! text      1  0  0 0 0 1 1  0  0 0 0 1  1  1  0
//! cells     1  0  0 0 0 1 0  0  0 0 0 1  1  0  0
//! ```

use ttysieve_scan::{BLOCK, ESC, Kernel, Lanes, run_ends};

/// A block, and enough after it that a block can be read from any of its bytes.
pub(super) type Window = [u8; 2 * BLOCK];

/// The bytes at which a character may start and not end in the block.
pub(super) const MAY_PASS_THE_END: u64 = 0b111 << (BLOCK - 3);

#[derive(Clone, Copy, Debug)]
pub(super) struct Block {
    /// The ESC of each `ESC [`.
    pub(super) openers: u64,
    /// The first byte after the body of each. In a broken sequence, it is no final byte.
    pub(super) finals: u64,
    pub(super) text: u64,
    pub(super) cells: u64,
    /// The bytes that continue a character.
    pub(super) tails: u64,
    /// The bytes of the characters that `cells` leaves out, to be measured one by one.
    pub(super) unknown: u64,
    pub(super) stops: u64,
    /// The stops that are the `K` of `CSI K`.
    pub(super) erases: u64,
}

impl Block {
    /// Whether the block has an ESC, and whether it has more than ASCII.
    #[inline(always)]
    pub(super) fn contents(kernel: impl Kernel, window: &Window) -> (bool, bool) {
        let first = load(kernel, window, 0);
        (first.equal(ESC).mask() != 0, first.mask() != 0)
    }

    /// The constants say which of those [`contents`](Self::contents) it may have. Where one is
    /// false its masks are known to be 0, and the compiler drops the caller's code for them.
    #[inline(always)]
    pub(super) fn classify<const ESCAPES: bool, const NOT_ASCII: bool>(
        kernel: impl Kernel,
        window: &Window,
    ) -> Self {
        let first = load(kernel, window, 0);
        let not_ascii = if NOT_ASCII { first.mask() } else { 0 };
        let mut text = first.within(b' ', b'~').mask() | not_ascii;
        let (mut stops, mut openers, mut finals, mut erases) = (!text, 0, 0, 0);
        let escapes = if ESCAPES { first.equal(ESC).mask() } else { 0 };
        if escapes != 0 {
            openers = escapes & (first.equal(b'[').mask() >> 1);
            let body = first.within(b' ', b'?').mask();
            finals = run_ends(openers << 2, body, &mut false);
            // The borrow sets every bit from an opener to its final byte.
            let mut sequences = (finals << 1).wrapping_sub(openers);
            let acting = finals & !first.equal(b'm').mask();
            if escapes != openers {
                // `ESC ( B` is part of how ncurses and tmux end a style.
                let resets =
                    escapes & (first.equal(b'(').mask() >> 1) & (first.equal(b'B').mask() >> 2);
                // Multiplying spreads each bit over the sequence's three bytes.
                sequences |= resets * 0b111;
            }
            if acting != 0 {
                erases = first.equal(b'K').mask() & (openers << 2);
            }
            (text, stops) = (text & !sequences, (stops & !sequences) | acting);
        }
        let (cells, unknown) = (text & !not_ascii, text & not_ascii);
        let mut block = Self { openers, finals, text, cells, tails: 0, unknown, stops, erases };
        if unknown != 0 {
            block.measure_common(first, load(kernel, window, 1), load(kernel, window, 2));
        }
        block
    }

    /// Measures the characters of common scripts, which have one width by every rule.
    #[inline(always)]
    fn measure_common<L: Lanes>(&mut self, first: L, second: L, third: L) {
        self.tails = first.within(0x80, 0xbf).mask();
        // Latin letters to U+02FF, and Greek and Cyrillic from U+0380 to U+047F.
        let pairs = first.within(0xc3, 0xcb).or(first.within(0xce, 0xd1)).mask();
        let pairs = pairs & (self.tails >> 1) & self.unknown;
        self.cells |= pairs;
        self.unknown &= !(pairs * 0b11);
        if self.unknown & !MAY_PASS_THE_END == 0 {
            return;
        }
        let whole = (self.tails >> 1) & (self.tails >> 2) & self.unknown;
        // Box drawing, blocks and Braille.
        let drawing =
            first.equal(0xe2).and(second.within(0x94, 0x96).or(second.within(0xa0, 0xa3)));
        // Ideographs from U+4000 to U+9FFF.
        self.add_triples(drawing.mask() & whole, first.within(0xe4, 0xe9).mask() & whole);
        if self.unknown & !MAY_PASS_THE_END == 0 {
            return;
        }
        // Hangul from U+AC00 to U+D77F.
        let not_hangul = (first.equal(0xea).and(second.within(0x80, 0xaf)))
            .or(first.equal(0xed).and(second.within(0x9e, 0xbf)));
        let hangul = first.within(0xea, 0xed).and_not(not_hangul);
        // Punctuation and kana from U+3000 to U+30FF, less their marks and gaps.
        let gaps = (second.equal(0x80).and(third.within(0xaa, 0xbf)))
            .or(second.equal(0x81).and(third.equal(0x80)))
            .or(second.equal(0x82).and(third.within(0x97, 0x9a)));
        let kana = first.equal(0xe3).and(second.within(0x80, 0x83)).and_not(gaps);
        // Full-width punctuation, from U+FF01 to U+FF3F.
        let full = first.equal(0xef).and(second.equal(0xbc)).and_not(third.equal(0x80));
        self.add_triples(0, hangul.or(kana).or(full).mask() & whole);
    }

    /// Takes the first bytes of characters of three. Multiplying spreads each bit over its
    /// character's cells or bytes.
    #[inline(always)]
    fn add_triples(&mut self, narrow: u64, wide: u64) {
        self.cells |= narrow | (wide * 0b11);
        self.unknown &= !((narrow | wide) * 0b111);
    }

    /// Its length, less a sequence that its end cuts.
    #[inline(always)]
    pub(super) fn whole_len(&self) -> usize {
        if self.openers > self.finals { self.openers.ilog2() as usize } else { BLOCK }
    }
}

/// The block, from `offset` bytes on.
#[inline(always)]
fn load<K: Kernel>(kernel: K, window: &Window, offset: usize) -> K::Block {
    kernel.load(window[offset..].first_chunk().expect("a window has two blocks"))
}
