//! The command's processes, and the descriptors that lead to them.

use std::ffi::OsString;
use std::io::{self, ErrorKind, PipeWriter};
use std::os::fd::OwnedFd;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};

use anyhow::{Context, Result, anyhow};
use rustix::process::{
    Pid, Signal, WaitOptions, getpid, kill_process, kill_process_group, test_kill_process_group,
    wait,
};
use rustix::stdio::{stderr, stdin};
use rustix::termios::{isatty, tcgetpgrp};

use super::procfs;
use super::pty::Pty;
use super::spawn::{self, Leader};
use super::stdio::unblocked;
use super::tap::Stream;

/// The terminal description that fits the emulator and is installed everywhere.
const HEADLESS_TERM: &str = "xterm-256color";

/// What the command's standard streams lead to.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Wiring {
    /// A pipe for each output. It reads our input itself.
    Pipes,
    /// The same, and its input goes through a pipe, so that the tap sees it. A terminal is inherited
    /// even so: given a pipe, an agent would wait for a prompt on it.
    TappedPipes,
    /// One pipe for both outputs, which keeps their order. It reads our input itself.
    OnePipe,
    /// A PTY that follows our terminal, for all three. Our input is typed at it.
    Pty,
    /// The same, but input or errors that we have redirected stay redirected.
    PtyForTerminals,
    /// A PTY of this size, which gets no input but the tap's replies.
    Headless { cols: u16, rows: u16 },
}

/// Our ends of the command's streams. None of them blocks.
#[derive(Debug, Default)]
pub(super) struct Ends {
    pub(super) input: Option<OwnedFd>,
    pub(super) outputs: [Option<OwnedFd>; 2],
}

impl Ends {
    /// Makes the pipe for one output, and gives the command's end.
    fn pipe(&mut self, stream: Stream) -> io::Result<PipeWriter> {
        let (ours, theirs) = io::pipe()?;
        self.outputs[stream as usize] = Some(unblocked(ours)?);
        Ok(theirs)
    }
}

/// A command that leads a process group of its own. Dropping it kills the group,
/// unless the command has exited.
#[derive(Debug)]
pub(super) struct Child {
    pub(super) group: Pid,
    pub(super) pty: Option<Pty>,
    /// `None` until the command has exited.
    pub(super) status: Option<ExitStatus>,
    leader: Option<Leader>,
    /// Children that we had before, such as the `tee` of `> >(tee)`.
    earlier_children: Vec<Pid>,
    /// The groups to signal. Once one is gone, its number may become another's.
    groups: Vec<Pid>,
}

impl Child {
    pub(super) fn start(argv: &[OsString], wiring: Wiring) -> Result<(Self, Ends)> {
        let (program, args) = argv.split_first().context("no command was given")?;
        // Orphans stay our descendants, and are reaped even in a container with no init.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::set_child_subreaper(Some(getpid()));
        let earlier_children = procfs::descendants(getpid(), &[]);
        let mut command = Command::new(program);
        command.args(args);
        let mut ends = Ends::default();
        let started = if matches!(wiring, Wiring::Pipes | Wiring::TappedPipes | Wiring::OnePipe) {
            if wiring == Wiring::TappedPipes && !isatty(stdin()) {
                let (theirs, ours) = io::pipe()?;
                command.stdin(theirs);
                ends.input = Some(unblocked(ours)?);
            }
            let stdout = ends.pipe(Stream::Stdout)?;
            let is_shared = wiring == Wiring::OnePipe;
            command.stderr(if is_shared {
                stdout.try_clone()?
            } else {
                ends.pipe(Stream::Stderr)?
            });
            command.stdout(stdout);
            spawn::job(command, None).map(|group| (None, group, None))
        } else {
            let mut size = None;
            if let Wiring::Headless { cols, rows } = wiring {
                // The environment must describe the command's terminal, not ours.
                command.env("TERM", HEADLESS_TERM).env_remove("COLUMNS").env_remove("LINES");
                size = Some((cols, rows));
            }
            let (pty, terminal) = Pty::open(size).context("cannot open a PTY")?;
            let is_on_pty = |ours| wiring != Wiring::PtyForTerminals || isatty(ours);
            command.stdout(terminal.try_clone()?);
            if is_on_pty(stdin()) {
                command.stdin(terminal.try_clone()?);
            }
            if is_on_pty(stderr()) {
                command.stderr(terminal.try_clone()?);
            } else {
                command.stderr(ends.pipe(Stream::Stderr)?);
            }
            let started = Leader::start(command, terminal, pty);
            started.map(|(leader, group, pty)| (Some(leader), group, Some(pty)))
        };
        let (leader, group, pty) = started.map_err(|error| match error.kind() {
            ErrorKind::NotFound => anyhow!("cannot run {}: command not found", program.display()),
            _ => anyhow!("cannot run {}: {error}", program.display()),
        })?;
        let child =
            Self { group, pty, status: None, leader, earlier_children, groups: vec![group] };
        if let Some(pty) = &child.pty {
            (ends.input, ends.outputs[0]) =
                (Some(pty.master.try_clone()?), Some(pty.master.try_clone()?));
        }
        Ok((child, ends))
    }

