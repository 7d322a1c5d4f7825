//! The session files that codex saves.
//!
//! They hold each message twice: as the model's `response_item`, and as an `event_msg` for the
//! user. Texts are read from the second. So are tool calls, except in older files, which
//! keep only the model's side of those. The oldest have nothing but that side, with no wrapper.
//! Files from before turns were marked simply end with an answer.

mod tools;

use super::codex;
use super::prelude::*;

pub(super) const DESCRIPTION: Description = Description {
    program: "codex",
    versions: &["0.177.3"],
    names_sessions: false,
    types: Types::Like(&["session_meta", "event_msg", "response_item", "turn_context", UNTYPED]),
    claims,
    is_weak: None,
    buffers: codex::buffers,
};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Memo {
    /// Tool calls are saved as items.
    has_items: bool,
    /// An item has told of the model's last call.
    was_told: bool,
    /// Nothing was gained since an error.
    is_after_error: bool,
    /// The file was read from its start, and has marked no turn.
    lacks_turns: bool,
}

fn claims(line: &Line<'_>) -> Claim {
    match line.name {
        b"session_meta" | b"event_msg" | b"response_item" | b"turn_context" => {
            Claim::of(line.get("payload").has_type(Type::Object), false)
        }
        b"" => {
            let is_header = line.has_all(&["instructions", "id", "timestamp"])
                && line.key_count() == 3 + usize::from(line.get("git").exists());
            let is_state = line.get("record_type").is("state") && line.key_count() == 1;
            Claim::of(is_header || is_state, false)
        }
        _ => Claim::No,
    }
}

fn begin(meta: Value<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let [id, mode] = meta.pick(["id", "history_mode"]);
    out.session = need(id, "payload.id", Type::String)?.into();
    *memo = Memo { has_items: mode.is("paginated"), lacks_turns: true, ..Memo::default() };
    Ok(("session_meta", out.begin_run(TextSpan::Empty)))
}

/// Pushes a message of either side's, which opens or may end a turn that nothing else marks.
fn say(kind: ItemKind, text: Value<'_>, memo: &mut Memo, out: &mut Decoded) -> Signal {
    memo.is_after_error = false;
    match kind {
        Prompt if memo.lacks_turns => _ = out.start(),
        Answer if memo.lacks_turns => out.if_last = IfLast::Succeeds,
        _ => {}
    }
    out.text(kind, text)
}

/// A line of the oldest files.
fn unwrapped(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let [role, content] = line.pick(["role", "content"]);
    events! { line.name, "response_item/";
        "message" if role.is("assistant") => say(Answer, content, memo, out),
        "message" if role.is("user") => say(Prompt, content, memo, out),
        "reasoning" => out.text(Thinking, line.get("summary")),
        _ => tools::response_item(line.value(), memo, out).map_err(|_| line.unknown_type()),
    }
}

pub(super) fn decode(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let payload = || line.need("payload", Type::Object);
    match line.name {
        b"event_msg" => event(payload()?, memo, out),
        b"response_item" => tools::response_item(payload()?, memo, out),
        b"session_meta" => begin(payload()?, memo, out),
        b"" if line.get("record_type").exists() => Ok(("state", Bookkeeping)),
        b"" if line.get("instructions").exists() => begin(line.value(), memo, out),
        _ if memo.lacks_turns && !line.get("payload").exists() => unwrapped(line, memo, out),
        name => events! { name;
            "compacted" => {
                payload()?;
                out.compacted();
                Bookkeeping
            },
            "turn_context" "world_state" "token_usage_record" "inter_agent_communication"
            "inter_agent_communication_metadata" "realtime_item" "security_risk_score"
            "retained_context" => payload().map(|_| Bookkeeping)?,
            _ => Err(line.unknown_type()),
        },
    }
}

fn event(event: Value<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let [kind, message] = event.pick(["type", "message"]);
    let message = || need(message, "payload.message", Type::String);
    let name: &[u8] = match kind.raw() {
        b"item_completed" => {
            return item(need(event.get("item"), "payload.item", Type::Object)?, memo, out);
        }
        b"turn_started" => b"task_started",
        b"turn_complete" => b"task_complete",
        // The call's own output tells of a sub-agent that failed, so these need not.
        name if name.starts_with(b"collab_") => return Ok(("collab", Bookkeeping)),
        name => name,
    };
    events! { name;
        "token_count" => {
            let tokens = codex::tokens(event.get("info").get("total_token_usage"));
            out.totals = Totals::new(Scope::Session { own: None }, tokens);
            Bookkeeping
        },
        "agent_message" => say(Answer, message()?, memo, out),
        "user_message" => say(Prompt, message()?, memo, out),
        "agent_reasoning" => out.text(Thinking, event.get("text")),
        "warning" "guardian_warning" => out.text(Warning, message()?),
        "deprecation_notice" => out.report(Warning, "deprecated", event.get("summary")),
        "stream_error" => {
            memo.is_after_error = false;
            out.set_error_codes([event.get("codex_error_info"); 2]);
            out.text(Retry, message()?)
        },
        "error" => {
            memo.is_after_error = true;
            out.set_error_codes([event.get("codex_error_info"); 2]);
            out.fatal(message()?)
        },
        "task_started" => {
            memo.lacks_turns = false;
            out.start()
        },
        "task_complete" => {
            let [answer, error, millis] =
                event.pick(["last_agent_message", "error", "duration_ms"]);
            out.totals = Totals::of_steps(millis.count());
            out.push(Entry::new(Answer, answer).repeats());
            out.set_error_codes([error.get("codex_error_info"); 2]);
            let failed = core::mem::take(&mut memo.is_after_error) || error.is_set();
            out.end(!failed, TextSpan::reason(error), TextSpan::Empty)
        },
        "turn_aborted" => {
            out.totals = Totals::of_steps(event.get("duration_ms").count());
            out.end(false, TextSpan::Empty, event.get("reason").into())
        },
        "thread_settings_applied" "thread_goal_updated" "thread_rolled_back" "thread_name_updated"
        "context_compacted" "agent_reasoning_raw_content" "entered_review_mode" "exited_review_mode"
        "exec_command_end" "patch_apply_end" "mcp_tool_call_end" "web_search_end"
        "image_generation_end" "sub_agent_activity" "view_image_tool_call" "undo_started"
        "undo_completed" "guardian_assessment" "dynamic_tool_call_request"
        "dynamic_tool_call_response" "item_started" "exec_command_begin" "patch_apply_begin"
        "mcp_tool_call_begin" "web_search_begin" "image_generation_begin" "turn_diff" "plan_update"
        "background_event" "session_configured" "shutdown_complete" "hook_started" "hook_completed"
        "model_reroute" "agent_reasoning_section_break" => Bookkeeping,
        _ => Err(Miss::unknown_subtype("payload.type", kind)),
    }
}

fn item(item: Value<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let [kind, content, text, summary] = item.pick(["type", "content", "text", "summary_text"]);
    let mut prose = |kind, text: Value<'_>| {
        memo.is_after_error = false;
        out.text(kind, text)
    };
    events! { kind.raw(), "item_completed/";
        "UserMessage" => prose(Prompt, content),
        "AgentMessage" => prose(Answer, content),
        "Reasoning" => prose(Thinking, summary.either(item.get("raw_content"))),
        "Plan" => prose(Answer, text),
        "EnteredReviewMode" => prose(Prompt, item.get("user_facing_hint")),
        "ContextCompaction" "SubAgentActivity" "ExitedReviewMode" "FunctionCallOutput"
        "HookPrompt" => Bookkeeping,
        _ => tools::item(item, memo, out),
    }
}
