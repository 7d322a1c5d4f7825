//! The protocol's tool calls. An update gives only the keys that have changed.

use super::terminals::{KILLED, Terminals};
use crate::dialect::prelude::*;
use crate::text::{Sink, Unescaper};

/// A `tool_call` if `is_new`, or else a `tool_call_update`.
pub(crate) fn decode(
    tool: Value<'_>,
    is_new: bool,
    mut terminals: Option<&mut Terminals>,
    out: &mut Decoded,
) -> Result<Signal, Miss> {
    let [id, status, title, input, content, output] =
        tool.pick(["toolCallId", "status", "title", "rawInput", "content", "rawOutput"]);
    need(id, "toolCallId", Type::String)?;
    let is_done = matches!(status.raw(), b"completed" | b"failed" | b"cancelled");
    // A call may be announced while the model is still writing its input.
    let awaits_input = input.has_type(Type::Object) && !input.is_telling() && status.is("pending");
    if is_done || !awaits_input && (is_new || title.has_text()) {
        let call = call(tool, out);
        out.push(call.repeats_if(!is_new));
    }
    // A command in the background reports on after its turn.
    out.is_background |= !is_new;
    if let Some(terminals) = &mut terminals {
        content.elements().for_each(|part| terminals.link(id, part));
    }
    if !is_done {
        if status.is("in_progress") {
            out.answers(id);
        }
        // The last update need not repeat the content, unless that only described the call.
        if !is_new && !status.is("pending") && content.has_type(Type::Array) {
            let text = texts(content, out);
            out.push(Entry::new(ToolOutput, text).id(id).repeats());
        }
        return Ok(Progress);
    }
    let terminal = terminals.map(|terminals| terminals.take(id)).unwrap_or_default();
    out.terminal = terminal.id;
    let code = exit_code(tool, output);
    let text = match texts(content, out) {
        TextSpan::Empty if output.is_string() => output.into(),
        TextSpan::Empty => {
            let [content, output, message] = output.pick(["content", "output", "message"]);
            Some(content.or(output).or(message))
                .filter(|text| text.is_string())
                .map_or(TextSpan::Empty, TextSpan::from)
        }
        text => text,
    };
    let has_failed = code.is_some() || terminal.exit != 0 || output.get("timed_out").is_true();
    if status.is("completed") && !has_failed {
        return Ok(out.push(Entry::new(ToolResult, text).id(id).change(content)));
    }
    let note = match code {
        Some(code) => out.exit_note(code),
        None if terminal.exit == KILLED => out.fixed("killed"),
        None if terminal.exit != 0 => out.phrase(&[Fixed("exit "), Count(terminal.exit.into())]),
        None if status.is("cancelled") => status.into(),
        None => TextSpan::Empty,
    };
    let why =
        if text == TextSpan::Empty && code.is_none() { TextSpan::reason(output) } else { text };
    Ok(out.push(Entry::new(ToolFailure, why).id(id).note(note)))
}

/// A request for permission, which may be the first that is heard of its call.
pub(super) fn ask(request: Value<'_>, params: Value<'_>, out: &mut Decoded) -> Signal {
    // Version 2 words the question, and has the call or a command as its subject.
    let [tool, subject, title, description] =
        params.pick(["toolCall", "subject", "title", "description"]);
    let tool = tool.either(subject.get("toolCall"));
    if tool.get("toolCallId").is_string() {
        let call = call(tool, out);
        out.push(call.repeats());
    }
    let (about, command) = (Around(" (", description, ")"), Because(subject.get("command")));
    let words = [Fixed("asks permission"), Because(title), about, command];
    out.ask(request, tool.either(subject).get("toolCallId"), &words)
}

/// The protocol needs only a title, so a tool with no name goes by its kind.
fn call(tool: Value<'_>, out: &mut Decoded) -> Entry {
    let [id, name, tool_name, kind, title, input, content] =
        tool.pick(["toolCallId", "name", "toolName", "kind", "title", "rawInput", "content"]);
    let name = match name.or(tool_name).or(kind) {
        name if name.has_text() && !name.is("other") => name.into(),
        _ => out.fixed("tool"),
    };
    let mut call = gist::call(name, input, out).id(id);
    if call.text == TextSpan::Empty {
        call.text = title.into();
    }
    if content.elements().any(|part| part.get("type").is("diff")) {
        call.change(content)
    } else {
        call
    }
}

/// A command's exit code, if it is not zero. The protocol has no key for it, so each agent
/// has its own.
fn exit_code<'a>(tool: Value<'a>, output: Value<'a>) -> Option<Value<'a>> {
    let [metadata, contents] = output.pick(["metadata", "contents"]);
    let places = [output, metadata, tool.get("_meta").get("terminal_exit")];
    let codes = places.into_iter().chain(contents.elements());
    codes
        .flat_map(|place| place.pick(["exit_code", "exitCode", "exit"]))
        .find(|code| code.is_nonzero())
}

/// The text blocks of a call's content, one to a line.
fn texts(content: Value<'_>, out: &mut Decoded) -> TextSpan {
    let texts = || {
        content
            .elements()
            .map(|part| part.get("content").get("text"))
            .filter(|text| text.has_text())
    };
    if texts().nth(1).is_none() {
        return texts().next().map_or(TextSpan::Empty, TextSpan::from);
    }
    out.lines(|out, _| {
        for text in texts() {
            Unescaper::uncolouring().whole(text, out);
            out.put(b"\n");
        }
    })
}
