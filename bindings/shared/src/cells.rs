//! A row of a screen's cells, laid out for C.

use ttysieve_screen::{Color, Style, Underline, Zone};

/// The terminal's own colour.
pub const COLOR_DEFAULT: u32 = 0;
/// A colour whose low byte is its place in the palette.
pub const COLOR_PALETTE: u32 = 0x100_0000;
/// A colour whose three low bytes are red, green and blue.
pub const COLOR_RGB: u32 = 0x200_0000;

/// An attribute: bold.
pub const BOLD: u32 = 1;
/// An attribute: dim.
pub const DIM: u32 = 2;
/// An attribute: italic.
pub const ITALIC: u32 = 4;
/// An attribute: blinking.
pub const BLINKING: u32 = 8;
/// An attribute: with the colours swapped.
pub const INVERSE: u32 = 16;
/// An attribute: hidden.
pub const HIDDEN: u32 = 32;
/// An attribute: struck through.
pub const STRUCK: u32 = 64;
/// An attribute: with a line above.
pub const OVERLINED: u32 = 128;

/// One character on a screen, and how it looks.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[repr(C)]
pub struct Cell {
    /// Where its characters start in the row's text.
    pub text_at: usize,
    /// How many bytes they have.
    pub text_len: usize,
    /// Where its link's address starts in the row's text.
    pub link_at: usize,
    /// How many bytes that has, or 0 with no link.
    pub link_len: usize,
    /// The colour of its characters.
    pub foreground: u32,
    /// The colour behind them.
    pub background: u32,
    /// The colour of its underline.
    pub underline_color: u32,
    /// Its attributes. Later releases may add some.
    pub attributes: u32,
    /// Its column, from 0.
    pub col: u16,
    /// How many columns it takes.
    pub width: u16,
    /// 0 for none, and from 1 for single, double, curly, dotted and dashed.
    pub underline: u16,
    /// 0 for output, 1 for a prompt and 2 for a command, as the shell marked them.
    pub zone: u16,
}

/// A row's cells, and the text that they point into.
#[derive(Debug, Default)]
pub struct Row {
    /// From left to right.
    pub cells: Vec<Cell>,
    /// Their characters and links.
    pub text: String,
}

impl Row {
    pub(crate) fn new(cells: &[ttysieve_screen::Cell]) -> Self {
        let (mut row, mut last_link, mut link_at) = (Self::default(), "", 0);
        for cell in cells {
            let (link, style) = (cell.link.as_deref().unwrap_or(""), cell.style);
            if link != last_link {
                (last_link, link_at) = (link, row.text.len());
                row.text += link;
            }
            row.cells.push(Cell {
                text_at: row.text.len(),
                text_len: cell.text.len(),
                link_at,
                link_len: link.len(),
                foreground: color(style.foreground),
                background: color(style.background),
                underline_color: color(style.underline_color),
                attributes: attributes(style),
                col: cell.col,
                width: cell.width.into(),
                underline: match style.underline {
                    Underline::None => 0,
                    Underline::Single => 1,
                    Underline::Double => 2,
                    Underline::Curly => 3,
                    Underline::Dotted => 4,
                    Underline::Dashed => 5,
                },
                zone: match cell.zone {
                    Zone::Output => 0,
                    Zone::Prompt => 1,
                    Zone::Input => 2,
                },
            });
            row.text += &cell.text;
        }
        row
    }
}

fn color(color: Color) -> u32 {
    match color {
        Color::Default => COLOR_DEFAULT,
        Color::Palette(index) => COLOR_PALETTE | u32::from(index),
        Color::Rgb(red, green, blue) => COLOR_RGB | u32::from_be_bytes([0, red, green, blue]),
    }
}

fn attributes(style: Style) -> u32 {
    let all = [
        (style.is_bold, BOLD),
        (style.is_dim, DIM),
        (style.is_italic, ITALIC),
        (style.is_blinking, BLINKING),
        (style.is_inverse, INVERSE),
        (style.is_hidden, HIDDEN),
        (style.is_struck, STRUCK),
        (style.is_overlined, OVERLINED),
    ];
    all.iter().filter(|(is_on, _)| *is_on).map(|(_, attribute)| attribute).sum()
}
