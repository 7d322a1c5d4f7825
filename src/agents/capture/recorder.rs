//! Cuts both directions into lines, and writes each one redacted.

use std::io::{self, Write};

use bstr::ByteSlice;
use serde::Serialize;

use super::redact::{Carry, Redactor};
use crate::common::inert;

/// A line that grows past this is recorded in parts. It is twice peek's cap.
const MAX_LINE_LEN: usize = 32 << 20;
/// How far back a cut may move, so that it does not fall inside a secret.
const CUT_REACH: usize = 8 << 10;

/// As the reader of the events sees it.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Direction {
    /// Printed by the command.
    In,
    /// Sent to the command.
    Out,
}

/// Version 1 of the two-way form. A later one must add a `version` key.
#[derive(Serialize)]
struct Record<'a> {
    dir: Direction,
    line: &'a str,
}

#[derive(Default)]
struct Side {
    unfinished: Vec<u8>,
    carry: Carry,
    lines: u64,
}

pub(super) struct Recorder<W> {
    file: W,
    redactor: Redactor,
    sides: [Side; 2],
    cuts: u64,
    /// The command runs on after a failed write, which is reported at the end.
    outcome: io::Result<()>,
}

impl<W: Write> Recorder<W> {
    pub(super) fn new(file: W, redactor: Redactor) -> Self {
        Self { file, redactor, sides: Default::default(), cuts: 0, outcome: Ok(()) }
    }

    pub(super) fn push(&mut self, dir: Direction, bytes: &[u8]) {
        let mut line = std::mem::take(&mut self.sides[dir as usize].unfinished);
        for part in bytes.lines_with_terminator() {
            line.extend_from_slice(part);
            if line.pop_if(|last| *last == b'\n').is_some() {
                self.record(dir, &line);
                line.clear();
            } else if line.len() > MAX_LINE_LEN {
                let reach = line.len() - CUT_REACH;
                let cut = reach + line[reach..].rfind_byteset(b" \r,").unwrap_or(CUT_REACH);
                self.record(dir, &line[..cut]);
                line.drain(..cut);
                self.cuts += 1;
            }
        }
        self.sides[dir as usize].unfinished = line;
        self.attempt(W::flush);
    }

    /// The one way to the file.
    fn record(&mut self, dir: Direction, line: &[u8]) {
        let side = &mut self.sides[dir as usize];
        side.lines += 1;
        let redacted = self.redactor.line(line, &mut side.carry);
        self.attempt(|file| {
            inert::json_line(file, &Record { dir, line: &redacted.to_str_lossy() })
        });
    }

    /// Does something to the file, unless something has already failed.
    pub(super) fn attempt(&mut self, action: impl FnOnce(&mut W) -> io::Result<()>) {
        if self.outcome.is_ok() {
            self.outcome = action(&mut self.file);
        }
    }

    /// Records the lines that lack an end, and says what was written.
    pub(super) fn finish(mut self) -> io::Result<String> {
        for dir in [Direction::Out, Direction::In] {
            let line = std::mem::take(&mut self.sides[dir as usize].unfinished);
            if !line.is_empty() {
                self.record(dir, &line);
            }
        }
        self.attempt(W::flush);
        self.outcome?;
        let [printed, sent] = self.sides.map(|side| side.lines);
        let replaced = self.redactor.summary();
        let mut summary = format!("recorded {printed} in, {sent} out; replaced {replaced}");
        if self.cuts > 0 {
            summary +=
                &format!("; cut lines longer than {} MiB ({})", MAX_LINE_LEN >> 20, self.cuts);
        }
        Ok(summary)
    }
}

#[cfg(test)]
mod tests {
    use ttysieve_testkit::{Legible, check_splits};

    use super::*;
    use crate::agents::capture::identity::Identity;

    #[test]
    fn a_secret_goes_at_every_split() {
        let written = check_splits(b"a bo@b.org\r\n\n\xc3\xa9\xff", |chunks| {
            let mut file = Vec::new();
            let mut recorder =
                Recorder::new(&mut file, Redactor::new(Identity::default()).unwrap());
            chunks.iter().for_each(|chunk| recorder.push(Direction::In, chunk));
            recorder.finish().unwrap();
            Legible(file)
        });
        let lines = ["a <redacted-email>\\r", "", "é\u{fffd}"];
        let records = lines.map(|line| format!("{{\"dir\":\"in\",\"line\":\"{line}\"}}\n"));
        assert_eq!(written.0, records.concat().as_bytes());
    }
}
