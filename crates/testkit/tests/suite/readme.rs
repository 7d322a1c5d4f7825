//! What the README shows is true.

use regex::bytes::Regex;
use ttysieve_testkit::Laws;

const README: &str = include_str!("../../README.md");

/// `cargo test` builds the example.
#[test]
fn the_fuzz_target_is_the_one_that_is_built() {
    assert!(README.contains(include_str!("../../examples/fuzz_target.rs")));
}

#[test]
fn the_report_is_the_one_that_is_printed() {
    let reply = Regex::new(r"\x1b\[\??[0-9;]*[Rc]").unwrap();
    let strip = || |chunk: &[u8]| reply.replace_all(chunk, b"").into_owned();
    let report = Laws::new().try_check("ls\x1b[?62;4c\r", strip).unwrap_err().to_string();
    assert!(README.contains(&report), "{report}");
}
