//! Raw output from a file or a pipe, and the size that it is painted at.

use std::io::{self, Read};
use std::mem::take;
use std::time::Duration;

use anyhow::{Context, Result};
use ttysieve_screen::{Emulator, Size};

use super::script::Script;
use super::source::SourceArgs;
use super::timed::{READ_LEN, TimedInput};
use crate::common::input::Input;

pub(crate) struct Raw<'a> {
    reader: TimedInput,
    args: &'a SourceArgs,
    script: Script,
    buffer: Vec<u8>,
    /// What was read and is not yet given out.
    output: Vec<u8>,
}

impl<'a> Raw<'a> {
    pub(super) fn new(reader: TimedInput, args: &'a SourceArgs) -> Self {
        let (script, output) = Default::default();
        Self { reader, args, script, buffer: vec![0; READ_LEN], output }
    }

    pub(crate) fn input(&self) -> &Input {
        &self.reader.input
    }

    /// A screen to paint it on.
    pub(crate) fn emulator(&mut self) -> Result<Emulator> {
        let has_size = self.args.cols.and(self.args.rows).is_some();
        let has_size = has_size || self.reader.input.size()?.is_some();
        while !has_size && self.script.is_at_start() && self.fill()? {}
        Ok(Emulator::new(self.size()?).with_log_detection(!self.args.strict_lf))
    }

    /// The next part of the output, for which `screen` is given its size. `None` is the end.
    pub(crate) fn read(&mut self, screen: &mut Emulator) -> Result<Option<Vec<u8>>> {
        if self.output.is_empty() && !self.fill()? && self.output.is_empty() {
            return Ok(None);
        }
        screen.resize(self.size()?);
        Ok(Some(take(&mut self.output)))
    }

    /// Waits up to `timeout` until there is something to [`read`](Self::read).
    pub(crate) fn is_ready_within(&mut self, timeout: Duration) -> io::Result<bool> {
        let is_holding = self.script.is_holding();
        let timeout = if is_holding { ttysieve_screen::Wait::PAUSE } else { timeout };
        let is_ready = !self.output.is_empty() || self.input().is_ready_within(timeout)?;
        if !is_ready {
            self.script.flush(&mut self.output);
        }
        Ok(is_ready || is_holding)
    }

    /// Reads once, and says whether there may be more.
    fn fill(&mut self) -> io::Result<bool> {
        let len = self.reader.read(&mut self.buffer)?;
        self.script.push(&self.buffer[..len], &mut self.output);
        if len == 0 {
            self.script.finish(&mut self.output);
        }
        Ok(len > 0)
    }

    /// The size for what was read last. A flag overrides a recording's own.
    fn size(&mut self) -> Result<Size> {
        let recorded = self.reader.input.size()?.or(self.script.size);
        let cols = self.args.cols.or(recorded.map(|size| size.cols));
        let rows = self.args.rows.or(recorded.map(|size| size.rows));
        let (cols, rows) = cols.zip(rows).context(match self.script.has_header {
            true => "the header from script(1) has no size, so give both --cols and --rows",
            false => "raw output needs both --cols and --rows",
        })?;
        Size::new(cols, rows).with_context(|| {
            format!("cannot paint {}; give --cols and --rows", self.input().name())
        })
    }
}
