//! Where tmux's widths differ from those of `unicode-width`.
//!
//! These were measured by asking tmux 3.3a and 3.6a, on glibc 2.36, for the
//! cursor's column after each character. `fixtures/screens/tmux-widths.jsonl`
//! has the answers. For a character that glibc 2.36 does not know, tmux's width
//! depends on the C library, so `unicode-width` decides.

use super::{EMOJI_STYLE, JOINER, is_skin_tone};

/// The most bytes that tmux 3.6 keeps in a cell. What would pass it starts another.
const CELL_BYTES: usize = 32;

/// The width of `c` in every version, if it differs.
#[rustfmt::skip]
#[inline]
pub(super) fn cells_of(c: char) -> Option<usize> {
    match u32::from(c) {
        // The soft hyphen, and signs that stand before a number or a letter.
        0xad | 0x605 | 0x70f | 0x890 | 0x891 | 0x8e2 | 0xd4e | 0xa8fa | 0x111c2 | 0x111c3 | 0x1193f
        | 0x11941 | 0x11a84..=0x11a89 | 0x11d46 => Some(1),
        // Vowels and other marks that take space.
        0x9be | 0x9d7 | 0xb3e | 0xb57 | 0xbbe | 0xbd7 | 0xcc0 | 0xcc2 | 0xcc7 | 0xcc8 | 0xcca | 0xccb
        | 0xcd5 | 0xcd6 | 0xd3e | 0xd57 | 0xdcf | 0xddf | 0x1715 | 0x1734 | 0x1b35 | 0x1b3b | 0x1b3d
        | 0x1b43 | 0x1b44 | 0x1baa | 0x1bf2 | 0x1bf3 | 0xa953 | 0xa9c0 | 0xffa0 | 0x111c0 | 0x11235
        | 0x1133e | 0x1134d | 0x11357 | 0x114b0 | 0x114bd | 0x115af | 0x116b6 | 0x11930 | 0x1193d
        | 0x1d165 | 0x1d166 | 0x1d16d..=0x1d172 => Some(1),
        // Khmer signs, trigrams and counting rods.
        0x17a4 | 0x17d8 | 0x2630..=0x2637 | 0x268a..=0x268f | 0x1d300..=0x1d356
        | 0x1d360..=0x1d376 => Some(1),
        0x302e | 0x302f | 0x3248..=0x324f | 0x16ff0 | 0x16ff1 => Some(2),
        0x2d7f | 0xfff9..=0xfffb | 0x1171e | 0x13430..=0x13438 => Some(0),
        _ => None,
    }
}

/// The same for tmux 3.6, which makes every emoji that can take a skin tone wide.
#[inline]
pub(super) fn new_cells_of(c: char) -> Option<usize> {
    match u32::from(c) {
        0x261d | 0x26f9 | 0x270c | 0x270d | 0x1f3cb | 0x1f3cc | 0x1f574 | 0x1f575 | 0x1f590 => {
            Some(2)
        }
        _ => cells_of(c),
    }
}

/// The same for tmux 3.3.
#[inline]
pub(super) fn old_cells_of(c: char) -> Option<usize> {
    match u32::from(c) {
        0x2028 | 0x2029 => Some(0),
        0x3164 => Some(2),
        _ => cells_of(c),
    }
}

/// In every version, anything but ASCII shares a cell that ends in a joiner.
pub(super) fn follows_joiner(cell: &str, c: char) -> bool {
    !c.is_ascii() && cell.ends_with(JOINER)
}

/// The width of a cell of tmux 3.6 once `c` has joined it, if `c` does.
pub(super) fn joined_width(cell: &str, width: usize, c: char) -> Option<usize> {
    if cell.len() + c.len_utf8() > CELL_BYTES {
        None
    } else if c == EMOJI_STYLE || is_skin_tone(c) && cell.starts_with(takes_skin_tone) {
        Some(2)
    } else {
        follows_joiner(cell, c).then_some(width)
    }
}

/// Fewer than Unicode allows: after any other emoji, a tone is a cell of its own.
#[rustfmt::skip]
fn takes_skin_tone(c: char) -> bool {
    matches!(
        u32::from(c),
        0x1f44b..=0x1f450 | 0x1f466..=0x1f469 | 0x1f46e | 0x1f470..=0x1f478 | 0x1f47c
        | 0x1f481..=0x1f483 | 0x1f485..=0x1f487 | 0x1f4aa | 0x1f575 | 0x1f57a | 0x1f590 | 0x1f595
        | 0x1f596 | 0x1f645..=0x1f647 | 0x1f64b..=0x1f64f | 0x1f6b4..=0x1f6b6 | 0x1f926
        | 0x1f937..=0x1f939 | 0x1f93d | 0x1f93e | 0x1f9b5 | 0x1f9b6 | 0x1f9b8 | 0x1f9b9
        | 0x1f9cd..=0x1f9cf | 0x1f9d1..=0x1f9df
    )
}
