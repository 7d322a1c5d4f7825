//! A terminal's size, and how several combine.

use alloc::vec::Vec;

use ttysieve_reply_filter::Parameters;

/// A terminal's size in cells. The default is 80 by 24.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Size {
    /// Its width.
    pub cols: u16,
    /// Its height.
    pub rows: u16,
}

impl Default for Size {
    fn default() -> Self {
        Self::new(80, 24)
    }
}

impl Size {
    /// A size of `cols` columns and `rows` rows.
    pub const fn new(cols: u16, rows: u16) -> Self {
        Self { cols, rows }
    }

    /// Appends the report that a terminal in mode 2048 sends when it gets this
    /// size. A [`Hub`](crate::Hub) takes one in a viewer's input as a
    /// [`resize`](crate::Hub::resize), so a client needs no other channel.
    pub fn report(self, out: &mut Vec<u8>) {
        self.report_with_pixels((0, 0), out);
    }

    /// [`report`](Self::report), with the width and height of the cells in pixels.
    pub fn report_with_pixels(self, (width, height): (u16, u16), out: &mut Vec<u8>) {
        put!(out, "\x1b[48;{};{};{height};{width}t", self.rows, self.cols);
    }

    pub(crate) fn pixels(self, (width, height): (u16, u16)) -> (u32, u32) {
        (u32::from(self.cols) * u32::from(width), u32::from(self.rows) * u32::from(height))
    }

    /// The size of one cell, if these cells have a known width and height in pixels.
    pub(crate) fn cell(self, (width, height): (u16, u16)) -> Option<(u16, u16)> {
        let per = |pixels: u16, cells| pixels.checked_div(cells).filter(|&len| len > 0);
        per(width, self.cols).zip(per(height, self.rows))
    }

    /// The nearest size that a screen can have.
    pub(crate) fn on_screen(self) -> ttysieve_screen::Size {
        ttysieve_screen::Size::clamped(self.cols, self.rows)
    }

    /// The size in a resize report, and that of a cell if the report has pixels.
    pub(crate) fn from_report(report: &[u8]) -> Option<(Self, Option<(u16, u16)>)> {
        let number = |at: usize| u16::try_from(Parameters::of(report).number(at)?).ok();
        let size = Self::new(number(2)?, number(1)?);
        Some((size, number(4).zip(number(3)).and_then(|pixels| size.cell(pixels))))
    }
}

/// How a [`Hub`](crate::Hub) makes one size of its viewers' sizes.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Sizing {
    /// The least width and the least height, so that every viewer sees it all.
    #[default]
    Smallest,
    /// The greatest width and the greatest height.
    Largest,
    /// The size of the viewer that last typed or was resized.
    Latest,
    /// This size, whatever the viewers have.
    Fixed(Size),
}
