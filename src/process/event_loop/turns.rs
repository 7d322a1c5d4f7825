//! How the event loop takes turns at the terminal with the command and the shell:
//! modes, sizes, stops and resumptions.

use std::io;
use std::time::Duration;

use nix::sys::termios::LocalFlags;
use rustix::process::Signal;
use rustix::stdio::stdout;
use rustix::termios::isatty;
use ttysieve_relay::{Action, Filter, Key, KeyCode, Keys, Modifiers};

use super::EventLoop;
use super::control::ANSWER_TIME;
use crate::process::child::Wiring;
use crate::process::job::{self, LOOK_EVERY};
use crate::process::pty::Pty;
use crate::process::tap::{Notice, Stream, Tap};
use crate::process::{procfs, signals};

const CTRL_Z: Key = Key::new(KeyCode::Char('z'), Modifiers::CTRL);

/// How long a program that has left raw mode after Ctrl-Z has to stop by itself.
const TIME_TO_STOP: Duration = Duration::from_millis(300);

#[derive(Debug, Default)]
pub(super) struct Turns {
    pause: Pause,
    keys: Keys,
    /// The command is to be lent our terminal as soon as it is ours.
    wants_terminal: bool,
    /// Someone else has stopped the command, and we have not followed.
    is_left_stopped: bool,
    /// When the command read Ctrl-Z as a key, and when it was last seen in raw mode.
    suspend_key: Option<(Duration, Duration)>,
}

/// The steps by which we stop with the command.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
enum Pause {
    #[default]
    None,
    /// We have passed `SIGTSTP` on, and the command decides whether to stop.
    Asked,
    /// The terminal is restored, and the command's last words are on their way.
    Due { at: Duration, with_job: bool },
    /// We have been resumed, and are yet to hear of it.
    Over,
}

impl Turns {
    pub(super) fn is_waiting(&self) -> bool {
        self.wants_terminal || self.is_pausing()
    }

    fn is_pausing(&self) -> bool {
        matches!(self.pause, Pause::Due { .. } | Pause::Over)
    }
}

