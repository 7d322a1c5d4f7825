//! Reads and writes that wait, also on a descriptor that is non-blocking.
//!
//! That flag is shared with every process that has the descriptor, so any of them may have set it
//! on our standard streams.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use rustix::event::PollFlags;
use rustix::io::Errno;

use super::poll;

#[derive(Debug)]
pub(crate) struct Blocking<F> {
    fd: F,
    deadline: Option<Instant>,
}

impl<F: AsFd> Blocking<F> {
    pub(crate) fn new(fd: F) -> Self {
        Self { fd, deadline: None }
    }

    /// For a non-blocking `fd`. A wait that is not over `time` from now fails with `TimedOut`.
    pub(crate) fn within(fd: F, time: Duration) -> Self {
        Self { fd, deadline: Instant::now().checked_add(time) }
    }

    fn repeat(
        &self,
        events: PollFlags,
        mut attempt: impl FnMut(&F) -> Result<usize, Errno>,
    ) -> io::Result<usize> {
        loop {
            match attempt(&self.fd) {
                Err(Errno::INTR) => {}
                Err(Errno::AGAIN) => {
                    if poll::one(&self.fd, events, poll::time_until(self.deadline))?.is_empty() {
                        return Err(ErrorKind::TimedOut.into());
                    }
                }
                outcome => return Ok(outcome?),
            }
        }
    }
}

impl<F: AsFd> Read for Blocking<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.repeat(PollFlags::IN, |fd| rustix::io::read(fd, &mut *buffer))
    }
}

impl<F: AsFd> Write for Blocking<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.repeat(PollFlags::OUT, |fd| rustix::io::write(fd, bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
