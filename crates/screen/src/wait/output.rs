//! A wait on a program's output, which sees all that is drawn.

use alloc::string::String;
use core::mem::{replace, take};
use core::time::Duration;

use super::conditions::{Conditions, Known};
use super::{Outcome, Unmet, Wait};
use crate::{Emulator, Notice};

/// An unfinished line is searched this often in output that never pauses.
const LONGEST_UNSEARCHED: Duration = Duration::from_millis(200);

/// A [`Wait`] through which an [`Emulator`] is fed.
///
/// Give every call the same emulator. The wait takes the place of its
/// [search](Emulator::with_search), and once it is over the next one can start there. While no
/// deadline passes, the outcome is the same however the output is split.
#[derive(Clone, Debug)]
pub struct OutputWait {
    conditions: Conditions,
    /// When output last came, if it has not paused since.
    last_output: Option<Duration>,
    /// When the oldest output came that the search, and the other conditions, have not seen.
    unsearched: Option<Duration>,
    unshown: Option<Duration>,
    scrolled: u64,
}

impl Wait {
    /// Begins to wait on the output that `screen` is fed from now on, and on what it holds.
    pub fn on_output(self, screen: &mut Emulator, now: Duration) -> OutputWait {
        let mut wait = OutputWait {
            conditions: Conditions::new(self, now),
            last_output: None,
            unsearched: None,
            unshown: None,
            scrolled: screen.scrolled(),
        };
        wait.start_search(screen);
        wait.conditions.set_status(screen.modes().status(), false);
        wait.show(screen, now);
        if screen.history_len() > 0 || screen.terminal.grid.written_rows() > 0 {
            wait.last_output = Some(now);
        }
        wait.conditions.check(Known::Outdated);
        wait
    }
}

impl OutputWait {
    /// Paints output that came at `now`.
    pub fn feed(&mut self, screen: &mut Emulator, mut bytes: &[u8], now: Duration) {
        while self.feed_until(screen, &mut bytes, now).is_some() {}
    }

    /// As [`Emulator::feed_until`], for a host that answers queries.
    pub fn feed_until(
        &mut self,
        screen: &mut Emulator,
        bytes: &mut &[u8],
        now: Duration,
    ) -> Option<Notice> {
        if bytes.is_empty() {
            return None;
        }
        let notice = screen.feed_until(bytes);
        if self.outcome().is_some() {
            return notice;
        }
        self.last_output = Some(now);
        if now >= *self.unsearched.get_or_insert(now) + LONGEST_UNSEARCHED {
            self.unsearched = None;
            screen.look_in_passing();
        }
        // The text was written under the status that it came before.
        self.check(screen, Known::Outdated);
        if !self.conditions.wait.states.is_empty() {
            let status = screen.modes().status();
            let report =
                screen.sequence().0.strip_prefix(b"\x1b]7501;").filter(|_| notice.is_some());
            let latest = screen.modes().statuses().last().filter(|latest| {
                report.is_some_and(|report| report.starts_with(latest.as_bytes()))
            });
            let is_fresh = latest.and_then(crate::Status::parse) == status;
            self.conditions.set_status(status, is_fresh);
            self.check(screen, Known::Outdated);
        }
        // Only now and then, or a redraw that came in two reads would count as two changes.
        if now >= *self.unshown.get_or_insert(now) + Wait::PAUSE {
            self.show(screen, now);
            self.type_due(screen, now);
            self.check(screen, Known::Until(now));
        }
        notice
    }

    /// When to call [`expire`](Self::expire), if no output is ready to be read by then.
    pub fn deadline(&self) -> Option<Duration> {
        let pause = self.last_output.filter(|_| self.outcome().is_none());
        pause.map(|last| last + Wait::PAUSE).or_else(|| self.conditions.deadline())
    }

    /// Says that no output has come up to `now`. Before the deadline this does nothing.
    pub fn expire(&mut self, screen: &mut Emulator, now: Duration) {
        if self.deadline().is_some_and(|deadline| deadline <= now) {
            self.pause(screen);
            self.type_due(screen, now);
            self.check(screen, Known::Until(now));
        }
    }

    /// Takes a last look before the host gives up, without waiting for the output to pause.
    pub fn look(&mut self, screen: &mut Emulator, now: Duration) {
        self.expire(screen, now);
        if self.last_output.is_some() && self.outcome().is_none() {
            screen.look_in_passing();
            self.show(screen, now);
        }
        self.check(screen, Known::Until(now));
    }

    /// Says that the output has ended, so that the screen will stay as it is.
    pub fn finish(&mut self, screen: &mut Emulator) {
        if self.outcome().is_none() {
            self.pause(screen);
            self.check(screen, Known::ForEver);
        }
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

    fn start_search(&mut self, screen: &mut Emulator) {
        let Conditions { wait, typing, found, .. } = &self.conditions;
        screen.set_search(wait.until.clone().filter(|_| typing.has_begun() && found.is_none()));
        if let Some(searcher) = screen.searcher.as_mut().filter(|_| wait.needs_new()) {
            searcher.sifter.new_only = Some(typing.echo.clone());
            screen.mark_old();
        }
    }

    fn pause(&mut self, screen: &mut Emulator) {
        if let Some(last) = self.last_output.take() {
            self.unsearched = None;
            screen.look();
            self.show(screen, last);
        }
    }

    fn show(&mut self, screen: &Emulator, since: Duration) {
        self.unshown = None;
        if self.conditions.needs_viewport() {
            let mut viewport = screen.snapshot_of_rows(0);
            if self.conditions.wait.stable.is_some() {
                viewport = viewport.with_key("cells", &screen.styled_cells());
            }
            let has_scrolled = replace(&mut self.scrolled, screen.scrolled()) != screen.scrolled();
            self.conditions.show(&viewport, has_scrolled, since);
        }
    }

    fn type_due(&mut self, screen: &mut Emulator, now: Duration) {
        if self.conditions.is_typing_due(now) {
            // What is there is about to be old, so it is searched first.
            screen.look_in_passing();
            self.keep_found(screen);
            self.conditions.typing.take_step(now);
            self.start_search(screen);
        }
    }

    fn keep_found(&mut self, screen: &mut Emulator) {
        if let Some(found) = screen.found() {
            self.conditions.found = Some(found.clone());
            screen.set_search(None);
        }
    }

    fn check(&mut self, screen: &mut Emulator, known: Known) {
        self.keep_found(screen);
        self.conditions.check(known);
    }
}
