//! codex's `app-server`: JSON-RPC without the `jsonrpc` key. Each sub-agent is a thread of its
//! own in the same stream.

mod item;

use super::{Claim, Description, Line, Types, UNTYPED, codex, gist, one_of};
use crate::Cause;
use crate::ItemKind::{AnswerDelta, Error, Notice, Retry, Start, ThinkingDelta, Warning};
use crate::Signal::{self, Bookkeeping, Progress};
use crate::json::{Type, Value};
use crate::model::Word::{Around, Because, Fixed, Quote};
use crate::model::{Decoded, Edge, Entry, Miss, Scope, TextSpan, Tokens, Totals, Verdict, need};
use crate::turn::Turn;

pub(super) const DESCRIPTION: Description = Description {
    program: "codex",
    versions: &["0.177.3"],
    names_sessions: true,
    types: Types::Like(&[UNTYPED]),
    claims,
    is_weak: None,
    buffers: codex::buffers,
};

pub(super) type Memo = ();

/// What a method's name starts with, if it is about no thread.
const AREAS: &str = "account accountSession app collaborationMode command config configRequirements \
    environment experimentalFeature externalAgentConfig feedback fs fuzzyFileSearch hooks \
    marketplace mcpServer mcpServerStatus memory model modelProvider permissionProfile plugin \
    process project remoteControl review rollout server skills threadSection userVerification \
    windows windowsSandbox attestation";

fn area(method: &[u8]) -> &[u8] {
    method.split(|&byte| byte == b'/').next().unwrap_or_default()
}

fn claims(line: &Line<'_>) -> Claim {
    let [method, result] = line.root.pick(["method", "result"]);
    if method.is_string() {
        let [id, thread] = line.get("params").pick(["threadId", "thread"]);
        let is_about_thread = id.is_string() || thread.get("id").is_string();
        let method = method.raw();
        let is_own =
            method.contains(&b'/') && matches!(area(method), b"thread" | b"turn" | b"item");
        return Claim::of(is_own && is_about_thread, true);
    }
    if !(result.exists() || line.get("error").exists()) || !line.get("id").exists() {
        return Claim::No;
    }
    let [agent, thread] = result.pick(["userAgent", "thread"]);
    let is_greeting =
        agent.is_string() && (result.get("codexHome").exists() || result.members().count() == 1);
    let is_response = line.key_count() == 2;
    Claim::of(is_response && (is_greeting || thread.get("modelProvider").exists()), is_response)
}

