//! What a whole stream comes to: its outcome, its answer, and what it took.

use alloc::string::String;
use alloc::vec::Vec;

use crate::model::{Echo, Edge, Entry, Span, Totals, View};
use crate::recent::Recent;
use crate::record::Record;
use crate::text::{Unescaper, floor_boundary};
use crate::turn::Turn;
use crate::{DEFAULT_LINE_CAP, Dialect, ItemKind, JSON_VERSION, MAX_TOOL_CALLS, Outcome, Signal};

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
    /// The turns that are over, and the steps of the one that is not.
    spent: Totals,
    steps: Totals,
    /// The latest cost so far, and the session that gave it.
    running_cost: Option<(f64, u64)>,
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

    /// The agent's last answer, made inert and cut at [`DEFAULT_LINE_CAP`] bytes. A run
    /// that went on working after it, and did not succeed, has none.
    pub fn final_text(&self) -> Option<&str> {
        let is_final = !self.answer.is_outdated || self.turn == Turn::Succeeded;
        core::str::from_utf8(&self.answer.text).ok().filter(|text| is_final && !text.is_empty())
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

    /// The input tokens of all turns. Each CLI has its own idea of whether cached ones count.
    pub fn input_tokens(&self) -> Option<u64> {
        self.totals().input
    }

    /// The output tokens of all turns.
    pub fn output_tokens(&self) -> Option<u64> {
        self.totals().output
    }

    /// The cost of all turns. CLIs give 0 for a price that they do not know, so that is `None`.
    pub fn cost_usd(&self) -> Option<f64> {
        self.totals().cost()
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
            .usage(&self.totals())
            .count("version", Some(JSON_VERSION.into()))
            .end();
    }

    fn totals(&self) -> Totals {
        let mut totals = self.spent;
        totals.add(&self.steps);
        totals.add_dollars(self.running_cost.map(|(dollars, _)| dollars));
        totals
    }

    /// Adds an event of `session`. `steps` is the sum of the turn that it leaves open.
    pub(crate) fn follow(&mut self, view: &View<'_>, signal: Signal, session: u64, steps: &Totals) {
        let event = view.decoded;
        if event.begins_run {
            self.has_failed.clear();
        }
        self.tells_steps |= signal != Signal::End;
        if signal == Signal::End {
            let mut turn = event.turn_totals;
            // An end with no figures leaves those of its steps.
            turn.input = turn.input.or(self.steps.input);
            turn.output = turn.output.or(self.steps.output);
            self.spent
                .add(&Totals { dollars: turn.dollars.filter(|_| !turn.is_cost_running), ..turn });
        } else if event.begins_run || event.is_new_session {
            self.spent.add(&self.steps);
        }
        self.steps = *steps;
        if let Some(dollars) = event.totals.cost().filter(|_| event.totals.is_cost_running) {
            let earlier = self.running_cost.replace((dollars, session));
            let is_other_process = |&(cost, from): &(f64, u64)| from != session || cost > dollars;
            self.spent.add_dollars(earlier.filter(is_other_process).map(|(cost, _)| cost));
        }
        event.entries.iter().for_each(|entry| self.count(view, entry));
        if event.parent == Span::Empty {
            let is_in_turn = event.turn.is_open() || event.gives_up;
            self.answer.follow(view, !self.turn.is_open() && is_in_turn);
        }
        (self.dialect, self.turn) = (event.dialect, event.turn);
    }

    fn count(&mut self, view: &View<'_>, entry: &Entry) {
        if !matches!(entry.kind, ItemKind::ToolCall | ItemKind::ToolFailure) {
            return;
        }
        let id = view.id(entry.id);
        match (entry.kind, self.has_failed.get(id)) {
            (ItemKind::ToolCall, Some(_)) if entry.echo == Echo::Repeats => {}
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

/// The last block of the agent's own text, whether it came whole, in deltas or both.
#[derive(Clone, Debug, Default)]
struct LastAnswer {
    text: Vec<u8>,
    /// Set while a further delta belongs to `text`.
    deltas: Option<Unescaper>,
    /// A tool call or a new turn came after `text`.
    is_outdated: bool,
    /// `text` is deltas that replaced an earlier answer.
    follows_another: bool,
    spare: Vec<u8>,
}

impl LastAnswer {
    fn follow(&mut self, view: &View<'_>, opens_turn: bool) {
        let event = view.decoded;
        let is_void = event.edge == Edge::Abandoned && self.deltas.is_some();
        self.is_outdated |= opens_turn;
        if opens_turn || event.begins_run || event.edge != Edge::None {
            self.end_deltas();
        }
        if is_void || event.begins_run && event.is_new_session {
            self.text.clear();
        }
        for entry in &event.entries {
            match (entry.kind, entry.text) {
                (ItemKind::AnswerDelta, Span::Json(at)) => {
                    if self.deltas.is_none() {
                        self.follows_another = !self.text.is_empty();
                        empty(&mut self.text);
                    }
                    let deltas = self.deltas.get_or_insert_default();
                    if self.text.len() < DEFAULT_LINE_CAP {
                        deltas.fragment(view.document.value(at as usize), &mut self.text);
                    }
                    self.is_outdated = false;
                }
                (ItemKind::Answer, _) => self.whole(view, entry),
                (ItemKind::ToolCall, _) => {
                    self.is_outdated |= entry.echo == Echo::None || self.deltas.is_some();
                    self.end_deltas();
                }
                (ItemKind::Prompt | ItemKind::End, _) => self.end_deltas(),
                _ => {}
            }
        }
        self.text.truncate(floor_boundary(&self.text, DEFAULT_LINE_CAP));
    }

    fn whole(&mut self, view: &View<'_>, entry: &Entry) {
        view.write(entry.text, Unescaper::default(), &mut self.spare);
        let may_join = entry.echo == Echo::Repeats || self.deltas.is_some() && self.follows_another;
        self.end_deltas();
        let (whole, last) = (self.spare.trim_ascii(), self.text.trim_ascii());
        // Some CLIs repeat all the answers of a turn as one text.
        let is_joined = may_join && !last.is_empty() && whole.ends_with(last);
        self.is_outdated &= whole.is_empty();
        if !whole.is_empty() && !is_joined {
            core::mem::swap(&mut self.text, &mut self.spare);
        }
        empty(&mut self.spare);
    }

    fn end_deltas(&mut self) {
        if let Some(mut deltas) = self.deltas.take() {
            deltas.flush(&mut self.text);
        }
    }
}

fn empty(buffer: &mut Vec<u8>) {
    buffer.clear();
    crate::give_back(buffer);
}
