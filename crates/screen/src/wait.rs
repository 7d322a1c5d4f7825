//! Waits for a program to reach some point, and types at it.

mod conditions;
mod echo;
mod novelty;
mod output;
mod snapshots;
mod typing;

use alloc::string::String;
use alloc::vec::Vec;
use core::time::Duration;

pub use self::conditions::{Outcome, Unmet};
pub(crate) use self::echo::Echo;
pub use self::output::OutputWait;
pub use self::snapshots::{Look, SnapshotWait};
use crate::{Activity, Search};

/// What to wait for. It is over once all the conditions that it was given hold.
///
/// Start it [on output](Self::on_output) if you have the program's bytes, and
/// [on snapshots](Self::on_snapshots) if you can only look at its screen. Neither does I/O or
/// reads a clock. Times count from any fixed moment.
///
/// ```
/// use std::time::Duration;
/// use ttysieve_screen::{Emulator, Search, Size, Wait};
///
/// let mut screen = Emulator::new(Size::new(80, 24)?);
/// screen.feed(b">>> 6 * 7\r\n42\r\n>>> ");
///
/// let mut now = Duration::ZERO;
/// let wait = Wait::new().send("40 + 2\n").until(Search::literal("42"));
/// let mut wait = wait.on_output(&mut screen, now);
/// while wait.outcome().is_none() {
///     // A real host writes these keys to the PTY, and reads it until the deadline.
///     match wait.take_keys().as_str() {
///         "" => {
///             now = wait.deadline().unwrap();
///             wait.expire(&mut screen, now);
///         }
///         "\r" => wait.feed(&mut screen, b"\r\n42\r\n>>> ", now),
///         echo => wait.feed(&mut screen, echo.as_bytes(), now),
///     }
/// }
/// assert_eq!(wait.outcome().unwrap().found.as_ref().unwrap().row, 3);
/// # Ok::<(), ttysieve_screen::SizeError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Wait {
    until: Option<Search>,
    gone: Option<Search>,
    stable: Option<Duration>,
    states: Vec<Activity>,
    is_new_only: bool,
    send: Option<String>,
}

impl Wait {
    /// An unfinished line is searched once output pauses this long. Sooner, `$` would match
    /// wherever a read happened to end.
    pub const PAUSE: Duration = Duration::from_millis(10);

    /// How long text must stay away to be [gone](Self::gone), so that a redraw does not count.
    pub const GONE_TIME: Duration = Duration::from_millis(300);

    /// After [typing](Self::send), or on a screen that starts blank, how long text that should go
    /// may take to appear first.
    pub const APPEAR_TIME: Duration = Duration::from_secs(1);

    /// A wait with no conditions yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Waits until `search` has matched, even if its text is erased again. Given several times,
    /// any one will do.
    #[must_use]
    pub fn until(self, search: Search) -> Self {
        Self { until: self.until.into_iter().chain([search]).reduce(Search::or), ..self }
    }

    /// Waits until `search` has not matched in the viewport for [`Self::GONE_TIME`]. Given several
    /// times, all must be gone.
    #[must_use]
    pub fn gone(self, search: Search) -> Self {
        Self { gone: self.gone.into_iter().chain([search]).reduce(Search::or), ..self }
    }

    /// Waits until the viewport's text and styles have not changed for this long.
    #[must_use]
    pub fn stable(self, time: Duration) -> Self {
        Self { stable: Some(time), ..self }
    }

    /// Waits until the program's [status](crate::State::status) is in this state. Given several
    /// times, any one will do. Some programs report only once their query is answered.
    #[must_use]
    pub fn status(mut self, state: Activity) -> Self {
        self.states.push(state);
        self
    }

    /// Counts a match only if some of its text was written after the wait began, and a status
    /// only if it was reported after that.
    #[must_use]
    pub fn new_only(self, is_new_only: bool) -> Self {
        Self { is_new_only, ..self }
    }

    /// Types `text`, in which a newline is the Enter key. Only what is written after that counts,
    /// and its echo does not. Write what `take_keys` gives to the program after every call.
    ///
    /// It is typed once the program rests at a prompt, or after a second at most. A final Enter
    /// follows by itself, since agents would take it for part of a paste.
    #[must_use]
    pub fn send(self, text: &str) -> Self {
        Self { send: Some(text.into()), ..self }
    }

    fn needs_new(&self) -> bool {
        self.is_new_only || self.send.is_some()
    }
}
