//! How a [`ReplyFilter`] is set up, and told of queries.

use core::time::Duration;

use ttysieve_core::Piece;

use super::ReplyFilter;
use crate::catalogue::SharedKey;
use crate::kind::{Class, Kind};
use crate::kinds::Kinds;
use crate::{DEFAULT_LONG_DEADLINE, DEFAULT_QUERY_TIMEOUT, DEFAULT_SHORT_DEADLINE, QueryKind};

/// How to read `CSI 1;2R` to `CSI 1;16R`, which are both modified F3 and a
/// cursor report for the first row.
///
/// `CSI 1;65R` to `CSI 1;256R` may be F3 with Caps Lock or Num Lock. Those are
/// keys only if the filter has been [told of queries](ReplyFilter::note_query),
/// no cursor query is open, and the choice is not [`Reply`](Self::Reply).
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum CursorReport {
    /// A reply while a cursor query is open, and otherwise a key.
    #[default]
    KeyUnlessAsked,
    /// Always a key.
    Key,
    /// Always a reply.
    Reply,
}

#[derive(Clone, Debug)]
pub(super) struct Settings {
    pub(super) recognised: Kinds,
    pub(super) output: Kinds,
    pub(super) stand_in: &'static [u8],
    pub(super) cursor_report: CursorReport,
    pub(super) eight_bit: bool,
    pub(super) slow_link: bool,
    pub(super) replies_in_paste: bool,
    pub(super) short_deadline: Duration,
    pub(super) long_deadline: Duration,
    /// Something feeds the filter the program's queries, so it knows when none is open.
    pub(super) is_told_of_queries: bool,
    query_timeout: Duration,
}

impl Settings {
    pub(super) fn new() -> Self {
        Self {
            recognised: Kinds::ALL,
            output: Kinds::ALL.with_class(Class::Reply, false),
            stand_in: b"",
            cursor_report: CursorReport::default(),
            eight_bit: false,
            slow_link: false,
            replies_in_paste: false,
            short_deadline: DEFAULT_SHORT_DEADLINE,
            long_deadline: DEFAULT_LONG_DEADLINE,
            is_told_of_queries: false,
            query_timeout: DEFAULT_QUERY_TIMEOUT,
        }
    }

    /// Whether the bytes that a reply shares with `key` are the key.
    #[inline]
    pub(super) fn is_key(&self, key: SharedKey, is_asked: bool) -> bool {
        match (key, self.cursor_report) {
            (SharedKey::ScoFunction, _) => !is_asked,
            (_, CursorReport::Reply) => false,
            (SharedKey::ModifiedF3, CursorReport::Key) => true,
            (SharedKey::ModifiedF3, CursorReport::KeyUnlessAsked) => !is_asked,
            (SharedKey::LockedF3, _) => !is_asked && self.is_told_of_queries,
        }
    }
}

/// Settings.
impl ReplyFilter {
    /// Sets whether pieces of `class` have their bytes as output. By default
    /// all but [`Class::Reply`] do.
    #[must_use]
    pub fn with_output(mut self, class: Class, output: bool) -> Self {
        self.set_output(class, output);
        self
    }

    /// [`with_output`](Self::with_output) mid-stream, as when a viewer becomes
    /// the one that answers. A reply that is partly out ends as it began.
    pub fn set_output(&mut self, class: Class, output: bool) {
        self.settings.output = self.settings.output.with_class(class, output);
    }

    /// Sets what to output for a dropped reply that [parts two
    /// keys](crate::Detail::parts_keys), so that they cannot read as one. Choose
    /// a sequence that the program ignores. The default is nothing.
    ///
    /// ```
    /// use core::time::Duration;
    /// use ttysieve_reply_filter::{Filter, ReplyFilter};
    ///
    /// let mut filter = ReplyFilter::new().with_stand_in(b"\x1b[0n");
    /// let mut output = Vec::new();
    /// filter.filter_into(b"\x1b\x1b[?6ca\x1b[?6cb", Duration::ZERO, &mut output);
    /// assert_eq!(output, b"\x1b\x1b[0nab");
    /// ```
    #[must_use]
    pub fn with_stand_in(mut self, stand_in: &'static [u8]) -> Self {
        self.settings.stand_in = stand_in;
        self
    }

    /// Sets whether `kind` is recognised. By default all are. The bytes of one
    /// that is not are [`Kind::Typed`], and never wait on its account.
    #[must_use]
    pub fn with_kind(mut self, kind: Kind, recognised: bool) -> Self {
        self.set_kind(kind, recognised);
        self
    }

