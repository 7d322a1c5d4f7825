//! The VT100's line-drawing set, with which programs draw boxes in ASCII.

/// What `_` to `~` stand for in that set.
const LINE_DRAWING: [char; 32] = [
    ' ', '◆', '▒', '␉', '␌', '␍', '␊', '°', '±', '␤', '␋', '┘', '┐', '┌', '└', '┼', '⎺', '⎻', '─',
    '⎼', '⎽', '├', '┤', '┴', '┬', '│', '≤', '≥', 'π', '≠', '£', '·',
];

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Charsets {
    /// Whether G0 and G1 hold the line-drawing set.
    pub(super) draws_lines: [bool; 2],
    /// Whether G1 is in use.
    pub(super) shifted: bool,
}

impl Charsets {
    /// Whether ASCII stands for itself, and `ESC ( B` would change nothing.
    #[inline]
    pub(super) fn is_ascii(self) -> bool {
        !(self.draws_lines[0] || self.draws_lines[1] && self.shifted)
    }

    pub(super) fn map(self, c: char) -> char {
        match c {
            '_'..='~' if self.draws_lines[usize::from(self.shifted)] => {
                LINE_DRAWING[c as usize - '_' as usize]
            }
            _ => c,
        }
    }
}
