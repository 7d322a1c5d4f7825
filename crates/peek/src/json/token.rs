//! The tokens that masks cannot check: escapes, literals and numbers.
//!
//! Each check accepts a token that the end of the bytes cuts short.

/// How far past a token's first byte the checks of escapes and literals read.
pub(super) const LOOKAHEAD: usize = 8;

/// Whether `rest`, which follows a backslash, starts an escape.
#[inline(always)]
pub(super) fn is_escape(rest: &[u8]) -> bool {
    match rest {
        [] => true,
        [b'u', digits @ ..] => digits.iter().take(4).all(u8::is_ascii_hexdigit),
        [letter, ..] => matches!(letter, b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't'),
    }
}

/// Whether `rest` starts with `true`, `false` or `null`, and nothing is joined to it.
#[inline(always)]
pub(super) fn is_literal(rest: &[u8]) -> bool {
    match rest.first_chunk::<6>() {
        Some([word @ .., after, _]) if word == b"true" || word == b"null" => ends_scalar(*after),
        Some([word @ .., after]) => word == b"false" && ends_scalar(*after),
        None => is_literal_at_end(rest),
    }
}

#[cold]
fn is_literal_at_end(rest: &[u8]) -> bool {
    [&b"true"[..], b"false", b"null"].iter().any(|word| {
        word.starts_with(rest) || rest.starts_with(word) && ends_scalar(rest[word.len()])
    })
}

/// Whether `byte` is for the grammar to judge, and no part of a number or literal.
#[inline(always)]
fn ends_scalar(byte: u8) -> bool {
    matches!(byte, b',' | b'}' | b']' | 0..=b' ' | b'"' | b':' | b'{' | b'[')
}

/// What a number's last byte was.
#[derive(Clone, Copy, Debug)]
pub(super) enum Number {
    Start,
    Minus,
    Zero,
    Integer,
    Point,
    Fraction,
    Mark,
    Sign,
    Exponent,
}

/// What became of a number.
pub(super) enum Reading {
    Whole,
    Bad,
    Unfinished(Number),
}

impl Number {
    /// Reads on through `rest`.
    #[inline(always)]
    pub(super) fn read(mut self, rest: &[u8]) -> Reading {
        use Number::*;
        for &byte in rest {
            self = match (self, byte) {
                (Integer | Fraction | Exponent, b'0'..=b'9') => continue,
                (Start, b'-') => Minus,
                (Start | Minus, b'0') => Zero,
                (Start | Minus, b'1'..=b'9') => Integer,
                (Zero | Integer, b'.') => Point,
                (Point, b'0'..=b'9') => Fraction,
                (Zero | Integer | Fraction, b'e' | b'E') => Mark,
                (Mark, b'+' | b'-') => Sign,
                (Mark | Sign, b'0'..=b'9') => Exponent,
                (Zero | Integer | Fraction | Exponent, _) if ends_scalar(byte) => {
                    return Reading::Whole;
                }
                _ => return Reading::Bad,
            };
        }
        Reading::Unfinished(self)
    }
}
