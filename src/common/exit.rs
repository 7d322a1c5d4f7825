//! Exit statuses, and the messages that go with them.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use rustix::process::Signal;

use super::blocking::Blocking;
use super::inert;
use super::output::Closed;

/// A check failed, or the source ended unmatched.
pub(crate) const FAILED: u8 = 1;
/// Bad usage or unreadable input.
pub(crate) const BAD_INPUT: u8 = 2;
/// A time limit.
pub(crate) const TIME_LIMIT: u8 = 124;

/// Says something on standard error. It may quote a stream, so it is made inert.
pub(crate) fn say(message: impl Display) {
    let line = format!("ttysieve: {}\n", inert::text(&message.to_string()));
    // With standard error gone there is nobody left to tell.
    let _ = Blocking::new(io::stderr()).write_all(line.as_bytes());
}

/// Says why a subcommand gave up, unless its reader merely went away.
pub(crate) fn report(error: &anyhow::Error) -> ExitCode {
    if error.chain().filter_map(|cause| cause.downcast_ref()).any(Closed::caused) {
        return ExitCode::SUCCESS;
    }
    say(format_args!("{error:#}"));
    ExitCode::from(BAD_INPUT)
}

/// Dies of `signal`. After `SIGINT`, a shell takes any exit to mean that its script should go on.
pub(crate) fn die_of(signal: Signal) -> ! {
    // The kernel shields a container's first process, and the attempt would end in a crash.
    if std::process::id() != 1 {
        let _ = signal_hook::low_level::emulate_default_handler(signal.as_raw());
    }
    std::process::exit(128 + signal.as_raw())
}
