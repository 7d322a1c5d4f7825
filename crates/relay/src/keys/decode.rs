//! Reads one key in the legacy, modifyOtherKeys, kitty or win32-input encoding.

use super::KeyCode::{self, *};
use super::{Action, Key, Modifiers};
use ttysieve_scan::ESC;

/// The first three parts of each parameter. An empty one is `None`.
type Fields = [[Option<u32>; 3]; 6];

impl Key {
    /// The key that `sequence` is, or `None` if it is not exactly one key.
    ///
    /// This does not know the context, so a cursor report for the first row
    /// reads as F3. [`Keys`](super::Keys) finds the keys in a stream.
    pub fn decode(sequence: &[u8]) -> Option<Self> {
        match sequence {
            [ESC, b'[', b'[', last @ b'A'..=b'E'] => Some(plain(F(last - b'A' + 1))),
            [ESC, b'[', parameters @ .., last] => csi(&fields(parameters)?, *last),
            [ESC, b'O', parameters @ .., last] => ss3(&fields(parameters)?, *last),
            [ESC, key @ ..] if !key.is_empty() && !key.starts_with(&[ESC, ESC]) => {
                let key = Self::decode(key)?;
                Some(Self { modifiers: key.modifiers | Modifiers::ALT, ..key })
            }
            _ => {
                let mut text = core::str::from_utf8(sequence).ok()?.chars();
                text.next().filter(|_| text.next().is_none()).map(typed)
            }
        }
    }
}

fn plain(code: KeyCode) -> Key {
    Key::new(code, Modifiers::NONE)
}

/// A character or control byte that stands for itself.
fn typed(symbol: char) -> Key {
    let control = symbol.is_ascii_control().then_some(symbol as u8);
    let key = match (named(symbol), control) {
        (Char(_), Some(0)) => Key::new(Char(' '), Modifiers::CTRL),
        (Char(_), Some(byte)) => {
            Key::new(Char((byte | 0x40).to_ascii_lowercase().into()), Modifiers::CTRL)
        }
        (code, _) => plain(code),
    };
    Key { control, ..key }
}

fn named(symbol: char) -> KeyCode {
    match symbol {
        '\t' => Tab,
        '\r' => Enter,
        '\x1b' => Escape,
        '\x7f' => Backspace,
        _ => Char(symbol),
    }
}

fn fields(parameters: &[u8]) -> Option<Fields> {
    if !parameters.iter().all(|byte| matches!(byte, b'0'..=b';')) {
        return None;
    }
    let mut fields = Fields::default();
    for (field, text) in fields.iter_mut().zip(core::str::from_utf8(parameters).ok()?.split(';')) {
        for (part, text) in field.iter_mut().zip(text.split(':')) {
            *part = if text.is_empty() { None } else { Some(text.parse().ok()?) };
        }
    }
    Some(fields)
}

/// Adds what the field `modifiers:action` says.
fn modified(key: Key, [modifiers, action, _]: [Option<u32>; 3]) -> Option<Key> {
    let bits = u8::try_from(modifiers.unwrap_or(1).saturating_sub(1)).ok()?;
    let action = match action {
        None | Some(1) => Action::Press,
        Some(2) => Action::Repeat,
        Some(3) => Action::Release,
        Some(_) => return None,
    };
    Some(Key { modifiers: key.modifiers | Modifiers(bits), action, ..key })
}

fn csi(fields: &Fields, last: u8) -> Option<Key> {
    let [[number, shifted, base], modifiers, [third, ..], ..] = *fields;
    let key = match (last, number) {
        (b'_', _) => return win32(fields.map(|[number, ..]| number.unwrap_or(0))),
        (b'u', Some(number)) => {
            let [shifted, base] = [shifted, base].map(|symbol| char::from_u32(symbol?));
            let text = third.and_then(char::from_u32).filter(|_| fields[2][1].is_none());
            Key { shifted, base, text, ..plain(by_code_point(number)?) }
        }
        // xterm names the symbol that was typed, not the key.
        (b'~', Some(27)) => Key {
            shifted: char::from_u32(third?).filter(char::is_ascii_punctuation),
            ..plain(by_code_point(third?)?)
        },
        _ if third.is_some() => return None,
        (b'~', Some(number)) => plain(by_number(number)?),
        // These three endings and the small letters are rxvt's.
        (b'$', Some(number)) => Key::new(by_number(number)?, Modifiers::SHIFT),
        (b'^', Some(number)) => Key::new(by_number(number)?, Modifiers::CTRL),
        (b'@', Some(number)) => Key::new(by_number(number)?, Modifiers::CTRL | Modifiers::SHIFT),
        (b'a'..=b'd', None) => Key::new(by_letter(last.to_ascii_uppercase())?, Modifiers::SHIFT),
        (b'Z', None | Some(1)) => Key::new(Tab, Modifiers::SHIFT),
        (b'G', None) => plain(Begin),
        (_, None | Some(1)) => plain(by_letter(last)?),
        _ => return None,
    };
    modified(key, modifiers)
}

