//! Prints the speed table.

mod table {
    pub(crate) mod chart;
    pub(crate) mod keystroke;
    pub(crate) mod score;
}

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use ttysieve_benches::rows::{self, TARGET_CHUNK};

use table::score::{Score, scores};
use table::{chart, keystroke};

/// Times each filter beside its peers
#[derive(Debug, Parser)]
#[command(name = "cargo speed", after_help = "Example:\n  cargo speed render --input my-run.jsonl")]
struct Args {
    /// Run only the rows whose name contains this
    only: Option<String>,

    /// Time this recording, in place of the rows' own input
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,

    /// The chunk sizes to compare
    #[arg(long, value_name = "N", value_delimiter = ',', default_value = "1,64,4096,65536")]
    chunk: Vec<NonZeroUsize>,

    /// CPU time to spend on each figure
    #[arg(long, value_name = "MS", default_value_t = 500)]
    millis: u64,

    /// Also draw the ratios as an SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let budget = Duration::from_millis(args.millis);
    let own = args
        .input
        .as_ref()
        .map(|path| std::fs::read(path).with_context(|| format!("cannot read {}", path.display())))
        .transpose()?;
    ensure!(own.as_ref().is_none_or(|own| !own.is_empty()), "the recording is empty");
    let only = args.only.as_deref().unwrap_or("");
    let rows: Vec<_> = rows::all()
        .filter(|row| row.name.contains(only))
        .map(|row| (row, own.clone().unwrap_or_else(row.input)))
        .collect();
    let names: Vec<_> = rows::all().map(|row| row.name).collect();
    ensure!(!rows.is_empty(), "no row's name contains {only:?}; they are: {}", names.join("; "));

    println!("| Row, in {TARGET_CHUNK}-byte chunks | MB/s | Peer | Peer MB/s | Ratio | Target |");
    println!("|---|--:|---|--:|--:|--:|");
    let mut table = Vec::new();
    for (row, input) in &rows {
        for score in scores(row, input, TARGET_CHUNK, budget) {
            println!("{score}");
            table.push(score);
        }
    }

    let sizes = args.chunk.iter().map(|size| size.get());
    println!("\n| MB/s (ratio), by chunk size |{}", cells(sizes.clone()));
    println!("|---|{}", "--:|".repeat(args.chunk.len()));
    for (row, input) in &rows {
        let brief = |size| match size {
            TARGET_CHUNK => table.iter().find(|score| score.row == row.name).map(Score::brief),
            _ => scores(row, input, size, budget).first().map(Score::brief),
        };
        println!("| {} |{}", row.name, cells(sizes.clone().filter_map(brief)));
    }

    if args.only.is_none() && args.input.is_none() {
        keystroke::print(budget);
    }
    if let Some(path) = &args.chart {
        std::fs::write(path, chart::svg(&table))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

fn cells(values: impl Iterator<Item = impl std::fmt::Display>) -> String {
    values.map(|value| format!(" {value} |")).collect()
}
