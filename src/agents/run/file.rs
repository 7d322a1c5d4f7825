//! A file that only the user can read, and that cannot hold up a run.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use rustix::fs::OFlags;

use crate::agents::shared::private;
use crate::common::blocking::Blocking;
use crate::common::file_id;
use crate::process::Out;

/// How long a pipe in a file's place may hold up one write.
const STUCK_AFTER: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub(super) struct PrivateFile {
    file: File,
    path: PathBuf,
    about: Metadata,
}

impl PrivateFile {
    /// Opens `path` to append to it. A device or a pipe keeps its own mode.
    pub(super) fn open(path: &Path) -> Result<Self> {
        let flags = (OFlags::NONBLOCK | OFlags::NOCTTY).bits().cast_signed();
        let (file, about) = private::open(File::options().append(true).custom_flags(flags), path)?;
        Ok(Self { file, path: path.to_owned(), about })
    }

    /// Takes a `step` on the file in `slot`, if there is one. Whatever goes wrong, the run goes
    /// on: we say that we have stopped `doing` so, and empty the slot.
    pub(super) fn attempt(
        slot: &mut Option<Self>,
        doing: &str,
        out: &mut Out,
        step: impl FnOnce(&Self) -> io::Result<()>,
    ) {
        if let Some(file) = slot
            && let Err(error) = step(file)
        {
            let path = file.path.display();
            out.say(format_args!("stopped {doing} {path}: {error}; the command runs on"));
            *slot = None;
        }
    }

    pub(super) fn is_same_file(&self, other: &Self) -> bool {
        self.about.is_file() && file_id::is_same(&self.file, &other.file)
    }

    /// Whether the file, as it was found, lacked its last newline.
    pub(super) fn ends_mid_line(&self) -> bool {
        let last_at = self.about.len().checked_sub(1).filter(|_| self.about.is_file());
        let mut last = [0];
        last_at.is_some_and(|at| {
            File::open(&self.path).and_then(|file| file.read_exact_at(&mut last, at)).is_ok()
        }) && last != *b"\n"
    }

    pub(super) fn empty(&self) -> io::Result<()> {
        if self.about.is_file() { self.file.set_len(0) } else { Ok(()) }
    }

    /// Appends `bytes`. After a failure, some of them may be in the file.
    pub(super) fn append(&self, bytes: &[u8]) -> io::Result<()> {
        Blocking::within(&self.file, STUCK_AFTER).write_all(bytes).map_err(name_stuck_reader)
    }

    /// Appends `bytes`. After a failure, takes back those that were written.
    pub(super) fn append_whole(&self, bytes: &[u8]) -> io::Result<()> {
        let written = Blocking::within(&self.file, STUCK_AFTER).write(bytes);
        let written = written.map_err(name_stuck_reader)?;
        self.append(&bytes[written..]).inspect_err(|_| {
            if let Ok(about) = self.file.metadata() {
                // The failure to report is the first one.
                let _ = self.file.set_len(about.len().saturating_sub(written as u64));
            }
        })
    }
}

fn name_stuck_reader(error: io::Error) -> io::Error {
    if error.kind() == ErrorKind::TimedOut {
        io::Error::other("its reader is stuck")
    } else {
        error
    }
}
