//! Takes the program's output, and sends it to each viewer at its own pace.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::time::Duration;

use ttysieve_reply_filter::{Kind, Parameters, QueryKind};
use ttysieve_screen::Notice;

use super::broadcast::STRIDE;
use super::reports::{FOCUS_MODE, VISIBILITY_MODE};
use super::sizes::RESIZE_MODE;
use super::{Error, Hub, PACE_LEN, RESUME_WINDOW, Viewer, ViewerId};
use crate::history::effects::query_kind;

/// The viewers that may hold the program up, ranked by how far they have got.
#[derive(Clone, Default)]
pub(super) struct Pace {
    pub(super) stall_timeout: Duration,
    ranks: BTreeSet<(i64, ViewerId)>,
    pub(super) last_output: Duration,
}

impl Pace {
    #[inline]
    pub(super) fn rank(&mut self, id: ViewerId, viewer: &mut Viewer) {
        // A rank is coarse, so that most writes leave it as it is.
        let rank = (viewer.has_say() && !viewer.is_stalled).then(|| viewer.place.position() >> 12);
        if rank != viewer.rank {
            core::mem::replace(&mut viewer.rank, rank).map(|old| self.ranks.remove(&(old, id)));
            self.ranks.extend(rank.map(|rank| (rank, id)));
        }
    }
}

/// Output.
impl Hub {
    /// Takes a chunk of the program's output. To lose none of it, read the program
    /// only while the hub [wants output](Self::wants_output).
    pub fn output(&mut self, chunk: &[u8], now: Duration) {
        self.advance(now);
        self.apply_size();
        self.pace.last_output = self.now;
        if self.shared.is_trim_due() {
            self.trim();
        }
        let (start, mut rest) = (self.shared.end(), chunk);
        while !rest.is_empty() {
            let mut part;
            (part, rest) = rest.split_at(rest.len().min(STRIDE));
            self.shared.push(part);
            while let Some(notice) = self.past.feed_until(&mut part) {
                self.note(notice, self.shared.end() - part.len() as u64);
            }
            self.withhold_clipboard();
            if self.viewers.is_empty() {
                self.forget_output();
            } else {
                self.shared.add_checkpoint_if_due(&self.past, self.now);
            }
        }
        if self.shared.secrets.back().is_some_and(|secret| secret.range.end > start) {
            for (&id, viewer) in &mut self.viewers {
                viewer.place.pass_secrets(id, &self.shared);
                self.pace.rank(id, viewer);
            }
        }
        if self.update.due.is_some() {
            self.follow_update(chunk);
        }
        if self.focus.is_reported() && !self.is_on(FOCUS_MODE) {
            self.focus = Default::default();
        }
        self.plan_release();
    }

    /// Whether to read more from the program. It is false while even the quickest
    /// viewer that may type is [`PACE_LEN`] behind, until that viewer takes more or
    /// has [stalled](Self::with_stall_timeout).
    ///
    /// A host that heeds it holds the program to that viewer's pace, so that the
    /// viewer loses nothing and sees the effect of a key soon.
    pub fn wants_output(&self) -> bool {
        self.holder().is_none()
    }

    /// The next bytes to write to a viewer. More may follow once they are
    /// [sent](Self::sent_to_viewer), so ask until there are none.
    #[inline]
    pub fn for_viewer(&self, id: ViewerId) -> Result<&[u8], Error> {
        let viewer = self.viewer(id)?;
        Ok(if viewer.is_away { &[] } else { viewer.place.unsent(id, &self.shared) })
    }

    /// Notes that the first `len` bytes of [`for_viewer`](Self::for_viewer) are on
    /// their way. Call it before any other call that changes the hub.
    pub fn sent_to_viewer(&mut self, id: ViewerId, len: usize, now: Duration) -> Result<(), Error> {
        let viewer = self.viewers.get_mut(&id).ok_or(Error::UnknownViewer(id))?;
        self.now = self.now.max(now);
        if viewer.is_away || viewer.place.advance(len, id, &self.shared) == 0 {
            return Ok(());
        }
        (viewer.last_took, viewer.is_stalled) = (self.now, false);
        self.pace.rank(id, viewer);
        let has_skipped = viewer.place.skip.is_some() && viewer.place.own_unsent().is_empty();
        if viewer.has_say() {
            if core::mem::take(&mut viewer.is_silent) {
                self.answerers.insert(id);
                self.lead.get_or_insert(id);
            }
            // Before a skip its own bytes hold output, whose queries it may answer at any point.
            let has_output = viewer.place.skip.is_some() || viewer.place.own_unsent().is_empty();
            if has_output && self.queries.is_news(&viewer.pending) {
                let (who, offset) = ((id, self.lead == Some(id)), viewer.place.offset);
                let filter = viewer.typist.as_mut().map(|typist| typist.keys.reply_filter_mut());
                self.queries.deliver(who, &mut viewer.pending, offset, filter, self.now);
            }
        }
        if has_skipped {
            self.draw(id);
            self.settle();
        }
        if self.release_at.is_none() {
            self.plan_release();
        }
        Ok(())
    }

