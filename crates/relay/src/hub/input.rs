//! Sorts a viewer's input into keys, pastes, replies and reports.
//!
//! Esc does not wait to show whether it starts a sequence. It goes to the program
//! early while [`Keys`] still holds it, and what follows is written without it.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::time::Duration;

use ttysieve_core::{Filter, Part, PieceOf};
use ttysieve_reply_filter::{Class, Kind, Parameters};
use ttysieve_scan::ESC;

use super::merger::Unit;
use super::{Error, Event, Hub, LOST_PASTE_SILENCE, MAX_INPUT_BACKLOG, MAX_REPLY_LEN, ViewerId};
use crate::keys::is_open_ended;
use crate::{Action, Key, KeyCode, KeyKind, Keys, Modifiers, Size};

const ESCAPE: Key = Key::new(KeyCode::Escape, Modifiers::NONE);

/// The keys that interrupt, quit and suspend a program.
const INTERRUPTS: [Key; 3] = [ctrl('c'), ctrl('\\'), ctrl('z')];

/// How long after an interrupt a flood may still be on its way.
const HURRY: Duration = Duration::from_secs(1);

const fn ctrl(symbol: char) -> Key {
    Key::new(KeyCode::Char(symbol), Modifiers::CTRL)
}

/// The input side of a viewer.
#[derive(Clone, Default)]
pub(super) struct Typist {
    pub(super) keys: Keys,
    /// The fragments of a reply so far.
    reply: Vec<u8>,
    is_in_paste: bool,
    /// How many bytes `keys` holds.
    held: usize,
    /// How many ESC bytes the input so far ends with.
    escapes: usize,
    /// How many of the held bytes are ESCs that the program has had early.
    early: usize,
    last_input: Duration,
    /// Its entry in the hub's deadlines.
    deadline: Option<Duration>,
}

/// Where a typist's next pieces come from.
enum Feed<'a> {
    Chunk(&'a [u8]),
    Silence,
    /// What is unfinished will not go on.
    Cut,
    End,
}

impl Typist {
    pub(super) fn new(keys: &Keys) -> Box<Self> {
        Box::new(Self { keys: keys.clone(), ..Self::default() })
    }

    /// Whether all that is held is the Esc key, and no chord has a use for it.
    fn holds_escape(&self) -> bool {
        (1..=self.escapes).contains(&self.held)
            && self.reply.is_empty()
            && !self.is_in_paste
            && !self.keys.may_hold(ESCAPE)
    }
}

/// Input.
impl Hub {
    /// Takes a chunk of a viewer's input: all of it, or on an error none.
    pub fn input(&mut self, id: ViewerId, chunk: &[u8], now: Duration) -> Result<(), Error> {
        if self.viewer(id)?.has_say() && !self.wants_input() {
            return Err(Error::InputFull);
        }
        self.advance(now);
        if !chunk.is_empty() {
            self.with_typist(id, |hub, typist| hub.take_chunk(id, typist, chunk));
        }
        Ok(())
    }

    /// Whether [`input`](Self::input) would take more. While the program is too
    /// far behind for that, stop reading from the viewers.
    pub fn wants_input(&self) -> bool {
        self.merger.backlog() < MAX_INPUT_BACKLOG
    }

    pub(super) fn key_deadline(&self) -> Option<Duration> {
        // Half a key does not time out while its other half may be waiting unread.
        self.key_deadlines.first().filter(|_| self.wants_input()).map(|&(at, _)| at)
    }

    pub(super) fn expire_input(&mut self) {
        while self.key_deadline().is_some_and(|at| at <= self.now) {
            let Some((_, id)) = self.key_deadlines.pop_first() else { return };
            self.with_typist(id, |hub, typist| {
                if hub.is_byte_alone(id, typist) {
                    hub.read(id, typist, Feed::Cut);
                } else if !(typist.holds_escape() && hub.send_escape(id, typist, true)) {
                    hub.read(id, typist, Feed::Silence);
                }
            });
        }
    }

    pub(super) fn end_input(&mut self, id: ViewerId) {
        if self.viewers.get(&id).is_some_and(|viewer| viewer.typist.is_some()) {
            self.with_typist(id, |hub, typist| {
                hub.read(id, typist, Feed::End);
                hub.end_paste(id, typist);
                (typist.held, typist.early) = (0, 0);
            });
        }
    }

    /// Notes that a person did something on this viewer.
    pub(super) fn note_typing(&mut self, id: ViewerId) {
        self.clipboard.typist = Some((id, self.now));
        self.events.push(Event::Typed { viewer: id });
        if self.viewers.get(&id).is_some_and(|viewer| self.sizes.would_follow(viewer.ticket)) {
            self.count_size(id);
        }
    }

