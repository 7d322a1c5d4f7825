//! Writes the lines of JSON output. Each is valid UTF-8 that a terminal cannot act on.

use alloc::vec::Vec;
use core::fmt::Write;

use crate::DEFAULT_LINE_CAP;
use crate::model::{Input, TextSpan, Totals, View};
use crate::text::{Sink, Unescaper, floor_boundary, is_live};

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

    pub(crate) fn span(self, key: &str, view: &View<'_>, span: TextSpan) -> Self {
        self.member(key, Some(span).filter(|&span| span != TextSpan::Empty), |span, out| {
            quoted(out, |out| view.write(span, Unescaper::uncolouring(), out));
        })
    }

    pub(crate) fn json(self, key: &str, view: &View<'_>, input: Option<Input>) -> Self {
        self.member(key, input, |input, out| write_input(view, input, out))
    }

    pub(crate) fn flag(self, key: &str, flag: bool) -> Self {
        self.member(key, Some(flag), |flag, out| out.put(if flag { b"true" } else { b"false" }))
    }

    pub(crate) fn count(self, key: &str, count: Option<u64>) -> Self {
        self.member(key, count, |count, out| out.put_count(count))
    }

    pub(crate) fn usage(self, totals: &Totals) -> Self {
        self.count("input_tokens", totals.tokens.input)
            .count("total_input_tokens", totals.tokens.total_input)
            .count("cached_input_tokens", totals.tokens.cached)
            .count("output_tokens", totals.tokens.output)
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
    let is_escaped = |c| c >= '\x7f' && (is_live(c) || matches!(c, '\u{2028}' | '\u{2029}'));
    for chunk in bytes.utf8_chunks() {
        for part in chunk.valid().split_inclusive(is_escaped) {
            let live = part.chars().next_back().filter(|&last| is_escaped(last));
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

/// Joins the bytes that pass into `passed` records, so that output is always whole lines. A line
/// longer than [`DEFAULT_LINE_CAP`] takes several, of which the later ones say `continues`.
#[derive(Clone, Debug, Default)]
pub(crate) struct PassedLines {
    line: Vec<u8>,
    continues: bool,
}

impl PassedLines {
    /// Each terminal that a stream crosses adds one CR to an ending.
    const RETURNS: usize = 4;

    pub(crate) fn write(&mut self, bytes: &[u8], out: &mut Vec<u8>) {
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            // Short steps keep the buffer near the cap, however long the read is.
            for step in part.strip_suffix(b"\n").unwrap_or(part).chunks(1 << 16) {
                self.line.put(step);
                if self.line.len() > DEFAULT_LINE_CAP {
                    // A character has at most four bytes, and invalid UTF-8 may be cut anywhere.
                    let least = DEFAULT_LINE_CAP - 4;
                    let len = least + floor_boundary(&self.line[least..], 4);
                    self.record(len, out);
                    self.line.drain(..len);
                    self.continues = true;
                }
            }
            if part.ends_with(b"\n") {
                self.end_line(out);
            }
        }
    }

    /// Writes the line that has begun, if one has.
    #[inline]
    pub(crate) fn close(&mut self, out: &mut Vec<u8>) {
        if !self.line.is_empty() {
            self.end_line(out);
        }
    }

    pub(crate) fn give_back(&mut self) {
        if self.line.is_empty() {
            crate::give_back(&mut self.line);
        }
    }

    fn end_line(&mut self, out: &mut Vec<u8>) {
        let last = self.line.iter().rev().take(Self::RETURNS);
        self.record(self.line.len() - last.take_while(|&&byte| byte == b'\r').count(), out);
        self.line.clear();
        self.continues = false;
    }

    fn record(&self, len: usize, out: &mut Vec<u8>) {
        let record = Record::new(out, "passed").text("text", Some(&self.line[..len]));
        if self.continues { record.flag("continues", true) } else { record }.end();
    }
}
