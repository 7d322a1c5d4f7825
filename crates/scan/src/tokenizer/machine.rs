//! Follows one sequence or string a byte at a time, as a terminal does.

use super::Token;
use crate::{BEL, CAN, Csi, ESC, Lanes, MAX_PARAMS, SHORT, SUB, short};

/// Six digits with no leading zero are already more than a parameter holds.
const MAX_DIGITS: u8 = 6;
/// A marker, every parameter with a separator, and room to show that there is one too many.
const MAX_BODY_LEN: usize = MAX_PARAMS * (MAX_DIGITS as usize + 1) + 3;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
enum State {
    Idle,
    /// After ESC and this intermediate, or 0.
    Escape(u8),
    /// After ESC and two intermediates or more.
    LongEscape,
    Csi,
    /// Inside the string that this byte opened.
    String(u8),
}

/// A token, less what it borrows.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Found {
    Plain(Token<'static>),
    Csi(u8),
    StringText,
}

#[derive(Clone, Debug)]
pub(crate) struct Machine {
    state: State,
    body: [u8; MAX_BODY_LEN],
    len: usize,
    /// How many digits `body` ends with.
    digits: u8,
}

impl Default for Machine {
    fn default() -> Self {
        Self { state: State::Idle, body: [0; MAX_BODY_LEN], len: 0, digits: 0 }
    }
}

impl Machine {
    #[inline]
    pub(crate) fn is_idle(&self) -> bool {
        self.state == State::Idle
    }

    #[inline]
    pub(crate) fn reset(&mut self) {
        self.state = State::Idle;
    }

    /// Takes the byte at `at`, or a run of a string. While idle, that byte must be ESC.
    #[inline]
    pub(crate) fn step(&mut self, bytes: &[u8], at: &mut usize) -> Option<Found> {
        let byte = bytes[*at];
        if let State::String(opener) = self.state {
            return Some(self.step_string(opener, bytes, at));
        }
        *at += 1;
        let (state, token) = match (self.state, byte) {
            (_, ESC) => (State::Escape(0), None),
            (_, CAN | SUB) => (State::Idle, Some(Token::Control(byte))),
            (same, ..b' ') => (same, Some(Token::Control(byte))),
            (same, 0x7f..) => (same, None),
            (State::Csi, ..b'@') => {
                self.keep(byte);
                return None;
            }
            (State::Csi, _) => {
                self.state = State::Idle;
                return Some(Found::Csi(byte));
            }
            (State::Escape(0), b'[') => {
                (self.len, self.digits) = (0, 0);
                (State::Csi, None)
            }
            (State::Escape(0), b']' | b'P' | b'_' | b'^' | b'X' | b'k') => {
                (State::String(byte), Some(Token::StringStart(byte)))
            }
            (State::Escape(0), ..b'0') => (State::Escape(byte), None),
            (_, ..b'0') => (State::LongEscape, None),
            (State::Escape(intermediate), final_byte) => {
                (State::Idle, Some(Token::Escape { intermediate, final_byte }))
            }
            _ => (State::Idle, None),
        };
        self.state = state;
        token.map(Found::Plain)
    }

    /// Completes what [`step`](Self::step) found in the bytes `taken`.
    #[inline]
    pub(crate) fn token<'a>(&'a self, found: Found, taken: &'a [u8]) -> Token<'a> {
        match found {
            Found::Plain(token) => token,
            Found::Csi(final_byte) => Token::Csi(Csi { body: &self.body[..self.len], final_byte }),
            Found::StringText => Token::StringText(taken),
        }
    }

    fn step_string(&mut self, opener: u8, bytes: &[u8], at: &mut usize) -> Found {
        let byte = bytes[*at];
        match (opener, byte) {
            (_, ESC) | (b'k', b'\r' | b'\n') => {}
            (_, CAN | SUB) | (b']' | b'k', BEL) => *at += 1,
            _ => {
                *at += 1 + len_before_control(&bytes[*at + 1..]);
                return Found::StringText;
            }
        }
        self.state = State::Idle;
        Found::Plain(Token::StringEnd(byte))
    }

    /// Adds `byte` to the body, unless it cannot change how the body parses.
    #[inline]
    fn keep(&mut self, byte: u8) {
        if !byte.is_ascii_digit() {
            self.digits = 0;
        } else if self.digits == 1 && self.body[self.len - 1] == b'0' {
            self.len -= 1;
        } else if self.digits == MAX_DIGITS {
            return;
        } else {
            self.digits += 1;
        }
        match self.body.get_mut(self.len) {
            Some(slot) => (*slot, self.len) = (byte, self.len + 1),
            None => self.digits = 0,
        }
    }
}

/// The length of the OSC string at the start of `bytes`, with its BEL or `ESC \`, if it
/// is whole and has no other control inside.
#[inline]
pub fn osc_len(bytes: &[u8]) -> Option<usize> {
    let len = 2 + len_before_control(bytes.strip_prefix(b"\x1b]")?);
    match bytes[len..] {
        [BEL, ..] => Some(len + 1),
        [ESC, b'\\', ..] => Some(len + 2),
        _ => None,
    }
}

#[inline]
pub(super) fn len_before_control(bytes: &[u8]) -> usize {
    let mut len = 0;
    while let Some(next) = bytes[len..].first_chunk::<SHORT>() {
        match short(next).within(0, 0x1f).mask() {
            0 => len += SHORT,
            controls => return len + controls.trailing_zeros() as usize,
        }
    }
    len + bytes[len..].iter().take_while(|&&byte| byte >= b' ').count()
}
