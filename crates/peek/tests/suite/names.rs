//! The names and numbers that programs store, and the flags with which a CLI buffers.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use ttysieve_peek::progress::{Limit, Shape, State};
use ttysieve_peek::{Cause, Dialect, Failure, ItemKind, Kind, Outcome, Signal, Verbosity};

use crate::support::index;

#[track_caller]
fn assert_numbered<T>(
    all: &[T],
    number: fn(T) -> u16,
    from_number: fn(u16) -> Option<T>,
    names: &str,
) where
    T: Copy + Debug + Display + FromStr<Err: Debug> + Ord,
{
    for (n, name) in (0..).zip(names.split(' ')) {
        let kind = from_number(n).unwrap();
        assert_eq!((&*kind.to_string(), number(kind), name.parse().unwrap()), (name, n, kind));
    }
    assert!(all.is_sorted() && all.len() == names.split(' ').count());
    assert!(from_number(all.len() as u16).is_none() && "nothing".parse::<T>().is_err());
}

#[test]
fn names_and_numbers_are_the_released_ones() {
    macro_rules! pinned {
        ($($kind:ident: $names:literal,)*) => {
            $(assert_numbered($kind::ALL, $kind::number, $kind::from_number, $names);)*
        };
    }
    pinned! {
        Dialect: "claude codex gemini opencode cursor-agent grok copilot pi qwen droid acp \
            claude-session codex-rollout codex-app-server kimi",
        Kind: "plain json event line_end summary",
        Signal: "progress heartbeat error end bookkeeping",
        ItemKind: "start prompt answer answer_delta thinking thinking_delta tool_call tool_result \
            tool_failure status notice warning retry error end unknown tool_output",
        Cause: "foreign unproven unknown_type unknown_subtype missing_key wrong_type \
            too_many_items not_decoded",
        Verbosity: "quiet normal verbose",
        Outcome: "success error unfinished",
        State: "starting working finished_but_running done ended_without_result ended waiting_for_person",
        Failure: "auth rate_limit budget turn_limit token_limit refusal server interrupted other",
        Limit: "idle max",
        Shape: "too-short buffered progressive item-boundary",
    }
}

#[test]
fn only_the_buffered_recordings_were_run_with_flags_that_buffer() {
    let mut buffered = 0;
    for row in index() {
        let file = row["file"].as_str().unwrap();
        let Some(dialect) = Dialect::of_program(file.rsplit('/').nth(2).unwrap()) else { continue };
        let args =
            Vec::from_iter(row["args"].as_array().unwrap().iter().filter_map(|arg| arg.as_str()));
        assert_eq!(
            dialect.buffers(&args, false).is_some(),
            file.starts_with("buffered/"),
            "{file}"
        );
        buffered += usize::from(file.starts_with("buffered/"));
    }
    assert_eq!(buffered, 6);
    assert!(Dialect::Pi.buffers(&["-p", "hi"], false).is_some());
    assert_eq!(
        (Dialect::of_program("codex"), Dialect::of_program("")),
        (Some(Dialect::Codex), None)
    );
}
