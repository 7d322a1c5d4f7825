//! Values under keys that a snapshot does not know, and only carries.
//!
//! A `serde_json::Value` can take 90 times the size of its JSON. Here a value is
//! a tag and its content, in one buffer with its neighbours, which takes under 5
//! times. `{"a":[true]}` is `{`, 1, `"`, 1, `a`, `[`, 1, `t`, where each count or
//! length is four bytes. As in a `Value`, keys are sorted and the last of a name
//! wins, so equal objects have equal bytes.

use alloc::string::String;
use alloc::vec::Vec;
use core::cell::Cell;
use core::fmt;
use core::ops::Range;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};
use serde_json::{Map, Value};

/// The keys of one object, each with its value.
#[derive(Clone, Debug, Default)]
pub(super) struct Carried {
    bytes: Vec<u8>,
    /// Where each key and its value lie in `bytes`.
    entries: Vec<Range<usize>>,
}

impl Carried {
    /// Adds `key`, with the next value of `map`.
    pub(super) fn read<'de, A: MapAccess<'de>>(
        &mut self,
        key: &str,
        map: &mut A,
    ) -> Result<(), A::Error> {
        let start = self.bytes.len();
        Packer(&mut self.bytes).visit_str::<A::Error>(key)?;
        map.next_value_seed(Packer(&mut self.bytes))?;
        self.entries.push(start..self.bytes.len());
        Ok(())
    }

    /// The value that was read last. An array or an object is given empty.
    pub(super) fn last_shallow(&self) -> Value {
        self.entries.last().map_or(Value::Null, |entry| self.shallow(entry))
    }

    /// The keys of the value that was read last, if it is an object.
    pub(super) fn last_object(&self) -> Option<Self> {
        let value = self.value(self.entries.last()?);
        let keys = (value.take(1) == b"{").then(|| value.count())?;
        let bytes = value.0.get();
        let at = || bytes.len() - value.0.get().len();
        let entries = (0..keys).map(|_| {
            let start = at();
            value.skip(2);
            start..at()
        });
        Some(Self { entries: entries.collect(), bytes: bytes.into() })
    }

    /// Takes `key` out, and returns its last value as [`Self::last_shallow`] would.
    pub(super) fn remove(&mut self, key: &str) -> Option<Value> {
        let has_key = |bytes: &[u8], entry: &Range<usize>| key_of(bytes, entry) == key.as_bytes();
        let value = self.shallow(self.entries.iter().rfind(|entry| has_key(&self.bytes, entry))?);
        self.entries.retain(|entry| !has_key(&self.bytes, entry));
        Some(value)
    }

    /// Drops the key that was read last.
    pub(super) fn pop(&mut self) {
        self.bytes.truncate(self.entries.pop().map_or(0, |entry| entry.start));
    }

    /// Puts the keys in order, and keeps the last of each name.
    pub(super) fn sort(&mut self) {
        let key = |entry: &Range<usize>| key_of(&self.bytes, entry);
        self.entries.sort_unstable_by(|a, b| key(a).cmp(key(b)).then(b.start.cmp(&a.start)));
        self.entries.dedup_by(|a, b| key(a) == key(b));
    }

    fn packed(&self) -> impl Iterator<Item = &[u8]> {
        self.entries.iter().map(|entry| &self.bytes[entry.clone()])
    }

    fn value(&self, entry: &Range<usize>) -> Unpacker<'_> {
        let value = Unpacker(Cell::new(&self.bytes[entry.clone()]));
        value.skip(1);
        value
    }

    fn shallow(&self, entry: &Range<usize>) -> Value {
        let value = self.value(entry);
        match value.0.get()[0] {
            b'[' => Value::Array(Vec::new()),
            b'{' => Value::Object(Map::new()),
            _ => serde_json::to_value(value).unwrap_or_default(),
        }
    }
}

fn key_of<'a>(bytes: &'a [u8], entry: &Range<usize>) -> &'a [u8] {
    Unpacker(Cell::new(&bytes[entry.start + 1..])).text()
}

impl PartialEq for Carried {
    fn eq(&self, other: &Self) -> bool {
        self.packed().eq(other.packed())
    }
}

impl Serialize for Carried {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.entries.len()))?;
        for entry in self.packed().map(|entry| Unpacker(Cell::new(entry))) {
            map.serialize_entry(&entry, &entry)?;
        }
        map.end()
    }
}

/// Appends the value that it visits.
struct Packer<'a>(&'a mut Vec<u8>);

