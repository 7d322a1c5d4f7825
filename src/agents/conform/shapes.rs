//! Shape records: the key paths of each event kind, stored and compared.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use atomic_write_file::AtomicWriteFile;
use flate2::Compression;
use flate2::read::GzEncoder;
use serde::{Deserialize, Serialize};

use crate::common::input::Input;
use crate::common::saved::Format;

const FORMAT: &str = "ttysieve-shapes";
const VERSION: u64 = 1;

/// The fields of one event kind, by path.
pub(super) type Shape = BTreeMap<String, Field>;

/// Something for each event kind of each dialect.
pub(super) type ByKind<T> = BTreeMap<String, BTreeMap<String, T>>;

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Type {
    Object,
    Array,
    String,
    Number,
    Boolean,
    Null,
}

impl Type {
    const ALL: [Self; 6] =
        [Self::Object, Self::Array, Self::String, Self::Number, Self::Boolean, Self::Null];

    fn name(self) -> &'static str {
        match self {
            Self::Object => "object",
            Self::Array => "array",
            Self::String => "string",
            Self::Number => "number",
            Self::Boolean => "boolean",
            Self::Null => "null",
        }
    }
}

/// Stored as text, such as `optional string|null`, so that a path takes one line.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(into = "String", try_from = "String")]
pub(super) struct Field {
    pub(super) types: BTreeSet<Type>,
    /// Every object that could have held this key did.
    pub(super) is_required: bool,
}

impl Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.types.iter().map(|kind| kind.name()).collect();
        write!(f, "{}{}", if self.is_required { "" } else { "optional " }, names.join("|"))
    }
}

impl From<Field> for String {
    fn from(field: Field) -> Self {
        field.to_string()
    }
}

impl TryFrom<String> for Field {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let optional = text.strip_prefix("optional ");
        let types = optional.unwrap_or(&text).split('|').map(|name| {
            let kind = Type::ALL.into_iter().find(|kind| kind.name() == name);
            kind.ok_or_else(|| format!("`{name}` is no JSON type"))
        });
        Ok(Self { types: types.collect::<Result<_, _>>()?, is_required: optional.is_none() })
    }
}

#[derive(Deserialize, Serialize)]
struct Stored<T> {
    format: String,
    version: u64,
    dialects: T,
}

/// Reads a record. One that is missing or empty is `None`.
pub(super) fn load(path: &Path) -> Result<Option<ByKind<Shape>>> {
    let parse = |text: &[u8]| {
        let Stored::<serde::de::IgnoredAny> { format, version, .. } =
            serde_json::from_slice(text).context("it is not a shape record")?;
        ensure!(format == FORMAT, "it is not a shape record: its format is `{format}`");
        ensure!(
            version == VERSION,
            "it is of version {version}, and this ttysieve reads {VERSION}"
        );
        Ok(serde_json::from_slice::<Stored<_>>(text)?.dialects)
    };
    if matches!(path.try_exists(), Ok(false)) {
        return Ok(None);
    }
    let mut text = Vec::new();
    Input::open_recording(path)?.read_to_end(&mut text)?;
    let loaded = (!text.trim_ascii().is_empty()).then(|| parse(&text)).transpose();
    loaded.with_context(|| format!("cannot read {}", path.display()))
}

