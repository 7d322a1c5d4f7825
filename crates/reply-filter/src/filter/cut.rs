//! The filter's pieces.

use ttysieve_core::{Origin, Part, Piece, PieceOf};

use super::ReplyFilter;
use crate::kind::Kind;

/// What a [`ReplyFilter`]'s piece tells beyond its kind.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Detail {
    answers_query: bool,
    parts_keys: bool,
}

impl Detail {
    /// Whether this piece is, or is part of, the answer to an
    /// [open query](ReplyFilter::expect). Any other reply came unasked: it is a
    /// notice such as a focus report, a second or late answer, or the answer to
    /// a query that the filter was not told of.
    #[inline]
    pub const fn answers_query(self) -> bool {
        self.answers_query
    }

    /// Whether this piece starts a reply that came straight after Esc, or after
    /// other typed bytes that an escape sequence starts with.
    ///
    /// The reply is then all that parts those bytes from the next key: without
    /// it, Esc and `a` read as Alt+a. If you drop it, flush here, and let the
    /// program's escape timeout pass before you write more. Or set a
    /// [stand-in](ReplyFilter::with_stand_in).
    #[inline]
    pub const fn parts_keys(self) -> bool {
        self.parts_keys
    }
}

/// A piece, less its bytes: where to cut the stream, and with what label.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub(super) kind: Kind,
    pub(super) part: Part,
    pub(super) len: usize,
    pub(super) output: bool,
    pub(super) answers_query: bool,
    /// `Some` if it parts two keys, with what to write if it is not output.
    pub(super) stand_in: Option<&'static [u8]>,
}

impl Cut {
    #[inline]
    pub(super) fn piece(self, source: &[u8], origin: Origin) -> PieceOf<'_, ReplyFilter> {
        let (output, output_origin) = match self.stand_in {
            Some(stand_in) if !self.output => (stand_in, Origin::Filter),
            _ => (&source[..if self.output { source.len() } else { 0 }], origin),
        };
        Piece::unchanged(self.kind, self.part, source, origin)
            .with_output(output, output_origin)
            .with_detail(Detail {
                answers_query: self.answers_query,
                parts_keys: self.stand_in.is_some(),
            })
    }
}
