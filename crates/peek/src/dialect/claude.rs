//! claude's `stream-json`, whose shape several other CLIs share.

pub(super) mod message;
pub(super) mod result;
pub(super) mod system;

use super::{Args, Claim, Description, Line, Types};
use crate::ItemKind::{Error, Notice, Retry, Status, Warning};
use crate::Signal::{self, Bookkeeping, Heartbeat, Progress};
use crate::json::{Root, Type, Value};
use crate::model::Word::{Around, Because, Fixed, Millis, Quote};
use crate::model::{Decoded, Entry, Miss, TextSpan, Verdict, need};

pub(super) const DESCRIPTION: Description = Description {
    program: "claude",
    versions: &["2.0.76", "2.1.358"],
    names_sessions: true,
    types: Types::Any,
    claims,
    is_weak: Some(is_weak),
    buffers,
};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Memo {
    /// The agent's last message was cut off, or a hook has stopped it.
    was_stopped: bool,
    /// The id of the agent's message that is arriving in fragments.
    message: u64,
}

fn claims(line: &Line<'_>) -> Claim {
    Claim::of(fits(line), line.name == b"keep_alive")
}

/// Whether the line has the marks that claude shares with the CLIs that follow its shape.
#[inline]
pub(super) fn fits(line: &Line<'_>) -> bool {
    line.session_id.is_string() || line.name.starts_with(b"control_")
}

/// Whether it is the line that begins a run, which is where those CLIs differ.
#[inline]
pub(super) fn is_init(line: &Line<'_>) -> bool {
    line.name == b"system" && line.get("subtype").is("init") && line.session_id.is_string()
}

/// Decodes for one of those CLIs. They give no price, so their closing line counts tokens.
pub(super) fn decode_alike(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let decoded = decode(line, memo, out)?;
    out.totals.shown_tokens = out.totals.tokens.in_and_out();
    out.may_be_a_copy = out.begins_run;
    Ok(decoded)
}

