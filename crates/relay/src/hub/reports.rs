//! Decides which of the viewers' replies and reports reach the program.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use ttysieve_reply_filter::{Kind, Parameters};

use super::clipboard::field;
use super::merger::Unit;
use super::{Hub, ViewerId};
use crate::Size;
use crate::answers::is_common_mode;

pub(super) const FOCUS_MODE: u16 = 1004;
pub(super) const VISIBILITY_MODE: u16 = 2033;
const COLOR_SCHEME_MODE: u16 = 2031;
const PASTE_EVENTS_MODE: u16 = 5522;

const FOCUS_REPORTS: [&[u8]; 2] = [b"\x1b[O", b"\x1b[I"];
const VISIBILITY_REPORTS: [&[u8]; 2] = [b"\x1b[?999;2n", b"\x1b[?999;1n"];

/// How many unusual modes a viewer is remembered to have.
const MAX_REPORTING_MODES: usize = 32;

/// Something that the program has while any viewer has it, such as focus.
#[derive(Clone, Default)]
pub(super) struct AnyOf {
    viewers: BTreeSet<ViewerId>,
    /// What the program last heard.
    reported: Option<bool>,
}

impl AnyOf {
    #[inline]
    pub(super) fn is_reported(&self) -> bool {
        self.reported.is_some()
    }

    /// Notes what a viewer has, and returns what the program has if that is news.
    fn set(&mut self, id: ViewerId, has_it: bool) -> Option<bool> {
        match has_it {
            true => self.viewers.insert(id),
            false => self.viewers.remove(&id),
        };
        let any = !self.viewers.is_empty();
        (self.reported.replace(any) != Some(any)).then_some(any)
    }
}

impl Hub {
    /// Takes a whole reply or report from a viewer that may type.
    pub(super) fn take_reply(&mut self, id: ViewerId, kind: Kind, reply: &[u8]) {
        self.merger.part_keys(id, self.now);
        let (is_lead, number) = (self.lead == Some(id), Parameters::of(reply).number(0));
        self.learn(id, kind, reply);
        match (kind, number) {
            (Kind::FocusIn | Kind::FocusOut, _) => self.note_focus(id, kind == Kind::FocusIn),
            (Kind::Clipboard, _) => self.take_clipboard(id, number == Some(5522), reply),
            (Kind::OtherOsc, Some(72)) if field(reply, "t") != Some(b"q") => {
                self.take_drag(id, reply);
            }
            (Kind::DecStatus, Some(999)) => {
                if !self.accept(id, is_lead, kind, reply) {
                    self.note_visibility(id, reply != VISIBILITY_REPORTS[0]);
                }
            }
            (Kind::WindowPixels, _) => {
                let reply = self.scale_pixels(id).unwrap_or_else(|| reply.to_vec());
                self.accept(id, is_lead, kind, &reply);
            }
            _ if is_lead && self.may_come_unasked(id, kind) => {
                self.pass_on(Unit::Report, id, kind, reply);
            }
            _ => _ = self.accept(id, is_lead, kind, reply),
        }
    }

    /// Notes that a viewer no longer has focus, and is no longer seen.
    pub(super) fn withdraw_reports(&mut self, id: ViewerId) {
        if self.focus.viewers.contains(&id) {
            self.note_focus(id, false);
        }
        // A terminal without the mode says nothing, so the others may still be seen.
        self.visibility.viewers.remove(&id);
        if self.visibility.reported == Some(false) && self.writers > 0 {
            self.note_visibility(id, true);
            self.visibility.viewers.remove(&id);
        }
    }

    /// Keeps what a reply says about its terminal.
    fn learn(&mut self, id: ViewerId, kind: Kind, reply: &[u8]) {
        let Some(viewer) = self.viewers.get_mut(&id) else { return };
        let number = |at| u16::try_from(Parameters::of(reply).number(at)?).ok();
        let pixels = number(2).zip(number(1)).filter(|&(width, height)| width > 0 && height > 0);
        let size = if self.sizes.are_fitted { Some(self.answers.size) } else { viewer.size };
        match (kind, number(0), number(1)) {
            (Kind::Mode, Some(mode), Some(1..=3)) => {
                let modes = &mut viewer.reporting_modes;
                // The hub makes or merges the reports of some, and the others have none.
                let is_known = is_common_mode(mode)
                    || matches!(mode, 2026 | 2027 | 2031 | 2033 | 2048 | PASTE_EVENTS_MODE);
                if !is_known && !modes.contains(&mode) && modes.len() < MAX_REPORTING_MODES {
                    modes.push(mode);
                }
            }
            (Kind::CellPixels, ..) => viewer.cell = pixels.or(viewer.cell),
            (Kind::WindowPixels, ..) if viewer.cell.is_none() => {
                viewer.cell = size.zip(pixels).and_then(|(size, pixels)| size.cell(pixels));
            }
            _ if self.lead == Some(id) => self.answers.learn(kind, reply, self.past.modes()),
            _ => {}
        }
        if matches!(kind, Kind::CellPixels | Kind::WindowPixels) && self.lead == Some(id) {
            self.answers.cell = viewer.cell.or(self.answers.cell);
            self.apply_size();
        }
    }

