//! `ttysieve snapshot` on snapshot JSON and on raw output.

use crate::support::{Live, fixture, stdout, ttysieve, unhex};
use serde_json::{Value, json};

/// Made up: a line that starts in history, and one that wraps at a space.
fn sample() -> Value {
    json!({
        "schema_version": 3, "pane": 7, "cols": 10, "rows": 3,
        "cursor": {"x": 9, "y": 2, "visible": true},
        "scrollback": ["one", "two", "0123456789"], "lines": ["abc", "the quick", "brown fox"],
        "soft_wrap": {"lines": [1], "scrollback": [2]},
        "truncated": false, "title": "build", "cells": [{"bold": true}],
    })
}

fn text(args: &[&str], input: impl AsRef<[u8]>) -> String {
    stdout(&ttysieve(&[&["snapshot"], args].concat(), input))
}

fn as_json(args: &[&str], input: impl AsRef<[u8]>) -> Value {
    serde_json::from_str(&text(&[args, &["--json"]].concat(), input)).unwrap()
}

#[track_caller]
fn assert_refused(args: &[&str], input: impl AsRef<[u8]>, cause: &str) {
    let output = ttysieve(&[&["snapshot"], args].concat(), input);
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{complaint}");
    assert!(complaint.contains(cause), "{complaint}");
}

#[test]
fn json_is_printed_as_painted_or_unwrapped() {
    let input = sample().to_string();
    assert_eq!(text(&[], &input), "one\ntwo\n0123456789\nabc\nthe quick\nbrown fox\n");
    assert_eq!(text(&["--unwrap"], &input), "one\ntwo\n0123456789abc\nthe quick brown fox\n");
    assert_eq!(as_json(&[], &input), sample());

    let once = as_json(&["--unwrap"], &input);
    assert_eq!(once["lines"], json!(["0123456789abc", "the quick brown fox"]));
    assert_eq!(as_json(&["--unwrap"], once.to_string()), once);
}

#[test]
fn unknown_wraps_get_a_warning_and_no_wraps_do_not() {
    let mut snapshot = sample();
    snapshot["soft_wrap"] = json!({"lines": [], "scrollback": []});
    let known = ttysieve(&["snapshot", "--unwrap"], snapshot.to_string());
    snapshot.as_object_mut().unwrap().remove("soft_wrap");
    let unknown = ttysieve(&["snapshot", "--unwrap"], snapshot.to_string());
    assert_eq!(stdout(&known), stdout(&unknown));
    assert!(known.stderr.is_empty());
    assert!(String::from_utf8_lossy(&unknown.stderr).contains("wraps are unknown"));
}

#[test]
fn a_width_rule_says_how_much_of_a_row_was_trimmed() {
    let mut snapshot = sample();
    snapshot["lines"][1] = json!("👩\u{200d}💻 quick");
    for (rule, gap) in [("code_point", ""), ("tmux", "  ")] {
        let lines = text(&["--unwrap", "--width-rule", rule], snapshot.to_string());
        assert!(lines.ends_with(&format!("quick{gap}brown fox\n")), "{lines}");
    }
    assert_refused(&["--width-rule=wide"], "", "--width-rule");
    assert_refused(&["--width-rule=tmux", "a.cast"], "", "for snapshot JSON");
}

