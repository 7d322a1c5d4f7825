//! `ttysieve run`.

use std::ffi::OsString;
use std::process::ExitCode;

use crate::process::{self, Stdin, Tap, Wiring};

/// Relay and supervise a command through the filters
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Run the command on a PTY
    #[arg(long)]
    pty: bool,

    /// The command and its arguments
    #[arg(last = true, required = true, value_name = "CMD")]
    command: Vec<OsString>,
}

struct Unchanged;

impl Tap for Unchanged {}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let wiring = if args.pty { Wiring::Pty } else { Wiring::Pipes(Stdin::Tapped) };
    Ok(process::relay(&args.command, wiring, &mut Unchanged)?.exit_code())
}
