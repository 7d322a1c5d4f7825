//! Our terminal's input, for a command on a PTY.
//!
//! While the command keeps the modes that it started with, ours are left alone.
//! Our terminal then edits lines and turns keys into signals for our whole job, and
//! a line stays in it, for the shell, unless the command waits for one. While the
//! command has other modes, our terminal is raw and the PTY does that work.

use std::os::fd::BorrowedFd;
use std::time::Duration;

use nix::sys::termios::SpecialCharacterIndices::{VINTR, VQUIT};
use nix::sys::termios::{LocalFlags, Termios, tcgetattr};
use rustix::io::ioctl_fionread;
use rustix::process::Signal;
use rustix::stdio::{stdin, stdout};
use rustix::termios::isatty;

use super::child::{Child, Wiring};
use super::feed::Feed;
use super::pty::{self, ModeChanges, Pty};
use super::{job, procfs};

/// The least and the most time between two offers of a line that nobody waits for.
const OFFER_GAPS: (Duration, Duration) = (Duration::from_millis(1), Duration::from_millis(200));

/// What we do with the terminal's input.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
enum Passing {
    Nothing,
    AwaitedLines,
    EveryKey,
}

/// Dropping it restores the terminal.
#[derive(Debug)]
pub(super) struct Keyboard {
    pub(super) terminal: BorrowedFd<'static>,
    pub(super) mode_changes: ModeChanges,
    /// If it is not our controlling terminal, its keys are nothing to our job.
    pub(super) is_controlling: bool,
    /// When input last went to the command.
    pub(super) last_key: Option<Duration>,
    /// The signal of a key that reached only the command.
    pub(super) typed_signal: Option<Signal>,
    /// What to pass while the PTY has its first modes.
    at_rest: Passing,
    passing: Passing,
    /// The modes to restore, if it was we who made the terminal raw.
    saved: Option<Termios>,
    next_offer: Duration,
    offer_gap: Duration,
    /// How much input the terminal held at the last offer.
    offered_len: u64,
}

impl Keyboard {
    /// The terminal whose keys go to the command, if there is one.
    pub(super) fn find(wiring: Wiring, pty: &Pty) -> Option<Self> {
        let (terminal, if_blind) = match wiring {
            Wiring::Pty | Wiring::PtyForTerminals if isatty(stdin()) => {
                (stdin(), Passing::EveryKey)
            }
            // With our input redirected, the terminal may be someone else's.
            Wiring::PtyForTerminals => (stdout(), Passing::Nothing),
            _ => return None,
        };
        let is_controlling = nix::unistd::tcgetpgrp(terminal).is_ok();
        let can_wait = is_controlling && procfs::shows_waiting() && pty.can_enter();
        Some(Self {
            terminal,
            mode_changes: ModeChanges::of(pty),
            is_controlling,
            last_key: None,
            typed_signal: None,
            at_rest: if can_wait { Passing::AwaitedLines } else { if_blind },
            passing: Passing::Nothing,
            saved: None,
            next_offer: Duration::ZERO,
            offer_gap: OFFER_GAPS.0,
            offered_len: 0,
        })
    }

    /// Whether it is our turn at the terminal, and we use it.
    pub(super) fn is_in_use(&self) -> bool {
        self.passing != Passing::Nothing
    }

    /// Whether to read the terminal when it has input.
    pub(super) fn listens(&self, now: Duration) -> bool {
        self.passing == Passing::EveryKey || self.passes_lines() && now >= self.next_offer
    }

    /// When [`listens`](Self::listens) will change by itself.
    pub(super) fn deadline(&self, now: Duration) -> Option<Duration> {
        Some(self.next_offer).filter(|&at| at > now)
    }

    /// Gives our terminal the modes that the command needs it to have.
    pub(super) fn follow(&mut self, child: &Child, pty: &Pty) {
        if !job::may_use(self.terminal) {
            return self.restore();
        }
        let wants_keys = self.at_rest == Passing::EveryKey
            || pty.modes().is_some_and(|modes| modes != pty.first_modes)
            || child.inner_job().is_some();
        // Output that was written in other modes must reach a terminal that is raw.
        let is_needed = wants_keys && child.status.is_none()
            || (wants_keys || self.passing == Passing::EveryKey) && pty.has_output();
        if !is_needed {
            self.restore();
            self.passing = if child.status.is_none() { self.at_rest } else { Passing::Nothing };
            return;
        }
        self.passing = Passing::EveryKey;
        // Of several runs on one terminal, only one that finds it cooked will restore it.
        if let Some(modes) = tcgetattr(self.terminal).ok().filter(|now| *now != job::raw(now)) {
            job::set_modes(self.terminal, &job::raw(self.saved.get_or_insert(modes)));
        }
    }

    /// Puts the modes back, unless a shell has since taken the terminal and set its own.
    pub(super) fn restore(&mut self) {
        self.passing = Passing::Nothing;
        let is_raw = || tcgetattr(self.terminal).is_ok_and(|now| now == job::raw(&now));
        if let Some(saved) = self.saved.take().filter(|_| job::may_use(self.terminal) || is_raw()) {
            job::set_modes(self.terminal, &saved);
        }
    }

    pub(super) fn passes_lines(&self) -> bool {
        self.passing == Passing::AwaitedLines
    }

    /// Reads the line that is ready and sends it on, if the command wants it.
    pub(super) fn offer_line<'b>(
        &mut self,
        child: &Child,
        feed: &mut Feed,
        buffer: &'b mut [u8],
        now: Duration,
    ) -> Option<&'b [u8]> {
        let pty = child.pty.as_ref()?;
        if pty.has_unread_input() || !(self.is_insisted_on() || pty.is_awaited(|| child.family())) {
            self.next_offer = now + self.offer_gap;
            self.offer_gap = (self.offer_gap * 2).min(OFFER_GAPS.1);
            return None;
        }
        let line = feed.read(buffer, true, now)?;
        (self.last_key, self.offer_gap, self.offered_len) = (Some(now), OFFER_GAPS.0, 0);
        // An empty PTY has room for a line, so this fails only once it has hung up.
        let _ = pty.enter(line);
        Some(line)
    }

    /// Whether a bare Enter or Ctrl-D has come since the last offer. That gets input
    /// to a loop that looks for it without ever waiting, which we cannot see.
    fn is_insisted_on(&mut self) -> bool {
        let len = ioctl_fionread(self.terminal).unwrap_or(0);
        let has_lines = |modes: Termios| modes.local_flags.contains(LocalFlags::ICANON);
        (std::mem::replace(&mut self.offered_len, len) + 1 == len || len == 0)
            && tcgetattr(self.terminal).map_or(true, has_lines)
    }

    /// Notes keys that are about to go to the command.
    pub(super) fn note_keys(&mut self, keys: &[u8], child: &Child, now: Duration) {
        self.last_key = Some(now);
        let modes = child.pty.as_ref().and_then(Pty::modes);
        let modes = modes.filter(|modes| modes.local_flags.contains(LocalFlags::ISIG));
        for (role, signal) in [(VINTR, Signal::INT), (VQUIT, Signal::QUIT)] {
            let key = modes.as_ref().and_then(|modes| pty::key(modes, role));
            if key.is_some_and(|key| keys.contains(&key)) && child.inner_job().is_none() {
                self.typed_signal = Some(signal).filter(|_| self.is_controlling);
            }
        }
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        self.restore();
    }
}
