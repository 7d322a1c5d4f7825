//! Decodes a stream at any split.
//!
//! Text, controls and whole sequences are read in one loop. Strings, and whatever the end of a
//! chunk cuts, go through the tokenizer's machine a byte at a time.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::mem;

use super::{Op, PenChange};
use crate::tokenizer::Machine;
use crate::utf8::{self, Step};
use crate::{BEL, Csi, ESC, Lanes, SHORT, Token, short};

/// The bytes of one sequence or string that are kept: 8 KiB.
pub const MAX_SEQUENCE_LEN: usize = 8 << 10;

/// What a [`Decoder`] drives.
pub trait Handler {
    /// Why it may want the decoder to stop.
    type Stop;

    /// Prints one or more bytes of printable ASCII.
    fn ascii(&mut self, text: &[u8]);

    /// Prints any character that is no control.
    fn character(&mut self, c: char);

    /// Prints all of these, as [`character`](Self::character) does.
    #[inline(always)]
    fn characters(&mut self, characters: &mut Characters<'_>) {
        characters.offer(|c| {
            self.character(c);
            true
        });
    }

    /// Changes the pen. This stands in for [`Op::Pen`].
    fn pen(&mut self, change: &PenChange);

    /// Does anything else.
    fn apply(&mut self, op: Op<'_>) -> Option<Self::Stop>;
}

/// The whole characters at the start of some bytes. They end at a control, or at a long stretch of
/// ASCII, which is quicker to print in bulk.
#[derive(Clone, Debug)]
pub struct Characters<'a>(&'a [u8]);

impl Characters<'_> {
    /// Offers each in turn to `take`, up to the first that it refuses, which is returned.
    ///
    /// Each length has its own call, so that the compiler can fit `take` to its range.
    #[inline(always)]
    pub fn offer(&mut self, mut take: impl FnMut(char) -> bool) -> Option<char> {
        macro_rules! offer {
            ($c:expr, $len:expr) => {{
                let c = $c;
                self.0 = &self.0[$len..];
                if !take(c) {
                    return Some(c);
                }
            }};
        }
        loop {
            let word = self.0.first_chunk().map_or(0, |&next| u64::from_le_bytes(next));
            // Three bytes, as most have: 1110xxxx 10xxxxxx 10xxxxxx.
            if word & 0xc0_c0_f0 == 0x80_80_e0 {
                let code = (word & 0xf) << 12 | (word & 0x3f00) >> 2 | (word >> 16) & 0x3f;
                // One range is quicker to test, so the rarer ones past the surrogates go below.
                if let 0x800..0xd800 = code {
                    offer!(char::from_u32(code as u32)?, 3);
                    continue;
                }
            }
            if self.0.first()?.is_ascii() {
                let is_brief = word & 0x8080_8080_8080_8080 != 0;
                let c = char::from(word as u8);
                offer!(Some(c).filter(|c| is_brief && matches!(c, ' '..='~'))?, 1);
            } else {
                let (c, len) = utf8::decode(self.0).filter(|&(c, _)| c >= '\u{a0}')?;
                offer!(c, len);
            }
        }
    }
}

/// Turns output into calls on a [`Handler`]. Only the cuts in ASCII text depend on the split.
#[derive(Clone, Default)]
pub struct Decoder {
    machine: Machine,
    utf8: utf8::Decoder,
    /// The unfinished sequence.
    open: Raw,
    /// The sequence that the handler last stopped at.
    last: Raw,
    /// How long the open string was when an ESC ended it. It waits for the next byte, which
    /// is usually the rest of its terminator.
    closing_len: Option<usize>,
    known_pens: KnownPens,
}

impl core::fmt::Debug for Decoder {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Decoder").finish_non_exhaustive()
    }
}

