//! Turns output into the terminal's operations, and bounds what a few bytes can ask for.
//!
//! Styles, links, queries and input modes change no text, and are left out.

use alacritty_terminal::vte::ansi::{CharsetIndex, Handler, StandardCharset, TabulationClearMode};
use ttysieve_scan::utf8::{self, Decoder, Step};
use ttysieve_scan::{Interest, Params, Token, Tokenizer};

use crate::Size;
use crate::terminal::Terminal;

/// The bytes of an OSC string, a title for one, that are kept.
const MAX_OSC_LEN: usize = 4096;

/// Past this many copies, a run of repeats has filled any screen, and loses whole rows.
const LONGEST_RUN: usize = Size::MAX_CELLS;

const CHARSETS: [CharsetIndex; 4] =
    [CharsetIndex::G0, CharsetIndex::G1, CharsetIndex::G2, CharsetIndex::G3];

#[derive(Default)]
pub(crate) struct Parser {
    tokenizer: Tokenizer,
    text: Text,
    is_in_osc: bool,
    osc: Vec<u8>,
}

impl Parser {
    pub(crate) fn feed(&mut self, bytes: &[u8], terminal: &mut Terminal) {
        let mut tokens = self.tokenizer.tokens(bytes, &Interest::ALL);
        while let Some(token) = tokens.next() {
            if let Token::Text(bytes) = token {
                self.text.decode(bytes, terminal);
                continue;
            }
            self.text.end_character(terminal);
            match token {
                Token::Csi(csi) if csi.final_byte == b'm' => {}
                Token::Csi(csi) => match csi.parse().as_ref() {
                    Some(params) if params.intermediate != 0 => {}
                    Some(params) if (params.marker, csi.final_byte) == (0, b'b') => {
                        self.text.repeat(params.get(0).max(1).into(), terminal);
                    }
                    Some(params) => {
                        self.text.end_repeats(terminal);
                        control_sequence(params, csi.final_byte, terminal);
                    }
                    None => {}
                },
                Token::Control(byte) => {
                    self.text.end_repeats(terminal);
                    control(byte, terminal);
                }
                Token::Escape { intermediate, final_byte } => {
                    self.text.end_repeats(terminal);
                    escape(intermediate, final_byte, terminal);
                }
                Token::StringStart(opener) => {
                    self.is_in_osc = opener == b']';
                    self.osc.clear();
                }
                Token::StringText(bytes) if self.is_in_osc => {
                    let room = MAX_OSC_LEN - self.osc.len();
                    self.osc.extend(bytes.iter().filter(|&&byte| byte >= b' ').take(room));
                }
                Token::StringEnd(_) => {
                    if let [b'0' | b'2', b';', title @ ..] = &self.osc[..] {
                        let whole = &title[..title.len() - utf8::unfinished_len(title)];
                        terminal.set_title(String::from_utf8_lossy(whole).trim());
                    }
                }
                Token::Text(_) | Token::StringText(_) => {}
            }
        }
    }

    pub(crate) fn end_repeats(&mut self, terminal: &mut Terminal) {
        self.text.end_repeats(terminal);
    }
}

/// Decodes text, and repeats its last character.
#[derive(Default)]
struct Text {
    decoder: Decoder,
    last: Option<char>,
    /// The copies of `last` that repeats have drawn, with nothing else between them.
    repeated: usize,
    /// The copies past [`LONGEST_RUN`] that are still to draw, less whole rows.
    owed: usize,
}

impl Text {
    fn decode(&mut self, mut bytes: &[u8], terminal: &mut Terminal) {
        while let [first, rest @ ..] = bytes {
            if self.decoder.is_idle() {
                let ascii = match self.repeated {
                    0 => bytes.iter().take_while(|byte| matches!(byte, b' '..=b'~')).count(),
                    _ => 0,
                };
                if let text @ [.., last] = &bytes[..ascii] {
                    terminal.draw_narrow(text.iter().map(|&byte| byte.into()));
                    (self.last, bytes) = (Some((*last).into()), &bytes[ascii..]);
                    continue;
                }
                if let Some((c, len)) = utf8::decode(bytes) {
                    self.draw(c, terminal);
                    bytes = &bytes[len..];
                    continue;
                }
            }
            match self.decoder.push(*first) {
                Step::Char(c) => self.draw(c, terminal),
                Step::Interrupted => {
                    self.draw(char::REPLACEMENT_CHARACTER, terminal);
                    continue;
                }
                // A lower byte is an 8-bit control.
                Step::Invalid if *first >= 0xa0 => self.draw(char::REPLACEMENT_CHARACTER, terminal),
                Step::Invalid | Step::Pending => {}
            }
            bytes = rest;
        }
    }

    #[inline]
    fn end_character(&mut self, terminal: &mut Terminal) {
        if !self.decoder.is_idle() {
            self.decoder = Decoder::new();
            self.draw(char::REPLACEMENT_CHARACTER, terminal);
        }
    }

    fn draw(&mut self, c: char, terminal: &mut Terminal) {
        if self.repeated > 0 && self.last == Some(c) {
            self.repeat(1, terminal);
        } else if !c.is_control() {
            self.end_repeats(terminal);
            self.last = Some(c);
            terminal.draw(c);
        }
    }

