//! How much of a wait for the viewer counts towards `--idle`.
//!
//! None should, but a flood of noise keeps any viewer behind, and would stop the
//! clock for good. So waits count once they follow each other with no progress
//! between. Each is judged at its end, so a viewer who takes nothing ends no run.

use std::time::Duration;

use ttysieve_peek::progress::Watchdog;

#[derive(Debug)]
pub(super) struct Waits {
    /// Half the idle window, so that no one wait uses it up.
    max_cost: Duration,
    began: Duration,
    /// The last progress, as of the end of the last wait.
    progress: Option<Duration>,
    /// The present or next wait is free, even without progress.
    is_excused: bool,
}

impl Waits {
    pub(super) fn new(idle: Option<Duration>) -> Self {
        let max_cost = idle.unwrap_or_default() / 2;
        Self { max_cost, began: Duration::ZERO, progress: None, is_excused: true }
    }

    /// Notes a read of standard output. The middle of a long line may yet prove
    /// to be progress.
    pub(super) fn note_output(&mut self, bytes: &[u8]) {
        self.is_excused = self.is_excused || memchr::memchr2(b'\n', b'\r', bytes).is_none();
    }

    pub(super) fn excuse(&mut self) {
        self.is_excused = true;
    }

    pub(super) fn begin(&mut self, watchdog: &mut Watchdog, now: Duration) {
        self.began = now;
        watchdog.pause(now);
    }

    pub(super) fn end(&mut self, watchdog: &mut Watchdog, now: Duration) {
        let is_free = self.is_excused || self.progress != watchdog.last_progress();
        (self.is_excused, self.progress) = (false, watchdog.last_progress());
        let length = now.saturating_sub(self.began);
        watchdog.resume(if is_free { now } else { now - length.min(self.max_cost) });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds of a 10 s window that waits of these lengths use, with
    /// `between` before each.
    fn cost(lengths: &[u64], between: fn(&mut Waits, &mut Watchdog, Duration)) -> u64 {
        let (mut now, window) = (Duration::ZERO, Some(Duration::from_secs(10)));
        let (mut waits, mut watchdog) = (Waits::new(window), Watchdog::new(now).with_idle(window));
        for &length in lengths {
            between(&mut waits, &mut watchdog, now);
            waits.begin(&mut watchdog, now);
            now += Duration::from_secs(length);
            assert_eq!(watchdog.exceeded(now), None);
            waits.end(&mut watchdog, now);
        }
        watchdog.idle_for(now).as_secs()
    }

    #[test]
    fn waits_behind_noise_count_from_the_second_and_up_to_half_the_window() {
        assert_eq!(cost(&[60], |_, _, _| {}), 0);
        assert_eq!(cost(&[60, 1, 2], |waits, _, _| waits.note_output(b"noise\n")), 3);
        assert_eq!(cost(&[60, 60, 60], |_, _, _| {}), 10);
    }

    #[test]
    fn progress_a_long_line_and_suspension_make_a_wait_free() {
        assert_eq!(cost(&[60; 4], |_, watchdog, now| assert!(watchdog.note_output(now))), 0);
        assert_eq!(cost(&[60; 4], |waits, _, _| waits.note_output(b"no end")), 0);
        assert_eq!(cost(&[60; 4], |waits, _, _| waits.excuse()), 0);
    }
}
