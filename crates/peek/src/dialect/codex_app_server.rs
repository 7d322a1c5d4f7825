//! codex's `app-server`: JSON-RPC without the `jsonrpc` key. Each sub-agent is a thread of its
//! own in the same stream.

mod item;

use super::prelude::*;
use super::{claude, codex};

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
    let [method, result] = line.pick(["method", "result"]);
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
    let [method, params] = line.pick(["method", "params"]);
    if !method.exists() {
        return response(line, out);
    }
    let is_unseen = matches!(line.enter(params.get("threadId"), out), None | Some(Turn::Unseen));
    let delta = || need(params.get("delta"), "params.delta", Type::String);
    let turn = || need(params.get("turn"), "params.turn", Type::Object);
    let name = method.raw();
    if let b"item/started" | b"item/completed" = name {
        return item::decode(params.get("item"), name == b"item/completed", out);
    }
    events! { name;
        "item/agentMessage/delta" "item/plan/delta" => out.text(AnswerDelta, delta()?),
        "item/reasoning/textDelta" "item/reasoning/summaryTextDelta" => {
            out.text(ThinkingDelta, delta()?)
        },
        "item/reasoning/summaryPartAdded" => out.at_edge(Edge::Block),
        "thread/started" => {
            thread(line, need(params.get("thread"), "params.thread", Type::Object)?, out);
            Bookkeeping
        },
        "turn/started" => {
            let [id, root] = turn()?.pick(["id", "rootTurnId"]);
            // A sub-agent may start before the call that made it has named its thread.
            if root.has_text() && root.raw() != id.raw() && line.is_any_turn_open() && is_unseen {
                adopt(params.get("threadId"), out);
            }
            out.start()
        },
        "turn/completed" => end(turn()?, out)?,
        "turn/plan/updated" => gist::push_plan(params.get("plan"), out),
        "thread/tokenUsage/updated" => {
            let total = params.get("tokenUsage").get("total");
            let counts = total.pick(["inputTokens", "cachedInputTokens", "outputTokens"]);
            let tokens = Tokens::with_cache_inside(counts);
            out.totals = Totals::new(Scope::Session { own: None }, tokens);
            Bookkeeping
        },
        "error" => {
            let error = need(params.get("error"), "params.error", Type::Object)?;
            let [message, details, info] =
                error.pick(["message", "additionalDetails", "codexErrorInfo"]);
            out.set_error_codes([info; 2]);
            if params.get("willRetry").is_true() {
                out.edge = Edge::Abandoned;
                out.say(Retry, &[Quote(message), Because(details)]);
            } else if !out.is_from_sub_agent() {
                out.fatal(TextSpan::reason(error));
            }
            Signal::Error
        },
        "item/commandExecution/requestApproval" "item/fileChange/requestApproval"
        "item/permissions/requestApproval" "applyPatchApproval" "execCommandApproval" => {
            ask("asks permission", line.get("id"), params, out)
        },
        "item/tool/requestUserInput" "mcpServer/elicitation/request" => {
            ask("asks for input", line.get("id"), params, out)
        },
        _ => aside(line, params, out),
    }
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
    let [result, error] = line.pick(["result", "error"]);
    if error.is_set() {
        need(error.get("code"), "error.code", Type::Number)?;
        // Between turns it may be the refusal of the next, for which no other event comes.
        if !line.is_any_turn_open() {
            out.may_be_fatal();
        }
        return Ok(("result/error", out.text(Error, TextSpan::reason(error))));
    }
    let about = result.get("thread");
    // The answers that start, resume or fork a thread name its model. Those that read one do not.
    if about.is_set() && result.get("model").exists() {
        thread(line, about, out);
    }
    Ok(("result", Bookkeeping))
}

/// A request of the server's that a person must answer.
fn ask(what: &'static str, id: Value<'_>, params: Value<'_>, out: &mut Decoded) -> Signal {
    let [item, reason, command, message, questions] =
        params.pick(["itemId", "reason", "command", "message", "questions"]);
    let question = questions.elements().next().map_or(message, |first| first.get("question"));
    out.ask(id, item, &[Fixed(what), Because(reason.or(question).or(command))])
}

/// The rest, which opens no turn.
fn aside(line: &Line<'_>, params: Value<'_>, out: &mut Decoded) -> Verdict {
    out.is_background = true;
    // Only a turn says whose its thread is, and a sub-agent's may be heard of before that.
    out.session = TextSpan::Empty;
    events! { line.get("method").raw();
        "item/commandExecution/outputDelta" "item/commandExecution/terminalInteraction"
        "item/fileChange/outputDelta" "item/fileChange/patchUpdated"
        "item/mcpToolCall/progress" => {
            out.answers(params.get("itemId"));
            Progress
        },
        "warning" "guardianWarning" "configWarning" "deprecationNotice" => {
            let [message, summary, details] = params.pick(["message", "summary", "details"]);
            let text = out.phrase(&[Quote(message.or(summary)), Because(details)]);
            out.push(Entry::new(Warning, text).repeats())
        },
        "serverRequest/resolved" => out.answers(params.get("requestId")),
        "mcpServer/startupStatus/updated" => {
            claude::system::mcp_server(params, params.get("name"), out)
        },
        "model/rerouted" => out.report(Notice, "another model stands in", params.get("toModel")),
        "hook/completed" if params.get("run").get("status").is("failed") => {
            let [event, entries] = params.get("run").pick(["eventName", "entries"]);
            let event = Around(" ", event, "");
            out.say(Error, &[Fixed("hook"), event, Fixed(" failed"), Because(entries)])
        },
        "initialize" "initialized" "thread/status/changed" "turn/diff/updated"
        "turn/moderationMetadata" "hook/started" "hook/completed" "item/tool/call"
        "item/autoApprovalReview/started" "item/autoApprovalReview/completed"
        "autoApprovalReview/strictReviewRequired" => Bookkeeping,
        _ => other(line, params, out),
    }
}

/// A method that is known only by its area.
fn other(line: &Line<'_>, params: Value<'_>, out: &mut Decoded) -> Verdict {
    let method = line.get("method");
    match area(method.raw()) {
        // A notification about a turn or an item may say something that is worth showing.
        b"turn" | b"item" if !line.get("id").exists() => {
            return Err(Miss::unknown_subtype("method", method));
        }
        b"thread" | b"turn" | b"item" | b"hook" => {}
        area if AREAS.split(' ').any(|own| own.as_bytes() == area) => {}
        _ => return Err(Miss::FOREIGN),
    }
    let [message, error] = params.pick(["message", "error"]);
    if error.is_telling() || method.is("thread/realtime/error") {
        out.say(Warning, &[Quote(method), Because(error.either(message))]);
    }
    Ok(("other", Bookkeeping))
}