    /// The process that we wait for: the leader, or else the command.
    fn awaited(&self) -> Pid {
        self.leader.as_ref().map_or(self.group, |leader| leader.pid)
    }

    /// The job that a shell on the PTY has put in its foreground.
    pub(super) fn inner_job(&self) -> Option<Pid> {
        let job = tcgetpgrp(&self.pty.as_ref()?.master).ok()?;
        (job != self.group && job != self.awaited() && !job.is_init()).then_some(job)
    }

    /// The command and all that it has started, in any group or session.
    pub(super) fn family(&self) -> Vec<Pid> {
        let mut family = procfs::descendants(getpid(), &self.earlier_children);
        family.retain(|&pid| self.leader.as_ref().is_none_or(|leader| leader.pid != pid));
        family
    }

    /// Signals the groups. That fails only if nobody is left whom we may signal.
    pub(super) fn signal(&self, signal: Signal) {
        for &group in &self.groups {
            let _ = kill_process_group(group, signal);
        }
        if signal == Signal::KILL && self.status.is_none() {
            // It may have left its group.
            let _ = kill_process(self.group, signal);
        }
    }

    /// Sends the signal of a key where the PTY would.
    pub(super) fn signal_foreground(&self, signal: Signal) {
        match self.inner_job() {
            Some(job) => drop(kill_process_group(job, signal)),
            None => self.signal(signal),
        }
    }

    pub(super) fn resume(&self) {
        self.signal(Signal::CONT);
        self.signal_leader(Signal::CONT);
    }

    pub(super) fn signal_leader(&self, signal: Signal) {
        if let Some(leader) = self.leader.as_ref().filter(|_| self.status.is_none()) {
            let _ = kill_process(leader.pid, signal);
        }
    }

    /// From here on, signals also go to each group that the family has made.
    pub(super) fn gather_family(&mut self) {
        let ours = nix::unistd::getpgrp().as_raw();
        for pid in self.family() {
            let group = nix::unistd::getpgid(Some(super::job::id_of(pid))).map(i32::from);
            let group = group.ok().filter(|&id| id != ours && id > 1).and_then(Pid::from_raw);
            self.groups.extend(group.filter(|group| !self.groups.contains(group)));
        }
    }

    /// Asks the groups to end, even if they are stopped.
    pub(super) fn terminate(&mut self) {
        self.groups.extend(self.inner_job().filter(|job| !self.groups.contains(job)));
        self.signal(Signal::TERM);
        // An interactive shell ignores that, and leaves when its terminal does.
        if self.pty.is_some() && procfs::ignores(self.group, Signal::TERM) {
            let _ = kill_process_group(self.group, Signal::HUP);
        }
        self.resume();
    }

    /// Forgets the groups that are gone, and returns whether all are.
    pub(super) fn is_gone(&mut self) -> bool {
        self.groups.retain(|&group| test_kill_process_group(group).is_ok());
        self.status.is_some() && self.groups.is_empty()
    }

    /// The command's next stop, or its exit. It also reaps the orphans.
    pub(super) fn change(&mut self) -> Option<ExitStatus> {
        while let Ok(Some((pid, status))) = wait(WaitOptions::NOHANG | WaitOptions::UNTRACED) {
            if pid == self.awaited() && self.status.is_none() {
                let news = self.leader.as_ref().and_then(Leader::news);
                // A leader that was killed has told us nothing of its command's exit.
                let news = news.filter(|news| news.stopped_signal().is_some() == status.stopped());
                let change = news.unwrap_or(ExitStatus::from_raw(status.as_raw()));
                self.status = Some(change).filter(|_| !status.stopped());
                return Some(change);
            }
        }
        self.is_gone();
        None
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if self.status.is_none() {
            self.signal(Signal::KILL);
            self.signal_leader(Signal::CONT);
        }
    }
}
