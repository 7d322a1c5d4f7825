//! Writes the bytes that put another terminal into a screen's state.
//!
//! They use only what xterm, xterm.js and tmux all obey. Cells come first, in plain modes, since
//! margins, origin mode, insert mode and character sets would each spoil them.

mod painter;
mod rows;
mod unfinished;

use alloc::vec::Vec;

use self::painter::Painter;
pub(crate) use self::unfinished::draw_unfinished;
use crate::Size;
use crate::grid::{Packer, Runs, Slot};
use crate::state::{CursorModes, SAVING_SCREEN};
use crate::terminal::{Place, Terminal};

/// Takes a terminal to the main screen. Each screen has its own keyboard stack.
const TO_MAIN: &str = "\x1b[<99u\x1b[?1049l";

/// Takes a terminal out of the modes that programs commonly set.
const START: &str = "\x1b[<99u\x1b[>4m\x1b[0m\x1b[4l\x1b[20l\x1b>\x1b(B\x1b)B\x0f\
    \x1b[?1;5;6;9;45;69;1000;1002;1003l\x1b[?1004;1005;1006;1015;1016;2004;2026;2031;2048l\
    \x1b[?7;25h\x1b[r\x1b]8;;\x1b\\\x1b[H";

/// The terminal that a picture is for. The default is one of unknown size that has seen nothing.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Viewer {
    /// Its size, if that is known. If it is not the screen's, each row is drawn in its place, and
    /// clipped if need be.
    pub size: Option<Size>,
    /// What [`scrolled`](crate::Emulator::scrolled) was when it got its last byte, if it has had
    /// any. It is then sent only the rows of history that it missed. The picture pushes titles
    /// again, so first send it what [`leave`](crate::Emulator::leave) gave at that byte.
    pub since: Option<u64>,
}

pub(crate) fn draw(terminal: &Terminal, viewer: Viewer, history_len: usize, out: &mut Vec<u8>) {
    let state = &terminal.state;
    put!(out, "{TO_MAIN}{START}");
    // A screen that is not showing keeps its modes, and only a visit can set them.
    let has_hidden_modes =
        state.screens[1] != Default::default() || terminal.saved[1] != Place::default();
    if state.alternate.is_none() && has_hidden_modes {
        put!(out, "\x1b[?{SAVING_SCREEN}h");
        draw_saved(terminal, 1, out);
        put!(out, "\x1b[?{SAVING_SCREEN}l");
    }
    state.enter_stored(out);
    let mut painter = Painter::new(terminal, viewer.size, out);
    let missed = match viewer.since {
        // Terminals that keep a cleared screen in their scrollback keep the person's own.
        None => {
            put!(painter.out, "\x1b[H\x1b[2J");
            usize::MAX
        }
        // This way, none does.
        Some(since) => {
            put!(painter.out, "\x1b[1;2H\x1b[J\x1b[H\x1b[2K");
            usize::try_from(terminal.scrolled.saturating_sub(since)).unwrap_or(usize::MAX)
        }
    };
    painter.main(missed.min(history_len));
    draw_tab_stops(terminal, painter.out);
    draw_saved(terminal, 0, painter.out);
    if let Some(number) = state.alternate {
        draw_switch(terminal, number, painter.out);
        painter.viewport(terminal.shown());
        draw_saved(terminal, 1, painter.out);
    }
    draw_last(terminal, &mut painter);
}

/// Whether a picture of the alternate screen says all.
pub(crate) fn is_main_unused(terminal: &Terminal) -> bool {
    let (state, mut packer, mut stored) = (&terminal.state, Packer::default(), Vec::new());
    // Setting what is put by may change screens.
    state.enter_stored(&mut stored);
    let is_blank = |row| terminal.main().runs(row, &mut packer).next().is_none();
    state.alternate == Some(SAVING_SCREEN)
        && (terminal.history.len(), terminal.saved[0]) == (0, Place::default())
        && state.screens[0] == Default::default()
        && (0..terminal.rows() as i64).all(is_blank)
        && stored.is_empty()
}

pub(crate) fn draw_alternate(terminal: &Terminal, size: Option<Size>, out: &mut Vec<u8>) {
    put!(out, "\x1b[?{SAVING_SCREEN}h{START}\x1b[2J");
    let mut painter = Painter::new(terminal, size, out);
    painter.viewport(terminal.shown());
    draw_tab_stops(terminal, painter.out);
    draw_saved(terminal, 1, painter.out);
    draw_last(terminal, &mut painter);
}

/// Draws what is the same for both screens, and would be in the way of their rows.
fn draw_last(terminal: &Terminal, painter: &mut Painter<'_>) {
    terminal.state.window.draw(painter.out);
    draw_margins(terminal, painter.out);
    draw_cursor(terminal, painter);
}

