//! The lines of a session file that are no messages.

use super::{Memo, end};
use crate::ItemKind::{Error, Notice, Retry, Unknown, Warning};
use crate::Signal::{self, Bookkeeping};
use crate::dialect::claude::{message, result, system};
use crate::dialect::{Line, one_of};
use crate::json::{Type, Value};
use crate::model::Word::{Around, Because, Fixed};
use crate::model::{Decoded, Echo, Entry, Miss, TextSpan, Totals, Verdict};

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
    let name = match subtype.raw() {
        b"api_error" => {
            let [attempt, most, error] = line.root.pick(["retryAttempt", "maxRetries", "error"]);
            let why = Because(error.get("formatted").either(error));
            out.say(Retry, &[Fixed("retry"), Around(" ", attempt, ""), Around("/", most, ""), why]);
            out.set_error_codes([error.get("status"); 2]);
            return Ok(("system/api_error", Signal::Error));
        }
        b"turn_duration" => return Ok(("system/turn_duration", stop(Bookkeeping, memo, out))),
        b"stop_hook_summary" => {
            let (name, signal) = system::decode(line, &mut memo.claude, out)?;
            return Ok((name, stop(signal, memo, out)));
        }
        // The first versions have no subtypes.
        b"" if !subtype.exists() && line.get("content").is_string() => {
            match line.get("level").raw() {
                b"error" => out.push(Entry::new(Error, line.get("content"))),
                b"warning" => out.push(Entry::new(Warning, line.get("content"))),
                _ => {}
            }
            "system"
        }
        b"model_fallback" | b"scheduled_task_fire" | b"permission_retry" => {
            out.push(Entry::new(Notice, line.get("content")));
            "system/notice"
        }
        b"local_command" => "system/local_command",
        b"away_summary" => "system/away_summary",
        b"bridge_status" => "system/bridge_status",
        b"microcompact_boundary" => "system/microcompact_boundary",
        b"agents_killed" | b"api_metrics" | b"memory_saved" | b"file_snapshot" | b"thinking" => {
            "system/other"
        }
        _ => return system::decode(line, &mut memo.claude, out),
    };
    Ok((name, Bookkeeping))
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
            out.entries.iter_mut().for_each(|entry| entry.echo = Echo::Repeats);
            return Ok(("progress/agent_progress", signal));
        }
        b"hook_progress" if is_stop_hook(data, memo) => {
            return Ok(("progress", stop(Bookkeeping, memo, out)));
        }
        b""
        | b"hook_progress"
        | b"bash_progress"
        | b"powershell_progress"
        | b"mcp_progress"
        | b"agent_progress"
        | b"skill_progress"
        | b"waiting_for_task"
        | b"query_update"
        | b"search_results_received"
        | b"repl_tool_call" => {}
        _ => out.push(Entry::new(Unknown, TextSpan::Empty).name(kind)),
    }
    Ok(("progress", Bookkeeping))
}

/// What the CLI adds to the conversation. Only a failure is shown.
fn attachment(about: Value<'_>, memo: &mut Memo, out: &mut Decoded) -> Signal {
    let [kind, hook, stderr, blocking, failed, unauthenticated] = about.pick([
        "type",
        "hookName",
        "stderr",
        "blockingError",
        "failedMcpServers",
        "needsAuthMcpServers",
    ]);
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
    let name = one_of! { line.name;
        "api-request" "api-request-blob" "api-request-route" "api-request-shape" "atis-latch"
        "call-started" "cost-state" "last-prompt" "queue-operation" "tools-used" "summary"
        "file-history-snapshot" "file-history-delta" "attribution-snapshot"
    };
    // Each version adds more such lines. They stand outside the chain of messages.
    let is_aside = line.get("sessionId").has_type(Type::String)
        && !line.has_any(&["parentUuid", "error", "message"]);
    let name = name.filter(|_| line.has_any(&["sessionId", "messageId", "leafUuid"]));
    let name = name.or(is_aside.then_some("metadata"));
    Ok((name.ok_or_else(|| Miss::unknown_type(line.kind))?, Bookkeeping))
}
