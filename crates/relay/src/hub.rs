//! Joins one program and any number of viewers.

mod broadcast;
mod catch_up;
mod clipboard;
mod events;
mod farewell;
mod input;
mod merger;
mod output;
mod past;
mod place;
mod queries;
mod reports;
mod settings;
mod sizes;

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet, VecDeque};
use alloc::sync::Weak;
use alloc::vec::Vec;
use core::fmt;
use core::time::Duration;

use ttysieve_screen::{Emulator, State};

use self::broadcast::Broadcast;
use self::catch_up::{DrawnFor, Update};
use self::clipboard::Clipboard;
pub use self::events::Event;
use self::events::Events;
use self::input::Typist;
use self::merger::Merger;
use self::output::Pace;
use self::past::{Order, Past};
use self::place::Place;
use self::queries::{Pending, Queries, Turn};
use self::reports::AnyOf;
pub use self::settings::*;
use self::sizes::Sizes;
use crate::{Answers, Keys, Size};

/// Names a viewer of one [`Hub`]. It is never 0, and never used again.
pub type ViewerId = u64;

/// What a viewer may do.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Access {
    /// It types, and its terminal may answer queries.
    ReadWrite,
    /// It only watches. Nothing that it does reaches the program or another viewer.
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
    /// A viewer cannot [resume](Hub::resume) from more bytes than it was sent.
    NeverSent {
        /// How many it says that it got.
        received: u64,
        /// How many it was sent.
        sent: u64,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownViewer(id) => write!(f, "viewer {id} has left, or never joined"),
            Self::InputFull => f.write_str("the program has not read its earlier input"),
            Self::NeverSent { received, sent } => {
                write!(f, "the viewer cannot have received {received} bytes, as it was sent {sent}")
            }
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
/// 1. **One answer.** Each query that a terminal would answer gets its own reply,
///    in the order asked, whoever joins, stalls or leaves.
/// 2. **Whole input.** No viewer's bytes land inside another's key, reply or paste.
/// 3. **No key lost.** What a person typed arrives once and in order. Another's
///    paste holds it up for at most the [input hold](Self::with_input_hold).
/// 4. **Same modes.** A late viewer ends in the same modes as an early one, and a
///    leaving viewer's terminal ends as it began.
/// 5. **No one waits.** A stalled viewer costs bounded memory and delays no other.
/// 6. **Same screen.** A late viewer of the program's size, or one that fell behind,
///    sees what an early one sees.
/// 7. **Watching is harmless.** A read-only viewer changes nothing for the program or
///    for others. No viewer is sent, or asked for, another's clipboard.
/// 8. **The quickest loses nothing.** Of the viewers that may type, the quickest
///    [sets the pace](Self::wants_output) while it keeps reading. Any viewer's skip
///    is an [`Event`].
#[derive(Clone)]
pub struct Hub {
    past: Past,
    shared: Broadcast,
    /// The last few pictures, newest first.
    pictures: VecDeque<(Order, Weak<Vec<u8>>)>,
    update: Update,
    /// When to give back the memory of a burst.
    release_at: Option<Duration>,
    pace: Pace,
    sizes: Sizes,
    clipboard: Clipboard,
    events: Events,
    answers: Answers,
    queries: Queries,
    merger: Merger,
    /// What each viewer's input is read with, at first.
    keys: Box<Keys>,
    /// When each viewer's unfinished input is given up.
    key_deadlines: BTreeSet<(Duration, ViewerId)>,
    viewers: BTreeMap<ViewerId, Viewer>,
    last_id: ViewerId,
    /// How many viewers have a say.
    writers: usize,
    /// Those among them that are worth waiting for.
    answerers: BTreeSet<ViewerId>,
    /// The viewer whose replies count. The others' are kept in reserve.
    lead: Option<ViewerId>,
    focus: AnyOf,
    visibility: AnyOf,
    /// The viewer that something is being dragged over or from.
    dragger: Option<ViewerId>,
    now: Duration,
}

#[derive(Clone, Default)]
struct Viewer {
    may_type: bool,
    is_away: bool,
    /// It has taken no output for the stall timeout, and does not hold the program.
    is_stalled: bool,
    /// It let a query wait untaken, and is not waited for until it takes more.
    is_silent: bool,
    place: Place,
    /// Its entry in the [`Pace`].
    rank: Option<i64>,
    last_took: Duration,
    hurried_until: Duration,
    drawn_for: Option<DrawnFor>,
    size: Option<Size>,
    cell: Option<(u16, u16)>,
    /// Its entry in the [`Sizes`].
    ticket: u64,
    /// A read-only viewer has none until it sends something.
    typist: Option<Box<Typist>>,
    pending: Pending,
    /// How many clipboard commands it has not answered, in xterm's and in kitty's protocol.
    clipboard_queries: [u32; 2],
    /// The modes that its terminal said it has, and that may make it send reports.
    reporting_modes: Vec<u16>,
}

impl Viewer {
    #[inline]
    fn has_say(&self) -> bool {
        self.may_type && !self.is_away
    }

    /// Whether its answers are worth waiting for.
    fn is_heard(&self) -> bool {
        self.has_say() && !self.is_silent
    }
}

/// Shows nothing that was typed or printed.
impl fmt::Debug for Hub {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut hub = f.debug_struct("Hub");
        hub.field("size", &self.size()).field("viewers", &self.viewers.keys());
        hub.field("lead", &self.lead).finish_non_exhaustive()
    }
}

