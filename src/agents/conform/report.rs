//! The report, as JSON and as text.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::path::Path;

use serde::Serialize;

use super::recording::Form;
use super::shapes::{self, ByKind, Remark, Shape, What};

#[derive(Debug, Default, Serialize)]
pub(super) struct Report {
    pub(super) ok: bool,
    pub(super) events: u64,
    pub(super) kinds: ByKind<u64>,
    /// Blocks inside known events, for which peek shows a placeholder.
    pub(super) unknown_blocks: ByKind<u64>,
    pub(super) files: Vec<FileReport>,
    pub(super) skipped: Vec<Skipped>,
    pub(super) failures: Vec<Failure>,
    pub(super) shapes: Option<ShapeReport>,
}

#[derive(Debug, Serialize)]
pub(super) struct FileReport {
    pub(super) file: String,
    pub(super) form: Form,
    pub(super) events: u64,
    pub(super) text_lines: u64,
    /// All of them, listed or not.
    pub(super) failures: u64,
}

#[derive(Debug, Serialize)]
pub(super) struct Skipped {
    pub(super) file: String,
    pub(super) why: &'static str,
}

#[derive(Debug, Serialize)]
pub(super) struct Failure {
    pub(super) file: String,
    /// `None` for the file as a whole.
    pub(super) line: Option<u64>,
    pub(super) reason: Reason,
    pub(super) cause: String,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Reason {
    /// Cut off, or not JSON.
    Broken,
    /// JSON that no dialect takes for its own.
    Foreign,
    /// A dialect's line, of a type or subtype that it does not know.
    Unknown,
    /// Of a known type, without what that type needs.
    Incomplete,
    /// Past one of peek's limits.
    TooLarge,
    /// An event where peek does not look for one.
    Misplaced,
    /// The wrapping of a two-way or chunk recording is at fault.
    BadRecord,
    NoEvents,
}

#[derive(Debug, Serialize)]
pub(super) struct ShapeReport {
    file: String,
    updated: bool,
    pub(super) differences: Vec<Remark>,
    unseen: Vec<Remark>,
    unpinned: Vec<Remark>,
}

impl ShapeReport {
    pub(super) fn new(
        path: &Path,
        recorded: Option<&ByKind<Shape>>,
        seen: &ByKind<Shape>,
        updated: bool,
    ) -> Self {
        let remarks = recorded.map(|recorded| shapes::compare(recorded, seen)).unwrap_or_default();
        let (unseen, differences) = remarks.into_iter().partition(|it| it.what == What::Unseen);
        let record = recorded.filter(|_| !updated).unwrap_or(seen);
        let mut unpinned = shapes::unpinned(record);
        unpinned
            .retain(|it| seen.get(&it.dialect).is_some_and(|kinds| kinds.contains_key(&it.kind)));
        Self { file: path.display().to_string(), updated, differences, unseen, unpinned }
    }

    fn write_unpinned(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (what, how) in [(What::OnlyNull, "as null"), (What::OnlyEmpty, "empty")] {
            let mut paths = BTreeMap::<_, Vec<_>>::new();
            for it in self.unpinned.iter().filter(|it| it.what == what) {
                paths.entry((&it.dialect, &it.kind)).or_default().extend(it.path.as_deref());
            }
            if !paths.is_empty() {
                writeln!(f, "\nnot pinned, seen only {how}:")?;
            }
            for ((dialect, kind), paths) in paths {
                writeln!(f, "  {dialect} {kind}: {}", paths.join(", "))?;
            }
        }
        Ok(())
    }

    fn write_differences(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // An update drops what it did not see, so that is a change too.
        let dropped = self.unseen.iter().filter(|_| self.updated);
        let mut changes = self.differences.iter().chain(dropped).peekable();
        if changes.peek().is_some() {
            writeln!(f, "\ndifferences from {}:", self.file)?;
        }
        for Remark { dialect, kind, path, what, recorded, seen } in changes {
            let sign = match what {
                What::Added => '+',
                What::Changed => '~',
                _ => '-',
            };
            let path = path.as_deref().unwrap_or("the whole kind");
            write!(f, "{sign} {dialect} {kind}: {path}")?;
            match (recorded, seen) {
                (Some(recorded), Some(seen)) => writeln!(f, " (was {recorded}, is {seen})")?,
                (Some(field), None) | (None, Some(field)) => writeln!(f, " ({field})")?,
                (None, None) => writeln!(f)?,
            }
        }
        Ok(())
    }

    fn outcome(&self) -> String {
        let file = &self.file;
        match (self.updated, self.differences.len(), self.unseen.len()) {
            (true, ..) => format!("wrote {file}"),
            (false, 0, 0) => format!("no difference from {file}"),
            (false, 0, unseen) => {
                format!(
                    "no difference from {file} ({unseen} of its kinds and optional paths unseen)"
                )
            }
            (false, differences, _) => {
                format!("{} from {file}", count(differences as u64, "difference"))
            }
        }
    }
}

impl Report {
    fn write_failures(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if !self.failures.is_empty() {
            writeln!(f)?;
        }
        let failed = self.files.iter().filter(|file| file.failures > 0);
        for (listed, all) in self.failures.chunk_by(|a, b| a.file == b.file).zip(failed) {
            for Failure { file, line, cause, .. } in listed {
                match line {
                    Some(line) => writeln!(f, "{file}:{line}: {cause}")?,
                    None => writeln!(f, "{file}: {cause}")?,
                }
            }
            if let unlisted @ 1.. = all.failures.saturating_sub(listed.len() as u64) {
                writeln!(f, "{}: and {unlisted} more", all.file)?;
            }
        }
        Ok(())
    }

    fn write_verdict(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let sum = |of: fn(&FileReport) -> u64| self.files.iter().map(of).sum();
        let files = count(self.files.len() as u64, "file");
        let mut parts = vec![format!("{} in {files}", count(self.events, "event"))];
        for (total, noun) in
            [(sum(|it| it.text_lines), "text line"), (sum(|it| it.failures), "failure")]
        {
            parts.extend((total > 0).then(|| count(total, noun)));
        }
        parts.extend(self.files.is_empty().then(|| "no recording found".to_owned()));
        parts.extend(self.shapes.as_ref().map(ShapeReport::outcome));
        writeln!(f, "\n{}: {}", if self.ok { "ok" } else { "FAILED" }, parts.join(", "))
    }
}

/// What needs attention comes last, where the eye lands.
impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (dialect, kinds) in &self.kinds {
            for (kind, events) in kinds {
                writeln!(f, "{events:>7}  {dialect} {kind}")?;
            }
        }
        if !self.skipped.is_empty() || !self.unknown_blocks.is_empty() {
            writeln!(f)?;
        }
        for (dialect, blocks) in &self.unknown_blocks {
            for (block, times) in blocks {
                writeln!(f, "shown only as a placeholder: {dialect} block `{block}` ({times})")?;
            }
        }
        for Skipped { file, why } in &self.skipped {
            writeln!(f, "skipped {file}: {why}")?;
        }
        if let Some(shapes) = &self.shapes {
            shapes.write_unpinned(f)?;
            shapes.write_differences(f)?;
        }
        self.write_failures(f)?;
        self.write_verdict(f)
    }
}

fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
