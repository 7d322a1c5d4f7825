//! droid's `stream-json`. It starts as claude's does, and then goes its own way.

use super::{Claim, Description, Line, Types, claude, gist};
use crate::ItemKind::{Answer, Error, Prompt, Thinking, ToolFailure, ToolResult};
use crate::Signal::{self, Bookkeeping, Progress};
use crate::json::Type;
use crate::model::{Decoded, Entry, Miss, Span, Totals, Verdict, need};

pub(super) const DESCRIPTION: Description = Description {
    name: "droid",
    program: "droid",
    versions: &["0.225.2"],
    names_sessions: true,
    types: Types::Like(&[
        "system",
        "message",
        "reasoning",
        "tool_",
        "completion",
        "result",
        "error",
    ]),
    claims,
    is_weak: None,
    decode,
    buffers: |args| args.json_format(&["--output-format", "-o"]),
};

fn claims(line: &Line<'_>) -> Claim {
    let is_marked = match line.name {
        b"system" => {
            let has_its_shell = || line.get("tools").elements().any(|tool| tool.is("Execute"));
            !line.has_any(&["uuid", "mcp_servers"])
                && claude::is_init(line)
                && (line.get("reasoning_effort").exists() || has_its_shell())
        }
        b"tool_call" | b"tool_result" => line.has_all(&["toolId", "messageId"]),
        b"completion" => line.has_all(&["finalText", "numTurns"]),
        // This is all that `--output-format json` prints.
        b"result" => {
            !line.get("uuid").exists() && line.get("usage").get("factory_credits").exists()
        }
        // On a terminal, a title hides the first line. These must then prove the dialect.
        b"message" | b"reasoning" | b"error" if line.session_id.is_string() => {
            let is_text = || line.has_all(&["role", "id", "text"]) && line.key_count() == 6;
            let is_own = line.get("source").is("agent_loop") || is_text();
            return Claim::of(is_own && line.get("timestamp").has_type(Type::Number), true);
        }
        _ => false,
    };
    Claim::of(is_marked && line.session_id.is_string(), false)
}

fn decode(line: &Line<'_>, out: &mut Decoded) -> Verdict {
    let string = |key| need(line.get(key), key, Type::String);
    out.session = string("session_id")?.into();
    Ok(match line.name {
        b"system" | b"result" => return claude::decode_alike(line, out),
        b"message" => {
            let (kind, decoded) = match line.get("role").raw() {
                b"user" => (Prompt, ("message/user", Bookkeeping)),
                b"assistant" => (Answer, ("message/assistant", Progress)),
                _ => return Err(Miss::unknown_subtype("role", line.get("role"))),
            };
            out.push(Entry::new(kind, string("text")?));
            decoded
        }
        b"reasoning" => {
            let text = string("text")?;
            // Each comes twice.
            if !out.memo.is_again(text) {
                out.push(Entry::new(Thinking, text));
            }
            ("reasoning", Progress)
        }
        b"tool_call" => {
            let call = gist::call(string("toolName")?.into(), line.get("parameters"), out);
            out.push(call.id(string("id")?));
            ("tool_call", Progress)
        }
        b"tool_result" => {
            let [is_error, value, error] = line.root.pick(["isError", "value", "error"]);
            let (entry, signal) = match is_error.is_true() || error.is_telling() {
                true => (Entry::new(ToolFailure, Span::reason(error.either(value))), Signal::Error),
                false => (Entry::new(ToolResult, value), Progress),
            };
            out.push(entry.id(string("id")?).name(line.get("toolId")));
            ("tool_result", signal)
        }
        // The CLI's own error is its last line.
        b"error" if line.get("source").is("cli") => {
            ("error", out.end(false, string("message")?.into(), Span::Empty))
        }
        b"error" => {
            out.push(Entry::new(Error, string("message")?));
            out.may_be_last = true;
            ("error", Signal::Error)
        }
        b"completion" => {
            let [turns, millis] = line.root.pick(["numTurns", "durationMs"]).map(|n| n.count());
            out.totals = Totals { turns, millis, ..Totals::of_usage(line.get("usage")) };
            out.push(Entry::new(Answer, string("finalText")?).repeats());
            ("completion", out.end(true, Span::Empty, Span::Empty))
        }
        _ => return Err(Miss::unknown_type(line.kind)),
    })
}
