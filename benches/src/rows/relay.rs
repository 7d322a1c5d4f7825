//! The rows and sizes for the relay crate.

use std::any::Any;
use std::hint::black_box;
use std::time::Duration;

use ttysieve_recordings::Recording;
use ttysieve_relay::{Access, Hub, ViewerId};

use super::{Benchmark, HeapSize, Job, Target};
use crate::inputs::{Input, output, recorded};
use crate::peers::EMULATORS;
use crate::stream::Stream;

const NOW: Duration = Duration::ZERO;

pub(super) const HEADLINE: Benchmark = Benchmark {
    name: "hub",
    inputs: recorded,
    fits: Stream::PRINTED,
    ours: |input| hub_job(1, input),
    targets: &[Target { mean: Some(2.5), worst: 1.2, peers: EMULATORS }],
};

/// A viewer adds a few calls for each chunk, and no work for each byte.
pub(super) const ROWS: &[Benchmark] = &[Benchmark {
    name: "hub, 10 viewers",
    inputs: output,
    fits: Stream::PRINTED,
    ours: |input| hub_job(10, input),
    targets: &[Target { mean: None, worst: 1.2, peers: EMULATORS }],
}];

pub(super) const SIZES: &[HeapSize] = &[
    HeapSize {
        name: "an idle hub of 80×24 with 1,000 rows of a log",
        count: 1,
        make: idle_hubs,
        target: None,
    },
    HeapSize {
        name: "an idle viewer",
        count: 1000,
        make: hub_with_idle_viewers,
        target: Some(4096),
    },
];

/// A default hub, with each viewer taking all that it is given.
fn hub_job(viewers: usize, input: &Input) -> Job<'_> {
    let mut hub = Hub::new();
    let ids: Vec<ViewerId> = (0..viewers).map(|_| hub.join(Access::ReadWrite, NOW)).collect();
    for &id in &ids {
        let size = ttysieve_relay::Size::new(input.cols, input.rows);
        hub.resize(id, size, NOW).expect("the viewer has not left");
    }
    Box::new(move || {
        let mut sent = 0;
        for chunk in input.reads() {
            hub.output(chunk, NOW);
            sent += ids.iter().map(|&id| send_all(&mut hub, id)).sum::<usize>();
            hub.sent_to_program(black_box(hub.for_program()).len());
        }
        sent
    })
}

fn send_all(hub: &mut Hub, id: ViewerId) -> usize {
    let mut sent = 0;
    while let Ok(len @ 1..) = black_box(hub.for_viewer(id)).map(<[u8]>::len) {
        hub.sent_to_viewer(id, len, NOW).expect("the viewer has not left");
        sent += len;
    }
    sent
}

/// Each has sent a coloured log to one viewer, and has then met all its deadlines.
fn idle_hubs(count: usize) -> Box<dyn Any> {
    let idle = |_| {
        let (log, mut hub) = (Recording::named("shell-log"), Hub::new());
        let id = hub.join(Access::ReadWrite, NOW);
        hub.resize(id, ttysieve_relay::Size::new(80, 24), NOW).expect("the viewer has not left");
        for read in log.reads() {
            hub.output(read, NOW);
            send_all(&mut hub, id);
        }
        while let Some(deadline) = hub.deadline() {
            hub.expire(deadline);
        }
        hub
    };
    Box::new((0..count).map(idle).collect::<Vec<_>>())
}

/// Each has been sent a full history, and has typed, pasted and answered.
fn hub_with_idle_viewers(count: usize) -> Box<dyn Any> {
    let mut hub = Hub::new();
    hub.output(&crate::inputs::read("output/vim.bin"), NOW);
    let input = format!("ls\r\x1b[200~{}\x1b[201~\x1b[?62c", "pasted ".repeat(1000));
    for _ in 0..count {
        let id = hub.join(Access::ReadWrite, NOW);
        send_all(&mut hub, id);
        hub.input(id, input.as_bytes(), NOW).expect("the program keeps up");
        hub.sent_to_program(hub.for_program().len());
    }
    Box::new(hub)
}
