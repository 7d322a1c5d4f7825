//! `ttysieve capture`.

use std::process::ExitCode;

/// Not built yet
#[derive(Debug, clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("capture is not built yet")
}
