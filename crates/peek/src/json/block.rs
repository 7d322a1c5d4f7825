//! Checks one block of a JSON line, with arithmetic on masks.
//!
//! JSON's grammar says what may follow each token, given whether the nearest bracket
//! is curly. So only brackets are visited one by one. For the rest, a shift or an
//! addition carries a bit from each token to the next, which must be of the class due.
//!
//! ```text
//! bytes       {"a":[1,"b"],"c"2}
//! in_object   .11111......111111    from the brackets, by `Nesting`
//! values      11...11.1....1..1.    where a string, a scalar or a container starts
//! value_due   11...11.1....1....    the token after `{`, `[`, `,` or `:`
//! key_due     .1...........1....    the token after an object's `{` or `,`
//! colon_due   ....1...........1.    the token after a key
//! colons      ....1.............
//! ```
//!
//! At the `2`, `values` differs from `value_due` and `colons` from `colon_due`, so the
//! line is impossible. A bit that is carried out of the block waits in [`BetweenBlocks`].

use ttysieve_scan::{BLOCK, Kernel, Lanes, bits};

use super::Marks;
use super::nesting::{Nesting, Nests};
use super::root::Keys;
use super::string::{Escapes, escapes_are_sound, is_prose};
use super::token::{self, LOOKAHEAD, Number, Reading};

const LAST_BIT: u64 = 1 << 63;

/// What one block hands to the next. A flag is 0 or 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct BetweenBlocks {
    nesting: Nesting,
    /// All ones inside a string.
    in_string: u64,
    escaped: u64,
    in_scalar: u64,
    entry_due: u64,
    after_separator: u64,
    colon_due: u64,
    colons: u64,
}

/// What a block did to its line.
pub(super) enum Step {
    Open(Marks),
    /// All of it was inside a string.
    InString,
    /// The line's object closed at this byte of the block.
    Closed(Marks, usize),
    Impossible,
}

/// A block and its look-ahead, padded with spaces past the end of the line.
pub(super) type Window = [u8; BLOCK + LOOKAHEAD];

/// A block, and the line around it.
pub(super) struct Place<'a> {
    pub(super) window: &'a Window,
    pub(super) line: &'a [u8],
    /// The block's offset in the line.
    pub(super) at: usize,
    /// Receives the keys of the line's own object.
    pub(super) keys: &'a mut Keys,
    /// Receives the state of a number that runs to the end of the line.
    pub(super) unfinished: &'a mut Option<Number>,
}

/// The first byte of each token, by class.
struct Tokens {
    strings: u64,
    scalars: u64,
    openers: u64,
    brackets: u64,
    commas: u64,
    colons: u64,
}

impl BetweenBlocks {
    pub(super) const START: Self = Self {
        nesting: Nesting::NONE,
        in_string: 0,
        escaped: 0,
        in_scalar: 0,
        // As after `[`, a value is due.
        entry_due: 1,
        after_separator: 0,
        colon_due: 0,
        colons: 0,
    };

    /// Whether a key and its colon have been seen.
    pub(super) fn has_key(&self) -> bool {
        self.colons != 0
    }

    pub(super) fn is_in_string(&self) -> bool {
        self.in_string != 0
    }

    #[inline(always)]
    pub(super) fn step(&mut self, kernel: impl Kernel, mut place: Place<'_>) -> Step {
        let Some(bytes) = place.window.first_chunk() else { return Step::Impossible };
        let block = kernel.load(bytes);
        let mut quotes = block.equal(b'"').mask();
        // Controls and rare escapes, which are judged one by one.
        let mut oddities = 0;
        if self.escaped != 0 || block.equal(b'\\').or(block.within(0, 0x1f)).any() {
            let escapes = Escapes::of(block, self.escaped);
            (quotes, self.escaped) = (escapes.quotes, escapes.carry);
            oddities = escapes.rare | block.within(0, 0x1f).mask();
        }
        if quotes == 0 && self.in_string != 0 {
            let is_sound = oddities == 0 || place.are_sound(oddities, u64::MAX);
            return if is_sound { Step::InString } else { Step::Impossible };
        }

        // From an opening quote up to its closing one.
        let inside = kernel.parity(quotes) ^ self.in_string;
        self.in_string = (inside >> 63).wrapping_neg();
        // This also takes in `Y`, `y`, `_` and DEL, which `Nesting` refuses.
        let brackets = block.with_bits(0x26).equal(0x7f).mask() & !inside;
        let Some(Nests { openers, in_object, in_root, ours }) =
            self.nesting.follow(bytes, brackets)
        else {
            return Step::Impossible;
        };
        if oddities & ours != 0 && !place.are_sound(oddities & ours, inside) {
            return Step::Impossible;
        }
        let commas = block.equal(b',').mask() & !inside;
        let colons = block.equal(b':').mask() & !inside;
        self.colons |= colons;

        // With `|`, the compiler joins these two in the vector registers and masks them again.
        let separators = commas + colons;
        let others = ours & !(inside | quotes | brackets | separators);
        let (mut scalars, mut blanks) = (0, 0);
        if others == 0 {
            self.in_scalar = 0;
        } else {
            blanks = others & block.within(0, b' ').mask();
            let scalar = others ^ blanks;
            scalars = scalar & !shifted(scalar, &mut self.in_scalar);
            if !place.scalars_are_sound(block, scalars, scalar) {
                return Step::Impossible;
            }
        }
        let tokens =
            Tokens { strings: quotes & inside, scalars, openers, brackets, commas, colons };
        let (misplaced, keys) = self.grammar(&tokens, in_object, blanks != 0);
        if misplaced & ours != 0 {
            return Step::Impossible;
        }
        place.keys.add(keys & in_root & ours, place.window, place.at);
        let marks = Marks { commas, brackets, skip: 0 };
        if self.nesting.is_closed() {
            return Step::Closed(marks, ours.trailing_ones() as usize - 1);
        }
        Step::Open(marks)
    }

