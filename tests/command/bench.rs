//! `ttysieve bench`. Only delays that a filter plants itself are compared with a figure.

use crate::support::{fixture, python, stdout, ttysieve};
use serde_json::Value;

const BRIEF: &[&str] = &["bench", "--time", "0", "--timeout", "60s"];

fn report(args: &[&str]) -> Value {
    serde_json::from_str(&stdout(&ttysieve(&[BRIEF, &["--json"], args].concat(), ""))).unwrap()
}

#[test]
fn a_slow_stripper_is_measured_beside_cat_and_our_filter() {
    let Some(python) = python() else { return };
    // At most 16,384 bytes, or one key, in each 2 ms.
    let script = r#"
import os, re, time
while chunk := os.read(0, 16384):
    time.sleep(0.002)
    os.write(1, re.sub(rb"\x1b\[\??[0-9;]*[Rc]", b"", chunk))"#;
    let report = report(&["--size", "1K", "--", python, "-S", "-c", script]);
    let rows = report["rows"].as_array().unwrap();
    assert_eq!(
        rows.iter().map(|row| &row["role"]).collect::<Vec<_>>(),
        ["command", "cat", "ttysieve"]
    );
    assert_eq!(rows[2]["command"], "ttysieve replies");
    assert!(rows.iter().all(|row| row["bytes_per_second"].as_u64() > Some(0)), "{report}");
    assert!(rows[0]["bytes_per_second"].as_u64() <= Some(16384 * 500), "{report}");
    assert!(rows[0]["keystroke_median_us"].as_f64() >= Some(2000.0), "{report}");
}

#[test]
fn a_file_chooses_our_filter_and_a_buffered_key_is_held() {
    let events = fixture("claude/2.1.358/tools.jsonl");
    let args = [BRIEF, &["--input", events.to_str().unwrap(), "--", "wc", "-c"]].concat();
    let table = stdout(&ttysieve(&args, ""));
    let lines: Vec<_> = table.lines().collect();
    assert!(lines[0].ends_with("taken to be events (see --kind)"), "{table}");
    assert!(lines[3].ends_with("held  wc -c") && lines[5].ends_with("ttysieve peek"), "{table}");
}

#[test]
fn a_command_that_fails_gives_no_figures() {
    let output = ttysieve(&[BRIEF, &["--", "sh", "-c", "echo broken >&2; exit 3"]].concat(), "");
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(2), &b""[..]));
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("(exit status: 3), and said:\nbroken")
    );
}