    /// Lends out a viewer's typist, and then sets its deadline.
    fn with_typist(&mut self, id: ViewerId, work: impl FnOnce(&mut Self, &mut Typist)) {
        let Some(viewer) = self.viewers.get_mut(&id).filter(|it| !it.is_away) else { return };
        let mut typist = viewer.typist.take().unwrap_or_else(|| Typist::new(&self.keys));
        let size = viewer.size;
        work(self, &mut typist);

        let is_early = typist.early > 0 && typist.holds_escape() && typist.early == typist.held;
        let deadline = match () {
            // A paste never times out, or the rest of a slow one would run as typed.
            () if typist.is_in_paste || is_early => None,
            () if self.is_byte_alone(id, &typist) => {
                Some(typist.last_input.saturating_add(typist.keys.short_deadline))
            }
            () => typist.keys.deadline(),
        };
        if let Some(until) = deadline.filter(|_| typist.early > 0) {
            self.merger.extend_gap(id, until);
        }
        core::mem::replace(&mut typist.deadline, deadline)
            .map(|earlier| self.key_deadlines.remove(&(earlier, id)));
        self.key_deadlines.extend(deadline.map(|at| (at, id)));
        let Some(viewer) = self.viewers.get_mut(&id) else { return };
        viewer.typist = Some(typist);
        if viewer.size != size {
            self.refit(id);
        }
    }

    /// Whether half a character waits that no other viewer's key could land in. It may
    /// be a whole key, from a terminal that sends Latin-1, or Alt as the eighth bit.
    fn is_byte_alone(&self, id: ViewerId, typist: &Typist) -> bool {
        self.writers == 1 && self.may_type(id) && typist.keys.is_in_character()
    }

    fn may_type(&self, id: ViewerId) -> bool {
        self.viewers.get(&id).is_some_and(|viewer| viewer.may_type)
    }

    fn take_chunk(&mut self, id: ViewerId, typist: &mut Typist, chunk: &[u8]) {
        let silence = self.now.saturating_sub(typist.last_input);
        let is_ctrl_c = || Key::decode(chunk).is_some_and(|key| key.is(INTERRUPTS[0]));
        // A person presses it again and again, which must not put the silence off.
        let is_plea = typist.is_in_paste && (chunk.iter().all(|&byte| byte == 3) || is_ctrl_c());
        // Keys come one to a read, and the rest of a stalled sequence does not.
        let may_continue = silence < typist.keys.short_deadline
            || silence < typist.keys.long_deadline
                && matches!(chunk, [b'[' | b']' | b'O' | b'P' | b'_', _, ..]);
        if is_plea && silence >= LOST_PASTE_SILENCE || typist.holds_escape() && !may_continue {
            self.read(id, typist, Feed::Cut);
            self.end_paste(id, typist);
        }
        if !is_plea || !typist.is_in_paste {
            typist.last_input = self.now;
        }
        let escapes = chunk.iter().rev().take_while(|&&byte| byte == ESC).count();
        typist.escapes = escapes + if escapes == chunk.len() { typist.escapes } else { 0 };
        typist.held += chunk.len();
        self.read(id, typist, Feed::Chunk(chunk));

        let pending = self.viewers.get(&id).map(|viewer| &viewer.pending);
        let owes = pending.is_some_and(|pending| self.queries.is_awaited(pending, self.now));
        if chunk == [ESC] && typist.holds_escape() && !owes {
            self.send_escape(id, typist, false);
        }
    }

    /// Gives the program the held Esc early, and says whether it could.
    fn send_escape(&mut self, id: ViewerId, typist: &mut Typist, is_overdue: bool) -> bool {
        let count = typist.held - typist.early;
        let is_sent = self.may_type(id) && self.merger.try_escape(id, count, is_overdue, self.now);
        if is_sent {
            typist.early = typist.held;
            self.note_typing(id);
        }
        is_sent
    }

    fn end_paste(&mut self, id: ViewerId, typist: &mut Typist) {
        if core::mem::take(&mut typist.is_in_paste) && self.may_type(id) {
            self.merger.push(Unit::PasteEnd(id), &[], self.now);
        }
    }

