//! FILE, read against a deadline.

use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::common::input::Input;

pub(crate) const READ_LEN: usize = 64 * 1024;

/// What is already waiting at the deadline still counts: one read of it, and
/// one to see that it ends.
const OVERDUE_READS: u8 = 2;

/// macOS refuses a timeout of 25 days or more.
const LONGEST_POLL: Duration = Duration::from_secs(3600);

/// A read fails with [`ErrorKind::TimedOut`] once the deadline has passed, even
/// if the input never pauses.
#[derive(Debug)]
pub(crate) struct Reader {
    input: Input,
    deadline: Option<Instant>,
    overdue_reads: u8,
}

impl Reader {
    pub(crate) fn open(path: Option<&Path>, deadline: Option<Instant>) -> Result<Self> {
        Ok(Self { input: Input::open(path)?, deadline, overdue_reads: 0 })
    }

    pub(crate) fn input(&self) -> &Input {
        &self.input
    }

    fn is_ready_by(&mut self, deadline: Instant) -> io::Result<bool> {
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            if !self.input.is_live() || self.input.is_ready_within(left.min(LONGEST_POLL))? {
                return Ok(true);
            }
        }
        self.overdue_reads = self.overdue_reads.saturating_add(1);
        Ok(self.overdue_reads <= OVERDUE_READS && self.input.is_ready_within(Duration::ZERO)?)
    }
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(deadline) = self.deadline
            && !self.is_ready_by(deadline)?
        {
            return Err(ErrorKind::TimedOut.into());
        }
        self.input.read(buffer)
    }
}
