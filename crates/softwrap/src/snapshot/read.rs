//! Reads snapshot JSON. Each value is first taken as text, so that one past a limit is refused
//! before it takes more memory than that.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use serde::de::{Deserializer, Error, IgnoredAny};
use serde::{Deserialize, de};
use serde_json::value::RawValue;

use super::keys::Keys;
use super::{Cursor, KeptRow, Snapshot};
use crate::Wrap;

/// Why JSON was refused as a snapshot. The message names the key, or the place of bad syntax.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct SnapshotError(String);

impl fmt::Display for SnapshotError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl core::error::Error for SnapshotError {}

impl Snapshot {
    /// Reads one snapshot. A byte-order mark, CRLF and indentation are fine.
    ///
    /// # Errors
    ///
    /// If the JSON is malformed, lacks a key, has a `schema_version` above
    /// [`Self::SCHEMA_VERSION`], or passes one of the `MAX_` limits.
    pub fn from_json(json: &[u8]) -> Result<Self, SnapshotError> {
        let (len, limit) = (json.len(), Self::MAX_JSON_LEN);
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let read = match json {
            _ if len > limit => Err(format!("{len} bytes of JSON are past the limit of {limit}")),
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
                Err("the JSON is in UTF-16; save it as UTF-8".into())
            }
            _ => serde_json::from_slice(json).map_err(|error| match error.to_string() {
                cause if error.is_data() => cause.replace("a map", "a snapshot object"),
                cause => cause,
            }),
        };
        read.map_err(SnapshotError)
    }

    fn from_keys(mut keys: Keys) -> Result<Self, String> {
        let mut needed = |key: &str| keys.take(key).ok_or_else(|| format!("missing field `{key}`"));
        // A later version may fail on any key, but the version is the cause.
        let version = number("schema_version", &needed("schema_version")?, u32::MAX)?;
        if version > Self::SCHEMA_VERSION {
            let known = Self::SCHEMA_VERSION;
            return Err(format!(
                "`schema_version` is {version}, and only versions up to {known} are read"
            ));
        }
        let pane = needed("pane")?;
        if !pane.get().starts_with(|c| matches!(c, '"' | '-' | '0'..='9')) {
            return Err(wrong("pane", "a number or a string", &pane));
        }
        let cols = number("cols", &needed("cols")?, Self::MAX_COLS.into())? as u16;
        let rows = number("rows", &needed("rows")?, Self::MAX_ROWS.into())? as u16;
        let lines = kept_rows("lines", &needed("lines")?, Self::MAX_ROWS.into())?;
        let pane = serde_json::from_str(pane.get()).map_err(|error| format!("`pane`: {error}"))?;
        let mut snapshot = Self { version, pane, lines, ..Self::new(cols, rows) };
        if let Some(json) = keys.take("scrollback").filter(is_set) {
            snapshot.scrollback = kept_rows("scrollback", &json, Self::MAX_SCROLLBACK)?;
        }
        if let Some(json) = keys.take("cursor").filter(is_set) {
            snapshot.other.cursor = typed("cursor", "an object or null", &json)?;
            snapshot.cursor = Some(cursor(&mut snapshot.other.cursor)?);
        }
        let wraps = keys.take("soft_wrap").filter(is_set);
        snapshot.has_soft_wrap = wraps.is_some();
        if let Some(json) = wraps {
            snapshot.set_wraps(typed("soft_wrap", "an object or null", &json)?)?;
        }
        snapshot.truncated = optional(&mut keys, "truncated", "true or false")?;
        snapshot.truncated_reason = optional(&mut keys, "truncated_reason", "a string")?;
        snapshot.title = optional(&mut keys, "title", "a string")?;
        snapshot.may_lack_start = snapshot.is_truncated();
        snapshot.other.top = keys;
        Ok(snapshot)
    }

    fn set_wraps(&mut self, mut keys: Keys) -> Result<(), String> {
        for (key, rows) in [("lines", &mut self.lines), ("scrollback", &mut self.scrollback)] {
            rows.iter_mut().for_each(|row| row.wrap = Wrap::Ends);
            let Some(json) = keys.take(key).filter(is_set) else { continue };
            let key = format!("soft_wrap.{key}");
            for index in list::<f64>(&key, "a number", &json, Self::MAX_SCROLLBACK)? {
                if let Some(row) = whole(index).and_then(|index| rows.get_mut(index as usize)) {
                    row.wrap = Wrap::Continues;
                }
            }
        }
        self.other.soft_wrap = keys;
        let wrapped = self.all_rows().filter(|row| row.wrap == Wrap::Continues).count();
        let (cols, limit) = (self.cols, Self::MAX_WRAPPED_CELLS);
        if wrapped.saturating_mul(cols.into()) > limit {
            return Err(format!(
                "`soft_wrap` joins {wrapped} rows of {cols} columns, past the limit of {limit} cells"
            ));
        }
        Ok(())
    }
}

