//! Finds whose event a line is, and has that dialect decode it.
//!
//! The dialect of the last event is tried first, and nearly always succeeds. Otherwise a
//! table gives the few dialects that know the line's `type`, and only they are asked. So
//! neither an agent's stream nor a foreign log pays for the length of the list.

use super::{Context, Dialect, Line, Memo};
use crate::Cause;
use crate::json::{Document, Root};
use crate::model::{Decoded, Miss, Verdict};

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
}

/// Stands in [`Types::Like`] for lines that have no `type`.
pub(super) const UNTYPED: &str = "";

/// One bit for each dialect, by its number.
type Set = u32;

/// A hash of a type's first three bytes.
const fn slot(name: &[u8]) -> usize {
    match *name {
        [a, b, c, ..] => {
            (u32::from_le_bytes([a, b, c, 0]).wrapping_mul(0x9e37_79b1) >> 24) as usize
        }
        [] => NO_TYPE,
        _ => 0,
    }
}

const NO_TYPE: usize = 256;

/// The dialects to ask, by the [`slot`] of a line's `type`, or at [`NO_TYPE`].
static CANDIDATES: [Set; NO_TYPE + 1] = {
    let mut table = [0; NO_TYPE + 1];
    let mut number = 0;
    while number < Dialect::ALL.len() {
        let mut n = 0;
        loop {
            let at = match Dialect::ALL[number].description().types {
                Types::Any if n < NO_TYPE => n,
                Types::Like(names) if n < names.len() => slot(names[n].as_bytes()),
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
    memos: [Option<Memo>; Dialect::ALL.len()],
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
        context: Context<'_>,
        out: &mut Decoded,
    ) -> Verdict {
        let line = Line::new(document, root, context);
        let known = self.proven.or(self.pinned);
        let claimed = known.filter(|known| (known.description().claims)(&line) != Claim::No);
        let Some(known) = claimed else { return self.search(&line, known, out) };
        let verdict = self.decode_as(known, &line, out);
        if verdict.is_ok() && !out.may_be_a_copy {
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
            self.memos[dialect as usize] = Some(decoded.memo);
        }
    }

    /// Remembers a line that passed for want of proof, which a later line may bring.
    pub(crate) fn suspect(&mut self, decoded: &Decoded) {
        if let Some(dialect) = decoded.dialect {
            self.memos[dialect as usize] = Some(decoded.memo);
        }
    }

    /// Forgets the stream.
    pub(crate) fn restart(&mut self) {
        (self.proven, self.met) = (None, 0);
        self.memos.iter_mut().for_each(|memo| *memo = None);
    }

    #[inline]
    fn decode_as(&self, dialect: Dialect, line: &Line<'_>, out: &mut Decoded) -> Verdict {
        out.begin(dialect);
        let mut memo = self.memos[dialect as usize].unwrap_or_else(|| Memo::new(dialect));
        let decoded = memo.decode(line, out)?;
        out.memo = memo;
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
            if verdict.is_ok() && !out.may_be_a_copy {
                return verdict;
            }
        }
        self.search_all(line, known, out)
    }

    #[inline(never)]
    fn search_all(&self, line: &Line<'_>, known: Option<Dialect>, out: &mut Decoded) -> Verdict {
        let is_typed =
            |known: &Dialect| !matches!(known.description().types, Types::Like([UNTYPED]));
        match (claimants(line, Set::MAX), known.filter(|known| line.has_type() && is_typed(known)))
        {
            ((Some(marked), _), _) if self.admits(marked) => self.prove(marked, line, out),
            ((None, _), Some(known)) => self.decode_as(known, line, out),
            ((None, Some(possible)), None) if self.admits(possible) => {
                self.decode_as(possible, line, out).and(Err(Miss::new(Cause::Unproven)))
            }
            _ => Err(Miss::FOREIGN),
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

/// `among` some dialects, the last whose marks the line bears, or else the first whose it could be.
#[inline]
fn claimants(line: &Line<'_>, among: Set) -> (Option<Dialect>, Option<Dialect>) {
    let mut candidates = among & CANDIDATES[slot(line.name)];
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
