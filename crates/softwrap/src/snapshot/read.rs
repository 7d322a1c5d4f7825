//! Reads snapshot JSON, and refuses a size past a limit as soon as it shows.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Number, Value};

use super::{Carried, Cursor, KeptRow, Snapshot};
use crate::Wrap;

/// Why JSON was refused as a snapshot. The message names the key and the place.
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
        #[derive(Deserialize)]
        struct Versioned {
            schema_version: Number,
        }

        if json.len() > Self::MAX_JSON_LEN {
            let (len, limit) = (json.len(), Self::MAX_JSON_LEN);
            return Err(SnapshotError(format!(
                "{len} bytes of JSON are past the limit of {limit}"
            )));
        }
        if matches!(json, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            return Err(SnapshotError("the JSON is in UTF-16; save it as UTF-8".into()));
        }
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        serde_json::from_slice(json).map_err(|error| {
            // A later version may fail on any key, but the version is the cause.
            let versioned = serde_json::from_slice::<Versioned>(json).ok();
            let too_new =
                versioned.and_then(|json| check_version(whole(&json.schema_version)?).err());
            SnapshotError(too_new.unwrap_or_else(|| error.to_string()))
        })
    }
}

fn check_version(version: u64) -> Result<u64, String> {
    let known = Snapshot::SCHEMA_VERSION;
    if version > known.into() {
        return Err(format!(
            "`schema_version` is {version}, and only versions up to {known} are read"
        ));
    }
    Ok(version)
}

impl<'de> Deserialize<'de> for Snapshot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(SnapshotVisitor)
    }
}

struct SnapshotVisitor;

impl<'de> Visitor<'de> for SnapshotVisitor {
    type Value = Snapshot;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a snapshot object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Snapshot, A::Error> {
        let mut snapshot = Snapshot { truncated: None, ..Snapshot::new(0, 0) };
        let mut missing = Vec::from(["schema_version", "pane", "cols", "rows", "lines"]);
        let mut wraps = None;
        while let Some(key) = map.next_key::<String>()? {
            missing.retain(|&needed| needed != key);
            match key.as_str() {
                "lines" => snapshot.lines = rows(&mut map, "lines", Snapshot::MAX_ROWS.into())?,
                "scrollback" => {
                    snapshot.scrollback = rows(&mut map, "scrollback", Snapshot::MAX_SCROLLBACK)?;
                }
                "soft_wrap" => wraps = map.next_value_seed(WrapsVisitor)?,
                _ => {
                    snapshot.other.top.read(&key, &mut map)?;
                    snapshot.claim(&key).map_err(Error::custom)?;
                }
            }
        }
        if let Some(key) = missing.first() {
            return Err(Error::missing_field(key));
        }
        snapshot.other.top.sort();
        // A null that an earlier key of the same name left.
        for (key, is_set) in [
            ("truncated", snapshot.truncated.is_some()),
            ("truncated_reason", snapshot.truncated_reason.is_some()),
            ("title", snapshot.title.is_some()),
        ] {
            is_set.then(|| snapshot.other.top.remove(key));
        }
        snapshot.may_lack_start = snapshot.is_truncated();
        snapshot.set_wraps(wraps).map_err(Error::custom)?;
        Ok(snapshot)
    }
}

impl Snapshot {
    /// Takes `key`, which was read last, out of those that are only carried, if it
    /// is known. A null in place of a flag or a text stays, and so is written back.
    fn claim(&mut self, key: &str) -> Result<(), String> {
        let value = self.other.top.last_shallow();
        let is_null = value.is_null();
        match (key, value) {
            ("schema_version", value) => {
                self.version = check_version(number(key, &value, u64::MAX)?)?;
            }
            ("pane", value @ (Value::Number(_) | Value::String(_))) => self.pane = value,
            ("pane", value) => return Err(wrong(key, "a number or a string", &value)),
            ("cols", value) => self.cols = number(key, &value, Self::MAX_COLS.into())? as u16,
            ("rows", value) => self.rows = number(key, &value, Self::MAX_ROWS.into())? as u16,
            ("cursor", Value::Null) => self.cursor = None,
            ("cursor", value) => {
                let keys = self.other.top.last_object();
                self.other.cursor = keys.ok_or_else(|| wrong(key, "an object or null", &value))?;
                self.cursor = Some(cursor(&mut self.other.cursor)?);
            }
            ("truncated", value @ (Value::Bool(_) | Value::Null)) => {
                self.truncated = value.as_bool();
            }
            ("truncated", value) => return Err(wrong(key, "true or false", &value)),
            ("truncated_reason", value) => self.truncated_reason = text(key, value)?,
            ("title", value) => self.title = text(key, value)?,
            _ => return Ok(()),
        }
        if !is_null || key == "cursor" {
            self.other.top.pop();
        }
        Ok(())
    }

