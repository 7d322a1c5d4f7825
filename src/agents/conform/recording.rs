//! Reads what a CLI printed out of a recording, whatever its form.

use std::error::Error;
use std::io::{self, BufRead, BufReader, Read};

use serde::Serialize;

use crate::agents::shared::json;
use crate::agents::shared::record::{BOM, MAX_LINE_LEN, Record};

const LATER: &str = "the record is of a later version than this ttysieve reads";

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Form {
    /// The output itself.
    Plain,
    /// `{"dir":"in"|"out","line":"…"}`, where `in` is the output.
    TwoWay,
    /// `{"t":seconds,"hex":"…"}`, one for each read of a PTY.
    Chunks,
}

/// A line of output without its line end, or why there is none.
pub(super) type Line<'a> = Result<&'a [u8], String>;

/// Calls `each` with every line of output, and the line of the file where it
/// starts.
pub(super) fn read(source: impl Read, mut each: impl FnMut(u64, Line<'_>)) -> io::Result<Form> {
    let mut source = BufReader::new(source);
    let (mut form, mut chunks, mut buffer) = (Form::Plain, Chunks::default(), Vec::new());
    for number in 1.. {
        buffer.clear();
        let at_line = |error: io::Error| {
            io::Error::other(format!("line {number}: {}", error.source().unwrap_or(&error)))
        };
        let mut bounded = source.by_ref().take(MAX_LINE_LEN as u64 + 1);
        if bounded.read_until(b'\n', &mut buffer).map_err(at_line)? == 0 {
            break;
        }
        if buffer.len() > MAX_LINE_LEN && !buffer.ends_with(b"\n") {
            source.skip_until(b'\n').map_err(at_line)?;
            each(number, Err(too_long()));
            continue;
        }
        let line = without_line_end(buffer.strip_prefix(BOM).unwrap_or(&buffer));
        match Record::parse(line) {
            Some(Record::Printed(text)) => {
                form = Form::TwoWay;
                let lines = text.text().split(|&byte| byte == b'\n');
                lines.for_each(|line| each(number, Ok(without_line_end(line))));
            }
            Some(Record::Sent) => form = Form::TwoWay,
            Some(Record::Chunk(bytes)) => {
                form = Form::Chunks;
                chunks.push(number, &bytes, &mut each);
            }
            Some(Record::Bad(cause)) => each(number, Err(format!("the record {cause}"))),
            Some(Record::Later(_)) => each(number, Err(LATER.to_owned())),
            None if form == Form::Plain || !line.starts_with(b"{") => each(number, Ok(line)),
            None => match json::check(line) {
                Ok(()) => each(number, Ok(line)),
                Err(error) => each(number, Err(format!("the record {}", broken(&error)))),
            },
        }
    }
    chunks.end_line(&mut each);
    Ok(form)
}

/// Says how a line fails to be JSON.
pub(super) fn broken(error: &serde_json::Error) -> String {
    if error.is_eof() {
        return format!("is cut off: its JSON is still open after {} bytes", error.column());
    }
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or_default();
    format!("is not valid JSON: {cause} at byte {}", error.column())
}

fn too_long() -> String {
    format!("the line is longer than {} MiB", MAX_LINE_LEN >> 20)
}

fn without_line_end(mut line: &[u8]) -> &[u8] {
    while let [rest @ .., b'\r' | b'\n'] = line {
        line = rest;
    }
    line
}

/// Joins reads into lines.
#[derive(Default)]
struct Chunks {
    line: Vec<u8>,
    starts_at: u64,
}

impl Chunks {
    fn push(&mut self, number: u64, bytes: &[u8], each: &mut impl FnMut(u64, Line<'_>)) {
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            if self.line.is_empty() {
                self.starts_at = number;
            }
            if self.line.len() <= MAX_LINE_LEN {
                self.line.extend_from_slice(part);
            }
            if part.ends_with(b"\n") {
                self.end_line(each);
            }
        }
    }

    fn end_line(&mut self, each: &mut impl FnMut(u64, Line<'_>)) {
        match self.line.len() {
            0 => {}
            1..=MAX_LINE_LEN => each(self.starts_at, Ok(without_line_end(&self.line))),
            _ => each(self.starts_at, Err(too_long())),
        }
        self.line.clear();
    }
}
