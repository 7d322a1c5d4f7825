//! Reads the values out of a reply or a query.

use crate::{BEL, ESC, ST};

/// The numbers and the text that a whole reply or query carries.
///
/// ```
/// use ttysieve_reply_filter::Parameters;
///
/// let cursor = Parameters::of(b"\x1b[17;67R");
/// assert_eq!((cursor.number(0), cursor.number(1)), (Some(17), Some(67)));
///
/// let color = Parameters::of(b"\x1b]4;1;rgb:cd/00/00\x07");
/// assert!(color.numbers().eq([Some(4), Some(1)]));
/// assert_eq!(color.text(), b"rgb:cd/00/00");
/// ```
///
/// | Sequence | Numbers | Text |
/// |---|---|---|
/// | CSI | Its parameters | The three raw values of a `CSI M` mouse report |
/// | OSC | Its number, and a palette colour's index | The rest, such as a title |
/// | DCS | The parameters in its header | What follows the header |
/// | APC | None | All of it |
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Parameters<'a> {
    numbers: &'a [u8],
    text: &'a [u8],
}

impl<'a> Parameters<'a> {
    /// Reads a piece's `source`. If a reply came in fragments, join them first.
    /// Bytes that are no sequence have no parameters.
    pub fn of(sequence: &'a [u8]) -> Self {
        let (opener, rest) = match sequence {
            [ESC, opener, rest @ ..] => (*opener, rest),
            [opener @ 0x80..=0x9f, rest @ ..] => (opener - 0x40, rest),
            _ => return Self::default(),
        };
        match opener {
            b'[' => Self::after_header(rest),
            b'P' => Self::after_header(without_terminator(rest)),
            b']' => Self::of_osc(without_terminator(rest)),
            b'_' => Self { numbers: &[], text: without_terminator(rest) },
            _ => Self::default(),
        }
    }

    /// CSI and DCS have a private marker, parameters, intermediates and a final byte.
    fn after_header(bytes: &'a [u8]) -> Self {
        let (_marker, rest) = split_while(bytes, |byte| matches!(byte, b'<'..=b'?'));
        let (numbers, rest) = split_while(rest, |byte| matches!(byte, b'0'..=b';' | b'-'));
        let (_intermediates, rest) = split_while(rest, |byte| matches!(byte, b' '..=b'/'));
        Self { numbers, text: rest.get(1..).unwrap_or_default() }
    }

    fn of_osc(bytes: &'a [u8]) -> Self {
        let is_numeric = |byte: u8| byte.is_ascii_digit() || byte == b'-';
        let len = match bytes {
            [b'l' | b'L', text @ ..] => return Self { numbers: &[], text },
            [b'4' | b'5', b';', index @ ..] => 2 + split_while(index, is_numeric).0.len(),
            _ => split_while(bytes, is_numeric).0.len(),
        };
        let (numbers, rest) = bytes.split_at(len);
        Self { numbers, text: rest.strip_prefix(b";").unwrap_or(rest) }
    }

    /// Each number in turn, or `None` for one that is empty or too large. Of a
    /// parameter with parts, such as `38:5:1`, this is the first.
    pub fn numbers(self) -> impl Iterator<Item = Option<i32>> + Clone + 'a {
        let fields = self.numbers.split(|&byte| byte == b';');
        fields.filter(move |_| !self.numbers.is_empty()).map(|field| {
            let (first, _) = split_while(field, |byte| byte != b':');
            core::str::from_utf8(first).ok()?.parse().ok()
        })
    }

    /// The number at `index`, counted from 0, if it is there.
    pub fn number(self, index: usize) -> Option<i32> {
        self.numbers().nth(index).flatten()
    }

    /// The text, without its terminator. It is not decoded from base64 or
    /// hexadecimal, and need not be UTF-8.
    pub fn text(self) -> &'a [u8] {
        self.text
    }
}

fn split_while(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> (&[u8], &[u8]) {
    bytes.split_at(bytes.iter().take_while(|&&byte| belongs(byte)).count())
}

fn without_terminator(string: &[u8]) -> &[u8] {
    let mut text = match string {
        [text @ .., ESC, b'\\'] | [text @ .., BEL] => text,
        // The same byte may end the last character of a reply that was cut off.
        [text @ .., ST] if core::str::from_utf8(string).is_err() => text,
        _ => string,
    };
    while let [rest @ .., ESC] = text {
        text = rest;
    }
    text
}
