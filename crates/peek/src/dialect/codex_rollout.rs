//! The session files that codex saves.
//!
//! They hold each message twice: as the model's `response_item`, and as an `event_msg` for the
//! user. Texts are read from the second. So are tool calls, except in older files, which
//! keep only the model's side of those. The oldest have nothing but that side, with no wrapper.
//! Files from before turns were marked simply end with an answer.

mod tools;

use super::{Claim, Description, Line, Types, UNTYPED, codex, one_of};
use crate::ItemKind::{self, Answer, Error, Notice, Prompt, Retry, Start, Thinking, Warning};
use crate::Signal::{self, Bookkeeping, Progress};
use crate::json::{Type, Value};
use crate::model::Word::{Because, Fixed};
use crate::model::{Decoded, Entry, IfLast, Miss, Scope, TextSpan, Totals, Verdict, need};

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
            Claim::of(
                is_header || line.get("record_type").is("state") && line.key_count() == 1,
                false,
            )
        }
        _ => Claim::No,
    }
}

fn begin(meta: Value<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let [id, mode] = meta.pick(["id", "history_mode"]);
    out.session = need(id, "payload.id", Type::String)?.into();
    *memo = Memo { has_items: mode.is("paginated"), lacks_turns: true, ..Memo::default() };
    out.begin_run(TextSpan::Empty);
    Ok(("session_meta", Bookkeeping))
}

/// Pushes a message of either side's, which opens or may end a turn that nothing else marks.
fn say(kind: ItemKind, text: Value<'_>, memo: &Memo, out: &mut Decoded) {
    match kind {
        Prompt if memo.lacks_turns => out.push(Entry::new(Start, TextSpan::Empty)),
        Answer if memo.lacks_turns => out.if_last = IfLast::Succeeds,
        _ => {}
    }
    out.push(Entry::new(kind, text));
}

/// A line of the oldest files.
fn unwrapped(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let [role, content] = line.root.pick(["role", "content"]);
    let mut says = |kind, text, signal| {
        say(kind, text, memo, out);
        Ok((
            if kind == Thinking { "response_item/reasoning" } else { "response_item/message" },
            signal,
        ))
    };
    match (line.name, role.raw()) {
        (b"message", b"assistant") => says(Answer, content, Progress),
        (b"message", b"user") => says(Prompt, content, Bookkeeping),
        (b"reasoning", _) => says(Thinking, line.get("summary"), Progress),
        _ => tools::response_item(line.root.value(), memo, out)
            .map_err(|_| Miss::unknown_type(line.kind)),
    }
}

pub(super) fn decode(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let payload = || need(line.get("payload"), "payload", Type::Object);
    Ok(match line.name {
        b"event_msg" => return event(payload()?, memo, out),
        b"response_item" => return tools::response_item(payload()?, memo, out),
        b"session_meta" => return begin(payload()?, memo, out),
        b"" if line.get("record_type").exists() => ("state", Bookkeeping),
        b"" if line.get("instructions").exists() => return begin(line.root.value(), memo, out),
        _ if memo.lacks_turns && !line.get("payload").exists() => {
            return unwrapped(line, memo, out);
        }
        b"compacted" => {
            payload()?;
            out.say(Notice, &[Fixed("conversation compacted")]);
            ("compacted", Bookkeeping)
        }
        name => {
            let name = one_of! { name;
                "turn_context" "world_state" "token_usage_record" "inter_agent_communication"
                "inter_agent_communication_metadata" "realtime_item" "security_risk_score"
                "retained_context"
            };
            let name = name.ok_or_else(|| Miss::unknown_type(line.kind))?;
            payload()?;
            (name, Bookkeeping)
        }
    })
}

