//! Matches one sequence against the catalogue's queries.

use crate::automaton::{Automaton, State};
use crate::catalogue::{QUERIES, Then};
use crate::{BEL, C1_LEAD, ESC, Kind, ST};

#[allow(long_running_const_eval)]
pub(super) static AUTOMATON: Automaton<384> = Automaton::new(QUERIES);

/// A sequence that may be a query.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    state: State,
    /// The byte after ESC, or 0 until it has come.
    opener: u8,
    /// The string is whole, and its terminator has begun with this byte.
    closing: Option<(Kind, u8)>,
}

pub(super) enum Match {
    Query(Kind),
    /// A whole control sequence that is no query.
    OtherCsi,
    /// The keys of a kitty graphics command are whole, and it is no query.
    ImageKeys,
    Miss,
    Undecided,
}

impl Candidate {
    /// Just after ESC.
    pub(super) const NEW: Self = Self { state: State::ESCAPE, opener: 0, closing: None };

    /// Takes up to `room` of `bytes`, and counts them. The byte that makes a
    /// [miss](Match::Miss) is not taken.
    #[inline]
    pub(super) fn advance(&mut self, bytes: &[u8], room: usize) -> (Match, usize) {
        let bytes = &bytes[..bytes.len().min(room)];
        if self.state == State::ESCAPE {
            self.opener = bytes.first().copied().unwrap_or(0);
        }
        let mut len = 0;
        if self.closing.is_none() {
            let steps = bytes.iter().map(|&byte| {
                let next = AUTOMATON.step(self.state, byte);
                (next != State::DEAD).then(|| self.state = next)
            });
            len = steps.take_while(Option::is_some).count();
        }
        if let Some((kind, Then::Done)) = AUTOMATON.matched(self.state) {
            return (Match::Query(kind), len);
        }
        for &byte in &bytes[len..] {
            match self.close(byte) {
                Match::Undecided => len += 1,
                miss @ (Match::Miss | Match::ImageKeys) => return (miss, len),
                whole => return (whole, len + 1),
            }
        }
        (if len == room { Match::Miss } else { Match::Undecided }, len)
    }

    /// Takes a byte that no pattern allows, which may yet end the sequence.
    #[inline]
    fn close(&mut self, byte: u8) -> Match {
        match (self.closing, AUTOMATON.matched(self.state), byte) {
            (Some((kind, ESC)), _, b'\\') | (Some((kind, C1_LEAD)), _, ST) => Match::Query(kind),
            // Each of tmux's wrappers doubles the ESC.
            (Some((_, ESC)), _, ESC) => Match::Undecided,
            (None, Some((kind, _)), ST) => Match::Query(kind),
            (None, Some((kind, _)), BEL) if self.opener == b']' => Match::Query(kind),
            (None, Some((kind, _)), ESC | C1_LEAD) => {
                self.closing = Some((kind, byte));
                Match::Undecided
            }
            (_, _, b'@'..=b'~') if self.opener == b'[' => Match::OtherCsi,
            (None, None, b';' | ESC) if self.opener == b'_' => Match::ImageKeys,
            _ => Match::Miss,
        }
    }

    /// After a miss: whether the last byte taken is an ESC that may start the
    /// next query.
    pub(super) fn ends_with_escape(&self) -> bool {
        matches!(self.closing, Some((_, ESC)))
    }
}
