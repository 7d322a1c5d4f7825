//! The words for a run that has met a limit.

use std::io::Write;
use std::time::Duration;

use bstr::ByteSlice;
use ttysieve_peek::progress::{Limit, State, Watchdog};
use ttysieve_peek::{Peek, PieceOf};

use crate::common::duration::spoken;

/// How much of the output is kept, to find its last line in.
const TAIL_LEN: usize = 1024;

/// The most characters quoted of that line.
const QUOTE_LEN: usize = 100;

/// What the last progress was: an event's summary, or the last text.
#[derive(Debug, Default)]
pub(super) struct LastProgress {
    tail: Vec<u8>,
}

impl LastProgress {
    pub(super) fn note(&mut self, piece: &PieceOf<'_, Peek>) {
        if let Some(event) = piece.detail().event() {
            self.tail.clear();
            let _ = writeln!(self.tail, "{}", event.summary());
        } else {
            let source = piece.source();
            self.tail.extend(&source[source.len().saturating_sub(TAIL_LEN)..]);
            self.tail.drain(..self.tail.len().saturating_sub(TAIL_LEN));
        }
    }

    fn quote(&self) -> String {
        let text = anstream::adapter::strip_bytes(&self.tail).into_vec();
        let mut lines = text.rsplit(|byte| b"\r\n".contains(byte)).map(|line| line.trim_ascii());
        let mut line = lines.find(|line| !line.is_empty()).unwrap_or(b"output").chars();
        let quote: String = line.by_ref().take(QUOTE_LEN).collect();
        if line.next().is_some() { quote + "…" } else { quote }
    }
}

/// Says which limit passed, and how the run stood.
pub(super) fn verdict(
    limit: Limit,
    state: State,
    watchdog: &Watchdog,
    last: &LastProgress,
    now: Duration,
) -> String {
    // The limit's own length, free of the lateness of our waking.
    let due = watchdog.deadline().unwrap_or(now);
    let length = if limit == Limit::Idle { watchdog.idle_for(due) } else { due };
    let ago = |at| spoken(now.saturating_sub(at));
    let mut parts = vec![format!("--{} {} reached", limit.name(), spoken(length))];
    match state {
        State::WaitingForPerson => parts.push("it was waiting for a person".into()),
        State::FinishedButRunning => parts.push("it had finished but was still running".into()),
        State::Starting | State::Working => {}
        _ => parts.push("it had exited, and its output was not being read".into()),
    }
    if let Some(at) = watchdog.last_life().filter(|&at| Some(at) != watchdog.last_progress()) {
        parts.push(format!("last sign of life {} ago", ago(at)));
    }
    parts.push(match watchdog.last_progress() {
        Some(at) => format!("last progress {} ago: {}", ago(at), last.quote()),
        None => "no progress seen".into(),
    });
    parts.join("; ")
}
