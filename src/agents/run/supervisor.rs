//! Joins the filters, the watchdog and the files to the event loop.

#[cfg(test)]
mod tests;

use std::io::{self, IsTerminal};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use ttysieve_peek::progress::{Limit, State, Watchdog};
use ttysieve_peek::{Filter, Outcome, Peek, PieceOf};
use ttysieve_reply_filter::InputRecord;
use ttysieve_screen::{Activity, Modes};

use super::journal::{Change, Entry, Figures, Journal};
use super::log::Log;
use super::typing::Typing;
use super::verdict::{LastProgress, verdict};
use super::waits::Waits;
use crate::agents::shared::render;
use crate::common::duration::spoken;
use crate::common::exit;
use crate::process::{Notice, Out, Stream, Tap, Timer};

/// How long past `--max` the viewer has to take the output of a command that
/// exited in time.
const LAST_CALL: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Limits {
    pub(super) idle: Option<Duration>,
    pub(super) max: Option<Duration>,
    /// Takes the place of `idle` while the last turn has ended.
    pub(super) linger: Option<Duration>,
}

#[derive(Debug)]
pub(super) struct Supervisor {
    peek: Peek,
    is_json: bool,
    limits: Limits,
    run_state: RunState,
    waits: Waits,
    log: Log,
    /// Only for a journal.
    typing: Option<Typing>,
    /// What each [`Stream`] has told a terminal. Only for a terminal, a journal or a limit.
    modes: Option<[Modes; 2]>,
    is_on_terminal: bool,
    status: Option<ExitStatus>,
    /// The end of [`LAST_CALL`], once it has begun.
    last_call: Option<Duration>,
    /// Our exit code, once a limit has ended the command.
    code_of_limit: Option<u8>,
    is_finished: bool,
    /// Kept to the end, when the command can no longer draw over it.
    verdict: Option<String>,
}

/// All that follows peek's pieces, which borrow from peek itself.
#[derive(Debug)]
struct RunState {
    watchdog: Watchdog,
    journal: Journal,
    journalled_state: Option<State>,
    /// The command's status (OSC 7501) says that it needs a person.
    is_blocked: bool,
    /// Only while there is a limit.
    last_progress: Option<LastProgress>,
    /// Raw output has left already, without waiting for the end of its line.
    is_raw: bool,
}

impl RunState {
    fn follow(&mut self, piece: &PieceOf<'_, Peek>, now: Duration, out: &mut Out) {
        if !self.is_raw {
            out.stream(Stream::Stdout).extend_from_slice(&render::shown(piece));
        }
        if self.watchdog.note(piece, now)
            && let Some(last) = &mut self.last_progress
        {
            last.note(piece);
        }
        if let Some(event) = piece.detail().event()
            && let Some(id) = event.new_session()
        {
            let (session_id, dialect) = (&id.to_string(), event.dialect().name());
            self.journal.write(Entry::Session { session_id, dialect }, now, out);
        }
        self.journal_state(now, out);
    }

    /// Where the events and the status have left the run.
    fn state(&self) -> State {
        if self.is_blocked { State::WaitingForPerson } else { self.watchdog.state() }
    }

    fn journal_state(&mut self, now: Duration, out: &mut Out) {
        let state = self.state();
        if self.journalled_state.replace(state) != Some(state) {
            let change = Change { state: state.name(), ..Change::default() };
            self.journal.write(Entry::State(&change), now, out);
        }
    }

    fn journal_input(&mut self, record: Option<InputRecord>, now: Duration, out: &mut Out) {
        if let Some(record) = record {
            self.journal.write(Entry::Input(record), now, out);
        }
    }
}

