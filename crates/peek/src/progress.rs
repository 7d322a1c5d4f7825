//! Tells a run that is working from one that is only alive.
//!
//! A [`Watchdog`] says when to give up on a run, and a [`Probe`] measures one run
//! to find out how long to wait. Both follow what [`Peek`](crate::Peek) makes of
//! the output, and neither reads a clock.
//!
//! ```
//! use core::time::Duration;
//! use ttysieve_peek::progress::{Limit, Watchdog};
//! use ttysieve_peek::{Filter, Peek};
//!
//! let secs = Duration::from_secs;
//! let reads: [(u64, &[u8]); 3] = [
//!     (1, b"{\"type\":\"item.completed\",\"item\":{\"type\":\"reasoning\",\"text\":\"Hm.\"}}\n"),
//!     (20, b"{\"type\":\"error\",\"message\":\"Reconnecting... 1/5\"}\n"),
//!     (40, b"WARN stream disconnected\n"),
//! ];
//! let mut peek = Peek::new();
//! let mut watchdog = Watchdog::new(secs(0)).with_idle(secs(60)).with_max(secs(3600));
//! for (at, mut read) in reads {
//!     let now = secs(at);
//!     watchdog.note_output(now);
//!     while let Some(piece) = peek.next(&mut read, now) {
//!         watchdog.note(&piece, now);
//!     }
//!     assert_eq!(watchdog.exceeded(now), None);
//! }
//!
//! // Wait for more output until `watchdog.deadline()`. None comes.
//! assert_eq!(watchdog.deadline(), Some(secs(61)));
//! assert_eq!(watchdog.exceeded(secs(61)), Some(Limit::Idle));
//! assert_eq!((watchdog.last_progress(), watchdog.last_life()), (Some(secs(1)), Some(secs(40))));
//! ```

mod probe;
mod watchdog;

pub use probe::{GROWTH_POINTS, Measurement, Probe, Shape};
pub use watchdog::{Limit, State, Watchdog};
