//! Prints the speed table.

mod table {
    pub(crate) mod calls;
    pub(crate) mod chart;
    pub(crate) mod score;
}

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use ttysieve_benches::inputs::{CHUNK, Input};
use ttysieve_benches::rows::{self, Benchmark, HEADLINE};
use ttysieve_benches::stream::Stream;

use table::score::{Score, Scores};
use table::{calls, chart};

const COLUMNS: &str = "| Peer | MB/s | Mean | Worst | Target |";
const RULE: &str = "|---|---|--:|--:|---|---|";

/// Times each job beside its peers, by the thread's CPU time
#[derive(Debug, Parser)]
#[command(name = "cargo speed", after_help = "Example:\n  cargo speed screen --each")]
struct Args {
    /// Run the job of this name, or else all whose name contains it [default: the headline jobs]
    job: Option<String>,

    /// Run every job, and measure single calls and memory too
    #[arg(long, conflicts_with_all = ["job", "input"])]
    all: bool,

    /// Use only the inputs whose name contains this
    #[arg(long, value_name = "NAME", default_value = "", hide_default_value = true)]
    on: String,

    /// Time this recording, on the jobs that fit what it holds
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,

    /// Show each input under its job
    #[arg(long)]
    each: bool,

    /// The size of a read, wherever the recorded reads are not used
    #[arg(long, value_name = "BYTES", default_value_t = NonZeroUsize::new(CHUNK).unwrap())]
    chunk: NonZeroUsize,

    /// CPU time to spend on each job with each input
    #[arg(long, value_name = "MS", default_value_t = 250)]
    millis: u64,

    /// Time nothing, and run only our side this many times, for a profiler
    #[arg(long, value_name = "N")]
    passes: Option<usize>,

    /// Also draw the first table as an SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let (budget, chunk) = (Duration::from_millis(args.millis), args.chunk.get());
    let chosen = choose(&args)?;
    if let Some(passes) = args.passes {
        for (row, inputs) in &chosen {
            for mut job in inputs.iter().map(row.ours) {
                (0..passes).for_each(|_| _ = std::hint::black_box(job()));
            }
        }
        return Ok(());
    }
    if !cfg!(simdjson) && chosen.iter().any(|(row, _)| row.fits.contains(&Stream::Events)) {
        eprintln!("To add simdjson as a peer, set SIMDJSON_PREFIX to where it is installed.");
    }
    let in_chunks = |row, inputs: Vec<Input>| {
        let inputs: Vec<_> = inputs.into_iter().map(|input| input.in_chunks(chunk)).collect();
        Scores::of(row, &inputs, budget)
    };
    let (headline, others): (Vec<_>, Vec<_>) = chosen.into_iter().partition(|(row, _)| {
        args.input.is_none() && HEADLINE.iter().any(|headline| headline.name == row.name)
    });

    let mut charted = Vec::new();
    if !headline.is_empty() {
        println!("| Job, in recorded reads {COLUMNS} In reads of {chunk} bytes |\n{RULE}--:|");
    }
    for (row, inputs) in headline {
        let recorded = Scores::of(row, &inputs, budget);
        for (recorded, chunked) in recorded.into_iter().zip(in_chunks(row, inputs)) {
            println!(
                "{} {:.2}×, {:.2}× |",
                recorded.cells(),
                chunked.mean(),
                chunked.worst().ratio
            );
            for (score, chunked) in recorded.each.iter().zip(&chunked.each).filter(|_| args.each) {
                println!("{} {:.2}× |", cells_of_one(score), chunked.ratio);
            }
            charted.push(recorded);
        }
    }
    let is_first_table = charted.is_empty();
    if !others.is_empty() {
        let gap = if is_first_table { "" } else { "\n" };
        println!("{gap}| Job, in reads of {chunk} bytes {COLUMNS}\n{RULE}");
    }
    for scores in others.into_iter().flat_map(|(row, inputs)| in_chunks(row, inputs)) {
        println!("{}", scores.cells());
        for score in scores.each.iter().filter(|_| args.each) {
            println!("{}", cells_of_one(score));
        }
        charted.extend(is_first_table.then_some(scores));
    }

    if args.all {
        calls::print(budget);
        println!();
        let mut sizes = Command::new(env!("CARGO"));
        sizes.args(["speed-of", "sizes"]).current_dir(env!("CARGO_MANIFEST_DIR"));
        let status = sizes.status().context("cannot start `cargo speed-of sizes`")?;
        ensure!(status.success(), "`cargo speed-of sizes` failed: {status}");
    }
    if let Some(path) = &args.chart {
        std::fs::write(path, chart::svg(&charted))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

fn cells_of_one(Score { input, peer, ours, ratio }: &Score) -> String {
    format!("| · {input} | {peer} | {ours:.0} | {ratio:.2}× | | |")
}

/// The rows to run, each with its inputs.
fn choose(args: &Args) -> Result<Vec<(&'static Benchmark, Vec<Input>)>> {
    let named: Vec<&Benchmark> = match args.job.as_deref() {
        None if args.all || args.input.is_some() => rows::all().collect(),
        None => HEADLINE.iter().collect(),
        Some(job) => match rows::all().find(|row| row.name == job) {
            Some(row) => vec![row],
            None => rows::all().filter(|row| row.name.contains(job)).collect(),
        },
    };
    ensure!(!named.is_empty(), "no job has that name; they are: {}", names(|_| true));
    if let Some(path) = &args.input {
        return fitting(named, path);
    }
    let with_inputs = |row: &'static Benchmark| {
        let mut inputs = (row.inputs)();
        inputs.retain(|input| input.kind.contains(&args.on));
        (!inputs.is_empty()).then_some((row, inputs))
    };
    let chosen: Vec<_> = named.into_iter().filter_map(with_inputs).collect();
    ensure!(!chosen.is_empty(), "no input's name contains {:?}; --each lists them", args.on);
    Ok(chosen)
}

/// Those of `rows` that fit the recording at `path`.
fn fitting(
    mut rows: Vec<&'static Benchmark>,
    path: &Path,
) -> Result<Vec<(&'static Benchmark, Vec<Input>)>> {
    let name = path.display().to_string();
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {name}"))?;
    ensure!(!bytes.is_empty(), "{name} is empty");
    let stream = Stream::of(&bytes);
    let fit = names(|row| row.fits.contains(&stream));
    ensure!(!fit.is_empty(), "no row fits {name}, which holds {stream}");
    // These differ from a headline job only in their inputs.
    rows.retain(|row| row.fits.contains(&stream) && !row.name.ends_with("other output"));
    ensure!(!rows.is_empty(), "{name} holds {stream}, so only these rows fit it: {fit}");
    eprintln!("{name} holds {stream}.");
    Ok(rows.into_iter().map(|row| (row, vec![Input::new(&name, bytes.clone())])).collect())
}

fn names(wanted: impl Fn(&Benchmark) -> bool) -> String {
    rows::all().filter(|row| wanted(row)).map(|row| row.name).collect::<Vec<_>>().join("; ")
}
