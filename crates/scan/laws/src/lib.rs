//! Checks of the tokenizer: against itself at any split and interest, and against vte.

use ttysieve_scan::{BEL, CAN, ESC, Interest, SUB, Token, Tokenizer, Vectors};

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
pub fn read(vectors: Vectors, interest: &Interest, input: &[u8], len: usize) -> Vec<(Seen, usize)> {
    let (mut tokenizer, mut seen) = (Tokenizer::with_vectors(vectors), Vec::new());
    for (number, chunk) in input.chunks(len).enumerate() {
        let mut tokens = tokenizer.tokens(chunk, interest);
        while let Some(token) = tokens.next() {
            let is_sequence =
                matches!(token, Token::Csi(_) | Token::Escape { .. } | Token::StringStart(_));
            let parts = own(token);
            let end = number * len + tokens.position();
            let ends = end + 1 - parts.len()..;
            seen.extend(parts.into_iter().zip(ends));
            if is_sequence {
                let escape = chunk[..tokens.position()].iter().rposition(|&byte| byte == ESC);
                assert_eq!(tokens.sequence_start(), escape);
            }
        }
        assert_eq!(tokens.position(), chunk.len());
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

const FEW: Interest = Interest::NONE.csi(b"nH").marked_csi(b"hm").escapes(b"7").controls(5, BEL);

fn is_among_few((seen, _): &(Seen, usize)) -> bool {
    match seen {
        Seen::Text(_) | Seen::Escape(1.., _) => false,
        Seen::Escape(0, final_byte) => *final_byte == b'7',
        Seen::Control(byte) => (5..=BEL).contains(byte),
        Seen::Csi(0, .., final_byte) => b"nH".contains(final_byte),
        Seen::Csi(.., final_byte) => b"hm".contains(final_byte),
        _ => true,
    }
}

/// In chunks of `len`, the tokens are those that one byte at a time gives, and a
/// narrower interest loses none of its own.
pub fn check_splits(vectors: Vectors, input: &[u8], len: usize) {
    let mut expected = read(vectors, &Interest::ALL, input, 1);
    assert_eq!(read(vectors, &Interest::ALL, input, len), expected);
    let mut few = read(vectors, &FEW, input, len);
    few.retain(is_among_few);
    expected.retain(is_among_few);
    assert_eq!(few, expected);
}

/// `skip` and `pass` leave the state that `tokens` does, and `skip` passes nothing of interest.
pub fn check_skipping(vectors: Vectors, input: &[u8], len: usize) {
    let [mut skipper, mut passer, mut reader] = [vectors; 3].map(Tokenizer::with_vectors);
    for chunk in input.chunks(len) {
        passer.pass(chunk);
        let mut rest = chunk;
        while !rest.is_empty() {
            let (skipped, after) = rest.split_at(skipper.skip(rest, &FEW));
            let was_idle = reader.is_idle();
            let mut tokens = reader.tokens(skipped, &Interest::ALL);
            while let Some(token) = tokens.next() {
                let is_wanted = own(token).into_iter().any(|seen| is_among_few(&(seen, 0)));
                // Only the rest of a sequence that was already open may be of interest.
                assert!(!is_wanted || !was_idle && tokens.sequence_start().is_none());
            }
            assert_eq!(skipper.is_idle(), reader.is_idle());
            let (stop, after) = after.split_at(after.len().min(1));
            assert!(matches!(stop, [] | [ESC] | [5..=BEL]), "stopped at {stop:?}");
            skipper.pass(stop);
            let mut tokens = reader.tokens(stop, &Interest::ALL);
            while tokens.next().is_some() {}
            rest = after;
        }
        assert_eq!(passer.is_idle(), reader.is_idle());
    }
}

/// The text, controls and sequences of `input` are those that vte finds.
///
/// vte knows no `ESC k`, decodes text, and ends a DCS at the byte 0x9c. So the input
/// is first made ASCII with no `k`. What a string holds is not compared.
pub fn check_against_vte(vectors: Vectors, input: &[u8]) {
    let input: Vec<u8> =
        input.iter().map(|byte| byte & 0x7f).filter(|&byte| byte != b'k').collect();
    let mut theirs = Recorder(Vec::new());
    vte::Parser::new().advance(&mut theirs, &input);
    let ours = read(vectors, &Interest::ALL, &input, input.len().max(1)).into_iter();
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
