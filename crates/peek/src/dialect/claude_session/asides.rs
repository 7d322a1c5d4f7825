//! The lines of a session file that are no messages.

use super::{Memo, end};
use crate::dialect::claude::{message, result, system};
use crate::dialect::prelude::*;

pub(super) fn decode(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    match line.name {
        b"system" => system(line, memo, out),
        b"progress" => progress(line, memo, out),
        b"attachment" => Ok(("attachment", attachment(line.get("attachment"), memo, out))),
        _ => bookkeeping(line, out),
    }
}

/// Whether a hook's record is that of the hook that runs when the file's own agent is done.
fn is_stop_hook(about: Value<'_>, memo: &Memo) -> bool {
    let event = about.get("hookEvent");
    event.is("Stop") || event.is("SubagentStop") && !memo.has_main_chain
}

/// Ends the turn, if its last message has not, and else gives `signal`.
fn stop(signal: Signal, memo: &mut Memo, out: &mut Decoded) -> Signal {
    match memo.is_mid_turn && !out.is_from_sub_agent() {
        true => end(true, TextSpan::Empty, memo, out),
        false => signal,
    }
}

fn system(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    out.is_background = true;
    let subtype = line.get("subtype");
    // The first versions have no subtypes.
    if !subtype.exists() && line.get("content").is_string() {
        let level = line.get("level");
        if level.is("error") || level.is("warning") {
            out.text(if level.is("error") { Error } else { Warning }, line.get("content"));
        }
        return Ok(("system", Bookkeeping));
    }
    match subtype.raw() {
        b"model_fallback" | b"scheduled_task_fire" | b"permission_retry" => {
            Ok(("system/notice", out.text(Notice, line.get("content"))))
        }
        b"agents_killed" | b"api_metrics" | b"memory_saved" | b"file_snapshot" | b"thinking" => {
            Ok(("system/other", Bookkeeping))
        }
        name => events! { name, "system/";
            "api_error" => {
                let [attempt, most, delay, error] =
                    line.pick(["retryAttempt", "maxRetries", "retryInMs", "error"]);
                out.set_error_codes([error.get("status"); 2]);
                out.retry([attempt, most, delay, error.get("formatted").either(error)], Fixed(""))
            },
            "turn_duration" => stop(Bookkeeping, memo, out),
            "stop_hook_summary" => stop(system::decode(line, &mut memo.claude, out)?.1, memo, out),
            "local_command" "away_summary" "bridge_status" "microcompact_boundary" => Bookkeeping,
            _ => system::decode(line, &mut memo.claude, out),
        },
    }
}

fn progress(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let data = line.get("data");
    let [kind, message, agent] = data.pick(["type", "message", "agentId"]);
    out.is_background = true;
    match kind.raw() {
        b"agent_progress" | b"skill_progress" if message.is_set() => {
            out.parent = line.get("parentToolUseID").or(agent).or(line.get("sessionId")).into();
            let signal = message::wrapped(message, out)?;
            // The file may hold a message twice, or hold its side chain too.
            out.entries.iter_mut().for_each(|entry| entry.may_repeat = true);
            return Ok(("progress/agent_progress", signal));
        }
        b"hook_progress" if is_stop_hook(data, memo) => {
            return Ok(("progress", stop(Bookkeeping, memo, out)));
        }
        b"" | b"hook_progress" | b"agent_progress" | b"skill_progress" => {}
        b"bash_progress" | b"powershell_progress" | b"mcp_progress" | b"repl_tool_call" => {}
        b"waiting_for_task" | b"query_update" | b"search_results_received" => {}
        _ => _ = out.push(Entry::unknown(kind)),
    }
    Ok(("progress", Bookkeeping))
}

/// What the CLI adds to the conversation. Only a failure is shown.
fn attachment(about: Value<'_>, memo: &mut Memo, out: &mut Decoded) -> Signal {
    let [kind, hook, stderr, blocking] =
        about.pick(["type", "hookName", "stderr", "blockingError"]);
    let [failed, unauthenticated] = about.pick(["failedMcpServers", "needsAuthMcpServers"]);
    for (servers, how) in [(failed, " failed"), (unauthenticated, " needs authentication")] {
        for server in servers.elements() {
            let name = Around(" ", server.or(server.get("name")), "");
            out.say(Warning, &[Fixed("MCP server"), name, Fixed(how)]);
        }
    }
    let how = match kind.raw() {
        b"max_turns_reached" => {
            let note = out.fixed("max turns reached");
            return end(false, note, memo, out);
        }
        b"hook_cancelled" => " was cancelled",
        b"hook_stopped_continuation" => " stopped the turn",
        b"hook_blocking_error" | b"hook_non_blocking_error" | b"hook_error_during_execution" => {
            " failed"
        }
        b"hook_success" if is_stop_hook(about, memo) => return stop(Bookkeeping, memo, out),
        _ => return Bookkeeping,
    };
    let why = stderr.either(blocking.get("blockingError")).either(about.get("message"));
    out.say(Error, &[Fixed("hook"), Around(" ", hook, ""), Fixed(how), Because(why)]);
    match kind.raw() {
        b"hook_stopped_continuation" if !is_stop_hook(about, memo) && memo.is_mid_turn => {
            let note = out.fixed("hook_stopped");
            end(true, note, memo, out)
        }
        b"hook_blocking_error" => Signal::Error,
        _ if is_stop_hook(about, memo) => stop(Signal::Error, memo, out),
        _ => Signal::Error,
    }
}

fn bookkeeping(line: &Line<'_>, out: &mut Decoded) -> Verdict {
    if line.name == b"cost-state" {
        let dollars = line.get("totalCostUSD").number();
        let tokens = result::tokens(line.get("usage"), line.get("modelUsage"));
        out.totals = Totals { dollars, is_cost_running: true, ..tokens };
    }
    let is_marked = line.has_any(&["sessionId", "messageId", "leafUuid"]);
    // Each version adds more such lines. They stand outside the chain of messages.
    let is_aside =
        line.get("sessionId").is_string() && !line.has_any(&["parentUuid", "error", "message"]);
    events! { line.name;
        "api-request" "api-request-blob" "api-request-route" "api-request-shape" "atis-latch"
        "call-started" "cost-state" "last-prompt" "queue-operation" "tools-used" "summary"
        "file-history-snapshot" "file-history-delta" "attribution-snapshot"
            if is_marked => Bookkeeping,
        _ => if is_aside { Ok(("metadata", Bookkeeping)) } else { Err(line.unknown_type()) },
    }
}
