use core::fmt;
use core::time::Duration;
use std::boxed::Box;

use crate::{Filter, Label, Piece};

/// Any filter behind one type, so that it can be chosen at run time.
///
/// ```
/// use std::time::Duration;
/// use ttysieve_core::{Filter, adapter::AnyFilter};
/// use ttysieve_reply_filter::{QueryScanner, ReplyFilter};
///
/// # let is_from_viewer = true;
/// let mut filter =
///     if is_from_viewer { AnyFilter::new(ReplyFilter::new()) } else { AnyFilter::new(QueryScanner::new()) };
/// let mut out = Vec::new();
/// filter.filter_into(b"ls\x1b[0n", Duration::ZERO, &mut out);
/// assert_eq!(out, b"ls");
/// ```
///
/// Its pieces keep their bytes and the name of their kind. To see more of them, wrap
/// the filter in [`Inspect`](super::Inspect) first.
pub struct AnyFilter<'f>(Box<dyn Erased + Send + 'f>);

/// A kind of which only the name is known.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct AnyKind(pub(super) &'static str);

impl Label for AnyKind {
    fn name(&self) -> &'static str {
        self.0
    }
}

impl fmt::Display for AnyKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0)
    }
}

impl<'f> AnyFilter<'f> {
    /// Boxes `filter`.
    pub fn new(filter: impl Filter + Send + 'f) -> Self {
        Self(Box::new(filter))
    }
}

type AnyPiece<'a> = Piece<'a, AnyKind>;

/// [`Filter`] without the generic parts, which a trait object cannot have.
trait Erased {
    fn any_next<'a, 'i: 'a>(
        &'a mut self,
        input: &mut &'i [u8],
        now: Duration,
    ) -> Option<AnyPiece<'a>>;
    fn any_deadline(&self) -> Option<Duration>;
    fn any_expire(&mut self, now: Duration) -> Option<AnyPiece<'_>>;
    fn any_finish(&mut self) -> Option<AnyPiece<'_>>;
    fn any_reset(&mut self);
}

fn erase<K: Label, D: Copy>(piece: Piece<'_, K, D>) -> AnyPiece<'_> {
    Piece::new(AnyKind(piece.kind().name()), piece.part())
        .with_source(piece.source(), piece.source_origin())
        .with_output(piece.output(), piece.output_origin())
}

impl<F: Filter> Erased for F {
    fn any_next<'a, 'i: 'a>(
        &'a mut self,
        input: &mut &'i [u8],
        now: Duration,
    ) -> Option<AnyPiece<'a>> {
        self.next(input, now).map(erase)
    }

    fn any_deadline(&self) -> Option<Duration> {
        self.deadline()
    }

    fn any_expire(&mut self, now: Duration) -> Option<AnyPiece<'_>> {
        self.expire(now).map(erase)
    }

    fn any_finish(&mut self) -> Option<AnyPiece<'_>> {
        self.finish().map(erase)
    }

    fn any_reset(&mut self) {
        self.reset();
    }
}

impl Filter for AnyFilter<'_> {
    type Kind = AnyKind;
    type Detail<'a>
        = ()
    where
        Self: 'a;

    fn next<'a, 'i: 'a>(&'a mut self, input: &mut &'i [u8], now: Duration) -> Option<AnyPiece<'a>> {
        (*self.0).any_next(input, now)
    }

    fn deadline(&self) -> Option<Duration> {
        (*self.0).any_deadline()
    }

    fn expire(&mut self, now: Duration) -> Option<AnyPiece<'_>> {
        (*self.0).any_expire(now)
    }

    fn finish(&mut self) -> Option<AnyPiece<'_>> {
        (*self.0).any_finish()
    }

    fn reset(&mut self) {
        (*self.0).any_reset();
    }
}

impl fmt::Debug for AnyFilter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AnyFilter").finish_non_exhaustive()
    }
}
