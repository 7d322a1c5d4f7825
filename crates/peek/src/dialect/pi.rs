//! pi's `--mode json`. It gives each message up to five times, and exits 0 after a failure.

mod saved;

use super::prelude::*;

pub(super) const DESCRIPTION: Description = Description {
    program: "pi",
    versions: &["1.10.0"],
    names_sessions: false,
    types: Types::Like(&[
        "session",
        "agent_",
        "turn_",
        "message_",
        "tool_execution_",
        "auto_retry_",
    ]),
    claims,
    is_weak: None,
    buffers: |args| {
        let is_text = matches!(args.value(&["--mode"]), None | Some("text"));
        (is_text && args.has(&["-p", "--print"])).then_some("pi -p without --mode json")
    },
};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Memo {
    /// The last `agent_end` was a success.
    has_succeeded: bool,
}

fn claims(line: &Line<'_>) -> Claim {
    let is_message = |message: Value<'_>| {
        let [role, timestamp] = message.pick(["role", "timestamp"]);
        role.is_string() && timestamp.has_type(Type::Number)
    };
    let is_marked = match line.name {
        b"message_update" => line.get("assistantMessageEvent").exists(),
        b"message_start" | b"message_end" | b"turn_end" => is_message(line.get("message")),
        b"message" => line.has_all(&["parentId", "id"]) && line.get("message").get("role").exists(),
        b"agent_end" => line.get("messages").elements().next().is_some_and(is_message),
        b"session" => {
            line.has_all(&["id", "timestamp", "cwd"]) && line.get("version").has_type(Type::Number)
        }
        b"auto_retry_start" => line.has_all(&["maxAttempts", "delayMs", "errorMessage"]),
        b"agent_start" | b"turn_start" => return Claim::of(false, line.is_bare()),
        name => name.starts_with(b"tool_execution_") && line.has_all(&["toolCallId", "toolName"]),
    };
    Claim::of(is_marked, false)
}

pub(super) fn decode(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let message = || line.need("message", Type::Object);
    let retry = || line.pick(["attempt", "maxAttempts", "delayMs", "errorMessage"]);
    out.parent = line.get("parentToolCallId").into();
    events! { line.name;
        "message_update" => update(line.get("assistantMessageEvent"), out)?,
        "message_start" => message().map(|_| out.at_edge(Edge::Message))?,
        "message_end" => whole(message()?, out)?,
        "tool_execution_start" => {
            gist::push(line.string("toolName")?, line.get("args"), line.string("toolCallId")?, out)
        },
        "tool_execution_update" => Progress,
        "tool_execution_end" => {
            let content = line.get("result").get("content");
            let entry = match line.get("isError").is_true() {
                true => Entry::failure(content),
                false => Entry::new(ToolResult, content),
            };
            out.push(entry.id(line.string("toolCallId")?).name(line.get("toolName")))
        },
        "session" => {
            out.session = line.string("id")?.into();
            out.begin_run(TextSpan::Empty)
        },
        "agent_start" => out.start(),
        "agent_end" => agent_end(line, memo, out)?,
        "agent_settled" if line.get("aborted").is_true() && memo.has_succeeded => {
            memo.has_succeeded = false;
            let note = out.fixed("aborted");
            out.end(false, TextSpan::Empty, note)
        },
        "auto_retry_start" => {
            out.edge = Edge::Abandoned;
            out.retry(retry(), Fixed(""))
        },
        "summarization_retry_scheduled" => out.retry(retry(), Fixed("")),
        "extension_ui_request" => ui_request(line, out),
        // The answer to a command in `--mode rpc`.
        "response" if line.has_all(&["command", "success"]) => {
            let [command, success, error] = line.pick(["command", "success", "error"]);
            let words = [Around("", command, " "), Fixed("failed"), Because(error)];
            if success.is_true() { Bookkeeping } else { out.say(Error, &words) }
        },
        "bash_execution_update" => out.in_background(Progress),
        "auto_retry_end" if line.get("finalError").is_telling() => {
            out.push(Entry::new(Error, TextSpan::reason(line.get("finalError"))).repeats())
        },
        "compaction_end" "auto_compaction_end" => compaction_end(line, out),
        "extension_error" => out.report(Error, "an extension failed", line.get("error")),
        "turn_start" "turn_end" "agent_settled" "auto_retry_end" "entry_appended" "queue_update"
        "compaction_start" "auto_compaction_start" "session_info_changed" "thinking_level_changed"
        "summarization_retry_attempt_start" "summarization_retry_finished" => Bookkeeping,
        _ => saved::decode(line, out),
    }
}

