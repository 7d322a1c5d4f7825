//! Runs every filter on made-up hostile streams, at a usual size and at ten times
//! it. Fails if time is not linear, or if memory passes the stated bound.

use std::process::ExitCode;
use std::time::Duration;

use ttysieve_benches::measure::race;
use ttysieve_benches::rows::{Setup, TARGET_CHUNK, filter_job};
use ttysieve_peek::Peek;
use ttysieve_reply_filter::{QueryScanner, ReplyFilter};
use ttysieve_softwrap::{Joiner, RowFilter, Unwrapper};

/// Ten times this is past every default cap.
const USUAL_LEN: usize = 2_000_000;
/// Time per byte may grow this much, for cache misses. Quadratic time gives 10.
const MOST_GROWTH: f64 = 4.0;
const MIB: u64 = 1 << 20;

/// Each filter, with the most heap that it may use at its default settings.
const FILTERS: [(&str, Setup, u64); 5] = [
    ("peek", |input, chunk| filter_job(Peek::new(), input, chunk), 128 * MIB),
    ("reply-filter", |input, chunk| filter_job(ReplyFilter::new(), input, chunk), 0),
    ("queries", |input, chunk| filter_job(QueryScanner::new(), input, chunk), 0),
    ("softwrap bytes", |input, chunk| filter_job(Unwrapper::new(80), input, chunk), 32 * MIB),
    ("softwrap rows", |input, chunk| filter_job(guessing_rows(), input, chunk), 32 * MIB),
];

fn guessing_rows() -> RowFilter {
    RowFilter::new(Joiner::new(80).with_guessing(true))
}

const TEXT_EVENT: &str = r#"{"type":"item.completed","item":{"type":"agent_message","text":""#;

/// A name, a chunk size, and what makes a stream of about a given length.
type Shape = (&'static str, usize, fn(usize) -> String);

const SHAPES: [Shape; 19] = [
    ("one endless line", TARGET_CHUNK, |len| fill("", "x", len)),
    ("one endless line of wide text", TARGET_CHUNK, |len| fill("", "港a", len)),
    ("endless full rows", TARGET_CHUNK, |len| fill("", &("x".repeat(80) + "\n"), len)),
    ("deep nesting", TARGET_CHUNK, |len| fill("", r#"{"a":["#, len)),
    ("only `{`", TARGET_CHUNK, |len| fill("", "{", len)),
    ("only `{` lines", TARGET_CHUNK, |len| fill("", "{\n", len)),
    ("only ESC", TARGET_CHUNK, |len| fill("", "\x1b", len)),
    ("endless parameters", TARGET_CHUNK, |len| fill("\x1b[?", "1;", len)),
    ("an endless JSON array", TARGET_CHUNK, |len| fill(r#"{"type":["#, "1,", len)),
    ("an unterminated OSC string", TARGET_CHUNK, |len| fill("\x1b]52;c;", "QUFB", len)),
    ("an unterminated JSON string", TARGET_CHUNK, |len| fill(TEXT_EVENT, r"ab\n", len)),
    ("one event of control codes", TARGET_CHUNK, |len| {
        fill(TEXT_EVENT, "\x7f", len * 3 / 4) + "\"}}\n"
    }),
    ("a long line redrawn by CR", TARGET_CHUNK, |len| {
        fill(&fill("", "港x", len / 40), "\rab\x1b[K", len)
    }),
    ("edits inside a long line", TARGET_CHUNK, |len| {
        fill(&fill("", "x", len / 40), "\x1b[999A\x1b[9@é\x1b[P\x1b[9B", len)
    }),
    ("huge cursor moves", TARGET_CHUNK, |len| {
        fill("", "\x1b[999999999Cx\x1b[999999999B\x1b[999999999;999999999H\x1b[999999999A", len)
    }),
    ("endless combining marks", TARGET_CHUNK, |len| fill("e", "\u{301}", len)),
    ("endless distinct tool ids", TARGET_CHUNK, distinct_tool_calls),
    ("one byte a chunk, in an event", 1, |len| fill(TEXT_EVENT, "x", len)),
    ("one byte a chunk, in queries", 1, |len| fill("", &fill("\x1b]4", ";1;?", 4000), len)),
];

fn fill(start: &str, unit: &str, len: usize) -> String {
    start.to_owned() + &unit.repeat((len - start.len()) / unit.len())
}

fn distinct_tool_calls(len: usize) -> String {
    let call = |id| {
        format!(
            "{{\"type\":\"assistant\",\"message\":{{\"content\":[{{\"type\":\"tool_use\",\
             \"id\":\"t{id:09}\",\"name\":\"Bash\",\"input\":{{}}}}]}},\"session_id\":\"s\"}}\n"
        )
    };
    (0..len / call(0).len()).map(call).collect()
}

fn main() -> ExitCode {
    let mut sound = true;
    println!(
        "Each cell: MB/s at ten times the usual size, time per byte against the usual size, peak heap in MiB\n"
    );
    println!("| Shape |{}", FILTERS.map(|(name, ..)| format!(" {name} |")).concat());
    println!("|---|{}", "--:|".repeat(FILTERS.len()));
    for (shape, chunk, make) in SHAPES {
        let inputs = [make(USUAL_LEN), make(10 * USUAL_LEN)].map(String::into_bytes);
        let cells = FILTERS.map(|(_, setup, most_heap)| {
            let mut jobs = inputs.each_ref().map(|input| setup(input, chunk));
            let heap = allocation_counter::measure(|| _ = jobs[1]()).bytes_max;
            let times = race(&mut jobs, Duration::from_millis(100));
            let [usual, large] = [0, 1].map(|at| inputs[at].len() as f64 / times[at].as_secs_f64());
            let growth = usual / large;
            let fault = if growth > MOST_GROWTH || heap > most_heap { " FAULT" } else { "" };
            sound &= fault.is_empty();
            format!(
                " {:.0}, {growth:.1}×, {:.0}{fault} |",
                large / 1e6,
                (heap as f64 / MIB as f64).ceil()
            )
        });
        println!("| {shape} |{}", cells.concat());
    }
    if sound { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
