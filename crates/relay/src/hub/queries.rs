//! Gives each query one reply, in order.
//!
//! Every viewer is sent every query, and answers in the order asked. The lead's
//! reply is used, and the first from another viewer is kept in reserve. A settled
//! query stays in the log, so that a late reply is not taken for a newer one's.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::mem::take;
use core::ops::Range;
use core::time::Duration;

use ttysieve_reply_filter::{Kind, Parameters, QueryKind, ReplyFilter};

use super::{MAX_OPEN_QUERIES, ViewerId};
use crate::Answers;
use crate::answers::color_asked;
use crate::history::Asked;

/// A viewer is no longer expected to answer what it was sent this long ago.
const DEBT_TIMEOUT: Duration = Duration::from_secs(5);

/// Tells queries of one kind apart: a mode's number, or a colour's.
type Subject = Option<(i32, i32)>;

#[derive(Clone, Debug)]
struct Query {
    kind: Kind,
    subject: Subject,
    /// Where it ends in the whole output.
    end: u64,
    deadline: Duration,
    /// The best reply so far. Empty for none.
    reply: Vec<u8>,
    source: Source,
    /// A reply that was counted for an earlier query, which its viewer may have
    /// ignored. It is used if time runs out with nothing better.
    doubtful: Vec<u8>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
enum Source {
    Answers,
    Reserve(ViewerId),
    Chosen,
}

/// Which queries a viewer may yet answer, by their numbers.
#[derive(Clone, Debug)]
pub(super) struct Debts {
    /// It is not waited for on any before this.
    first: u64,
    /// From the one after its last answer to the last that it was sent.
    owed: Range<u64>,
    /// Those among them that it skipped, and so never saw.
    missed: Vec<Range<u64>>,
    last_sent: Duration,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Queries {
    pub(super) timeout: Duration,
    log: VecDeque<Query>,
    /// The number of the first in the log.
    oldest: u64,
    /// The number of the first that is not settled.
    open: u64,
}

fn subject(kind: Kind, sequence: &[u8], index: usize) -> Subject {
    match kind {
        Kind::DynamicColor | Kind::PaletteColor => color_asked(kind, sequence, index),
        Kind::Mode => Some((Parameters::of(sequence).number(0)?, sequence.contains(&b'?').into())),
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

impl Queries {
    pub(super) fn new(timeout: Duration) -> Self {
        Self { timeout, ..Self::default() }
    }

    fn end(&self) -> u64 {
        self.oldest + self.log.len() as u64
    }

    fn get(&mut self, number: u64) -> &mut Query {
        &mut self.log[(number - self.oldest) as usize]
    }

    /// The debts of a viewer that starts to read the output here.
    pub(super) fn no_debts(&self) -> Debts {
        let end = self.end();
        Debts { first: end, owed: end..end, missed: Vec::new(), last_sent: Duration::ZERO }
    }

    /// Notes that a viewer has skipped to here. It may yet answer what it saw before.
    pub(super) fn skip(&self, debts: &mut Debts) {
        debts.missed.push(debts.owed.end..self.end());
        let oldest = debts.owed.start.max(self.oldest);
        debts.missed.retain(|missed| missed.end > missed.start.max(oldest));
        (debts.first, debts.owed.end) = (self.end(), self.end());
    }

    /// Opens a query that is in the chunk at `start` of the output. If it
    /// `is_ours`, the reply from `answers` is used whatever the viewers say.
    pub(super) fn ask(
        &mut self,
        asked: &Asked<'_>,
        start: u64,
        answers: &Answers,
        is_ours: bool,
        now: Duration,
    ) {
        let Asked { kind, query, state, end } = *asked;
        for index in 0..QueryKind::Query(kind).reply_count(query) {
            let mut reply = Vec::new();
            answers.answer_part(kind, query, index, state, &mut reply);
            self.log.push_back(Query {
                kind,
                subject: subject(kind, query, index),
                end: start + end as u64,
                deadline: now.saturating_add(self.timeout),
                reply,
                source: if is_ours { Source::Chosen } else { Source::Answers },
                doubtful: Vec::new(),
            });
        }
    }

    /// Notes that a viewer has been sent the output up to `offset`.
    pub(super) fn deliver(
        &mut self,
        debts: &mut Debts,
        offset: u64,
        filter: &mut ReplyFilter,
        now: Duration,
    ) {
        for number in debts.owed.end.max(self.oldest)..self.end() {
            let &mut Query { kind, end, .. } = self.get(number);
            if end > offset {
                break;
            }
            if now.saturating_sub(core::mem::replace(&mut debts.last_sent, now)) > DEBT_TIMEOUT {
                debts.owed.start = debts.owed.start.max(number.min(self.open));
            }
            debts.owed.end = number + 1;
            filter.expect(kind, now);
        }
    }

    /// Until when a reply from this viewer is likely.
    pub(super) fn awaited_until(&self, debts: &Debts) -> Option<Duration> {
        (!debts.owed.is_empty()).then(|| debts.last_sent.saturating_add(self.timeout))
    }

    /// Takes a viewer's whole reply. Returns false if it answers no query. A person
    /// may have to allow a clipboard's reading, so that is never too late.
    pub(super) fn accept(
        &mut self,
        (id, is_lead): (ViewerId, bool),
        debts: &mut Debts,
        kind: Kind,
        reply: &[u8],
    ) -> bool {
        let subject = subject(kind, reply, 0);
        let find = |numbers: Range<u64>, is_free: fn(&Query) -> bool| {
            (numbers.start.max(self.oldest)..numbers.end).find(|number| {
                let query = &self.log[(number - self.oldest) as usize];
                // st and zellij answer DEC's cursor query in the plain form.
                let is_plain =
                    (query.kind, kind) == (Kind::DecCursorPosition, Kind::CursorPosition);
                (query.kind == kind || is_plain)
                    && query.subject.zip(subject).is_none_or(|(asked, told)| asked == told)
                    && is_free(query)
                    && !debts.missed.iter().any(|missed| missed.contains(number))
            })
        };
        let passed_over = debts.first.max(self.open)..if is_lead { debts.owed.start } else { 0 };
        let Some(number) = find(debts.owed.clone(), |_| true)
            .or_else(|| find(passed_over, |query| query.source != Source::Chosen))
        else {
            return false;
        };
        debts.owed.start = debts.owed.start.max(number + 1);
        if number < self.open {
            if kind == Kind::Clipboard {
                return false;
            }
            if let Some(next) = find(self.open..debts.owed.end, |_| true) {
                self.get(next).doubtful = reply.to_vec();
            }
            return true;
        }
        let query = self.get(number);
        if query.source == Source::Answers || is_lead && query.source != Source::Chosen {
            query.source = if is_lead { Source::Chosen } else { Source::Reserve(id) };
            query.reply = reply.to_vec();
        }
        true
    }

    /// The lead has changed, so the replies in reserve need wait no longer.
    pub(super) fn use_reserves(&mut self) {
        for query in self.log.iter_mut().filter(|query| matches!(query.source, Source::Reserve(_)))
        {
            query.source = Source::Chosen;
        }
    }

    /// A query with no reply to give needs no timer. It ends when a later one does.
    pub(super) fn deadline(&self) -> Option<Duration> {
        let mut open = self.log.range((self.open - self.oldest) as usize..);
        open.find(|query| !query.reply.is_empty() || !query.doubtful.is_empty())
            .map(|query| query.deadline)
    }

    /// Sends the replies whose turn has come. It stops early, with a viewer that
    /// should lead, if that one's reply was used because the lead was too slow.
    pub(super) fn settle(
        &mut self,
        lead: Option<&Debts>,
        now: Duration,
        mut send: impl FnMut(&[u8]),
    ) -> Option<ViewerId> {
        let end = self.end();
        for number in self.open..end {
            let query = self.get(number);
            let is_unheard = lead.is_none_or(|lead| number < lead.first);
            let is_ignored = !is_unheard && lead.is_some_and(|lead| number < lead.owed.start);
            let is_hopeless = is_unheard || is_ignored || end - number > MAX_OPEN_QUERIES as u64;
            let is_chosen = query.source == Source::Chosen;
            if !is_chosen && !is_hopeless {
                match query.source {
                    _ if now < query.deadline => break,
                    Source::Reserve(quicker) => return Some(quicker),
                    _ if !query.doubtful.is_empty() => query.reply = take(&mut query.doubtful),
                    _ if query.reply.is_empty() => continue,
                    _ => {}
                }
            }
            // The lead has shown that it lacks the feature, and any reply would claim it.
            let is_probe =
                matches!(query.kind, Kind::KittyKeyboard | Kind::KeyOptions | Kind::KittyGraphics);
            let reply = take(&mut query.reply);
            if !reply.is_empty() && (is_chosen || !(is_ignored && is_probe)) {
                send(&reply);
            }
            query.doubtful = Vec::new();
            self.open = number + 1;
        }
        while self.log.len() > MAX_OPEN_QUERIES && self.oldest < self.open {
            self.log.pop_front();
            self.oldest += 1;
        }
        None
    }
}
