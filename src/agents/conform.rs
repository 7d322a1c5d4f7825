//! `ttysieve conform`.

mod hidden;
mod judge;
mod observed;
mod recording;
mod replay;
mod report;
mod shapes;

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use self::replay::{Expect, Replay};
use self::report::ShapeReport;
use crate::common::input::Input;
use crate::common::{exit, inert, output};

/// Check that every recorded event is understood
///
/// Fails on an event line that is broken or of an unknown type, and on a recording with no events.
/// Other text between events is counted and allowed. A recording is a CLI's own output, the two-way
/// form that `capture` writes, or PTY reads in hex, and may be gzipped. In a folder, files that are
/// plainly no recordings are skipped and listed.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  ttysieve conform recordings/ --shapes shapes.json

The keys of --json:
  ok, events             the verdict, and the number of events
  kinds, unknown_blocks  counts, by dialect and then by kind or block type
  files                  file, form (plain, two_way or chunks), events, text_lines, failures
  skipped                file, why
  failures               file, line, reason, cause
  shapes                 null, or file, updated and the lists differences, unseen and unpinned,
                         whose entries have dialect, kind, path, what, recorded and seen

A failure's reason:
  broken      the line is cut off at either end, or is not JSON
  unknown     peek does not know this type or subtype
  incomplete  a key that the event needs is missing
  foreign     no dialect takes the line for its own
  misplaced   an event is inside an array, or behind other text on its line
  too_large   the line is past peek's limits
  bad_record  a record of a capture or of a PTY is itself broken
  no_events   the recording holds no event")]
pub(crate) struct Args {
    /// Recordings, or folders of them; `-` is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Compare the key paths of each event kind with this shape record
    #[arg(long, value_name = "FILE")]
    shapes: Option<PathBuf>,

    /// Write the shape record anew from these recordings, if they all conform
    #[arg(long, requires = "shapes")]
    update: bool,

    /// Print the report as one line of JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let recorded = match &args.shapes {
        Some(path) if args.update => shapes::load(path)?,
        Some(path) => Some(shapes::load(path)?.with_context(|| {
            format!("there is no shape record at {}: --update makes one", path.display())
        })?),
        None => None,
    };
    let mut replay = Replay::new(args.shapes.is_some());
    for (path, expect) in files(&args.paths)? {
        replay.file(Input::open_recording(&path)?, expect)?;
    }
    let (mut report, seen) = replay.finish();
    if let Some(path) = &args.shapes {
        let is_updated = args.update && report.ok;
        if is_updated {
            shapes::store(path, &seen)?;
        }
        let shapes = ShapeReport::new(path, recorded.as_ref(), &seen, is_updated);
        report.ok &= is_updated || shapes.differences.is_empty();
        report.shapes = Some(shapes);
    }
    output::report(|out| match args.json {
        true => inert::json_line(out, &report),
        false => out.write_all(inert::text(&report.to_string()).as_bytes()),
    })?;
    Ok(if report.ok { ExitCode::SUCCESS } else { exit::FAILED.into() })
}

/// Every file to read, once each and in order. Hidden files and folders are left out.
fn files(paths: &[PathBuf]) -> Result<Vec<(PathBuf, Expect)>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push((path.clone(), Expect::Events));
            continue;
        }
        let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        let shown = walk.filter_entry(|entry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        });
        for entry in shown {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    files.push((entry.path().to_owned(), Expect::from_name(entry.path())));
                }
                Err(error) if !is_stray_link(&error) => {
                    let name = error.path().unwrap_or(path).display().to_string();
                    let cause = error.into_io_error().context("a link leads in a circle")?;
                    return Err(cause).context(format!("cannot read {name}"));
                }
                _ => {}
            }
        }
    }
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let named = files.iter().filter(|(_, expect)| *expect == Expect::Events);
    let (named, mut seen): (BTreeSet<_>, _) =
        (named.map(|file| real(&file.0)).collect(), BTreeSet::new());
    files.retain(|(path, expect)| {
        (*expect == Expect::Events || !named.contains(&real(path))) && seen.insert(real(path))
    });
    Ok(files)
}

/// A link back up the tree, or a dangling one that is not named like a recording.
fn is_stray_link(error: &walkdir::Error) -> bool {
    error.loop_ancestor().is_some()
        || error.path().is_some_and(|path| {
            path.is_symlink() && !path.exists() && Expect::from_name(path) == Expect::Anything
        })
}