impl Hub {
    /// Adds a viewer. If the program has printed anything, the viewer's first bytes
    /// are a picture of the screen, or a [replay](Self::with_history_len).
    pub fn join(&mut self, access: Access, now: Duration) -> ViewerId {
        self.advance(now);
        self.apply_size();
        self.last_id += 1;
        let (id, may_type) = (self.last_id, access == Access::ReadWrite);
        let typist = may_type.then(|| Typist::new(&self.keys));
        let pending = self.queries.none_pending();
        self.viewers.insert(id, Viewer { may_type, typist, pending, ..Viewer::default() });
        self.draw(id);
        self.arrive(id);
        id
    }

    /// Removes a viewer. Returns its last bytes: the output that it has not been sent,
    /// less what its terminal would answer, then what puts that terminal back as it began.
    ///
    /// Its open paste is closed, half a key of its is dropped, and the queries
    /// that it owed move on. Call this for each viewer when the program ends, too.
    pub fn leave(&mut self, id: ViewerId, now: Duration) -> Result<Vec<u8>, Error> {
        self.viewer(id)?;
        self.advance(now);
        let (mut last, mut begun_len) = (Vec::new(), None);
        // The way to a checkpoint comes before the picture.
        while let Some(Viewer { place, .. }) = self.viewers.get(&id) {
            let until = if place.skip.is_some() { place.offset } else { self.shared.end() };
            let (bytes, len) = place.rest(until, id, &self.shared);
            last.extend(bytes);
            begun_len.get_or_insert(len);
            if place.skip.is_none() {
                break;
            }
            self.draw(id);
        }
        let mut last = farewell::quieten(&last, begun_len.unwrap_or(0));
        self.modes().leave(&mut last);

        self.away(id, now)?;
        self.viewers.remove(&id);
        self.update.viewers.remove(&id);
        if self.viewers.is_empty() {
            self.forget_output();
            self.shared.shrink();
            self.release_at = None;
        }
        self.plan_release();
        Ok(last)
    }

    /// Notes that a viewer's link has dropped. Until it [resumes](Self::resume) or
    /// leaves, it holds up no one, has no say, is sent nothing, and its input is ignored.
    pub fn away(&mut self, id: ViewerId, now: Duration) -> Result<(), Error> {
        self.end_link(id, now)?;
        self.count_size(id);
        Ok(())
    }

    /// Leaves the viewer's size counted, since a change and its undoing would crop the
    /// screen without the program ever drawing again.
    fn end_link(&mut self, id: ViewerId, now: Duration) -> Result<(), Error> {
        let had_say = self.viewer(id)?.has_say();
        self.advance(now);
        self.end_input(id);
        let viewer = self.viewers.get_mut(&id).ok_or(Error::UnknownViewer(id))?;
        viewer.is_away = true;
        self.pace.rank(id, viewer);
        // If it falls too far behind, its picture lacks just the rows from here on.
        self.shared.add_checkpoint(self.shared.end(), &self.past, self.now);
        if had_say {
            viewer.clipboard_queries = [0; 2];
            self.writers -= 1;
            self.dragger.take_if(|dragger| *dragger == id);
            self.stop_waiting_for(id);
            self.settle();
            self.withdraw_reports(id);
        }
        Ok(())
    }

    /// Takes a viewer back on a new link, [away](Self::away) or not. `received` counts
    /// all the bytes that its terminal has got since it joined, and it goes on from
    /// there with nothing doubled or lost.
    ///
    /// It is drawn afresh instead if those bytes are further back than the
    /// [backlog](Self::with_backlog_len), or than [`RESUME_WINDOW`] allows.
    pub fn resume(&mut self, id: ViewerId, received: u64, now: Duration) -> Result<(), Error> {
        let sent = self.viewer(id)?.place.sent;
        if received > sent {
            return Err(Error::NeverSent { received, sent });
        }
        self.end_link(id, now)?;
        let viewer = self.viewers.get_mut(&id).ok_or(Error::UnknownViewer(id))?;
        if !viewer.place.rewind(received, id, &self.shared) {
            self.skip(id);
            self.viewers.get_mut(&id).into_iter().for_each(|it| it.place.cut_short(received));
        }
        if let Some(viewer) = self.viewers.get_mut(&id) {
            self.queries.rewind(&mut viewer.pending, viewer.place.offset);
        }
        self.arrive(id);
        Ok(())
    }