#[test]
fn windows_clip_only_history() {
    for (window, kept) in [
        (&["--scrollback"][..], 3),
        (&["--scrollback=3"], 3),
        (&["--scrollback=1"], 1),
        (&["--scrollback=0"], 0),
        (&["--tail"], 3),
        (&["--tail=0"], 3),
        (&["--tail=5"], 2),
        (&["--tail=1"], 0),
        (&["--tail=5", "--scrollback=1"], 1),
    ] {
        let raw = "one\r\ntwo\r\n0123456789abc\r\nthe quick brown fox";
        let painted = as_json(&[window, &["--cols=10", "--rows=3"]].concat(), raw);
        for snapshot in [as_json(window, sample().to_string()), painted] {
            let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
            assert_eq!(snapshot["lines"], sample()["lines"], "{window:?}");
            assert_eq!(list(&snapshot["scrollback"]), list(&sample()["scrollback"])[3 - kept..]);
            let wraps = Vec::from_iter(kept.checked_sub(1));
            assert_eq!(list(&snapshot["soft_wrap"]["scrollback"]), wraps, "{window:?}");
            assert_eq!(snapshot["truncated"], kept < 3, "{window:?}");
            assert_eq!(snapshot["truncated_reason"], json!((kept < 3).then_some("row_window")));
        }
    }
}

#[test]
fn a_tail_is_80_rows_if_bare_and_never_over_10000() {
    let raw: String = (1..=10_100).map(|number| format!("\r\n{number}")).collect();
    for (tail, first) in [("--tail", "10021"), ("--tail=0", "101"), ("--tail=20000", "101")] {
        let rows = text(&["--cols=10", "--rows=3", tail], &raw);
        assert_eq!(rows.lines().next(), Some(first), "{tail}");
    }
    assert_eq!(text(&["--cols=10", "--rows=3", "--scrollback"], &raw).lines().count(), 10_101);
    assert_eq!(as_json(&["--cols=10", "--rows=3"], &raw)["truncated"], false);
}

#[test]
fn many_snapshots_read_the_same_however_they_were_saved() {
    let indented = serde_json::to_string_pretty(&sample()).unwrap().replace('\n', "\r\n");
    let input = format!("\u{feff}{indented}\r\n\u{feff}{0}{0}\n\n", sample());
    assert_eq!(text(&["--json"], input), text(&["--json"], sample().to_string()).repeat(3));
}

#[test]
fn a_snapshot_on_a_live_pipe_is_printed_at_its_last_brace() {
    let mut live = Live::start(&["snapshot", "--unwrap"]);
    for byte in format!("\u{feff}{:#}", sample()).bytes() {
        live.send([byte]);
    }
    live.expect("the quick brown fox\n");
    assert_eq!(live.finish().0, Some(0));
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let good = sample().to_string();
    let with = |key: &str, value: Value| {
        let mut snapshot = sample();
        snapshot[key] = value;
        snapshot.to_string()
    };
    assert_refused(&[], "", "is empty");
    assert_refused(&[], "{\n\"cols\": 10,,", "line 2");
    assert_refused(&[], &good[..good.len() - 1], "EOF");
    assert_refused(&[], format!("{good}\n{{]"), "snapshot 2 of standard input");
    assert_refused(&[], "\x1b[31mraw", "--cols and --rows");
    assert_refused(&[], b"{\0}\0", "UTF-16 file with a byte order mark");
    assert_refused(&[], with("schema_version", json!(4)), "schema_version");
    assert_refused(&[], with("cols", json!(4_000_000_000_u64)), "limit");
    assert_refused(&["no-such-file"], "", "no-such-file");
    assert_refused(&["--cols=80"], "", "--rows");
    assert_refused(&["--cols=0", "--rows=24"], "", "--cols");
    assert_refused(&["--cols=4000000000", "--rows=24"], "", "10000");
    assert_refused(&["--cols=10000", "--rows=10000"], "", "limit");
    assert_refused(&["--tmux="], "", "--tmux");
}

#[test]
fn text_and_titles_come_out_inert() {
    let mut snapshot = sample();
    snapshot["lines"][0] = json!("\x1b[2J\u{9b}\r\n\u{202e}");
    snapshot["title"] = json!("\x1b]52;c;\u{9c}");
    for flags in [&[][..], &["--unwrap"], &["--json"]] {
        let printed = text(flags, snapshot.to_string());
        assert!(!printed.contains(['\x1b', '\r', '\u{9b}', '\u{9c}', '\u{202e}']), "{printed:?}");
    }
    assert_eq!(text(&[], snapshot.to_string()).lines().count(), 6);
    assert_eq!(as_json(&[], snapshot.to_string()), snapshot);
}

