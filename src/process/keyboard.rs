//! Our terminal, in raw mode while a command on a PTY has the use of it.

use std::os::fd::BorrowedFd;

use rustix::stdio::{stdin, stdout};
use rustix::termios::{LocalModes, OptionalActions, Termios, isatty, tcgetattr, tcsetattr};

use super::child::{Pty, Wiring};
use super::job;

/// Dropping it restores the terminal.
#[derive(Debug)]
pub(super) struct Keyboard {
    terminal: BorrowedFd<'static>,
    /// The modes to restore, while the terminal is raw.
    saved: Option<Termios>,
    /// With our input redirected the terminal may be someone else's. It is left
    /// alone until the command changes the PTY's modes from these, as a pager or
    /// a password prompt does.
    unwanted_at: Option<LocalModes>,
}

impl Keyboard {
    /// The terminal whose keys go to the command, if there is one.
    pub(super) fn find(wiring: Wiring) -> Option<Self> {
        let (terminal, unwanted_at) = match wiring {
            Wiring::Pty | Wiring::PtyForTerminals if isatty(stdin()) => (stdin(), None),
            Wiring::PtyForTerminals => (stdout(), Some(typing_modes(&tcgetattr(stdout()).ok()?))),
            _ => return None,
        };
        Some(Self { terminal, saved: None, unwanted_at })
    }

    pub(super) fn terminal(&self) -> BorrowedFd<'static> {
        self.terminal
    }

    pub(super) fn is_taken(&self) -> bool {
        self.saved.is_some()
    }

    /// Makes the terminal raw, unless it is unwanted or we are in the background.
    pub(super) fn try_take(&mut self, pty: &Pty) {
        if self.is_taken() || !job::may_use(self.terminal) {
            return;
        }
        if let Some(modes) = self.unwanted_at
            && tcgetattr(&pty.master).is_ok_and(|now| typing_modes(&now) == modes)
        {
            return;
        }
        self.unwanted_at = None;
        self.saved = tcgetattr(self.terminal).ok();
        self.reassert();
    }

    /// Sets raw mode again: a shell changes the modes while we are stopped.
    pub(super) fn reassert(&mut self) {
        if !job::may_use(self.terminal) {
            self.saved = None;
        }
        if let Some(mut raw) = self.saved.clone() {
            raw.make_raw();
            self.set(&raw);
        }
    }

    pub(super) fn restore(&mut self) {
        if let Some(saved) = self.saved.take().filter(|_| job::may_use(self.terminal)) {
            self.set(&saved);
        }
    }

    /// At once, since a stuck viewer would never drain. It fails only on a
    /// terminal that has hung up.
    fn set(&self, modes: &Termios) {
        let _ = tcsetattr(self.terminal, OptionalActions::Now, modes);
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        self.restore();
    }
}

fn typing_modes(modes: &Termios) -> LocalModes {
    modes.local_modes & (LocalModes::ICANON | LocalModes::ECHO)
}
