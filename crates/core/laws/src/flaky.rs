//! I/O that misbehaves in every way that its traits allow.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, ReadBuf};
use tokio::time::{Sleep, sleep};

/// A cycle of choices. Each round ends in a 0, which means "behave", so that
/// whoever insists gets through.
#[derive(Debug)]
pub(crate) struct Faults(std::iter::Cycle<std::vec::IntoIter<u8>>);

impl Faults {
    pub(crate) fn new(choices: &[u8]) -> Self {
        Self([choices, &[0]].concat().into_iter().cycle())
    }

    pub(crate) fn next(&mut self) -> u8 {
        self.0.next().unwrap()
    }
}

#[derive(Debug)]
pub(crate) struct FlakyWriter {
    faults: Faults,
    pub(crate) written: Vec<u8>,
    pub(crate) errors_given: usize,
}

impl FlakyWriter {
    pub(crate) fn new(faults: Faults) -> Self {
        Self { faults, written: Vec::new(), errors_given: 0 }
    }
}

impl Write for FlakyWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let choice = self.faults.next();
        let len = match choice % 8 {
            0 => bytes.len(),
            1 => return Err(ErrorKind::WouldBlock.into()),
            2 => return Err(ErrorKind::Interrupted.into()),
            3 => {
                self.errors_given += 1;
                return Err(io::Error::other("made-up failure"));
            }
            4 => 0,
            _ => bytes.len().min(1 + usize::from(choice / 8)),
        };
        self.written.extend(&bytes[..len]);
        Ok(len)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Gives its reads, each followed by a silence on tokio's clock.
#[derive(Debug)]
pub(crate) struct FlakyReader<'a> {
    reads: VecDeque<(&'a [u8], Duration)>,
    silence: Option<Pin<Box<Sleep>>>,
    faults: Faults,
}

impl<'a> FlakyReader<'a> {
    pub(crate) fn new(reads: &[(&'a [u8], Duration)], faults: Faults) -> Self {
        Self { reads: reads.iter().copied().collect(), silence: None, faults }
    }
}

impl Read for FlakyReader<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        match (self.faults.next() % 5, self.reads.front_mut()) {
            (1, _) => Err(ErrorKind::WouldBlock.into()),
            (2, _) => Err(ErrorKind::Interrupted.into()),
            (_, None) => Ok(0),
            (_, Some((chunk, _))) => {
                let len = chunk.read(out);
                self.reads.retain(|(chunk, _)| !chunk.is_empty());
                len
            }
        }
    }
}

impl AsyncRead for FlakyReader<'_> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        out: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if let Some(silence) = &mut self.silence {
            ready!(silence.as_mut().poll(cx));
            self.silence = None;
        }
        match self.faults.next() % 5 {
            1 => return Poll::Ready(Err(ErrorKind::WouldBlock.into())),
            2 => return Poll::Ready(Err(ErrorKind::Interrupted.into())),
            3 => {
                cx.waker().wake_by_ref();
                return Poll::Pending;
            }
            _ => {}
        }
        if let Some((chunk, pause)) = self.reads.pop_front() {
            let (now, later) = chunk.split_at(chunk.len().min(out.remaining()));
            out.put_slice(now);
            if !later.is_empty() {
                self.reads.push_front((later, pause));
            } else if !pause.is_zero() {
                self.silence = Some(Box::pin(sleep(pause)));
            }
        }
        Poll::Ready(Ok(()))
    }
}
