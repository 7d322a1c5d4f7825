//! Replies for queries that no terminal answers.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use ttysieve_reply_filter::{Kind, Parameters, QueryKind};
use ttysieve_scan::BEL;

use crate::modes::{Mode, State};
use crate::{Modes, Size};

/// Answers a program's queries as a terminal with no optional feature would.
///
/// ```
/// use ttysieve_relay::{Answers, Kind, Modes};
///
/// let (mut answers, mut reply) = (Answers::new(), Vec::new());
/// answers.set_cursor(17, 67);
/// assert!(answers.answer(Kind::CursorPosition, b"\x1b[6n", &Modes::new(), &mut reply));
/// assert!(!answers.answer(Kind::Clipboard, b"\x1b]52;c;?\x07", &Modes::new(), &mut reply));
/// assert_eq!(reply, b"\x1b[17;67R");
/// ```
///
/// | Query | Reply |
/// |---|---|
/// | Device attributes | A VT102 with no options and no version |
/// | Status | In order |
/// | The cursor | Row 1, column 1, or [as set](Self::set_cursor) |
/// | The size in cells | 80 by 24, or [as set](Self::set_size) |
/// | Sizes in pixels | None until [set](Self::set_cell_pixels) |
/// | Colours | None until [set](Self::set_colors) |
/// | A mode | From [`Modes`]. One that not every terminal has is "unknown" until the program sets it |
/// | kitty's keyboard flags, modifyOtherKeys | From [`Modes`] |
/// | A setting or a capability | "Unknown" |
/// | Anything else, such as the clipboard | None |
#[derive(Clone, Debug)]
pub struct Answers {
    pub(crate) size: Size,
    pub(crate) cell: Option<(u16, u16)>,
    cursor: (u16, u16),
    /// The foreground and the background.
    colors: Option<[[u8; 3]; 2]>,
    overrides: BTreeMap<Kind, Vec<u8>>,
}

impl Default for Answers {
    fn default() -> Self {
        Self::new()
    }
}

impl Answers {
    /// The default answers.
    pub fn new() -> Self {
        let overrides = BTreeMap::new();
        Self { size: Size::default(), cell: None, cursor: (1, 1), colors: None, overrides }
    }

    /// Sets the size in cells.
    pub fn set_size(&mut self, size: Size) {
        self.size = size;
    }

    /// Sets the size of one cell in pixels.
    pub fn set_cell_pixels(&mut self, width: u16, height: u16) {
        self.cell = Some((width, height));
    }

    /// Sets the cursor's position, counted from 1.
    pub fn set_cursor(&mut self, row: u16, col: u16) {
        self.cursor = (row.max(1), col.max(1));
    }

    /// Sets the colours as red, green and blue. The cursor has the foreground's,
    /// and the palette is the customary one of 256.
    pub fn set_colors(&mut self, foreground: [u8; 3], background: [u8; 3]) {
        self.colors = Some([foreground, background]);
    }

    /// Answers every query of `kind` with `reply`, or with nothing if that is
    /// empty. `None` brings the default back.
    pub fn set_reply(&mut self, kind: Kind, reply: Option<&[u8]>) {
        match reply {
            Some(reply) => self.overrides.insert(kind, reply.to_vec()),
            None => self.overrides.remove(&kind),
        };
    }

    /// Appends the reply to `query`, and says whether there is one. `kind` and
    /// `query` are as a `QueryScanner` gives them, and `modes` as they were then.
    pub fn answer(&self, kind: Kind, query: &[u8], modes: &Modes, out: &mut Vec<u8>) -> bool {
        let len = out.len();
        for index in 0..QueryKind::Query(kind).reply_count(query) {
            self.answer_part(kind, query, index, &modes.state, out);
        }
        out.len() > len
    }

