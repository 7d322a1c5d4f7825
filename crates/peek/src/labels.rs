//! The names that peek gives to pieces, events and their parts.

use core::fmt;

use crate::Label;

/// Declares an enum whose variants have stable names and numbers. A variant's place is its
/// number, so add at the end.
macro_rules! named {
    ($(#[$doc:meta])* $enum:ident { $($(#[$about:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
        #[non_exhaustive]
        pub enum $enum {
            $($(#[$about])* $variant,)*
        }

        impl $enum {
            /// Every variant, in the order of their numbers.
            pub const ALL: &'static [Self] = &[$(Self::$variant,)*];

            /// A name for logs and JSON, which [`str::parse`] reads back. A released name
            /// never changes.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// A number for storage and other languages. A released number never changes.
            pub const fn number(self) -> u16 {
                self as u16
            }

            /// The variant with this [number](Self::number).
            pub fn from_number(number: u16) -> Option<Self> {
                Self::ALL.get(usize::from(number)).copied()
            }
        }

        impl core::fmt::Display for $enum {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.pad(self.name())
            }
        }

        impl core::str::FromStr for $enum {
            type Err = $crate::UnknownName;

            fn from_str(name: &str) -> Result<Self, $crate::UnknownName> {
                match name {
                    $($name => Ok(Self::$variant),)*
                    _ => Err($crate::UnknownName(&[$($name,)*])),
                }
            }
        }
    };
}
pub(crate) use named;

/// A name that no variant of the enum has. It displays those that there are.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct UnknownName(pub(crate) &'static [&'static str]);

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("no such name; there are:")?;
        self.0.iter().try_for_each(|name| write!(f, " {name}"))
    }
}

impl core::error::Error for UnknownName {}

named! {
    /// What peek took a piece to be.
    Kind {
        /// Bytes that are no JSON line, unchanged. They come as runs.
        Plain = "plain",
        /// A whole line with one JSON object that is no known event, unchanged.
        /// [`Detail::reason`](crate::Detail::reason) says why.
        Json = "json",
        /// A whole line with an event, which [`Detail::event`](crate::Detail::event)
        /// gives. The output is its rendering, and is empty if it is hidden.
        Event = "event",
        /// The end of a rendered line that was left open. It has no source.
        LineEnd = "line_end",
        /// The last line of [JSON output](crate::Peek::with_json). It has no source.
        Summary = "summary",
    }
}

impl Label for Kind {
    fn name(&self) -> &'static str {
        Kind::name(*self)
    }
}

named! {
    /// What an event says of the run.
    Signal {
        /// Something was gained: text, thought, a tool call or its result.
        Progress = "progress",
        /// The agent is alive, and nothing was gained.
        Heartbeat = "heartbeat",
        /// Something failed. The run may well go on.
        Error = "error",
        /// A turn ended, well or badly. More events may follow.
        End = "end",
        /// None of those.
        Bookkeeping = "bookkeeping",
    }
}

named! {
    /// What sort of thing an [`Item`](crate::Item) is.
    ItemKind {
        /// A session, turn or step starts. The name is the model's.
        Start = "start",
        /// Text given to the model, as the stream echoes it.
        Prompt = "prompt",
        /// A whole block of the model's answer. It may repeat deltas or an earlier block.
        Answer = "answer",
        /// A fragment of the answer, cut anywhere.
        AnswerDelta = "answer_delta",
        /// A whole block of the model's thinking. It may repeat deltas.
        Thinking = "thinking",
        /// A fragment of thinking, cut anywhere.
        ThinkingDelta = "thinking_delta",
        /// A tool call, with its id, its name and the gist of its input as the text.
        /// Some CLIs give it again with its result.
        ToolCall = "tool_call",
        /// The output of the call with this id.
        ToolResult = "tool_result",
        /// The call with this id failed or was refused. The text is the reason.
        ToolFailure = "tool_failure",
        /// What the agent is busy with, until the next status replaces it.
        Status = "status",
        /// Something worth a line, such as a compacted conversation.
        Notice = "notice",
        /// Something is amiss, and the run goes on.
        Warning = "warning",
        /// A request failed and will be tried again.
        Retry = "retry",
        /// A failure outside any tool.
        Error = "error",
        /// A turn ended. The note and the text say why, if not plainly well.
        End = "end",
        /// A block that peek does not know. The name is its type.
        Unknown = "unknown",
    }
}

named! {
    /// What kept a JSON line from being an event.
    Cause {
        /// No dialect claims it.
        Foreign = "foreign",
        /// Any program might log it, and its dialect is neither pinned nor proven.
        Unproven = "unproven",
        /// The dialect has no such `type`.
        UnknownType = "unknown_type",
        /// The type is known, but not its subtype, item type, role or status.
        UnknownSubtype = "unknown_subtype",
        /// A key that the event needs is missing.
        MissingKey = "missing_key",
        /// A key that the event needs has a value of another type.
        WrongType = "wrong_type",
        /// It says more than [`MAX_ITEMS`](crate::MAX_ITEMS) things.
        TooManyItems = "too_many_items",
        /// [`Peek::with_decoding`](crate::Peek::with_decoding) turned decoding off.
        NotDecoded = "not_decoded",
    }
}

named! {
    /// How much of the stream is shown.
    #[derive(Default)]
    Verbosity {
        /// Answers, retries and failures.
        Quiet = "quiet",
        /// Also tool calls, sub-agents, notices, heartbeats and the closing line.
        #[default]
        Normal = "normal",
        /// Also prompts, thinking, the output of tools, and edits as diffs.
        Verbose = "verbose",
    }
}

named! {
    /// How a stream's last turn ended.
    Outcome {
        /// It ended, and nothing says that it failed or was cut short.
        Success = "success",
        /// It failed, or a limit, a refusal or an interrupt ended it early.
        Error = "error",
        /// The stream stopped in the middle of it, or had no events.
        Unfinished = "unfinished",
    }
}