impl<T: Tap> EventLoop<'_, T> {
    pub(super) fn follow_modes(&mut self) -> io::Result<()> {
        let (Some(keyboard), Some(pty)) = (&mut self.keyboard, &self.child.pty) else {
            return Ok(());
        };
        // Output that waits for the terminal was made for the modes that it has.
        let is_mid_output = self.outlets.get(Stream::Stdout).is_behind() && isatty(stdout());
        if self.turns.is_pausing() || is_mid_output {
            return Ok(());
        }
        let was_in_use = keyboard.is_in_use();
        keyboard.follow(&self.child, pty);
        if keyboard.is_in_use() && !was_in_use {
            // No resize is announced to the background.
            pty.follow_size();
            self.feed.open(keyboard.terminal)?;
        }
        Ok(())
    }

    pub(super) fn follow_size(&self) {
        let is_followed = !matches!(self.wiring, Wiring::Headless { .. });
        if is_followed && !self.child.pty.as_ref().is_some_and(Pty::follow_size) {
            self.child.signal(Signal::WINCH);
        }
    }

    pub(super) fn on_stop_signal(&mut self, signal: Signal) {
        if signal != Signal::TSTP {
            // A pager later in our pipeline wants the terminal.
            self.foreground.take_back();
            if job::resume_if_foreground() {
                return;
            }
        }
        if !job::can_suspend() || self.turns.is_pausing() {
            return;
        }
        let command = self.child.group;
        let is_its_choice = procfs::ignores(command, Signal::TSTP)
            || procfs::catches(command, Signal::TSTP)
            || self.child.inner_job().is_some();
        self.child.signal_foreground(Signal::TSTP);
        if is_its_choice && !self.turns.is_left_stopped && self.child.status.is_none() {
            self.turns.pause = Pause::Asked;
        } else {
            self.begin_pause(false);
        }
    }

    pub(super) fn on_command_stop(&mut self, signal: Option<Signal>) {
        let keyboard = self.keyboard.as_ref().filter(|keyboard| keyboard.is_in_use());
        // Anyone may send `STOP`, and then resume the command alone.
        let is_at_terminal = keyboard.is_some_and(|keyboard| {
            signal != Some(Signal::STOP)
                || keyboard.last_key.is_some_and(|at| self.now() < at + ANSWER_TIME)
        });
        if self.turns.is_pausing() {
            return;
        }
        if matches!(signal, Some(Signal::TTIN | Signal::TTOU)) && self.child.pty.is_none() {
            self.turns.wants_terminal = true;
            if !self.give_terminal_if_wanted() {
                self.outlets.say("the command wants the terminal, and waits for the foreground");
            }
        } else if self.turns.pause == Pause::Asked {
            self.begin_pause(false);
        } else if is_at_terminal || self.foreground.is_theirs() {
            self.pause_job();
        } else {
            self.turns.is_left_stopped = true;
            // So that it sees what becomes of the command.
            self.child.signal_leader(Signal::CONT);
        }
    }

    /// Under `stty tostop`, a job stops before it writes from the background.
    pub(super) fn may_write(&mut self, stream: Stream) -> bool {
        let may = !job::stops_writers(stream.ours())
            || self.foreground.is_theirs()
            || !job::can_suspend();
        if !may && !self.turns.is_pausing() {
            self.child.signal_foreground(Signal::TSTP);
            self.begin_pause(true);
        }
        may
    }

    /// Ctrl-Z has reached only the command, and the shell waits for our whole job.
    fn pause_job(&mut self) {
        let has_shell = self.keyboard.as_ref().is_none_or(|keyboard| keyboard.is_controlling);
        if has_shell && job::can_suspend() { self.begin_pause(true) } else { self.child.resume() }
    }

    fn begin_pause(&mut self, with_job: bool) {
        // Now, since the shell takes the terminal once a script that runs us has stopped.
        self.turns.wants_terminal |= self.foreground.take_back();
        if let Some(keyboard) = &mut self.keyboard {
            keyboard.restore();
        }
        if std::mem::take(&mut self.turns.is_left_stopped) {
            self.child.signal_leader(Signal::STOP);
        }
        self.turns.suspend_key = None;
        self.turns.pause = Pause::Due { at: self.now() + LOOK_EVERY, with_job };
    }

    pub(super) fn on_resume(&mut self) {
        if std::mem::take(&mut self.turns.pause) != Pause::None {
            self.give_terminal_if_wanted();
            self.child.resume();
        }
    }

    fn give_terminal_if_wanted(&mut self) -> bool {
        let is_given =
            self.turns.wants_terminal && self.child.status.is_none() && self.foreground.give();
        if is_given {
            self.turns.wants_terminal = false;
            self.child.resume();
        }
        is_given
    }

    /// Acts on input that is about to go to the command, while our terminal is raw.
    pub(super) fn on_keys(&mut self, mut bytes: &[u8], now: Duration) {
        let Some(keyboard) = &mut self.keyboard else { return };
        keyboard.note_keys(bytes, &self.child, now);
        let (keys, mut is_suspend) = (&mut self.turns.keys, None);
        while keys.expire(now).is_some() {}
        while let Some(piece) = keys.next(&mut bytes, now) {
            let press = piece.detail().filter(|key| key.action() != Action::Release);
            is_suspend = press.map(|key| key.is(CTRL_Z)).or(is_suspend);
        }
        let Some(is_suspend) = is_suspend else { return };
        self.turns.suspend_key = Some((now, now)).filter(|_| is_suspend && !self.is_in_line_mode());
        if is_suspend && self.turns.is_left_stopped {
            self.pause_job();
        }
    }

    /// Whether the PTY edits lines and turns keys into signals.
    fn is_in_line_mode(&self) -> bool {
        let modes = self.child.pty.as_ref().and_then(Pty::modes);
        modes.is_some_and(|modes| modes.local_flags.contains(LocalFlags::ICANON | LocalFlags::ISIG))
    }

    pub(super) fn look_at_turns(&mut self, now: Duration) {
        match self.turns.pause {
            Pause::Due { at, with_job } if now >= at => {
                self.set_held(true);
                self.notify(Notice::Suspended);
                self.turns.pause = Pause::Over;
                // None of its calls can fail on their arguments.
                let _ = signals::suspend(with_job);
            }
            Pause::None | Pause::Asked => drop(self.give_terminal_if_wanted()),
            _ => {}
        }
        // A program behind a launcher may stop only itself, which we would never see.
        match self.turns.suspend_key.take().filter(|&(at, _)| now < at + ANSWER_TIME) {
            Some((at, _)) if !self.is_in_line_mode() => self.turns.suspend_key = Some((at, now)),
            Some((_, raw_at)) if now >= raw_at + TIME_TO_STOP => {
                self.child.signal_foreground(Signal::TSTP);
            }
            unchanged => self.turns.suspend_key = unchanged,
        }
    }
}
