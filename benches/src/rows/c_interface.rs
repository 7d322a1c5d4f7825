//! The rows for the C interface, each beside the same job in Rust.

#![allow(unsafe_code)]

use std::ffi::CStr;
use std::hint::black_box;
use std::mem::MaybeUninit;
use std::time::Duration;

use ttysieve_c::{TTYSIEVE_OK, ttysieve_next, ttysieve_open};
use ttysieve_core::Filter;
use ttysieve_peek::Peek;
use ttysieve_reply_filter::{QueryScanner, ReplyFilter};
use ttysieve_softwrap::Unwrapper;

use super::{Benchmark, Job, Target, filter_job};
use crate::inputs::{Input, output};
use crate::stream::Stream;

const RATIO: f64 = 0.9;

pub(super) const ROWS: &[Benchmark] = &[
    Benchmark {
        name: "from C, queries",
        inputs: output,
        fits: Stream::PRINTED,
        ours: |input| c_job(c"queries", input),
        // Most chunks pass, and then neither side copies.
        targets: &[Target {
            mean: None,
            worst: RATIO,
            peers: &[("Rust", |input| filter_job(QueryScanner::new(), input))],
        }],
    },
    Benchmark {
        name: "from C, replies",
        inputs: || inputs_of("reply-filter, mixed"),
        fits: &[Stream::Keyboard],
        ours: |input| c_job(c"replies", input),
        targets: &[Target {
            mean: None,
            worst: RATIO,
            peers: &[("Rust", |input| joined_job(ReplyFilter::new(), input))],
        }],
    },
    Benchmark {
        name: "from C, unwrap",
        inputs: output,
        fits: Stream::PRINTED,
        ours: |input| c_job(c"unwrap", input),
        targets: &[Target {
            mean: None,
            worst: RATIO,
            peers: &[("Rust", |input| joined_job(Unwrapper::new(80), input))],
        }],
    },
    Benchmark {
        name: "from C, events",
        inputs: || inputs_of("peek, decode and render"),
        fits: &[Stream::Events],
        ours: |input| c_job(c"peek", input),
        targets: &[Target {
            mean: None,
            worst: RATIO,
            peers: &[("Rust", |input| joined_job(Peek::new().with_summary(true), input))],
        }],
    },
];

fn inputs_of(name: &str) -> Vec<Input> {
    (super::all().find(|row| row.name == name).expect("a row of that name").inputs)()
}

fn c_job<'a>(name: &CStr, input: &'a Input) -> Job<'a> {
    let (mut handle, mut output) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: `name` ends in NUL, and a call that works fills in the handle.
    let handle = unsafe {
        assert_eq!(ttysieve_open(name.as_ptr(), Some(&mut handle)), TTYSIEVE_OK);
        handle.assume_init()
    };
    Box::new(move || {
        // SAFETY: the pointer and length are a slice's, and a call that works fills in the output.
        let lens = input.reads().map(|chunk| unsafe {
            let status =
                ttysieve_next(handle, chunk.as_ptr(), chunk.len(), 0, Some(&mut output), None);
            assert_eq!(status, TTYSIEVE_OK);
            output.assume_init().len
        });
        lens.sum()
    })
}

/// Gives each chunk's output in one buffer, as the C interface does.
fn joined_job<'a>(mut filter: impl Filter + 'a, input: &'a Input) -> Job<'a> {
    let mut output = Vec::<u8>::new();
    Box::new(move || {
        let lens = input.reads().map(|chunk| {
            output.clear();
            filter.filter_into(chunk, Duration::ZERO, &mut output);
            black_box(&output).len()
        });
        lens.sum()
    })
}
