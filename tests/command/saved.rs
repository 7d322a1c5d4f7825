//! Files as people save them. The forms are made here, from recordings and from made-up text.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Output;

use crate::support::{Live, command, fixture, gzip, on_file, stdout, ttysieve};
use serde_json::json;

const V2: &str = r#"{"version":2,"width":10,"height":3,"env":{"TERM":"xterm"}}"#;
const V3: &str = "{\"version\":3,\"term\":{\"cols\":10,\"rows\":3}}\n# a comment";

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()
}

/// Each way to save `text`, after its suffix.
fn encodings(text: &str) -> [(&'static str, Vec<u8>); 6] {
    let (head, tail) = text.as_bytes().split_at(text.len() / 2);
    [
        ("", text.into()),
        ("", format!("\u{feff}{text}").into()),
        ("", utf16(text, u16::to_le_bytes)),
        ("", utf16(text, u16::to_be_bytes)),
        (".gz", [gzip(head), gzip(tail)].concat()),
        (".GZ", gzip(utf16(text, u16::to_le_bytes))),
    ]
}

fn cast(header: &str, events: &[(&str, &str)]) -> String {
    let events = events.iter().map(|(code, data)| format!("{}\n", json!([0.5, code, data])));
    format!("{header}\n{}", events.collect::<String>())
}

/// `text` as an asciicast's events of one code, among events that do not count.
fn as_cast(header: &str, code: &str, text: &str) -> String {
    let other = if code == "o" { "i" } else { "o" };
    let parts = text.split_inclusive(['e', '[']);
    cast(header, &Vec::from_iter(parts.flat_map(|part| [(code, part), (other, "?"), ("m", "")])))
}

#[track_caller]
fn assert_refused(output: Output, cause: &str) {
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && said.contains(cause), "{}: {said}", output.status);
}

#[test]
fn every_command_reads_every_form_as_the_clean_file() {
    let read = |name| fs::read_to_string(fixture(name)).unwrap();
    let (events, shell) =
        (read("codex/0.177.3/escapes.jsonl"), read("screens/streams/bash-edit.bin"));
    let asks = "é🚀\x1b[6n\x1b[17;67R\r\n".to_owned();
    for (args, text, code) in [
        (&["peek"][..], &events, Some("o")),
        (&["conform"], &events, Some("o")),
        (&["queries", "--explain", "--chunk=5"], &asks, Some("o")),
        (&["replies"], &asks, Some("i")),
        (&["unwrap", "--cols=40"], &shell, Some("o")),
        (&["snapshot", "--cols=40", "--rows=10"], &shell, Some("o")),
        (&["wait", "--cols=40", "--rows=10", "--until=harbour"], &shell, Some("o")),
        (&["snapshot", "--json"], &read("snapshots/v3.json"), None),
    ] {
        let clean = stdout(&on_file(args, "clean", text));
        assert!(!clean.trim().is_empty(), "{args:?}");
        let casts = code.into_iter().flat_map(|code| [V2, V3].map(|it| as_cast(it, code, text)));
        for (name, text) in casts.map(|cast| ("a.cast", cast)).chain([("a", text.clone())]) {
            for (at, (suffix, bytes)) in encodings(&text).into_iter().enumerate() {
                let output = on_file(args, &format!("{name}{suffix}"), bytes);
                assert_eq!(stdout(&output), clean, "{args:?} on form {at} of {name}");
            }
        }
    }
}

#[test]
fn a_redirected_file_is_decoded_and_a_pipe_is_exact() {
    for (_, bytes) in encodings("é\n") {
        let mut live = Live::start(&["peek"]);
        live.send(&bytes);
        assert_eq!(live.finish(), (Some(0), bytes));
    }
    assert_eq!(stdout(&ttysieve(&["queries"], utf16("é\n", u16::to_le_bytes))), "é\n");
    assert_eq!(on_file(&["queries"], "a", b"\x1f\x8b\xff\xc3").stdout, b"\x1f\x8b\xff\xc3");
}

#[test]
fn conform_takes_gzip_by_content_and_any_encoding_on_a_pipe() {
    let events = fs::read_to_string(fixture("codex/0.177.3/plain.jsonl")).unwrap();
    let clean = stdout(&on_file(&["conform"], "plain.gz", &events));
    for (_, bytes) in encodings(&events) {
        assert_eq!(stdout(&on_file(&["conform"], "a", &bytes)), clean);
        let mut live = Live::start(&["conform", "-"]);
        live.send(bytes);
        assert_eq!(live.finish(), (Some(0), clean.clone().into()));
    }
}

