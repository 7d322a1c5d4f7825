//! FILE, read against a deadline.

use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::FileTypeExt;
use std::path::Path;
use std::sync::mpsc::channel;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use ttysieve_screen::Wait;

use crate::common::input::Input;
use crate::common::poll;

pub(crate) const READ_LEN: usize = 64 * 1024;

/// What is already waiting at the deadline still counts: one read of it, and
/// one to see that it ends.
const OVERDUE_READS: u8 = 2;

const LEAST_TIME_TO_OPEN: Duration = Duration::from_millis(200);

/// Opening and reading fail with [`ErrorKind::TimedOut`] once the deadline has passed, even
/// if the input never pauses. A regular file has no deadline.
pub(crate) struct TimedInput {
    pub(super) input: Input,
    deadline: Option<Instant>,
    overdue_reads: u8,
}

impl TimedInput {
    pub(crate) fn open(path: Option<&Path>, deadline: Option<Instant>) -> Result<Self> {
        let input = match path.zip(deadline) {
            Some((path, deadline)) if is_named_pipe(path) => open_by(path, deadline)?,
            _ => Input::open(path)?,
        };
        let deadline = deadline.filter(|_| input.is_live());
        Ok(Self { input, deadline, overdue_reads: 0 })
    }

    /// The start of the input, up to the end of a line or the start of some JSON. It will be read
    /// again.
    pub(crate) fn peek(&mut self) -> io::Result<&[u8]> {
        if !self.input.is_ready_within(poll::time_until(self.deadline))? {
            return Err(ErrorKind::TimedOut.into());
        }
        let is_enough = |start: &[u8]| start.contains(&b'\n') || start.contains(&b'{');
        Ok(self.input.look_ahead(READ_LEN, Wait::PAUSE, is_enough))
    }

    fn is_ready_by(&mut self, deadline: Instant) -> io::Result<bool> {
        if let Some(left) = deadline.checked_duration_since(Instant::now())
            && self.input.is_ready_within(left)?
        {
            return Ok(true);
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

impl Read for TimedInput {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(deadline) = self.deadline
            && !self.is_ready_by(deadline)?
        {
            return Err(ErrorKind::TimedOut.into());
        }
        self.input.read(buffer)
    }
}
