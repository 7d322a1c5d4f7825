//! How a [`Hub`] is set up, and its limits.

use alloc::boxed::Box;
use core::time::Duration;

use ttysieve_screen::Emulator;

use super::{Hub, Merger, Past};
use crate::{Answers, Chord, History, Size, Sizing};

/// How many rows of scrollback a hub keeps for a late viewer.
pub const DEFAULT_SCROLLBACK: usize = 1000;

/// How long the lead has to answer a query, once it has taken it. A lead that is
/// known to be slower gets twice its last time, up to [`MAX_ANSWER_DELAY`].
pub const DEFAULT_ANSWER_TIMEOUT: Duration = Duration::from_millis(450);

/// How long a query waits for the lead to take it. A lead that took nothing in that
/// time is not waited for again until it reads. With the answer timeout, this is just
/// under the two seconds after which crossterm gives up on the cursor.
pub const MAX_ANSWER_DELAY: Duration = Duration::from_millis(1500);

/// How far ahead of its quickest viewer a hub [wants output](Hub::wants_output).
pub const PACE_LEN: usize = 32 * 1024;

/// How long a viewer that takes nothing may hold the program.
pub const DEFAULT_STALL_TIMEOUT: Duration = Duration::from_secs(5);

/// A viewer that is further behind than this when its person presses Ctrl-C, Ctrl-\
/// or Ctrl-Z skips to a picture.
pub const INTERRUPT_LAG: usize = 128 * 1024;

/// How long output that every viewer has been sent is kept, in case one
/// [resumes](Hub::resume) from it. The last 128 KiB stay, and so does the whole
/// backlog while a viewer is away.
pub const RESUME_WINDOW: Duration = Duration::from_secs(10);

/// After this much silence inside a paste, Ctrl-C closes it and is a key.
pub const LOST_PASTE_SILENCE: Duration = Duration::from_secs(5);

/// With more events waiting than this, the oldest are dropped, chords and skips last.
pub const MAX_EVENTS: usize = 256;

/// An event's text is cut to this many bytes.
pub const MAX_EVENT_TEXT_LEN: usize = 4096;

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
        let mut hub = Self {
            past: screen(Size::default(), DEFAULT_SCROLLBACK),
            shared: Default::default(),
            pictures: Default::default(),
            update: Default::default(),
            release_at: None,
            pace: Default::default(),
            sizes: Default::default(),
            clipboard: Default::default(),
            events: Default::default(),
            answers: Answers::new(),
            queries: Default::default(),
            merger: Merger::new(DEFAULT_INPUT_HOLD),
            keys: Default::default(),
            key_deadlines: Default::default(),
            viewers: Default::default(),
            last_id: 0,
            writers: 0,
            answerers: Default::default(),
            lead: None,
            focus: Default::default(),
            visibility: Default::default(),
            dragger: None,
            now: Duration::ZERO,
        };
        (hub.shared.limit, hub.pace.stall_timeout) = (DEFAULT_BACKLOG_LEN, DEFAULT_STALL_TIMEOUT);
        hub
    }

    /// Keeps a screen with this many rows of scrollback, and draws it for a viewer
    /// that joins late or falls behind. The default is [`DEFAULT_SCROLLBACK`].
    #[must_use]
    pub fn with_scrollback(mut self, rows: usize) -> Self {
        self.past = screen(self.size(), rows);
        self
    }

    /// Keeps no screen, and sends such a viewer a [`History`] of the last `len` bytes.
    /// That suits viewers that read a stream, such as a log, and are no terminals.
    #[must_use]
    pub fn with_history_len(mut self, len: usize) -> Self {
        self.past = Past::Replay(Box::new(History::new(len)));
        self
    }

    /// Sets how far a viewer may fall behind. One that is further behind when more
    /// output comes is drawn afresh. All viewers share these bytes. The default is
    /// [`DEFAULT_BACKLOG_LEN`].
    #[must_use]
    pub fn with_backlog_len(mut self, len: usize) -> Self {
        self.shared.limit = len;
        self
    }

    /// Sets how long a viewer that takes nothing may [hold the
    /// program](Self::wants_output). The default is [`DEFAULT_STALL_TIMEOUT`].
    #[must_use]
    pub fn with_stall_timeout(mut self, wait: Duration) -> Self {
        self.pace.stall_timeout = wait;
        self
    }

    /// Sets how long any lead has before another's reply, or one from [`Answers`], is
    /// used. The default is [`DEFAULT_ANSWER_TIMEOUT`].
    #[must_use]
    pub fn with_answer_timeout(mut self, wait: Duration) -> Self {
        self.queries.timeout = Some(wait);
        self
    }

    /// Sets whether the hub itself says that the terminal takes a program's status
    /// (OSC 7501). Programs such as claude report it only then. Off by default.
    #[must_use]
    pub fn with_program_status(mut self, is_answered: bool) -> Self {
        self.answers.set_program_status(is_answered);
        self
    }

    /// Looks for `chord` too in each viewer's input, takes it out, and gives an
    /// [`Event::Chord`](super::Event::Chord). Chords are numbered from 0 as they are added.
    #[must_use]
    pub fn with_chord(mut self, chord: Chord) -> Self {
        *self.keys = self.keys.with_chord(chord);
        self
    }

    /// Sets the [short deadline](crate::Keys::with_short_deadline) of each viewer's input.
    #[must_use]
    pub fn with_short_deadline(mut self, wait: Duration) -> Self {
        *self.keys = self.keys.with_short_deadline(wait);
        self
    }

    /// Sets how long half a key or half a reply waits for its rest.
    #[must_use]
    pub fn with_long_deadline(mut self, wait: Duration) -> Self {
        *self.keys = self.keys.with_long_deadline(wait);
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
        self.sizes.sizing = sizing;
        self.combine_sizes();
        self
    }

    /// Says that the host gives each viewer's terminal the program's size, as a web
    /// page can. [`resize`](Self::resize) is then only the room that a viewer has, and
    /// [`for_viewer`](Self::for_viewer) stops wherever [`size_for`](Self::size_for) changes.
    #[must_use]
    pub fn with_fitted_viewers(mut self, are_fitted: bool) -> Self {
        self.sizes.are_fitted = are_fitted;
        self
    }
}

fn screen(size: Size, rows: usize) -> Past {
    Past::Screen(Box::new(Emulator::new(size.on_screen()).with_history(rows)))
}
