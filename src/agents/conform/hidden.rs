//! Finds events in lines that peek passes as text.

use std::ops::Range;

use bstr::ByteSlice;

use super::judge::{Judge, Judgement};
use super::report::Reason;
use crate::agents::shared::json;

/// How many times over a line may be read for objects inside broken ones.
const MAX_REREADS: usize = 8;

/// Why `line` is more than text.
pub(super) fn hidden_event(line: &[u8]) -> Option<(Reason, String)> {
    if line.starts_with(b"[") && json::is_document(line) && line.contains_str("\"type\"") {
        return Some((Reason::Misplaced, "this is an array, not one event to a line".to_owned()));
    }
    if let Some(start) = event_start(line) {
        let lead = line[..start.min(24)].escape_ascii();
        let cause = format!("the event is not first on its line, after `{lead}`");
        return Some((Reason::Misplaced, cause));
    }
    let count = |brace| memchr::memchr_iter(brace, line).count();
    let is_tail = line.ends_with(b"}") && line.contains_str("\":") && count(b'}') > count(b'{');
    is_tail
        .then(|| (Reason::Broken, "the line is the end of some JSON, without its start".to_owned()))
}

/// Where the first event starts, understood or not.
fn event_start(line: &[u8]) -> Option<usize> {
    let mut judge = None;
    let mut objects = objects(line).enumerate();
    let (_, event) = objects.find(|(index, range)| {
        let object = &line[range.clone()];
        match judge.get_or_insert_with(Judge::new).read(object) {
            // A warning may quote such an object, but then it has words of its own.
            Judgement::Unproven(_) | Judgement::Failed(Reason::Foreign | Reason::Broken, _) => {
                *index == 0
                    && is_invisible(&line[..range.start])
                    && json::members(object).any(|(key, _)| key == b"type")
            }
            Judgement::Event { .. } | Judgement::Failed(..) => true,
        }
    })?;
    Some(event.start)
}

fn is_invisible(text: &[u8]) -> bool {
    let shown = anstream::adapter::strip_bytes(text).into_vec();
    shown.chars().all(|c| c.is_whitespace() || c.is_control() || c == '\u{feff}')
}

/// The outermost whole JSON objects in `line`, which has no LF.
fn objects(line: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let (mut at, mut allowance) = (0, line.len().saturating_mul(MAX_REREADS));
    std::iter::from_fn(move || {
        loop {
            let start = at + line.get(at..)?.find_byte(b'{')?;
            let read = match json::close(&line[start..], &mut 0) {
                Ok(Some(len)) => {
                    at = start + len;
                    return Some(start..at);
                }
                Ok(None) => line.len() - start,
                Err(fault) => fault,
            };
            // With the allowance spent, go on from the fault, which keeps the time linear.
            allowance = allowance.saturating_sub(read);
            at = start + if allowance > 0 { 1 } else { read.max(1) };
        }
    })
}
