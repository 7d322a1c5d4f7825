//! Checks of the tokenizer: against itself at any split, and against vte.

use ttysieve_scan::{CAN, SUB, Token, Tokenizer};

/// A token in a form that no split changes.
#[derive(Clone, Debug, Eq, PartialEq)]
pub enum Seen {
    /// One byte of text.
    Text(u8),
    /// A control.
    Control(u8),
    /// An intermediate or 0, and a final byte.
    Escape(u8, u8),
    /// A marker or 0, the parameters, an intermediate or 0, and a final byte.
    Csi(u8, Vec<Vec<u16>>, u8, u8),
    /// The opener of a string.
    StringStart(u8),
    /// One byte of a string.
    StringText(u8),
    /// The byte that ended a string.
    StringEnd(u8),
}

/// What the tokenizer hands over for `input` in chunks of `len`, and where each token ends.
pub fn read(input: &[u8], len: usize) -> Vec<(Seen, usize)> {
    let (mut tokenizer, mut seen) = (Tokenizer::new(), Vec::new());
    for (number, chunk) in input.chunks(len).enumerate() {
        let mut rest = chunk;
        while let Some(token) = tokenizer.next(&mut rest) {
            let parts = own(token);
            let end = number * len + chunk.len() - rest.len();
            let ends = end + 1 - parts.len()..;
            seen.extend(parts.into_iter().zip(ends));
        }
        assert_eq!(rest, b"");
    }
    seen
}

fn own(token: Token<'_>) -> Vec<Seen> {
    vec![match token {
        Token::Text(bytes) => return bytes.iter().copied().map(Seen::Text).collect(),
        Token::StringText(bytes) => return bytes.iter().copied().map(Seen::StringText).collect(),
        Token::Control(byte) => Seen::Control(byte),
        Token::Escape { intermediate, final_byte } => Seen::Escape(intermediate, final_byte),
        Token::StringStart(opener) => Seen::StringStart(opener),
        Token::StringEnd(byte) => Seen::StringEnd(byte),
        Token::Csi(csi) => {
            let Some(params) = csi.parse() else { return Vec::new() };
            let groups = params.groups().map(<[u16]>::to_vec).collect();
            Seen::Csi(params.marker, groups, params.intermediate, csi.final_byte)
        }
    }]
}

/// In chunks of `len`, the tokens are those that one byte at a time gives, and `pass`
/// leaves the state that `next` does.
pub fn check_splits(input: &[u8], len: usize) {
    assert_eq!(read(input, len), read(input, 1));
    let (mut passer, mut reader) = (Tokenizer::new(), Tokenizer::new());
    for mut chunk in input.chunks(len) {
        passer.pass(chunk);
        while reader.next(&mut chunk).is_some() {}
        assert_eq!(passer.is_idle(), reader.is_idle());
    }
}

/// The text, controls and sequences of `input` are those that vte finds.
///
/// vte knows no `ESC k`, decodes text, and ends a DCS at the byte 0x9c. So the input
/// is first made ASCII with no `k`. What a string holds is not compared.
pub fn check_against_vte(input: &[u8]) {
    let input: Vec<u8> =
        input.iter().map(|byte| byte & 0x7f).filter(|&byte| byte != b'k').collect();
    let mut theirs = Recorder(Vec::new());
    vte::Parser::new().advance(&mut theirs, &input);
    let ours = read(&input, input.len().max(1)).into_iter();
    let ours = ours.filter_map(|(seen, _)| match seen {
        Seen::StringEnd(byte @ (CAN | SUB)) => Some(Seen::Control(byte)),
        Seen::StringStart(_) | Seen::StringText(_) | Seen::StringEnd(_) => None,
        seen => Some(seen),
    });
    assert_eq!(ours.collect::<Vec<_>>(), theirs.0);
}

struct Recorder(Vec<Seen>);

impl vte::Perform for Recorder {
    fn print(&mut self, c: char) {
        self.0.push(Seen::Text(c as u8));
    }

    fn execute(&mut self, byte: u8) {
        self.0.push(Seen::Control(byte));
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], _: bool, final_byte: u8) {
        if intermediates.len() < 2 {
            self.0.push(Seen::Escape(intermediates.first().copied().unwrap_or(0), final_byte));
        }
    }

    fn csi_dispatch(&mut self, params: &vte::Params, extras: &[u8], ignored: bool, last: char) {
        let (marker, intermediate) = match *extras {
            _ if ignored => return,
            [] => (0, 0),
            [marker @ b'<'..=b'?'] => (marker, 0),
            [intermediate] => (0, intermediate),
            [marker @ b'<'..=b'?', intermediate] => (marker, intermediate),
            _ => return,
        };
        let groups = params.iter().map(<[u16]>::to_vec).collect();
        self.0.push(Seen::Csi(marker, groups, intermediate, last as u8));
    }
}
