//! Joins one program and any number of viewers.

mod broadcast;
mod input;
mod merger;
mod outbox;
mod queries;
mod settings;

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;
use core::fmt;
use core::time::Duration;

use self::broadcast::{Broadcast, Place};
use self::input::Typist;
use self::merger::{Merger, Unit};
use self::queries::{Debts, Queries};
pub use self::settings::{
    DEFAULT_ANSWER_TIMEOUT, DEFAULT_BACKLOG_LEN, DEFAULT_INPUT_HOLD, MAX_INPUT_BACKLOG,
    MAX_OPEN_QUERIES, MAX_REPLY_LEN,
};
use crate::{Answers, History, Kind, Modes, Size, Sizing};

const FOCUS_MODE: u16 = 1004;
const RESIZE_MODE: u16 = 2048;

/// Names a viewer of one [`Hub`]. It is never 0, and never used again.
pub type ViewerId = u64;

/// What a viewer may do.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Access {
    /// It types, and its terminal may answer queries.
    ReadWrite,
    /// It only watches. None of its input has any effect.
    ReadOnly,
}

/// Why a [`Hub`] refused a call. The call changed nothing.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// This viewer has left, or never joined.
    UnknownViewer(ViewerId),
    /// The program has [`MAX_INPUT_BACKLOG`] bytes still to read. Offer the
    /// input again once [`Hub::wants_input`].
    InputFull,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownViewer(id) => write!(f, "viewer {id} has left, or never joined"),
            Self::InputFull => f.write_str("the program has not read its earlier input"),
        }
    }
}

impl core::error::Error for Error {}

/// Shares one program among viewers that come and go.
///
/// Tell it what was read, and write what it has for the program and for each
/// viewer. `now` is a [`Duration`] from any origin. One that goes back counts as
/// the latest so far. The [crate's page](crate) has an example.
///
/// 1. **One answer.** Each query that a terminal would answer gets one reply, in
///    the order asked, whoever joins, stalls or leaves.
/// 2. **Whole input.** No viewer's bytes land inside another's key, reply or paste.
/// 3. **No key lost.** What a person typed arrives once and in order. Another's
///    paste holds it up for at most the [input hold](Self::with_input_hold).
/// 4. **Same modes.** A late viewer ends in the same modes as an early one, and a
///    leaving viewer's terminal ends as it began.
/// 5. **No one waits.** A stalled viewer costs bounded memory and delays no
///    other. It catches up from history.
#[derive(Clone, Debug)]
pub struct Hub {
    history: History,
    broadcast: Broadcast,
    answers: Answers,
    queries: Queries,
    merger: Merger,
    viewers: BTreeMap<ViewerId, Viewer>,
    last_id: ViewerId,
    /// The viewer whose replies count. The others' are kept in reserve.
    lead: Option<ViewerId>,
    /// The lead when the program last asked for the clipboard, and how many of
    /// those queries it has not answered.
    clipboard_debt: Option<(ViewerId, usize)>,
    focused: BTreeSet<ViewerId>,
    /// What the program last heard of its focus.
    has_focus: Option<bool>,
    sizing: Sizing,
    /// Whether the size comes from the viewers or the caller, and is no guess.
    is_sized: bool,
    /// Counts the times that a viewer typed or was resized.
    acts: u64,
    now: Duration,
}

#[derive(Clone, Debug)]
struct Viewer {
    place: Place,
    debts: Debts,
    /// `None` if it is read-only.
    typist: Option<Box<Typist>>,
    size: Option<Size>,
    last_act: u64,
}

impl Hub {
    /// Adds a viewer, whose terminal must be in its usual modes. Its first bytes
    /// are the history.
    pub fn join(&mut self, access: Access, now: Duration) -> ViewerId {
        self.advance(now);
        self.last_id += 1;
        let typist = (access == Access::ReadWrite).then(|| {
            self.lead.get_or_insert(self.last_id);
            Box::default()
        });
        let place = self.broadcast.join(&self.history);
        let debts = self.queries.no_debts();
        self.viewers.insert(self.last_id, Viewer { place, debts, typist, size: None, last_act: 0 });
        self.last_id
    }

