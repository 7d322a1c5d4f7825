//! What each control character and escape sequence does.

use ttysieve_scan::{Csi, Params};

use super::Unwrapper;
use super::terminal::{Modes, Terminal};
use crate::Cause;
use crate::width::{TAB, next_tab_stop};

pub(super) const BS: u8 = 0x08;
const VT: u8 = 0x0b;
const FF: u8 = 0x0c;
const SO: u8 = 0x0e;
const SI: u8 = 0x0f;

impl Terminal {
    pub(super) fn control(&mut self, byte: u8) {
        match byte {
            BS => self.move_left(1),
            b'\t' => self.tab_forward(1),
            b'\n' if !self.strict_line_feed => self.new_line(),
            b'\n' | VT | FF => self.move_down(1),
            b'\r' => self.carriage_return(),
            SO | SI => self.modes.charsets.shifted = byte == SO,
            _ => {}
        }
    }

    pub(super) fn escape(&mut self, intermediate: u8, last: u8) {
        match (intermediate, last) {
            (0, b'7') => self.save_cursor(),
            (0, b'8') => self.restore_cursor(),
            (0, b'D') => self.move_down(1),
            (0, b'E') => self.next_line(1),
            (0, b'H') => self.modes.moved_tab_stops = true,
            (0, b'M') => self.move_up(1),
            (0, b'c') => self.reset_terminal(),
            (b'#', b'8') => self.edit_screen(),
            (b'(' | b')', b'0' | b'B') => {
                self.modes.charsets.draws_lines[usize::from(intermediate == b')')] = last == b'0';
            }
            _ => {}
        }
    }

    #[inline(always)]
    pub(super) fn csi(&mut self, csi: Csi<'_>) {
        match (csi.final_byte, csi.marker()) {
            (b'h' | b'l', _) => self.set_modes(csi),
            (last, 0) => self.plain_csi(csi.body, last),
            _ => {}
        }
    }

    fn set_modes(&mut self, csi: Csi<'_>) {
        let Some(params @ Params { intermediate: 0, .. }) = csi.parse() else { return };
        let on = csi.final_byte == b'h';
        for mode in params.iter() {
            match (params.marker, mode) {
                (0, 4) => self.modes.inserts = on,
                (b'?', _) => self.set_private_mode(mode, on),
                _ => {}
            }
        }
    }

    fn plain_csi(&mut self, body: &[u8], last: u8) {
        let Some([first, second]) = first_two(body) else { return };
        let (count, col, cols) = (first.max(1), self.held.cell_col(), self.held.cols);
        match last {
            b'@' => self.held.insert(count),
            b'A' => self.move_up(count),
            b'B' | b'e' => self.move_down(count),
            b'C' | b'a' => self.held.col = (col + count).min(cols - 1),
            b'D' => self.move_left(count),
            b'E' => self.next_line(count),
            b'F' => {
                self.move_up(count);
                self.held.col = 0;
            }
            b'G' | b'`' => self.held.col = count.min(cols) - 1,
            b'H' | b'f' => self.move_to(count, second.saturating_sub(1)),
            b'I' => self.tab_forward(count),
            b'J' => self.erase_in_screen(first),
            b'K' => self.erase_in_row(first),
            b'L' | b'M' | b'S' | b'T' => self.edit_screen(),
            b'P' => self.held.delete(count),
            b'X' => self.held.erase(col..(col + count).min(cols)),
            b'Z' => self.tab_back(count),
            b'b' => self.repeat(count),
            b'd' => self.move_to(count, col),
            b'g' => self.modes.moved_tab_stops = true,
            b'r' => self.set_scroll_region(count > 1 || second > 0),
            b's' => self.save_cursor(),
            b'u' => self.restore_cursor(),
            _ => {}
        }
    }

    fn set_private_mode(&mut self, mode: u16, on: bool) {
        match mode {
            // 132 columns, which clears the screen.
            3 => self.edit_screen(),
            // Origin mode, which sends the cursor home.
            6 if on => self.move_to(1, 0),
            7 => self.modes.no_autowrap = !on,
            47 | 1047 | 1049 if on != self.doubt.in_alternate_screen => {
                self.abandon(Cause::AlternateScreen);
                self.doubt.in_alternate_screen = on;
                self.doubt.clear_below(0);
                self.held.col = 0;
            }
            2004 => {
                self.modes.is_editing = on;
                if !on {
                    self.leave_editor();
                }
            }
            _ => {}
        }
    }

