//! copilot's `--output-format json`, which streams.

mod silent;

use super::{Claim, Description, Line, Types, claude, gist, one_of};
use crate::ItemKind::{
    Answer, AnswerDelta, Error, Notice, Prompt, Retry, Start, Thinking, ThinkingDelta, ToolFailure,
    ToolResult, Warning,
};
use crate::Signal::{self, Bookkeeping, Heartbeat, Progress};
use crate::json::{Type, Value};
use crate::model::Word::{Around, Because, Fixed};
use crate::model::{Decoded, Edge, Entry, Miss, Scope, TextSpan, Tokens, Totals, Verdict, need};

pub(super) const DESCRIPTION: Description = Description {
    program: "copilot",
    versions: &["1.0.102"],
    names_sessions: false,
    types: Types::Like(&[
        "session.",
        "user.",
        "assistant.",
        "model.",
        "tool.",
        "permission.",
        "result",
    ]),
    claims,
    is_weak: None,
    buffers: |_| None,
};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Memo {
    has_begun: bool,
    /// The agent has said nothing since it was aborted, hit an error, or gave up on its task.
    was_stopped: bool,
    /// Output tokens may come with both a message and its usage, and the first to come counts.
    counts_messages: Option<bool>,
}

fn claims(line: &Line<'_>) -> Claim {
    let is_marked = match line.name {
        b"result" => line.has_all(&["exitCode", "sessionId", "usage"]),
        _ => line.has_all(&["parentId", "data", "id", "timestamp"]),
    };
    Claim::of(is_marked, false)
}

pub(super) fn decode(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    if line.name == b"result" {
        return result(line, memo, out);
    }
    let data = need(line.get("data"), "data", Type::Object)?;
    let string = |key, path| need(data.get(key), path, Type::String);
    out.parent = data.get("parentToolCallId").or(line.get("agentId")).into();
    let mut prose = |name, kind, key, path| {
        out.push(Entry::new(kind, string(key, path)?));
        Ok((name, Progress))
    };
    Ok(match line.name {
        b"assistant.message_delta" => {
            return prose(
                "assistant.message_delta",
                AnswerDelta,
                "deltaContent",
                "data.deltaContent",
            );
        }
        b"assistant.reasoning_delta" => {
            return prose(
                "assistant.reasoning_delta",
                ThinkingDelta,
                "deltaContent",
                "data.deltaContent",
            );
        }
        b"assistant.reasoning" => {
            return prose("assistant.reasoning", Thinking, "content", "data.content");
        }
        b"assistant.message" => {
            out.push(Entry::new(Answer, string("content", "data.content")?));
            let output = data.get("outputTokens").count();
            let output = output.filter(|_| *memo.counts_messages.get_or_insert(true));
            out.totals = Totals::new(Scope::Step, Tokens { output, ..Tokens::default() });
            memo.was_stopped &= out.is_from_sub_agent();
            ("assistant.message", Progress)
        }
        b"assistant.usage" => {
            let counts = data.pick(["inputTokens", "cacheReadTokens", "outputTokens"]);
            let mut tokens = Tokens::with_cache_inside(counts);
            tokens.output = tokens.output.filter(|_| !*memo.counts_messages.get_or_insert(false));
            out.totals = Totals::new(Scope::Step, tokens);
            ("assistant.usage", Bookkeeping)
        }
        b"user.message" => {
            begin(TextSpan::Empty, memo, out);
            out.push(Entry::new(Prompt, string("content", "data.content")?));
            ("user.message", Bookkeeping)
        }
        b"assistant.turn_start" => {
            out.edge = Edge::Message;
            out.push(Entry::new(Start, TextSpan::Empty));
            ("assistant.turn_start", Bookkeeping)
        }
        b"tool.execution_start" => {
            let call =
                gist::call(string("toolName", "data.toolName")?.into(), data.get("arguments"), out);
            out.push(call.id(data.get("toolCallId")));
            ("tool.execution_start", Progress)
        }
        b"tool.execution_complete" => ("tool.execution_complete", tool_result(data, out)?),
        b"session.tools_updated" => {
            begin(data.get("model").into(), memo, out);
            ("session.tools_updated", Bookkeeping)
        }
        b"session.start" => {
            out.session = data.get("sessionId").into();
            begin(data.get("selectedModel").into(), memo, out);
            ("session.start", Bookkeeping)
        }
        _ => return notice(line, data, memo, out),
    })
}

/// No event marks the start of a run, and only the last names its session.
fn begin(model: TextSpan, memo: &mut Memo, out: &mut Decoded) {
    if !core::mem::replace(&mut memo.has_begun, true) {
        out.begin_run(model);
    }
}

