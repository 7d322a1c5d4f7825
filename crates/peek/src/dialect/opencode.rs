//! opencode's `run --format json`.

use super::{Claim, Description, Line, Types, gist};
use crate::ItemKind::{Answer, Error, Start, Thinking, ToolFailure, ToolResult};
use crate::Signal::{self, Bookkeeping, Progress};
use crate::json::{Type, Value};
use crate::model::Word::{Around, Quote};
use crate::model::{Decoded, Entry, Miss, Span, Totals, Verdict, need};

pub(super) const DESCRIPTION: Description = Description {
    name: "opencode",
    program: "opencode",
    versions: &["1.19.5"],
    names_sessions: true,
    types: Types::Any,
    claims: |line| Claim::of(line.get("sessionID").is_string(), false),
    is_weak: None,
    decode,
    buffers: |_| None,
};

/// The memo's flag: the step called a tool, in the session that the memo names. The model
/// then gets another step, whatever reason it gave.
const CALLED_TOOLS: u8 = 1;

fn decode(line: &Line<'_>, out: &mut Decoded) -> Verdict {
    let session = line.get("sessionID");
    let part = || need(line.get("part"), "part", Type::Object);
    let text = || need(part()?.get("text"), "part.text", Type::String);
    let (entry, decoded) = match line.name {
        b"step_start" => {
            part()?;
            (Some(Entry::new(Start, Span::Empty)), ("step_start", Bookkeeping))
        }
        b"text" => (Some(Entry::new(Answer, text()?)), ("text", Progress)),
        b"reasoning" => (Some(Entry::new(Thinking, text()?)), ("reasoning", Progress)),
        b"tool_use" => (None, ("tool_use", tool_use(part()?, session, out)?)),
        b"step_finish" => (None, ("step_finish", step_finish(part()?, session, out)?)),
        b"error" => (Some(error(line.get("error"), out)?), ("error", Signal::Error)),
        _ => return Err(Miss::unknown_type(line.kind)),
    };
    out.session = need(session, "sessionID", Type::String)?.into();
    out.entries.extend(entry);
    Ok(decoded)
}

/// A call is told only once it has finished, together with its result.
fn tool_use(part: Value<'_>, session: Value<'_>, out: &mut Decoded) -> Result<Signal, Miss> {
    let [tool, id, state, provider] = part.pick(["tool", "callID", "state", "metadata"]);
    need(tool, "part.tool", Type::String)?;
    let [status, input, output, error, metadata] = need(state, "part.state", Type::Object)?
        .pick(["status", "input", "output", "error", "metadata"]);
    if !status.is("completed") && !status.is("error") {
        return Err(Miss::unknown_subtype("part.state.status", status));
    }
    // A tool that the provider runs itself needs no further step.
    if !provider.get("providerExecuted").is_true() {
        out.memo.is_again(session);
        out.memo.set(CALLED_TOOLS, true);
    }
    let call = gist::call(tool.into(), input, out);
    out.push(call.id(id));
    // A command that exits badly or times out (`exit` is then null) is `completed`, and
    // so is a call to no known tool.
    let exit = metadata.get("exit");
    if status.is("error") || tool.is("invalid") || exit.exists() && !exit.is_zero() {
        let why = Span::reason(error.either(output));
        let note = out.phrase(&[Around("exit ", exit, "")]);
        out.push(Entry::new(ToolFailure, why).id(id).name(tool).note(note));
        return Ok(Signal::Error);
    }
    out.push(Entry::new(ToolResult, output).id(id).name(tool));
    Ok(Progress)
}

fn step_finish(part: Value<'_>, session: Value<'_>, out: &mut Decoded) -> Result<Signal, Miss> {
    let [reason, tokens, cost] = part.pick(["reason", "tokens", "cost"]);
    let [total, input, output] = tokens.pick(["total", "input", "output"]);
    let step = Totals::of_tokens([input, output]).of_one_step();
    let tokens = total.count().or(step.tokens);
    out.totals = Totals { tokens, dollars: cost.number(), ..step };
    let called_tools = out.memo.has(CALLED_TOOLS) && out.memo.is_again(session);
    out.memo.set(CALLED_TOOLS, false);
    let note = match need(reason, "part.reason", Type::String)?.raw() {
        b"tool-calls" | b"unknown" => return Ok(Bookkeeping),
        b"stop" if called_tools => return Ok(Bookkeeping),
        b"stop" => Span::Empty,
        _ => reason.into(),
    };
    Ok(out.end(reason.is("stop"), Span::Empty, note))
}

fn error(error: Value<'_>, out: &mut Decoded) -> Result<Entry, Miss> {
    let [name, data] = need(error, "error", Type::Object)?.pick(["name", "data"]);
    let [message, status] = data.pick(["message", "statusCode"]);
    out.gives_up = true;
    let mut why = message.either(error.get("message")).either(data);
    if !why.is_telling() && error.members().any(|(key, v)| key != b"name" && v.is_telling()) {
        why = error;
    }
    let name = Quote(need(name, "error.name", Type::String)?);
    let note = out.phrase(&[name, Around(" (HTTP ", status, ")")]);
    Ok(Entry::new(Error, Span::reason(why)).note(note))
}
