//! The rows for peek.

use std::hint::black_box;

use serde::de::IgnoredAny;
use ttysieve_peek::{Dialect, Peek};

use super::{Benchmark, Job, Target, filter_job};
use crate::inputs::{Input, json_lines, output, read, recorded, shuffled, unhex};
use crate::peers::memchr_pass;
use crate::stream::Stream;

const CHECKERS: &[Target] = &[Target {
    mean: None,
    worst: 1.1,
    peers: &[
        ("serde_json, skipping", serde_json_skip),
        ("sonic-rs, skipping", sonic_skip),
        ("sonic-rs, LazyValue", sonic_lazy),
        ("sonic-rs, Value", sonic_value),
        ("jiter, skipping", jiter_skip),
    ],
}];

const PARSERS: &[Target] = &[
    #[cfg(simdjson)]
    Target { mean: None, worst: 0.8, peers: &[("simdjson", crate::peers::simdjson_parse)] },
    Target { mean: None, worst: 6.0, peers: &[("serde_json::Value", serde_json_value)] },
];

pub(super) const HEADLINE: Benchmark = Benchmark {
    name: "peek, passing",
    inputs: recorded,
    fits: Stream::PRINTED,
    ours: render,
    targets: &[Target { mean: Some(0.7), worst: 0.6, peers: &[("memchr", memchr_pass)] }],
};

pub(super) const ROWS: &[Benchmark] = &[
    Benchmark {
        name: "peek, passing other output",
        inputs: passing,
        fits: Stream::PRINTED,
        ours: render,
        targets: &[Target { mean: None, worst: 0.4, peers: &[("memchr", memchr_pass)] }],
    },
    Benchmark {
        name: "peek, passing JSON",
        inputs: || vec![Input::new("made-up log", json_log())],
        fits: &[Stream::Json],
        ours: render,
        targets: CHECKERS,
    },
    Benchmark {
        name: "peek, frame and check",
        inputs: events,
        fits: &[Stream::Events, Stream::Json],
        ours: check,
        targets: CHECKERS,
    },
    Benchmark {
        name: "peek, decode and render",
        inputs: events,
        fits: &[Stream::Events],
        ours: render,
        targets: PARSERS,
    },
];

fn lines(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    bytes.split_inclusive(|&byte| byte == b'\n').map(<[u8]>::to_vec)
}

/// The names of the recordings that `wanted` picks.
fn recordings(wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let index = json_lines("index.jsonl");
    let names = index.iter().filter_map(|row| row["file"].as_str());
    names.filter(|name| wanted(name)).map(str::to_owned).collect()
}

fn passing() -> Vec<Input> {
    // An indented document is full of braces and line ends, but no line is an object.
    let events = json_lines("index.jsonl");
    let indented = serde_json::to_vec_pretty(&events).expect("JSON values");
    let braces =
        ["{", "}", "{}", "\n", " {\n", "\n}", "\n {"].map(|part| format!(" {part}").into_bytes());
    let source =
        ["int f(void)\r\n", "{\r\n", "  return 0;\r\n", "}\r\n", "{'key': 1}\r\n"].map(Vec::from);
    let mut inputs = output();
    inputs.extend([
        Input::new("agents and shells", agents_and_shells()),
        Input::new("indented JSON", shuffled(vec![indented])),
        Input::new("made-up braces", shuffled(braces.to_vec())),
        Input::new("made-up source code", shuffled(source.to_vec())),
    ]);
    inputs
}

/// Lines such as a server logs, each of which must be checked and is no event.
fn json_log() -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(1);
    let line = |n: u64| {
        let mut record = serde_json::json!({
            "level": rng.choice(["debug", "info", "warn"]),
            "time": 1_700_000_000_000 + n * 37,
            "msg": "request completed ".repeat(rng.usize(1..5)),
            "req": { "method": "GET", "url": format!("/items/{}", rng.u32(..) >> rng.u32(..32)) },
        });
        if rng.bool() {
            record["type"] = "access".into();
            record["seconds"] = (f64::from(rng.u16(..)) / 1e3).into();
        }
        format!("{record}\n").into_bytes()
    };
    shuffled((0..1000).map(line).collect())
}

