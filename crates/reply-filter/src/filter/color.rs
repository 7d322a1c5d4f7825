//! Tells whether a colour is complete, for a reply that may end with a bare ESC.

/// How far a colour such as `1;rgb:cdcd/0000/0000` has got.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ColorSpec {
    has_alpha: bool,
    slashes: u8,
    /// The lengths of the last whole channel and of the current one.
    widths: (u8, u8),
    last: u8,
}

impl ColorSpec {
    pub(super) fn push(&mut self, byte: u8) {
        match byte {
            _ if byte.is_ascii_hexdigit() => self.widths.1 = self.widths.1.saturating_add(1),
            b'/' => {
                self.slashes = self.slashes.saturating_add(1);
                self.widths = (self.widths.1, 0);
            }
            b':' => *self = Self { has_alpha: self.last == b'a', ..Self::default() },
            _ => *self = Self::default(),
        }
        self.last = byte;
    }

    pub(super) fn is_complete(&self) -> bool {
        let (previous, current) = self.widths;
        self.slashes == 2 + u8::from(self.has_alpha)
            && current == previous
            && matches!(current, 1..=4)
    }
}
