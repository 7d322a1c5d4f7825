//! Writes the lines of JSON output. Each is valid UTF-8 that a terminal cannot act on.

use alloc::vec::Vec;
use core::fmt::Write;

use ttysieve_scan::utf8;

use crate::model::{Input, Span, Totals, View};
use crate::text::{Sink, Unescaper};

/// One line, written a key at a time.
#[must_use]
pub(crate) struct Record<'a>(&'a mut Vec<u8>);

impl<'a> Record<'a> {
    pub(crate) fn new(out: &'a mut Vec<u8>, event: &str) -> Self {
        out.put(b"{\"event\":\"");
        out.put(event.as_bytes());
        out.push(b'"');
        Self(out)
    }

    /// Has `write` give the value of `key`, or writes null.
    fn member<T>(self, key: &str, value: Option<T>, write: impl FnOnce(T, &mut Vec<u8>)) -> Self {
        [",\"", key, "\":"].iter().for_each(|part| self.0.put(part.as_bytes()));
        match value {
            Some(value) => write(value, self.0),
            None => self.0.put(b"null"),
        }
        self
    }

    pub(crate) fn text(self, key: &str, text: Option<impl AsRef<[u8]>>) -> Self {
        self.member(key, text, |text, out| quoted(out, |out| out.put(text.as_ref())))
    }

    pub(crate) fn span(self, key: &str, view: &View<'_>, span: Span) -> Self {
        self.member(key, Some(span).filter(|&span| span != Span::Empty), |span, out| {
            quoted(out, |out| view.write(span, Unescaper::uncolouring(), out));
        })
    }

    pub(crate) fn input(self, view: &View<'_>, input: Option<Input>) -> Self {
        self.member("input", input, |input, out| write_input(view, input, out))
    }

    pub(crate) fn flag(self, key: &str, flag: bool) -> Self {
        self.member(key, Some(flag), |flag, out| out.put(if flag { b"true" } else { b"false" }))
    }

    pub(crate) fn count(self, key: &str, count: Option<u64>) -> Self {
        self.member(key, count, |count, out| out.put_count(count))
    }

    pub(crate) fn usage(self, totals: &Totals) -> Self {
        let record = self.count("input_tokens", totals.input).count("output_tokens", totals.output);
        record
            .member("cost_usd", totals.cost(), |dollars, out| _ = write!(Escaped(out), "{dollars}"))
    }

    pub(crate) fn end(self) {
        self.0.put(b"}\n");
    }
}

fn quoted(out: &mut Vec<u8>, write: impl FnOnce(&mut Escaped<'_>)) {
    out.push(b'"');
    write(&mut Escaped(out));
    out.push(b'"');
}

/// Writes the inside of a JSON string.
struct Escaped<'a>(&'a mut Vec<u8>);

impl Sink for Escaped<'_> {
    fn put(&mut self, mut text: &[u8]) {
        while let Some(at) = text.iter().position(|byte| matches!(byte, b'"' | b'\\' | 0..0x20)) {
            put_harmless(&text[..at], self.0);
            match text[at] {
                b'\n' => self.0.put(b"\\n"),
                b'\r' => self.0.put(b"\\r"),
                b'\t' => self.0.put(b"\\t"),
                control @ 0..0x20 => put_escape(control.into(), self.0),
                other => self.0.put(&[b'\\', other]),
            }
            text = &text[at + 1..];
        }
        put_harmless(text, self.0);
    }
}

impl Write for Escaped<'_> {
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        self.put(text.as_bytes());
        Ok(())
    }
}

fn put_escape(c: char, out: &mut impl Sink) {
    let digit = |shift: u32| b"0123456789abcdef"[(c as usize >> shift) & 15];
    out.put(&[b'\\', b'u', digit(12), digit(8), digit(4), digit(0)]);
}

