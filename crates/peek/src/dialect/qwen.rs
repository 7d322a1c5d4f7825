//! qwen's `stream-json`: claude's shape, with failures that pose as answers.

use super::claude;
use super::prelude::*;

pub(super) const DESCRIPTION: Description = Description {
    program: "qwen",
    versions: &["0.15.10", "0.24.4"],
    names_sessions: true,
    types: Types::Like(&["system", "stream_event", "result"]),
    claims,
    is_weak: None,
    buffers: |args| args.json_format(&["--output-format", "-o"]),
};

pub(super) type Memo = claude::Memo;

const API_ERROR: &[u8] = b"[API Error";

fn claims(line: &Line<'_>) -> Claim {
    let is_marked = match line.name {
        b"system" => line.get("qwen_code_version").exists(),
        b"stream_event" => line.get("event").get("type").is("goal_state"),
        b"result" => {
            let is_free = !line.get("total_cost_usd").exists();
            is_free && ends_in_api_error(line.get("result"))
        }
        _ => false,
    };
    Claim::of(is_marked && claude::fits(line), claude::fits(line))
}

pub(super) fn decode(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    out.session = line.session_id.into();
    match (line.name, line.get("event").get("type").raw()) {
        (b"stream_event", b"goal_state") => return Ok(("stream_event/goal_state", Bookkeeping)),
        (b"stream_event", b"active_goal") => return Ok(("stream_event/active_goal", Bookkeeping)),
        (b"stream_event", b"tool_progress") => {
            let progress = line.get("event").get("content");
            out.text(Status, progress.or(progress.get("message")));
            return Ok(("stream_event/tool_progress", Progress));
        }
        (b"system", _) if line.get("subtype").is("session_start") => {
            let model = line.get("model").or(line.get("data").get("model"));
            return Ok(("system/session_start", out.begin_run(model)));
        }
        _ => {}
    }
    let (name, mut signal) = claude::decode_alike(line, memo, out)?;
    // Its input has the cached tokens in it, under keys for which claude's has not.
    out.totals.tokens.total_input = out.totals.tokens.input;
    let result = line.get("result");
    if out.success == Some(true) && ends_in_api_error(result) {
        out.entries.retain(|entry| !matches!(entry.kind, Answer | End));
        return Ok((name, out.end(false, result.into(), TextSpan::Empty)));
    }
    let text = |at| line.value_at(at).string_onward();
    let is_error =
        |entry: &Entry| matches!(entry.text, TextSpan::Json(at) if text(at).starts_with(API_ERROR));
    // The whole message follows its one delta.
    out.entries.retain(|entry| entry.kind != AnswerDelta || !is_error(entry));
    let is_answer = |entry: &&mut Entry| entry.kind == Answer && is_error(entry);
    if let (Progress, Some(entry)) = (signal, out.entries.iter_mut().find(is_answer)) {
        (entry.kind, signal) = (Error, Signal::Error);
        out.may_be_fatal();
    }
    Ok((name, signal))
}

/// qwen 0.15 adds a failed request's error to the answer, and reports a success.
fn ends_in_api_error(answer: Value<'_>) -> bool {
    let text = answer.raw();
    text.starts_with(API_ERROR)
        || text.ends_with(b"]") && memchr::memmem::find(text, b"[API Error: ").is_some()
}
