//! How a [`Hub`] is set up, and its limits.

use alloc::collections::{BTreeMap, BTreeSet};
use core::time::Duration;

use super::{Broadcast, Hub, Merger, Queries};
use crate::{Answers, History, Sizing};

/// How long the answering viewer has to answer a query.
pub const DEFAULT_ANSWER_TIMEOUT: Duration = Duration::from_millis(450);

/// How long one viewer's paste may hold up other input.
pub const DEFAULT_INPUT_HOLD: Duration = Duration::from_secs(1);

/// How far a viewer may fall behind before it skips ahead.
pub const DEFAULT_BACKLOG_LEN: usize = 4 * 1024 * 1024;

/// With this much input unread by the program, a hub takes no more. With this
/// much of replies unread, further replies are dropped.
pub const MAX_INPUT_BACKLOG: usize = 1024 * 1024;

/// With more queries open than this, the oldest move on at once.
pub const MAX_OPEN_QUERIES: usize = 1024;

/// A longer reply is dropped. Only a clipboard's contents can be so long.
pub const MAX_REPLY_LEN: usize = 1024 * 1024;

impl Default for Hub {
    fn default() -> Self {
        Self::new()
    }
}

/// Settings, for a hub that is not yet in use.
impl Hub {
    /// A hub with no viewer, for a program that has printed nothing.
    pub fn new() -> Self {
        Self {
            history: History::default(),
            broadcast: Broadcast::new(DEFAULT_BACKLOG_LEN),
            answers: Answers::new(),
            queries: Queries::new(DEFAULT_ANSWER_TIMEOUT),
            merger: Merger::new(DEFAULT_INPUT_HOLD),
            viewers: BTreeMap::new(),
            last_id: 0,
            lead: None,
            clipboard_debt: None,
            focused: BTreeSet::new(),
            has_focus: None,
            sizing: Sizing::default(),
            is_sized: false,
            acts: 0,
            now: Duration::ZERO,
        }
    }

    /// Sets how much output a late viewer is shown. The default is
    /// [`DEFAULT_HISTORY_LEN`](crate::DEFAULT_HISTORY_LEN).
    #[must_use]
    pub fn with_history_len(mut self, len: usize) -> Self {
        self.history = History::new(len);
        self
    }

    /// Sets how far a viewer may fall behind. One that is further behind when more
    /// output comes skips to a cleared screen and the history. All viewers share
    /// these bytes. The default is [`DEFAULT_BACKLOG_LEN`].
    #[must_use]
    pub fn with_backlog_len(mut self, len: usize) -> Self {
        self.broadcast.limit = len;
        self
    }

    /// Sets how long the answering viewer has before another's reply, or one from
    /// [`Answers`], is used. The default is [`DEFAULT_ANSWER_TIMEOUT`].
    #[must_use]
    pub fn with_answer_timeout(mut self, wait: Duration) -> Self {
        self.queries.timeout = wait;
        self
    }

    /// Sets how long other input waits for a paste to end. The paste is then
    /// closed, and opened again when it goes on. The default is
    /// [`DEFAULT_INPUT_HOLD`].
    #[must_use]
    pub fn with_input_hold(mut self, wait: Duration) -> Self {
        self.merger.hold = wait;
        self
    }

    /// Sets how the viewers' sizes combine. The default is [`Sizing::Smallest`].
    #[must_use]
    pub fn with_sizing(mut self, sizing: Sizing) -> Self {
        self.sizing = sizing;
        self.combine_sizes(false);
        self
    }
}
