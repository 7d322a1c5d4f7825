//! Job control: whose turn it is at our controlling terminal.
//!
//! Our own group and session have the id 0 if their leader is outside our PID
//! namespace, or if they are the ones that the system booted with. rustix's `Pid`
//! cannot hold that, so this module asks nix.

use std::fs::File;
use std::os::fd::AsFd;

use nix::errno::Errno;
use nix::sys::signal::{SigmaskHow, Signal, killpg};
use nix::unistd::{self, getpgrp, getsid, tcgetpgrp, tcsetpgrp};
use rustix::fs::{Mode, OFlags};
use rustix::process::Pid;
use rustix::termios::{OptionalActions, Termios, tcgetattr, tcsetattr};

const TERMINAL: &str = "/dev/tty";

/// Whether we can read `terminal` and set its modes without being stopped.
pub(super) fn may_use(terminal: impl AsFd) -> bool {
    // The call fails on a terminal that is not our controlling one.
    tcgetpgrp(terminal).ok().is_none_or(is_ours)
}

/// Whether we are in our terminal's `foreground` group.
fn is_ours(foreground: unistd::Pid) -> bool {
    if foreground.as_raw() != 0 {
        return foreground == getpgrp();
    }
    // Every group that we cannot see is 0, but a read tells: it fails in the background.
    let read_nothing = || {
        let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        rustix::io::read(rustix::fs::open(TERMINAL, flags, Mode::empty())?, &mut [0; 0])
    };
    unstopped(read_nothing) != Err(rustix::io::Errno::IO)
}

/// Runs `act` shielded from what stops a process in the background.
fn unstopped<T>(act: impl FnOnce() -> T) -> T {
    let mask = (Signal::SIGTTIN | Signal::SIGTTOU).thread_swap_mask(SigmaskHow::SIG_BLOCK);
    let outcome = act();
    // Neither call can fail on these arguments.
    let _ = mask.and_then(|mask| mask.thread_set_mask());
    outcome
}

/// Resumes the rest of our job, such as a pager that used the terminal while it was lent.
pub(super) fn resume_if_foreground() {
    if terminal_if(is_ours).is_some() {
        let _ = rustix::process::kill_current_process_group(rustix::process::Signal::CONT);
    }
}

/// Whether a shell could resume us. The group of a session's leader has none, and
/// a group whose id is 0 may be that one.
pub(super) fn can_suspend() -> bool {
    getsid(None).is_ok_and(|session| session != getpgrp())
}

pub(super) fn is_foreground(group: Pid) -> bool {
    terminal_if(|foreground| foreground == id_of(group)).is_some()
}

/// Our terminal, as lent to a command on pipes. Each side keeps its own modes.
#[derive(Debug, Default)]
pub(super) struct Loan {
    /// The modes to restore, while the terminal is lent.
    ours: Option<Termios>,
    /// The command's modes, while it is suspended.
    theirs: Option<Termios>,
}

impl Loan {
    /// Puts `group` in the foreground, if that is ours to give.
    pub(super) fn lend_to(&mut self, group: Pid) -> bool {
        let Some(terminal) = terminal_if(is_ours) else { return false };
        self.ours = self.ours.take().or_else(|| tcgetattr(&terminal).ok());
        set_modes(&terminal, self.theirs.take());
        tcsetpgrp(terminal, id_of(group)).is_ok()
    }

    /// Undoes [`lend_to`](Self::lend_to), and returns whether `group` had the terminal.
    ///
    /// A group whose id is 0 cannot be put back in the foreground. The modes are
    /// restored even so, and a shell takes the terminal when its job ends.
    pub(super) fn take_from(&mut self, group: Pid) -> bool {
        // POSIX lets a terminal name any unused id once its foreground group is gone.
        let is_gone = |id: unistd::Pid| id.as_raw() > 1 && killpg(id, None) == Err(Errno::ESRCH);
        let is_theirs = |id| id == id_of(group) || self.ours.is_some() && is_gone(id);
        let Some(terminal) = terminal_if(is_theirs) else { return false };
        self.theirs = tcgetattr(&terminal).ok();
        unstopped(|| {
            set_modes(&terminal, self.ours.take());
            let _ = tcsetpgrp(terminal, getpgrp());
        });
        true
    }
}

/// At once, since a stuck viewer would never drain. It fails only on a terminal
/// that has hung up.
fn set_modes(terminal: &File, modes: Option<Termios>) {
    if let Some(modes) = modes {
        let _ = tcsetattr(terminal, OptionalActions::Now, &modes);
    }
}

/// Our controlling terminal, if its foreground group passes `test`.
fn terminal_if(test: impl FnOnce(unistd::Pid) -> bool) -> Option<File> {
    File::open(TERMINAL).ok().filter(|terminal| tcgetpgrp(terminal).is_ok_and(test))
}

fn id_of(group: Pid) -> unistd::Pid {
    unistd::Pid::from_raw(group.as_raw_nonzero().get())
}
