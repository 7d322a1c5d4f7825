//! claude's `system` events.

use super::{Memo, progress_unless, retry};
use crate::dialect::prelude::*;

pub(crate) fn decode(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let subtype = line.get("subtype");
    let first_of = |key| line.get(key).elements().next();
    events! { subtype.raw(), "system/";
        "thinking_tokens" => {
            let tokens = line.need("estimated_tokens", Type::Number)?;
            out.say(Status, &[Around("thinking, ", tokens, " tokens")]);
            Progress
        },
        "init" => init(line, out),
        "status" if line.get("compact_result").is("failed") => {
            out.compacting_failed(line.get("compact_error"))
        },
        "status" => Bookkeeping,
        "api_retry" => line.need("attempt", Type::Number).map(|_| retry(line.value(), out))?,
        "control_request_progress" if line.get("status").is("api_retry") => {
            retry(line.value(), out)
        },
        "permission_denied" => {
            let denial = Entry::failure(line.get("message")).name(line.string("tool_name")?);
            out.push(denial.id(line.get("tool_use_id")))
        },
        "compact_boundary" => {
            let before = line.get("compact_metadata").get("pre_tokens");
            let before = before.either(line.get("compactMetadata").get("preTokens"));
            out.say(Notice, &[Fixed("conversation compacted"), Around(" at ", before, " tokens")]);
            Progress
        },
        "task_started" => out.answers(line.get("tool_use_id")),
        "task_updated" if line.get("patch").get("error").is_telling() => {
            out.report(Error, "task failed", line.get("patch").get("error"))
        },
        "task_progress" => out.in_background(Progress),
        "task_notification" => task_notification(line, out)?,
        "hook_progress" => Heartbeat,
        "hook_response" => hook_response(line, out)?,
        "informational" => {
            let kind = match line.get("level").raw() {
                b"error" | b"fatal" => Error,
                b"warning" | b"warn" => Warning,
                _ => Notice,
            };
            memo.was_stopped |= line.get("prevent_continuation").is_true();
            out.text(kind, line.string("content")?)
        },
        "model_refusal_fallback" => {
            let [from, to] = line.pick(["original_model", "fallback_model"]);
            let (from, to) = (Around(" ", from, ""), Around(", falling back to ", to, ""));
            out.say(Retry, &[Fixed("the model"), from, Fixed(" refused"), to])
        },
        "model_refusal_no_fallback" => {
            let why = line.get("content").either(line.get("original_model"));
            out.report(Error, "the model refused", why)
        },
        "mirror_error" => out.report(Error, "mirroring failed", line.get("error")),
        "session_writes_lost" => {
            out.report(Error, "session writes were lost", line.get("error_code"))
        },
        "plugin_install" if line.get("status").is("failed") => {
            let why = line.get("error").either(line.get("name"));
            out.report(Error, "a plug-in failed to install", why)
        },
        "files_persisted" => first_of("failed").map_or(Bookkeeping, |file| {
            let why = file.get("error").either(file.get("filename")).either(file);
            out.report(Error, "a file was not saved", why)
        }),
        "stop_hook_summary" => first_of("hookErrors")
            .map_or(Bookkeeping, |why| out.report(Error, "a stop hook failed", why)),
        "session_state_changed" => out.waits(line.string("state")?.is("requires_action")),
        "notification" => out.text(Notice, line.string("text")?),
        "local_command_output" => {
            out.text(Answer, line.string("content")?);
            Bookkeeping
        },
        "worker_shutting_down" => out.report(Warning, "shutting down", line.get("reason")),
        "task_updated" "background_tasks_changed" "hook_started" "plugin_install"
        "post_turn_summary" "task_summary" "session_metadata" "commands_changed" "memory_recall"
        "elicitation_complete" "control_request_progress" => Bookkeeping,
        _ => Err(Miss::unknown_subtype("subtype", subtype)),
    }
}

fn init(line: &Line<'_>, out: &mut Decoded) -> Signal {
    out.begin_run(line.get("model"));
    for server in line.get("mcp_servers").elements() {
        mcp_server(server, server.get("name"), out);
    }
    for plugin in line.get("plugin_errors").elements() {
        warn("plug-in", plugin.get("plugin"), " failed", plugin, out);
    }
    Bookkeeping
}

/// Warns of an MCP server whose `status` says that its tools are missing.
pub(crate) fn mcp_server(server: Value<'_>, name: Value<'_>, out: &mut Decoded) -> Signal {
    match server.get("status").raw() {
        b"failed" | b"disconnected" => warn("MCP server", name, " failed", server, out),
        b"needs-auth" => warn("MCP server", name, " needs authentication", server, out),
        _ => Bookkeeping,
    }
}

/// Each turn lists what failed to start again, so the warning is a repeat.
fn warn(
    what: &'static str,
    name: Value<'_>,
    how: &'static str,
    about: Value<'_>,
    out: &mut Decoded,
) -> Signal {
    let [message, error] = about.pick(["message", "error"]);
    let why = Because(if about.is_string() { about } else { message.either(error) });
    let text = out.phrase(&[Fixed(what), Around(" ", name, ""), Fixed(how), why]);
    out.push(Entry::new(Warning, text).repeats())
}

/// A task that completed is not shown: its summary repeats a call or an answer.
fn task_notification(line: &Line<'_>, out: &mut Decoded) -> Result<Signal, Miss> {
    let [status, summary] = line.pick(["status", "summary"]);
    out.is_background = true;
    let failed = need(status, "status", Type::String)?.is("failed");
    if !status.is("completed") {
        let words = [Fixed("task "), Quote(status), Because(summary)];
        out.say(if failed { Error } else { Notice }, &words);
    }
    Ok(progress_unless(failed))
}

fn hook_response(line: &Line<'_>, out: &mut Decoded) -> Result<Signal, Miss> {
    let [name, outcome, code, stderr, output] =
        line.pick(["hook_name", "outcome", "exit_code", "stderr", "output"]);
    need(name, "hook_name", Type::String)?;
    if outcome.is("cancelled") {
        let why = Because(stderr.either(output));
        out.say(Warning, &[Fixed("hook "), Quote(name), Fixed(" was cancelled"), why]);
        return Ok(Signal::Error);
    }
    let exited_badly = code.is_nonzero();
    if !(outcome.is("error") || !outcome.exists() && exited_badly) {
        return Ok(Bookkeeping);
    }
    let (code, why) = (Around(" (exit ", code, ")"), Because(stderr.either(output)));
    Ok(out.say(Error, &[Fixed("hook "), Quote(name), Fixed(" failed"), code, why]))
}
