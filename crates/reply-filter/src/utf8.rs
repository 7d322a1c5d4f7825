//! Tells a C1 control from the same byte inside a UTF-8 character.

/// How many continuation bytes the current character still needs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Utf8(u8);

impl Utf8 {
    /// Takes the next byte, and returns whether it continues a character.
    #[inline]
    pub(crate) fn push(&mut self, byte: u8) -> bool {
        let continues = self.0 > 0 && matches!(byte, 0x80..=0xbf);
        self.0 = match byte {
            _ if continues => self.0 - 1,
            0xc2..=0xdf => 1,
            0xe0..=0xef => 2,
            0xf0..=0xf4 => 3,
            _ => 0,
        };
        continues
    }
}
