//! What each operation does to the held line.

use ttysieve_scan::Csi;
use ttysieve_scan::decode::{Charsets, Extent, ModeAction, Op};

use super::Unwrapper;
use super::terminal::{Modes, Terminal};
use crate::Cause;
use crate::width::{TAB, next_tab_stop};

const INSERT_MODE: u16 = 4;

impl Terminal {
    pub(super) fn control(&mut self, byte: u8) {
        match byte {
            b'\n' if !self.strict_line_feed => self.new_line(),
            _ => self.apply(Op::of_control(byte)),
        }
    }

    pub(super) fn escape(&mut self, intermediate: u8, final_byte: u8) {
        self.apply(Op::of_escape(intermediate, final_byte));
    }

    #[inline(never)]
    pub(super) fn csi(&mut self, csi: Csi<'_>) {
        self.apply(Op::of_csi(csi));
    }

    /// Inlined, so that its `match` and the decoder's become one.
    #[inline(always)]
    pub(super) fn apply(&mut self, op: Op<'_>) {
        let (col, cols) = (self.held.cell_col(), self.held.cols);
        match op {
            Op::Backspace => self.move_left(1),
            Op::CarriageReturn => self.carriage_return(),
            Op::LineFeed | Op::Index => self.move_down(1),
            Op::NextLine => self.next_line(1),
            Op::ReverseIndex => self.move_up(1),
            Op::Up(count) => self.move_up(count.into()),
            Op::Down(count) => self.move_down(count.into()),
            Op::Left(count) => self.move_left(count.into()),
            Op::Right(count) => self.held.col = (col + usize::from(count)).min(cols - 1),
            Op::UpToStart(count) => {
                self.move_up(count.into());
                self.held.col = 0;
            }
            Op::DownToStart(count) => self.next_line(count.into()),
            Op::Row(row) => self.move_to(row.into(), col),
            Op::Column(to) => self.held.col = usize::from(to).min(cols - 1),
            Op::Place(row, col) => self.move_to(row.into(), col.into()),
            Op::Tab(count) => self.tab_forward(count.into()),
            Op::BackTab(count) => self.tab_back(count.into()),
            Op::TabStop(_) | Op::ClearTabStops => self.modes.moved_tab_stops = true,
            Op::SaveCursor | Op::SideMarginsOrSave(..) => self.save_cursor(),
            Op::RestoreCursor => self.restore_cursor(),
            Op::Repeat(count) => self.repeat(count.into()),
            Op::EraseInRow(extent, _) => self.erase_in_row(extent),
            Op::EraseInScreen(extent, _) => self.erase_in_screen(extent),
            Op::EraseCells(count) => self.held.erase(col..(col + usize::from(count)).min(cols)),
            Op::InsertCells(count) => self.held.insert(count.into()),
            Op::DeleteCells(count) => self.held.delete(count.into()),
            Op::InsertRows(_)
            | Op::DeleteRows(_)
            | Op::InsertColumns(_)
            | Op::DeleteColumns(_)
            | Op::ScrollUp(_)
            | Op::ScrollDown(_)
            | Op::ScrollLeft(_)
            | Op::ScrollRight(_)
            | Op::FillRectangle(_)
            | Op::EraseRectangle(_)
            | Op::Align => self.edit_screen(),
            Op::Designate(set, name) => {
                self.change_charsets(|sets| sets.names[usize::from(set)] = name)
            }
            Op::Shift(set) => self.change_charsets(|sets| sets.shift = set),
            Op::Margins(first, last) => self.set_scroll_region(first > 1 || last > 0),
            Op::AnsiModes(on, modes) if { modes }.any(|mode| mode == INSERT_MODE) => {
                self.modes.inserts = on;
            }
            Op::PrivateModes(ModeAction::Set(on), modes) => {
                modes.for_each(|mode| self.set_private_mode(mode, on));
            }
            Op::SoftReset => self.reset_softly(),
            Op::Reset => self.reset_terminal(),
            _ => {}
        }
    }

    #[inline(always)]
    fn set_private_mode(&mut self, mode: u16, on: bool) {
        match mode {
            // 132 columns, which clears the screen.
            3 => self.edit_screen(),
            // Origin mode, which sends the cursor home.
            6 if on => self.move_to(0, 0),
            7 => self.modes.no_autowrap = !on,
            47 | 1047 | 1049 if on != self.reliability.in_alternate_screen => {
                self.abandon(Cause::AlternateScreen);
                self.reliability.in_alternate_screen = on;
                self.reliability.clear_below(0);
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
            self.raise(Cause::TabStops);
        }
    }

    /// From a cursor that waits to wrap, erasing rightwards spares the last
    /// cell. Programs send that after every change of colour.
    #[inline(always)]
    fn erase_in_row(&mut self, extent: Extent) {
        if self.follows_padding {
            self.leave_padding();
        }
        let held = &mut self.held;
        match extent {
            Extent::After => held.erase(held.col..held.cols),
            Extent::Before => held.erase(0..held.cell_col() + 1),
            Extent::All => held.erase(0..held.cols),
        }
    }

    fn erase_in_screen(&mut self, extent: Extent) {
        match extent {
            Extent::After => {
                self.held.drop_below();
                self.erase_in_row(extent);
                self.reliability.clear_below(self.held.rows());
                self.saved = self.saved.filter(|&(row, _)| row < self.held.rows());
            }
            Extent::Before => {
                self.raise(Cause::ScreenEdit);
                self.erase_in_row(extent);
            }
            Extent::All => {
                self.abandon(Cause::ScreenEdit);
                self.reliability.clear_below(0);
            }
        }
    }

    fn change_charsets(&mut self, change: impl FnOnce(&mut Charsets)) {
        let Modes { charsets, may_draw_lines, .. } = &mut self.modes;
        change(charsets);
        *may_draw_lines = charsets.draws_lines() || charsets.names[0] == b'0';
    }

    fn save_cursor(&mut self) {
        self.saved = Some((self.held.row, self.held.col));
        self.modes.saved_charsets = self.modes.charsets;
    }

    fn restore_cursor(&mut self) {
        let saved = self.modes.saved_charsets;
        self.change_charsets(|sets| *sets = saved);
        if let Some(cursor) = self.saved {
            self.follows_padding = false;
            (self.held.row, self.held.col) = cursor;
        } else {
            self.abandon(Cause::AbsoluteMove);
            self.reliability.overlay(Unwrapper::MAX_SCREEN_ROWS);
            self.held.col = 0;
        }
    }

    /// Setting a region, even the whole screen, also sends the cursor home.
    fn set_scroll_region(&mut self, is_partial: bool) {
        self.abandon(Cause::ScrollRegion);
        self.reliability.in_scroll_region = is_partial;
        self.reliability.overlay(Unwrapper::MAX_SCREEN_ROWS);
        self.held.col = 0;
    }

    fn edit_screen(&mut self) {
        self.abandon(Cause::ScreenEdit);
        self.reliability.overlay(Unwrapper::MAX_SCREEN_ROWS);
    }

    /// Leaves the text and the cursor. The saved cursor goes home, which is not held.
    fn reset_softly(&mut self) {
        let Modes { moved_tab_stops, is_editing, .. } = self.modes;
        self.modes = Modes { moved_tab_stops, is_editing, ..Modes::default() };
        (self.saved, self.reliability.in_scroll_region) = (None, false);
    }

    fn reset_terminal(&mut self) {
        self.erase_in_screen(Extent::All);
        (self.reliability.in_alternate_screen, self.reliability.in_scroll_region) = (false, false);
        (self.modes, self.held.col) = (Modes::default(), 0);
    }
}
