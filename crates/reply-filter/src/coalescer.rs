//! Turns bursts of input into records that hold only numbers.

use core::time::Duration;

use crate::{Class, DEFAULT_LONG_DEADLINE, DEFAULT_WINDOWS_PER_RECORD, Kind, ReplyFilter};

/// One burst of a person's input. It cannot hold what was typed.
///
/// With the `serde` feature it is stored as these two keys. A stored record
/// without them reads as one input that took no time, and other keys are ignored.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize), serde(default))]
#[non_exhaustive]
pub struct InputRecord {
    /// How many reads, and idle flushes, held something of [`Class::Person`].
    pub input_count: u64,
    /// Whole milliseconds from the first of them to the `now` at which this
    /// record was returned. The burst began at that `now` less this.
    pub span_ms: u64,
}

impl Default for InputRecord {
    /// One input that took no time.
    fn default() -> Self {
        Self { input_count: 1, span_ms: 0 }
    }
}

/// Counts a person's input, and yields one [`InputRecord`] per burst.
///
/// [`note`](Self::note) the kind of every piece, and [`poll`](Self::poll) after
/// each read and each wake-up. A burst ends one quiet window after its last
/// input, or at its [longest](Self::with_max_span) if input never pauses.
///
/// ```
/// use core::time::Duration;
/// use ttysieve_reply_filter::{Coalescer, Filter, ReplyFilter};
///
/// let mut filter = ReplyFilter::new();
/// let mut coalescer = Coalescer::for_filter(&filter);
/// for (millis, mut read) in [(0, &b"l"[..]), (200, b"s"), (300, b"\x1b[17;67R")] {
///     let now = Duration::from_millis(millis);
///     while let Some(piece) = filter.next(&mut read, now) {
///         coalescer.note(piece.kind());
///     }
///     assert_eq!(coalescer.poll(now), None);
/// }
///
/// // One timer serves both.
/// let wake = filter.deadline().into_iter().chain(coalescer.deadline()).min().unwrap();
/// let record = coalescer.poll(wake).unwrap();
/// assert_eq!((record.input_count, record.span_ms), (2, 1200));
/// ```
#[derive(Clone, Debug)]
pub struct Coalescer {
    window: Duration,
    max_span: Option<Duration>,
    /// Whether the read that is being noted holds a person's input.
    noted: bool,
    burst: Option<Burst>,
}

#[derive(Clone, Copy, Debug)]
struct Burst {
    inputs: u64,
    first: Duration,
    last: Duration,
}

impl Default for Coalescer {
    fn default() -> Self {
        Self::new()
    }
}

impl Coalescer {
    /// A coalescer whose window is [`DEFAULT_LONG_DEADLINE`].
    pub fn new() -> Self {
        Self { window: DEFAULT_LONG_DEADLINE, max_span: None, noted: false, burst: None }
    }

    /// A coalescer whose window is `filter`'s long deadline.
    pub fn for_filter(filter: &ReplyFilter) -> Self {
        Self::new().with_window(filter.long_deadline())
    }

    /// Sets the silence that ends a burst.
    #[must_use]
    pub fn with_window(mut self, window: Duration) -> Self {
        self.window = window;
        self
    }

    /// Sets how long a burst may last. The default is
    /// [`DEFAULT_WINDOWS_PER_RECORD`] windows.
    #[must_use]
    pub fn with_max_span(mut self, max_span: Duration) -> Self {
        self.max_span = Some(max_span);
        self
    }

    /// Notes one piece of the current read or idle flush.
    #[inline]
    pub fn note(&mut self, kind: Kind) {
        self.noted |= kind.class() == Class::Person;
    }

    /// Ends the current read, and returns the record that is due, if one is.
    ///
    /// The pieces noted since the last call count as one input, at `now`, if any
    /// was the person's. That input belongs to the next record, not to one
    /// returned here. An early call is harmless.
    #[must_use = "the record is returned only once"]
    pub fn poll(&mut self, now: Duration) -> Option<InputRecord> {
        let is_due = self.deadline().is_some_and(|deadline| deadline <= now);
        let record = if is_due { self.close(now) } else { None };
        self.count(now);
        record
    }

    /// When [`poll`](Self::poll) next has a record, or `None` between bursts.
    pub fn deadline(&self) -> Option<Duration> {
        let Burst { first, last, .. } = self.burst?;
        let max_span =
            self.max_span.unwrap_or(self.window.saturating_mul(DEFAULT_WINDOWS_PER_RECORD));
        Some(last.saturating_add(self.window).min(first.saturating_add(max_span)))
    }

    /// Ends the stream, and returns the last record, with all that was noted.
    #[must_use = "the record is returned only once"]
    pub fn finish(&mut self, now: Duration) -> Option<InputRecord> {
        self.count(now);
        self.close(now)
    }

    fn count(&mut self, now: Duration) {
        if core::mem::take(&mut self.noted) {
            let burst = self.burst.get_or_insert(Burst { inputs: 0, first: now, last: now });
            burst.inputs += 1;
            burst.last = now;
        }
    }

    fn close(&mut self, now: Duration) -> Option<InputRecord> {
        let Burst { inputs, first, .. } = self.burst.take()?;
        let span_ms = now.saturating_sub(first).as_millis().try_into().unwrap_or(u64::MAX);
        Some(InputRecord { input_count: inputs, span_ms })
    }
}
