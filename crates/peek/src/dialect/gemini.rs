//! gemini's `stream-json`.

use super::{Line, gist};
use crate::ItemKind::{
    Answer, AnswerDelta, End, Error, Prompt, Start, ToolFailure, ToolResult, Warning,
};
use crate::Signal::{self, Bookkeeping, Progress};
use crate::json::{Root, Type, Value};
use crate::model::{Decoded, Entry, Miss, Span, Verdict, need};

pub(super) const VERSIONS: &[&str] = &["0.72.0"];

#[inline]
pub(super) fn claims(line: &Line<'_>) -> bool {
    matches!(line.name, b"init" | b"message" | b"tool_use" | b"tool_result" | b"error" | b"result")
        && line.get("timestamp").is_string()
        && !line.get("uuid").exists()
        && !line.get("subtype").exists()
}

/// Whether a log or a chat export could hold the same line.
pub(super) fn is_weak(line: &Line<'_>) -> bool {
    line.kind.is("error")
        || line.kind.is("message") && !line.get("delta").is_true()
        || line.kind.is("result") && !line.get("stats").get("tool_calls").exists()
}

pub(super) fn decode(line: &Line<'_>, out: &mut Decoded) -> Verdict {
    let root = line.root;
    let decoded = match line.name {
        b"message" => message(root, out)?,
        b"init" => {
            out.session = need(line.session_id, "session_id", Type::String)?.into();
            let model = need(root.get("model"), "model", Type::String)?;
            out.push(Entry::new(Start, Span::Empty).name(model));
            ("init", Bookkeeping)
        }
        b"tool_use" => {
            let [name, id, parameters] = root.pick(["tool_name", "tool_id", "parameters"]);
            let call = gist::call(need(name, "tool_name", Type::String)?.into(), parameters, out);
            out.push(call.id(need(id, "tool_id", Type::String)?));
            ("tool_use", Progress)
        }
        b"tool_result" => {
            let [id, status, output] = root.pick(["tool_id", "status", "output"]);
            let (entry, signal) = match succeeded(status)? {
                true => (Entry::new(ToolResult, output), Progress),
                false => (
                    Entry::new(ToolFailure, Span::reason(line.get("error").either(output))),
                    Signal::Error,
                ),
            };
            out.push(entry.id(need(id, "tool_id", Type::String)?));
            ("tool_result", signal)
        }
        b"error" => {
            let severity = need(root.get("severity"), "severity", Type::String)?;
            let kind = if severity.is("warning") { Warning } else { Error };
            out.push(Entry::new(kind, need(line.get("message"), "message", Type::String)?));
            ("error", Signal::Error)
        }
        b"result" => {
            let [status, stats] = root.pick(["status", "stats"]);
            out.success = Some(succeeded(status)? && !line.get("error").is_set());
            [out.totals.millis, out.totals.tokens] =
                stats.pick(["duration_ms", "total_tokens"]).map(Value::count);
            out.push(Entry::new(End, Span::reason(line.get("error"))));
            ("result", Signal::End)
        }
        _ => return Err(Miss::unknown_type(line.kind)),
    };
    need(line.get("timestamp"), "timestamp", Type::String)?;
    Ok(decoded)
}

fn message(root: Root<'_>, out: &mut Decoded) -> Verdict {
    let [role, content, delta] = root.pick(["role", "content", "delta"]);
    let (kind, decoded) = match role.raw() {
        b"user" => (Prompt, ("message/user", Bookkeeping)),
        b"assistant" if delta.is_true() => (AnswerDelta, ("message/assistant", Progress)),
        b"assistant" => (Answer, ("message/assistant", Progress)),
        _ => return Err(Miss::unknown_subtype("role", role)),
    };
    out.push(Entry::new(kind, need(content, "content", Type::String)?));
    Ok(decoded)
}

fn succeeded(status: Value<'_>) -> Result<bool, Miss> {
    match status.raw() {
        b"success" => Ok(true),
        b"error" => Ok(false),
        _ => Err(Miss::unknown_subtype("status", status)),
    }
}
