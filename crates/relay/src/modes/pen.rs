//! The colours and styles that SGR sets.

use alloc::vec::Vec;

use ttysieve_scan::Params;

const OVERLINE: u16 = 53;

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
enum Color {
    #[default]
    Default,
    /// The parameter itself, such as 31 or 104.
    Basic(u8),
    Indexed(u8),
    Rgb(u8, u8, u8),
}

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(super) struct Pen {
    /// Bit `n` is the style that SGR `n` sets, and bit 0 is the overline.
    styles: u16,
    /// The `n` of `4:n`.
    underline: u8,
    /// Of the text, the background and the underline.
    colors: [Color; 3],
}

impl Pen {
    pub(super) fn apply(&mut self, params: &Params) {
        let mut groups = params.groups();
        while let Some(group) = groups.next() {
            match *group {
                [0] => *self = Self::default(),
                [4] => self.underline = 1,
                [4, style @ 0..=5] => self.underline = style as u8,
                [style @ 1..=9] => self.styles |= 1 << style,
                [21] => self.underline = 2,
                [22] => self.styles &= !(1 << 1 | 1 << 2),
                [24] => self.underline = 0,
                [25] => self.styles &= !(1 << 5 | 1 << 6),
                [off @ (23 | 27..=29)] => self.styles &= !(1 << (off - 20)),
                [OVERLINE] => self.styles |= 1,
                [55] => self.styles &= !1,
                [code @ (30..=37 | 90..=97)] => self.colors[0] = Color::Basic(code as u8),
                [code @ (40..=47 | 100..=107)] => self.colors[1] = Color::Basic(code as u8),
                [code @ (39 | 49 | 59)] => self.colors[usize::from(code / 10 - 3)] = Color::Default,
                [code @ (38 | 48 | 58), ref parts @ ..] => {
                    let color = match *parts {
                        [] => color(groups.by_ref().map(|group| group[0])),
                        [2, _color_space, red, green, blue, ..] => color([2, red, green, blue]),
                        _ => color(parts.iter().copied()),
                    };
                    let slot = &mut self.colors[usize::from(code / 10 - 3)];
                    *slot = color.unwrap_or(*slot);
                }
                _ => {}
            }
        }
    }

    /// Appends what sets this pen, whatever it was before.
    pub(super) fn write(&self, out: &mut Vec<u8>) {
        put!(out, "\x1b[0");
        for style in (0..=9).filter(|style| self.styles >> style & 1 != 0) {
            put!(out, ";{}", if style == 0 { OVERLINE } else { style });
        }
        if self.underline > 0 {
            put!(out, ";4");
        }
        put!(out, "m");
        // Each of the rest stands alone, so that a terminal can ignore just that.
        if self.underline > 1 {
            put!(out, "\x1b[4:{}m", self.underline);
        }
        for (code, color) in [38, 48, 58].into_iter().zip(self.colors) {
            match (code, color) {
                (_, Color::Default) => {}
                (_, Color::Basic(code)) => put!(out, "\x1b[{code}m"),
                (58, Color::Indexed(index)) => put!(out, "\x1b[58:5:{index}m"),
                (58, Color::Rgb(r, g, b)) => put!(out, "\x1b[58:2::{r}:{g}:{b}m"),
                (_, Color::Indexed(index)) => put!(out, "\x1b[{code};5;{index}m"),
                (_, Color::Rgb(r, g, b)) => put!(out, "\x1b[{code};2;{r};{g};{b}m"),
            }
        }
    }
}

fn color(numbers: impl IntoIterator<Item = u16>) -> Option<Color> {
    let mut numbers = numbers.into_iter();
    let mut next = || numbers.next().map(|number| number.min(255) as u8);
    match next()? {
        2 => Some(Color::Rgb(next()?, next()?, next()?)),
        5 => next().map(Color::Indexed),
        _ => None,
    }
}
