//! One row of a screen, as the joiner takes it.

use ttysieve_core::named;

named! {
    /// What is known of how a row ends.
    Wrap {
        /// The terminal wrapped it: its line goes on in the next row.
        Continues = "continues",
        /// Its line ends here.
        Ends = "ends",
        /// The source does not say.
        Unknown = "unknown",
    }
}

impl From<bool> for Wrap {
    /// Reads an emulator's wrap bit.
    #[inline]
    fn from(continues: bool) -> Self {
        if continues { Self::Continues } else { Self::Ends }
    }
}

/// The text of one screen row, and how the row ends.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Row<'a> {
    pub(crate) text: &'a str,
    pub(crate) wrap: Wrap,
    pub(crate) trimmed: bool,
    pub(crate) cells: Option<u16>,
}

impl<'a> Row<'a> {
    /// A row whose trailing spaces were removed. If it continues, the joiner
    /// pads it back to the screen's width.
    #[inline]
    pub const fn trimmed(text: &'a str, wrap: Wrap) -> Self {
        Self { text, wrap, trimmed: true, cells: None }
    }

    /// A row with all its spaces, but without the spacer cell that a wide
    /// character left when it did not fit. Nothing is added to it.
    #[inline]
    pub const fn exact(text: &'a str, wrap: Wrap) -> Self {
        Self { text, wrap, trimmed: false, cells: None }
    }

    /// Says how many cells the text fills, so that no width rule decides how
    /// much room is left in the row.
    #[inline]
    #[must_use]
    pub const fn with_cells(mut self, cells: u16) -> Self {
        self.cells = Some(cells);
        self
    }

    /// The text, as it was given.
    #[inline]
    pub const fn text(&self) -> &'a str {
        self.text
    }

    /// How the row ends.
    #[inline]
    pub const fn wrap(&self) -> Wrap {
        self.wrap
    }
}
