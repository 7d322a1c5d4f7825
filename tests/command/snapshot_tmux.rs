//! `ttysieve snapshot` on a real tmux.

use std::process::Output;

use crate::support::tmux::Tmux;
use crate::support::{command, stdout};
use serde_json::{Value, json};

fn snapshot(tmux: &Tmux, args: &[&str]) -> Output {
    let mut snapshot = command(&["snapshot", "--tmux-socket"]);
    snapshot.arg(tmux.socket()).args(args).current_dir(tmux.folder()).env("LC_ALL", "C");
    snapshot.output().unwrap()
}

fn as_json(tmux: &Tmux, args: &[&str]) -> Value {
    let output = snapshot(tmux, &[args, &["--tmux=main", "--json"]].concat());
    serde_json::from_str(&stdout(&output)).unwrap()
}

/// A pane of 10 by 4 that has shown `text`, which ends in `end`.
fn showing(text: &str) -> Option<Tmux> {
    let tmux = Tmux::start(10, 4, &["sh", "-c", r#"printf %s "$0"; read _"#, text])?;
    tmux.wait_for("end");
    Some(tmux)
}

#[test]
fn wraps_are_told_from_rows_that_are_merely_full() {
    let text = "\x1b]2;é #{pid} %H\x07old\nabcdefghi港口\n0123456789\nthe quick brown\nend";
    let Some(tmux) = showing(text) else { return };
    assert!(!tmux.screen().contains("quick brown"));
    let pane = as_json(&tmux, &["--scrollback"]);
    assert_eq!(pane["scrollback"], json!(["old", "abcdefghi", "港口"]));
    assert_eq!(pane["lines"], json!(["0123456789", "the quick", "brown", "end"]));
    assert_eq!(pane["soft_wrap"], json!({"lines": [1], "scrollback": [1]}));
    assert_eq!(pane["cursor"], json!({"x": 3, "y": 3, "visible": true}));
    assert_eq!((&pane["cols"], &pane["rows"], &pane["pane"]), (&json!(10), &json!(4), &json!(0)));
    assert_eq!(pane["title"], "é #{pid} %H");
    assert_eq!(pane["truncated"], false);
    assert_eq!(
        stdout(&snapshot(&tmux, &["--tmux=main", "--scrollback", "--unwrap"])),
        "old\nabcdefghi港口\n0123456789\nthe quick brown\nend\n"
    );
}

#[test]
fn windows_reach_into_history() {
    let Some(tmux) = showing("1\n2\nabcdefghi 港\n3\n4\nend") else { return };
    let plain = as_json(&tmux, &[]);
    assert_eq!((&plain["truncated"], &plain["title"]), (&json!(false), &Value::Null));
    assert_eq!(stdout(&snapshot(&tmux, &["--tmux=main"])), tmux.screen());
    for window in ["--scrollback=2", "--tail=6"] {
        let pane = as_json(&tmux, &[window]);
        assert_eq!(pane["scrollback"], json!(["2", "abcdefghi"]));
        assert_eq!(pane["soft_wrap"]["scrollback"], json!([1]));
        assert_eq!(pane["truncated_reason"], "row_window");
    }
    assert_eq!(as_json(&tmux, &["--scrollback=3"])["truncated"], false);
    // Trimmed rows could not tell this space from a wide character's spacer.
    assert_eq!(as_json(&tmux, &["--tail", "--unwrap"])["lines"][0], "abcdefghi 港");
}

#[test]
fn a_look_is_consistent_while_the_pane_prints() {
    let script = r#"i=0; while :; do i=$((i+1)); echo "<$i and $i, over the margin>"; done"#;
    let Some(tmux) = Tmux::start(10, 6, &["sh", "-c", script]) else { return };
    tmux.wait_for("<");
    let mut firsts = Vec::new();
    while firsts.len() < 10 {
        let text = stdout(&snapshot(&tmux, &["--tmux=main", "--scrollback=200", "--unwrap"]));
        let lines: Vec<_> = text.trim_end().lines().skip(1).collect();
        let Some((_, whole @ [_, ..])) = lines.split_last() else { continue };
        let first: u64 = whole[0][1..].split(' ').next().unwrap().parse().unwrap();
        for (number, line) in (first..).zip(whole) {
            assert_eq!(*line, format!("<{number} and {number}, over the margin>"));
        }
        firsts.push(first);
        firsts.dedup();
    }
}

#[test]
fn a_target_is_only_ever_a_name() {
    let Some(tmux) = showing("end") else { return };
    for target in ["nobody", "main;", ";", "main ; kill-server", "$(touch x)", "#(touch x)"] {
        let output = snapshot(&tmux, &[&format!("--tmux={target}")]);
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{target}");
        assert!(complaint.contains("can't find") && complaint.contains(target), "{complaint}");
    }
    assert!(!tmux.folder().join("x").exists());
    tmux.run(&["rename-window", "-t", "main", "semi\\;"]);
    assert_eq!(stdout(&snapshot(&tmux, &["--tmux=main:semi;"])), tmux.screen());
}

#[test]
fn a_missing_server_is_named_and_not_started() {
    let Some(tmux) = showing("end") else { return };
    let socket = tmux.folder().join("absent");
    let output = command(&["snapshot", "--tmux=main", "--tmux-socket"]).arg(&socket).output();
    let output = output.unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("absent"));
    assert!(!socket.exists());
}

#[test]
fn a_pane_has_the_cells_of_its_output_and_a_folder() {
    let text = "a\x1b[2m港bcdefghijk\x1b[m\r\n\x1b[1;4;53;38;2;1;2;3;44m x\x1b[0;91my\x1b[m\r\nend";
    let Some(tmux) = showing(text) else { return };
    let raw = ["snapshot", "--json", "--cells", "--cols=10", "--rows=4"];
    let raw: Value = serde_json::from_str(&stdout(&crate::support::ttysieve(&raw, text))).unwrap();
    let pane = as_json(&tmux, &["--cells"]);
    assert_eq!((pane["cells"].as_array().unwrap().len(), &pane["cells"]), (14, &raw["cells"]));
    assert_eq!(pane["lines"], raw["lines"]);
    assert_eq!(pane["folder"], tmux.folder().canonicalize().unwrap().to_str().unwrap());
    let Some(tmux) = showing("\x1b]7;file://host/far%20away\x07end") else { return };
    assert_eq!(as_json(&tmux, &[])["folder"], "/far away");
}
