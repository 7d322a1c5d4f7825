//! `ttysieve wait`.

use std::process::ExitCode;

/// Not built yet
#[derive(Debug, clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("wait is not built yet")
}