fn event(event: Value<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let [kind, message] = event.pick(["type", "message"]);
    let mut says = |name, kind, signal| {
        memo.is_after_error = kind == Error;
        if kind == Error {
            out.may_be_fatal();
        }
        out.set_error_codes([event.get("codex_error_info"); 2]);
        say(kind, need(message, "payload.message", Type::String)?, memo, out);
        Ok((name, signal))
    };
    let name = match kind.raw() {
        b"item_completed" => {
            return item(need(event.get("item"), "payload.item", Type::Object)?, memo, out);
        }
        b"agent_message" => return says("agent_message", Answer, Progress),
        b"user_message" => return says("user_message", Prompt, Bookkeeping),
        b"warning" => return says("warning", Warning, Bookkeeping),
        b"stream_error" => return says("stream_error", Retry, Signal::Error),
        b"error" => return says("error", Error, Signal::Error),
        b"agent_reasoning" => {
            out.push(Entry::new(Thinking, event.get("text")));
            return Ok(("agent_reasoning", Progress));
        }
        b"task_started" | b"turn_started" => {
            out.push(Entry::new(Start, TextSpan::Empty));
            memo.lacks_turns = false;
            "task_started"
        }
        b"task_complete" | b"turn_complete" => {
            let [answer, error, millis] =
                event.pick(["last_agent_message", "error", "duration_ms"]);
            out.totals = Totals::of_steps(millis.count());
            out.push(Entry::new(Answer, answer).repeats());
            out.set_error_codes([error.get("codex_error_info"); 2]);
            let failed = core::mem::take(&mut memo.is_after_error) || error.is_set();
            return Ok((
                "task_complete",
                out.end(!failed, TextSpan::reason(error), TextSpan::Empty),
            ));
        }
        b"turn_aborted" => {
            out.totals = Totals::of_steps(event.get("duration_ms").count());
            return Ok((
                "turn_aborted",
                out.end(false, TextSpan::Empty, event.get("reason").into()),
            ));
        }
        b"token_count" => {
            let tokens = codex::tokens(event.get("info").get("total_token_usage"));
            out.totals = Totals::new(Scope::Session { own: None }, tokens);
            "token_count"
        }
        // The call's own output tells of a sub-agent that failed, so these need not.
        name if name.starts_with(b"collab_") => "collab",
        b"guardian_warning" => return says("guardian_warning", Warning, Bookkeeping),
        b"deprecation_notice" => {
            out.say(Warning, &[Fixed("deprecated"), Because(event.get("summary"))]);
            "deprecation_notice"
        }
        name => {
            let name = one_of! { name;
                "thread_settings_applied" "thread_goal_updated" "thread_rolled_back"
                "thread_name_updated" "context_compacted" "agent_reasoning_raw_content"
                "entered_review_mode" "exited_review_mode" "exec_command_end" "patch_apply_end"
                "mcp_tool_call_end" "web_search_end" "image_generation_end" "sub_agent_activity"
                "view_image_tool_call" "undo_started" "undo_completed" "guardian_assessment"
                "dynamic_tool_call_request" "dynamic_tool_call_response" "item_started"
                "exec_command_begin" "patch_apply_begin" "mcp_tool_call_begin" "web_search_begin"
                "image_generation_begin" "turn_diff" "plan_update" "background_event"
                "session_configured" "shutdown_complete" "hook_started" "hook_completed"
                "model_reroute" "agent_reasoning_section_break"
            };
            name.ok_or_else(|| Miss::unknown_subtype("payload.type", kind))?
        }
    };
    Ok((name, Bookkeeping))
}

fn item(item: Value<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let [kind, content, text, summary] = item.pick(["type", "content", "text", "summary_text"]);
    let (name, kind, text) = match kind.raw() {
        b"UserMessage" => ("item_completed/UserMessage", Prompt, content),
        b"AgentMessage" => ("item_completed/AgentMessage", Answer, content),
        b"Reasoning" => {
            ("item_completed/Reasoning", Thinking, summary.either(item.get("raw_content")))
        }
        b"Plan" => ("item_completed/Plan", Answer, text),
        b"ContextCompaction" => return Ok(("item_completed/ContextCompaction", Bookkeeping)),
        b"SubAgentActivity" => return Ok(("item_completed/SubAgentActivity", Bookkeeping)),
        b"EnteredReviewMode" => {
            ("item_completed/EnteredReviewMode", Prompt, item.get("user_facing_hint"))
        }
        b"ExitedReviewMode" => return Ok(("item_completed/ExitedReviewMode", Bookkeeping)),
        b"FunctionCallOutput" => return Ok(("item_completed/FunctionCallOutput", Bookkeeping)),
        b"HookPrompt" => return Ok(("item_completed/HookPrompt", Bookkeeping)),
        _ => return tools::item(item, kind, memo, out),
    };
    memo.is_after_error = false;
    out.push(Entry::new(kind, text));
    Ok((name, if kind == Prompt { Bookkeeping } else { Progress }))
}
