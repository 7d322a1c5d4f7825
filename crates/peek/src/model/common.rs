//! What many agents say, worded once. Each function gives the signal of an event that says it.

use super::Word::{self, Around, Because, Fixed, Millis};
use super::{Decoded, Edge, Entry, IfLast, Input, TextSpan, Wait};
use crate::ItemKind::{self, End, Error, Notice, Retry, Start, Warning};
use crate::Signal::{self, Bookkeeping, Progress};
use crate::fingerprint::id_of;
use crate::json::Value;

impl Decoded {
    /// The first event of a run of the CLI.
    pub(crate) fn begin_run(&mut self, model: impl Into<TextSpan>) -> Signal {
        (self.begins_run, self.may_be_a_copy) = (true, true);
        self.push(Entry::new(Start, TextSpan::Empty).name(model))
    }

    /// The start of a turn or a step.
    pub(crate) fn start(&mut self) -> Signal {
        self.text(Start, TextSpan::Empty)
    }

    /// The end of a turn, for `reason` if it failed. A `note` on a success says what cut it
    /// short. A sub-agent's end is not the run's, and is shown only if it went badly.
    pub(crate) fn end(&mut self, success: bool, reason: TextSpan, note: TextSpan) -> Signal {
        self.success = Some(success);
        self.is_cut_short |= note != TextSpan::Empty;
        if !self.is_from_sub_agent() {
            return self.push(Entry::new(End, reason).note(note));
        }
        let why = if reason == TextSpan::Empty { note } else { reason };
        if !success {
            return self.noted("a sub-agent failed", Entry::new(Error, why));
        }
        if self.is_cut_short {
            self.noted("a sub-agent ended early", Entry::new(Warning, why));
        }
        Progress
    }

    /// An edge in the text that is arriving in fragments.
    #[inline]
    pub(crate) fn at_edge(&mut self, edge: Edge) -> Signal {
        self.edge = edge;
        Bookkeeping
    }

    /// Work that may outlast its turn.
    #[inline]
    pub(crate) fn in_background(&mut self, signal: Signal) -> Signal {
        self.is_background = true;
        signal
    }

    /// `what` happened, and `why` if the line tells.
    pub(crate) fn report(&mut self, kind: ItemKind, what: &'static str, why: Value<'_>) -> Signal {
        self.say(kind, &[Fixed(what), Because(why)])
    }

    /// An error after which the CLI may exit.
    pub(crate) fn fatal(&mut self, why: impl Into<TextSpan>) -> Signal {
        self.may_be_fatal();
        self.text(Error, why)
    }

    /// Makes this such an error, unless it is a sub-agent's.
    pub(crate) fn may_be_fatal(&mut self) {
        if !self.is_from_sub_agent() {
            self.if_last = IfLast::Fails;
        }
    }

    /// As in `retry 2/10 in 1.5s: overloaded`, and then `more`. Any part may be missing.
    pub(crate) fn retry(&mut self, parts: [Value<'_>; 4], more: Word<'_>) -> Signal {
        let [attempt, most, delay, why] = parts;
        let (attempt, most) = (Around(" ", attempt, ""), Around("/", most, ""));
        let (pause, delay) = delay.count().map_or(("", Fixed("")), |delay| (" in ", Millis(delay)));
        self.say(Retry, &[Fixed("retry"), attempt, most, Fixed(pause), delay, Because(why), more])
    }

    pub(crate) fn compacted(&mut self) -> Signal {
        self.say(Notice, &[Fixed("conversation compacted")]);
        Progress
    }

    pub(crate) fn compacting_failed(&mut self, why: Value<'_>) -> Signal {
        self.report(Error, "compacting failed", why)
    }

    pub(crate) fn exit_note(&mut self, code: Value<'_>) -> TextSpan {
        self.phrase(&[Around("exit ", code, "")])
    }

    /// A request that a person must answer, perhaps about a tool `call`.
    pub(crate) fn ask(&mut self, id: Value<'_>, call: Value<'_>, words: &[Word<'_>]) -> Signal {
        self.wait = Wait::Asks { request: id_of(id), call: id_of(call) };
        self.request_id = Input::of("", id);
        self.say(Notice, words)
    }

    /// The answer to a request, or a sign that the call with this id now runs.
    pub(crate) fn answers(&mut self, id: Value<'_>) -> Signal {
        self.wait = Wait::Answered(id_of(id));
        Bookkeeping
    }

    /// A report of whether the agent waits for a person, which names no request.
    pub(crate) fn waits(&mut self, is_waiting: bool) -> Signal {
        if !is_waiting {
            self.wait = Wait::Over;
            return Bookkeeping;
        }
        self.wait = Wait::Asks { request: 0, call: 0 };
        self.say(Notice, &[Fixed("waiting for an answer")])
    }
}
