//! cursor-agent's `stream-json`: claude's messages, with tool calls and thinking of its own.

use super::{Claim, Description, Line, Types, claude, gist};
use crate::ItemKind::{Notice, Retry, ThinkingDelta, ToolCall, ToolFailure, ToolResult};
use crate::Signal::{self, Bookkeeping, Progress};
use crate::json::{Type, Value};
use crate::model::Word::{Around, Fixed, Key};
use crate::model::{Decoded, Edge, Entry, Miss, TextSpan, Verdict, need};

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
    Ok(match (line.name, subtype.raw()) {
        (b"thinking", b"delta") => {
            out.push(Entry::new(ThinkingDelta, need(line.get("text"), "text", Type::String)?));
            ("thinking/delta", Progress)
        }
        (b"thinking", b"completed") => {
            out.edge = Edge::Block;
            ("thinking/completed", Bookkeeping)
        }
        (b"tool_call", b"started") => ("tool_call/started", tool_call(line, false, out)?),
        (b"tool_call", b"completed") => ("tool_call/completed", tool_call(line, true, out)?),
        (b"connection", b"reconnecting") => {
            out.say(Retry, &[Fixed("reconnecting"), attempt]);
            ("connection/reconnecting", Signal::Error)
        }
        (b"connection", b"reconnected") => {
            out.say(Notice, &[Fixed("reconnected")]);
            ("connection/reconnected", Bookkeeping)
        }
        (b"retry", b"starting") => {
            out.say(Retry, &[Fixed("retry"), attempt]);
            ("retry/starting", Signal::Error)
        }
        (b"result", _) => {
            // It may leave out `is_error`.
            let decoded = claude::result::decode(line, memo, out)?;
            out.totals.shown_tokens = out.totals.tokens.in_and_out();
            decoded
        }
        (b"retry", b"resuming") => ("retry/resuming", Bookkeeping),
        (b"interaction_query", b"request") => ("interaction_query/request", Bookkeeping),
        (b"interaction_query", b"response") => ("interaction_query/response", Bookkeeping),
        (b"thinking" | b"tool_call" | b"connection" | b"retry" | b"interaction_query", _) => {
            return Err(Miss::unknown_subtype("subtype", subtype));
        }
        _ => return claude::decode_alike(line, memo, out),
    })
}

/// The tool is named by a key, such as `shellToolCall`, among keys for bookkeeping.
fn tool_call(line: &Line<'_>, is_done: bool, out: &mut Decoded) -> Result<Signal, Miss> {
    let (id, about) =
        (line.get("call_id"), need(line.get("tool_call"), "tool_call", Type::Object)?);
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
    out.push(if is_done { call.id(id).repeats() } else { call.id(id) });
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
    let [code, is_error, both, stdout, stderr, content, message, diff] = about.pick([
        "exitCode",
        "isError",
        "interleavedOutput",
        "stdout",
        "stderr",
        "content",
        "message",
        "diffString",
    ]);
    if how.is_empty() && !code.is_nonzero() && !is_error.is_true() {
        let text = both.or(stdout).or(stderr).or(content).or(message);
        out.push(Entry::new(ToolResult, text).id(id).change(diff));
        return Progress;
    }
    let [visible, error, reason, other] =
        about.pick(["modelVisibleError", "error", "reason", "errorMessage"]);
    let why = both.or(stderr).or(stdout).or(visible).or(error).or(reason).or(other).or(message);
    let why = if about.is_string() { about } else { why.either(content) };
    let note = out.phrase(&[if code.is_nonzero() { Around("exit ", code, "") } else { Key(how) }]);
    out.push(Entry::new(ToolFailure, TextSpan::reason(why)).id(id).note(note));
    Signal::Error
}
