//! Merges whole keys, pastes and reports into the program's one input.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::time::Duration;

use ttysieve_reply_filter::DEFAULT_SHORT_DEADLINE;

use super::outbox::Outbox;
use super::{MAX_INPUT_BACKLOG, ViewerId};

/// How long other input keeps away from Esc, so that the two do not read as Alt
/// with a key.
const ESCAPE_GAP: Duration = DEFAULT_SHORT_DEADLINE;

/// With more units or bytes waiting than these, the wait ends at once.
const MAX_WAITING: usize = 256;
const MAX_WAITING_LEN: usize = MAX_INPUT_BACKLOG / 2;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Unit {
    /// A reply or a report, which is no one's.
    Report,
    Keys(ViewerId),
    /// A key that a sequence could start with, such as Esc.
    OpenKey(ViewerId),
    /// Pasted text. The merger adds the markers.
    Pasted(ViewerId),
    PasteEnd(ViewerId),
}

impl Unit {
    fn viewer(self) -> Option<ViewerId> {
        match self {
            Self::Report => None,
            Self::Keys(id) | Self::OpenKey(id) | Self::Pasted(id) | Self::PasteEnd(id) => Some(id),
        }
    }
}

#[derive(Clone, Debug)]
struct Waiting {
    unit: Unit,
    bytes: Vec<u8>,
    since: Duration,
}

/// What the program's input ends with.
#[derive(Clone, Copy, Debug, Default)]
enum End {
    #[default]
    Whole,
    Paste(ViewerId),
    /// An open key, and when the gap after it is over.
    OpenKey(ViewerId, Duration),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Merger {
    pub(super) hold: Duration,
    pub(super) ready: Outbox,
    end: End,
    waiting: VecDeque<Waiting>,
    waiting_len: usize,
    /// At most this much of the backlog is reports.
    reports_len: usize,
}

impl Merger {
    pub(super) fn new(hold: Duration) -> Self {
        Self { hold, ..Self::default() }
    }

    pub(super) fn backlog(&self) -> usize {
        self.ready.unsent().len() + self.waiting_len
    }

    pub(super) fn push(&mut self, unit: Unit, bytes: &[u8], now: Duration) {
        if unit == Unit::Report {
            self.reports_len = self.reports_len.min(self.backlog());
            if self.reports_len >= MAX_INPUT_BACKLOG {
                return;
            }
            self.reports_len += bytes.len();
        }
        if self.waiting.is_empty() && self.admits(unit, now) {
            return self.write(unit, bytes, now);
        }
        self.waiting_len += bytes.len();
        match self.waiting.back_mut() {
            Some(last) if last.unit == unit => last.bytes.extend_from_slice(bytes),
            _ => self.waiting.push_back(Waiting { unit, bytes: bytes.to_vec(), since: now }),
        }
        self.release(now);
    }

    /// A reply came between two of this viewer's keys, and may not be passed on.
    /// The gap keeps the keys apart in its place.
    pub(super) fn part_keys(&mut self, id: ViewerId, now: Duration) {
        let is_waiting = self.waiting.iter().any(|waiting| waiting.unit == Unit::OpenKey(id));
        if is_waiting || matches!(self.end, End::OpenKey(owner, _) if owner == id) {
            self.push(Unit::Report, &[], now);
        }
    }

    pub(super) fn deadline(&self) -> Option<Duration> {
        let overdue = self.waiting.front()?.since.saturating_add(self.hold);
        Some(if let End::OpenKey(_, until) = self.end { overdue.min(until) } else { overdue })
    }

    /// Writes all that need wait no longer.
    pub(super) fn release(&mut self, now: Duration) {
        while let Some(first) = self.waiting.front() {
            let is_overdue = first.since.saturating_add(self.hold) <= now
                || self.waiting.len() > MAX_WAITING
                || self.waiting_len > MAX_WAITING_LEN;
            let next = match self.end {
                End::Paste(owner) => {
                    self.waiting.iter().position(|waiting| waiting.unit.viewer() == Some(owner))
                }
                _ => self.admits(first.unit, now).then_some(0),
            };
            let next = next.or(is_overdue.then_some(0)).and_then(|at| self.waiting.remove(at));
            let Some(Waiting { unit, bytes, .. }) = next else { return };
            self.waiting_len -= bytes.len();
            self.write(unit, &bytes, now);
        }
    }

    fn admits(&self, unit: Unit, now: Duration) -> bool {
        match self.end {
            End::Whole => true,
            End::Paste(owner) => unit.viewer() == Some(owner),
            End::OpenKey(owner, until) => unit.viewer() == Some(owner) || until <= now,
        }
    }

    fn write(&mut self, unit: Unit, bytes: &[u8], now: Duration) {
        let out = &mut self.ready.bytes;
        let open_paste = if let End::Paste(owner) = self.end { Some(owner) } else { None };
        let paste = if let Unit::Pasted(id) = unit { Some(id) } else { None };
        if open_paste != paste {
            out.extend_from_slice(if open_paste.is_some() { b"\x1b[201~" } else { b"" });
            out.extend_from_slice(if paste.is_some() { b"\x1b[200~" } else { b"" });
        }
        out.extend_from_slice(bytes);
        self.end = match unit {
            Unit::Pasted(id) => End::Paste(id),
            Unit::OpenKey(id) => End::OpenKey(id, now.saturating_add(ESCAPE_GAP)),
            _ => End::Whole,
        };
    }
}
