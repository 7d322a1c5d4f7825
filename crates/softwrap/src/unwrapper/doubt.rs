//! Which lines are unreliable, and which causes are still to be reported.

use super::Unwrapper;
use crate::Cause;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Doubt {
    /// Causes met in the held line, a bit each.
    met: u8,
    /// Causes that no piece has reported yet.
    unreported: u8,
    /// Rows, from the top of the held line, that may lie over older text.
    overlaid_rows: usize,
    pub(super) in_alternate_screen: bool,
    pub(super) in_scroll_region: bool,
}

impl Doubt {
    #[inline]
    pub(super) fn raise(&mut self, cause: Cause) {
        let bit = 1 << cause as u8;
        self.unreported |= bit & !self.met;
        self.met |= bit;
    }

    /// Marks a new line for a cause that has just been reported.
    pub(super) fn carry_over(&mut self, cause: Cause) {
        self.met |= 1 << cause as u8;
    }

    /// The cursor went back over `rows` rows that had been given out.
    pub(super) fn overlay(&mut self, rows: usize) {
        self.overlaid_rows = (self.overlaid_rows + rows).min(Unwrapper::MAX_SCREEN_ROWS);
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

    #[inline]
    pub(super) fn has_notice(&self) -> bool {
        self.unreported != 0
    }

    #[inline]
    pub(super) fn take_notice(&mut self) -> Option<Cause> {
        let cause = *Cause::ALL.get(self.unreported.trailing_zeros() as usize)?;
        self.unreported &= self.unreported - 1;
        Some(cause)
    }
}
