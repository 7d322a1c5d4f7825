//! claude's `system` events.

use super::{Line, Memo, progress_unless, retry};
use crate::ItemKind::{Answer, Error, Notice, Retry, Status, ToolFailure, Warning};
use crate::Signal::{self, Bookkeeping, Heartbeat, Progress};
use crate::json::{Root, Type, Value};
use crate::model::Word::{Around, Because, Fixed, Quote};
use crate::model::{Decoded, Entry, Miss, TextSpan, Verdict, Wait, need};

pub(crate) fn decode(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let root = line.root;
    let string = |key| need(root.get(key), key, Type::String);
    Ok(match line.get("subtype").raw() {
        b"init" => {
            out.begin_run(root.get("model"));
            failures_to_start(root, out);
            ("system/init", Bookkeeping)
        }
        b"thinking_tokens" => {
            let tokens = need(root.get("estimated_tokens"), "estimated_tokens", Type::Number)?;
            out.say(Status, &[Around("thinking, ", tokens, " tokens")]);
            ("system/thinking_tokens", Progress)
        }
        b"api_retry" => {
            need(root.get("attempt"), "attempt", Type::Number)?;
            retry(root.value(), out);
            ("system/api_retry", Signal::Error)
        }
        b"permission_denied" => {
            let denial = Entry::new(ToolFailure, TextSpan::reason(line.get("message")));
            out.push(denial.name(string("tool_name")?).id(root.get("tool_use_id")));
            ("system/permission_denied", Signal::Error)
        }
        b"status" => ("system/status", status(root, out)),
        b"compact_boundary" => {
            let before = root.get("compact_metadata").get("pre_tokens");
            let before = before.either(root.get("compactMetadata").get("preTokens"));
            out.say(Notice, &[Fixed("conversation compacted"), Around(" at ", before, " tokens")]);
            ("system/compact_boundary", Progress)
        }
        b"task_started" => {
            out.answers(root.get("tool_use_id"));
            ("system/task_started", Bookkeeping)
        }
        b"task_updated" => ("system/task_updated", task_updated(root.get("patch"), out)),
        b"task_progress" => {
            out.is_background = true;
            ("system/task_progress", Progress)
        }
        b"task_notification" => ("system/task_notification", task_notification(root, out)?),
        b"background_tasks_changed" => ("system/background_tasks_changed", Bookkeeping),
        b"hook_started" => ("system/hook_started", Bookkeeping),
        b"hook_progress" => ("system/hook_progress", Heartbeat),
        b"hook_response" => ("system/hook_response", hook_response(root, out)?),
        b"informational" => {
            let (kind, signal) = match root.get("level").raw() {
                b"error" | b"fatal" => (Error, Signal::Error),
                b"warning" | b"warn" => (Warning, Bookkeeping),
                _ => (Notice, Bookkeeping),
            };
            out.push(Entry::new(kind, string("content")?));
            memo.was_stopped |= root.get("prevent_continuation").is_true();
            ("system/informational", signal)
        }
        _ => return rare(line, out),
    })
}

