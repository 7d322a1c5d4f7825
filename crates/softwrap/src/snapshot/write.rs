//! A snapshot as JSON, with its keys in phux's order.

use alloc::string::String;
use alloc::vec::Vec;

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::{Cursor, KeptRow, Keys, Snapshot};
use crate::Wrap;

/// The keys of [`Written`].
pub(super) const OWN_KEYS: [&str; 11] = [
    "schema_version",
    "pane",
    "cols",
    "rows",
    "cursor",
    "lines",
    "scrollback",
    "soft_wrap",
    "truncated",
    "truncated_reason",
    "title",
];

#[derive(Serialize)]
struct Written<'a> {
    schema_version: u32,
    pane: &'a Value,
    cols: u16,
    rows: u16,
    cursor: Option<WrittenCursor<'a>>,
    lines: Vec<&'a str>,
    scrollback: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    soft_wrap: Option<WrittenWraps<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    truncated: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    truncated_reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<&'a str>,
    #[serde(flatten)]
    other: &'a Keys,
}

#[derive(Serialize)]
struct WrittenCursor<'a> {
    x: u16,
    y: u16,
    visible: bool,
    #[serde(flatten)]
    other: &'a Keys,
}

#[derive(Serialize)]
struct WrittenWraps<'a> {
    lines: Vec<usize>,
    scrollback: Vec<usize>,
    #[serde(flatten)]
    other: &'a Keys,
}

fn wrapped(rows: &[KeptRow]) -> Vec<usize> {
    (0..rows.len()).filter(|&index| rows[index].wrap == Wrap::Continues).collect()
}

impl Serialize for Snapshot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let other = &self.other;
        let cursor =
            |Cursor { x, y, visible }| WrittenCursor { x, y, visible, other: &other.cursor };
        let written = Written {
            schema_version: self.version,
            pane: &self.pane,
            cols: self.cols,
            rows: self.rows,
            cursor: self.cursor.map(cursor),
            lines: self.lines().collect(),
            scrollback: self.scrollback().collect(),
            soft_wrap: self.knows_wraps().then(|| WrittenWraps {
                lines: wrapped(&self.lines),
                scrollback: wrapped(&self.scrollback),
                other: &other.soft_wrap,
            }),
            truncated: self.truncated,
            truncated_reason: self.truncated_reason(),
            title: self.title(),
            other: &other.top,
        };
        written.serialize(serializer)
    }
}

impl Snapshot {
    /// The snapshot as one line of JSON, with no newline.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("every key is a string, and writing cannot fail")
    }
}
