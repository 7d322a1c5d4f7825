//! The notifications in which an agent tells what it does.

use super::{Memo, end, plan, terminals, tool, totals};
use crate::ItemKind::{
    self, Answer, AnswerDelta, Error, Notice, Prompt, Retry, Start, Thinking, ThinkingDelta,
    ToolOutput, Unknown, Warning,
};
use crate::Signal::{self, Bookkeeping, Progress};
use crate::dialect::one_of;
use crate::fingerprint::id_of;
use crate::json::{Type, Value};
use crate::model::Word::{Around, Because, Fixed, Quote};
use crate::model::{Decoded, Edge, Entry, Miss, Scope, TextSpan, Totals, Verdict, Wait, need};
use crate::turn::Turn;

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
    let mut prose = |kind, name| {
        out.push(Entry::new(kind, content));
        Ok((name, if kind == Prompt { Bookkeeping } else { Progress }))
    };
    Ok(match kind.raw() {
        b"agent_message_chunk" => ("agent_message_chunk", answer(update, content, memo, out)?),
        b"agent_thought_chunk" => ("agent_thought_chunk", chunk(ThinkingDelta, content, out)?),
        b"user_message_chunk" => {
            chunk(Prompt, content, out)?;
            ("user_message_chunk", Bookkeeping)
        }
        b"agent_message" => {
            // It may replace an earlier form of the same message.
            let whole = Entry::new(Answer, content);
            let is_again = !is_new_message(update, memo, out)
                && !out.is_from_sub_agent()
                && update.get("messageId").has_text();
            out.push(if is_again { whole.repeats() } else { whole });
            ("agent_message", Progress)
        }
        // What one agent tells another is the prompt of that one.
        b"session_message" => return prose(Prompt, "session_message"),
        b"session_message_chunk" => {
            chunk(Prompt, content, out)?;
            ("session_message_chunk", Bookkeeping)
        }
        b"agent_thought" => return prose(Thinking, "agent_thought"),
        b"user_message" => return prose(Prompt, "user_message"),
        b"tool_call" => {
            memo.has_failed &= out.is_from_sub_agent();
            ("tool_call", tool::decode(update, true, Some(&mut memo.terminals), out)?)
        }
        b"tool_call_update" => {
            ("tool_call_update", tool::decode(update, false, Some(&mut memo.terminals), out)?)
        }
        b"tool_call_content_chunk" => {
            let (call, text) = (update.get("toolCallId"), content.get("content").get("text"));
            out.push(Entry::new(ToolOutput, text).id(call));
            memo.terminals.link(call, content);
            out.is_background = true;
            out.answers(call);
            ("tool_call_content_chunk", Progress)
        }
        b"terminal_output_chunk" => {
            terminals::output(update, update.get("data"), false, out);
            ("terminal_output_chunk", Progress)
        }
        b"terminal_update" => {
            terminals::output(update, update.get("output").get("data"), true, out);
            memo.terminals.note_exit(update);
            ("terminal_update", Bookkeeping)
        }
        b"subagent_update" => {
            let [session, title, description] = update.pick(["sessionId", "title", "description"]);
            out.spawned = session.into();
            if title.or(description).has_text() {
                out.say(Notice, &[Fixed("sub-agent"), Because(title.or(description))]);
            }
            let error = update.get("state").get("error");
            if error.is_telling() {
                let what = out.fixed("a sub-agent failed");
                out.push(Entry::new(Error, TextSpan::reason(error)).note(what).repeats());
                return Ok(("subagent_update", Signal::Error));
            }
            ("subagent_update", Bookkeeping)
        }
        b"plan_update" if update.get("plan").get("content").is_string() => {
            let note = out.fixed("plan");
            out.push(Entry::new(Notice, update.get("plan").get("content")).note(note));
            ("plan_update", Progress)
        }
        b"plan" => ("plan", plan(update.get("entries"), out)),
        b"plan_update" => ("plan_update", plan(update.get("plan").get("entries"), out)),
        b"usage_update" => {
            let [amount, currency] = update.get("cost").pick(["amount", "currency"]);
            let dollars = amount.number().filter(|_| currency.is("USD"));
            out.totals =
                Totals { scope: Scope::Step, dollars, is_cost_running: true, ..Totals::default() };
            ("usage_update", Bookkeeping)
        }
        b"state_update" => ("state_update", state(update, turn, memo, out)),
        b"notice" => {
            let [severity, title, description] = update.pick(["severity", "title", "description"]);
            let (kind, signal) = match severity.raw() {
                b"error" => (Error, Signal::Error),
                b"warning" => (Warning, Bookkeeping),
                _ => (Notice, Bookkeeping),
            };
            out.say(kind, &[Quote(title), Because(description)]);
            ("notice", signal)
        }
        b"compaction_update" if update.get("status").is("failed") => {
            out.say(Error, &[Fixed("compacting failed"), Because(update.get("error"))]);
            ("compaction_update", Signal::Error)
        }
        name => {
            let name = one_of! { name;
                "available_commands_update" "current_mode_update" "config_option_update"
                "session_info_update" "plan_removed" "compaction_update" "cursor_update"
                "replay_complete" "prompt_suggestions_update" "compaction_summary_chunk"
            };
            let name =
                name.ok_or_else(|| Miss::unknown_subtype("params.update.sessionUpdate", kind))?;
            out.is_background = true;
            (name, if name == "compaction_summary_chunk" { Progress } else { Bookkeeping })
        }
    })
}

fn chunk(kind: ItemKind, block: Value<'_>, out: &mut Decoded) -> Result<Signal, Miss> {
    let [of, text] = need(block, "params.update.content", Type::Object)?.pick(["type", "text"]);
    match of.raw() {
        b"text" => {
            out.push(Entry::new(kind, need(text, "params.update.content.text", Type::String)?))
        }
        b"image" | b"audio" | b"resource" | b"resource_link" => {
            out.say(Notice, &[Around("[", of, "]"), Around(" ", block.get("uri"), "")]);
        }
        _ => out.push(Entry::new(Unknown, TextSpan::Empty).name(of)),
    }
    Ok(Progress)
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
        out.push(Entry::new(kind, block.get("text")));
        return Ok(if kind == Notice { Bookkeeping } else { Signal::Error });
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
    match state.raw() {
        b"running" | b"requires_action" => {
            out.push(Entry::new(Start, TextSpan::Empty));
            if state.is("running") {
                out.wait = Wait::Over
            } else {
                out.waits()
            }
            return Bookkeeping;
        }
        b"idle" => {}
        _ => return Bookkeeping,
    }
    // An agent may repeat that it is idle, and says so too of a session that it resumes. Only
    // in a stream that was joined late can a turn end whose start was not seen.
    let has_unseen_start = matches!(turn, None | Some(Turn::Unseen))
        && stop.has_text()
        && (!memo.is_introduced || error.is_telling());
    if !turn.is_some_and(Turn::is_open) && !has_unseen_start {
        return Bookkeeping;
    }
    out.totals = totals(usage);
    end(stop, error, memo, out)
}
