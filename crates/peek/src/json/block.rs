//! Checks one block of a JSON line, with arithmetic on masks.
//!
//! JSON's grammar says what may follow each token, given whether the nearest
//! bracket is curly. So only brackets are visited one by one. For the rest, an
//! addition carries a bit from each token to the next.

use ttysieve_scan::{BLOCK, Kernel, Lanes, bits};

use super::Marks;
use super::nesting::{Nesting, Nests};
use super::token::{self, Number, Reading};

const EVEN_BITS: u64 = 0x5555_5555_5555_5555;
const LAST_BIT: u64 = 1 << 63;

/// What one block hands to the next. A flag is 0 or 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Carry {
    nesting: Nesting,
    /// All ones inside a string.
    in_string: u64,
    escaped: u64,
    in_scalar: u64,
    after_open: u64,
    after_separator: u64,
    key_due: u64,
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

/// A block, and the line around it.
pub(super) struct Place<'a> {
    /// The block's bytes, padded with spaces past the end of the line.
    pub(super) bytes: &'a [u8; BLOCK],
    /// The line, from the block's first byte.
    pub(super) rest: &'a [u8],
    /// Receives the state of a number that runs to the end of the line.
    pub(super) unfinished: &'a mut Option<Number>,
}

/// The first byte of each token, by class.
struct Tokens {
    strings: u64,
    scalars: u64,
    openers: u64,
    closers: u64,
    commas: u64,
    colons: u64,
}

impl Carry {
    pub(super) const START: Self = Self {
        nesting: Nesting::NONE,
        in_string: 0,
        escaped: 0,
        in_scalar: 0,
        // As after `[`, a value is due.
        after_open: 1,
        after_separator: 0,
        key_due: 0,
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
        let block = kernel.load(place.bytes);
        let mut quotes = block.equal(b'"').mask();
        let controls = block.within(0, 0x1f).mask();
        let mut rare_escapes = 0;
        if block.equal(b'\\').mask() | self.escaped != 0 {
            Escapes { quotes, rare: rare_escapes, carry: self.escaped } =
                escapes(block, self.escaped);
        }
        if quotes | !self.in_string == 0 {
            let sound = controls == 0 && escapes_are_sound(rare_escapes, place.rest);
            return if sound { Step::InString } else { Step::Impossible };
        }

        // From an opening quote up to its closing one.
        let inside = kernel.parity(quotes) ^ self.in_string;
        self.in_string = (inside >> 63).wrapping_neg();
        let outside = !(inside | quotes);
        let folded = block.with_bits(0x20);
        let openers = folded.equal(b'{').mask() & outside;
        let closers = folded.equal(b'}').mask() & outside;
        let commas = block.equal(b',').mask() & outside;
        let colons = block.equal(b':').mask() & outside;
        let blanks = block.equal(b' ').mask() | controls;
        let scalar = outside & !(openers | closers | commas | colons | blanks);
        let scalars = scalar & !(scalar << 1 | self.in_scalar);
        self.in_scalar = scalar >> 63;
        self.colons |= colons;

        let tokens = Tokens { strings: quotes & inside, scalars, openers, closers, commas, colons };
        let Some(Nests { in_object, in_root, close }) =
            self.nesting.follow(place.bytes, openers | closers)
        else {
            return Step::Impossible;
        };
        // What follows the object is not this check's to judge.
        let ours = close.map_or(u64::MAX, |bit| u64::MAX >> (63 - bit));
        let faults =
            self.misplaced(&tokens, in_object, blanks & outside & ours != 0) | controls & inside;
        if faults & ours != 0
            || controls & ours != 0 && !are_blanks(controls & ours, place.bytes)
            || !escapes_are_sound(rare_escapes & ours, place.rest)
            || scalars & ours != 0 && !place.scalars_are_sound(block, scalars & ours, scalar & ours)
        {
            return Step::Impossible;
        }
        let marks = Marks {
            commas,
            brackets: openers | closers,
            root_commas: commas & in_root & ours,
            skip: 0,
        };
        close.map_or(Step::Open(marks), |bit| Step::Closed(marks, bit))
    }

