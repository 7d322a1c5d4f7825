//! The notifications in which an agent tells what it does.

use super::{Memo, end, terminals, tool, totals};
use crate::dialect::prelude::*;

/// `turn` is that of the update's session, if that has been heard of.
pub(super) fn decode(
    update: Value<'_>,
    turn: Option<Turn>,
    memo: &mut Memo,
    out: &mut Decoded,
) -> Verdict {
    let [kind, content] = update.pick(["sessionUpdate", "content"]);
    // An agent that reports its state starts each turn so. Anything else is in the background.
    out.is_background =
        memo.has_states && turn.is_some_and(|turn| turn != Turn::Unseen && !turn.is_open());
    events! { kind.raw();
        "agent_message_chunk" => answer(update, content, memo, out)?,
        "agent_thought_chunk" => chunk(ThinkingDelta, content, out)?,
        "tool_call" => {
            memo.has_failed &= out.is_from_sub_agent();
            tool::decode(update, true, Some(&mut memo.terminals), out)?
        },
        "tool_call_update" => tool::decode(update, false, Some(&mut memo.terminals), out)?,
        // What one agent tells another is the prompt of that one.
        "user_message_chunk" "session_message_chunk" => chunk(Prompt, content, out)?,
        "user_message" "session_message" => out.text(Prompt, content),
        "agent_thought" => out.text(Thinking, content),
        "agent_message" => {
            // It may replace an earlier form of the same message.
            let is_again = !is_new_message(update, memo, out)
                && !out.is_from_sub_agent()
                && update.get("messageId").has_text();
            out.push(Entry::new(Answer, content).repeats_if(is_again))
        },
        "tool_call_content_chunk" => {
            let (call, text) = (update.get("toolCallId"), content.get("content").get("text"));
            memo.terminals.link(call, content);
            out.is_background = true;
            out.answers(call);
            out.push(Entry::new(ToolOutput, text).id(call))
        },
        "terminal_output_chunk" => {
            terminals::output(update, update.get("data"), false, out);
            Progress
        },
        "terminal_update" => {
            terminals::output(update, update.get("output").get("data"), true, out);
            memo.terminals.note_exit(update);
            Bookkeeping
        },
        "subagent_update" => sub_agent(update, out),
        "plan_update" if update.get("plan").get("content").is_string() => {
            out.noted("plan", Entry::new(Notice, update.get("plan").get("content")));
            Progress
        },
        "plan" => gist::push_plan(update.get("entries"), out),
        "plan_update" => gist::push_plan(update.get("plan").get("entries"), out),
        "usage_update" => {
            let [amount, currency] = update.get("cost").pick(["amount", "currency"]);
            let dollars = amount.number().filter(|_| currency.is("USD"));
            out.totals = Totals { dollars, is_cost_running: true, ..Totals::of_steps(None) };
            Bookkeeping
        },
        "state_update" => state(update, turn, memo, out),
        "notice" => {
            let [severity, title, description] = update.pick(["severity", "title", "description"]);
            let kind = match severity.raw() {
                b"error" => Error,
                b"warning" => Warning,
                _ => Notice,
            };
            out.say(kind, &[Quote(title), Because(description)])
        },
        "compaction_update" if update.get("status").is("failed") => {
            out.compacting_failed(update.get("error"))
        },
        "compaction_summary_chunk" => out.in_background(Progress),
        "available_commands_update" "current_mode_update" "config_option_update"
        "session_info_update" "plan_removed" "compaction_update" "cursor_update" "replay_complete"
        "prompt_suggestions_update" => out.in_background(Bookkeeping),
        _ => Err(Miss::unknown_subtype("params.update.sessionUpdate", kind)),
    }
}

fn sub_agent(update: Value<'_>, out: &mut Decoded) -> Signal {
    let [session, title, description] = update.pick(["sessionId", "title", "description"]);
    out.spawned = session.into();
    if title.or(description).has_text() {
        out.report(Notice, "sub-agent", title.or(description));
    }
    match TextSpan::reason(update.get("state").get("error")) {
        TextSpan::Empty => Bookkeeping,
        why => out.noted("a sub-agent failed", Entry::new(Error, why).repeats()),
    }
}

fn chunk(kind: ItemKind, block: Value<'_>, out: &mut Decoded) -> Result<Signal, Miss> {
    let [of, text] = need(block, "params.update.content", Type::Object)?.pick(["type", "text"]);
    match of.raw() {
        b"text" => out.text(kind, need(text, "params.update.content.text", Type::String)?),
        b"image" | b"audio" | b"resource" | b"resource_link" => {
            out.say(Notice, &[Around("[", of, "]"), Around(" ", block.get("uri"), "")])
        }
        _ => out.push(Entry::unknown(of)),
    };
    Ok(if kind == Prompt { Bookkeeping } else { Progress })
}

/// Notes the id of the main agent's message, and says whether that starts another.
fn is_new_message(update: Value<'_>, memo: &mut Memo, out: &Decoded) -> bool {
    let id = id_of(update.get("messageId"));
    id != 0 && !out.is_from_sub_agent() && core::mem::replace(&mut memo.message, id) != id
}

fn answer(
    update: Value<'_>,
    block: Value<'_>,
    memo: &mut Memo,
    out: &mut Decoded,
) -> Result<Signal, Miss> {
    let aside =
        copilot_aside(block.get("text")).filter(|_| !memo.is_not_copilot && !memo.has_states);
    if !out.is_from_sub_agent() {
        memo.has_failed = aside == Some(Error);
    }
    if let Some(kind) = aside {
        return Ok(out.text(kind, block.get("text")));
    }
    if is_new_message(update, memo, out) {
        out.edge = Edge::Block;
    }
    chunk(AnswerDelta, block, out)
}

/// copilot sends its own messages as chunks of the answer. Each is one whole chunk behind a
/// label, and is longer than the few words in a chunk of a model's.
fn copilot_aside(text: Value<'_>) -> Option<ItemKind> {
    const LONGEST_CHUNK: usize = 32;
    match text.raw() {
        // The path of a file that it made.
        text if text.starts_with(b"Info: /") => Some(Notice),
        text if text.len() <= LONGEST_CHUNK => None,
        text if text.starts_with(b"Error: ") => Some(Error),
        text if text.starts_with(b"Info: ") => {
            Some(if text.ends_with(b"Retrying...") { Retry } else { Notice })
        }
        _ => None,
    }
}

/// From version 2 on, a turn ends when its agent becomes idle.
fn state(update: Value<'_>, turn: Option<Turn>, memo: &mut Memo, out: &mut Decoded) -> Signal {
    let [state, stop, error, usage] = update.pick(["state", "stopReason", "error", "usage"]);
    (memo.has_states, out.is_background) = (true, false);
    if state.is("running") || state.is("requires_action") {
        out.start();
        return out.waits(state.is("requires_action"));
    }
    // An agent may repeat that it is idle, and says so too of a session that it resumes. Only
    // in a stream that was joined late can a turn end whose start was not seen.
    let has_unseen_start = matches!(turn, None | Some(Turn::Unseen))
        && stop.has_text()
        && (!memo.is_introduced || error.is_telling());
    if !state.is("idle") || !turn.is_some_and(Turn::is_open) && !has_unseen_start {
        return Bookkeeping;
    }
    out.totals = totals(usage);
    end(stop, error, memo, out)
}
