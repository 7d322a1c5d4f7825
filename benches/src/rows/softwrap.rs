//! The rows for softwrap.

use std::hint::black_box;

use alacritty_terminal::Term;
use alacritty_terminal::event::VoidListener;
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::Line;
use alacritty_terminal::term::cell::Flags;
use alacritty_terminal::vte::ansi::Processor;
use ttysieve_softwrap::{Joiner, Unwrapper};

use super::{Benchmark, Job, Target, filter_job};
use crate::inputs::{Input, json_lines, output, read, recorded, shuffled};
use crate::peers::{alacritty_of, vte_parse};
use crate::stream::Stream;

pub(super) const HEADLINE: Benchmark = Benchmark {
    name: "softwrap",
    inputs: recorded,
    fits: Stream::PRINTED,
    ours: |input| filter_job(Unwrapper::new(input.cols), input),
    targets: &[Target { mean: Some(3.0), worst: 1.5, peers: &[("vte", vte_parse)] }],
};

pub(super) const ROWS: &[Benchmark] = &[
    Benchmark {
        name: "softwrap, other output",
        inputs: output,
        targets: &[Target { mean: None, worst: 2.0, peers: &[("vte", vte_parse)] }],
        ..HEADLINE
    },
    Benchmark {
        name: "softwrap, bytes",
        inputs: line_output,
        targets: &[Target { mean: None, worst: 12.0, peers: &[("alacritty_terminal", emulate)] }],
        ..HEADLINE
    },
    Benchmark {
        name: "softwrap, rows",
        inputs: line_output,
        fits: Stream::PRINTED,
        ours: join_padded,
        targets: &[Target { mean: None, worst: 1.5, peers: &[("String per line", concatenate)] }],
    },
];

fn line_output() -> Vec<Input> {
    let recordings = json_lines("programs/index.jsonl")
        .into_iter()
        .map(|entry| read(&format!("programs/{}", entry["file"].as_str().expect("a file name"))));
    let lines = |bytes: Vec<u8>| -> Vec<Vec<u8>> {
        bytes.split_inclusive(|&byte| byte == b'\n').map(<[u8]>::to_vec).collect()
    };
    let mut input = Input::new("line output", shuffled(recordings.flat_map(lines).collect()));
    (input.cols, input.rows) = (80, 24);
    vec![input]
}

/// An emulator that gives up its rows as they scroll off the screen.
struct Emulator {
    term: Term<VoidListener>,
    parser: Processor,
}

impl Emulator {
    fn new(input: &Input) -> Self {
        // Room for all that one chunk can scroll.
        let (term, parser) = alacritty_of(input, 1 << 17);
        Self { term, parser }
    }

    /// Feeds a chunk, and gives `take` each row that left the screen, trimmed,
    /// with its wrap bit.
    fn feed(&mut self, chunk: &[u8], text: &mut String, mut take: impl FnMut(&mut String, bool)) {
        self.parser.advance(&mut self.term, chunk);
        let grid = self.term.grid_mut();
        for line in grid.topmost_line().0..0 {
            let row = &grid[Line(line)];
            let wraps = row[grid.last_column()].flags.contains(Flags::WRAPLINE);
            let cells = &row[..];
            let len = match wraps {
                true => cells.len(),
                false => cells.iter().rposition(|cell| cell.c != ' ').map_or(0, |last| last + 1),
            };
            let spacers = Flags::WIDE_CHAR_SPACER | Flags::LEADING_WIDE_CHAR_SPACER;
            let cells = cells[..len].iter().filter(|cell| !cell.flags.intersects(spacers));
            text.extend(cells.map(|cell| if cell.c == '\t' { ' ' } else { cell.c }));
            take(text, wraps);
        }
        grid.clear_history();
    }
}

/// The emulator's way to the same lines: run the stream, and read its history.
fn emulate(input: &Input) -> Job<'_> {
    let (mut emulator, mut line) = (Emulator::new(input), String::new());
    Box::new(move || {
        let mut written = 0;
        for chunk in input.reads() {
            emulator.feed(chunk, &mut line, |line, wraps| {
                if !wraps {
                    written += black_box(line.as_str()).len() + 1;
                    line.clear();
                }
            });
        }
        written
    })
}

/// What a snapshot holds of `input`: trimmed rows, and which of them wrap.
fn snapshot_of(input: &Input) -> (Vec<String>, Vec<usize>) {
    let (mut emulator, mut rows, mut wrapped) = (Emulator::new(input), Vec::new(), Vec::new());
    for chunk in input.reads() {
        emulator.feed(chunk, &mut String::new(), |text, wraps| {
            wrapped.extend(wraps.then_some(rows.len()));
            rows.push(text.trim_end().to_owned());
            text.clear();
        });
    }
    (rows, wrapped)
}

/// Each row, and whether it continues.
fn with_wraps<'a>(
    rows: &'a [String],
    wrapped: &'a [usize],
) -> impl Iterator<Item = (&'a str, bool)> {
    let mut wrapped = wrapped.iter().peekable();
    rows.iter().enumerate().map(move |(at, row)| (&row[..], wrapped.next_if_eq(&&at).is_some()))
}

fn join_padded(input: &Input) -> Job<'_> {
    let (rows, wrapped) = snapshot_of(input);
    let mut joiner = Joiner::new(input.cols);
    Box::new(move || {
        let mut written = 0;
        for (text, wraps) in with_wraps(&rows, &wrapped) {
            for line in joiner.push(ttysieve_softwrap::Row::trimmed(text, wraps.into())) {
                written += black_box(line.text()).len();
            }
        }
        written + joiner.finish().map_or(0, |line| line.text().len())
    })
}

/// The usual join, which fuses the words at a wrap.
fn concatenate(input: &Input) -> Job<'_> {
    let (rows, wrapped) = snapshot_of(input);
    Box::new(move || {
        let (mut written, mut line) = (0, String::new());
        for (text, wraps) in with_wraps(&rows, &wrapped) {
            line.push_str(text);
            if !wraps {
                written += black_box(std::mem::take(&mut line)).len();
            }
        }
        written + line.len()
    })
}
