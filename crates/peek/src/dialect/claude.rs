//! claude's `stream-json`, whose shape several other CLIs share.

pub(super) mod message;
pub(super) mod result;
pub(super) mod system;

use super::prelude::*;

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
    out.session = line.session_id.into();
    match line.name {
        b"assistant" => Ok(("assistant", message::assistant(line, memo, out)?)),
        b"user" => Ok(("user", message::user(line, out)?)),
        b"stream_event" => message::stream_event(line, memo, out),
        b"system" => system::decode(line, memo, out),
        b"result" => {
            let decoded = result::decode(line, memo, out)?;
            if out.success == Some(true) {
                line.need("is_error", Type::Boolean)?;
            }
            // In a stream that was joined late, the first thing to tell apart the CLIs that copy
            // this shape is a result, in which they give no price.
            out.may_be_a_copy = out.totals.dollars.is_none();
            Ok(decoded)
        }
        b"control_request" => control_request(line, out),
        b"control_response" => control_response(line, out),
        name => events! { name;
            "tool_progress" => tool_progress(line, out)?,
            "rate_limit_event" => rate_limit(line.need("rate_limit_info", Type::Object)?, out)?,
            "control_cancel_request" => out.answers(line.string("request_id")?),
            "keep_alive" => out.text(Status, TextSpan::Empty),
            "conversation_reset" => out.say(Notice, &[Fixed("conversation cleared")]),
            "tool_use_summary" => out.text(Notice, line.string("summary")?),
            "active_goal" "autocompact_state" "transcript_mirror" => Bookkeeping,
            "prompt_suggestion" => line.string("suggestion").map(|_| Bookkeeping)?,
            "auth_status" => {
                // The output may be the address at which to sign in.
                out.text(Notice, line.need("output", Type::Array)?);
                match TextSpan::reason(line.get("error")) {
                    TextSpan::Empty => Bookkeeping,
                    why => out.text(Error, why),
                }
            },
            _ => Err(line.unknown_type()),
        },
    }
}

/// With or without `heartbeat`, it comes from a timer and tells of nothing gained.
fn tool_progress(line: &Line<'_>, out: &mut Decoded) -> Result<Signal, Miss> {
    let tool = line.string("tool_name")?;
    let [seconds, sub_agents_retry] = line.pick(["elapsed_time_seconds", "subagent_retry"]);
    // A heartbeat makes up an id of its own, and has the call's as its parent.
    let call = if line.get("heartbeat").is_true() { "parent_tool_use_id" } else { "tool_use_id" };
    out.answers(line.get(call));
    if sub_agents_retry.has_type(Type::Object) {
        return Ok(retry(sub_agents_retry, out));
    }
    let text = match seconds.count() {
        Some(seconds) => out.phrase(&[Fixed("running for "), Millis(seconds.saturating_mul(1000))]),
        None => out.fixed("running"),
    };
    Ok(out.push(Entry::new(Status, text).name(tool)))
}

fn retry(about: Value<'_>, out: &mut Decoded) -> Signal {
    let [attempt, most, delay] = about.pick(["attempt", "max_retries", "retry_delay_ms"]);
    let [status, error, category] = about.pick(["error_status", "error", "error_category"]);
    out.set_error_codes([error.either(category), status]);
    let is_null = status.exists() && !status.is_set();
    let status = if is_null { Fixed(" (no response)") } else { Around(" (HTTP ", status, ")") };
    out.retry([attempt, most, delay, error.either(category)], status)
}

fn rate_limit(info: Value<'_>, out: &mut Decoded) -> Result<Signal, Miss> {
    let [status, window, resets] = info.pick(["status", "rateLimitType", "resetsAt"]);
    let (kind, text) = match status.raw() {
        b"allowed" => return Ok(Bookkeeping),
        b"allowed_warning" => (Warning, "close to the rate limit"),
        b"rejected" if info.get("isUsingOverage").is_true() => {
            (Warning, "rate limit reached, using overage")
        }
        b"rejected" => (Error, "rate limit reached, request rejected"),
        _ => return Err(Miss::unknown_subtype("rate_limit_info.status", status)),
    };
    let resets = Around(", resets at Unix time ", resets, "");
    Ok(out.say(kind, &[Fixed(text), Around(" (", window, ")"), resets]))
}

fn control_request(line: &Line<'_>, out: &mut Decoded) -> Verdict {
    let (id, request) = (line.string("request_id")?, line.need("request", Type::Object)?);
    let [subtype, call, tool, message] =
        request.pick(["subtype", "tool_use_id", "tool_name", "message"]);
    events! { subtype.raw(), "control_request/";
        "can_use_tool" => {
            need(tool, "request.tool_name", Type::String)?;
            out.ask(id, call, &[Fixed("asks permission to use "), Quote(tool)])
        },
        "elicitation" => out.ask(id, call, &[Fixed("asks for input"), Around(": ", message, "")]),
        "request_user_dialog" => out.ask(id, call, &[Fixed("asks for input")]),
        "hook_callback" "mcp_message" => Bookkeeping,
        _ => Err(Miss::unknown_subtype("request.subtype", subtype)),
    }
}

fn control_response(line: &Line<'_>, out: &mut Decoded) -> Verdict {
    let response = line.need("response", Type::Object)?;
    let [subtype, id, error] = response.pick(["subtype", "request_id", "error"]);
    out.answers(need(id, "response.request_id", Type::String)?);
    events! { subtype.raw(), "control_response/";
        "success" => Bookkeeping,
        "error" => out.report(Error, "control request failed", error),
        _ => Err(Miss::unknown_subtype("response.subtype", subtype)),
    }
}

/// [`Progress`], unless something in the event failed.
fn progress_unless(failed: bool) -> Signal {
    if failed { Signal::Error } else { Progress }
}
