//! The items of a turn. Each comes when it starts, and again when it is complete.

use crate::ItemKind::{Answer, Notice, Prompt, Thinking, ToolFailure};
use crate::Signal::{self, Bookkeeping, Progress};
use crate::dialect::codex::{file_change, mcp_call, named, outcome, shell};
use crate::json::{Type, Value};
use crate::model::Word::{Fixed, Quote};
use crate::model::{Decoded, Edge, Entry, Miss, TextSpan, Verdict, need};

pub(super) fn decode(item: Value<'_>, is_done: bool, out: &mut Decoded) -> Verdict {
    macro_rules! name {
        ($item:literal) => {
            if is_done {
                concat!("item/completed/", $item)
            } else {
                concat!("item/started/", $item)
            }
        };
    }
    let [id, kind, tool] = need(item, "params.item", Type::Object)?.pick(["id", "type", "tool"]);
    let string = |key, path| need(item.get(key), path, Type::String);
    let mut prose = |name, kind, text: Value<'_>| {
        match (is_done, kind) {
            (false, _) => out.edge = Edge::Block,
            // Each part of a summary had deltas of its own.
            (true, Thinking) => text.elements().for_each(|part| out.push(Entry::new(kind, part))),
            (true, _) => out.push(Entry::new(kind, text)),
        }
        Ok((name, if is_done && kind != Prompt { Progress } else { Bookkeeping }))
    };
    let with_key =
        |tool, key, out: &mut _| named(tool, item.get(key).into(), out).input(key, item.get(key));
    let (name, call) = match kind.raw() {
        b"agentMessage" => {
            return prose(name!("agentMessage"), Answer, string("text", "params.item.text")?);
        }
        b"plan" => return prose(name!("plan"), Answer, string("text", "params.item.text")?),
        b"userMessage" => return prose(name!("userMessage"), Prompt, item.get("content")),
        b"reasoning" => {
            return prose(
                name!("reasoning"),
                Thinking,
                item.get("summary").either(item.get("content")),
            );
        }
        b"enteredReviewMode" => {
            return prose(name!("enteredReviewMode"), Prompt, item.get("review"));
        }
        // An agent's message follows with the same text.
        b"exitedReviewMode" => return Ok((name!("exitedReviewMode"), Bookkeeping)),
        b"hookPrompt" => return Ok((name!("hookPrompt"), Bookkeeping)),
        b"functionCallOutput" => return Ok((name!("functionCallOutput"), Bookkeeping)),
        b"contextCompaction" => {
            if is_done {
                out.say(Notice, &[Fixed("conversation compacted")]);
            }
            return Ok((name!("contextCompaction"), Progress));
        }
        b"subAgentActivity" if !item.get("kind").is("started") => {
            return Ok((name!("subAgentActivity"), Bookkeeping));
        }
        b"subAgentActivity" => {
            out.spawned = item.get("agentThreadId").into();
            (name!("subAgentActivity"), with_key("spawnAgent", "agentPath", out))
        }
        b"collabAgentToolCall" => {
            if tool.is("spawnAgent") {
                out.spawned = item.get("receiverThreadIds").into();
            }
            (name!("collabAgentToolCall"), with_key("agent", "prompt", out).name(tool))
        }
        b"commandExecution" => {
            (name!("commandExecution"), shell(string("command", "params.item.command")?, out))
        }
        b"fileChange" => {
            let changes = need(item.get("changes"), "params.item.changes", Type::Array)?;
            let files = changes.elements().map(|change| change.pick(["kind", "path"]));
            let call = file_change(files.map(|[kind, path]| (kind.get("type"), Quote(path))), out);
            (name!("fileChange"), call.input("changes", changes).change(changes))
        }
        b"mcpToolCall" => (name!("mcpToolCall"), mcp_call(item, tool, out)),
        b"dynamicToolCall" => (name!("dynamicToolCall"), mcp_call(item, tool, out)),
        // A search may start before its query is known.
        b"webSearch" if !is_done && !item.get("query").has_text() => {
            return Ok((name!("webSearch"), Progress));
        }
        b"webSearch" => (name!("webSearch"), with_key("web_search", "query", out)),
        b"imageView" => (name!("imageView"), with_key("view_image", "path", out)),
        b"imageGeneration" => {
            (name!("imageGeneration"), with_key("image_generation", "revisedPrompt", out))
        }
        b"sleep" => (name!("sleep"), with_key("sleep", "durationMs", out)),
        _ => return Err(Miss::unknown_subtype("params.item.type", kind)),
    };
    if !is_done {
        out.push(call.id(id));
        return Ok((name, Progress));
    }
    // A command in the background may complete after its turn.
    out.is_background = true;
    out.push(call.id(id).repeats());
    let mut signal = outcome(item, ["exitCode", "aggregatedOutput", "agentsStates"], id, out);
    let [content, success, failure] = item.pick(["contentItems", "success", "failure"]);
    if let Some(result) = out.entries.last_mut() {
        if result.text == TextSpan::Empty {
            result.text = TextSpan::reason(content.either(failure));
        }
        if failure.is_set() || success.has_type(Type::Boolean) && !success.is_true() {
            (result.kind, signal) = (ToolFailure, Signal::Error);
        }
    }
    Ok((name, signal))
}
