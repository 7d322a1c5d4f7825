//! How a run ends: the event loop's answers to signals, exits and the passing of time.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::process::Signal;

use super::{DRAIN_LEN, DRAIN_TIME, EventLoop};
use crate::process::ending::Ending;
use crate::process::job::{self, LOOK_EVERY};
use crate::process::signals::ENDING;
use crate::process::tap::{Notice, Reach, Tap};

/// From `SIGTERM` to `SIGKILL`, and from the loss of the reader to `SIGTERM`.
const GRACE: Duration = Duration::from_secs(2);

/// How long a run that was told to end still waits for the command's last
/// output, and then for the viewer to take it.
const PATIENCE: Duration = Duration::from_secs(1);

/// A command that stops or exits this soon after a key or a signal does so in
/// answer to it.
pub(super) const ANSWER_TIME: Duration = Duration::from_secs(2);

#[derive(Debug, Default)]
pub(super) struct Control {
    group: Group,
    /// The last signal that asked us to end, and when.
    signal: Option<(Signal, Duration)>,
    got_interrupt: bool,
    /// We asked the command to end while it was running.
    was_ended: bool,
    /// The signal of a key that the rest of our job missed, as the terminal was lent.
    missed_signal: Option<Signal>,
    /// The signal to die of, however the command ends.
    fatal: Option<Signal>,
    give_up_at: Option<Duration>,
    last_look: Duration,
    /// When the reader of our output went away, and how much the command has written since.
    unread: Option<(Duration, usize)>,
}

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
enum Group {
    #[default]
    LeftAlone,
    Ending {
        kill_at: Duration,
        reach: Reach,
    },
    Ended,
}

impl Control {
    pub(super) fn signal(&self) -> Option<Signal> {
        self.signal.map(|(signal, _)| signal)
    }

    pub(super) fn is_ending_group(&self) -> bool {
        matches!(self.group, Group::Ending { .. })
    }

    pub(super) fn is_out_of_patience(&self, now: Duration) -> bool {
        self.give_up_at.is_some_and(|at| now >= at)
    }

    pub(super) fn note_output(&mut self, len: usize) {
        self.unread = self.unread.map(|(since, before)| (since, before + len));
    }

    pub(super) fn renew_patience(&mut self, now: Duration) {
        self.give_up_at = self.give_up_at.map(|_| now + PATIENCE);
    }
}

