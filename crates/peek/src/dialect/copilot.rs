//! copilot's `--output-format json`, which streams.

use super::{Claim, Description, Line, Types, claude, gist, one_of};
use crate::ItemKind::{
    Answer, AnswerDelta, Error, Notice, Prompt, Retry, Start, Thinking, ThinkingDelta, ToolFailure,
    ToolResult, Warning,
};
use crate::Signal::{self, Bookkeeping, Heartbeat, Progress};
use crate::json::{Type, Value};
use crate::model::Word::{Around, Because, Fixed};
use crate::model::{Decoded, Edge, Entry, Miss, Span, Totals, Verdict, need};

pub(super) const DESCRIPTION: Description = Description {
    name: "copilot",
    program: "copilot",
    versions: &["1.0.102"],
    names_sessions: false,
    types: Types::Like(&["session.", "user.", "assistant.", "model.", "tool.", "result"]),
    claims,
    is_weak: None,
    decode,
    buffers: |_| None,
};

// The memo's flags.
const HAS_BEGUN: u8 = 1;
/// The agent has said nothing since it was aborted, hit an error, or gave up on its task.
const WAS_STOPPED: u8 = 2;

fn claims(line: &Line<'_>) -> Claim {
    let is_marked = match line.name {
        b"result" => line.has_all(&["exitCode", "sessionId", "usage"]),
        _ => line.has_all(&["parentId", "data", "id", "timestamp"]),
    };
    Claim::of(is_marked, false)
}

fn decode(line: &Line<'_>, out: &mut Decoded) -> Verdict {
    if line.name == b"result" {
        return result(line, out);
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
            out.totals =
                Totals { output: data.get("outputTokens").count(), ..Totals::of_steps(None) };
            out.memo.set(WAS_STOPPED, false);
            ("assistant.message", Progress)
        }
        b"user.message" => {
            begin(Span::Empty, out);
            out.push(Entry::new(Prompt, string("content", "data.content")?));
            ("user.message", Bookkeeping)
        }
        b"assistant.turn_start" => {
            out.edge = Edge::Message;
            out.push(Entry::new(Start, Span::Empty));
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
            begin(data.get("model").into(), out);
            ("session.tools_updated", Bookkeeping)
        }
        b"session.start" => {
            out.session = data.get("sessionId").into();
            begin(data.get("selectedModel").into(), out);
            ("session.start", Bookkeeping)
        }
        _ => return notice(line, data, out),
    })
}

/// No event marks the start of a run, and only the last names its session.
fn begin(model: Span, out: &mut Decoded) {
    if !out.memo.set(HAS_BEGUN, true) {
        out.begin_run(model);
    }
}

fn notice(line: &Line<'_>, data: Value<'_>, out: &mut Decoded) -> Verdict {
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
            return Ok(("session.error", stop(Span::reason(message.either(data)), out)));
        }
        b"abort" => {
            return Ok(("abort", stop(out.phrase(&[Fixed("aborted"), Because(reason)]), out)));
        }
        b"session.task_complete" if failed => {
            let why = Because(reason.either(data.get("summary")));
            let text = out.phrase(&[Fixed("the task is not done"), why]);
            return Ok(("session.task_complete", stop(text, out)));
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
            return silent(name).ok_or_else(|| Miss::unknown_type(line.kind));
        }
    };
    Ok((name, Bookkeeping))
}

fn stop(why: Span, out: &mut Decoded) -> Signal {
    if out.parent == Span::Empty {
        out.memo.set(WAS_STOPPED, true);
        out.may_be_last = true;
    }
    out.push(Entry::new(Error, why));
    Signal::Error
}

/// The events that show nothing.
fn silent(name: &[u8]) -> Option<(&'static str, Signal)> {
    let progress = one_of! { name;
        "assistant.tool_call_delta" "assistant.streaming_delta" "assistant.server_tool_progress"
        "tool.shell_output" "tool.execution_partial_result" "tool.execution_progress"
        "subagent.completed"
    };
    let bookkeeping = one_of! { name;
        "assistant.message_start" "assistant.turn_end" "assistant.idle" "assistant.intent"
        "assistant.usage" "model.call_start" "model.call_finished" "model.call_final_result"
        "session.background_tasks_changed" "session.skills_loaded" "session.idle" "session.resume"
        "session.shutdown" "session.title_changed" "session.model_change" "session.mode_changed"
        "session.plan_changed" "session.todos_changed" "session.context_changed"
        "session.context_cleared" "session.usage_info" "session.usage_checkpoint"
        "session.truncation" "session.compaction_start" "session.task_complete"
        "session.completion_receipt" "session.permissions_changed" "session.indexed_search"
        "session.workspace_file_changed" "session.custom_agents_updated" "session.binary_asset"
        "session.extensions_loaded" "session.auto_mode_resolved" "session.mcp_server_removed"
        "session.managed_settings_resolved" "session.session_limits_changed"
        "session.autopilot_objective_changed" "session.canvas.registry_changed"
        "pending_messages.modified" "tool.user_requested" "tool_search.activated" "skill.invoked"
        "subagent.started" "subagent.configured" "subagent.selected" "subagent.deselected"
        "hook.start" "hook.end" "system.message" "system.notification" "permission.requested"
        "permission.completed" "mcp.oauth_completed" "mcp.tools.list_changed"
        "mcp.resources.list_changed" "mcp.prompts.list_changed" "commands.changed"
        "capabilities.changed"
    };
    progress.map(|name| (name, Progress)).or(bookkeeping.map(|name| (name, Bookkeeping)))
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
    out.push(Entry::new(ToolFailure, Span::reason(error.either(text))).id(id).note(note));
    Ok(Signal::Error)
}

fn result(line: &Line<'_>, out: &mut Decoded) -> Verdict {
    let code = need(line.get("exitCode"), "exitCode", Type::Number)?;
    out.session = line.get("sessionId").into();
    out.totals = Totals::of_steps(line.get("usage").get("sessionDurationMs").count());
    out.is_cut_short = core::mem::take(&mut out.memo).has(WAS_STOPPED);
    let note = if code.is_zero() { Span::Empty } else { out.phrase(&[Around("exit ", code, "")]) };
    Ok(("result", out.end(code.is_zero(), Span::Empty, note)))
}
