//! The list of dialects, and what each must say about itself.

mod acp;
mod claude;
mod claude_session;
mod codex;
mod codex_rollout;
mod copilot;
mod cursor_agent;
mod droid;
mod gemini;
mod grok;
mod opencode;
mod pi;
mod qwen;

mod args;
mod embedded;
mod gist;
mod recognise;

use core::fmt;
use core::str::FromStr;

use crate::model::{Decoded, Verdict};
use args::Args;
pub(crate) use recognise::Recogniser;
use recognise::{Claim, Line, Types};

/// Declares [`Dialect`]. Each module has a constant `DESCRIPTION`.
macro_rules! dialects {
    ($($variant:ident = $module:ident: $doc:literal,)*) => {
        /// The event format of one agent CLI, or of a protocol that several speak.
        #[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
        #[non_exhaustive]
        pub enum Dialect {
            $(#[doc = $doc] $variant,)*
        }

        impl Dialect {
            /// Every dialect, in the order of their numbers.
            pub const ALL: &'static [Self] = &[$(Self::$variant,)*];

            #[inline]
            pub(crate) const fn description(self) -> &'static Description {
                const ALL: &[Description] = &[$($module::DESCRIPTION,)*];
                &ALL[self as usize]
            }
        }
    };
}

// A dialect's place is its number, so add at the end. Of two that claim a line, the
// later one gets it.
dialects! {
    Claude = claude: "`claude -p --output-format stream-json --verbose`",
    Codex = codex: "`codex exec --json`",
    Gemini = gemini: "`gemini -p --output-format stream-json`",
    Opencode = opencode: "`opencode run --format json`",
    CursorAgent = cursor_agent: "`cursor-agent -p --output-format stream-json`",
    Grok = grok: "`grok -p --output-format streaming-json`, or `streaming-messages-json`",
    Copilot = copilot: "`copilot -p --output-format json`",
    Pi = pi: "`pi --mode json`",
    Qwen = qwen: "`qwen -p --output-format stream-json`",
    Droid = droid: "`droid exec --output-format stream-json`",
    Acp = acp: "The Agent Client Protocol",
    ClaudeSession = claude_session: "A session file that claude saved",
    CodexRollout = codex_rollout: "A session file that codex saved",
}

/// All that the rest of the crate knows of a dialect.
pub(crate) struct Description {
    name: &'static str,
    /// The program that writes it. Empty for a protocol.
    program: &'static str,
    versions: &'static [&'static str],
    /// Whether most events name their session, so that two runs in one stream can be told apart.
    pub(crate) names_sessions: bool,
    /// The lines that it is asked about while the stream is not known to be its own.
    types: Types,
    claims: fn(&Line<'_>) -> Claim,
    /// Whether a line that it marked, and decoded as this event, still proves nothing.
    is_weak: Option<fn(&Line<'_>, &str) -> bool>,
    decode: fn(&Line<'_>, &mut Decoded) -> Verdict,
    /// The arguments with which the program prints nothing until it is done, in words.
    buffers: fn(&Args<'_>) -> Option<&'static str>,
}

impl Dialect {
    /// Its name, which [`str::parse`] reads back. A released name never changes.
    pub const fn name(self) -> &'static str {
        self.description().name
    }

    /// A number for storage and other languages. A released number never changes.
    pub const fn number(self) -> u16 {
        self as u16
    }

    /// The dialect with this [number](Self::number).
    pub fn from_number(number: u16) -> Option<Self> {
        Self::ALL.get(usize::from(number)).copied()
    }

    /// The CLI versions whose recordings it is checked against, oldest first. cursor-agent
    /// has none, and a protocol's also name the agent, as in `0.72.0-gemini`.
    pub const fn versions(self) -> &'static [&'static str] {
        self.description().versions
    }

    /// The dialect in which the program with this file name streams.
    pub fn of_program(name: &str) -> Option<Self> {
        let mut all = Self::ALL.iter().copied();
        all.find(|dialect| !name.is_empty() && dialect.description().program == name)
    }

    /// The part of `args` with which the dialect's program prints nothing until it is
    /// done, in words for a warning. With `sees_stderr`, standard error counts as output.
    ///
    /// ```
    /// use ttysieve_peek::Dialect;
    ///
    /// let args = ["-p", "fix the tests", "--output-format", "json"];
    /// assert_eq!(Dialect::Claude.buffers(&args, false), Some("--output-format json"));
    /// assert_eq!(Dialect::Copilot.buffers(&args, false), None);
    /// ```
    pub fn buffers(self, args: &[&str], sees_stderr: bool) -> Option<&'static str> {
        (self.description().buffers)(&Args { words: args, sees_stderr })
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

/// The one of some literals that the bytes `$name` spell, as an `Option<&'static str>`.
macro_rules! one_of {
    ($name:expr; $($known:literal)*) => {
        match $name {
            $(name if name == $known.as_bytes() => Some($known),)*
            _ => None,
        }
    };
}
use one_of;
