//! Everything that the filter and the query scanner recognise, as two tables.
//!
//! A row gives a kind and a pattern for the bytes after the opener. Patterns
//! are regular expressions, cut down to printable ASCII, `\d`, `[sets]`,
//! `(groups|with|choices)` and `?`, `*`, `+`. The compiler turns each table into
//! an automaton. Where rows overlap, the earlier one wins.

use super::Kind::{self, *};

/// What follows the bytes that a row's pattern matches.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Then {
    /// Nothing: the pattern is the whole sequence.
    Done,
    /// Nothing, but the sequence may outgrow the carry. No key starts like it.
    DoneAtAnyLength,
    /// Nothing, but modified F3 sends the same bytes.
    DoneUnlessF3,
    /// A button and two coordinates, as raw bytes or UTF-8.
    Coordinates,
    /// The rest of a string, and its terminator.
    String(Body),
    /// A string terminator.
    Terminator,
}

/// What a reply string may hold after its header.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Body {
    /// Anything but control bytes.
    Text,
    /// Text that a bare ESC may end.
    FontName,
    /// A colour specification. A bare ESC may end a complete one.
    Color,
    /// Base64, after selection names and `;`.
    Base64,
    /// Hexadecimal names and values, with `=` and `;`.
    Hex,
}

/// One shape of sequence.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    /// For a query, the kind of its answer.
    pub(crate) kind: Kind,
    /// The byte after ESC.
    pub(crate) opener: u8,
    pub(crate) pattern: &'static str,
    pub(crate) then: Then,
}

const CSI: u8 = b'[';
const OSC: u8 = b']';
const DCS: u8 = b'P';
const APC: u8 = b'_';

const fn csi(kind: Kind, pattern: &'static str) -> Row {
    csi_then(kind, pattern, Then::Done)
}

const fn csi_then(kind: Kind, pattern: &'static str, then: Then) -> Row {
    Row { kind, opener: CSI, pattern, then }
}

const fn header(kind: Kind, opener: u8, pattern: &'static str, body: Body) -> Row {
    Row { kind, opener, pattern, then: Then::String(body) }
}

const fn string(kind: Kind, opener: u8, pattern: &'static str) -> Row {
    Row { kind, opener, pattern, then: Then::Terminator }
}

