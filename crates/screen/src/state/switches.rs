//! The modes that `CSI h` and `CSI l` turn on and off.
//!
//! They are kept as a short list of the changes that still matter, in order. To
//! repeat the list then has the same effect on any terminal, however it lets one
//! mouse mode displace another, and even for a mode that is unknown here.

use alloc::vec::Vec;

use arrayvec::ArrayVec;

use self::Mode::{Ansi, Private};

/// Past this, the oldest change to an unknown mode is forgotten.
const MAX_CHANGES: usize = 64;
const MAX_SAVED: usize = 16;

/// The modes in a [`Group`].
const MOUSE_MODES: [u16; 9] = [9, 1000, 1001, 1002, 1003, 1005, 1006, 1015, 1016];

/// What kitty saves and restores when the sequence names no mode, besides the mouse's.
const USUAL_MODES: [Mode; 11] = [
    Ansi(4),
    Ansi(20),
    Private(1),
    Private(5),
    Private(7),
    Private(8),
    Private(25),
    Private(1004),
    Private(2004),
    Private(2031),
    Private(2048),
];

/// The modes that are saved or restored by this number, or by a sequence with none. xterm takes a
/// mouse mode to mean its whole group.
pub(super) fn saved_together(number: Option<u16>) -> impl Iterator<Item = Mode> + Clone {
    let named = number.map(Private);
    let mouse = MOUSE_MODES.map(Private).into_iter();
    (USUAL_MODES.into_iter().filter(move |_| named.is_none()))
        .chain(named.filter(|mode| mode.group().is_none()))
        .chain(mouse.filter(move |mode| named.is_none_or(|named| named.group() == mode.group())))
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Mode {
    Ansi(u16),
    Private(u16),
}

/// Modes of which a terminal uses one at a time.
#[derive(Clone, Copy, Eq, PartialEq)]
enum Group {
    MouseEvents,
    MouseEncoding,
}

impl Mode {
    fn group(self) -> Option<Group> {
        match self {
            Private(9 | 1000..=1003) => Some(Group::MouseEvents),
            Private(1005 | 1006 | 1015 | 1016) => Some(Group::MouseEncoding),
            _ => None,
        }
    }

    /// How every terminal that has this mode starts.
    fn at_first(self) -> Option<bool> {
        match self {
            Ansi(12) | Private(7 | 8 | 25 | 1046 | 1070) => Some(true),
            Ansi(2 | 4 | 20)
            | Private(1 | 4..=6 | 45 | 47 | 66 | 69 | 1004 | 1045 | 1047 | 1049) => Some(false),
            Private(2004 | 2026 | 2031 | 2048 | 9001) => Some(false),
            _ => self.group().map(|_| false),
        }
    }

    /// Settings that a terminal may well start with: xterm's for the Meta key and the bell, and
    /// Ghostty's for the wheel and for clusters.
    fn is_preference(self) -> bool {
        matches!(self, Private(1007 | 1034..=1036 | 1039 | 1042 | 1043 | 2027))
    }

    fn write(self, action: char, out: &mut Vec<u8>) {
        match self {
            Ansi(number) => put!(out, "\x1b[{number}{action}"),
            Private(number) => put!(out, "\x1b[?{number}{action}"),
        }
    }
}

fn action(is_on: bool) -> char {
    if is_on { 'h' } else { 'l' }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Switches {
    changes: ArrayVec<(Mode, bool), MAX_CHANGES>,
    /// What XTSAVE stored, where that is not how the mode starts.
    saved: ArrayVec<(Mode, bool), MAX_SAVED>,
    /// Some were saved by a sequence that named no mode.
    pub(super) has_saved_usual: bool,
}

impl Switches {
    pub(super) fn get(&self, mode: Mode) -> Option<bool> {
        let group = mode.group();
        let mut newest_first = self.changes.iter().rev();
        let last = newest_first.find(|&&(other, is_on)| {
            other == mode
                || group.is_some()
                    && other.group() == group
                    && (is_on || group == Some(Group::MouseEvents))
        });
        last.map(|&(other, is_on)| other == mode && is_on).or(mode.at_first())
    }

    pub(super) fn set(&mut self, mode: Mode, is_on: bool) {
        let group = mode.group();
        // Setting a mouse mode displaces others, and resetting it does not undo that.
        let keeps_set = group.is_some() && !is_on;
        self.changes.retain(|&mut (other, was_on)| other != mode || was_on && keeps_set);
        if group.is_none() && mode.at_first() == Some(is_on) {
            return;
        }
        if self.changes.is_full() {
            let unknown = self.changes.iter().position(|(other, _)| other.at_first().is_none());
            self.changes.remove(unknown.unwrap_or(0));
        }
        self.changes.push((mode, is_on));
        // A mouse mode that was reset matters until one is set, or none is left.
        let is_member = |other: Mode| group.is_some() && other.group() == group;
        if group.is_some()
            && (is_on || !self.latest().any(|(other, is_on)| is_on && is_member(other)))
        {
            while let Some(&(reset, _)) = self.changes.iter().find(|it| !it.1 && is_member(it.0)) {
                self.forget(reset);
            }
        }
    }

    pub(super) fn forget(&mut self, mode: Mode) {
        self.changes.retain(|&mut (other, _)| other != mode);
    }

    pub(super) fn save(&mut self, mode: Mode, value: Option<bool>) {
        self.saved.retain(|&mut (other, _)| other != mode);
        if let Some(is_on) = value.filter(|&is_on| mode.at_first() != Some(is_on)) {
            // With no room, the mode is later restored to how it starts.
            let _ = self.saved.try_push((mode, is_on));
            self.saved.sort_unstable();
        }
    }

    pub(super) fn saved(&self, mode: Mode) -> bool {
        let saved = self.saved.iter().find(|&&(other, _)| other == mode);
        saved.map(|&(_, is_on)| is_on).or(mode.at_first()).unwrap_or(false)
    }

    /// The last change to each mode.
    fn latest(&self) -> impl Iterator<Item = (Mode, bool)> {
        let is_last = |&(at, &(mode, _)): &(usize, &(Mode, bool))| {
            self.changes[at + 1..].iter().all(|&(other, _)| other != mode)
        };
        self.changes.iter().enumerate().filter(is_last).map(|(_, &change)| change)
    }

    /// Gives a fresh terminal the saved values, and leaves its modes as they were.
    pub(super) fn enter_saved(&self, out: &mut Vec<u8>) {
        self.saved.iter().for_each(|&(mode, is_on)| mode.write(action(is_on), out));
        if self.has_saved_usual {
            put!(out, "\x1b[?s");
        }
        for &(mode, _) in self.saved.iter().filter(|(mode, _)| matches!(mode, Private(_))) {
            mode.write('s', out);
        }
        for &(mode, _) in &self.saved {
            mode.at_first().into_iter().for_each(|is_on| mode.write(action(is_on), out));
        }
    }

    pub(super) fn enter(&self, out: &mut Vec<u8>) {
        self.changes.iter().for_each(|&(mode, is_on)| mode.write(action(is_on), out));
    }

    /// An unknown mode is taken to start off, as programs themselves assume.
    pub(super) fn leave(&self, out: &mut Vec<u8>) {
        for (mode, is_on) in self.latest() {
            if is_on != mode.at_first().unwrap_or(false) && !mode.is_preference() {
                mode.write(action(!is_on), out);
            }
        }
    }
}
