//! Rewrites an input line by line, before peek reads it.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use bstr::ByteSlice;

/// A longer line passes as it is. An event at peek's cap fits, even inside a string.
const MAX_LINE_LEN: usize = 64 << 20;

pub(super) trait Rewrite {
    /// Adds to `out` what stands for `line`. Only the last line of an input lacks its LF.
    fn line(&mut self, line: &[u8], out: &mut Vec<u8>) -> io::Result<()>;

    /// Adds to `out` the lines that it has held back.
    fn flush(&mut self, _out: &mut Vec<u8>) {}
}

/// Cuts bytes into lines for a [`Rewrite`].
pub(super) struct Lines<W> {
    pub(super) rewrite: W,
    line: Vec<u8>,
    is_too_long: bool,
}

impl<W: Rewrite> Lines<W> {
    pub(super) fn new(rewrite: W) -> Self {
        Self { rewrite, line: Vec::new(), is_too_long: false }
    }

    /// Takes the next bytes of the input. None mean its end.
    pub(super) fn push(&mut self, bytes: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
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
        if bytes.is_empty() {
            self.rewrite.line(&std::mem::take(&mut self.line), out)?;
            self.rewrite.flush(out);
        }
        Ok(())
    }
}

/// Reads `R` as `W` rewrites it.
pub(super) struct Rewritten<R, W> {
    source: BufReader<R>,
    lines: Lines<W>,
    ready: Cursor<Vec<u8>>,
    /// Whether the source has ended, and the error that is due once `ready` is read.
    ending: Option<io::Result<()>>,
}

impl<R: Read, W: Rewrite> Rewritten<R, W> {
    pub(super) fn new(source: R, rewrite: W) -> Self {
        let (source, lines) = (BufReader::with_capacity(64 << 10, source), Lines::new(rewrite));
        Self { source, lines, ready: Cursor::default(), ending: None }
    }

    fn refill(&mut self) -> io::Result<()> {
        let out = self.ready.get_mut();
        let bytes = match self.source.fill_buf() {
            Ok(bytes) => bytes,
            Err(error) => return self.lines.push(&[], out).and(Err(error)),
        };
        let len = bytes.len();
        self.lines.push(bytes, out)?;
        self.source.consume(len);
        self.ending = (len == 0).then_some(Ok(()));
        Ok(())
    }
}

impl<R: Read, W: Rewrite> Read for Rewritten<R, W> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if let len @ 1.. = self.ready.read(buffer)? {
                return Ok(len);
            }
            if let Some(ending) = &mut self.ending {
                return std::mem::replace(ending, Ok(())).map(|()| 0);
            }
            self.ready = Cursor::default();
            if let Err(error) = self.refill() {
                self.ending = Some(Err(error));
            }
        }
    }
}
