use core::time::Duration;

use bytes::{Buf, Bytes, BytesMut};

use crate::{Filter, Origin, Part, Piece};

/// The least that is allocated at a time for copies of the filter's own bytes.
const ARENA_LEN: usize = 8 * 1024;
/// A longer copy gets memory of its own, which goes when its piece does.
const MOST_IN_ARENA: usize = 256 * 1024;

/// A filter that takes and gives [`Bytes`]. What passes is a slice of the
/// input, not a copy, and a piece can be kept or sent to another task.
///
/// ```
/// use std::time::Duration;
/// use bytes::Bytes;
/// use ttysieve_core::adapter::BytesFilter;
/// use ttysieve_reply_filter::ReplyFilter;
///
/// let mut filter = BytesFilter::new(ReplyFilter::new());
/// let mut input = Bytes::from_static(b"ls\x1b[?62;4c");
/// let start = input.as_ptr();
/// let mut pieces = Vec::new();
/// while let Some(piece) = filter.next(&mut input, Duration::ZERO) {
///     pieces.push(piece);
/// }
/// assert_eq!(pieces[0].output(), "ls");
/// assert_eq!(pieces[0].output().as_ptr(), start);
/// ```
///
/// Its methods are those of [`Filter`], under the same contract. Bytes that the
/// filter held or made are copied into a buffer that is used again once its
/// pieces are dropped.
///
/// A detail may borrow from the filter, so the methods that end in `_with` take a
/// closure that copies out what the piece should keep:
///
/// ```
/// # use std::time::Duration;
/// # use bytes::Bytes;
/// # use ttysieve_core::adapter::BytesFilter;
/// # use ttysieve_reply_filter::{QueryScanner, ReplyFilter};
/// let mut queries = BytesFilter::new(QueryScanner::new());
/// let mut replies = BytesFilter::new(ReplyFilter::new());
/// let now = Duration::ZERO;
///
/// let query = queries.next(&mut Bytes::from("\x1b[5n"), now).unwrap();
/// replies.filter_mut().note_query(&query.as_piece(), now);
/// let reply = replies.next_with(&mut Bytes::from("\x1b[0n"), now, |detail| detail).unwrap();
/// assert!(reply.detail().answers_query());
/// ```
#[derive(Clone, Debug, Default)]
pub struct BytesFilter<F> {
    filter: F,
    arena: BytesMut,
}

/// A [`Piece`] that owns its bytes.
#[derive(Clone, Debug)]
pub struct BytesPiece<K, D = ()> {
    kind: K,
    part: Part,
    source: Bytes,
    output: Bytes,
    detail: D,
}

impl<F: Filter> BytesFilter<F> {
    /// Wraps `filter`.
    pub fn new(filter: F) -> Self {
        Self { filter, arena: BytesMut::new() }
    }

    /// As [`Filter::next`].
    pub fn next(&mut self, input: &mut Bytes, now: Duration) -> Option<BytesPiece<F::Kind>> {
        self.next_with(input, now, |_| ())
    }

    /// As [`next`](Self::next), with what `keep` makes of the detail.
    pub fn next_with<D>(
        &mut self,
        input: &mut Bytes,
        now: Duration,
        keep: impl FnOnce(F::Detail<'_>) -> D,
    ) -> Option<BytesPiece<F::Kind, D>> {
        let mut rest = &input[..];
        let piece = self.filter.next(&mut rest, now);
        let piece = piece.map(|piece| BytesPiece::new(&piece, input, &mut self.arena, keep));
        input.advance(input.len() - rest.len());
        piece
    }

    /// As [`Filter::deadline`].
    pub fn deadline(&self) -> Option<Duration> {
        self.filter.deadline()
    }

    /// As [`Filter::expire`].
    pub fn expire(&mut self, now: Duration) -> Option<BytesPiece<F::Kind>> {
        self.expire_with(now, drop)
    }

    /// As [`expire`](Self::expire), with what `keep` makes of the detail.
    pub fn expire_with<'a, D>(
        &'a mut self,
        now: Duration,
        keep: impl FnOnce(F::Detail<'a>) -> D,
    ) -> Option<BytesPiece<F::Kind, D>> {
        Some(BytesPiece::new(&self.filter.expire(now)?, &Bytes::new(), &mut self.arena, keep))
    }

    /// As [`Filter::finish`].
    pub fn finish(&mut self) -> Option<BytesPiece<F::Kind>> {
        self.finish_with(drop)
    }

    /// As [`finish`](Self::finish), with what `keep` makes of the detail.
    pub fn finish_with<'a, D>(
        &'a mut self,
        keep: impl FnOnce(F::Detail<'a>) -> D,
    ) -> Option<BytesPiece<F::Kind, D>> {
        Some(BytesPiece::new(&self.filter.finish()?, &Bytes::new(), &mut self.arena, keep))
    }

    /// As [`Filter::reset`].
    pub fn reset(&mut self) {
        self.filter.reset();
    }

    /// The filter.
    pub fn filter(&self) -> &F {
        &self.filter
    }

    /// The filter, to change a setting mid-stream.
    pub fn filter_mut(&mut self) -> &mut F {
        &mut self.filter
    }
}

impl<K: Copy, D> BytesPiece<K, D> {
    fn new<B: Copy>(
        piece: &Piece<'_, K, B>,
        input: &Bytes,
        arena: &mut BytesMut,
        keep: impl FnOnce(B) -> D,
    ) -> Self {
        let mut own = |bytes: &[u8], origin| match origin {
            _ if bytes.is_empty() => Bytes::new(),
            Origin::Input => input.slice_ref(bytes),
            Origin::Filter if bytes.len() > MOST_IN_ARENA => Bytes::copy_from_slice(bytes),
            Origin::Filter => {
                if arena.capacity() < bytes.len() {
                    arena.reserve(bytes.len().max(ARENA_LEN));
                }
                arena.extend_from_slice(bytes);
                arena.split().freeze()
            }
        };
        let source = own(piece.source(), piece.source_origin());
        let output = if core::ptr::eq(piece.source(), piece.output()) {
            source.clone()
        } else {
            own(piece.output(), piece.output_origin())
        };
        Self {
            kind: piece.kind(),
            part: piece.part(),
            source,
            output,
            detail: keep(piece.detail()),
        }
    }

    /// This as a borrowed piece, for a function that takes one.
    pub fn as_piece(&self) -> Piece<'_, K, D>
    where
        D: Copy,
    {
        Piece::new(self.kind, self.part)
            .with_source(&self.source, Origin::Filter)
            .with_output(&self.output, Origin::Filter)
            .with_detail(self.detail)
    }

    /// What was kept of the detail.
    pub fn detail(&self) -> &D {
        &self.detail
    }

    /// What the filter took this stretch to be.
    pub fn kind(&self) -> K {
        self.kind
    }

    /// Whether this piece is whole, or which fragment it is.
    pub fn part(&self) -> Part {
        self.part
    }

    /// The input that this piece accounts for.
    pub fn source(&self) -> &Bytes {
        &self.source
    }

    /// What to write for this piece.
    pub fn output(&self) -> &Bytes {
        &self.output
    }

    /// What to write for this piece, by value.
    pub fn into_output(self) -> Bytes {
        self.output
    }
}
