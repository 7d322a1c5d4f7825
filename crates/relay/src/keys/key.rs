//! A key, whatever its encoding.

use core::ops::BitOr;

/// Which key it is. A keypad's keys count as the ordinary ones.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum KeyCode {
    /// A key that types a character. `A` to `Z` are given in lower case.
    Char(char),
    /// Esc.
    Escape,
    /// Enter, or Return.
    Enter,
    /// Tab.
    Tab,
    /// Backspace.
    Backspace,
    /// Insert.
    Insert,
    /// Delete.
    Delete,
    /// The left arrow.
    Left,
    /// The right arrow.
    Right,
    /// The up arrow.
    Up,
    /// The down arrow.
    Down,
    /// Page Up.
    PageUp,
    /// Page Down.
    PageDown,
    /// Home.
    Home,
    /// End.
    End,
    /// The middle of the keypad.
    Begin,
    /// A function key, from 1.
    F(u8),
    /// Shift, Ctrl, Caps Lock or the like, by itself.
    Modifier,
    /// Any other key, by its number in its own encoding.
    Other(u32),
}

/// The modifiers that were down, and the locks that were on.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub struct Modifiers(pub(super) u8);

impl Modifiers {
    /// No modifier.
    pub const NONE: Self = Self(0);
    /// Shift.
    pub const SHIFT: Self = Self(1);
    /// Alt, or Option.
    pub const ALT: Self = Self(2);
    /// Ctrl.
    pub const CTRL: Self = Self(4);
    /// Super, which is the Windows or Command key. xterm reports its Meta so.
    pub const SUPER: Self = Self(8);
    /// Hyper.
    pub const HYPER: Self = Self(16);
    /// Meta.
    pub const META: Self = Self(32);
    /// Caps Lock.
    pub const CAPS_LOCK: Self = Self(64);
    /// Num Lock.
    pub const NUM_LOCK: Self = Self(128);

    /// Whether all of `other` are among these.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// The bits, as kitty's keyboard protocol numbers them.
    pub const fn bits(self) -> u8 {
        self.0
    }

    pub(super) const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for Modifiers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// What happened to a key. Older encodings report only presses.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Action {
    /// It went down.
    Press,
    /// It is being held.
    Repeat,
    /// It came up.
    Release,
}

/// One press, repeat or release of a key.
///
/// ```
/// use ttysieve_relay::Key;
///
/// let suspend: Key = "ctrl-z".parse()?;
/// // Legacy, modifyOtherKeys, kitty with Num Lock on, and kitty on a Russian layout.
/// for sequence in ["\x1a", "\x1b[27;5;122~", "\x1b[122;133u", "\x1b[1103::122;5u"] {
///     assert!(Key::decode(sequence.as_bytes()).is_some_and(|key| key.is(suspend)));
/// }
/// # Ok::<(), ttysieve_relay::UnknownKey>(())
/// ```
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Key {
    pub(super) code: KeyCode,
    pub(super) modifiers: Modifiers,
    pub(super) action: Action,
    /// What it types with Shift.
    pub(super) shifted: Option<char>,
    /// The key in the same place on a US keyboard.
    pub(super) base: Option<char>,
    /// The one character that it typed, if kitty's protocol says.
    pub(super) text: Option<char>,
    /// The control byte that it came as, which several keys share.
    pub(super) control: Option<u8>,
}

impl Key {
    /// A press of this key. `A` to `Z` become Shift with the small letter.
    pub const fn new(mut code: KeyCode, mut modifiers: Modifiers) -> Self {
        if let KeyCode::Char(letter @ 'A'..='Z') = code {
            code = KeyCode::Char(letter.to_ascii_lowercase());
            modifiers.0 |= Modifiers::SHIFT.0;
        }
        let (shifted, base, text, control) = (None, None, None, None);
        Self { code, modifiers, action: Action::Press, shifted, base, text, control }
    }

    /// Which key it is, in the viewer's own layout.
    pub const fn code(self) -> KeyCode {
        self.code
    }

    /// Its modifiers and locks.
    pub const fn modifiers(self) -> Modifiers {
        self.modifiers
    }

    /// Whether it went down, repeats or came up.
    pub const fn action(self) -> Action {
        self.action
    }

    /// Whether this is a press or a repeat of `wanted`. Use it, not `==`, to
    /// look for a shortcut.
    ///
    /// - Caps Lock and Num Lock make no difference.
    /// - A key of a non-Latin layout is also the US key in its place.
    /// - A key is also the symbol that it types, if that is reported.
    /// - A control byte is every key that sends it, so Tab is also Ctrl-I.
    pub fn is(self, wanted: Self) -> bool {
        let locks = Modifiers::CAPS_LOCK | Modifiers::NUM_LOCK;
        let (held, asked) = (self.modifiers.without(locks), wanted.modifiers.without(locks));
        let is_alias = |symbol: char| {
            let is_foreign = matches!(self.code, KeyCode::Char(own) if !own.is_ascii());
            // Some terminals name the symbol in place of its key, and report Shift too.
            let is_symbol = self.code == KeyCode::Char(symbol) && needs_shift(symbol);
            let is_shifted = self.shifted.map_or(is_symbol, |own| own == symbol)
                && held.contains(Modifiers::SHIFT);
            let is_control = self.control.is_some() && self.control == control_byte(symbol);
            is_foreign && self.base == Some(symbol) && held == asked
                || is_shifted && held == asked | Modifiers::SHIFT
                || self.text == Some(symbol) && (held == asked || held == asked | Modifiers::SHIFT)
                || is_control && held | Modifiers::CTRL == asked
        };
        self.action != Action::Release
            && (self.code == wanted.code && held == asked
                || matches!(wanted.code, KeyCode::Char(symbol) if is_alias(symbol)))
    }
}

/// On a US keyboard. Shift with any other symbol may be a key of its own, as `?` is not `/`.
fn needs_shift(symbol: char) -> bool {
    "~!@#$%^&*()_+{}|:\"<>?".contains(symbol)
}

/// What Ctrl with this key sends in the legacy encoding.
fn control_byte(symbol: char) -> Option<u8> {
    match symbol {
        ' ' | '2' => Some(0),
        '3'..='7' => Some(symbol as u8 - b'3' + 0x1b),
        '/' => Some(0x1f),
        '8' | '?' => Some(0x7f),
        '@' | '['..='_' | 'a'..='z' => Some(symbol as u8 & 0x1f),
        _ => None,
    }
}
