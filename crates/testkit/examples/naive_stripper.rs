//! Finds the split bug in a stripper that runs a regex over each read.

use regex::bytes::Regex;
use ttysieve_testkit::{Legible, try_splits};

fn main() {
    let reply = Regex::new(r"\x1b\[\??[0-9;]*[Rc]").unwrap();
    let strip = |chunks: &[&[u8]]| {
        Legible(
            chunks.iter().map(|chunk| reply.replace_all(chunk, b"")).collect::<Vec<_>>().concat(),
        )
    };
    let fault = try_splits("ls\x1b[?62;4c\r", strip).expect_err("a cut reply slips past the regex");
    println!("{fault}");
}
