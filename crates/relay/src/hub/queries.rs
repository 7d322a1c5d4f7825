//! Gives each query its own reply, in order.
//!
//! Every viewer is sent every query, and answers in the order asked. The lead's
//! reply is used, and the first from another viewer is kept in reserve. A settled
//! query stays in the log, so that a late reply is not taken for a newer one's.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::ops::Range;
use core::time::Duration;

use ttysieve_reply_filter::{DEFAULT_QUERY_TIMEOUT, Kind, Parameters, ReplyFilter};

use super::{DEFAULT_ANSWER_TIMEOUT, MAX_ANSWER_DELAY, MAX_OPEN_QUERIES, ViewerId};
use crate::answers::color_asked;

/// Tells queries of one kind apart: a mode's number, or a colour's.
type Subject = Option<(i32, i32)>;

#[derive(Clone)]
pub(super) struct Query {
    kind: Kind,
    subject: Subject,
    /// Where it ends in the whole output.
    end: u64,
    /// For a clipboard's, the one viewer that is sent it, if any.
    pub(super) owner: Option<Option<ViewerId>>,
    asked: Duration,
    /// When the viewer that should answer took it.
    taken: Option<Duration>,
    /// When that viewer's time is up.
    due: Duration,
    /// The best reply so far. Empty for none.
    reply: Vec<u8>,
    source: Source,
}

#[derive(Clone, Copy, Eq, PartialEq)]
enum Source {
    /// What an earlier viewer said, which serves only while no viewer can be asked.
    Hearsay,
    Answers,
    Reserve(ViewerId),
    Chosen,
}

/// Which queries a viewer may yet answer, by their numbers.
#[derive(Clone, Default)]
pub(super) struct Pending {
    /// It is not waited for on any before this.
    first: u64,
    /// From the one after its last answer to the last that it was sent.
    owed: Range<u64>,
    /// Those among them that it skipped, and so never saw.
    missed: Vec<Range<u64>>,
    /// How many replies may come first for queries that the log has forgotten.
    strays: u64,
    last_sent: Duration,
    /// How long its last answer took.
    round_trip: Duration,
}

/// What must happen for the oldest open query.
pub(super) enum Turn {
    /// It is settled, and the program gets this.
    Reply(Vec<u8>),
    /// The lead was too slow, and this viewer's reply is in reserve.
    Quicker(ViewerId),
    /// Its time is up, and this viewer has not even taken it.
    Untaken { viewer: ViewerId, asked: Duration },
}

#[derive(Clone, Default)]
pub(super) struct Queries {
    /// The host's choice, which then holds for every viewer.
    pub(super) timeout: Option<Duration>,
    log: VecDeque<Query>,
    /// The number of the first in the log.
    oldest: u64,
    /// The number of the first that is not settled.
    open: u64,
    /// No viewer is waited for on any before this.
    given_up: u64,
}

fn subject(kind: Kind, sequence: &[u8], index: usize) -> Subject {
    match kind {
        Kind::DynamicColor | Kind::PaletteColor => color_asked(kind, sequence, index),
        Kind::Mode => Some((Parameters::of(sequence).number(0)?, sequence.contains(&b'?').into())),
        Kind::Clipboard | Kind::OtherOsc => Some((Parameters::of(sequence).number(0)?, 0)),
        // The start of the first name, which is in hexadecimal of either case.
        Kind::Capability => {
            let text = Parameters::of(sequence).text();
            let name = text.split(|byte| !byte.is_ascii_hexdigit()).next()?;
            let digits = core::str::from_utf8(&name[..name.len().min(7)]).ok()?;
            Some((i32::from_str_radix(digits, 16).ok()?, name.len() as i32))
        }
        _ => None,
    }
}

impl Query {
    /// Sets the reply for when no viewer gives one. If it `is_ours`, none is waited for.
    pub(super) fn stand_in(&mut self, reply: Vec<u8>, is_ours: bool, is_hearsay: bool) {
        self.reply = reply;
        self.source = match (is_ours, is_hearsay) {
            (true, _) => Source::Chosen,
            (_, true) => Source::Hearsay,
            _ => Source::Answers,
        };
    }

    /// Whether there is a reply for when its time is up.
    fn has_reply(&self) -> bool {
        !self.reply.is_empty() && self.source != Source::Hearsay
    }
}

impl Queries {
    fn end(&self) -> u64 {
        self.oldest + self.log.len() as u64
    }

    fn get(&self, number: u64) -> &Query {
        &self.log[(number - self.oldest) as usize]
    }

    fn get_mut(&mut self, number: u64) -> &mut Query {
        &mut self.log[(number - self.oldest) as usize]
    }

    /// How long a viewer has to answer. One that is known to be far away gets longer.
    fn patience(&self, pending: &Pending) -> Duration {
        let usual = (pending.round_trip * 2).clamp(DEFAULT_ANSWER_TIMEOUT, MAX_ANSWER_DELAY);
        self.timeout.unwrap_or(usual)
    }

    /// For a viewer that starts to read the output here.
    pub(super) fn none_pending(&self) -> Pending {
        Pending { first: self.end(), owed: self.end()..self.end(), ..Pending::default() }
    }

