//! What each sequence does to the modes.

use ttysieve_scan::{Csi, Params, Token};

use super::Mode::{self, Ansi, Private};
use super::cursor::{Cursor, SHIFT_IN, SHIFT_OUT};
use super::keyboard::Keyboard;
use super::switches::Switches;

/// The way to the alternate screen that also saves the cursor.
pub(super) const SAVING_SCREEN: u16 = 1049;
const BLINKING_CURSOR: Mode = Private(12);
const KEYPAD: Mode = Private(66);
const SIDE_MARGINS: Mode = Private(69);

/// The first and last row or column. A last one of 0 is the screen's own.
pub(super) type Margins = Option<(u16, u16)>;

#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    pub(super) switches: Switches,
    pub(super) cursor: Cursor,
    /// The main screen's, then the alternate screen's.
    pub(super) screens: [Screen; 2],
    /// The mode that showed the alternate screen.
    pub(super) alternate: Option<u16>,
    pub(super) margins: Margins,
    pub(super) side_margins: Margins,
    pub(super) cursor_shape: u16,
    pub(super) has_application_keypad: bool,
    pub(crate) has_eight_bit_replies: bool,
    pub(crate) modify_other_keys: u8,
    is_in_link: bool,
    link_scan: LinkScan,
}

#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub(super) struct Screen {
    pub(super) keyboard: Keyboard,
    pub(super) saved: Cursor,
}

/// How much of `OSC 8 ; options ; address` has come.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
enum LinkScan {
    #[default]
    Off,
    Opener,
    Number,
    Options,
    NoAddress,
    Address,
}

impl State {
    pub(crate) fn mode(&self, mode: Mode) -> Option<bool> {
        match mode {
            Private(6) => Some(self.cursor.has_origin),
            Private(47 | 1047 | SAVING_SCREEN) => Some(self.alternate.is_some()),
            KEYPAD if self.has_application_keypad => Some(true),
            _ => self.switches.get(mode),
        }
    }

    pub(crate) fn is_on(&self, private_mode: u16) -> bool {
        self.mode(Private(private_mode)) == Some(true)
    }

    pub(crate) fn keyboard_flags(&self) -> u8 {
        self.screens[usize::from(self.alternate.is_some())].keyboard.flags()
    }

    /// A terminal may act on a link that is cut short.
    pub(super) fn may_be_in_link(&self) -> bool {
        self.is_in_link || self.link_scan == LinkScan::Address
    }

    fn screen(&mut self) -> &mut Screen {
        &mut self.screens[usize::from(self.alternate.is_some())]
    }

    #[inline(always)]
    pub(super) fn apply(&mut self, token: Token<'_>) {
        match token {
            Token::Csi(csi) => match plain_switch(csi) {
                Some(mode) => self.switches.set(mode, csi.final_byte == b'h'),
                None => self.apply_csi(csi),
            },
            Token::Escape { intermediate, final_byte } => self.escape(intermediate, final_byte),
            Token::Control(SHIFT_IN) => self.cursor.shift = 0,
            Token::Control(SHIFT_OUT) => self.cursor.shift = 1,
            Token::StringStart(b']') => self.link_scan = LinkScan::Opener,
            Token::StringText(text) => self.scan_link(text),
            Token::StringEnd(_) => match core::mem::take(&mut self.link_scan) {
                LinkScan::NoAddress => self.is_in_link = false,
                LinkScan::Address => self.is_in_link = true,
                _ => {}
            },
            _ => {}
        }
    }

    fn scan_link(&mut self, text: &[u8]) {
        for &byte in text {
            self.link_scan = match (self.link_scan, byte) {
                (LinkScan::Off | LinkScan::Address, _) => return,
                (LinkScan::Opener, b'8') => LinkScan::Number,
                (LinkScan::Options, b';') => LinkScan::NoAddress,
                (LinkScan::Number, b';') | (LinkScan::Options, _) => LinkScan::Options,
                (LinkScan::NoAddress, _) => LinkScan::Address,
                _ => LinkScan::Off,
            };
        }
    }

    pub(super) fn escape(&mut self, intermediate: u8, final_byte: u8) {
        match (intermediate, final_byte) {
            (b'('..=b'+', _) => self.cursor.charsets[usize::from(intermediate - b'(')] = final_byte,
            (0, b'7') => self.save_cursor(),
            (0, b'8') => self.restore_cursor(),
            (0, b'=') => self.has_application_keypad = true,
            (0, b'>') => self.set(KEYPAD, false),
            (0, b'n' | b'o') => self.cursor.shift = 2 + final_byte - b'n',
            (0, b'c') => *self = Self::default(),
            (b' ', b'F' | b'G') => self.has_eight_bit_replies = final_byte == b'G',
            _ => {}
        }
    }

