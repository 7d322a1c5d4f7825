//! The session files that claude saves. They hold its messages, much bookkeeping, and no
//! result: a turn ends with the message after which the model stopped. Some versions save a
//! message before its stop reason is known, and then the records of the Stop hook or of the
//! turn's duration mark the end. The oldest have neither, and simply end with an answer.

mod asides;

use super::claude::{self, message};
use super::prelude::*;

pub(super) const DESCRIPTION: Description = Description {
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
        "pr-link",
        "worktree-state",
    ]),
    claims,
    is_weak: None,
    buffers: claude::buffers,
};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Memo {
    claude: claude::Memo,
    /// The file is the main agent's. A sub-agent's own file has nothing but side chains.
    has_main_chain: bool,
    /// The model has spoken, or been prompted, and no end has followed.
    is_mid_turn: bool,
}

fn claims(line: &Line<'_>) -> Claim {
    let has_session = line.get("sessionId").is_string();
    // What a file may open with, besides a message.
    let is_marked = match line.name {
        b"summary" => line.get("leafUuid").is_string(),
        b"file-history-snapshot" => line.has_all(&["messageId", "snapshot"]),
        b"mode" => has_session && line.get("mode").is_string() && line.key_count() == 3,
        b"api-request-route" | b"queue-operation" | b"last-prompt" | b"permission-mode"
        | b"custom-title" | b"ai-title" | b"agent-name" | b"agent-setting" | b"atis-latch"
        | b"cost-state" | b"pr-link" | b"agent-color" | b"worktree-state" => has_session,
        _ => has_session && line.has_all(&["parentUuid", "isSidechain"]),
    };
    Claim::of(is_marked, false)
}

pub(super) fn decode(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    out.session = line.get("sessionId").into();
    let (name, mut signal) = match line.name {
        b"assistant" => ("assistant", message::assistant(line, &mut memo.claude, out)?),
        b"user" => ("user", message::user(line, out)?),
        _ => {
            place(line, memo, out);
            return asides::decode(line, memo, out);
        }
    };
    memo.has_main_chain |= !line.get("isSidechain").is_true();
    place(line, memo, out);
    if line.name == b"assistant" {
        let dollars = line.get("costUSD").number();
        out.totals = Totals { dollars, ..message::totals(line.get("message")) };
    }
    if !out.is_from_sub_agent() {
        let end = if line.name == b"user" { user } else { assistant };
        signal = end(line, memo, out).unwrap_or(signal);
    }
    Ok((name, signal))
}

/// Gives a line of a side chain to its sub-agent.
fn place(line: &Line<'_>, memo: &Memo, out: &mut Decoded) {
    if memo.has_main_chain && line.get("isSidechain").is_true() {
        out.parent = line.get("agentId").or(line.get("sessionId")).into();
        out.if_last = IfLast::Nothing;
    }
}

/// Starts a turn at a prompt, and ends it at an interrupt.
fn user(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Option<Signal> {
    if out.entries.iter().any(|entry| entry.kind == Notice) {
        let note = out.fixed("interrupted");
        return Some(end(false, note, memo, out));
    }
    let opens_with = |entry: &Entry, words: &str| {
        let TextSpan::Json(at) = entry.text else { return false };
        entry.kind == Prompt && line.value_at(at).string_onward().starts_with(words.as_bytes())
    };
    let is_from_person = |entry: &Entry| {
        let tags = ["<command-", "<local-command-", "<bash-", "<task-notification"];
        entry.kind == Prompt && !tags.iter().any(|tag| opens_with(entry, tag))
    };
    // A Stop hook has sent the model back to work, so the hook's summary will end nothing.
    let is_sent_back = out.entries.iter().any(|entry| opens_with(entry, "Stop hook feedback"));
    if line.get("isMeta").is_true() || line.get("isCompactSummary").is_true() {
        out.entries.retain(|entry| entry.kind != Prompt);
    }
    if is_sent_back || out.entries.iter().any(is_from_person) {
        out.entries.insert(0, Entry::new(Start, TextSpan::Empty));
        memo.is_mid_turn = !is_sent_back;
    }
    None
}

fn assistant(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Option<Signal> {
    let [model, stop] = line.get("message").pick(["model", "stop_reason"]);
    let is_answer = |entry: &&mut Entry| entry.kind == Answer;
    if line.get("isApiErrorMessage").is_true() || line.get("error").is_set() {
        out.entries.iter_mut().filter(is_answer).for_each(|entry| entry.kind = Error);
        return Some(end(false, TextSpan::Empty, memo, out));
    }
    // The CLI fills a gap in the conversation with a message that no model wrote.
    if model.is("<synthetic>") {
        out.entries.iter_mut().filter(is_answer).for_each(|entry| entry.kind = Notice);
        return Some(Bookkeeping);
    }
    memo.is_mid_turn = true;
    let has_answer = out.entries.iter().any(|entry| entry.kind == Answer);
    match stop.raw() {
        b"" => {
            if out.entries.last().is_some_and(|entry| entry.kind == Answer) {
                out.if_last = IfLast::Succeeds;
            }
            None
        }
        b"tool_use" | b"pause_turn" => None,
        // The line of a message's thinking has its stop reason too.
        b"end_turn" | b"stop_sequence" => has_answer.then(|| end(true, TextSpan::Empty, memo, out)),
        _ => Some(end(true, stop.into(), memo, out)),
    }
}

fn end(success: bool, note: TextSpan, memo: &mut Memo, out: &mut Decoded) -> Signal {
    memo.is_mid_turn = false;
    if out.totals.scope == Scope::Nothing {
        out.totals = Totals::of_steps(None);
    }
    out.end(success, TextSpan::Empty, note)
}
