use core::fmt;

/// Whose memory a piece's bytes borrow.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Origin {
    /// A slice of the input given to this call, so a shared buffer can be
    /// sliced and not copied.
    Input,
    /// The filter's own memory, which its next call may overwrite.
    Filter,
}

/// How much of one thing (a reply, a line, a run of plain bytes) a piece is.
///
/// Where a stream is cut into fragments depends on its chunks. Merging the
/// fragments gives a result that does not.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Part {
    /// Some bytes of a run that has no edges of its own. It merges with
    /// neighbouring runs of the same kind.
    Run,
    /// All of one thing. It merges with nothing.
    Whole,
    /// The start of one thing, of which more follows.
    First,
    /// More of the thing that the last [`First`](Self::First) began.
    Middle,
    /// Its end. Where only the end tells the exact kind, this piece has it.
    Last,
    /// It stopped short of a proper end. This piece may be empty, and may come
    /// without a [`First`](Self::First) when it is all there was.
    CutOff,
}

impl Part {
    /// A `snake_case` name for logs and JSON.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Run => "run",
            Self::Whole => "whole",
            Self::First => "first",
            Self::Middle => "middle",
            Self::Last => "last",
            Self::CutOff => "cut_off",
        }
    }
}

/// A labelled stretch of a stream: the input that it accounts for, and what to
/// write for it.
///
/// Either may be empty. A hidden event has no output, and a newline that the
/// filter adds has no source.
#[derive(Clone, Copy)]
pub struct Piece<'a, K, D = ()> {
    source: &'a [u8],
    output: &'a [u8],
    detail: D,
    kind: K,
    part: Part,
    source_origin: Origin,
    output_origin: Origin,
}

impl<'a, K: Copy, D: Copy> Piece<'a, K, D> {
    /// What the filter took this stretch to be.
    #[inline]
    pub const fn kind(&self) -> K {
        self.kind
    }

    /// The input that this piece accounts for.
    #[inline]
    pub const fn source(&self) -> &'a [u8] {
        self.source
    }

    /// What to write for this piece.
    #[inline]
    pub const fn output(&self) -> &'a [u8] {
        self.output
    }

    /// Whether this piece is whole, or which fragment it is.
    #[inline]
    pub const fn part(&self) -> Part {
        self.part
    }

    /// What else the filter knows of this piece. Each filter says what that is.
    #[inline]
    pub const fn detail(&self) -> D {
        self.detail
    }

    /// Whose memory [`source`](Self::source) borrows. Meaningless if it is empty.
    #[inline]
    pub const fn source_origin(&self) -> Origin {
        self.source_origin
    }

    /// Whose memory [`output`](Self::output) borrows. Meaningless if it is empty.
    #[inline]
    pub const fn output_origin(&self) -> Origin {
        self.output_origin
    }
}

/// For those who implement [`Filter`](crate::Filter).
impl<'a, K: Copy> Piece<'a, K> {
    /// A piece with no source and no output yet.
    #[inline]
    pub const fn new(kind: K, part: Part) -> Self {
        Self::unchanged(kind, part, &[], Origin::Filter)
    }

    /// A piece whose output is its source.
    #[inline]
    pub const fn unchanged(kind: K, part: Part, bytes: &'a [u8], origin: Origin) -> Self {
        Self {
            source: bytes,
            output: bytes,
            detail: (),
            kind,
            part,
            source_origin: origin,
            output_origin: origin,
        }
    }

    /// Sets the input that the piece accounts for.
    #[inline]
    #[must_use]
    pub const fn with_source(mut self, source: &'a [u8], origin: Origin) -> Self {
        self.source = source;
        self.source_origin = origin;
        self
    }

    /// Sets what to write for the piece.
    #[inline]
    #[must_use]
    pub const fn with_output(mut self, output: &'a [u8], origin: Origin) -> Self {
        self.output = output;
        self.output_origin = origin;
        self
    }

    /// Attaches a detail, as the last step of building a piece.
    #[inline]
    #[must_use]
    pub const fn with_detail<D>(self, detail: D) -> Piece<'a, K, D> {
        Piece {
            source: self.source,
            output: self.output,
            detail,
            kind: self.kind,
            part: self.part,
            source_origin: self.source_origin,
            output_origin: self.output_origin,
        }
    }
}

impl<K: fmt::Debug, D: fmt::Debug> fmt::Debug for Piece<'_, K, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (source, output) = (self.source.escape_ascii(), self.output.escape_ascii());
        f.debug_struct("Piece")
            .field("kind", &self.kind)
            .field("part", &self.part)
            .field("source", &format_args!("\"{source}\""))
            .field("output", &format_args!("\"{output}\""))
            .field("detail", &self.detail)
            .finish()
    }
}
