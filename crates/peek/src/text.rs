//! Unescapes JSON strings into text that a terminal cannot act on.

mod sink;

use ttysieve_scan::{style_len_after_esc, utf8};

use crate::json::{Type, Value, plain_len};
pub(crate) use sink::{Clip, Sink, floor_boundary};

const REPLACEMENT: char = char::REPLACEMENT_CHARACTER;

/// Whether a terminal would act on `c`: it is a control other than LF and tab, or a mark that
/// reorders text. No text that peek gives out holds one.
#[inline]
pub fn is_live(c: char) -> bool {
    c.is_control() && !matches!(c, '\n' | '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `c`, or a visible stand-in if it is live.
#[inline]
fn inert(c: char) -> char {
    const CONTROL_PICTURES: u32 = 0x2400;
    match c {
        _ if !is_live(c) => c,
        '\0'..' ' => char::from_u32(CONTROL_PICTURES + u32::from(c)).unwrap_or(REPLACEMENT),
        '\x7f' => '␡',
        _ => REPLACEMENT,
    }
}

/// Writes what a program printed on a terminal, without its colours and the CRs of its lines.
pub(crate) fn put_printed(mut bytes: &[u8], sink: &mut impl Sink) {
    loop {
        bytes = put_while(bytes, |rest| !matches!(rest, [] | [b'\r' | 0x1b, ..]), sink);
        let skipped = match bytes {
            [] => return,
            [b'\r'] | [b'\r', b'\r' | b'\n', ..] => Some(0),
            [0x1b, after @ ..] => style_len_after_esc(after),
            _ => None,
        };
        if skipped.is_none() {
            sink.put_char(inert(bytes[0].into()));
        }
        bytes = &bytes[1 + skipped.unwrap_or(0)..];
    }
}

/// Unescapes strings that may be fragments of one text.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Unescaper {
    /// A CR or the first half of a surrogate pair, which what follows may complete.
    pending: Option<u16>,
    /// Drop colour sequences, which a tool's output is full of.
    uncolour: bool,
}

impl Unescaper {
    pub(crate) fn uncolouring() -> Self {
        Self { pending: None, uncolour: true }
    }

    /// Writes a whole string, or the text in an array of strings or content blocks.
    #[inline]
    pub(crate) fn whole(mut self, value: Value<'_>, sink: &mut impl Sink) {
        if value.has_type(Type::Array) {
            return self.blocks(value, sink);
        }
        self.fragment(value, sink);
        self.flush(sink);
    }

    fn blocks(mut self, blocks: Value<'_>, sink: &mut impl Sink) {
        for (n, block) in blocks.elements().enumerate() {
            if n > 0 {
                sink.put(b"\n");
            }
            let [kind, text] = block.pick(["type", "text"]);
            let text = if block.is_string() { block } else { text };
            let (open, text, close): (&[u8], _, &[u8]) =
                if text.is_string() { (b"", text, b"") } else { (b"[", kind, b"]") };
            sink.put(open);
            self.fragment(text, sink);
            self.flush(sink);
            sink.put(close);
        }
    }

    /// Writes why something failed, whatever shape that has.
    #[cold]
    pub(crate) fn reason(self, value: Value<'_>, sink: &mut impl Sink) {
        if !value.has_type(Type::Array) {
            return self.one_reason(value, sink);
        }
        for (n, element) in value.elements().enumerate() {
            if n > 0 {
                sink.put(b"\n");
            }
            self.one_reason(element, sink);
        }
    }

    fn one_reason(self, value: Value<'_>, sink: &mut impl Sink) {
        let [kind, text, message] = value.pick(["type", "text", "message"]);
        let words = if value.is_string() { value } else { message.or(text) };
        if words.has_text() || words.is_string() && (value.is_string() || kind.is("text")) {
            self.whole(words, sink);
        } else if kind.is("image") || kind.is("document") || kind.is("audio") {
            sink.put(b"[");
            self.whole(kind, sink);
            sink.put(b"]");
        } else {
            put_while(value.source(), |rest| !rest.is_empty(), sink);
        }
    }

    /// Writes a string that more may follow.
    pub(crate) fn fragment(&mut self, value: Value<'_>, sink: &mut impl Sink) {
        let mut rest = value.string_onward();
        while !sink.is_full() {
            let (run, after) = rest.split_at(harmless_len(rest));
            if !run.is_empty() {
                self.flush(sink);
                sink.put(run);
            }
            rest = match after {
                [] | [b'"', ..] => return,
                [b'\\', b'u', a, b, c, d, after @ ..] => {
                    let digit = |byte: &u8| char::from(*byte).to_digit(16).unwrap_or(0) as u16;
                    let unit = [a, b, c, d].into_iter().fold(0, |sum, byte| sum << 4 | digit(byte));
                    match style_len_after_esc(after).filter(|_| self.uncolour && unit == 0x1b) {
                        Some(len) => &after[len..],
                        None => {
                            self.unit(unit, sink);
                            after
                        }
                    }
                }
                [b'\\', letter @ (b'n' | b'"' | b'\\'), after @ ..] if !self.is_pending() => {
                    sink.put(&[if *letter == b'n' { b'\n' } else { *letter }]);
                    after
                }
                [b'\\', letter, after @ ..] => {
                    self.unit(unescape(*letter).into(), sink);
                    after
                }
                _ => {
                    self.flush(sink);
                    let is_unusual = |rest: &[u8]| rest.first().is_some_and(|&byte| byte >= 0x7f);
                    put_while(after, is_unusual, sink)
                }
            };
        }
    }

    #[inline(never)]
    fn unit(&mut self, unit: u16, sink: &mut impl Sink) {
        let mut code = u32::from(unit);
        match (self.pending, unit) {
            (Some(0x0d), 0x0a) => self.pending = None,
            (Some(high @ 0xd800..), 0xdc00..0xe000) => {
                self.pending = None;
                code = 0x1_0000 + (u32::from(high - 0xd800) << 10 | (code - 0xdc00));
            }
            _ => self.flush(sink),
        }
        match code {
            0x0d | 0xd800..0xdc00 => self.pending = Some(unit),
            _ => sink.put_char(char::from_u32(code).map_or(REPLACEMENT, inert)),
        }
    }

    pub(crate) fn is_pending(&self) -> bool {
        self.pending.is_some()
    }

    /// Ends the text.
    #[inline]
    pub(crate) fn flush(&mut self, sink: &mut impl Sink) {
        if let Some(unit) = self.pending {
            self.pending = None;
            put_alone(unit, sink);
        }
    }
}

#[cold]
#[inline(never)]
fn put_alone(unit: u16, sink: &mut impl Sink) {
    sink.put_char(char::from_u32(unit.into()).map_or(REPLACEMENT, inert));
}

fn unescape(letter: u8) -> u8 {
    match letter {
        b'n' => b'\n',
        b't' => b'\t',
        b'r' => b'\r',
        b'b' => 0x08,
        b'f' => 0x0c,
        _ => letter,
    }
}

/// How many bytes of a string can be copied as they are.
#[inline(always)]
fn harmless_len(bytes: &[u8]) -> usize {
    let len = plain_len(bytes);
    if bytes.get(len).is_none_or(u8::is_ascii) { len } else { past_harmless(bytes, len) }
}

/// Goes on from a byte that is not ASCII.
fn past_harmless(bytes: &[u8], mut len: usize) -> usize {
    while bytes.get(len).is_some_and(|byte| !byte.is_ascii()) {
        match utf8::decode(&bytes[len..]) {
            Some((c, width)) if !is_live(c) => len += width,
            _ => break,
        }
        if bytes.get(len).is_some_and(u8::is_ascii) {
            len += plain_len(&bytes[len..]);
        }
    }
    len
}

/// Writes characters as they are, or their stand-ins, and gives the rest.
#[inline(never)]
fn put_while<'a>(
    mut rest: &'a [u8],
    goes_on: impl Fn(&[u8]) -> bool,
    sink: &mut impl Sink,
) -> &'a [u8] {
    while goes_on(rest) && !sink.is_full() {
        let (c, len) = utf8::decode(rest).unwrap_or_else(|| (REPLACEMENT, broken_len(rest)));
        sink.put_char(inert(c));
        rest = &rest[len..];
    }
    rest
}

/// The length of what stands where a character should.
fn broken_len(bytes: &[u8]) -> usize {
    let mut decoder = utf8::Decoder::new();
    bytes.iter().take_while(|&&byte| decoder.push(byte) == utf8::Step::Pending).count().max(1)
}
