//! Where the cursor of a screen is.

/// The cursor of a screen, counted from 0 at the viewport's top left.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub struct Cursor {
    /// The column.
    pub x: u16,
    /// The row.
    pub y: u16,
    /// Whether it is shown.
    pub visible: bool,
}

impl Cursor {
    /// A cursor in column `x` of viewport row `y`.
    pub const fn new(x: u16, y: u16, visible: bool) -> Self {
        Self { x, y, visible }
    }
}
