//! The Agent Client Protocol: JSON-RPC between an agent and an editor.
//!
//! A response does not say what it answers, so it is told by its keys. Other JSON-RPC traffic
//! has none of them, and passes.

pub(super) mod tool;

use super::{Claim, Description, Line, Types, gist, one_of};
use crate::Cause;
use crate::ItemKind::{
    self, Answer, AnswerDelta, Error, Notice, Prompt, Retry, Start, Thinking, ThinkingDelta,
    Unknown, Warning,
};
use crate::Signal::{self, Bookkeeping, Progress};
use crate::json::{Type, Value};
use crate::model::Word::{Around, Because, Fixed, Quote};
use crate::model::{Decoded, Edge, Entry, Miss, Span, Totals, Verdict, need};
use crate::turn::Turn;

pub(super) const DESCRIPTION: Description = Description {
    name: "acp",
    program: "",
    versions: &["0.72.0-gemini", "1.0.102-copilot"],
    names_sessions: true,
    types: Types::Absent,
    claims,
    is_weak: None,
    decode,
    buffers: |_| None,
};

// The memo's flags.
/// The agent has introduced itself. Until then it may be copilot, whose errors pose as answers.
const IS_NOT_COPILOT: u8 = 1;
/// The last thing that the agent said was an error.
const HAS_FAILED: u8 = 2;

fn claims(line: &Line<'_>) -> Claim {
    if !line.get("jsonrpc").is_string() {
        return Claim::No;
    }
    let (params, result) = (line.get("params"), line.get("result"));
    let is_marked = match line.get("method").raw() {
        b"session/update" => params.get("update").get("sessionUpdate").is_string(),
        b"session/request_permission" => params.get("toolCall").exists(),
        b"session/prompt" => params.pick(["sessionId", "prompt"]).iter().all(|key| key.exists()),
        b"" => {
            let [capabilities, stop, role] =
                result.pick(["agentCapabilities", "stopReason", "role"]);
            // MCP's sampling has a stop reason too, beside a role.
            let is_end = one_of!(stop.raw(); "end_turn" "max_tokens" "max_turn_requests" "refusal" "cancelled");
            capabilities.exists() || is_end.is_some() && !role.exists()
        }
        _ => false,
    };
    Claim::of(is_marked, true)
}

fn decode(line: &Line<'_>, out: &mut Decoded) -> Verdict {
    let (method, params) = (line.get("method"), line.get("params"));
    out.session = params.get("sessionId").into();
    Ok(match method.raw() {
        b"session/update" => {
            return update(need(params.get("update"), "params.update", Type::Object)?, out);
        }
        b"" => return response(line, out),
        b"session/request_permission" => {
            tool::ask(params.get("toolCall"), out);
            ("session/request_permission", Bookkeeping)
        }
        b"session/prompt" => {
            out.push(Entry::new(Start, Span::Empty));
            out.push(Entry::new(Prompt, params.get("prompt")));
            ("session/prompt", Bookkeeping)
        }
        b"initialize" if params.get("protocolVersion").has_type(Type::Number) => {
            ("initialize", Bookkeeping)
        }
        name => {
            let name = one_of! { name;
                "authenticate" "session/new" "session/load" "session/resume" "session/fork"
                "session/list" "session/close" "session/cancel" "session/set_mode"
                "session/set_model" "session/set_config_option" "fs/read_text_file"
                "fs/write_text_file" "terminal/create" "terminal/output" "terminal/wait_for_exit"
                "terminal/kill" "terminal/release"
            };
            (name.ok_or(Miss::new(Cause::Foreign))?, Bookkeeping)
        }
    })
}