impl Packer<'_> {
    fn put<E>(&mut self, tag: u8, content: &[u8]) -> Result<(), E> {
        self.0.push(tag);
        self.0.extend_from_slice(content);
        Ok(())
    }
}

fn count<E: Error>(count: usize) -> Result<[u8; 4], E> {
    u32::try_from(count).map(u32::to_le_bytes).map_err(|_| E::custom("a value is too large"))
}

impl<'de> DeserializeSeed<'de> for Packer<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Packer<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_unit<E: Error>(mut self) -> Result<(), E> {
        self.put(b'n', &[])
    }

    fn visit_none<E: Error>(self) -> Result<(), E> {
        self.visit_unit()
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.deserialize(deserializer)
    }

    fn visit_bool<E: Error>(mut self, value: bool) -> Result<(), E> {
        self.put(if value { b't' } else { b'f' }, &[])
    }

    fn visit_u64<E: Error>(mut self, value: u64) -> Result<(), E> {
        match u8::try_from(value) {
            Ok(small) => self.put(b'0', &[small]),
            Err(_) => self.put(b'+', &value.to_le_bytes()),
        }
    }

    fn visit_i64<E: Error>(mut self, value: i64) -> Result<(), E> {
        match u64::try_from(value) {
            Ok(value) => self.visit_u64(value),
            Err(_) => self.put(b'-', &value.to_le_bytes()),
        }
    }

    fn visit_f64<E: Error>(mut self, value: f64) -> Result<(), E> {
        self.put(b'.', &value.to_le_bytes())
    }

    fn visit_str<E: Error>(mut self, text: &str) -> Result<(), E> {
        self.put::<E>(b'"', &count(text.len())?)?;
        self.0.extend_from_slice(text.as_bytes());
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut seq: A) -> Result<(), A::Error> {
        self.put::<A::Error>(b'[', &[0; 4])?;
        let (start, mut items) = (self.0.len(), 0);
        while seq.next_element_seed(Packer(self.0))?.is_some() {
            items += 1;
        }
        self.0[start - 4..start].copy_from_slice(&count::<A::Error>(items)?);
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        let mut object = Carried::default();
        while let Some(key) = map.next_key::<String>()? {
            object.read(&key, &mut map)?;
        }
        object.sort();
        self.put::<A::Error>(b'{', &count::<A::Error>(object.entries.len())?)?;
        object.packed().for_each(|entry| self.0.extend_from_slice(entry));
        Ok(())
    }
}

/// Each time that it is serialised, it writes the next value of its bytes.
struct Unpacker<'a>(Cell<&'a [u8]>);

impl<'a> Unpacker<'a> {
    fn take(&self, len: usize) -> &'a [u8] {
        let (taken, rest) = self.0.get().split_at(len);
        self.0.set(rest);
        taken
    }

    fn array<const N: usize>(&self) -> [u8; N] {
        self.take(N).try_into().unwrap_or([0; N])
    }

    fn count(&self) -> usize {
        u32::from_le_bytes(self.array()) as usize
    }

    fn text(&self) -> &'a [u8] {
        self.take(self.count())
    }

    fn skip(&self, values: usize) {
        for _ in 0..values {
            match self.take(1)[0] {
                b'0' => _ = self.take(1),
                b'+' | b'-' | b'.' => _ = self.take(8),
                b'"' => _ = self.text(),
                b'[' => self.skip(self.count()),
                b'{' => self.skip(2 * self.count()),
                _ => {}
            }
        }
    }
}

impl Serialize for Unpacker<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.take(1)[0] {
            b'n' => serializer.serialize_unit(),
            tag @ (b't' | b'f') => serializer.serialize_bool(tag == b't'),
            b'0' => serializer.serialize_u64(self.take(1)[0].into()),
            b'+' => serializer.serialize_u64(u64::from_le_bytes(self.array())),
            b'-' => serializer.serialize_i64(i64::from_le_bytes(self.array())),
            b'.' => serializer.serialize_f64(f64::from_le_bytes(self.array())),
            b'"' => serializer.serialize_str(&String::from_utf8_lossy(self.text())),
            b'[' => {
                let items = self.count();
                let mut seq = serializer.serialize_seq(Some(items))?;
                (0..items).try_for_each(|_| seq.serialize_element(self))?;
                seq.end()
            }
            _ => {
                let entries = self.count();
                let mut map = serializer.serialize_map(Some(entries))?;
                (0..entries).try_for_each(|_| map.serialize_entry(self, self))?;
                map.end()
            }
        }
    }
}
