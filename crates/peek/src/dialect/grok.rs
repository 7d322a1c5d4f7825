//! grok's two formats. `streaming-json` borrows its tool calls from the Agent Client
//! Protocol, and `streaming-messages-json` has claude's shape.

use super::prelude::*;
use super::{acp, claude};

pub(super) const DESCRIPTION: Description = Description {
    program: "grok",
    versions: &["1.0.41"],
    names_sessions: false,
    types: Types::Like(&[
        "available_commands",
        "text",
        "thought",
        "tool_call",
        "usage",
        "end",
        "max_turns_reached",
        "system",
    ]),
    claims,
    is_weak: None,
    buffers,
};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Memo {
    claude: claude::Memo,
    has_begun: bool,
    is_out_of_turns: bool,
}

fn claims(line: &Line<'_>) -> Claim {
    match line.name {
        b"text" | b"thought" => Claim::of(false, line.get("data").is_string()),
        b"available_commands" => Claim::of(line.has_all(&["tools", "commands"]), false),
        b"tool_call" => Claim::of(line.has_all(&["toolCallId", "toolName", "title"]), false),
        b"tool_call_update" => Claim::of(line.has_all(&["toolCallId", "rawOutput"]), false),
        b"end" => Claim::of(line.has_all(&["stopReason", "sessionId"]), false),
        b"max_turns_reached" => Claim::of(line.is_bare(), false),
        b"usage" => Claim::of(false, line.get("usage").has_type(Type::Object)),
        _ => {
            let is_marked = claude::is_init(line)
                && line.has_all(&["apiKeySource", "skills", "slash_commands"])
                && !line.has_any(&["claude_code_version", "output_style"]);
            Claim::of(is_marked, claude::fits(line))
        }
    }
}

fn buffers(args: &Args<'_>) -> Option<&'static str> {
    let is_schema = |word: &&str| {
        word.starts_with("--") && word.split('=').next().is_some_and(|flag| flag.contains("schema"))
    };
    let schema = args.words.iter().any(is_schema).then_some("grok with a schema");
    args.json_format(&["--output-format"]).or(schema)
}

pub(super) fn decode(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    events! { line.name;
        "text" => out.text(AnswerDelta, line.string("data")?),
        "thought" => out.text(ThinkingDelta, line.string("data")?),
        // It comes first, and again with each step.
        "available_commands" => match core::mem::replace(&mut memo.has_begun, true) {
            true => Bookkeeping,
            false => out.begin_run(TextSpan::Empty),
        },
        "usage" => {
            out.totals = Totals::of_step(Tokens::of_usage(line.need("usage", Type::Object)?));
            out.at_edge(Edge::Message)
        },
        "tool_call" => acp::tool::decode(line.value(), true, None, out)?,
        "tool_call_update" => acp::tool::decode(line.value(), false, None, out)?,
        "plan" => gist::push_plan(line.need("entries", Type::Array)?, out),
        "max_turns_reached" => {
            memo.is_out_of_turns = true;
            out.may_be_fatal();
            out.say(Warning, &[Fixed("max turns reached")]);
            Signal::Error
        },
        "auto_compact_completed" => out.compacted(),
        "auto_compact_failed" => out.compacting_failed(line.get("error")),
        // No `end` follows it.
        "error" => {
            let has_figures = line.has_any(&["usage", "num_turns", "total_cost_usd"]);
            let message = line.error_message(if has_figures { usize::MAX } else { 2 })?;
            *memo = Memo::default();
            out.totals = if has_figures { totals(line) } else { Totals::of_steps(None) };
            out.end(false, message.into(), TextSpan::Empty)
        },
        "end" => end(line, memo, out)?,
        "auto_compact_started" "auto_compact_cancelled" "auto_continue_completed"
        "image_compressed" => Bookkeeping,
        _ => message(line, memo, out),
    }
}

fn totals(line: &Line<'_>) -> Totals {
    let [usage, turns, dollars] = line.pick(["usage", "num_turns", "total_cost_usd"]);
    let totals = Totals::of_turn(Tokens::of_usage(usage));
    Totals { turns: turns.count(), dollars: dollars.number(), ..totals }
}

fn end(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Result<Signal, Miss> {
    let stop = line.string("stopReason")?;
    out.session = line.get("sessionId").into();
    out.totals = totals(line);
    let why = line.get("structuredOutputError").either(line.get("error"));
    let failed = why.is_telling() || line.says_error();
    let note = match core::mem::take(memo).is_out_of_turns {
        true => out.fixed("max turns reached"),
        false => acp::stop_note(stop),
    };
    Ok(out.end(!failed && !stop.is("error"), TextSpan::reason(why), note))
}

/// A line of claude's shape. A tool's result is JSON in a string, and is never marked as an
/// error if the tool ran.
fn message(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let (name, mut signal) = claude::decode_alike(line, &mut memo.claude, out)?;
    for n in 0..out.entries.len() {
        let Entry { kind: ToolResult | ToolFailure, text: TextSpan::Json(at), .. } = out.entries[n]
        else {
            continue;
        };
        let result = line.value_at(at);
        if !result.string_onward().starts_with(br#"{\"type\":"#) {
            continue;
        }
        let keys = ["output_for_prompt", "tool_output_for_prompt", "content"];
        let text = embedded::string(result, &keys, out);
        let entry = &mut out.entries[n];
        if text != TextSpan::Empty {
            entry.text = text;
        }
        if has_failed(result) {
            (entry.kind, signal) = (ToolFailure, Signal::Error);
        }
    }
    Ok((name, signal))
}

fn has_failed(result: Value<'_>) -> bool {
    embedded::after_key(result, "exit_code")
        .is_some_and(|code| matches!(code, [b'1'..=b'9' | b'-', ..]))
        || embedded::after_key(result, "timed_out").is_some_and(|flag| flag.starts_with(b"true"))
}