#[test]
fn raw_output_gives_the_recorded_screens() {
    let screens = std::fs::read_to_string(fixture("screens/screens.jsonl")).unwrap();
    let mut checked = 0;
    for screen in screens.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let same_in = screen["same_in"].as_array().unwrap();
        if screen["source"] != "alacritty" && !same_in.contains(&json!("alacritty")) {
            continue;
        }
        let raw = unhex(&screen["input_hex"]);
        let (cols, rows) = (screen["cols"].to_string(), screen["rows"].to_string());
        let args = ["--cols", &cols, "--rows", &rows, "--scrollback"];
        let painted = as_json(&args, &raw);
        for key in ["lines", "scrollback", "soft_wrap"] {
            assert_eq!(painted[key], screen[key], "{key} of {}", screen["name"]);
        }
        if screen["group"] != "redraw" && screen["group"] != "tabs" {
            let unwrapped = text(&[&args[..], &["--unwrap"]].concat(), &raw);
            let lines: Vec<_> = unwrapped.trim_end().lines().map(str::trim_end).collect();
            let logical = screen["logical"].as_array().unwrap();
            let logical = Vec::from_iter(logical.iter().map(|at| at.as_str().unwrap().trim_end()));
            assert_eq!(lines, logical, "{}", screen["name"]);
        }
        checked += 1;
    }
    assert_eq!(checked, 54);
}

#[test]
fn raw_output_has_a_title_and_a_cursor() {
    let size = ["--cols=10", "--rows=3"];
    let snapshot = as_json(&size, "\x1b]0;first\x07\x1b]2;é; two\x1b\\a\r\nbcd\x1b[?25l");
    assert_eq!(snapshot["title"], "é; two");
    assert_eq!(snapshot["cursor"], json!({"x": 3, "y": 1, "visible": false}));
    let restored = as_json(&size, "\x1b]2;shell\x07\x1b[22t\x1b]2;editor\x07\x1b[23t");
    assert_eq!(restored["title"], "shell");
    assert_eq!(as_json(&size, "\x1b]1;icon\x07")["title"], Value::Null);
}

#[test]
fn history_follows_clears_redraws_and_the_alternate_screen() {
    let args = ["--cols=4", "--rows=2", "--scrollback", "--unwrap"];
    assert_eq!(text(&args, "a\r\nb\r\nc\x1b[H\x1b[2Jd"), "a\nb\nc\nd\n\n");
    assert_eq!(text(&args, "\x1b[2J\x1b[2Ja"), "a\n\n");
    assert_eq!(text(&args, "abc港\x1b[Habc港"), "abc港\n");
    assert_eq!(text(&args, "a\r\nb\r\nc\x1b[3J"), "b\nc\n");
    assert_eq!(text(&args, "abcde\r\n\x1b[?1049hx\r\ny\r\nz"), "abcd\ny\nz\n");
    assert_eq!(text(&args, "abcde\r\n\x1b[?1049hx\r\ny\r\nz\x1b[?1049l"), "abcde\n\n");
}

#[test]
fn older_alternate_screens_and_window_names_leave_no_text() {
    let size = ["--cols=10", "--rows=1"];
    for mode in [47, 1047] {
        let (on, off) = (format!("\x1b[?{mode}h"), format!("\x1b[?{mode}l"));
        assert_eq!(text(&size, format!("main{on}{on}ALT")), "    ALT\n");
        assert_eq!(text(&size, format!("main{on}ALT{off}{off}!")), "main   !\n");
        assert_eq!(text(&size, format!("main\x1b7\r{on}ALT{off}\x1b8!")), "main!\n");
        assert_eq!(text(&size, format!("main\x1b[?1048h{on}ALT{off}\x1b[?1048l!")), "main!\n");
    }
    for end in ["\x1b\\", "\x07"] {
        let snapshot = as_json(&size, format!("\x1bk2;name{end}hello"));
        assert_eq!((&snapshot["lines"][0], &snapshot["title"]), (&json!("hello"), &Value::Null));
    }
}

