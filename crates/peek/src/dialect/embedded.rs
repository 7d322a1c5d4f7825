//! Reads a member out of JSON that a CLI has put inside a string.

use memchr::memmem;

use crate::json::Value;
use crate::model::{Decoded, TextSpan};
use crate::text::Unescaper;

/// Where the value of `key` starts in `json`, in which a quote is spelled `quote`.
fn find(json: &[u8], quote: &[u8], key: &str) -> Option<usize> {
    memmem::find_iter(json, key.as_bytes()).find_map(|at| {
        // The same text inside one of its strings has a backslash more before each quote.
        let before = json[..at].strip_suffix(quote)?.trim_ascii_end();
        let value = json[at + key.len()..].strip_prefix(quote)?.strip_prefix(b":")?;
        matches!(before, [.., b'{' | b',']).then(|| json.len() - value.trim_ascii_start().len())
    })
}

/// The string `outer` as written, from the value of the first member `key` in it.
pub(super) fn after_key<'a>(outer: Value<'a>, key: &str) -> Option<&'a [u8]> {
    let json = outer.raw();
    Some(&json[find(json, br#"\""#, key)?..])
}

/// The text of the first of `keys` that is a string. A `\u` escape stays as it is written.
pub(super) fn string(outer: Value<'_>, keys: &[&str], out: &mut Decoded) -> TextSpan {
    out.lines(|text, start| {
        Unescaper::default().whole(outer, text);
        let mut values =
            keys.iter().filter_map(|key| Some(start + find(&text[start..], b"\"", key)?));
        let quote = values.find(|&at| text.get(at) == Some(&b'"'));
        let (mut from, mut to) = (quote.map_or(text.len(), |at| at + 1), start);
        loop {
            let (byte, len) = match text[from..] {
                [] | [b'"', ..] => return text.truncate(to),
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', b't', ..] => (b'\t', 2),
                [b'\\', byte @ (b'"' | b'\\' | b'/'), ..] => (byte, 2),
                [byte, ..] => (byte, 1),
            };
            text[to] = byte;
            (from, to) = (from + len, to + 1);
        }
    })
}