impl Supervisor {
    pub(super) fn new(
        peek: Peek,
        is_json: bool,
        limits: Limits,
        journal: Journal,
        log: Log,
    ) -> Self {
        let watchdog = Watchdog::new(Duration::ZERO).with_idle(limits.idle).with_max(limits.max);
        let last_progress = watchdog.deadline().map(|_| LastProgress::default());
        let (typing, is_raw) = (journal.is_open().then(Typing::new), peek.is_raw());
        let is_on_terminal = io::stdout().is_terminal() && !is_json;
        let needs_modes = is_on_terminal
            || journal.is_open()
            || limits.idle.or(limits.max).or(limits.linger).is_some();
        Self {
            peek: peek.with_summary(journal.is_open() || limits.linger.is_some()),
            is_json,
            limits,
            run_state: RunState {
                watchdog,
                journal,
                journalled_state: None,
                is_blocked: false,
                last_progress,
                is_raw,
            },
            waits: Waits::new(limits.idle.or(limits.linger)),
            log,
            typing,
            modes: needs_modes.then(Default::default),
            is_on_terminal,
            status: None,
            last_call: None,
            code_of_limit: None,
            is_finished: false,
            verdict: None,
        }
    }

    pub(super) fn code_of_limit(&self) -> Option<u8> {
        self.code_of_limit
    }

    /// `--linger`, while it applies.
    fn linger(&self) -> Option<Duration> {
        self.limits.linger.filter(|_| self.run_state.state() == State::FinishedButRunning)
    }

    /// Gives the watchdog the window that the state of the run calls for.
    fn choose_window(&mut self) {
        // After the exit, only the viewer can keep the run waiting.
        let window = self.linger().or(self.limits.idle).filter(|_| self.status.is_none());
        self.run_state.watchdog.set_idle(window);
    }

    /// Follows a stream's modes up to its next change of status, so that each change is
    /// journalled in its place however the reads fall. Returns the bytes that it took.
    fn follow_modes<'a>(&mut self, stream: Stream, bytes: &mut &'a [u8]) -> &'a [u8] {
        let Some(modes) = &mut self.modes else { return std::mem::take(bytes) };
        let (modes, whole) = (&mut modes[stream as usize], *bytes);
        while modes.feed_until(bytes).is_some_and(|it| it != ttysieve_screen::Notice::Status) {}
        &whole[..whole.len() - bytes.len()]
    }

    fn follow_events(&mut self, mut bytes: &[u8], now: Duration, out: &mut Out) {
        self.run_state.watchdog.note_output(now);
        self.run_state.journal_state(now, out);
        while let Some(piece) = self.peek.next(&mut bytes, now) {
            self.run_state.follow(&piece, now, out);
        }
    }

    fn time_out(&mut self, now: Duration, out: &mut Out) {
        let (linger, state) = (self.linger(), self.run_state.state());
        let RunState { watchdog, journal, last_progress, .. } = &mut self.run_state;
        let Some(limit) = watchdog.exceeded(now) else { return };
        if self.status.is_some() && self.last_call.is_none() {
            // The command kept to the cap. Only a viewer who is behind can break it now.
            self.last_call = Some(now + LAST_CALL);
            return out.stop_draining();
        }
        let name = if let Some(linger) = linger.filter(|_| limit == Limit::Idle) {
            let has_succeeded =
                self.peek.summary().is_some_and(|run| run.outcome() == Outcome::Success);
            self.code_of_limit = Some(if has_succeeded { 0 } else { exit::FAILED });
            self.verdict = Some(format!(
                "--linger {} reached; it had finished but was still running",
                spoken(linger)
            ));
            "linger"
        } else {
            self.code_of_limit = Some(exit::TIME_LIMIT);
            self.verdict =
                last_progress.take().map(|last| verdict(limit, state, watchdog, &last, now));
            limit.name()
        };
        // A viewer can run into `--max` after the final state, and the last record has the summary.
        let summary = self.peek.summary().filter(|_| self.is_finished).map(Figures::from);
        let change = Change {
            state: "timed_out",
            limit: Some(name),
            waiting_for_person: state == State::WaitingForPerson,
            summary,
            ..Change::default()
        };
        journal.write(Entry::State(&change), now, out);
        out.end_family();
        if let Some(verdict) = self.verdict.take_if(|_| self.is_finished) {
            out.say(verdict);
        }
    }

    fn finish(&mut self, now: Duration, out: &mut Out) {
        self.is_finished = true;
        while let Some(piece) = self.peek.finish() {
            self.run_state.follow(&piece, now, out);
        }
        let typed = self.typing.as_mut().and_then(|typing| typing.finish(now));
        self.run_state.journal_input(typed, now, out);

        self.run_state.is_blocked = false;
        let state = self.run_state.watchdog.finish();
        let exit_code = self.status.and_then(|status| status.code());
        let signal = self.status.and_then(|status| status.signal());
        let summary = self.peek.summary().map(Figures::from);
        let change =
            Change { state: state.name(), exit_code, signal, summary, ..Change::default() };
        self.run_state.journal.write(Entry::State(&change), now, out);

        // A shell reports its own command's death by a signal as 128 and more.
        let was_killed = self.code_of_limit.is_some() || exit_code.is_none_or(|code| code > 128);
        if let Some([modes, _]) = self.modes.as_ref().filter(|_| was_killed && self.is_on_terminal)
        {
            modes.leave(out.stream(Stream::Stdout));
        }
        match self.verdict.take() {
            Some(verdict) => out.say(verdict),
            None if state == State::EndedWithoutResult => out.say("the run ended without a result"),
            None => {}
        }
    }
}

