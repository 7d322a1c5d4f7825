//! Starts a command as a shell starts a job.
//!
//! The kernel never lets Ctrl-Z stop a session's leader, and hangs up on the
//! foreground group when the leader exits. So on a PTY a copy of this process
//! leads the session, as a shell would, and the command is its child.
//!
//! These functions fork, so they must be called before any thread is started.

use std::fs::File;
use std::io::{self, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};

use nix::sys::signal::{SigSet, Signal, kill, killpg, raise};
use nix::unistd::{getpgrp, getppid, tcgetpgrp, tcsetpgrp};
use rustix::event::PollFlags;
use rustix::process::{Pid, WaitOptions, ioctl_tiocsctty, setpgid, setsid, waitpid};
use signal_hook::low_level::exit;

use super::job::{LOOK_EVERY, id_of};
use super::stdio::unblocked;
use crate::common::poll;

/// Starts `command` in a group of its own, in the foreground of `terminal` if given.
pub(super) fn job(mut command: Command, terminal: Option<BorrowedFd<'_>>) -> io::Result<Pid> {
    let (failures, report) = io::pipe()?;
    let Some(pid) = fork()? else {
        // None of these can fail in a new child.
        let _ = setpgid(None, None);
        let _ = terminal.map(|terminal| tcsetpgrp(terminal, getpgrp()));
        // A `SIGKILL` that is meant for the command reaches only us. A PTY would hang up.
        #[cfg(target_os = "linux")]
        if terminal.is_none() {
            let _ = rustix::process::set_parent_process_death_signal(Some(
                rustix::process::Signal::KILL,
            ));
        }
        let _ = SigSet::empty().thread_set_mask();
        fail(&report, &command.exec())
    };
    drop(report);
    receive(failures).map_or(Ok(pid), |errno| Err(io::Error::from_raw_os_error(-errno)))
}

/// The leader of a PTY's session. It stops and exits when its command does.
#[derive(Debug)]
pub(super) struct Leader {
    pub(super) pid: Pid,
    /// The command's process id, and then each of its wait statuses.
    reports: File,
}

impl Leader {
    /// Starts `command` in a new session on `terminal`. The leader closes `ours`,
    /// so that the terminal hangs up if we die.
    pub(super) fn start<T>(
        command: Command,
        terminal: OwnedFd,
        ours: T,
    ) -> io::Result<(Self, Pid, T)> {
        let (reports, report) = io::pipe()?;
        let Some(pid) = fork()? else {
            drop(ours);
            let led = lead(command, terminal.as_fd(), &report);
            let Err(error) = led else { exit(0) };
            fail(&report, &error)
        };
        drop(report);
        // The command can stop the leader before that has told us of it.
        while poll::one(&reports, PollFlags::IN, LOOK_EVERY)?.is_empty() {
            let _ = kill(id_of(pid), Signal::SIGCONT);
        }
        match receive(&reports) {
            Some(errno @ ..0) => Err(io::Error::from_raw_os_error(-errno)),
            first => {
                let command = first.and_then(Pid::from_raw).ok_or(io::ErrorKind::UnexpectedEof)?;
                Ok((Self { pid, reports: unblocked(reports)?.into() }, command, ours))
            }
        }
    }

    /// What has last become of the command, if anything has since the last call.
    pub(super) fn news(&self) -> Option<ExitStatus> {
        std::iter::from_fn(|| receive(&self.reports)).last().map(ExitStatus::from_raw)
    }
}

fn lead(command: Command, terminal: BorrowedFd<'_>, report: &PipeWriter) -> io::Result<()> {
    let (parent, signals) = (getppid(), Signal::iterator().collect::<SigSet>());
    signals.thread_block()?;
    setsid()?;
    ioctl_tiocsctty(terminal)?;
    let command = job(command, Some(terminal))?;
    send(report, command.as_raw_nonzero().get());
    loop {
        match signals.wait()? {
            Signal::SIGCHLD => {
                let change = waitpid(Some(command), WaitOptions::NOHANG | WaitOptions::UNTRACED)?;
                let Some((_, status)) = change else { continue };
                send(report, status.as_raw());
                if !status.stopped() {
                    // The hangup at our exit then spares the children that the command left.
                    let _ = tcsetpgrp(terminal, getpgrp());
                    return Ok(());
                }
                raise(Signal::SIGSTOP)?;
            }
            Signal::SIGCONT | Signal::SIGPIPE => {}
            // Our parent is dead. Our exit hangs up on the foreground group.
            Signal::SIGHUP if tcgetpgrp(terminal).is_err() => {
                return Ok(killpg(id_of(command), Signal::SIGHUP)?);
            }
            // The command takes us for the process that started it.
            signal => kill(parent, signal)?,
        }
    }
}

/// The child's id, or `None` in the child.
fn fork() -> io::Result<Option<Pid>> {
    Ok(match fork::fork()? {
        fork::Fork::Parent(child) => Pid::from_raw(child),
        fork::Fork::Child => None,
    })
}

fn fail(report: &PipeWriter, error: &io::Error) -> ! {
    send(report, -error.raw_os_error().unwrap_or(nix::libc::EINVAL));
    exit(127)
}

fn send(mut report: &PipeWriter, number: i32) {
    // It fails only if nobody is left to tell.
    let _ = report.write_all(&number.to_ne_bytes());
}

fn receive(mut reports: impl Read) -> Option<i32> {
    let mut number = [0; 4];
    reports.read_exact(&mut number).ok().map(|()| i32::from_ne_bytes(number))
}
