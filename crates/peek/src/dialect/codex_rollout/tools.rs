//! The tool calls in a session file of codex.

use memchr::memmem;

use super::Memo;
use crate::dialect::codex::{SNAKE_KEYS, file_change, keyed, mcp_call, named, outcome};
use crate::dialect::prelude::*;

/// A finished call, with its result.
pub(super) fn item(item: Value<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let [id, kind, tool] = item.pick(["id", "type", "tool"]);
    let (name, call) = events! { kind.raw(), "item_completed/";
        "CommandExecution" => shell(item.get("command"), out),
        "FileChange" => {
            let changes = item.get("changes");
            let files = changes.members().map(|(path, change)| (change.get("type"), Key(path)));
            file_change(files, out).input("changes", changes).change(item)
        },
        "McpToolCall" "DynamicToolCall" => mcp_call(item, tool, out),
        "CollabAgentToolCall" => keyed("agent", "prompt", item, out).name(tool),
        "WebSearch" => keyed("web_search", "query", item, out),
        "ImageView" => keyed("view_image", "path", item, out),
        "ImageGeneration" => keyed("image_generation", "revised_prompt", item, out),
        "Sleep" => keyed("sleep", "duration_ms", item, out),
        "Extension" => keyed("extension", "query", item, out).name(item.get("kind").or(kind)),
        _ => Err(Miss::unknown_subtype("payload.item.type", kind)),
    }?;
    (memo.has_items, memo.was_told) = (true, true);
    out.is_background = true;
    out.push(call.id(id));
    let stderr = item.get("stderr");
    let signal = outcome(item, SNAKE_KEYS, id, out);
    // A patch has no `aggregated_output`.
    if let Some(result) = out.entries.last_mut().filter(|result| result.text == TextSpan::Empty) {
        result.text = stderr.or(item.get("stdout")).into();
    }
    Ok((name, signal))
}

/// The script of `[shell, flag, script]`, or else all the words.
fn shell(command: Value<'_>, out: &mut Decoded) -> Entry {
    let mut words = command.elements().skip(1);
    let script = words.next().filter(|flag| flag.is("-c") || flag.is("-lc")).and(words.next());
    named("shell", script.unwrap_or(command).into(), out).input("command", command)
}

/// The model's side of the conversation.
pub(super) fn response_item(item: Value<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let kind = item.get("type");
    let name: &[u8] = match kind.raw() {
        b"agent_message" => return Ok(("response_item/other", report(item, out))),
        b"additional_tools" | b"configuration_update" | b"ghost_snapshot" => b"other",
        b"compaction" | b"compaction_trigger" | b"compaction_summary" => b"other",
        b"context_compaction" | b"image_generation_call" => b"other",
        b"tool_search_call" | b"tool_search_output" => b"other",
        name => name,
    };
    events! { name, "response_item/";
        "function_call" "custom_tool_call" "local_shell_call" "web_search_call" => {
            call(item, memo, out)
        },
        "function_call_output" "custom_tool_call_output" => output(item, memo, out),
        "message" => report(item, out),
        "reasoning" "other" => Bookkeeping,
        _ => Err(Miss::unknown_subtype("payload.type", kind)),
    }
}

/// codex tells the model of a sub-agent's failure in a message, which may be its only trace.
fn report(message: Value<'_>, out: &mut Decoded) -> Signal {
    const FAILED: &[u8] = b"Agent errored: ";
    let [author, content] = message.pick(["author", "content"]);
    let Some(text) = content.elements().next().map(|block| block.get("text")) else {
        return Bookkeeping;
    };
    let why = if text.string_onward().starts_with(b"<subagent_notification>") {
        embedded::string(text, &["errored"], out)
    } else if author.is_set() && memmem::find(text.raw(), br"Payload:\nAgent errored: ").is_some() {
        let whole = out.phrase(&[Quote(text)]);
        out.narrow(whole, |text| Some(memmem::find(text, FAILED)? + FAILED.len()..text.len()))
    } else {
        TextSpan::Empty
    };
    if why == TextSpan::Empty {
        return Bookkeeping;
    }
    out.noted("a sub-agent failed", Entry::new(Error, why))
}

fn call(item: Value<'_>, memo: &mut Memo, out: &mut Decoded) -> Signal {
    memo.was_told = false;
    if memo.has_items {
        return Progress;
    }
    let [kind, id, name, arguments, input, action] =
        item.pick(["type", "call_id", "name", "arguments", "input", "action"]);
    let call = if action.is_set() {
        let call = gist::call(kind.into(), action, out);
        if action.get("command").is_set() { shell(action.get("command"), out) } else { call }
    } else if arguments.is_string() {
        let gist = match embedded::string(arguments, &["cmd", "command", "path", "query"], out) {
            TextSpan::Empty => arguments.into(),
            gist => gist,
        };
        Entry::new(ToolCall, gist).name(name).input("arguments", arguments)
    } else {
        let call = Entry::new(ToolCall, input).name(name).input("input", input);
        if name.is("apply_patch") { call.change(input) } else { call }
    };
    out.push(call.id(id))
}

/// What the model is told of its call. A call that never ran has no item, so this is the only
/// trace of its failure.
fn output(item: Value<'_>, memo: &mut Memo, out: &mut Decoded) -> Signal {
    let [id, output] = item.pick(["call_id", "output"]);
    let first = output.elements().next().map_or(output, |block| block.get("text"));
    let (has_items, failed) = (memo.has_items, has_failed(first));
    if has_items && (!failed || memo.was_told) {
        return Progress;
    }
    if has_items {
        let call = named("tool", TextSpan::Empty, out);
        out.push(call.id(id));
    }
    let text = match first.string_onward() {
        [b'{', ..] => embedded::string(first, &["output", "errored"], out),
        _ => TextSpan::Empty,
    };
    let text = if text == TextSpan::Empty { output.into() } else { text };
    out.push(Entry::new(if failed { ToolFailure } else { ToolResult }, text).id(id))
}

/// Nothing but the wording tells.
fn has_failed(output: Value<'_>) -> bool {
    const REFUSALS: [&str; 7] = [
        "Script failed",
        "unsupported ",
        "failed to ",
        "aborted",
        "apply_patch verification failed",
        "exec_command failed",
        "exec command rejected",
    ];
    let text = output.raw();
    let header = &text[..memmem::find(text, br"\nOutput:").unwrap_or(0)];
    let after =
        |words: &str| Some(&header[memmem::find(header, words.as_bytes())? + words.len()..]);
    let embedded = || embedded::after_key(output, "exit_code").filter(|_| text.starts_with(b"{"));
    let code = after("Exit code: ").or_else(|| after("exited with code ")).or_else(embedded);
    let is_sub_agents = text.starts_with(br#"{\"status\":"#);
    matches!(code, Some([b'1'..=b'9' | b'-', ..]))
        || is_sub_agents && embedded::after_key(output, "errored").is_some()
        || REFUSALS.iter().any(|words| text.starts_with(words.as_bytes()))
}
