//! `ttysieve generate`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use ttysieve_testkit::StreamKind;

use super::shared::sample::{Recipe, kind_parser};
use crate::common::{output, size};

/// Write a made-up stream, to test or time a filter with
///
/// `replies` and `keys` are what a terminal sends, `queries` and `output` what a program prints,
/// and `events` the JSON lines of agent CLIs. `mixed` has all five. The same arguments give the
/// same bytes, within one release. A stream is UTF-8 and ends between sequences, unless damaged.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  ttysieve generate replies --seed 7 --size 1M > replies.bin")]
pub(crate) struct Args {
    /// What the stream holds
    #[arg(value_parser = kind_parser())]
    kind: StreamKind,

    /// How many bytes to write, such as 4096, 64K or 10M
    #[arg(long, value_name = "S", default_value = "64K", value_parser = size::parse)]
    size: u64,

    #[command(flatten)]
    recipe: Recipe,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let mut out = output::stdout();
    for part in args.recipe.generator(args.kind).parts(args.size) {
        out.write_all(&part)?;
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
