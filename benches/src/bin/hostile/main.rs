//! Runs every filter on made-up hostile streams, at a usual size and at ten times
//! it. Fails if time is not linear, or if memory passes the stated bound.

mod shapes;

use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Parser;
use ttysieve_benches::inputs::Input;
use ttysieve_benches::measure::race;
use ttysieve_benches::rows::{Job, Setup, filter_job};
use ttysieve_core::Filter;
use ttysieve_peek::Peek;
use ttysieve_reply_filter::{QueryScanner, ReplyFilter};
use ttysieve_screen::{Emulator, Size};
use ttysieve_softwrap::{Joiner, Matcher, RowFilter, Unwrapper};

use shapes::SHAPES;

/// Ten times this is past every default cap.
const USUAL_LEN: usize = 2_000_000;
/// Time per byte may grow this much, for cache misses. Quadratic time gives 10.
const MOST_GROWTH: f64 = 4.0;
/// In MB/s.
const TARGET: f64 = 50.0;
const MIB: u64 = 1 << 20;

/// Each filter, with the most heap that it may use at its default settings.
const FILTERS: &[(&str, Setup, u64)] = &[
    ("peek", |input| filter_job(Peek::new(), input), 128 * MIB),
    ("reply-filter", |input| filter_job(ReplyFilter::new(), input), 0),
    ("queries", |input| filter_job(QueryScanner::new(), input), 0),
    ("softwrap bytes", |input| filter_job(Unwrapper::new(80), input), 32 * MIB),
    ("softwrap rows", |input| filter_job(guessing_rows(), input), 32 * MIB),
    ("softwrap loose regex", loose_regex, 32 * MIB),
    ("screen 80x24", |input| screen(80, 24, input), 32 * MIB),
    ("screen 1000x1000", |input| screen(1000, 1000, input), 128 * MIB),
];

/// Times each filter on hostile streams
#[derive(Debug, Parser)]
#[command(name = "cargo speed-of hostile --")]
struct Args {
    /// Run only the filters whose name contains this
    #[arg(long, default_value = "")]
    filter: String,

    /// Run only the shapes whose name contains this
    #[arg(long, default_value = "")]
    shape: String,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let filters: Vec<_> = FILTERS.iter().filter(|(name, ..)| name.contains(&args.filter)).collect();
    let shapes: Vec<_> = SHAPES.iter().filter(|(name, ..)| name.contains(&args.shape)).collect();
    ensure!(!filters.is_empty(), "no filter's name contains {:?}", args.filter);
    ensure!(!shapes.is_empty(), "no shape's name contains {:?}", args.shape);
    println!(
        "Each cell: MB/s at ten times the usual size, time per byte against the usual size, peak heap in MiB\n"
    );
    let names: Vec<_> = filters.iter().map(|(name, ..)| *name).collect();
    println!("| Shape | {} |\n|---|{}", names.join(" | "), "--:|".repeat(names.len()));
    let mut faults = 0;
    for &(shape, chunk, make) in shapes {
        let inputs = [USUAL_LEN, 10 * USUAL_LEN]
            .map(|len| Input::new(shape, make(len).into_bytes()).in_chunks(chunk));
        let cell = |&&(_, setup, most_heap): &&(&str, Setup, u64)| {
            let (cell, is_sound) = measure(setup, &inputs, most_heap);
            faults += usize::from(!is_sound);
            cell
        };
        println!("| {shape} | {} |", filters.iter().map(cell).collect::<Vec<_>>().join(" | "));
    }
    ensure!(faults == 0, "time is not linear, or memory passes its bound, in {faults} cells");
    Ok(())
}

/// One cell of the table, and whether it is within the bounds.
fn measure(setup: Setup, inputs: &[Input; 2], most_heap: u64) -> (String, bool) {
    let speed = |input: &Input, time: Duration| input.bytes.len() as f64 / time.as_secs_f64() / 1e6;
    let mut jobs = inputs.each_ref().map(|input| setup(input));
    let heap = allocation_counter::measure(|| _ = jobs[1]()).bytes_max;
    let times = race(&mut jobs, Duration::from_millis(100));
    let [usual, large] = [0, 1].map(|at| speed(&inputs[at], times[at]));
    let growth = usual / large;
    let is_sound = growth <= MOST_GROWTH && heap <= most_heap;
    let remark = match (is_sound, large < TARGET) {
        (false, _) => ", FAULT",
        (true, true) => ", slow",
        (true, false) => "",
    };
    (format!("{large:.0}, {growth:.1}×, {}{remark}", heap.div_ceil(MIB)), is_sound)
}

fn guessing_rows() -> RowFilter {
    RowFilter::new(Joiner::new(80).with_guessing(true))
}

fn screen(cols: u16, rows: u16, input: &Input) -> Job<'_> {
    let mut emulator = Emulator::new(Size::new(cols, rows).expect("a size within the limits"));
    Box::new(move || {
        input.reads().for_each(|chunk| emulator.feed(chunk));
        emulator.feed(b"\x1bc");
        emulator.cursor().x.into()
    })
}

/// Looks in each line, and across lines, for what no shape holds.
fn loose_regex(input: &Input) -> Job<'_> {
    let mut matcher =
        Matcher::regex(r"build \d+ (passed|failed)").expect("a regex").with_loose(true);
    let mut unwrapper = Unwrapper::new(80);
    Box::new(move || {
        let mut found = 0;
        for mut chunk in input.reads() {
            while let Some(piece) = unwrapper.next(&mut chunk, Duration::ZERO) {
                found += usize::from(piece.detail().and_then(|line| matcher.push(line)).is_some());
            }
        }
        while unwrapper.finish().is_some() {}
        matcher.reset();
        found
    })
}