    pub(super) fn apply_csi(&mut self, csi: Csi<'_>) {
        let Some(params) = csi.parse() else { return };
        let (first, action) = (params.get(0), csi.final_byte);
        match (params.marker, params.intermediate, action) {
            (0, 0, b'm') => self.cursor.pen.apply(&params),
            (0, 0, b'h' | b'l') => params.iter().for_each(|n| self.set(Ansi(n), action == b'h')),
            (b'?', 0, b'h' | b'l') => {
                params.iter().for_each(|n| self.set(Private(n), action == b'h'));
            }
            (b'?', 0, b's') => params.iter().for_each(|n| self.switches.save(Private(n))),
            (b'?', 0, b'r') => {
                params.iter().map(Private).for_each(|n| self.set(n, self.switches.saved(n)));
            }
            (0, 0, b'r') => set_margins(&mut self.margins, &params),
            (0, 0, b's') if self.switches.get(SIDE_MARGINS) == Some(true) => {
                set_margins(&mut self.side_margins, &params);
            }
            (0, 0, b's') => self.save_cursor(),
            (0, 0, b'u') => self.restore_cursor(),
            (b'>', 0, b'u') => self.screen().keyboard.push(first),
            (b'<', 0, b'u') => self.screen().keyboard.pop(first.max(1)),
            (b'=', 0, b'u') => self.screen().keyboard.set(first, params.get(1)),
            (b'>', 0, b'm') if first == 4 => self.modify_other_keys = params.get(1).min(3) as u8,
            (b'>', 0, b'm') if csi.body == b">" => self.modify_other_keys = 0,
            (b'>', 0, b'n') if first == 4 => self.modify_other_keys = 0,
            (0, b' ', b'q') if first <= 6 => {
                self.cursor_shape = first;
                self.switches.forget(BLINKING_CURSOR);
            }
            (0, b'!', b'p') => self.soft_reset(),
            _ => {}
        }
    }

    fn set(&mut self, mode: Mode, is_on: bool) {
        match mode {
            Private(6) => self.cursor.has_origin = is_on,
            Private(number @ (47 | 1047 | SAVING_SCREEN)) => self.switch_screen(number, is_on),
            Private(1048) if is_on => self.save_cursor(),
            Private(1048) => self.restore_cursor(),
            // A change of width clears the screen, so it must not be repeated.
            Private(3) => (self.margins, self.side_margins) = (None, None),
            // Nor must a change to another terminal's language.
            Private(0 | 2 | 38) | Ansi(0) => {}
            _ => {
                self.has_application_keypad &= mode != KEYPAD || is_on;
                self.side_margins.take_if(|_| mode == SIDE_MARGINS && !is_on);
                self.switches.set(mode, is_on);
            }
        }
    }

    fn switch_screen(&mut self, number: u16, is_on: bool) {
        if is_on == self.alternate.is_some() {
            self.alternate = self.alternate.map(|earlier| earlier.max(number));
            return;
        }
        self.alternate = None;
        match (number, is_on) {
            (SAVING_SCREEN, true) => self.save_cursor(),
            (SAVING_SCREEN, false) => self.restore_cursor(),
            _ => {}
        }
        self.alternate = is_on.then_some(number);
    }

    fn save_cursor(&mut self) {
        self.screen().saved = self.cursor;
    }

    fn restore_cursor(&mut self) {
        self.cursor = self.screen().saved;
    }

    fn soft_reset(&mut self) {
        for mode in [Ansi(2), Ansi(4), Private(1), KEYPAD, SIDE_MARGINS] {
            self.set(mode, false);
        }
        for mode in [Private(7), Private(25)] {
            self.set(mode, true);
        }
        (self.cursor, self.margins) = Default::default();
        self.save_cursor();
    }
}

/// The mode, if this only sets or resets one that has no effect on any other.
/// Programs do so around each frame, to hide the cursor and hold the picture.
#[inline(always)]
pub(super) fn plain_switch(csi: Csi<'_>) -> Option<Mode> {
    let (b'h' | b'l', [b'?', digits @ ..]) = (csi.final_byte, csi.body) else { return None };
    let number = digits.iter().try_fold(0_u16, |number, digit| {
        number.checked_mul(10)?.checked_add(char::from(*digit).to_digit(10)? as u16)
    })?;
    matches!(number, 1 | 7..=25 | 1000..=1046 | 1050..).then_some(Private(number))
}

fn set_margins(margins: &mut Margins, params: &Params) {
    match (params.get(0).max(1), params.get(1)) {
        (1, 0) => *margins = None,
        (first, last) if last == 0 || first < last => *margins = Some((first, last)),
        _ => {}
    }
}
