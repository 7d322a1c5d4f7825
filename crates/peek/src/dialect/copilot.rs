//! copilot's `--output-format json`, which streams.

mod asides;

use super::claude::system::mcp_server;
use super::prelude::*;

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
        return Ok(("result", result(line, memo, out)?));
    }
    let data = line.need("data", Type::Object)?;
    let content = || need(data.get("content"), "data.content", Type::String);
    let delta = || need(data.get("deltaContent"), "data.deltaContent", Type::String);
    out.parent = data.get("parentToolCallId").or(line.get("agentId")).into();
    events! { line.name;
        "assistant.message_delta" => out.text(AnswerDelta, delta()?),
        "assistant.reasoning_delta" => out.text(ThinkingDelta, delta()?),
        "assistant.reasoning" => out.text(Thinking, content()?),
        "assistant.message" => {
            let output = data.get("outputTokens").count();
            let output = output.filter(|_| *memo.counts_messages.get_or_insert(true));
            out.totals = Totals::new(Scope::Step, Tokens { output, ..Tokens::default() });
            memo.was_stopped &= out.is_from_sub_agent();
            out.text(Answer, content()?)
        },
        "assistant.usage" => {
            let counts = data.pick(["inputTokens", "cacheReadTokens", "outputTokens"]);
            let mut tokens = Tokens::with_cache_inside(counts);
            tokens.output = tokens.output.filter(|_| !*memo.counts_messages.get_or_insert(false));
            out.totals = Totals::new(Scope::Step, tokens);
            Bookkeeping
        },
        "user.message" => {
            begin(TextSpan::Empty, memo, out);
            out.text(Prompt, content()?)
        },
        "assistant.turn_start" => {
            out.edge = Edge::Message;
            out.start()
        },
        "tool.execution_start" => {
            let [name, input, id] = data.pick(["toolName", "arguments", "toolCallId"]);
            gist::push(need(name, "data.toolName", Type::String)?, input, id, out)
        },
        "tool.execution_complete" => tool_result(data, out)?,
        "session.tools_updated" => begin(data.get("model").into(), memo, out),
        "session.start" => {
            out.session = data.get("sessionId").into();
            begin(data.get("selectedModel").into(), memo, out)
        },
        _ => notice(line, data, memo, out),
    }
}

/// No event marks the start of a run, and only the last names its session.
fn begin(model: TextSpan, memo: &mut Memo, out: &mut Decoded) -> Signal {
    if core::mem::replace(&mut memo.has_begun, true) { Bookkeeping } else { out.begin_run(model) }
}

fn notice(line: &Line<'_>, data: Value<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let [message, error, reason, status, success] =
        data.pick(["message", "error", "reason", "statusCode", "success"]);
    let (status, failed) = (Around(" (HTTP ", status, ")"), success.exists() && !success.is_true());
    let mut fail = |kind, what, why| {
        out.say(kind, &[Fixed(what), status, Because(why)]);
        Signal::Error
    };
    if let b"session.fusion_route_failed" | b"assistant.fusion_phase_failed" = line.name {
        let why = data.get("errorMessage").either(reason);
        return Ok(("fusion_failed", fail(Warning, "a model failed, and another stands in", why)));
    }
    events! { line.name;
        "model.call_failure" => fail(Warning, "request failed", data.get("errorMessage")),
        "subagent.failed" => fail(Error, "a sub-agent failed", error),
        "session.auto_tier_switch_failed" => fail(Warning, "the tier stays", reason),
        "workflow.run_settled" if data.get("failureType").is_set() => {
            fail(Error, "a workflow failed", data.get("failureType"))
        },
        "hook.end" if failed => fail(Error, "a hook failed", error),
        "hook.progress" => Heartbeat,
        "session.compaction_complete" if failed => fail(Error, "compacting failed", error),
        "mcp.oauth_required" => {
            fail(Warning, "an MCP server needs authentication", data.get("serverName"))
        },
        "session.compaction_complete" => out.compacted(),
        "assistant.turn_retry" => {
            out.edge = Edge::Abandoned;
            out.report(Retry, "retry", reason)
        },
        "session.shutdown" if data.get("shutdownType").is("error") => {
            let why = data.get("errorReason").either(data.get("shutdownType"));
            stop(TextSpan::reason(why), memo, out)
        },
        "session.error" => {
            out.set_error_codes(data.pick(["errorType", "statusCode"]));
            stop(TextSpan::reason(message.either(data)), memo, out)
        },
        "abort" => stop(out.phrase(&[Fixed("aborted"), Because(reason)]), memo, out),
        "session.task_complete" if failed => {
            let why = Because(reason.either(data.get("summary")));
            stop(out.phrase(&[Fixed("the task is not done"), why]), memo, out)
        },
        "session.managed_settings_enforced" => out.text(Warning, message),
        "session.warning" => out.text(Warning, need(message, "data.message", Type::String)?),
        "session.info" => match data.get("infoType").raw() {
            // These come with an event that says more.
            b"model_retry" | b"file_created" => Bookkeeping,
            _ => out.text(Notice, message),
        },
        "session.mcp_servers_loaded" => {
            for server in data.get("servers").elements() {
                mcp_server(server, server.get("name"), out);
            }
            Bookkeeping
        },
        "session.mcp_server_status_changed" => mcp_server(data, data.get("serverName"), out),
        _ => asides::decode(line, data, out),
    }
}

fn stop(why: TextSpan, memo: &mut Memo, out: &mut Decoded) -> Signal {
    memo.was_stopped |= !out.is_from_sub_agent();
    out.fatal(why)
}

fn tool_result(data: Value<'_>, out: &mut Decoded) -> Result<Signal, Miss> {
    let [id, success, result, error, shell] =
        data.pick(["toolCallId", "success", "result", "error", "shellExecution"]);
    let (text, code) = (result.get("content"), shell.get("exitCode"));
    // A command that exits badly has `success` too.
    if need(success, "data.success", Type::Boolean)?.is_true() && !code.is_nonzero() {
        return Ok(out.push(Entry::new(ToolResult, text).id(id)));
    }
    let note = out.exit_note(code);
    Ok(out.push(Entry::failure(error.either(text)).id(id).note(note)))
}

fn result(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Result<Signal, Miss> {
    let code = line.need("exitCode", Type::Number)?;
    out.session = line.get("sessionId").into();
    out.totals = Totals::of_steps(line.get("usage").get("sessionDurationMs").count());
    out.is_cut_short = core::mem::take(memo).was_stopped;
    let note = if code.is_zero() { TextSpan::Empty } else { out.exit_note(code) };
    Ok(out.end(code.is_zero() && !line.says_error(), TextSpan::reason(line.get("error")), note))
}
