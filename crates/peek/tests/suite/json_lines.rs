//! The JSON output.

use std::time::Duration;

use serde_json::{Value, json};
use ttysieve_peek::{Filter, Peek};

use crate::support::{events, file, laws, lines, recording, recordings};

fn records(input: impl AsRef<[u8]>) -> Vec<Value> {
    let transcript = laws().check(input, || Peek::new().with_json(true));
    let output = String::from_utf8(transcript.output()).unwrap();
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_run_has_the_documented_shape() {
    let (id, error) = ("call_mock0002", "ls: cannot access 'nowhere': No such file or directory\n");
    let expected = [
        json!({"event": "session", "dialect": "grok", "session_id": null, "model": null, "version": 1}),
        json!({"event": "tool_call", "id": id, "name": "run_terminal_command", "gist": "ls nowhere", "depth": 0,
            "input": {"command": "ls nowhere", "description": "List a missing folder"}}),
        json!({"event": "tool_result", "id": id, "name": "run_terminal_command", "failed": true, "output": error, "note": "exit 2"}),
        json!({"event": "text", "text": "There is no such folder.", "continues": false, "depth": 0}),
        json!({"event": "turn_end", "outcome": "success", "text": null, "note": null, "duration_ms": null,
            "session_id": "ID", "input_tokens": 2400, "total_input_tokens": 2400, "cached_input_tokens": 0,
            "output_tokens": 160, "cost_usd": null}),
        json!({"event": "summary", "dialect": "grok", "outcome": "success", "final_text": "There is no such folder.",
            "tool_calls": 1, "tool_errors": 1, "input_tokens": 2400, "total_input_tokens": 2400, "cached_input_tokens": 0,
            "output_tokens": 160, "cost_usd": null, "session_id": "ID", "failure": null, "failure_text": null, "version": 1}),
    ];
    let mut found = records(recording("grok/shell-fails"));
    for record in &mut found[4..] {
        let id = std::mem::replace(&mut record["session_id"], "ID".into());
        assert_eq!(id.as_str().unwrap().len(), 36);
    }
    assert_eq!(found, expected);
}

#[test]
fn every_dialect_gives_each_text_and_call_once() {
    for name in recordings("tools.jsonl") {
        let (mut peek, mut output) = (Peek::new().with_json(true), Vec::new());
        peek.filter_into(&file(&name), Duration::ZERO, &mut output);
        let (mut text, mut calls, mut results) = (String::new(), Vec::new(), Vec::new());
        for record in serde_json::Deserializer::from_slice(&output).into_iter::<Value>() {
            let record = record.unwrap();
            match record["event"].as_str().unwrap() {
                "text" => {
                    text += if record["continues"] == true { "" } else { "|" };
                    text += record["text"].as_str().unwrap();
                }
                "tool_call" => calls.push(record["id"].to_string()),
                "tool_result" => results.push(record["id"].to_string()),
                other => assert_ne!(other, "passed", "{name}"),
            }
        }
        assert_eq!(text, "|I will look at the project first.|Changed the greeting.", "{name}");
        calls.sort();
        results.sort();
        assert_eq!(calls, results, "{name}");
        assert_eq!(Some(calls.len() as u64), peek.summary().unwrap().tool_calls(), "{name}");
    }
}

#[test]
fn a_line_that_passes_is_one_record_however_it_is_cut() {
    let input = b"caf\xc3\xa9 \x1b[1m\xc2\x9b\"\\\r\r\n\n{\"a\":1}\n\xff\xe2\x80\xa8 a\rb\xe2\x80";
    let texts = ["café \x1b[1m\u{9b}\"\\", "", "{\"a\":1}", "\u{fffd}\u{2028} a\rb\u{fffd}"];
    let found = records(input);
    assert_eq!(found[..4], texts.map(|text| json!({"event": "passed", "text": text})));
    assert_eq!((found.len(), &found[4]["event"]), (5, &json!("summary")));
}

#[test]
fn a_tools_input_is_exact_and_any_parser_takes_it() {
    let input = "{\"a\":\r[1.50, \"\\u001b\\r\\n\u{9b} \\ud83d\\ude00 \\ud83d \\\\ud83d\"]}";
    let line = format!(
        r#"{{"type":"tool_execution_start","toolCallId":"1","toolName":"t","args":{input}}}"#
    );
    let expected = json!({"a": [1.5, "\x1b\r\n\u{9b} 😀 \u{fffd} \\ud83d"]});
    assert_eq!(records(lines(&[&line]))[0]["input"], expected);
    let given =
        events(lines(&[&line]), |event| event.items().next().unwrap().input().unwrap().to_string());
    assert_eq!(serde_json::from_str::<Value>(&given[0]).unwrap(), expected);
}

#[test]
fn abandoned_text_is_marked_and_a_retry_is_a_record() {
    let names = Vec::from_iter(
        records(recording("claude/stream-cut")).iter().map(|record| record["event"].clone()),
    );
    let expected = ["void", "retry", "text"].map(Value::from);
    assert!(names.windows(3).any(|three| three == expected), "{names:?}");
}

#[test]
fn the_summary_comes_once() {
    let (mut peek, mut output) = (Peek::new().with_json(true), Vec::new());
    peek.finish_into(&mut output);
    peek.finish_into(&mut output);
    assert_eq!(output, (peek.summary().unwrap().to_json() + "\n").as_bytes());
}

#[test]
fn output_is_always_whole_lines() {
    let mut peek = Peek::new().with_json(true);
    for byte in b"half a line\n\x1b]0;title\x07{\"type\":\"turn.started\"}\ntail" {
        let mut output = Vec::new();
        peek.filter_into(&[*byte], Duration::ZERO, &mut output);
        assert_eq!(output.last(), Some(byte).filter(|&&byte| byte == b'\n'));
    }
}

#[test]
fn a_line_past_the_cap_takes_several_records_and_loses_nothing() {
    let line = "a".to_owned() + &"é".repeat(ttysieve_peek::DEFAULT_LINE_CAP / 2 + 9);
    let (mut peek, mut output) = (Peek::new().with_json(true), Vec::new());
    peek.filter_into(format!("{line}\n").as_bytes(), Duration::ZERO, &mut output);
    let found = serde_json::Deserializer::from_slice(&output).into_iter().map(Result::unwrap);
    let [first, second]: [Value; 2] = found.collect::<Vec<_>>().try_into().unwrap();
    assert!([&first, &second].map(|part| part["text"].as_str().unwrap()).concat() == line);
    assert_eq!((&first["continues"], &second["continues"]), (&Value::Null, &json!(true)));
}
