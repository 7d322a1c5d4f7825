//! A subcommand's FILE, or standard input.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::event::PollFlags;

use super::blocking::Blocking;
use super::poll;
use super::saved::{Format, RecordedSize, Saved, Side};

/// A regular file gives the text that was [saved](Saved) in it. Anything else gives its exact
/// bytes, unbuffered, so that readiness of the descriptor tells the whole truth.
pub(crate) struct Input {
    file: Arc<File>,
    saved: Option<Saved>,
    name: String,
    live: bool,
    /// What was looked ahead at, and then the end or the failure that came after it.
    ahead: VecDeque<u8>,
    ending: Option<io::Result<usize>>,
}

impl Input {
    /// Opens `path`; no path, or `-`, is standard input.
    pub(crate) fn open(path: Option<&Path>) -> Result<Self> {
        Self::open_side(path, Side::Output)
    }

    /// As [`open`](Self::open), with the choice of what to read from an asciicast.
    pub(crate) fn open_side(path: Option<&Path>, side: Side) -> Result<Self> {
        let mut input = Self::open_exact(path)?;
        if !input.live {
            let format = path.map(Format::from_name).unwrap_or_default();
            input.saved = Some(Saved::new(input.file.clone(), format, side));
        }
        Ok(input)
    }

    /// Opens a file for `conform`, which takes gzip under any name, and on a pipe too.
    pub(crate) fn open_recording(path: &Path) -> Result<Self> {
        let mut input = Self::open_exact(Some(path))?;
        let mut start = Vec::new();
        input.by_ref().take(2).read_to_end(&mut start)?;
        let format = Format { is_gzip: start == b"\x1f\x8b", ..Format::from_name(path) };
        let whole = io::Cursor::new(start).chain(Blocking::new(input.file.clone()));
        input.saved = Some(Saved::new(whole, format, Side::Output));
        Ok(input)
    }

    fn open_exact(path: Option<&Path>) -> Result<Self> {
        let (file, name) = match path.filter(|&path| path != Path::new("-")) {
            Some(path) => (File::open(path), path.display().to_string()),
            None => {
                let stdin = io::stdin().as_fd().try_clone_to_owned();
                (stdin.map(File::from), "standard input".to_owned())
            }
        };
        let file = Arc::new(file.with_context(|| format!("cannot open {name}"))?);
        let live = !file.metadata().is_ok_and(|about| about.is_file());
        Ok(Self { file, saved: None, name, live, ahead: VecDeque::new(), ending: None })
    }

    /// The next bytes, which stay to be read: `len` or more, or fewer once they are `enough`, at
    /// the end, or when a live input that has begun stays silent for `patience`.
    pub(crate) fn look_ahead(
        &mut self,
        len: usize,
        patience: Duration,
        enough: impl Fn(&[u8]) -> bool,
    ) -> &[u8] {
        let mut seen = Vec::from(std::mem::take(&mut self.ahead));
        let mut buffer = vec![0; len.min(64 << 10)];
        while self.ending.is_none()
            && (seen.is_empty()
                || seen.len() < len
                    && !enough(&seen)
                    && self.is_ready_within(patience).unwrap_or(true))
        {
            match self.read(&mut buffer) {
                Ok(more @ 1..) => seen.extend_from_slice(&buffer[..more]),
                ending => self.ending = Some(ending),
            }
        }
        self.ahead = seen.into();
        self.ahead.make_contiguous()
    }

    /// What to call the input in a message.
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Whether bytes arrive over time, as on a pipe or a terminal.
    pub(crate) fn is_live(&self) -> bool {
        self.live
    }

    /// The size of an asciicast's terminal, for the bytes that were read last. Before any read,
    /// it is the size in the header.
    pub(crate) fn size(&mut self) -> io::Result<Option<RecordedSize>> {
        let Some(saved) = &mut self.saved else { return Ok(None) };
        saved.size().map_err(|error| self.unreadable(error))
    }

    /// Waits up to `timeout` until a read would not block.
    pub(crate) fn is_ready_within(&self, timeout: Duration) -> io::Result<bool> {
        let has_looked_ahead = !self.ahead.is_empty() || self.ending.is_some();
        Ok(has_looked_ahead || !poll::one(&self.file, PollFlags::IN, timeout)?.is_empty())
    }

    /// `cause` with the input's name before it. It stays the error's source.
    fn unreadable(&self, cause: io::Error) -> io::Error {
        let kind = cause.kind();
        io::Error::new(
            kind,
            anyhow::Error::new(cause).context(format!("cannot read {}", self.name)),
        )
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.ahead.is_empty() {
            return self.ahead.read(buffer);
        }
        if let Some(ending) = self.ending.take() {
            return ending;
        }
        let read = match &mut self.saved {
            Some(saved) => saved.read(buffer),
            None => Blocking::new(&self.file).read(buffer),
        };
        read.map_err(|error| self.unreadable(error))
    }
}
