//! A file that only the user can read, and that cannot hold up a run.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::event::PollFlags;
use rustix::fs::OFlags;

use crate::common::{file_id, poll, private};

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

    pub(super) fn path(&self) -> &Path {
        &self.path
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
    pub(super) fn append(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        self.append_rest(&mut bytes)
    }

    /// Appends `bytes`. After a failure, takes back those that were written.
    pub(super) fn append_whole(&mut self, bytes: &[u8]) -> io::Result<()> {
        let mut rest = bytes;
        self.append_rest(&mut rest).inspect_err(|_| {
            let written = (bytes.len() - rest.len()) as u64;
            if let Ok(about) = self.file.metadata()
                && written > 0
            {
                // The failure to report is the first one.
                let _ = self.file.set_len(about.len().saturating_sub(written));
            }
        })
    }

    fn append_rest(&mut self, rest: &mut &[u8]) -> io::Result<()> {
        let (mut file, start) = (&self.file, Instant::now());
        while !rest.is_empty() {
            let left = STUCK_AFTER.saturating_sub(start.elapsed());
            match poll::blocking(file, PollFlags::OUT, left, || file.write(rest)) {
                Ok(0) => return Err(ErrorKind::WriteZero.into()),
                Ok(len) => *rest = &rest[len..],
                Err(error) if error.kind() == ErrorKind::TimedOut => {
                    return Err(io::Error::other("its reader is stuck"));
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}
