//! The keys of a JSON object, with their values left as text.
//!
//! A `serde_json::Value` can take 90 times the size of its JSON, and most of these are only
//! carried.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::string::String;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub(super) struct Keys(BTreeMap<Box<str>, Box<RawValue>>);

impl Keys {
    pub(super) fn get(&self, key: &str) -> Option<&RawValue> {
        self.0.get(key).map(AsRef::as_ref)
    }

    pub(super) fn take(&mut self, key: &str) -> Option<Box<RawValue>> {
        self.0.remove(key)
    }

    pub(super) fn set(&mut self, key: &str, json: Box<RawValue>) {
        self.0.insert(key.into(), json);
    }

    fn compacted(&self) -> impl Iterator<Item = (&str, String)> {
        self.0.iter().map(|(key, json)| (&**key, compact(json.get())))
    }
}

/// `json` on one line, without the white space between its tokens.
fn compact(json: &str) -> String {
    let (mut is_in_string, mut is_escaped) = (false, false);
    let is_kept = |&c: &char| {
        is_in_string ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        is_in_string || !c.is_ascii_whitespace()
    };
    json.chars().filter(is_kept).collect()
}

impl PartialEq for Keys {
    fn eq(&self, other: &Self) -> bool {
        self.compacted().eq(other.compacted())
    }
}

impl Serialize for Keys {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let raw = |json: String| RawValue::from_string(json).expect("it is still JSON");
        serializer.collect_map(self.compacted().map(|(key, json)| (key, raw(json))))
    }
}
