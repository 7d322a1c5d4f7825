//! Decides when a run has stalled.

use core::time::Duration;

use ttysieve_core::named;

use crate::turn::Turn;
use crate::{Event, ItemKind, Kind, Peek, PieceOf, Signal};

named! {
    /// Where a run stands.
    State {
        /// There has been no output.
        Starting = "starting",
        /// There has been output, and no turn has ended since the last work.
        Working = "working",
        /// A turn has ended, well or badly, and the stream is still open. An event that
        /// shows more work leads back to [`Working`](Self::Working).
        FinishedButRunning = "finished_but_running",
        /// The stream ended after an end event, or after an error that fails the turn.
        Done = "done",
        /// An agent's stream ended in the middle of a turn.
        EndedWithoutResult = "ended_without_result",
        /// The stream ended, and had no events.
        Ended = "ended",
        /// The agent has asked for permission or put a question, and has not gone on since. The
        /// idle window runs on, unless you [pause](Watchdog::pause) it.
        WaitingForPerson = "waiting_for_person",
    }
}

named! {
    /// One of a [`Watchdog`]'s limits.
    Limit {
        /// The idle window passed without progress.
        Idle = "idle",
        /// The hard cap passed.
        Max = "max",
    }
}

/// Keeps the last progress of one run apart from its last sign of life.
///
/// All that it is told of is a sign of life. Progress is:
///
/// - any output, up to and including the first event, which names the dialect;
/// - an event that signals [`Signal::Progress`] or [`Signal::End`];
/// - the failure of a tool, which is that tool's result;
/// - a JSON line that is no known event, and a line that starts with `{"` and
///   passed unread, such as one over the cap. To end a healthy run is the costlier
///   mistake.
///
/// Heartbeats, retries, other errors, bookkeeping, noise and, once the dialect is
/// known, other text are not. `now` is on [`Peek`]'s clock, and should never go back.
#[derive(Clone, Debug)]
pub struct Watchdog {
    idle: Option<Duration>,
    max: Option<Duration>,
    start: Duration,
    /// The last progress, or the start, plus the pauses since.
    idle_since: Duration,
    paused_at: Option<Duration>,
    last_progress: Option<Duration>,
    last_life: Option<Duration>,
    state: State,
    turn: Turn,
}

impl Watchdog {
    /// A watchdog with no limits, for a run that starts at `now`.
    pub fn new(now: Duration) -> Self {
        Self {
            idle: None,
            max: None,
            start: now,
            idle_since: now,
            paused_at: None,
            last_progress: None,
            last_life: None,
            state: State::Starting,
            turn: Turn::Unseen,
        }
    }

    /// Sets the idle window: how long the run may go without progress.
    #[must_use]
    pub fn with_idle(mut self, window: impl Into<Option<Duration>>) -> Self {
        self.set_idle(window);
        self
    }

    /// Sets the hard cap: how long the run may take, pauses included.
    #[must_use]
    pub fn with_max(mut self, cap: impl Into<Option<Duration>>) -> Self {
        self.set_max(cap);
        self
    }

    /// [`with_idle`](Self::with_idle) mid-run. It counts from the last progress.
    pub fn set_idle(&mut self, window: impl Into<Option<Duration>>) {
        self.idle = window.into();
    }

    /// [`with_max`](Self::with_max) mid-run. It counts from the start.
    pub fn set_max(&mut self, cap: impl Into<Option<Duration>>) {
        self.max = cap.into();
    }

    /// Notes a read of output, before it goes to [`Peek`], which may hold it for a
    /// while. Returns whether it is progress.
    pub fn note_output(&mut self, now: Duration) -> bool {
        self.record(self.turn == Turn::Unseen, now)
    }

    /// Notes a sign of life that is never progress, such as a read of standard error.
    pub fn note_noise(&mut self, now: Duration) {
        self.record(false, now);
    }

