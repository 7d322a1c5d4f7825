//! The sizes that can be emulated.

use std::fmt;

use ttysieve_softwrap::Snapshot;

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
        let fits = (2..=Snapshot::MAX_COLS).contains(&cols)
            && (1..=Snapshot::MAX_ROWS).contains(&rows)
            && size.cells() <= Self::MAX_CELLS;
        if fits { Ok(size) } else { Err(SizeError(size)) }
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
            "{cols} columns by {rows} rows is outside the limits: 2 to {} columns, 1 to {} rows \
             and {} cells",
            Snapshot::MAX_COLS,
            Snapshot::MAX_ROWS,
            Size::MAX_CELLS
        )
    }
}

impl std::error::Error for SizeError {}
