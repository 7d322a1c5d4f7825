//! Reads a setting's value from text, or says what would fit.

use std::num::NonZeroU16;
use std::time::Duration;

use ttysieve_peek::{Dialect, Verbosity};
use ttysieve_relay::{Chord, Size, Sizing};
use ttysieve_reply_filter::{CursorReport, Kind};
use ttysieve_softwrap::WidthRule;

/// The error says what would fit.
pub(crate) trait Value: Sized {
    fn read(text: &str) -> Result<Self, String>;
}

/// The libraries' own errors list the names that there are.
macro_rules! read_by_name {
    ($($type:ty),*) => {$(
        impl Value for $type {
            fn read(text: &str) -> Result<Self, String> {
                text.parse::<Self>().map_err(|error| error.to_string())
            }
        }
    )*};
}
read_by_name!(Dialect, Kind, Verbosity, WidthRule);

/// Keys, and perhaps how long to wait for each next one: `ctrl-b d 2000ms`.
impl Value for Chord {
    fn read(text: &str) -> Result<Self, String> {
        let parse = |keys: &str| keys.parse::<Self>().map_err(|error| error.to_string());
        match text.strip_suffix("ms").and_then(|text| text.rsplit_once(' ')) {
            Some((keys, millis)) => Ok(parse(keys)?.with_timeout(Value::read(millis)?)),
            None => parse(text),
        }
    }
}

impl Value for bool {
    fn read(text: &str) -> Result<Self, String> {
        text.parse().map_err(|_| "give true or false".into())
    }
}

impl Value for usize {
    fn read(text: &str) -> Result<Self, String> {
        text.parse().map_err(|_| "give a whole number from 0".into())
    }
}

impl Value for Duration {
    fn read(text: &str) -> Result<Self, String> {
        let millis = text.parse::<u32>().map_err(|_| "give a whole number of milliseconds")?;
        Ok(Self::from_millis(millis.into()))
    }
}

impl Value for u16 {
    fn read(text: &str) -> Result<Self, String> {
        text.parse().map(NonZeroU16::get).map_err(|_| "give a whole number from 1 to 65535".into())
    }
}

impl Value for (u16, u16) {
    fn read(text: &str) -> Result<Self, String> {
        text.split_once([',', 'x'])
            .and_then(|(first, second)| u16::read(first).ok().zip(u16::read(second).ok()))
            .ok_or_else(|| "give two whole numbers from 1 to 65535".into())
    }
}

impl Value for ttysieve_screen::Size {
    fn read(text: &str) -> Result<Self, String> {
        let (cols, rows) = Value::read(text)?;
        Self::new(cols, rows).map_err(|error| error.to_string())
    }
}

/// Red, green and blue.
impl Value for [u8; 3] {
    fn read(text: &str) -> Result<Self, String> {
        let channels: Option<Vec<u8>> = match text.strip_prefix('#') {
            Some(hex) if hex.len() == 6 && hex.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
                [0, 2, 4].iter().map(|&at| u8::from_str_radix(&hex[at..at + 2], 16).ok()).collect()
            }
            _ => text.split(',').map(|channel| channel.parse().ok()).collect(),
        };
        let color = channels.and_then(|channels| channels.try_into().ok());
        color.ok_or_else(|| "give #rrggbb, or red, green and blue from 0 to 255".into())
    }
}

impl Value for CursorReport {
    fn read(text: &str) -> Result<Self, String> {
        match text {
            "key_unless_asked" => Ok(Self::KeyUnlessAsked),
            "key" => Ok(Self::Key),
            "reply" => Ok(Self::Reply),
            _ => Err("give key, reply or key_unless_asked".into()),
        }
    }
}

impl Value for Sizing {
    fn read(text: &str) -> Result<Self, String> {
        match text {
            "smallest" => Ok(Self::Smallest),
            "largest" => Ok(Self::Largest),
            "latest" => Ok(Self::Latest),
            size => Value::read(size)
                .map(|(cols, rows)| Self::Fixed(Size::new(cols, rows)))
                .map_err(|_| "give smallest, largest, latest, or columns and rows".into()),
        }
    }
}
