//! A wait on a screen that can only be looked at.

use alloc::string::String;
use alloc::vec::Vec;
use core::mem::{replace, take};
use core::time::Duration;

use ttysieve_softwrap::Snapshot;

use super::conditions::{Conditions, Known};
use super::novelty::{Sighting, new_ones, sightings};
use super::{Outcome, Unmet, Wait};
use crate::{Found, Status};

/// A snapshot, and what else its source knows.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Look<'a> {
    /// The screen. Its history should reach back to the last look's viewport.
    pub snapshot: &'a Snapshot,
    /// How many rows went into history since the last look.
    pub scrolled: Option<usize>,
    /// The main screen, while the alternate one covers it. Its text is then not new on its return.
    pub covered: Option<&'a Snapshot>,
    /// Whether another look can be taken at the wait's deadline. A regex that matches up to the
    /// cursor then waits for that, since the line may have been half written.
    pub is_repeatable: bool,
}

impl<'a> From<&'a Snapshot> for Look<'a> {
    fn from(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, scrolled: None, covered: None, is_repeatable: false }
    }
}

/// A [`Wait`] that is shown one snapshot after another.
///
/// It cannot see what came and went between two, nor text that was rewritten in place as it was.
/// The first one shows what is old, and so does the first after a change of size.
#[derive(Clone, Debug)]
pub struct SnapshotWait {
    conditions: Conditions,
    /// The last look's size, status and matches.
    size: Option<(u16, u16)>,
    status: Option<Status>,
    earlier: Vec<Sighting>,
    covered: Option<Vec<Sighting>>,
    /// A match that ended at the cursor, and when to look again.
    unsure: Option<(Found, Duration)>,
}

impl Wait {
    /// Begins to wait on a screen that is given as snapshots.
    pub fn on_snapshots(self, now: Duration) -> SnapshotWait {
        let (size, status, earlier, covered, unsure) = Default::default();
        SnapshotWait {
            conditions: Conditions::new(self, now),
            size,
            status,
            earlier,
            covered,
            unsure,
        }
    }
}

impl SnapshotWait {
    /// Takes the next look, which may be a plain `&Snapshot`. For
    /// [`stable`](Wait::stable) to see styles it needs `cells`, and [`status`](Wait::status)
    /// reads `status`.
    pub fn see<'a>(&mut self, look: impl Into<Look<'a>>, now: Duration) {
        let look = look.into();
        let size = (look.snapshot.cols(), look.snapshot.rows());
        let last_size = self.size.replace(size);
        if self.conditions.found.is_none() {
            self.search(look, last_size == Some(size), now);
        }
        let status: Option<Status> = look.snapshot.key("status");
        let is_fresh = replace(&mut self.status, status.clone()) != status && last_size.is_some();
        self.conditions.set_status(status, is_fresh);
        self.conditions.show(look.snapshot, look.scrolled.is_some_and(|rows| rows > 0), now);
        self.expire(now);
    }

    /// When to look again, or to call [`expire`](Self::expire), even if nothing has changed.
    pub fn deadline(&self) -> Option<Duration> {
        self.conditions.deadline().into_iter().chain(self.unsure.as_ref().map(|it| it.1)).min()
    }

    /// Says that the screen is still as it was at the last look.
    pub fn expire(&mut self, now: Duration) {
        if let Some((found, _)) = self.unsure.take_if(|(_, due)| *due <= now) {
            self.conditions.found = Some(found);
        }
        if self.conditions.is_typing_due(now) {
            self.conditions.typing.take_step(now);
        }
        self.conditions.check(Known::Until(now));
    }

    /// Says that the screen will stay so, since its program has ended.
    pub fn finish(&mut self) {
        if let Some((found, _)) = self.unsure.take() {
            self.conditions.found = Some(found);
        }
        self.conditions.check(Known::ForEver);
    }

    /// Takes what is to be typed now.
    pub fn take_keys(&mut self) -> String {
        take(&mut self.conditions.typing.keys)
    }

    /// What ended the wait, once it is over.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.conditions.outcome.as_ref()
    }

    /// What it still waits for.
    pub fn unmet(&self) -> impl Iterator<Item = Unmet> + use<> {
        self.conditions.unmet()
    }

    fn search(&mut self, look: Look<'_>, is_comparable: bool, now: Duration) {
        let Conditions { wait, typing, found, .. } = &mut self.conditions;
        let Some(search) = &wait.until else { return };
        let has_match = look.snapshot.find(search).is_some();
        let lines = if has_match { look.snapshot.logical_lines() } else { Vec::new() };
        let mut all = sightings(search, look.snapshot, &lines);
        let covered = look.covered.map(|main| sightings(search, main, &main.logical_lines()));
        let earlier = match (replace(&mut self.covered, covered), &self.covered) {
            (Some(main), None) => main,
            (None, Some(_)) => Vec::new(),
            _ => take(&mut self.earlier),
        };
        let candidates = match wait.needs_new() {
            false => (0..all.len()).collect(),
            true if is_comparable && typing.has_begun() => new_ones(&earlier, &all, look.scrolled),
            true => Vec::new(),
        };
        let first = candidates.into_iter().find(|&at| {
            let above = lines[..all[at].line].iter().rev().map(|line| line.text().into());
            !typing.echo.covers(&all[at].found, above)
        });
        let unsure = self.unsure.take();
        if let Some(it) = first.map(|at| all.remove(at)) {
            let whole = Found::among(search, &it.found, look.snapshot, &lines);
            if look.is_repeatable && it.is_at_cursor && search.is_regex(whole.pattern) {
                let same = unsure.filter(|(before, _)| before.text == whole.text);
                self.unsure = Some((whole, same.map_or(now + Wait::PAUSE, |(_, due)| due)));
            } else {
                *found = Some(whole);
            }
        }
        self.earlier = all;
    }
}
