//! What a whole stream comes to: its outcome, its answer, and what it took.

mod answer;
mod failure;

use alloc::string::String;
use alloc::vec::Vec;

use crate::model::{Entry, IfLast, Scope, Totals, View};
use crate::recent::Recent;
use crate::record::Record;
use crate::turn::{Tracker, Turn};
use crate::{Dialect, Failure, ItemKind, JSON_VERSION, MAX_TOOL_CALLS, Outcome, Signal};
use answer::LastAnswer;
use failure::LastError;

/// The most bytes kept of a session's id.
const SESSION_ID_LEN: usize = 1024;

/// The result of a run, from [`Peek::summary`](crate::Peek::summary). What the stream
/// does not tell is `None`.
///
/// ```
/// use std::time::Duration;
/// use ttysieve_peek::{Filter, Outcome, Peek};
///
/// let stream = br#"{"type":"item.completed","item":{"type":"agent_message","text":"Done."}}
/// {"type":"turn.completed","usage":{"input_tokens":2400,"output_tokens":160}}
/// "#;
/// let (mut peek, mut screen) = (Peek::new().with_summary(true), Vec::new());
/// peek.filter_into(stream, Duration::ZERO, &mut screen);
/// peek.finish_into(&mut screen);
///
/// let summary = peek.summary().unwrap();
/// assert_eq!((summary.outcome(), summary.final_text()), (Outcome::Success, Some("Done.")));
/// assert_eq!((summary.output_tokens(), summary.cost_usd()), (Some(160), None));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Summary {
    dialect: Option<Dialect>,
    turn: Turn,
    answer: LastAnswer,
    /// Whether there was an event besides results. Buffered output has none.
    tells_steps: bool,
    calls: u64,
    failures: u64,
    /// Whether each of the latest calls has failed, by its id.
    has_failed: Recent<bool, MAX_TOOL_CALLS>,
    spent: Totals,
    session_id: Vec<u8>,
    error: LastError,
}

impl Summary {
    /// The dialect of the last event.
    pub fn dialect(&self) -> Option<Dialect> {
        self.dialect
    }

    /// How the last turn ended.
    pub fn outcome(&self) -> Outcome {
        self.turn.outcome()
    }

    /// The agent's last answer, made inert and cut at [`DEFAULT_LINE_CAP`](crate::DEFAULT_LINE_CAP)
    /// bytes. A run that went on working after it, and did not succeed, has none.
    pub fn final_text(&self) -> Option<&str> {
        self.answer.text(self.turn == Turn::Succeeded)
    }

    /// The id of the last session, with which its CLI resumes it. It is never a sub-agent's.
    pub fn session_id(&self) -> Option<&str> {
        core::str::from_utf8(&self.session_id).ok().filter(|id| !id.is_empty())
    }

    /// Why the run failed. An unfinished run has one too, if an error or a retry was its last
    /// word. It holds no text of the run.
    pub fn failure(&self) -> Option<Failure> {
        match self.outcome() {
            Outcome::Success => None,
            Outcome::Error => self.error.failure.or(Some(Failure::Other)),
            Outcome::Unfinished => self.error.failure,
        }
    }

    /// The CLI's own words for that [failure](Self::failure), as one inert line of at most 2 KiB.
    pub fn failure_text(&self) -> Option<&str> {
        self.failure().and(self.error.text())
    }

    /// How many tools were called, by sub-agents too.
    pub fn tool_calls(&self) -> Option<u64> {
        self.tells_steps.then_some(self.calls)
    }

    /// How many of those calls failed or were refused. A shell command fails if its exit
    /// code is told, and is not zero.
    pub fn tool_errors(&self) -> Option<u64> {
        self.tells_steps.then_some(self.failures)
    }

    /// The input tokens of all turns as the CLI counts them: codex's include cached ones, and
    /// claude's do not. To compare agents, use [`total_input_tokens`](Self::total_input_tokens).
    pub fn input_tokens(&self) -> Option<u64> {
        self.spent.tokens.input
    }

    /// All input tokens, for every agent alike: fresh, read from a cache and written to one.
    pub fn total_input_tokens(&self) -> Option<u64> {
        self.spent.tokens.total_input
    }

    /// The part of [those](Self::total_input_tokens) that was read from a cache.
    pub fn cached_input_tokens(&self) -> Option<u64> {
        self.spent.tokens.cached
    }

    /// The output tokens of all turns.
    pub fn output_tokens(&self) -> Option<u64> {
        self.spent.tokens.output
    }

    /// The cost of all turns. CLIs give 0 for a price that they do not know, so that is `None`.
    pub fn cost_usd(&self) -> Option<f64> {
        self.spent.cost()
    }

    /// The last line of [JSON output](crate::Peek::with_json), without its LF.
    pub fn to_json(&self) -> String {
        let mut line = Vec::new();
        self.write(&mut line);
        String::from_utf8_lossy(line.trim_ascii_end()).into_owned()
    }

    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        Record::new(out, "summary")
            .text("dialect", self.dialect.map(Dialect::name))
            .text("outcome", Some(self.outcome().name()))
            .text("final_text", self.final_text())
            .count("tool_calls", self.tool_calls())
            .count("tool_errors", self.tool_errors())
            .usage(&self.spent)
            .text("session_id", self.session_id())
            .text("failure", self.failure().map(Failure::name))
            .text("failure_text", self.failure_text())
            .count("version", Some(JSON_VERSION.into()))
            .end();
    }

    /// Adds an event that `tracker` has followed.
    pub(crate) fn follow(&mut self, view: &View<'_>, signal: Signal, tracker: &mut Tracker) {
        let event = view.decoded;
        if event.begins_run {
            self.has_failed.clear();
        }
        if event.is_new_session {
            self.session_id.clear();
            view.write_clipped(event.session, SESSION_ID_LEN, &mut self.session_id);
        }
        if event.totals.scope != Scope::Nothing {
            self.spent = tracker.sessions.spent();
        }
        self.tells_steps |= signal != Signal::End;
        event.entries.iter().for_each(|entry| self.count(view, entry));
        if !event.is_from_sub_agent() {
            let is_in_turn = event.turn.is_open() || event.if_last == IfLast::GivesUp;
            let opens_turn = !self.turn.is_open() && is_in_turn;
            self.answer.follow(view, opens_turn);
            self.error.follow(view, signal, self.turn);
        }
        (self.dialect, self.turn) = (event.dialect, event.turn);
    }

    /// Follows a change of the turn that no event made.
    pub(crate) fn set_turn(&mut self, turn: Turn) {
        self.turn = turn;
    }

    fn count(&mut self, view: &View<'_>, entry: &Entry) {
        if !matches!(entry.kind, ItemKind::ToolCall | ItemKind::ToolFailure) {
            return;
        }
        let id = view.id(entry.id);
        match (entry.kind, self.has_failed.get(id)) {
            (ItemKind::ToolCall, Some(_)) if entry.may_repeat => {}
            (ItemKind::ToolCall, _) => {
                self.has_failed.insert(id, false);
                self.calls += 1;
            }
            (_, Some(has_failed)) => {
                self.failures += u64::from(!core::mem::replace(has_failed, true))
            }
            (_, None) => {
                self.has_failed.insert(id, true);
                self.failures += 1;
            }
        }
    }

    /// Ends the stream, whose last delta may have left half a character.
    pub(crate) fn finish(&mut self) {
        self.answer.end_deltas();
    }
}
