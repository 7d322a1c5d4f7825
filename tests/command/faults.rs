//! Small made-up inputs that are easy to get wrong, each through the command.

use crate::support::{fixture, on_file};
use serde::Deserialize;
use serde_json::{Map, Value};

/// The command runs with `args`, and then a file that holds the input and is named with `suffix`.
#[derive(Deserialize)]
struct Fault {
    about: String,
    args: Vec<String>,
    input: Option<String>,
    input_hex: Option<String>,
    #[serde(default)]
    suffix: String,
    want: Want,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Want {
    status: i32,
    stdout: Option<String>,
    contains: Vec<String>,
    lacks: Vec<String>,
    /// Keys of the last line.
    summary: Map<String, Value>,
}

#[test]
fn each_gives_what_is_wanted() {
    let rows = std::fs::read_to_string(fixture("made-up-faults.jsonl")).unwrap();
    assert!(rows.lines().count() >= 26);
    let mut failures = Vec::new();
    for row in rows.lines() {
        let Fault { about, args, input, input_hex, suffix, want } =
            serde_json::from_str(row).unwrap();
        let input = input.map_or_else(|| hex::decode(input_hex.unwrap()).unwrap(), Vec::from);
        let args: Vec<_> = args.iter().map(String::as_str).collect();
        let output = on_file(&args, &format!("input{suffix}"), input);
        let printed = String::from_utf8_lossy(&output.stdout);
        let last = printed.lines().last().and_then(|line| serde_json::from_str(line).ok());
        let last: Value = last.unwrap_or_default();
        let is_right = output.status.code() == Some(want.status)
            && !printed.is_empty()
            && want.summary.iter().all(|(key, value)| last.get(key) == Some(value))
            && want.stdout.as_ref().is_none_or(|stdout| *stdout == printed)
            && want.contains.iter().all(|text| printed.contains(text))
            && !want.lacks.iter().any(|text| printed.contains(text));
        if !is_right {
            failures.push(format!("{about}\n  want {want:?}\n  got {output:?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
