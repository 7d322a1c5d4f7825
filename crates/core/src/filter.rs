use core::fmt::Debug;
use core::time::Duration;

use crate::Piece;

/// What a filter calls its pieces.
pub trait Label: Copy + Debug + Eq {
    /// A `snake_case` name for logs and JSON. A released name never changes.
    fn name(&self) -> &'static str;
}

/// The piece that the filter `F` yields.
pub type PieceOf<'a, F> = Piece<'a, <F as Filter>::Kind, <F as Filter>::Detail<'a>>;

/// A state machine that cuts a byte stream into labelled pieces.
///
/// It does no I/O and reads no clock: the caller brings both the bytes and the
/// time. A `&mut` or a `Box` of a filter is a filter too.
///
/// # The streaming contract
///
/// - **Input.** Call [`next`](Self::next) until it returns `None`. By then it
///   has taken all of `input`. If you stop sooner, pass what is left of `input`
///   to the next call. The end of a chunk means nothing: with no deadline
///   passing, every chunking gives the same bytes with the same labels, once
///   fragments are merged as [`Part`](crate::Part) describes.
/// - **Time.** `now` is a [`Duration`] from any origin, and should never go
///   back. [`deadline`](Self::deadline) is a time on that same clock.
/// - **Idling.** Only [`expire`](Self::expire) lets anything lapse. Call it
///   when the deadline has passed *and no input is ready*, so that a stall on
///   your side never cuts a sequence whose rest has already arrived.
/// - **The end.** Call [`finish`](Self::finish) until it returns `None`. The
///   filter is then ready for a new stream, with the same settings.
/// - **Bad input** is never an error and never a panic. What a filter holds
///   stays under the cap that it states.
pub trait Filter {
    /// The labels of this filter's pieces.
    type Kind: Label;

    /// What a piece tells beyond its bytes and kind, such as a decoded event.
    type Detail<'a>: Copy + Debug
    where
        Self: 'a;

    /// Takes bytes from the front of `input` until a piece is ready.
    ///
    /// Returns `None` once `input` is empty and nothing more can be released.
    fn next<'a, 'i: 'a>(
        &'a mut self,
        input: &mut &'i [u8],
        now: Duration,
    ) -> Option<PieceOf<'a, Self>>;

    /// When [`expire`](Self::expire) next has work, or `None` while nothing
    /// waits on time.
    fn deadline(&self) -> Option<Duration>;

    /// Releases what has waited until `now`. Call it until it returns `None`.
    ///
    /// Before the deadline it does nothing, so waking early is harmless.
    fn expire(&mut self, now: Duration) -> Option<PieceOf<'_, Self>>;

    /// Ends the stream and releases everything. Call it until it returns `None`.
    fn finish(&mut self) -> Option<PieceOf<'_, Self>>;

    /// Forgets the place in the stream, after a gap in it. Settings stay.
    ///
    /// Held bytes are dropped. To keep them, drain [`finish`](Self::finish)
    /// first.
    fn reset(&mut self);

    /// Filters a whole chunk, and appends its output to `out`.
    fn filter_into<O>(&mut self, mut chunk: &[u8], now: Duration, out: &mut O)
    where
        O: for<'b> Extend<&'b u8>,
    {
        while let Some(piece) = self.next(&mut chunk, now) {
            out.extend(piece.output());
        }
    }

    /// Drains [`expire`](Self::expire), and appends its output to `out`.
    fn expire_into<O>(&mut self, now: Duration, out: &mut O)
    where
        O: for<'b> Extend<&'b u8>,
    {
        while let Some(piece) = self.expire(now) {
            out.extend(piece.output());
        }
    }

    /// Drains [`finish`](Self::finish), and appends its output to `out`.
    fn finish_into<O>(&mut self, out: &mut O)
    where
        O: for<'b> Extend<&'b u8>,
    {
        while let Some(piece) = self.finish() {
            out.extend(piece.output());
        }
    }
}

/// Lets a pointer to a filter stand in for it.
macro_rules! forward {
    ($pointer:ty) => {
        impl<F: Filter + ?Sized> Filter for $pointer {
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
                F::next(self, input, now)
            }

            fn deadline(&self) -> Option<Duration> {
                F::deadline(self)
            }

            fn expire(&mut self, now: Duration) -> Option<PieceOf<'_, Self>> {
                F::expire(self, now)
            }

            fn finish(&mut self) -> Option<PieceOf<'_, Self>> {
                F::finish(self)
            }

            fn reset(&mut self) {
                F::reset(self);
            }
        }
    };
}

forward!(&mut F);
#[cfg(feature = "std")]
forward!(std::boxed::Box<F>);
