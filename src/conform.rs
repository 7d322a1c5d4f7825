//! `ttysieve conform`.

use std::process::ExitCode;

/// Not built yet
#[derive(Debug, clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("conform is not built yet")
}
