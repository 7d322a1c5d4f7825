//! Replies for queries that no terminal answers.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use ttysieve_reply_filter::{Kind, Parameters, QueryKind};
use ttysieve_scan::BEL;

use ttysieve_screen::{ColorSlot, State};

use crate::Size;

/// Red, green and blue, with 16 bits each.
type Rgb = [u16; 3];

/// A colour's OSC number, and its entry if that is the palette's.
type Slot = (i32, i32);

const FOREGROUND: Slot = (10, 0);
const BACKGROUND: Slot = (11, 0);
const CURSOR: Slot = (12, 0);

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
/// | The cursor | [As set](Self::set_cursor), or else that of a hub's screen, or else row 1, column 1 |
/// | The size in cells | 80 by 24, or [as set](Self::set_size) |
/// | Sizes in pixels | None until [set](Self::set_cell_pixels) |
/// | Colours | As the program set them, or else [as set here](Self::set_colors). A hub with no viewer also has the last one's |
/// | A mode | Its state if every terminal has it, and otherwise "unknown" |
/// | Whether a program's status is taken | None until [set](Self::set_program_status) |
/// | A setting or a capability | "Unknown" |
/// | Anything else, such as the clipboard or kitty's keyboard flags | None |
#[derive(Clone, Debug, Default)]
pub struct Answers {
    pub(crate) size: Size,
    pub(crate) cell: Option<(u16, u16)>,
    pub(crate) has_program_status: bool,
    cursor: Option<(u16, u16)>,
    colors: BTreeMap<Slot, Rgb>,
    has_usual_palette: bool,
    /// The colours that a viewer last reported, and whether it said they are dark or light.
    reported: BTreeMap<Slot, Rgb>,
    reported_scheme: Option<i32>,
    overrides: BTreeMap<Kind, Vec<u8>>,
}

impl Answers {
    /// The default answers.
    pub fn new() -> Self {
        Self::default()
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
        self.cursor = Some((row.max(1), col.max(1)));
    }

    /// Sets the colours as red, green and blue. The cursor has the foreground's,
    /// and the palette is the customary one of 256.
    pub fn set_colors(&mut self, foreground: [u8; 3], background: [u8; 3]) {
        self.set_foreground(foreground);
        self.set_background(background);
        self.has_usual_palette = true;
    }

    /// Sets the foreground alone. The cursor has it too, until its own is set.
    pub fn set_foreground(&mut self, color: [u8; 3]) {
        self.colors.insert(FOREGROUND, widen(color));
    }

    /// Sets the background alone.
    pub fn set_background(&mut self, color: [u8; 3]) {
        self.colors.insert(BACKGROUND, widen(color));
    }

    /// Sets the cursor's colour alone.
    pub fn set_cursor_color(&mut self, color: [u8; 3]) {
        self.colors.insert(CURSOR, widen(color));
    }

    /// Sets one entry of the palette.
    pub fn set_palette_color(&mut self, entry: u8, color: [u8; 3]) {
        self.colors.insert((4, entry.into()), widen(color));
    }

    /// Sets whether to say that the terminal takes a program's status (OSC 7501).
    pub fn set_program_status(&mut self, is_taken: bool) {
        self.has_program_status = is_taken;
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
    pub fn answer(&self, kind: Kind, query: &[u8], modes: &State, out: &mut Vec<u8>) -> bool {
        let len = out.len();
        for index in 0..QueryKind::Query(kind).reply_count(query) {
            self.answer_part(kind, query, index, modes, None, out);
        }
        out.len() > len
    }

    /// Appends one of the replies that `query` asks for, given the screen's `cursor`.
    /// Says whether it is only what an earlier viewer reported.
    pub(crate) fn answer_part(
        &self,
        kind: Kind,
        query: &[u8],
        index: usize,
        state: &State,
        cursor: Option<(u16, u16)>,
        out: &mut Vec<u8>,
    ) -> bool {
        if let Some(reply) = self.overrides.get(&kind) {
            out.extend_from_slice(reply);
            return false;
        }
        let (Size { cols, rows }, (row, col)) =
            (self.size, self.cursor.or(cursor).unwrap_or((1, 1)));
        let end = if query.ends_with(&[BEL]) { "\x07" } else { "\x1b\\" };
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
            (Kind::Setting, _) => put!(out, "\x1bP0$r\x1b\\"),
            (Kind::Capability, _) => put!(out, "\x1bP0+r\x1b\\"),
            (Kind::ProgramStatus, _) if self.has_program_status => put!(out, "\x1b]7501;?{end}"),
            (Kind::ColorScheme, _) => {
                self.reported_scheme.iter().for_each(|scheme| put!(out, "\x1b[?997;{scheme}n"));
                return true;
            }
            (Kind::DynamicColor | Kind::PaletteColor, _) => {
                let Some(slot) = color_asked(kind, query, index) else { return false };
                let Some(([r, g, b], is_reported)) = self.color(slot, state) else { return false };
                match slot {
                    (4, entry) => put!(out, "\x1b]4;{entry}"),
                    (number, _) => put!(out, "\x1b]{number}"),
                }
                put!(out, ";rgb:{r:04x}/{g:04x}/{b:04x}{end}");
                return is_reported;
            }
            _ => {}
        }
        false
    }

