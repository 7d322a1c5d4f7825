//! claude's messages, whole and in fragments.

use super::{Memo, progress_unless};
use crate::dialect::prelude::*;

/// The array of blocks, or the string that stands for one block of text.
#[inline]
fn content(message: Value<'_>) -> Result<Value<'_>, Miss> {
    let content = need(message, "message", Type::Object)?.get("content");
    if content.is_string() { Ok(content) } else { need(content, "message.content", Type::Array) }
}

fn unknown(kind: Value<'_>, key: &'static str) -> Result<Entry, Miss> {
    need(kind, key, Type::String).map(Entry::unknown)
}

/// The figures of a message. Each of its blocks may be a line, which then repeats them.
pub(crate) fn totals(message: Value<'_>) -> Totals {
    let [id, usage] = message.pick(["id", "usage"]);
    Totals { scope: Scope::Message(id_of(id)), ..Totals::of_step(Tokens::of_usage(usage)) }
}

pub(crate) fn assistant(
    line: &Line<'_>,
    memo: &mut Memo,
    out: &mut Decoded,
) -> Result<Signal, Miss> {
    let message = line.get("message");
    let content = content(message)?;
    if line.is_summing() {
        out.totals = totals(message);
    }
    out.parent = line.get("parent_tool_use_id").into();
    let error = line.get("error");
    let failed = error.is_set();
    // cursor-agent marks its fragments so, and then sends their text again.
    let is_fragment = line.get("timestamp_ms").exists() && !line.get("model_call_id").exists();
    let prose = match (failed, is_fragment) {
        (true, _) => Error,
        (_, true) => AnswerDelta,
        _ => Answer,
    };
    if line.get("supersedes").is_telling() {
        out.say(Warning, &[Fixed("an earlier message is void, and is superseded")]);
    }
    let tool_failed = blocks(content, prose, out)?;
    if failed {
        if !out.entries.iter().any(|entry| entry.kind == Error && entry.text != TextSpan::Empty) {
            out.text(Error, TextSpan::reason(error));
        }
        let status = line.get("api_error_status").either(line.get("apiErrorStatus"));
        out.set_error_codes([error, status]);
        out.may_be_fatal();
    }
    let is_aborted = line.get("aborted").is_true();
    if is_aborted {
        out.say(Warning, &[Fixed("the message was aborted before its end")]);
    }
    if !out.is_from_sub_agent() {
        memo.was_stopped = is_aborted;
    }
    Ok(progress_unless(failed || tool_failed || is_aborted))
}

/// Pushes an assistant's blocks, with its text as `prose`, and says whether a tool failed.
#[inline]
fn blocks(content: Value<'_>, prose: ItemKind, out: &mut Decoded) -> Result<bool, Miss> {
    if content.is_string() {
        out.text(prose, content);
    }
    let mut tool_failed = false;
    for block in content.elements() {
        let kind = block.get("type");
        let string = |key, path| need(block.get(key), path, Type::String);
        let entry = match kind.raw() {
            b"text" => Entry::new(prose, string("text", "message.content[].text")?),
            b"thinking" => Entry::new(Thinking, string("thinking", "message.content[].thinking")?),
            b"redacted_thinking" => Entry::new(Thinking, TextSpan::Empty),
            b"tool_use" | b"server_tool_use" | b"mcp_tool_use" => {
                let [id, name, input] = block.pick(["id", "name", "input"]);
                need(name, "message.content[].name", Type::String)?;
                gist::call(name.into(), input, out).id(id)
            }
            _ => other_block(block, kind)?,
        };
        tool_failed |= entry.kind == ToolFailure;
        out.push(entry);
    }
    Ok(tool_failed)
}

/// A message of either side's that is wrapped in another event.
pub(crate) fn wrapped(wrapper: Value<'_>, out: &mut Decoded) -> Result<Signal, Miss> {
    let [kind, message] = wrapper.pick(["type", "message"]);
    match kind.raw() {
        b"assistant" => {
            out.totals = totals(message);
            Ok(progress_unless(blocks(content(message)?, Answer, out)?))
        }
        b"user" => results(content(message)?, out),
        b"system" | b"attachment" | b"progress" => Ok(Bookkeeping),
        _ => Err(Miss::unknown_subtype("data.message.type", kind)),
    }
}

/// A tool that the API runs itself has its result in the assistant's message.
#[cold]
fn other_block(block: Value<'_>, kind: Value<'_>) -> Result<Entry, Miss> {
    let [id, content, is_error] = block.pick(["tool_use_id", "content", "is_error"]);
    let [inner, code, message, exit, stderr] =
        content.pick(["type", "error_code", "error_message", "return_code", "stderr"]);
    let failed = is_error.is_true()
        || code.is_set()
        || inner.raw().ends_with(b"_error")
        || exit.is_nonzero();
    if !(failed && kind.raw().ends_with(b"tool_result")) {
        return unknown(kind, "message.content[].type");
    }
    let why = message.either(code).either(stderr).either(content);
    Ok(Entry::failure(why).id(id))
}

pub(crate) fn user(line: &Line<'_>, out: &mut Decoded) -> Result<Signal, Miss> {
    out.parent = line.get("parent_tool_use_id").into();
    results(content(line.get("message"))?, out)
}

/// Pushes a user's blocks, which are mostly the results of tools.
#[inline]
fn results(content: Value<'_>, out: &mut Decoded) -> Result<Signal, Miss> {
    if content.is_string() {
        out.push(prompt(content));
    }
    let mut signal = Bookkeeping;
    for block in content.elements() {
        let [kind, id, content, is_error, text] =
            block.pick(["type", "tool_use_id", "content", "is_error", "text"]);
        let entry = match kind.raw() {
            b"tool_result" => {
                need(id, "message.content[].tool_use_id", Type::String)?;
                signal = progress_unless(is_error.is_true() || signal == Signal::Error);
                let entry = match is_error.is_true() {
                    true => Entry::new(ToolFailure, untagged(content, out)),
                    false => Entry::new(ToolResult, content),
                };
                entry.id(id).repeats()
            }
            b"text" => prompt(need(text, "message.content[].text", Type::String)?),
            b"image" | b"document" => Entry::new(Prompt, out.phrase(&[Around("[", kind, "]")])),
            _ => unknown(kind, "message.content[].type")?,
        };
        out.push(entry);
    }
    Ok(signal)
}

/// Why a tool failed, without the tags that claude puts around its own reasons.
fn untagged(content: Value<'_>, out: &mut Decoded) -> TextSpan {
    const TAG: &str = "<tool_use_error>";
    let mut blocks = content.elements();
    let only_block = blocks.next().filter(|_| blocks.next().is_none());
    let text = only_block.map_or(content, |block| block.get("text"));
    let text_as_written = text.raw();
    let mut angles = memchr::memchr_iter(b'<', text_as_written);
    if !angles.any(|at| text_as_written[at..].starts_with(TAG.as_bytes())) {
        return TextSpan::reason(content);
    }
    out.without(text, &[TAG, "</tool_use_error>"])
}

/// The CLI also speaks as the user, to tell of an interrupt.
fn prompt(text: Value<'_>) -> Entry {
    let is_notice = text.string_onward().starts_with(b"[Request interrupted");
    Entry::new(if is_notice { Notice } else { Prompt }, text)
}

pub(super) fn stream_event(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let event = line.need("event", Type::Object)?;
    out.parent = line.get("parent_tool_use_id").into();
    let kind = event.get("type");
    let mut edge = |edge| {
        // A message's whole blocks are written before its output tokens are known.
        if line.is_summing() && !out.is_from_sub_agent() {
            let message = event.get("message").either(event);
            if edge == Edge::Message {
                memo.message = id_of(message.get("id"));
            }
            if memo.message != 0 && message.get("usage").is_set() {
                out.totals = Totals { scope: Scope::Message(memo.message), ..totals(message) };
            }
        }
        out.at_edge(edge)
    };
    events! { kind.raw(), "stream_event/";
        "content_block_delta" => delta(event.get("delta"), out)?,
        "message_stop" if line.get("abandoned_blocks").is_set() => edge(Edge::Abandoned),
        "content_block_start" "content_block_stop" "message_stop" => edge(Edge::Block),
        "message_start" => edge(Edge::Message),
        "message_delta" => edge(Edge::None),
        "ping" => out.text(Status, TextSpan::Empty),
        "error" => out.report(Error, "API error", event.get("error")),
        _ => Err(Miss::unknown_subtype("event.type", kind)),
    }
}

fn delta(delta: Value<'_>, out: &mut Decoded) -> Result<Signal, Miss> {
    let [kind, text, thinking] =
        need(delta, "event.delta", Type::Object)?.pick(["type", "text", "thinking"]);
    Ok(match kind.raw() {
        b"text_delta" => out.text(AnswerDelta, need(text, "event.delta.text", Type::String)?),
        b"thinking_delta" => {
            out.text(ThinkingDelta, need(thinking, "event.delta.thinking", Type::String)?)
        }
        b"input_json_delta" | b"signature_delta" | b"citations_delta" => Progress,
        _ => out.push(unknown(kind, "event.delta.type")?),
    })
}
