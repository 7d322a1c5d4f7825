//! The scanner for a program's output.

mod candidate;
mod context;
mod kind;
mod sieve;

use core::time::Duration;

use ttysieve_core::{Filter, Origin, Part, Piece, PieceOf};
use ttysieve_scan::osc_len;

use self::candidate::{Candidate, Outcome};
use self::context::Context;
pub use self::kind::QueryKind;
use crate::carry::Carry;
use crate::{DEFAULT_LONG_DEADLINE, ENQ, ESC, Kind, MAX_QUERY_LEN, ReplyFilter, take};

/// Finds the queries in a program's output. Its own output is the stream
/// without them, which can be replayed to a terminal and get no answers.
///
/// It keeps the [streaming contract](Filter#the-streaming-contract), and adds:
///
/// - Every byte is the `source` of one piece, in order.
/// - A query is always [`Part::Whole`]. A sequence that sets something as well
///   as asking passes, and so does one longer than [`MAX_QUERY_LEN`].
/// - A query has no output, unless it cuts an unfinished sequence short. Its
///   output is then CAN, which does the same, so that the bytes on both sides
///   cannot join into a new sequence.
/// - A query inside tmux's passthrough wrapper is found too. The wrapper stays,
///   around CAN, and does nothing.
///
/// ```
/// use core::time::Duration;
/// use ttysieve_reply_filter::{Filter, QueryScanner};
///
/// let mut scanner = QueryScanner::new();
/// let mut history = Vec::new();
/// scanner.filter_into(b"\x1b[1mready\x1b[6", Duration::ZERO, &mut history);
/// scanner.filter_into(b"n\x1b]11;?\x07\r\n", Duration::ZERO, &mut history);
/// scanner.finish_into(&mut history);
/// assert_eq!(history, b"\x1b[1mready\r\n");
/// ```
#[derive(Clone, Debug)]
pub struct QueryScanner {
    patience: Duration,
    carry: Carry<MAX_QUERY_LEN>,
    /// How far the held bytes have matched.
    candidate: Candidate,
    /// As of the bytes before the held ones.
    context: Context,
    last_byte: Duration,
}

impl Default for QueryScanner {
    fn default() -> Self {
        Self::new()
    }
}

impl QueryScanner {
    /// A scanner at the start of a stream.
    pub fn new() -> Self {
        Self {
            patience: DEFAULT_LONG_DEADLINE,
            carry: Carry::new(),
            candidate: Candidate::NEW,
            context: Context::default(),
            last_byte: Duration::ZERO,
        }
    }

    /// Sets the silence after which the start of a query passes as it is. The
    /// default is [`DEFAULT_LONG_DEADLINE`].
    #[must_use]
    pub fn with_deadline(mut self, wait: Duration) -> Self {
        self.patience = wait;
        self
    }

    /// Tells `filter` of each query in a chunk of the program's output.
    ///
    /// This is for a relay that forwards the chunk itself. Call it before you
    /// forward, so that no answer can come first. It needs no timer. To keep the
    /// pieces too, pass each to [`ReplyFilter::note_query`] in your own loop.
    ///
    /// ```
    /// use core::time::Duration;
    /// use ttysieve_reply_filter::{Filter, QueryScanner, ReplyFilter};
    ///
    /// let (mut scanner, mut filter) = (QueryScanner::new(), ReplyFilter::new());
    /// let now = Duration::ZERO;
    /// scanner.watch(b"\x1b[6n", now, &mut filter);
    ///
    /// // The first is the answer, so the second is Shift+F3.
    /// let mut typed = Vec::new();
    /// filter.filter_into(b"\x1b[1;2R\x1b[1;2R", now, &mut typed);
    /// assert_eq!(typed, b"\x1b[1;2R");
    /// ```
    pub fn watch(&mut self, mut chunk: &[u8], now: Duration, filter: &mut ReplyFilter) {
        filter.tell_of_queries();
        while let Some(piece) = self.next(&mut chunk, now) {
            filter.note_query(&piece, now);
        }
    }

