//! droid's `stream-json`. It starts as claude's does, and then goes its own way.

use super::claude;
use super::prelude::*;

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
    out.session = line.string("session_id")?.into();
    match line.name {
        b"system" | b"result" => claude::decode_alike(line, &mut memo.claude, out),
        b"message" => events! { line.get("role").raw(), "message/";
            "user" => out.text(Prompt, line.string("text")?),
            "assistant" => out.text(Answer, line.string("text")?),
            _ => Err(Miss::unknown_subtype("role", line.get("role"))),
        },
        name => events! { name;
            "reasoning" => {
                let text = line.string("text")?;
                // Each comes twice.
                let is_new = core::mem::replace(&mut memo.thought, id_of(text)) != memo.thought;
                if is_new { out.text(Thinking, text) } else { Progress }
            },
            "tool_call" => {
                let (name, id) = (line.string("toolName")?, line.string("id")?);
                gist::push(name, line.get("parameters"), id, out)
            },
            "tool_result" => {
                let [is_error, value, error] = line.pick(["isError", "value", "error"]);
                let entry = match is_error.is_true() || error.is_telling() {
                    true => Entry::failure(error.either(value)),
                    false => Entry::new(ToolResult, value),
                };
                out.push(entry.id(line.string("id")?).name(line.get("toolId")))
            },
            // The CLI's own error is its last line.
            "error" if line.get("source").is("cli") => {
                out.end(false, line.string("message")?.into(), TextSpan::Empty)
            },
            "error" => out.fatal(line.string("message")?),
            "completion" => {
                let [turns, millis] = line.pick(["numTurns", "durationMs"]).map(Value::count);
                let tokens = Tokens::of_usage(line.get("usage"));
                out.totals = Totals { turns, millis, ..Totals::of_turn(tokens) };
                out.push(Entry::new(Answer, line.string("finalText")?).repeats());
                out.end(!line.says_error(), TextSpan::reason(line.get("error")), TextSpan::Empty)
            },
            _ => Err(line.unknown_type()),
        },
    }
}
