//! A subcommand's FILE, or standard input.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

/// Unbuffered, so that readiness of the descriptor tells the whole truth.
#[derive(Debug)]
pub(crate) struct Input {
    file: File,
    name: String,
    live: bool,
}

impl Input {
    /// Opens `path`; no path, or `-`, is standard input.
    pub(crate) fn open(path: Option<&Path>) -> Result<Self> {
        let (file, name) = match path.filter(|&path| path != Path::new("-")) {
            Some(path) => (File::open(path), path.display().to_string()),
            None => {
                let stdin = io::stdin().as_fd().try_clone_to_owned();
                (stdin.map(File::from), "standard input".to_owned())
            }
        };
        let file = file.with_context(|| format!("cannot open {name}"))?;
        let live = !file.metadata().is_ok_and(|about| about.is_file());
        Ok(Self { file, name, live })
    }

    /// What to call the input in a message.
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Whether bytes arrive over time, as on a pipe or a terminal.
    pub(crate) fn is_live(&self) -> bool {
        self.live
    }

    /// Waits up to `timeout` until a read would not block. A signal cuts the
    /// wait short.
    pub(crate) fn is_ready_within(&self, timeout: Duration) -> io::Result<bool> {
        wait_for(self.file.as_fd(), PollFlags::IN, Some(timeout))
    }
}

impl Read for Input {
    /// Blocks even on a descriptor that another process made non-blocking.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.file.read(buffer) {
                Ok(len) => return Ok(len),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    wait_for(self.file.as_fd(), PollFlags::IN, None)?;
                }
                Err(error) => {
                    let message = format!("cannot read {}: {error}", self.name);
                    return Err(io::Error::new(error.kind(), message));
                }
            }
        }
    }
}

/// Whether `fd` became ready for `events` within `timeout`.
pub(crate) fn wait_for(
    fd: BorrowedFd<'_>,
    events: PollFlags,
    timeout: Option<Duration>,
) -> io::Result<bool> {
    let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
    match poll(&mut [PollFd::from_borrowed_fd(fd, events)], timeout.as_ref()) {
        Ok(ready) => Ok(ready > 0),
        Err(Errno::INTR) => Ok(false),
        Err(errno) => Err(errno.into()),
    }
}
