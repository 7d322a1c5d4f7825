//! Lets the checker treat a closure as a filter.

use std::marker::PhantomData;
use std::time::Duration;

use ttysieve_core::{Filter, Label, Origin, Part, Piece};

/// What [`check_laws`](crate::check_laws) can check: any [`Filter`], and any
/// `FnMut(&[u8])` that returns bytes. The compiler infers `How`, and no other
/// crate can implement this.
///
/// A closure has no clock and no `reset`, and does not say what it holds. So the
/// laws of deadlines and reuse do not apply to it, and what it holds is inferred
/// from what comes out later.
pub trait Subject<How>: Sealed<How> {
    /// The labels of its pieces. All of a closure's output has one label.
    type Kind: Label;
    #[doc(hidden)]
    type Filter: Filter<Kind = Self::Kind>;
    #[doc(hidden)]
    const IS_CLOSURE: bool;
    #[doc(hidden)]
    fn into_filter(self) -> Self::Filter;
}

pub trait Sealed<How> {}

#[derive(Debug)]
pub struct AsFilter;

impl<F: Filter> Sealed<AsFilter> for F {}

impl<F: Filter> Subject<AsFilter> for F {
    type Kind = F::Kind;
    type Filter = F;
    const IS_CLOSURE: bool = false;

    fn into_filter(self) -> F {
        self
    }
}

#[derive(Debug)]
pub struct AsClosure<O>(PhantomData<O>);

impl<C: FnMut(&[u8]) -> O, O: AsRef<[u8]>> Sealed<AsClosure<O>> for C {}

impl<C: FnMut(&[u8]) -> O, O: AsRef<[u8]>> Subject<AsClosure<O>> for C {
    type Kind = Bytes;
    type Filter = Closure<C, O>;
    const IS_CLOSURE: bool = true;

    fn into_filter(self) -> Self::Filter {
        Closure { call: self, output: None, has_ended: false }
    }
}

/// The one label of a closure's output.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Bytes;

impl Label for Bytes {
    fn name(&self) -> &'static str {
        "bytes"
    }
}

#[derive(Debug)]
pub struct Closure<C, O> {
    call: C,
    output: Option<O>,
    has_ended: bool,
}

impl<C: FnMut(&[u8]) -> O, O: AsRef<[u8]>> Closure<C, O> {
    fn piece<'a>(&'a mut self, chunk: &'a [u8]) -> Piece<'a, Bytes> {
        let output: &O = self.output.insert((self.call)(chunk));
        Piece::unchanged(Bytes, Part::Run, chunk, Origin::Input)
            .with_output(output.as_ref(), Origin::Filter)
    }
}

impl<C: FnMut(&[u8]) -> O, O: AsRef<[u8]>> Filter for Closure<C, O> {
    type Kind = Bytes;
    type Detail<'a>
        = ()
    where
        Self: 'a;

    fn next<'a, 'i: 'a>(
        &'a mut self,
        input: &mut &'i [u8],
        _: Duration,
    ) -> Option<Piece<'a, Bytes>> {
        (!input.is_empty()).then(|| self.piece(std::mem::take(input)))
    }

    fn deadline(&self) -> Option<Duration> {
        None
    }

    fn expire(&mut self, _: Duration) -> Option<Piece<'_, Bytes>> {
        None
    }

    fn finish(&mut self) -> Option<Piece<'_, Bytes>> {
        (!std::mem::replace(&mut self.has_ended, true)).then(|| self.piece(&[]))
    }

    fn reset(&mut self) {}
}
