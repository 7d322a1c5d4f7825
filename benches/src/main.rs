//! Prints the speed table.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use ttysieve_benches::measure::race;
use ttysieve_benches::rows::{self, Row, TARGET_CHUNK};

/// Times each filter beside its peers
#[derive(Debug, Parser)]
struct Args {
    /// Run only the rows whose name contains this
    only: Option<String>,

    /// Time this recording, in place of the rows' own input
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,

    /// The chunk sizes to time
    #[arg(long, value_name = "N", value_delimiter = ',', default_value = "4096")]
    chunk: Vec<NonZeroUsize>,

    /// CPU time to spend on each line of the table
    #[arg(long, value_name = "MS", default_value_t = 500)]
    millis: u64,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let own = args
        .input
        .as_ref()
        .map(|path| std::fs::read(path).with_context(|| format!("cannot read {}", path.display())));
    let own = own.transpose()?;
    ensure!(own.as_ref().is_none_or(|own| !own.is_empty()), "the recording is empty");
    println!("| Row | Chunk | MB/s | Peer | Peer MB/s | Ratio | Target |");
    for row in rows::all().filter(|row| row.name.contains(args.only.as_deref().unwrap_or(""))) {
        let input = own.clone().unwrap_or_else(row.input);
        for chunk in &args.chunk {
            print_row(row, &input, chunk.get(), Duration::from_millis(args.millis));
        }
    }
    Ok(())
}

fn print_row(row: &Row, input: &[u8], chunk: usize, budget: Duration) {
    let peers = row.targets.iter().flat_map(|target| target.peers).map(|&(_, setup)| setup);
    let mut jobs: Vec<_> =
        [row.ours].into_iter().chain(peers).map(|job| job(input, chunk)).collect();
    let times = race(&mut jobs, budget);
    let mut speeds = times.iter().map(|time| input.len() as f64 / time.as_secs_f64() / 1e6);
    let ours = speeds.next().unwrap_or_default();
    for target in row.targets {
        let fastest = target.peers.iter().zip(&mut speeds).max_by(|a, b| a.1.total_cmp(&b.1));
        let Some(((peer, _), theirs)) = fastest else { continue };
        let ratio = ours / theirs;
        let verdict = match (chunk == TARGET_CHUNK, ratio >= target.ratio) {
            (false, _) => String::new(),
            (true, true) => format!("{}×", target.ratio),
            (true, false) => format!("{}× MISSED", target.ratio),
        };
        println!(
            "| {} | {chunk} | {ours:.0} | {peer} | {theirs:.0} | {ratio:.2}× | {verdict} |",
            row.name
        );
    }
}
