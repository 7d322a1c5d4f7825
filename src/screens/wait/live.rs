//! An emulated screen whose output arrives over time.

use std::time::{Duration, Instant};

use ttysieve_screen::Emulator;

use super::{Clock, Ending};

/// The clock is read after this many bytes, since a few can fill a whole screen.
const SLICE_LEN: usize = 256;

/// An unfinished line is searched once output pauses this long. Sooner, `$`
/// would match wherever a read happened to end.
const PAUSE: Duration = Duration::from_millis(10);

/// It is searched this often in output that never pauses.
const LONGEST_UNSEEN: Duration = Duration::from_millis(200);

/// How long past the deadline output that was already read is still painted.
const GRACE: Duration = Duration::from_millis(500);

pub(super) struct Live {
    pub(super) emulator: Emulator,
    clock: Clock,
    /// When the first and the last output since the last look came.
    unseen: Option<(Instant, Instant)>,
}

impl Live {
    pub(super) fn new(emulator: Emulator, clock: Clock) -> Self {
        Self { emulator, clock, unseen: None }
    }

    /// Paints `bytes`, and says so if that ends the wait.
    pub(super) fn feed(&mut self, bytes: &[u8]) -> Option<Ending> {
        for (at, slice) in bytes.chunks(SLICE_LEN).enumerate() {
            if at > 0 && self.clock.is_over_by(GRACE) {
                return Some(self.end(Ending::TimedOut));
            }
            self.emulator.feed(slice);
        }
        let now = Instant::now();
        self.unseen = Some((self.unseen.map_or(now, |(first, _)| first), now));
        self.emulator.found().cloned().map(Ending::Found)
    }

    /// When to [`look`](Self::look), if no output is ready by then.
    pub(super) fn pause_ends(&self) -> Option<Instant> {
        self.unseen.map(|(_, last)| last + PAUSE)
    }

    /// When to look in any case.
    pub(super) fn look_is_due(&self) -> Option<Instant> {
        self.unseen.map(|(first, _)| first + LONGEST_UNSEEN)
    }

    pub(super) fn look(&mut self) -> Option<Ending> {
        self.unseen = None;
        self.emulator.look().cloned().map(Ending::Found)
    }

    /// Takes a last look, which may yet avert `otherwise`.
    pub(super) fn end(&mut self, otherwise: Ending) -> Ending {
        self.look().unwrap_or(otherwise)
    }
}
