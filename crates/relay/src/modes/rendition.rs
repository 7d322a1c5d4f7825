//! Finds the pen and character sets at the end of a run of output.
//!
//! Full-screen programs change these every few bytes, and only the last changes
//! count. So the tokenizer skips them, and the run is read backwards, up to the
//! last reset of the pen:
//!
//! ```text
//! CSI 1m  CSI 0m  CSI 31m  CSI 4m  CSI 38;5;9m  text
//! unread  parsed  skipped  parsed  parsed
//! ```
//!
//! A sequence is skipped, unparsed, if a later one sets all that it does.

use arrayvec::ArrayVec;
use ttysieve_scan::{BLOCK, Csi, ESC, Kernel, Lanes, Task, Token};

use super::cursor::{SHIFT_IN, SHIFT_OUT};
use super::state::{State, plain_switch};

/// With more sequences than this that all count, the rest are read forwards.
const MAX_STYLES: usize = 16;

/// What a sequence sets: bit `n` for the parameter `n` alone, and these for colours.
type Slots = u64;
const FOREGROUND: Slots = 1 << 38;
const BACKGROUND: Slots = 1 << 48;

/// Whether `token` uses or changes what a run does, or could mislead its reading.
#[inline(always)]
pub(super) fn ends_run(token: Token<'_>) -> bool {
    match token {
        Token::Csi(csi) => match csi.final_byte {
            b'h' | b'l' => plain_switch(csi).is_none(),
            b'r' => csi.marker() != 0,
            last => matches!(last, b'm' | b'p' | b's' | b'u'),
        },
        Token::Escape { intermediate, final_byte } => (intermediate, final_byte) != (0, b'\\'),
        Token::Control(byte) => matches!(byte, SHIFT_OUT | SHIFT_IN),
        Token::StringText(text) => memchr::memchr2(SHIFT_OUT, SHIFT_IN, text).is_some(),
        _ => false,
    }
}

/// Output with no token that [ends a run](ends_run).
pub(super) struct Run<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) state: &'a mut State,
}

/// The search for the sequences that decide the pen.
#[derive(Default)]
struct Styles {
    /// Where they start, the last first.
    found: ArrayVec<usize, MAX_STYLES>,
    slots: Slots,
    /// Set when the search is over. The sequences before this are still to be read.
    unread: Option<usize>,
}

#[inline(always)]
fn load<K: Kernel>(kernel: K, bytes: &[u8]) -> K::Block {
    match bytes.first_chunk() {
        Some(block) => kernel.load(block),
        None => {
            let mut padded = [0; BLOCK];
            padded[..bytes.len()].copy_from_slice(bytes);
            kernel.load(&padded)
        }
    }
}

/// Takes the highest bit out of `mask`.
#[inline(always)]
fn pop_last(mask: &mut u64) -> Option<usize> {
    let bit = mask.checked_ilog2()?;
    *mask ^= 1 << bit;
    Some(bit as usize)
}

