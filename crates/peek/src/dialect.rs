//! The list of dialects, and what each must say about itself.

mod acp;
mod claude;
mod claude_session;
mod codex;
mod codex_app_server;
mod codex_rollout;
mod copilot;
mod cursor_agent;
mod droid;
mod gemini;
mod grok;
mod kimi;
mod opencode;
mod pi;
mod qwen;

mod args;
mod embedded;
mod gist;
mod line;
mod prelude;
mod recognise;

use ttysieve_core::named;

use crate::model::{Decoded, Verdict};
use args::Args;
pub(crate) use line::Context;
use line::Line;
pub(crate) use recognise::Recogniser;
use recognise::{Claim, Types};

/// Declares [`Dialect`]. Each module has a constant `DESCRIPTION`, a function `decode`, and a
/// type `Memo` for what it carries from one event to the next.
macro_rules! dialects {
    ($($variant:ident = $module:ident, $name:literal: $doc:literal,)*) => {
        named! {
            /// The event format of one agent CLI, or of a protocol that several speak.
            Dialect {
                $(#[doc = $doc] $variant = $name,)*
            }
        }

        impl Dialect {
            #[inline]
            pub(crate) const fn description(self) -> &'static Description {
                const ALL: &[Description] = &[$($module::DESCRIPTION,)*];
                &ALL[self as usize]
            }
        }

        /// What one dialect remembers.
        #[derive(Clone, Copy, Debug)]
        pub(crate) enum Memo {
            $($variant($module::Memo),)*
        }

        impl Memo {
            pub(crate) fn new(dialect: Dialect) -> Self {
                match dialect {
                    $(Dialect::$variant => Self::$variant(Default::default()),)*
                }
            }

            /// Has its dialect decode a line.
            #[inline]
            fn decode(&mut self, line: &Line<'_>, out: &mut Decoded) -> Verdict {
                match self {
                    $(Self::$variant(memo) => $module::decode(line, memo, out),)*
                }
            }
        }
    };
}

// A dialect's place is its number, so add at the end. Of two that claim a line, the
// later one gets it.
dialects! {
    Claude = claude, "claude": "`claude -p --output-format stream-json --verbose`",
    Codex = codex, "codex": "`codex exec --json`",
    Gemini = gemini, "gemini": "`gemini -p --output-format stream-json`",
    Opencode = opencode, "opencode": "`opencode run --format json`, in versions 1 and 2",
    CursorAgent = cursor_agent, "cursor-agent": "`cursor-agent -p --output-format stream-json`",
    Grok = grok, "grok": "`grok -p --output-format streaming-json`, or `streaming-messages-json`",
    Copilot = copilot, "copilot": "`copilot -p --output-format json`",
    Pi = pi, "pi": "`pi --mode json`, or a session file that pi saved",
    Qwen = qwen, "qwen": "`qwen -p --output-format stream-json`",
    Droid = droid, "droid": "`droid exec --output-format stream-json`",
    Acp = acp, "acp": "The Agent Client Protocol, in versions 1 and 2",
    ClaudeSession = claude_session, "claude-session": "A session file that claude saved",
    CodexRollout = codex_rollout, "codex-rollout": "A session file that codex saved",
    CodexAppServer = codex_app_server, "codex-app-server": "`codex app-server`",
    Kimi = kimi, "kimi": "Kimi Code's `kimi -p --output-format stream-json`",
}

/// All that the rest of the crate knows of a dialect.
pub(crate) struct Description {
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
    /// The arguments with which the program prints nothing until it is done, in words.
    buffers: fn(&Args<'_>) -> Option<&'static str>,
}

impl Dialect {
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