    /// Notes that a viewer has skipped to here. It may yet answer what it saw before.
    pub(super) fn skip(&self, pending: &mut Pending) {
        if pending.owed.is_empty() {
            pending.owed.start = self.end();
        }
        pending.missed.push(pending.owed.end..self.end());
        let oldest = pending.owed.start.max(self.oldest);
        pending.missed.retain(|missed| missed.end > missed.start.max(oldest));
        (pending.first, pending.owed.end) = (self.end(), self.end());
    }

    /// Notes that a viewer goes on from `offset`. Its earlier replies went with its link.
    pub(super) fn rewind(&self, pending: &mut Pending, offset: u64) {
        let next = match self.log.partition_point(|query| query.end <= offset) {
            0 => pending.owed.end.min(self.oldest),
            count => self.oldest + count as u64,
        };
        *pending =
            Pending { first: next, owed: next..next, missed: Vec::new(), strays: 0, ..*pending };
    }

    /// Opens a query for one of the replies that `sequence` asks for.
    pub(super) fn ask(
        &mut self,
        kind: Kind,
        sequence: &[u8],
        index: usize,
        end: u64,
        now: Duration,
    ) -> &mut Query {
        while self.log.len() > MAX_OPEN_QUERIES && self.oldest < self.open {
            self.log.pop_front();
            self.oldest += 1;
        }
        self.log.push_back(Query {
            kind,
            subject: subject(kind, sequence, index),
            end,
            owner: None,
            asked: now,
            taken: None,
            due: now,
            reply: Vec::new(),
            source: Source::Answers,
        });
        self.given_up = self.given_up.max(self.end().saturating_sub(MAX_OPEN_QUERIES as u64));
        self.get_mut(self.end() - 1)
    }

    /// Whether there is a query that this viewer has not been sent.
    #[inline]
    pub(super) fn is_news(&self, pending: &Pending) -> bool {
        pending.owed.end < self.end()
    }

    /// Notes that a viewer has been sent the output up to `offset`.
    pub(super) fn deliver(
        &mut self,
        (id, is_lead): (ViewerId, bool),
        pending: &mut Pending,
        offset: u64,
        mut filter: Option<&mut ReplyFilter>,
        now: Duration,
    ) {
        let patience = self.patience(pending);
        if pending.owed.end < self.oldest {
            pending.strays += self.oldest - pending.owed.end;
            (pending.owed.end, pending.last_sent) = (self.oldest, now);
        }
        for number in pending.owed.end..self.end() {
            let query = self.get_mut(number);
            if query.end > offset {
                break;
            }
            let is_for_it = query.owner.is_none_or(|owner| owner == Some(id));
            pending.owed.start += u64::from(!is_for_it && pending.owed.is_empty());
            pending.owed.end = number + 1;
            if is_for_it {
                if is_lead || query.taken.is_none() {
                    let start = now.min(query.asked.saturating_add(MAX_ANSWER_DELAY));
                    (query.taken, query.due) = (Some(now), start.saturating_add(patience));
                }
                pending.last_sent = now;
                filter.iter_mut().for_each(|filter| filter.expect(query.kind, now));
            }
        }
    }

    /// Whether a reply from this viewer is likely to come soon.
    pub(super) fn is_awaited(&self, pending: &Pending, now: Duration) -> bool {
        !pending.owed.is_empty() && now < pending.last_sent.saturating_add(self.patience(pending))
    }

    /// Takes a viewer's whole reply. Returns false if it answers no query. A person
    /// may have to allow a clipboard's reading, so that is never too late.
    pub(super) fn accept(
        &mut self,
        (id, is_lead): (ViewerId, bool),
        pending: &mut Pending,
        (kind, reply): (Kind, &[u8]),
        now: Duration,
    ) -> bool {
        if pending.strays > 0 && kind != Kind::Clipboard {
            if now < pending.last_sent.saturating_add(DEFAULT_QUERY_TIMEOUT) {
                pending.strays -= 1;
                return true;
            }
            pending.strays = 0;
        }
        let subject = subject(kind, reply, 0);
        let find = |numbers: Range<u64>, is_free: &dyn Fn(&Query) -> bool| {
            (numbers.start.max(self.oldest)..numbers.end).find(|&number| {
                let query = self.get(number);
                // st and zellij answer DEC's cursor query in the plain form.
                let is_plain =
                    (query.kind, kind) == (Kind::DecCursorPosition, Kind::CursorPosition);
                (query.kind == kind || is_plain)
                    && query.subject.zip(subject).is_none_or(|(asked, told)| asked == told)
                    && query.owner.is_none_or(|owner| owner == Some(id))
                    && is_free(query)
                    && !pending.missed.iter().any(|missed| missed.contains(&number))
            })
        };
        let passed_over =
            pending.first.max(self.open)..if is_lead { pending.owed.start } else { 0 };
        let Some(mut number) = find(pending.owed.clone(), &|_| true)
            .or_else(|| find(passed_over, &|query| query.source != Source::Chosen))
        else {
            return false;
        };
        // If a reply was lost on its way, the screen's own cursor shows whose this one is.
        if number < self.open && kind == Kind::CursorPosition && self.get(number).reply != reply {
            number = find(number..pending.owed.end, &|it| it.reply == reply).unwrap_or(number);
        }
        pending.owed.start = pending.owed.start.max(number + 1);
        let is_open = number >= self.open;
        let query = self.get_mut(number);
        let round_trip = now.saturating_sub(query.taken.unwrap_or(now));
        if is_lead && round_trip < MAX_ANSWER_DELAY {
            pending.round_trip = round_trip;
        }
        let is_better = match query.source {
            Source::Hearsay | Source::Answers => true,
            Source::Reserve(_) => is_lead,
            Source::Chosen => false,
        };
        if is_open && is_better {
            query.source = if is_lead { Source::Chosen } else { Source::Reserve(id) };
            query.reply = reply.to_vec();
        }
        is_open || kind != Kind::Clipboard
    }