    /// Notes a piece that [`Peek`] made of the output. Returns whether it is progress.
    pub fn note(&mut self, piece: &PieceOf<'_, Peek>, now: Duration) -> bool {
        if piece.source().is_empty() {
            return false;
        }
        if piece.kind() == Kind::Plain {
            let is_lost = piece.detail().is_lost_line;
            if is_lost && self.turn != self.turn.after_lost_line() {
                self.turn = Turn::Open;
                self.enter(State::Working);
            }
            return self.record(is_lost || self.turn == Turn::Unseen, now);
        }
        match piece.detail().event() {
            Some(event) => self.note_event(event, now),
            None => self.record(true, now),
        }
    }

    /// Stops the idle window, while the run is kept waiting by something else:
    /// a slow viewer, say, or a question to the user.
    pub fn pause(&mut self, now: Duration) {
        self.paused_at.get_or_insert(now);
    }

    /// Lets the idle window go on from where it stopped.
    pub fn resume(&mut self, now: Duration) {
        self.idle_since = now.saturating_sub(self.idle_for(now));
        self.paused_at = None;
    }

    /// Ends the stream, once the pieces of [`finish`](crate::Filter::finish) are
    /// noted. The state is then final. The limits run on, since a process can
    /// outlive its output.
    pub fn finish(&mut self) -> State {
        self.enter(match self.turn {
            Turn::Unseen => State::Ended,
            Turn::Open => State::EndedWithoutResult,
            _ => State::Done,
        });
        self.state
    }

    /// When the next limit passes, if nothing happens until then.
    pub fn deadline(&self) -> Option<Duration> {
        self.next_limit().map(|(at, _)| at)
    }

    /// The limit that has passed by `now`; of two, the earlier.
    pub fn exceeded(&self, now: Duration) -> Option<Limit> {
        self.next_limit().filter(|&(at, _)| at <= now).map(|(_, limit)| limit)
    }

    /// Where the run stands.
    pub fn state(&self) -> State {
        self.state
    }

    /// When the last progress came.
    pub fn last_progress(&self) -> Option<Duration> {
        self.last_progress
    }

    /// When the last sign of life came.
    pub fn last_life(&self) -> Option<Duration> {
        self.last_life
    }

    /// The time since the last progress, or the start, less the pauses.
    pub fn idle_for(&self, now: Duration) -> Duration {
        self.paused_at.unwrap_or(now).saturating_sub(self.idle_since)
    }

    fn next_limit(&self) -> Option<(Duration, Limit)> {
        let max = self.max.and_then(|cap| Some((self.start.checked_add(cap)?, Limit::Max)));
        let idle = self.idle.and_then(|window| self.idle_since.checked_add(window));
        let idle = idle.filter(|&at| self.paused_at.is_none_or(|paused_at| at <= paused_at));
        max.into_iter().chain(idle.map(|at| (at, Limit::Idle))).min_by_key(|&(at, _)| at)
    }

    fn note_event(&mut self, event: Event<'_>, now: Duration) -> bool {
        let is_first = core::mem::replace(&mut self.turn, event.turn()) == Turn::Unseen;
        let is_gain = match event.signal() {
            Signal::Progress | Signal::End => true,
            Signal::Error => event.items().any(|item| item.kind() == ItemKind::ToolFailure),
            Signal::Heartbeat | Signal::Bookkeeping => false,
        };
        self.enter(match self.turn {
            _ if event.awaits_person() => State::WaitingForPerson,
            Turn::Open | Turn::Failing | Turn::Answered => State::Working,
            _ => State::FinishedButRunning,
        });
        self.record(is_first || is_gain, now)
    }

    fn record(&mut self, is_progress: bool, now: Duration) -> bool {
        self.last_life = Some(now);
        if is_progress {
            (self.last_progress, self.idle_since) = (Some(now), now);
            self.paused_at = self.paused_at.map(|_| now);
            if self.state == State::Starting {
                self.state = State::Working;
            }
        }
        is_progress
    }

    fn enter(&mut self, state: State) {
        if !matches!(self.state, State::Done | State::EndedWithoutResult | State::Ended) {
            self.state = state;
        }
    }
}
