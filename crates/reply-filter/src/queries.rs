//! The scanner for a program's output.

mod candidate;
mod context;
mod kind;
mod mixed;
mod skip;

use core::time::Duration;

use ttysieve_core::{Filter, Origin, Part, Piece, PieceOf};
use ttysieve_scan::osc_len;

use self::candidate::{Candidate, Match};
use self::context::Context;
pub use self::kind::QueryKind;
use crate::carry::Carry;
use crate::{DEFAULT_LONG_DEADLINE, ENQ, ESC, Kind, MAX_QUERY_LEN, ReplyFilter, take};

/// Finds the queries in a program's output. Its own output is the stream without them.
///
/// It keeps the [streaming contract](Filter#the-streaming-contract), and adds:
///
/// - Every byte is the `source` of one piece, in order.
/// - A query is always [`Part::Whole`]. One longer than [`MAX_QUERY_LEN`] passes.
/// - A query has no output, unless it cuts an unfinished sequence short. Its
///   output is then CAN, which does the same, so that the bytes on both sides
///   cannot join into a new sequence.
/// - If a query sets something too, as `OSC 4;1;?;2;red` does, its output only sets that.
/// - A kitty image that a terminal would answer passes. A query with no source follows
///   its keys, and its output is one more key, which asks for silence.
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
    timeout: Duration,
    carry: Carry<MAX_QUERY_LEN>,
    /// How far the held bytes have matched.
    candidate: Candidate,
    /// As of the bytes before the held ones.
    context: Context,
    /// Where a query's output is put together.
    settings: Carry<MAX_QUERY_LEN>,
    /// Whether the keys of an image have just passed, and [`mixed::QUIET`] comes next.
    owes_quiet: bool,
    /// When the last byte came. It is stale unless something is held.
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
            timeout: DEFAULT_LONG_DEADLINE,
            carry: Carry::new(),
            candidate: Candidate::NEW,
            context: Context::default(),
            settings: Carry::new(),
            owes_quiet: false,
            last_byte: Duration::ZERO,
        }
    }

    /// Sets the silence after which the start of a query passes as it is. The
    /// default is [`DEFAULT_LONG_DEADLINE`].
    #[must_use]
    pub fn with_deadline(mut self, wait: Duration) -> Self {
        self.timeout = wait;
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

    /// Takes a piece from `input` while something is held or unfinished.
    fn go_on<'a, 'i: 'a>(&'a mut self, input: &mut &'i [u8]) -> Option<PieceOf<'a, Self>> {
        if core::mem::take(&mut self.owes_quiet) {
            let query = Piece::new(QueryKind::Query(Kind::KittyGraphics), Part::Whole);
            Some(query.with_output(mixed::QUIET, Origin::Filter))
        } else if self.carry.is_empty() {
            let run = self.context.skip(input);
            self.start(input, run)
        } else {
            self.resume(input)
        }
    }

    /// Takes a piece from `input`, whose first `run` bytes pass. Sequences that are
    /// no queries join that run.
    fn start<'a, 'i: 'a>(
        &'a mut self,
        input: &mut &'i [u8],
        mut run: usize,
    ) -> Option<PieceOf<'a, Self>> {
        while let Some((&first, rest)) = input[run..].split_first() {
            let mut candidate = Candidate::NEW;
            let (found, taken) = match first {
                ENQ => (Match::Query(Kind::Answerback), 0),
                _ => candidate.advance(rest, MAX_QUERY_LEN - 1),
            };
            match found {
                Match::ImageKeys if mixed::is_answered_image(&input[run..][..1 + taken]) => {
                    self.context.pass(&input[run..][..1 + taken]);
                    (run, self.owes_quiet) = (run + 1 + taken, true);
                    break;
                }
                Match::Miss | Match::ImageKeys => match osc_len(&input[run..]) {
                    Some(len) => run += len + self.context.skip_after_sequence(&input[run + len..]),
                    None => {
                        self.context.pass(&[ESC]);
                        run += 1 + self.context.skip(rest);
                    }
                },
                Match::OtherCsi => {
                    run += 1 + taken + self.context.skip_after_sequence(&rest[taken..]);
                }
                Match::Query(_) if run > 0 => break,
                Match::Query(kind) => {
                    let source = (take(input, 1 + taken), Origin::Input);
                    return Some(query(kind, source, &mut self.context, &mut self.settings));
                }
                Match::Undecided => {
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
        let (found, taken) = self.candidate.advance(input, MAX_QUERY_LEN - self.carry.len());
        self.carry.fill(take(input, taken));
        match found {
            Match::Undecided => None,
            Match::Query(kind) => {
                let source = (self.carry.release(), Origin::Filter);
                Some(query(kind, source, &mut self.context, &mut self.settings))
            }
            Match::OtherCsi => {
                self.context.reset();
                Some(unchanged(self.carry.release(), Origin::Filter))
            }
            Match::ImageKeys => {
                self.owes_quiet = mixed::is_answered_image(self.carry.bytes());
                self.release()
            }
            Match::Miss if self.candidate.ends_with_escape() => {
                self.candidate = Candidate::NEW;
                let source = self.carry.release_all_but_last_escape();
                Some(passed(source, &mut self.context))
            }
            Match::Miss => self.release(),
        }
    }

    fn release(&mut self) -> Option<PieceOf<'_, Self>> {
        let source = self.carry.release();
        (!source.is_empty()).then(|| passed(source, &mut self.context))
    }
}