    /// Counts the blocks that only continue the string that fills the first of `rest`.
    #[inline(always)]
    pub(super) fn skip_string(&mut self, kernel: impl Kernel, rest: &[u8]) -> usize {
        // A window runs from the last byte of one block to the look-ahead of the next.
        let from = rest.get(BLOCK - 1..).unwrap_or_default();
        let mut rest = from;
        loop {
            let start = rest.len();
            while let Some(window) = rest.first_chunk::<{ 1 + BLOCK + LOOKAHEAD }>() {
                match (window.first_chunk(), window[1..].first_chunk()) {
                    (Some(before), Some(bytes))
                        if is_prose(kernel.load(before), kernel.load(bytes)) =>
                    {
                        rest = &rest[BLOCK..]
                    }
                    _ => break,
                }
            }
            if rest.len() < start {
                self.escaped = u64::from(rest[0] == b'\\');
            }
            let Some(window) = rest.get(1..1 + BLOCK + LOOKAHEAD) else { break };
            let Some(bytes) = window.first_chunk() else { break };
            let block = kernel.load(bytes);
            let Escapes { quotes, rare, carry } = Escapes::of(block, self.escaped);
            if quotes != 0 || block.within(0, 0x1f).any() || !escapes_are_sound(rare, window) {
                break;
            }
            (self.escaped, rest) = (carry, &rest[BLOCK..]);
        }
        (from.len() - rest.len()) / BLOCK
    }

    /// The tokens that cannot follow the one before them, and the keys.
    #[inline(always)]
    fn grammar(&mut self, tokens: &Tokens, in_object: u64, has_blanks: bool) -> (u64, u64) {
        let &Tokens { strings, scalars, openers, brackets, commas, colons } = tokens;
        let separators = commas + colons;
        let all = strings | scalars | brackets | separators;
        let next_token = |these: u64, carry: &mut u64| {
            // Doubling moves each bit on by one, and it then ripples through the gap.
            let sum = u128::from(these) + u128::from(these | !all) + u128::from(*carry);
            *carry = (sum >> 64) as u64;
            sum as u64 & all
        };
        let after_punctuation = |these: u64, carry: &mut u64| match has_blanks {
            true => next_token(these, carry),
            false => shifted(these, carry),
        };
        let entry_due = after_punctuation(openers | commas, &mut self.entry_due);
        let after_separator = after_punctuation(separators, &mut self.after_separator);
        let key_due = entry_due & in_object;
        let keys = key_due & strings;
        let colon_due = next_token(keys, &mut self.colon_due);
        let value_due = after_separator | (entry_due & !(brackets ^ openers));
        let no_keys = scalars | openers;
        ((value_due ^ (strings | no_keys)) | (colon_due ^ colons) | (key_due & no_keys), keys)
    }
}

/// Moves each bit on by one byte, through `carry`.
#[inline(always)]
fn shifted(mask: u64, carry: &mut u64) -> u64 {
    (mask << 1) | core::mem::replace(carry, mask >> 63)
}

impl Place<'_> {
    /// Whether each of `oddities` is an escape inside a string, or a blank outside one.
    #[inline(always)]
    fn are_sound(&self, oddities: u64, inside: u64) -> bool {
        // `all` would not be inlined, and a call spills every vector register.
        for bit in bits(oddities & !inside) {
            if !matches!(self.window[bit], b'\t' | b'\r') {
                return false;
            }
        }
        escapes_are_sound(oddities & inside, &self.line[self.at..])
    }

    /// Reads each scalar that starts here, unless it is just digits that end here.
    #[inline(always)]
    fn scalars_are_sound(&mut self, block: impl Lanes, starts: u64, scalar: u64) -> bool {
        let digits = block.within(b'0', b'9').mask();
        if ((starts & block.equal(b'0').mask()) << 1) & digits != 0 {
            return false;
        }
        let past_digits = digits.wrapping_add(starts & digits) & !digits;
        for bit in bits((starts & !digits) | (scalar & (past_digits | LAST_BIT))) {
            // Without a start, it began in an earlier block and was read then.
            let Some(start) = (starts & (u64::MAX >> (63 - bit))).checked_ilog2() else { continue };
            let rest = &self.line[self.at + start as usize..];
            if rest[0] > b'9' {
                if !token::is_literal(rest) {
                    return false;
                }
                continue;
            }
            match Number::Start.read(rest) {
                Reading::Whole => {}
                Reading::Bad => return false,
                Reading::Unfinished(number) => *self.unfinished = Some(number),
            }
        }
        true
    }
}
