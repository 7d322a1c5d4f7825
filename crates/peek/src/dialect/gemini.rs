//! gemini's `stream-json`.

use super::prelude::*;

pub(super) const DESCRIPTION: Description = Description {
    program: "gemini",
    versions: &["0.72.0"],
    names_sessions: false,
    types: Types::Like(&["init", "message", "tool_", "error", "result"]),
    claims,
    is_weak: Some(is_weak),
    buffers: |args| args.json_format(&["--output-format", "-o"]),
};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Memo {
    /// Nothing was gained since an error. gemini calls a run that it then breaks off a success.
    is_after_error: bool,
}

fn claims(line: &Line<'_>) -> Claim {
    let is_marked = matches!(
        line.name,
        b"init" | b"message" | b"tool_use" | b"tool_result" | b"error" | b"result"
    ) && line.get("timestamp").is_string()
        && !line.get("uuid").exists()
        && !line.get("subtype").exists();
    Claim::of(is_marked, false)
}

/// Whether a log or a chat export could hold the same line.
fn is_weak(line: &Line<'_>, _: &str) -> bool {
    // A run that fails to start prints nothing but such a result.
    let is_lone_failure = || {
        line.get("error").pick(["type", "message"]).iter().all(|value| value.has_text())
            && line.key_count() == 4
    };
    match line.name {
        b"message" => !line.get("delta").is_true(),
        b"result" => !line.get("stats").get("tool_calls").exists() && !is_lone_failure(),
        name => name == b"error",
    }
}

pub(super) fn decode(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let decoded = events! { line.name;
        "init" => {
            out.session = line.string("session_id")?.into();
            out.begin_run(line.string("model")?)
        },
        "tool_use" => {
            let (name, id) = (line.string("tool_name")?, line.string("tool_id")?);
            gist::push(name, line.get("parameters"), id, out)
        },
        "tool_result" => {
            let entry = match succeeded(line.get("status"))? {
                true => Entry::new(ToolResult, line.get("output")),
                false => Entry::failure(line.get("error").either(line.get("output"))),
            };
            out.push(entry.id(line.string("tool_id")?))
        },
        "error" => {
            let (severity, message) = (line.string("severity")?, line.error_message(4)?);
            if severity.is("warning") { out.text(Warning, message) } else { out.fatal(message) };
            Signal::Error
        },
        "result" => {
            let success = !line.says_error() && succeeded(line.get("status"))?;
            let [stats, error] = line.pick(["stats", "error"]);
            let [millis, total] = stats.pick(["duration_ms", "total_tokens"]).map(Value::count);
            let counts = stats.pick(["input_tokens", "cached", "output_tokens"]);
            let totals = Totals::of_turn(Tokens::with_cache_inside(counts));
            out.totals = Totals { millis, shown_tokens: total, ..totals };
            out.is_cut_short = memo.is_after_error;
            out.set_error_codes(error.pick(["type", "code"]));
            out.end(success, TextSpan::reason(error), TextSpan::Empty)
        },
        _ => if line.name == b"message" { message(line, out) } else { Err(line.unknown_type()) },
    }?;
    line.string("timestamp")?;
    if line.name != b"tool_result" {
        memo.is_after_error = line.name == b"error";
    }
    Ok(decoded)
}

fn message(line: &Line<'_>, out: &mut Decoded) -> Verdict {
    let (role, content) = (line.get("role"), line.string("content"));
    events! { role.raw(), "message/";
        "assistant" if line.get("delta").is_true() => out.text(AnswerDelta, content?),
        "assistant" => out.text(Answer, content?),
        "user" => out.text(Prompt, content?),
        _ => Err(Miss::unknown_subtype("role", role)),
    }
}

fn succeeded(status: Value<'_>) -> Result<bool, Miss> {
    match status.raw() {
        b"success" => Ok(true),
        b"error" | b"failed" | b"cancelled" => Ok(false),
        _ => Err(Miss::unknown_subtype("status", status)),
    }
}
