//! Our standard streams, as descriptors that never block.
//!
//! Setting `O_NONBLOCK` on them would set it for the shell and every other
//! process that shares them. So a pseudo-terminal is opened a second time, and
//! whatever else could block is served by a thread, through a socket.

use std::collections::VecDeque;
use std::io::{self, BufReader};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::thread::{self, JoinHandle};

use rustix::fs::{self, FileType, Mode, OFlags};
use rustix::io::Errno;
use rustix::termios::ttyname;

use super::job;
use crate::common::blocking::Blocking;

/// The most that one read takes.
pub(super) const READ_LEN: usize = 64 * 1024;

/// The thread behind a socket. It closes its end when it is done, or fails.
pub(super) type Copier = JoinHandle<io::Result<()>>;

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

pub(super) fn file_type(fd: BorrowedFd<'_>) -> Option<FileType> {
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

fn copy(from: impl AsFd, to: impl AsFd) -> io::Result<()> {
    let mut reader = BufReader::with_capacity(READ_LEN, Blocking::new(&from));
    loop {
        match io::copy(&mut reader, &mut Blocking::new(&to)) {
            // A terminal refuses to be read from the background.
            Err(_) if !job::may_use(&from) => thread::sleep(job::LOOK_EVERY),
            outcome => return outcome.map(drop),
        }
    }
}

/// Writes as much of `unsent` as a non-blocking `fd` takes now.
pub(super) fn send(fd: impl AsFd, unsent: &mut VecDeque<u8>) -> io::Result<()> {
    while !unsent.is_empty() {
        match rustix::io::write(&fd, unsent.as_slices().0) {
            Ok(0) | Err(Errno::AGAIN) => break,
            Ok(len) => drop(unsent.drain(..len)),
            Err(Errno::INTR) => {}
            Err(errno) => return Err(errno.into()),
        }
    }
    Ok(())
}
