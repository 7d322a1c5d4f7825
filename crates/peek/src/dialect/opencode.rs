//! opencode's `run --format json`. Version 2 keeps the events, and moves some of their keys.

use super::prelude::*;

pub(super) const DESCRIPTION: Description = Description {
    program: "opencode",
    versions: &["1.19.5", "2.2.5"],
    names_sessions: true,
    types: Types::Any,
    claims: |line| Claim::of(line.get("sessionID").is_string(), false),
    is_weak: None,
    buffers: |_| None,
};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Memo {
    /// The session whose step has called a tool. Its model gets another step, whatever reason
    /// it gave for stopping.
    called_tools: Option<u64>,
    /// The session of version 2's last error, and its time.
    error: (u64, u64),
}

pub(super) fn decode(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let session = line.get("sessionID");
    let part = || line.need("part", Type::Object);
    let text = || need(part()?.get("text"), "part.text", Type::String);
    // Before it exits, version 2 prints what it had missed, with the time at which that happened.
    let time = || line.get("timestamp").count().unwrap_or(u64::MAX);
    out.is_background = memo.error.1 > 0 && time() < memo.error.1 && memo.error.0 == id_of(session);
    let decoded = events! { line.name;
        "step_start" => part().map(|_| out.start())?,
        "text" => out.text(Answer, text()?),
        "reasoning" => out.text(Thinking, text()?),
        "tool_use" => tool_use(part()?, session, memo, out)?,
        "step_finish" => step_finish(part()?, session, memo, out)?,
        "error" => error(line.get("error"), out)?,
        _ => Err(line.unknown_type()),
    }?;
    out.session = need(session, "sessionID", Type::String)?.into();
    if out.if_last == IfLast::Fails && line.get("timestamp").exists() {
        memo.error = (id_of(session), time());
    }
    Ok(decoded)
}

/// A call is told only once it has finished, together with its result.
fn tool_use(
    part: Value<'_>,
    session: Value<'_>,
    memo: &mut Memo,
    out: &mut Decoded,
) -> Result<Signal, Miss> {
    let [tool, id, state, provider] = part.pick(["tool", "callID", "state", "metadata"]);
    let id = if id.exists() { id } else { part.get("id") };
    need(tool, "part.tool", Type::String)?;
    let [status, input, output, error, metadata] = need(state, "part.state", Type::Object)?
        .pick(["status", "input", "output", "error", "metadata"]);
    if !status.is("completed") && !status.is("error") {
        return Err(Miss::unknown_subtype("part.state.status", status));
    }
    // Version 2 wraps the tool's own metadata in its own.
    let [mut exit, inner, result] = metadata.pick(["exit", "metadata", "providerResult"]);
    let mut has_timed_out = false;
    if inner.is_set() {
        let [code, status, timeout] = inner.pick(["exit", "status", "timeout"]);
        (exit, has_timed_out) = (code, status.is("timeout") || timeout.is_true());
    }
    // A tool that the provider runs itself needs no further step.
    if !provider.get("providerExecuted").is_true() && !result.get("executed").is_true() {
        memo.called_tools = Some(id_of(session));
    }
    gist::push(tool, input, id, out);
    // A command that exits badly or times out (`exit` is then null) is `completed`, and
    // so is a call to no known tool.
    let exited_badly = has_timed_out || exit.exists() && !exit.is_zero();
    let result = match status.is("error") || tool.is("invalid") || exited_badly {
        true => Entry::failure(error.either(output)).note(out.exit_note(exit)),
        false => Entry::new(ToolResult, output),
    };
    Ok(out.push(result.id(id).name(tool)))
}

fn step_finish(
    part: Value<'_>,
    session: Value<'_>,
    memo: &mut Memo,
    out: &mut Decoded,
) -> Result<Signal, Miss> {
    let [reason, tokens, cost] = part.pick(["reason", "tokens", "cost"]);
    let [total, input, output, cache] = tokens.pick(["total", "input", "output", "cache"]);
    let [read, wrote] = cache.pick(["read", "write"]);
    let step = Totals::of_step(Tokens::with_cache_beside([input, read, wrote, output]));
    let shown_tokens = total.count().or(step.shown_tokens.map(|_| step.tokens.all()));
    out.totals = Totals { shown_tokens, dollars: cost.number(), ..step };
    let called_tools = memo.called_tools.take().is_some_and(|called| called == id_of(session));
    let note = match need(reason, "part.reason", Type::String)?.raw() {
        b"tool-calls" | b"unknown" => return Ok(Bookkeeping),
        b"stop" if called_tools || out.is_background => return Ok(Bookkeeping),
        b"stop" => TextSpan::Empty,
        _ => reason.into(),
    };
    Ok(out.end(reason.is("stop"), TextSpan::Empty, note))
}

fn error(error: Value<'_>, out: &mut Decoded) -> Result<Signal, Miss> {
    let [name, kind, data] = need(error, "error", Type::Object)?.pick(["name", "type", "data"]);
    let status = data.get("statusCode").either(error.get("status"));
    // Version 2 has a type and no name, and may try the step again.
    out.if_last = if name.exists() { IfLast::GivesUp } else { IfLast::Fails };
    let name =
        need(if kind.is_string() { name.or(kind) } else { name }, "error.name", Type::String)?;
    out.set_error_codes([name, status]);
    let mut why = data.get("message").either(error.get("message")).either(data);
    if !why.is_telling() && error.members().any(|(key, v)| key != b"name" && v.is_telling()) {
        why = error;
    }
    let note = out.phrase(&[Quote(name), Around(" (HTTP ", status, ")")]);
    Ok(out.push(Entry::new(Error, TextSpan::reason(why)).note(note)))
}
