//! Sorts a viewer's input into keys, pastes, replies and reports.

use alloc::vec::Vec;
use core::time::Duration;

use ttysieve_core::{Filter, Part, PieceOf};
use ttysieve_reply_filter::{Class, Kind};
use ttysieve_scan::ESC;

use super::merger::Unit;
use super::{Error, Hub, MAX_INPUT_BACKLOG, MAX_REPLY_LEN, Viewer, ViewerId};
use crate::keys::is_open_ended;
use crate::{KeyKind, Keys, Size, Sizing};

pub(super) const CLIPBOARD: &[u8] = b"\x1b]52;";
const COLOR_SCHEME_MODE: u16 = 2031;

/// The input side of a viewer that may type.
#[derive(Clone, Debug, Default)]
pub(super) struct Typist {
    pub(super) keys: Keys,
    /// The fragments of a reply so far.
    reply: Vec<u8>,
    is_in_paste: bool,
}

/// Where a typist's next pieces come from.
enum Feed<'a> {
    Chunk(&'a [u8]),
    Silence,
    End,
}

/// Input.
impl Hub {
    /// Takes a chunk of a viewer's input: all of it, or on an error none.
    pub fn input(&mut self, id: ViewerId, chunk: &[u8], now: Duration) -> Result<(), Error> {
        if self.viewer(id)?.typist.is_some() && !self.wants_input() {
            return Err(Error::InputFull);
        }
        self.advance(now);
        self.read(id, Feed::Chunk(chunk));
        Ok(())
    }

    /// Whether [`input`](Self::input) would take more. While the program is too
    /// far behind for that, stop reading from the viewers.
    pub fn wants_input(&self) -> bool {
        self.merger.backlog() < MAX_INPUT_BACKLOG
    }

    pub(super) fn input_deadline(&self, viewer: &Viewer) -> Option<Duration> {
        // A paste never times out, or the rest of a slow one would run as typed. Nor
        // does half a key while its other half may be waiting unread.
        let typist = viewer.typist.as_ref().filter(|it| !it.is_in_paste && self.wants_input())?;
        // While a reply is due, ESC is more likely its start than a key.
        let awaited = self.queries.awaited_until(&viewer.debts).unwrap_or_default();
        Some(typist.keys.deadline()?.max(awaited))
    }

    pub(super) fn expire_input(&mut self) {
        let is_due = |viewer: &Viewer| self.input_deadline(viewer).is_some_and(|at| at <= self.now);
        let due = self.viewers.iter().filter(|(_, viewer)| is_due(viewer));
        for id in due.map(|(&id, _)| id).collect::<Vec<_>>() {
            self.read(id, Feed::Silence);
        }
    }

    pub(super) fn end_input(&mut self, id: ViewerId) {
        self.read(id, Feed::End);
    }

    fn read(&mut self, id: ViewerId, mut feed: Feed<'_>) {
        let Some(mut typist) = self.viewers.get_mut(&id).and_then(|viewer| viewer.typist.take())
        else {
            return;
        };
        let Typist { keys, reply, is_in_paste } = &mut *typist;
        keys.reply_filter_mut().set_eight_bit(self.modes().state.has_eight_bit_replies);
        let (mut has_replied, mut has_typed) = (false, false);
        while let Some(piece) = match &mut feed {
            Feed::Chunk(chunk) => keys.next(chunk, self.now),
            Feed::Silence => keys.expire(self.now),
            Feed::End => keys.finish(),
        } {
            let kind = if let KeyKind::Other(kind) = piece.kind() { kind } else { Kind::Typed };
            if kind.class() == Class::Reply {
                if let Some(whole) = gather(reply, &piece) {
                    self.take_reply(id, kind, &whole);
                    has_replied = true;
                }
            } else if !matches!(feed, Feed::End) || is_worth_keeping(&piece) {
                if core::mem::take(&mut has_replied) {
                    self.settle();
                }
                self.take_typed(id, is_in_paste, kind, piece.source());
                has_typed = true;
            }
        }
        if matches!(feed, Feed::End) {
            self.take_typed(id, is_in_paste, Kind::PasteEnd, &[]);
        }
        if has_replied {
            self.settle();
        }
        if let Some(viewer) = self.viewers.get_mut(&id) {
            viewer.typist = Some(typist);
            if has_typed && self.sizing == Sizing::Latest && viewer.last_act != self.acts {
                self.acts += 1;
                viewer.last_act = self.acts;
                self.combine_sizes(false);
            }
        }
    }

    fn take_typed(&mut self, id: ViewerId, is_in_paste: &mut bool, kind: Kind, bytes: &[u8]) {
        let (unit, bytes) = match kind {
            Kind::PasteStart => (Unit::Pasted(id), &[][..]),
            Kind::Pasted => (Unit::Pasted(id), bytes),
            Kind::PasteEnd if *is_in_paste => (Unit::PasteEnd(id), &[][..]),
            Kind::PasteEnd => return,
            Kind::Typed if is_open_ended(bytes) => (Unit::OpenKey(id), bytes),
            _ => (Unit::Keys(id), bytes),
        };
        *is_in_paste = unit == Unit::Pasted(id);
        self.merger.push(unit, bytes, self.now);
    }

    fn take_reply(&mut self, id: ViewerId, kind: Kind, reply: &[u8]) {
        self.merger.part_keys(id, self.now);
        let is_lead = self.lead == Some(id);
        match kind {
            Kind::FocusIn | Kind::FocusOut => self.note_focus(id, kind == Kind::FocusIn),
            Kind::Resize => {
                let Some((size, cell)) = Size::from_report(reply) else { return };
                self.answers.cell = cell.filter(|_| is_lead).or(self.answers.cell);
                self.note_size(id, size, is_lead);
            }
            // Only the viewer that was asked gives its clipboard, however late.
            Kind::Clipboard if reply.starts_with(CLIPBOARD) => match &mut self.clipboard_debt {
                Some((asked, count @ 1..)) if *asked == id => {
                    *count -= 1;
                    self.pass_on(id, kind, reply);
                }
                _ => {}
            },
            _ if is_lead && self.may_come_unasked(kind) => self.pass_on(id, kind, reply),
            Kind::Clipboard => {}
            _ => _ = self.accept(id, is_lead, kind, reply),
        }
    }

    fn accept(&mut self, id: ViewerId, is_lead: bool, kind: Kind, reply: &[u8]) -> bool {
        let Some(viewer) = self.viewers.get_mut(&id) else { return false };
        self.queries.accept((id, is_lead), &mut viewer.debts, kind, reply)
    }

    /// Gives the program a reply in its turn, or at once if it answers no query.
    fn pass_on(&mut self, id: ViewerId, kind: Kind, reply: &[u8]) {
        if !self.accept(id, true, kind, reply) {
            self.settle();
            self.merger.push(Unit::Report, reply, self.now);
        }
    }

    /// Whether a terminal also sends this kind for other commands than queries, or
    /// several times for one.
    fn may_come_unasked(&self, kind: Kind) -> bool {
        use Kind::*;
        matches!(
            kind,
            Capability
                | Clipboard
                | Glyph
                | KittyColor
                | KittyCommand
                | KittyGraphics
                | KittyNotification
                | Locator
                | OtherOsc
                | PaletteColor
                | Resource
        ) || kind == ColorScheme && self.modes().state.is_on(COLOR_SCHEME_MODE)
    }
}

/// Of what a leaving viewer had begun, only Esc is likely to be a whole key.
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
