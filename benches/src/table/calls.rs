//! The time that one keystroke spends in each filter.

use std::time::Duration;

use ttysieve_benches::inputs::Input;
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
    println!("\n| One keystroke in one read | ns |\n|---|--:|");
    for (name, keys, job) in cases {
        let time = race(&mut [job], budget / 5)[0];
        println!("| {name} | {:.1} |", time.as_secs_f64() * 1e9 / keys.reads().count() as f64);
    }
}