fn draw_tab_stops(terminal: &Terminal, out: &mut Vec<u8>) {
    let Some(stops) = &terminal.tab_stops else { return };
    put!(out, "\x1b[3g");
    for (col, _) in (1..).zip(stops).filter(|&(_, &is_stop)| is_stop) {
        put!(out, "\x1b[{col}G\x1bH");
    }
}

/// Draws a screen's keyboard flags and saved cursor, while there are no margins.
fn draw_saved(terminal: &Terminal, screen: usize, out: &mut Vec<u8>) {
    let (modes, fresh) = (&terminal.state.screens[screen], CursorModes::default());
    modes.keyboard.enter(out);
    fresh.change(&modes.saved, out);
    move_to(terminal.saved[screen], (0, 0), out);
    put!(out, "\x1b7");
    modes.saved.change(&fresh, out);
}

/// Goes to the alternate screen, and clears it.
fn draw_switch(terminal: &Terminal, number: u16, out: &mut Vec<u8>) {
    if number == SAVING_SCREEN {
        // This saves the cursor again, and tmux does so in a place of its own.
        put!(out, "\x1b8\x1b[?{number}h");
        terminal.state.screens[0].saved.change(&CursorModes::default(), out);
    } else {
        put!(out, "\x1b[?{number}h");
    }
    put!(out, "\x1b[2J");
}

/// This comes after the change of screens, since xterm.js keeps margins for each.
fn draw_margins(terminal: &Terminal, out: &mut Vec<u8>) {
    let state = &terminal.state;
    for (margins, before, action) in
        [(state.margins, "", 'r'), (state.side_margins, "\x1b[?69h", 's')]
    {
        match margins {
            None => {}
            Some((first, 0)) => put!(out, "{before}\x1b[{first}{action}"),
            Some((first, last)) => put!(out, "{before}\x1b[{first};{last}{action}"),
        }
    }
    if state.cursor.has_origin {
        put!(out, "\x1b[?6h");
    }
}

/// Places the cursor and sets the remaining modes.
///
/// Some of a terminal's state comes only from printing: that the next character wraps, joins the
/// last one or repeats it. The character before the cursor is then printed again.
fn draw_cursor(terminal: &Terminal, painter: &mut Painter<'_>) {
    let (state, cursor, origin) = (&terminal.state, terminal.cursor, terminal.origin());
    let is_in_view = painter.size.is_none_or(|size| cursor.row < size.rows().into());
    let fits = painter.has_same_width() && is_in_view;
    let printed_to = terminal.padding_end.or(Some(cursor).filter(|cursor| cursor.waits_to_wrap));
    let mut packer = Packer::default();
    match printed_to.filter(|_| fits).and_then(|end| cell_before(terminal, end, &mut packer)) {
        Some((place, runs)) => {
            move_to(place, origin, painter.out);
            runs.for_each(|run| painter.run(run));
            painter.out.extend(terminal.padding_end.map(|_| b'\r'));
        }
        None => move_to(cursor, origin, painter.out),
    }
    let link = terminal.tables.links.get(terminal.marks.link());
    painter.set_brush(Slot::default().with_zone(terminal.marks.zone()), link);
    // This changes no style, but a repeat that follows no longer takes that character.
    put!(painter.out, "\x1b[m");
    state.enter_switches(painter.out);
    let plain = CursorModes { has_origin: state.cursor.has_origin, ..CursorModes::default() };
    plain.change(&state.cursor, painter.out);

    let last = cell_before(terminal, cursor, &mut packer);
    if let Some((place, runs)) = last.filter(|_| fits && terminal.has_just_printed) {
        move_to(place, origin, painter.out);
        for run in runs {
            // In insert mode, printing puts back what this takes out.
            if state.ansi_mode(4) == Some(true) {
                put!(painter.out, "\x1b[{}P", run.width(terminal.rule));
            }
            painter.out.extend_from_slice(run.text.as_bytes());
        }
    }
}

fn cell_before<'a>(
    terminal: &Terminal,
    end: Place,
    packer: &'a mut Packer,
) -> Option<(Place, Runs<'a>)> {
    let span = terminal.span_before(end)?;
    let slots = [0, 1].map(|at| terminal.grid.row(end.row).get(span.start + at));
    packer.pack(&slots[..span.len()], Slot::BLANK, terminal.cols(), &terminal.tables);
    Some((Place { col: span.start, ..end }, Runs::new(packer.bytes(), 0)))
}

fn move_to(place: Place, (top, left): (usize, usize), out: &mut Vec<u8>) {
    put!(out, "\x1b[{};{}H", place.row.saturating_sub(top) + 1, place.col.saturating_sub(left) + 1);
}
