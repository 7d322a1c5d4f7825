//! Keys and chords as a person writes them in a setting.

use alloc::string::String;
use core::fmt;
use core::str::FromStr;

use super::{Chord, Key, KeyCode, Modifiers};

const MODIFIERS: [(&str, Modifiers); 6] = [
    ("ctrl", Modifiers::CTRL),
    ("alt", Modifiers::ALT),
    ("shift", Modifiers::SHIFT),
    ("super", Modifiers::SUPER),
    ("hyper", Modifiers::HYPER),
    ("meta", Modifiers::META),
];

const KEYS: [(&str, KeyCode); 17] = [
    ("space", KeyCode::Char(' ')),
    ("esc", KeyCode::Escape),
    ("escape", KeyCode::Escape),
    ("enter", KeyCode::Enter),
    ("tab", KeyCode::Tab),
    ("backspace", KeyCode::Backspace),
    ("insert", KeyCode::Insert),
    ("delete", KeyCode::Delete),
    ("left", KeyCode::Left),
    ("right", KeyCode::Right),
    ("up", KeyCode::Up),
    ("down", KeyCode::Down),
    ("pageup", KeyCode::PageUp),
    ("pagedown", KeyCode::PageDown),
    ("home", KeyCode::Home),
    ("end", KeyCode::End),
    ("begin", KeyCode::Begin),
];

/// A text that names no key.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct UnknownKey(String);

impl fmt::Display for UnknownKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} names no key; write one like d, ctrl-b, alt-enter or f5", self.0)
    }
}

impl core::error::Error for UnknownKey {}

fn look_up<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, value)| value)
}

/// Reads modifiers and a key, joined by `-` or `+`: `d`, `ctrl-b`, `Alt+F5`.
///
/// Case matters only in a letter without Ctrl, where a capital means Shift.
impl FromStr for Key {
    type Err = UnknownKey;

    fn from_str(text: &str) -> Result<Self, UnknownKey> {
        let (mut name, mut modifiers) = (text, Modifiers::NONE);
        while let Some((modifier, rest)) = name
            .split_once(['-', '+'])
            .and_then(|(first, rest)| Some((look_up(&MODIFIERS, first)?, rest)))
        {
            (name, modifiers) = (rest, modifiers | modifier);
        }
        let code = match name.parse::<char>() {
            Ok(symbol) if symbol.is_control() => None,
            Ok(symbol) if modifiers.contains(Modifiers::CTRL) => {
                Some(KeyCode::Char(symbol.to_ascii_lowercase()))
            }
            Ok(symbol) => Some(KeyCode::Char(symbol)),
            Err(_) => match name.strip_prefix(['f', 'F']).map(str::parse) {
                Some(Ok(number @ 1..=35)) => Some(KeyCode::F(number)),
                _ => look_up(&KEYS, name),
            },
        };
        code.map(|code| Self::new(code, modifiers)).ok_or_else(|| UnknownKey(text.into()))
    }
}

/// Writes the name that is read as this key, such as `ctrl-b`. It leaves out the
/// locks and the action. A key that has no name is `modifier` or `key-NUMBER`.
impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, _) in MODIFIERS.iter().filter(|(_, held)| self.modifiers.contains(*held)) {
            write!(f, "{name}-")?;
        }
        match (KEYS.iter().find(|(_, code)| *code == self.code), self.code) {
            (Some((name, _)), _) => f.write_str(name),
            (_, KeyCode::Char(symbol)) if !symbol.is_control() => write!(f, "{symbol}"),
            (_, KeyCode::Char(symbol)) => write!(f, "key-{}", u32::from(symbol)),
            (_, KeyCode::F(number)) => write!(f, "f{number}"),
            (_, KeyCode::Other(number)) => write!(f, "key-{number}"),
            _ => f.write_str("modifier"),
        }
    }
}

/// Reads one or more keys with spaces between them, such as `ctrl-b d`.
impl FromStr for Chord {
    type Err = UnknownKey;

    fn from_str(text: &str) -> Result<Self, UnknownKey> {
        if text.trim().is_empty() {
            return Err(UnknownKey(text.into()));
        }
        let keys = text.split_whitespace().map(str::parse);
        keys.collect::<Result<alloc::vec::Vec<Key>, _>>().map(Self::new)
    }
}
