//! Walks JSON text in place.
//!
//! Agents print lone surrogates and invalid UTF-8, which `serde_json::Value`
//! refuses, and redaction must keep every byte that it does not replace. So
//! serde_json only checks the text, and this module finds its parts.

use std::borrow::Cow;
use std::ops::Range;

use hex::FromHex;
use serde::de::IgnoredAny;

/// Whether `text` is one JSON value, of any depth.
pub(crate) fn check(text: &[u8]) -> serde_json::Result<()> {
    serde_json::from_slice::<IgnoredAny>(text).map(drop)
}

/// Whether `text` is one JSON object or array.
pub(crate) fn is_document(text: &[u8]) -> bool {
    matches!(text.trim_ascii_start().first(), Some(b'{' | b'[')) && check(text).is_ok()
}

/// One part of a document. The range of a key or string lies inside its quotes.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum Token {
    Object,
    Array,
    Close,
    Key(Range<usize>),
    String(Range<usize>),
    Number(Range<usize>),
    Boolean,
    Null,
}

/// The tokens of `text`, which must have passed [`check`].
pub(crate) fn tokens(text: &[u8]) -> impl Iterator<Item = Token> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (token, range) = token_after(text, at).ok()??;
        at = range.end;
        Some(token)
    })
}

/// Follows the brackets in one line of some JSON, `depth` of which are open before it, and gives
/// the offset after the one that closes the last. If the line cannot be JSON, the error is the
/// offset at which that shows. The grammar is not checked.
pub(crate) fn close(line: &[u8], depth: &mut usize) -> Result<Option<usize>, usize> {
    let mut at = 0;
    while let Some((token, range)) = token_after(line, at)? {
        at = range.end;
        match token {
            Token::Object | Token::Array => *depth += 1,
            Token::Close if *depth > 1 => *depth -= 1,
            Token::Close if line[range.start] == b'}' => return Ok(Some(at)),
            Token::Close => return Err(range.start),
            _ => {}
        }
    }
    Ok(None)
}

/// The next token from `at` on and where it is, or the offset at which none can be read.
fn token_after(text: &[u8], at: usize) -> Result<Option<(Token, Range<usize>)>, usize> {
    let is_gap = |byte: &u8| byte.is_ascii_whitespace() || matches!(byte, b',' | b':');
    let Some(gap) = text[at..].iter().position(|byte| !is_gap(byte)) else { return Ok(None) };
    let start = at + gap;
    let (token, len) = match text[start..] {
        [b'{', ..] => (Token::Object, 1),
        [b'[', ..] => (Token::Array, 1),
        [b'}' | b']', ..] => (Token::Close, 1),
        [b't', b'r', b'u', b'e', ..] => (Token::Boolean, 4),
        [b'f', b'a', b'l', b's', b'e', ..] => (Token::Boolean, 5),
        [b'n', b'u', b'l', b'l', ..] => (Token::Null, 4),
        [b'"', ..] => {
            let inside = start + 1..closing_quote(text, start + 1).ok_or(text.len())?;
            let is_key = text[inside.end + 1..].trim_ascii_start().starts_with(b":");
            let len = inside.len() + 2;
            (if is_key { Token::Key(inside) } else { Token::String(inside) }, len)
        }
        [b'-' | b'0'..=b'9', ..] => {
            let len =
                text[start..].iter().take_while(|byte| b"+-.0123456789Ee".contains(byte)).count();
            (Token::Number(start..start + len), len)
        }
        _ => return Err(start),
    };
    Ok(Some((token, start..start + len)))
}

fn closing_quote(text: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr2(b'"', b'\\', text.get(at..)?)?;
        if text[at] == b'"' {
            return Some(at);
        }
        at += 2;
    }
}

/// The keys of a checked object, each with the first token of its value.
pub(crate) fn members(text: &[u8]) -> impl Iterator<Item = (&[u8], Token)> {
    let (mut depth, mut key) = (0_usize, None);
    tokens(text).filter_map(move |token| {
        let owner = key.take();
        match &token {
            Token::Object | Token::Array => depth += 1,
            Token::Close => depth = depth.saturating_sub(1),
            Token::Key(inside) if depth == 1 => key = Some(&text[inside.clone()]),
            _ => {}
        }
        Some((owner?, token))
    })
}

/// Text with some stretches rewritten, and the way back to the original.
#[derive(Debug)]
pub(crate) struct Decoded<'a> {
    text: Cow<'a, [u8]>,
    /// Each rewritten stretch: where it is now, and where it was.
    changes: Vec<(Range<usize>, Range<usize>)>,
}