fn response(line: &Line<'_>, out: &mut Decoded) -> Verdict {
    const NO_SUCH_METHOD: &[u8] = b"-32601";
    const NO_SUCH_FILE: &[u8] = b"-32002";
    let (result, error) = (line.get("result"), line.get("error"));
    let is_next = out.memo.is_next(line.get("id"));
    if error.is_set() {
        // After a success, only the answer to the editor's next request can be the agent's.
        if out.turn == Turn::Succeeded && !is_next {
            return Err(Miss::new(Cause::Foreign));
        }
        let [code, data] = error.pick(["code", "data"]);
        let why = Because(data.get("details").either(data));
        let reason = out.phrase(&[Quote(error.get("message").either(code)), why]);
        // Either side may ask for what the other lacks. Any other error fails a prompt, or
        // the set-up that a prompt needs.
        if matches!(code.digits(), Some(NO_SUCH_METHOD | NO_SUCH_FILE)) {
            out.push(Entry::new(Warning, reason));
            return Ok(("error", Signal::Error));
        }
        return Ok(("error", out.end(false, reason, Span::Empty)));
    }
    let [stop, usage, session, capabilities, agent, models, role] = result.pick([
        "stopReason",
        "usage",
        "sessionId",
        "agentCapabilities",
        "agentInfo",
        "models",
        "role",
    ]);
    if stop.is_string() && !role.exists() {
        out.totals = Totals::of_tokens(usage.pick(["inputTokens", "outputTokens"]));
        return Ok(("result/prompt", end(stop, out)));
    }
    if session.is_string() {
        out.session = session.into();
        out.begin_run(models.get("currentModelId"));
        return Ok(("result/session", Bookkeeping));
    }
    if capabilities.exists() || agent.exists() {
        out.memo.set(IS_NOT_COPILOT, !agent.get("name").is("Copilot"));
        return Ok(("result/initialize", Bookkeeping));
    }
    let is_own = |(key, _): (&[u8], _)| {
        matches!(
            key,
            b"_meta"
                | b"modes"
                | b"models"
                | b"configOptions"
                | b"sessions"
                | b"messageId"
                | b"outcome"
        )
    };
    let is_known = result.exists() && !result.has_type(Type::Array) && result.members().all(is_own);
    is_known.then_some(("result", Bookkeeping)).ok_or(Miss::new(Cause::Foreign))
}

/// Ends a turn for this stop reason.
pub(super) fn end(stop: Value<'_>, out: &mut Decoded) -> Signal {
    let failed = out.memo.set(HAS_FAILED, false) || stop.is("error");
    let note = if stop.is("end_turn") || stop.is("EndTurn") { Span::Empty } else { stop.into() };
    out.end(!failed, Span::Empty, note)
}

pub(super) fn plan(entries: Value<'_>, out: &mut Decoded) -> Signal {
    let progress = gist::plan(entries, out);
    let note = out.fixed("plan");
    out.push(Entry::new(Notice, progress).note(note));
    Progress
}

fn update(update: Value<'_>, out: &mut Decoded) -> Verdict {
    let [kind, content] = update.pick(["sessionUpdate", "content"]);
    let mut prose = |kind, name| {
        out.push(Entry::new(kind, content));
        Ok((name, if kind == Prompt { Bookkeeping } else { Progress }))
    };
    Ok(match kind.raw() {
        b"agent_message_chunk" => ("agent_message_chunk", answer(update, content, out)?),
        b"agent_thought_chunk" => ("agent_thought_chunk", chunk(ThinkingDelta, content, out)?),
        b"user_message_chunk" => {
            chunk(Prompt, content, out)?;
            ("user_message_chunk", Bookkeeping)
        }
        b"agent_message" => return prose(Answer, "agent_message"),
        b"agent_thought" => return prose(Thinking, "agent_thought"),
        b"user_message" => return prose(Prompt, "user_message"),
        b"tool_call" => {
            out.memo.set(HAS_FAILED, false);
            ("tool_call", tool::decode(update, true, out)?)
        }
        b"tool_call_update" => ("tool_call_update", tool::decode(update, false, out)?),
        b"plan" => ("plan", plan(update.get("entries"), out)),
        b"plan_update" => ("plan_update", plan(update.get("plan").get("entries"), out)),
        b"usage_update" => {
            let [amount, currency] = update.get("cost").pick(["amount", "currency"]);
            out.totals.dollars = amount.number().filter(|_| currency.is("USD"));
            out.totals.is_cost_running = true;
            ("usage_update", Bookkeeping)
        }
        b"state_update" => ("state_update", state(update, out)),
        b"notice" => {
            let [severity, title, description] = update.pick(["severity", "title", "description"]);
            let (kind, signal) = match severity.raw() {
                b"error" => (Error, Signal::Error),
                b"warning" => (Warning, Bookkeeping),
                _ => (Notice, Bookkeeping),
            };
            out.say(kind, &[Quote(title), Because(description)]);
            ("notice", signal)
        }
        b"compaction_update" if update.get("status").is("failed") => {
            out.say(Error, &[Fixed("compacting failed"), Because(update.get("error"))]);
            ("compaction_update", Signal::Error)
        }
        name => {
            let progress = one_of! { name;
                "tool_call_content_chunk" "terminal_output_chunk" "compaction_summary_chunk"
            };
            let bookkeeping = one_of! { name;
                "available_commands_update" "current_mode_update" "config_option_update"
                "session_info_update" "plan_removed" "compaction_update" "terminal_update"
                "subagent_update" "replay_complete" "prompt_suggestions_update"
            };
            out.is_background = true;
            let known = progress
                .map(|name| (name, Progress))
                .or(bookkeeping.map(|name| (name, Bookkeeping)));
            known.ok_or_else(|| Miss::unknown_subtype("params.update.sessionUpdate", kind))?
        }
    })
}

