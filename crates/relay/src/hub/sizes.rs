//! Makes one size of the viewers' sizes.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;
use core::time::Duration;

use super::merger::Unit;
use super::past::Past;
use super::{Error, Hub, ViewerId};
use crate::{Size, Sizing};

pub(super) const RESIZE_MODE: u16 = 2048;

/// The sizes that have a say, kept sorted so that no change visits them all.
#[derive(Clone, Default)]
pub(super) struct Sizes {
    pub(super) sizing: Sizing,
    /// Whether the host gives each viewer's terminal the program's size.
    pub(super) are_fitted: bool,
    /// Whether the size comes from the viewers or the caller, and is no guess.
    pub(super) is_known: bool,
    /// The size that the screen has been given.
    pub(super) applied: Size,
    /// The cell's pixels as of then.
    applied_cell: Option<(u16, u16)>,
    /// Each size has a ticket, which is higher the later its viewer acted.
    by_ticket: BTreeMap<u64, Size>,
    cols: BTreeSet<(u16, u64)>,
    rows: BTreeSet<(u16, u64)>,
    last_ticket: u64,
}

impl Sizes {
    /// Replaces the size that has this ticket. Ticket 0 has none.
    pub(super) fn replace(&mut self, ticket: &mut u64, size: Option<Size>) {
        if let Some(old) = self.by_ticket.remove(ticket) {
            self.cols.remove(&(old.cols, *ticket));
            self.rows.remove(&(old.rows, *ticket));
        }
        let Some(size) = size else { return };
        self.last_ticket += 1;
        *ticket = self.last_ticket;
        self.by_ticket.insert(*ticket, size);
        self.cols.insert((size.cols, *ticket));
        self.rows.insert((size.rows, *ticket));
    }

    /// Whether the size would change if the viewer with this ticket typed.
    pub(super) fn would_follow(&self, ticket: u64) -> bool {
        self.sizing == Sizing::Latest && ticket != self.last_ticket
    }

    fn combined(&self) -> Option<Size> {
        match self.sizing {
            Sizing::Smallest => Some(Size::new(self.cols.first()?.0, self.rows.first()?.0)),
            Sizing::Largest => Some(Size::new(self.cols.last()?.0, self.rows.last()?.0)),
            Sizing::Latest => Some(*self.by_ticket.last_key_value()?.1),
            Sizing::Fixed(size) => Some(size),
        }
    }
}

/// Sizes.
impl Hub {
    /// Sets a viewer's size. It has no say in the program's if it has no cells, or
    /// while the viewer is read-only or away.
    ///
    /// A late viewer is drawn for its size, so give it before you send the viewer
    /// anything if you can. Otherwise the viewer is drawn again.
    pub fn resize(&mut self, id: ViewerId, size: Size, now: Duration) -> Result<(), Error> {
        self.resize_with_pixels(id, size, (0, 0), now)
    }

    /// [`resize`](Self::resize), with the width and height of those cells in pixels.
    pub fn resize_with_pixels(
        &mut self,
        id: ViewerId,
        size: Size,
        pixels: (u16, u16),
        now: Duration,
    ) -> Result<(), Error> {
        self.viewer(id)?;
        self.advance(now);
        self.note_size(id, size, size.cell(pixels));
        self.refit(id);
        Ok(())
    }

    /// The size that the program's terminal should have. It may change when a viewer
    /// is resized, types or goes. With no viewer it stays as it was. It is never more
    /// than a screen can have.
    pub fn size(&self) -> Size {
        self.answers.size
    }

    /// The width and height of [`size`](Self::size) in the lead's pixels, for the PTY.
    /// Both are 0 while they are unknown.
    pub fn pixels(&self) -> (u16, u16) {
        let (width, height) = self.size().pixels(self.answers.cell.unwrap_or_default());
        (width.try_into().unwrap_or(u16::MAX), height.try_into().unwrap_or(u16::MAX))
    }

    /// The program's size for the bytes that [`for_viewer`](Self::for_viewer) gives
    /// now, if viewers are [fitted](Self::with_fitted_viewers). Send it before them
    /// whenever it has changed.
    pub fn size_for(&self, id: ViewerId) -> Result<Size, Error> {
        Ok(self.viewer(id)?.place.earlier_size(id, &self.shared).unwrap_or(self.size()))
    }

    pub(super) fn note_size(&mut self, id: ViewerId, size: Size, cell: Option<(u16, u16)>) {
        let Some(viewer) = self.viewers.get_mut(&id) else { return };
        viewer.size = (size.cols > 0 && size.rows > 0).then_some(size);
        viewer.cell = cell.or(viewer.cell);
        self.count_size(id);
    }

    /// Counts a viewer's size as the latest, or not at all if the viewer has no say.
    pub(super) fn count_size(&mut self, id: ViewerId) {
        let Some(viewer) = self.viewers.get_mut(&id) else { return };
        let size = viewer.size.filter(|_| viewer.has_say());
        self.sizes.replace(&mut viewer.ticket, size);
        if viewer.has_say() && (self.lead == Some(id) || self.answers.cell.is_none()) {
            self.answers.cell = viewer.cell.or(self.answers.cell);
        }
        self.combine_sizes();
    }

    pub(super) fn combine_sizes(&mut self) {
        if let Some(size) = self.sizes.combined() {
            (self.answers.size, self.sizes.is_known) = (size, true);
        }
        self.apply_size();
    }

    /// Brings the screen and the program up to date with the size in the answers,
    /// which the host may also have set.
    #[inline]
    pub(super) fn apply_size(&mut self) {
        if (self.answers.size, self.answers.cell) != (self.sizes.applied, self.sizes.applied_cell) {
            self.change_size();
        }
    }

    #[cold]
    fn change_size(&mut self) {
        let mut size = self.answers.size;
        if self.past.screen().is_some() {
            let most = size.on_screen();
            size = Size::new(size.cols.min(most.cols()), size.rows.min(most.rows()));
        }
        self.answers.size = size;
        let before = core::mem::replace(&mut self.sizes.applied, size);
        let cell_before = core::mem::replace(&mut self.sizes.applied_cell, self.answers.cell);
        if before != size {
            let is_followed = self.sizes.are_fitted && !self.viewers.is_empty();
            if is_followed {
                self.shared.add_checkpoint(self.shared.end(), &self.past, self.now);
            }
            if let Past::Screen(screen) = &mut self.past {
                screen.resize(size.on_screen());
            }
            if is_followed {
                self.shared.note_resize(before, self.past.scrolled());
            }
            self.pictures.clear();
        }
        if (before, cell_before) != (size, self.answers.cell) {
            self.report_size();
        }
    }

    pub(super) fn report_size(&mut self) {
        if self.is_on(RESIZE_MODE) {
            let mut report = Vec::new();
            self.size().report_with_pixels(self.pixels(), &mut report);
            self.merger.push(Unit::Report, &report, self.now);
        }
    }
}
