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
        self.attempt(out, |file| file.empty());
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

    fn attempt(&mut self, out: &mut Out, step: impl FnOnce(&mut PrivateFile) -> io::Result<()>) {
        if let Some(file) = &mut self.file
            && let Err(error) = step(file)
        {
            let path = file.path().display();
            out.say(format_args!("stopped logging to {path}: {error}; the command runs on"));
            self.file = None;
        }
    }
}

/// Reads `4096`, `64K`, `1.5MiB` or `2GB`. As in coreutils, `K` and `KiB` are
/// 1024 and `KB` is 1000.
pub(super) fn parse_size(text: &str) -> Result<u64, String> {
    let (text, units) = (text.trim(), parse_size::Config::new());
    let units = if text.ends_with(['b', 'B']) { units } else { units.with_binary() };
    let text = if text.starts_with('.') { format!("0{text}") } else { text.to_owned() };
    units.parse_size(text).map_err(|_| "expected a size such as 4096, 64K, 10M or 1G".to_owned())
}

#[cfg(test)]
mod tests {
    use super::parse_size;

    #[test]
    fn reads_each_unit() {
        let sizes = [("0", 0), ("12B", 12), ("64k", 65_536), ("1.5 MiB", 3 << 19), ("2kB", 2000)];
        for (text, size) in sizes.into_iter().chain([("1T", 1 << 40), (".5K", 512), ("5.K", 5120)])
        {
            assert_eq!(parse_size(text), Ok(size), "{text}");
        }
    }

    #[test]
    fn refuses_what_is_no_size() {
        for text in ["", "K", "-1", "1,000", "5 kilos", "1.2.3", "1é"] {
            assert!(parse_size(text).is_err(), "{text}");
        }
    }
}
