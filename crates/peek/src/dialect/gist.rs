//! The gist of a tool call, from whatever its input holds.

use super::prelude::*;

/// Pushes the [`call`] with this `id`.
#[inline]
pub(super) fn push(name: Value<'_>, input: Value<'_>, id: Value<'_>, out: &mut Decoded) -> Signal {
    let call = call(name.into(), input, out);
    out.push(call.id(id))
}

/// A call to the tool `name`. Tools are told by their input's keys, so that
/// those of any CLI, plug-in or later version get a gist.
pub(super) fn call(name: TextSpan, input: Value<'_>, out: &mut Decoded) -> Entry {
    let [command, description, pattern, file_path, camel_path, path, todos] =
        input.pick(["command", "description", "pattern", "file_path", "filePath", "path", "todos"]);
    let path = file_path.or(camel_path).or(path);
    let (text, note) = if command.has_text() {
        (command.into(), description.into())
    } else if pattern.has_text() {
        (pattern.into(), path.into())
    } else if path.has_text() {
        (path.into(), TextSpan::Empty)
    } else if todos.has_type(Type::Array) {
        (plan(todos, out), TextSpan::Empty)
    } else {
        other(input, description, out)
    };
    let call = Entry::new(ToolCall, text).name(name).note(note).input("", input);
    if input.has_type(Type::Object) { call.change(input) } else { call }
}

fn other(input: Value<'_>, description: Value<'_>, out: &mut Decoded) -> (TextSpan, TextSpan) {
    let [subject, query, url, task, status, glob] =
        input.pick(["subject", "query", "url", "taskId", "status", "globPattern"]);
    if task.is_set() {
        return (out.phrase(&[Around("#", task, ""), Around(" ", status, "")]), TextSpan::Empty);
    }
    let mut values = input.members().map(|(_, value)| value);
    let named = subject.or(query).or(url).or(glob).or(description);
    let text = Some(named).filter(|named| named.has_text());
    let text = text.or_else(|| values.find(|value| value.has_text()));
    (text.map_or(TextSpan::Empty, TextSpan::from), TextSpan::Empty)
}

/// Pushes a [`plan`] that is no tool's input.
pub(super) fn push_plan(todos: Value<'_>, out: &mut Decoded) -> Signal {
    let progress = plan(todos, out);
    out.noted("plan", Entry::new(Notice, progress));
    Progress
}

/// How far a to-do list has got, and what is next.
pub(super) fn plan(todos: Value<'_>, out: &mut Decoded) -> TextSpan {
    let (mut done, mut all) = (0, 0);
    let (mut active, mut waiting) = (None, None);
    for todo in todos.elements() {
        let [status, completed, content, text, description, step] =
            todo.pick(["status", "completed", "content", "text", "description", "step"]);
        let title = content.or(text).or(description).or(step);
        all += 1;
        if completed.is_true() || status.is("completed") || status.is("TODO_STATUS_COMPLETED") {
            done += 1;
        } else if status.is("in_progress") || status.is("inProgress") {
            active.get_or_insert(title);
        } else if !status.is("cancelled") {
            waiting.get_or_insert(title);
        }
    }
    let next = active.or(waiting).map_or(Fixed(""), |title| Around(", now: ", title, ""));
    out.phrase(&[Count(done), Fixed("/"), Count(all), Fixed(" done"), next])
}
