//! A screen that we paint ourselves, and the wait on it.

use std::time::Duration;

use ttysieve_screen::{Emulator, OutputWait, Wait};

use super::Clock;
use super::report::{Report, Stop};

/// Under a timeout the clock is read after this many bytes, since a few can fill a whole screen.
const SLICE_LEN: usize = 256;

/// How long past the timeout output that was already read is still painted.
const GRACE: Duration = Duration::from_millis(500);

pub(super) struct LiveScreen {
    pub(super) screen: Emulator,
    pub(super) wait: OutputWait,
    pub(super) clock: Clock,
    /// Output was left unpainted, for lack of time.
    pub(super) is_cut_short: bool,
}

impl LiveScreen {
    pub(super) fn new(mut screen: Emulator, wait: Wait, clock: Clock) -> Self {
        Self { wait: wait.on_output(&mut screen, clock.now()), screen, clock, is_cut_short: false }
    }

    /// Paints `bytes`, unless the wait is over or long overdue.
    pub(super) fn feed(&mut self, bytes: &[u8]) {
        let (now, len) = (self.clock.now(), self.clock.timeout.map_or(usize::MAX, |_| SLICE_LEN));
        for (at, slice) in bytes.chunks(len).enumerate() {
            self.is_cut_short |= at > 0 && self.clock.is_over_by(GRACE);
            if self.is_cut_short || self.wait.outcome().is_some() {
                return;
            }
            self.wait.feed(&mut self.screen, slice, now);
        }
    }

    /// Takes a last look, which may yet meet the conditions.
    pub(super) fn report(&mut self, stop: Stop) -> Report {
        let now = self.clock.now();
        match stop {
            Stop::Ended(_) => self.wait.finish(&mut self.screen),
            _ => self.wait.look(&mut self.screen, now),
        }
        let report = Report::new(stop, self.wait.outcome(), self.wait.unmet(), now);
        Report { screen: report.outcome.is_none().then(|| self.screen.snapshot()), ..report }
    }
}
