//! Cuts bytes into characters, controls and escape sequences.
//!
//! It keeps no bytes of a string and few parameters, so its size is fixed.

use super::scan::multibyte_char;
use super::terminal::Terminal;

const BEL: u8 = 0x07;
const CAN: u8 = 0x18;
const SUB: u8 = 0x1a;
const ESC: u8 = 0x1b;

/// A control sequence with more parameters than this is ignored.
const MAX_PARAMS: usize = 32;

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
enum State {
    #[default]
    Idle,
    /// Inside a character.
    Utf8,
    Escape,
    Csi,
    /// Inside an OSC, which BEL ends as well as ST.
    Osc,
    /// Inside a DCS, SOS, PM or APC, or a title for screen and tmux.
    String,
}

/// What came between the introducer of a sequence and its final byte.
#[derive(Clone, Debug, Default)]
pub(super) struct Sequence {
    /// One of `<=>?` before the parameters, or 0.
    pub(super) marker: u8,
    /// The byte from space to `/` before the final one, or 0.
    pub(super) intermediate: u8,
    params: [u16; MAX_PARAMS],
    /// The parameter being read.
    last: usize,
    /// Sub-parameters count toward the limit, but are not kept.
    separators: usize,
    in_subparam: bool,
    has_params: bool,
    is_malformed: bool,
}

impl Sequence {
    pub(super) fn params(&self) -> &[u16] {
        &self.params[..=self.last]
    }

    /// Parameter number `index` as a count, where none or 0 means 1.
    pub(super) fn count(&self, index: usize) -> usize {
        self.params().get(index).map_or(1, |&count| count.max(1).into())
    }

    fn add_intermediate(&mut self, byte: u8) {
        self.is_malformed |= self.intermediate != 0;
        self.intermediate = byte;
    }

    fn add_param_byte(&mut self, byte: u8) {
        match byte {
            _ if self.intermediate != 0 => self.is_malformed = true,
            b'0'..=b'9' if self.in_subparam => {}
            b'0'..=b'9' => {
                let param = &mut self.params[self.last];
                *param = param.saturating_mul(10).saturating_add((byte - b'0').into());
            }
            b':' | b';' if self.separators + 1 == MAX_PARAMS => self.is_malformed = true,
            b':' | b';' => {
                self.separators += 1;
                self.in_subparam = byte == b':';
                self.last += usize::from(byte == b';');
            }
            _ if self.has_params => self.is_malformed = true,
            marker => self.marker = marker,
        }
        self.has_params = true;
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Parser {
    state: State,
    sequence: Sequence,
    utf8: [u8; 4],
    utf8_len: usize,
}

impl Parser {
    #[inline]
    pub(super) fn is_idle(&self) -> bool {
        self.state == State::Idle
    }

    /// Takes bytes from `input` until it has told `terminal` one thing at most.
    pub(super) fn step(&mut self, input: &mut &[u8], terminal: &mut Terminal) {
        while let Some((&byte, rest)) = input.split_first() {
            if self.state == State::Utf8 {
                if self.continue_character(byte, terminal) {
                    *input = rest;
                }
            } else {
                *input = rest;
                match (self.state, byte) {
                    (_, ESC) => (self.state, self.sequence) = (State::Escape, Sequence::default()),
                    (_, CAN | SUB) | (State::Osc, BEL) => self.state = State::Idle,
                    (State::Osc | State::String, _) => *input = skip_to_control(rest),
                    (_, ..0x20) => return terminal.control(byte),
                    (State::Escape, _) => self.escape(byte, terminal),
                    (State::Csi, _) => self.csi(byte, terminal),
                    _ => self.start_character(byte, terminal),
                }
            }
            if self.is_idle() {
                return;
            }
        }
    }

    /// Ends the stream. Half a character is shown as U+FFFD.
    pub(super) fn finish(&mut self, terminal: &mut Terminal) {
        if core::mem::take(&mut self.state) == State::Utf8 {
            terminal.print(char::REPLACEMENT_CHARACTER);
        }
    }

    fn start_character(&mut self, byte: u8, terminal: &mut Terminal) {
        match byte {
            ..0x80 => terminal.print(byte.into()),
            // An 8-bit control, which a terminal in UTF-8 mode ignores.
            0x80..0xa0 => {}
            0xc2..0xf5 => (self.state, self.utf8[0], self.utf8_len) = (State::Utf8, byte, 1),
            _ => terminal.print(char::REPLACEMENT_CHARACTER),
        }
    }

    /// Returns false if `byte` is no part of the character, which is then broken.
    fn continue_character(&mut self, byte: u8, terminal: &mut Terminal) -> bool {
        let lead = self.utf8[0];
        // These bounds rule out overlong forms, surrogates and what is past U+10FFFF.
        let allowed = match (self.utf8_len, lead) {
            (1, 0xe0) => 0xa0..0xc0,
            (1, 0xed) => 0x80..0xa0,
            (1, 0xf0) => 0x90..0xc0,
            (1, 0xf4) => 0x80..0x90,
            _ => 0x80..0xc0,
        };
        if !allowed.contains(&byte) {
            self.finish(terminal);
            return false;
        }
        self.utf8[self.utf8_len] = byte;
        self.utf8_len += 1;
        if self.utf8_len == lead.leading_ones() as usize {
            self.state = State::Idle;
            match multibyte_char(&self.utf8) {
                Some(c) if !c.is_control() => terminal.print(c),
                _ => {}
            }
        }
        true
    }

    fn escape(&mut self, byte: u8, terminal: &mut Terminal) {
        match (self.sequence.intermediate, byte) {
            (_, 0x20..0x30) => self.sequence.add_intermediate(byte),
            (_, 0x7f..) => {}
            (0, b'[') => self.state = State::Csi,
            (0, b']') => self.state = State::Osc,
            (0, b'P' | b'X' | b'^' | b'_' | b'k') => self.state = State::String,
            (intermediate, _) => {
                self.state = State::Idle;
                if !self.sequence.is_malformed {
                    terminal.escape(intermediate, byte);
                }
            }
        }
    }

    fn csi(&mut self, byte: u8, terminal: &mut Terminal) {
        match byte {
            ..0x30 => self.sequence.add_intermediate(byte),
            0x30..0x40 => self.sequence.add_param_byte(byte),
            0x40..0x7f => {
                self.state = State::Idle;
                if !self.sequence.is_malformed {
                    terminal.csi(&self.sequence, byte);
                }
            }
            0x7f.. => {}
        }
    }
}

fn skip_to_control(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.iter().position(|&byte| byte < 0x20).unwrap_or(bytes.len())..]
}
