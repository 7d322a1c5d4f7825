//! Standard output, without the line buffering that would hold a frame's tail.

use std::io::{self, BufWriter, ErrorKind, Write};

use super::blocking::Blocking;

/// Longer writes bypass the buffer, so bytes that only pass are not copied.
const BUFFER_LEN: usize = 32 * 1024;

/// Buffered standard output. Nothing is certain to leave until it is flushed.
pub(crate) fn stdout() -> BufWriter<Stdout> {
    BufWriter::with_capacity(BUFFER_LEN, Stdout)
}

/// Its errors are those of [`failure`].
#[derive(Debug)]
pub(crate) struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Blocking::new(rustix::stdio::stdout()).write(bytes).map_err(|cause| failure(&cause))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The error to report for a failed write to standard output.
pub(crate) fn failure(cause: &io::Error) -> io::Error {
    match cause.kind() {
        ErrorKind::BrokenPipe | ErrorKind::ConnectionReset => {
            io::Error::new(ErrorKind::BrokenPipe, Closed)
        }
        kind => io::Error::new(kind, format!("cannot write to standard output: {cause}")),
    }
}

/// Prints a report. A reader who has gone away is no error, so that the verdict in the exit
/// status still stands.
pub(crate) fn report(
    write: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = stdout();
    let written = write(&mut out).and_then(|()| out.flush());
    written.or_else(|error| if Closed::caused(&error) { Ok(()) } else { Err(error) })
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
