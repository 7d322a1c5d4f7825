//! The time that one keystroke spends in each filter.

use std::time::Duration;

use ttysieve_benches::measure::race;
use ttysieve_benches::rows::{Job, filter_job};
use ttysieve_peek::Peek;
use ttysieve_reply_filter::{QueryScanner, ReplyFilter};
use ttysieve_softwrap::Unwrapper;

const LINES: usize = 100;

pub(crate) fn print(budget: Duration) {
    let letters = "the quick brown fox jumps over the lazy dog\r\n".repeat(LINES);
    let arrows = "\x1b[A\x1b[D\x1b[B\x1b[C".repeat(10 * LINES);
    let (letters, arrows) = (letters.as_bytes(), arrows.as_bytes());
    let cases: [(&str, usize, Job<'_>); 5] = [
        ("a letter, reply-filter", letters.len(), filter_job(ReplyFilter::new(), letters, 1)),
        ("an arrow, reply-filter", arrows.len() / 3, filter_job(ReplyFilter::new(), arrows, 3)),
        ("its echo, query scanner", letters.len(), filter_job(QueryScanner::new(), letters, 1)),
        ("its echo, peek", letters.len(), filter_job(Peek::new(), letters, 1)),
        ("its echo, softwrap", letters.len(), filter_job(Unwrapper::new(80), letters, 1)),
    ];
    println!("\n| One keystroke in one read | ns |\n|---|--:|");
    for (name, keystrokes, job) in cases {
        let time = race(&mut [job], budget / 5)[0];
        println!("| {name} | {:.1} |", time.as_secs_f64() * 1e9 / keystrokes as f64);
    }
}
