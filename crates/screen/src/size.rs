//! The sizes that can be emulated.

use core::fmt;

/// The most columns, and the most rows, which is also what a snapshot may have.
const MAX_SIDE: u16 = 10_000;

/// A screen's size in cells, within the emulator's limits.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Size {
    cols: u16,
    rows: u16,
}

impl Size {
    /// The most cells that a screen may have.
    pub const MAX_CELLS: usize = 1_000_000;

    /// Checks a size, before anything is allocated for it.
    ///
    /// # Errors
    ///
    /// Unless it has 2 to 10,000 columns, 1 to 10,000 rows and at most [`Self::MAX_CELLS`] cells.
    pub fn new(cols: u16, rows: u16) -> Result<Self, SizeError> {
        let size = Self { cols, rows };
        let fits = (2..=MAX_SIDE).contains(&cols)
            && (1..=MAX_SIDE).contains(&rows)
            && size.cells() <= Self::MAX_CELLS;
        if fits { Ok(size) } else { Err(SizeError(size)) }
    }

    /// The nearest size within the limits. Rows give way before columns.
    pub fn clamped(cols: u16, rows: u16) -> Self {
        let cols = cols.clamp(2, MAX_SIDE);
        let most_rows = (Self::MAX_CELLS / usize::from(cols)).min(MAX_SIDE.into());
        Self { cols, rows: rows.clamp(1, most_rows as u16) }
    }

    /// The width.
    pub fn cols(self) -> u16 {
        self.cols
    }

    /// The height.
    pub fn rows(self) -> u16 {
        self.rows
    }

    pub(crate) fn cells(self) -> usize {
        usize::from(self.cols) * usize::from(self.rows)
    }
}

/// A size that cannot be emulated.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct SizeError(Size);

impl fmt::Display for SizeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Size { cols, rows } = self.0;
        write!(
            f,
            "{cols} columns by {rows} rows is outside the limits: 2 to {MAX_SIDE} columns, 1 to \
             {MAX_SIDE} rows and {} cells",
            Size::MAX_CELLS
        )
    }
}

impl core::error::Error for SizeError {}
