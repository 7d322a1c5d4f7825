//! The snapshots in a stream of JSON, each as soon as its last byte is in.

use std::io::{self, BufRead, BufReader, Read};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::value::RawValue;
use ttysieve_softwrap::{Snapshot, WidthRule};

use super::timed::{READ_LEN, TimedInput};
use crate::common::input::Input;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

const IF_NOT_JSON: &str = "a snapshot is JSON in UTF-8, or in a UTF-16 file with a byte order \
    mark; for raw output or plain text, give --cols and --rows";

pub(crate) struct Documents {
    reader: BufReader<TimedInput>,
    width_rule: Option<WidthRule>,
    count: usize,
    line: usize,
}

impl Documents {
    pub(super) fn new(reader: TimedInput, width_rule: Option<WidthRule>) -> Self {
        let reader = BufReader::with_capacity(READ_LEN, reader);
        Self { reader, width_rule, count: 0, line: 1 }
    }

    pub(crate) fn input(&self) -> &Input {
        &self.reader.get_ref().input
    }

    /// Waits up to `timeout` for the start of the next snapshot, or for the end. White space cuts
    /// the wait short.
    pub(crate) fn is_ready_within(&mut self, timeout: Duration) -> io::Result<bool> {
        if self.reader.buffer().is_empty() && !self.input().is_ready_within(timeout)? {
            return Ok(false);
        }
        let ready = self.reader.fill_buf()?;
        let (len, is_blank) = (ready.len(), !ready.is_empty() && ready.trim_ascii().is_empty());
        if is_blank {
            self.line += memchr::memchr_iter(b'\n', ready).count();
            self.reader.consume(len);
        }
        Ok(!is_blank)
    }

    /// The next snapshot, or `None` at the end. A failed read is an [`io::Error`].
    pub(crate) fn next(&mut self) -> Result<Option<Snapshot>> {
        let Some(first) = self.skip_to_document()? else { return Ok(None) };
        self.count += 1;
        let snapshot =
            self.read(first).with_context(|| match (self.input().name(), self.line) {
                (name, 1) if self.count == 1 => format!("cannot read a snapshot from {name}"),
                (name, line) => {
                    format!(
                        "cannot read snapshot {} of {name}, counting from line {line}",
                        self.count
                    )
                }
            })?;
        Ok(Some(self.width_rule.into_iter().fold(snapshot, Snapshot::with_width_rule)))
    }

    /// Skips white space, and the byte-order marks of files that were concatenated.
    fn skip_to_document(&mut self) -> io::Result<Option<u8>> {
        let mut in_mark = 0;
        loop {
            match (self.reader.fill_buf()?.first().copied(), in_mark) {
                (Some(byte), _) if byte == BYTE_ORDER_MARK[in_mark] => {
                    in_mark = (in_mark + 1) % BYTE_ORDER_MARK.len();
                }
                (_, 1..) => return Ok(Some(BYTE_ORDER_MARK[0])),
                (Some(b'\n'), _) => self.line += 1,
                (Some(b' ' | b'\t' | b'\r'), _) => {}
                (first, _) => return Ok(first),
            }
            self.reader.consume(1);
        }
    }

    fn read(&mut self, first: u8) -> Result<Snapshot> {
        let found = first.escape_ascii();
        ensure!(first == b'{', "expected a JSON object, found `{found}`; {IF_NOT_JSON}");
        // Parsing finds the document's end, and on a live pipe an error as it arrives.
        let mut bounded = self.reader.by_ref().take(Snapshot::MAX_JSON_LEN as u64);
        match Box::<RawValue>::deserialize(&mut serde_json::Deserializer::from_reader(&mut bounded))
        {
            Ok(json) => {
                let snapshot = Snapshot::from_json(json.get().as_bytes())?;
                self.line += json.get().matches('\n').count();
                Ok(snapshot)
            }
            Err(error) if error.is_io() => Err(io::Error::from(error).into()),
            Err(_) if bounded.limit() == 0 => {
                bail!("its JSON is past the limit of {} bytes", Snapshot::MAX_JSON_LEN)
            }
            Err(error) if self.count == 1 => bail!("malformed JSON: {error}; {IF_NOT_JSON}"),
            Err(error) => bail!("malformed JSON: {error}"),
        }
    }
}