impl<'a> Decoded<'a> {
    /// Asks `decode` at each of the `leads` how many bytes to take from there,
    /// and what stands for them.
    pub(crate) fn new(
        original: &'a [u8],
        leads: [u8; 2],
        decode: impl Fn(&[u8]) -> Option<(usize, Option<char>)>,
    ) -> Self {
        let (mut text, mut changes, mut copied) = (Vec::new(), Vec::new(), 0);
        for at in memchr::memchr2_iter(leads[0], leads[1], original) {
            if at < copied {
                continue;
            }
            let Some((len, meaning)) = decode(&original[at..]) else { continue };
            text.extend_from_slice(&original[copied..at]);
            let start = text.len();
            if let Some(meaning) = meaning {
                text.extend_from_slice(meaning.encode_utf8(&mut [0; 4]).as_bytes());
            }
            copied = at + len;
            changes.push((start..text.len(), at..copied));
        }
        if changes.is_empty() {
            return Self { text: Cow::Borrowed(original), changes };
        }
        text.extend_from_slice(&original[copied..]);
        Self { text: Cow::Owned(text), changes }
    }

    /// Decodes what stands between a string's quotes.
    pub(crate) fn string(inside: &'a [u8]) -> Self {
        Self::new(inside, [b'\\'; 2], escape)
    }

    pub(crate) fn text(&self) -> &[u8] {
        &self.text
    }

    pub(crate) fn is_changed(&self) -> bool {
        !self.changes.is_empty()
    }

    /// Where a non-empty `range` of the text came from. It never cuts an escape.
    pub(crate) fn origin(&self, range: Range<usize>) -> Range<usize> {
        self.origin_of_byte(range.start).start..self.origin_of_byte(range.end - 1).end
    }

    fn origin_of_byte(&self, at: usize) -> Range<usize> {
        let begun = self.changes.partition_point(|(now, _)| now.start <= at);
        let at = match self.changes[..begun].last() {
            Some((now, was)) if now.contains(&at) => return was.clone(),
            Some((now, was)) => was.end + (at - now.end),
            None => at,
        };
        at..at + 1
    }
}

/// The length and meaning of the JSON escape that `text` starts with.
pub(crate) fn escape(text: &[u8]) -> Option<(usize, Option<char>)> {
    let unit = |at: usize| {
        let digits = text.get(at..at + 6)?.strip_prefix(b"\\u")?;
        FromHex::from_hex(digits).ok().map(u16::from_be_bytes)
    };
    let meaning = match *text.strip_prefix(b"\\")?.first()? {
        b'b' => '\x08',
        b'f' => '\x0c',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        same @ (b'"' | b'\\' | b'/') => char::from(same),
        _ => {
            let units = std::iter::once(unit(0)?).chain(unit(6));
            let meaning = char::decode_utf16(units).next()?.unwrap_or(char::REPLACEMENT_CHARACTER);
            return Some((6 * meaning.len_utf16(), Some(meaning)));
        }
    };
    Some((2, Some(meaning)))
}

/// The lower-case words of a key or variable name, in any usual spelling.
pub(crate) fn words(name: &[u8]) -> Vec<String> {
    name.split(|byte| !byte.is_ascii_alphanumeric())
        .flat_map(|run| run.chunk_by(|a, b| a.is_ascii_uppercase() || !b.is_ascii_uppercase()))
        .map(|word| String::from_utf8_lossy(word).to_ascii_lowercase())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_are_the_outer_keys_only() {
        let text = br#"{ "a\"" : {"b":[1,{"c":null}]}, "d":"\\", "e":-1.5e3,"f":true}"#;
        let found: Vec<_> = members(text).collect();
        let keys: Vec<_> = found.iter().map(|(key, _)| *key).collect();
        assert_eq!(keys, [&br#"a\""#[..], b"d", b"e", b"f"]);
        assert_eq!((&found[0].1, &found[3].1), (&Token::Object, &Token::Boolean));
        assert!(matches!(&found[2].1, Token::Number(at) if &text[at.clone()] == b"-1.5e3"));
    }

    #[test]
    fn a_decoded_range_maps_back_to_whole_escapes() {
        let inside = br"a\n\ud83d\ude00b\ud83d\u0041";
        let decoded = Decoded::string(inside);
        assert_eq!(decoded.text(), "a\n😀b\u{fffd}A".as_bytes());
        assert_eq!(&inside[decoded.origin(3..7)], br"\ud83d\ude00b");
        assert_eq!(&inside[decoded.origin(0..2)], br"a\n");
    }

    #[test]
    fn names_split_into_words() {
        for name in ["x-api-key", "X_API_KEY", "xApiKey"] {
            assert_eq!(words(name.as_bytes()), ["x", "api", "key"]);
        }
    }
}
