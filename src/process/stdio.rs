//! Our standard streams, as descriptors that never block.
//!
//! Setting `O_NONBLOCK` on them would set it for the shell and every other
//! process that shares them. So a pseudo-terminal is opened a second time, and
//! whatever else could block is served by a thread, through a socket.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::thread::{self, JoinHandle};

use rustix::event::PollFlags;
use rustix::fs::{self, FileType, Mode, OFlags};
use rustix::io::Errno;
use rustix::termios::ttyname;

use super::job;
use crate::common::input::wait_for;

/// The most that one read takes.
pub(super) const READ_LEN: usize = 64 * 1024;

/// The thread behind a socket. It closes its end when it is done, or fails.
pub(super) type Copier = JoinHandle<Result<(), Errno>>;

/// A descriptor that gives what `fd` gives, and can be polled.
pub(super) fn reader(fd: BorrowedFd<'_>) -> io::Result<OwnedFd> {
    if let Some(terminal) = reopen(fd, OFlags::RDONLY) {
        return Ok(terminal);
    }
    let source = fd.try_clone_to_owned()?;
    // macOS cannot poll devices such as /dev/tty and /dev/null.
    if cfg!(target_os = "linux") || file_type(fd) != Some(FileType::CharacterDevice) {
        return Ok(source);
    }
    let (near, far) = socket_pair()?;
    thread::Builder::new().spawn(move || copy(source, far))?;
    Ok(near)
}

/// A descriptor whose bytes reach `fd`.
pub(super) fn writer(fd: BorrowedFd<'_>) -> io::Result<(OwnedFd, Option<Copier>)> {
    if let Some(terminal) = reopen(fd, OFlags::WRONLY) {
        return Ok((terminal, None));
    }
    let sink = fd.try_clone_to_owned()?;
    if file_type(fd) == Some(FileType::RegularFile) {
        return Ok((sink, None));
    }
    let (near, far) = socket_pair()?;
    Ok((near, Some(thread::Builder::new().spawn(move || copy(far, sink))?)))
}

/// For a descriptor that is ours alone.
pub(super) fn unblocked(fd: impl Into<OwnedFd>) -> io::Result<OwnedFd> {
    let fd = fd.into();
    fs::fcntl_setfl(&fd, fs::fcntl_getfl(&fd)? | OFlags::NONBLOCK)?;
    Ok(fd)
}

fn file_type(fd: BorrowedFd<'_>) -> Option<FileType> {
    fs::fstat(fd).ok().map(|about| FileType::from_raw_mode(about.st_mode))
}

fn reopen(fd: BorrowedFd<'_>, access: OFlags) -> Option<OwnedFd> {
    let name = ttyname(fd, Vec::new()).ok()?;
    // Any other name, /dev/ptmx above all, may open something else.
    name.to_str().ok()?.strip_prefix("/dev/pts/")?.parse::<u32>().ok()?;
    let flags = access | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    fs::open(name, flags, Mode::empty()).ok()
}

fn socket_pair() -> io::Result<(OwnedFd, UnixStream)> {
    let (near, far) = UnixStream::pair()?;
    Ok((unblocked(near)?, far))
}

fn copy(from: impl AsFd, to: impl AsFd) -> Result<(), Errno> {
    let mut buffer = vec![0; READ_LEN];
    loop {
        let len = patiently(&from, PollFlags::IN, || rustix::io::read(&from, &mut buffer[..]))?;
        if len == 0 {
            return Ok(());
        }
        let mut rest = &buffer[..len];
        while !rest.is_empty() {
            rest = &rest[patiently(&to, PollFlags::OUT, || rustix::io::write(&to, rest))?..];
        }
    }
}

/// Blocks even on a descriptor that another process made non-blocking.
fn patiently(
    fd: &impl AsFd,
    events: PollFlags,
    mut attempt: impl FnMut() -> Result<usize, Errno>,
) -> Result<usize, Errno> {
    loop {
        match attempt() {
            Err(Errno::INTR) => {}
            Err(Errno::AGAIN) => {
                // The next attempt reports whatever is wrong.
                let _ = wait_for(fd.as_fd(), events, None);
            }
            // A terminal refuses to be read from the background.
            Err(Errno::IO) if !job::may_use(fd) => thread::sleep(job::LOOK_EVERY),
            outcome => return outcome,
        }
    }
}

/// Bytes that a non-blocking descriptor has not taken yet.
#[derive(Debug, Default)]
pub(super) struct Backlog {
    bytes: Vec<u8>,
    sent: usize,
}

impl Backlog {
    pub(super) fn len(&self) -> usize {
        self.bytes.len() - self.sent
    }

    pub(super) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(super) fn push(&mut self, bytes: &[u8]) {
        if self.sent > self.len() {
            self.bytes.drain(..std::mem::take(&mut self.sent));
        }
        self.bytes.extend_from_slice(bytes);
    }

    pub(super) fn clear(&mut self) {
        self.bytes.clear();
        self.sent = 0;
    }

    /// Writes as much as `fd` takes now.
    pub(super) fn send(&mut self, fd: impl AsFd) -> Result<(), Errno> {
        while !self.is_empty() {
            match rustix::io::write(&fd, &self.bytes[self.sent..]) {
                Ok(0) | Err(Errno::AGAIN) => break,
                Ok(len) => self.sent += len,
                Err(Errno::INTR) => {}
                Err(errno) => return Err(errno),
            }
        }
        Ok(())
    }
}
