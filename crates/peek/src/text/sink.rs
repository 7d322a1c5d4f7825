//! Where inert text is written.

use alloc::vec::Vec;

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
    /// Tabs and LFs must come by themselves, as [`Unescaper`](super::Unescaper) gives them.
    #[inline(never)]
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