/// An extension's dialog, which is how pi asks for permission.
fn ui_request(line: &Line<'_>, out: &mut Decoded) -> Signal {
    let [id, method, title, message] = line.pick(["id", "method", "title", "message"]);
    match method.raw() {
        b"select" | b"confirm" | b"input" | b"editor" => {
            let words = [Fixed("asks for input"), Because(title), Because(message)];
            out.ask(id, line.get("toolCallId"), &words)
        }
        b"notify" => out.text(Notice, message),
        _ => Bookkeeping,
    }
}

/// The figures of one request to the model.
fn step(usage: Value<'_>) -> Totals {
    let counts = usage.pick(["input", "cacheRead", "cacheWrite", "output"]);
    let dollars = usage.get("cost").get("total").number();
    Totals { dollars, ..Totals::of_step(Tokens::with_cache_beside(counts)) }
}

fn update(event: Value<'_>, out: &mut Decoded) -> Result<Signal, Miss> {
    let [kind, delta] = need(event, "assistantMessageEvent", Type::Object)?.pick(["type", "delta"]);
    let delta = || need(delta, "assistantMessageEvent.delta", Type::String);
    Ok(match kind.raw() {
        b"text_delta" => out.text(AnswerDelta, delta()?),
        b"thinking_delta" => out.text(ThinkingDelta, delta()?),
        b"toolcall_delta" | b"toolcall_end" => Progress,
        // A block's `_end` may come after the next block's deltas, so only starts part them.
        b"text_start" | b"thinking_start" => out.at_edge(Edge::Block),
        b"text_end" | b"thinking_end" | b"toolcall_start" => Bookkeeping,
        b"start" | b"done" | b"error" => Bookkeeping,
        _ => return Err(Miss::unknown_subtype("assistantMessageEvent.type", kind)),
    })
}

/// Tool calls and their results are left to the events of their execution.
fn whole(message: Value<'_>, out: &mut Decoded) -> Result<Signal, Miss> {
    let [role, content, usage, stop] = message.pick(["role", "content", "usage", "stopReason"]);
    if need(role, "message.role", Type::String)?.is("user") {
        out.text(Prompt, content);
    }
    if !role.is("assistant") {
        // A tool may have asked a model of its own.
        out.totals = Totals { turns: None, ..step(usage) };
        return Ok(Bookkeeping);
    }
    out.totals = step(usage);
    // The retry or the end that follows gives the reason.
    if stop.is("error") || stop.is("aborted") {
        out.may_be_fatal();
        return Ok(Signal::Error);
    }
    for block in content.elements() {
        let [kind, text, thinking] = block.pick(["type", "text", "thinking"]);
        match kind.raw() {
            b"text" => out.text(Answer, text),
            b"thinking" => out.text(Thinking, thinking),
            b"toolCall" => continue,
            _ => out.push(Entry::unknown(kind)),
        };
    }
    Ok(Progress)
}

/// How the agent fared is in its last message.
fn agent_end(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Result<Signal, Miss> {
    let messages = line.need("messages", Type::Array)?;
    let last = messages.elements().filter(|message| message.get("role").is("assistant")).last();
    let [stop, error] = last.unwrap_or(messages).pick(["stopReason", "errorMessage"]);
    let (will_retry, failed) = (line.get("willRetry"), stop.is("error") || stop.is("aborted"));
    if will_retry.is_true() {
        return Ok(Bookkeeping);
    }
    // Older versions do not say whether they will try again.
    if stop.is("error") && !will_retry.exists() {
        return Ok(out.fatal(TextSpan::reason(error.either(stop))));
    }
    out.totals = Totals::of_steps(None);
    // A tool can end the run, and then the last reason is `toolUse`.
    let is_plain = matches!(stop.raw(), b"stop" | b"error" | b"toolUse");
    out.is_cut_short = last.is_none();
    memo.has_succeeded = !failed;
    let note = if is_plain { TextSpan::Empty } else { stop.into() };
    Ok(out.end(!failed, TextSpan::reason(error), note))
}

fn compaction_end(line: &Line<'_>, out: &mut Decoded) -> Signal {
    let error = line.get("errorMessage");
    out.is_background = true;
    out.totals = Totals { turns: None, ..step(line.get("result").get("usage")) };
    let failed = error.is_telling() || line.get("aborted").is_true();
    if failed { out.compacting_failed(error) } else { out.compacted() }
}
