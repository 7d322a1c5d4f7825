//! The loop that moves bytes between a command and its viewer.

mod control;
mod turns;

use std::ffi::OsString;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use bstr::ByteSlice;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use self::control::Control;
use self::turns::Turns;
use super::child::{Child, Wiring};
use super::ending::Ending;
use super::feed::Feed;
use super::job::Loan;
use super::keyboard::Keyboard;
use super::outlet::{self, Outlet, Viewer};
use super::signals::{self, Signals};
use super::stdio::READ_LEN;
use super::tap::{Notice, Out, Reach, Stream, Tap, Timer};

const STREAMS: [Stream; 2] = [Stream::Stdout, Stream::Stderr];

/// How long after the command's exit its children may keep its output open.
const LINGER: Duration = Duration::from_secs(2);

/// The most that is read from an output after that. No pipe holds more, so all
/// that the command wrote gets to a slow viewer.
const LINGER_LEN: usize = 1024 * 1024;

/// macOS refuses a timeout of more than 24 days.
const LONGEST_POLL: Duration = Duration::from_secs(3600);

/// Runs `argv` to its end, passing signals on to its process group.
///
/// If our standard output fails, the group is ended and the failure returned.
/// It forks, so it must be called before any thread is started.
pub(crate) fn relay(argv: &[OsString], wiring: Wiring, tap: &mut impl Tap) -> Result<Ending> {
    // First, so that none is missed, and none kills us with a raw terminal.
    let held = signals::hold().context("cannot catch signals")?;
    let start = Instant::now();
    let (child, ends) = Child::start(argv, wiring)?;
    let signals = Signals::listen(held).context("cannot catch signals")?;
    let viewer = Viewer::open().context("cannot use standard output")?;
    let keyboard = child.pty.as_ref().and_then(|pty| Keyboard::find(wiring, pty));
    let mut relay = Relay {
        tap,
        out: Out::default(),
        start,
        wiring,
        keyboard,
        loan: Loan::new(child.group),
        child,
        viewer,
        feed: Feed::new(ends.input),
        outputs: ends.outputs.map(|fd| fd.map(|fd| Output { fd, allowance: LINGER_LEN })),
        control: Control::default(),
        turns: Turns::default(),
        linger_until: None,
        is_held: false,
        is_finished: false,
        signals,
    };
    if relay.keyboard.is_none() && matches!(wiring, Wiring::Pipes(_) | Wiring::Pty) {
        relay.feed.open(rustix::stdio::stdin()).context("cannot use standard input")?;
    }
    let ending = relay.run().context("cannot relay the command")?;
    relay.viewer.failure().map_or(Ok(ending), |failure| Err(failure.into()))
}

struct Output {
    fd: OwnedFd,
    /// What is left of [`LINGER_LEN`].
    allowance: usize,
}

/// What one poll found. `None` is for a descriptor that was not asked about.
struct Ready {
    signals: Option<PollFlags>,
    mode_changes: Option<PollFlags>,
    input: Option<PollFlags>,
    room_for_input: Option<PollFlags>,
    outputs: [Option<PollFlags>; 2],
    outlets: [Option<PollFlags>; 2],
}

fn is_ready(events: Option<PollFlags>) -> bool {
    events.is_some_and(|events| !events.is_empty())
}

struct Relay<'t, T> {
    tap: &'t mut T,
    out: Out,
    start: Instant,
    wiring: Wiring,
    keyboard: Option<Keyboard>,
    loan: Loan,
    child: Child,
    viewer: Viewer,
    feed: Feed,
    outputs: [Option<Output>; 2],
    control: Control,
    turns: Turns,
    linger_until: Option<Duration>,
    is_held: bool,
    is_finished: bool,
    /// Last, so that it is dropped after the terminal is restored.
    signals: Signals,
}

