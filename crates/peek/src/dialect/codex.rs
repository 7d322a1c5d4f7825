//! codex's `exec --json`.

use core::ops::Range;

use super::prelude::*;

pub(super) const DESCRIPTION: Description = Description {
    program: "codex",
    versions: &["0.177.3"],
    names_sessions: false,
    types: Types::Like(&["item.", "turn.", "thread.", "error"]),
    claims,
    // `turn.started` has no keys.
    is_weak: Some(|line, event| event == "turn.started" && !line.is_bare()),
    buffers,
};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Memo {
    /// No turn has ended since the process started.
    is_first_turn: bool,
}

fn claims(line: &Line<'_>) -> Claim {
    let starts = |area: &[u8]| line.name.starts_with(area);
    let is_marked = starts(b"item.") || starts(b"turn.") || starts(b"thread.");
    Claim::of(is_marked, line.name == b"error" && line.get("message").is_string())
}

pub(super) fn buffers(args: &Args<'_>) -> Option<&'static str> {
    // Without `--json` it reports progress on standard error.
    let waits = args.has(&["exec"]) && !args.has(&["--json"]) && !args.sees_stderr;
    waits.then_some("codex exec without --json")
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Started,
    Updated,
    Completed,
}

pub(super) fn decode(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    match line.name {
        b"item.started" => item(line, Phase::Started, out),
        b"item.updated" => item(line, Phase::Updated, out),
        b"item.completed" => item(line, Phase::Completed, out),
        name => events! { name;
            "thread.started" => {
                out.session = line.string("thread_id")?.into();
                memo.is_first_turn = true;
                out.begin_run(TextSpan::Empty)
            },
            "turn.started" => out.start(),
            "turn.completed" => {
                // A process that resumes a thread counts on from the last one.
                let is_first = core::mem::take(&mut memo.is_first_turn);
                let scope = if is_first { Scope::Session { own: None } } else { Scope::Turn };
                out.totals = Totals::new(scope, tokens(line.need("usage", Type::Object)?));
                out.end(!line.says_error(), TextSpan::reason(line.get("error")), TextSpan::Empty)
            },
            "turn.failed" => {
                let error = line.get("error");
                if !error.is_telling() && line.turn() == Turn::Unseen {
                    need(error.get("message"), "error.message", Type::String)?;
                }
                out.totals = Totals::of_turn(tokens(line.get("usage")));
                out.end(false, TextSpan::reason(error), TextSpan::Empty)
            },
            "error" => {
                let message = line.error_message(2)?;
                let is_retry = message.string_onward().starts_with(b"Reconnecting...");
                if is_retry { out.text(Retry, message) } else { out.fatal(message) }
            },
            _ => Err(line.unknown_type()),
        },
    }
}

pub(super) fn tokens(usage: Value<'_>) -> Tokens {
    Tokens::with_cache_inside(usage.pick(["input_tokens", "cached_input_tokens", "output_tokens"]))
}

fn item(line: &Line<'_>, phase: Phase, out: &mut Decoded) -> Verdict {
    macro_rules! name {
        ($item:literal) => {
            match phase {
                Phase::Started => concat!("item.started/", $item),
                Phase::Updated => concat!("item.updated/", $item),
                Phase::Completed => concat!("item.completed/", $item),
            }
        };
    }
    let item = line.need("item", Type::Object)?;
    let [id, kind] = item.pick(["id", "type"]);
    let string = |key, path| need(item.get(key), path, Type::String);
    let mut prose = |name, kind| {
        let text = string("text", "item.text")?;
        // An earlier phase would hold a draft of the same text.
        if phase == Phase::Completed {
            out.text(kind, text);
        }
        Ok((name, Progress))
    };
    let (name, call) = match kind.raw() {
        b"agent_message" => return prose(name!("agent_message"), Answer),
        b"reasoning" => return prose(name!("reasoning"), Thinking),
        b"error" => {
            out.text(Warning, string("message", "item.message")?);
            return Ok((name!("error"), Signal::Error));
        }
        b"command_execution" => {
            (name!("command_execution"), shell(string("command", "item.command")?, out))
        }
        b"file_change" => {
            let changes = need(item.get("changes"), "item.changes", Type::Array)?;
            let files = changes.elements().map(|change| change.pick(["kind", "path"]));
            let call = file_change(files.map(|[kind, path]| (kind, Quote(path))), out);
            (name!("file_change"), call.input("changes", changes))
        }
        b"mcp_tool_call" => {
            (name!("mcp_tool_call"), mcp_call(item, string("tool", "item.tool")?, out))
        }
        b"web_search" => {
            let query = item.get("query");
            let gist = if query.has_text() { query } else { item.get("action").get("url") };
            // A search may start before its query is known.
            if phase != Phase::Completed && !gist.has_text() {
                return Ok((name!("web_search"), Progress));
            }
            (name!("web_search"), named("web_search", gist.into(), out).input("query", gist))
        }
        b"collab_tool_call" => {
            let call = Entry::new(ToolCall, item.get("prompt")).input("prompt", item.get("prompt"));
            (name!("collab_tool_call"), call.name(string("tool", "item.tool")?))
        }
        b"todo_list" => {
            let items = need(item.get("items"), "item.items", Type::Array)?;
            let call = named("plan", gist::plan(items, out), out).id(id).input("items", items);
            // It completes after the last message, with nothing new.
            out.push(call.repeats_if(phase == Phase::Completed));
            return Ok((name!("todo_list"), Progress));
        }
        _ => return Err(Miss::unknown_subtype("item.type", kind)),
    };
    out.push(call.id(id).repeats_if(phase != Phase::Started));
    let is_done = phase == Phase::Completed;
    Ok((name, if is_done { outcome(item, SNAKE_KEYS, id, out) } else { Progress }))
}

pub(super) fn named(tool: &'static str, gist: TextSpan, out: &mut Decoded) -> Entry {
    Entry::new(ToolCall, gist).name(out.fixed(tool))
}

/// A call to `tool` whose gist, and whole input, is one `key` of the item.
pub(super) fn keyed(
    tool: &'static str,
    key: &'static str,
    item: Value<'_>,
    out: &mut Decoded,
) -> Entry {
    let value = item.get(key);
    named(tool, value.into(), out).input(key, value)
}

pub(super) fn mcp_call(item: Value<'_>, tool: Value<'_>, out: &mut Decoded) -> Entry {
    let [server, arguments] = item.pick(["server", "arguments"]);
    let name = out.phrase(&[Around("", server, "."), Quote(tool)]);
    gist::call(name, arguments, out)
}

pub(super) fn shell(command: Value<'_>, out: &mut Decoded) -> Entry {
    let whole = out.phrase(&[Quote(command)]);
    named("shell", out.narrow(whole, script), out).input("command", command)
}

/// Where the script is in `/bin/bash -c 'script'`. Quotes stay unless taking them off
/// plainly gives the script.
fn script(command: &[u8]) -> Option<Range<usize>> {
    let mut words = command.splitn(3, |&byte| byte == b' ');
    let (shell, flag, script) = (words.next()?, words.next()?, words.next()?);
    let shell = shell.rsplit(|&byte| byte == b'/').next()?;
    if !matches!(shell, b"sh" | b"bash" | b"zsh") || !matches!(flag, b"-c" | b"-lc") {
        return None;
    }
    let quotes = match script {
        [b'\'', inner @ .., b'\''] => usize::from(!inner.contains(&b'\'')),
        [b'"', inner @ .., b'"'] => usize::from(!inner.contains(&b'"') && !inner.contains(&b'\\')),
        _ => 0,
    };
    Some(command.len() - script.len() + quotes..command.len() - quotes)
}

/// A patch, from what it does to each file and that file's path.
pub(super) fn file_change<'a>(
    mut changes: impl Iterator<Item = (Value<'a>, Word<'a>)>,
    out: &mut Decoded,
) -> Entry {
    const NAMED: usize = 3;
    let mut words = [Fixed(""); 2 * NAMED + 3];
    for (n, (kind, path)) in changes.by_ref().take(NAMED).enumerate() {
        words[2 * n] = Around(if n == 0 { "" } else { ", " }, kind, " ");
        words[2 * n + 1] = path;
    }
    if let more @ 1.. = changes.count() {
        words[2 * NAMED..].copy_from_slice(&[Fixed(" and "), Count(more as u64), Fixed(" more")]);
    }
    let gist = out.phrase(&words);
    named("patch", gist, out)
}

