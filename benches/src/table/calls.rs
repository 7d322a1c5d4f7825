//! The time of single calls: a keystroke in each filter, and a picture of a screen.

use std::time::Duration;

use ttysieve_benches::inputs::{Input, full_screen};
use ttysieve_benches::measure::race;
use ttysieve_benches::rows::{Job, filter_job};
use ttysieve_peek::Peek;
use ttysieve_reply_filter::{QueryScanner, ReplyFilter};
use ttysieve_softwrap::Unwrapper;

const LINES: usize = 100;

pub(crate) fn print(budget: Duration) {
    let letters = "the quick brown fox jumps over the lazy dog\r\n".repeat(LINES);
    let arrows = "\x1b[A\x1b[D\x1b[B\x1b[C".repeat(10 * LINES);
    let letters = &Input::new("letters", letters.into()).in_chunks(1);
    let arrows = &Input::new("arrows", arrows.into()).in_chunks(3);
    let cases: [(&str, &Input, Job<'_>); 5] = [
        ("a letter, reply-filter", letters, filter_job(ReplyFilter::new(), letters)),
        ("an arrow, reply-filter", arrows, filter_job(ReplyFilter::new(), arrows)),
        ("its echo, query scanner", letters, filter_job(QueryScanner::new(), letters)),
        ("its echo, peek", letters, filter_job(Peek::new(), letters)),
        ("its echo, softwrap", letters, filter_job(Unwrapper::new(80), letters)),
    ];
    println!("\n| One call | Time |\n|---|--:|");
    for (name, keys, job) in cases {
        let time = race(&mut [job], budget / 5)[0];
        println!("| {name} | {:.0} ns |", time.as_secs_f64() * 1e9 / keys.reads().count() as f64);
    }

    let (screen, mut picture) = (full_screen(80, 24, 1000), Vec::new());
    let draw = Box::new(|| {
        picture.clear();
        screen.draw(&mut picture);
        picture.len()
    });
    let millis = race(&mut [draw], budget)[0].as_secs_f64() * 1e3;
    println!("| a picture of 80×24 with 1,000 rows of a log | {millis:.2} ms |");
}
