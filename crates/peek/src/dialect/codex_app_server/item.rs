//! The items of a turn. Each comes when it starts, and again when it is complete.

use crate::dialect::codex::{file_change, keyed, mcp_call, outcome, shell};
use crate::dialect::prelude::*;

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
            (true, Thinking) => text.elements().for_each(|part| _ = out.text(kind, part)),
            (true, _) => _ = out.text(kind, text),
        }
        Ok((name, if is_done && kind != Prompt { Progress } else { Bookkeeping }))
    };
    let (name, call) = match kind.raw() {
        b"agentMessage" => {
            return prose(name!("agentMessage"), Answer, string("text", "params.item.text")?);
        }
        b"plan" => return prose(name!("plan"), Answer, string("text", "params.item.text")?),
        b"userMessage" => return prose(name!("userMessage"), Prompt, item.get("content")),
        b"reasoning" => {
            let parts = item.get("summary").either(item.get("content"));
            return prose(name!("reasoning"), Thinking, parts);
        }
        b"enteredReviewMode" => {
            return prose(name!("enteredReviewMode"), Prompt, item.get("review"));
        }
        // An agent's message follows with the same text.
        b"exitedReviewMode" => return Ok((name!("exitedReviewMode"), Bookkeeping)),
        b"hookPrompt" => return Ok((name!("hookPrompt"), Bookkeeping)),
        b"functionCallOutput" => return Ok((name!("functionCallOutput"), Bookkeeping)),
        b"contextCompaction" => {
            return Ok((
                name!("contextCompaction"),
                if is_done { out.compacted() } else { Progress },
            ));
        }
        b"subAgentActivity" if !item.get("kind").is("started") => {
            return Ok((name!("subAgentActivity"), Bookkeeping));
        }
        b"subAgentActivity" => {
            out.spawned = item.get("agentThreadId").into();
            (name!("subAgentActivity"), keyed("spawnAgent", "agentPath", item, out))
        }
        b"collabAgentToolCall" => {
            if tool.is("spawnAgent") {
                out.spawned = item.get("receiverThreadIds").into();
            }
            (name!("collabAgentToolCall"), keyed("agent", "prompt", item, out).name(tool))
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
        b"webSearch" => (name!("webSearch"), keyed("web_search", "query", item, out)),
        b"imageView" => (name!("imageView"), keyed("view_image", "path", item, out)),
        b"imageGeneration" => {
            (name!("imageGeneration"), keyed("image_generation", "revisedPrompt", item, out))
        }
        b"sleep" => (name!("sleep"), keyed("sleep", "durationMs", item, out)),
        _ => return Err(Miss::unknown_subtype("params.item.type", kind)),
    };
    if !is_done {
        return Ok((name, out.push(call.id(id))));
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
