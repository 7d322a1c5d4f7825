//! The labels, with their names and numbers.

use core::fmt;
use core::str::FromStr;

use ttysieve_core::Label;

/// Who a piece of input comes from, and so what a relay may do with it.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
#[non_exhaustive]
pub enum Class {
    /// Keys, mouse reports and pasted text.
    Person,
    /// The terminal's own answer or report.
    Reply,
    /// Paste markers. A relay always forwards them, or a pasted script would run.
    Framing,
}

impl Class {
    /// A `snake_case` name for logs and JSON.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Person => "person",
            Self::Reply => "reply",
            Self::Framing => "framing",
        }
    }
}

macro_rules! kinds {
    ($(#[$doc:meta] $kind:ident = $number:literal, $name:literal, $class:ident;)*) => {
        /// What a piece of a terminal's input is.
        ///
        /// A kind is displayed and parsed as its [name](Label::name), and ordered
        /// by its [number](Self::number). Later releases may add kinds. Match on
        /// [`class`](Self::class) to handle those too.
        #[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
        #[non_exhaustive]
        pub enum Kind {
            $(#[$doc] $kind = $number,)*
        }

        impl Kind {
            /// Indexed by number.
            pub(crate) const ALL: &[Self] = &[$(Self::$kind,)*];

            /// Who this kind comes from.
            #[inline]
            pub const fn class(self) -> Class {
                match self {
                    $(Self::$kind => Class::$class,)*
                }
            }
        }

        impl Label for Kind {
            fn name(&self) -> &'static str {
                match self {
                    $(Self::$kind => $name,)*
                }
            }
        }
    };
}

kinds! {
    /// Keys, and whatever else is not recognised.
    Typed = 0, "typed", Person;
    /// The bytes between paste markers.
    Pasted = 1, "pasted", Person;
    /// A mouse report, in any encoding.
    Mouse = 2, "mouse", Person;
    /// The marker before a bracketed paste.
    PasteStart = 3, "paste_start", Framing;
    /// The marker after a bracketed paste.
    PasteEnd = 4, "paste_end", Framing;
    /// The cursor's position (CPR).
    CursorPosition = 5, "cursor_position", Reply;
    /// The cursor's position in DEC's form (DECXCPR).
    DecCursorPosition = 6, "dec_cursor_position", Reply;
    /// Primary device attributes (DA1).
    PrimaryAttributes = 7, "primary_attributes", Reply;
    /// Secondary device attributes (DA2).
    SecondaryAttributes = 8, "secondary_attributes", Reply;
    /// The unit's id (DA3).
    TertiaryAttributes = 9, "tertiary_attributes", Reply;
    /// Operating status (DSR).
    Status = 10, "status", Reply;
    /// DEC's status reports: printer, keyboard, locator and others.
    DecStatus = 11, "dec_status", Reply;
    /// The state of an ANSI or DEC mode (DECRPM).
    Mode = 12, "mode", Reply;
    /// The window gained focus.
    FocusIn = 13, "focus_in", Reply;
    /// The window lost focus.
    FocusOut = 14, "focus_out", Reply;
    /// Whether the window is iconified.
    WindowState = 15, "window_state", Reply;
    /// The window's position.
    WindowPosition = 16, "window_position", Reply;
    /// The size of the window or its text area, in pixels.
    WindowPixels = 17, "window_pixels", Reply;
    /// The size of the screen, in pixels.
    ScreenPixels = 18, "screen_pixels", Reply;
    /// The size of a cell, in pixels.
    CellPixels = 19, "cell_pixels", Reply;
    /// The size of the text area, in cells.
    WindowCells = 20, "window_cells", Reply;
    /// The size of the screen, in cells.
    ScreenCells = 21, "screen_cells", Reply;
    /// An in-band resize notice (mode 2048).
    Resize = 22, "resize", Reply;
    /// The window's title.
    Title = 23, "title", Reply;
    /// The icon's label.
    IconLabel = 24, "icon_label", Reply;
    /// The depth of the title stack (XTTITLEPOS).
    TitleStack = 25, "title_stack", Reply;
    /// The terminal's name and version (XTVERSION).
    Version = 26, "version", Reply;
    /// The value of a setting, asked with DECRQSS.
    Setting = 27, "setting", Reply;
    /// A terminfo capability (XTGETTCAP).
    Capability = 28, "capability", Reply;
    /// An X resource (XTGETXRES).
    Resource = 29, "resource", Reply;
    /// The features that xterm allows or forbids (XTQALLOWED and its kin).
    AllowedFeatures = 30, "allowed_features", Reply;
    /// How keys are modified or formatted (XTQMODKEYS, XTQFMTKEYS).
    KeyOptions = 31, "key_options", Reply;
    /// Sixel and ReGIS limits (XTSMGRAPHICS).
    GraphicsAttribute = 32, "graphics_attribute", Reply;
    /// The rendition common to a rectangle (XTREPORTSGR).
    Rendition = 33, "rendition", Reply;
    /// Line parameters (DECREPTPARM).
    TerminalParameters = 34, "terminal_parameters", Reply;
    /// Free macro space (DECMSR).
    MacroSpace = 35, "macro_space", Reply;
    /// A checksum of memory or of a rectangle (DECCKSR).
    Checksum = 36, "checksum", Reply;
    /// Cursor information or tab stops (DECCIR, DECTABSR).
    PresentationState = 37, "presentation_state", Reply;
    /// The terminal's state or colour table (DECTSR, DECCTR).
    TerminalState = 38, "terminal_state", Reply;
    /// The preferred supplemental character set (DECAUPSS).
    SupplementalSet = 39, "supplemental_set", Reply;
    /// The visible part of the page (DECRPDE).
    DisplayedExtent = 40, "displayed_extent", Reply;
    /// A key's type or definition (DECRPKT, DECRPFK, DECRPAK).
    KeyDefinition = 41, "key_definition", Reply;
    /// The locator's position, when asked for (DECLRP).
    Locator = 42, "locator", Reply;
    /// A palette or special colour (OSC 4, OSC 5).
    PaletteColor = 43, "palette_color", Reply;
    /// The foreground, background or another dynamic colour (OSC 10 to 19).
    DynamicColor = 44, "dynamic_color", Reply;
    /// The depth of the palette stack (XTREPORTCOLORS).
    ColorStack = 45, "color_stack", Reply;
    /// Whether the colour scheme is dark or light.
    ColorScheme = 46, "color_scheme", Reply;
    /// The font (OSC 50).
    Font = 47, "font", Reply;
    /// The clipboard's contents (OSC 52, or kitty's OSC 5522).
    Clipboard = 48, "clipboard", Reply;
    /// The pointer's shape (OSC 22).
    PointerShape = 49, "pointer_shape", Reply;
    /// The flags of kitty's keyboard protocol.
    KittyKeyboard = 50, "kitty_keyboard", Reply;
    /// The outcome of a kitty graphics command.
    KittyGraphics = 51, "kitty_graphics", Reply;
    /// Colours in kitty's form (OSC 21).
    KittyColor = 52, "kitty_color", Reply;
    /// News of a desktop notification (OSC 99).
    KittyNotification = 53, "kitty_notification", Reply;
    /// The state of kitty's extra cursors.
    KittyCursors = 54, "kitty_cursors", Reply;
    /// The answer to a kitty remote-control command.
    KittyCommand = 55, "kitty_command", Reply;
    /// iTerm2's cell size.
    ItermCellSize = 56, "iterm_cell_size", Reply;
    /// The value of an iTerm2 variable.
    ItermVariable = 57, "iterm_variable", Reply;
    /// iTerm2's list of features.
    ItermCapabilities = 58, "iterm_capabilities", Reply;
    /// Support for the program status protocol (OSC 7501).
    ProgramStatus = 59, "program_status", Reply;
    /// An answer in the glyph protocol.
    Glyph = 60, "glyph", Reply;
    /// Any other numbered OSC string.
    OtherOsc = 61, "other_osc", Reply;
    /// The answer to ENQ. It is plain text, so only its query has this label.
    Answerback = 62, "answerback", Reply;
}

impl Kind {
    /// Every kind that this release knows, in order.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        Self::ALL.iter().copied()
    }

    /// A number for storage and for other languages. It never changes.
    #[inline]
    pub const fn number(self) -> u16 {
        self as u16
    }

    /// The kind with this [number](Self::number), if this release knows it.
    pub const fn from_number(number: u16) -> Option<Self> {
        if (number as usize) < Self::ALL.len() { Some(Self::ALL[number as usize]) } else { None }
    }
}

/// The error for parsing a name that no kind or class has.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct UnknownName;

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("unknown name: expected one such as `cursor_position` or `reply`")
    }
}

impl core::error::Error for UnknownName {}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Kind {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        Self::all().find(|kind| kind.name() == name).ok_or(UnknownName)
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Class {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        Kind::all().map(Kind::class).find(|class| class.name() == name).ok_or(UnknownName)
    }
}
