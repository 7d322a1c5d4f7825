//! Builds an automaton from a table of patterns, in `const` Rust.
//!
//! A state is a list of threads, one for each row that the bytes so far fit. A
//! thread says which atoms of its row's pattern may come next. To find where a
//! byte leads, the builder drafts the threads that survive it, and reuses an
//! equal state if there is one. It goes on until no state is new.
//!
//! With the rows `6n` and `\d+c`, and a dot before each atom that may come next:
//!
//! ```text
//! state  reached by   threads             matched
//! 2      ESC [        .6n    .\d+c
//! 3      6            6.n    .\d+.c
//! 4      5, or 66            .\d+.c
//! 5      6n           6n.                 the first row
//! 6      5c, or 6c           \d+c.        the second row
//! ```

use super::{Automaton, COLUMNS, State, pattern};
use crate::catalogue::{Rule, Then};
use crate::kinds::Kinds;

const MOST_ROWS: usize = 128;
const MOST_THREADS: usize = 8192;

/// Where one row's pattern stands.
#[derive(Clone, Copy)]
struct Thread {
    row: usize,
    /// The atoms that may match next.
    atoms: u128,
}

/// What a pattern says of one of its atoms.
#[derive(Clone, Copy)]
struct Atom {
    bytes: u128,
    /// The atoms that may match after it.
    after: u128,
}

struct Builder<const STATES: usize> {
    rows: &'static [Rule],
    /// Each row's atoms, once they have been read.
    atoms: [[Option<Atom>; u128::BITS as usize]; MOST_ROWS],
    automaton: Automaton<STATES>,
    states: usize,
    /// The threads of every state in turn, then those of the state being drafted.
    threads: [Thread; MOST_THREADS],
    threads_len: usize,
    /// Where each state's threads start.
    starts: [usize; STATES],
    /// Chains of the states whose first thread has the same row, to find one
    /// again quickly: the compiler runs this code slowly.
    newest_by_row: [usize; MOST_ROWS],
    older: [usize; STATES],
}

impl<const STATES: usize> Automaton<STATES> {
    pub(crate) const fn new(rows: &'static [Rule]) -> Self {
        assert!(rows.len() < MOST_ROWS, "the table has too many rows: raise `MOST_ROWS`");
        let mut builder = Builder {
            rows,
            atoms: [[None; u128::BITS as usize]; MOST_ROWS],
            automaton: Self {
                next: [[State::DEAD; STATES]; COLUMNS],
                is_final: [true; STATES],
                ahead: [Kinds::NONE; STATES],
                ahead_at_any_length: [Kinds::NONE; STATES],
                matched: [None; STATES],
                exits: [0; STATES],
            },
            states: State::ESCAPE.0 as usize + 1,
            threads: [Thread { row: 0, atoms: 0 }; MOST_THREADS],
            threads_len: 0,
            starts: [0; STATES],
            newest_by_row: [0; MOST_ROWS],
            older: [0; STATES],
        };
        let mut state = builder.states;
        builder.add_openers();
        while state < builder.states {
            builder.note_matches(state);
            builder.connect(state);
            state += 1;
        }
        builder.automaton
    }
}

impl<const STATES: usize> Builder<STATES> {
    const fn add_openers(&mut self) {
        let escape = State::ESCAPE.0 as usize;
        self.automaton.is_final[escape] = false;
        let mut row = 0;
        while row < self.rows.len() {
            let Rule { kind, opener, .. } = self.rows[row];
            self.automaton.ahead[escape] = self.automaton.ahead[escape].with(kind, true);
            if self.automaton.next[opener as usize][escape].0 == State::DEAD.0 {
                self.automaton.next[opener as usize][escape] = self.opened_by(opener);
                self.automaton.exits[escape] |= 1 << opener;
            }
            row += 1;
        }
    }

    const fn opened_by(&mut self, opener: u8) -> State {
        let mut row = 0;
        while row < self.rows.len() {
            if self.rows[row].opener == opener {
                self.draft(row, pattern::first(self.pattern(row), 0));
            }
            row += 1;
        }
        self.keep_draft()
    }

