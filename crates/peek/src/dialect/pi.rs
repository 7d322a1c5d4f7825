//! pi's `--mode json`. It gives each message up to five times, and exits 0 after a failure.

mod saved;

use super::{Claim, Description, Line, Types, gist, one_of};
use crate::ItemKind::{
    Answer, AnswerDelta, Error, Notice, Prompt, Retry, Start, Thinking, ThinkingDelta, ToolFailure,
    ToolResult, Unknown,
};
use crate::Signal::{self, Bookkeeping, Progress};
use crate::json::{Type, Value};
use crate::model::Word::{Around, Because, Fixed, Millis};
use crate::model::{Decoded, Edge, Entry, Miss, TextSpan, Tokens, Totals, Verdict, need};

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
    let string = |key| need(line.get(key), key, Type::String);
    let message = || need(line.get("message"), "message", Type::Object);
    out.parent = line.get("parentToolCallId").into();
    Ok(match line.name {
        b"message_update" => ("message_update", update(line.get("assistantMessageEvent"), out)?),
        b"message_start" => {
            message()?;
            out.edge = Edge::Message;
            ("message_start", Bookkeeping)
        }
        b"message_end" => ("message_end", whole(message()?, out)?),
        b"tool_execution_start" => {
            let call = gist::call(string("toolName")?.into(), line.get("args"), out);
            out.push(call.id(string("toolCallId")?));
            ("tool_execution_start", Progress)
        }
        b"tool_execution_update" => ("tool_execution_update", Progress),
        b"tool_execution_end" => {
            let content = line.get("result").get("content");
            let (entry, signal) = match line.get("isError").is_true() {
                true => (Entry::new(ToolFailure, TextSpan::reason(content)), Signal::Error),
                false => (Entry::new(ToolResult, content), Progress),
            };
            out.push(entry.id(string("toolCallId")?).name(line.get("toolName")));
            ("tool_execution_end", signal)
        }
        b"session" => {
            out.session = string("id")?.into();
            out.begin_run(TextSpan::Empty);
            ("session", Bookkeeping)
        }
        b"agent_start" => {
            out.push(Entry::new(Start, TextSpan::Empty));
            ("agent_start", Bookkeeping)
        }
        b"agent_end" => ("agent_end", agent_end(line, memo, out)?),
        b"agent_settled"
            if line.get("aborted").is_true() && core::mem::take(&mut memo.has_succeeded) =>
        {
            let note = out.fixed("aborted");
            ("agent_settled", out.end(false, TextSpan::Empty, note))
        }
        b"auto_retry_start" => {
            out.edge = Edge::Abandoned;
            ("auto_retry_start", retry(line, out))
        }
        b"summarization_retry_scheduled" => ("summarization_retry_scheduled", retry(line, out)),
        b"extension_ui_request" => ("extension_ui_request", ui_request(line, out)),
        // The answer to a command in `--mode rpc`.
        b"response" if line.has_all(&["command", "success"]) => {
            if line.get("success").is_true() {
                return Ok(("response", Bookkeeping));
            }
            let command = Around("", line.get("command"), " ");
            out.say(Error, &[command, Fixed("failed"), Because(line.get("error"))]);
            ("response", Signal::Error)
        }
        b"bash_execution_update" => {
            out.is_background = true;
            ("bash_execution_update", Progress)
        }
        b"auto_retry_end" if line.get("finalError").is_telling() => {
            out.push(Entry::new(Error, TextSpan::reason(line.get("finalError"))).repeats());
            ("auto_retry_end", Signal::Error)
        }
        b"compaction_end" => ("compaction_end", compaction_end(line, out)),
        b"auto_compaction_end" => ("auto_compaction_end", compaction_end(line, out)),
        b"extension_error" => {
            out.say(Error, &[Fixed("an extension failed"), Because(line.get("error"))]);
            ("extension_error", Signal::Error)
        }
        name => {
            let name = one_of! { name;
                "turn_start" "turn_end" "agent_settled" "auto_retry_end" "entry_appended"
                "queue_update" "compaction_start" "auto_compaction_start" "session_info_changed"
                "thinking_level_changed" "summarization_retry_attempt_start"
                "summarization_retry_finished"
            };
            let Some(name) = name else { return saved::decode(line, out) };
            (name, Bookkeeping)
        }
    })
}

