//! claude's `result`, which can say that all is well when it is not.

use super::Memo;
use crate::dialect::prelude::*;

/// The name of a result that says it is an error, with a subtype that is not known.
const OTHER_ERROR: &str = "result/error";

pub(crate) fn decode(line: &Line<'_>, memo: &mut Memo, out: &mut Decoded) -> Verdict {
    let (subtype, is_error) = (line.get("subtype"), line.get("is_error").is_true());
    let (name, why) = match subtype.raw() {
        b"success" => ("result/success", ""),
        b"error_during_execution" => ("result/error_during_execution", "error during execution"),
        b"error_max_turns" => ("result/error_max_turns", "max turns reached"),
        b"error_max_budget_usd" => ("result/error_max_budget_usd", "max budget reached"),
        b"error_max_structured_output_retries" => {
            ("result/error_max_structured_output_retries", "no valid structured output")
        }
        other if is_error || other.starts_with(b"error") => (OTHER_ERROR, ""),
        _ => return Err(Miss::unknown_subtype("subtype", subtype)),
    };
    let [text, terminal, stop] = line.pick(["result", "terminal_reason", "stop_reason"]);
    out.parent = line.get("parent_tool_use_id").into();
    let was_stopped = !out.is_from_sub_agent() && core::mem::take(&mut memo.was_stopped);
    let success = !is_error && name == "result/success";
    if !out.is_from_sub_agent() {
        out.totals = Totals {
            turns: line.get("num_turns").count(),
            millis: line.get("duration_ms").count(),
            dollars: line.get("total_cost_usd").number(),
            is_cost_running: true,
            denials: line.get("permission_denials").elements().count() as u64,
            ..tokens(line.get("usage"), line.get("modelUsage"))
        };
    }
    let is_aborted = terminal.string_onward().starts_with(b"aborted");
    let note = if is_aborted {
        out.fixed("interrupted")
    } else if !why.is_empty() {
        out.fixed(why)
    } else if name == OTHER_ERROR && subtype.has_text() {
        subtype.into()
    } else if terminal.has_text() && !terminal.is("completed") {
        terminal.into()
    } else if stop.has_text() && !matches!(stop.raw(), b"end_turn" | b"stop_sequence" | b"tool_use")
    {
        stop.into()
    } else if line.get("deferred_tool_use").is_set() {
        out.fixed("tool_deferred")
    } else if was_stopped && success {
        out.fixed("stopped")
    } else {
        TextSpan::Empty
    };
    let mut reason = TextSpan::Empty;
    if !success {
        out.set_error_codes(line.pick(["api_error_type", "api_error_status"]));
        // The subtype alone says no more than that something went wrong.
        let is_vague = !is_aborted && name == "result/error_during_execution";
        reason = why_it_failed(line, text, is_vague.then_some(terminal), out);
    } else {
        if text.has_text() {
            out.push(Entry::new(Answer, text).repeats());
        }
        let errors = line.get("errors");
        let is_new = |error: Value<'_>| error.is_telling() && !says(error, text);
        if errors.elements().any(is_new) || !errors.has_type(Type::Array) && is_new(errors) {
            out.text(Warning, TextSpan::reason(errors));
        }
    }
    Ok((name, out.end(success, reason, note)))
}

/// `usage` counts this turn of the main loop. `by_model` counts the session so far, as the cost
/// does, with its sub-agents and compactions.
pub(crate) fn tokens(usage: Value<'_>, by_model: Value<'_>) -> Totals {
    let mut own = Tokens::of_usage(usage);
    if own.input.is_none() {
        let cursor_agents = ["inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens"];
        own = own.or(Tokens::with_cache_beside(usage.pick(cursor_agents)));
    }
    let keys = ["inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens", "outputTokens"];
    let models = by_model.members().map(|(_, model)| Tokens::with_cache_beside(model.pick(keys)));
    let (scope, tokens) = match models.fold(Tokens::default(), Tokens::plus) {
        session if session.all() > 0 => (Scope::Session { own: Some(own.all()) }, session),
        _ => (Scope::Turn, own),
    };
    Totals { scope, tokens, ..Totals::default() }
}

/// The errors of a result, or else its text. With both, the text becomes an answer.
fn why_it_failed<'a>(
    line: &Line<'a>,
    text: Value<'a>,
    last_resort: Option<Value<'a>>,
    out: &mut Decoded,
) -> TextSpan {
    let [errors, error, startup] = line.pick(["errors", "error", "startup_failure_reason"]);
    let errors = errors.either(error);
    let is_text = || says(errors, text) || errors.elements().any(|error| says(error, text));
    if errors.is_telling() && text.has_text() && !is_text() {
        out.push(Entry::new(Answer, text).repeats());
    }
    TextSpan::reason(errors.either(text).either(startup).either(last_resort.unwrap_or(startup)))
}

/// Whether `error`, or its message, is `text`.
fn says(error: Value<'_>, text: Value<'_>) -> bool {
    text.has_text() && error.or(error.get("message")).raw() == text.raw()
}