    fn read(&mut self, id: ViewerId, typist: &mut Typist, mut feed: Feed<'_>) {
        let Typist { keys, reply, is_in_paste, held, early, .. } = typist;
        keys.reply_filter_mut().set_eight_bit(self.modes().has_eight_bit_replies());
        let may_type = self.may_type(id);
        let (mut has_replied, mut has_typed, mut has_interrupted) = (false, false, false);
        while let Some(piece) = match &mut feed {
            Feed::Chunk(chunk) => keys.next(chunk, self.now),
            Feed::Silence => keys.expire(self.now),
            Feed::Cut => keys.cut_off(),
            Feed::End => keys.finish(),
        } {
            let kind = if let KeyKind::Other(kind) = piece.kind() { kind } else { Kind::Typed };
            let (len, is_chord) = (piece.source().len(), piece.kind() == KeyKind::Chord);
            *held = held.saturating_sub(len);
            if (1..=*early).contains(&len) && kind == Kind::Typed {
                *early -= len;
                continue;
            }
            let whole = if kind.class() == Class::Reply { gather(reply, &piece) } else { None };
            if !reply.is_empty() {
                continue;
            }
            let is_continued = self.merger.continue_escape(id, core::mem::take(early));
            match (kind.class(), whole) {
                (_, Some(report)) if kind == Kind::Resize => {
                    if let Some((size, cell)) = Size::from_report(&report) {
                        self.note_size(id, size, cell);
                    }
                }
                (_, Some(reply)) if may_type => {
                    self.take_reply(id, kind, &reply);
                    has_replied = true;
                }
                (Class::Reply, _) => {}
                _ if matches!(feed, Feed::End) && !is_worth_keeping(&piece) => {}
                _ => {
                    if core::mem::take(&mut has_replied) {
                        self.settle();
                    }
                    let unit = unit(id, kind, piece.output(), *is_in_paste, &feed);
                    *is_in_paste = unit == Some(Unit::Pasted(id));
                    if let Some(unit) = unit.filter(|_| may_type) {
                        let bytes =
                            if kind.class() == Class::Framing { &[] } else { piece.output() };
                        self.merger.push(unit, bytes, self.now);
                        has_typed |= is_deliberate(kind, &piece);
                        let key = piece.detail();
                        has_interrupted |=
                            INTERRUPTS.iter().any(|&it| key.is_some_and(|key| key.is(it)));
                    }
                }
            }
            if is_continued {
                self.settle();
                self.merger.finish_escape(self.now);
            }
            if let Some(index) = keys.last_chord().filter(|_| is_chord) {
                if core::mem::take(&mut has_typed) {
                    self.note_typing(id);
                }
                self.events.push(Event::Chord { viewer: id, index });
            }
        }
        if has_replied {
            self.settle();
        }
        if has_typed {
            self.note_typing(id);
        }
        if let Some(viewer) = self.viewers.get_mut(&id).filter(|_| has_interrupted) {
            viewer.hurried_until = self.now.saturating_add(HURRY);
            if self.viewers.get(&id).is_some_and(|viewer| self.is_too_far(viewer)) {
                self.skip(id);
            }
        }
    }
}

/// What a person's bytes are to the merger, if anything.
fn unit(id: ViewerId, kind: Kind, bytes: &[u8], is_in_paste: bool, feed: &Feed) -> Option<Unit> {
    Some(match kind {
        Kind::PasteStart | Kind::Pasted => Unit::Pasted(id),
        Kind::PasteEnd if is_in_paste => Unit::PasteEnd(id),
        _ if kind == Kind::PasteEnd || bytes.is_empty() => return None,
        Kind::Typed if is_open_ended(bytes) => match feed {
            Feed::Chunk(_) => Unit::OpenKey(id),
            _ => Unit::LoneKey(id),
        },
        _ => Unit::Keys(id),
    })
}

/// A pointer that passes over a window, or a key that comes up, is no act on it.
fn is_deliberate(kind: Kind, piece: &PieceOf<'_, Keys>) -> bool {
    const MOTION: i32 = 32;
    if kind != Kind::Mouse {
        return piece.detail().is_none_or(|key| key.action() != Action::Release);
    }
    let report = Parameters::of(piece.source());
    let button = match (report.number(0), piece.source().contains(&b'<')) {
        (Some(button), true) => button,
        // The older encodings add 32.
        (button, _) => button.or(report.text().first().map(|&it| it.into())).unwrap_or(32) - 32,
    };
    button & MOTION == 0
}

/// Of what a leaving viewer had begun, only Esc is likely to be a whole key. Keys that
/// waited for the rest of a chord are whole too.
fn is_worth_keeping(piece: &PieceOf<'_, Keys>) -> bool {
    piece.kind() == KeyKind::Key && piece.source().iter().all(|&byte| byte == ESC)
}

/// Adds a fragment to `so_far`, and returns the reply if that makes it whole.
fn gather(so_far: &mut Vec<u8>, piece: &PieceOf<'_, Keys>) -> Option<Vec<u8>> {
    if so_far.len() <= MAX_REPLY_LEN {
        so_far.extend_from_slice(piece.source());
    }
    if matches!(piece.part(), Part::First | Part::Middle) {
        return None;
    }
    let reply = core::mem::take(so_far);
    (piece.part() != Part::CutOff && reply.len() <= MAX_REPLY_LEN).then_some(reply)
}
