//! What one session has spent, whether its CLI counts by the step, the turn or the session.
//!
//! A figure that covers more replaces those that it covers. claude's messages may add up to 100
//! tokens, and then its result says that the session has taken 130: the turn took 130. If the
//! next result says 200, that turn took 70. A run that is killed keeps the sum of its messages.

use crate::model::{Scope, Tokens, Totals};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Account {
    /// The open turn.
    steps: Totals,
    /// The turns that are over, with the running costs of the CLI's earlier processes.
    closed: Totals,
    /// The part of `closed` that the CLI's count for the session covers.
    covered: Tokens,
    /// That count when it was last told, and the least that its turns took.
    reported: Tokens,
    least: u64,
    running_cost: Option<f64>,
}

impl Account {
    pub(super) fn add(&mut self, totals: &Totals, is_end: bool) {
        let mut has_restarted = false;
        match totals.scope {
            Scope::Nothing => {}
            Scope::Step | Scope::Message(_) => self.steps.add(totals),
            Scope::Turn => self.replace(totals, totals.tokens),
            Scope::Session { own } => {
                has_restarted = self.restart_for(totals.tokens, own, is_end);
                self.replace(totals, totals.tokens.beyond(self.covered));
            }
        }
        if let Some(cost) = totals.cost().filter(|_| totals.is_cost_running) {
            let earlier = self.running_cost.replace(cost);
            self.closed.add_dollars(earlier.filter(|&earlier| has_restarted || earlier > cost));
        }
    }

    /// A CLI that fails may report zeros, and then the sum of the steps is the better figure.
    fn replace(&mut self, totals: &Totals, tokens: Tokens) {
        let steps = &mut self.steps;
        if totals.tokens.all() > 0 || steps.tokens.all() == 0 {
            steps.tokens = tokens.or(steps.tokens);
            steps.shown_tokens = steps.tokens.in_and_out();
        }
        steps.dollars = totals.cost().filter(|_| !totals.is_cost_running).or(steps.dollars);
    }

    /// A process that resumes a session may count on, or count anew. It has begun anew if its
    /// count has no room for the turns that were reported, and this says whether it has.
    fn restart_for(&mut self, count: Tokens, own: Option<u64>, is_end: bool) -> bool {
        let (all, before) = (count.all(), self.reported.all());
        if all == 0 {
            return false;
        }
        let has_restarted = all < before
            || own.map_or(is_end && all == before, |own| all < self.least.saturating_add(own));
        if has_restarted {
            (self.covered, self.least) = (self.covered.beyond(self.reported), 0);
        }
        (self.reported, self.least) = (count, self.least.saturating_add(own.unwrap_or(0)));
        has_restarted
    }

    /// Ends the open turn, and gives its sum.
    pub(super) fn close(&mut self) -> Totals {
        let steps = core::mem::take(&mut self.steps);
        self.closed.add(&steps);
        self.covered = self.covered.plus(steps.tokens);
        steps
    }

    pub(super) fn add_to(&self, sum: &mut Totals) {
        sum.add(&self.closed);
        sum.add(&self.steps);
        sum.add_dollars(self.running_cost);
    }
}
