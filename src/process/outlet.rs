//! Our standard output and error, for a viewer who may be slow or gone.

use std::collections::VecDeque;
use std::io;
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::event::PollFlags;
use rustix::stdio::{stderr, stdout};
use rustix::termios::{OutputModes, isatty, tcgetattr};

use super::stdio::{self, Copier};
use super::tap::Stream;
use crate::common::{file_id, inert, output};

/// Whether `fd` is a terminal that puts a carriage return before each newline.
pub(super) fn adds_returns(fd: BorrowedFd<'_>) -> bool {
    let wanted = OutputModes::OPOST | OutputModes::ONLCR;
    tcgetattr(fd).is_ok_and(|modes| modes.output_modes.contains(wanted))
}

/// Both outputs. Where they lead to one place they share an outlet, which keeps
/// their order.
#[derive(Debug)]
pub(super) struct Outlets {
    stdout: Outlet,
    stderr: Option<Outlet>,
}

impl Outlets {
    pub(super) fn open() -> io::Result<Self> {
        let is_shared = file_id::is_same(stdout(), stderr());
        let stderr = if is_shared { None } else { Some(Outlet::open(stderr())?) };
        Ok(Self { stdout: Outlet::open(stdout())?, stderr })
    }

    pub(super) fn get(&self, stream: Stream) -> &Outlet {
        self.stderr.as_ref().filter(|_| stream == Stream::Stderr).unwrap_or(&self.stdout)
    }

    pub(super) fn get_mut(&mut self, stream: Stream) -> &mut Outlet {
        self.stderr.as_mut().filter(|_| stream == Stream::Stderr).unwrap_or(&mut self.stdout)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Outlet> {
        [&self.stdout].into_iter().chain(&self.stderr)
    }

    /// Once standard output has failed, that is all there is to say.
    pub(super) fn say(&mut self, message: &str) {
        if self.stdout.failure.is_some() {
            return;
        }
        let newline = if isatty(stderr()) && !adds_returns(stderr()) { "\r\n" } else { "\n" };
        let outlet = self.get_mut(Stream::Stderr);
        let lead = if outlet.is_mid_line { newline } else { "" };
        let message = inert::text(message).replace('\n', " ");
        outlet.put(format!("{lead}ttysieve: {message}{newline}").as_bytes());
    }

    /// No more output will come. Call it until every outlet is done.
    pub(super) fn shut(&mut self) -> io::Result<()> {
        self.stdout.shut()?;
        // While standard output is stuck, there may yet be something to say.
        self.stderr.as_mut().filter(|_| self.stdout.is_done()).map_or(Ok(()), Outlet::shut)
    }

    /// Why standard output takes no more. Without standard error a run goes on.
    pub(super) fn failure(&self) -> Option<io::Error> {
        self.stdout.failure.as_ref().map(output::failure)
    }
}

#[derive(Debug, Default)]
pub(super) struct Outlet {
    /// `None` once all is delivered, or nothing more can be.
    fd: Option<OwnedFd>,
    copier: Option<Copier>,
    backlog: VecDeque<u8>,
    failure: Option<io::Error>,
    is_mid_line: bool,
    is_shut: bool,
}

impl Outlet {
    fn open(fd: BorrowedFd<'_>) -> io::Result<Self> {
        let (fd, copier) = stdio::writer(fd)?;
        Ok(Self { fd: Some(fd), copier, ..Self::default() })
    }

    pub(super) fn put(&mut self, bytes: &[u8]) {
        if let Some(&last) = bytes.last().filter(|_| self.fd.is_some() && !self.is_shut) {
            self.is_mid_line = last != b'\n';
            self.backlog.extend(bytes);
            self.send();
        }
    }

    /// Whether the viewer has yet to make room for what it was given.
    pub(super) fn is_behind(&self) -> bool {
        !self.backlog.is_empty()
    }

    pub(super) fn is_done(&self) -> bool {
        self.fd.is_none()
    }

    /// A copier's socket becomes readable when the copier ends.
    pub(super) fn interest(&self) -> Option<(BorrowedFd<'_>, PollFlags)> {
        let mut events = PollFlags::empty();
        events.set(PollFlags::OUT, self.is_behind());
        events.set(PollFlags::IN, self.copier.is_some());
        self.fd.as_ref().filter(|_| !events.is_empty()).map(|fd| (fd.as_fd(), events))
    }

    pub(super) fn on_ready(&mut self, events: PollFlags) {
        if self.copier.is_some() && events != PollFlags::OUT {
            self.close(None);
        } else {
            self.send();
        }
    }

    fn shut(&mut self) -> io::Result<()> {
        if self.is_behind() || std::mem::replace(&mut self.is_shut, true) {
            return Ok(());
        }
        match &self.fd {
            Some(fd) if self.copier.is_some() => {
                // This fails only if the copier has ended, which a poll shows.
                let _ = UnixStream::from(fd.try_clone()?).shutdown(Shutdown::Write);
            }
            _ => self.fd = None,
        }
        Ok(())
    }

    fn send(&mut self) {
        if let Some(Err(error)) = self.fd.as_ref().map(|fd| stdio::send(fd, &mut self.backlog)) {
            self.close(Some(error));
        }
    }

    fn close(&mut self, error: Option<io::Error>) {
        self.fd = None;
        self.backlog.clear();
        let cause = self.copier.take().and_then(|copier| copier.join().ok()?.err());
        self.failure = cause.or(error);
    }
}
