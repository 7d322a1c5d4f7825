//! The row and sizes for the screen.

use std::any::Any;
use std::hint::black_box;

use ttysieve_recordings::Recording;
use ttysieve_screen::Emulator;

use super::{Job, Row, Size, Target};
use crate::inputs::{Input, recorded};
use crate::peers::{EMULATORS, HISTORY};
use crate::stream::Stream;

pub(super) const HEADLINE: Row = Row {
    name: "screen",
    inputs: recorded,
    fits: Stream::PRINTED,
    ours: screen_job,
    targets: &[Target { mean: Some(3.0), worst: 1.5, peers: EMULATORS }],
};

pub(super) const SIZES: &[Size] = &[
    Size {
        name: "a screen of 80×24 with 1,000 rows of a log",
        count: 1,
        make: |count| full_screens(count, 80, 24, 1000),
        target: 256 << 10,
    },
    Size {
        name: "a screen of 200×50 with 10,000 rows of a log",
        count: 1,
        make: |count| full_screens(count, 200, 50, 10_000),
        target: 2 << 20,
    },
];

fn emulator(cols: u16, rows: u16, history: usize) -> Emulator {
    let size = ttysieve_screen::Size::new(cols, rows).expect("a size within the limits");
    Emulator::new(size).with_history(history)
}

fn screen_job(input: &Input) -> Job<'_> {
    let mut emulator = emulator(input.cols, input.rows, HISTORY);
    Box::new(move || {
        input.reads().for_each(|read| emulator.feed(read));
        black_box(&mut emulator).cursor().x.into()
    })
}

/// Each has been sent a coloured log, often enough to fill its history.
fn full_screens(count: usize, cols: u16, rows: u16, history: usize) -> Box<dyn Any> {
    let log = Recording::named("shell-log");
    let full = |_| {
        let mut emulator = emulator(cols, rows, history);
        (0..4).flat_map(|_| log.reads()).for_each(|read| emulator.feed(read));
        emulator
    };
    Box::new((0..count).map(full).collect::<Vec<_>>())
}
