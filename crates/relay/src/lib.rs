//! What a relay needs to attach viewers to a terminal program.
//!
//! A [`Hub`] shares one program among viewers that come and go. You own the I/O
//! and the clock, and it decides what each side is sent:
//!
//! ```
//! use core::time::Duration;
//! use ttysieve_relay::{Access, Hub};
//!
//! let (mut hub, now) = (Hub::new(), Duration::ZERO);
//! let viewers = [(); 2].map(|()| hub.join(Access::ReadWrite, now));
//!
//! // The program asks what its terminal is, and both terminals answer.
//! hub.output(b"\x1b[c", now);
//! for viewer in viewers {
//!     while let unsent @ [_, ..] = hub.for_viewer(viewer)? {
//!         // Write to the viewer here.
//!         hub.sent_to_viewer(viewer, unsent.len(), now)?;
//!     }
//!     hub.input(viewer, b"\x1b[?62c", now)?;
//! }
//!
//! // Half a key waits for its rest, until its deadline.
//! hub.input(viewers[1], b"\x1b[", now)?;
//! while let Some(deadline) = hub.deadline() {
//!     hub.expire(deadline);
//! }
//! assert_eq!(hub.for_program(), b"\x1b[?62c\x1b[");
//! # Ok::<(), ttysieve_relay::Error>(())
//! ```
//!
//! Each of its parts can be used alone:
//!
//! | Type | Reads | Job |
//! |---|---|---|
//! | [`Emulator`] | the program's output | Keeps the screen, and draws it for another terminal |
//! | [`Modes`] | the program's output | Gives the bytes to enter its modes, and to leave them |
//! | [`History`] | the program's output | Keeps a bounded replay that has no side effects |
//! | [`Keys`] | a viewer's input | Says which [`Key`] was pressed, and finds a [`Chord`] |
//! | [`Answers`] | a query | Gives a truthful default reply |
//!
//! # Features
//!
//! The crate needs an allocator. With `std` (default), the vector width is chosen
//! at run time, and the adapters for `std::io` are there. With `snapshot`
//! (default), the hub's [screen](Hub::screen) can give a snapshot to store as JSON.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[macro_use(put)]
extern crate ttysieve_scan;

mod answers;
mod history;
mod hub;
mod keys;
mod size;

pub use answers::Answers;
pub use history::{DEFAULT_HISTORY_LEN, History};
pub use hub::{
    Access, DEFAULT_ANSWER_TIMEOUT, DEFAULT_BACKLOG_LEN, DEFAULT_INPUT_HOLD, DEFAULT_SCROLLBACK,
    DEFAULT_STALL_TIMEOUT, Error, Event, Hub, INTERRUPT_LAG, LOST_PASTE_SILENCE, MAX_ANSWER_DELAY,
    MAX_EVENT_TEXT_LEN, MAX_EVENTS, MAX_INPUT_BACKLOG, MAX_OPEN_QUERIES, MAX_REPLY_LEN, PACE_LEN,
    RESUME_WINDOW, ViewerId,
};
pub use keys::{
    Action, Chord, DEFAULT_CHORD_TIMEOUT, Key, KeyCode, KeyKind, Keys, MAX_KEY_LEN, Modifiers,
    UnknownKey,
};
pub use size::{Size, Sizing};
pub use ttysieve_core::{Filter, Label, Origin, Part, Piece, PieceOf, adapter};
pub use ttysieve_reply_filter::Kind;
pub use ttysieve_screen::{Emulator, Modes, State};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../../../docs/relay.md")]
struct Manual;
