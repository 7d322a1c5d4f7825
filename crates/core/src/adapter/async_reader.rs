use std::boxed::Box;
use std::io::{self, ErrorKind};
use std::mem::MaybeUninit;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, ReadBuf};
use tokio::time::{Instant, Sleep, sleep_until};

use super::backlog::Backlog;
use crate::Filter;

const READ_LEN: usize = 16 * 1024;
/// After this many reads with no output, other tasks get a turn.
const ROUNDS_PER_POLL: usize = 32;

/// Reads from `R`, and yields the filter's output. It owns the deadline timer,
/// so a held Esc comes out by itself.
///
/// ```
/// use tokio::io::AsyncReadExt;
/// use ttysieve_core::adapter::AsyncReader;
/// use ttysieve_reply_filter::ReplyFilter;
///
/// # tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
/// let viewer = &b"ls\x1b[?62;4c\r"[..];
/// let mut keys = Vec::new();
/// AsyncReader::new(viewer, ReplyFilter::new()).read_to_end(&mut keys).await?;
/// assert_eq!(keys, b"ls\r");
/// # std::io::Result::Ok(()) })?;
/// # std::io::Result::Ok(())
/// ```
///
/// - It is cancellation-safe: all state lives here and none in a future, so a
///   `read` may lose a `select!` at any point.
/// - Silence counts only from when you come back to read. However long you
///   stall, that cannot cut a sequence whose rest is waiting in `R`.
/// - The end of `R` finishes the stream. So does an error other than
///   `Interrupted` or `WouldBlock`, since a closed PTY reads as one: what was
///   held comes out first, and then the error.
///
/// # Panics
///
/// When polled with a deadline waiting, outside a tokio runtime that has timers.
#[derive(Debug)]
pub struct AsyncReader<R, F> {
    inner: R,
    filter: F,
    backlog: Backlog,
    /// How `R` ended, to be told once the backlog has gone.
    ending: Option<io::Result<()>>,
    origin: Instant,
    last_read: Instant,
    /// From the last read to the first poll that found `R` empty.
    stall: Option<Duration>,
    timer: Option<Pin<Box<Sleep>>>,
}

impl<R: AsyncRead + Unpin, F: Filter> AsyncReader<R, F> {
    /// Wraps `inner`. The filter's clock starts now.
    pub fn new(inner: R, filter: F) -> Self {
        let origin = Instant::now();
        Self {
            inner,
            filter,
            backlog: Backlog::default(),
            ending: None,
            origin,
            last_read: origin,
            stall: None,
            timer: None,
        }
    }

    /// Counts the filter's time from `origin`, so that two filters share a clock.
    #[must_use]
    pub fn with_origin(mut self, origin: Instant) -> Self {
        self.origin = origin;
        self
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

    /// The wrapped reader, say to write to a socket. Bytes read from it bypass
    /// the filter.
    pub fn get_mut(&mut self) -> &mut R {
        &mut self.inner
    }

    /// Gives the wrapped reader back, and drops what is held or not yet read.
    pub fn into_inner(self) -> R {
        self.inner
    }

    /// Gives the filter one read, or one deadline.
    fn poll_step(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let mut space = [MaybeUninit::uninit(); READ_LEN];
        let mut chunk = ReadBuf::uninit(&mut space);
        match Pin::new(&mut self.inner).poll_read(cx, &mut chunk) {
            Poll::Pending => ready!(self.poll_deadline(cx)),
            Poll::Ready(Ok(())) if !chunk.filled().is_empty() => {
                (self.last_read, self.stall) = (Instant::now(), None);
                let now = self.last_read - self.origin;
                self.filter.filter_into(chunk.filled(), now, &mut self.backlog.bytes);
            }
            Poll::Ready(Err(error)) if error.kind() == ErrorKind::Interrupted => {}
            Poll::Ready(Err(error)) if error.kind() == ErrorKind::WouldBlock => {
                return Poll::Ready(Err(error));
            }
            Poll::Ready(ending) => {
                self.filter.finish_into(&mut self.backlog.bytes);
                self.ending = Some(ending);
            }
        }
        Poll::Ready(Ok(()))
    }

    fn poll_deadline(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        // A reader on a thread, such as tokio's stdin, is pending at first even
        // with input waiting. So `Pending` after a stall proves no silence yet.
        let stall = *self.stall.get_or_insert_with(|| self.last_read.elapsed());
        let origin = self.origin + stall;
        let Some(wake) = self.filter.deadline().and_then(|at| origin.checked_add(at)) else {
            return Poll::Pending;
        };
        let timer = self.timer.get_or_insert_with(|| Box::pin(sleep_until(wake)));
        if timer.deadline() != wake {
            timer.as_mut().reset(wake);
        }
        ready!(timer.as_mut().poll(cx));
        self.filter.expire_into(wake - origin, &mut self.backlog.bytes);
        Poll::Ready(())
    }
}

/// The filter is never pinned.
impl<R: Unpin, F> Unpin for AsyncReader<R, F> {}

impl<R: AsyncRead + Unpin, F: Filter> AsyncRead for AsyncReader<R, F> {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        out: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let this = self.get_mut();
        for _ in 0..ROUNDS_PER_POLL {
            let waiting = this.backlog.waiting();
            if !waiting.is_empty() || out.remaining() == 0 {
                let len = waiting.len().min(out.remaining());
                out.put_slice(&waiting[..len]);
                this.backlog.consume(len);
                return Poll::Ready(Ok(()));
            }
            if let Some(ending) = this.ending.take() {
                return Poll::Ready(ending);
            }
            ready!(this.poll_step(cx))?;
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    }
}
