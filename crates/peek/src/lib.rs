//! Renders a coding agent's JSON events for people, and forwards every other
//! byte unchanged and undelayed.
//!
//! ```
//! use std::time::Duration;
//! use ttysieve_peek::{Filter, Peek, Signal};
//!
//! let reads: [&[u8]; 3] = [
//!     b"starting\n{\"type\":\"item.completed\",\"item\":{\"type\":\"agent_mes",
//!     b"sage\",\"text\":\"Hello.\"}}\n",
//!     b"{\"type\":\"turn.completed\",\"usage\":{}}\n",
//! ];
//! let mut peek = Peek::new();
//! let (mut screen, mut ended) = (Vec::new(), false);
//! let now = Duration::ZERO; // from any clock
//! for mut read in reads {
//!     while let Some(piece) = peek.next(&mut read, now) {
//!         screen.extend(piece.output());
//!         if let Some(event) = piece.detail().event() {
//!             ended = event.signal() == Signal::End;
//!         }
//!     }
//!     // Wait for input until `peek.deadline()`. If none came:
//!     peek.expire_into(now, &mut screen);
//! }
//! peek.finish_into(&mut screen);
//! assert_eq!(screen, "starting\nHello.\n✓ done\n".as_bytes());
//! assert!(ended);
//! ```
//!
//! [`Peek`] states the streaming contract. [`Dialect`] lists the agent CLIs,
//! [`Event`] is what they decode into, and [`progress`] watches a run. A program
//! that wants a run's result takes its [`Summary`], or [JSON lines](Peek::with_json).
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `std` (default) | Vector width chosen at run time, and the `std::io` adapters. Without it, only `alloc` is needed |
//! | `bytes` | The adapter for `Bytes` |
//! | `tokio` | The async adapters |

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod dialect;
mod event;
mod filter;
mod fingerprint;
mod frame;
mod json;
mod labels;
mod model;
pub mod progress;
mod recent;
mod record;
mod render;
mod summary;
mod text;
mod turn;

use alloc::vec::Vec;
use core::time::Duration;

pub use dialect::Dialect;
pub use event::{Detail, Event, Item, Reason, Text};
pub use filter::Peek;
pub use labels::{Cause, Failure, ItemKind, Kind, Outcome, Signal, Verbosity};
pub use summary::Summary;
pub use text::is_live;
pub use ttysieve_core::{Filter, Label, Origin, Part, Piece, PieceOf, UnknownName, adapter};

/// The longest line that can be an event, unless [`Peek::with_line_cap`] sets another.
pub const DEFAULT_LINE_CAP: usize = 16 << 20;

/// The most that [`Peek::with_line_cap`] can set.
pub const MAX_LINE_CAP: usize = 1 << 30;

/// The silence that releases a line with no key and colon yet, so that a `{`
/// typed at a shell echoes.
pub const DEFAULT_KEY_TIMEOUT: Duration = Duration::from_millis(50);

/// The silence that releases an unfinished line that has a key and its colon.
pub const DEFAULT_LINE_TIMEOUT: Duration = Duration::from_secs(1);

/// The deepest nesting in an event. A line that goes deeper passes.
pub const MAX_DEPTH: usize = 127;

/// The most [`Item`]s in an event. A line with more passes.
pub const MAX_ITEMS: usize = 4096;

/// How many of the latest tool calls are remembered. The failure of an older
/// one is shown without its tool's name.
pub const MAX_TOOL_CALLS: usize = 128;

/// The version of the shape of [JSON output](Peek::with_json). Events and keys may be
/// added within a version.
pub const JSON_VERSION: u32 = 1;

/// Frees a buffer whose contents are spent, if some huge event made it grow.
fn give_back(buffer: &mut Vec<u8>) {
    const KEPT: usize = 2 << 20;
    if buffer.capacity() > KEPT {
        *buffer = Vec::new();
    }
}
