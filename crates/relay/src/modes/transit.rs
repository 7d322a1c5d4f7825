//! The bytes that lead into a state and out of it.

use alloc::vec::Vec;

use super::cursor::Cursor;
use super::state::{Margins, SAVING_SCREEN, Screen, State};

impl State {
    pub(crate) fn enter(&self, out: &mut Vec<u8>) {
        let ([main, alternate], fresh) = (&self.screens, Cursor::default());
        // A screen that is not showing keeps its modes, and only a visit can set them.
        if self.alternate.is_none() && *alternate != Screen::default() {
            put!(out, "\x1b[?{SAVING_SCREEN}h");
            alternate.enter(&fresh, out).change(&fresh, out);
            put!(out, "\x1b[?{SAVING_SCREEN}l");
        }
        if self.cursor_shape != 0 {
            put!(out, "\x1b[{} q", self.cursor_shape);
        }
        if self.modify_other_keys != 0 {
            put!(out, "\x1b[>4;{}m", self.modify_other_keys);
        }
        if self.has_eight_bit_replies {
            put!(out, "\x1b G");
        }
        self.switches.enter(out);
        if self.has_application_keypad {
            put!(out, "\x1b=");
        }
        write_margins(self.margins, self.side_margins, out);

        let mut cursor = main.enter(&fresh, out);
        if let Some(number) = self.alternate {
            put!(out, "\x1b[?{number}h");
            cursor = alternate.enter(cursor, out);
        }
        cursor.change(&self.cursor, out);
    }

    pub(crate) fn leave(&self, out: &mut Vec<u8>) {
        let ([main, alternate], fresh) = (&self.screens, Cursor::default());
        let resets = [
            (self.may_be_in_link(), "\x1b]8;;\x1b\\"),
            (self.modify_other_keys != 0, "\x1b[>4m"),
            (self.has_eight_bit_replies, "\x1b F"),
            (self.has_application_keypad, "\x1b>"),
            (self.cursor_shape != 0, "\x1b[0 q"),
        ];
        for (_, reset) in resets.into_iter().filter(|&(is_needed, _)| is_needed) {
            put!(out, "{reset}");
        }
        // This ends side margins too.
        self.switches.leave(out);
        self.cursor.change(&fresh, out);

        if let Some(number) = self.alternate {
            alternate.keyboard.leave(out);
            put!(out, "\x1b[?{number}l");
            if number == SAVING_SCREEN {
                main.saved.change(&fresh, out);
            }
        } else if alternate.keyboard != Default::default() {
            put!(out, "\x1b[?{SAVING_SCREEN}h");
            alternate.keyboard.leave(out);
            put!(out, "\x1b[?{SAVING_SCREEN}l");
        }
        main.keyboard.leave(out);
        write_margins(self.margins.map(|_| (0, 0)), None, out);
    }

    /// Like `leave`, but also clears the screen and the saved cursors, as a replay expects.
    pub(crate) fn start_over(&self, out: &mut Vec<u8>) {
        self.leave(out);
        let [main, alternate] = self.screens.each_ref().map(|it| it.saved != Cursor::default());
        if alternate {
            put!(out, "\x1b[?{SAVING_SCREEN}h\x1b7\x1b[?{SAVING_SCREEN}l");
        }
        put!(out, "\x1b[H\x1b[2J{}", if main { "\x1b7" } else { "" });
    }
}

impl Screen {
    /// Returns the cursor's modes afterwards.
    fn enter<'a>(&'a self, cursor: &'a Cursor, out: &mut Vec<u8>) -> &'a Cursor {
        self.keyboard.enter(out);
        if self.saved == Cursor::default() {
            return cursor;
        }
        cursor.change(&self.saved, out);
        put!(out, "\x1b7");
        &self.saved
    }
}

/// Setting margins moves the cursor, so its place is saved and restored.
fn write_margins(rows: Margins, cols: Margins, out: &mut Vec<u8>) {
    for (margins, action) in [(rows, 'r'), (cols, 's')] {
        match margins {
            None => {}
            Some((0, 0)) => put!(out, "\x1b7\x1b[{action}\x1b8"),
            Some((first, 0)) => put!(out, "\x1b7\x1b[{first}{action}\x1b8"),
            Some((first, last)) => put!(out, "\x1b7\x1b[{first};{last}{action}\x1b8"),
        }
    }
}
