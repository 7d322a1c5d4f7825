//! What the event loop waits for, and for how long.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

use rustix::event::PollFlags;

use super::{ChildOutput, EventLoop, STREAMS};
use crate::common::poll;
use crate::process::outlet::Outlet;
use crate::process::tap::{Stream, Tap, Timer};

/// What one poll found. `None` is for a descriptor that was not asked about.
pub(super) struct Ready {
    pub(super) signals: Option<PollFlags>,
    pub(super) mode_changes: Option<PollFlags>,
    pub(super) input: Option<PollFlags>,
    pub(super) room_for_input: Option<PollFlags>,
    pub(super) outputs: [Option<PollFlags>; 2],
    pub(super) outlets: [Option<PollFlags>; 2],
}

impl<T: Tap> EventLoop<'_, T> {
    /// The output to read next. None while its viewer is behind, which is what
    /// slows the command and bounds our memory.
    fn readable(&self, stream: Stream) -> Option<&ChildOutput> {
        self.outputs[stream as usize].as_ref().filter(|_| !self.outlets.get(stream).is_behind())
    }

    /// Whether silence on a timer's stream would be the stream's own.
    fn is_running(&self, timer: Timer) -> bool {
        match timer {
            Timer::Output => !self.is_finished && !self.outlets.get(Stream::Stdout).is_behind(),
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
        let mut outlets = self.outlets.iter().map(Outlet::interest);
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
        let [signals, mode_changes, input, room_for_input, stdout, stderr, first, second] =
            poll::any(interests, self.deadline().saturating_sub(self.now()))?;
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
                self.carry_out();
            }
        }
    }
}