pub(super) fn decode(line: &Line<'_>, (): &mut Memo, out: &mut Decoded) -> Verdict {
    let [method, params] = line.root.pick(["method", "params"]);
    if !method.exists() {
        return response(line, out);
    }
    let is_unseen = matches!(line.enter(params.get("threadId"), out), None | Some(Turn::Unseen));
    let mut delta = |name, kind| {
        out.push(Entry::new(kind, need(params.get("delta"), "params.delta", Type::String)?));
        Ok((name, Progress))
    };
    let turn = || need(params.get("turn"), "params.turn", Type::Object);
    Ok(match method.raw() {
        b"item/agentMessage/delta" => return delta("item/agentMessage/delta", AnswerDelta),
        b"item/plan/delta" => return delta("item/plan/delta", AnswerDelta),
        b"item/reasoning/textDelta" => return delta("item/reasoning/textDelta", ThinkingDelta),
        b"item/reasoning/summaryTextDelta" => {
            return delta("item/reasoning/summaryTextDelta", ThinkingDelta);
        }
        b"item/reasoning/summaryPartAdded" => {
            out.edge = Edge::Block;
            ("item/reasoning/summaryPartAdded", Bookkeeping)
        }
        b"item/started" => return item::decode(params.get("item"), false, out),
        b"item/completed" => return item::decode(params.get("item"), true, out),
        b"thread/started" => {
            thread(line, need(params.get("thread"), "params.thread", Type::Object)?, out);
            ("thread/started", Bookkeeping)
        }
        b"turn/started" => {
            let [id, root] = turn()?.pick(["id", "rootTurnId"]);
            // A sub-agent may start before the call that made it has named its thread.
            if root.has_text() && root.raw() != id.raw() && line.is_any_turn_open() && is_unseen {
                adopt(params.get("threadId"), out);
            }
            out.push(Entry::new(Start, TextSpan::Empty));
            ("turn/started", Bookkeeping)
        }
        b"turn/completed" => ("turn/completed", end(turn()?, out)?),
        b"turn/plan/updated" => {
            let progress = gist::plan(params.get("plan"), out);
            let note = out.fixed("plan");
            out.push(Entry::new(Notice, progress).note(note));
            ("turn/plan/updated", Progress)
        }
        b"thread/tokenUsage/updated" => {
            let total = params.get("tokenUsage").get("total");
            let counts = total.pick(["inputTokens", "cachedInputTokens", "outputTokens"]);
            out.totals =
                Totals::new(Scope::Session { own: None }, Tokens::with_cache_inside(counts));
            ("thread/tokenUsage/updated", Bookkeeping)
        }
        b"error" => {
            let error = need(params.get("error"), "params.error", Type::Object)?;
            let [message, details, info] =
                error.pick(["message", "additionalDetails", "codexErrorInfo"]);
            out.set_error_codes([info; 2]);
            if params.get("willRetry").is_true() {
                out.edge = Edge::Abandoned;
                out.say(Retry, &[Quote(message), Because(details)]);
            } else if !out.is_from_sub_agent() {
                out.push(Entry::new(Error, TextSpan::reason(error)));
                out.may_be_fatal();
            }
            ("error", Signal::Error)
        }
        _ => return request(line, params, out).map_or_else(|| aside(line, params, out), Ok),
    })
}

/// Makes a thread a sub-agent's, from this event on.
fn adopt(thread: Value<'_>, out: &mut Decoded) {
    (out.session, out.parent, out.spawned) = (TextSpan::Empty, thread.into(), thread.into());
    out.is_in_sub_session = true;
}

fn thread(line: &Line<'_>, thread: Value<'_>, out: &mut Decoded) {
    let [id, parent, source, model] = thread.pick(["id", "parentThreadId", "source", "model"]);
    let is_new = line.enter(id, out).is_none();
    if line.is_any_turn_open() && (parent.is_set() || source.get("subAgent").exists()) {
        adopt(id, out);
    } else if is_new {
        out.begin_run(model);
    }
}

fn end(turn: Value<'_>, out: &mut Decoded) -> Result<Signal, Miss> {
    let [status, error, millis] = turn.pick(["status", "error", "durationMs"]);
    let note = match need(status, "params.turn.status", Type::String)?.raw() {
        b"completed" | b"failed" => TextSpan::Empty,
        _ => status.into(),
    };
    out.totals = Totals::of_steps(millis.count());
    out.set_error_codes([error.get("codexErrorInfo"); 2]);
    Ok(out.end(status.is("completed") && !error.is_set(), TextSpan::reason(error), note))
}

fn response(line: &Line<'_>, out: &mut Decoded) -> Verdict {
    let [result, error] = line.root.pick(["result", "error"]);
    if error.is_set() {
        need(error.get("code"), "error.code", Type::Number)?;
        out.push(Entry::new(Error, TextSpan::reason(error)));
        // Between turns it may be the refusal of the next, for which no other event comes.
        if !line.is_any_turn_open() {
            out.may_be_fatal();
        }
        return Ok(("result/error", Signal::Error));
    }
    let about = result.get("thread");
    // The answers that start, resume or fork a thread name its model. Those that read one do not.
    if about.is_set() && result.get("model").exists() {
        thread(line, about, out);
    }
    Ok(("result", Bookkeeping))
}

