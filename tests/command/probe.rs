//! `ttysieve probe`, around made-up commands. The rules for each shape are tested
//! on a fake clock, in peek.

use crate::support::{fixture, stdout, ttysieve};
use serde_json::Value;

fn probe(script: &str) -> Value {
    let recording = fixture("claude/2.1.358/long-tool.jsonl");
    let args = ["probe", "--json", "--", "sh", "-c", script, recording.to_str().unwrap()];
    serde_json::from_str(&stdout(&ttysieve(&args, ""))).unwrap()
}

#[test]
fn reports_a_command_that_prints_last() {
    let report = probe("echo noise >&2; sleep 2.5; exec printf done");
    assert_eq!(report["shape"], "buffered", "{report}");
    assert!(report["first_byte_ms"].as_u64().unwrap() >= 2500);
    assert_eq!(report["suggestion"], "hard cap only");
    assert_eq!((&report["bytes"], &report["suggested_idle_ms"]), (&4.into(), &Value::Null));
    assert_eq!(report["plot"], format!("{:>20}", "█"));
}

#[test]
fn heartbeats_do_not_shorten_the_longest_quiet() {
    let report = probe(
        r#"head -n 2 "$0"; for i in 1 2 3; do sleep 0.8; grep -m 1 '"heartbeat":true' "$0"; done"#,
    );
    assert_eq!((&report["shape"], &report["dialect"]), (&"item-boundary".into(), &"claude".into()));
    let quiet = report["longest_quiet_ms"].as_u64().unwrap();
    assert!(quiet > report["longest_silence_ms"].as_u64().unwrap(), "{report}");
    let idle = report["suggested_idle_ms"].as_u64().unwrap();
    assert!(idle >= 3 * quiet);
    assert_eq!(report["suggestion"], format!("--idle {}s", idle / 1000));
}

#[test]
fn the_json_keys_are_the_documented_ones() {
    let help = stdout(&ttysieve(&["probe", "--help"], b""));
    let report = probe("true");
    assert_eq!((&report["first_byte_ms"], &report["exit_code"]), (&Value::Null, &0.into()));
    assert_eq!(report.as_object().unwrap().len(), 12);
    for key in report.as_object().unwrap().keys() {
        assert!(help.split([' ', ',', '\n']).any(|word| word == key), "{key}");
    }
}

#[test]
fn shows_a_report_in_place_of_the_output() {
    let output = ttysieve(&["probe", "--", "sh", "-c", "cat; echo noise >&2"], "its own words");
    let report = stdout(&output);
    assert!(report.starts_with("shape ") && report.contains("█| 13 bytes\n"), "{report}");
    assert!(!report.contains("own words"));
    assert_eq!(output.stderr, b"noise\n");
}

#[test]
fn a_failed_command_is_measured_and_fails_the_probe() {
    let output = ttysieve(&["probe", "--json", "--", "sh", "-c", "exit 3"], "");
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["exit_code"], 3);
    assert!(String::from_utf8_lossy(&output.stderr).contains("exit status: 3"));
    assert_eq!(ttysieve(&["probe", "--", "no-such-command"], "").status.code(), Some(2));
}

#[test]
fn names_each_dialect() {
    for dialect in ttysieve_peek::Dialect::ALL {
        let folder = match dialect.versions().last() {
            Some(version) => format!("{dialect}/{version}"),
            None => format!("made-up/{dialect}"),
        };
        let recording = fixture(&format!("{folder}/tools.jsonl"));
        let output = ttysieve(&["probe", "--json", "--", "cat", recording.to_str().unwrap()], "");
        assert_eq!(
            serde_json::from_str::<Value>(&stdout(&output)).unwrap()["dialect"],
            dialect.name()
        );
    }
}
