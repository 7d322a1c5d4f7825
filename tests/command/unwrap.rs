//! `ttysieve unwrap`, as a user runs it.

use crate::support::{Live, fixture, stdout, ttysieve};
use serde_json::{Value, json};

const SENTENCE: &str = "the harbour master wrote down the quick brown fox and the blue boat in his \
                        book before the evening tide came in";

fn warnings(output: &std::process::Output) -> Vec<String> {
    String::from_utf8_lossy(&output.stderr).lines().map(String::from).collect()
}

#[test]
fn a_typed_command_comes_out_whole_at_any_chunk_size() {
    for name in ["bash-typed", "zsh-typed"] {
        let file = fixture(&format!("screens/streams/{name}.bin"));
        for chunk in ["1", "7", "4096"] {
            let output =
                ttysieve(&["unwrap", "--cols", "40", "--chunk", chunk, file.to_str().unwrap()], "");
            assert_eq!(stdout(&output), format!("$ : {SENTENCE}\n$\n"));
            assert!(output.stderr.is_empty());
        }
    }
}

#[test]
fn a_full_screen_program_gives_its_lines_and_one_warning() {
    let stream = std::fs::read(fixture("screens/streams/tmux-3.7c-client-redraw.bin")).unwrap();
    let output = ttysieve(&["unwrap", "--cols", "40"], stream);
    assert!(stdout(&output).lines().any(|line| line == SENTENCE));
    let warnings = warnings(&output);
    assert!(
        warnings.len() == 1 && warnings[0].contains("line 1: the stream uses the alternate screen"),
        "{warnings:?}"
    );
}

#[test]
fn explain_gives_seams_ends_and_causes() {
    let output = ttysieve(&["unwrap", "--cols", "4", "--explain"], "hi\r\nabcdef\r\n\x1b[Ax");
    let keys = ["kind", "part", "output", "row", "seams", "end", "cause"];
    let told = |line: &str| {
        json!(keys.map(|key| serde_json::from_str::<Value>(line).unwrap()[key].clone()))
    };
    assert_eq!(
        stdout(&output).lines().map(told).collect::<Vec<_>>(),
        [
            json!(["line", "whole", "hi\n", 0, [], "newline", null]),
            json!(["line", "whole", "abcdef\n", 1, [{"offset": 4, "kind": "exact"}], "newline", null]),
            json!(["needs_emulator", "whole", "", null, null, null, "move_above"]),
            json!(["unreliable_line", "cut_off", "x\n", 3, [], "open", null]),
        ]
    );
    assert!(warnings(&output)[0].contains("line 3: the stream moves the cursor above"));
}

#[test]
fn flags_guess_keep_the_column_and_set_the_cap() {
    let run = |flags: &[&str]| {
        ttysieve(&[&["unwrap", "--cols", "5"], flags].concat(), "abcde\r\nf\nghijk")
    };
    assert_eq!(stdout(&run(&[])), "abcde\nf\nghijk\n");
    assert_eq!(stdout(&run(&["--guess"])), "abcdef\nghijk\n");
    assert_eq!(stdout(&run(&["--strict-lf"])), "abcde\nf\n ghijk\n");
    let capped = run(&["--line-cap", "4"]);
    assert_eq!(stdout(&capped), "abcd\ne\nf\nghij\nk\n");
    let warnings = warnings(&capped);
    assert!(warnings.len() == 1 && warnings[0].contains("cap of 4 bytes"), "{warnings:?}");
}

#[test]
fn a_line_on_a_pipe_comes_out_when_it_ends() {
    let mut live = Live::start(&["unwrap", "--cols", "10"]);
    live.send("$ echo abc \rdefg\r\n50%");
    live.expect("$ echo abcdefg\n");
    live.send("\r99%");
    assert_eq!(live.finish(), (Some(0), b"$ echo abcdefg\n99%\n".to_vec()));
}

#[test]
fn bad_usage_exits_2_with_its_cause() {
    for (args, cause) in [
        (&["unwrap"][..], "--cols"),
        (&["unwrap", "--cols", "0"], "1..=10000"),
        (&["unwrap", "--cols", "4000000000"], "1..=10000"),
        (&["unwrap", "--cols", "80", "no-such-file"], "cannot open no-such-file"),
    ] {
        let output = ttysieve(args, "");
        assert_eq!(output.status.code(), Some(2));
        assert!(warnings(&output).concat().contains(cause), "{args:?}: {:?}", warnings(&output));
    }
}

#[test]
fn the_line_cap_takes_units() {
    let line = "x".repeat(1030);
    let with_cap = |cap| ttysieve(&["unwrap", "--cols", "80", "--line-cap", cap], &line);
    assert_eq!(stdout(&with_cap("2M")).lines().count(), 1);
    assert_eq!(stdout(&with_cap("1K")).lines().count(), 2);
    assert_eq!(with_cap("2G").status.code(), Some(2));
}
