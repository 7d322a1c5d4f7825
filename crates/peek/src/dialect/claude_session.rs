//! The session files that claude saves. They hold its messages, much bookkeeping, and no
//! result: a turn ends with the message after which the model stopped.

use super::claude::{self, message, system};
use super::{Claim, Description, Line, Types, one_of};
use crate::ItemKind::{Answer, Error, Notice, Prompt, Retry, Start, Warning};
use crate::Signal::{self, Bookkeeping};
use crate::json::{Type, Value};
use crate::model::Word::{Around, Because, Fixed};
use crate::model::{Decoded, Entry, Miss, Span, Totals, Verdict};

pub(super) const DESCRIPTION: Description = Description {
    name: "claude-session",
    program: "claude",
    versions: &["2.1.358"],
    names_sessions: true,
    types: Types::Like(&[
        "user",
        "assistant",
        "system",
        "attachment",
        "progress",
        "summary",
        "api-request",
        "queue-operation",
        "file-history",
        "last-prompt",
        "permission-mode",
        "custom-title",
        "ai-title",
        "agent-",
        "atis-latch",
        "cost-state",
        "mode",
    ]),
    claims,
    is_weak: None,
    decode,
    buffers: claude::buffers,
};

// The memo's flags.
/// The file is the main agent's. A sub-agent's own file has nothing but side chains.
const HAS_MAIN_CHAIN: u8 = 1;
const IS_MID_TURN: u8 = 2;

fn claims(line: &Line<'_>) -> Claim {
    let has_session = line.get("sessionId").is_string();
    // What a file may open with, besides a message.
    let is_marked = match line.name {
        b"summary" => line.get("leafUuid").is_string(),
        b"file-history-snapshot" => line.has_all(&["messageId", "snapshot"]),
        b"mode" => has_session && line.get("mode").is_string() && line.key_count() == 3,
        b"api-request-route" | b"queue-operation" | b"last-prompt" | b"permission-mode"
        | b"custom-title" | b"ai-title" | b"agent-name" | b"agent-setting" | b"atis-latch"
        | b"cost-state" => has_session,
        _ => has_session && line.has_all(&["parentUuid", "isSidechain"]),
    };
    Claim::of(is_marked, false)
}

fn decode(line: &Line<'_>, out: &mut Decoded) -> Verdict {
    out.session = line.get("sessionId").into();
    let (name, mut signal) = match line.name {
        b"assistant" => message::assistant(line, out)?,
        b"user" => message::user(line, out)?,
        b"system" => return system(line, out),
        b"attachment" => return Ok(("attachment", attachment(line.get("attachment"), out))),
        _ => return bookkeeping(line, out),
    };
    if !line.get("isSidechain").is_true() {
        out.memo.set(HAS_MAIN_CHAIN, true);
    } else if out.memo.has(HAS_MAIN_CHAIN) {
        (out.parent, out.may_be_last) =
            (line.get("agentId").or(line.get("sessionId")).into(), false);
    }
    if line.name == b"assistant" {
        // Each block of a message is a line, and repeats the message's usage.
        let [id, usage] = line.get("message").pick(["id", "usage"]);
        let is_again = out.memo.is_again(id);
        out.totals = Totals { turns: Some(u64::from(!is_again)), ..out.memo.step(usage) };
    }
    if out.parent == Span::Empty {
        let end = if line.name == b"user" { user(line, out) } else { assistant(line, out) };
        signal = end.unwrap_or(signal);
    }
    Ok((name, signal))
}

/// Starts a turn at a prompt, and ends it at an interrupt.
fn user(line: &Line<'_>, out: &mut Decoded) -> Option<Signal> {
    if out.entries.iter().any(|entry| entry.kind == Notice) {
        let note = out.fixed("interrupted");
        return Some(end(false, note, out));
    }
    let is_from_cli = |entry: &Entry| {
        const TAGS: [&[u8]; 4] =
            [b"<command-", b"<local-command-", b"<bash-", b"<task-notification"];
        let Span::Json(at) = entry.text else { return false };
        TAGS.iter().any(|tag| line.value_at(at).string_onward().starts_with(tag))
    };
    if line.get("isMeta").is_true() || line.get("isCompactSummary").is_true() {
        out.entries.retain(|entry| entry.kind != Prompt);
    } else if out.entries.iter().any(|entry| entry.kind == Prompt && !is_from_cli(entry)) {
        out.entries.insert(0, Entry::new(Start, Span::Empty));
        out.memo.set(IS_MID_TURN, true);
    }
    None
}

