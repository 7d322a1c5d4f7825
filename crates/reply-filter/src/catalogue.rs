//! Everything that the filter and the query scanner recognise, as two tables.
//!
//! A row gives a kind and a pattern for the bytes after the opener. Patterns
//! are regular expressions, cut down to ASCII, `\d`, `[sets]`,
//! `(groups|with|choices)` and `?`, `*`, `+`. The compiler turns each table into
//! an automaton. Where rows overlap, the earlier one wins.
//!
//! The rows were checked against the recordings in `fixtures/terminals/`, and against:
//!
//! - the manuals of xterm (*Control Sequences*, patch 379), rxvt-unicode, foot, mintty and iTerm2,
//!   the in-band resize specification and Rio's *Glyph Protocol*;
//! - kitty's protocols for graphics, colours, the clipboard, pointer shapes, multiple cursors,
//!   mouse events, drag and drop, and remote control;
//! - the code that writes replies in VTE, iTerm2, Windows Terminal and tmux, the graphics replies
//!   of kitty and WezTerm, and Ghostty's status reports.
//!
//! Some DEC reports, xterm's later additions, kitty's notifications, iTerm2's variables and the
//! program status query were checked only against recordings or other implementations.
//!
//! This module is public only for the tests. Any release may change it.

use super::Kind::{self, *};

/// What follows the bytes that a row's pattern matches.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Then {
    /// Nothing: the pattern is the whole sequence.
    Done,
    /// Nothing, but the sequence may outgrow the carry. No key starts like it.
    DoneAtAnyLength,
    /// Nothing, but a key sends the same bytes.
    DoneUnless(SharedKey),
    /// The rest of a key. The row never matches, and only makes its bytes wait.
    RestOfKey,
    /// A button and two coordinates, as raw bytes or UTF-8.
    Coordinates,
    /// The rest of a string, and its terminator.
    String(Body),
    /// A string terminator.
    Terminator,
}

/// A key whose bytes are also a reply.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum SharedKey {
    /// F3 with Shift, Alt, Ctrl or Meta.
    ModifiedF3,
    /// F3 with Caps Lock or Num Lock, in early versions of kitty's protocol.
    LockedF3,
    /// A function key of SCO consoles.
    ScoFunction,
}

/// What a reply string may hold after its header.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Body {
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

/// One row of a table: a shape of sequence, and its kind.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    /// For a query, the kind of its answer.
    pub kind: Kind,
    /// The byte after ESC.
    pub opener: u8,
    pub pattern: &'static str,
    pub then: Then,
}

const CSI: u8 = b'[';
const OSC: u8 = b']';
const DCS: u8 = b'P';
const APC: u8 = b'_';

const fn csi(kind: Kind, pattern: &'static str) -> Rule {
    csi_then(kind, pattern, Then::Done)
}

const fn csi_then(kind: Kind, pattern: &'static str, then: Then) -> Rule {
    Rule { kind, opener: CSI, pattern, then }
}

const fn escape(kind: Kind, opener: u8, pattern: &'static str) -> Rule {
    Rule { kind, opener, pattern, then: Then::Done }
}

const fn header(kind: Kind, opener: u8, pattern: &'static str, body: Body) -> Rule {
    Rule { kind, opener, pattern, then: Then::String(body) }
}

const fn string(kind: Kind, opener: u8, pattern: &'static str) -> Rule {
    Rule { kind, opener, pattern, then: Then::Terminator }
}

