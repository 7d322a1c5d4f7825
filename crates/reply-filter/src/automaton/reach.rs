//! Asks the automaton about many sequences at once, at compile time.
//!
//! The fast paths take their tables from here, so that a new row counts in them too.

use ttysieve_scan::AsciiSet;

use super::{Automaton, COLUMNS, State};

/// The states that some set of sequences leads to. Bytes are given a bit each.
#[derive(Clone, Copy)]
pub(crate) struct Reach<'a, const STATES: usize> {
    automaton: &'a Automaton<STATES>,
    states: [State; STATES],
    len: usize,
    has: [bool; STATES],
}

impl<const STATES: usize> Automaton<STATES> {
    /// Just after ESC.
    pub(crate) const fn reach(&self) -> Reach<'_, STATES> {
        let mut reach = Reach::nowhere(self);
        reach.add(State::ESCAPE);
        reach
    }
}

impl<'a, const STATES: usize> Reach<'a, STATES> {
    const fn nowhere(automaton: &'a Automaton<STATES>) -> Self {
        Self { automaton, states: [State::DEAD; STATES], len: 0, has: [false; STATES] }
    }

    const fn add(&mut self, state: State) {
        if !self.has[state.0 as usize] {
            (self.has[state.0 as usize], self.states[self.len]) = (true, state);
            self.len += 1;
        }
    }

    const fn add_steps(&mut self, from: State, mut bytes: u128) {
        while bytes != 0 {
            self.add(self.automaton.step(from, bytes.trailing_zeros() as u8));
            bytes &= bytes - 1;
        }
    }

    /// After one more of `bytes`.
    pub(crate) const fn one(&self, bytes: u128) -> Self {
        let (mut next, mut at) = (Self::nowhere(self.automaton), 0);
        while at < self.len {
            next.add_steps(self.states[at], bytes);
            at += 1;
        }
        next
    }

    /// After any number of `bytes` more, or none.
    pub(crate) const fn any(mut self, bytes: u128) -> Self {
        let mut at = 0;
        while at < self.len {
            self.add_steps(self.states[at], bytes);
            at += 1;
        }
        self
    }

    pub(crate) const fn states(&self) -> &[State] {
        self.states.split_at(self.len).0
    }

    /// The bytes that some row allows next.
    pub(crate) const fn exits(&self) -> u128 {
        let (mut exits, mut states) = (0, self.states());
        while let [state, rest @ ..] = states {
            exits |= self.automaton.exits[state.0 as usize];
            states = rest;
        }
        exits
    }
}

/// The set of `bytes`, of which there must be some.
pub(crate) const fn ascii_set(mut bytes: u128) -> AsciiSet {
    // The places of the other bytes repeat the first, which adds nothing to the set.
    let mut list = [bytes.trailing_zeros() as u8; COLUMNS];
    while bytes != 0 {
        list[bytes.trailing_zeros() as usize] = bytes.trailing_zeros() as u8;
        bytes &= bytes - 1;
    }
    AsciiSet::of(&list)
}
