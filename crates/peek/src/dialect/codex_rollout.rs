//! The session files that codex saves.
//!
//! They hold each message twice: as the model's `response_item`, and as an `event_msg` for the
//! user. Texts are read from the second. So are tool calls, except in older files, which
//! keep only the model's side of those.

mod tools;

use super::{Claim, Description, Line, Types, codex, one_of};
use crate::ItemKind::{Answer, Error, Notice, Prompt, Retry, Start, Thinking, Warning};
use crate::Signal::{self, Bookkeeping, Progress};
use crate::json::{Type, Value};
use crate::model::Word::Fixed;
use crate::model::{Decoded, Entry, Miss, Span, Totals, Verdict, need};

pub(super) const DESCRIPTION: Description = Description {
    name: "codex-rollout",
    program: "codex",
    versions: &["0.177.3"],
    names_sessions: false,
    types: Types::Like(&["session_meta", "event_msg", "response_item", "turn_context"]),
    claims,
    is_weak: None,
    decode,
    buffers: codex::buffers,
};

// The memo's flags.
/// Tool calls are saved as items.
const HAS_ITEMS: u8 = 1;
/// An item has told of the model's last call.
const WAS_TOLD: u8 = 2;
/// Nothing was gained since an error.
const AFTER_ERROR: u8 = 4;

fn claims(line: &Line<'_>) -> Claim {
    let is_own =
        matches!(line.name, b"session_meta" | b"event_msg" | b"response_item" | b"turn_context");
    Claim::of(is_own && line.get("payload").has_type(Type::Object), false)
}

fn decode(line: &Line<'_>, out: &mut Decoded) -> Verdict {
    let payload = || need(line.get("payload"), "payload", Type::Object);
    Ok(match line.name {
        b"event_msg" => return event(payload()?, out),
        b"response_item" => return tools::response_item(payload()?, out),
        b"session_meta" => {
            let [id, mode] = payload()?.pick(["id", "history_mode"]);
            out.session = need(id, "payload.id", Type::String)?.into();
            out.memo.is_again(id);
            out.memo.set(HAS_ITEMS, mode.is("paginated"));
            out.begin_run(Span::Empty);
            ("session_meta", Bookkeeping)
        }
        b"compacted" => {
            payload()?;
            out.say(Notice, &[Fixed("conversation compacted")]);
            ("compacted", Bookkeeping)
        }
        name => {
            let name = one_of! { name;
                "turn_context" "world_state" "token_usage_record" "inter_agent_communication"
                "inter_agent_communication_metadata"
            };
            let name = name.ok_or_else(|| Miss::unknown_type(line.kind))?;
            payload()?;
            (name, Bookkeeping)
        }
    })
}

fn event(event: Value<'_>, out: &mut Decoded) -> Verdict {
    let [kind, message] = event.pick(["type", "message"]);
    let mut says = |name, kind, signal| {
        out.memo.set(AFTER_ERROR, kind == Error);
        out.may_be_last = kind == Error;
        out.push(Entry::new(kind, need(message, "payload.message", Type::String)?));
        Ok((name, signal))
    };
    let name = match kind.raw() {
        b"item_completed" => {
            return item(need(event.get("item"), "payload.item", Type::Object)?, out);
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
            out.push(Entry::new(Start, Span::Empty));
            "task_started"
        }
        b"task_complete" | b"turn_complete" => {
            let [answer, error, millis] =
                event.pick(["last_agent_message", "error", "duration_ms"]);
            out.totals = Totals::of_steps(millis.count());
            out.push(Entry::new(Answer, answer).repeats());
            let failed = out.memo.set(AFTER_ERROR, false) || error.is_set();
            return Ok(("task_complete", out.end(!failed, Span::reason(error), Span::Empty)));
        }
        b"turn_aborted" => {
            out.totals = Totals::of_steps(event.get("duration_ms").count());
            return Ok(("turn_aborted", out.end(false, Span::Empty, event.get("reason").into())));
        }
        b"token_count" => {
            out.totals = out.memo.step(event.get("info").get("total_token_usage"));
            "token_count"
        }
        name => {
            let name = one_of! { name;
                "thread_settings_applied" "thread_goal_updated" "thread_rolled_back"
                "thread_name_updated" "context_compacted" "agent_reasoning_raw_content"
                "entered_review_mode" "exited_review_mode" "exec_command_end" "patch_apply_end"
                "mcp_tool_call_end" "web_search_end" "image_generation_end" "sub_agent_activity"
                "view_image_tool_call"
            };
            name.ok_or_else(|| Miss::unknown_subtype("payload.type", kind))?
        }
    };
    Ok((name, Bookkeeping))
}

fn item(item: Value<'_>, out: &mut Decoded) -> Verdict {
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
        b"HookPrompt" => return Ok(("item_completed/HookPrompt", Bookkeeping)),
        _ => return tools::item(item, kind, out),
    };
    out.memo.set(AFTER_ERROR, false);
    out.push(Entry::new(kind, text));
    Ok((name, if kind == Prompt { Bookkeeping } else { Progress }))
}