    /// The lead has changed, so the replies in reserve need wait no longer.
    pub(super) fn use_reserves(&mut self) {
        for query in self.log.range_mut((self.open - self.oldest) as usize..) {
            if let Source::Reserve(_) = query.source {
                query.source = Source::Chosen;
            }
        }
    }

    /// More of a reply of this kind has come, so its first part can wait no longer.
    pub(super) fn hurry(&mut self, kind: Kind) {
        let is_begun = |query: &Query| query.kind == kind && query.source == Source::Chosen;
        let last = (self.open..self.end()).rfind(|&number| is_begun(self.get(number)));
        self.given_up = self.given_up.max(last.unwrap_or(0));
    }

    /// Stops waiting for a viewer that is reading, but is too far behind.
    pub(super) fn give_up_overdue(&mut self, now: Duration) {
        let is_overdue = |query: &Query| query.asked.saturating_add(MAX_ANSWER_DELAY) <= now;
        let count = self.log.partition_point(is_overdue) as u64;
        self.given_up = self.given_up.max(self.oldest + count);
    }

    /// Until when an open query waits for this viewer, or `None` if not at all.
    fn due(&self, number: u64, pending: Option<&Pending>) -> Option<Duration> {
        let (query, pending) = (self.get(number), pending?);
        if query.source == Source::Chosen
            || number < pending.first.max(pending.owed.start).max(self.given_up)
        {
            return None;
        }
        Some(match query.source {
            _ if number < pending.owed.end => query.due,
            Source::Reserve(_) => query.asked.saturating_add(self.patience(pending)),
            _ => query.asked.saturating_add(MAX_ANSWER_DELAY),
        })
    }

    /// A query with no reply to give needs no timer. It ends when a later one does.
    pub(super) fn deadline<'a>(
        &self,
        lead: Option<ViewerId>,
        pending_of: impl Fn(ViewerId) -> Option<&'a Pending>,
    ) -> Option<Duration> {
        let last = (self.open..self.end()).find(|&number| self.get(number).has_reply())?;
        let pending = |number| pending_of(self.get(number).owner.unwrap_or(lead)?);
        Some(
            (self.open..=last).filter_map(|it| self.due(it, pending(it))).max().unwrap_or_default(),
        )
    }

    /// Settles queries up to the next one that needs something done.
    pub(super) fn next_turn<'a>(
        &mut self,
        lead: Option<ViewerId>,
        pending_of: impl Fn(ViewerId) -> Option<&'a Pending>,
        now: Duration,
    ) -> Option<Turn> {
        for number in self.open..self.end() {
            let (query, is_given_up) = (self.get(number), number < self.given_up);
            let viewer = query.owner.unwrap_or(lead);
            let pending = viewer.and_then(&pending_of);
            if let Some((due, (viewer, pending))) =
                self.due(number, pending).zip(viewer.zip(pending))
            {
                match query.source {
                    _ if now < due => return None,
                    Source::Reserve(quicker) => return Some(Turn::Quicker(quicker)),
                    _ if !query.has_reply() => continue,
                    _ if number < pending.owed.end => {}
                    _ => return Some(Turn::Untaken { viewer, asked: query.asked }),
                }
            }
            let asked = pending.filter(|pending| number >= pending.first);
            let is_ignored = asked.is_some_and(|pending| number < pending.owed.start);
            // The lead has shown that it lacks the feature, and any reply would claim it.
            let is_probe =
                matches!(query.kind, Kind::KittyKeyboard | Kind::KeyOptions | Kind::KittyGraphics);
            let is_used = match query.source {
                Source::Chosen => true,
                Source::Hearsay => asked.is_none() || is_given_up && !is_ignored,
                _ => !(is_ignored && is_probe),
            };
            self.open = number + 1;
            let query = self.get_mut(number);
            let reply = match (query.kind, query.source) {
                (Kind::CursorPosition, Source::Answers) => query.reply.clone(),
                _ => core::mem::take(&mut query.reply),
            };
            if is_used && !reply.is_empty() {
                return Some(Turn::Reply(reply));
            }
        }
        None
    }
}
