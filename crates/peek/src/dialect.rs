//! Finds whose event a line is, and has that dialect decode it.

mod claude;
mod codex;
mod gemini;
mod gist;
mod opencode;

use core::fmt;
use core::str::FromStr;

use crate::Cause;
use crate::json::{Root, Type, Value};
use crate::model::{Decoded, Miss, Verdict, need};

/// The event format of one agent CLI.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
#[non_exhaustive]
pub enum Dialect {
    /// `claude -p --output-format stream-json --verbose`
    Claude,
    /// `codex exec --json`
    Codex,
    /// `gemini -p --output-format stream-json`
    Gemini,
    /// `opencode run --format json`
    Opencode,
}

impl Dialect {
    /// Every dialect.
    pub const ALL: &'static [Self] = &[Self::Claude, Self::Codex, Self::Gemini, Self::Opencode];

    /// The CLI's name, which [`str::parse`] reads back.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Opencode => "opencode",
        }
    }

    /// The CLI versions whose recordings it is checked against, oldest first.
    pub const fn versions(self) -> &'static [&'static str] {
        match self {
            Self::Claude => claude::VERSIONS,
            Self::Codex => codex::VERSIONS,
            Self::Gemini => gemini::VERSIONS,
            Self::Opencode => opencode::VERSIONS,
        }
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Dialect {
    type Err = UnknownDialect;

    fn from_str(name: &str) -> Result<Self, UnknownDialect> {
        let mut all = Self::ALL.iter().copied();
        all.find(|dialect| dialect.name().eq_ignore_ascii_case(name)).ok_or(UnknownDialect)
    }
}

/// A name that is no [`Dialect`]'s.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct UnknownDialect;

impl fmt::Display for UnknownDialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("no such dialect; there are:")?;
        Dialect::ALL.iter().try_for_each(|dialect| write!(f, " {dialect}"))
    }
}

impl core::error::Error for UnknownDialect {}

/// A JSON line, with the keys that every line is asked for.
struct Line<'a> {
    root: Root<'a>,
    /// Its `type`, as a value and as written.
    kind: Value<'a>,
    name: &'a [u8],
    session_id: Value<'a>,
}

impl<'a> Line<'a> {
    #[inline(always)]
    fn new(root: Root<'a>) -> Self {
        let kind = root.get("type");
        Self { root, kind, name: kind.raw(), session_id: root.get("session_id") }
    }

    #[inline(always)]
    fn get(&self, key: &str) -> Value<'a> {
        self.root.get(key)
    }

    /// The dialect whose marks the line bears.
    #[inline]
    fn claimant(&self) -> Option<Dialect> {
        if opencode::claims(self) {
            Some(Dialect::Opencode)
        } else if codex::claims(self) {
            Some(Dialect::Codex)
        } else if gemini::claims(self) {
            Some(Dialect::Gemini)
        } else {
            claude::claims(self).then_some(Dialect::Claude)
        }
    }

    /// Whether any program might log it, though it decoded as this dialect's `event`.
    #[inline]
    fn is_weak(&self, dialect: Dialect, event: &str) -> bool {
        match dialect {
            Dialect::Claude => claude::is_weak(self, event),
            Dialect::Codex => codex::is_weak(self),
            Dialect::Gemini => gemini::is_weak(self),
            Dialect::Opencode => false,
        }
    }

    /// Whether it only names itself, so that hiding it loses nothing.
    #[cold]
    fn is_bare(&self) -> bool {
        let mut members = self.root.value().members();
        members.all(|(key, _)| matches!(key, b"type" | b"subtype" | b"session_id" | b"uuid"))
    }

    /// The dialect of a line that bears no marks, but would be its event.
    fn suspect(&self) -> Option<Dialect> {
        if self.kind.is("error") && self.get("message").is_string() {
            Some(Dialect::Codex)
        } else {
            self.kind.is("keep_alive").then_some(Dialect::Claude)
        }
    }
}

/// Decodes the object `root` into `out`. `known` is the dialect that is pinned or
/// was last proven.
#[inline]
pub(crate) fn decode(
    root: Root<'_>,
    known: Option<Dialect>,
    pinned: bool,
    out: &mut Decoded,
) -> Verdict {
    let line = Line::new(root);
    let claimant = line.claimant();
    let dialect = match (claimant, known) {
        (Some(claimant), Some(known)) if pinned && claimant != known => None,
        // Without a `type`, only a stream that is known to be this dialect's is at fault.
        _ if !line.kind.is_string() => claimant.filter(|_| claimant == known),
        _ => claimant.or(known).or_else(|| line.suspect()),
    };
    let dialect = dialect.ok_or(Miss::new(Cause::Foreign))?;
    out.dialect = Some(dialect);
    need(line.kind, "type", Type::String)?;
    let decoded = match dialect {
        Dialect::Claude => claude::decode(&line, out),
        Dialect::Codex => codex::decode(&line, out),
        Dialect::Gemini => gemini::decode(&line, out),
        Dialect::Opencode => opencode::decode(&line, out),
    }?;
    if known != Some(dialect) && (claimant.is_none() || line.is_weak(dialect, decoded.0)) {
        return Err(Miss::new(Cause::Unproven));
    }
    if out.is_overfull() {
        return Err(Miss::new(Cause::TooManyItems));
    }
    Ok(decoded)
}
