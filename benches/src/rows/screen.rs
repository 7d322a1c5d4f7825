//! The row and sizes for the screen.

use std::any::Any;
use std::hint::black_box;

use super::{Benchmark, HeapSize, Job, Target};
use crate::inputs::{Input, emulator, full_screen, recorded};
use crate::peers::{EMULATORS, HISTORY};
use crate::stream::Stream;

pub(super) const HEADLINE: Benchmark = Benchmark {
    name: "screen",
    inputs: recorded,
    fits: Stream::PRINTED,
    ours: screen_job,
    targets: &[Target { mean: Some(3.0), worst: 1.5, peers: EMULATORS }],
};

pub(super) const SIZES: &[HeapSize] = &[
    HeapSize {
        name: "a screen of 80×24 with 1,000 rows of a log",
        count: 1,
        make: |count| full_screens(count, 80, 24, 1000),
        target: Some(256 << 10),
    },
    HeapSize {
        name: "a screen of 200×50 with 10,000 rows of a log",
        count: 1,
        make: |count| full_screens(count, 200, 50, 10_000),
        target: Some(2 << 20),
    },
];

fn screen_job(input: &Input) -> Job<'_> {
    let mut emulator = emulator(input.cols, input.rows, HISTORY);
    Box::new(move || {
        input.reads().for_each(|read| emulator.feed(read));
        black_box(&mut emulator).cursor().x.into()
    })
}

fn full_screens(count: usize, cols: u16, rows: u16, history: usize) -> Box<dyn Any> {
    Box::new((0..count).map(|_| full_screen(cols, rows, history)).collect::<Vec<_>>())
}
