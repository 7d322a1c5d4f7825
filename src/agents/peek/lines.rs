//! Rewrites an input line by line, before peek reads it.

use std::borrow::Cow;
use std::io;

use bstr::ByteSlice;

use crate::agents::shared::record::MAX_LINE_LEN;

pub(super) trait Rewrite {
    /// Adds to `out` what stands for `line`. Only the last line of an input lacks its LF.
    fn line(&mut self, line: &[u8], out: &mut Vec<u8>) -> io::Result<()>;

    /// Adds to `out` the lines that it has held back.
    fn flush(&mut self, _out: &mut Vec<u8>) {}
}

/// Cuts bytes into lines for a [`Rewrite`]. One that is longer than [`MAX_LINE_LEN`] passes as it is.
pub(super) struct Lines<W> {
    pub(super) rewrite: W,
    line: Vec<u8>,
    is_too_long: bool,
}

impl<W: Rewrite> Lines<W> {
    pub(super) fn new(rewrite: W) -> Self {
        Self { rewrite, line: Vec::new(), is_too_long: false }
    }

    /// Replaces the next `bytes` of the input with what is ready of its rewriting.
    pub(super) fn replace(&mut self, bytes: &mut Cow<'_, [u8]>, is_last: bool) -> io::Result<()> {
        let source = std::mem::take(bytes);
        self.push(&source, is_last, bytes.to_mut())
    }

    fn push(&mut self, bytes: &[u8], is_last: bool, out: &mut Vec<u8>) -> io::Result<()> {
        for part in bytes.lines_with_terminator() {
            self.line.extend_from_slice(part);
            let is_whole = part.ends_with(b"\n");
            if self.is_too_long || self.line.len() > MAX_LINE_LEN {
                self.rewrite.flush(out);
                out.append(&mut self.line);
                self.is_too_long = !is_whole;
            } else if is_whole {
                self.rewrite.line(&self.line, out)?;
                self.line.clear();
            }
        }
        if is_last {
            self.rewrite.line(&std::mem::take(&mut self.line), out)?;
            self.rewrite.flush(out);
        }
        Ok(())
    }
}
