//! Reads redirected input without taking it.
//!
//! The input may be shared, as in `while read x; do ttysieve …; done`. So a command that gets its
//! input through us is given a copy, and only what it has read is taken from the source.

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{BorrowedFd, OwnedFd};
use std::time::Duration;

use rustix::event::PollFlags;
use rustix::fs::{FileType, SeekFrom, seek, tell};
use rustix::io::{Errno, ioctl_fionread, pread, read};
use rustix::termios::isatty;

use super::job::LOOK_EVERY;
use super::stdio::file_type;
use crate::common::poll;

/// Nothing announces that the command has read, so we look: this soon, and then ever less often.
const FIRST_LOOK: Duration = Duration::from_millis(1);

#[derive(Debug)]
pub(super) struct Lookahead {
    /// Where the copies wait until the command reads them: its pipe, or its side of the PTY.
    queue: OwnedFd,
    /// What `tee` copies a pipe into. A file needs none.
    scratch: Option<(PipeReader, PipeWriter)>,
    /// How much of the source has been copied, and not yet taken.
    copied: usize,
    gap: Duration,
    last_look: Duration,
}

impl Lookahead {
    /// `None` unless `source` is a file, or a pipe on Linux.
    pub(super) fn of(source: BorrowedFd<'_>, queue: OwnedFd) -> Option<Self> {
        let scratch = match file_type(source)? {
            FileType::RegularFile => None,
            FileType::Fifo if cfg!(target_os = "linux") => Some(io::pipe().ok()?),
            _ => return None,
        };
        Some(Self { queue, scratch, copied: 0, gap: FIRST_LOOK, last_look: Duration::ZERO })
    }

    /// When to call [`next`](Self::next), while the source is ready only with what was copied.
    pub(super) fn deadline(&self) -> Option<Duration> {
        (self.copied > 0).then_some(self.last_look + self.gap)
    }

    /// Like a read, for the bytes that have not been copied yet. It stays at most one `buffer`
    /// ahead of the command.
    pub(super) fn next(
        &mut self,
        source: BorrowedFd<'_>,
        buffer: &mut [u8],
        now: Duration,
    ) -> Result<usize, Errno> {
        self.take_read(source, 0);
        (self.last_look, self.gap) = (now, LOOK_EVERY.min(2 * self.gap));
        let len = match &self.scratch {
            None => pread(source, &mut *buffer, tell(source)?)?,
            Some((reader, writer)) => match tee(source, writer, buffer.len())? {
                0 => 0,
                len => read(reader, &mut buffer[..len])?,
            },
        };
        if self.copied > 0 && len <= self.copied {
            return Err(Errno::AGAIN);
        }
        buffer.copy_within(self.copied..len, 0);
        self.gap = FIRST_LOOK;
        Ok(len - std::mem::replace(&mut self.copied, len))
    }

    /// Takes from `source` what the command has read. `unsent` bytes never reached its queue.
    pub(super) fn take_read(&mut self, source: BorrowedFd<'_>, unsent: usize) {
        // A terminal takes input in later, unless a poll asks for it.
        let has_none = isatty(&self.queue)
            && poll::one(&self.queue, PollFlags::IN, Duration::ZERO).is_ok_and(|on| on.is_empty());
        let queued = if has_none { 0 } else { ioctl_fionread(&self.queue).unwrap_or(0) };
        let len = self.copied.saturating_sub(queued as usize + unsent);
        self.copied -= len;
        // A failure here is met again by the next read.
        if self.scratch.is_none() {
            let _ = seek(source, SeekFrom::Current(len as i64));
        } else {
            // No more than is there, as another reader may have been quicker.
            let len = len.min(ioctl_fionread(source).unwrap_or(0) as usize);
            let _ = read(source, &mut vec![0; len][..]);
        }
    }
}

#[cfg(target_os = "linux")]
fn tee(from: BorrowedFd<'_>, to: &PipeWriter, len: usize) -> Result<usize, Errno> {
    rustix::pipe::tee(from, to, len, rustix::pipe::SpliceFlags::NONBLOCK)
}

#[cfg(not(target_os = "linux"))]
fn tee(_: BorrowedFd<'_>, _: &PipeWriter, _: usize) -> Result<usize, Errno> {
    Err(Errno::NOSYS)
}
