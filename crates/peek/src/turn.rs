//! The one tracker of whether a turn is open, of how it ended and of what it took.

mod account;
mod requests;
mod sessions;

use crate::json::Document;
use crate::model::{Decoded, IfLast, Scope};
use crate::{ItemKind, Outcome, Signal};
use requests::Requests;
use sessions::Sessions;

/// Where events have left a turn.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(crate) enum Turn {
    /// There has been no event.
    #[default]
    Unseen,
    Open,
    /// Its last word is an error after which its CLI may exit with no end event.
    Failing,
    /// Its last word is an answer, and its format has no end event. It has succeeded if the
    /// stream ends here.
    Answered,
    Succeeded,
    /// Its CLI calls it a success, and something stopped it short.
    EndedEarly,
    Failed,
}

impl Turn {
    pub(crate) fn is_open(self) -> bool {
        matches!(self, Self::Open | Self::Failing)
    }

    pub(crate) fn outcome(self) -> Outcome {
        match self {
            Self::Unseen | Self::Open | Self::Answered => Outcome::Unfinished,
            Self::Succeeded => Outcome::Success,
            Self::Failing | Self::EndedEarly | Self::Failed => Outcome::Error,
        }
    }

    /// After a line that starts as an event does, and could not be read. It may have been
    /// anything, so a success no longer stands.
    pub(crate) fn after_lost_line(self) -> Self {
        if matches!(self, Self::Succeeded | Self::Answered) { Self::Open } else { self }
    }

    pub(crate) fn at_end_of_stream(self) -> Self {
        if self == Self::Answered { Self::Succeeded } else { self }
    }

    #[inline]
    fn after(self, event: &Decoded, is_work: bool) -> Self {
        match (event.ending(), event.if_last) {
            (Some(ending), _) => ending,
            (_, IfLast::GivesUp) => Self::Failed,
            (_, IfLast::Fails) => Self::Failing,
            (_, IfLast::Succeeds) => Self::Answered,
            (_, IfLast::Nothing) if is_work => Self::Open,
            (_, IfLast::Nothing) => self,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tracker {
    /// That of the stream as a whole.
    pub(crate) turn: Turn,
    pub(crate) sessions: Sessions,
    requests: Requests,
}

impl Tracker {
    /// Follows an event, and writes into it where that leaves the stream. `named` is the
    /// fingerprint of the session that it names, or 0.
    #[inline]
    pub(crate) fn follow(
        &mut self,
        event: &mut Decoded,
        document: &Document<'_>,
        signal: Signal,
        named: u64,
    ) {
        let is_work = is_work(event, signal);
        let session = self.sessions.enter(event, document, named);
        // A session that was only set up has no turn.
        if event.has_own_session() {
            session.turn = session.turn.after(event, is_work && !event.begins_run);
        }
        if event.begins_run || event.success.is_some() || event.totals.scope != Scope::Nothing {
            self.sessions.count(event);
        }
        if !event.is_from_sub_agent() {
            self.turn = self.turn.after(event, is_work);
        } else if is_work && !event.is_in_sub_session {
            self.turn = Turn::Open;
        }
        let is_half_done = signal == Signal::End
            && self.turn == Turn::Succeeded
            && self.sessions.is_another_open();
        if is_half_done || self.turn == Turn::Unseen {
            self.turn = Turn::Open;
        }
        event.turn = self.turn;
        event.awaits_person = self.requests.follow(event, document, signal);
    }

    /// Forgets the stream.
    pub(crate) fn restart(&mut self) {
        self.turn = Turn::Unseen;
        self.sessions.clear();
        self.requests = Requests::default();
    }
}

/// Whether the event shows that its agent is at work.
#[inline]
fn is_work(event: &Decoded, signal: Signal) -> bool {
    let mut kinds = event.entries.iter().map(|entry| entry.kind);
    !event.is_background
        && (signal == Signal::Progress
            || kinds.any(|kind| matches!(kind, ItemKind::Start | ItemKind::ToolFailure)))
}
