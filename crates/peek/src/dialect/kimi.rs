//! Kimi Code's `stream-json`: the messages of a chat, with a few lines of its own around them.
//!
//! Any chat log looks like those messages, so only its own lines prove the dialect. It prints
//! nothing for a failure, and the hint on how to resume only after a success.

use super::prelude::*;

pub(super) const DESCRIPTION: Description = Description {
    program: "kimi",
    versions: &["2.1.0"],
    names_sessions: false,
    types: Types::Like(&["system.version", "session.resume_hint", "turn.step.retrying", UNTYPED]),
    claims,
    is_weak: None,
    buffers: |_| None,
};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Memo {
    /// The run had a goal, and did not reach it.
    has_missed_goal: bool,
}

fn claims(line: &Line<'_>) -> Claim {
    match (line.get("role").raw(), line.name) {
        (b"meta", b"system.version" | b"session.resume_hint" | b"turn.step.retrying") => {
            Claim::Marked
        }
        (b"assistant", b"") => Claim::of(false, line.has_any(&["content", "tool_calls"])),
        (b"tool", b"") => Claim::of(false, line.get("tool_call_id").exists()),
        (b"user", b"") => Claim::of(false, line.get("content").exists()),
        _ => Claim::No,
    }
}

pub(super) fn decode(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let [role, content] = line.pick(["role", "content"]);
    if line.name.is_empty() {
        return events! { role.raw();
            "assistant" => assistant(content, line.get("tool_calls"), out)?,
            "tool" => {
                let output = content.elements().next().map_or(content, |part| part.get("text"));
                let kind = if has_failed(output) { ToolFailure } else { ToolResult };
                out.push(Entry::new(kind, content).id(line.string("tool_call_id")?))
            },
            "user" => out.text(Prompt, content),
            _ => Err(line.unknown_type()),
        };
    }
    events! { line.name;
        "system.version" if role.is("meta") => {
            *memo = Memo::default();
            out.begin_run(TextSpan::Empty)
        },
        "turn.step.retrying" if role.is("meta") => {
            out.set_error_codes(line.pick(["status_code", "error_name"]));
            let parts = line.pick(["failed_attempt", "max_attempts", "delay_ms", "error_message"]);
            out.retry(parts, Fixed(""))
        },
        "session.resume_hint" if role.is("meta") => {
            out.session = line.string("session_id")?.into();
            out.is_cut_short = core::mem::take(&mut memo.has_missed_goal);
            out.end(true, TextSpan::Empty, TextSpan::Empty)
        },
        "goal.summary" => goal(line, memo, out),
        _ => Err(line.unknown_type()),
    }
}

fn goal(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Signal {
    let [status, reason] = line.pick(["status", "reason"]);
    memo.has_missed_goal = status.is("blocked") || status.is("paused");
    if !memo.has_missed_goal {
        return Bookkeeping;
    }
    out.may_be_fatal();
    out.say(Error, &[Around("the goal is ", status, ""), Because(reason)])
}

fn assistant(content: Value<'_>, calls: Value<'_>, out: &mut Decoded) -> Result<Signal, Miss> {
    if content.is_string() {
        out.text(Answer, content);
    }
    // Its forerunner kimi-cli has blocks.
    for block in content.elements() {
        let [kind, text, think] = block.pick(["type", "text", "think"]);
        out.push(match kind.raw() {
            b"text" => Entry::new(Answer, text),
            b"think" => Entry::new(Thinking, think),
            _ => Entry::unknown(kind),
        });
    }
    for call in calls.elements() {
        let [name, arguments] = call.get("function").pick(["name", "arguments"]);
        need(name, "tool_calls[].function.name", Type::String)?;
        let keys = ["command", "pattern", "path", "query", "url", "description"];
        let gist = embedded::string(arguments, &keys, out);
        let entry = Entry::new(ToolCall, gist).id(call.get("id")).name(name);
        out.push(entry.input("arguments", arguments));
    }
    Ok(Progress)
}

/// Nothing but the wording tells. A command's verdict is the last line of its output, and other
/// tools that fail say only that.
fn has_failed(output: Value<'_>) -> bool {
    const VERDICTS: [&str; 3] =
        ["Command failed with exit code: ", "Command killed by timeout", "Interrupted by user"];
    const REFUSALS: [(&str, &str); 9] = [
        (r#"\""#, r#"\" does not exist."#),
        (r#"\""#, r#"\" is not a file."#),
        (r#"Tool \""#, ""),
        ("Invalid args for tool ", ""),
        ("old_string not found in ", ""),
        ("old_string is not unique in ", ""),
        ("No changes to make: ", ""),
        ("subagent error: ", ""),
        ("<system>ERROR: ", ""),
    ];
    let text = output.raw();
    let last = &text[memchr::memmem::rfind(text, br"\n").map_or(0, |at| at + 2)..];
    let fits = |(start, end): &(&str, &str)| {
        text.starts_with(start.as_bytes()) && text.ends_with(end.as_bytes())
    };
    VERDICTS.iter().any(|words| last.starts_with(words.as_bytes())) || REFUSALS.iter().any(fits)
}
