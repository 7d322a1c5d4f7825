//! Starting, watching and ending a child process.
//!
//! [`relay()`] runs a command to its end and shows its bytes to a [`Tap`]. It is
//! one `poll` loop that never blocks on a read or a write, so a signal or a time
//! limit is acted on whatever the command and the viewer are doing.

mod child;
mod feed;
mod job;
mod keyboard;
mod outlet;
mod relay;
mod signals;
mod stdio;
mod tap;

pub(crate) use child::{Stdin, Wiring};
pub(crate) use relay::relay;
pub(crate) use tap::{Notice, Out, Stream, Tap, Timer};
