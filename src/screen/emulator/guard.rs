//! Keeps from the emulator's parser what would make it slow, large or wrong.
//!
//! The parser stores an OSC string of any length, repeats a character up to
//! 65,535 times for eight bytes, and can drop the character that follows a
//! UTF-8 sequence which arrived in two parts.

use std::io::Write;

/// The bytes of an OSC string, a title for one, that reach the parser.
const MAX_OSC_LEN: usize = 4096;

const BEL: u8 = 0x07;
const CAN: u8 = 0x18;
const SUB: u8 = 0x1a;
const ESC: u8 = 0x1b;

/// The parser's own states, as far as they matter here.
#[derive(Clone, Copy, Debug)]
enum State {
    Other,
    Escape,
    /// In a control sequence with no private marker and no intermediate.
    Csi {
        first: u16,
        past_first: bool,
    },
    Osc {
        len: usize,
    },
}

#[derive(Debug)]
pub(super) struct Guard {
    state: State,
    cols: usize,
    cells: usize,
    passed: Vec<u8>,
    /// How much of `passed` was handed out. The rest is an unfinished character.
    handed_out: usize,
}

impl Guard {
    pub(super) fn new(cols: usize, rows: usize) -> Self {
        Self { state: State::Other, cols, cells: cols * rows, passed: Vec::new(), handed_out: 0 }
    }

    /// What the parser gets for `bytes`.
    pub(super) fn pass(&mut self, bytes: &[u8]) -> &[u8] {
        self.passed.drain(..self.handed_out);
        for &byte in bytes {
            self.step(byte);
        }
        self.handed_out = self.passed.len() - unfinished_len(&self.passed);
        &self.passed[..self.handed_out]
    }

    fn step(&mut self, byte: u8) {
        self.state = match (self.state, byte) {
            (_, ESC) => State::Escape,
            (State::Other, _) | (_, CAN | SUB) | (State::Osc { .. }, BEL) => State::Other,
            // The cut waits for a character's end, or the parser would refuse the title.
            (State::Osc { len }, 0x80..=0xbf) if len < MAX_OSC_LEN + 3 => {
                State::Osc { len: len + 1 }
            }
            (State::Osc { len: MAX_OSC_LEN.. }, _) => {
                self.state = State::Osc { len: usize::MAX };
                return;
            }
            (State::Osc { len }, _) => State::Osc { len: len + 1 },
            (state, ..0x20 | 0x7f..) => state,
            (State::Escape, b']') => State::Osc { len: 0 },
            // A window name for screen or tmux, hidden as an OSC string that means nothing.
            (State::Escape, b'k') => {
                self.passed.push(b']');
                State::Osc { len: 1 }
            }
            (State::Escape, b'[') => State::Csi { first: 0, past_first: false },
            (State::Csi { first, past_first: false }, b'0'..=b'9') => {
                let first = first.saturating_mul(10).saturating_add(u16::from(byte - b'0'));
                State::Csi { first, past_first: false }
            }
            (State::Csi { first, .. }, b'0'..=b';') => State::Csi { first, past_first: true },
            (State::Csi { first, .. }, b'b') if usize::from(first) > self.cells => {
                self.shorten_repeat(first.into());
                State::Other
            }
            _ => State::Other,
        };
        self.passed.push(byte);
    }

    /// Cancels the open repeat and opens one that is shorter by whole rows, and
    /// so leaves the same screen.
    fn shorten_repeat(&mut self, count: usize) {
        let count = self.cells + (count - self.cells) % self.cols;
        self.passed.push(CAN);
        write!(self.passed, "\x1b[{count}").expect("a Vec takes any write");
    }
}

/// The length of the UTF-8 sequence that `bytes` end in the middle of.
fn unfinished_len(bytes: &[u8]) -> usize {
    let lead = bytes.iter().rev().take(3).enumerate().find(|(_, byte)| byte.leading_ones() != 1);
    match lead {
        Some((after, lead)) if lead.leading_ones() as usize > after + 1 => after + 1,
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passed(input: &[u8], chunk_len: usize) -> Vec<Vec<u8>> {
        let mut guard = Guard::new(10, 2);
        input.chunks(chunk_len).map(|chunk| guard.pass(chunk).to_vec()).collect()
    }

    #[test]
    fn characters_pass_whole() {
        let text = "aéb港c🚀\x1b[31m\x1b]2;é\x07\x1b[20b";
        for chunk_len in 1..=text.len() {
            let parts = passed(text.as_bytes(), chunk_len);
            assert!(parts.iter().all(|part| str::from_utf8(part).is_ok()), "{chunk_len}");
            assert_eq!(parts.concat(), text.as_bytes());
        }
    }

    #[test]
    fn a_long_repeat_loses_whole_rows() {
        for start in ["\x1b[65533", "\x1b\0[6\r3;1", "\x1b[43:9"] {
            let input = format!("x{start}by");
            let expected = format!("x{start}\x18\x1b[23by");
            assert_eq!(passed(input.as_bytes(), 1).concat(), expected.as_bytes());
        }
    }

    #[test]
    fn a_long_osc_string_is_cut_between_characters() {
        let input = format!("\x1b]2;{}\x07after", "港".repeat(MAX_OSC_LEN));
        let expected = format!("\x1b]2;{}\x07after", "港".repeat((MAX_OSC_LEN - 2).div_ceil(3)));
        assert_eq!(passed(input.as_bytes(), 7).concat(), expected.as_bytes());
    }
}