fn chunk(kind: ItemKind, block: Value<'_>, out: &mut Decoded) -> Result<Signal, Miss> {
    let [of, text] = need(block, "params.update.content", Type::Object)?.pick(["type", "text"]);
    match of.raw() {
        b"text" => {
            out.push(Entry::new(kind, need(text, "params.update.content.text", Type::String)?))
        }
        b"image" | b"audio" | b"resource" | b"resource_link" => {
            out.say(Notice, &[Around("[", of, "]"), Around(" ", block.get("uri"), "")]);
        }
        _ => out.push(Entry::new(Unknown, Span::Empty).name(of)),
    }
    Ok(Progress)
}

fn answer(update: Value<'_>, block: Value<'_>, out: &mut Decoded) -> Result<Signal, Miss> {
    if let Some(kind) = copilot_aside(block.get("text"), out) {
        out.push(Entry::new(kind, block.get("text")));
        out.memo.set(HAS_FAILED, kind == Error);
        return Ok(if kind == Notice { Bookkeeping } else { Signal::Error });
    }
    let message = update.get("messageId");
    if message.has_text() && !out.memo.is_again(message) {
        out.edge = Edge::Block;
    }
    out.memo.set(HAS_FAILED, false);
    chunk(AnswerDelta, block, out)
}

/// copilot sends its own messages as chunks of the answer. Each is one whole chunk behind a
/// label, and is longer than the few words in a chunk of a model's.
fn copilot_aside(text: Value<'_>, out: &Decoded) -> Option<ItemKind> {
    const LONGEST_CHUNK: usize = 32;
    if out.memo.has(IS_NOT_COPILOT) {
        return None;
    }
    match text.raw() {
        // The path of a file that it made.
        text if text.starts_with(b"Info: /") => Some(Notice),
        text if text.len() <= LONGEST_CHUNK => None,
        text if text.starts_with(b"Error: ") => Some(Error),
        text if text.starts_with(b"Info: ") => {
            Some(if text.ends_with(b"Retrying...") { Retry } else { Notice })
        }
        _ => None,
    }
}

/// From version 2 on, a turn ends when its agent becomes idle.
fn state(update: Value<'_>, out: &mut Decoded) -> Signal {
    let [state, stop, error, usage] = update.pick(["state", "stopReason", "error", "usage"]);
    if state.is("running") {
        out.push(Entry::new(Start, Span::Empty));
    }
    if !state.is("idle") || !stop.has_text() {
        return Bookkeeping;
    }
    out.totals = Totals::of_tokens(usage.pick(["inputTokens", "outputTokens"]));
    if error.is_telling() {
        out.end(false, Span::reason(error), Span::Empty)
    } else {
        end(stop, out)
    }
}
