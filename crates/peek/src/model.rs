//! The event model that every dialect decodes into.

mod common;
mod entry;
mod miss;
mod totals;
mod view;
mod wording;

use alloc::vec::Vec;

use crate::dialect::Memo;
use crate::json::Value;
use crate::turn::Turn;
use crate::{Cause, Dialect, ItemKind, MAX_ITEMS, Signal};
pub(crate) use entry::{Entry, Input, TextSpan};
pub(crate) use miss::{Miss, Verdict, need};
pub(crate) use totals::{Scope, Tokens, Totals};
pub(crate) use view::View;
pub(crate) use wording::Word;

/// What an event does to text that is arriving in fragments.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(crate) enum Edge {
    #[default]
    None,
    /// A new message starts, so no whole copy of earlier fragments will come.
    Message,
    /// A block ends.
    Block,
    /// The fragments so far are void.
    Abandoned,
}

/// What an event that is no end means if the CLI says nothing after it.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(crate) enum IfLast {
    #[default]
    Nothing,
    /// It is an error after which the CLI may go on, or exit with no end event.
    Fails,
    /// It is an error that fails the turn at once, from a CLI that has no end event for that.
    GivesUp,
    /// It is an answer, in a format that has no end event.
    Succeeds,
}

/// What an event says of waiting for a person. Ids are fingerprints, and 0 is none.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(crate) enum Wait {
    #[default]
    Nothing,
    Asks {
        request: u64,
        call: u64,
    },
    /// The request with this id, or the one about the call with it, has its answer.
    Answered(u64),
    /// Nothing waits any longer.
    Over,
}

/// The last JSON line, decoded. Its buffers serve every line.
#[derive(Clone, Debug)]
pub(crate) struct Decoded {
    pub(crate) verdict: Verdict,
    pub(crate) dialect: Option<Dialect>,
    /// Its dialect's memory, with this event in it.
    pub(crate) memo: Memo,
    pub(crate) session: TextSpan,
    /// The sub-agent that it is from: the id of the call that started it, or of its session.
    pub(crate) parent: TextSpan,
    /// `parent` is the id of a session.
    pub(crate) is_in_sub_session: bool,
    /// The id of a session that it gives to a sub-agent, or an array of such ids.
    pub(crate) spawned: TextSpan,
    pub(crate) edge: Edge,
    pub(crate) begins_run: bool,
    /// A CLI that copies its dialect's shape could have written it, and would be told by it.
    pub(crate) may_be_a_copy: bool,
    /// It is about work that may outlast a turn, so it opens none.
    pub(crate) is_background: bool,
    pub(crate) if_last: IfLast,
    /// For an end, a sub-agent's too, whether the CLI calls it a success.
    pub(crate) success: Option<bool>,
    /// Whatever `success` says, the turn did not run its course.
    pub(crate) is_cut_short: bool,
    /// The CLI's own codes for what went wrong, such as an HTTP status.
    pub(crate) error_codes: [Option<Input>; 2],
    pub(crate) wait: Wait,
    /// The id with which a host answers the event's last entry.
    pub(crate) request_id: Option<Input>,
    /// The fingerprint of the id under which its result's output came, if not the call's own.
    pub(crate) terminal: u64,
    pub(crate) totals: Totals,
    pub(crate) entries: Vec<Entry>,
    phrases: Vec<u8>,
    spare: Vec<u8>,

    // The filter fills in the rest, once the line is known to be an event.
    pub(crate) is_new_session: bool,
    /// Where it leaves the stream, which may hold several sessions.
    pub(crate) turn: Turn,
    pub(crate) awaits_person: bool,
    /// For an end event, the figures of the whole turn.
    pub(crate) turn_totals: Totals,
}

impl Decoded {
    pub(crate) fn new() -> Self {
        Self {
            verdict: Err(Miss::new(Cause::NotDecoded)),
            dialect: None,
            memo: Memo::new(Dialect::Claude),
            session: TextSpan::Empty,
            parent: TextSpan::Empty,
            is_in_sub_session: false,
            spawned: TextSpan::Empty,
            edge: Edge::None,
            begins_run: false,
            may_be_a_copy: false,
            is_background: false,
            if_last: IfLast::Nothing,
            success: None,
            is_cut_short: false,
            error_codes: [None; 2],
            wait: Wait::Nothing,
            request_id: None,
            terminal: 0,
            totals: Totals::default(),
            entries: Vec::new(),
            phrases: Vec::new(),
            spare: Vec::new(),
            is_new_session: false,
            turn: Turn::Unseen,
            awaits_person: false,
            turn_totals: Totals::default(),
        }
    }

    /// Gets ready for `dialect` to decode a line.
    #[inline]
    pub(crate) fn begin(&mut self, dialect: Dialect) {
        self.dialect = Some(dialect);
        (self.session, self.parent, self.is_in_sub_session, self.spawned) = Default::default();
        (self.edge, self.begins_run, self.may_be_a_copy, self.is_background) = Default::default();
        (self.if_last, self.success, self.is_cut_short, self.error_codes) = Default::default();
        (self.wait, self.request_id, self.terminal, self.totals) = Default::default();
        self.entries.clear();
        self.phrases.clear();
    }

    /// Adds an entry, and gives the signal of an event that says only that. It keeps one entry
    /// past the cap, to show that the cap was passed.
    #[inline]
    pub(crate) fn push(&mut self, entry: Entry) -> Signal {
        use ItemKind::*;
        if !self.is_overfull() {
            self.entries.push(entry);
        }
        match entry.kind {
            Answer | AnswerDelta | Thinking | ThinkingDelta | Unknown => Signal::Progress,
            ToolCall | ToolOutput | ToolResult => Signal::Progress,
            ToolFailure | Retry | Error => Signal::Error,
            Start | Prompt | Notice | Warning => Signal::Bookkeeping,
            Status => Signal::Heartbeat,
            End => Signal::End,
        }
    }

    /// Pushes an entry that has only a text.
    #[inline]
    pub(crate) fn text(&mut self, kind: ItemKind, text: impl Into<TextSpan>) -> Signal {
        self.push(Entry::new(kind, text))
    }

    #[inline]
    pub(crate) fn is_overfull(&self) -> bool {
        self.entries.len() > MAX_ITEMS
    }

    #[inline]
    pub(crate) fn is_from_sub_agent(&self) -> bool {
        self.parent != TextSpan::Empty
    }

    /// Whether its agent has a session to itself, as a sub-agent that a call started has not.
    #[inline]
    pub(crate) fn has_own_session(&self) -> bool {
        self.is_in_sub_session || !self.is_from_sub_agent()
    }

    /// How the turn ended, if this ends one.
    pub(crate) fn ending(&self) -> Option<Turn> {
        self.success.map(|success| match (success, self.is_cut_short) {
            (true, false) => Turn::Succeeded,
            (true, true) => Turn::EndedEarly,
            (false, _) => Turn::Failed,
        })
    }

    /// Notes the values that tell what kind of error this is, the more telling one first.
    pub(crate) fn set_error_codes(&mut self, codes: [Value<'_>; 2]) {
        self.error_codes = codes.map(|code| Input::of("", code));
    }

    pub(crate) fn give_back(&mut self) {
        crate::give_back(&mut self.phrases);
        crate::give_back(&mut self.spare);
    }
}
