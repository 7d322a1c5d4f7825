use std::io::{self, ErrorKind, Write};
use std::time::{Duration, Instant};

use super::backlog::Backlog;
use crate::Filter;

/// The most that one `write` takes, which bounds the backlog.
const MOST_PER_WRITE: usize = 64 * 1024;
/// Shorter pieces are gathered, since a copy costs less than a system call.
const WORTH_A_WRITE: usize = 2048;

/// Filters what is written to it, and writes the output to `W` in the same call.
///
/// ```
/// use std::io::Write;
/// use ttysieve_core::adapter::Writer;
/// use ttysieve_reply_filter::ReplyFilter;
///
/// let mut keys = Writer::new(Vec::new(), ReplyFilter::new());
/// keys.write_all(b"ls\x1b[?62")?;
/// keys.write_all(b";4c\r")?;
/// keys.finish()?;
/// assert_eq!(keys.get_ref(), b"ls\r");
/// # std::io::Result::Ok(())
/// ```
///
/// - A writer cannot wake itself. Wait for input no longer than
///   [`timeout`](Self::timeout), and call [`expire`](Self::expire) if none came.
/// - `flush` never releases what the filter holds, so it is safe after every
///   chunk.
/// - A `write` that fails has taken nothing, and may be repeated. If `W` fails
///   or would block after input was taken, the rest of the output waits in the
///   [`backlog`](Self::backlog), and no more input is taken until that has gone.
///   The next call reports the failure.
/// - Dropping it finishes the stream and ignores errors. Call
///   [`finish`](Self::finish) to see them.
#[derive(Debug)]
pub struct Writer<W: Write, F: Filter> {
    filter: F,
    sink: Sink<W>,
    origin: Instant,
}

#[derive(Debug)]
struct Sink<W> {
    /// `None` only once `into_inner` has taken it.
    inner: Option<W>,
    backlog: Backlog,
    /// Met after input was taken, when `write` could no longer fail.
    unreported: Option<io::Error>,
}

impl<W: Write, F: Filter> Writer<W, F> {
    /// Wraps `inner`. The filter's clock starts now.
    pub fn new(inner: W, filter: F) -> Self {
        let sink = Sink { inner: Some(inner), backlog: Backlog::default(), unreported: None };
        Self { filter, sink, origin: Instant::now() }
    }

    /// Counts the filter's time from `origin`, so that two filters share a clock.
    #[must_use]
    pub fn with_origin(mut self, origin: Instant) -> Self {
        self.origin = origin;
        self
    }

    /// How long to wait for input before calling [`expire`](Self::expire), or
    /// `None` while nothing waits on time.
    pub fn timeout(&self) -> Option<Duration> {
        Some(self.filter.deadline()?.saturating_sub(self.origin.elapsed()))
    }

    /// Writes and flushes what has waited until `now`. Call it only when no
    /// input is ready. Calling it early is harmless.
    ///
    /// # Errors
    ///
    /// Those of `W`. Nothing is lost, and the call may be repeated.
    pub fn expire(&mut self, now: Instant) -> io::Result<()> {
        let now = now.saturating_duration_since(self.origin);
        self.filter.expire_into(now, &mut self.sink.backlog.bytes);
        self.flush()
    }

    /// Ends the stream, and writes and flushes all that the filter held.
    ///
    /// # Errors
    ///
    /// Those of `W`. Nothing is lost, and the call may be repeated.
    pub fn finish(&mut self) -> io::Result<()> {
        self.filter.finish_into(&mut self.sink.backlog.bytes);
        self.flush()
    }

    /// Output that `W` has not taken yet. While there is any, call `flush`
    /// when `W` is writable.
    pub fn backlog(&self) -> &[u8] {
        self.sink.backlog.waiting()
    }

    /// The filter.
    pub fn filter(&self) -> &F {
        &self.filter
    }

    /// The filter, to change a setting mid-stream.
    pub fn filter_mut(&mut self) -> &mut F {
        &mut self.filter
    }

    /// The wrapped writer.
    pub fn get_ref(&self) -> &W {
        self.sink.inner.as_ref().expect("only `into_inner` takes the writer")
    }

    /// The wrapped writer. Bytes written to it overtake those that are held.
    pub fn get_mut(&mut self) -> &mut W {
        self.sink.inner.as_mut().expect("only `into_inner` takes the writer")
    }

    /// Gives the wrapped writer back, and drops what is held. Call
    /// [`finish`](Self::finish) first.
    pub fn into_inner(mut self) -> W {
        self.sink.inner.take().expect("only `into_inner` takes the writer")
    }
}

impl<W: Write, F: Filter> Write for Writer<W, F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sink.drain()?;
        let taken = bytes.len().min(MOST_PER_WRITE);
        let (mut input, now) = (&bytes[..taken], self.origin.elapsed());
        let mut written = Ok(());
        while let Some(piece) = self.filter.next(&mut input, now) {
            let mut output = piece.output();
            if output.len() >= WORTH_A_WRITE {
                written = written.and_then(|()| self.sink.send(&mut output));
            }
            self.sink.backlog.bytes.extend_from_slice(output);
        }
        let failure = written.and_then(|()| self.sink.drain()).err();
        self.sink.unreported = failure.filter(|error| error.kind() != ErrorKind::WouldBlock);
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.drain()?;
        self.sink.inner.as_mut().map_or(Ok(()), W::flush)
    }
}

impl<W: Write, F: Filter> Drop for Writer<W, F> {
    fn drop(&mut self) {
        // After a panic in `W`, how much it wrote is unknown.
        if self.sink.inner.is_some() && !std::thread::panicking() {
            self.sink.unreported = None;
            let _ = self.finish();
        }
    }
}

impl<W: Write> Sink<W> {
    fn drain(&mut self) -> io::Result<()> {
        self.send(&mut &[][..])
    }

    /// Writes the backlog and then `bytes`, leaving in each what was not taken.
    fn send(&mut self, bytes: &mut &[u8]) -> io::Result<()> {
        if let Some(error) = self.unreported.take() {
            return Err(error);
        }
        let Some(inner) = &mut self.inner else { return Ok(()) };
        while !self.backlog.waiting().is_empty() {
            let len = write_some(inner, self.backlog.waiting())?;
            self.backlog.consume(len);
        }
        while !bytes.is_empty() {
            *bytes = &bytes[write_some(inner, bytes)?..];
        }
        Ok(())
    }
}

fn write_some(out: &mut impl Write, bytes: &[u8]) -> io::Result<usize> {
    loop {
        match out.write(bytes) {
            Ok(0) => return Err(ErrorKind::WriteZero.into()),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}