/// A request of the server's that a person must answer.
fn request(
    line: &Line<'_>,
    params: Value<'_>,
    out: &mut Decoded,
) -> Option<(&'static str, Signal)> {
    let method = line.get("method").raw();
    let permission = one_of! { method;
        "item/commandExecution/requestApproval" "item/fileChange/requestApproval"
        "item/permissions/requestApproval" "applyPatchApproval" "execCommandApproval"
    };
    let input = one_of!(method; "item/tool/requestUserInput" "mcpServer/elicitation/request");
    let name = permission.or(input)?;
    let [item, reason, command, message, questions] =
        params.pick(["itemId", "reason", "command", "message", "questions"]);
    let question = questions.elements().next().map_or(message, |first| first.get("question"));
    let what = if permission.is_some() { "asks permission" } else { "asks for input" };
    out.ask(line.get("id"), item, &[Fixed(what), Because(reason.or(question).or(command))]);
    Some((name, Bookkeeping))
}

/// The rest, which opens no turn.
fn aside(line: &Line<'_>, params: Value<'_>, out: &mut Decoded) -> Verdict {
    let method = line.get("method");
    let [message, summary, details, error] =
        params.pick(["message", "summary", "details", "error"]);
    out.is_background = true;
    // Only a turn says whose its thread is, and a sub-agent's may be heard of before that.
    out.session = TextSpan::Empty;
    let name = method.raw();
    let warning = one_of!(name; "warning" "guardianWarning" "configWarning" "deprecationNotice");
    if let Some(name) = warning {
        let text = out.phrase(&[Quote(message.or(summary)), Because(details)]);
        out.push(Entry::new(Warning, text).repeats());
        return Ok((name, Bookkeeping));
    }
    let progress = one_of! { name;
        "item/commandExecution/outputDelta" "item/commandExecution/terminalInteraction"
        "item/fileChange/outputDelta" "item/fileChange/patchUpdated" "item/mcpToolCall/progress"
    };
    if let Some(name) = progress {
        out.answers(params.get("itemId"));
        return Ok((name, Progress));
    }
    let name = match name {
        b"serverRequest/resolved" => {
            out.answers(params.get("requestId"));
            "serverRequest/resolved"
        }
        b"mcpServer/startupStatus/updated" => {
            super::claude::system::mcp_server(params, params.get("name"), out);
            "mcpServer/startupStatus/updated"
        }
        b"model/rerouted" => {
            out.say(Notice, &[Fixed("another model stands in"), Because(params.get("toModel"))]);
            "model/rerouted"
        }
        b"hook/completed" if params.get("run").get("status").is("failed") => {
            let [event, entries] = params.get("run").pick(["eventName", "entries"]);
            out.say(
                Error,
                &[Fixed("hook"), Around(" ", event, ""), Fixed(" failed"), Because(entries)],
            );
            return Ok(("hook/completed", Signal::Error));
        }
        _ => {
            let is_about_thread = matches!(area(name), b"thread" | b"turn" | b"item" | b"hook");
            let is_own =
                is_about_thread || AREAS.split(' ').any(|own| own.as_bytes() == area(name));
            let known = one_of! { name;
                "initialize" "initialized" "thread/status/changed" "turn/diff/updated"
                "turn/moderationMetadata" "hook/started" "hook/completed" "item/tool/call"
                "item/autoApprovalReview/started" "item/autoApprovalReview/completed"
                "autoApprovalReview/strictReviewRequired"
            };
            match (known, area(name)) {
                (Some(known), _) => known,
                (_, _) if !is_own => return Err(Miss::new(Cause::Foreign)),
                // A notification about a turn or an item may say something that is worth showing.
                (_, b"turn" | b"item") if !line.get("id").exists() => {
                    return Err(Miss::unknown_subtype("method", method));
                }
                _ => "other",
            }
        }
    };
    if name == "other" && (error.is_telling() || method.is("thread/realtime/error")) {
        out.say(Warning, &[Quote(method), Because(error.either(message))]);
    }
    Ok((name, Bookkeeping))
}
