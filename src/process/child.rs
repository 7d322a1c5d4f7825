//! The command's process group, and the descriptors that lead to it.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Command, ExitStatus, Stdio};

use anyhow::{Context, Result, anyhow};
use rustix::io::Errno;
use rustix::process::{
    Pid, Signal, WaitOptions, kill_process, kill_process_group, test_kill_process_group, wait,
};
use rustix::stdio::{stderr, stdin, stdout};
use rustix::termios::{
    LocalModes, OptionalActions, Winsize, isatty, tcgetattr, tcgetpgrp, tcgetwinsize, tcsetattr,
    tcsetwinsize,
};

use super::stdio::unblocked;
use super::{job, signals};

/// The size of a PTY when no terminal of ours has one.
const DEFAULT_SIZE: Winsize = Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 };

/// The terminal description that fits the emulator and is installed everywhere.
const HEADLESS_TERM: &str = "xterm-256color";

/// What the command's standard streams lead to.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Wiring {
    /// A pipe for each output.
    Pipes(Stdin),
    /// A PTY that follows our terminal, for all three. Our input is typed at it.
    Pty,
    /// The same, but input or errors that we have redirected stay redirected.
    PtyForTerminals,
    /// A PTY of this size, which gets no input but the tap's replies.
    Headless { cols: u16, rows: u16 },
}

/// How a command on pipes gets its input.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Stdin {
    /// It reads our input itself.
    Inherited,
    /// Through a pipe, so that the tap sees it. A terminal is inherited even so:
    /// given a pipe, an agent would wait for a prompt on it.
    Tapped,
}

/// Our ends of the command's streams. None of them blocks.
#[derive(Debug)]
pub(super) struct Ends {
    pub(super) input: Option<OwnedFd>,
    pub(super) outputs: [Option<OwnedFd>; 2],
}

#[derive(Debug)]
pub(super) struct Pty {
    pub(super) master: OwnedFd,
    /// Held until the command has exited and its output is read. It may close its
    /// terminal and open it again, and macOS drops unread output at the last close.
    pub(super) slave: Option<OwnedFd>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Change {
    Stopped(Signal),
    Exited(ExitStatus),
}

/// A command that leads a process group of its own. Dropping it kills the group,
/// unless the command has exited.
#[derive(Debug)]
pub(super) struct Child {
    process: process::Child,
    pty: Option<Pty>,
    status: Option<ExitStatus>,
    is_stopped: bool,
    /// Once a group is gone, its number may become another's.
    is_gone: bool,
    /// The job that a shell on the PTY was running when we came to end it.
    inner_job: Option<Pid>,
    loan: job::Loan,
}

impl Child {
    pub(super) fn start(argv: &[OsString], wiring: Wiring) -> Result<(Self, Ends)> {
        let (program, args) = argv.split_first().context("no command was given")?;
        // A container's first process may reap nobody, and a zombie keeps a group alive.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
        let mut command = Command::new(program);
        command.args(args);
        if matches!(wiring, Wiring::Headless { .. }) {
            // The environment must describe the command's terminal, not ours.
            command.env("TERM", HEADLESS_TERM).env_remove("COLUMNS").env_remove("LINES");
        }
        let started = match wiring {
            Wiring::Pipes(input) => on_pipes(command, input)
                .or_else(|error| match Errno::from_io_error(&error) {
                    Some(Errno::NOEXEC) => on_pipes(through_shell(argv), input),
                    _ => Err(error),
                })
                .map(|process| (process, None)),
            _ => {
                let (pty, pts) = open_pty(wiring).context("cannot open a PTY")?;
                on_pty(command, pts, wiring).map(|process| (process, Some(pty)))
            }
        };
        let (process, pty) = started.map_err(|error| match error.kind() {
            ErrorKind::NotFound => anyhow!("cannot run {}: command not found", program.display()),
            _ => anyhow!("cannot run {}: {error}", program.display()),
        })?;
        let loan = job::Loan::default();
        let mut child = Self {
            process,
            pty,
            status: None,
            is_stopped: false,
            is_gone: false,
            inner_job: None,
            loan,
        };
        let ends = child.ends()?;
        Ok((child, ends))
    }

    fn ends(&mut self) -> io::Result<Ends> {
        let errors = self.process.stderr.take().map(unblocked).transpose()?;
        let (input, output) = match &self.pty {
            Some(pty) => (Some(pty.master.try_clone()?), Some(pty.master.try_clone()?)),
            None => (
                self.process.stdin.take().map(unblocked).transpose()?,
                self.process.stdout.take().map(unblocked).transpose()?,
            ),
        };
        Ok(Ends { input, outputs: [output, errors] })
    }

    pub(super) fn group(&self) -> Pid {
        Pid::from_child(&self.process)
    }

    pub(super) fn pty(&self) -> Option<&Pty> {
        self.pty.as_ref()
    }

    pub(super) fn status(&self) -> Option<ExitStatus> {
        self.status
    }

    /// Signals the group. That fails only if nobody is left whom we may signal.
    pub(super) fn signal(&self, signal: Signal) {
        for group in self.groups() {
            let _ = kill_process_group(group, signal);
        }
        if signal == Signal::KILL && self.status.is_none() {
            // It may have left its group.
            let _ = kill_process(self.group(), signal);
        }
    }

    /// Asks the group to end, even if it is stopped.
    pub(super) fn terminate(&mut self) {
        let foreground = self.pty.as_ref().and_then(|pty| tcgetpgrp(&pty.master).ok());
        self.inner_job = foreground.filter(|&job| job != self.group() && !job.is_init());
        self.signal(Signal::TERM);
        // An interactive shell ignores that, and leaves when its terminal does.
        if self.pty.is_some() && signals::is_ignored_by(self.group(), Signal::TERM) == Some(true) {
            self.signal(Signal::HUP);
        }
        self.signal(Signal::CONT);
    }