/// What a terminal sends, other than keys.
pub const REPLIES: &[Rule] = &[
    csi(PasteStart, r"200~"),
    csi(PasteEnd, r"201~"),
    csi_then(Mouse, r"M", Then::Coordinates),
    csi(Mouse, r"<\d+;-?\d+;-?\d+(;\d+)?[Mm]"),
    csi(Mouse, r"\d+;\d+;\d+M"),
    csi(Mouse, r"([2-9]|10);[\d;]+&w"),
    csi_then(Mouse, r">[1-6]:[\d;:]+M", Then::DoneAtAnyLength),
    csi(Locator, r"[01](;[\d;]+)?&w"),
    csi_then(CursorPosition, r"1;([2-9]|1[0-6])R", Then::DoneUnless(SharedKey::ModifiedF3)),
    csi_then(
        CursorPosition,
        r"1;(6[5-9]|[7-9]\d|1\d\d|2[0-4]\d|25[0-6])R",
        Then::DoneUnless(SharedKey::LockedF3),
    ),
    csi(CursorPosition, r"\d+;\d+R"),
    csi(DecCursorPosition, r"\?\d+;\d+(;\d*)?R"),
    csi(DecCursorPosition, r"\d+;\d+;\d+R"),
    csi_then(PrimaryAttributes, r"[?=][\d;]*c", Then::DoneAtAnyLength),
    escape(PrimaryAttributes, b'/', r"[KZ]"),
    csi_then(SecondaryAttributes, r">[\d;]*c", Then::DoneAtAnyLength),
    header(TertiaryAttributes, DCS, r"!\|", Body::Text),
    csi(Status, r"[0-4]n"),
    csi(ColorScheme, r"\?997;\d+n"),
    csi(DecStatus, r"\?[\d;]*n"),
    csi(Mode, r"(\?[\d;]*|\d*;\d+)\$y"),
    csi(FocusIn, r"I"),
    csi(FocusOut, r"O"),
    csi(WindowState, r"[12]t"),
    csi(WindowPosition, r"3;-?\d*;-?\d*t"),
    csi(WindowPixels, r"4;\d*;\d*t"),
    csi(ScreenPixels, r"5;\d*;\d*t"),
    csi(CellPixels, r"6;\d*;\d*t"),
    csi(WindowCells, r"8;\d*;\d*t"),
    csi(ScreenCells, r"9;\d*;\d*t"),
    csi(Resize, r"48;[\d:]+;[\d;:]+t"),
    header(Title, OSC, r"l", Body::Text),
    header(IconLabel, OSC, r"L", Body::Text),
    csi(TitleStack, r"\d+;\d+#S"),
    header(Version, DCS, r">\|", Body::Text),
    header(Setting, DCS, r"\d?\$r", Body::Text),
    header(Capability, DCS, r"\d?\+r", Body::Text),
    header(Resource, DCS, r"\d\+R", Body::Hex),
    header(AllowedFeatures, OSC, r"6[0-2]", Body::Text),
    csi(KeyOptions, r">\d[\d;:]*[mf]"),
    csi(GraphicsAttribute, r"\?[\d;]+S"),
    // Strict where it may be long, since a kitty key carries text of any length: `CSI 0;1;…u`.
    csi_then(
        Rendition,
        r"((\d\d?\d?|4:\d|[345]8:1?[235]:[\d:]+);)*(\d\d?\d?|4:\d|[345]8:1?[235]:[\d:]+)m",
        Then::DoneAtAnyLength,
    ),
    csi(Rendition, r"[\d;:]+m"),
    csi_then(Rendition, r"m", Then::DoneUnless(SharedKey::ScoFunction)),
    csi(TerminalParameters, r"([23];[\d;]+|\?)x"),
    csi(MacroSpace, r"\d+\*\{"),
    header(Checksum, DCS, r"\d*!~", Body::Hex),
    header(PresentationState, DCS, r"\d\$u", Body::Text),
    header(TerminalState, DCS, r"\d\$s", Body::Text),
    header(SupplementalSet, DCS, r"\d!u", Body::Text),
    csi(DisplayedExtent, r#"\d+;[\d;]+"w"#),
    csi(KeyDefinition, r"\d+;\d+(,v|\+y)"),
    header(KeyDefinition, DCS, r#""[{}~]"#, Body::Text),
    header(PaletteColor, OSC, r"[45];", Body::Color),
    header(DynamicColor, OSC, r"(1\d|70[4-8]);", Body::Color),
    csi(ColorStack, r"\??\d+;\d+#Q"),
    // xterm leaves out the `;` when it has no font to name.
    header(Font, OSC, r"(50|71[0-3];)", Body::FontName),
    csi(Font, r"[0-2]W"),
    header(Clipboard, OSC, r"52;", Body::Base64),
    header(Clipboard, OSC, r"5522;", Body::Text),
    header(PointerShape, OSC, r"22;", Body::Text),
    csi(KittyKeyboard, r"\?\d+u"),
    header(KittyGraphics, APC, r"G(,?[a-zA-Z]=|;[ -~]|OK|E[A-Z])", Body::Text),
    header(KittyColor, OSC, r"21;", Body::Text),
    header(KittyNotification, OSC, r"99;", Body::Text),
    csi_then(KittyCursors, r">(-?\d+(;[\d;:-]*)?)? q", Then::DoneAtAnyLength),
    header(KittyCommand, DCS, r"@kitty-", Body::Text),
    header(ItermCellSize, OSC, r"1337;ReportCellSize=", Body::Text),
    header(ItermVariable, OSC, r"1337;ReportVariable=", Body::Base64),
    header(ItermCapabilities, OSC, r"1337;Capabilities=", Body::Text),
    header(ProgramStatus, OSC, r"7501;", Body::Text),
    header(Glyph, APC, r"25a1;", Body::Text),
    // The number alone is the header, and is all of VTE's answer.
    header(OtherOsc, OSC, r"(72|666)", Body::Text),
    header(
        OtherOsc,
        OSC,
        r"([0-489]\d*|7([013-9]\d*)?|5([1-9]\d*)?|6([3-57-9]\d*|6([0-57-9]\d*)?)?);",
        Body::Text,
    ),
    csi_then(Typed, r"\d[\d;:]*", Then::RestOfKey),
];

/// What a program sends to get an answer. A bare ENQ is one too, and has no row. Where a row
/// allows settings beside the question, `queries/mixed.rs` must know how to keep them.
pub const QUERIES: &[Rule] = &[
    csi(CursorPosition, r"0*6(;[\d;]*)?n"),
    csi(DecCursorPosition, r"\?0*6(;[\d;]*)?n"),
    csi(PrimaryAttributes, r"0*(;[\d;]*)?c"),
    escape(PrimaryAttributes, b'Z', ""),
    csi(SecondaryAttributes, r">0*(;[\d;]*)?c"),
    csi(TertiaryAttributes, r"=0*(;[\d;]*)?c"),
    csi(Status, r"0*5(;[\d;]*)?n"),
    csi(ColorScheme, r"\?0*996(;[\d;]*)?n"),
    csi(Mode, r"\??[\d;]*\$p"),
    csi(WindowState, r"0*11(;[\d;]*)?t"),
    csi(WindowPosition, r"0*13(;[\d;]*)?t"),
    csi(WindowPixels, r"0*14(;[\d;]*)?t"),
    csi(ScreenPixels, r"0*15(;[\d;]*)?t"),
    csi(CellPixels, r"0*16(;[\d;]*)?t"),
    csi(WindowCells, r"0*18(;[\d;]*)?t"),
    csi(ScreenCells, r"0*19(;[\d;]*)?t"),
    csi(IconLabel, r"0*20(;[\d;]*)?t"),
    csi(Title, r"0*21(;[\d;]*)?t"),
    csi(TitleStack, r"0*#S"),
    csi(Version, r">0*(;[\d;]*)?q"),
    csi(Version, r"1337n"),
    string(Setting, DCS, r"\$q[ -~]*"),
    string(Capability, DCS, r"\+q[ -~]*"),
    string(Resource, DCS, r"\+Q[ -~]*"),
    string(AllowedFeatures, OSC, r"6[0-2](;[a-zA-Z?]*)?"),
    csi(KeyOptions, r"\?\d+[mg]"),
    csi(GraphicsAttribute, r"\?\d+;[14](;[\d;]*)?S"),
    csi(Rendition, r"[\d;]*#\|"),
    csi(TerminalParameters, r"0*1?x"),
    csi(MacroSpace, r"\?0*62(;[\d;]*)?n"),
    csi(Checksum, r"\?0*63(;[\d;]*)?n"),
    csi(DecStatus, r"\?\d[\d;]*n"),
    csi(Checksum, r"[\d;]*\*y"),
    csi(PresentationState, r"[12]\$w"),
    csi(TerminalState, r"[12](;\d*)?\$u"),
    csi(SupplementalSet, r"0*&u"),
    csi(DisplayedExtent, r#"0*"v"#),
    csi(KeyDefinition, r"([\d;]+,[uw]|\+x)"),
    csi(Locator, r"[01]?'\|"),
    string(PaletteColor, OSC, r"[45](;-?\d+;[ -:<-~]*)*;-?\d+;\?(;[ -~]*)?"),
    string(DynamicColor, OSC, r"1\d(;[ -:<-~]*)*;\?(;[ -~]*)?"),
    string(DynamicColor, OSC, r"70[4-8](;\?)+;?"),
    csi(ColorStack, r"0*#R"),
    string(Font, OSC, r"(50|71[0-3]);\?[ -~]*"),
    string(Clipboard, OSC, r"52;[a-z\d]*;\?"),
    string(Clipboard, OSC, r"5522;([!-9<-~]*:)*type=read([:;][ -~]*)?"),
    string(PointerShape, OSC, r"22;\?[ -~]*"),
    csi(KittyKeyboard, r"\?0*u"),
    string(KittyGraphics, APC, r"G([a-zA-Z]=[\da-zA-Z-]*,)*a=q([,;][ -~]*)?"),
    string(KittyColor, OSC, r"21(;[ -:<-~]*)*;[a-z\d_]+=\?(;[ -~]*)?"),
    string(KittyNotification, OSC, r"99;([!-9<-~]*:)*p=(\?|alive)([:;][ -~]*)?"),
    csi(KittyCursors, r">(-2|10[01])? q"),
    string(ItermCellSize, OSC, r"1337;ReportCellSize"),
    string(ItermVariable, OSC, r"1337;ReportVariable=[ -~]*"),
    string(ItermCapabilities, OSC, r"1337;Capabilities"),
    string(ProgramStatus, OSC, r"7501;\?"),
    string(Glyph, APC, r"25a1;[sq](;[ -~]*)?"),
    string(OtherOsc, OSC, r"666(;[ -:<-~]*)*;[\da-zA-Z._-]*\?(;[ -~]*)?"),
    string(OtherOsc, OSC, r"72;([!-9<-~]*:)*t=q([:;][ -~]*)?"),
    string(OtherOsc, OSC, r"(3;\?[ -~]*|7704;\d+;\?)"),
    // Low numbers take titles and paths, which may be `?`.
    string(OtherOsc, OSC, r"(20|[34]9|\d\d\d+);\?(;[\d;]*)?"),
    // Elsewhere inside a sequence ENQ asks nothing, but tmux passes this one on.
    string(Answerback, DCS, "tmux;\x05+"),
];
