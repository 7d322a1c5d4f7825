//! The command's pseudo-terminal.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::PathBuf;
use std::time::Duration;

use nix::sys::termios::SpecialCharacterIndices::{self, VEOF, VLNEXT};
use nix::sys::termios::{_POSIX_VDISABLE, LocalFlags, Termios, tcgetattr};
use rustix::event::PollFlags;
use rustix::fs::{self, Mode, OFlags};
use rustix::io::{Errno, FdFlags, fcntl_setfd};
use rustix::process::Pid;
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::stdio::{stderr, stdin, stdout};
use rustix::termios::{Winsize, isatty, tcgetwinsize, tcsetwinsize};

use super::stdio::unblocked;
use super::{job, procfs};
use crate::common::poll;

/// The columns and rows of a PTY when no terminal of ours has any.
const DEFAULT_SIZE: (u16, u16) = (80, 24);

#[derive(Debug)]
pub(super) struct Pty {
    pub(super) master: OwnedFd,
    /// Held until the command has exited and its output is read. It may close its
    /// terminal and open it again, and macOS drops unread output at the last close.
    pub(super) slave: Option<OwnedFd>,
    name: PathBuf,
    /// The modes that the command was started with.
    pub(super) first_modes: Termios,
}

impl Pty {
    /// Opens a PTY of this size, or else one like our terminal, and the command's side of it.
    pub(super) fn open(size: Option<(u16, u16)>) -> anyhow::Result<(Self, OwnedFd)> {
        let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
        // Only Linux takes this flag in the call above.
        fcntl_setfd(&master, FdFlags::CLOEXEC)?;
        grantpt(&master)?;
        unlockpt(&master)?;
        let name = PathBuf::from(ptsname(&master, Vec::new())?.into_string()?);
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let theirs = fs::open(&name, flags, Mode::empty())?;
        let slave = fs::open(&name, flags | OFlags::NONBLOCK, Mode::empty())?;
        // In the background the modes are those of the shell's line editor.
        let ours = [stdin(), stdout()].into_iter().find(|&fd| isatty(fd));
        if let Some(ours) = ours.filter(|&fd| size.is_none() && job::may_use(fd)) {
            job::set_modes(&slave, &tcgetattr(ours)?);
        }
        let (ws_col, ws_row) = size.unwrap_or(DEFAULT_SIZE);
        let fixed = Winsize { ws_row, ws_col, ws_xpixel: 0, ws_ypixel: 0 };
        tcsetwinsize(&master, our_size().filter(|_| size.is_none()).unwrap_or(fixed))?;
        let first_modes = tcgetattr(&slave)?;
        let pty = Self { master: unblocked(master)?, slave: Some(slave), name, first_modes };
        Ok((pty, theirs))
    }

    pub(super) fn modes(&self) -> Option<Termios> {
        tcgetattr(&self.master).ok()
    }

    /// Takes our terminal's size, and returns whether there is one. The kernel
    /// signals the command.
    pub(super) fn follow_size(&self) -> bool {
        our_size().is_some_and(|size| tcsetwinsize(&self.master, size).is_ok())
    }

    pub(super) fn has_output(&self) -> bool {
        is_readable(&self.master)
    }

    pub(super) fn has_unread_input(&self) -> bool {
        self.slave.as_ref().is_some_and(is_readable)
    }

    /// After the command's exit, lets the output end.
    pub(super) fn release_if_drained(&mut self) {
        if self.slave.is_some() && !self.has_output() {
            self.slave = None;
        }
    }

    /// Whether one of `family` is waiting for input. Only Linux tells.
    pub(super) fn is_awaited(&self, family: impl FnOnce() -> Vec<Pid>) -> bool {
        // Readers take turns, so even an empty read fails while another is blocked.
        let is_read = |slave| rustix::io::read(slave, &mut [0; 0]) == Err(Errno::AGAIN);
        self.slave.as_ref().is_some_and(is_read)
            || family().into_iter().any(|pid| procfs::may_poll(pid, &self.name))
    }