    /// Whole rows fewer leave the same screen, once it is full.
    fn repeat(&mut self, count: usize, terminal: &mut Terminal) {
        let Some(c) = self.last else { return };
        let (cells, per_row) = (terminal.grid.size().cells(), terminal.copies_per_row(c));
        if self.repeated >= LONGEST_RUN {
            self.owed = (self.owed + count) % per_row;
        } else {
            let count = count.checked_sub(cells).map_or(count, |over| cells + over % per_row);
            self.repeated += count;
            terminal.draw_copies(c, count);
        }
    }

    #[inline]
    fn end_repeats(&mut self, terminal: &mut Terminal) {
        if let (Some(c), 1..) = (self.last, std::mem::take(&mut self.repeated)) {
            terminal.draw_copies(c, std::mem::take(&mut self.owed));
        }
    }
}

fn control(byte: u8, terminal: &mut Terminal) {
    match byte {
        0x08 => terminal.moving(|term| term.backspace()),
        b'\t' => terminal.tab(),
        b'\n' => terminal.line_feed(),
        0x0b | 0x0c => terminal.index(),
        b'\r' => terminal.carriage_return(),
        0x0e => terminal.grid.term.set_active_charset(CharsetIndex::G1),
        0x0f => terminal.grid.term.set_active_charset(CharsetIndex::G0),
        _ => {}
    }
}

fn escape(intermediate: u8, final_byte: u8, terminal: &mut Terminal) {
    match (intermediate, final_byte) {
        (0, b'7') => terminal.grid.term.save_cursor_position(),
        (0, b'8') => terminal.moving(|term| term.restore_cursor_position()),
        (0, b'D') => terminal.index(),
        (0, b'E') => {
            terminal.index();
            terminal.carriage_return();
        }
        (0, b'H') => terminal.setting_tabs(|term| term.set_horizontal_tabstop()),
        (0, b'M') => terminal.reverse_index(),
        (0, b'c') => terminal.reset(),
        (b'#', b'8') => terminal.fill_for_alignment(),
        (b'('..=b'+', b'0' | b'B') => {
            let charset = match final_byte {
                b'0' => StandardCharset::SpecialCharacterAndLineDrawing,
                _ => StandardCharset::Ascii,
            };
            let index = CHARSETS[usize::from(intermediate - b'(')];
            terminal.grid.term.configure_charset(index, charset);
        }
        _ => {}
    }
}

fn control_sequence(params: &Params, final_byte: u8, terminal: &mut Terminal) {
    let (first, second) = (params.get(0), usize::from(params.get(1)));
    let count = usize::from(first.max(1));
    match (params.marker, final_byte, first) {
        (0, b'A', _) => terminal.moving(|term| term.move_up(count)),
        (0, b'B' | b'e', _) => terminal.moving(|term| term.move_down(count)),
        (0, b'C' | b'a', _) => terminal.moving(|term| term.move_forward(count)),
        (0, b'D', _) => terminal.moving(|term| term.move_backward(count)),
        (0, b'E', _) => terminal.moving(|term| term.move_down_and_cr(count)),
        (0, b'F', _) => terminal.moving(|term| term.move_up_and_cr(count)),
        (0, b'G' | b'`', _) => terminal.moving(|term| term.goto_col(count - 1)),
        (0, b'd', _) => terminal.moving(|term| term.goto_line(count as i32 - 1)),
        (0, b'H' | b'f', _) => terminal.place_cursor(count as i32 - 1, second.max(1) - 1),
        (0, b'I', _) => terminal.forward_tabs(first.max(1)),
        (0, b'Z', _) => terminal.back_tabs(count),
        (0, b's', _) => terminal.grid.term.save_cursor_position(),
        (0, b'u', _) => terminal.moving(|term| term.restore_cursor_position()),
        (0, b'g', 0) => terminal.setting_tabs(|term| term.clear_tabs(TabulationClearMode::Current)),
        (0, b'g', 3) => terminal.setting_tabs(|term| term.clear_tabs(TabulationClearMode::All)),

        (0, b'@', _) => terminal.insert_cells(count),
        (0, b'P', _) => terminal.delete_cells(count),
        (0, b'X', _) => terminal.erase_cells(count),
        (0, b'K', 0) => terminal.erase_right(),
        (0, b'K', 1) => terminal.erase_left(),
        (0, b'K', 2) => terminal.erase_row(),
        (0, b'J', 0) => terminal.erase_below(),
        (0, b'J', 1) => terminal.erase_above(),
        (0, b'J', 2) => terminal.erase_screen(),
        (0, b'J', 3) => terminal.erase_history(),

        (0, b'L', _) => terminal.insert_rows(count as i32),
        (0, b'M', _) => terminal.delete_rows(count as i32),
        (0, b'S', _) => terminal.scroll_up(count as i32),
        (0, b'T', _) => terminal.scroll_down(count as i32),
        (0, b'r', _) => terminal.set_region(count, (second > 0).then_some(second)),

        (0, b'h' | b'l', _) if params.iter().any(|mode| mode == 4) => {
            terminal.set_insert_mode(final_byte == b'h');
        }
        (b'?', b'h' | b'l', _) => {
            params.iter().for_each(|mode| terminal.set_private_mode(mode, final_byte == b'h'));
        }
        (0, b't', 22) => terminal.push_title(),
        (0, b't', 23) => terminal.pop_title(),
        _ => {}
    }
}
