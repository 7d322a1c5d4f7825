//! Prints text from a stream so that a terminal cannot act on it.

use std::borrow::Cow;
use std::io::{self, Write};

use bstr::ByteSlice;
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};
use ttysieve_peek::is_live;

/// `text` with each live character spelled out, as in `\u{1b}`.
pub(crate) fn text(text: &str) -> Cow<'_, str> {
    if !text.contains(is_live) {
        return Cow::Borrowed(text);
    }
    let mut inert = String::with_capacity(text.len());
    for c in text.chars() {
        if is_live(c) {
            inert.extend(c.escape_unicode());
        } else {
            inert.push(c);
        }
    }
    Cow::Owned(inert)
}

/// Writes `value` as one line of JSON, with every live character escaped.
pub(crate) fn json_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut Serializer::with_formatter(&mut *out, InertJson))?;
    out.write_all(b"\n")
}

/// `json` with escapes for the live characters that a string may hold raw.
pub(crate) fn json_text(json: &[u8]) -> Vec<u8> {
    let mut inert = Vec::with_capacity(json.len());
    for (start, end, c) in json.char_indices() {
        match c >= '\x7f' && is_live(c) {
            true => inert.extend(format!("\\u{:04x}", u32::from(c)).bytes()),
            false => inert.extend(&json[start..end]),
        }
    }
    inert
}

/// serde_json escapes C0 only, and leaves DEL, C1 and the rest raw.
struct InertJson;

impl Formatter for InertJson {
    fn write_string_fragment<W>(&mut self, out: &mut W, fragment: &str) -> io::Result<()>
    where
        W: ?Sized + Write,
    {
        let mut written = 0;
        for (at, live) in fragment.char_indices().filter(|&(_, c)| is_live(c)) {
            write!(out, "{}\\u{:04x}", &fragment[written..at], u32::from(live))?;
            written = at + live.len_utf8();
        }
        out.write_all(&fragment.as_bytes()[written..])
    }

    /// Compact JSON has live characters only inside its strings.
    fn write_raw_fragment<W>(&mut self, out: &mut W, fragment: &str) -> io::Result<()>
    where
        W: ?Sized + Write,
    {
        self.write_string_fragment(out, fragment)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIVE: &str = "a\x1b[2J\x7f\u{9b}\u{202e}é\n";

    #[test]
    fn text_spells_out_live_characters() {
        assert_eq!(text(LIVE), "a\\u{1b}[2J\\u{7f}\\u{9b}\\u{202e}é\n");
    }

    #[test]
    fn json_escapes_live_characters() {
        let mut line = Vec::new();
        json_line(&mut line, &LIVE).unwrap();
        assert_eq!(line, "\"a\\u001b[2J\\u007f\\u009b\\u202eé\\n\"\n".as_bytes());
    }
}
