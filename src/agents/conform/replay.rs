//! Replays files line by line, and judges each line and each file.

use std::path::Path;

use anyhow::{Context, Result};

use super::hidden::hidden_event;
use super::judge::{Judge, Judgement};
use super::observed::Observed;
use super::recording::{self, Form};
use super::report::{Failure, FileReport, Reason, Report, Skipped};
use super::shapes::{ByKind, Shape};
use crate::agents::shared::json;
use crate::common::input::Input;

/// The failures of one file beyond these are only counted.
const MAX_LISTED_FAILURES: usize = 100;
/// More unproven lines than these before the first event are failures.
const MAX_WAITING: usize = 100;

/// What a file must hold, by how it came to be read.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Expect {
    /// It was named.
    Events,
    /// It was found in a folder, with the name of a JSON Lines file.
    EventsOrOtherData,
    /// It was found in a folder, with any other name.
    Anything,
}

impl Expect {
    pub(super) fn from_name(path: &Path) -> Self {
        let name = path.as_os_str().as_encoded_bytes().to_ascii_lowercase();
        let name = name.strip_suffix(b".gz").unwrap_or(&name);
        let is_json_lines = name.ends_with(b".jsonl") || name.ends_with(b".ndjson");
        if is_json_lines { Self::EventsOrOtherData } else { Self::Anything }
    }
}

pub(super) struct Replay {
    report: Report,
    /// `None` unless shapes are wanted.
    observed: Option<ByKind<Observed>>,
}

/// What one file has shown so far.
#[derive(Default)]
struct Tally {
    file: String,
    events: u64,
    text_lines: u64,
    /// JSON objects that do not even have a `type`.
    foreign_lines: u64,
    /// Whether some dialect took a line for its own, and did not understand it.
    has_claimed_line: bool,
    /// Whether it opens as an indented array does.
    is_array: bool,
    failure_count: u64,
    failures: Vec<Failure>,
    waiting: Vec<Waiting>,
}

/// A line that any program might log, kept until the first event names the dialect.
struct Waiting {
    number: u64,
    line: Vec<u8>,
    cause: String,
}

impl Replay {
    pub(super) fn new(wants_shapes: bool) -> Self {
        Self { report: Report::default(), observed: wants_shapes.then(ByKind::new) }
    }

    pub(super) fn file(&mut self, input: Input, expect: Expect) -> Result<()> {
        let mut tally = Tally { file: input.name().to_owned(), ..Tally::default() };
        let mut judge = Judge::new();
        let read = recording::read(input, |number, line| match line {
            Ok(line) => match Judge::json_on(line) {
                Some(json) => self.json(number, json, &mut judge, &mut tally),
                None => tally.text(number, line),
            },
            Err(cause) => tally.fail(Some(number), Reason::BadRecord, cause),
        });
        let form = match read {
            Err(_) if expect == Expect::Anything && tally.events == 0 => Form::Plain,
            read => read.with_context(|| format!("cannot read {}", tally.file))?,
        };
        for Waiting { number, cause, .. } in std::mem::take(&mut tally.waiting) {
            tally.fail(Some(number), Reason::Foreign, cause);
        }
        if let Some(why) = tally.why_no_recording(expect, form) {
            self.report.skipped.push(Skipped { file: tally.file, why });
            return Ok(());
        }
        tally.failures.sort_by_key(|failure| failure.line);
        if tally.events == 0 {
            let hint =
                if tally.is_array { ": it is an array, not one event to a line" } else { "" };
            tally.fail(None, Reason::NoEvents, format!("it holds no events{hint}"));
        }
        let Tally { file, events, text_lines, failure_count, failures, .. } = tally;
        self.report.failures.extend(failures);
        self.report.files.push(FileReport {
            file,
            form,
            events,
            text_lines,
            failures: failure_count,
        });
        Ok(())
    }

    fn json(&mut self, number: u64, line: &[u8], judge: &mut Judge, tally: &mut Tally) {
        match judge.read(line) {
            Judgement::Event { dialect, kind, unknown_blocks } => {
                tally.events += 1;
                *entry(&mut self.report.kinds, dialect, kind) += 1;
                for block in unknown_blocks {
                    *entry(&mut self.report.unknown_blocks, dialect, &block) += 1;
                }
                if let Some(observed) = &mut self.observed {
                    entry(observed, dialect, kind).add(line);
                }
                for earlier in std::mem::take(&mut tally.waiting) {
                    self.json(earlier.number, &earlier.line, judge, tally);
                }
            }
            Judgement::Unproven(cause)
                if tally.events == 0 && tally.waiting.len() < MAX_WAITING =>
            {
                tally.waiting.push(Waiting { number, line: line.to_vec(), cause });
            }
            Judgement::Unproven(cause) => tally.fail(Some(number), Reason::Foreign, cause),
            Judgement::Failed(reason, cause) => {
                let has_type = || json::members(line).any(|(key, _)| key == b"type");
                tally.foreign_lines += u64::from(reason == Reason::Foreign && !has_type());
                tally.has_claimed_line |= matches!(reason, Reason::Unknown | Reason::Incomplete);
                tally.fail(Some(number), reason, cause);
            }
        }
    }

    pub(super) fn finish(mut self) -> (Report, ByKind<Shape>) {
        let report = &mut self.report;
        report.events = report.files.iter().map(|file| file.events).sum();
        report.ok = report.events > 0 && report.failures.is_empty();
        let shapes = self.observed.into_iter().flatten().map(|(dialect, kinds)| {
            (dialect, kinds.into_iter().map(|(kind, seen)| (kind, seen.shape())).collect())
        });
        (self.report, shapes.collect())
    }
}

fn entry<'a, T: Default>(all: &'a mut ByKind<T>, dialect: &str, kind: &str) -> &'a mut T {
    all.entry(dialect.to_owned()).or_default().entry(kind.to_owned()).or_default()
}

impl Tally {
    fn text(&mut self, number: u64, line: &[u8]) {
        self.is_array |= number == 1 && line == b"[";
        match hidden_event(line) {
            Some((reason, cause)) => self.fail(Some(number), reason, cause),
            None => self.text_lines += u64::from(!line.trim_ascii().is_empty()),
        }
    }

    fn fail(&mut self, line: Option<u64>, reason: Reason, cause: String) {
        self.failure_count += 1;
        if self.failures.len() < MAX_LISTED_FAILURES || line.is_none() {
            self.failures.push(Failure { file: self.file.clone(), line, reason, cause });
        }
    }

    /// Why a file found in a folder is to be skipped, if it is.
    fn why_no_recording(&self, expect: Expect, form: Form) -> Option<&'static str> {
        let is_all_foreign = self.foreign_lines > 0 && self.foreign_lines == self.failure_count;
        match (expect, form) {
            _ if self.events > 0 || self.has_claimed_line => None,
            (Expect::Events, _) | (_, Form::TwoWay) => None,
            (_, Form::Chunks) => {
                (self.failure_count == 0).then_some("terminal output without events")
            }
            (Expect::EventsOrOtherData, _) => {
                is_all_foreign.then_some("other JSON, with no `type`")
            }
            (Expect::Anything, _) => Some("no events"),
        }
    }
}
