//! Reads what a CLI printed out of a recording, whatever its form.

use std::error::Error;
use std::io::{self, BufRead, BufReader, Read};

use serde::Serialize;

use crate::agents::shared::json::{self, Decoded, Token};

/// The longest line of a recording. An event at peek's cap fits, even in hex.
pub(crate) const MAX_LINE_LEN: usize = 64 << 20;
/// The newest two-way form. A record without `version` is of version 1.
const TWO_WAY_VERSION: &str = "1";
const BOM: &[u8] = b"\xef\xbb\xbf";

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
        // Files that were joined have a mark at the start of each.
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
            Some(Record::Bad(cause)) => each(number, Err(cause)),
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

/// A line that wraps output, as opposed to being it.
enum Record<'a> {
    Printed(Decoded<'a>),
    Sent,
    Chunk(Vec<u8>),
    Bad(String),
}

impl<'a> Record<'a> {
    fn parse(line: &'a [u8]) -> Option<Self> {
        if !json::is_document(line) {
            return None;
        }
        let members: Vec<_> = json::members(line).collect();
        let get = |name: &str| members.iter().find(|(key, _)| *key == name.as_bytes());
        let string = |name| match get(name)? {
            (_, Token::String(inside)) => Some(&line[inside.clone()]),
            _ => None,
        };
        let bad = |cause: &str| Some(Self::Bad(format!("the record {cause}")));
        if get("type").is_some() {
            return None;
        }
        if get("t").is_some() && get("hex").is_some() {
            let bytes = string("hex").and_then(|hex| hex::decode(hex).ok());
            return bytes.map(Self::Chunk).or_else(|| bad("has a `hex` that is not hex"));
        }
        get("dir").and(get("line"))?;
        if let Some((_, version)) = get("version")
            && !matches!(version, Token::Number(at) if &line[at.clone()] == TWO_WAY_VERSION.as_bytes())
        {
            return bad("is of a later version than this ttysieve reads");
        }
        match (string("dir"), string("line")) {
            (Some(b"in"), Some(text)) => Some(Self::Printed(Decoded::string(text))),
            (Some(b"out"), Some(_)) => Some(Self::Sent),
            (_, Some(_)) => bad("has a `dir` that is neither \"in\" nor \"out\""),
            (_, None) => bad("has a `line` that is not a string"),
        }
    }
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
