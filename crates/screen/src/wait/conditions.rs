//! Which of a wait's conditions hold, whatever the screen is read from.

use alloc::string::String;
use alloc::vec::Vec;
use core::time::Duration;

use ttysieve_core::named;
use ttysieve_softwrap::Snapshot;

use super::Wait;
use super::typing::Typing;
use crate::{Found, Status, StyledCell};

/// What ended a wait.
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The first match, if it waited for text.
    pub found: Option<Found>,
    /// The program's status, if it waited for one.
    pub status: Option<Status>,
}

named! {
    /// Something that a wait still waits for, named after the method of [`Wait`] that asked for it.
    Unmet {
        /// Its text has not all been typed.
        Send = "send",
        /// Nothing has matched.
        Until = "until",
        /// The text has not stayed away.
        Gone = "gone",
        /// The screen has not rested.
        Stable = "stable",
        /// The program is in no state that was asked for.
        Status = "status",
    }
}

/// The time up to which the screen is known to be as it was last shown.
#[derive(Clone, Copy, Debug)]
pub(super) enum Known {
    /// It has changed since.
    Outdated,
    Until(Duration),
    /// Nothing more can be written.
    ForEver,
}

#[derive(Clone, Debug)]
pub(super) struct Conditions {
    pub(super) wait: Wait,
    pub(super) typing: Typing,
    pub(super) found: Option<Found>,
    pub(super) outcome: Option<Outcome>,
    status: Option<Status>,
    /// The viewport's rows and styles, and when they last changed.
    shown: Option<(Vec<String>, Option<Vec<StyledCell>>)>,
    changed: Duration,
    /// Since when the text that should go has been away.
    away_since: Option<Duration>,
    has_appeared: bool,
    /// The first screen was blank, so the program may only be starting.
    began_blank: bool,
    known: Known,
}

impl Conditions {
    pub(super) fn new(wait: Wait, now: Duration) -> Self {
        Self {
            typing: Typing::new(wait.send.as_deref(), now),
            wait,
            found: None,
            outcome: None,
            status: None,
            shown: None,
            changed: now,
            away_since: None,
            has_appeared: false,
            began_blank: false,
            known: Known::Outdated,
        }
    }

    /// Whether [`show`](Self::show) has any use.
    pub(super) fn needs_viewport(&self) -> bool {
        self.wait.gone.is_some() || self.wait.stable.is_some() || !self.typing.is_over()
    }

    /// Takes note of the viewport, as it has been since `since`.
    pub(super) fn show(&mut self, snapshot: &Snapshot, has_scrolled: bool, since: Duration) {
        if !self.needs_viewport() {
            return;
        }
        self.began_blank |= self.shown.is_none() && snapshot.lines().all(str::is_empty);
        let shown = Some((snapshot.lines().map(String::from).collect(), snapshot.key("cells")));
        if has_scrolled || shown != self.shown {
            (self.shown, self.changed) = (shown, since);
        }
        let mut viewport = snapshot.clone();
        viewport.keep_scrollback(0);
        if let Some(search) = &self.wait.gone {
            let is_there = viewport.find(search).is_some();
            self.has_appeared |= is_there;
            self.away_since = self.away_since.or(Some(since)).filter(|_| !is_there);
        }
        let row = viewport.cursor().map_or(0, |cursor| cursor.y.into());
        let line = viewport.logical_lines().into_iter().find(|it| it.as_line().rows().end > row);
        self.typing.show(line.map(|line| line.text().into()).unwrap_or_default(), since);
    }

    /// Takes note of the program's status. `is_fresh` says that it has only just been reported.
    pub(super) fn set_status(&mut self, status: Option<Status>, is_fresh: bool) {
        let is_new = self.typing.has_begun() && (is_fresh || self.status.is_some());
        let counts = is_new || !self.wait.needs_new();
        self.status = status.filter(|status| counts && self.wait.states.contains(&status.state));
    }

    pub(super) fn is_typing_due(&self, now: Duration) -> bool {
        self.typing.deadline(self.changed).is_some_and(|due| due <= now)
    }

    /// Ends the wait if all its conditions hold.
    pub(super) fn check(&mut self, known: Known) {
        self.known = known;
        if self.outcome.is_none() && self.unmet().next().is_none() {
            self.outcome = Some(Outcome { found: self.found.clone(), status: self.status.clone() });
        }
    }

    pub(super) fn unmet(&self) -> impl Iterator<Item = Unmet> + use<> {
        let Self { wait, typing, .. } = self;
        // A program may answer, and end, before its Enter.
        let is_ended = matches!(self.known, Known::ForEver);
        [
            (Unmet::Send, !(typing.has_typed_all() || is_ended && typing.has_begun())),
            (Unmet::Until, wait.until.is_some() && self.found.is_none()),
            (Unmet::Gone, wait.gone.is_some() && !self.has_passed(self.gone_at())),
            (Unmet::Stable, wait.stable.is_some() && !self.has_passed(self.stable_at())),
            (Unmet::Status, !wait.states.is_empty() && self.status.is_none()),
        ]
        .into_iter()
        .filter_map(|(condition, is_unmet)| is_unmet.then_some(condition))
    }

    /// The next time at which something happens if the screen stays as it is.
    pub(super) fn deadline(&self) -> Option<Duration> {
        let rests = [self.gone_at(), self.stable_at()].into_iter();
        let rests = rests.filter(|&at| !self.has_passed(at));
        let next = rests.chain([self.typing.deadline(self.changed)]).flatten().min();
        next.filter(|_| self.outcome.is_none())
    }

    fn has_passed(&self, time: Option<Duration>) -> bool {
        time.is_some_and(|time| match self.known {
            Known::Outdated => false,
            Known::Until(now) => time <= now,
            Known::ForEver => true,
        })
    }

    fn gone_at(&self) -> Option<Duration> {
        let may_yet_appear = (self.wait.send.is_some() || self.began_blank) && !self.has_appeared;
        let time = if may_yet_appear { Wait::APPEAR_TIME } else { Wait::GONE_TIME };
        Some(self.away_since?.max(self.typing.typed_at) + time)
    }

    fn stable_at(&self) -> Option<Duration> {
        let time = self.wait.stable.filter(|_| self.shown.is_some())?;
        Some(self.changed.max(self.typing.typed_at).saturating_add(time))
    }
}