    /// A colour, and whether it is only what an earlier viewer reported.
    fn color(&self, slot: Slot, state: &State) -> Option<(Rgb, bool)> {
        if let Some(text) = program_color(slot, state) {
            return Some((parse_color(text.as_bytes())?, false));
        }
        let set = self.colors.get(&slot).copied().or_else(|| match slot {
            CURSOR => self.colors.get(&FOREGROUND).copied(),
            (4, entry @ 0..=255) if self.has_usual_palette => Some(widen(palette(entry as u8))),
            _ => None,
        });
        set.map(|color| (color, false)).or_else(|| Some((*self.reported.get(&slot)?, true)))
    }

    /// Keeps a viewer's own colours, for when nobody is attached.
    pub(crate) fn learn(&mut self, kind: Kind, reply: &[u8], state: &State) {
        let parameters = Parameters::of(reply);
        let slot = match (kind, parameters.number(0), parameters.number(1)) {
            (Kind::DynamicColor, Some(number @ 10..=19), _) => (number, 0),
            (Kind::PaletteColor, Some(4), Some(entry @ 0..=255)) => (4, entry),
            (Kind::ColorScheme, _, scheme) => {
                // The scheme has changed, and so have the colours.
                if core::mem::replace(&mut self.reported_scheme, scheme)
                    .is_some_and(|it| Some(it) != scheme)
                {
                    self.reported.clear();
                }
                return;
            }
            _ => return,
        };
        if program_color(slot, state).is_none() {
            self.reported.extend(parse_color(parameters.text()).map(|color| (slot, color)));
        }
    }
}

/// The colour that is number `index` of those in a query, or the one in a reply.
pub(crate) fn color_asked(kind: Kind, sequence: &[u8], index: usize) -> Option<Slot> {
    let number = Parameters::of(sequence).number(0)?;
    let fields = || sequence.split(|&byte| byte == b';').skip(1);
    // A query may set some colours, and ask for others.
    let mut asked = fields().enumerate().filter(|(_, field)| field.starts_with(b"?"));
    let at = asked.nth(index).map(|(at, _)| at);
    if kind == Kind::DynamicColor {
        return Some((number.checked_add(at.unwrap_or(0) as i32)?, 0));
    }
    let entry = fields().nth(at.unwrap_or(1).checked_sub(1)?)?;
    Some((number, core::str::from_utf8(entry).ok()?.parse().ok()?))
}

fn program_color(slot: Slot, state: &State) -> Option<&str> {
    state.color(match slot {
        FOREGROUND => ColorSlot::Foreground,
        BACKGROUND => ColorSlot::Background,
        CURSOR => ColorSlot::Cursor,
        (4, entry) => ColorSlot::Palette(entry.try_into().ok()?),
        _ => return None,
    })
}

/// Reads `rgb:r/g/b` or `#rgb`, with one to four digits a channel. Names are not known.
fn parse_color(text: &[u8]) -> Option<Rgb> {
    let channel = |digits: &[u8]| {
        let digits = core::str::from_utf8(digits).ok().filter(|it| (1..=4).contains(&it.len()))?;
        let most = (1 << (4 * digits.len())) - 1;
        Some((u32::from_str_radix(digits, 16).ok()? * 0xffff / most) as u16)
    };
    let channels: Vec<&[u8]> = match text {
        [b'#', digits @ ..] if digits.len() % 3 == 0 => {
            digits.chunks(digits.len().max(3) / 3).collect()
        }
        _ => text
            .strip_prefix(b"rgb:")
            .or(text.strip_prefix(b"rgba:"))?
            .split(|&it| it == b'/')
            .collect(),
    };
    let [r, g, b, ..] = channels[..] else { return None };
    Some([channel(r)?, channel(g)?, channel(b)?])
}

fn widen(color: [u8; 3]) -> Rgb {
    color.map(|channel| u16::from(channel) * 0x101)
}

/// Whether every terminal has this private mode.
pub(crate) fn is_common_mode(number: u16) -> bool {
    matches!(number, 1 | 5..=7 | 25 | 47 | 1000 | 1002..=1004 | 1006 | 1047 | 1049 | 2004)
}

fn report_mode(is_private: bool, number: i32, state: &State, out: &mut Vec<u8>) {
    // To report any other mode as set or reset would say that the terminal has it.
    let is_set = match u16::try_from(number) {
        Ok(mode) if is_private && is_common_mode(mode) => state.private_mode(mode),
        Ok(mode @ (4 | 20)) if !is_private => state.ansi_mode(mode),
        _ => None,
    };
    let value = is_set.map_or(0, |is_set| if is_set { 1 } else { 2 });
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
