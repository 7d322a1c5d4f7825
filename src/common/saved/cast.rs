//! asciicast, versions 2 and 3: a header, and then one event to a line.
//!
//! ```text
//! {"version":3,"term":{"cols":80,"rows":24}}
//! [0.25,"o","$ "]
//! [1.5,"r","100x30"]
//! ```

use std::io::{self, BufRead, Cursor, ErrorKind, Read};

use anyhow::{Context, Result, anyhow, bail, ensure};
use bstr::BString;
use serde::Deserialize;
use serde_json::value::RawValue;

const MAX_LINE_LEN: usize = 64 << 20;

/// The two streams of a recorded terminal.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Side {
    /// What the program printed.
    Output,
    /// What the terminal sent it.
    Input,
}

/// The size of a recorded terminal.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq)]
pub struct RecordedSize {
    /// Its width in cells.
    #[serde(alias = "width")]
    pub cols: u16,
    /// Its height.
    #[serde(alias = "height")]
    pub rows: u16,
}

#[derive(Deserialize)]
struct Header {
    version: u64,
    term: Option<RecordedSize>,
}

pub(super) struct Cast<R> {
    lines: R,
    line: Vec<u8>,
    line_number: u64,
    side: Side,
    has_side: bool,
    /// The event that is being read out.
    data: Cursor<Vec<u8>>,
    /// The size that `data` was written for.
    recorded_size: Option<RecordedSize>,
    /// The size that the bytes last read out were written for.
    size: Option<RecordedSize>,
}

impl<R: BufRead> Cast<R> {
    pub(super) fn new(lines: R, side: Side) -> Self {
        let (line, data) = Default::default();
        let (recorded_size, size) = (None, None);
        Self { lines, line, line_number: 0, side, has_side: false, data, recorded_size, size }
    }

    pub(super) fn size(&mut self) -> io::Result<RecordedSize> {
        loop {
            if let Some(size) = self.size {
                return Ok(size);
            }
            if !self.next_line()? {
                return Err(invalid("it is empty, and an asciicast starts with a header"));
            }
            self.size = self.recorded_size;
        }
    }

    /// Reads from one event. It gives nothing at the end, or at a new size unless `may_resize`.
    pub(super) fn read(&mut self, buffer: &mut [u8], may_resize: bool) -> io::Result<usize> {
        self.size()?;
        while self.data.fill_buf()?.is_empty() {
            if !self.next_line()? {
                return match self.side == Side::Input && !self.has_side {
                    true => Err(invalid("it has no input; asciinema records that only if asked")),
                    false => Ok(0),
                };
            }
        }
        if may_resize {
            self.size = self.recorded_size;
        }
        if self.size == self.recorded_size { self.data.read(buffer) } else { Ok(0) }
    }

    /// Takes in the next line, if there is one.
    fn next_line(&mut self) -> io::Result<bool> {
        self.line.clear();
        self.line_number += 1;
        let len = (&mut self.lines).take(MAX_LINE_LEN as u64).read_until(b'\n', &mut self.line)?;
        let number = self.line_number;
        self.parse().map_err(|error| invalid(&format!("asciicast line {number}: {error:#}")))?;
        Ok(len > 0)
    }

    fn parse(&mut self) -> Result<()> {
        ensure!(self.line.len() < MAX_LINE_LEN, "it is over {} MiB long", MAX_LINE_LEN >> 20);
        match self.line.trim_ascii() {
            [] | [b'#', ..] => {}
            // Recordings that were joined have a header each.
            line @ [b'{', ..] => self.recorded_size = Some(header(line)?),
            _ if self.recorded_size.is_none() => bail!("expected the header, a JSON object"),
            line => {
                let (_time, code, data): (f64, &str, &RawValue) = json(line)?;
                match (code, self.side) {
                    ("o", Side::Output) | ("i", Side::Input) => {
                        // Read as bytes, a lone surrogate is no error.
                        self.data = Cursor::new(json::<BString>(data.get().as_bytes())?.into());
                        self.has_side = true;
                    }
                    ("r", _) => {
                        let size = new_size(json(data.get().as_bytes())?);
                        self.recorded_size = Some(size.context("expected a size such as 80x24")?);
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }
}

fn header(line: &[u8]) -> Result<RecordedSize> {
    const VERSIONS: &str = "only versions 2 and 3 are read, with the header on one line";
    match json(line).context(VERSIONS)? {
        Header { version: 2, .. } => json(line),
        Header { version: 3, term } => term.context("the header has no `term`"),
        Header { version, .. } => bail!("it is of version {version}, and {VERSIONS}"),
    }
}

fn new_size(text: &str) -> Option<RecordedSize> {
    let (cols, rows) = text.split_once('x')?;
    Some(RecordedSize { cols: cols.parse().ok()?, rows: rows.parse().ok()? })
}

fn json<'a, T: Deserialize<'a>>(text: &'a [u8]) -> Result<T> {
    // The parser counts lines of its own, and has only ever seen one.
    serde_json::from_slice(text).map_err(|error| anyhow!(error.to_string().replace("line 1 ", "")))
}

fn invalid(cause: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, cause)
}