fn is_blocked(modes: &Modes) -> bool {
    modes.status().is_some_and(|status| status.state == Activity::Blocked)
}

impl Tap for Supervisor {
    fn output(&mut self, stream: Stream, mut bytes: &[u8], now: Duration, out: &mut Out) {
        if stream == Stream::Stderr || self.run_state.is_raw {
            out.stream(stream).extend_from_slice(bytes);
        }
        if stream == Stream::Stderr {
            self.run_state.watchdog.note_noise(now);
        } else {
            self.log.write(bytes, out);
            self.waits.note_output(bytes);
            if let Some(typing) = &mut self.typing {
                typing.output(bytes, now);
            }
        }
        while !bytes.is_empty() {
            let part = self.follow_modes(stream, &mut bytes);
            if stream == Stream::Stdout {
                self.follow_events(part, now, out);
            }
            self.run_state.is_blocked = self.modes.iter().flatten().any(is_blocked);
            self.run_state.journal_state(now, out);
        }
        self.choose_window();
    }

    fn input(&mut self, bytes: &[u8], now: Duration, out: &mut Out) {
        let typed = self.typing.as_mut().and_then(|typing| typing.input(bytes, now));
        self.run_state.journal_input(typed, now, out);
    }

    fn notice(&mut self, notice: Notice, now: Duration, out: &mut Out) {
        match notice {
            Notice::Started => {
                self.log.start(out);
                self.run_state.journal_state(now, out);
            }
            Notice::Held => self.waits.begin(&mut self.run_state.watchdog, now),
            Notice::Suspended => self.waits.excuse(),
            Notice::Released => self.waits.end(&mut self.run_state.watchdog, now),
            Notice::Exited(status) => {
                self.status = Some(status);
                self.choose_window();
            }
            Notice::Finished => self.finish(now, out),
            Notice::Signalled(_) | Notice::Reading => {}
        }
    }

    fn late_output(&self) -> Option<Stream> {
        // Nothing may follow the summary.
        Some(if self.is_json { Stream::Stderr } else { Stream::Stdout })
    }

    fn deadline(&self, timer: Timer) -> Option<Duration> {
        match timer {
            Timer::Output => self.peek.deadline(),
            Timer::Input => self.typing.as_ref().and_then(Typing::deadline),
            Timer::Limit if self.code_of_limit.is_some() => None,
            Timer::Limit => self.last_call.or(self.run_state.watchdog.deadline()),
        }
    }

    fn expire(&mut self, timer: Timer, now: Duration, out: &mut Out) {
        match timer {
            Timer::Output => {
                while let Some(piece) = self.peek.expire(now) {
                    self.run_state.follow(&piece, now, out);
                }
                self.choose_window();
            }
            Timer::Input => {
                let typed = self.typing.as_mut().and_then(|typing| typing.expire(now));
                self.run_state.journal_input(typed, now, out);
            }
            Timer::Limit => self.time_out(now, out),
        }
    }
}
