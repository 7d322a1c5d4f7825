//! Finds whose event a line is, and has that dialect decode it.
//!
//! The dialect of the last event is tried first, and nearly always succeeds. Otherwise a
//! table gives the few dialects that know the line's `type`, and only they are asked. So
//! neither an agent's stream nor a foreign log pays for the length of the list.

use super::Dialect;
use crate::Cause;
use crate::json::{Document, Root, Type, Value};
use crate::model::{Decoded, Memo, Miss, Verdict, need};
use crate::turn::Turn;

/// A JSON line, with the keys that every line is asked for.
pub(crate) struct Line<'a> {
    document: &'a Document<'a>,
    pub(super) root: Root<'a>,
    /// Its `type`, as a value and as written.
    pub(super) kind: Value<'a>,
    pub(super) name: &'a [u8],
    pub(super) session_id: Value<'a>,
}

impl<'a> Line<'a> {
    #[inline(always)]
    fn new(document: &'a Document<'a>, root: Root<'a>) -> Self {
        let kind = root.get("type");
        Self { document, root, kind, name: kind.raw(), session_id: root.get("session_id") }
    }

    #[inline(always)]
    pub(super) fn get(&self, key: &str) -> Value<'a> {
        self.root.get(key)
    }

    /// The value that a span points at.
    pub(super) fn value_at(&self, at: u32) -> Value<'a> {
        self.document.value(at as usize)
    }

    /// Whether it has each of `keys`. Put the rarest first, since that is looked up fastest.
    #[inline(always)]
    pub(super) fn has_all<const N: usize>(&self, keys: &[&str; N]) -> bool {
        self.get(keys[0]).exists() && keys[1..].iter().all(|key| self.get(key).exists())
    }

    /// Whether it has one of `keys`.
    #[inline(always)]
    pub(super) fn has_any(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.get(key).exists())
    }

    /// How many keys it has.
    pub(super) fn key_count(&self) -> usize {
        self.root.value().members().count()
    }

    /// The `message` of an error that has `own_keys` keys when the CLI prints it. With more,
    /// after a success, it is the log of whatever ran next.
    pub(super) fn error_message(&self, own_keys: usize, out: &Decoded) -> Result<Value<'a>, Miss> {
        if out.turn == Turn::Succeeded && self.key_count() > own_keys {
            return Err(Miss::new(Cause::Foreign));
        }
        need(self.get("message"), "message", Type::String)
    }

    /// Whether it only names itself, so that hiding it loses nothing.
    #[cold]
    pub(super) fn is_bare(&self) -> bool {
        let mut members = self.root.value().members();
        members.all(|(key, _)| matches!(key, b"type" | b"subtype" | b"session_id" | b"uuid"))
    }
}

/// What a dialect makes of a line at a glance.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Claim {
    No,
    /// It could be this dialect's, or another program's.
    Possible,
    /// It bears this dialect's marks.
    Marked,
}

impl Claim {
    #[inline]
    pub(super) fn of(is_marked: bool, is_possible: bool) -> Self {
        match (is_marked, is_possible) {
            (true, _) => Self::Marked,
            (_, true) => Self::Possible,
            _ => Self::No,
        }
    }
}

/// The values of `type` that a dialect may claim.
pub(super) enum Types {
    /// Any string, since another key is its mark.
    Any,
    /// Those that start as one of these does, in their first three bytes.
    Like(&'static [&'static str]),
    /// Its lines have no `type`.
    Absent,
}

/// One bit for each dialect, by its number.
type Set = u32;

const fn slot(name: &[u8]) -> usize {
    match *name {
        [a, b, c, ..] => {
            (u32::from_le_bytes([a, b, c, 0]).wrapping_mul(0x9e37_79b1) >> 24) as usize
        }
        _ => 0,
    }
}

const UNTYPED: usize = 256;

/// The dialects to ask, by the [`slot`] of a line's `type`, or at [`UNTYPED`].
static CANDIDATES: [Set; UNTYPED + 1] = {
    let mut table = [0; UNTYPED + 1];
    let mut number = 0;
    while number < Dialect::ALL.len() {
        let mut n = 0;
        loop {
            let at = match Dialect::ALL[number].description().types {
                Types::Any if n < UNTYPED => n,
                Types::Like(names) if n < names.len() => slot(names[n].as_bytes()),
                Types::Absent if n == 0 => UNTYPED,
                _ => break,
            };
            table[at] |= 1 << number;
            n += 1;
        }
        number += 1;
    }
    table
};

/// Which dialect a stream is in, and what each dialect remembers of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Recogniser {
    pinned: Option<Dialect>,
    proven: Option<Dialect>,
    /// Each dialect that has been proven.
    met: Set,
    memos: [Memo; Dialect::ALL.len()],
}

impl Recogniser {
    pub(crate) fn pin(&mut self, dialect: Option<Dialect>) {
        (self.pinned, self.proven, self.met) = (dialect, dialect.or(self.proven), 0);
    }

    pub(crate) fn dialect(&self) -> Option<Dialect> {
        self.pinned.or(self.proven)
    }

