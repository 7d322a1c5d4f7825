use std::fmt::Debug;
use std::time::Duration;

use ttysieve_core::{Filter, Label, Origin, Part, Piece};

use crate::violation::{Breach, Checked, ensure};
use crate::{Chunking, Law, Transcript};

/// More pieces than this from one call, beyond what its input explains, never end.
const ENDLESS: usize = 1 << 17;

/// Runs a [`Filter`] on a fake clock, and records what comes out.
///
/// Its methods panic when the filter breaks the streaming contract: input left
/// untaken, a piece that misstates its [`Origin`], fragments out of order, a
/// deadline that stays due, or anything released before its deadline.
#[derive(Debug)]
pub struct Driver<F: Filter> {
    /// A filter may be large, and the law checker moves a driver several times for each split.
    filter: Box<F>,
    now: Duration,
    record: Record<F::Kind>,
}

#[derive(Debug)]
struct Record<K> {
    transcript: Transcript<K>,
    fed: usize,
    released: usize,
    written: usize,
    /// Pieces since the driver's last call began.
    pieces: usize,
    /// The detail that opened each item other than a run, if they are wanted.
    details: Option<Vec<String>>,
}

impl<K: Label> Record<K> {
    fn push<D: Copy + Debug>(&mut self, piece: &Piece<'_, K, D>, chunk: &[u8]) -> Checked {
        let (input, kind) = (chunk.as_ptr_range(), piece.kind());
        for (bytes, origin) in
            [(piece.source(), piece.source_origin()), (piece.output(), piece.output_origin())]
        {
            ensure!(
                bytes.is_empty() || input.contains(&bytes.as_ptr()) == (origin == Origin::Input),
                Contract,
                "a {kind:?} piece wrongly says that it borrows from {origin:?}",
            );
        }
        self.pieces += 1;
        ensure!(self.pieces < ENDLESS + 4 * self.fed, Contract, "{kind:?} pieces come for ever");
        self.released += piece.source().len();
        self.written += piece.output().len();
        let items = self.transcript.items().len();
        self.transcript.try_push(piece).map_err(|why| Breach(Law::Contract, why))?;
        let opens = self.transcript.items().len() > items && piece.part() != Part::Run;
        if let Some(details) = self.details.as_mut().filter(|_| opens) {
            details.push(format!("{:?}", piece.detail()));
        }
        Ok(())
    }
}

#[track_caller]
fn or_panic<T>(checked: Checked<T>) -> T {
    match checked {
        Ok(value) => value,
        Err(Breach(_, why)) => panic!("{why}"),
    }
}

impl<F: Filter> Driver<F> {
    /// Starts the clock at zero.
    pub fn new(filter: F) -> Self {
        let transcript = Transcript::default();
        let record =
            Record { transcript, fed: 0, released: 0, written: 0, pieces: 0, details: None };
        Self { filter: Box::new(filter), now: Duration::ZERO, record }
    }

    /// Feeds one read. No time passes.
    pub fn feed(&mut self, chunk: impl AsRef<[u8]>) -> &mut Self {
        or_panic(self.try_feed(chunk.as_ref()));
        self
    }

    /// Lets time pass in silence, waking at each deadline on the way.
    pub fn wait(&mut self, silence: Duration) -> &mut Self {
        or_panic(self.try_wait(silence));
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
        self.record.fed = self.record.released;
        self
    }

    /// Ends the stream, and takes all that was recorded. The filter can then
    /// be given a new stream.
    pub fn finish(&mut self) -> Transcript<F::Kind> {
        or_panic(self.try_finish())
    }

    /// What has come out so far.
    pub fn transcript(&self) -> &Transcript<F::Kind> {
        &self.record.transcript
    }

    /// How many of the bytes fed no piece has accounted for yet.
    pub fn held(&self) -> usize {
        self.record.fed.saturating_sub(self.record.released)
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

/// The same steps for the law checker, which shrinks a breach before it reports it.
impl<F: Filter> Driver<F> {
    pub(crate) fn try_feed(&mut self, chunk: &[u8]) -> Checked {
        let mut rest = chunk;
        self.record.fed += chunk.len();
        self.record.pieces = 0;
        while let Some(piece) = self.filter.next(&mut rest, self.now) {
            self.record.push(&piece, chunk)?;
        }
        ensure!(rest.is_empty(), Contract, "`next` gave up with {} bytes untaken", rest.len());
        Ok(())
    }

    pub(crate) fn try_wait(&mut self, silence: Duration) -> Checked {
        let end = self.now.saturating_add(silence);
        self.record.pieces = 0;
        while let Some(deadline) = self.filter.deadline().filter(|&at| at <= end) {
            self.now = self.now.max(deadline);
            while let Some(piece) = self.filter.expire(self.now) {
                self.record.push(&piece, &[])?;
            }
            let next = self.filter.deadline();
            ensure!(
                next.is_none_or(|at| at > self.now),
                Deadline,
                "{next:?} is still due after `expire`"
            );
        }
        self.now = end;
        let early = self.filter.expire(end);
        ensure!(early.is_none(), Deadline, "released with no deadline due: {early:?}");
        Ok(())
    }

    pub(crate) fn try_finish(&mut self) -> Checked<Transcript<F::Kind>> {
        self.record.pieces = 0;
        while let Some(piece) = self.filter.finish() {
            self.record.push(&piece, &[])?;
        }
        ensure!(self.filter.deadline().is_none(), Contract, "a deadline outlived the stream");
        let last = self.record.transcript.items().last();
        ensure!(last.is_none_or(|item| item.part != Part::First), Contract, "{last:?} never ended");
        Ok(self.take_transcript())
    }

    pub(crate) fn take_transcript(&mut self) -> Transcript<F::Kind> {
        (self.record.fed, self.record.released, self.record.written) = (0, 0, 0);
        std::mem::take(&mut self.record.transcript)
    }

    /// How many bytes of source, and of output, have come out of this stream.
    pub(crate) fn progress(&self) -> (usize, usize) {
        (self.record.released, self.record.written)
    }

    /// Takes the details recorded so far, and says whether to record more.
    pub(crate) fn take_details(&mut self, record_more: bool) -> Vec<String> {
        std::mem::replace(&mut self.record.details, record_more.then(Vec::new)).unwrap_or_default()
    }
}