fn rare(line: &Line<'_>, out: &mut Decoded) -> Verdict {
    let root = line.root;
    let string = |key| need(root.get(key), key, Type::String);
    let mut fail = |name, what, why: Value<'_>| {
        out.say(Error, &[Fixed(what), Because(why)]);
        Ok((name, Signal::Error))
    };
    let name = match line.get("subtype").raw() {
        b"model_refusal_no_fallback" => {
            let why = root.get("content").either(root.get("original_model"));
            return fail("system/model_refusal_no_fallback", "the model refused", why);
        }
        b"mirror_error" => {
            return fail("system/mirror_error", "mirroring failed", line.get("error"));
        }
        b"session_writes_lost" => {
            let why = root.get("error_code");
            return fail("system/session_writes_lost", "session writes were lost", why);
        }
        b"plugin_install" if root.get("status").is("failed") => {
            let why = line.get("error").either(root.get("name"));
            return fail("system/plugin_install", "a plug-in failed to install", why);
        }
        b"files_persisted" => match root.get("failed").elements().next() {
            Some(file) => {
                let why = file.get("error").either(file.get("filename")).either(file);
                return fail("system/files_persisted", "a file was not saved", why);
            }
            None => "system/files_persisted",
        },
        b"stop_hook_summary" => match root.get("hookErrors").elements().next() {
            Some(why) => return fail("system/stop_hook_summary", "a stop hook failed", why),
            None => "system/stop_hook_summary",
        },
        b"control_request_progress" if root.get("status").is("api_retry") => {
            retry(root.value(), out);
            return Ok(("system/control_request_progress", Signal::Error));
        }
        b"model_refusal_fallback" => {
            let [from, to] = root.pick(["original_model", "fallback_model"]);
            let (from, to) = (Around(" ", from, ""), Around(", falling back to ", to, ""));
            out.say(Retry, &[Fixed("the model"), from, Fixed(" refused"), to]);
            return Ok(("system/model_refusal_fallback", Signal::Error));
        }
        b"session_state_changed" => {
            if string("state")?.is("requires_action") {
                out.waits();
            } else {
                out.wait = Wait::Over;
            }
            "system/session_state_changed"
        }
        b"notification" => {
            out.push(Entry::new(Notice, string("text")?));
            "system/notification"
        }
        b"local_command_output" => {
            out.push(Entry::new(Answer, string("content")?));
            "system/local_command_output"
        }
        b"worker_shutting_down" => {
            out.say(Warning, &[Fixed("shutting down"), Because(root.get("reason"))]);
            "system/worker_shutting_down"
        }
        b"plugin_install" => "system/plugin_install",
        b"post_turn_summary" => "system/post_turn_summary",
        b"task_summary" => "system/task_summary",
        b"session_metadata" => "system/session_metadata",
        b"commands_changed" => "system/commands_changed",
        b"memory_recall" => "system/memory_recall",
        b"elicitation_complete" => "system/elicitation_complete",
        b"control_request_progress" => "system/control_request_progress",
        _ => return Err(Miss::unknown_subtype("subtype", line.get("subtype"))),
    };
    Ok((name, Bookkeeping))
}

fn failures_to_start(root: Root<'_>, out: &mut Decoded) {
    let [servers, plugins] = root.pick(["mcp_servers", "plugin_errors"]);
    servers.elements().for_each(|server| mcp_server(server, server.get("name"), out));
    plugins
        .elements()
        .for_each(|plugin| warn("plug-in", plugin.get("plugin"), " failed", plugin, out));
}

/// Warns of an MCP server whose `status` says that its tools are missing.
pub(crate) fn mcp_server(server: Value<'_>, name: Value<'_>, out: &mut Decoded) {
    match server.get("status").raw() {
        b"failed" | b"disconnected" => warn("MCP server", name, " failed", server, out),
        b"needs-auth" => warn("MCP server", name, " needs authentication", server, out),
        _ => {}
    }
}

/// Each turn lists what failed to start again, so the warning is a repeat.
fn warn(
    what: &'static str,
    name: Value<'_>,
    how: &'static str,
    about: Value<'_>,
    out: &mut Decoded,
) {
    let [message, error] = about.pick(["message", "error"]);
    let why = Because(if about.is_string() { about } else { message.either(error) });
    let text = out.phrase(&[Fixed(what), Around(" ", name, ""), Fixed(how), why]);
    out.push(Entry::new(Warning, text).repeats());
}

fn task_updated(patch: Value<'_>, out: &mut Decoded) -> Signal {
    let error = patch.get("error");
    if !error.is_telling() {
        return Bookkeeping;
    }
    out.say(Error, &[Fixed("task failed"), Because(error)]);
    Signal::Error
}

fn status(root: Root<'_>, out: &mut Decoded) -> Signal {
    let [result, error] = root.pick(["compact_result", "compact_error"]);
    if !result.is("failed") {
        return Bookkeeping;
    }
    out.say(Error, &[Fixed("compacting failed"), Because(error)]);
    Signal::Error
}

/// A task that completed is not shown: its summary repeats a call or an answer.
fn task_notification(root: Root<'_>, out: &mut Decoded) -> Result<Signal, Miss> {
    let [status, summary] = root.pick(["status", "summary"]);
    out.is_background = true;
    let failed = need(status, "status", Type::String)?.is("failed");
    if !status.is("completed") {
        let words = [Fixed("task "), Quote(status), Because(summary)];
        out.say(if failed { Error } else { Notice }, &words);
    }
    Ok(progress_unless(failed))
}

fn hook_response(root: Root<'_>, out: &mut Decoded) -> Result<Signal, Miss> {
    let [name, outcome, code, stderr, output] =
        root.pick(["hook_name", "outcome", "exit_code", "stderr", "output"]);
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
    out.say(Error, &[Fixed("hook "), Quote(name), Fixed(" failed"), code, why]);
    Ok(Signal::Error)
}
