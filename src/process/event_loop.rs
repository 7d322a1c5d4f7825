//! The loop that moves bytes between a command and its viewer.

mod control;
mod turns;
mod waiting;

use std::ffi::OsString;
use std::io;
use std::os::fd::OwnedFd;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use bstr::ByteSlice;
use rustix::event::PollFlags;
use rustix::io::Errno;

use self::control::Control;
use self::turns::Turns;
use self::waiting::Ready;
use super::child::{Child, Wiring};
use super::ending::Ending;
use super::feed::Feed;
use super::forwarder;
use super::job::Foreground;
use super::keyboard::Keyboard;
use super::outlet::{self, Outlet, Outlets};
use super::signals::{self, Signals};
use super::stdio::READ_LEN;
use super::tap::{Notice, Out, Stream, Tap, Timer};
use crate::common::exit;
use crate::common::output::Closed;
use crate::common::poll::is_ready;

const STREAMS: [Stream; 2] = [Stream::Stdout, Stream::Stderr];

/// How long after the command's exit its children may keep its output open.
const DRAIN_TIME: Duration = Duration::from_secs(2);

/// The most that is read from an output after that. No pipe holds more, so all
/// that the command wrote gets to a slow viewer.
const DRAIN_LEN: usize = 1024 * 1024;

/// Runs `argv` to its end, passing signals on to its process group.
///
/// If our standard output fails, the group is ended and the failure returned. A reader who
/// merely went away does not hide that the command failed by itself.
/// It forks, so it must be called before any thread is started.
pub(crate) fn run(argv: &[OsString], wiring: Wiring, tap: &mut impl Tap) -> Result<Ending> {
    // First, so that none is missed, and none kills us with a raw terminal.
    let held = signals::hold().context("cannot catch signals")?;
    let start = Instant::now();
    let (child, ends) = Child::start(argv, wiring)?;
    let signals = Signals::listen(held).context("cannot catch signals")?;
    let outlets = Outlets::open().context("cannot use standard output")?;
    let keyboard = child.pty.as_ref().and_then(|pty| Keyboard::find(wiring, pty));
    let mut feed = Feed::new(ends.input);
    if keyboard.is_none() && matches!(wiring, Wiring::TappedPipes | Wiring::Pty) {
        feed.open_shared(child.pty.as_ref()).context("cannot use standard input")?;
    }
    let mut event_loop = EventLoop {
        tap,
        out: Out::default(),
        start,
        wiring,
        keyboard,
        foreground: Foreground::new(child.group),
        child,
        outlets,
        feed,
        outputs: ends.outputs.map(|fd| fd.map(|fd| ChildOutput { fd, allowance: DRAIN_LEN })),
        left_open: [None, None],
        control: Control::default(),
        turns: Turns::default(),
        drain_until: None,
        is_held: false,
        is_finished: false,
        signals,
    };
    let ending = event_loop.run().context("cannot relay the command")?;
    match event_loop.outlets.failure() {
        Some(failure) if Closed::caused(&failure) && event_loop.has_failed(&ending) => {}
        Some(failure) => return Err(failure.into()),
        None if ending.is_cut_short || matches!(wiring, Wiring::Headless { .. }) => {}
        None => event_loop.forward_late_output(),
    }
    Ok(ending)
}

struct ChildOutput {
    fd: OwnedFd,
    /// What is left of [`DRAIN_LEN`].
    allowance: usize,
}

struct EventLoop<'t, T> {
    tap: &'t mut T,
    out: Out,
    start: Instant,
    wiring: Wiring,
    keyboard: Option<Keyboard>,
    foreground: Foreground,
    child: Child,
    outlets: Outlets,
    feed: Feed,
    outputs: [Option<ChildOutput>; 2],
    /// The outputs that children still held open when we stopped reading.
    left_open: [Option<ChildOutput>; 2],
    control: Control,
    turns: Turns,
    drain_until: Option<Duration>,
    is_held: bool,
    is_finished: bool,
    /// Last, so that it is dropped after the terminal is restored.
    signals: Signals,
}