#[test]
fn hostile_output_stays_small() {
    let size = ["--cols=10", "--rows=2"];
    assert_eq!(text(&size, "\x1b[?2026hheld"), "held\n\n");
    assert_eq!(text(&size, "x\x1b[65535by"), "xxxxxxxxxx\nxxxxxxy\n");
    let repeats = format!("x{}", "\x1b[65535b".repeat(1000));
    assert!(text(&[&size[..], &["--scrollback"]].concat(), repeats).lines().count() < 3000);
    let marks = format!("e{}!", "\u{301}".repeat(10_000));
    assert_eq!(text(&size, marks), format!("e{}!\n\n", "\u{301}".repeat(32)));

    let long_title = as_json(&size, format!("\x1b]2;{}\x07ok", "t".repeat(1_000_000)));
    assert_eq!(long_title["title"], "t".repeat(4094));
    assert_eq!(long_title["lines"][0], "ok");
}

#[test]
fn cells_have_styles_and_prompt_marks() {
    let raw = "\x1b]133;A\x07$\x1b]133;B\x07l\x1b[2;38;5;8m港\x1b]133;C\x07\x1b[m\r\n\
        a\x1b[1;3;4:3;5;7;8;9;53;48;2;1;2;3mb";
    let args = ["snapshot", "--json", "--cells", "--cols=9", "--rows=2"];
    let json = stdout(&ttysieve(&args, raw));
    let style = |is_on: bool, faint: bool, fg: Value, bg: Value| {
        json!({
            "bold": is_on, "faint": faint, "italic": is_on, "underline": is_on, "blink": is_on,
            "inverse": is_on, "invisible": is_on, "strikethrough": is_on, "overline": is_on,
            "fg": fg, "bg": bg,
        })
    };
    let none = || json!({"kind": "default"});
    let (grey, rgb) =
        (json!({"kind": "palette", "index": 8}), json!({"kind": "rgb", "r": 1, "g": 2, "b": 3}));
    let cells = json!([
        {"col": 0, "row": 0, "semantic": "prompt", "style": style(false, false, none(), none())},
        {"col": 1, "row": 0, "semantic": "input", "style": style(false, false, none(), none())},
        {"col": 2, "row": 0, "semantic": "input", "style": style(false, true, grey, none())},
        {"col": 1, "row": 1, "style": style(true, false, none(), rgb)},
    ]);
    assert_eq!(serde_json::from_str::<Value>(&json).unwrap()["cells"], cells);
    assert_eq!(stdout(&ttysieve(&args[..3], &json)), json);
    let bare = ttysieve(&args[..3], std::fs::read(fixture("snapshots/v3-minimal.json")).unwrap());
    assert!(String::from_utf8_lossy(&bare.stderr).contains("has no `cells`"));
}

#[test]
fn a_snapshot_has_the_folder_the_progress_and_the_status() {
    let raw = "\x1b]7;file://host/a%20b/%C3%A9%C2%9B\x07\x1b]9;4;4;30\x07\
        \x1b]7501;state=working:app=tern\x07\x1b]7501;state=blocked:id=a:kind=question:msg=V2h5Pw==\x07";
    let json = stdout(&ttysieve(&["snapshot", "--json", "--cols=9", "--rows=2"], raw));
    assert!(!json.contains('\u{9b}'));
    let json: Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json["folder"], "/a b/é ");
    assert_eq!(json["progress"], json!({"state": "paused", "percent": 30}));
    let status = ["state", "kind", "message"].map(|key| &json["status"][key]);
    assert_eq!(status, ["blocked", "question", "Why?"]);
}