/// Writes bytes that hold no C0 control. It escapes what else a terminal would act on, or a
/// reader would end a line at, and puts U+FFFD for invalid UTF-8.
pub(crate) fn put_harmless(bytes: &[u8], out: &mut impl Sink) {
    let is_live =
        |c| matches!(c, '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    for chunk in bytes.utf8_chunks() {
        for part in chunk.valid().split_inclusive(is_live) {
            let live = part.chars().next_back().filter(|&last| is_live(last));
            out.put(&part.as_bytes()[..part.len() - live.map_or(0, char::len_utf8)]);
            live.into_iter().for_each(|c| put_escape(c, out));
        }
        if !chunk.invalid().is_empty() {
            out.put_char(char::REPLACEMENT_CHARACTER);
        }
    }
}

/// Writes a tool's input as its CLI wrote it, save for what a strict parser would refuse.
pub(crate) fn write_input(view: &View<'_>, input: Input, out: &mut impl Sink) {
    if !input.key.is_empty() {
        ["{\"", input.key, "\":"].iter().for_each(|part| out.put(part.as_bytes()));
    }
    let mut rest = view.document.value(input.at as usize).source();
    // In valid JSON, a raw CR or tab can only stand between tokens.
    while let Some(at) = memchr::memchr3(b'\\', b'\r', b'\t', rest) {
        put_harmless(&rest[..at], out);
        rest = &rest[at..];
        let (len, text) = match (surrogate(rest), rest.get(6..).and_then(surrogate)) {
            _ if rest[0] != b'\\' => (1, &b""[..]),
            (Some(Half::High), Some(Half::Low)) => (12, &rest[..12]),
            (Some(_), _) => (6, &b"\\ufffd"[..]),
            (None, _) => (2, &rest[..2]),
        };
        out.put(text);
        rest = &rest[len..];
    }
    put_harmless(rest, out);
    if !input.key.is_empty() {
        out.put(b"}");
    }
}

enum Half {
    High,
    Low,
}

/// Which half of a surrogate pair the escape at the start of `json` is.
fn surrogate(json: &[u8]) -> Option<Half> {
    let [b'\\', b'u', b'd' | b'D', digit, ..] = *json else { return None };
    match digit.to_ascii_lowercase() {
        b'8' | b'9' | b'a' | b'b' => Some(Half::High),
        b'c'..=b'f' => Some(Half::Low),
        _ => None,
    }
}

/// Writes the lines that pass as `passed` records, as their bytes come. A line of any length
/// thus takes no memory, and its record is the same however it was cut.
#[derive(Clone, Debug, Default)]
pub(crate) struct PassedLines {
    is_open: bool,
    /// CRs that may be part of the line's ending, or the start of a character.
    held: [u8; Self::HELD],
    held_len: usize,
}

impl PassedLines {
    /// Each terminal that a stream crosses adds one CR to an ending.
    const HELD: usize = 4;

    /// `scratch` is any buffer.
    pub(crate) fn write(&mut self, bytes: &[u8], scratch: &mut Vec<u8>, out: &mut Vec<u8>) {
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            if !core::mem::replace(&mut self.is_open, true) {
                out.put(b"{\"event\":\"passed\",\"text\":\"");
            }
            scratch.clear();
            scratch.put(&self.held[..self.held_len]);
            scratch.put(part.strip_suffix(b"\n").unwrap_or(part));
            let end = &scratch[scratch.len().saturating_sub(Self::HELD)..];
            self.held_len = match end.iter().rev().take_while(|&&byte| byte == b'\r').count() {
                0 => utf8::unfinished_len(end),
                returns => returns,
            };
            let (text, held) = scratch.split_at(scratch.len() - self.held_len);
            self.held[..held.len()].copy_from_slice(held);
            Escaped(out).put(text);
            if part.ends_with(b"\n") {
                self.close(out);
            }
        }
    }

    pub(crate) fn close(&mut self, out: &mut Vec<u8>) {
        let Self { is_open, held, held_len } = core::mem::take(self);
        if held[0] != b'\r' {
            Escaped(out).put(&held[..held_len]);
        }
        if is_open {
            out.put(b"\"}\n");
        }
    }
}
