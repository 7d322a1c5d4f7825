//! Undoes the terminal modes that a command had no chance to undo.

use std::io::Write;

/// DEC private modes that spoil a shell: synchronised output, cursor keys, reverse
/// video, the keypad, side margins, autowrap, the cursor, mouse reports, focus
/// reports, bracketed paste, colour scheme and size reports, and the alternate screens.
const MODES: [u16; 22] = [
    2026, 1, 5, 66, 69, 7, 25, 9, 1000, 1002, 1003, 1005, 1006, 1015, 1016, 1004, 2004, 2031, 2048,
    47, 1047, 1049,
];

/// Those of them that a terminal starts with set.
const SET_AT_FIRST: [u16; 2] = [7, 25];

const ORIGIN_MODE: u16 = 6;
const INSERT_MODE: u16 = 4;
const NEWLINE_MODE: u16 = 20;

const SHIFT_OUT: u8 = 0x0e;
const SHIFT_IN: u8 = 0x0f;

/// Longer sequences are ignored.
const MAX_SEQUENCE_LEN: usize = 64;

/// Watches output for modes being set and reset.
#[derive(Debug, Default)]
pub(super) struct Modes {
    /// What has followed an ESC, while that may become a control sequence.
    sequence: Vec<u8>,
    is_in_sequence: bool,
    is_changed: [bool; MODES.len()],
    /// Entries pushed on the stack of kitty's keyboard protocol.
    keyboard_depth: u16,
    modifies_other_keys: bool,
    has_margins: bool,
    is_styled: bool,
    has_origin: bool,
    inserts: bool,
    has_newline_mode: bool,
    has_application_keypad: bool,
    has_cursor_shape: bool,
    /// G0 is not ASCII: line drawing, as a rule.
    has_other_charset: bool,
    is_shifted_out: bool,
}

impl Modes {
    pub(super) fn watch(&mut self, mut bytes: &[u8]) {
        loop {
            if !self.is_in_sequence {
                let Some(at) = memchr::memchr3(0x1b, SHIFT_OUT, SHIFT_IN, bytes) else { return };
                bytes = &bytes[at..];
            }
            let Some((&byte, rest)) = bytes.split_first() else { return };
            bytes = rest;
            match (self.sequence.len(), byte) {
                (_, 0x1b) => {
                    self.sequence.clear();
                    self.is_in_sequence = true;
                }
                (_, SHIFT_OUT | SHIFT_IN) => self.is_shifted_out = byte == SHIFT_OUT,
                (0, b'[' | b'(') => self.sequence.push(byte),
                (1..MAX_SEQUENCE_LEN, b' ' | b'0'..=b'?') if self.sequence[0] == b'[' => {
                    self.sequence.push(byte);
                }
                _ => {
                    let sequence = std::mem::take(&mut self.sequence);
                    self.end_sequence(&sequence, byte);
                    self.sequence = sequence;
                    self.is_in_sequence = false;
                }
            }
        }
    }

    fn end_sequence(&mut self, sequence: &[u8], last: u8) {
        match (sequence, last) {
            ([], b'=' | b'>') => self.has_application_keypad = last == b'=',
            ([], b'c') => *self = Self::default(),
            (b"(", _) => self.has_other_charset = last != b'B',
            ([b'[', shape @ .., b' '], b'q') => {
                self.has_cursor_shape = !matches!(shape, b"" | b"0")
            }
            ([b'[', .., b' '], _) => {}
            ([b'[', parameters @ ..], _) => {
                self.apply(str::from_utf8(parameters).unwrap_or_default(), last);
            }
            _ => {}
        }
    }

