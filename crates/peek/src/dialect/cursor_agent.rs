//! cursor-agent's `stream-json`: claude's messages, with tool calls and thinking of its own.

use super::claude;
use super::prelude::*;

pub(super) const DESCRIPTION: Description = Description {
    program: "cursor-agent",
    versions: &[],
    names_sessions: true,
    types: Types::Like(&["system", "assistant", "thinking", "tool_call", "result"]),
    claims,
    is_weak: None,
    buffers: |args| args.json_format(&["--output-format"]),
};

pub(super) type Memo = claude::Memo;

fn claims(line: &Line<'_>) -> Claim {
    let is_marked = match line.name {
        b"system" => {
            !line.has_any(&["uuid", "tools", "mcp_servers", "claude_code_version"])
                && claude::is_init(line)
                && (line.has_all(&["apiKeySource", "permissionMode"])
                    || line.get("model").is("Auto"))
        }
        b"assistant" => line.get("timestamp_ms").exists(),
        b"thinking" => line.has_all(&["subtype", "session_id", "timestamp_ms"]),
        b"tool_call" => line.has_all(&["subtype", "call_id", "tool_call"]),
        b"result" => {
            !line.has_any(&["uuid", "num_turns"])
                && line.session_id.exists()
                && (line.get("request_id").exists()
                    || line.get("usage").get("inputTokens").exists())
        }
        _ => false,
    };
    Claim::of(is_marked, claude::fits(line))
}

pub(super) fn decode(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    out.session = line.session_id.into();
    let subtype = line.get("subtype");
    let attempt = Around(" ", line.get("attempt"), "");
    let unknown = || Err(Miss::unknown_subtype("subtype", subtype));
    match line.name {
        b"thinking" => events! { subtype.raw(), "thinking/";
            "delta" => out.text(ThinkingDelta, line.string("text")?),
            "completed" => out.at_edge(Edge::Block),
            _ => unknown(),
        },
        b"tool_call" => events! { subtype.raw(), "tool_call/";
            "started" "completed" => tool_call(line, subtype.is("completed"), out)?,
            _ => unknown(),
        },
        b"connection" => events! { subtype.raw(), "connection/";
            "reconnecting" => out.say(Retry, &[Fixed("reconnecting"), attempt]),
            "reconnected" => out.say(Notice, &[Fixed("reconnected")]),
            _ => unknown(),
        },
        b"retry" => events! { subtype.raw(), "retry/";
            "starting" => out.say(Retry, &[Fixed("retry"), attempt]),
            "resuming" => Bookkeeping,
            _ => unknown(),
        },
        b"interaction_query" => events! { subtype.raw(), "interaction_query/";
            "request" "response" => Bookkeeping,
            _ => unknown(),
        },
        b"result" => {
            // It may leave out `is_error`.
            let decoded = claude::result::decode(line, memo, out)?;
            out.totals.shown_tokens = out.totals.tokens.in_and_out();
            Ok(decoded)
        }
        _ => claude::decode_alike(line, memo, out),
    }
}

/// The tool is named by a key, such as `shellToolCall`, among keys for bookkeeping.
fn tool_call(line: &Line<'_>, is_done: bool, out: &mut Decoded) -> Result<Signal, Miss> {
    let (id, about) = (line.get("call_id"), line.need("tool_call", Type::Object)?);
    let named =
        about.members().find_map(|(key, tool)| Some((key.strip_suffix(b"ToolCall")?, tool)));
    let (call, tool) = match named {
        Some((name, tool)) => (gist::call(out.phrase(&[Key(name)]), tool.get("args"), out), tool),
        None => {
            let tool = need(about.get("function"), "tool_call.function", Type::Object)?;
            let [name, arguments] = tool.pick(["name", "arguments"]);
            (Entry::new(ToolCall, arguments).name(name).input("arguments", arguments), tool)
        }
    };
    out.push(call.id(id).repeats_if(is_done));
    if !is_done {
        out.edge = Edge::Block;
    }
    Ok(if is_done { result(tool.get("result"), id, out) } else { Progress })
}

/// One key of a result says how the call went: `success`, or else how it failed.
fn result(result: Value<'_>, id: Value<'_>, out: &mut Decoded) -> Signal {
    let success = result.get("success");
    let (how, about) = match success.is_set() {
        true => (&b""[..], success),
        false => {
            let says_why = |value: Value<'_>| value.has_type(Type::Object) || value.has_text();
            result.members().find(|&(_, value)| says_why(value)).unwrap_or((b"", success))
        }
    };
    let [code, is_error, content, message] =
        about.pick(["exitCode", "isError", "content", "message"]);
    let [both, stdout, stderr] = about.pick(["interleavedOutput", "stdout", "stderr"]);
    if how.is_empty() && !code.is_nonzero() && !is_error.is_true() {
        let text = both.or(stdout).or(stderr).or(content).or(message);
        return out.push(Entry::new(ToolResult, text).id(id).change(about.get("diffString")));
    }
    let [visible, error, reason, other] =
        about.pick(["modelVisibleError", "error", "reason", "errorMessage"]);
    let why = both.or(stderr).or(stdout).or(visible).or(error).or(reason).or(other).or(message);
    let why = if about.is_string() { about } else { why.either(content) };
    let note = if code.is_nonzero() { out.exit_note(code) } else { out.phrase(&[Key(how)]) };
    out.push(Entry::failure(why).id(id).note(note))
}
