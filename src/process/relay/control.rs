//! The relay's answers to signals, stops, exits and the passing of time.

use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::process::{Signal, getpid, kill_current_process_group, kill_process};
use rustix::stdio::stdout;
use rustix::termios::isatty;

use super::{LINGER, Relay};
use crate::process::child::{Change, Wiring};
use crate::process::job;
use crate::process::signals::ENDING;
use crate::process::tap::{Notice, Tap};

/// From `SIGTERM` to `SIGKILL`.
const GRACE: Duration = Duration::from_secs(2);

/// How long a run that was told to end still waits for the command's last
/// output, and then for the viewer to take it.
const PATIENCE: Duration = Duration::from_secs(1);

/// How often to look for what no descriptor or signal announces.
const LOOK_EVERY: Duration = Duration::from_millis(50);

/// A command that stops or exits this soon after a key or a signal does so in
/// answer to it.
const ANSWER_TIME: Duration = Duration::from_secs(2);

/// Ctrl-Z: plain, in kitty's protocol, and with xterm's `modifyOtherKeys`.
const SUSPEND_KEYS: [&[u8]; 3] = [b"\x1a", b"\x1b[122;5u", b"\x1b[27;5;122~"];

#[derive(Debug, Default)]
pub(super) struct Control {
    group: Group,
    /// The last signal that asked us to end, and when.
    signal: Option<(Signal, Duration)>,
    pub(super) got_interrupt: bool,
    give_up_at: Option<Duration>,
    last_key: Option<Duration>,
    /// A Ctrl-Z that has had no effect yet.
    suspend_key: Option<Duration>,
    /// The next `SIGTSTP` is the one that we sent to our own job.
    sent_stop: bool,
    last_look: Duration,
    /// The command is stopped until it is given our terminal.
    wants_terminal: bool,
}

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
enum Group {
    #[default]
    LeftAlone,
    Ending {
        kill_at: Duration,
    },
    Ended,
}

/// Who is to stop with the command.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
enum Scope {
    Ourselves,
    OurJob,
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

    pub(super) fn renew_patience(&mut self, now: Duration) {
        self.give_up_at = self.give_up_at.map(|_| now + PATIENCE);
    }

    pub(super) fn saw_keys(&mut self, keys: &[u8], now: Duration) {
        self.last_key = Some(now);
        self.suspend_key = SUSPEND_KEYS.iter().any(|key| keys.ends_with(key)).then_some(now);
    }
}

