//! The session files that pi saves. They start as its stream does, and then hold whole messages.

use super::{step, whole};
use crate::dialect::prelude::*;

pub(super) fn decode(line: &Line<'_>, out: &mut Decoded) -> Verdict {
    events! { line.name;
        "message" => message(line.need("message", Type::Object)?, out)?,
        "compaction" "branch_summary" "usage" "model_change" "thinking_level_change" "custom"
        "custom_message" "context_edit" "label" "session_info"
            if line.get("timestamp").is_string() => {
            out.totals = Totals { turns: None, ..step(line.get("usage")) };
            if line.name == b"compaction" {
                out.compacted();
            }
            Bookkeeping
        },
        _ => Err(line.unknown_type()),
    }
}

/// No events tell of a tool's execution or of a turn's end here, so the messages must.
fn message(message: Value<'_>, out: &mut Decoded) -> Result<Signal, Miss> {
    let [role, content, stop, error] =
        message.pick(["role", "content", "stopReason", "errorMessage"]);
    if role.is("user") {
        out.start();
    }
    let signal = whole(message, out)?;
    if role.is("toolResult") {
        let [id, name, is_error] = message.pick(["toolCallId", "toolName", "isError"]);
        let kind = if is_error.is_true() { ToolFailure } else { ToolResult };
        return Ok(out.push(Entry::new(kind, content).id(id).name(name)));
    }
    for block in content.elements().filter(|block| block.get("type").is("toolCall")) {
        let [id, name, arguments] = block.pick(["id", "name", "arguments"]);
        gist::push(name, arguments, id, out);
    }
    Ok(match stop.raw() {
        b"" | b"toolUse" => signal,
        b"stop" => out.end(true, TextSpan::Empty, TextSpan::Empty),
        b"error" => out.end(false, TextSpan::reason(error), TextSpan::Empty),
        other => out.end(other != b"aborted", TextSpan::reason(error), stop.into()),
    })
}
