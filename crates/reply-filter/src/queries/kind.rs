//! The scanner's labels.

use core::fmt;
use core::str::FromStr;

use ttysieve_core::Label;

use super::candidate::{Candidate, Match};
use super::mixed;
use crate::{ENQ, ESC, Kind, MAX_QUERY_LEN, UnknownName};

/// What a piece of a program's output is.
///
/// It is displayed and parsed as `passed`, or as in `query:cursor_position`.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
#[non_exhaustive]
pub enum QueryKind {
    /// Anything but a query.
    Passed,
    /// A query, with the kind of reply that it asks for.
    Query(Kind),
}

impl QueryKind {
    /// Judges one whole sequence, for a caller that has a parser of its own.
    ///
    /// ```
    /// use ttysieve_reply_filter::{Kind, QueryKind};
    ///
    /// assert_eq!(QueryKind::of(b"\x1b[6n"), QueryKind::Query(Kind::CursorPosition));
    /// assert_eq!(QueryKind::of(b"\x1b[6m"), QueryKind::Passed);
    /// ```
    pub fn of(sequence: &[u8]) -> Self {
        let mut candidate = Candidate::NEW;
        match sequence {
            [ENQ] => Self::Query(Kind::Answerback),
            [ESC, rest @ ..] => match candidate.advance(rest, MAX_QUERY_LEN - 1) {
                (Match::Query(kind), len) if len == rest.len() => Self::Query(kind),
                _ => Self::Passed,
            },
            _ => Self::Passed,
        }
    }

    /// How many replies a piece of this kind, with this `source`, asks for. A
    /// colour query gets one for each colour.
    pub fn reply_count(self, source: &[u8]) -> usize {
        match self {
            Self::Passed => 0,
            Self::Query(Kind::PaletteColor | Kind::DynamicColor) => {
                mixed::fields(source).0.filter(|field| field == b"?").count()
            }
            Self::Query(_) => 1,
        }
    }
}

impl Label for QueryKind {
    fn name(&self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Query(_) => "query",
        }
    }
}

impl fmt::Display for QueryKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Passed => f.write_str("passed"),
            Self::Query(reply) => write!(f, "query:{reply}"),
        }
    }
}

impl FromStr for QueryKind {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        match name.strip_prefix("query:") {
            Some(reply) => reply.parse().map(Self::Query),
            None if name == "passed" => Ok(Self::Passed),
            None => Err(UnknownName(&["passed", "query:KIND"])),
        }
    }
}