    /// Takes a piece from `input` while nothing is held. Sequences that are no
    /// queries join the run before them.
    fn start<'i>(&mut self, input: &mut &'i [u8]) -> Option<PieceOf<'i, Self>> {
        // Queries come in bursts, so one that starts the input is tried at once.
        let mut run = if input[0] == ESC { 0 } else { self.context.skip(input) };
        while let Some((&first, rest)) = input[run..].split_first() {
            let mut candidate = Candidate::NEW;
            let (outcome, taken) = match first {
                ENQ => (Outcome::Query(Kind::Answerback), 0),
                _ => candidate.advance(rest, MAX_QUERY_LEN - 1),
            };
            match outcome {
                Outcome::Miss => match osc_len(&input[run..]) {
                    Some(len) => run += len + self.context.skip_after_sequence(&input[run + len..]),
                    None => {
                        self.context.pass(&[ESC]);
                        run += 1 + self.context.skip(rest);
                    }
                },
                Outcome::OtherCsi => {
                    run += 1 + taken + self.context.skip_after_sequence(&rest[taken..]);
                }
                Outcome::Query(_) if run > 0 => break,
                Outcome::Query(kind) => {
                    let source = take(input, 1 + taken);
                    return Some(query(kind, source, Origin::Input, &mut self.context));
                }
                Outcome::Undecided => {
                    let (before, held) = take(input, input.len()).split_at(run);
                    self.candidate = candidate;
                    self.carry.fill(held);
                    return (run > 0).then_some(unchanged(before, Origin::Input));
                }
            }
        }
        Some(unchanged(take(input, run), Origin::Input))
    }

    /// Goes on matching the held bytes.
    fn resume(&mut self, input: &mut &[u8]) -> Option<PieceOf<'_, Self>> {
        let (outcome, taken) = self.candidate.advance(input, MAX_QUERY_LEN - self.carry.len());
        self.carry.fill(take(input, taken));
        match outcome {
            Outcome::Undecided => None,
            Outcome::Query(kind) => {
                let source = self.carry.release(self.carry.len());
                Some(query(kind, source, Origin::Filter, &mut self.context))
            }
            Outcome::OtherCsi => {
                self.context.reset();
                Some(unchanged(self.carry.release(self.carry.len()), Origin::Filter))
            }
            Outcome::Miss if self.candidate.ends_with_escape() => {
                self.candidate = Candidate::NEW;
                let source = self.carry.release_all_but_last_escape();
                Some(passed(source, &mut self.context))
            }
            Outcome::Miss => self.release(),
        }
    }

    fn release(&mut self) -> Option<PieceOf<'_, Self>> {
        let source = self.carry.release(self.carry.len());
        (!source.is_empty()).then(|| passed(source, &mut self.context))
    }
}

fn passed<'a>(held: &'a [u8], context: &mut Context) -> Piece<'a, QueryKind> {
    context.pass(held);
    unchanged(held, Origin::Filter)
}

fn unchanged(bytes: &[u8], origin: Origin) -> Piece<'_, QueryKind> {
    Piece::unchanged(QueryKind::Passed, Part::Run, bytes, origin)
}

fn query<'a>(
    kind: Kind,
    source: &'a [u8],
    origin: Origin,
    context: &mut Context,
) -> Piece<'a, QueryKind> {
    let stand_in = context.stand_in(source);
    context.reset();
    Piece::new(QueryKind::Query(kind), Part::Whole)
        .with_source(source, origin)
        .with_output(stand_in, Origin::Filter)
}

impl Filter for QueryScanner {
    type Kind = QueryKind;
    type Detail<'a> = ();

    fn next<'a, 'i: 'a>(
        &'a mut self,
        input: &mut &'i [u8],
        now: Duration,
    ) -> Option<PieceOf<'a, Self>> {
        if input.is_empty() {
            return None;
        }
        self.last_byte = now;
        if self.carry.is_empty() { self.start(input) } else { self.resume(input) }
    }

    fn deadline(&self) -> Option<Duration> {
        (!self.carry.is_empty()).then(|| self.last_byte.saturating_add(self.patience))
    }

    fn expire(&mut self, now: Duration) -> Option<PieceOf<'_, Self>> {
        if self.deadline()? <= now { self.release() } else { None }
    }

    fn finish(&mut self) -> Option<PieceOf<'_, Self>> {
        if self.carry.is_empty() {
            self.context.reset();
        }
        self.release()
    }

    fn reset(&mut self) {
        self.carry.clear();
        self.context.reset();
    }
}
