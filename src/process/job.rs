//! Job control: whose turn it is at our controlling terminal.

use std::fs::File;
use std::os::fd::AsFd;

use rustix::process::{Pid, getpgrp, getsid, setpgid};
use rustix::termios::{OptionalActions, Termios, tcgetattr, tcgetpgrp, tcsetattr, tcsetpgrp};

/// Whether we can read `terminal` and set its modes without being stopped.
pub(super) fn may_use(terminal: impl AsFd) -> bool {
    // The call fails on a terminal that is not our controlling one.
    tcgetpgrp(terminal).ok().is_none_or(|foreground| foreground == getpgrp())
}

/// Whether a shell could resume us. The group of a session's leader has none.
pub(super) fn can_suspend() -> bool {
    getsid(None).is_ok_and(|session| session != getpgrp())
}

pub(super) fn is_foreground(group: Pid) -> bool {
    held_by(group).is_some()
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
        let Some(terminal) = held_by(getpgrp()) else { return false };
        self.ours = self.ours.take().or_else(|| tcgetattr(&terminal).ok());
        set_modes(&terminal, self.theirs.take());
        tcsetpgrp(terminal, group).is_ok()
    }

    /// Undoes [`lend_to`](Self::lend_to), and returns whether `group` had the terminal.
    ///
    /// From the background that takes a blocked `SIGTTOU`, which safe code cannot
    /// arrange, so we join `group` for the moment. That fails if we lead the session,
    /// and the handover may if we are alone in our group. Then nobody else needs the
    /// terminal, or a shell takes it back.
    pub(super) fn take_from(&mut self, group: Pid) -> bool {
        let ours = getpgrp();
        let Some(terminal) = held_by(group) else { return false };
        if setpgid(None, Some(group)).is_ok() {
            self.theirs = tcgetattr(&terminal).ok();
            set_modes(&terminal, self.ours.take());
            let _ = tcsetpgrp(terminal, ours);
            let _ = setpgid(None, Some(ours)).or_else(|_| setpgid(None, None));
        }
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

fn held_by(group: Pid) -> Option<File> {
    File::open("/dev/tty").ok().filter(|terminal| tcgetpgrp(terminal) == Ok(group))
}
