//! The names that peek gives to pieces, events and their parts.

use ttysieve_core::named;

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
        /// A fragment of the output of the call with this id, whose result may not repeat it.
        ToolOutput = "tool_output",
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

named! {
    /// Why a run failed, in terms that mean the same for every agent.
    Failure {
        /// The key or the sign-in was refused.
        Auth = "auth",
        /// A rate limit, or a plan's limit on usage. A later try may work.
        RateLimit = "rate_limit",
        /// The credit, or the budget that was set for the run, is used up.
        Budget = "budget",
        /// The run took the most turns that it was allowed.
        TurnLimit = "turn_limit",
        /// The context is full, or an answer reached the most tokens that it may have.
        TokenLimit = "token_limit",
        /// The model or a filter refused the task.
        Refusal = "refusal",
        /// The model's service failed, was overloaded or could not be reached.
        Server = "server",
        /// Somebody cancelled the turn.
        Interrupted = "interrupted",
        /// Anything else.
        Other = "other",
    }
}
