//! The rows of the speed table: a job of ours, its input, its peers and targets.

mod peek;
mod reply_filter;
mod softwrap;

use std::hint::black_box;
use std::time::Duration;

use ttysieve_core::Filter;

/// The chunk size at which targets apply.
pub const TARGET_CHUNK: usize = 4096;

/// One pass over the input. It returns a count of what it produced.
pub type Job<'a> = Box<dyn FnMut() -> usize + 'a>;

/// Prepares a job, untimed, from the input and the chunk size.
pub type Setup = for<'a> fn(&'a [u8], usize) -> Job<'a>;

/// One path through a filter, on one kind of input.
#[derive(Debug)]
pub struct Row {
    /// Names the row on the command line and in the table.
    pub name: &'static str,
    /// Makes the input from the recordings.
    pub input: fn() -> Vec<u8>,
    /// Our job.
    pub ours: Setup,
    /// What it has to beat.
    pub targets: &'static [Target],
}

/// A ratio to reach against the fastest of some peers.
#[derive(Debug)]
pub struct Target {
    /// Our throughput over the peer's.
    pub ratio: f64,
    /// Each peer's name and job.
    pub peers: &'static [(&'static str, Setup)],
}

/// Every row, in the table's order.
pub fn all() -> impl Iterator<Item = &'static Row> {
    [peek::ROWS, reply_filter::ROWS, softwrap::ROWS].into_iter().flatten()
}

/// A job that runs `filter` over `input` and hands every piece's kind and output
/// to a consumer that the optimiser cannot see through.
pub fn filter_job<'a>(mut filter: impl Filter + 'a, input: &'a [u8], chunk: usize) -> Job<'a> {
    Box::new(move || {
        let mut written = 0;
        for mut chunk in input.chunks(chunk) {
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

/// The peer for bytes that only pass: one `memchr` per chunk, for a byte that
/// the input lacks, if there is one.
pub fn memchr_pass(input: &[u8], chunk: usize) -> Job<'_> {
    let absent = (0..=u8::MAX).find(|&byte| memchr::memchr(byte, input).is_none()).unwrap_or(0xff);
    Box::new(move || {
        input.chunks(chunk).map(|chunk| memchr::memchr(absent, chunk).unwrap_or(chunk.len())).sum()
    })
}
