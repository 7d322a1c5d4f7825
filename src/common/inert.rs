//! Prints text from a stream so that a terminal cannot act on it.

use std::borrow::Cow;
use std::io::{self, Write};

use bstr::ByteSlice;
use serde::Serialize;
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
    out.write_all(&json_text(&serde_json::to_vec(value)?))?;
    out.write_all(b"\n")
}

/// `json` with escapes for the live characters that a string may hold raw: DEL, C1 and the like.
pub(crate) fn json_text(json: &[u8]) -> Cow<'_, [u8]> {
    if json.is_ascii() && !json.contains(&0x7f) {
        return Cow::Borrowed(json);
    }
    let mut inert = Vec::with_capacity(json.len());
    for (start, end, c) in json.char_indices() {
        match c >= '\x7f' && is_live(c) {
            true => inert.extend(format!("\\u{:04x}", u32::from(c)).bytes()),
            false => inert.extend(&json[start..end]),
        }
    }
    Cow::Owned(inert)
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