fn notice(line: &Line<'_>, data: Value<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let [message, error, reason, status, success] =
        data.pick(["message", "error", "reason", "statusCode", "success"]);
    let (status, failed) = (Around(" (HTTP ", status, ")"), success.exists() && !success.is_true());
    let mut fail = |name, kind, what, why| {
        out.say(kind, &[Fixed(what), status, Because(why)]);
        Ok((name, Signal::Error))
    };
    let name = match line.name {
        b"model.call_failure" => {
            return fail("model.call_failure", Warning, "request failed", data.get("errorMessage"));
        }
        b"subagent.failed" => return fail("subagent.failed", Error, "a sub-agent failed", error),
        b"session.fusion_route_failed" | b"assistant.fusion_phase_failed" => {
            let why = data.get("errorMessage").either(reason);
            return fail("fusion_failed", Warning, "a model failed, and another stands in", why);
        }
        b"session.auto_tier_switch_failed" => {
            return fail("session.auto_tier_switch_failed", Warning, "the tier stays", reason);
        }
        b"workflow.run_settled" if data.get("failureType").is_set() => {
            return fail(
                "workflow.run_settled",
                Error,
                "a workflow failed",
                data.get("failureType"),
            );
        }
        b"session.shutdown" if data.get("shutdownType").is("error") => {
            let why = TextSpan::reason(data.get("errorReason").either(data.get("shutdownType")));
            return Ok(("session.shutdown", stop(why, memo, out)));
        }
        b"session.managed_settings_enforced" => {
            out.push(Entry::new(Warning, message));
            "session.managed_settings_enforced"
        }
        b"hook.end" if failed => return fail("hook.end", Error, "a hook failed", error),
        b"session.compaction_complete" if failed => {
            return fail("session.compaction_complete", Error, "compacting failed", error);
        }
        b"mcp.oauth_required" => {
            let server = data.get("serverName");
            return fail(
                "mcp.oauth_required",
                Warning,
                "an MCP server needs authentication",
                server,
            );
        }
        b"assistant.turn_retry" => {
            out.edge = Edge::Abandoned;
            out.say(Retry, &[Fixed("retry"), Because(reason)]);
            return Ok(("assistant.turn_retry", Signal::Error));
        }
        b"session.error" => {
            out.set_error_codes(data.pick(["errorType", "statusCode"]));
            return Ok(("session.error", stop(TextSpan::reason(message.either(data)), memo, out)));
        }
        b"abort" => {
            return Ok((
                "abort",
                stop(out.phrase(&[Fixed("aborted"), Because(reason)]), memo, out),
            ));
        }
        b"session.task_complete" if failed => {
            let why = Because(reason.either(data.get("summary")));
            let text = out.phrase(&[Fixed("the task is not done"), why]);
            return Ok(("session.task_complete", stop(text, memo, out)));
        }
        b"session.warning" => {
            out.push(Entry::new(Warning, need(message, "data.message", Type::String)?));
            "session.warning"
        }
        b"session.info" => {
            // These two come with an event that says more.
            if !matches!(data.get("infoType").raw(), b"model_retry" | b"file_created") {
                out.push(Entry::new(Notice, message));
            }
            "session.info"
        }
        b"session.compaction_complete" => {
            out.say(Notice, &[Fixed("conversation compacted")]);
            return Ok(("session.compaction_complete", Progress));
        }
        b"session.mcp_servers_loaded" => {
            let servers = data.get("servers").elements();
            servers.for_each(|server| claude::system::mcp_server(server, server.get("name"), out));
            "session.mcp_servers_loaded"
        }
        b"session.mcp_server_status_changed" => {
            claude::system::mcp_server(data, data.get("serverName"), out);
            "session.mcp_server_status_changed"
        }
        b"hook.progress" => return Ok(("hook.progress", Heartbeat)),
        name => {
            out.is_background = true;
            let known = dialog(name, data, out).or_else(|| silent::event(name));
            return known.ok_or_else(|| Miss::unknown_type(line.kind));
        }
    };
    Ok((name, Bookkeeping))
}

/// A request that a person must answer, or its answer.
fn dialog(name: &[u8], data: Value<'_>, out: &mut Decoded) -> Option<(&'static str, Signal)> {
    let [id, permission] = data.pick(["requestId", "permissionRequest"]);
    let answer = one_of! { name;
        "permission.completed" "user_input.completed" "elicitation.completed"
        "exit_plan_mode.completed" "auto_mode_switch.completed" "session_limits_exhausted.completed"
    };
    if let Some(name) = answer {
        out.answers(id);
        return Some((name, Bookkeeping));
    }
    let name = one_of! { name;
        "permission.requested" "user_input.requested" "elicitation.requested"
        "exit_plan_mode.requested" "auto_mode_switch.requested" "session_limits_exhausted.requested"
    }?;
    let [command, intention, call] =
        permission.pick(["fullCommandText", "intention", "toolCallId"]);
    let [question, message, summary] = data.pick(["question", "message", "summary"]);
    let what = if permission.exists() { "asks permission" } else { "asks for input" };
    let about = Because(command.or(intention).or(question).or(message).or(summary));
    if !data.get("resolvedByHook").is_true() {
        out.ask(id, call.or(data.get("toolCallId")), &[Fixed(what), about]);
    }
    Some((name, Bookkeeping))
}

fn stop(why: TextSpan, memo: &mut Memo, out: &mut Decoded) -> Signal {
    memo.was_stopped |= !out.is_from_sub_agent();
    out.may_be_fatal();
    out.push(Entry::new(Error, why));
    Signal::Error
}

fn tool_result(data: Value<'_>, out: &mut Decoded) -> Result<Signal, Miss> {
    let [id, success, result, error, shell] =
        data.pick(["toolCallId", "success", "result", "error", "shellExecution"]);
    let (text, code) = (result.get("content"), shell.get("exitCode"));
    // A command that exits badly has `success` too.
    if need(success, "data.success", Type::Boolean)?.is_true() && !code.is_nonzero() {
        out.push(Entry::new(ToolResult, text).id(id));
        return Ok(Progress);
    }
    let note = out.phrase(&[Around("exit ", code, "")]);
    out.push(Entry::new(ToolFailure, TextSpan::reason(error.either(text))).id(id).note(note));
    Ok(Signal::Error)
}

fn result(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let code = need(line.get("exitCode"), "exitCode", Type::Number)?;
    out.session = line.get("sessionId").into();
    out.totals = Totals::of_steps(line.get("usage").get("sessionDurationMs").count());
    out.is_cut_short = core::mem::take(memo).was_stopped;
    let note =
        if code.is_zero() { TextSpan::Empty } else { out.phrase(&[Around("exit ", code, "")]) };
    Ok((
        "result",
        out.end(code.is_zero() && !line.says_error(), TextSpan::reason(line.get("error")), note),
    ))
}
