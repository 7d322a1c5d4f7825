//! claude's `result`, which can say that all is well when it is not.

use super::{Line, WAS_STOPPED};
use crate::ItemKind::{Answer, Warning};
use crate::json::{Root, Type, Value};
use crate::model::{Decoded, Entry, Miss, Span, Totals, Verdict};

pub(crate) fn decode(line: &Line<'_>, is_error: bool, out: &mut Decoded) -> Verdict {
    let (name, why) = match line.get("subtype").raw() {
        b"success" => ("result/success", ""),
        b"error_during_execution" => ("result/error_during_execution", "error during execution"),
        b"error_max_turns" => ("result/error_max_turns", "max turns reached"),
        b"error_max_budget_usd" => ("result/error_max_budget_usd", "max budget reached"),
        b"error_max_structured_output_retries" => {
            ("result/error_max_structured_output_retries", "no valid structured output")
        }
        _ => return Err(Miss::unknown_subtype("subtype", line.get("subtype"))),
    };
    let [text, turns, millis, dollars, denials, terminal, stop] = line.root.pick([
        "result",
        "num_turns",
        "duration_ms",
        "total_cost_usd",
        "permission_denials",
        "terminal_reason",
        "stop_reason",
    ]);
    let usage = line.get("usage");
    let [input, output] = match usage.pick(["input_tokens", "output_tokens"]) {
        [input, _] if !input.exists() => usage.pick(["inputTokens", "outputTokens"]),
        counts => counts,
    };
    let was_stopped = out.memo.set(WAS_STOPPED, false);
    let success = !is_error && why.is_empty();
    out.totals = Totals {
        turns: turns.count(),
        millis: millis.count(),
        input: input.count(),
        output: output.count(),
        dollars: dollars.number(),
        is_cost_running: true,
        denials: denials.elements().count() as u64,
        ..Totals::default()
    };
    let is_aborted = terminal.string_onward().starts_with(b"aborted");
    let note = if is_aborted {
        out.fixed("interrupted")
    } else if !why.is_empty() {
        out.fixed(why)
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
        Span::Empty
    };
    let mut reason = Span::Empty;
    if !success {
        // The subtype alone says no more than that something went wrong.
        let is_vague = !is_aborted && name == "result/error_during_execution";
        reason = why_it_failed(line.root, text, is_vague.then_some(terminal), out);
    } else {
        if text.has_text() {
            out.push(Entry::new(Answer, text).repeats());
        }
        let errors = line.get("errors");
        let is_new = |error: Value<'_>| error.is_telling() && !says(error, text);
        if errors.elements().any(is_new) || !errors.has_type(Type::Array) && is_new(errors) {
            out.push(Entry::new(Warning, Span::reason(errors)));
        }
    }
    Ok((name, out.end(success, reason, note)))
}

/// The errors of a result, or else its text. With both, the text becomes an answer.
fn why_it_failed<'a>(
    root: Root<'a>,
    text: Value<'a>,
    last_resort: Option<Value<'a>>,
    out: &mut Decoded,
) -> Span {
    let [errors, error, startup] = root.pick(["errors", "error", "startup_failure_reason"]);
    let errors = errors.either(error);
    let is_text = || says(errors, text) || errors.elements().any(|error| says(error, text));
    if errors.is_telling() && text.has_text() && !is_text() {
        out.push(Entry::new(Answer, text).repeats());
    }
    Span::reason(errors.either(text).either(startup).either(last_resort.unwrap_or(startup)))
}

/// Whether `error`, or its message, is `text`.
fn says(error: Value<'_>, text: Value<'_>) -> bool {
    text.has_text() && error.or(error.get("message")).raw() == text.raw()
}
