//! What a hub remembers of the output, to catch a viewer up.

use alloc::boxed::Box;
use alloc::vec::Vec;

use ttysieve_screen::{Emulator, Notice, State, Viewer};

use crate::{History, Size};

#[derive(Clone)]
pub(super) enum Past {
    Screen(Box<Emulator>),
    Replay(Box<History>),
}

impl Past {
    pub(super) fn screen(&self) -> Option<&Emulator> {
        if let Self::Screen(screen) = self { Some(screen) } else { None }
    }

    #[inline]
    pub(super) fn feed_until(&mut self, bytes: &mut &[u8]) -> Option<Notice> {
        match self {
            Self::Screen(screen) => screen.feed_until(bytes),
            Self::Replay(history) => history.feed_until(bytes),
        }
    }

    pub(super) fn sequence(&self) -> (&[u8], u64) {
        match self {
            Self::Screen(screen) => screen.sequence(),
            Self::Replay(history) => history.modes().sequence(),
        }
    }

    #[inline]
    pub(super) fn unfinished(&self) -> (&[u8], u64) {
        match self {
            Self::Screen(screen) => screen.unfinished(),
            Self::Replay(history) => history.modes().unfinished(),
        }
    }

    pub(super) fn modes(&self) -> &State {
        match self {
            Self::Screen(screen) => screen.modes(),
            Self::Replay(history) => history.modes(),
        }
    }

    pub(super) fn is_main_unused(&self) -> bool {
        self.screen().is_some_and(Emulator::is_main_unused)
    }

    pub(super) fn scrolled(&self) -> u64 {
        self.screen().map_or(0, Emulator::scrolled)
    }

    /// Appends what readies a terminal that is up to date for a later [`draw`](Self::draw).
    /// That is never nothing, so a viewer always has a byte to take before it is drawn.
    pub(super) fn way_out(&self, out: &mut Vec<u8>) {
        match self {
            Self::Screen(screen) => {
                screen.modes().leave(out);
                // With its cursor at the top, a terminal that is resized before the picture
                // moves no row into its scrollback, or out of it.
                out.extend_from_slice(if self.is_main_unused() {
                    b"\x1b[m"
                } else {
                    b"\x1b[m\x1b[H"
                });
            }
            Self::Replay(history) => history.modes().start_over(out),
        }
    }

    pub(super) fn draw(&self, order: Order, out: &mut Vec<u8>) {
        match self {
            Self::Screen(screen) => {
                let size = order.size.map(Size::on_screen);
                if order.keeps_main {
                    screen.draw_alternate(size, out);
                } else {
                    screen.draw_for(Viewer { size, since: order.since }, out);
                }
                out.extend_from_slice(if order.ends_update { b"\x1b[?2026l" } else { b"" });
                if order.with_unfinished {
                    screen.draw_unfinished(out);
                }
            }
            Self::Replay(history) => history.draw(order.with_unfinished, out),
        }
    }
}

/// What a picture is drawn for.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) struct Order {
    /// How much output there has been.
    pub(super) end: u64,
    /// The terminal's size, if that is known.
    pub(super) size: Option<Size>,
    /// How many rows had scrolled off when it got its last byte, if it has had any.
    pub(super) since: Option<u64>,
    /// Whether the terminal's main screen holds only the person's own text, and may keep it.
    pub(super) keeps_main: bool,
    /// Whether to end a synchronized update that the program has left open.
    pub(super) ends_update: bool,
    pub(super) with_unfinished: bool,
}