    fn next_line(&mut self, count: usize) {
        self.move_down(count);
        self.held.col = 0;
    }

    fn move_left(&mut self, count: usize) {
        self.held.col = self.held.cell_col().saturating_sub(count);
    }

    /// At the margin a tab does nothing, as in xterm and tmux.
    fn tab_forward(&mut self, count: usize) {
        self.check_tab_stops();
        let (col, cols) = (self.held.col, self.held.cols);
        self.held.col = next_tab_stop(col + (count - 1) * TAB, cols).max(col);
    }

    fn tab_back(&mut self, count: usize) {
        self.check_tab_stops();
        self.held.col = self.held.cell_col().div_ceil(TAB).saturating_sub(count) * TAB;
    }

    fn check_tab_stops(&mut self) {
        if self.modes.moved_tab_stops {
            self.doubt.raise(Cause::TabStops);
        }
    }

    /// From a cursor that waits to wrap, erasing rightwards spares the last
    /// cell. Programs send that after every change of colour.
    fn erase_in_row(&mut self, part: usize) {
        if self.follows_padding {
            self.leave_padding();
        }
        let held = &mut self.held;
        match part {
            0 => held.erase(held.col..held.cols),
            1 => held.erase(0..held.cell_col() + 1),
            2 => held.erase(0..held.cols),
            _ => {}
        }
    }

    fn erase_in_screen(&mut self, part: usize) {
        match part {
            0 => {
                self.held.drop_below();
                self.erase_in_row(0);
                self.doubt.clear_below(self.held.rows());
                self.saved = self.saved.filter(|&(row, _)| row < self.held.rows());
            }
            1 => {
                self.doubt.raise(Cause::ScreenEdit);
                self.erase_in_row(1);
            }
            2 => {
                self.abandon(Cause::ScreenEdit);
                self.doubt.clear_below(0);
            }
            _ => {}
        }
    }

    fn save_cursor(&mut self) {
        self.saved = Some((self.held.row, self.held.col));
        self.modes.saved_charsets = self.modes.charsets.draws_lines;
    }

    fn restore_cursor(&mut self) {
        self.modes.charsets.draws_lines = self.modes.saved_charsets;
        if let Some(cursor) = self.saved {
            self.follows_padding = false;
            (self.held.row, self.held.col) = cursor;
        } else {
            self.abandon(Cause::AbsoluteMove);
            self.doubt.overlay(Unwrapper::MAX_SCREEN_ROWS);
            self.held.col = 0;
        }
    }

    /// Setting a region, even the whole screen, also sends the cursor home.
    fn set_scroll_region(&mut self, is_partial: bool) {
        self.abandon(Cause::ScrollRegion);
        self.doubt.in_scroll_region = is_partial;
        self.doubt.overlay(Unwrapper::MAX_SCREEN_ROWS);
        self.held.col = 0;
    }

    fn edit_screen(&mut self) {
        self.abandon(Cause::ScreenEdit);
        self.doubt.overlay(Unwrapper::MAX_SCREEN_ROWS);
    }

    fn reset_terminal(&mut self) {
        self.erase_in_screen(2);
        (self.doubt.in_alternate_screen, self.doubt.in_scroll_region) = (false, false);
        (self.modes, self.held.col) = (Modes::default(), 0);
    }
}

/// The first two parameters, unless the sequence is one to ignore.
#[inline(always)]
fn first_two(body: &[u8]) -> Option<[usize; 2]> {
    // A move has a few digits and perhaps a semicolon, which need no more than this.
    let number = |bytes: &[u8]| match *bytes {
        [a @ b'0'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9', ..] => {
            (100 * digit(a) + 10 * digit(b) + digit(c), 3)
        }
        [a @ b'0'..=b'9', b @ b'0'..=b'9', ..] => (10 * digit(a) + digit(b), 2),
        [a @ b'0'..=b'9', ..] => (digit(a), 1),
        _ => (0, 0),
    };
    let (first, len) = number(body);
    match &body[len..] {
        [] => return Some([first, 0]),
        [b';', rest @ ..] => match number(rest) {
            (second, len) if len == rest.len() => return Some([first, second]),
            _ => {}
        },
        _ => {}
    }
    let params = Csi { body, final_byte: 0 }.parse().filter(|params| params.intermediate == 0)?;
    Some([0, 1].map(|index| params.get(index).into()))
}

fn digit(byte: u8) -> usize {
    usize::from(byte - b'0')
}
