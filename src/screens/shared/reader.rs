//! FILE, read against a deadline.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::FileTypeExt;
use std::path::Path;
use std::sync::mpsc::channel;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::common::input::Input;

pub(crate) const READ_LEN: usize = 64 * 1024;

/// What is already waiting at the deadline still counts: one read of it, and
/// one to see that it ends.
const OVERDUE_READS: u8 = 2;

const LEAST_TIME_TO_OPEN: Duration = Duration::from_millis(200);

/// Opening and reading fail with [`ErrorKind::TimedOut`] once the deadline has passed, even
/// if the input never pauses. A regular file has no deadline.
pub(crate) struct Reader {
    input: Input,
    deadline: Option<Instant>,
    overdue_reads: u8,
    /// What [`peek`](Self::peek) has read.
    peeked: VecDeque<u8>,
}

impl Reader {
    pub(crate) fn open(path: Option<&Path>, deadline: Option<Instant>) -> Result<Self> {
        let input = match path.zip(deadline) {
            Some((path, deadline)) if is_named_pipe(path) => open_by(path, deadline)?,
            _ => Input::open(path)?,
        };
        let deadline = deadline.filter(|_| input.is_live());
        Ok(Self { input, deadline, overdue_reads: 0, peeked: VecDeque::new() })
    }

    pub(crate) fn input(&self) -> &Input {
        &self.input
    }

    pub(crate) fn input_mut(&mut self) -> &mut Input {
        &mut self.input
    }

    /// The start of the input, as far as one read gives it. It will be read again.
    pub(crate) fn peek(&mut self) -> io::Result<&[u8]> {
        let mut start = vec![0; READ_LEN];
        let len = self.read(&mut start)?;
        start.truncate(len);
        self.peeked = start.into();
        Ok(self.peeked.make_contiguous())
    }

    /// Waits up to `timeout` until a read would not block.
    pub(crate) fn is_ready_within(&self, timeout: Duration) -> io::Result<bool> {
        Ok(!self.peeked.is_empty() || self.input.is_ready_within(timeout)?)
    }

    fn is_ready_by(&mut self, deadline: Instant) -> io::Result<bool> {
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            if self.input.is_ready_within(left)? {
                return Ok(true);
            }
        }
        self.overdue_reads = self.overdue_reads.saturating_add(1);
        Ok(self.overdue_reads <= OVERDUE_READS && self.input.is_ready_within(Duration::ZERO)?)
    }
}

fn is_named_pipe(path: &Path) -> bool {
    path.metadata().is_ok_and(|about| about.file_type().is_fifo())
}

/// Opening a named pipe blocks until it has a writer.
fn open_by(path: &Path, deadline: Instant) -> Result<Input> {
    let (path, (sender, opened)) = (path.to_owned(), channel());
    thread::Builder::new().spawn(move || drop(sender.send(Input::open(Some(&path)))))?;
    let left = deadline.saturating_duration_since(Instant::now()).max(LEAST_TIME_TO_OPEN);
    opened.recv_timeout(left).map_err(|_| io::Error::from(ErrorKind::TimedOut))?
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.peeked.is_empty() {
            return self.peeked.read(buffer);
        }
        if let Some(deadline) = self.deadline
            && !self.is_ready_by(deadline)?
        {
            return Err(ErrorKind::TimedOut.into());
        }
        self.input.read(buffer)
    }
}
