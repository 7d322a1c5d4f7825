//! Asks peek what it makes of a line. All knowledge of dialects stays there.

use std::time::Duration;

use bstr::ByteSlice;
use ttysieve_peek::{
    Cause, DEFAULT_LINE_CAP, Detail, Filter, ItemKind, MAX_DEPTH, Peek, Verbosity,
};

use super::recording;
use super::report::Reason;
use crate::agents::shared::json;

/// Names from the stream are cut to this many characters in a report.
const MAX_QUOTE_LEN: usize = 200;
const MAX_BRACES_IN_TITLES: usize = 16;

pub(super) enum Judgement {
    Event {
        dialect: &'static str,
        kind: &'static str,
        unknown_blocks: Vec<String>,
    },
    /// An event, if some other line proves its dialect.
    Unproven(String),
    Failed(Reason, String),
}

pub(super) struct Judge(Peek);

impl Judge {
    pub(super) fn new() -> Self {
        Self(Peek::new().with_verbosity(Verbosity::Quiet))
    }

    /// The JSON that peek finds on a line, which may stand behind window titles.
    pub(super) fn json_on(line: &[u8]) -> Option<&[u8]> {
        if !line.starts_with(b"\x1b]") {
            return line.starts_with(b"{").then_some(line);
        }
        // peek holds back a brace only where an event may start.
        let mut starts = memchr::memchr_iter(b'{', line).take(MAX_BRACES_IN_TITLES);
        let start = starts.find(|&at| {
            let mut peek = Peek::new();
            peek.filter_into(&line[..=at], Duration::ZERO, &mut Vec::new());
            peek.deadline().is_some()
        })?;
        Some(&line[start..]).filter(|json| json.starts_with(b"{\""))
    }

    /// Reads a line that starts with `{` and has no line end.
    pub(super) fn read(&mut self, line: &[u8]) -> Judgement {
        let mut judgement = None;
        for mut input in [line, b"\n"] {
            while let Some(piece) = self.0.next(&mut input, Duration::ZERO) {
                judgement = judgement.or_else(|| from_detail(piece.detail()));
            }
        }
        judgement.unwrap_or_else(|| why_passed(line))
    }
}

fn from_detail(detail: Detail<'_>) -> Option<Judgement> {
    if let Some(event) = detail.event() {
        let unknown = event.items().filter(|item| item.kind() == ItemKind::Unknown);
        let unknown_blocks = unknown.filter_map(|item| item.name()).map(quote).collect();
        let (dialect, kind) = (event.dialect().name(), event.name());
        return Some(Judgement::Event { dialect, kind, unknown_blocks });
    }
    let miss = detail.reason()?;
    let reason = match miss.cause() {
        Cause::Unproven => return Some(Judgement::Unproven(quote(miss))),
        Cause::Foreign => {
            let cause = format!("the line is JSON, but {}", quote(miss));
            return Some(Judgement::Failed(Reason::Foreign, cause));
        }
        Cause::MissingKey | Cause::WrongType => Reason::Incomplete,
        Cause::TooManyItems => Reason::TooLarge,
        _ => Reason::Unknown,
    };
    Some(Judgement::Failed(reason, quote(miss)))
}

/// Why peek did not even take `line` for JSON.
fn why_passed(line: &[u8]) -> Judgement {
    let (reason, cause) = match json::check(line) {
        Err(_) if line == b"{" => {
            (Reason::Broken, "is a lone `{`: cut off, or the start of indented JSON".to_owned())
        }
        Err(_) if line.contains_str("}\r{") => {
            (Reason::Broken, "is several lines that end with CR alone, and need LF".to_owned())
        }
        Err(error) => (Reason::Broken, recording::broken(&error)),
        Ok(()) if line.len() >= DEFAULT_LINE_CAP => (
            Reason::TooLarge,
            format!("is longer than peek's cap of {} MiB", DEFAULT_LINE_CAP >> 20),
        ),
        Ok(()) if line.contains(&b'\r') => (Reason::Broken, "has a CR inside it".to_owned()),
        Ok(()) => (Reason::TooLarge, format!("nests deeper than peek's {MAX_DEPTH} levels")),
    };
    Judgement::Failed(reason, format!("the line {cause}"))
}

/// Short, and on one line.
fn quote(text: impl ToString) -> String {
    text.to_string().chars().take(MAX_QUOTE_LEN).collect::<String>().replace('\n', "\\n")
}
