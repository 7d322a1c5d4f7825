//! Follows a regex through every way of reading the breaks between rows.
//!
//! At a break, each state of the automaton forks: one copy reads a space and one
//! does not. The copies mostly meet again within a few bytes.

use alloc::boxed::Box;
use alloc::vec::Vec;

use regex_automata::MatchKind;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::start;
use regex_syntax::hir::{Hir, HirKind, Repetition};

use crate::Line;

#[derive(Clone, Debug)]
pub(in crate::matcher) struct States {
    dfa: DFA,
    cache: Cache,
    states: Vec<LazyStateID>,
    /// Whether the line being read has led to a match.
    has_matched: bool,
    /// Whether the cache ran full, so that `states` says nothing.
    is_lost: bool,
}

impl States {
    /// `None` if the pattern is too large for an automaton.
    pub(super) fn new(pattern: &str) -> Option<Self> {
        let hir = without_word_boundaries(regex_syntax::parse(pattern).ok()?);
        let no_captures = thompson::Config::new().which_captures(WhichCaptures::None);
        let nfa = thompson::Compiler::new().configure(no_captures).build_from_hir(&hir).ok()?;
        // Clearing a full cache would leave the states pointing nowhere.
        let config = DFA::config().match_kind(MatchKind::All).minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa).ok()?;
        let cache = dfa.create_cache();
        Some(Self { dfa, cache, states: Vec::new(), has_matched: false, is_lost: false })
    }

    pub(super) fn admits(&mut self, line: Line<'_>) -> bool {
        self.has_matched = false;
        self.is_lost = self.is_lost || self.read_line(line).is_none();
        self.has_matched | self.is_lost
    }

    pub(super) fn reset(&mut self) {
        self.states.clear();
        if core::mem::take(&mut self.is_lost) {
            self.cache.reset(&self.dfa);
        }
    }

    fn read_line(&mut self, line: Line<'_>) -> Option<()> {
        let start = self.dfa.start_state(&mut self.cache, &start::Config::new()).ok()?;
        if !self.states.contains(&start) {
            self.states.push(start);
        }
        let text = line.text();
        for index in 0..=line.seams().len() {
            let row = &text[line.row_range(index, text.len())];
            let (indent, rest) = row.split_at(row.len() - row.trim_start().len());
            let (shown, trailing) = rest.split_at(rest.trim_end().len());
            if !indent.is_empty() {
                self.fork(indent)?;
                self.fork(" ")?;
            }
            self.read(shown)?;
            if !trailing.is_empty() {
                self.fork(trailing)?;
            }
            self.fork(" ")?;
        }
        for &state in &self.states {
            self.has_matched |= self.dfa.next_eoi_state(&mut self.cache, state).ok()?.is_match();
        }
        Some(())
    }

    /// Adds the states that `text` leads to.
    #[inline]
    fn fork(&mut self, text: &str) -> Option<()> {
        let kept = self.states.len();
        for index in 0..kept {
            let state = self.run(self.states[index], text.as_bytes())?;
            if !state.is_dead() && !self.states.contains(&state) {
                self.states.push(state);
            }
        }
        Some(())
    }

    /// Moves every state over `text`, in steps that double while there are several.
    #[inline]
    fn read(&mut self, text: &str) -> Option<()> {
        let (mut text, mut step) = (text.as_bytes(), 2);
        while !text.is_empty() {
            let (some, rest) = text.split_at(if self.states.len() > 1 {
                step.min(text.len())
            } else {
                text.len()
            });
            let mut kept = 0;
            for index in 0..self.states.len() {
                let state = self.run(self.states[index], some)?;
                if !state.is_dead() && !self.states[..kept].contains(&state) {
                    self.states[kept] = state;
                    kept += 1;
                }
            }
            self.states.truncate(kept);
            (text, step) = (rest, step * 2);
        }
        Some(())
    }

    #[inline]
    fn run(&mut self, mut state: LazyStateID, bytes: &[u8]) -> Option<LazyStateID> {
        for &byte in bytes {
            state = self.dfa.next_state(&mut self.cache, state, byte).ok()?;
            self.has_matched |= state.is_match();
        }
        Some(state)
    }
}

/// An automaton cannot judge Unicode's word boundaries, so here they always hold.
fn without_word_boundaries(hir: Hir) -> Hir {
    let each = |parts: Vec<Hir>| parts.into_iter().map(without_word_boundaries).collect();
    if !hir.properties().look_set().contains_word_unicode() {
        return hir;
    }
    match hir.into_kind() {
        HirKind::Concat(parts) => Hir::concat(each(parts)),
        HirKind::Alternation(parts) => Hir::alternation(each(parts)),
        HirKind::Capture(capture) => without_word_boundaries(*capture.sub),
        HirKind::Repetition(repetition) => {
            let sub = Box::new(without_word_boundaries(*repetition.sub));
            Hir::repetition(Repetition { sub, ..repetition })
        }
        _ => Hir::empty(),
    }
}