fn retry(line: &Line<'_>, out: &mut Decoded) -> Signal {
    let [attempt, most, delay, why] =
        line.root.pick(["attempt", "maxAttempts", "delayMs", "errorMessage"]);
    let (attempt, most) = (Around(" ", attempt, ""), Around("/", most, ""));
    let delay = Millis(delay.count().unwrap_or(0));
    out.say(Retry, &[Fixed("retry"), attempt, most, Fixed(" in "), delay, Because(why)]);
    Signal::Error
}

/// An extension's dialog, which is how pi asks for permission.
fn ui_request(line: &Line<'_>, out: &mut Decoded) -> Signal {
    let [id, method, title, message] = line.root.pick(["id", "method", "title", "message"]);
    match method.raw() {
        b"select" | b"confirm" | b"input" | b"editor" => {
            let words = [Fixed("asks for input"), Because(title), Because(message)];
            out.ask(id, line.get("toolCallId"), &words);
        }
        b"notify" => out.push(Entry::new(Notice, message)),
        _ => {}
    }
    Bookkeeping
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
    match kind.raw() {
        b"text_delta" => out.push(Entry::new(AnswerDelta, delta()?)),
        b"thinking_delta" => out.push(Entry::new(ThinkingDelta, delta()?)),
        b"toolcall_delta" | b"toolcall_end" => {}
        // A block's `_end` may come after the next block's deltas, so only starts part them.
        b"text_start" | b"thinking_start" => {
            out.edge = Edge::Block;
            return Ok(Bookkeeping);
        }
        b"text_end" | b"thinking_end" | b"toolcall_start" | b"start" | b"done" | b"error" => {
            return Ok(Bookkeeping);
        }
        _ => return Err(Miss::unknown_subtype("assistantMessageEvent.type", kind)),
    }
    Ok(Progress)
}

/// Tool calls and their results are left to the events of their execution.
fn whole(message: Value<'_>, out: &mut Decoded) -> Result<Signal, Miss> {
    let [role, content, usage, stop] = message.pick(["role", "content", "usage", "stopReason"]);
    if need(role, "message.role", Type::String)?.is("user") {
        out.push(Entry::new(Prompt, content));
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
            b"text" => out.push(Entry::new(Answer, text)),
            b"thinking" => out.push(Entry::new(Thinking, thinking)),
            b"toolCall" => {}
            _ => out.push(Entry::new(Unknown, TextSpan::Empty).name(kind)),
        }
    }
    Ok(Progress)
}

/// How the agent fared is in its last message.
fn agent_end(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Result<Signal, Miss> {
    let messages = need(line.get("messages"), "messages", Type::Array)?;
    let last = messages.elements().filter(|message| message.get("role").is("assistant")).last();
    let [stop, error] = last.unwrap_or(messages).pick(["stopReason", "errorMessage"]);
    let (will_retry, failed) = (line.get("willRetry"), stop.is("error") || stop.is("aborted"));
    if will_retry.is_true() {
        return Ok(Bookkeeping);
    }
    // Older versions do not say whether they will try again.
    if stop.is("error") && !will_retry.exists() {
        out.may_be_fatal();
        out.push(Entry::new(Error, TextSpan::reason(error.either(stop))));
        return Ok(Signal::Error);
    }
    out.totals = Totals::of_steps(None);
    // A tool can end the run, and then the last reason is `toolUse`.
    let is_plain = matches!(stop.raw(), b"stop" | b"error" | b"toolUse");
    out.is_cut_short = last.is_none();
    memo.has_succeeded = !failed;
    Ok(out.end(
        !failed,
        TextSpan::reason(error),
        if is_plain { TextSpan::Empty } else { stop.into() },
    ))
}

fn compaction_end(line: &Line<'_>, out: &mut Decoded) -> Signal {
    let error = line.get("errorMessage");
    out.is_background = true;
    out.totals = Totals { turns: None, ..step(line.get("result").get("usage")) };
    if error.is_telling() || line.get("aborted").is_true() {
        out.say(Error, &[Fixed("compacting failed"), Because(error)]);
        return Signal::Error;
    }
    out.say(Notice, &[Fixed("conversation compacted")]);
    Progress
}