impl Decoder {
    /// Whether no sequence, string or character is unfinished.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.machine.is_idle() && self.utf8.is_idle()
    }

    /// The start of the sequence that the handler last stopped at, and its length in the stream.
    pub fn sequence(&self) -> (&[u8], u64) {
        (&self.last.bytes, self.last.len)
    }

    /// The same for the unfinished sequence or character. Controls that came inside a sequence,
    /// and were acted on, count in its length only.
    pub fn unfinished(&self) -> (&[u8], u64) {
        match self.utf8.pending() {
            [] => (&self.open.bytes, self.open.len),
            pending => (pending, pending.len() as u64),
        }
    }

    /// Whether the unfinished sequence is a string that has had the ESC of its terminator.
    pub fn is_closing_string(&self) -> bool {
        self.closing_len.is_some()
    }

    /// Decodes `input` and advances it, until it is used up or the handler stops.
    #[inline(always)]
    pub fn run<H: Handler>(&mut self, input: &mut &[u8], handler: &mut H) -> Option<H::Stop> {
        let (mut rest, tail, mut is_slow) = (*input, Tail::of(input), !self.is_idle());
        let stop = 'chunk: loop {
            if mem::replace(&mut is_slow, true) {
                let (stop, len) = self.run_slowly(rest, handler);
                rest = &rest[len..];
                if stop.is_some() {
                    break stop;
                }
            }
            // Each kind has its own call of the handler, so that the compiler can join the two
            // choices into one.
            macro_rules! apply {
                ($op:expr, $len:expr) => {{
                    let sequence;
                    (sequence, rest) = rest.split_at($len);
                    if let stop @ Some(_) = handler.apply($op) {
                        self.last.set(sequence);
                        break 'chunk stop;
                    }
                }};
            }
            // This loop ends at what only the slow way can take.
            loop {
                let Some(&first) = rest.first() else { break 'chunk None };
                if matches!(first, b' '..=b'~') {
                    let text;
                    (text, rest) = rest.split_at(tail.ascii_len(rest));
                    handler.ascii(text);
                } else if let [ESC, b'[', inside @ ..] = rest {
                    let window = tail.window(inside);
                    let len = leading(short(window).within(b' ', b'?').mask());
                    let final_byte = window.get(len).copied();
                    let known =
                        (final_byte == Some(b'm')).then(|| self.known_pens.get(window, len));
                    if let Some(change) = known.flatten() {
                        handler.pen(change);
                        rest = &inside[len + 1..];
                        continue;
                    }
                    let csi = match final_byte {
                        Some(final_byte @ b'@'..=b'~') => {
                            Some(Csi { body: &window[..len], final_byte })
                        }
                        _ => Csi::at_start(rest),
                    };
                    let Some(csi) = csi else { break };
                    let numbers =
                        window.first_chunk().and_then(|body| Csi::short_numbers(body, len));
                    if let Some(numbers) = numbers.filter(|_| csi.final_byte != b'm') {
                        apply!(Op::of_unmarked(csi, numbers), 3 + len);
                        continue;
                    }
                    match Op::of_csi(csi) {
                        Op::Pen(csi) => {
                            handler.pen(&self.known_pens.learn(csi));
                            rest = &inside[csi.body.len() + 1..];
                        }
                        op => apply!(op, 3 + csi.body.len()),
                    }
                } else if first == ESC {
                    match rest[1..] {
                        [middle @ b' '..=b'/', last @ b'0'..=b'~', ..] => {
                            apply!(Op::of_escape(middle, last), 3);
                        }
                        // No string opens with one of these.
                        [last @ b'0'..=b'O', ..] => apply!(Op::of_escape(0, last), 2),
                        _ => break,
                    }
                } else if first < b' ' {
                    apply!(Op::of_control(first), 1);
                } else {
                    let mut characters = Characters(rest);
                    handler.characters(&mut characters);
                    if mem::replace(&mut rest, characters.0).len() == rest.len() {
                        break;
                    }
                }
            }
        };
        *input = rest;
        stop
    }

    /// Takes bytes until nothing is unfinished, and counts them.
    #[inline(never)]
    fn run_slowly<H: Handler>(
        &mut self,
        bytes: &[u8],
        handler: &mut H,
    ) -> (Option<H::Stop>, usize) {
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            let stop = if let Some(len) = self.closing_len.take() {
                at += usize::from(byte == b'\\');
                self.close_after_esc(len, byte == b'\\', handler)
            } else if !self.utf8.is_idle() || self.machine.is_idle() && byte != ESC {
                at += usize::from(self.push_text(byte, handler));
                None
            } else {
                self.step(bytes, &mut at, handler)
            };
            if stop.is_some() || self.is_idle() {
                return (stop, at);
            }
        }
        (None, at)
    }

    /// Takes a byte of a character, unless it shows the unfinished one to be broken.
    fn push_text(&mut self, byte: u8, handler: &mut impl Handler) -> bool {
        let step = self.utf8.push(byte);
        match step {
            Step::Char(c @ '\u{a0}'..) => handler.character(c),
            Step::Interrupted => handler.character(char::REPLACEMENT_CHARACTER),
            // A lower byte is an 8-bit control, which does nothing in UTF-8.
            Step::Invalid if byte >= 0xa0 => handler.character(char::REPLACEMENT_CHARACTER),
            Step::Char(_) | Step::Invalid | Step::Pending => {}
        }
        step != Step::Interrupted
    }

    fn step<H: Handler>(
        &mut self,
        bytes: &[u8],
        at: &mut usize,
        handler: &mut H,
    ) -> Option<H::Stop> {
        let from = *at;
        let found = self.machine.step(bytes, at);
        let taken = &bytes[from..*at];
        let op = match found.map(|found| self.machine.token(found, taken)) {
            Some(Token::Control(byte)) => {
                self.open.len += 1;
                self.last.set(taken);
                Op::of_control(byte)
            }
            Some(Token::StringEnd(ESC)) => {
                self.closing_len = Some(self.open.bytes.len());
                self.machine.step(bytes, at);
                self.open.extend(&[ESC]);
                return None;
            }
            Some(Token::StringEnd(end)) => {
                let len = self.open.bytes.len();
                self.open.extend(taken);
                // CAN and SUB cancel it.
                return self.close_string((end == BEL).then_some(len), handler);
            }
            Some(token @ (Token::Csi(_) | Token::Escape { .. })) => {
                self.open.extend(taken);
                mem::swap(&mut self.open, &mut self.last);
                match token {
                    Token::Csi(csi) => Op::of_csi(csi),
                    Token::Escape { intermediate, final_byte } => {
                        Op::of_escape(intermediate, final_byte)
                    }
                    _ => Op::Other,
                }
            }
            _ if taken == [ESC] => {
                self.open.set(taken);
                return None;
            }
            _ => {
                self.open.extend(taken);
                if self.machine.is_idle() {
                    self.open.set(&[]);
                }
                return None;
            }
        };
        let stop = apply(op, handler);
        if self.machine.is_idle() {
            self.open.set(&[]);
        }
        stop
    }

    /// Unless a backslash completes the terminator, its ESC starts the next sequence.
    fn close_after_esc<H: Handler>(
        &mut self,
        len: usize,
        is_complete: bool,
        handler: &mut H,
    ) -> Option<H::Stop> {
        if is_complete {
            self.open.extend(b"\\");
            self.machine.reset();
            return self.close_string(Some(len), handler);
        }
        self.open.bytes.truncate(len);
        self.open.len -= 1;
        let stop = self.close_string(Some(len), handler);
        self.open.set(&[ESC]);
        stop
    }

    /// `len` is how much was kept before the terminator, if the string is to be acted on.
    fn close_string<H: Handler>(&mut self, len: Option<usize>, handler: &mut H) -> Option<H::Stop> {
        mem::swap(&mut self.open, &mut self.last);
        self.open.set(&[]);
        let op = match len.map(|len| &self.last.bytes[..len]) {
            Some(kept @ [ESC, b']', body @ ..]) => Op::Osc(body, kept.len() < MAX_SEQUENCE_LEN),
            _ => Op::Other,
        };
        apply(op, handler)
    }
}

