use core::fmt;
use core::time::Duration;

use crate::{Filter, PieceOf};

/// A filter that shows each piece of another to a closure, and changes nothing.
///
/// ```
/// use std::time::Duration;
/// use ttysieve_core::{Filter, Label, adapter::Inspect};
/// use ttysieve_reply_filter::ReplyFilter;
///
/// let mut labels = Vec::new();
/// let mut filter = Inspect::new(ReplyFilter::new(), |piece| labels.push(piece.kind().name()));
/// filter.filter_into(b"ls\x1b[17;67R", Duration::ZERO, &mut Vec::<u8>::new());
/// assert_eq!(labels.len(), 2);
/// ```
#[derive(Clone)]
pub struct Inspect<F, O> {
    filter: F,
    observer: O,
}

impl<F: Filter, O: FnMut(&PieceOf<'_, F>)> Inspect<F, O> {
    /// Calls `observer` once for every piece that `filter` yields, in order.
    pub fn new(filter: F, observer: O) -> Self {
        Self { filter, observer }
    }

    /// The filter inside.
    pub fn filter(&self) -> &F {
        &self.filter
    }

    /// The filter inside, to change a setting mid-stream.
    pub fn filter_mut(&mut self) -> &mut F {
        &mut self.filter
    }
}

impl<F: Filter, O: FnMut(&PieceOf<'_, F>)> Filter for Inspect<F, O> {
    type Kind = F::Kind;
    type Detail<'a>
        = F::Detail<'a>
    where
        Self: 'a;

    #[inline]
    fn next<'a, 'i: 'a>(
        &'a mut self,
        input: &mut &'i [u8],
        now: Duration,
    ) -> Option<PieceOf<'a, Self>> {
        self.filter.next(input, now).inspect(&mut self.observer)
    }

    fn deadline(&self) -> Option<Duration> {
        self.filter.deadline()
    }

    fn expire(&mut self, now: Duration) -> Option<PieceOf<'_, Self>> {
        self.filter.expire(now).inspect(&mut self.observer)
    }

    fn finish(&mut self) -> Option<PieceOf<'_, Self>> {
        self.filter.finish().inspect(&mut self.observer)
    }

    fn reset(&mut self) {
        self.filter.reset();
    }
}

impl<F: fmt::Debug, O> fmt::Debug for Inspect<F, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inspect").field("filter", &self.filter).finish_non_exhaustive()
    }
}