    /// Removes a viewer. Returns its last bytes: the output that it has not been
    /// sent, then what puts its terminal back as it began.
    ///
    /// Its open paste is closed, half a key of its is dropped, and the queries
    /// that it owed move on. Call this for each viewer when the program ends, too.
    pub fn leave(&mut self, id: ViewerId, now: Duration) -> Result<Vec<u8>, Error> {
        self.viewer(id)?;
        self.advance(now);
        self.end_input(id);
        let viewer = self.viewers.remove(&id).ok_or(Error::UnknownViewer(id))?;
        if self.lead == Some(id) {
            let oldest = self.viewers.iter().find(|(_, viewer)| viewer.typist.is_some());
            self.lead = oldest.map(|(&id, _)| id);
            self.queries.use_reserves();
        }
        self.settle();
        if self.focused.contains(&id) {
            self.note_focus(id, false);
        }
        self.combine_sizes(false);
        Ok(self.broadcast.leave(viewer.place, &self.history))
    }

    /// Takes a chunk of the program's output.
    pub fn output(&mut self, chunk: &[u8], now: Duration) {
        self.advance(now);
        self.broadcast.trim(self.viewers.values_mut().map(|viewer| &mut viewer.place));
        for part in chunk.chunks(broadcast::STRIDE) {
            let (start, mut has_asked) = (self.broadcast.end(), false);
            self.history.feed_and_ask(part, |asked| {
                // A viewer would give its own size, which is not the program's.
                let is_ours = self.is_sized && asked.kind == Kind::WindowCells;
                self.queries.ask(&asked, start, &self.answers, is_ours, self.now);
                has_asked = true;
                if asked.query.starts_with(input::CLIPBOARD) {
                    let earlier = self.clipboard_debt.filter(|&(id, _)| Some(id) == self.lead);
                    let count = earlier.map_or(1, |(_, count)| count.saturating_add(1));
                    self.clipboard_debt = self.lead.map(|id| (id, count));
                }
            });
            self.broadcast.push(part, self.history.modes(), !self.viewers.is_empty());
            if has_asked {
                self.settle();
            }
        }
        if self.has_focus.is_some() && !self.modes().state.is_on(FOCUS_MODE) {
            self.focused.clear();
            self.has_focus = None;
        }
    }

    /// The next bytes to write to a viewer. More may follow once they are
    /// [sent](Self::sent_to_viewer), so ask until there are none.
    pub fn for_viewer(&self, id: ViewerId) -> Result<&[u8], Error> {
        Ok(self.broadcast.unsent(&self.viewer(id)?.place))
    }

    /// Notes that the first `len` bytes of [`for_viewer`](Self::for_viewer) are on
    /// their way. Call it before you pass on any more of that viewer's input.
    pub fn sent_to_viewer(&mut self, id: ViewerId, len: usize, now: Duration) -> Result<(), Error> {
        let viewer = self.viewers.get_mut(&id).ok_or(Error::UnknownViewer(id))?;
        self.now = self.now.max(now);
        let (offset, has_skipped) = self.broadcast.advance(&mut viewer.place, len, &self.history);
        if let Some(typist) = &mut viewer.typist {
            let filter = typist.keys.reply_filter_mut();
            self.queries.deliver(&mut viewer.debts, offset, filter, self.now);
            if has_skipped {
                self.queries.skip(&mut viewer.debts);
            }
        }
        Ok(())
    }

    /// The bytes to write to the program.
    pub fn for_program(&self) -> &[u8] {
        self.merger.ready.unsent()
    }