    fn apply(&mut self, parameters: &str, action: u8) {
        let private = parameters.chars().next().filter(|&c| c >= '<');
        let parameters = &parameters[usize::from(private.is_some())..];
        let mut numbers = parameters.split(';').map(|number| number.parse::<u16>().ok());
        match (private, action) {
            (Some('?'), b'h' | b'l') => {
                for mode in numbers.flatten() {
                    if let Some(at) = MODES.iter().position(|&known| known == mode) {
                        self.is_changed[at] = (action == b'h') != SET_AT_FIRST.contains(&mode);
                    } else if mode == ORIGIN_MODE {
                        self.has_origin = action == b'h';
                    }
                }
            }
            (None, b'h' | b'l') => {
                for mode in numbers.flatten() {
                    match mode {
                        INSERT_MODE => self.inserts = action == b'h',
                        NEWLINE_MODE => self.has_newline_mode = action == b'h',
                        _ => {}
                    }
                }
            }
            (Some('>'), b'u') => self.keyboard_depth = self.keyboard_depth.saturating_add(1),
            (Some('<'), b'u') => {
                let count = numbers.next().flatten().unwrap_or(1);
                self.keyboard_depth = self.keyboard_depth.saturating_sub(count);
            }
            (Some('>'), b'm') if numbers.next() == Some(Some(4)) => {
                self.modifies_other_keys = numbers.next().flatten().is_some_and(|level| level > 0);
            }
            (None, b'r') => self.has_margins = !parameters.is_empty(),
            (None, b'm') => self.is_styled = !matches!(parameters, "" | "0"),
            _ => {}
        }
    }

    /// Appends what puts back each mode that is still changed, and no other.
    pub(super) fn undo(&self, out: &mut Vec<u8>) {
        // Each screen has its own stack, so this comes before leaving one.
        if self.keyboard_depth > 0 {
            let _ = write!(out, "\x1b[<{}u", self.keyboard_depth);
        }
        let resets = [
            (self.modifies_other_keys, "\x1b[>4m"),
            (self.inserts, "\x1b[4l"),
            (self.has_newline_mode, "\x1b[20l"),
            (self.has_application_keypad, "\x1b>"),
            (self.has_cursor_shape, "\x1b[0 q"),
            (self.has_other_charset, "\x1b(B"),
            (self.is_shifted_out, "\x0f"),
            // This homes the cursor, and restoring its place would restore the mode.
            // On the last row, what follows overwrites the least.
            (self.has_origin, "\x1b[?6l\x1b[9999H"),
            // Setting margins moves the cursor, so its place is saved and restored.
            (self.has_margins, "\x1b7\x1b[r\x1b8"),
            (self.is_styled, "\x1b[m"),
        ];
        for (_, reset) in resets.into_iter().filter(|&(is_needed, _)| is_needed) {
            out.extend(reset.as_bytes());
        }
        for (mode, _) in MODES.iter().zip(self.is_changed).filter(|&(_, is_changed)| is_changed) {
            let action = if SET_AT_FIRST.contains(mode) { 'h' } else { 'l' };
            let _ = write!(out, "\x1b[?{mode}{action}");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(output: &str, undoing: &str) {
        for at in 0..=output.len() {
            let mut modes = Modes::default();
            modes.watch(&output.as_bytes()[..at]);
            modes.watch(&output.as_bytes()[at..]);
            let mut out = Vec::new();
            modes.undo(&mut out);
            assert_eq!(str::from_utf8(&out), Ok(undoing), "split at {at}");
        }
    }

    #[test]
    fn undoes_what_is_left_changed() {
        check(
            "\x1b[?1049h\x1b[?25l\x1b[?1006;1000hé",
            "\x1b[?25h\x1b[?1000l\x1b[?1006l\x1b[?1049l",
        );
        check("\x1b[>1u\x1b[>3u\x1b[>1u\x1b[<u\x1b[>4;2m", "\x1b[<2u\x1b[>4m");
        check("\x1b[2;9r\x1b[?1\x1b[31m", "\x1b7\x1b[r\x1b8\x1b[m");
        check("\x1b(0\x1b[4h\x1b[?6h\x1b=", "\x1b[4l\x1b>\x1b(B\x1b[?6l\x1b[9999H");
        check("\x1b)0\x0eq\x1b[5 q\x1b[20h\x1b[?5h", "\x1b[20l\x1b[0 q\x0f\x1b[?5l");
    }

    #[test]
    fn adds_nothing_after_a_tidy_program() {
        check("\x1b[?1049h\x1b[?25l\x1b[1m\x1b[0m\x1b[?25h\x1b[?1049l\x1b[>4;2m\x1b[>4;m", "");
        check("\x1b(0q\x1b(B\x1b[4h\x1b[4l\x1b[?6h\x1b[?6l\x1b=\x1b>\x0e\x0f\x1b[5 q\x1b[ q", "");
        check("\x1b(0\x1b[?25l\x1bc=", "");
        check("[?1049h \x1b7[?25l \x1b[?2004$p \x1b[?u \x1b[?99999h", "");
    }
}