fn ss3(&[first, second, ..]: &Fields, last: u8) -> Option<Key> {
    let key = match last {
        b'a'..=b'd' => Key::new(by_letter(last.to_ascii_uppercase())?, Modifiers::CTRL),
        b'j'..=b'y' => plain(Char((last - 0x40).into())),
        b'M' => plain(Enter),
        b'X' => plain(Char('=')),
        _ => plain(by_letter(last)?),
    };
    modified(key, if second[0].is_some() { second } else { first })
}

fn by_letter(letter: u8) -> Option<KeyCode> {
    Some(match letter {
        b'A' => Up,
        b'B' => Down,
        b'C' => Right,
        b'D' => Left,
        b'E' => Begin,
        b'F' => End,
        b'H' => Home,
        b'P'..=b'S' => F(letter - b'P' + 1),
        _ => return None,
    })
}

fn by_number(number: u32) -> Option<KeyCode> {
    const FUNCTION_KEYS: [u32; 20] =
        [11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24, 25, 26, 28, 29, 31, 32, 33, 34];
    Some(match number {
        1 | 7 => Home,
        2 => Insert,
        3 => Delete,
        4 | 8 => End,
        5 => PageUp,
        6 => PageDown,
        57427 => Begin,
        _ => F(FUNCTION_KEYS.iter().position(|&known| known == number)? as u8 + 1),
    })
}

/// kitty numbers the keys that type nothing in Unicode's private use area.
fn by_code_point(number: u32) -> Option<KeyCode> {
    const KEYPAD_TEXT: &[u8] = b"0123456789./*-+\r=,";
    const KEYPAD_MOVES: [KeyCode; 11] =
        [Left, Right, Up, Down, PageUp, PageDown, Home, End, Insert, Delete, Begin];
    Some(match number {
        8 => Backspace,
        57358..=57360 | 57441..=57454 => Modifier,
        57376..=57398 => F((number - 57376 + 13) as u8),
        57399..=57416 => named(KEYPAD_TEXT[number as usize - 57399].into()),
        57417..=57427 => KEYPAD_MOVES[number as usize - 57417],
        0 | 57344..=63743 => Other(number),
        _ => named(char::from_u32(number)?.to_ascii_lowercase()),
    })
}

/// Reads the fields of a Windows key event.
fn win32([virtual_key, _scan_code, unit, is_down, state, repeats]: [u32; 6]) -> Option<Key> {
    const MOVES: [KeyCode; 8] = [PageUp, PageDown, End, Home, Left, Up, Right, Down];
    const ALT_GR: u32 = 0x09;
    const STATES: [(u32, Modifiers); 5] = [
        (0x03, Modifiers::ALT),
        (0x0c, Modifiers::CTRL),
        (0x10, Modifiers::SHIFT),
        (0x20, Modifiers::NUM_LOCK),
        (0x80, Modifiers::CAPS_LOCK),
    ];
    let symbol = char::from_u32(unit).filter(|&symbol| symbol != '\0');
    let text = symbol.filter(|symbol| !symbol.is_control());
    let base = char::from_u32(virtual_key)
        .filter(|base| matches!(base, ' ' | '0'..='9' | 'A'..='Z'))
        .map(|base| base.to_ascii_lowercase());
    let key = match (virtual_key, text.or(base)) {
        (0, _) if unit == 0 => return None,
        (0, _) => symbol.map_or(plain(Other(0)), typed),
        (0x08, _) => plain(Backspace),
        (0x09 | 0x0d | 0x1b, _) => plain(named(char::from_u32(virtual_key)?)),
        (0x0c, _) => plain(Begin),
        (0x10..=0x12 | 0x14 | 0x5b | 0x5c | 0x90 | 0x91 | 0xa0..=0xa5, _) => plain(Modifier),
        (0x21..=0x28, _) => plain(MOVES[virtual_key as usize - 0x21]),
        (0x2d, _) => plain(Insert),
        (0x2e, _) => plain(Delete),
        (0x70..=0x87, _) => plain(F((virtual_key - 0x70 + 1) as u8)),
        (_, Some(symbol)) => plain(Char(symbol.to_ascii_lowercase())),
        (_, None) => symbol.map_or(plain(Other(virtual_key)), typed),
    };
    let is_composed = text.is_some() && state & ALT_GR == ALT_GR;
    let state = if is_composed { state & !ALT_GR } else { state };
    let held = STATES.iter().filter(|(mask, _)| state & mask != 0);
    let action = match (is_down, repeats) {
        (0, _) => Action::Release,
        (_, 0 | 1) => Action::Press,
        _ => Action::Repeat,
    };
    Some(Key {
        modifiers: held.fold(key.modifiers, |all, &(_, modifier)| all | modifier),
        action,
        shifted: text.filter(char::is_ascii_punctuation),
        base,
        ..key
    })
}
