//! Draws a viewer afresh when it joins, falls behind or proves to have another size.

use alloc::collections::BTreeSet;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::time::Duration;

use super::past::Order;
use super::{Event, Hub, INTERRUPT_LAG, Viewer, ViewerId};
use crate::Size;

const UPDATE_MODE: u16 = 2026;

/// How many kinds of picture are looked through for one that a viewer can share.
const SHARED_PICTURES: usize = 8;

/// A synchronized update that stays open for this long has been abandoned.
const UPDATE_TIMEOUT: Duration = Duration::from_secs(1);

/// The synchronized update that is open, once a viewer has been drawn inside it.
#[derive(Clone, Default)]
pub(super) struct Update {
    /// When it counts as abandoned.
    pub(super) due: Option<Duration>,
    /// The viewers whose pictures left it open.
    pub(super) viewers: BTreeSet<ViewerId>,
}

/// The sizes that a viewer's last picture was made for.
#[derive(Clone, Copy)]
pub(super) struct DrawnFor {
    size: Size,
    program: Size,
    /// Both were the viewer's true size, so it is as an early viewer from then on.
    is_exact: bool,
    /// Where the output had got to, if the picture left the terminal's main screen alone.
    kept_main_at: Option<u64>,
}

impl Hub {
    /// Starts a viewer on a picture or a replay of all the output so far.
    pub(super) fn draw(&mut self, id: ViewerId) {
        self.disown_clipboard(id);
        let Some(viewer) = self.viewers.get(&id) else { return };
        let (program, skip) = (self.sizes.applied, viewer.place.skip);
        let is_in_update = self.screen().is_some() && self.is_on(UPDATE_MODE);
        if is_in_update {
            self.update.due.get_or_insert(self.pace.last_output.saturating_add(UPDATE_TIMEOUT));
        }
        let since = skip.filter(|_| viewer.place.sent > 0).map(|skip| skip.scrolled);
        let kept_main_at = viewer.drawn_for.and_then(|drawn| drawn.kept_main_at);
        let has_own_main = since.is_none() || kept_main_at == Some(viewer.place.offset);
        let order = Order {
            end: self.shared.end(),
            size: if self.sizes.are_fitted { Some(program) } else { viewer.size },
            since: since.filter(|_| !has_own_main),
            keeps_main: has_own_main && self.past.is_main_unused(),
            ends_update: self.update.due.is_some_and(|due| due <= self.now),
            // A viewer gets a withheld sequence later, whole or not at all.
            with_unfinished: self.shared.withheld.is_none(),
        };
        if is_in_update && !order.ends_update {
            self.update.viewers.insert(id);
        }
        let picture = self.picture(order);
        let Some(viewer) = self.viewers.get_mut(&id) else { return };
        let (size, is_exact) = (order.size.unwrap_or(program), order.size == Some(program));
        let offset = self.shared.withheld.map_or(order.end, |(offset, _)| offset);
        let kept_main_at = order.keeps_main.then_some(offset);
        viewer.drawn_for =
            (!picture.is_empty()).then_some(DrawnFor { size, program, is_exact, kept_main_at });
        viewer.place.start(picture, offset, self.past.scrolled(), program);
        self.shared.add_checkpoint(offset, &self.past, self.now);
        self.queries.skip(&mut viewer.pending);
        self.pace.rank(id, viewer);
        if let Some(skip) = skip.filter(|skip| skip.from < offset) {
            self.events.push(Event::Skipped { viewer: id, len: offset - skip.from });
        }
        self.plan_release();
    }

    /// Viewers that join together share one picture.
    fn picture(&mut self, mut order: Order) -> Arc<Vec<u8>> {
        // Each row is drawn in its place, so it does not matter by how much a viewer is larger.
        let Size { cols, rows } = self.sizes.applied;
        let at_most = |own: u16, program: u16| own.min(program.saturating_add(1));
        order.size = order.size.map(|it| Size::new(at_most(it.cols, cols), at_most(it.rows, rows)));
        let earlier = self.pictures.iter().find(|(earlier, _)| *earlier == order);
        if let Some(picture) = earlier.and_then(|(_, picture)| picture.upgrade()) {
            return picture;
        }
        let mut bytes = Vec::new();
        if order.end > 0 {
            self.past.draw(order, &mut bytes);
        }
        bytes.shrink_to_fit();
        let picture = Arc::new(bytes);
        self.shared.keep_picture(&picture);
        self.pictures.truncate(SHARED_PICTURES - 1);
        self.pictures.push_front((order, Arc::downgrade(&picture)));
        picture
    }

    /// Forgets the update if `chunk` has ended it, though it may have begun the next.
    pub(super) fn follow_update(&mut self, chunk: &[u8]) {
        if !self.is_on(UPDATE_MODE) || memchr::memmem::find(chunk, b"\x1b[?2026l").is_some() {
            self.update = Update::default();
        }
    }

    /// A terminal shows nothing of a picture that ends inside an update, until that ends.
    pub(super) fn expire_update(&mut self) {
        if self.update.due.is_some_and(|due| due <= self.now) {
            core::mem::take(&mut self.update.viewers).into_iter().for_each(|id| self.skip(id));
        }
    }

    /// Draws a viewer again if its picture was made for a size that has proved wrong.
    pub(super) fn refit(&mut self, id: ViewerId) {
        let Some(viewer) = self.viewers.get_mut(&id) else { return };
        let (Some(size), Some(drawn)) = (viewer.size, &mut viewer.drawn_for) else { return };
        let program = self.sizes.applied;
        let size = if self.sizes.are_fitted { program } else { size };
        if self.past.screen().is_none() || (drawn.size, drawn.program) == (size, program) {
            drawn.is_exact = size == program;
        } else if viewer.place.sent == 0 {
            self.draw(id);
            self.settle();
        } else if !drawn.is_exact && !self.sizes.are_fitted {
            self.skip(id);
        }
    }

    /// Sends a viewer to its next checkpoint, after which it is drawn afresh.
    pub(super) fn skip(&mut self, id: ViewerId) {
        let Some(viewer) = self.viewers.get_mut(&id).filter(|it| it.place.skip.is_none()) else {
            return;
        };
        let checkpoint = self.shared.next_checkpoint(viewer.place.offset, &self.past, self.now);
        viewer.place.stop_at(&checkpoint, id, &self.shared, self.sizes.applied);
        self.pace.rank(id, viewer);
    }

    /// How far behind a viewer may be. A person who has just interrupted the program
    /// wants to see it stop, and not what it printed before.
    pub(super) fn is_too_far(&self, viewer: &Viewer) -> bool {
        let is_hurried = self.now < viewer.hurried_until && self.past.screen().is_some();
        let limit = self.shared.limit.min(if is_hurried { INTERRUPT_LAG } else { usize::MAX });
        viewer.place.skip.is_none() && self.shared.end() - viewer.place.offset > limit as u64
    }
}