fn passed<'a>(held: &'a [u8], context: &mut Context) -> Piece<'a, QueryKind> {
    context.pass(held);
    unchanged(held, Origin::Filter)
}

#[inline]
fn unchanged(bytes: &[u8], origin: Origin) -> Piece<'_, QueryKind> {
    Piece::unchanged(QueryKind::Passed, Part::Run, bytes, origin)
}

/// The piece for a query. `settings` is room for its output.
fn query<'a>(
    kind: Kind,
    (source, origin): (&'a [u8], Origin),
    context: &mut Context,
    settings: &'a mut Carry<MAX_QUERY_LEN>,
) -> Piece<'a, QueryKind> {
    mixed::write_settings(source, settings);
    // Settings start with ESC as the query did, so they need no stand-in.
    let output = if settings.is_empty() { context.stand_in(source) } else { settings.release() };
    context.reset();
    Piece::new(QueryKind::Query(kind), Part::Whole)
        .with_source(source, origin)
        .with_output(output, Origin::Filter)
}

impl Filter for QueryScanner {
    type Kind = QueryKind;
    type Detail<'a> = ();

    #[inline]
    fn next<'a, 'i: 'a>(
        &'a mut self,
        input: &mut &'i [u8],
        now: Duration,
    ) -> Option<PieceOf<'a, Self>> {
        if input.is_empty() {
            return None;
        }
        if !(self.carry.is_empty() && self.context.is_idle()) {
            self.last_byte = now;
            return self.go_on(input);
        }
        let run = self.context.skip_from_idle(input);
        if run == input.len() {
            return Some(unchanged(core::mem::take(input), Origin::Input));
        }
        self.last_byte = now;
        self.start(input, run)
    }

    fn deadline(&self) -> Option<Duration> {
        (!self.carry.is_empty()).then(|| self.last_byte.saturating_add(self.timeout))
    }

    fn expire(&mut self, now: Duration) -> Option<PieceOf<'_, Self>> {
        if self.deadline()? <= now { self.release() } else { None }
    }

    fn finish(&mut self) -> Option<PieceOf<'_, Self>> {
        if self.carry.is_empty() {
            self.reset();
        }
        self.release()
    }

    fn reset(&mut self) {
        self.carry.clear();
        self.owes_quiet = false;
        self.context.reset();
    }
}
