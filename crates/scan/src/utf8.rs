//! Decodes UTF-8, a whole character or a byte at a time.
//!
//! Both ways refuse overlong forms, surrogates and what is past U+10FFFF, and a
//! broken character ends where `String::from_utf8_lossy` ends it.

/// The character at the start of `bytes` and its length, if it is whole and valid.
#[inline(always)]
pub fn decode(bytes: &[u8]) -> Option<(char, usize)> {
    let low = |byte: u8| u32::from(byte & 0x3f);
    let (code, len, least) = match *bytes {
        [a @ ..0x80, ..] => return Some((a.into(), 1)),
        [a @ 0xc2..0xe0, b @ 0x80..0xc0, ..] => ((low(a) << 6) | low(b), 2, 0),
        [a @ 0xe0..0xf0, b @ 0x80..0xc0, c @ 0x80..0xc0, ..] => {
            ((low(a & 0xf) << 12) | (low(b) << 6) | low(c), 3, 0x800)
        }
        [a @ 0xf0..0xf5, b @ 0x80..0xc0, c @ 0x80..0xc0, d @ 0x80..0xc0, ..] => {
            ((low(a & 7) << 18) | (low(b) << 12) | (low(c) << 6) | low(d), 4, 0x1_0000)
        }
        _ => return None,
    };
    char::from_u32(code).filter(|_| code >= least).map(|c| (c, len))
}

/// How many bytes at the end of `bytes` start a character and do not finish it.
#[inline]
pub fn unfinished_len(bytes: &[u8]) -> usize {
    Decoder::after(bytes).pending().len()
}

/// What one byte did to a [`Decoder`].
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Step {
    /// It finished this character.
    Char(char),
    /// The character needs more bytes.
    Pending,
    /// No character starts with it.
    Invalid,
    /// It does not continue the unfinished character, which is dropped. Push it again.
    Interrupted,
}

/// A decoder that can stop between any two bytes.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Decoder {
    bytes: [u8; 4],
    len: u8,
}

impl Decoder {
    /// A decoder between characters.
    pub const fn new() -> Self {
        Self { bytes: [0; 4], len: 0 }
    }

    /// A decoder that has read `bytes`. It looks only at the last three.
    #[inline]
    pub fn after(bytes: &[u8]) -> Self {
        let mut decoder = Self::new();
        if bytes.last().is_some_and(|last| !last.is_ascii()) {
            for &byte in &bytes[bytes.len().saturating_sub(3)..] {
                decoder.follow(byte);
            }
        }
        decoder
    }

    /// The bytes of the unfinished character, if there is one.
    #[inline]
    pub fn pending(&self) -> &[u8] {
        &self.bytes[..self.len.into()]
    }

    /// Whether no character is unfinished.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.len == 0
    }

    /// Takes the next byte.
    #[inline]
    pub fn push(&mut self, byte: u8) -> Step {
        let allowed = match (self.len, self.bytes[0]) {
            (0, _) if byte.is_ascii() => return Step::Char(byte.into()),
            (0, _) => 0xc2..0xf5,
            (1, 0xe0) => 0xa0..0xc0,
            (1, 0xed) => 0x80..0xa0,
            (1, 0xf0) => 0x90..0xc0,
            (1, 0xf4) => 0x80..0x90,
            _ => 0x80..0xc0,
        };
        if !allowed.contains(&byte) {
            return if core::mem::take(self).is_idle() { Step::Invalid } else { Step::Interrupted };
        }
        self.bytes[usize::from(self.len)] = byte;
        self.len += 1;
        if u32::from(self.len) < self.bytes[0].leading_ones() {
            return Step::Pending;
        }
        decode(&core::mem::take(self).bytes).map_or(Step::Invalid, |(c, _)| Step::Char(c))
    }

    /// Takes the next byte, and returns whether it continued a character. That
    /// tells an 8-bit control from the same byte inside a character.
    #[inline]
    pub fn follow(&mut self, byte: u8) -> bool {
        let was_inside = !self.is_idle();
        let was_interrupted = self.push(byte) == Step::Interrupted;
        if was_interrupted {
            self.push(byte);
        }
        was_inside && !was_interrupted
    }
}
