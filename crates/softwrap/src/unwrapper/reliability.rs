//! Which lines are unreliable, and why.

use super::Unwrapper;
use crate::Cause;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reliability {
    /// Causes met in the held line, a bit each.
    met: u8,
    /// Rows, from the top of the held line, that may lie over older text.
    overlaid_rows: usize,
    pub(super) in_alternate_screen: bool,
    pub(super) in_scroll_region: bool,
}

impl Reliability {
    /// Marks the held line for `cause`, and returns whether that is news.
    #[inline]
    pub(super) fn meet(&mut self, cause: Cause) -> bool {
        let before = self.met;
        self.met |= 1 << cause as u8;
        self.met != before
    }

    /// The cursor went back over `rows` rows that had been given out.
    #[inline]
    pub(super) fn overlay(&mut self, rows: usize) {
        self.overlaid_rows =
            self.overlaid_rows.saturating_add(rows).min(Unwrapper::MAX_SCREEN_ROWS);
    }

    /// No older text is left below the first `rows` held rows.
    pub(super) fn clear_below(&mut self, rows: usize) {
        self.overlaid_rows = self.overlaid_rows.min(rows);
    }

    /// All of the held line, of `rows` rows, has gone out.
    #[inline]
    pub(super) fn pass(&mut self, rows: usize) {
        self.met = 0;
        self.overlaid_rows = self.overlaid_rows.saturating_sub(rows);
    }

    #[inline]
    pub(super) fn is_reliable(&self) -> bool {
        (self.met == 0)
            & (self.overlaid_rows == 0)
            & !self.in_alternate_screen
            & !self.in_scroll_region
    }

    /// How many rows from here on are unreliable, if nothing more happens.
    pub(super) fn unreliable_rows(&self) -> usize {
        if self.in_alternate_screen | self.in_scroll_region {
            usize::MAX
        } else {
            self.overlaid_rows
        }
    }
}
