//! A cell as a host reads it.

use alloc::string::String;

use ttysieve_scan::decode::{self, Layer, Pen};

/// One character on a screen, with its combining marks.
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Cell {
    /// Its column, from 0.
    pub col: u16,
    /// Its text, which is a space if it is blank.
    pub text: String,
    /// The columns that it fills: 1 or 2.
    pub width: u8,
    /// How it looks.
    pub style: Style,
    /// The address that it links to.
    pub link: Option<String>,
    /// What a shell marked it as.
    pub zone: Zone,
    /// Whether it was there at the last [`mark_old`](crate::Emulator::mark_old).
    pub is_old: bool,
}

/// What a shell marked text as, with OSC 133.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub enum Zone {
    /// A command's output, or text with no mark.
    #[default]
    Output,
    /// The prompt.
    Prompt,
    /// The command that was typed.
    Input,
}

/// A colour.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub enum Color {
    /// The terminal's own.
    #[default]
    Default,
    /// An entry of the palette.
    Palette(u8),
    /// Red, green and blue.
    Rgb(u8, u8, u8),
}

/// The shape of an underline.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub enum Underline {
    /// There is none.
    #[default]
    None,
    /// One line.
    Single,
    /// Two lines.
    Double,
    /// A wave.
    Curly,
    /// Dots.
    Dotted,
    /// Dashes.
    Dashed,
}

/// How a cell looks.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub struct Style {
    /// The text's colour.
    pub foreground: Color,
    /// The colour behind it.
    pub background: Color,
    /// The underline's colour.
    pub underline_color: Color,
    /// The underline's shape.
    pub underline: Underline,
    /// SGR 1.
    pub is_bold: bool,
    /// SGR 2.
    pub is_dim: bool,
    /// SGR 3.
    pub is_italic: bool,
    /// SGR 5 or 6.
    pub is_blinking: bool,
    /// SGR 7.
    pub is_inverse: bool,
    /// SGR 8.
    pub is_hidden: bool,
    /// SGR 9.
    pub is_struck: bool,
    /// SGR 53.
    pub is_overlined: bool,
}

impl Style {
    pub(crate) fn of(pen: Pen) -> Self {
        let color = |layer| match pen.color(layer) {
            decode::Color::Default => Color::Default,
            decode::Color::Basic(index) | decode::Color::Indexed(index) => Color::Palette(index),
            decode::Color::Rgb(red, green, blue) => Color::Rgb(red, green, blue),
        };
        Self {
            foreground: color(Layer::Foreground),
            background: color(Layer::Background),
            underline_color: color(Layer::Underline),
            underline: match pen.underline() {
                0 => Underline::None,
                1 => Underline::Single,
                2 => Underline::Double,
                3 => Underline::Curly,
                4 => Underline::Dotted,
                _ => Underline::Dashed,
            },
            is_bold: pen.has(1),
            is_dim: pen.has(2),
            is_italic: pen.has(3),
            is_blinking: pen.has(5),
            is_inverse: pen.has(7),
            is_hidden: pen.has(8),
            is_struck: pen.has(9),
            is_overlined: pen.has(53),
        }
    }
}
