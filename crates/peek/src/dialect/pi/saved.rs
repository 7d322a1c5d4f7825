//! The session files that pi saves. They start as its stream does, and then hold whole messages.

use super::{step, whole};
use crate::ItemKind::{Notice, Start, ToolFailure, ToolResult};
use crate::Signal::{self, Bookkeeping, Progress};
use crate::dialect::{Line, gist, one_of};
use crate::json::{Type, Value};
use crate::model::Word::Fixed;
use crate::model::{Decoded, Entry, Miss, TextSpan, Totals, Verdict, need};

pub(super) fn decode(line: &Line<'_>, out: &mut Decoded) -> Verdict {
    if line.name == b"message" {
        return Ok(("message", message(need(line.get("message"), "message", Type::Object)?, out)?));
    }
    let name = one_of! { line.name;
        "compaction" "branch_summary" "usage" "model_change" "thinking_level_change" "custom"
        "custom_message" "context_edit" "label" "session_info"
    };
    let name = name.filter(|_| line.get("timestamp").is_string());
    let name = name.ok_or_else(|| Miss::unknown_type(line.kind))?;
    out.totals = Totals { turns: None, ..step(line.get("usage")) };
    if name == "compaction" {
        out.say(Notice, &[Fixed("conversation compacted")]);
    }
    Ok((name, Bookkeeping))
}

/// No events tell of a tool's execution or of a turn's end here, so the messages must.
fn message(message: Value<'_>, out: &mut Decoded) -> Result<Signal, Miss> {
    let [role, content, stop, error] =
        message.pick(["role", "content", "stopReason", "errorMessage"]);
    if role.is("user") {
        out.push(Entry::new(Start, TextSpan::Empty));
    }
    let signal = whole(message, out)?;
    if role.is("toolResult") {
        let [id, name, is_error] = message.pick(["toolCallId", "toolName", "isError"]);
        let kind = if is_error.is_true() { ToolFailure } else { ToolResult };
        out.push(Entry::new(kind, content).id(id).name(name));
        return Ok(if is_error.is_true() { Signal::Error } else { Progress });
    }
    for block in content.elements().filter(|block| block.get("type").is("toolCall")) {
        let [id, name, arguments] = block.pick(["id", "name", "arguments"]);
        let call = gist::call(name.into(), arguments, out);
        out.push(call.id(id));
    }
    Ok(match stop.raw() {
        b"" | b"toolUse" => signal,
        b"stop" => out.end(true, TextSpan::Empty, TextSpan::Empty),
        b"error" => out.end(false, TextSpan::reason(error), TextSpan::Empty),
        other => out.end(other != b"aborted", TextSpan::reason(error), stop.into()),
    })
}