    /// Enters a line that our terminal has already edited and echoed. There must be
    /// no unread input, and the modes must be the first ones.
    pub(super) fn enter(&self, line: &[u8]) -> io::Result<usize> {
        let modes = &self.first_modes;
        let Some((quote, push)) = quoting_keys(modes) else {
            return Ok(rustix::io::write(&self.master, line)?);
        };
        let mut silent = modes.clone();
        silent.local_flags.remove(LocalFlags::ECHO);
        job::set_modes(&self.master, &silent);
        // Even the newline is quoted, so that no reader wakes to find the echo off.
        let quoted: Vec<u8> = line.iter().flat_map(|&byte| [quote, byte]).collect();
        let written = rustix::io::write(&self.master, &quoted);
        // The kernel takes input in later, unless a poll asks for it.
        self.has_unread_input();
        job::set_modes(&self.master, modes);
        Ok(written? + rustix::io::write(&self.master, &[push])?)
    }

    /// Whether [`enter`](Self::enter) works in the first modes.
    pub(super) fn can_enter(&self) -> bool {
        quoting_keys(&self.first_modes).is_some()
            || !self.first_modes.local_flags.intersects(LocalFlags::ICANON | LocalFlags::ECHO)
    }
}

/// The byte of a special key, unless it is undefined.
pub(super) fn key(modes: &Termios, role: SpecialCharacterIndices) -> Option<u8> {
    Some(modes.control_chars[role as usize]).filter(|&key| key != _POSIX_VDISABLE)
}

/// The keys that quote a byte, and that send a line off with no echo.
fn quoting_keys(modes: &Termios) -> Option<(u8, u8)> {
    let is_line_mode = modes.local_flags.contains(LocalFlags::ICANON | LocalFlags::IEXTEN);
    key(modes, VLNEXT).zip(key(modes, VEOF)).filter(|_| is_line_mode)
}

fn is_readable(fd: &OwnedFd) -> bool {
    poll::one(fd, PollFlags::IN, Duration::ZERO).is_ok_and(|events| events.contains(PollFlags::IN))
}

fn our_size() -> Option<Winsize> {
    let sizes = [stdout(), stdin(), stderr()].into_iter().filter_map(|fd| tcgetwinsize(fd).ok());
    sizes.into_iter().find(|size| size.ws_col > 0 && size.ws_row > 0)
}

/// On Linux, a descriptor that becomes readable when the PTY's modes change.
/// Without it, a password typed before our next look would be echoed.
#[derive(Debug)]
pub(super) struct ModeChanges(Option<OwnedFd>);

impl ModeChanges {
    pub(super) fn of(pty: &Pty) -> Self {
        Self(pty.slave.as_ref().and_then(|slave| Self::watch(slave).ok()))
    }

    /// A change of modes wakes all who wait on a terminal, and nothing else
    /// announces the event that is asked for here.
    #[cfg(target_os = "linux")]
    fn watch(slave: &OwnedFd) -> Result<OwnedFd, Errno> {
        use rustix::event::epoll::{self, CreateFlags, EventData, EventFlags};
        let fd = epoll::create(CreateFlags::CLOEXEC)?;
        epoll::add(&fd, slave, EventData::new_u64(0), EventFlags::WRNORM | EventFlags::ET)?;
        Ok(fd)
    }

    #[cfg(not(target_os = "linux"))]
    fn watch(_: &OwnedFd) -> Result<OwnedFd, Errno> {
        Err(Errno::NOSYS)
    }

    pub(super) fn fd(&self) -> Option<BorrowedFd<'_>> {
        self.0.as_ref().map(AsFd::as_fd)
    }

    pub(super) fn clear(&self) {
        #[cfg(target_os = "linux")]
        if let Some(fd) = &self.0 {
            let mut event = [std::mem::MaybeUninit::uninit()];
            let _ = rustix::event::epoll::wait(fd, &mut event, Some(&Default::default()));
        }
    }
}