impl<T: Tap> EventLoop<'_, T> {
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

    fn forward_late_output(&mut self) {
        let limit = self.tap.deadline(Timer::Limit);
        let time_left = limit.map_or(Duration::MAX, |at| at.saturating_sub(self.now()));
        let targets = [self.tap.late_output(), Some(Stream::Stderr)];
        for (output, to) in std::mem::take(&mut self.left_open).into_iter().zip(targets) {
            if let Some(output) = output
                && let Err(error) = forwarder::start(output.fd, to.map(Stream::ours), time_left)
            {
                exit::say(format_args!("cannot forward the output of the children left: {error}"));
            }
        }
    }

    fn now(&self) -> Duration {
        self.start.elapsed()
    }

    fn notify(&mut self, notice: Notice) {
        self.tap.notice(notice, self.start.elapsed(), &mut self.out);
        self.carry_out();
    }

    /// Does what the tap has asked for.
    fn carry_out(&mut self) {
        for stream in STREAMS {
            let bytes = self.out.stream(stream);
            let is_from_pty = stream == Stream::Stdout && self.child.pty.is_some();
            if is_from_pty && !bytes.is_empty() && outlet::adds_returns(rustix::stdio::stdout()) {
                // The PTY has added them once already.
                *bytes = bytes.replace("\r\n", "\n");
            }
            self.outlets.get_mut(stream).put(bytes);
            bytes.clear();
        }
        for message in self.out.messages.drain(..) {
            self.outlets.say(&message);
        }
        if !self.out.replies.is_empty() {
            self.feed.put(&self.out.replies);
            self.out.replies.clear();
        }
        if std::mem::take(&mut self.out.stop_draining) {
            self.drain_until = self.drain_until.map(|until| until.min(self.now()));
        }
        if let Some(reach) = self.out.end.take() {
            self.end(reach);
        }
        if std::mem::take(&mut self.out.asks_if_reading)
            && self.child.pty.as_ref().is_some_and(|pty| pty.is_awaited(|| self.child.family()))
        {
            self.notify(Notice::Reading);
        }
    }

    fn set_held(&mut self, is_held: bool) {
        if std::mem::replace(&mut self.is_held, is_held) != is_held {
            self.notify(if is_held { Notice::Held } else { Notice::Released });
        }
    }

    /// Draws the conclusions of a turn, the last of which is that the run is over.
    fn settle(&mut self) -> io::Result<Option<Ending>> {
        if let Some(failure) = self.outlets.failure() {
            self.on_lost_output(Closed::caused(&failure));
        }
        let is_behind = self.outlets.iter().any(Outlet::is_behind);
        self.set_held(is_behind);
        let Some(status) = self.child.status else { return Ok(None) };
        let is_out_of_patience = self.control.is_out_of_patience(self.now());
        if self.control.is_ending_group() || self.is_reading() && !is_out_of_patience {
            return Ok(None);
        }
        if !std::mem::replace(&mut self.is_finished, true) {
            STREAMS.into_iter().for_each(|stream| self.leave_open(stream));
            self.notify(Notice::Finished);
            self.control.renew_patience(self.now());
        }
        self.outlets.shut()?;
        let is_delivered = self.outlets.iter().all(Outlet::is_done);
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

    /// Stops reading an output that has not ended.
    fn leave_open(&mut self, stream: Stream) {
        if let Some(output) = self.outputs[stream as usize].take() {
            self.left_open[stream as usize] = Some(output);
        }
    }

    fn is_reading(&self) -> bool {
        self.outputs.iter().any(Option::is_some)
    }

    fn move_input(&mut self, ready: &Ready, buffer: &mut [u8], now: Duration) {
        if is_ready(ready.room_for_input) {
            self.feed.send();
        }
        let is_due = self.feed.deadline().is_some_and(|at| now >= at);
        if !is_due && (!is_ready(ready.input) || self.source().is_none()) {
            return;
        }
        let bytes = match self.keyboard.as_mut().filter(|keyboard| keyboard.passes_lines()) {
            Some(keyboard) => keyboard.offer_line(&self.child, &mut self.feed, buffer, now),
            None => self.feed.read(buffer, self.child.pty.is_some(), now).inspect(|bytes| {
                self.on_keys(bytes, now);
                self.feed.put(bytes);
                if let Some(pty) = self.child.pty.as_ref().filter(|_| self.keyboard.is_none()) {
                    self.feed.push_long_line(bytes, pty);
                }
            }),
        };
        if let Some(bytes) = bytes.filter(|bytes| !bytes.is_empty()) {
            self.tap.input(bytes, now, &mut self.out);
            self.carry_out();
        }
    }

    fn move_output(&mut self, stream: Stream, ready: &Ready, buffer: &mut [u8], now: Duration) {
        let index = stream as usize;
        if let Some(events) = ready.outlets[index].filter(|events| !events.is_empty()) {
            self.outlets.get_mut(stream).on_ready(events);
        }
        let is_overdue = self.drain_until.is_some_and(|until| now >= until);
        let is_due = is_ready(ready.outputs[index]) || is_overdue && ready.outputs[index].is_some();
        let has_bytes = ready.outputs[index].is_some_and(|events| events.contains(PollFlags::IN));
        let is_due = is_due && (!has_bytes || self.may_write(stream));
        let Some(output) = self.outputs[index].as_mut().filter(|_| is_due) else { return };
        let goes_on = match rustix::io::read(&output.fd, &mut *buffer) {
            Ok(len @ 1..) => {
                if is_overdue {
                    output.allowance = output.allowance.saturating_sub(len);
                }
                self.tap.output(stream, &buffer[..len], now, &mut self.out);
                self.control.note_output(len);
                output.allowance > 0
            }
            Err(Errno::INTR) => true,
            Err(Errno::AGAIN) => !is_overdue,
            // A PTY's end is `EIO` on Linux, and that or an empty read on macOS.
            Ok(0) | Err(_) => {
                self.outputs[index] = None;
                false
            }
        };
        if !goes_on {
            self.leave_open(stream);
        }
        self.carry_out();
    }
}