    pub(super) fn is_group_gone(&mut self) -> bool {
        self.is_gone = self.status.is_some()
            && self.groups().all(|group| test_kill_process_group(group).is_err());
        self.is_gone
    }

    fn groups(&self) -> impl Iterator<Item = Pid> {
        [self.group()].into_iter().chain(self.inner_job).filter(|_| !self.is_gone)
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    /// Whether, after Ctrl-Z, the command would be stopped if the kernel let a
    /// session's leader be. It is then in line mode, and is no shell with jobs of
    /// its own.
    pub(super) fn would_stop(&self) -> bool {
        let line_mode = LocalModes::ICANON | LocalModes::ISIG;
        self.pty.as_ref().is_some_and(|Pty { master, .. }| {
            tcgetattr(master).is_ok_and(|modes| modes.local_modes.contains(line_mode))
                && tcgetpgrp(master) == Ok(self.group())
                && signals::is_ignored_by(self.group(), Signal::TSTP) == Some(false)
        })
    }

    /// Puts a command on pipes in the foreground, if that is ours to give.
    pub(super) fn lend_terminal(&mut self) -> bool {
        self.loan.lend_to(self.group())
    }

    /// Takes the terminal back, with the modes that it had. Returns whether it was lent.
    pub(super) fn take_terminal(&mut self) -> bool {
        self.loan.take_from(self.group())
    }

    /// Gives the PTY our terminal's size. The kernel signals the command.
    pub(super) fn follow_size(&self) {
        match (&self.pty, our_size()) {
            (Some(pty), Some(size)) => drop(tcsetwinsize(&pty.master, size)),
            _ => self.signal(Signal::WINCH),
        }
    }

    /// The next thing that has become of the command. It also reaps its orphans.
    pub(super) fn change(&mut self) -> io::Result<Option<Change>> {
        let options = WaitOptions::NOHANG | WaitOptions::UNTRACED | WaitOptions::CONTINUED;
        loop {
            let status = match wait(options) {
                Ok(Some((pid, status))) if pid == self.group() && self.status.is_none() => status,
                Ok(Some(_)) => continue,
                Ok(None) | Err(Errno::CHILD) => return Ok(None),
                Err(errno) => return Err(errno.into()),
            };
            self.is_stopped = status.stopped();
            if status.continued() {
                continue;
            }
            if let Some(signal) = status.stopping_signal() {
                return Ok(Signal::from_named_raw(signal).map(Change::Stopped));
            }
            self.status = Some(ExitStatus::from_raw(status.as_raw()));
            self.is_gone = self.is_group_gone();
            return Ok(self.status.map(Change::Exited));
        }
    }

    /// Stops waiting for a command that the kernel has not let die.
    pub(super) fn abandon(&mut self) -> ExitStatus {
        *self.status.get_or_insert(ExitStatus::from_raw(Signal::KILL.as_raw()))
    }

    /// Whether it is our own hold on the PTY that keeps its output from ending.
    pub(super) fn is_pty_held_open(&self) -> bool {
        self.status.is_some() && self.pty.as_ref().is_some_and(|pty| pty.slave.is_some())
    }

    pub(super) fn release_pty(&mut self) {
        if let Some(pty) = &mut self.pty {
            pty.slave = None;
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if self.status.is_none() {
            self.take_terminal();
            self.signal(Signal::KILL);
        }
    }
}

/// For a script with no `#!`, which `execvp` gives to the shell and `posix_spawn`
/// refuses. The words stay arguments, and are never parsed.
fn through_shell(argv: &[OsString]) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", r#"exec "$0" "$@""#]).args(argv);
    shell
}

fn on_pipes(mut command: Command, input: Stdin) -> io::Result<process::Child> {
    if input == Stdin::Tapped && !isatty(stdin()) {
        command.stdin(Stdio::piped());
    }
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0).spawn()
}

fn open_pty(wiring: Wiring) -> Result<(Pty, pty_process::blocking::Pts)> {
    let (master, pts) = pty_process::blocking::open()?;
    let size = if let Wiring::Headless { cols, rows } = wiring {
        Winsize { ws_col: cols, ws_row: rows, ..DEFAULT_SIZE }
    } else {
        // In the background the modes are those of the shell's line editor.
        let terminal = [stdin(), stdout()].into_iter().find(|&fd| isatty(fd));
        if let Some(terminal) = terminal.filter(|&fd| job::may_use(fd)) {
            tcsetattr(&pts, OptionalActions::Now, &tcgetattr(terminal)?)?;
        }
        our_size().unwrap_or(DEFAULT_SIZE)
    };
    tcsetwinsize(&master, size)?;
    let slave = Some(pts.as_fd().try_clone_to_owned()?);
    Ok((Pty { master: unblocked(master)?, slave }, pts))
}

fn on_pty(
    command: Command,
    pts: pty_process::blocking::Pts,
    wiring: Wiring,
) -> io::Result<process::Child> {
    let mut command = pty_process::blocking::Command::from(command);
    if wiring == Wiring::PtyForTerminals {
        if !isatty(stdin()) {
            command = command.stdin(Stdio::inherit());
        }
        if !isatty(stderr()) {
            command = command.stderr(Stdio::piped());
        }
    }
    command.spawn(pts).map_err(|error| match error {
        pty_process::Error::Io(error) => error,
        other => io::Error::other(other.to_string()),
    })
}

fn our_size() -> Option<Winsize> {
    let sizes = [stdout(), stdin(), stderr()].into_iter().filter_map(|fd| tcgetwinsize(fd).ok());
    sizes.into_iter().find(|size| size.ws_col > 0 && size.ws_row > 0)
}