/// Keeps the handler's code out of the slow path's callers.
#[inline(never)]
fn apply<H: Handler>(op: Op<'_>, handler: &mut H) -> Option<H::Stop> {
    let Op::Pen(csi) = op else { return handler.apply(op) };
    handler.pen(&PenChange::of(csi));
    None
}

/// How many of a window's first bytes are flagged.
#[inline(always)]
fn leading(mask: u64) -> usize {
    (!mask).trailing_zeros() as usize
}

/// The start of a sequence, and the length of all of it.
#[derive(Clone, Default)]
struct Raw {
    bytes: Vec<u8>,
    len: u64,
}

impl Raw {
    fn set(&mut self, bytes: &[u8]) {
        self.bytes.clear();
        self.len = 0;
        self.extend(bytes);
    }

    fn extend(&mut self, bytes: &[u8]) {
        // Terminals skip these between an ESC and the byte that says what follows.
        if self.bytes != [ESC] || bytes.first().is_some_and(|&byte| byte < 0x7f) {
            let room = MAX_SEQUENCE_LEN - self.bytes.len();
            self.bytes.extend_from_slice(&bytes[..bytes.len().min(room)]);
        }
        self.len += bytes.len() as u64;
    }
}

/// A chunk's last bytes and then as many zeros, so that they too can be loaded as a vector.
struct Tail([u8; 2 * SHORT]);