/// The reads of the agents' TUIs, the lines that they logged between events,
/// and the output of shells, pagers and multiplexers.
fn agents_and_shells() -> Vec<u8> {
    let mut parts = Vec::new();
    for name in recordings(|name| name.starts_with("pty/")) {
        let rows = json_lines(&name);
        let reads = rows.iter().filter(|row| row["hex"].is_string()).map(unhex);
        if name.contains("/tui-") {
            parts.extend(reads);
        } else {
            let stream = reads.collect::<Vec<_>>().concat();
            parts.extend(lines(&stream).filter(|line| !line.starts_with(b"{")));
        }
    }
    for row in json_lines("screens/streams/index.jsonl") {
        let name = row["file"].as_str().expect("a stream has a file");
        parts.extend(lines(&read(&format!("screens/streams/{name}"))));
    }
    shuffled(parts)
}

/// The baselines of these dialects.
fn baselines(dialects: &[Dialect], with_large: bool) -> Vec<Vec<u8>> {
    let names = recordings(|name| {
        dialects.iter().any(|dialect| name.split('/').next() == Some(dialect.name()))
            && name.ends_with(".jsonl")
            && (with_large || !name.ends_with("/large.jsonl"))
    });
    names.iter().map(|name| read(name)).collect()
}

fn events() -> Vec<Input> {
    // Their lines bear their own marks, and so are events in any order.
    let four = [Dialect::Claude, Dialect::Codex, Dialect::Gemini, Dialect::Opencode];
    let mixed =
        |large| shuffled(baselines(&four, large).iter().flat_map(|run| lines(run)).collect());
    vec![
        Input::new("events", mixed(false)),
        Input::new("with large events", mixed(true)),
        Input::new("whole runs of every dialect", shuffled(baselines(Dialect::ALL, false))),
    ]
}

fn check(input: &Input) -> Job<'_> {
    filter_job(Peek::new().with_decoding(false), input)
}

fn render(input: &Input) -> Job<'_> {
    filter_job(Peek::new(), input)
}

/// A peer's job. No peer can resume, so each is spared the chunks, and the
/// copying that joining them would take: it gets whole lines, found by `memchr`.
fn each_line<'a>(input: &'a Input, parse: impl Fn(&[u8]) -> bool + 'a) -> Job<'a> {
    let input = &input.bytes[..];
    Box::new(move || {
        let mut start = 0;
        let lines = memchr::memchr_iter(b'\n', input)
            .map(|end| &input[std::mem::replace(&mut start, end + 1)..end]);
        lines.filter(|line| parse(line)).count()
    })
}

fn serde_json_skip(input: &Input) -> Job<'_> {
    each_line(input, |line| serde_json::from_slice::<IgnoredAny>(line).is_ok())
}

fn serde_json_value(input: &Input) -> Job<'_> {
    each_line(input, |line| black_box(serde_json::from_slice::<serde_json::Value>(line)).is_ok())
}

fn sonic_skip(input: &Input) -> Job<'_> {
    each_line(input, |line| sonic_rs::from_slice::<IgnoredAny>(line).is_ok())
}

fn sonic_lazy(input: &Input) -> Job<'_> {
    each_line(input, |line| black_box(sonic_rs::from_slice::<sonic_rs::LazyValue>(line)).is_ok())
}

fn sonic_value(input: &Input) -> Job<'_> {
    each_line(input, |line| black_box(sonic_rs::from_slice::<sonic_rs::Value>(line)).is_ok())
}

fn jiter_skip(input: &Input) -> Job<'_> {
    each_line(input, |line| {
        let mut jiter = jiter::Jiter::new(line);
        jiter.next_skip().and_then(|()| jiter.finish()).is_ok()
    })
}
