//! Input, on its way to a command that may never read it.

use std::collections::VecDeque;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use bstr::ByteSlice;
use nix::sys::termios::{LocalFlags, SpecialCharacterIndices};
use rustix::io::Errno;
use rustix::stdio::stdin;
use rustix::termios::isatty;

use super::job;
use super::lookahead::Lookahead;
use super::pty::{self, Pty};
use super::stdio;

/// With this much input unread, a tap's replies are dropped.
const MAX_BACKLOG: usize = 1024 * 1024;

/// A terminal drops what a line has beyond 4,096 bytes. So redirected input is typed this much at
/// a time, and a line is sent off once it is half as long.
const TYPED_LEN: usize = 2048;

#[derive(Debug, Default)]
pub(super) struct Feed {
    source: Source,
    sink: Option<OwnedFd>,
    backlog: VecDeque<u8>,
    lookahead: Option<Lookahead>,
    /// How much has been typed of the present line.
    line_len: usize,
    has_typed_raw_end: bool,
}

#[derive(Debug, Default)]
enum Source {
    #[default]
    Unopened,
    Open(OwnedFd),
    Ended,
}

impl Feed {
    pub(super) fn new(sink: Option<OwnedFd>) -> Self {
        Self { sink, ..Self::default() }
    }

    /// Starts to read `fd`, unless that has been done or nothing would take it.
    pub(super) fn open(&mut self, fd: BorrowedFd<'_>) -> io::Result<()> {
        if matches!(self.source, Source::Unopened) && self.sink.is_some() {
            self.source = Source::Open(stdio::reader(fd)?);
        }
        Ok(())
    }

    /// As [`open`](Self::open), for our standard input, which others may read after us.
    pub(super) fn open_shared(&mut self, pty: Option<&Pty>) -> io::Result<()> {
        if let Some(queue) = pty.map_or(self.sink.as_ref(), |pty| pty.slave.as_ref()) {
            self.lookahead = Lookahead::of(stdin(), queue.try_clone()?);
        }
        self.open(stdin())
    }

    /// When to [read](Self::read) although no poll says so.
    pub(super) fn deadline(&self) -> Option<Duration> {
        self.lookahead.as_ref()?.deadline().filter(|_| !self.is_behind())
    }

    /// What to poll for more input. Nothing, while the command is behind.
    pub(super) fn source(&self) -> Option<BorrowedFd<'_>> {
        match &self.source {
            Source::Open(fd) if !self.is_behind() && self.deadline().is_none() => Some(fd.as_fd()),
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
    pub(super) fn must_type_end(&self) -> bool {
        matches!(self.source, Source::Ended) && self.sink.is_some()
    }

    /// Reads input. It is empty after the end-of-file key of a terminal in line mode.
    pub(super) fn read<'b>(
        &mut self,
        buffer: &'b mut [u8],
        is_pty: bool,
        now: Duration,
    ) -> Option<&'b [u8]> {
        let Source::Open(source) = &self.source else { return None };
        let most = if is_pty && !isatty(source) { TYPED_LEN } else { buffer.len() };
        let read = match &mut self.lookahead {
            Some(lookahead) => lookahead.next(source.as_fd(), &mut buffer[..most], now),
            None => rustix::io::read(source, &mut buffer[..most]),
        };
        match read {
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
            self.backlog.extend(bytes);
            self.send();
        }
    }

    pub(super) fn send(&mut self) {
        if self.sink.as_ref().is_some_and(|sink| stdio::send(sink, &mut self.backlog).is_err()) {
            self.close();
        }
    }

    /// After redirected input was `typed`, sends off a line that is getting long. Amid a line,
    /// the end-of-file key does only that.
    pub(super) fn push_long_line(&mut self, typed: &[u8], pty: &Pty) {
        let after_break = typed.rfind_byteset(b"\r\n").map(|at| typed.len() - at - 1);
        self.line_len = after_break.unwrap_or(self.line_len + typed.len());
        // A control key may have emptied the line.
        if self.line_len >= TYPED_LEN / 2
            && !typed.last().is_some_and(|&byte| byte.is_ascii_control() && byte != b'\t')
            && let Some(modes) = pty.modes().filter(|m| m.local_flags.contains(LocalFlags::ICANON))
            && let Some(key) = pty::key(&modes, SpecialCharacterIndices::VEOF)
        {
            self.line_len = 0;
            self.put(&[key]);
        }
    }

    pub(super) fn close(&mut self) {
        if let Some(mut lookahead) = self.lookahead.take() {
            lookahead.take_read(stdin(), self.backlog.len());
        }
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
