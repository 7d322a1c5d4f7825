//! Prints the speed table.

mod table {
    pub(crate) mod chart;
    pub(crate) mod keystroke;
    pub(crate) mod score;
}

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use ttysieve_benches::inputs::Input;
use ttysieve_benches::rows::{self, Row, TARGET_CHUNK};
use ttysieve_benches::stream::Stream;

use table::score::{Score, Spread, scores};
use table::{chart, keystroke};

/// Times each filter beside its peers
#[derive(Debug, Parser)]
#[command(name = "cargo speed", after_help = "Example:\n  cargo speed render --input my-run.jsonl")]
struct Args {
    /// Run only the rows whose name contains this
    only: Option<String>,

    /// Time this recording, on the rows that fit what it holds
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,

    /// Show every kind of input, and not only the worst and the best
    #[arg(long)]
    each: bool,

    /// The chunk sizes to compare, on each row's worst input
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
    let rows = choose(&args)?;
    if !cfg!(simdjson) && rows.iter().any(|(row, _)| row.fits.contains(&Stream::Events)) {
        eprintln!("To add simdjson as a peer, set SIMDJSON_PREFIX to where it is installed.");
    }

    println!("| Job, in {TARGET_CHUNK}-byte chunks {}", Spread::HEADER);
    let mut table = Vec::new();
    for (row, inputs) in &rows {
        let by_input: Vec<_> =
            inputs.iter().map(|input| scores(row, input, TARGET_CHUNK, budget)).collect();
        for target in 0..row.targets.len() {
            for group in by_input.chunks(if args.each { 1 } else { inputs.len() }) {
                let spread = Spread::of(group.iter().map(|scores| scores[target]));
                table.extend(spread.inspect(|spread| println!("{spread}")));
            }
        }
    }

    let sizes = args.chunk.iter().map(|size| size.get());
    println!("\n| MB/s (ratio), by chunk size | Input | Peer |{}", cells(sizes.clone()));
    println!("|---|---|---|{}", "--:|".repeat(args.chunk.len()));
    for (row, _) in &rows {
        let mut worsts = table.iter().map(|spread| spread.worst);
        let Some(worst) = worsts.find(|score| score.row == row.name) else { continue };
        let brief = |size| match size {
            TARGET_CHUNK => Some(worst.brief()),
            _ => scores(row, worst.input, size, budget).first().map(Score::brief),
        };
        let cells = cells(sizes.clone().filter_map(brief));
        println!("| {} | {} | {} |{cells}", row.name, worst.input.kind, worst.peer);
    }

    if args.only.is_none() && args.input.is_none() {
        keystroke::print(budget);
        println!();
        let mut sizes = Command::new(env!("CARGO"));
        sizes.args(["speed-of", "sizes"]).current_dir(env!("CARGO_MANIFEST_DIR"));
        let status = sizes.status().context("cannot start `cargo speed-of sizes`")?;
        ensure!(status.success(), "`cargo speed-of sizes` failed: {status}");
    }
    if let Some(path) = &args.chart {
        std::fs::write(path, chart::svg(&table))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

/// The rows to run, each with its inputs.
fn choose(args: &Args) -> Result<Vec<(&'static Row, Vec<Input>)>> {
    let only = args.only.as_deref().unwrap_or("");
    let named = rows::all().filter(|row| row.name.contains(only)).collect::<Vec<_>>();
    ensure!(!named.is_empty(), "no row's name contains {only:?}; they are: {}", names(|_| true));
    match &args.input {
        Some(path) => fitting(named, path),
        None => Ok(named.into_iter().map(|row| (row, (row.inputs)())).collect()),
    }
}

/// Those of `rows` that fit the recording at `path`.
fn fitting(mut rows: Vec<&'static Row>, path: &Path) -> Result<Vec<(&'static Row, Vec<Input>)>> {
    let name = path.display().to_string();
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {name}"))?;
    ensure!(!bytes.is_empty(), "{name} is empty");
    let stream = Stream::of(&bytes);
    let fit = names(|row| row.fits.contains(&stream));
    ensure!(!fit.is_empty(), "no row fits {name}, which holds {stream}");
    rows.retain(|row| row.fits.contains(&stream));
    ensure!(!rows.is_empty(), "{name} holds {stream}, so only these rows fit it: {fit}");
    eprintln!("{name} holds {stream}.");
    Ok(rows.into_iter().map(|row| (row, vec![Input::new(&name, bytes.clone())])).collect())
}

fn names(wanted: impl Fn(&Row) -> bool) -> String {
    rows::all().filter(|row| wanted(row)).map(|row| row.name).collect::<Vec<_>>().join("; ")
}

fn cells(values: impl Iterator<Item = impl std::fmt::Display>) -> String {
    values.map(|value| format!(" {value} |")).collect()
}
