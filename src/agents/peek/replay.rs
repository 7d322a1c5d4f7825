//! Replays a recording: a file that `capture` wrote, or the reads of a PTY.

use std::io;

use bstr::ByteSlice;
use ttysieve_peek::DEFAULT_KEY_TIMEOUT;

use super::lines::{Lines, Rewrite};
use crate::agents::shared::record::{BOM, Record, VERSION};
use crate::common::input::Input;

/// The start of an input, in which its first record must begin.
pub(super) const START_LEN: usize = 64 << 10;

pub(super) fn is_recording(input: &mut Input) -> bool {
    // A pipe is waited for only while its first line may become a record, and no longer than
    // peek itself would hold that line.
    let is_live = input.is_live();
    let start = input.look_ahead(START_LEN, DEFAULT_KEY_TIMEOUT, |start| {
        is_live && (!start.starts_with(b"{") || start.contains(&b'\n'))
    });
    let start = start.strip_prefix(BOM).unwrap_or(start);
    let first = start.lines().find(|line| line.starts_with(b"{")).unwrap_or_default();
    // A long record is cut off here, so `capture`'s own spelling must do for it.
    [r#"{"dir":"in","line":"#, r#"{"dir":"out","line":"#]
        .iter()
        .any(|opening| first.starts_with(opening.as_bytes()))
        || !matches!(Record::parse(first), None | Some(Record::Bad(_)))
}

/// Turns the lines of a recording into what its command printed.
pub(super) struct Printed {
    name: String,
    number: u64,
}

impl Printed {
    /// For the recording of this `name`.
    pub(super) fn lines(name: &str) -> Lines<Self> {
        Lines::new(Self { name: name.to_owned(), number: 0 })
    }
}

impl Rewrite for Printed {
    fn line(&mut self, line: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
        self.number += 1;
        match Record::parse(line) {
            Some(Record::Printed(text)) => out.extend([text.text(), b"\n"].concat()),
            Some(Record::Chunk(bytes)) => out.extend(bytes),
            Some(Record::Sent) => {}
            Some(Record::Later(version)) => {
                let (Self { name, number }, version) = (self, version.as_bstr());
                return Err(io::Error::other(format!(
                    "cannot read {name}: line {number} is of version {version}, and this ttysieve \
                     reads {VERSION}"
                )));
            }
            Some(Record::Bad(_)) | None => out.extend_from_slice(line),
        }
        Ok(())
    }
}