fn assistant(line: &Line<'_>, out: &mut Decoded) -> Option<Signal> {
    let [model, stop] = line.get("message").pick(["model", "stop_reason"]);
    let is_answer = |entry: &&mut Entry| entry.kind == Answer;
    if line.get("isApiErrorMessage").is_true() || line.get("error").is_set() {
        out.entries.iter_mut().filter(is_answer).for_each(|entry| entry.kind = Error);
        return Some(end(false, Span::Empty, out));
    }
    // The CLI fills a gap in the conversation with a message that no model wrote.
    if model.is("<synthetic>") {
        out.entries.iter_mut().filter(is_answer).for_each(|entry| entry.kind = Notice);
        return Some(Bookkeeping);
    }
    out.memo.set(IS_MID_TURN, true);
    let has_answer = out.entries.iter().any(|entry| entry.kind == Answer);
    match stop.raw() {
        b"" | b"tool_use" | b"pause_turn" => None,
        // The line of a message's thinking has its stop reason too.
        b"end_turn" | b"stop_sequence" => has_answer.then(|| end(true, Span::Empty, out)),
        _ => Some(end(true, stop.into(), out)),
    }
}

fn end(success: bool, note: Span, out: &mut Decoded) -> Signal {
    out.memo.set(IS_MID_TURN, false);
    out.totals.per_step = true;
    out.end(success, Span::Empty, note)
}

fn system(line: &Line<'_>, out: &mut Decoded) -> Verdict {
    out.is_background = true;
    Ok(match line.get("subtype").raw() {
        b"api_error" => {
            let [attempt, most, error] = line.root.pick(["retryAttempt", "maxRetries", "error"]);
            let why = Because(error.get("formatted").either(error));
            out.say(Retry, &[Fixed("retry"), Around(" ", attempt, ""), Around("/", most, ""), why]);
            ("system/api_error", Signal::Error)
        }
        // Some versions save a message before its stop reason is known.
        b"turn_duration" if out.memo.has(IS_MID_TURN) => {
            ("system/turn_duration", end(true, Span::Empty, out))
        }
        name => {
            let known = match name {
                b"turn_duration" => "system/turn_duration",
                b"local_command" => "system/local_command",
                b"away_summary" => "system/away_summary",
                b"bridge_status" => "system/bridge_status",
                b"microcompact_boundary" => "system/microcompact_boundary",
                _ => return system::decode(line, out),
            };
            (known, Bookkeeping)
        }
    })
}

/// What the CLI adds to the conversation. Only a failure is shown.
fn attachment(about: Value<'_>, out: &mut Decoded) -> Signal {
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
            return end(false, note, out);
        }
        b"hook_cancelled" => " was cancelled",
        b"hook_stopped_continuation" => " stopped the turn",
        b"hook_blocking_error" | b"hook_non_blocking_error" | b"hook_error_during_execution" => {
            " failed"
        }
        _ => return Bookkeeping,
    };
    let why = stderr.either(blocking.get("blockingError")).either(about.get("message"));
    out.say(Error, &[Fixed("hook"), Around(" ", hook, ""), Fixed(how), Because(why)]);
    Signal::Error
}

fn bookkeeping(line: &Line<'_>, out: &mut Decoded) -> Verdict {
    if line.name == b"cost-state" {
        out.totals.dollars = line.get("totalCostUSD").number();
        out.totals.is_cost_running = true;
    }
    let name = one_of! { line.name;
        "api-request" "api-request-blob" "api-request-route" "api-request-shape" "atis-latch"
        "call-started" "cost-state" "last-prompt" "queue-operation" "tools-used" "summary"
        "progress" "file-history-snapshot" "file-history-delta" "attribution-snapshot"
    };
    // Each version adds more such lines. They stand outside the chain of messages.
    let is_aside = line.get("sessionId").has_type(Type::String)
        && !line.has_any(&["parentUuid", "error", "message"]);
    let name = name.filter(|_| line.has_any(&["sessionId", "messageId", "leafUuid"]));
    let name = name.or(is_aside.then_some("metadata"));
    Ok((name.ok_or_else(|| Miss::unknown_type(line.kind))?, Bookkeeping))
}
