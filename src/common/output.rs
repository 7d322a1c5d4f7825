//! Standard output, without the line buffering that would hold a frame's tail.

use std::io::{self, BufWriter, ErrorKind, Write};

use rustix::event::PollFlags;
use rustix::io::Errno;

use super::input::wait_for;

/// Longer writes bypass the buffer, so bytes that only pass are not copied.
const BUFFER_LEN: usize = 32 * 1024;

/// Buffered standard output. Nothing is certain to leave until it is flushed.
pub(crate) fn stdout() -> BufWriter<Stdout> {
    BufWriter::with_capacity(BUFFER_LEN, Stdout)
}

/// Blocks even on a descriptor that another process made non-blocking.
#[derive(Debug)]
pub(crate) struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let fd = rustix::stdio::stdout();
        loop {
            match rustix::io::write(fd, bytes) {
                Ok(len) => return Ok(len),
                Err(Errno::INTR) => {}
                Err(Errno::AGAIN) => {
                    wait_for(fd, PollFlags::OUT, None)?;
                }
                Err(Errno::PIPE) => return Err(io::Error::new(ErrorKind::BrokenPipe, Closed)),
                Err(errno) => {
                    let message = format!("cannot write to standard output: {errno}");
                    return Err(io::Error::new(errno.kind(), message));
                }
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The reader of standard output went away, as `head` does.
#[derive(Debug)]
pub(crate) struct Closed;

impl Closed {
    /// Tells this from a broken pipe to anything else.
    pub(crate) fn caused(error: &io::Error) -> bool {
        error.get_ref().is_some_and(|cause| cause.is::<Self>())
    }
}

impl std::fmt::Display for Closed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("standard output was closed")
    }
}

impl std::error::Error for Closed {}
