//! Every name and secret here is made up.

use std::io::Read;
use std::os::fd::OwnedFd;

use serde_json::{Value, json};
use ttysieve_testkit::check_splits;

use super::*;
use crate::agents::capture::redact::tests::redactor;

fn lines_of(records: &str) -> Vec<String> {
    let records = records.lines().map(|record| serde_json::from_str::<Value>(record).unwrap());
    records.map(|record| record["line"].as_str().unwrap().to_owned()).collect()
}

/// The lines that are recorded of these reads.
fn recorded(reads: &[impl AsRef<[u8]>]) -> Vec<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut recorder = Recorder::new(file.reopen().unwrap(), redactor("marisol"));
    reads.iter().for_each(|read| recorder.push(Direction::In, read.as_ref()));
    recorder.finish().unwrap();
    lines_of(&std::fs::read_to_string(file).unwrap())
}

/// The strings at `pointer` in the recorded events, joined, without their placeholders.
fn left_of(events: &[Value], pointer: &str) -> Vec<String> {
    let lines: Vec<_> = events.iter().map(|event| format!("{event}\n")).collect();
    let placeholder = regex::Regex::new("<redacted-[a-z]+>").unwrap();
    let left = recorded(&lines).into_iter().filter_map(|line| {
        let event: Value = serde_json::from_str(&line).unwrap();
        Some(placeholder.replace_all(event.pointer(pointer)?.as_str()?, "").into_owned())
    });
    left.collect()
}

#[test]
fn a_secret_goes_at_every_split() {
    let lines = check_splits(b"a bo@b.org\r\n\n\xc3\xa9\xff", |chunks| recorded(chunks));
    assert_eq!(lines, ["a <redacted-email>\r", "", "é\u{fffd}"]);
}

#[test]
fn what_is_caught_whole_is_caught_in_deltas() {
    let texts = [
        "a «Db!pass99x» b «sk-ant-madeUp0123456789» «bo@mail.example.org», «/home/bob»/x «marisol».",
        "password = \"«a\\b é»\" and https://«bo:Zq9»@h/ Authorization: «Basic abc»\nend",
        r#"{"env":[{"value":"«Zq9»","name":"GH_TOKEN"}],"a":"x\n«marisol»"}"#,
        "«-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----» after",
    ];
    let marked = regex::Regex::new("«[^»]*»").unwrap();
    for (text, len) in texts.into_iter().flat_map(|text| [1, 3, 10].map(|len| (text, len))) {
        let whole: Vec<char> = text.replace(['«', '»'], "").chars().collect();
        let deltas = whole.chunks(len).enumerate().flat_map(|(id, delta)| {
            [
                json!({"id": id.to_string(), "delta": {"text": String::from_iter(delta)}}),
                json!({"type": "ping"}),
            ]
        });
        let left = left_of(&Vec::from_iter(deltas), "/delta/text").concat();
        assert_eq!(left, marked.replace_all(text, ""), "in deltas of {len}");
    }
}

#[test]
fn streams_that_take_turns_and_growing_copies_hide_nothing() {
    let turns = [(0, "a Db!pa"), (1, "b Db!"), (0, "ss99x c"), (1, "pass99x d")];
    let events = turns.map(|(index, text)| json!({"index": index, "text": text}));
    assert_eq!(left_of(&events, "/text"), ["a ", "b ", " c", " d"]);

    let text = "a text that is long: Db!pass99x.";
    let events = [5, 24, 29, text.len()].map(|len| json!({"so_far": text[..len]}));
    assert_eq!(
        left_of(&events, "/so_far"),
        [&text[..5], &text[..21], &text[..21], "a text that is long: ."]
    );
}

#[test]
fn a_long_stream_and_a_long_delta_are_searched_at_each_join() {
    let filler = "word ".repeat(2000);
    let texts =
        [&filler[..4000], &filler[..3000], "Db!p", &format!("ass99x {filler} Db!"), "pass99x"];
    let left = left_of(&texts.map(|text| json!({"text": text})), "/text");
    assert_eq!(left[2..], ["", &format!(" {filler} "), ""]);
}

#[test]
fn the_next_message_keeps_its_first_word() {
    let events = ["mail bo@b.org", "Done"].map(|text| json!({"text": text}));
    assert_eq!(left_of(&events, "/text"), ["mail ", "Done"]);
}

#[test]
fn plain_lines_are_searched_together() {
    let reads = [
        "password:\n",
        "  hunter\n",
        "a Db!pa\n",
        "ss99x\n",
        "[\n\"--api-key\",\n",
        "\"abc\"\n]\n",
    ];
    let lines = recorded(&reads).join("|").replace("<redacted-secret>", "X");
    assert_eq!(lines, r#"password:|  X|a X|X|[|"--api-key",|"X"|]"#);
}

#[test]
fn a_pipe_gets_no_line_that_may_yet_change() {
    let (mut reader, writer) = io::pipe().unwrap();
    let mut recorder = Recorder::new(OwnedFd::from(writer).into(), redactor("marisol"));
    recorder.push(Direction::In, b"data: {\"text\":\"Db!pa\"}\n");
    recorder.push(Direction::In, b"data: {\"text\":\"ss99x\"}\n");
    recorder.finish().unwrap();
    let mut records = String::new();
    reader.read_to_string(&mut records).unwrap();
    assert_eq!(lines_of(&records), [r#"data: {"text":"<redacted-secret>"}"#; 2]);
}

#[test]
fn a_secret_goes_from_lists_of_bytes_and_from_base64_whole_or_in_parts() {
    use base64::Engine;
    let base64 = |text: &str| base64::engine::general_purpose::STANDARD.encode(text);
    let event = |text: &str| json!({"output": text.as_bytes(), "deltaBase64": base64(text)});
    let hidden = json!({"output": [0], "deltaBase64": "<redacted-secret>"});
    for parts in [&["is Db!pass99x."][..], &["is Db!p", "ass", "99x."]] {
        let texts = ["start"].iter().chain(parts).chain(&[" last"]);
        let lines = recorded(&Vec::from_iter(texts.map(|text| format!("{}\n", event(text)))));
        let left = Vec::from_iter(lines.iter().map(|line| line.parse::<Value>().unwrap()));
        let middle = vec![hidden.clone(); parts.len()];
        assert_eq!(left, [vec![event("start")], middle, vec![event(" last")]].concat());
    }
}

#[test]
fn a_long_table_loses_its_column_in_lines_and_in_deltas() {
    let table = |cell| format!("name,password,note\n{}", format!("bo,{cell},a note\n").repeat(900));
    let text = table("hunter");
    let lines = recorded(&Vec::from_iter(text.as_bytes().chunks(5000)));
    assert!(lines.join("\n") + "\n" == table("<redacted-secret>"));
    for len in [1001, 9001] {
        let deltas =
            text.as_bytes().chunks(len).map(|delta| json!({"delta": delta.to_str().unwrap()}));
        assert!(left_of(&Vec::from_iter(deltas), "/delta").concat() == table(""), "{len}");
    }
}
