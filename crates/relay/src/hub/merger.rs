//! Merges whole keys, pastes and reports into the program's one input.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::time::Duration;

use ttysieve_reply_filter::DEFAULT_SHORT_DEADLINE;
use ttysieve_scan::ESC;

use super::{MAX_INPUT_BACKLOG, ViewerId};

/// How long other input keeps away from Esc, so that the two do not read as Alt
/// with a key.
const ESCAPE_GAP: Duration = DEFAULT_SHORT_DEADLINE;

/// Completes an early ESC whose sequence is not passed on. It says that the terminal
/// is in order, which programs ignore.
const STAND_IN: &[u8] = b"\x1b[0n";

/// With nothing unsent, no more memory than this is kept.
const IDLE_CAPACITY: usize = 256;

/// With more units or bytes waiting than these, the wait ends at once.
const MAX_WAITING: usize = 256;
const MAX_WAITING_LEN: usize = MAX_INPUT_BACKLOG / 2;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Unit {
    /// A reply or a report, which is no one's.
    Report,
    Keys(ViewerId),
    /// A key that a sequence could start with, such as Esc, with more input behind it.
    OpenKey(ViewerId),
    /// Such a key, with silence after it. Even its own viewer's next key keeps away.
    LoneKey(ViewerId),
    /// Pasted text. The merger adds the markers.
    Pasted(ViewerId),
    PasteEnd(ViewerId),
}

impl Unit {
    fn viewer(self) -> Option<ViewerId> {
        match self {
            Self::Report => None,
            Self::Keys(id) | Self::OpenKey(id) | Self::LoneKey(id) => Some(id),
            Self::Pasted(id) | Self::PasteEnd(id) => Some(id),
        }
    }
}

#[derive(Clone)]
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
    /// A lone key, the same, and how many of its bytes are ESCs that came early.
    LoneKey(ViewerId, Duration, usize),
}

#[derive(Clone, Default)]
pub(super) struct Merger {
    pub(super) hold: Duration,
    ready: Vec<u8>,
    /// How much of that is written.
    sent: usize,
    /// The next unit goes on from this many early ESCs.
    continued: usize,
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

    #[inline]
    pub(super) fn unsent(&self) -> &[u8] {
        &self.ready[self.sent..]
    }

    pub(super) fn advance(&mut self, len: usize) {
        self.sent += len.min(self.unsent().len());
        if self.sent > 0 && self.sent >= self.unsent().len() {
            self.ready.drain(..core::mem::take(&mut self.sent));
            self.ready.shrink_to(IDLE_CAPACITY.max(2 * self.ready.len()));
        }
    }

    pub(super) fn backlog(&self) -> usize {
        self.unsent().len() + self.waiting_len
    }

    pub(super) fn push(&mut self, unit: Unit, bytes: &[u8], now: Duration) {
        if self.continued > 0 && unit == Unit::Report && !bytes.is_empty() {
            // A reply may go on from the ESC only if it starts with one, and passes no other.
            if bytes[0] != ESC || self.waiting.iter().any(|waiting| waiting.unit == unit) {
                self.finish_escape(now);
            }
        }
        if self.continued > 0 {
            if bytes.first() == Some(&ESC) || matches!(unit, Unit::Pasted(_)) {
                self.write(unit, bytes, now);
                self.release(now);
            }
            return;
        }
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
            Some(last) if last.unit == unit && !matches!(unit, Unit::LoneKey(_)) => {
                last.bytes.extend_from_slice(bytes)
            }
            _ => self.waiting.push_back(Waiting { unit, bytes: bytes.to_vec(), since: now }),
        }
        self.release(now);
    }

    /// Writes `count` ESCs for a viewer now, unless they have to queue. Once they are
    /// overdue, only a paste keeps them back.
    pub(super) fn try_escape(
        &mut self,
        id: ViewerId,
        count: usize,
        is_overdue: bool,
        now: Duration,
    ) -> bool {
        self.release(now);
        let (is_free, earlier) = match self.end {
            End::Whole => (true, 0),
            End::Paste(_) => (false, 0),
            End::LoneKey(owner, _, earlier) if owner == id => (true, earlier),
            End::OpenKey(owner, until) | End::LoneKey(owner, until, _) => {
                (owner == id || until <= now || is_overdue, 0)
            }
        };
        if !is_free || self.waiting.iter().any(|waiting| waiting.unit.viewer() == Some(id)) {
            return false;
        }
        self.ready.extend(core::iter::repeat_n(ESC, count));
        self.end = End::LoneKey(id, now.saturating_add(ESCAPE_GAP), earlier + count);
        true
    }

    /// Keeps other input away from an early ESC while the rest of its sequence comes.
    pub(super) fn extend_gap(&mut self, id: ViewerId, deadline: Duration) {
        match &mut self.end {
            End::LoneKey(owner, until, 1..) if *owner == id => *until = deadline.max(*until),
            _ => {}
        }
    }

    /// Notes that the next unit starts with `count` ESCs that were written early, and
    /// says whether the input still ends with them. If not, that unit is written whole.
    pub(super) fn continue_escape(&mut self, id: ViewerId, count: usize) -> bool {
        self.continued = match self.end {
            End::LoneKey(owner, _, early) if owner == id => count.min(early),
            _ => 0,
        };
        self.continued > 0
    }

    /// Makes sure that a continued ESC does not read as the Esc key.
    pub(super) fn finish_escape(&mut self, now: Duration) {
        if self.continued > 0 {
            self.write(Unit::Report, STAND_IN, now);
            self.release(now);
        }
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
        let first = self.waiting.front()?;
        let overdue = first.since.saturating_add(self.hold);
        Some(match self.end {
            // However long both waited, a person's Esc and later key are not Alt.
            End::LoneKey(owner, until, _) if first.unit.viewer() == Some(owner) => until,
            End::OpenKey(_, until) | End::LoneKey(_, until, _) => overdue.min(until),
            _ => overdue,
        })
    }

    /// Writes all that need wait no longer.
    pub(super) fn release(&mut self, now: Duration) {
        while let Some(first) = self.waiting.front() {
            let is_overdue = self.deadline().is_some_and(|at| at <= now)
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
            End::LoneKey(_, until, _) => until <= now,
        }
    }

    fn write(&mut self, unit: Unit, bytes: &[u8], now: Duration) {
        let (start, out) = (self.ready.len(), &mut self.ready);
        let open_paste = if let End::Paste(owner) = self.end { Some(owner) } else { None };
        let paste = if let Unit::Pasted(id) = unit { Some(id) } else { None };
        if open_paste != paste {
            out.extend_from_slice(if open_paste.is_some() { b"\x1b[201~" } else { b"" });
            out.extend_from_slice(if paste.is_some() { b"\x1b[200~" } else { b"" });
        }
        out.extend_from_slice(bytes);
        let early = out[start..].iter().take(core::mem::take(&mut self.continued));
        let early = early.take_while(|&&byte| byte == ESC).count();
        out.drain(start..start + early);
        self.end = match unit {
            Unit::LoneKey(id) => End::LoneKey(id, now.saturating_add(ESCAPE_GAP), 0),
            Unit::Pasted(id) => End::Paste(id),
            Unit::OpenKey(id) => End::OpenKey(id, now.saturating_add(ESCAPE_GAP)),
            _ => End::Whole,
        };
    }
}
