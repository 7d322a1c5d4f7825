//! `--journal`: what happened in a run, as JSON lines.
//!
//! This is a stored format. Keys and kinds may be added; none may change.

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::time::{Duration, UNIX_EPOCH};

use serde::Serialize;
use ttysieve_peek::{Dialect, Failure, Summary};
use ttysieve_reply_filter::InputRecord;

use super::file::PrivateFile;
use crate::common::inert;
use crate::process::Out;

const VERSION: u32 = 1;

/// Past this many session ids, the journal forgets which it has written.
const MAX_SESSIONS: usize = 4096;

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub(super) enum Entry<'a> {
    Input(InputRecord),
    Session { session_id: &'a str, dialect: &'a str },
    State(&'a Change),
}

/// A change of state, with what is known of its cause.
#[derive(Debug, Default, Serialize)]
pub(super) struct Change {
    pub(super) state: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) limit: Option<&'static str>,
    /// The limit passed while the agent waited for a person.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) waiting_for_person: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) exit_code: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) signal: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) summary: Option<Figures>,
}

/// peek's summary without its texts, since a journal never holds output.
#[derive(Debug, Serialize)]
pub(super) struct Figures {
    dialect: Option<&'static str>,
    outcome: &'static str,
    tool_calls: Option<u64>,
    tool_errors: Option<u64>,
    input_tokens: Option<u64>,
    total_input_tokens: Option<u64>,
    cached_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    cost_usd: Option<f64>,
    session_id: Option<String>,
    failure: Option<&'static str>,
}

impl From<&Summary> for Figures {
    fn from(summary: &Summary) -> Self {
        Self {
            dialect: summary.dialect().map(Dialect::name),
            outcome: summary.outcome().name(),
            tool_calls: summary.tool_calls(),
            tool_errors: summary.tool_errors(),
            input_tokens: summary.input_tokens(),
            total_input_tokens: summary.total_input_tokens(),
            cached_input_tokens: summary.cached_input_tokens(),
            output_tokens: summary.output_tokens(),
            cost_usd: summary.cost_usd(),
            session_id: summary.session_id().map(str::to_owned),
            failure: summary.failure().map(Failure::name),
        }
    }
}

#[derive(Serialize)]
struct StampedEntry<'a> {
    kind: &'static str,
    time_ms: u128,
    elapsed_ms: u128,
    #[serde(flatten)]
    record: Entry<'a>,
    pid: u32,
    version: u32,
}

#[derive(Debug)]
pub(super) struct Journal {
    /// `None` if there is no journal, or it has stopped.
    file: Option<PrivateFile>,
    /// An earlier writer left the file without its last newline.
    is_torn: bool,
    /// Hashes, since an id can be as long as an event.
    sessions: HashSet<u64>,
}

impl Journal {
    pub(super) fn new(file: Option<PrivateFile>) -> Self {
        let is_torn = file.as_ref().is_some_and(PrivateFile::ends_mid_line);
        Self { file, is_torn, sessions: HashSet::new() }
    }

    pub(super) fn is_open(&self) -> bool {
        self.file.is_some()
    }

    /// Appends `record` in one write, so that runs can share a journal.
    pub(super) fn write(&mut self, record: Entry<'_>, now: Duration, out: &mut Out) {
        if !self.is_open() || !self.is_news(&record) {
            return;
        }
        let stamped = StampedEntry {
            kind: match record {
                Entry::Input(_) => "input",
                Entry::Session { .. } => "session",
                Entry::State(_) => "state",
            },
            time_ms: UNIX_EPOCH.elapsed().unwrap_or_default().as_millis(),
            elapsed_ms: now.as_millis(),
            record,
            pid: std::process::id(),
            version: VERSION,
        };
        let mut line = Vec::from_iter(std::mem::take(&mut self.is_torn).then_some(b'\n'));
        PrivateFile::attempt(&mut self.file, "the journal", out, |file| {
            inert::json_line(&mut line, &stamped)?;
            file.append_whole(&line)
        });
    }

    fn is_news(&mut self, record: &Entry<'_>) -> bool {
        let Entry::Session { session_id, .. } = record else { return true };
        let hash = self.sessions.hasher().hash_one(session_id);
        if self.sessions.len() == MAX_SESSIONS && !self.sessions.contains(&hash) {
            self.sessions.clear();
        }
        self.sessions.insert(hash)
    }
}