impl<T: Tap> EventLoop<'_, T> {
    pub(super) fn end(&mut self, reach: Reach) {
        if self.control.group == Group::LeftAlone {
            self.control.group = Group::Ending { kill_at: self.now() + GRACE, reach };
            self.control.was_ended = self.child.status.is_none();
            if reach == Reach::Family {
                self.child.gather_family();
            }
            self.child.terminate();
        }
    }

    /// Ends the command. If the reader has merely gone, as `head` does, it first gets the time
    /// to exit with a status of its own, unless it floods us.
    pub(super) fn on_lost_output(&mut self, has_reader_gone: bool) {
        let now = self.now();
        let (since, len) = *self.control.unread.get_or_insert((now, 0));
        let is_over = self.child.status.is_some() || now >= since + GRACE || len > DRAIN_LEN;
        if is_over || !has_reader_gone {
            self.end(Reach::Group);
        }
    }

    /// Whether the command failed, other than by the signals with which we ended it.
    pub(super) fn has_failed(&self, ending: &Ending) -> bool {
        let ours = [Signal::TERM, Signal::KILL, Signal::HUP].map(|signal| 128 + signal.as_raw());
        let is_ours = self.control.was_ended && ours.contains(&ending.code().into());
        !ending.status.success() && !is_ours
    }

    pub(super) fn on_signals(&mut self) {
        for signal in self.signals.take() {
            match signal {
                Signal::CHILD => {}
                Signal::TSTP | Signal::TTIN | Signal::TTOU => self.on_stop_signal(signal),
                Signal::CONT => self.on_resume(),
                Signal::WINCH => self.follow_size(),
                Signal::ALARM | Signal::USR1 | Signal::USR2 => {
                    self.child.signal(signal);
                    self.notify(Notice::Signalled(signal));
                }
                _ => self.on_ending_signal(signal),
            }
        }
        while let Some(change) = self.child.change() {
            match change.stopped_signal() {
                Some(signal) => self.on_command_stop(Signal::from_named_raw(signal)),
                None => self.on_exit(change),
            }
        }
    }

    fn on_ending_signal(&mut self, signal: Signal) {
        let now = self.now();
        // `timeout` signals us and then our group, which is one request.
        let is_repeat = self.control.signal.is_some_and(|(last, at)| {
            (last, signal) == (Signal::TERM, Signal::TERM) && now >= at + LOOK_EVERY
        });
        self.control.signal = Some((signal, now));
        self.control.got_interrupt |= signal == Signal::INT;
        match signal {
            Signal::INT | Signal::QUIT => self.child.signal_foreground(signal),
            _ if ENDING.contains(&signal) => self.child.signal(signal),
            // Such as `XCPU` or `ABRT`, which are about us and not the command.
            _ => self.control.fatal = Some(signal),
        }
        if is_repeat || self.control.fatal == Some(signal) {
            self.end(Reach::Family);
        }
        if self.child.status.is_none() {
            // A stopped command would not act on it.
            self.child.resume();
        } else {
            self.control.give_up_at.get_or_insert(now + PATIENCE);
            // With the command gone, Ctrl-C is for the script that runs us.
            self.control.fatal = self.control.fatal.or((signal == Signal::INT).then_some(signal));
        }
        self.notify(Notice::Signalled(signal));
    }

    fn on_exit(&mut self, status: ExitStatus) {
        let now = self.now();
        self.drain_until = Some(now + DRAIN_TIME);
        self.feed.close();
        if self.foreground.take_back() {
            job::resume_if_foreground();
            let mut keyed = [Signal::INT, Signal::QUIT].into_iter();
            let cause = keyed.find(|signal| status.signal() == Some(signal.as_raw()));
            let was_typed = self.foreground.had_signal_keys() && self.control.signal.is_none();
            self.control.missed_signal = cause.filter(|_| was_typed);
        }
        if self.control.signal.is_some_and(|(_, at)| now < at + ANSWER_TIME) {
            self.control.give_up_at = Some(now + PATIENCE);
        }
        self.notify(Notice::Exited(status));
    }

    /// Restores the terminal, and only then gives our job the Ctrl-C that it missed,
    /// since a script may die of it at once. Returns the signal for us to die of.
    pub(super) fn hand_back(&mut self, status: ExitStatus) -> Option<Signal> {
        let typed = self.keyboard.take().and_then(|keyboard| keyboard.typed_signal);
        let missed = typed.or(self.control.missed_signal);
        if let Some(signal) = missed {
            self.signals.send_to_job(signal);
        }
        // A shell goes on with its script unless its command died of the interrupt.
        let is_interrupted = (self.control.got_interrupt || missed == Some(Signal::INT))
            && status.signal() == Some(Signal::INT.as_raw());
        self.control.fatal.or(is_interrupted.then_some(Signal::INT))
    }

    pub(super) fn control_deadline(&self) -> Duration {
        let is_looking = self.control.is_ending_group()
            || self.control.unread.is_some()
            || self.feed.must_type_end()
            || self.keyboard.is_some()
            || self.turns.is_waiting();
        let deadlines = [
            is_looking.then_some(self.control.last_look + LOOK_EVERY),
            self.control.give_up_at.filter(|_| !self.control.is_ending_group()),
            self.feed.deadline(),
            self.keyboard.as_ref().and_then(|keyboard| keyboard.deadline(self.now())),
        ];
        deadlines.into_iter().flatten().min().unwrap_or(Duration::MAX)
    }

    pub(super) fn on_time(&mut self) {
        let now = self.now();
        if let Group::Ending { kill_at, reach } = self.control.group {
            self.go_on_ending(kill_at, reach, now);
        }
        if now >= self.control.last_look + LOOK_EVERY {
            self.control.last_look = now;
            self.look_at_turns(now);
            if let Some(pty) = self.child.pty.as_ref().filter(|_| self.feed.must_type_end()) {
                self.feed.type_end(pty);
            }
        }
    }

    fn go_on_ending(&mut self, kill_at: Duration, reach: Reach, now: Duration) {
        if reach == Reach::Family && (now >= kill_at || self.child.is_gone()) {
            // It may have started more since it was asked to end.
            self.child.gather_family();
        }
        if now >= kill_at {
            self.child.signal(Signal::KILL);
        }
        if now >= kill_at + GRACE && self.child.status.is_none() {
            self.outlets.say("the command has not died of SIGKILL; leaving it");
            let status = *self.child.status.insert(ExitStatus::from_raw(Signal::KILL.as_raw()));
            self.on_exit(status);
        }
        if self.child.is_gone() || now >= kill_at && self.child.status.is_some() {
            self.control.group = Group::Ended;
            self.control.give_up_at = Some(now + PATIENCE);
        }
    }
}