    const fn pattern(&self, row: usize) -> &'static [u8] {
        self.rows[row].pattern.as_bytes()
    }

    const fn atom(&mut self, row: usize, at: usize) -> Atom {
        if let Some(atom) = self.atoms[row][at] {
            return atom;
        }
        let pattern = self.pattern(row);
        let atom = Atom { bytes: pattern::atom(pattern, at).0, after: pattern::after(pattern, at) };
        self.atoms[row][at] = Some(atom);
        atom
    }

    /// Notes what `state` has matched, and what it still may.
    const fn note_matches(&mut self, state: usize) {
        let mut at = self.starts[state];
        while at < self.starts[state + 1] {
            let Thread { row, atoms } = self.threads[at];
            let Rule { kind, then, pattern, .. } = self.rows[row];
            let end = 1 << pattern.len();
            // A terminator rules out the earlier rows that are still under way.
            let is_first = at == self.starts[state]
                || matches!((then, self.automaton.matched[state]), (Then::Terminator, None));
            if is_first && atoms & end != 0 && !matches!(then, Then::RestOfKey) {
                self.automaton.matched[state] = Some((kind, then));
            }
            if atoms != end {
                self.automaton.is_final[state] = false;
                self.automaton.ahead[state] = self.automaton.ahead[state].with(kind, true);
                if matches!(then, Then::DoneAtAnyLength) {
                    let kinds = &mut self.automaton.ahead_at_any_length[state];
                    *kinds = kinds.with(kind, true);
                }
            }
            at += 1;
        }
    }

    /// Fills in where each byte leads from `state`.
    const fn connect(&mut self, state: usize) {
        let mut left = u128::MAX;
        while left != 0 {
            let mut alike = left & self.draft_step(state, left.trailing_zeros());
            left &= !alike;
            let target = self.keep_draft();
            if target.0 != State::DEAD.0 {
                self.automaton.exits[state] |= alike;
            }
            while alike != 0 && target.0 != State::DEAD.0 {
                self.automaton.next[alike.trailing_zeros() as usize][state] = target;
                alike &= alike - 1;
            }
        }
    }

    /// Drafts the state that `byte` leads to. Returns the bytes that no atom
    /// tells from it.
    const fn draft_step(&mut self, state: usize, byte: u32) -> u128 {
        let mut alike = u128::MAX;
        let mut at = self.starts[state];
        while at < self.starts[state + 1] {
            let Thread { row, atoms } = self.threads[at];
            let (mut left, mut next) = (atoms & !(1 << self.pattern(row).len()), 0);
            while left != 0 {
                let Atom { bytes, after } = self.atom(row, left.trailing_zeros() as usize);
                if bytes >> byte & 1 == 1 {
                    alike &= bytes;
                    next |= after;
                } else {
                    alike &= !bytes;
                }
                left &= left - 1;
            }
            self.draft(row, next);
            at += 1;
        }
        alike
    }

    const fn draft(&mut self, row: usize, atoms: u128) {
        if atoms != 0 {
            self.threads[self.threads_len] = Thread { row, atoms };
            self.threads_len += 1;
        }
    }

    /// Makes the draft a state, unless an equal one exists.
    const fn keep_draft(&mut self) -> State {
        let (draft, start) = (self.states, self.starts[self.states]);
        if self.threads_len == start {
            return State::DEAD;
        }
        let row = self.threads[start].row;
        let mut known = self.newest_by_row[row];
        while known != 0 {
            if self.equals_draft(known) {
                self.threads_len = start;
                return State(known as u16);
            }
            known = self.older[known];
        }
        assert!(draft + 1 < STATES, "the table has outgrown its automaton: raise its capacity");
        self.older[draft] = self.newest_by_row[row];
        self.newest_by_row[row] = draft;
        self.states += 1;
        self.starts[self.states] = self.threads_len;
        State(draft as u16)
    }

    const fn equals_draft(&self, state: usize) -> bool {
        let (mut at, mut drafted) = (self.starts[state], self.starts[self.states]);
        if self.starts[state + 1] - at != self.threads_len - drafted {
            return false;
        }
        while drafted < self.threads_len {
            let (old, new) = (self.threads[at], self.threads[drafted]);
            if old.row != new.row || old.atoms != new.atoms {
                return false;
            }
            at += 1;
            drafted += 1;
        }
        true
    }
}
