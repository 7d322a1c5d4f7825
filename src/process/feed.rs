//! Input, on its way to a command that may never read it.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use nix::sys::termios::{LocalFlags, SpecialCharacterIndices};
use rustix::io::Errno;
use rustix::termios::isatty;

use super::job;
use super::pty::{self, Pty};
use super::stdio::{self, Backlog};

/// With this much input unread, a tap's replies are dropped.
const MAX_BACKLOG: usize = 1024 * 1024;

#[derive(Debug)]
pub(super) struct Feed {
    source: Source,
    sink: Option<OwnedFd>,
    backlog: Backlog,
    has_typed_raw_end: bool,
}

#[derive(Debug)]
enum Source {
    Unopened,
    Open(OwnedFd),
    Ended,
}

impl Feed {
    pub(super) fn new(sink: Option<OwnedFd>) -> Self {
        Self {
            source: Source::Unopened,
            sink,
            backlog: Backlog::default(),
            has_typed_raw_end: false,
        }
    }

    /// Starts to read `fd`, unless that has been done or nothing would take it.
    pub(super) fn open(&mut self, fd: BorrowedFd<'_>) -> io::Result<()> {
        if matches!(self.source, Source::Unopened) && self.sink.is_some() {
            self.source = Source::Open(stdio::reader(fd)?);
        }
        Ok(())
    }

    /// What to poll for more input. Nothing, while the command is behind.
    pub(super) fn source(&self) -> Option<BorrowedFd<'_>> {
        match &self.source {
            Source::Open(fd) if !self.is_behind() => Some(fd.as_fd()),
            _ => None,
        }
    }

    /// What to poll for room, while the command is behind.
    pub(super) fn sink(&self) -> Option<BorrowedFd<'_>> {
        self.sink.as_ref().filter(|_| self.is_behind()).map(AsFd::as_fd)
    }

    pub(super) fn is_behind(&self) -> bool {
        !self.backlog.is_empty()
    }

    /// Whether input has ended, on a PTY, which cannot be closed to say so.
    pub(super) fn owes_end(&self) -> bool {
        matches!(self.source, Source::Ended) && self.sink.is_some()
    }

    /// Reads input. It is empty after the end-of-file key of a terminal in line mode.
    pub(super) fn read<'b>(&mut self, buffer: &'b mut [u8], is_pty: bool) -> Option<&'b [u8]> {
        let source = self.source()?;
        match rustix::io::read(source, &mut *buffer) {
            Ok(len) if len > 0 || isatty(source) => return Some(&buffer[..len]),
            Err(Errno::AGAIN | Errno::INTR) => {}
            // We have just been put in the background.
            Err(_) if isatty(source) && !job::may_use(source) => {}
            // Input that cannot be read, as `nohup` leaves it, has ended too.
            _ if is_pty => self.source = Source::Ended,
            _ => self.close(),
        }
        None
    }

    pub(super) fn put(&mut self, bytes: &[u8]) {
        if self.sink.is_some() && self.backlog.len() < MAX_BACKLOG {
            self.backlog.push(bytes);
            self.send();
        }
    }

    pub(super) fn send(&mut self) {
        if self.sink.as_ref().is_some_and(|sink| self.backlog.send(sink).is_err()) {
            self.close();
        }
    }

    pub(super) fn close(&mut self) {
        self.source = Source::Ended;
        self.sink = None;
        self.backlog.clear();
    }

    /// Types the end-of-file key, if the command has read all that came before.
    ///
    /// One key ends one read, or only completes a line, so in line mode it is
    /// typed as often as it is taken. A program in raw mode gets it once.
    pub(super) fn type_end(&mut self, pty: &Pty) {
        if let Some(modes) = pty.modes().filter(|_| !self.is_behind() && !pty.has_unread_input())
            && let Some(key) = pty::key(&modes, SpecialCharacterIndices::VEOF)
            && (modes.local_flags.contains(LocalFlags::ICANON)
                || !std::mem::replace(&mut self.has_typed_raw_end, true))
        {
            self.put(&[key]);
        }
    }
}
