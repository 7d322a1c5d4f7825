//! The modes that are saved and restored with the cursor.

use alloc::vec::Vec;

use ttysieve_scan::decode::{Charsets, Color, Layer, Pen};

use crate::grid::PROTECTED;

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(crate) struct CursorModes {
    /// It may have the bit [`PROTECTED`].
    pub(crate) pen: Pen,
    pub(crate) charsets: Charsets,
    pub(crate) has_origin: bool,
}

impl CursorModes {
    /// Appends what turns these modes into `to`. That moves the cursor if origin mode changes.
    pub(crate) fn change(&self, to: &Self, out: &mut Vec<u8>) {
        change_pen(self.pen, to.pen, out);
        for (slot, (old, new)) in (b'('..).zip(self.charsets.names.iter().zip(&to.charsets.names)) {
            if old != new {
                out.extend([0x1b, slot, *new]);
            }
        }
        if self.charsets.shift != to.charsets.shift {
            put!(out, "{}", ["\x0f", "\x0e", "\x1bn", "\x1bo"][usize::from(to.charsets.shift)]);
        }
        match (self.has_origin, to.has_origin) {
            (false, true) => put!(out, "\x1b[?6h"),
            // This homes the cursor, and to restore its place would restore the mode.
            // On the last row, what follows overwrites the least.
            (true, false) => put!(out, "\x1b[?6l\x1b[9999H"),
            _ => {}
        }
    }
}

/// Appends what turns one pen into another.
pub(crate) fn change_pen(from: Pen, to: Pen, out: &mut Vec<u8>) {
    if (from.0 ^ to.0) & PROTECTED != 0 {
        put!(out, "\x1b[{}\"q", u8::from(to.0 & PROTECTED != 0));
    }
    if (from.0 ^ to.0) & Pen::MASK == 0 {
        return;
    }
    out.extend_from_slice(b"\x1b[0");
    Pen::STYLES.into_iter().filter(|&code| to.has(code)).for_each(|code| put!(out, ";{code}"));
    if to.underline() > 0 {
        put!(out, ";4");
    }
    for (layer, base) in [(Layer::Foreground, 30), (Layer::Background, 40)] {
        match to.color(layer) {
            Color::Default => {}
            Color::Basic(index @ ..8) => put!(out, ";{}", base + index),
            Color::Basic(index) => put!(out, ";{}", base + 60 + index - 8),
            Color::Indexed(index) => put!(out, ";{};5;{index}", base + 8),
            Color::Rgb(red, green, blue) => put!(out, ";{};2;{red};{green};{blue}", base + 8),
        }
    }
    out.push(b'm');
    // Each of the rest stands alone, so that a terminal can ignore just that.
    if to.underline() > 1 {
        put!(out, "\x1b[4:{}m", to.underline());
    }
    match to.color(Layer::Underline) {
        Color::Default => {}
        Color::Basic(index) | Color::Indexed(index) => put!(out, "\x1b[58:5:{index}m"),
        Color::Rgb(red, green, blue) => put!(out, "\x1b[58:2::{red}:{green}:{blue}m"),
    }
}