impl<T: Tap> Relay<'_, T> {
    fn run(&mut self) -> io::Result<Ending> {
        let mut buffer = vec![0; READ_LEN];
        self.notify(Notice::Started);
        loop {
            if let Some(ending) = self.settle()? {
                return Ok(ending);
            }
            self.follow_modes()?;
            let ready = self.poll()?;
            let now = self.now();
            if let Some(keyboard) = self.keyboard.as_ref().filter(|_| is_ready(ready.mode_changes))
            {
                keyboard.mode_changes.clear();
            }
            // Before input, which is the shell's once the command has stopped or exited.
            if is_ready(ready.signals) {
                self.on_signals();
            }
            // Before a query goes out, or the terminal would echo its answer.
            self.follow_modes()?;
            self.move_input(&ready, &mut buffer, now);
            for stream in STREAMS {
                self.move_output(stream, &ready, &mut buffer, now);
            }
            if let Some(pty) = self.child.pty.as_mut().filter(|_| self.child.status.is_some()) {
                pty.release_if_drained();
            }
            self.expire(&ready, now);
            self.on_time();
        }
    }

    fn now(&self) -> Duration {
        self.start.elapsed()
    }

    fn notify(&mut self, notice: Notice) {
        self.tap.notice(notice, self.start.elapsed(), &mut self.out);
        self.obey();
    }

    /// Does what the tap has asked for.
    fn obey(&mut self) {
        for stream in STREAMS {
            let bytes = self.out.stream(stream);
            let is_from_pty = stream == Stream::Stdout && self.child.pty.is_some();
            if is_from_pty && !bytes.is_empty() && outlet::adds_returns(rustix::stdio::stdout()) {
                // The PTY has added them once already.
                *bytes = bytes.replace("\r\n", "\n");
            }
            self.viewer.outlet_mut(stream).put(bytes);
            bytes.clear();
        }
        for message in self.out.messages.drain(..) {
            self.viewer.say(&message);
        }
        if !self.out.replies.is_empty() {
            self.feed.put(&self.out.replies);
            self.out.replies.clear();
        }
        if std::mem::take(&mut self.out.stop_lingering) {
            self.linger_until = self.linger_until.map(|until| until.min(self.now()));
        }
        if let Some(reach) = self.out.end.take() {
            self.end(reach);
        }
    }

    fn set_held(&mut self, is_held: bool) {
        if std::mem::replace(&mut self.is_held, is_held) != is_held {
            self.notify(if is_held { Notice::Held } else { Notice::Released });
        }
    }

    /// Draws the conclusions of a turn, the last of which is that the run is over.
    fn settle(&mut self) -> io::Result<Option<Ending>> {
        if self.viewer.failure().is_some() {
            self.end(Reach::Group);
        }
        let is_behind = self.viewer.outlets().any(Outlet::is_behind);
        self.set_held(is_behind);
        let Some(status) = self.child.status else { return Ok(None) };
        let is_out_of_patience = self.control.is_out_of_patience(self.now());
        if self.control.is_ending_group() || self.is_reading() && !is_out_of_patience {
            return Ok(None);
        }
        if !std::mem::replace(&mut self.is_finished, true) {
            self.outputs = [None, None];
            self.notify(Notice::Finished);
            self.control.renew_patience(self.now());
        }
        self.viewer.shut()?;
        let is_delivered = self.viewer.outlets().all(Outlet::is_done);
        if !is_delivered && !self.control.is_out_of_patience(self.now()) {
            return Ok(None);
        }
        let fatal = self.hand_back(status);
        Ok(Some(Ending {
            status,
            signal: self.control.signal(),
            is_cut_short: !is_delivered,
            fatal,
        }))
    }

    fn is_reading(&self) -> bool {
        self.outputs.iter().any(Option::is_some)
    }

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
        let linger = self.linger_until.filter(|_| can_read);
        taps.chain([linger]).flatten().fold(self.control_deadline(), Duration::min)
    }

    /// The input to read next.
    fn source(&self) -> Option<BorrowedFd<'_>> {
        let is_open = self.keyboard.as_ref().is_none_or(|keyboard| keyboard.listens(self.now()));
        self.feed.source().filter(|_| is_open)
    }

    fn poll(&self) -> io::Result<Ready> {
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

    fn move_input(&mut self, ready: &Ready, buffer: &mut [u8], now: Duration) {
        if is_ready(ready.room_for_input) {
            self.feed.send();
        }
        if !is_ready(ready.input) || self.source().is_none() {
            return;
        }
        let bytes = match self.keyboard.as_mut().filter(|keyboard| keyboard.passes_lines()) {
            Some(keyboard) => keyboard.offer_line(&self.child, &mut self.feed, buffer, now),
            None => self.feed.read(buffer, self.child.pty.is_some()).inspect(|bytes| {
                self.on_keys(bytes, now);
                self.feed.put(bytes);
            }),
        };
        if let Some(bytes) = bytes.filter(|bytes| !bytes.is_empty()) {
            self.tap.input(bytes, now, &mut self.out);
            self.obey();
        }
    }

    fn move_output(&mut self, stream: Stream, ready: &Ready, buffer: &mut [u8], now: Duration) {
        let index = stream as usize;
        if let Some(events) = ready.outlets[index].filter(|events| !events.is_empty()) {
            self.viewer.outlet_mut(stream).on_ready(events);
        }
        let is_overdue = self.linger_until.is_some_and(|until| now >= until);
        let is_due = is_ready(ready.outputs[index]) || is_overdue && ready.outputs[index].is_some();
        let has_bytes = ready.outputs[index].is_some_and(|events| events.contains(PollFlags::IN));
        let is_due = is_due && (!has_bytes || self.may_write(stream));
        let Some(output) = self.outputs[index].as_mut().filter(|_| is_due) else { return };
        let is_open = match rustix::io::read(&output.fd, &mut *buffer) {
            Ok(len @ 1..) => {
                if is_overdue {
                    output.allowance = output.allowance.saturating_sub(len);
                }
                self.tap.output(stream, &buffer[..len], now, &mut self.out);
                output.allowance > 0
            }
            Err(Errno::INTR) => true,
            Err(Errno::AGAIN) => !is_overdue,
            // A PTY's end is `EIO` on Linux, and that or an empty read on macOS.
            Ok(0) | Err(_) => false,
        };
        if !is_open {
            self.outputs[index] = None;
        }
        self.obey();
    }

    fn expire(&mut self, ready: &Ready, now: Duration) {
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
