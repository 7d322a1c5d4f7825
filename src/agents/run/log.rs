//! `--log`: the command's output, as it came.

use std::io;

use super::file::PrivateFile;
use crate::process::Out;

/// Whatever goes wrong with it, the run goes on.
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
        self.attempt(out, PrivateFile::empty);
    }

    pub(super) fn write(&mut self, bytes: &[u8], out: &mut Out) {
        let (max, room) = (self.max, usize::try_from(self.max - self.len).unwrap_or(usize::MAX));
        let kept = &bytes[..bytes.len().min(room)];
        self.len += kept.len() as u64;
        self.attempt(out, |file| {
            file.append(kept)?;
            if kept.len() < bytes.len() {
                return Err(io::Error::other(format!("--log-max of {max} bytes reached")));
            }
            Ok(())
        });
    }

    fn attempt(&mut self, out: &mut Out, step: impl FnOnce(&PrivateFile) -> io::Result<()>) {
        if let Some(file) = &self.file
            && let Err(error) = step(file)
        {
            let path = file.path().display();
            out.say(format_args!("stopped logging to {path}: {error}; the command runs on"));
            self.file = None;
        }
    }
}
