//! The VT100's character sets, with which programs draw boxes in ASCII.

/// What `_` to `~` stand for in the line-drawing set.
const LINE_DRAWING: [char; 32] = [
    ' ', '◆', '▒', '␉', '␌', '␍', '␊', '°', '±', '␤', '␋', '┘', '┐', '┌', '└', '┼', '⎺', '⎻', '─',
    '⎼', '⎽', '├', '┤', '┴', '┬', '│', '≤', '≥', 'π', '≠', '£', '·',
];

/// What `c` shows as in the line-drawing set.
#[inline]
pub fn line_drawing(c: char) -> char {
    match c {
        '_'..='~' => LINE_DRAWING[c as usize - '_' as usize],
        _ => c,
    }
}

/// The four character sets, and which is in use. A saved cursor includes them, and both kinds of
/// reset restore the default.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Charsets {
    /// The final bytes that chose G0 to G3.
    pub names: [u8; 4],
    /// The one in use, from 0 to 3.
    pub shift: u8,
}

impl Default for Charsets {
    fn default() -> Self {
        Self { names: [b'B'; 4], shift: 0 }
    }
}

impl Charsets {
    /// Whether the line-drawing set is in use. Any other counts as ASCII.
    #[inline]
    pub fn draws_lines(self) -> bool {
        self.names[usize::from(self.shift % 4)] == b'0'
    }
}