    /// The bytes to write to the program.
    #[inline]
    pub fn for_program(&self) -> &[u8] {
        self.merger.unsent()
    }

    /// Notes that the first `len` bytes of [`for_program`](Self::for_program) are
    /// written.
    #[inline]
    pub fn sent_to_program(&mut self, len: usize) {
        if len > 0 {
            self.merger.advance(len);
        }
    }

    /// When [`expire`](Self::expire) next has work, or `None` while nothing waits
    /// on time.
    pub fn deadline(&self) -> Option<Duration> {
        let queries = self.queries.deadline(self.lead, |id| self.pending_of(id));
        let holder = self.holder().map(|(_, until)| until);
        let update = self.update.due.filter(|_| !self.update.viewers.is_empty());
        let input = [self.key_deadline(), queries, self.merger.deadline()];
        input.into_iter().chain([holder, update, self.release_at]).flatten().min()
    }

    /// Acts on what has waited until `now`. Pass on any input that is ready first.
    /// Waking early is harmless.
    pub fn expire(&mut self, now: Duration) {
        self.advance(now);
        self.expire_input();
        self.settle();
        self.merger.release(self.now);
        if self.release_at.is_some_and(|at| at <= self.now) {
            self.release();
        }
        self.expire_update();
        self.expire_holders();
    }

    /// Takes the oldest event. Any call that changes the hub may add some.
    pub fn next_event(&mut self) -> Option<Event> {
        self.events.next()
    }

    /// The program's screen, unless the hub keeps a [replay](Self::with_history_len).
    pub fn screen(&self) -> Option<&Emulator> {
        self.past.screen()
    }

    /// The modes that the program has set, with its title, folder and status.
    pub fn modes(&self) -> &State {
        self.past.modes()
    }

    /// The replies that are used when no viewer answers. A query gets them as
    /// they were when it was asked.
    pub fn answers_mut(&mut self) -> &mut Answers {
        &mut self.answers
    }

    #[inline]
    fn viewer(&self, id: ViewerId) -> Result<&Viewer, Error> {
        self.viewers.get(&id).ok_or(Error::UnknownViewer(id))
    }

    fn pending_of(&self, id: ViewerId) -> Option<&Pending> {
        self.viewers.get(&id).filter(|viewer| viewer.is_heard()).map(|viewer| &viewer.pending)
    }

    fn is_on(&self, mode: u16) -> bool {
        self.modes().private_mode(mode) == Some(true)
    }

    #[inline]
    fn advance(&mut self, now: Duration) {
        self.now = self.now.max(now);
    }

    /// Gives a new or returning viewer its say.
    fn arrive(&mut self, id: ViewerId) {
        let Some(viewer) = self.viewers.get_mut(&id) else { return };
        (viewer.is_away, viewer.is_stalled, viewer.is_silent) = (false, false, false);
        viewer.last_took = self.now;
        self.pace.rank(id, viewer);
        if viewer.may_type {
            self.writers += 1;
            self.answerers.insert(id);
            self.lead.get_or_insert(id);
            self.count_size(id);
        }
    }

    fn stop_waiting_for(&mut self, id: ViewerId) {
        self.answerers.remove(&id);
        if self.lead == Some(id) {
            self.lead = self.answerers.first().copied();
            self.queries.use_reserves();
        }
    }

    /// Gives the program each reply whose turn has come.
    fn settle(&mut self) {
        loop {
            let heard = |id| self.viewers.get(&id).filter(|viewer| viewer.is_heard());
            let turn = self.queries.next_turn(self.lead, |id| Some(&heard(id)?.pending), self.now);
            match turn {
                None => return,
                Some(Turn::Reply(reply)) => {
                    self.merger.push(merger::Unit::Report, &reply, self.now)
                }
                Some(Turn::Quicker(id)) => {
                    self.lead = if self.answerers.contains(&id) { Some(id) } else { self.lead };
                    self.queries.use_reserves();
                }
                Some(Turn::Untaken { viewer: id, asked }) => {
                    let viewer = self.viewers.get_mut(&id);
                    match viewer.filter(|viewer| viewer.last_took <= asked) {
                        Some(viewer) => {
                            viewer.is_silent = true;
                            self.stop_waiting_for(id);
                        }
                        None => self.queries.give_up_overdue(self.now),
                    }
                }
            }
        }
    }
}