#[test]
fn an_asciicast_gives_its_size_and_its_changes_of_size() {
    let events = [("o", "$ 0123456789\rA\r\n"), ("r", "20x2"), ("o", "$ 0123456789\rB\r\n")];
    for header in [V2, V3] {
        let run = |args: &[&str]| stdout(&on_file(args, "a.cast", cast(header, &events)));
        assert_eq!(run(&["unwrap"]), "$ 01234567A9\nB 0123456789\n");
        assert_eq!(run(&["unwrap", "--cols=10"]), "$ 01234567A9\n$ 01234567B9\n");
        assert_eq!(run(&["snapshot"]), "B 0123456789\n\n");
        assert_eq!(run(&["snapshot", "--cols=10"]), "B9\n\n");
        assert_eq!(run(&["wait", "--until=B"]), "B 0123456789\n");
    }
}

#[test]
fn a_broken_file_gives_what_it_holds_and_then_the_cause_and_place() {
    let good = cast(V2, &[("o", "kept\r\n")]);
    for (bad, cause) in [
        ("[1,\"o\",\"cut", "cannot read a.cast: asciicast line 3: EOF"),
        ("[1,\"r\",\"wide\"]", "line 3: expected a size"),
        ("[1,\"r\",\"0x0\"]\n[1,\"o\",\"a\"]", "give --cols"),
    ] {
        let output = on_file(&["unwrap"], "a.cast", format!("{good}{bad}"));
        assert_eq!(output.stdout, b"kept\n");
        assert_refused(output, cause);
    }
    for (content, cause) in [
        ("", "it is empty"),
        ("text", "line 1: expected the header"),
        (r#"{"version":1,"width":9,"height":9,"stdout":[]}"#, "version 1"),
        (r#"{"version":2,"width":9}"#, "missing field"),
        (r#"{"version":2,"width":9999,"height":9999}"#, "outside the limits"),
    ] {
        assert_refused(on_file(&["snapshot"], "a.cast", content), cause);
    }
    assert_refused(on_file(&["replies"], "a.cast", good), "it has no input");
    assert_refused(
        on_file(&["queries"], "a.gz", "this is plain text"),
        "a.gz: invalid gzip header",
    );

    let packed = gzip("kept");
    let output = on_file(&["queries"], "a.gz", &packed[..packed.len() - 4]);
    assert_eq!(output.stdout, b"kept");
    assert_refused(output, "cannot read a.gz");
}

#[test]
fn a_log_in_a_file_needs_no_carriage_returns() {
    let args = ["snapshot", "--cols=10", "--rows=2"];
    assert_eq!(stdout(&on_file(&args, "log", "ab\nc")), "ab\nc\n");
    let strict = [&args[..], &["--strict-lf"]].concat();
    assert_eq!(stdout(&on_file(&strict, "log", "ab\nc")), "ab\n  c\n");
    let mut live = Live::start(&args);
    live.send("ab\nc");
    assert_eq!(live.finish().1, b"ab\nc\n");
}

#[cfg(target_os = "linux")]
#[test]
fn a_gzipped_utf16_file_opens_in_less_memory_than_its_text_takes() {
    let line: Vec<u8> =
        ("港".repeat(1 << 19) + "\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let start = utf16("{\"type\":\"thread.started\",\"thread_id\":\"t\"}\n", u16::to_le_bytes);
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, [gzip(start), gzip(line).repeat(24)].concat()).unwrap();
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", r#"ulimit -d 24000 && exec "$0" conform "$1""#, crate::support::BIN]);
    assert!(stdout(&shell.arg(file.path()).output().unwrap()).contains("24 text lines"));
}

#[test]
fn a_shape_record_opens_in_any_form_and_an_update_keeps_its_mode() {
    let folder = tempfile::tempdir().unwrap();
    let conform = |name: &str, flags: &[&str]| {
        let mut conform = command(&["conform", "--shapes", name]);
        conform.args(flags).arg(fixture("codex/0.177.3/plain.jsonl"));
        stdout(&conform.current_dir(&folder).output().unwrap())
    };
    conform("first", &["--update"]);
    for (suffix, bytes) in encodings(&fs::read_to_string(folder.path().join("first")).unwrap()) {
        let name = format!("shapes{suffix}");
        let path = folder.path().join(&name);
        fs::write(&path, bytes).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
        for flags in [&[][..], &["--update"], &[]] {
            conform(&name, flags);
        }
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        assert_eq!(fs::read(path).unwrap().starts_with(b"{"), suffix.is_empty());
    }
}
