//! Job control: whose turn it is at our controlling terminal.
//!
//! Our own group and session have the id 0 if their leader is outside our PID
//! namespace, or if they are the ones that the system booted with. rustix's `Pid`
//! cannot hold that, so this module asks nix.

use std::fs::File;
use std::os::fd::AsFd;
use std::time::Duration;

use nix::errno::Errno;
use nix::sys::signal::killpg;
use nix::sys::termios::{LocalFlags, SetArg, Termios, cfmakeraw, tcgetattr, tcsetattr};
use nix::unistd::{self, getpgrp, getsid, tcgetpgrp, tcsetpgrp};
use rustix::fs::{Mode, OFlags};
use rustix::process::Pid;

const TERMINAL: &str = "/dev/tty";

/// How often to look for what no descriptor or signal announces, such as an `fg`.
pub(super) const LOOK_EVERY: Duration = Duration::from_millis(50);

/// Whether it is our turn to read `terminal` and set its modes.
pub(super) fn may_use(terminal: impl AsFd) -> bool {
    // The call fails on a terminal that is not our controlling one.
    tcgetpgrp(terminal).ok().is_none_or(is_ours)
}

/// Whether we are in the background of a `terminal` that takes no output from there.
pub(super) fn stops_writers(terminal: impl AsFd) -> bool {
    tcgetattr(&terminal).is_ok_and(|modes| modes.local_flags.contains(LocalFlags::TOSTOP))
        && !may_use(terminal)
}

/// Whether we are in our terminal's `foreground` group.
fn is_ours(foreground: unistd::Pid) -> bool {
    if foreground.as_raw() != 0 {
        return foreground == getpgrp();
    }
    // Every group that we cannot see is 0, but a read tells: it fails in the background.
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let terminal = rustix::fs::open(TERMINAL, flags, Mode::empty());
    terminal.and_then(|fd| rustix::io::read(fd, &mut [0; 0])) != Err(rustix::io::Errno::IO)
}

/// Resumes the rest of our job, such as a pager that used the terminal while it
/// was lent. Returns `false` in the background.
pub(super) fn resume_if_foreground() -> bool {
    terminal_if(is_ours).is_some()
        && rustix::process::kill_current_process_group(rustix::process::Signal::CONT).is_ok()
}

/// Whether a shell could resume us. The group of a session's leader has none, and
/// a group whose id is 0 may be that one.
pub(super) fn can_suspend() -> bool {
    getsid(None).is_ok_and(|session| session != getpgrp())
}

/// Our terminal, as lent to a command on pipes. Each side keeps its own modes.
/// Dropping it takes the terminal back.
#[derive(Debug)]
pub(super) struct Foreground {
    group: unistd::Pid,
    is_given: bool,
    /// The modes to restore, while the terminal is lent.
    ours: Option<Termios>,
    /// The modes that the command had when the terminal was last taken from it.
    theirs: Option<Termios>,
}

impl Foreground {
    pub(super) fn new(group: Pid) -> Self {
        Self { group: id_of(group), is_given: false, ours: None, theirs: None }
    }

    /// Puts the command in the foreground, if that is ours to give.
    pub(super) fn give(&mut self) -> bool {
        let Some(terminal) = terminal_if(is_ours) else { return false };
        // Raw modes are another run's, which will undo them.
        self.ours = self.ours.take().or_else(|| tcgetattr(&terminal).ok().filter(|m| *m != raw(m)));
        self.theirs.take().inspect(|modes| set_modes(&terminal, modes));
        self.is_given = tcsetpgrp(terminal, self.group).is_ok();
        self.is_given
    }

    /// Whether the command is in the foreground, though it may have put itself there.
    pub(super) fn is_theirs(&self) -> bool {
        terminal_if(|foreground| foreground == self.group).is_some()
    }

    /// Undoes [`give`](Self::give), and returns whether the command had the terminal.
    ///
    /// A group whose id is 0 cannot be put back in the foreground. The modes are
    /// restored even so, and a shell takes the terminal when its job ends.
    pub(super) fn take_back(&mut self) -> bool {
        let was_given = std::mem::take(&mut self.is_given);
        // POSIX lets a terminal name any unused id once its foreground group is gone.
        let is_gone = |id: unistd::Pid| id.as_raw() > 1 && killpg(id, None) == Err(Errno::ESRCH);
        let is_theirs = |id| id == self.group || was_given && is_gone(id);
        let Some(terminal) = terminal_if(is_theirs) else { return false };
        self.theirs = tcgetattr(&terminal).ok();
        self.ours.take().inspect(|modes| set_modes(&terminal, modes));
        let _ = tcsetpgrp(terminal, getpgrp());
        true
    }

    /// Whether keys sent signals to the command when the terminal was taken back.
    pub(super) fn had_signal_keys(&self) -> bool {
        self.theirs.as_ref().is_some_and(|modes| modes.local_flags.contains(LocalFlags::ISIG))
    }
}

impl Drop for Foreground {
    fn drop(&mut self) {
        self.take_back();
    }
}

pub(super) fn raw(modes: &Termios) -> Termios {
    let mut raw = modes.clone();
    cfmakeraw(&mut raw);
    raw
}

/// At once, since a stuck viewer would never drain. It fails only on a terminal
/// that has hung up.
pub(super) fn set_modes(terminal: impl AsFd, modes: &Termios) {
    let _ = tcsetattr(terminal, SetArg::TCSANOW, modes);
}

/// Our controlling terminal, if its foreground group passes `test`.
fn terminal_if(test: impl FnOnce(unistd::Pid) -> bool) -> Option<File> {
    File::open(TERMINAL).ok().filter(|terminal| tcgetpgrp(terminal).is_ok_and(test))
}

pub(super) fn id_of(group: Pid) -> unistd::Pid {
    unistd::Pid::from_raw(group.as_raw_nonzero().get())
}
