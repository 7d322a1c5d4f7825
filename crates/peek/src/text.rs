//! Unescapes JSON strings into text that a terminal cannot act on.

use alloc::vec::Vec;

use ttysieve_scan::{style_len_after_esc, utf8};

use crate::json::{Type, Value, plain_len};

const REPLACEMENT: char = char::REPLACEMENT_CHARACTER;

/// Takes inert UTF-8, a whole number of characters at a time.
pub(crate) trait Sink {
    fn put(&mut self, text: &[u8]);

    /// Whether the rest would be wasted.
    fn is_full(&self) -> bool {
        false
    }

    #[inline]
    fn put_char(&mut self, c: char) {
        let mut bytes = [0; 4];
        // A copy of a constant length needs no call.
        match c.encode_utf8(&mut bytes).len() {
            1 => self.put(&bytes[..1]),
            2 => self.put(&bytes[..2]),
            3 => self.put(&bytes[..3]),
            _ => self.put(&bytes),
        }
    }

    #[inline]
    fn put_count(&mut self, mut count: u64) {
        let mut digits = [0; 20];
        let mut at = digits.len();
        while at == digits.len() || count > 0 {
            at -= 1;
            digits[at] = b'0' + (count % 10) as u8;
            count /= 10;
        }
        self.put(&digits[at..]);
    }

    /// As in `0.5s`, `30s`, `2m05s` or `1h02m`.
    fn put_millis(&mut self, millis: u64) {
        let tenths = millis.saturating_add(50) / 100;
        let seconds = tenths / 10;
        let (large, small, units) = match seconds {
            0..60 => {
                self.put_count(seconds);
                if tenths % 10 != 0 {
                    self.put(&[b'.', b'0' + (tenths % 10) as u8]);
                }
                return self.put(b"s");
            }
            60..3600 => (seconds / 60, (seconds % 60) as u8, b"ms"),
            _ => (seconds / 3600, (seconds / 60 % 60) as u8, b"hm"),
        };
        self.put_count(large);
        self.put(&[units[0], b'0' + small / 10, b'0' + small % 10, units[1]]);
    }
}

impl Sink for Vec<u8> {
    #[inline]
    fn put(&mut self, text: &[u8]) {
        self.extend_from_slice(text);
    }
}

/// Passes on the start of a text as one line, and `…` if there was more.
pub(crate) struct Clip<'a, S> {
    sink: &'a mut S,
    /// In bytes, which no terminal shows in more columns.
    room: usize,
    full: bool,
    started: bool,
    gap: bool,
}

impl<'a, S: Sink> Clip<'a, S> {
    #[inline]
    pub(crate) fn new(sink: &'a mut S, room: usize) -> Self {
        Self { sink, room, full: false, started: false, gap: false }
    }

    pub(crate) fn is_blank(&self) -> bool {
        !self.started
    }
}

impl<S: Sink> Sink for Clip<'_, S> {
    /// Tabs and LFs must come by themselves, as [`Unescaper`] gives them.
    #[inline]
    fn put(&mut self, text: &[u8]) {
        match text {
            _ if self.full => return,
            [] => return,
            b"\n" | b"\t" => return self.gap = self.started,
            _ => self.started = true,
        }
        if core::mem::take(&mut self.gap) && self.room > 0 {
            self.room -= 1;
            self.sink.put(b" ");
        }
        let len = floor_boundary(text, self.room);
        self.sink.put(&text[..len]);
        self.room -= len;
        if len < text.len() {
            self.full = true;
            self.sink.put("…".as_bytes());
        }
    }

    #[inline]
    fn is_full(&self) -> bool {
        self.full
    }
}

/// The last place, at or before `at`, where `text` can be cut between characters.
#[inline]
pub(crate) fn floor_boundary(text: &[u8], at: usize) -> usize {
    if at >= text.len() {
        return text.len();
    }
    text[..=at].iter().rposition(|byte| byte & 0xc0 != 0x80).unwrap_or(0)
}

/// `c`, or a visible stand-in if a terminal would act on it.
#[inline]
fn inert(c: char) -> char {
    const CONTROL_PICTURES: u32 = 0x2400;
    match c {
        '\n' | '\t' => c,
        '\0'..' ' => char::from_u32(CONTROL_PICTURES + u32::from(c)).unwrap_or(REPLACEMENT),
        '\x7f' => '␡',
        '\u{80}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => REPLACEMENT,
        _ => c,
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

    #[inline]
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
        if let Some(unit) = self.pending.take() {
            sink.put_char(char::from_u32(unit.into()).map_or(REPLACEMENT, inert));
        }
    }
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
            Some((c, width)) if inert(c) == c => len += width,
            _ => break,
        }
        if bytes.get(len).is_some_and(u8::is_ascii) {
            len += plain_len(&bytes[len..]);
        }
    }
    len
}

/// Writes characters as they are, or their stand-ins, and gives the rest.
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
