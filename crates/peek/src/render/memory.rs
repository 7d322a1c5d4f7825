//! What the renderer remembers of a stream, so that it can name a result's tool and show
//! each text once. It keeps hashes and not texts, so all of it has a fixed size.
//!
//! Take these five events:
//!
//! | Event | Memory | Shown |
//! |---|---|---|
//! | A call to `Bash`, with the id `t1` | `calls` gains `t1`, with the name | `● Bash ls` |
//! | `t1` failed | `calls` gives the name | `✗ Bash failed` |
//! | The delta `No ` | `streams` gains its [`Trace`] | `No ` |
//! | The whole answer `No files.` | The trace matches its start, and is dropped. `said` and `turns` gain its hash | `files.` |
//! | A result with the text `No files.` | `said` has that hash | `✓ done` |
//!
//! `turns` is for a result that joins several answers into one text.

use super::trace::Trace;
use crate::MAX_TOOL_CALLS;
use crate::fingerprint::fingerprint;
use crate::recent::Recent;
use crate::text::{Sink, floor_boundary};

/// The most bytes shown of a tool's name.
pub(super) const NAME_LEN: usize = 60;
/// Answers and errors that a later event may repeat.
const SAID: usize = 32;
/// Stands for no agent: what was said outlasts the turn.
pub(super) const LASTING: u64 = 0;
/// Blocks whose deltas a whole copy may repeat.
const STREAMS: usize = 8;
/// Answers that a result may repeat as one text.
const ANSWERS: usize = 256;
/// Entries of other agents that may come between two of them.
const GAP: usize = 8;

/// A tool call, for its result, which may not name the tool.
#[derive(Clone, Copy, Debug)]
pub(super) struct Call {
    name: [u8; NAME_LEN + "…".len()],
    name_len: u8,
    /// How many sub-agents down it was made.
    pub(super) depth: u8,
    pub(super) was_shown: bool,
    pub(super) has_shown_diff: bool,
}

impl Default for Call {
    fn default() -> Self {
        let name = [0; NAME_LEN + "…".len()];
        Self { name, name_len: 0, depth: 0, was_shown: false, has_shown_diff: false }
    }
}

impl Call {
    pub(super) fn name(&self) -> &[u8] {
        &self.name[..self.name_len.into()]
    }
}

impl Sink for Call {
    /// Adds to the name.
    #[inline]
    fn put(&mut self, text: &[u8]) {
        let room = &mut self.name[self.name_len.into()..];
        let len = floor_boundary(text, room.len());
        room[..len].copy_from_slice(&text[..len]);
        self.name_len += len as u8;
    }
}

/// Stands for an answer without the blanks around it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Answer {
    len: usize,
    pub(super) hash: u64,
}

impl Answer {
    #[inline]
    pub(super) fn new(text: &[u8]) -> Self {
        let text = text.trim_ascii();
        Self { len: text.len(), hash: fingerprint(text) }
    }
}

/// The answers of each agent's turn, which some CLIs repeat as one text.
#[derive(Clone, Debug, Default)]
pub(super) struct Turns(Recent<Answer, ANSWERS>);

impl Turns {
    /// No text has the hash 0.
    const END: Answer = Answer { len: 0, hash: 0 };

    #[inline]
    pub(super) fn add(&mut self, agent: u64, answer: Answer) {
        self.0.insert(agent, answer);
    }

    #[inline]
    pub(super) fn end(&mut self, agent: u64) {
        self.add(agent, Self::END);
    }

    /// What `text` has before the last answers of the turn, if it ends with them. That is
    /// nothing, unless the stream was joined after the turn's first answer.
    pub(super) fn unseen_in<'a>(&self, agent: u64, text: &'a [u8]) -> Option<&'a [u8]> {
        let text = text.trim_ascii();
        let mut rest = text;
        let mut gap = 0;
        for (owner, &answer) in self.0.iter() {
            gap = if owner == agent { 0 } else { gap + 1 };
            match gap {
                0 => {}
                1..=GAP => continue,
                _ => break,
            }
            let at = rest.len().checked_sub(answer.len)?;
            if answer == Self::END || fingerprint(&rest[at..]) != answer.hash {
                return None;
            }
            rest = rest[..at].trim_ascii_end();
            if rest.is_empty() {
                return Some(rest);
            }
        }
        (rest.len() < text.len()).then_some(rest)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Memory {
    pub(super) calls: Recent<Call, MAX_TOOL_CALLS>,
    /// Each with the agent at the end of whose turn it is forgotten, or [`LASTING`].
    pub(super) said: Recent<u64, SAID>,
    pub(super) streams: Recent<Trace, STREAMS>,
    pub(super) turns: Turns,
}

impl Memory {
    pub(super) fn clear(&mut self) {
        self.calls.clear();
        self.said.clear();
        self.streams.clear();
        self.turns.0.clear();
    }
}
