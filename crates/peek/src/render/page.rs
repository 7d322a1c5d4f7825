//! The bytes of one rendering: lines, indents, colours and line endings.

use alloc::vec::Vec;

use crate::text::Sink;

/// A colour, as the sequence that starts it.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) struct Style(&'static str);

impl Style {
    pub(super) const PLAIN: Self = Self("");
    pub(super) const DIM: Self = Self("\x1b[2m");
    pub(super) const RED: Self = Self("\x1b[31m");
    pub(super) const GREEN: Self = Self("\x1b[32m");
    pub(super) const YELLOW: Self = Self("\x1b[33m");
    pub(super) const CYAN: Self = Self("\x1b[36m");
}

/// The longest ending kept. Each terminal that a stream crosses adds one CR.
const ENDINGS: &[u8] = b"\r\r\r\r\n";

#[derive(Clone, Debug, Default)]
pub(super) struct Page {
    pub(super) out: Vec<u8>,
    pub(super) color: bool,
    pub(super) indent: usize,
    /// The CRs before each LF.
    returns: usize,
    /// Those of the event that last wrote on the open line.
    open_returns: usize,
    /// The last line has no ending yet.
    is_open: bool,
}

impl Page {
    /// Ends lines as `line` ends. One with no ending leaves them as they were.
    #[inline]
    pub(super) fn follow(&mut self, line: &[u8]) {
        if let [.., b'}', b'\n'] = line {
            return self.returns = 0;
        }
        let body = line.strip_suffix(b"\n");
        let last = body.unwrap_or(line).iter().rev().take(ENDINGS.len() - 1);
        let returns = last.take_while(|&&byte| byte == b'\r').count();
        if body.is_some() || returns > 0 {
            self.returns = returns;
        }
    }

    pub(super) fn forget_ending(&mut self) {
        self.returns = 0;
    }

    #[inline]
    pub(super) fn is_open(&self) -> bool {
        self.is_open
    }

    /// Starts a line with its indent, unless one is open.
    #[inline]
    pub(super) fn open(&mut self) {
        if !self.is_open && self.indent > 0 {
            self.out.resize(self.out.len() + self.indent, b' ');
        }
        (self.is_open, self.open_returns) = (true, self.returns);
    }

    /// Ends the open line, if there is one.
    #[inline]
    pub(super) fn close(&mut self) {
        if core::mem::take(&mut self.is_open) {
            self.ending(self.open_returns);
        }
    }

    #[inline]
    fn ending(&mut self, returns: usize) {
        match returns {
            0 => self.out.push(b'\n'),
            _ => self.out.put(&ENDINGS[ENDINGS.len() - 1 - returns..]),
        }
    }

    /// Blanks the open line, to write it again.
    pub(super) fn rewind(&mut self) {
        self.out.put(b"\r\x1b[K");
        self.is_open = false;
    }

    /// Has `write` add to the line in `style`. It must write no LF.
    #[inline]
    pub(super) fn styled(&mut self, style: Style, write: impl FnOnce(&mut Vec<u8>)) {
        self.open();
        let painted = self.color && !style.0.is_empty();
        if painted {
            self.out.put(style.0.as_bytes());
        }
        write(&mut self.out);
        if painted {
            self.out.put(b"\x1b[0m");
        }
    }

    #[inline]
    pub(super) fn words(&mut self, style: Style, words: &str) {
        self.styled(style, |out| out.put(words.as_bytes()));
    }

    /// Adds inert text of any number of lines, and leaves its last one open.
    pub(super) fn text(&mut self, style: Style, mut text: &[u8]) {
        let is_painted = self.color && !style.0.is_empty();
        if let ([.., last], 0, 0, false) = (text, self.indent, self.returns, is_painted) {
            // Nothing is added to any of its lines.
            (self.is_open, self.open_returns) = (*last != b'\n', 0);
            return self.out.put(text);
        }
        while !text.is_empty() {
            let len = memchr::memchr(b'\n', text).unwrap_or(text.len());
            if len > 0 {
                self.styled(style, |out| out.put(&text[..len]));
            }
            if len < text.len() {
                self.is_open = false;
                self.ending(self.returns);
            }
            text = text.get(len + 1..).unwrap_or_default();
        }
    }
}