impl<T: Tap> Relay<'_, T> {
    pub(super) fn end_group(&mut self) {
        if self.control.group == Group::LeftAlone {
            self.control.group = Group::Ending { kill_at: self.now() + GRACE };
            self.child.terminate();
        }
    }

    pub(super) fn take_keyboard(&mut self) -> io::Result<()> {
        if let (Some(keyboard), Some(pty)) = (&mut self.keyboard, self.child.pty())
            && self.child.status().is_none()
        {
            keyboard.try_take(pty);
            if keyboard.is_taken() {
                self.feed.open(keyboard.terminal())?;
            }
        }
        Ok(())
    }

    pub(super) fn on_signals(&mut self) -> io::Result<()> {
        for signal in self.signals.take() {
            match signal {
                Signal::CHILD | Signal::XFSZ => {}
                Signal::TTIN | Signal::TTOU => {
                    self.take_terminal();
                    job::resume_if_foreground();
                }
                Signal::TSTP if std::mem::take(&mut self.control.sent_stop) => {}
                Signal::TSTP if !job::can_suspend() => {}
                Signal::TSTP => self.suspend(Scope::Ourselves)?,
                Signal::CONT => self.resume()?,
                Signal::WINCH => self.follow_size(),
                _ => self.pass_on(signal),
            }
        }
        self.check_child()
    }

    fn check_child(&mut self) -> io::Result<()> {
        while let Some(change) = self.child.change()? {
            match change {
                Change::Stopped(signal) => self.on_stop(signal)?,
                Change::Exited(status) => self.on_exit(status),
            }
        }
        Ok(())
    }

    fn follow_size(&self) {
        if !matches!(self.wiring, Wiring::Headless { .. }) && self.child.status().is_none() {
            self.child.follow_size();
        }
    }

    fn pass_on(&mut self, signal: Signal) {
        self.child.signal(signal);
        if !ENDING.contains(&signal) {
            return;
        }
        let now = self.now();
        if self.child.status().is_some() {
            self.control.give_up_at.get_or_insert(now + PATIENCE);
        } else {
            // A stopped command would not act on it.
            self.child.signal(Signal::CONT);
        }
        // `timeout` signals us and then our group, which is one request.
        let is_repeat = self.control.signal.is_some_and(|(last, at)| {
            (last, signal) == (Signal::TERM, Signal::TERM) && now >= at + LOOK_EVERY
        });
        self.control.signal = Some((signal, now));
        self.control.got_interrupt |= signal == Signal::INT;
        if is_repeat {
            self.end_group();
        }
        self.notify(Notice::Signalled(signal));
    }

    fn on_exit(&mut self, status: ExitStatus) {
        let now = self.now();
        self.linger_until = Some(now + LINGER);
        self.feed.close();
        self.control.wants_terminal = false;
        if self.take_terminal() {
            job::resume_if_foreground();
        }
        if self.control.signal.is_some_and(|(_, at)| now < at + ANSWER_TIME) {
            self.control.give_up_at = Some(now + PATIENCE);
        }
        // Give Ctrl-C back, in case the pipe that we write to is stuck.
        if let Some(keyboard) = self.keyboard.as_mut().filter(|_| !isatty(stdout())) {
            keyboard.restore();
        }
        self.notify(Notice::Exited(status));
    }

    fn on_stop(&mut self, signal: Signal) -> io::Result<()> {
        let follows_key = self.control.last_key.is_some_and(|at| self.now() < at + ANSWER_TIME);
        if matches!(signal, Signal::TTIN | Signal::TTOU) && self.child.pty().is_none() {
            self.lend_terminal();
            if self.control.wants_terminal {
                self.viewer.say("the command wants the terminal, and waits for the foreground");
            }
        } else if follows_key || job::is_foreground(self.child.group()) {
            self.suspend_job()?;
        }
        Ok(())
    }

    /// Ctrl-Z has reached only the command, and the shell waits for our whole job.
    fn suspend_job(&mut self) -> io::Result<()> {
        self.control.suspend_key = None;
        if !job::can_suspend() {
            self.child.signal(Signal::CONT);
            return Ok(());
        }
        self.suspend(Scope::OurJob)
    }

    fn lend_terminal(&mut self) {
        // First, since the rest of our job is in the background from the handover on.
        self.signals.set_lent(true);
        let is_lent = self.child.lend_terminal();
        self.signals.set_lent(is_lent);
        self.control.wants_terminal = !is_lent;
        if is_lent {
            self.child.signal(Signal::CONT);
        }
    }

    /// Returns whether it was lent.
    fn take_terminal(&mut self) -> bool {
        let was_lent = self.child.take_terminal();
        self.signals.set_lent(false);
        was_lent
    }

    /// Stops the command and `scope`, and returns once we are resumed.
    fn suspend(&mut self, scope: Scope) -> io::Result<()> {
        // The kernel drops `SIGTSTP` for a group that leads its own session.
        self.child.signal(if self.child.pty().is_some() { Signal::STOP } else { Signal::TSTP });
        let had_terminal = self.take_terminal();
        if let Some(keyboard) = &mut self.keyboard {
            keyboard.restore();
        }
        self.set_held(true);
        self.notify(Notice::Suspended);
        // Only now: once a script that runs us has stopped, the shell takes the terminal.
        self.control.sent_stop =
            scope == Scope::OurJob && kill_current_process_group(Signal::TSTP).is_ok();
        kill_process(getpid(), Signal::STOP)?;
        self.resume()?;
        if had_terminal {
            self.lend_terminal();
        }
        self.child.signal(Signal::CONT);
        Ok(())
    }

    fn resume(&mut self) -> io::Result<()> {
        if let Some(keyboard) = &mut self.keyboard {
            keyboard.reassert();
            self.follow_size();
        }
        self.take_keyboard()
    }

    fn next_look(&self) -> Duration {
        let awaits_keyboard = self.keyboard.as_ref().is_some_and(|keyboard| !keyboard.is_taken());
        let is_waiting = self.control.is_ending_group()
            || self.control.wants_terminal
            || self.control.suspend_key.is_some()
            || self.feed.owes_end()
            || awaits_keyboard && self.child.status().is_none();
        if is_waiting { self.control.last_look + LOOK_EVERY } else { Duration::MAX }
    }

    pub(super) fn control_deadline(&self) -> Duration {
        let give_up = self.control.give_up_at.filter(|_| !self.control.is_ending_group());
        give_up.unwrap_or(Duration::MAX).min(self.next_look())
    }

    pub(super) fn on_time(&mut self) -> io::Result<()> {
        let now = self.now();
        if let Group::Ending { kill_at } = self.control.group {
            let is_gone = self.child.is_group_gone();
            if !is_gone && now >= kill_at {
                self.child.signal(Signal::KILL);
            }
            if now >= kill_at + GRACE && self.child.status().is_none() {
                self.viewer.say("the command has not died of SIGKILL; leaving it");
                let status = self.child.abandon();
                self.on_exit(status);
            }
            if is_gone || now >= kill_at && self.child.status().is_some() {
                self.control.group = Group::Ended;
                self.control.give_up_at = Some(now + PATIENCE);
            }
        }
        if now >= self.next_look() { self.look(now) } else { Ok(()) }
    }

    fn look(&mut self, now: Duration) -> io::Result<()> {
        self.control.last_look = now;
        self.take_keyboard()?;
        if self.control.wants_terminal {
            self.lend_terminal();
        }
        self.control.suspend_key.take_if(|at| now >= *at + ANSWER_TIME);
        // The wait lets a program that has left raw mode say its last words.
        if self.control.suspend_key.is_some_and(|at| now >= at + 2 * LOOK_EVERY)
            && (self.child.is_stopped() || self.child.would_stop())
        {
            self.suspend_job()?;
        }
        if let Some(pty) = self.child.pty().filter(|_| self.feed.owes_end()) {
            self.feed.type_end(pty);
        }
        Ok(())
    }
}