    /// How many bytes a viewer is behind the program.
    pub fn lag(&self, id: ViewerId) -> Result<u64, Error> {
        Ok(self.lag_of(self.viewer(id)?))
    }

    fn lag_of(&self, viewer: &Viewer) -> u64 {
        (self.shared.end() as i64 - viewer.place.position()) as u64
    }

    /// The viewer that the program must wait for, and when it counts as stalled.
    pub(super) fn holder(&self) -> Option<(ViewerId, Duration)> {
        let &(_, id) = self.pace.ranks.last()?;
        let viewer = self.viewers.get(&id)?;
        let since = viewer.last_took.max(self.pace.last_output);
        (self.lag_of(viewer) > PACE_LEN.min(self.shared.limit / 2) as u64)
            .then(|| (id, since.saturating_add(self.pace.stall_timeout)))
    }

    pub(super) fn expire_holders(&mut self) {
        while let Some((id, _)) = self.holder().filter(|&(_, until)| until <= self.now) {
            let Some(viewer) = self.viewers.get_mut(&id) else { return };
            viewer.is_stalled = true;
            self.pace.rank(id, viewer);
        }
    }

    /// Acts on a sequence that the screen stopped after, at the offset `at`.
    #[inline(never)]
    fn note(&mut self, notice: Notice, at: u64) {
        let end = at.saturating_sub(self.past.unfinished().1);
        let owner = self.hide_clipboard(end);
        let sequence = self.past.sequence().0;
        self.events.note(notice, sequence, self.past.modes());
        if let QueryKind::Query(kind) = query_kind(sequence) {
            return self.ask(kind, at, owner);
        }
        if notice == Notice::Mode {
            let sets = |mode| Parameters::of(sequence).numbers().any(|it| it == Some(mode));
            if sets(VISIBILITY_MODE.into()) {
                self.visibility = Default::default();
            }
            if sets(RESIZE_MODE.into()) {
                self.report_size();
            }
        }
    }

    /// Opens the query that was noticed last. Only its `owner` is sent one for the clipboard.
    fn ask(&mut self, kind: Kind, end: u64, owner: Option<Option<ViewerId>>) {
        // A viewer would give its own size, which is not the program's.
        let is_ours = match kind {
            Kind::WindowCells => self.sizes.is_known,
            Kind::ProgramStatus => self.answers.has_program_status,
            _ => false,
        };
        let (query, state) = (self.past.sequence().0, self.past.modes());
        let cursor = self.past.screen().map(|screen| screen.reported_cursor());
        for index in 0..QueryKind::Query(kind).reply_count(query) {
            let mut reply = Vec::new();
            let is_hearsay =
                self.answers.answer_part(kind, query, index, state, cursor, &mut reply);
            let asked = self.queries.ask(kind, query, index, end, self.now);
            asked.stand_in(reply, is_ours, is_hearsay);
            asked.owner = owner;
        }
        self.settle();
    }

    /// Sends the viewers that are too far behind to a checkpoint, and frees what the rest
    /// do not need.
    pub(super) fn trim(&mut self) {
        let too_far = self.viewers.iter().filter(|(_, viewer)| self.is_too_far(viewer));
        for id in too_far.map(|(&id, _)| id).collect::<Vec<_>>() {
            self.skip(id);
        }
        let (mut needed, mut is_away) = (self.shared.end(), false);
        for viewer in self.viewers.values().filter(|viewer| viewer.place.skip.is_none()) {
            (needed, is_away) = (needed.min(viewer.place.offset), is_away || viewer.is_away);
        }
        self.shared.trim(needed, is_away, self.now);
    }

    /// With no viewer, only the sequence that the next one would join inside is needed.
    pub(super) fn forget_output(&mut self) {
        let unfinished = self.past.unfinished().1.min(STRIDE as u64);
        self.shared.forget(self.shared.end().saturating_sub(unfinished));
    }

    /// Plans to give back the memory of a burst, once no viewer would resume from it.
    #[inline]
    pub(super) fn plan_release(&mut self) {
        if self.release_at.is_none() && self.shared.is_swollen() {
            self.release_at = Some(self.now.saturating_add(RESUME_WINDOW));
        }
    }

    pub(super) fn release(&mut self) {
        let is_quiet = self.pace.last_output.saturating_add(RESUME_WINDOW) <= self.now;
        self.trim();
        self.shared.shrink();
        self.release_at = (!is_quiet).then(|| self.pace.last_output.saturating_add(RESUME_WINDOW));
    }
}
