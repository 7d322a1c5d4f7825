//! The bytes that lead into a state and out of it.

use alloc::vec::Vec;

use ttysieve_scan::decode::Pen;

use super::{CursorModes, Margins, SAVING_SCREEN, ScreenModes, State, change_pen};

impl State {
    /// Appends the bytes that put a fresh terminal into these modes. They leave its title, colours
    /// and the like alone.
    pub fn enter(&self, out: &mut Vec<u8>) {
        let ([main, alternate], fresh) = (&self.screens, CursorModes::default());
        // A screen that is not showing keeps its modes, and only a visit can set them.
        if self.alternate.is_none() && *alternate != ScreenModes::default() {
            put!(out, "\x1b[?{SAVING_SCREEN}h");
            alternate.enter(&fresh, out).change(&fresh, out);
            put!(out, "\x1b[?{SAVING_SCREEN}l");
        }
        self.enter_stored(out);
        self.enter_switches(out);
        write_margins(self.margins, self.side_margins, out);

        let mut cursor = main.enter(&fresh, out);
        if let Some(number) = self.alternate {
            put!(out, "\x1b[?{number}h");
            cursor = alternate.enter(cursor, out);
            // xterm.js keeps margins for each screen. Saving them here would lose a saved cursor.
            if alternate.saved == fresh && *cursor == fresh {
                write_margins(self.margins, None, out);
            }
        }
        cursor.change(&self.cursor, out);
    }

    /// Sets what is only put by for later. This may move the cursor.
    pub(crate) fn enter_stored(&self, out: &mut Vec<u8>) {
        self.switches.enter_saved(out);
        for &pen in &self.pushed_pens {
            change_pen(Pen::default(), pen, out);
            put!(out, "\x1b[#{{\x1b[0m");
        }
    }

    /// Sets the modes that do not move the cursor and are not saved with it.
    pub(crate) fn enter_switches(&self, out: &mut Vec<u8>) {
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
    }

    /// Appends the bytes that take a terminal out of these modes, and undo the colours, progress,
    /// status, pointer and pushed titles. After a program that has tidied up, there are none.
    pub fn leave(&self, out: &mut Vec<u8>) {
        let ([main, alternate], fresh) = (&self.screens, CursorModes::default());
        self.window.leave(out);
        let resets = [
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

    /// Like [`leave`](Self::leave), but also clears the screen and the saved cursors, as a replay
    /// of earlier output expects.
    pub fn start_over(&self, out: &mut Vec<u8>) {
        self.leave(out);
        let [main, alternate] =
            self.screens.each_ref().map(|it| it.saved != CursorModes::default());
        if alternate {
            put!(out, "\x1b[?{SAVING_SCREEN}h\x1b7\x1b[?{SAVING_SCREEN}l");
        }
        put!(out, "\x1b[H\x1b[2J{}", if main { "\x1b7" } else { "" });
    }
}

impl ScreenModes {
    /// Returns the cursor's modes afterwards.
    fn enter<'a>(&'a self, cursor: &'a CursorModes, out: &mut Vec<u8>) -> &'a CursorModes {
        self.keyboard.enter(out);
        if self.saved == CursorModes::default() {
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
