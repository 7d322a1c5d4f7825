use core::time::Duration;

use super::AnyKind;
use super::backlog::Backlog;
use crate::{Filter, Origin, Part, Piece};

/// The most input in one piece, which bounds the buffers.
const MOST_PER_PIECE: usize = 64 * 1024;

/// Two filters as one: the second reads the first's output.
///
/// ```
/// use std::time::Duration;
/// use ttysieve_core::{Filter, adapter::Chain};
/// use ttysieve_peek::Peek;
/// use ttysieve_reply_filter::QueryScanner;
///
/// let mut log = Chain::new(QueryScanner::new(), Peek::new());
/// let mut out = Vec::new();
/// log.filter_into(b"ready\x1b[6n\n", Duration::ZERO, &mut out);
/// assert_eq!(out, b"ready\n");
/// ```
///
/// Each piece is a run named `chained`: some input, and the output that it released.
/// To see a filter's own pieces, wrap it in [`Inspect`](super::Inspect) first. A byte
/// that both filters hold waits for one deadline and then for the other.
#[derive(Clone, Debug, Default)]
pub struct Chain<A, B> {
    first: A,
    second: B,
    between: Backlog,
    out: Backlog,
    latest: Duration,
    /// The last call was a `finish` that gave a piece.
    has_finished: bool,
}

impl<A: Filter, B: Filter> Chain<A, B> {
    /// Puts `second` after `first`.
    pub fn new(first: A, second: B) -> Self {
        let (between, out) = Default::default();
        Self { first, second, between, out, latest: Duration::ZERO, has_finished: false }
    }

    /// The two filters.
    pub fn filters(&self) -> (&A, &B) {
        (&self.first, &self.second)
    }

    /// The two filters, to change a setting mid-stream.
    pub fn filters_mut(&mut self) -> (&mut A, &mut B) {
        (&mut self.first, &mut self.second)
    }

    /// Gives the second filter what the first has released.
    fn hand_on(&mut self, now: Duration) {
        (self.latest, self.has_finished) = (now, false);
        self.out.clear();
        self.second.filter_into(&self.between.bytes, now, &mut self.out.bytes);
        self.between.clear();
    }

    fn piece<'a>(&'a self, source: &'a [u8]) -> Option<Piece<'a, AnyKind>> {
        let piece = Piece::new(AnyKind("chained"), Part::Run)
            .with_source(source, Origin::Input)
            .with_output(&self.out.bytes, Origin::Filter);
        (!source.is_empty() || !self.out.bytes.is_empty()).then_some(piece)
    }
}

impl<A: Filter, B: Filter> Filter for Chain<A, B> {
    type Kind = AnyKind;
    type Detail<'a>
        = ()
    where
        Self: 'a;

    fn next<'a, 'i: 'a>(
        &'a mut self,
        input: &mut &'i [u8],
        now: Duration,
    ) -> Option<Piece<'a, AnyKind>> {
        let source;
        (source, *input) = input.split_at(input.len().min(MOST_PER_PIECE));
        self.first.filter_into(source, now, &mut self.between.bytes);
        self.hand_on(now);
        self.piece(source)
    }

    fn deadline(&self) -> Option<Duration> {
        self.first.deadline().into_iter().chain(self.second.deadline()).min()
    }

    fn expire(&mut self, now: Duration) -> Option<Piece<'_, AnyKind>> {
        self.first.expire_into(now, &mut self.between.bytes);
        self.hand_on(now);
        self.second.expire_into(now, &mut self.out.bytes);
        self.piece(&[])
    }

    fn finish(&mut self) -> Option<Piece<'_, AnyKind>> {
        self.out.clear();
        // A filter may end each stream with a piece of its own, even an empty stream.
        if !core::mem::take(&mut self.has_finished) {
            self.first.finish_into(&mut self.between.bytes);
            self.hand_on(self.latest);
            self.second.finish_into(&mut self.out.bytes);
            self.has_finished = !self.out.bytes.is_empty();
        }
        self.piece(&[])
    }

    fn reset(&mut self) {
        self.first.reset();
        self.second.reset();
    }
}