/// The keys of a finished item that the app-server spells in another way.
pub(super) const SNAKE_KEYS: [&str; 3] = ["exit_code", "aggregated_output", "agents_states"];

/// Why a sub-agent failed, from its state. A session file has `{"errored": why}`, and the
/// streams have a status and a message.
fn agent_failure(state: Value<'_>) -> Option<Value<'_>> {
    let [status, message, errored] = state.pick(["status", "message", "errored"]);
    let status = status.or(state);
    let has_failed =
        errored.exists() || matches!(status.raw(), b"errored" | b"not_found" | b"notFound");
    has_failed.then(|| errored.either(message).either(status))
}

/// Pushes the result of a finished item.
#[inline(always)]
pub(super) fn outcome(
    item: Value<'_>,
    keys: [&str; 3],
    id: Value<'_>,
    out: &mut Decoded,
) -> Signal {
    let [status, code, output, result, error, agents] =
        item.pick(["status", keys[0], keys[1], "result", "error", keys[2]]);
    let broken_agent = agents.members().find_map(|(_, state)| agent_failure(state));
    let text = output.or(result.get("content"));
    let exited_badly = code.is_nonzero();
    let went_wrong = exited_badly || error.is_set() || broken_agent.is_some();
    if !(went_wrong || status.is("failed") || status.is("declined")) {
        return out.push(Entry::new(ToolResult, text).id(id));
    }
    let note = if status.is("declined") { status.into() } else { out.exit_note(code) };
    // When an MCP tool fails, `error` stays null and the reason is in the result.
    let why = error.either(output).either(text).either(result.get("structured_content"));
    out.push(Entry::failure(broken_agent.unwrap_or(why)).id(id).note(note))
}
