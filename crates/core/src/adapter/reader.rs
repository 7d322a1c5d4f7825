use std::io::{self, BufRead, ErrorKind, Read};
use std::time::{Duration, Instant};

use super::backlog::Backlog;
use crate::Filter;

const READ_LEN: usize = 16 * 1024;

/// Reads from `R`, and yields the filter's output.
///
/// ```
/// use std::io::read_to_string;
/// use ttysieve_core::adapter::Reader;
/// use ttysieve_reply_filter::ReplyFilter;
///
/// let viewer = &b"ls\x1b[?62;4c\r"[..];
/// assert_eq!(read_to_string(Reader::new(viewer, ReplyFilter::new()))?, "ls\r");
/// # std::io::Result::Ok(())
/// ```
///
/// - A blocked read cannot be woken, so a held Esc waits for the next byte. On a
///   live source, give `R` a read timeout or make it non-blocking. When `R` then
///   fails with `TimedOut` or `WouldBlock`, what is past its deadline comes out,
///   or else the error does. [`timeout`](Self::timeout) says how long to wait.
/// - The end of `R` finishes the stream. So does any other error but `Interrupted`,
///   since a closed PTY reads as one: what was held comes out first, and then the error.
#[derive(Debug)]
pub struct Reader<R, F> {
    inner: R,
    filter: F,
    backlog: Backlog,
    /// How `R` ended, to be told once the backlog has gone.
    ending: Option<io::Result<()>>,
    origin: Instant,
}

impl<R: Read, F: Filter> Reader<R, F> {
    /// Wraps `inner`. The filter's clock starts now.
    pub fn new(inner: R, filter: F) -> Self {
        Self { inner, filter, backlog: Backlog::default(), ending: None, origin: Instant::now() }
    }

    /// Counts the filter's time from `origin`, so that two filters share a clock.
    #[must_use]
    pub fn with_origin(mut self, origin: Instant) -> Self {
        self.origin = origin;
        self
    }

    /// How long until the filter's deadline, or `None` while nothing waits on time.
    pub fn timeout(&self) -> Option<Duration> {
        Some(self.filter.deadline()?.saturating_sub(self.origin.elapsed()))
    }

    /// The filter.
    pub fn filter(&self) -> &F {
        &self.filter
    }

    /// The filter, to change a setting mid-stream.
    pub fn filter_mut(&mut self) -> &mut F {
        &mut self.filter
    }

    /// The wrapped reader.
    pub fn get_ref(&self) -> &R {
        &self.inner
    }

    /// The wrapped reader. Bytes read from it bypass the filter.
    pub fn get_mut(&mut self) -> &mut R {
        &mut self.inner
    }

    /// Gives the wrapped reader back, and drops what is held or not yet read.
    pub fn into_inner(self) -> R {
        self.inner
    }

    /// Gives the filter one read.
    fn step(&mut self) -> io::Result<()> {
        let mut chunk = [0; READ_LEN];
        let read = self.inner.read(&mut chunk);
        let (now, out) = (self.origin.elapsed(), &mut self.backlog.bytes);
        match read {
            Ok(len @ 1..) => self.filter.filter_into(&chunk[..len], now, out),
            Err(error) if error.kind() == ErrorKind::Interrupted => return Err(error),
            Err(error) if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::WouldBlock) => {
                self.filter.expire_into(now, out);
                if out.is_empty() {
                    return Err(error);
                }
            }
            ending => {
                self.filter.finish_into(out);
                self.ending = Some(ending.map(drop));
            }
        }
        Ok(())
    }
}

impl<R: Read, F: Filter> BufRead for Reader<R, F> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.backlog.waiting().is_empty() {
            match self.ending.take() {
                Some(ending) => return ending.map(|()| &[][..]),
                None => self.step()?,
            }
        }
        Ok(self.backlog.waiting())
    }

    fn consume(&mut self, len: usize) {
        self.backlog.consume(len);
    }
}

impl<R: Read, F: Filter> Read for Reader<R, F> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let len = if out.is_empty() { 0 } else { self.fill_buf()?.read(out)? };
        self.consume(len);
        Ok(len)
    }
}
