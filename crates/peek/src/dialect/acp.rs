//! The Agent Client Protocol: JSON-RPC between an agent and an editor.
//!
//! A response does not say what it answers, so it is told by its keys. Other JSON-RPC traffic
//! has none of them, and passes.

mod terminals;
pub(super) mod tool;
mod update;

use super::prelude::*;
use terminals::Terminals;

pub(super) const DESCRIPTION: Description = Description {
    program: "",
    versions: &["0.72.0-gemini", "1.0.102-copilot"],
    names_sessions: true,
    types: Types::Like(&[UNTYPED]),
    claims,
    is_weak: None,
    buffers: |_| None,
};

/// Ids are kept as fingerprints, with 0 for none.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Memo {
    /// The stream was read from its start, where the agent introduces itself.
    is_introduced: bool,
    /// Until then the agent may be copilot, whose errors pose as answers.
    is_not_copilot: bool,
    /// The last thing that the agent said was such an error.
    has_failed: bool,
    /// It reports its state, as from version 2 on, and only that ends a turn.
    has_states: bool,
    /// The stream holds the editor's side too.
    is_two_way: bool,
    /// The id of the answer that is arriving.
    message: u64,
    /// The ids of the editor's open prompt, and of the agent's last open request.
    prompt: u64,
    request: u64,
    /// One more than the id of the last response, or 0 if that was no number.
    next_response: u64,
    terminals: Terminals,
}

/// No method's name is longer.
const METHOD_LEN: usize = 32;

/// Agents are written in many languages, and the JSON of some escapes every slash.
#[inline]
fn method<'a>(line: &Line<'a>, buffer: &'a mut [u8; METHOD_LEN]) -> &'a [u8] {
    let name = line.get("method").raw();
    if !name.contains(&b'\\') {
        return name;
    }
    let plain = name.iter().filter(|&&byte| byte != b'\\');
    let len = buffer.iter_mut().zip(plain).map(|(to, &from)| *to = from).count();
    &buffer[..len]
}

fn claims(line: &Line<'_>) -> Claim {
    if !line.get("jsonrpc").is_string() {
        return Claim::No;
    }
    let (params, result) = (line.get("params"), line.get("result"));
    // MCP has these keys too, but its versions are dates.
    let has_version = |about: Value<'_>| about.get("protocolVersion").has_type(Type::Number);
    let has_session = || params.get("sessionId").is_string();
    let is_marked = match method(line, &mut [0; METHOD_LEN]) {
        b"session/update" => params.get("update").get("sessionUpdate").is_string(),
        b"session/request_permission" => {
            params.get("toolCall").exists() || has_session() && params.get("options").exists()
        }
        b"session/prompt" => has_session() && params.get("prompt").exists(),
        b"initialize" => has_version(params),
        b"" => {
            let [capabilities, info, stop, role] =
                result.pick(["agentCapabilities", "info", "stopReason", "role"]);
            // MCP's sampling has a stop reason too, beside a role.
            let stops = ["end_turn", "max_tokens", "max_turn_requests", "refusal", "cancelled"];
            capabilities.exists()
                || info.exists() && has_version(result)
                || stops.iter().any(|known| stop.is(known)) && !role.exists()
        }
        _ => false,
    };
    Claim::of(is_marked, true)
}

pub(super) fn decode(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let [params, id] = line.pick(["params", "id"]);
    let turn = line.enter(params.get("sessionId"), out);
    let mut buffer = [0; METHOD_LEN];
    let method = method(line, &mut buffer);
    if method == b"session/update" {
        let about = need(params.get("update"), "params.update", Type::Object)?;
        return update::decode(about, turn, memo, out);
    }
    events! { method;
        "session/request_permission" => {
            memo.request = id_of(id);
            tool::ask(id, params, out)
        },
        "elicitation/create" => {
            memo.request = id_of(id);
            let [message, call] = params.pick(["message", "toolCallId"]);
            out.ask(id, call, &[Fixed("asks for input"), Because(message)])
        },
        "$/cancel_request" => out.answers(params.get("requestId")),
        "session/prompt" => {
            (memo.is_two_way, memo.prompt) = (true, id_of(id));
            out.start();
            out.text(Prompt, params.get("prompt"))
        },
        "initialize" if params.get("protocolVersion").has_type(Type::Number) => Bookkeeping,
        "fs/read_text_file" "fs/write_text_file" "terminal/create" "terminal/output"
        "terminal/wait_for_exit" "terminal/kill" "terminal/release" => {
            memo.request = id_of(id);
            Bookkeeping
        },
        "authenticate" "logout" "auth/login" "auth/logout" "auth/status" "auth/status_update"
        "quota/status" "quota/status_update" "providers/list" "providers/set" "providers/disable"
        "proxy/initialize" "proxy/successor" "mcp/message" "elicitation/complete" "terminal/cancel"
        "tool_call/cancel" "session/new" "session/load" "session/resume" "session/fork"
        "session/list" "session/close" "session/delete" "session/archive" "session/unarchive"
        "session/cancel" "session/options" "session/status" "session/set_mode" "session/set_model"
        "session/set_title" "session/set_config_option" => Bookkeeping,
        _ => if method.is_empty() { response(line, memo, out) } else { Err(Miss::FOREIGN) },
    }
}