    /// A viewer's pixels as they are for the program's cells, if it has more or fewer.
    fn scale_pixels(&self, id: ViewerId) -> Option<Vec<u8>> {
        let viewer = self.viewers.get(&id)?;
        viewer.size.filter(|&size| size != self.size() && !self.sizes.are_fitted)?;
        let (width, height) = Size::pixels(self.size(), viewer.cell?);
        Some(alloc::format!("\x1b[4;{height};{width}t").into_bytes())
    }

    fn note_focus(&mut self, id: ViewerId, is_focused: bool) {
        // A replay may turn the mode on and off again, and draw a report.
        if let Some(any) = self.is_on(FOCUS_MODE).then(|| self.focus.set(id, is_focused)).flatten()
        {
            self.merger.push(Unit::Report, FOCUS_REPORTS[usize::from(any)], self.now);
        }
    }

    fn note_visibility(&mut self, id: ViewerId, is_seen: bool) {
        let news = self.is_on(VISIBILITY_MODE).then(|| self.visibility.set(id, is_seen));
        if let Some(any) = news.flatten() {
            self.settle();
            self.merger.push(Unit::Report, VISIBILITY_REPORTS[usize::from(any)], self.now);
        }
    }

    /// Only a viewer that was asked gives its clipboard, however late. With kitty's
    /// paste events on, any viewer's offer of its own is a person's paste.
    fn take_clipboard(&mut self, id: ViewerId, is_kitty: bool, reply: &[u8]) {
        let Some(viewer) = self.viewers.get_mut(&id) else { return };
        let count = &mut viewer.clipboard_queries[usize::from(is_kitty)];
        if *count > 0 {
            let goes_on = is_kitty && matches!(field(reply, "status"), Some(b"OK" | b"DATA"));
            *count -= u32::from(!goes_on);
            self.pass_on(Unit::Keys(id), id, Kind::Clipboard, reply);
        } else if is_kitty && self.is_on(PASTE_EVENTS_MODE) {
            self.merger.push(Unit::Keys(id), reply, self.now);
            self.note_typing(id);
        }
    }

    /// kitty's drag and drop. Every viewer is asked for the data, and one has it.
    fn take_drag(&mut self, id: ViewerId, report: &[u8]) {
        let action = field(report, "t");
        if let Some(b"m" | b"M" | b"o") = action {
            self.dragger = Some(id);
        }
        if let Some(b"M" | b"o") = action {
            self.note_typing(id);
        }
        let is_error = matches!(action, Some(b"R" | b"E"));
        if self.dragger.or(self.lead.filter(|_| is_error)).is_none_or(|dragger| dragger == id) {
            self.merger.push(Unit::Keys(id), report, self.now);
        }
    }

    fn accept(&mut self, id: ViewerId, is_lead: bool, kind: Kind, reply: &[u8]) -> bool {
        let Some(viewer) = self.viewers.get_mut(&id) else { return false };
        self.queries.accept((id, is_lead), &mut viewer.pending, (kind, reply), self.now)
    }

    /// Gives the program a reply in its turn, or at once if it answers no query.
    fn pass_on(&mut self, unit: Unit, id: ViewerId, kind: Kind, reply: &[u8]) {
        if !self.accept(id, true, kind, reply) {
            self.queries.hurry(kind);
            self.settle();
            self.merger.push(unit, reply, self.now);
        }
    }

    /// Whether a terminal also sends this kind for other commands than queries, or
    /// several times for one, or for a mode that is on.
    fn may_come_unasked(&self, id: ViewerId, kind: Kind) -> bool {
        use Kind::*;
        let modes = self.viewers.get(&id).map_or(&[][..], |viewer| &viewer.reporting_modes);
        match kind {
            Capability | Glyph | KittyColor | KittyCommand | KittyGraphics | KittyNotification
            | Locator | OtherOsc | PaletteColor | Resource => true,
            ColorScheme if self.is_on(COLOR_SCHEME_MODE) => true,
            // Programs count these to tell where the replies end.
            CursorPosition | DecCursorPosition | PrimaryAttributes | SecondaryAttributes
            | Status | Mode | WindowCells => false,
            _ => modes.iter().any(|&mode| self.is_on(mode)),
        }
    }
}