impl<'de> Deserialize<'de> for Snapshot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_keys(Keys::deserialize(deserializer)?).map_err(Error::custom)
    }
}

fn is_set(json: &impl AsRef<RawValue>) -> bool {
    json.as_ref().get() != "null"
}

fn wrong(key: &str, wanted: &str, json: &RawValue) -> String {
    format!("`{key}` must be {wanted}, not {}", kind(json))
}

fn kind(json: &RawValue) -> &str {
    match json.get().as_bytes()[0] {
        b'"' if serde_json::from_str::<String>(json.get()).is_err() => "half a surrogate pair",
        b'"' => "a string",
        b'[' => "an array",
        b'{' => "an object",
        _ => json.get(),
    }
}

fn typed<'a, T: Deserialize<'a>>(key: &str, wanted: &str, json: &'a RawValue) -> Result<T, String> {
    serde_json::from_str(json.get()).map_err(|_| wrong(key, wanted, json))
}

/// A null stays among `keys`, and so is written back.
fn optional<T: de::DeserializeOwned>(
    keys: &mut Keys,
    key: &str,
    wanted: &str,
) -> Result<Option<T>, String> {
    let json = keys.get(key).is_some_and(|json| json.get() != "null").then(|| keys.take(key));
    json.flatten().map(|json: Box<RawValue>| typed(key, wanted, &json)).transpose()
}

/// Some writers spell every number as a float, so `3.0` is 3.
fn whole(number: f64) -> Option<u32> {
    Some(number as u32).filter(|&whole| f64::from(whole) == number)
}

fn number(key: &str, json: &RawValue, limit: u32) -> Result<u32, String> {
    const WANTED: &str = "a whole number from 0 up";
    match typed::<f64>(key, WANTED, json)? {
        number if number > limit.into() => {
            Err(format!("`{key}` is {json}, past the limit of {limit}"))
        }
        number => whole(number).ok_or_else(|| wrong(key, WANTED, json)),
    }
}

/// Takes the keys that it knows out of `keys`.
fn cursor(keys: &mut Keys) -> Result<Cursor, String> {
    let mut take = |key| keys.take(key).ok_or_else(|| format!("`cursor` has no `{key}`"));
    let x = number("cursor.x", &take("x")?, u16::MAX.into())? as u16;
    let y = number("cursor.y", &take("y")?, u16::MAX.into())? as u16;
    Ok(Cursor { x, y, visible: typed("cursor.visible", "true or false", &take("visible")?)? })
}

fn kept_rows(key: &str, json: &RawValue, limit: usize) -> Result<Vec<KeptRow>, String> {
    let rows = list(key, "a string", json, limit)?;
    Ok(rows.into_iter().map(|text| KeptRow::trimmed(text, Wrap::Unknown)).collect())
}

/// An array of at most `limit` items, each of which is `wanted`.
fn list<T: de::DeserializeOwned>(
    key: &str,
    wanted: &str,
    json: &RawValue,
    limit: usize,
) -> Result<Vec<T>, String> {
    // Counting takes no memory.
    if typed::<Vec<IgnoredAny>>(key, "an array", json)?.len() > limit {
        return Err(format!("`{key}` is past the limit of {limit} entries"));
    }
    let items = typed::<Vec<&RawValue>>(key, "an array", json)?.into_iter().enumerate();
    let read = |(index, item): (usize, &RawValue)| {
        serde_json::from_str(item.get())
            .map_err(|_| format!("entry {index} of `{key}` must be {wanted}, not {}", kind(item)))
    };
    items.map(read).collect()
}
