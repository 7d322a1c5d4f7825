//! droid's `stream-json`. It starts as claude's does, and then goes its own way.

use super::{Claim, Description, Line, Types, claude, gist};
use crate::ItemKind::{Answer, Error, Prompt, Thinking, ToolFailure, ToolResult};
use crate::Signal::{self, Bookkeeping, Progress};
use crate::fingerprint::id_of;
use crate::json::Type;
use crate::model::{Decoded, Entry, Miss, TextSpan, Tokens, Totals, Verdict, need};

pub(super) const DESCRIPTION: Description = Description {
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
    buffers: |args| args.json_format(&["--output-format", "-o"]),
};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Memo {
    claude: claude::Memo,
    /// The fingerprint of the last thought.
    thought: u64,
}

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
        // These prove the dialect of a stream that was joined after its first line.
        b"message" | b"reasoning" | b"error" if line.session_id.is_string() => {
            let is_text = || line.has_all(&["role", "id", "text"]) && line.key_count() == 6;
            let is_own = line.get("source").is("agent_loop") || is_text();
            return Claim::of(is_own && line.get("timestamp").has_type(Type::Number), true);
        }
        _ => false,
    };
    Claim::of(is_marked && line.session_id.is_string(), false)
}

pub(super) fn decode(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let string = |key| need(line.get(key), key, Type::String);
    out.session = string("session_id")?.into();
    Ok(match line.name {
        b"system" | b"result" => return claude::decode_alike(line, &mut memo.claude, out),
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
            if core::mem::replace(&mut memo.thought, id_of(text)) != memo.thought {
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
                true => {
                    (Entry::new(ToolFailure, TextSpan::reason(error.either(value))), Signal::Error)
                }
                false => (Entry::new(ToolResult, value), Progress),
            };
            out.push(entry.id(string("id")?).name(line.get("toolId")));
            ("tool_result", signal)
        }
        // The CLI's own error is its last line.
        b"error" if line.get("source").is("cli") => {
            ("error", out.end(false, string("message")?.into(), TextSpan::Empty))
        }
        b"error" => {
            out.push(Entry::new(Error, string("message")?));
            out.may_be_fatal();
            ("error", Signal::Error)
        }
        b"completion" => {
            let [turns, millis] = line.root.pick(["numTurns", "durationMs"]).map(|n| n.count());
            out.totals =
                Totals { turns, millis, ..Totals::of_turn(Tokens::of_usage(line.get("usage"))) };
            out.push(Entry::new(Answer, string("finalText")?).repeats());
            (
                "completion",
                out.end(!line.says_error(), TextSpan::reason(line.get("error")), TextSpan::Empty),
            )
        }
        _ => return Err(Miss::unknown_type(line.kind)),
    })
}