pub(super) fn buffers(args: &Args<'_>) -> Option<&'static str> {
    let is_text = matches!(args.value(&["--output-format"]), None | Some("text"));
    let waits = is_text && args.has(&["-p", "--print"]);
    let text = waits.then_some("claude -p without --output-format stream-json");
    args.json_format(&["--output-format"]).or(text)
}

/// Whether another program could log the line that decoded as `event`: that shows
/// little or nothing of it, and it lacks the key that claude would give it.
fn is_weak(line: &Line<'_>, event: &str) -> bool {
    !matches!(line.name, b"assistant" | b"user" | b"stream_event" | b"result")
        && lacks_own_key(line, event)
}

fn lacks_own_key(line: &Line<'_>, event: &str) -> bool {
    let keys: &[&str] = match event.strip_prefix("system/").unwrap_or(event) {
        "status" => {
            let status = line.get("status");
            let is_known = status.is("compacting") || status.is("requesting") || !status.is_set();
            if status.exists() && is_known {
                return false;
            }
            &["compact_result"]
        }
        "init" => &["model", "tools", "mcp_servers"],
        "keep_alive" => &[],
        "active_goal" | "autocompact_state" => &["value"],
        "background_tasks_changed" => &["tasks"],
        "commands_changed" => &["commands"],
        "compact_boundary" => &["compact_metadata"],
        "control_request_progress" => &["request_id", "status"],
        "conversation_reset" => &["new_conversation_id"],
        "elicitation_complete" => &["elicitation_id"],
        "files_persisted" => &["files", "failed"],
        "hook_started" | "hook_progress" => &["hook_id", "hook_name"],
        "memory_recall" => &["memories"],
        "plugin_install" => &["status"],
        "post_turn_summary" => &["status_category"],
        "session_metadata" => &["metadata"],
        "stop_hook_summary" => &["hookErrors"],
        "task_started" | "task_progress" => &["task_id"],
        "task_updated" => &["patch"],
        "task_summary" => &["detail"],
        "transcript_mirror" => &["entries"],
        _ => return false,
    };
    !line.has_any(keys) && !line.is_bare()
}

pub(super) fn decode(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let root = line.root;
    out.session = line.session_id.into();
    match line.name {
        b"assistant" => message::assistant(line, memo, out),
        b"user" => message::user(line, out),
        b"stream_event" => message::stream_event(line, memo, out),
        b"system" => system::decode(line, memo, out),
        b"result" => {
            let decoded = result::decode(line, memo, out)?;
            if out.success == Some(true) {
                need(line.get("is_error"), "is_error", Type::Boolean)?;
            }
            // In a stream that was joined late, the first thing to tell apart the CLIs that copy
            // this shape is a result, in which they give no price.
            out.may_be_a_copy = out.totals.dollars.is_none();
            Ok(decoded)
        }
        b"tool_progress" => tool_progress(root, out),
        b"rate_limit_event" => rate_limit(root, out),
        b"control_request" => control_request(root, out),
        b"control_response" => control_response(root, out),
        b"control_cancel_request" => {
            out.answers(need(root.get("request_id"), "request_id", Type::String)?);
            Ok(("control_cancel_request", Bookkeeping))
        }
        b"keep_alive" => {
            out.push(Entry::new(Status, TextSpan::Empty));
            Ok(("keep_alive", Heartbeat))
        }
        b"conversation_reset" => {
            out.say(Notice, &[Fixed("conversation cleared")]);
            Ok(("conversation_reset", Bookkeeping))
        }
        b"tool_use_summary" => {
            out.push(Entry::new(Notice, need(root.get("summary"), "summary", Type::String)?));
            Ok(("tool_use_summary", Bookkeeping))
        }
        b"active_goal" => Ok(("active_goal", Bookkeeping)),
        b"autocompact_state" => Ok(("autocompact_state", Bookkeeping)),
        b"transcript_mirror" => Ok(("transcript_mirror", Bookkeeping)),
        b"prompt_suggestion" => {
            need(root.get("suggestion"), "suggestion", Type::String)?;
            Ok(("prompt_suggestion", Bookkeeping))
        }
        b"auth_status" => {
            // The output may be the address at which to sign in.
            out.push(Entry::new(Notice, need(root.get("output"), "output", Type::Array)?));
            let error = line.get("error");
            if error.is_telling() {
                out.push(Entry::new(Error, TextSpan::reason(error)));
                return Ok(("auth_status", Signal::Error));
            }
            Ok(("auth_status", Bookkeeping))
        }
        _ => Err(Miss::unknown_type(line.kind)),
    }
}

/// With or without `heartbeat`, it comes from a timer and tells of nothing gained.
fn tool_progress(root: Root<'_>, out: &mut Decoded) -> Verdict {
    let [tool, seconds, retry] = root.pick(["tool_name", "elapsed_time_seconds", "subagent_retry"]);
    need(tool, "tool_name", Type::String)?;
    // A heartbeat makes up an id of its own, and has the call's as its parent.
    let call = if root.get("heartbeat").is_true() { "parent_tool_use_id" } else { "tool_use_id" };
    out.answers(root.get(call));
    if retry.has_type(Type::Object) {
        self::retry(retry, out);
        return Ok(("tool_progress", Signal::Error));
    }
    let elapsed = seconds.count().map_or(Fixed(""), |seconds| Millis(seconds.saturating_mul(1000)));
    let text =
        out.phrase(&[Fixed(if seconds.is_set() { "running for " } else { "running" }), elapsed]);
    out.push(Entry::new(Status, text).name(tool));
    Ok(("tool_progress", Heartbeat))
}

fn retry(about: Value<'_>, out: &mut Decoded) {
    let [attempt, most, delay, status, error, category] = about.pick([
        "attempt",
        "max_retries",
        "retry_delay_ms",
        "error_status",
        "error",
        "error_category",
    ]);
    out.set_error_codes([error.either(category), status]);
    let (pause, delay) = delay.count().map_or(("", Fixed("")), |delay| (" in ", Millis(delay)));
    let status = match status {
        _ if status.is_set() => Around(" (HTTP ", status, ")"),
        _ if status.exists() => Fixed(" (no response)"),
        _ => Fixed(""),
    };
    let (attempt, most) = (Around(" ", attempt, ""), Around("/", most, ""));
    let why = Because(error.either(category));
    out.say(Retry, &[Fixed("retry"), attempt, most, Fixed(pause), delay, why, status]);
}

fn rate_limit(root: Root<'_>, out: &mut Decoded) -> Verdict {
    let info = need(root.get("rate_limit_info"), "rate_limit_info", Type::Object)?;
    let [status, window, resets] = info.pick(["status", "rateLimitType", "resetsAt"]);
    let (kind, text, signal) = match status.raw() {
        b"allowed" => return Ok(("rate_limit_event", Bookkeeping)),
        b"allowed_warning" => (Warning, "close to the rate limit", Bookkeeping),
        b"rejected" if info.get("isUsingOverage").is_true() => {
            (Warning, "rate limit reached, using overage", Bookkeeping)
        }
        b"rejected" => (Error, "rate limit reached, request rejected", Signal::Error),
        _ => return Err(Miss::unknown_subtype("rate_limit_info.status", status)),
    };
    let resets = Around(", resets at Unix time ", resets, "");
    out.say(kind, &[Fixed(text), Around(" (", window, ")"), resets]);
    Ok(("rate_limit_event", signal))
}

fn control_request(root: Root<'_>, out: &mut Decoded) -> Verdict {
    let [id, request] = root.pick(["request_id", "request"]);
    need(id, "request_id", Type::String)?;
    let call = request.get("tool_use_id");
    let subtype = need(request, "request", Type::Object)?.get("subtype");
    let name = match subtype.raw() {
        b"can_use_tool" => {
            let tool = need(request.get("tool_name"), "request.tool_name", Type::String)?;
            out.ask(id, call, &[Fixed("asks permission to use "), Quote(tool)]);
            "control_request/can_use_tool"
        }
        b"elicitation" => {
            out.ask(id, call, &[Fixed("asks for input"), Around(": ", request.get("message"), "")]);
            "control_request/elicitation"
        }
        b"request_user_dialog" => {
            out.ask(id, call, &[Fixed("asks for input")]);
            "control_request/request_user_dialog"
        }
        b"hook_callback" => "control_request/hook_callback",
        b"mcp_message" => "control_request/mcp_message",
        _ => return Err(Miss::unknown_subtype("request.subtype", subtype)),
    };
    Ok((name, Bookkeeping))
}

fn control_response(root: Root<'_>, out: &mut Decoded) -> Verdict {
    let response = need(root.get("response"), "response", Type::Object)?;
    let [subtype, id] = response.pick(["subtype", "request_id"]);
    out.answers(need(id, "response.request_id", Type::String)?);
    match subtype.raw() {
        b"success" => Ok(("control_response/success", Bookkeeping)),
        b"error" => {
            let why = Because(response.get("error"));
            out.say(Error, &[Fixed("control request failed"), why]);
            Ok(("control_response/error", Signal::Error))
        }
        _ => Err(Miss::unknown_subtype("response.subtype", subtype)),
    }
}

/// [`Progress`], unless something in the event failed.
fn progress_unless(failed: bool) -> Signal {
    if failed { Signal::Error } else { Progress }
}
