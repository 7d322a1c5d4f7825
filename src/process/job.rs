//! Job control: whose turn it is at our controlling terminal.

use std::fs::File;
use std::os::fd::AsFd;

use rustix::process::{Pid, getpgrp, getsid, setpgid};
use rustix::termios::{tcgetpgrp, tcsetpgrp};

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

/// Puts `group` in the foreground, if that is ours to give.
pub(super) fn lend_terminal_to(group: Pid) -> bool {
    held_by(getpgrp()).is_some_and(|terminal| tcsetpgrp(terminal, group).is_ok())
}

/// Undoes [`lend_terminal_to`].
///
/// From the background that takes a blocked `SIGTTOU`, which safe code cannot
/// arrange, so we join `group` for the moment. That fails if we lead the session,
/// and the handover may if we are alone in our group. Then nobody else needs the
/// terminal, or a shell takes it back.
pub(super) fn take_terminal_from(group: Pid) {
    let ours = getpgrp();
    if let Some(terminal) = held_by(group)
        && setpgid(None, Some(group)).is_ok()
    {
        let _ = tcsetpgrp(terminal, ours);
        let _ = setpgid(None, Some(ours)).or_else(|_| setpgid(None, None));
    }
}

fn held_by(group: Pid) -> Option<File> {
    File::open("/dev/tty").ok().filter(|terminal| tcgetpgrp(terminal) == Ok(group))
}
