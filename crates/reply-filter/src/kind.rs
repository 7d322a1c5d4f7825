//! The labels, with their names and numbers.

use ttysieve_core::named;

named! {
    /// Who a piece of input comes from, and so what a relay may do with it.
    Class {
        /// Keys, mouse reports and pasted text.
        Person = "person",
        /// The terminal's own answer or report.
        Reply = "reply",
        /// Paste markers. A relay always forwards them, or a pasted script would run.
        Framing = "framing",
    }
}

named! {
    /// What a piece of a terminal's input is.
    ///
    /// Later releases may add kinds. Match on [`class`](Self::class) to handle those too.
    Kind {
        /// Keys, and whatever else is not recognised.
        Typed = "typed",
        /// The bytes between paste markers.
        Pasted = "pasted",
        /// A mouse report, in any encoding.
        Mouse = "mouse",
        /// The marker before a bracketed paste.
        PasteStart = "paste_start",
        /// The marker after a bracketed paste.
        PasteEnd = "paste_end",
        /// The cursor's position (CPR).
        CursorPosition = "cursor_position",
        /// The cursor's position in DEC's form (DECXCPR).
        DecCursorPosition = "dec_cursor_position",
        /// Primary device attributes (DA1).
        PrimaryAttributes = "primary_attributes",
        /// Secondary device attributes (DA2).
        SecondaryAttributes = "secondary_attributes",
        /// The unit's id (DA3).
        TertiaryAttributes = "tertiary_attributes",
        /// Operating status (DSR).
        Status = "status",
        /// DEC's status reports: printer, keyboard, locator and others.
        DecStatus = "dec_status",
        /// The state of an ANSI or DEC mode (DECRPM).
        Mode = "mode",
        /// The window gained focus.
        FocusIn = "focus_in",
        /// The window lost focus.
        FocusOut = "focus_out",
        /// Whether the window is iconified.
        WindowState = "window_state",
        /// The window's position.
        WindowPosition = "window_position",
        /// The size of the window or its text area, in pixels.
        WindowPixels = "window_pixels",
        /// The size of the screen, in pixels.
        ScreenPixels = "screen_pixels",
        /// The size of a cell, in pixels.
        CellPixels = "cell_pixels",
        /// The size of the text area, in cells.
        WindowCells = "window_cells",
        /// The size of the screen, in cells.
        ScreenCells = "screen_cells",
        /// An in-band resize notice (mode 2048).
        Resize = "resize",
        /// The window's title.
        Title = "title",
        /// The icon's label.
        IconLabel = "icon_label",
        /// The depth of the title stack (XTTITLEPOS).
        TitleStack = "title_stack",
        /// The terminal's name and version (XTVERSION).
        Version = "version",
        /// The value of a setting, asked with DECRQSS.
        Setting = "setting",
        /// A terminfo capability (XTGETTCAP).
        Capability = "capability",
        /// An X resource (XTGETXRES).
        Resource = "resource",
        /// The features that xterm allows or forbids (XTQALLOWED and its kin).
        AllowedFeatures = "allowed_features",
        /// How keys are modified or formatted (XTQMODKEYS, XTQFMTKEYS).
        KeyOptions = "key_options",
        /// Sixel and ReGIS limits (XTSMGRAPHICS).
        GraphicsAttribute = "graphics_attribute",
        /// The rendition common to a rectangle (XTREPORTSGR).
        Rendition = "rendition",
        /// Line parameters (DECREPTPARM).
        TerminalParameters = "terminal_parameters",
        /// Free macro space (DECMSR).
        MacroSpace = "macro_space",
        /// A checksum of memory or of a rectangle (DECCKSR).
        Checksum = "checksum",
        /// Cursor information or tab stops (DECCIR, DECTABSR).
        PresentationState = "presentation_state",
        /// The terminal's state or colour table (DECTSR, DECCTR).
        TerminalState = "terminal_state",
        /// The preferred supplemental character set (DECAUPSS).
        SupplementalSet = "supplemental_set",
        /// The visible part of the page (DECRPDE).
        DisplayedExtent = "displayed_extent",
        /// A key's type or definition (DECRPKT, DECRPFK, DECRPAK).
        KeyDefinition = "key_definition",
        /// The locator's position, when asked for (DECLRP).
        Locator = "locator",
        /// A palette or special colour (OSC 4, OSC 5).
        PaletteColor = "palette_color",
        /// The foreground, background or another dynamic colour (OSC 10 to 19).
        DynamicColor = "dynamic_color",
        /// The depth of the palette stack (XTREPORTCOLORS).
        ColorStack = "color_stack",
        /// Whether the colour scheme is dark or light.
        ColorScheme = "color_scheme",
        /// The font (OSC 50).
        Font = "font",
        /// The clipboard's contents (OSC 52, or kitty's OSC 5522).
        Clipboard = "clipboard",
        /// The pointer's shape (OSC 22).
        PointerShape = "pointer_shape",
        /// The flags of kitty's keyboard protocol.
        KittyKeyboard = "kitty_keyboard",
        /// The outcome of a kitty graphics command.
        KittyGraphics = "kitty_graphics",
        /// Colours in kitty's form (OSC 21).
        KittyColor = "kitty_color",
        /// News of a desktop notification (OSC 99).
        KittyNotification = "kitty_notification",
        /// The state of kitty's extra cursors.
        KittyCursors = "kitty_cursors",
        /// The answer to a kitty remote-control command.
        KittyCommand = "kitty_command",
        /// iTerm2's cell size.
        ItermCellSize = "iterm_cell_size",
        /// The value of an iTerm2 variable.
        ItermVariable = "iterm_variable",
        /// iTerm2's list of features.
        ItermCapabilities = "iterm_capabilities",
        /// Support for the program status protocol (OSC 7501).
        ProgramStatus = "program_status",
        /// An answer in the glyph protocol.
        Glyph = "glyph",
        /// Any other numbered OSC string.
        OtherOsc = "other_osc",
        /// The answer to ENQ. It is plain text, so only its query has this label.
        Answerback = "answerback",
    }
}

impl Kind {
    /// Every kind that this release knows, in order.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        Self::ALL.iter().copied()
    }

    /// Who this kind comes from.
    #[inline]
    pub const fn class(self) -> Class {
        match self {
            Self::Typed | Self::Pasted | Self::Mouse => Class::Person,
            Self::PasteStart | Self::PasteEnd => Class::Framing,
            _ => Class::Reply,
        }
    }
}
