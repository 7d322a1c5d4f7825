//! `ttysieve completions`.

use std::io::Write;
use std::process::ExitCode;

use clap::CommandFactory;

use crate::common::output;

/// Print a shell's completion script
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  source <(ttysieve completions bash)")]
pub(crate) struct Args {
    /// The shell to complete for
    shell: clap_complete::Shell,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    // The generator panics on a failed write, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "ttysieve", &mut script);
    output::report(|out| out.write_all(&script))?;
    Ok(ExitCode::SUCCESS)
}
