//! The sessions of one stream, which may be runs that interleave, or an agent and its sub-agents.

use alloc::vec::Vec;

use super::Turn;
use super::account::Account;
use crate::Dialect;
use crate::fingerprint::id_of;
use crate::json::Document;
use crate::model::{Decoded, Scope, TextSpan, Tokens, Totals};
use crate::recent::Recent;

/// Past this many, the session that has been silent longest is forgotten, save for its figures.
const SESSIONS: usize = 256;
/// A message's tokens count once if it comes again within this many others.
const MESSAGES: usize = 32;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Session {
    pub(crate) turn: Turn,
    pub(crate) is_sub_agent: bool,
    key: u64,
    /// The numbers of its first and last events in the stream.
    first: u64,
    last: u64,
    account: Account,
}

#[derive(Clone, Debug)]
pub(crate) struct Sessions {
    all: Vec<Session>,
    /// Where a key was last found, by its low byte.
    places: [u8; SESSIONS],
    current: usize,
    events: u64,
    /// By dialect, the session to which an event belongs if it names none.
    latest: [u64; Dialect::ALL.len()],
    /// The current event has a dialect that names sessions, and names none.
    is_guessed: bool,
    messages: Recent<Tokens, MESSAGES>,
    forgotten: Totals,
    /// The figures of all but the current session, once they were asked for.
    others: Option<Totals>,
}

impl Default for Sessions {
    fn default() -> Self {
        Self {
            all: Vec::new(),
            places: [0; SESSIONS],
            current: 0,
            events: 0,
            latest: core::array::from_fn(|dialect| dialect as u64 + 1),
            is_guessed: false,
            messages: Recent::default(),
            forgotten: Totals::default(),
            others: None,
        }
    }
}

impl Sessions {
    pub(super) fn clear(&mut self) {
        if self.events > 0 {
            self.all.clear();
            *self = Self { all: core::mem::take(&mut self.all), ..Self::default() };
        }
    }

    pub(crate) fn get(&self, key: u64) -> Option<&Session> {
        self.find(key).map(|at| &self.all[at])
    }

    pub(crate) fn is_any_open(&self) -> bool {
        self.all.iter().any(|session| session.turn.is_open() && !session.is_sub_agent)
    }

    #[inline]
    fn find(&self, key: u64) -> Option<usize> {
        let hint = usize::from(self.places[usize::from(key as u8)]);
        match self.all.get(hint) {
            Some(session) if session.key == key => Some(hint),
            _ => self.all.iter().position(|session| session.key == key),
        }
    }

    /// Makes the session with this key the current one.
    #[inline]
    fn open(&mut self, key: u64) -> &mut Session {
        let at = self.find(key).unwrap_or_else(|| self.insert(key));
        self.places[usize::from(key as u8)] = at as u8;
        if core::mem::replace(&mut self.current, at) != at {
            self.others = None;
        }
        self.all[at].last = self.events;
        &mut self.all[at]
    }

    #[cold]
    fn insert(&mut self, key: u64) -> usize {
        let session = Session { key, first: self.events, ..Session::default() };
        self.others = None;
        if self.all.len() < SESSIONS {
            self.all.push(session);
            return self.all.len() - 1;
        }
        let at = (0..SESSIONS).min_by_key(|&at| self.all[at].last).unwrap_or(0);
        core::mem::replace(&mut self.all[at], session).account.add_to(&mut self.forgotten);
        at
    }

    /// Finds the session that an event belongs to, and notes those that it spawns.
    #[inline]
    pub(super) fn enter(
        &mut self,
        event: &Decoded,
        document: &Document<'_>,
        named: u64,
    ) -> &mut Session {
        self.events += 1;
        if let TextSpan::Json(at) = event.spawned {
            let spawned = document.value(at as usize);
            for key in spawned.elements().chain([spawned]).map(id_of).filter(|&key| key != 0) {
                self.open(key).is_sub_agent = true;
            }
        }
        if event.is_in_sub_session {
            return self.open(event.parent.id_in(document));
        }
        let dialect = event.dialect.unwrap_or(Dialect::Claude);
        let names_sessions = dialect.description().names_sessions;
        self.is_guessed = names_sessions && named == 0;
        // A CLI that names its session only at the end has had the same one all along.
        if named != 0 && (names_sessions || event.begins_run) {
            self.latest[dialect as usize] = named;
        }
        self.open(self.latest[dialect as usize])
    }

    /// Adds the figures of the event that was entered last, and gives an end its turn's.
    pub(super) fn count(&mut self, event: &mut Decoded) {
        let (account, mut totals) = (&mut self.all[self.current].account, event.totals);
        if event.begins_run {
            account.close();
        }
        if let Scope::Message(id) = totals.scope {
            match self.messages.get(id) {
                Some(counted) => {
                    totals = Totals::new(Scope::Step, totals.tokens.beyond(*counted));
                    *counted = counted.plus(totals.tokens);
                }
                None => _ = self.messages.insert(id, totals.tokens),
            }
        }
        // A sub-agent that shares its caller's session ends no turn of that session.
        let is_end = event.success.is_some() && event.has_own_session();
        account.add(&totals, is_end);
        if is_end {
            let sum = account.close();
            event.turn_totals = match totals.scope {
                Scope::Step | Scope::Message(_) => sum,
                Scope::Turn | Scope::Nothing => Totals { tokens: sum.tokens, ..totals },
                Scope::Session { .. } => {
                    let shown_tokens = totals.shown_tokens.and(sum.shown_tokens);
                    Totals { tokens: sum.tokens, shown_tokens, ..totals }
                }
            };
        }
    }

    /// Whether a session that ran beside the current one is in the middle of a turn. One that
    /// fell silent before this began is an earlier run, which this has superseded.
    pub(super) fn is_another_open(&mut self) -> bool {
        let first = self.all[self.current].first;
        let is_beside = |other: &&mut Session| {
            other.turn == Turn::Open && !other.is_sub_agent && other.last > first
        };
        let mut open = self.all.iter_mut().filter(is_beside);
        if self.is_guessed {
            // The end may have been any of theirs.
            open.for_each(|other| other.turn = Turn::Succeeded);
            return false;
        }
        open.next().is_some()
    }

    /// The figures of the whole stream.
    pub(crate) fn spent(&mut self) -> Totals {
        let mut sum = *self.others.get_or_insert_with(|| {
            let mut sum = self.forgotten;
            let others = self.all.iter().enumerate().filter(|&(at, _)| at != self.current);
            others.for_each(|(_, other)| other.account.add_to(&mut sum));
            sum
        });
        self.all[self.current].account.add_to(&mut sum);
        sum
    }
}
