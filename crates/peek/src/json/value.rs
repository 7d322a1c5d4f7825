//! Reads values in a checked line, in place.

use super::Marks;
use super::string::raw_len;
use super::walk::{Entries, Walk};

/// A line that holds one valid JSON object, and its index.
#[derive(Clone, Copy)]
pub(crate) struct Document<'a> {
    pub(super) line: &'a [u8],
    pub(super) marks: &'a [Marks],
}

/// A value in a document, or the lack of one, so that look-ups can be chained.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    document: &'a Document<'a>,
    at: usize,
}

/// The types that an event can need a key to have.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Type {
    Object,
    Array,
    String,
    Number,
    Boolean,
}

const MISSING: usize = usize::MAX;

impl<'a> Document<'a> {
    #[inline]
    pub(crate) fn line(&self) -> &'a [u8] {
        self.line
    }

    /// The value at `at`, which [`Value::offset`] gave, or 0 for the whole object.
    #[inline]
    pub(crate) fn value(&'a self, at: usize) -> Value<'a> {
        Value { document: self, at }
    }

    #[inline(always)]
    pub(super) fn skip_blanks(&self, at: usize) -> usize {
        if self.line[at] > b' ' { at } else { self.past_blanks(at) }
    }

    #[cold]
    #[inline(never)]
    fn past_blanks(&self, at: usize) -> usize {
        at + self.line[at..].iter().take_while(|&&byte| byte <= b' ').count()
    }

    #[inline(always)]
    pub(super) fn missing(&'a self) -> Value<'a> {
        self.value(MISSING)
    }

    /// The value of the key whose closing quote is at `quote`.
    #[inline(always)]
    pub(super) fn after_key(&'a self, quote: usize) -> Value<'a> {
        match self.line.get(quote + 1..quote + 3) {
            Some([b':', b'!'..=b'~']) => self.value(quote + 2),
            _ => self.value(self.after_spaced_key(quote)),
        }
    }

    #[cold]
    fn after_spaced_key(&self, quote: usize) -> usize {
        self.skip_blanks(self.skip_blanks(quote + 1) + 1)
    }
}

/// Whether `bytes` start with `text` and a quote.
#[inline(always)]
pub(super) fn spells(bytes: &[u8], text: &str) -> bool {
    bytes.get(text.len()) == Some(&b'"') && bytes.starts_with(text.as_bytes())
}

impl<'a> Value<'a> {
    #[inline]
    pub(crate) fn offset(self) -> usize {
        self.at
    }

    #[inline(always)]
    fn first_byte(self) -> u8 {
        self.document.line.get(self.at).copied().unwrap_or(0)
    }

    #[inline]
    pub(crate) fn exists(self) -> bool {
        self.at != MISSING
    }

    #[inline]
    pub(crate) fn has_type(self, wanted: Type) -> bool {
        matches!(
            (wanted, self.first_byte()),
            (Type::Object, b'{')
                | (Type::Array, b'[')
                | (Type::String, b'"')
                | (Type::Number, b'-' | b'0'..=b'9')
                | (Type::Boolean, b't' | b'f')
        )
    }

    #[inline]
    pub(crate) fn is_string(self) -> bool {
        self.has_type(Type::String)
    }

    #[inline]
    pub(crate) fn is_true(self) -> bool {
        self.first_byte() == b't'
    }

    /// Whether it is there, and is not null.
    #[inline]
    pub(crate) fn is_set(self) -> bool {
        !matches!(self.first_byte(), 0 | b'n')
    }

    /// Whether it is a string with something in it.
    #[inline]
    pub(crate) fn has_text(self) -> bool {
        self.is_string() && !self.is("")
    }

    /// This if it has text, or else `other`.
    #[inline]
    pub(crate) fn or(self, other: Self) -> Self {
        if self.has_text() { self } else { other }
    }

    /// Whether it could tell why something failed: it is a number, or a string, an
    /// array or an object with something in it.
    #[inline]
    pub(crate) fn is_telling(self) -> bool {
        match self.first_byte() {
            bracket @ (b'[' | b'{') => self.entries(bracket).next().is_some(),
            _ => self.has_text() || self.has_type(Type::Number),
        }
    }

    /// This if it [is telling](Self::is_telling), or else `other`.
    #[inline]
    pub(crate) fn either(self, other: Self) -> Self {
        if self.is_telling() { self } else { other }
    }

    /// A member's or an element's JSON, as written.
    pub(crate) fn source(self) -> &'a [u8] {
        if !self.exists() {
            return &[];
        }
        self.document.line[self.at..Walk::new(self.document, self.at).end_of_entry().0]
            .trim_ascii_end()
    }

    /// Whether it is this string, spelled without escapes.
    #[inline(always)]
    pub(crate) fn is(self, text: &str) -> bool {
        spells(self.string_onward(), text)
    }

    /// The line from just inside a string's opening quote. Empty for other types.
    #[inline(always)]
    pub(crate) fn string_onward(self) -> &'a [u8] {
        match self.document.line.get(self.at..) {
            Some([b'"', rest @ ..]) => rest,
            _ => &[],
        }
    }

    /// A string's bytes as written, escapes and all. Empty for other types.
    #[inline]
    pub(crate) fn raw(self) -> &'a [u8] {
        let onward = self.string_onward();
        &onward[..raw_len(onward)]
    }

    #[inline(always)]
    fn entries(self, bracket: u8) -> Entries<'a> {
        Entries::of(self.document, (self.first_byte() == bracket).then_some(self.at))
    }

    /// An array's elements. Other types have none.
    #[inline]
    pub(crate) fn elements(self) -> impl Iterator<Item = Self> {
        self.entries(b'[').map(move |at| self.document.value(at))
    }

    /// An object's keys and values. Other types have none.
    pub(crate) fn members(self) -> impl Iterator<Item = (&'a [u8], Self)> {
        self.entries(b'{').map(move |at| {
            let key = self.document.value(at).raw();
            (key, self.document.after_key(at + 1 + key.len()))
        })
    }

    /// The first value of each of `keys`, in one pass over an object.
    // Inlined, it compares with constants. In a debug build that only doubles the time to compile.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn pick<const N: usize>(self, keys: [&str; N]) -> [Self; N] {
        let mut found = [MISSING; N];
        let mut wanted = N;
        for at in self.entries(b'{') {
            let onward = &self.document.line[at + 1..];
            let initial = onward[0];
            let key = (0..N).find(|&n| initial == keys[n].as_bytes()[0] && spells(onward, keys[n]));
            if let Some(n) = key.filter(|&n| found[n] == MISSING) {
                found[n] = self.document.after_key(at + 1 + keys[n].len()).at;
                wanted -= 1;
                if wanted == 0 {
                    break;
                }
            }
        }
        // `map` would not be inlined.
        let mut values = [self; N];
        for n in 0..N {
            values[n].at = found[n];
        }
        values
    }

    #[inline(always)]
    pub(crate) fn get(self, key: &str) -> Self {
        self.pick([key])[0]
    }

    /// A number as written.
    #[inline]
    pub(crate) fn digits(self) -> Option<&'a [u8]> {
        let onward = self.document.line.get(self.at..).filter(|_| self.has_type(Type::Number))?;
        let is_part = |byte: &u8| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E');
        onward.split(|byte| !is_part(byte)).next()
    }

    /// Whether it is the number 0, however that is spelled.
    #[inline]
    pub(crate) fn is_zero(self) -> bool {
        self.digits() == Some(b"0") || self.number() == Some(0.0)
    }

    /// Whether it is any other number.
    #[inline]
    pub(crate) fn is_nonzero(self) -> bool {
        self.has_type(Type::Number) && !self.is_zero()
    }

    pub(crate) fn number(self) -> Option<f64> {
        core::str::from_utf8(self.digits()?).ok()?.parse().ok()
    }

    /// A number's whole part, held to the range of the type.
    #[inline]
    pub(crate) fn count(self) -> Option<u64> {
        // So many digits cannot overflow.
        const SAFE_LEN: usize = 19;
        let mut sum = 0;
        for (len, &byte) in self.document.line.get(self.at..)?.iter().take(SAFE_LEN).enumerate() {
            match byte {
                b'0'..=b'9' => sum = sum * 10 + u64::from(byte - b'0'),
                b',' | b'}' if len > 0 => return Some(sum),
                _ => break,
            }
        }
        self.unusual_count()
    }

    #[cold]
    fn unusual_count(self) -> Option<u64> {
        let whole = core::str::from_utf8(self.digits()?).ok()?.parse().ok();
        whole.or_else(|| Some(self.number()? as u64))
    }
}