/// Replaces the record in one step, so that a failed write leaves the old one.
pub(super) fn store(path: &Path, dialects: &ByKind<Shape>) -> Result<()> {
    let stored = Stored { format: FORMAT.to_owned(), version: VERSION, dialects };
    let text = serde_json::to_string_pretty(&stored)? + "\n";
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if target.exists() && !target.is_file() {
        bail!("cannot write {}: it is not a regular file", path.display());
    }
    let mut bytes: Box<dyn Read> = match Format::from_name(path).is_gzip {
        true => Box::new(GzEncoder::new(text.as_bytes(), Compression::default())),
        false => Box::new(text.as_bytes()),
    };
    // The new file gets the old one's mode and owner.
    let written = AtomicWriteFile::open(&target)
        .and_then(|mut file| io::copy(&mut bytes, &mut file).and_then(|_| file.commit()));
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Something to say about a path, or with no path about a whole event kind.
#[derive(Debug, Serialize)]
pub(super) struct Remark {
    pub(super) dialect: String,
    pub(super) kind: String,
    pub(super) path: Option<String>,
    pub(super) what: What,
    pub(super) recorded: Option<Field>,
    pub(super) seen: Option<Field>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum What {
    Added,
    /// A required key is gone.
    Removed,
    /// A new type, or a required key that some events now lack.
    Changed,
    /// In the record and not in these recordings, which need not hold everything.
    Unseen,
    OnlyNull,
    OnlyEmpty,
}

/// How what was `seen` departs from what was `recorded`.
pub(super) fn compare(recorded: &ByKind<Shape>, seen: &ByKind<Shape>) -> Vec<Remark> {
    let kinds: BTreeSet<_> = kinds(recorded).chain(kinds(seen)).map(|(name, _)| name).collect();
    let mut remarks = Vec::new();
    for name @ (dialect, kind) in kinds {
        let [recorded, seen] = [recorded, seen].map(|all| all.get(dialect)?.get(kind));
        let (Some(recorded), Some(seen)) = (recorded, seen) else {
            let what = if seen.is_some() { What::Added } else { What::Unseen };
            remarks.push(remark(name, None, what, [None; 2]));
            continue;
        };
        for path in recorded.keys().chain(seen.keys()).collect::<BTreeSet<_>>() {
            let fields = [recorded.get(path), seen.get(path)];
            let what = match fields {
                [None, _] => What::Added,
                [Some(old), None] if old.is_required && has_object_above(seen, path) => {
                    What::Removed
                }
                [Some(_), None] => What::Unseen,
                [Some(old), Some(new)] if fits(old, new) => continue,
                [Some(_), Some(_)] => What::Changed,
            };
            remarks.push(remark(name, Some(path), what, fields));
        }
    }
    remarks
}

fn fits(recorded: &Field, seen: &Field) -> bool {
    seen.types.is_subset(&recorded.types) && (seen.is_required || !recorded.is_required)
}

fn has_object_above(shape: &Shape, path: &str) -> bool {
    path.rsplit_once('.').is_none_or(|(parent, _)| {
        shape.get(parent).is_some_and(|parent| parent.types.contains(&Type::Object))
    })
}

/// The paths under which anything could change unnoticed.
pub(super) fn unpinned(record: &ByKind<Shape>) -> Vec<Remark> {
    let mut remarks = Vec::new();
    for (name, shape) in kinds(record) {
        for (path, field) in shape {
            let has_under = |step: &str| {
                let start = format!("{path}{step}");
                shape
                    .range(start.clone()..)
                    .next()
                    .is_some_and(|(next, _)| next.starts_with(&start))
            };
            let is_empty = |kind, step| field.types.contains(&kind) && !has_under(step);
            let what = if field.types.iter().eq([&Type::Null]) {
                What::OnlyNull
            } else if is_empty(Type::Object, ".") || is_empty(Type::Array, "[]") {
                What::OnlyEmpty
            } else {
                continue;
            };
            remarks.push(remark(name, Some(path), what, [Some(field), None]));
        }
    }
    remarks
}

fn kinds(all: &ByKind<Shape>) -> impl Iterator<Item = ((&str, &str), &Shape)> {
    all.iter().flat_map(|(dialect, kinds)| {
        kinds.iter().map(move |(kind, shape)| ((dialect.as_str(), kind.as_str()), shape))
    })
}

fn remark(
    (dialect, kind): (&str, &str),
    path: Option<&String>,
    what: What,
    fields: [Option<&Field>; 2],
) -> Remark {
    let [recorded, seen] = fields.map(Option::<&Field>::cloned);
    let (dialect, kind) = (dialect.to_owned(), kind.to_owned());
    Remark { dialect, kind, path: path.cloned(), what, recorded, seen }
}
