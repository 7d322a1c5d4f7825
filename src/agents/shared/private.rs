//! Files that only their owner can read.

use std::fs::{File, Metadata, OpenOptions, Permissions};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rustix::stdio::{stderr, stdin, stdout};

use crate::common::file_id;

const PRIVATE: u32 = 0o600;

/// Opens or creates `path`, and makes it private. A device or a pipe keeps its
/// own mode. A file that is one of our standard streams is refused: two writers
/// would overwrite each other, and emptying it would lose what it holds.
pub(crate) fn open(options: &mut OpenOptions, path: &Path) -> Result<(File, Metadata)> {
    let file = options.create(true).mode(PRIVATE).open(path)?;
    let about = file.metadata()?;
    if about.is_file() {
        for (stream, name) in [(stdin(), "input"), (stdout(), "output"), (stderr(), "error")] {
            ensure!(!file_id::is_same(stream, &file), "it is also standard {name}");
        }
        let is_ours = about.uid() == rustix::process::geteuid().as_raw();
        ensure!(is_ours, "it belongs to another user, who could read it");
        if about.mode() & 0o777 != PRIVATE {
            file.set_permissions(Permissions::from_mode(PRIVATE))
                .context("cannot make it private")?;
        }
    }
    Ok((file, about))
}
