//! Measures how one run's output arrives.

use core::time::Duration;

use ttysieve_core::named;

use super::Watchdog;
use crate::{Peek, PieceOf};

/// How many points [`Measurement::growth`] has.
pub const GROWTH_POINTS: usize = 20;

/// Shorter runs have no shape.
const SHORTEST_RUN: Duration = Duration::from_secs(2);

/// A progressive run never waits longer.
const LONGEST_PROGRESSIVE_WAIT: Duration = Duration::from_secs(5);

/// A suggested window is this many times the longest wait, rounded up to a step.
const IDLE_MARGIN: u32 = 3;
const IDLE_STEP_SECS: u64 = 30;

const SLOTS: usize = 256;

named! {
    /// How a run's output arrived. The first variant that fits is the shape.
    Shape {
        /// The run took under 2 s, which shows nothing.
        TooShort = "too-short",
        /// The first byte came in the last tenth of the run, or never.
        Buffered = "buffered",
        /// No wait for progress was over 5 s, and none over a quarter of the run.
        Progressive = "progressive",
        /// Output came with long waits, as between the items of a turn.
        ItemBoundary = "item-boundary",
    }
}

/// Measures one run, in constant memory. Feed it as you would a [`Watchdog`],
/// whose idea of progress it shares.
///
/// ```
/// use core::time::Duration;
/// use ttysieve_peek::progress::{Probe, Shape};
///
/// let mut probe = Probe::new(Duration::ZERO);
/// probe.note_output(1950, Duration::from_millis(3560));
/// let measurement = probe.measure(Duration::from_millis(3580));
/// assert_eq!(measurement.shape(), Shape::Buffered);
/// assert_eq!(measurement.suggested_idle(), None);
/// ```
#[derive(Clone, Debug)]
pub struct Probe {
    watchdog: Watchdog,
    start: Duration,
    first_byte: Option<Duration>,
    longest_quiet: Duration,
    longest_silence: Duration,
    /// Bytes by time of arrival. When a run outgrows them, neighbours merge.
    slots: [u64; SLOTS],
    slot_millis: u128,
}

impl Probe {
    /// A probe for a run that starts at `now`.
    pub fn new(now: Duration) -> Self {
        Self {
            watchdog: Watchdog::new(now),
            start: now,
            first_byte: None,
            longest_quiet: Duration::ZERO,
            longest_silence: Duration::ZERO,
            slots: [0; SLOTS],
            slot_millis: 1,
        }
    }

    /// Notes a read of `len` bytes, before they go to [`Peek`].
    pub fn note_output(&mut self, len: usize, now: Duration) {
        if len == 0 {
            return;
        }
        self.note_waits(now);
        self.watchdog.note_output(now);
        let elapsed = now.saturating_sub(self.start);
        self.first_byte.get_or_insert(elapsed);
        while elapsed.as_millis() / self.slot_millis >= SLOTS as u128 {
            let slots = self.slots;
            let mut merged = slots.chunks(2).map(|pair| pair[0].saturating_add(pair[1]));
            self.slots.fill_with(|| merged.next().unwrap_or(0));
            self.slot_millis *= 2;
        }
        let slot = &mut self.slots[(elapsed.as_millis() / self.slot_millis) as usize];
        *slot = slot.saturating_add(len as u64);
    }

    /// Notes a piece that [`Peek`] made of the output.
    pub fn note(&mut self, piece: &PieceOf<'_, Peek>, now: Duration) {
        self.note_waits(now);
        self.watchdog.note(piece, now);
    }

    /// The measurement of a run that ends at `now`.
    pub fn measure(&self, now: Duration) -> Measurement {
        let duration = now.saturating_sub(self.start);
        let growth = core::array::from_fn(|point| {
            let millis = duration.as_millis() * (point as u128 + 1) / GROWTH_POINTS as u128;
            // A slot that straddles a point counts towards the next one.
            let slots =
                if point + 1 == GROWTH_POINTS { u128::MAX } else { millis / self.slot_millis };
            let slots = &self.slots[..slots.min(SLOTS as u128) as usize];
            slots.iter().fold(0, |sum: u64, &bytes| sum.saturating_add(bytes))
        });
        let (longest_quiet, longest_silence) = self.longest_waits(now);
        Measurement {
            duration,
            first_byte: self.first_byte,
            longest_quiet,
            longest_silence,
            growth,
        }
    }

    fn note_waits(&mut self, now: Duration) {
        (self.longest_quiet, self.longest_silence) = self.longest_waits(now);
    }

    fn longest_waits(&self, now: Duration) -> (Duration, Duration) {
        let silence = now.saturating_sub(self.watchdog.last_life().unwrap_or(self.start));
        (self.longest_quiet.max(self.watchdog.idle_for(now)), self.longest_silence.max(silence))
    }
}

/// What a [`Probe`] found.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Measurement {
    duration: Duration,
    first_byte: Option<Duration>,
    longest_quiet: Duration,
    longest_silence: Duration,
    growth: [u64; GROWTH_POINTS],
}

impl Measurement {
    /// How the output arrived.
    pub fn shape(&self) -> Shape {
        if self.duration < SHORTEST_RUN {
            Shape::TooShort
        } else if self.first_byte.is_none_or(|first| first >= self.duration - self.duration / 10) {
            Shape::Buffered
        } else if self.longest_quiet <= LONGEST_PROGRESSIVE_WAIT.min(self.duration / 4) {
            Shape::Progressive
        } else {
            Shape::ItemBoundary
        }
    }

    /// How long the run took.
    pub fn duration(&self) -> Duration {
        self.duration
    }

    /// The time to the first byte of output, if there was one.
    pub fn first_byte(&self) -> Option<Duration> {
        self.first_byte
    }

    /// The longest wait for progress, with those before the first and after the
    /// last. Any shorter idle window would have ended the run.
    pub fn longest_quiet(&self) -> Duration {
        self.longest_quiet
    }

    /// The longest wait for any output, such as a heartbeat.
    pub fn longest_silence(&self) -> Duration {
        self.longest_silence
    }

    /// How many bytes of output there were.
    pub fn bytes(&self) -> u64 {
        self.growth[GROWTH_POINTS - 1]
    }

    /// The bytes that had arrived by the end of each of [`GROWTH_POINTS`] equal
    /// parts of the run. An arrival may count as up to 1% of the run later.
    pub fn growth(&self) -> &[u64] {
        &self.growth
    }

    /// An idle window for runs like this one: three times the longest wait for
    /// progress, rounded up to a multiple of 30 s.
    ///
    /// `None` means a hard cap only. A buffered run is quiet for as long as it
    /// works, and a run that was too short gives no evidence.
    pub fn suggested_idle(&self) -> Option<Duration> {
        let wait = self.longest_quiet.saturating_mul(IDLE_MARGIN);
        let secs = wait.as_secs().saturating_add(u64::from(wait.subsec_nanos() > 0));
        let steps = secs.div_ceil(IDLE_STEP_SECS).max(1);
        matches!(self.shape(), Shape::Progressive | Shape::ItemBoundary)
            .then(|| Duration::from_secs(steps.saturating_mul(IDLE_STEP_SECS)))
    }
}