/// What a terminal sends, other than keys.
pub(crate) const REPLIES: &[Row] = &[
    csi(PasteStart, r"200~"),
    csi(PasteEnd, r"201~"),
    csi_then(Mouse, r"M", Then::Coordinates),
    csi(Mouse, r"<\d+;-?\d+;-?\d+(;\d+)?[Mm]"),
    csi(Mouse, r"\d+;\d+;\d+M"),
    csi(Mouse, r"([2-9]|10);[\d;]+&w"),
    csi_then(Mouse, r">[1-6]:[\d;:]+M", Then::DoneAtAnyLength),
    csi(Locator, r"[01](;[\d;]+)?&w"),
    csi_then(CursorPosition, r"1;([2-9]|1[0-6])R", Then::DoneUnlessF3),
    csi(CursorPosition, r"\d+;\d+R"),
    csi(DecCursorPosition, r"\?\d+;\d+(;\d*)?R"),
    csi(DecCursorPosition, r"\d+;\d+;\d+R"),
    csi_then(PrimaryAttributes, r"[?=]\d[\d;]*c", Then::DoneAtAnyLength),
    csi_then(SecondaryAttributes, r">\d[\d;]*c", Then::DoneAtAnyLength),
    header(TertiaryAttributes, DCS, r"!\|", Body::Text),
    csi(Status, r"[0-4]n"),
    csi(ColorScheme, r"\?997;\d+n"),
    csi(DecStatus, r"\?\d[\d;]*n"),
    csi(Mode, r"\??\d+;\d+\$y"),
    csi(FocusIn, r"I"),
    csi(FocusOut, r"O"),
    csi(WindowState, r"[12]t"),
    csi(WindowPosition, r"3;-?\d+;-?\d+t"),
    csi(WindowPixels, r"4;\d+;\d+t"),
    csi(ScreenPixels, r"5;\d+;\d+t"),
    csi(CellPixels, r"6;\d+;\d+t"),
    csi(WindowCells, r"8;\d+;\d+t"),
    csi(ScreenCells, r"9;\d+;\d+t"),
    csi(Resize, r"48;[\d:]+;[\d;:]+t"),
    header(Title, OSC, r"l", Body::Text),
    header(IconLabel, OSC, r"L", Body::Text),
    csi(TitleStack, r"\d+;\d+#S"),
    header(Version, DCS, r">\|", Body::Text),
    header(Setting, DCS, r"\d\$r", Body::Text),
    header(Capability, DCS, r"\d\+r", Body::Text),
    header(Resource, DCS, r"\d\+R", Body::Hex),
    header(AllowedFeatures, OSC, r"6[0-2]", Body::Text),
    csi(KeyOptions, r">\d[\d;:]*[mf]"),
    csi(GraphicsAttribute, r"\?\d+;\d[\d;]*S"),
    // Strict, since kitty's key 0 carries text of any length: `CSI 0;1;…u`.
    csi_then(Rendition, r"0(;\d\d?|;10\d|;[345]8:[25]:[\d:]+)*m", Then::DoneAtAnyLength),
    csi(TerminalParameters, r"[23];[\d;]+x"),
    csi(MacroSpace, r"\d+\*\{"),
    header(Checksum, DCS, r"\d*!~", Body::Hex),
    header(PresentationState, DCS, r"\d\$u", Body::Text),
    header(TerminalState, DCS, r"\d\$s", Body::Text),
    header(SupplementalSet, DCS, r"\d!u", Body::Text),
    csi(DisplayedExtent, r#"\d+;[\d;]+"w"#),
    csi(KeyDefinition, r"\d+;\d+,v"),
    header(KeyDefinition, DCS, r#""[{}]"#, Body::Text),
    header(PaletteColor, OSC, r"[45];", Body::Color),
    header(DynamicColor, OSC, r"(1\d|70[4-8]);", Body::Color),
    csi(ColorStack, r"\??\d+;\d+#Q"),
    // xterm leaves out the `;` when it has no font to name.
    header(Font, OSC, r"(50|71[0-3];)", Body::FontName),
    header(Clipboard, OSC, r"52;", Body::Base64),
    header(Clipboard, OSC, r"5522;", Body::Text),
    header(PointerShape, OSC, r"22;", Body::Text),
    csi(KittyKeyboard, r"\?\d+u"),
    header(KittyGraphics, APC, r"G[iI]=", Body::Text),
    header(KittyColor, OSC, r"21;", Body::Text),
    header(KittyNotification, OSC, r"99;", Body::Text),
    csi_then(KittyCursors, r">(-?\d+(;[\d;:-]*)?)? q", Then::DoneAtAnyLength),
    header(KittyCommand, DCS, r"@kitty-", Body::Text),
    header(ItermCellSize, OSC, r"1337;ReportCellSize=", Body::Text),
    header(ItermVariable, OSC, r"1337;ReportVariable=", Body::Base64),
    header(ItermCapabilities, OSC, r"1337;Capabilities=", Body::Text),
    header(ProgramStatus, OSC, r"7501;", Body::Text),
    header(Glyph, APC, r"25a1;", Body::Text),
    header(OtherOsc, OSC, r"([0-47-9]\d*|5([1-9]\d*)?|6([3-9]\d*)?);", Body::Text),
];

/// What a program sends only to get an answer. ENQ is one too, and has no row.
pub(crate) const QUERIES: &[Row] = &[
    csi(CursorPosition, r"0*6(;[\d;]*)?n"),
    csi(DecCursorPosition, r"\?0*6(;[\d;]*)?n"),
    csi(PrimaryAttributes, r"0*(;[\d;]*)?c"),
    Row { kind: PrimaryAttributes, opener: b'Z', pattern: "", then: Then::Done },
    csi(SecondaryAttributes, r">0*(;[\d;]*)?c"),
    csi(TertiaryAttributes, r"=0*c"),
    csi(Status, r"0*5(;[\d;]*)?n"),
    csi(DecStatus, r"\?(15|2[56]|5[356]|[78]5)n"),
    csi(ColorScheme, r"\?996n"),
    csi(Mode, r"\??[\d;]*\$p"),
    csi(WindowState, r"11t"),
    csi(WindowPosition, r"13(;[\d;]*)?t"),
    csi(WindowPixels, r"14(;[\d;]*)?t"),
    csi(ScreenPixels, r"15(;[\d;]*)?t"),
    csi(CellPixels, r"16(;[\d;]*)?t"),
    csi(WindowCells, r"18(;[\d;]*)?t"),
    csi(ScreenCells, r"19(;[\d;]*)?t"),
    csi(IconLabel, r"20(;[\d;]*)?t"),
    csi(Title, r"21(;[\d;]*)?t"),
    csi(TitleStack, r"#S"),
    csi(Version, r">0*q"),
    csi(Version, r"1337n"),
    string(Setting, DCS, r"\$q[ -~]*"),
    string(Capability, DCS, r"\+q[ -~]*"),
    string(Resource, DCS, r"\+Q[ -~]*"),
    string(AllowedFeatures, OSC, r"6[0-2](;[a-zA-Z?]*)?"),
    csi(KeyOptions, r"\?\d+[mg]"),
    csi(GraphicsAttribute, r"\?\d+;[14](;[\d;]*)?S"),
    csi(Rendition, r"[\d;]*#\|"),
    csi(TerminalParameters, r"[01]?x"),
    csi(MacroSpace, r"\?62n"),
    csi(Checksum, r"\?63(;\d*)?n"),
    csi(Checksum, r"[\d;]*\*y"),
    csi(PresentationState, r"[12]\$w"),
    csi(TerminalState, r"[12](;\d*)?\$u"),
    csi(SupplementalSet, r"&u"),
    csi(DisplayedExtent, r#""v"#),
    csi(KeyDefinition, r"[\d;]+,[uw]"),
    csi(Locator, r"[01]?'\|"),
    string(PaletteColor, OSC, r"[45](;-?\d+;\?)+;?"),
    string(DynamicColor, OSC, r"(1\d|70[4-8])(;\?)+;?"),
    csi(ColorStack, r"#R"),
    string(Font, OSC, r"(50|71[0-3]);\?[ -~]*"),
    string(Clipboard, OSC, r"52;[a-z\d]*;\?"),
    string(Clipboard, OSC, r"5522;([!-9<-~]*:)*type=read([:;][ -~]*)?"),
    string(PointerShape, OSC, r"22;\?[ -~]*"),
    csi(KittyKeyboard, r"\?u"),
    string(KittyGraphics, APC, r"G([a-zA-Z]=[\da-z-]*,)*a=q([,;][ -~]*)?"),
    string(KittyColor, OSC, r"21(;[a-z\d_]+=\?)+"),
    string(KittyNotification, OSC, r"99;([!-9<-~]*:)*p=(\?|alive)([:;][ -~]*)?"),
    csi(KittyCursors, r">(-2|10[01])? q"),
    string(ItermCellSize, OSC, r"1337;ReportCellSize"),
    string(ItermVariable, OSC, r"1337;ReportVariable=[ -~]*"),
    string(ItermCapabilities, OSC, r"1337;Capabilities"),
    string(ProgramStatus, OSC, r"7501;\?"),
    string(Glyph, APC, r"25a1;[sq](;[ -~]*)?"),
    string(OtherOsc, OSC, r"(176|70[12]|776|777[017]);\?"),
];
