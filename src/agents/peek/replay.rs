//! Replays a file that `capture` wrote.

use std::io::{self, Cursor, Read};

use bstr::ByteSlice;
use serde::Deserialize;

use super::lines::{Rewrite, Rewritten};
use crate::common::input::Input;

/// The start of a file, in which its first record must begin.
const FIRST_READ_LEN: u64 = 128 << 10;

/// What the command printed, if `file` is such a file, or else all of `file`.
pub(super) fn printed(mut file: Input) -> io::Result<Box<dyn Read + Send>> {
    let (mut start, replay) = (Vec::new(), Replay { name: file.name().to_owned(), number: 0 });
    file.by_ref().take(FIRST_READ_LEN).read_to_end(&mut start)?;
    // A long record is cut off here, so `capture`'s own order of keys must do for it.
    let first = start.lines().find(|line| line.starts_with(b"{")).unwrap_or_default();
    let is_capture =
        first.starts_with(b"{\"dir\"") || serde_json::from_slice::<Record>(first).is_ok();
    let whole = Cursor::new(start).chain(file);
    Ok(if is_capture { Box::new(Rewritten::new(whole, replay)) } else { Box::new(whole) })
}

struct Replay {
    name: String,
    number: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Record {
    dir: Direction,
    line: String,
    version: Option<u64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Direction {
    In,
    Out,
}

impl Rewrite for Replay {
    fn line(&mut self, line: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
        self.number += 1;
        match serde_json::from_slice(line) {
            Ok(Record { version: Some(version @ 2..), .. }) => {
                let Self { name, number } = self;
                return Err(io::Error::other(format!(
                    "cannot read {name}: line {number} is of version {version}, and this ttysieve reads 1"
                )));
            }
            Ok(Record { dir: Direction::In, line, .. }) => out.extend(line.bytes().chain([b'\n'])),
            Ok(Record { dir: Direction::Out, .. }) => {}
            Err(_) => out.extend_from_slice(line),
        }
        Ok(())
    }
}