fn response(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let [id, result, error] = line.pick(["id", "result", "error"]);
    // Of two ids that are no numbers, such as UUIDs, either may follow the other.
    let serial = id.count();
    let next = serial.map_or(0, |serial| serial.wrapping_add(1));
    let is_next = core::mem::replace(&mut memo.next_response, next) == serial.unwrap_or(0);
    if error.is_set() {
        // After a success, only the answer to the editor's next request can be the agent's.
        if line.turn() == Turn::Succeeded && !is_next {
            return Err(Miss::FOREIGN);
        }
        return Ok(("error", refusal(line, id, error, memo, out)));
    }
    let [stop, usage, session, capabilities, agent, info, models, role] = result.pick([
        "stopReason",
        "usage",
        "sessionId",
        "agentCapabilities",
        "agentInfo",
        "info",
        "models",
        "role",
    ]);
    if stop.is_string() && !role.exists() {
        out.totals = totals(usage);
        memo.prompt = 0;
        return Ok(("result/prompt", end(stop, error, memo, out)));
    }
    if session.is_string() {
        out.session = session.into();
        return Ok(("result/session", out.begin_run(models.get("currentModelId"))));
    }
    let has_version = result.get("protocolVersion").has_type(Type::Number);
    if capabilities.exists() || agent.exists() || has_version {
        memo.is_introduced = true;
        memo.is_not_copilot = !agent.either(info).get("name").is("Copilot");
        return Ok(("result/initialize", Bookkeeping));
    }
    let is_editors = memo.is_two_way && memo.request != 0 && id_of(id) == memo.request;
    if is_editors || result.pick(["outcome", "action"]).iter().any(|key| key.exists()) {
        memo.request = if is_editors { 0 } else { memo.request };
        out.answers(id);
    }
    let is_own = |(key, _): (&[u8], _)| {
        const KEYS: &str = "_meta modes models configOptions availableCommands sessions nextCursor \
            messageId outcome action title status state accounts pools providers terminalId \
            output truncated exitStatus exitCode signal";
        KEYS.split(' ').any(|own| own.as_bytes() == key)
            // A file's text, or what a person filled in. MCP's `content` is an array.
            || key == b"content" && !result.get("content").has_type(Type::Array)
    };
    let is_known = result.exists() && !result.has_type(Type::Array) && result.members().all(is_own);
    is_known.then_some(("result", Bookkeeping)).ok_or(Miss::FOREIGN)
}

/// An error in a response. It fails the turn if it may answer the prompt, or the set-up that a
/// prompt needs.
fn refusal(
    line: &Line<'_>,
    id: Value<'_>,
    error: Value<'_>,
    memo: &mut Memo,
    out: &mut Decoded,
) -> Signal {
    const NO_SUCH_METHOD: &[u8] = b"-32601";
    const NO_SUCH_FILE: &[u8] = b"-32002";
    const CANCELLED: &[u8] = b"-32800";
    let (reason, key) = (reason(error, out), id_of(id));
    let code = error.get("code").digits();
    // Each side numbers its own requests, so an id alone tells only if both sides are here.
    let answers_agent =
        key != 0 && key == memo.request && (memo.is_two_way || code == Some(CANCELLED));
    let answers_other = memo.prompt != 0 && key != memo.prompt && line.is_any_turn_open();
    if answers_agent {
        memo.request = 0;
        out.answers(id);
    }
    if answers_agent || answers_other || matches!(code, Some(NO_SUCH_METHOD | NO_SUCH_FILE)) {
        out.text(Warning, reason);
        return Signal::Error;
    }
    if memo.has_states && line.is_any_turn_open() {
        return out.fatal(reason);
    }
    memo.prompt = 0;
    out.end(false, reason, TextSpan::Empty)
}

fn reason(error: Value<'_>, out: &mut Decoded) -> TextSpan {
    let [code, message, data] = error.pick(["code", "message", "data"]);
    out.set_error_codes([code; 2]);
    out.phrase(&[Quote(message.either(code)), Because(data.get("details").either(data))])
}

fn totals(usage: Value<'_>) -> Totals {
    let counts =
        usage.pick(["inputTokens", "cachedReadTokens", "cachedWriteTokens", "outputTokens"]);
    // Agents differ on whether their input has the cache in it, and their output the thoughts.
    let [total, thoughts] = usage.pick(["totalTokens", "thoughtTokens"]).map(Value::count);
    let tokens = Tokens::with_cache_beside(counts);
    let with_thoughts =
        tokens.in_and_out().zip(thoughts).map(|(sum, more)| sum.saturating_add(more));
    let is_all_told = total.is_some() && total == with_thoughts && total != Some(tokens.all());
    Totals::of_turn(tokens.checked_against(if is_all_told { tokens.in_and_out() } else { total }))
}

/// What cut a turn short, if its stop reason says that something did.
pub(super) fn stop_note(stop: Value<'_>) -> TextSpan {
    if stop.is("end_turn") || stop.is("EndTurn") { TextSpan::Empty } else { stop.into() }
}

fn end(stop: Value<'_>, error: Value<'_>, memo: &mut Memo, out: &mut Decoded) -> Signal {
    if error.is_telling() {
        let why = if error.get("message").has_text() {
            reason(error, out)
        } else {
            TextSpan::reason(error)
        };
        return out.end(false, why, TextSpan::Empty);
    }
    let has_failed = !out.is_from_sub_agent() && core::mem::take(&mut memo.has_failed);
    out.end(!has_failed && !stop.is("error"), TextSpan::Empty, stop_note(stop))
}