    /// Notes that the first `len` bytes of [`for_program`](Self::for_program) are
    /// written.
    pub fn sent_to_program(&mut self, len: usize) {
        self.merger.ready.advance(len);
    }

    /// Sets a viewer's size. A viewer that has none, or one of no cells, has no
    /// say in the program's.
    pub fn resize(&mut self, id: ViewerId, size: Size, now: Duration) -> Result<(), Error> {
        self.viewer(id)?;
        self.advance(now);
        self.note_size(id, size, false);
        Ok(())
    }

    /// The size that the program's terminal should have. It may change when a
    /// viewer is resized, types or leaves. With no viewer it stays as it was.
    pub fn size(&self) -> Size {
        self.answers.size
    }

    /// When [`expire`](Self::expire) next has work, or `None` while nothing waits
    /// on time.
    pub fn deadline(&self) -> Option<Duration> {
        let keys = self.viewers.values().filter_map(|viewer| self.input_deadline(viewer));
        keys.chain(self.queries.deadline()).chain(self.merger.deadline()).min()
    }

    /// Acts on what has waited until `now`. Pass on any input that is ready first.
    /// Waking early is harmless.
    pub fn expire(&mut self, now: Duration) {
        self.advance(now);
        self.expire_input();
        self.settle();
        self.merger.release(self.now);
    }

    /// The modes that the program has set.
    pub fn modes(&self) -> &Modes {
        self.history.modes()
    }

    /// The replies that are used when no viewer answers. A query gets them as
    /// they were when it was asked.
    pub fn answers_mut(&mut self) -> &mut Answers {
        &mut self.answers
    }

    fn viewer(&self, id: ViewerId) -> Result<&Viewer, Error> {
        self.viewers.get(&id).ok_or(Error::UnknownViewer(id))
    }

    fn advance(&mut self, now: Duration) {
        self.now = self.now.max(now);
    }

    /// Gives the program each reply whose turn has come.
    fn settle(&mut self) {
        loop {
            let lead = self.lead.and_then(|id| self.viewers.get(&id));
            let send = |reply: &[u8]| self.merger.push(Unit::Report, reply, self.now);
            let Some(quicker) = self.queries.settle(lead.map(|lead| &lead.debts), self.now, send)
            else {
                return;
            };
            if self.viewers.contains_key(&quicker) {
                self.lead = Some(quicker);
            }
            self.queries.use_reserves();
        }
    }

    fn note_focus(&mut self, id: ViewerId, is_focused: bool) {
        // A replay may turn the mode on and off again, and draw a report.
        if !self.modes().state.is_on(FOCUS_MODE) {
            return;
        }
        match is_focused {
            true => self.focused.insert(id),
            false => self.focused.remove(&id),
        };
        let has_focus = !self.focused.is_empty();
        if self.has_focus.replace(has_focus) != Some(has_focus) {
            self.merger.push(Unit::Report, if has_focus { b"\x1b[I" } else { b"\x1b[O" }, self.now);
        }
    }

    fn note_size(&mut self, id: ViewerId, size: Size, must_report: bool) {
        if let Some(viewer) = self.viewers.get_mut(&id) {
            self.acts += 1;
            viewer.last_act = self.acts;
            viewer.size = (size.cols > 0 && size.rows > 0).then_some(size);
        }
        self.combine_sizes(must_report);
    }

    fn combine_sizes(&mut self, must_report: bool) {
        let sizes =
            self.viewers.values().filter_map(|viewer| Some((viewer.size?, viewer.last_act)));
        let Some(size) = self.sizing.combine(sizes) else { return };
        self.is_sized = true;
        let has_changed = core::mem::replace(&mut self.answers.size, size) != size;
        if (has_changed || must_report) && self.modes().state.is_on(RESIZE_MODE) {
            let mut report = Vec::new();
            size.report_with_cell(self.answers.cell.unwrap_or_default(), &mut report);
            self.merger.push(Unit::Report, &report, self.now);
        }
    }
}
