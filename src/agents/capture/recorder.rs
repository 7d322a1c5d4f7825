//! Cuts both directions into lines, and writes each one redacted.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

use bstr::ByteSlice;
use serde::Serialize;

use super::find::{Find, merged, replace};
use super::joined::Joined;
use super::pem::PrivateKey;
use super::redact::Redactor;
use crate::common::inert;

/// A line that grows past this is recorded in parts. It is twice peek's cap.
const MAX_LINE_LEN: usize = 32 << 20;
/// How far back a cut may move, so that it does not fall inside a secret.
const CUT_REACH: usize = 8 << 10;
/// The parts of one secret are all replaced if they lie within this many lines and bytes.
const RECENT_LINES: usize = 16 << 10;
const RECENT_LEN: usize = 32 << 20;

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
struct StoredLine<'a> {
    dir: Direction,
    line: &'a str,
}

#[derive(Default)]
struct Incoming {
    unfinished: Vec<u8>,
    private_key: PrivateKey,
    joined: Joined,
    lines: u64,
}

/// A line that what follows may yet show to hold part of something private.
struct RecentLine {
    dir: Direction,
    text: Vec<u8>,
    finds: Vec<Find>,
    /// Where its record starts in the file, once it is written.
    offset: u64,
}

pub(super) struct Recorder {
    file: File,
    /// A regular file gets each line at once, and its end is written again if need be. Anything
    /// else gets a line when it leaves `recent`.
    can_rewrite: bool,
    redactor: Redactor,
    incoming: [Incoming; 2],
    recent: VecDeque<RecentLine>,
    recent_len: usize,
    /// How many lines have left `recent`, and how many in it stand in the file as they should.
    settled: usize,
    written: usize,
    file_len: u64,
    cuts: u64,
    /// The command runs on after a failed write, which is reported at the end.
    outcome: io::Result<()>,
}

impl Recorder {
    pub(super) fn new(file: File, redactor: Redactor) -> Self {
        Self {
            can_rewrite: file.metadata().is_ok_and(|about| about.is_file()),
            file,
            redactor,
            incoming: Default::default(),
            recent: VecDeque::new(),
            recent_len: 0,
            settled: 0,
            written: 0,
            file_len: 0,
            cuts: 0,
            outcome: Ok(()),
        }
    }

    /// Drops what the file held.
    pub(super) fn start(&mut self) {
        self.cut_file(0);
    }

    pub(super) fn push(&mut self, dir: Direction, bytes: &[u8]) {
        let mut line = std::mem::take(&mut self.incoming[dir as usize].unfinished);
        for part in bytes.lines_with_terminator() {
            line.extend_from_slice(part);
            if line.pop_if(|last| *last == b'\n').is_some() {
                self.record(dir, std::mem::take(&mut line));
            } else if line.len() > MAX_LINE_LEN {
                let reach = line.len() - CUT_REACH;
                let cut = reach + line[reach..].rfind_byteset(b" \r,").unwrap_or(CUT_REACH);
                let rest = line.split_off(cut);
                self.record(dir, std::mem::replace(&mut line, rest));
                self.cuts += 1;
            }
        }
        self.incoming[dir as usize].unfinished = line;
        self.update(RECENT_LINES);
    }

    fn record(&mut self, dir: Direction, text: Vec<u8>) {
        let incoming = &mut self.incoming[dir as usize];
        incoming.lines += 1;
        let finds = self.redactor.line(&text, &mut incoming.private_key);
        incoming.joined.add(self.settled + self.recent.len(), &text);
        self.recent_len += text.len();
        self.recent.push_back(RecentLine { dir, text, finds, offset: 0 });
    }

    /// Searches across the new lines, writes what is new or changed, and keeps at most `kept` lines.
    fn update(&mut self, kept: usize) {
        let written = self.written;
        for hit in
            self.incoming.iter_mut().flat_map(|incoming| incoming.joined.search(&self.redactor))
        {
            let Some(index) = hit.line().checked_sub(self.settled) else { continue };
            let line = &mut self.recent[index];
            let finds = merged([line.finds.clone(), hit.finds_in(&line.text)].concat());
            if finds != line.finds {
                (line.finds, self.written) = (finds, self.written.min(index));
            }
        }
        if self.written < written {
            self.cut_file(self.recent[self.written].offset);
        }
        let mut leaving = 0;
        while self.recent.len() - leaving > kept || self.recent_len > RECENT_LEN {
            self.recent_len -= self.recent[leaving].text.len();
            leaving += 1;
        }
        self.write_up_to(if self.can_rewrite { self.recent.len() } else { leaving });
        for line in self.recent.drain(..leaving) {
            self.redactor.count(&line.finds);
        }
        (self.settled, self.written) = (self.settled + leaving, self.written - leaving);
    }

    /// The one way to the file.
    fn write_up_to(&mut self, end: usize) {
        let mut records = Vec::new();
        for line in self.recent.range_mut(self.written..end) {
            line.offset = self.file_len + records.len() as u64;
            let redacted = replace(&line.text, &line.finds);
            let record = StoredLine { dir: line.dir, line: &redacted.to_str_lossy() };
            inert::json_line(&mut records, &record).expect("memory takes any write");
        }
        (self.written, self.file_len) = (end, self.file_len + records.len() as u64);
        self.attempt(|mut file| file.write_all(&records));
    }

    fn cut_file(&mut self, len: u64) {
        if self.can_rewrite {
            self.file_len = len;
            self.attempt(|mut file| {
                file.seek(SeekFrom::Start(len)).and_then(|_| file.set_len(len))
            });
        }
    }

    /// Does something to the file, unless something has already failed.
    fn attempt(&mut self, action: impl FnOnce(&File) -> io::Result<()>) {
        if self.outcome.is_ok() {
            self.outcome = action(&self.file);
        }
    }

    /// Records the lines that lack an end, and says what was written.
    pub(super) fn finish(mut self) -> io::Result<String> {
        for dir in [Direction::Out, Direction::In] {
            let line = std::mem::take(&mut self.incoming[dir as usize].unfinished);
            if !line.is_empty() {
                self.record(dir, line);
            }
        }
        self.update(0);
        self.outcome?;
        let [printed, sent] = self.incoming.map(|incoming| incoming.lines);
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
mod tests;
