//! `--log`: the command's output, as it came.

use std::io;

use super::file::PrivateFile;
use crate::process::Out;

#[derive(Debug)]
pub(super) struct Log {
    /// `None` if there is no log, or it has stopped.
    file: Option<PrivateFile>,
    max: u64,
    len: u64,
}

impl Log {
    pub(super) fn new(file: Option<PrivateFile>, max: Option<u64>) -> Self {
        Self { file, max: max.unwrap_or(u64::MAX), len: 0 }
    }

    /// Drops an earlier run's log. Not before the command has started, so that a
    /// typing error in its name costs nothing.
    pub(super) fn start(&mut self, out: &mut Out) {
        PrivateFile::attempt(&mut self.file, "logging to", out, PrivateFile::empty);
    }

    pub(super) fn write(&mut self, bytes: &[u8], out: &mut Out) {
        let (max, room) = (self.max, usize::try_from(self.max - self.len).unwrap_or(usize::MAX));
        let kept = &bytes[..bytes.len().min(room)];
        self.len += kept.len() as u64;
        PrivateFile::attempt(&mut self.file, "logging to", out, |file| {
            file.append(kept)?;
            if kept.len() < bytes.len() {
                return Err(io::Error::other(format!("--log-max of {max} bytes reached")));
            }
            Ok(())
        });
    }
}
