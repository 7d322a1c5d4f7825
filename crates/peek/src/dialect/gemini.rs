//! gemini's `stream-json`.

use super::{Claim, Description, Line, Types, gist};
use crate::ItemKind::{Answer, AnswerDelta, Error, Prompt, ToolFailure, ToolResult, Warning};
use crate::Signal::{self, Bookkeeping, Progress};
use crate::json::{Root, Type, Value};
use crate::model::{Decoded, Entry, Miss, TextSpan, Tokens, Totals, Verdict, need};

pub(super) const DESCRIPTION: Description = Description {
    program: "gemini",
    versions: &["0.72.0"],
    names_sessions: false,
    types: Types::Like(&["init", "message", "tool_", "error", "result"]),
    claims,
    is_weak: Some(is_weak),
    buffers: |args| args.json_format(&["--output-format", "-o"]),
};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Memo {
    /// Nothing was gained since an error. gemini calls a run that it then breaks off a success.
    is_after_error: bool,
}

fn claims(line: &Line<'_>) -> Claim {
    let is_marked = matches!(
        line.name,
        b"init" | b"message" | b"tool_use" | b"tool_result" | b"error" | b"result"
    ) && line.get("timestamp").is_string()
        && !line.get("uuid").exists()
        && !line.get("subtype").exists();
    Claim::of(is_marked, false)
}

/// Whether a log or a chat export could hold the same line.
fn is_weak(line: &Line<'_>, _: &str) -> bool {
    // A run that fails to start prints nothing but such a result.
    let is_lone_failure = || {
        line.get("error").pick(["type", "message"]).iter().all(|value| value.has_text())
            && line.key_count() == 4
    };
    match line.name {
        b"message" => !line.get("delta").is_true(),
        b"result" => !line.get("stats").get("tool_calls").exists() && !is_lone_failure(),
        name => name == b"error",
    }
}

pub(super) fn decode(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let root = line.root;
    let decoded = match line.name {
        b"message" => message(root, out)?,
        b"init" => {
            out.session = need(line.session_id, "session_id", Type::String)?.into();
            let model = need(root.get("model"), "model", Type::String)?;
            out.begin_run(model);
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
                    Entry::new(ToolFailure, TextSpan::reason(line.get("error").either(output))),
                    Signal::Error,
                ),
            };
            out.push(entry.id(need(id, "tool_id", Type::String)?));
            ("tool_result", signal)
        }
        b"error" => {
            let severity = need(root.get("severity"), "severity", Type::String)?;
            let kind = if severity.is("warning") { Warning } else { Error };
            out.push(Entry::new(kind, line.error_message(4)?));
            if kind == Error {
                out.may_be_fatal();
            }
            ("error", Signal::Error)
        }
        b"result" => {
            let [status, stats] = root.pick(["status", "stats"]);
            let success = !line.says_error() && succeeded(status)?;
            let [millis, total, input, cached, output] = stats.pick([
                "duration_ms",
                "total_tokens",
                "input_tokens",
                "cached",
                "output_tokens",
            ]);
            let totals = Totals::of_turn(Tokens::with_cache_inside([input, cached, output]));
            out.totals = Totals { millis: millis.count(), shown_tokens: total.count(), ..totals };
            out.is_cut_short = memo.is_after_error;
            out.set_error_codes(line.get("error").pick(["type", "code"]));
            ("result", out.end(success, TextSpan::reason(line.get("error")), TextSpan::Empty))
        }
        _ => return Err(Miss::unknown_type(line.kind)),
    };
    need(line.get("timestamp"), "timestamp", Type::String)?;
    if line.name != b"tool_result" {
        memo.is_after_error = line.name == b"error";
    }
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
        b"error" | b"failed" | b"cancelled" => Ok(false),
        _ => Err(Miss::unknown_subtype("status", status)),
    }
}
