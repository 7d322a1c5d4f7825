//! What a subcommand adds to the event loop.

use std::fmt::Display;
use std::os::fd::BorrowedFd;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::process::Signal;
use rustix::stdio::{stderr, stdout};

/// One of the command's outputs. All that a PTY carries is `Stdout`.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Stream {
    Stdout,
    Stderr,
}

impl Stream {
    /// Our own stream of this name.
    pub(super) fn ours(self) -> BorrowedFd<'static> {
        if self == Self::Stdout { stdout() } else { stderr() }
    }
}

/// The three kinds of deadline that a [`Tap`] may have.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Timer {
    /// Passes only while the command's standard output has nothing to read.
    Output,
    /// Passes only while our input has nothing to read.
    Input,
    /// Passes whatever else is going on.
    Limit,
}

/// What happens in a run, other than bytes.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Notice {
    /// The command has started.
    Started,
    /// The command is kept waiting: the viewer is slow, or the job is suspended.
    Held,
    /// While it is held: the job is being suspended.
    Suspended,
    /// It is no longer held.
    Released,
    /// It waits for input from its PTY. Comes only [when asked for](Out::ask_if_reading).
    Reading,
    /// We got this signal, and passed it on.
    Signalled(Signal),
    /// The command has exited. Some of its output may still follow.
    Exited(ExitStatus),
    /// The command has exited and all its output has been seen. Comes once.
    Finished,
}

/// Sees a command's bytes. `now` counts from the command's start.
pub(crate) trait Tap {
    /// Sees output. Only what it puts in `out` is shown.
    fn output(&mut self, stream: Stream, bytes: &[u8], now: Duration, out: &mut Out);

    /// Sees a copy of the input, which is already on its way to the command.
    fn input(&mut self, _bytes: &[u8], _now: Duration, _out: &mut Out) {}

    fn notice(&mut self, notice: Notice, now: Duration, out: &mut Out);

    /// Where the standard output of children that outlive the run goes. No tap sees it.
    fn late_output(&self) -> Option<Stream> {
        Some(Stream::Stdout)
    }

    /// When to call [`expire`](Self::expire) for `timer`.
    fn deadline(&self, _timer: Timer) -> Option<Duration> {
        None
    }

    /// Must move or clear the deadline that has passed.
    fn expire(&mut self, _timer: Timer, _now: Duration, _out: &mut Out) {}
}

/// Which processes to end.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Reach {
    Group,
    Family,
}

/// What a [`Tap`] asks of the event loop.
#[derive(Debug, Default)]
pub(crate) struct Out {
    pub(super) stdout: Vec<u8>,
    pub(super) stderr: Vec<u8>,
    pub(super) replies: Vec<u8>,
    pub(super) messages: Vec<String>,
    pub(super) end: Option<Reach>,
    pub(super) stop_draining: bool,
    pub(super) asks_if_reading: bool,
}

impl Out {
    /// Where to append bytes for our own standard output or error.
    pub(crate) fn stream(&mut self, stream: Stream) -> &mut Vec<u8> {
        match stream {
            Stream::Stdout => &mut self.stdout,
            Stream::Stderr => &mut self.stderr,
        }
    }

    /// Types `bytes` at the command, as a terminal answers a query. They are
    /// dropped if the command has left much input unread.
    pub(crate) fn reply(&mut self, bytes: &[u8]) {
        self.replies.extend_from_slice(bytes);
    }

    /// Asks for [`Notice::Reading`], if that holds now. Only Linux tells.
    pub(crate) fn ask_if_reading(&mut self) {
        self.asks_if_reading = true;
    }

    /// Says something on standard error, inert and on a line of its own.
    pub(crate) fn say(&mut self, message: impl Display) {
        self.messages.push(message.to_string());
    }

    /// After the command's exit, reads what is there and waits for its children no more.
    pub(crate) fn stop_draining(&mut self) {
        self.stop_draining = true;
    }

    /// Ends the command's process group: gently, then by force.
    pub(crate) fn end(&mut self) {
        self.end = Some(Reach::Group);
    }

    /// Likewise ends all that the command has started, in any group or session.
    pub(crate) fn end_family(&mut self) {
        self.end = Some(Reach::Family);
    }
}
