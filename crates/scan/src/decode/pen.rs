//! The colours and styles that SGR sets.

use crate::Csi;

/// A colour, as the program asked for it.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Color {
    /// The terminal's own.
    Default,
    /// One of the 16 that have an SGR code each. Some terminals brighten these when bold.
    Basic(u8),
    /// One of the palette's 256.
    Indexed(u8),
    /// Red, green and blue.
    Rgb(u8, u8, u8),
}

/// What a colour is for.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Layer {
    /// The text.
    Foreground,
    /// The cell behind it.
    Background,
    /// Its underline.
    Underline,
}

impl Layer {
    /// Where a colour's kind and first byte lie in a pen, and where its green and blue do.
    const fn shifts(self) -> (u32, u32) {
        match self {
            Self::Foreground => (64, 96),
            Self::Background => (74, 112),
            Self::Underline => (38, 48),
        }
    }

    /// The bits of a pen that hold this colour.
    pub const fn mask(self) -> u128 {
        let (head, tail) = self.shifts();
        0x3ff << head | 0xffff << tail
    }

    fn bits(self, color: Color) -> u128 {
        let (kind, first, rest) = match color {
            Color::Default => (0, 0, 0),
            Color::Basic(index) => (1, index, 0),
            Color::Indexed(index) => (2, index, 0),
            Color::Rgb(red, green, blue) => (3, red, u16::from_be_bytes([green, blue])),
        };
        let (head, tail) = self.shifts();
        (u128::from(first) << 2 | kind) << head | u128::from(rest) << tail
    }
}

/// Colours and styles as bits, so that a screen's cell is a pen with a character added.
///
/// SGR leaves bits 0 to 37 and bit 95 to the caller. A pen with no RGB colour and no underline
/// colour lies within bits 64 to 95, and so can be stored in four bytes.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Pen(pub u128);

const STYLE_SHIFT: u32 = 84;
const UNDERLINE_SHIFT: u32 = 92;
const UNDERLINE: u128 = 7 << UNDERLINE_SHIFT;

impl Pen {
    /// The SGR codes of the styles that are simply on or off.
    pub const STYLES: [u16; 8] = [53, 1, 2, 3, 5, 7, 8, 9];

    /// The bits that SGR sets.
    pub const MASK: u128 = !((1 << 38) - 1) & !(1 << 95);

    /// Whether the style with this code from [`STYLES`](Self::STYLES) is on.
    #[inline]
    pub fn has(self, code: u16) -> bool {
        self.0 & style_bit(code) != 0
    }

    /// The `n` of SGR `4:n`, where 0 is none.
    #[inline]
    pub fn underline(self) -> u8 {
        (self.0 >> UNDERLINE_SHIFT) as u8 & 7
    }

    /// One of its colours.
    #[inline]
    pub fn color(self, layer: Layer) -> Color {
        let (head, tail) = layer.shifts();
        let (head, [green, blue]) = (self.0 >> head, ((self.0 >> tail) as u16).to_be_bytes());
        let first = (head >> 2) as u8;
        match head & 3 {
            0 => Color::Default,
            1 => Color::Basic(first),
            2 => Color::Indexed(first),
            _ => Color::Rgb(first, green, blue),
        }
    }
}

#[inline]
fn style_bit(code: u16) -> u128 {
    let index = Pen::STYLES.iter().position(|&style| style == code);
    index.map_or(0, |index| 1 << (STYLE_SHIFT + index as u32))
}

/// What one SGR sequence does to any pen.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct PenChange {
    keep: u128,
    set: u128,
}

impl PenChange {
    /// That of `CSI m`.
    pub const RESET: Self = Self { keep: !Pen::MASK, set: 0 };

    /// Reads the sequence of an [`Op::Pen`](super::Op::Pen).
    pub fn of(csi: Csi<'_>) -> Self {
        let mut change = Self { keep: u128::MAX, set: 0 };
        let Some(params) = csi.parse() else { return change };
        let mut groups = params.groups();
        while let Some(group) = groups.next() {
            let color = |layer: Layer, color| (layer.mask(), layer.bits(color));
            let basic = |layer, index: u16| color(layer, Color::Basic(index as u8));
            let (mask, bits) = match *group {
                [0] => (Pen::MASK, 0),
                [4] => (UNDERLINE, 1 << UNDERLINE_SHIFT),
                [4, shape @ 0..=5] => (UNDERLINE, u128::from(shape) << UNDERLINE_SHIFT),
                [6] => (0, style_bit(5)),
                [code @ (1..=9 | 53)] => (0, style_bit(code)),
                [21] => (UNDERLINE, 2 << UNDERLINE_SHIFT),
                [22] => (style_bit(1) | style_bit(2), 0),
                [24] => (UNDERLINE, 0),
                [code @ 23..=29] => (style_bit(code - 20), 0),
                [55] => (style_bit(53), 0),
                // kitty's codes, which end bold or dim alone.
                [code @ (221 | 222)] => (style_bit(code - 220), 0),
                [code @ 30..=37] => basic(Layer::Foreground, code - 30),
                [code @ 40..=47] => basic(Layer::Background, code - 40),
                [code @ 90..=97] => basic(Layer::Foreground, code - 90 + 8),
                [code @ 100..=107] => basic(Layer::Background, code - 100 + 8),
                [code @ (39 | 49 | 59)] => (layer_of(code).mask(), 0),
                [code @ (38 | 48 | 58), ref parts @ ..] => {
                    let found = match *parts {
                        [] => read_color(groups.by_ref().map(|group| group[0])),
                        [2, _color_space, red, green, blue, ..] => {
                            read_color([2, red, green, blue])
                        }
                        _ => read_color(parts.iter().copied()),
                    };
                    found.map_or((0, 0), |found| color(layer_of(code), found))
                }
                _ => (0, 0),
            };
            change = Self { keep: change.keep & !mask, set: change.set & !mask | bits };
        }
        change
    }

    /// Changes `pen`.
    #[inline(always)]
    pub fn apply(&self, pen: &mut Pen) {
        pen.0 = pen.0 & self.keep | self.set;
    }
}

fn layer_of(code: u16) -> Layer {
    [Layer::Foreground, Layer::Background, Layer::Underline][usize::from(code / 10 - 3)]
}

fn read_color(numbers: impl IntoIterator<Item = u16>) -> Option<Color> {
    let mut numbers = numbers.into_iter();
    let mut next = || numbers.next().map(|number| number.min(255) as u8);
    match next()? {
        2 => Some(Color::Rgb(next()?, next()?, next()?)),
        5 => next().map(Color::Indexed),
        _ => None,
    }
}