    /// Counts the blocks that only continue the string that fills the first of `rest`.
    #[inline(always)]
    pub(super) fn skip_string(&mut self, kernel: impl Kernel, rest: &[u8]) -> usize {
        let mut count = 0;
        // From the last byte of one block to the look-ahead of the next.
        let mut rest = rest.get(BLOCK - 1..).unwrap_or_default();
        while let Some(window) = rest.first_chunk::<{ 1 + BLOCK + token::LOOKAHEAD }>() {
            let (Some(before), Some(bytes)) = (window.first_chunk(), window[1..].first_chunk())
            else {
                break;
            };
            let block = kernel.load(bytes);
            if is_prose(kernel.load(before), block) {
                self.escaped = u64::from(bytes[BLOCK - 1] == b'\\');
            } else {
                let Escapes { quotes, rare, carry } = escapes(block, self.escaped);
                if quotes | block.within(0, 0x1f).mask() != 0
                    || !escapes_are_sound(rare, &rest[1..])
                {
                    break;
                }
                self.escaped = carry;
            }
            (count, rest) = (count + 1, &rest[BLOCK..]);
        }
        count
    }

    /// The tokens that cannot follow the one before them.
    #[inline(always)]
    fn misplaced(&mut self, tokens: &Tokens, in_object: u64, has_blanks: bool) -> u64 {
        let &Tokens { strings, scalars, openers, closers, commas, colons } = tokens;
        let (values, separators) = (strings | scalars | openers, commas | colons);
        let all = values | separators | closers;
        let next_token = |these: u64, carry: &mut u64| {
            // Doubling moves each bit on by one, and it then ripples through the gap.
            let sum = u128::from(these) + u128::from(these | !all) + u128::from(*carry);
            *carry = (sum >> 64) as u64;
            sum as u64 & all
        };
        let after_punctuation = |these: u64, carry: &mut u64| match has_blanks {
            true => next_token(these, carry),
            false => these << 1 | core::mem::replace(carry, these >> 63),
        };
        let after_open = after_punctuation(openers, &mut self.after_open);
        let after_separator = after_punctuation(separators, &mut self.after_separator);
        let key_due = after_punctuation((openers | commas) & in_object, &mut self.key_due);
        let colon_due = next_token(key_due & strings, &mut self.colon_due);
        let value_due = after_separator | after_open & !closers;
        (value_due ^ values) | (colon_due ^ colons) | key_due & (scalars | openers)
    }
}

/// Whether `block` has no quote or control, and only `n` or `t` after a backslash.
/// `before` starts one byte earlier.
#[inline(always)]
fn is_prose<L: Lanes>(before: L, block: L) -> bool {
    let rare_escapes = before.equal(b'\\').and_not(block.equal(b'n').or(block.equal(b't')));
    !rare_escapes.or(block.equal(b'"')).or(block.within(0, 0x1f)).any()
}

/// What a block's backslashes do.
struct Escapes {
    /// The quotes that are not escaped.
    quotes: u64,
    /// The escaped bytes other than a quote, a backslash and `n`.
    rare: u64,
    /// The next block's first byte is escaped.
    carry: u64,
}

#[inline(always)]
fn escapes(block: impl Lanes, carry: u64) -> Escapes {
    let (quotes, backslashes) = (block.equal(b'"').mask(), block.equal(b'\\').mask());
    let runs = backslashes & !carry;
    let starts = runs & !(runs << 1);
    // Adding a run's first bit to it clears the run.
    let odd_runs = runs & runs.wrapping_add(starts & EVEN_BITS);
    let escapers = runs & (odd_runs ^ EVEN_BITS);
    let escaped = escapers << 1 | carry;
    let common = quotes | backslashes | block.equal(b'n').mask();
    Escapes { quotes: quotes & !escaped, rare: escaped & !common, carry: escapers >> 63 }
}

#[inline(always)]
fn escapes_are_sound(escaped: u64, rest: &[u8]) -> bool {
    // `all` would not be inlined, and a call spills every vector register.
    for bit in bits(escaped) {
        if !token::is_escape(rest.get(bit..).unwrap_or_default()) {
            return false;
        }
    }
    true
}

#[cold]
fn are_blanks(controls: u64, bytes: &[u8; BLOCK]) -> bool {
    bits(controls).all(|bit| matches!(bytes[bit], b'\t' | b'\r'))
}

impl Place<'_> {
    /// Reads each scalar that starts here, unless it is just digits that end here.
    #[inline(always)]
    fn scalars_are_sound(&mut self, block: impl Lanes, starts: u64, scalar: u64) -> bool {
        let digits = block.within(b'0', b'9').mask();
        if (starts & block.equal(b'0').mask()) << 1 & digits != 0 {
            return false;
        }
        let past_digits = digits.wrapping_add(starts & digits) & !digits;
        for bit in bits(starts & !digits | scalar & (past_digits | LAST_BIT)) {
            // Without a start, it began in an earlier block and was read then.
            let Some(start) = (starts & u64::MAX >> (63 - bit)).checked_ilog2() else { continue };
            let rest = &self.rest[start as usize..];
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