    fn set_wraps(&mut self, wraps: Option<Wraps>) -> Result<(), String> {
        self.has_soft_wrap = wraps.is_some();
        let Some(Wraps { lines, scrollback, other }) = wraps else { return Ok(()) };
        self.other.soft_wrap = other;
        for (rows, indices) in [(&mut self.lines, lines), (&mut self.scrollback, scrollback)] {
            rows.iter_mut().for_each(|row| row.wrap = Wrap::Ends);
            for index in indices.iter().filter_map(|index| usize::try_from(whole(index)?).ok()) {
                if let Some(row) = rows.get_mut(index) {
                    row.wrap = Wrap::Continues;
                }
            }
        }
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

fn wrong(key: &str, wanted: &str, value: &Value) -> String {
    let found = match value {
        Value::String(_) => "a string".into(),
        Value::Array(_) => "an array".into(),
        Value::Object(_) => "an object".into(),
        short => short.to_string(),
    };
    format!("`{key}` must be {wanted}, not {found}")
}

/// Some writers spell every number as a float, so `3.0` is 3.
fn whole(number: &Number) -> Option<u64> {
    let exact = |float: f64| Some(float as u64).filter(|&whole| whole as f64 == float);
    number.as_u64().or_else(|| exact(number.as_f64()?))
}

fn number(key: &str, value: &Value, limit: u64) -> Result<u64, String> {
    match value.as_number().and_then(whole) {
        Some(number) if number <= limit => Ok(number),
        _ if value.as_f64().is_some_and(|number| number > limit as f64) => {
            Err(format!("`{key}` is {value}, past the limit of {limit}"))
        }
        _ => Err(wrong(key, "a whole number from 0 up", value)),
    }
}

fn text(key: &str, value: Value) -> Result<Option<String>, String> {
    match value {
        Value::String(text) => Ok(Some(text)),
        Value::Null => Ok(None),
        value => Err(wrong(key, "a string", &value)),
    }
}

/// Takes the keys that it knows out of `keys`.
fn cursor(keys: &mut Carried) -> Result<Cursor, String> {
    let mut take = |key| keys.remove(key).ok_or_else(|| format!("`cursor` has no `{key}`"));
    let x = number("cursor.x", &take("x")?, u16::MAX.into())? as u16;
    let y = number("cursor.y", &take("y")?, u16::MAX.into())? as u16;
    match take("visible")? {
        Value::Bool(visible) => Ok(Cursor { x, y, visible }),
        value => Err(wrong("cursor.visible", "true or false", &value)),
    }
}

fn rows<'de, A: MapAccess<'de>>(
    map: &mut A,
    key: &'static str,
    limit: usize,
) -> Result<Vec<KeptRow>, A::Error> {
    let rows = map.next_value_seed(List::<String>::new(key, limit))?;
    Ok(rows.into_iter().map(|text| KeptRow::trimmed(text, Wrap::Unknown)).collect())
}

/// An array of at most `limit` items. All but `lines` may be null for empty.
struct List<T> {
    key: &'static str,
    limit: usize,
    item: PhantomData<T>,
}

impl<T> List<T> {
    fn new(key: &'static str, limit: usize) -> Self {
        Self { key, limit, item: PhantomData }
    }
}

impl<'de, T: Deserialize<'de>> DeserializeSeed<'de> for List<T> {
    type Value = Vec<T>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Vec<T>, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for List<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` to be an array", self.key)
    }

    fn visit_unit<E: Error>(self) -> Result<Vec<T>, E> {
        match self.key {
            "lines" => Err(E::custom(wrong(self.key, "an array", &Value::Null))),
            _ => Ok(Vec::new()),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Vec<T>, A::Error> {
        let Self { key, limit, .. } = self;
        let mut items = Vec::new();
        let at = |index: usize| move |error| blame_entry(key, index, error);
        while let Some(item) = seq.next_element().map_err(at(items.len()))? {
            if items.len() == limit {
                return Err(Error::custom(format!("`{key}` is past the limit of {limit} entries")));
            }
            items.push(item);
        }
        Ok(items)
    }
}

/// Says where an item of the wrong type stood. Other errors pass as they are, so
/// that a reader of a stream can still tell where its input ran out.
fn blame_entry<E: Error>(key: &str, index: usize, error: E) -> E {
    match error.to_string() {
        cause if cause.starts_with("invalid type") => {
            E::custom(format!("entry {index} of `{key}`: {cause}"))
        }
        _ => error,
    }
}

#[derive(Default)]
struct Wraps {
    lines: Vec<Number>,
    scrollback: Vec<Number>,
    other: Carried,
}

struct WrapsVisitor;

impl<'de> DeserializeSeed<'de> for WrapsVisitor {
    type Value = Option<Wraps>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for WrapsVisitor {
    type Value = Option<Wraps>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("`soft_wrap` to be an object or null")
    }

    fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut wraps = Wraps::default();
        let indices = |key| List::new(key, Snapshot::MAX_SCROLLBACK);
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "lines" => wraps.lines = map.next_value_seed(indices("soft_wrap.lines"))?,
                "scrollback" => {
                    wraps.scrollback = map.next_value_seed(indices("soft_wrap.scrollback"))?;
                }
                _ => wraps.other.read(&key, &mut map)?,
            }
        }
        wraps.other.sort();
        Ok(Some(wraps))
    }
}