impl Task for Run<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, kernel: impl Kernel) {
        let Self { bytes, state } = self;
        let mut styles = Styles::default();
        // Bit `n` says that the last sequence with the intermediate `n` is found.
        let (mut designated, mut is_shifted) = (0_u64, false);
        for base in (0..bytes.len().div_ceil(BLOCK)).rev().map(|block| block * BLOCK) {
            let (first, second) = (load(kernel, &bytes[base..]), load(kernel, &bytes[base + 1..]));
            let (escapes, shifts) = (first.equal(ESC), first.within(SHIFT_OUT, SHIFT_IN));
            let mut openers =
                if styles.unread.is_none() { escapes.and(second.equal(b'[')).mask() } else { 0 };
            while let Some(bit) = pop_last(&mut openers) {
                styles.consider(kernel, bytes, base + bit);
                openers *= u64::from(styles.unread.is_none());
            }

            let mut others = escapes.and(second.within(b' ', b'+'));
            if designated >> b'(' & 1 != 0 {
                others = others.and_not(second.equal(b'('));
            }
            let mut others = if is_shifted { others.mask() } else { others.or(shifts).mask() };
            while let Some(bit) = pop_last(&mut others) {
                match bytes[base + bit..] {
                    [ESC, b' ', last, ..] if !matches!(last, b'F' | b'G') => {}
                    [ESC, intermediate, last @ b'0'..=b'~', ..]
                        if designated >> intermediate & 1 == 0 =>
                    {
                        designated |= 1 << intermediate;
                        state.escape(intermediate, last);
                    }
                    [shift @ (SHIFT_OUT | SHIFT_IN), ..] if !is_shifted => {
                        is_shifted = true;
                        state.cursor.shift = u8::from(shift == SHIFT_OUT);
                    }
                    _ => {}
                }
            }
        }
        let unread = memchr::memchr_iter(ESC, &bytes[..styles.unread.unwrap_or(0)]);
        for start in unread.chain(styles.found.into_iter().rev()) {
            if let Some(csi @ Csi { final_byte: b'm', .. }) = Csi::at_start(&bytes[start..]) {
                state.apply_csi(csi);
            }
        }
    }
}

impl Styles {
    /// Looks at the control sequence at `start`.
    #[inline(always)]
    fn consider(&mut self, kernel: impl Kernel, bytes: &[u8], start: usize) {
        let rest = &bytes[start + 2..];
        let block = load(kernel, rest);
        let separators = block.equal(b';');
        let len = block.within(b'0', b'9').or(separators).mask().trailing_ones() as usize;
        let slots = match rest.get(len) {
            Some(b'm') if len < BLOCK => match rest[..len] {
                // It is too short to have more parameters than a terminal reads.
                [] | [b'0'] | [b'0', b'0' | b';'] | [b'0', b';', _, ..] if len < 32 => {
                    self.unread = Some(0);
                    None
                }
                ref body => slots(body, separators.mask() & ((1 << len) - 1)),
            },
            Some(b'0'..=b';' | b'm') => None,
            _ => return,
        };
        if slots.is_some_and(|slots| slots & !self.slots == 0) {
            return;
        }
        self.slots |= slots.unwrap_or(0);
        self.found.push(start);
        if self.found.is_full() {
            self.unread.get_or_insert(start);
        }
    }
}

/// What a body of digits and semicolons sets, if that is easy to tell.
#[inline(always)]
fn slots(body: &[u8], mut separators: u64) -> Option<Slots> {
    let (mut slots, mut at) = (0, 0);
    // Past that, it may have more parameters than a terminal reads.
    for _ in 0..4 {
        let end = (separators.trailing_zeros() as usize).min(body.len());
        let (slot, parts) = match (&body[at..end], &body[end..]) {
            ([layer @ (b'3' | b'4'), b'8'], [b';', form @ (b'2' | b'5'), b';', ..]) => {
                let slot = if *layer == b'3' { FOREGROUND } else { BACKGROUND };
                (slot, if *form == b'2' { 4 } else { 2 })
            }
            ([b'3', b'0'..=b'7' | b'9'] | [b'9', b'0'..=b'7'], _) => (FOREGROUND, 0),
            ([b'4', b'0'..=b'7' | b'9'] | [b'1', b'0', b'0'..=b'7'], _) => (BACKGROUND, 0),
            ([ones @ b'1'..=b'9'], _) => (1 << (ones - b'0'), 0),
            ([b'2', ones @ b'0'..=b'9'], _) => (1 << (20 + ones - b'0'), 0),
            _ => return None,
        };
        for _ in 0..parts {
            separators &= separators.checked_sub(1)?;
        }
        slots |= slot;
        if separators == 0 {
            return Some(slots);
        }
        at = separators.trailing_zeros() as usize + 1;
        separators &= separators - 1;
    }
    None
}
