//! `ttysieve replies`.

use crate::support::tmux::Tmux;
use crate::support::{BIN, Live, eventually, recorded, stdout, ttysieve};
use serde_json::{Value, json};

#[test]
fn prints_keys_clicks_and_pasted_text_at_any_chunk_size() {
    let input = "ls\x1b[17;67R\x1b[?1;2;4c\x1b[A\x1b[200~a\x1b[0n\x1b[201~\x1b[<0;1;1M\x1b[I\x1b";
    for chunk in ["1", "7", "4096"] {
        let output = ttysieve(&["replies", "--chunk", chunk], input);
        assert_eq!(stdout(&output), "ls\x1b[Aa\x1b[0n\x1b[<0;1;1M\x1b");
    }
}

#[test]
fn of_all_recorded_replies_only_the_answerback_is_left() {
    let replies = recorded("terminals/replies.jsonl", "hex").concat();
    let output = ttysieve(&["replies", "--cursor-report", "reply", "--eight-bit"], replies);
    assert_eq!(stdout(&output), "PuTTY");
}

#[test]
fn modified_f3_and_eight_bit_bytes_are_keys_by_default() {
    let input = b"\x1b[1;2R\x9b3;4R";
    assert_eq!(ttysieve(&["replies"], input).stdout, input);
}

#[test]
fn keep_treats_kinds_as_typed() {
    let output = ttysieve(&["replies", "--keep", "focus_in,focus_out"], "\x1b[I\x1b[0n\x1b[O");
    assert_eq!(stdout(&output), "\x1b[I\x1b[O");

    let refused = ttysieve(&["replies", "--keep", "focus"], "");
    assert_eq!(refused.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("focus_in"));
}

#[test]
fn explain_gives_each_pieces_class_and_marks_a_reply_between_two_keys() {
    let lines = stdout(&ttysieve(&["replies", "--explain"], "\x1b\x1b[0n\x1b[200~"));
    let keys = |line| {
        let piece: Value = serde_json::from_str(line).unwrap();
        json!([piece["kind"], piece["class"], piece["parts_keys"], piece["output"]])
    };
    assert_eq!(
        lines.lines().map(keys).collect::<Vec<_>>(),
        [
            json!(["typed", "person", null, "\x1b"]),
            json!(["status", "reply", true, ""]),
            json!(["paste_start", "framing", null, ""]),
        ]
    );
}

#[test]
fn explain_gives_the_values_in_a_reply_or_a_query() {
    for (subcommand, input, values) in [
        ("replies", "\x1b[17;67R", json!([[17, 67], null])),
        ("replies", "\x1b]11;rgb:0/0/0\x07", json!([[11], "rgb:0/0/0"])),
        ("replies", "\x1b[1;5A", json!([null, null])),
        ("queries", "\x1b[?2004$p", json!([[2004], null])),
    ] {
        let line = stdout(&ttysieve(&[subcommand, "--explain"], input));
        let piece: Value = serde_json::from_str(&line).unwrap();
        assert_eq!(json!([piece["numbers"], piece["text"]]), values, "{input:?}");
    }
}

#[test]
fn on_a_pipe_a_lone_escape_comes_out_while_the_input_is_open() {
    let mut live = Live::start(&["replies"]);
    live.send("a\x1b[17;67R\x1b");
    live.expect("a\x1b");
    live.send("[0n");
    assert_eq!(live.finish(), (Some(0), b"a\x1b[0n".to_vec()));
}

#[test]
fn tmuxs_own_answers_are_dropped_and_its_keys_are_kept() {
    let script = r#"stty raw -echo; printf '\nready\033[6n\033[c\033[>c\033[>q\033[5n'
        tee sent | "$0" replies > typed"#;
    let Some(tmux) = Tmux::start(80, 24, &["sh", "-c", script, BIN]) else { return };
    let ending = |name: &str, tail: &[u8]| {
        let read = || std::fs::read(tmux.folder().join(name)).ok();
        eventually(name, || read().filter(|bytes| bytes.ends_with(tail)))
    };
    assert!(ending("sent", b"\x1b[0n").starts_with(b"\x1b[2;6R\x1b[?"));
    tmux.run(&["send-keys", "-t", "main", "a", "Up", "S-F3", "z"]);
    assert_eq!(ending("typed", b"z"), b"a\x1b[A\x1b[1;2Rz");
}
