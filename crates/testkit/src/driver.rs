use std::time::Duration;

use ttysieve_core::{Filter, Label, Origin, Part, Piece};

use crate::{Chunking, Transcript};

/// Runs a [`Filter`] on a fake clock, and records what comes out.
///
/// Its methods panic when the filter breaks the streaming contract: input left
/// untaken, a piece that misstates its [`Origin`], fragments out of order, a
/// deadline that stays due, or anything released before its deadline.
#[derive(Debug)]
pub struct Driver<F: Filter> {
    filter: F,
    now: Duration,
    fed: usize,
    record: Record<F::Kind>,
}

#[derive(Debug)]
struct Record<K> {
    transcript: Transcript<K>,
    released: usize,
}

impl<K: Label> Record<K> {
    fn push<D: Copy>(&mut self, piece: &Piece<'_, K, D>, chunk: &[u8]) {
        let input = chunk.as_ptr_range();
        for (bytes, origin) in
            [(piece.source(), piece.source_origin()), (piece.output(), piece.output_origin())]
        {
            assert!(
                bytes.is_empty() || input.contains(&bytes.as_ptr()) == (origin == Origin::Input),
                "a {:?} piece wrongly says that it borrows from {origin:?}",
                piece.kind(),
            );
        }
        self.released += piece.source().len();
        self.transcript.push(piece);
    }
}

impl<F: Filter> Driver<F> {
    /// Starts the clock at zero.
    pub fn new(filter: F) -> Self {
        let record = Record { transcript: Transcript::default(), released: 0 };
        Self { filter, now: Duration::ZERO, fed: 0, record }
    }

    /// Feeds one read. No time passes.
    pub fn feed(&mut self, chunk: impl AsRef<[u8]>) -> &mut Self {
        let chunk = chunk.as_ref();
        let mut rest = chunk;
        self.fed += chunk.len();
        while let Some(piece) = self.filter.next(&mut rest, self.now) {
            self.record.push(&piece, chunk);
        }
        assert!(rest.is_empty(), "`next` gave up with {} bytes untaken", rest.len());
        self
    }

    /// Lets time pass in silence, waking at each deadline on the way.
    pub fn wait(&mut self, silence: Duration) -> &mut Self {
        let end = self.now + silence;
        while let Some(deadline) = self.filter.deadline().filter(|&at| at <= end) {
            self.now = self.now.max(deadline);
            while let Some(piece) = self.filter.expire(self.now) {
                self.record.push(&piece, &[]);
            }
            let next = self.filter.deadline();
            assert!(next.is_none_or(|at| at > self.now), "{next:?} is still due after `expire`");
        }
        self.now = end;
        let early = self.filter.expire(end);
        assert!(early.is_none(), "released with no deadline due: {early:?}");
        self
    }

    /// Feeds `input` in the reads of `chunking`, with its pauses.
    pub fn play(&mut self, input: &[u8], chunking: &Chunking) -> &mut Self {
        for (chunk, pause) in chunking.timed(input) {
            self.feed(chunk);
            if !pause.is_zero() {
                self.wait(pause);
            }
        }
        self
    }

    /// Declares a gap in the stream. What was held is dropped.
    pub fn reset(&mut self) -> &mut Self {
        self.filter.reset();
        self.record.transcript.cut_off();
        self.fed = self.record.released;
        self
    }

    /// Ends the stream, and takes all that was recorded. The filter can then
    /// be given a new stream.
    pub fn finish(&mut self) -> Transcript<F::Kind> {
        while let Some(piece) = self.filter.finish() {
            self.record.push(&piece, &[]);
        }
        assert_eq!(self.filter.deadline(), None, "a deadline outlived the stream");
        let last = self.record.transcript.items().last();
        assert!(last.is_none_or(|item| item.part != Part::First), "{last:?} never ended");
        (self.fed, self.record.released) = (0, 0);
        std::mem::take(&mut self.record.transcript)
    }

    /// What has come out so far.
    pub fn transcript(&self) -> &Transcript<F::Kind> {
        &self.record.transcript
    }

    /// How many of the bytes fed no piece has accounted for yet.
    pub fn held(&self) -> usize {
        self.fed.saturating_sub(self.record.released)
    }

    /// The time on the fake clock.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// The filter under test.
    pub fn filter(&self) -> &F {
        &self.filter
    }

    /// The filter under test, to change a setting mid-stream.
    pub fn filter_mut(&mut self) -> &mut F {
        &mut self.filter
    }
}