    /// [`with_kind`](Self::with_kind) mid-stream, as when a program turns focus
    /// reports on.
    pub fn set_kind(&mut self, kind: Kind, recognised: bool) {
        self.settings.recognised = self.settings.recognised.with(kind, recognised);
    }

    /// Recognises these kinds of reply and no others. Mouse reports and paste
    /// markers stay as they were.
    #[must_use]
    pub fn with_replies(mut self, kinds: impl IntoIterator<Item = Kind>) -> Self {
        self.settings.recognised = self.settings.recognised.with_class(Class::Reply, false);
        kinds.into_iter().fold(self, |filter, kind| filter.with_kind(kind, true))
    }

    /// Sets how to read the bytes that modified F3 shares with a cursor report.
    #[must_use]
    pub fn with_cursor_report(mut self, reading: CursorReport) -> Self {
        self.settings.cursor_report = reading;
        self
    }

    /// Also recognises sequences that open with a raw C1 byte, as a terminal
    /// sends them after S8C1T. Off by default, since some keys are those bytes.
    #[must_use]
    pub fn with_eight_bit(mut self, eight_bit: bool) -> Self {
        self.set_eight_bit(eight_bit);
        self
    }

    /// [`with_eight_bit`](Self::with_eight_bit) mid-stream.
    pub fn set_eight_bit(&mut self, eight_bit: bool) {
        self.settings.eight_bit = eight_bit;
        self.is_idle = false;
    }

    /// Uses the long deadline for everything while a query is open, so that an
    /// answer may stall after any byte. This delays Esc, and is off by default.
    #[must_use]
    pub fn with_slow_link(mut self, slow_link: bool) -> Self {
        self.settings.slow_link = slow_link;
        self
    }

    /// Recognises every reply inside a paste. By default only the answer to an
    /// open query is, and all else there is [`Kind::Pasted`].
    #[must_use]
    pub fn with_replies_in_paste(mut self, replies_in_paste: bool) -> Self {
        self.settings.replies_in_paste = replies_in_paste;
        self
    }

    /// Sets how long to hold what is also a whole key: Esc, and Alt with `[`,
    /// `]`, `P`, `_` or `/`. The default is [`DEFAULT_SHORT_DEADLINE`].
    #[must_use]
    pub fn with_short_deadline(mut self, wait: Duration) -> Self {
        self.settings.short_deadline = wait;
        self
    }

    /// Sets the silence that ends anything further in: an undecided sequence, a
    /// reply or a paste. The default is [`DEFAULT_LONG_DEADLINE`].
    #[must_use]
    pub fn with_long_deadline(mut self, wait: Duration) -> Self {
        self.settings.long_deadline = wait;
        self
    }

    /// Sets how long a query stays open unanswered. The default is
    /// [`DEFAULT_QUERY_TIMEOUT`].
    #[must_use]
    pub fn with_query_timeout(mut self, wait: Duration) -> Self {
        self.settings.query_timeout = wait;
        self
    }

    pub(crate) fn long_deadline(&self) -> Duration {
        self.settings.long_deadline
    }
}

/// Open queries. [`QueryScanner::watch`](crate::QueryScanner::watch) makes these
/// calls for you. From the first of them on, the filter counts on being told of
/// every query: see [`CursorReport`].
impl ReplyFilter {
    /// Opens a query: the program has asked for one reply of this kind.
    ///
    /// It closes when the reply comes, or once the `now` given to the filter is
    /// past the [timeout](Self::with_query_timeout). That needs no wake-up, so
    /// this call never changes [`deadline`](crate::Filter::deadline).
    pub fn expect(&mut self, reply: Kind, now: Duration) {
        self.tell_of_queries();
        if reply.class() == Class::Reply {
            self.is_idle = false;
            self.open.lapse(now);
            self.open.ask(reply, now.saturating_add(self.settings.query_timeout));
        }
    }

    /// Opens a query for each reply that a [`QueryScanner`](crate::QueryScanner)'s
    /// piece asks for. Other pieces open none. For a `BytesPiece`, pass its
    /// `as_piece()`.
    pub fn note_query(&mut self, piece: &Piece<'_, QueryKind>, now: Duration) {
        self.tell_of_queries();
        let QueryKind::Query(reply) = piece.kind() else { return };
        (0..piece.kind().reply_count(piece.source())).for_each(|_| self.expect(reply, now));
    }

    #[inline]
    pub(crate) fn tell_of_queries(&mut self) {
        self.settings.is_told_of_queries = true;
    }
}