    /// Decodes a line into `out`. Nothing is remembered until [`Self::accept`].
    #[inline]
    pub(crate) fn decode(
        &self,
        document: &Document<'_>,
        root: Root<'_>,
        out: &mut Decoded,
    ) -> Verdict {
        let line = Line::new(document, root);
        let known = self.proven.or(self.pinned);
        let claimed = known.filter(|known| (known.description().claims)(&line) != Claim::No);
        let Some(known) = claimed else { return self.search(&line, known, out) };
        let verdict = self.decode_as(known, &line, out);
        if verdict.is_ok() && !may_be_anothers(out) {
            return verdict;
        }
        self.reconsider(&line, known, verdict, out)
    }

    /// Remembers the event in `decoded`.
    #[inline]
    pub(crate) fn accept(&mut self, decoded: &Decoded) {
        self.proven = decoded.dialect;
        if let Some(dialect) = decoded.dialect {
            self.met |= 1 << dialect as u32;
            self.memos[dialect as usize] = decoded.memo;
        }
    }

    /// Remembers a line that passed for want of proof, which a later line may bring.
    pub(crate) fn suspect(&mut self, decoded: &Decoded) {
        if let Some(dialect) = decoded.dialect {
            self.memos[dialect as usize] = decoded.memo;
        }
    }

    /// Forgets the stream.
    pub(crate) fn restart(&mut self) {
        *self = Self { pinned: self.pinned, ..Self::default() };
    }

    #[inline]
    fn decode_as(&self, dialect: Dialect, line: &Line<'_>, out: &mut Decoded) -> Verdict {
        out.begin(dialect, self.memos[dialect as usize]);
        let decoded = (dialect.description().decode)(line, out)?;
        if out.is_overfull() { Err(Miss::new(Cause::TooManyItems)) } else { Ok(decoded) }
    }

    /// A pin also admits the other formats of its program, such as a session file.
    fn admits(&self, dialect: Dialect) -> bool {
        let program = |dialect: Dialect| dialect.description().program;
        self.pinned.is_none_or(|pinned| program(pinned) == program(dialect))
    }

    /// Offers the others a line that `known` claimed and has decoded into `out`.
    #[cold]
    fn reconsider(
        &self,
        line: &Line<'_>,
        known: Dialect,
        verdict: Verdict,
        out: &mut Decoded,
    ) -> Verdict {
        match claimants(line, Set::MAX) {
            (Some(other), _) if other != known && self.admits(other) => {
                self.prove(other, line, out).or_else(|_| self.decode_as(known, line, out))
            }
            _ => verdict,
        }
    }

    /// Decodes a line that the `known` dialect, if there is one, did not claim.
    #[inline]
    fn search(&self, line: &Line<'_>, known: Option<Dialect>, out: &mut Decoded) -> Verdict {
        // Where several agents share a stream, it is nearly always one of theirs.
        let others = self.met & !known.map_or(0, |known| 1 << known as u32);
        if let (Some(marked), _) = claimants(line, others) {
            let verdict = self.prove(marked, line, out);
            if verdict.is_ok() && !may_be_anothers(out) {
                return verdict;
            }
        }
        self.search_all(line, known, out)
    }

    #[inline(never)]
    fn search_all(&self, line: &Line<'_>, known: Option<Dialect>, out: &mut Decoded) -> Verdict {
        let is_typed = |known: &Dialect| !matches!(known.description().types, Types::Absent);
        match (
            claimants(line, Set::MAX),
            known.filter(|known| line.kind.is_string() && is_typed(known)),
        ) {
            ((Some(marked), _), _) if self.admits(marked) => self.prove(marked, line, out),
            ((None, _), Some(known)) => self.decode_as(known, line, out),
            ((None, Some(possible)), None) if self.admits(possible) => {
                self.decode_as(possible, line, out).and(Err(Miss::new(Cause::Unproven)))
            }
            _ => Err(Miss::new(Cause::Foreign)),
        }
    }

    /// Decodes a line that bears the marks of a dialect that is new to the stream.
    #[inline(always)]
    fn prove(&self, dialect: Dialect, line: &Line<'_>, out: &mut Decoded) -> Verdict {
        let decoded = self.decode_as(dialect, line, out)?;
        match dialect.description().is_weak {
            Some(is_weak) if is_weak(line, decoded.0) => Err(Miss::new(Cause::Unproven)),
            _ => Ok(decoded),
        }
    }
}

/// Several CLIs differ from claude only in the line that begins a run. If the stream was joined
/// after that, the next to tell them apart is the result, in which they give no price.
#[inline(always)]
fn may_be_anothers(event: &Decoded) -> bool {
    event.begins_run
        || event.success.is_some()
            && event.dialect == Some(Dialect::Claude)
            && event.totals.dollars.is_none()
}

/// `among` some dialects, the last whose marks the line bears, or else the first whose it could be.
#[inline]
fn claimants(line: &Line<'_>, among: Set) -> (Option<Dialect>, Option<Dialect>) {
    let mut candidates =
        among & CANDIDATES[if line.kind.is_string() { slot(line.name) } else { UNTYPED }];
    let mut possible = None;
    while let Some(number) = candidates.checked_ilog2() {
        candidates ^= 1 << number;
        let dialect = Dialect::ALL[number as usize];
        match (dialect.description().claims)(line) {
            Claim::Marked => return (Some(dialect), None),
            Claim::Possible => possible = Some(dialect),
            Claim::No => {}
        }
    }
    (None, possible)
}