    /// Appends one of the replies that `query` asks for.
    pub(crate) fn answer_part(
        &self,
        kind: Kind,
        query: &[u8],
        index: usize,
        state: &State,
        out: &mut Vec<u8>,
    ) {
        if let Some(reply) = self.overrides.get(&kind) {
            return out.extend_from_slice(reply);
        }
        let (Size { cols, rows }, (row, col)) = (self.size, self.cursor);
        let first = Parameters::of(query).number(0).unwrap_or(0);
        match (kind, self.cell) {
            (Kind::PrimaryAttributes, _) => put!(out, "\x1b[?6c"),
            (Kind::SecondaryAttributes, _) => put!(out, "\x1b[>0;0;0c"),
            (Kind::TertiaryAttributes, _) => put!(out, "\x1bP!|00000000\x1b\\"),
            (Kind::Status, _) => put!(out, "\x1b[0n"),
            (Kind::CursorPosition, _) => put!(out, "\x1b[{row};{col}R"),
            (Kind::DecCursorPosition, _) => put!(out, "\x1b[?{row};{col}R"),
            (Kind::WindowCells, _) => put!(out, "\x1b[8;{rows};{cols}t"),
            (Kind::ScreenCells, _) => put!(out, "\x1b[9;{rows};{cols}t"),
            (Kind::CellPixels, Some((width, height))) => put!(out, "\x1b[6;{height};{width}t"),
            (Kind::WindowPixels | Kind::ScreenPixels, Some(cell)) => {
                let (width, height) = self.size.pixels(cell);
                let code = if kind == Kind::WindowPixels { 4 } else { 5 };
                put!(out, "\x1b[{code};{height};{width}t");
            }
            (Kind::Mode, _) => report_mode(query.get(2) == Some(&b'?'), first, state, out),
            (Kind::KittyKeyboard, _) => put!(out, "\x1b[?{}u", state.keyboard_flags()),
            (Kind::KeyOptions, _) if query == b"\x1b[?4m" => {
                put!(out, "\x1b[>4;{}m", state.modify_other_keys);
            }
            (Kind::Setting, _) => put!(out, "\x1bP0$r\x1b\\"),
            (Kind::Capability, _) => put!(out, "\x1bP0+r\x1b\\"),
            (Kind::DynamicColor | Kind::PaletteColor, _) => {
                self.report_color(kind, query, index, out);
            }
            _ => {}
        }
    }

    fn report_color(&self, kind: Kind, query: &[u8], index: usize, out: &mut Vec<u8>) {
        let Some([foreground, background]) = self.colors else { return };
        let (prefix, number, color) = match color_asked(kind, query, index) {
            Some((4, entry @ 0..=255)) => ("4;", entry, palette(entry as u8)),
            Some((number @ (10 | 12), _)) => ("", number, foreground),
            Some((11, _)) => ("", 11, background),
            _ => return,
        };
        let [r, g, b] = color.map(|channel| u16::from(channel) * 0x101);
        let end = if query.ends_with(&[BEL]) { "\x07" } else { "\x1b\\" };
        put!(out, "\x1b]{prefix}{number};rgb:{r:04x}/{g:04x}/{b:04x}{end}");
    }
}

/// The OSC number and the palette entry of one colour in a query or a reply.
pub(crate) fn color_asked(kind: Kind, sequence: &[u8], index: usize) -> Option<(i32, i32)> {
    let number = Parameters::of(sequence).number(0)?;
    if kind == Kind::DynamicColor {
        return Some((number.checked_add(index as i32)?, 0));
    }
    let entry = sequence.split(|&byte| byte == b';').nth(1 + 2 * index)?;
    Some((number, core::str::from_utf8(entry).ok()?.parse().ok()?))
}

fn report_mode(is_private: bool, number: i32, state: &State, out: &mut Vec<u8>) {
    let short = u16::try_from(number).unwrap_or(0);
    let mode = if is_private { Mode::Private(short) } else { Mode::Ansi(short) };
    // To report any other mode as reset would say that the terminal has it.
    let is_common = matches!(
        mode,
        Mode::Ansi(4 | 20)
            | Mode::Private(1 | 5..=7 | 25 | 47 | 1000 | 1002..=1004 | 1006 | 1047 | 1049 | 2004)
    );
    let value = match state.mode(mode) {
        Some(true) if is_common || mode.at_first() != Some(true) => 1,
        Some(false) if is_common => 2,
        _ => 0,
    };
    put!(out, "\x1b[{}{number};{value}$y", if is_private { "?" } else { "" });
}

/// Sixteen plain colours, a cube of six steps a side, and a ramp of greys.
fn palette(entry: u8) -> [u8; 3] {
    match entry {
        8 => [0x7f; 3],
        ..16 => [0, 1, 2].map(|bit| (entry >> bit & 1) * if entry < 8 { 0xcd } else { 0xff }),
        16..232 => [36, 6, 1].map(|place| match (entry - 16) / place % 6 {
            0 => 0,
            step => 55 + 40 * step,
        }),
        232.. => [8 + 10 * (entry - 232); 3],
    }
}
