//! Matches one sequence against the catalogue's queries.

use ttysieve_scan::Interest;

use crate::automaton::{Automaton, State, listed, range};
use crate::catalogue::{QUERIES, Then};
use crate::{BEL, C1_LEAD, ENQ, ESC, Kind, ST};

#[allow(long_running_const_eval)]
static AUTOMATON: Automaton<352> = Automaton::new(QUERIES);

/// What could be a query. It is read off the automaton, so that new rows count.
#[allow(long_running_const_eval)]
pub(super) static INTEREST: Interest = {
    let (csi, body) = (AUTOMATON.reach().one(1 << b'['), range(b' ', b'?'));
    Interest::NONE
        .csi(&listed(csi.exits() | csi.one(range(b' ', b';')).any(body).exits()))
        .marked_csi(&listed(csi.one(range(b'<', b'?')).any(body).exits()))
        .escapes(&listed(AUTOMATON.reach().exits()))
        .controls(ENQ, ENQ)
};

/// A sequence that may be a query.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    state: State,
    is_osc: bool,
    /// The string is whole, and its terminator has begun with this byte.
    closing: Option<(Kind, u8)>,
}

pub(super) enum Outcome {
    Query(Kind),
    Miss,
    Undecided,
}

impl Candidate {
    /// Just after ESC.
    pub(super) const NEW: Self = Self { state: State::ESCAPE, is_osc: false, closing: None };

    /// Takes up to `room` of `bytes`, and counts them. The byte that rules a
    /// query out is not taken.
    #[inline]
    pub(super) fn advance(&mut self, bytes: &[u8], room: usize) -> (Outcome, usize) {
        let bytes = &bytes[..bytes.len().min(room)];
        for (at, &byte) in bytes.iter().enumerate() {
            match self.push(byte) {
                Outcome::Undecided => {}
                Outcome::Miss => return (Outcome::Miss, at),
                query => return (query, at + 1),
            }
        }
        (if bytes.len() == room { Outcome::Miss } else { Outcome::Undecided }, bytes.len())
    }

    #[inline]
    fn push(&mut self, byte: u8) -> Outcome {
        if let Some((kind, first)) = self.closing {
            return match (first, byte) {
                (ESC, b'\\') | (C1_LEAD, ST) => Outcome::Query(kind),
                // Each of tmux's wrappers doubles the ESC.
                (ESC, ESC) => Outcome::Undecided,
                _ => Outcome::Miss,
            };
        }
        let next = AUTOMATON.step(self.state, byte);
        if next == State::DEAD {
            return self.terminate(byte);
        }
        self.is_osc |= self.state == State::ESCAPE && byte == b']';
        self.state = next;
        match AUTOMATON.matched(next) {
            Some((kind, Then::Done)) => Outcome::Query(kind),
            _ => Outcome::Undecided,
        }
    }

    #[inline]
    fn terminate(&mut self, byte: u8) -> Outcome {
        match (AUTOMATON.matched(self.state), byte) {
            (Some((kind, _)), ST) => Outcome::Query(kind),
            (Some((kind, _)), BEL) if self.is_osc => Outcome::Query(kind),
            (Some((kind, _)), ESC | C1_LEAD) => {
                self.closing = Some((kind, byte));
                Outcome::Undecided
            }
            _ => Outcome::Miss,
        }
    }

    /// After a miss: whether the last byte taken is an ESC that may start the
    /// next query.
    pub(super) fn ends_with_escape(&self) -> bool {
        matches!(self.closing, Some((_, ESC)))
    }
}
