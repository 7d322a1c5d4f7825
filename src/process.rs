//! Starting, watching and ending a child process.
//!
//! [`run()`] runs a command to its end and shows its bytes to a [`Tap`]. It is
//! one `poll` loop that never blocks on a read or a write, so a signal or a time
//! limit is acted on whatever the command and the viewer are doing.
//!
//! The shell that started us should notice no difference. Two rules see to that:
//!
//! - The command is an ordinary job: a process group with a parent in its session
//!   (`spawn`). The kernel stops and interrupts it, and we follow suit.
//! - Our terminal is left alone until the command asks for it: by reading or
//!   setting modes, on a PTY (`keyboard`) or on the terminal itself (`job`).
//!
//! The command has no `unsafe`, which takes four crates. rustix makes the system calls. nix has
//! what rustix lacks: signal masks, and groups whose id is 0. signal-hook sets handlers, and
//! `fork` forks.

mod child;
mod ending;
mod event_loop;
mod feed;
mod forwarder;
mod job;
mod keyboard;
mod lookahead;
mod outlet;
mod procfs;
mod pty;
mod signals;
mod spawn;
mod stdio;
mod tap;

pub(crate) use child::Wiring;
pub(crate) use event_loop::run;
pub(crate) use forwarder::forward_if_asked;
pub(crate) use signals::{is_ignored, keep_exit_statuses};
pub(crate) use tap::{Notice, Out, Stream, Tap, Timer};
