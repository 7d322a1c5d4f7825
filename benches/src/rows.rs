//! The rows of the speed table: a job of ours, its input, its peers and targets.

mod c_interface;
mod peek;
mod relay;
mod reply_filter;
mod screen;
mod softwrap;

use std::any::Any;
use std::hint::black_box;
use std::time::Duration;

use ttysieve_core::Filter;

use crate::inputs::Input;
use crate::stream::Stream;

/// One pass over the input. It returns a count of what it produced.
pub type Job<'a> = Box<dyn FnMut() -> usize + 'a>;

/// Prepares a job, untimed, from the input.
pub type Setup = for<'a> fn(&'a Input) -> Job<'a>;

/// One path through a filter.
#[derive(Debug)]
pub struct Benchmark {
    /// Names the row on the command line and in the table.
    pub name: &'static str,
    /// Makes each kind of input.
    pub inputs: fn() -> Vec<Input>,
    /// What a user's own recording must be, for this row to say anything about it.
    pub fits: &'static [Stream],
    /// Our job.
    pub ours: Setup,
    /// What it has to beat.
    pub targets: &'static [Target],
}

/// Ratios to reach against the fastest of some peers.
#[derive(Debug)]
pub struct Target {
    /// Our throughput over the peer's, in the geometric mean of the inputs.
    pub mean: Option<f64>,
    /// The same on the worst input.
    pub worst: f64,
    /// Each peer's name and job.
    pub peers: &'static [(&'static str, Setup)],
}

/// The heap that each one of many things takes.
#[derive(Debug)]
pub struct HeapSize {
    /// Names one of the things.
    pub name: &'static str,
    /// How many to make.
    pub count: usize,
    /// Makes what holds that many. What it takes with none is subtracted.
    pub make: fn(usize) -> Box<dyn Any>,
    /// The bytes that each must stay under.
    pub target: Option<usize>,
}

/// Every size that is measured.
pub fn sizes() -> impl Iterator<Item = &'static HeapSize> {
    screen::SIZES.iter().chain(relay::SIZES)
}

/// The jobs that a relay pays for on every byte of output. They run on real programs, in
/// the reads in which those were recorded.
pub const HEADLINE: &[Benchmark] = &[
    reply_filter::HEADLINE,
    softwrap::HEADLINE,
    screen::HEADLINE,
    relay::HEADLINE,
    peek::HEADLINE,
];

/// The other jobs, each on its own kind of input.
pub fn others() -> impl Iterator<Item = &'static Benchmark> {
    [reply_filter::ROWS, softwrap::ROWS, relay::ROWS, peek::ROWS, c_interface::ROWS]
        .into_iter()
        .flatten()
}

/// Every row.
pub fn all() -> impl Iterator<Item = &'static Benchmark> {
    HEADLINE.iter().chain(others())
}

/// A job that runs `filter` over `input` and hands every piece's kind and output
/// to a consumer that the optimiser cannot see through.
pub fn filter_job<'a>(mut filter: impl Filter + 'a, input: &'a Input) -> Job<'a> {
    Box::new(move || {
        let mut written = 0;
        for mut chunk in input.reads() {
            while let Some(piece) = filter.next(&mut chunk, Duration::ZERO) {
                black_box(piece.kind());
                written += black_box(piece.output()).len();
            }
        }
        while let Some(piece) = filter.finish() {
            written += black_box(piece.output()).len();
        }
        written
    })
}
