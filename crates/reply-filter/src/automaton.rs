//! A table of patterns as one deterministic automaton, built at compile time.

mod build;
mod pattern;
mod reach;

pub(crate) use self::pattern::range;
pub(crate) use self::reach::ascii_set;
use crate::catalogue::Then;
use crate::kind::Kind;
use crate::kinds::Kinds;

/// Patterns are ASCII and hold no DEL, so DEL's column serves every byte above it.
const COLUMNS: usize = 128;

/// How far into a sequence the automaton is.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) struct State(u16);

impl State {
    /// No pattern can match any more.
    pub(crate) const DEAD: Self = Self(0);
    /// Just after ESC.
    pub(crate) const ESCAPE: Self = Self(1);
}

/// `STATES` is a capacity. The build fails if the table needs more.
pub(crate) struct Automaton<const STATES: usize> {
    /// By byte first, which keeps a multiplication off the path from state to state.
    next: [[State; STATES]; COLUMNS],
    is_final: [bool; STATES],
    ahead: [Kinds; STATES],
    ahead_at_any_length: [Kinds; STATES],
    matched: [Option<(Kind, Then)>; STATES],
    /// The bytes that lead on from each state, a bit for each.
    exits: [u128; STATES],
}

impl<const STATES: usize> Automaton<STATES> {
    #[inline(always)]
    pub(crate) const fn step(&self, state: State, byte: u8) -> State {
        self.next[if byte < 0x7f { byte } else { 0x7f } as usize][state.0 as usize]
    }

    /// Whether no more bytes could match a pattern.
    #[inline(always)]
    pub(crate) const fn is_final(&self, state: State) -> bool {
        self.is_final[state.0 as usize]
    }

    /// The kinds whose patterns more bytes could still match.
    #[inline]
    pub(crate) const fn ahead(&self, state: State) -> Kinds {
        self.ahead[state.0 as usize]
    }

    /// Those of them whose rows may outgrow the carry.
    pub(crate) const fn ahead_at_any_length(&self, state: State) -> Kinds {
        self.ahead_at_any_length[state.0 as usize]
    }

    /// The row that the bytes so far match, unless an earlier row still may.
    #[inline]
    pub(crate) const fn matched(&self, state: State) -> Option<(Kind, Then)> {
        self.matched[state.0 as usize]
    }
}