impl Tail {
    #[inline(always)]
    fn of(chunk: &[u8]) -> Self {
        let mut tail = [0; 2 * SHORT];
        match chunk.last_chunk::<SHORT>() {
            Some(last) => tail[..SHORT].copy_from_slice(last),
            None => tail[SHORT - chunk.len()..SHORT].copy_from_slice(chunk),
        }
        Self(tail)
    }

    /// The first bytes of `rest`, which is the rest of the chunk.
    #[inline(always)]
    fn window<'a>(&'a self, rest: &'a [u8]) -> &'a [u8; SHORT] {
        let padded = || self.0[SHORT - rest.len()..].first_chunk().expect("half is padding");
        rest.first_chunk().unwrap_or_else(padded)
    }

    /// How much printable ASCII `rest` starts with.
    #[inline(always)]
    fn ascii_len(&self, rest: &[u8]) -> usize {
        let mut len = 0;
        loop {
            let more = leading(short(self.window(&rest[len..])).within(b' ', b'~').mask());
            len += more;
            if more < SHORT {
                return len;
            }
        }
    }
}

/// Remembers what recent SGR sequences do. They are most of a program's sequences, and it uses few
/// different ones, so looking one up saves parsing it.
#[derive(Clone)]
struct KnownPens(Box<[(u128, PenChange); 128]>);

impl Default for KnownPens {
    fn default() -> Self {
        // The key of an empty body is 0.
        Self(Box::new([(0, PenChange::RESET); 128]))
    }
}

impl KnownPens {
    /// A body, as a number, and its place in the table.
    #[inline(always)]
    fn locate(window: &[u8; SHORT], len: usize) -> (u128, usize) {
        const ONES_THEN_ZEROS: [[u8; SHORT]; 2] = [[0xff; SHORT], [0; SHORT]];
        let mask = ONES_THEN_ZEROS.as_flattened()[SHORT - len..].first_chunk().unwrap_or(window);
        let key = u128::from_le_bytes(*window) & u128::from_le_bytes(*mask);
        let hash = (key as u64 ^ (key >> 61) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (key, (hash >> 57) as usize)
    }

    #[inline(always)]
    fn get(&self, window: &[u8; SHORT], len: usize) -> Option<&PenChange> {
        let (key, index) = Self::locate(window, len);
        let find = |index: usize| Some(&self.0[index]).filter(|(known, _)| *known == key);
        find(index).or_else(|| find(index ^ 1)).map(|(_, change)| change)
    }

    #[inline(never)]
    fn learn(&mut self, csi: Csi<'_>) -> PenChange {
        let (change, mut window) = (PenChange::of(csi), [0; SHORT]);
        if csi.body.len() < SHORT {
            window[..csi.body.len()].copy_from_slice(csi.body);
            let (key, index) = Self::locate(&window, csi.body.len());
            // Two that share a place both stay, as one moves next door.
            self.0[index ^ 1] = mem::replace(&mut self.0[index], (key, change));
        }
        change
    }
}
