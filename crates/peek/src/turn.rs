//! The one tracker of whether a turn is open, and of how it ended.

use crate::model::{Decoded, Totals};
use crate::{ItemKind, Outcome, Signal};

/// Where a stream's events have left its turn.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(crate) enum Turn {
    /// There has been no event.
    #[default]
    Unseen,
    Open,
    /// Its last word is an error after which its CLI may exit with no end event.
    Failing,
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
            Self::Unseen | Self::Open => Outcome::Unfinished,
            Self::Succeeded => Outcome::Success,
            Self::Failing | Self::EndedEarly | Self::Failed => Outcome::Error,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tracker {
    pub(crate) turn: Turn,
    /// The sum of the steps of the open turn.
    pub(crate) steps: Totals,
}

impl Tracker {
    /// Follows an event, and writes into it where that leaves the turn.
    #[inline]
    pub(crate) fn follow(&mut self, event: &mut Decoded, signal: Signal) {
        if event.begins_run || event.is_new_session && signal != Signal::End {
            self.steps = Totals::default();
        }
        if event.totals.per_step {
            self.steps.add(&event.totals);
        }
        self.turn = match self.turn {
            _ if signal == Signal::End => self.end(event),
            _ if event.gives_up => Turn::Failed,
            _ if event.may_be_last => Turn::Failing,
            Turn::Unseen | Turn::Open => Turn::Open,
            _ if is_work(event, signal) => Turn::Open,
            closed => closed,
        };
        event.turn = self.turn;
    }

    fn end(&mut self, event: &mut Decoded) -> Turn {
        let steps = core::mem::take(&mut self.steps);
        event.turn_totals = if event.totals.per_step { steps } else { event.totals };
        match event.success {
            Some(true) if event.is_cut_short => Turn::EndedEarly,
            Some(true) => Turn::Succeeded,
            _ => Turn::Failed,
        }
    }
}

/// Whether the event shows that the agent is at work again.
fn is_work(event: &Decoded, signal: Signal) -> bool {
    let mut kinds = event.entries.iter().map(|entry| entry.kind);
    !event.is_background
        && (signal == Signal::Progress
            || kinds.any(|kind| matches!(kind, ItemKind::Start | ItemKind::ToolFailure)))
}
