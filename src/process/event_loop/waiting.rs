//! What the event loop waits for, and for how long.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::{EventLoop, Output, STREAMS};
use crate::process::outlet::Outlet;
use crate::process::tap::{Stream, Tap, Timer};

/// macOS refuses a timeout of more than 24 days.
const LONGEST_POLL: Duration = Duration::from_secs(3600);

/// What one poll found. `None` is for a descriptor that was not asked about.
pub(super) struct Ready {
    pub(super) signals: Option<PollFlags>,
    pub(super) mode_changes: Option<PollFlags>,
    pub(super) input: Option<PollFlags>,
    pub(super) room_for_input: Option<PollFlags>,
    pub(super) outputs: [Option<PollFlags>; 2],
    pub(super) outlets: [Option<PollFlags>; 2],
}

pub(super) fn is_ready(events: Option<PollFlags>) -> bool {
    events.is_some_and(|events| !events.is_empty())
}

impl<T: Tap> EventLoop<'_, T> {
    /// The output to read next. None while its viewer is behind, which is what
    /// slows the command and bounds our memory.
    fn readable(&self, stream: Stream) -> Option<&Output> {
        self.outputs[stream as usize].as_ref().filter(|_| !self.viewer.outlet(stream).is_behind())
    }

    /// Whether silence on a timer's stream would be the stream's own.
    fn is_running(&self, timer: Timer) -> bool {
        match timer {
            Timer::Output => !self.is_finished && !self.viewer.outlet(Stream::Stdout).is_behind(),
            Timer::Input => !self.is_finished && !self.feed.is_behind(),
            Timer::Limit => true,
        }
    }

    fn deadline(&self) -> Duration {
        let timers = [Timer::Output, Timer::Input, Timer::Limit].into_iter();
        let taps = timers.filter(|&timer| self.is_running(timer)).map(|t| self.tap.deadline(t));
        let can_read = STREAMS.iter().any(|&stream| self.readable(stream).is_some());
        let drain = self.drain_until.filter(|_| can_read);
        taps.chain([drain]).flatten().fold(self.control_deadline(), Duration::min)
    }

    /// The input to read next.
    pub(super) fn source(&self) -> Option<BorrowedFd<'_>> {
        let is_open = self.keyboard.as_ref().is_none_or(|keyboard| keyboard.listens(self.now()));
        self.feed.source().filter(|_| is_open)
    }

    pub(super) fn poll(&self) -> io::Result<Ready> {
        let output = |stream| self.readable(stream).map(|from| (from.fd.as_fd(), PollFlags::IN));
        let mut outlets = self.viewer.outlets().map(Outlet::interest);
        let mode_changes = self.keyboard.as_ref().and_then(|keyboard| keyboard.mode_changes.fd());
        let interests = [
            Some((self.signals.as_fd(), PollFlags::IN)),
            mode_changes.map(|fd| (fd, PollFlags::IN)),
            self.source().map(|fd| (fd, PollFlags::IN)),
            self.feed.sink().map(|fd| (fd, PollFlags::OUT)),
            output(Stream::Stdout),
            output(Stream::Stderr),
            outlets.next().flatten(),
            outlets.next().flatten(),
        ];
        let asked = interests.iter().flatten();
        let mut fds: Vec<_> = asked.map(|&(fd, on)| PollFd::from_borrowed_fd(fd, on)).collect();
        loop {
            let wait = self.deadline().saturating_sub(self.now()).min(LONGEST_POLL);
            match poll(&mut fds, Timespec::try_from(wait).ok().as_ref()) {
                Ok(_) => break,
                Err(Errno::INTR) => {}
                Err(errno) => return Err(errno.into()),
            }
        }
        let mut found = fds.iter().map(PollFd::revents);
        let [signals, mode_changes, input, room_for_input, stdout, stderr, first, second] =
            interests.map(|interest| interest.and_then(|_| found.next()));
        let (outputs, outlets) = ([stdout, stderr], [first, second]);
        Ok(Ready { signals, mode_changes, input, room_for_input, outputs, outlets })
    }

    pub(super) fn expire(&mut self, ready: &Ready, now: Duration) {
        // A stream that was not polled, and could have been by now, may be ready.
        let is_quiet = |events: Option<PollFlags>, is_pollable: bool| {
            events.map_or(!is_pollable, |events| events.is_empty())
        };
        let timers = [
            (Timer::Output, is_quiet(ready.outputs[0], self.outputs[0].is_some())),
            (Timer::Input, is_quiet(ready.input, self.source().is_some())),
            (Timer::Limit, true),
        ];
        for (timer, is_quiet) in timers {
            if is_quiet
                && self.is_running(timer)
                && self.tap.deadline(timer).is_some_and(|deadline| deadline <= now)
            {
                self.tap.expire(timer, now, &mut self.out);
                self.obey();
            }
        }
    }
}
