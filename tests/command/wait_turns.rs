//! `ttysieve wait` drives real programs in tmux, through several turns.

use std::process::Output;

use serde_json::Value;

use crate::support::tmux::Tmux;
use crate::support::{command, installed};

const BASH: [&str; 5] = ["env", "PS1=$ ", "HISTFILE=/dev/null", "bash", "--norc"];

fn start(program: &str, argv: &[&str], prompt: &str) -> Option<Tmux> {
    let tmux = installed(program).then(|| Tmux::start(40, 8, argv))??;
    tmux.wait_for(prompt);
    Some(tmux)
}

fn wait(tmux: &Tmux, flags: &[&str]) -> Output {
    let mut wait = command(&["wait", "--json", "--tmux=main", "--tmux-socket"]);
    wait.arg(tmux.socket()).args(flags).output().unwrap()
}

#[track_caller]
fn turn(tmux: &Tmux, send: &str, flags: &[&str]) -> Value {
    let output = wait(tmux, &[&["--timeout=60", "--send", send], flags].concat());
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The screen's last rows that have text.
fn last_rows(tmux: &Tmux, count: usize) -> Vec<String> {
    let screen = tmux.screen();
    let rows: Vec<_> = screen.trim_end().lines().map(str::to_owned).collect();
    rows[rows.len().saturating_sub(count)..].to_vec()
}

#[test]
fn bash_answers_each_turn_anew() {
    let Some(tmux) = start("bash", &BASH, "$") else { return };
    for count in 1..=5 {
        let report = turn(&tmux, "sleep 0.2; echo DONE $((++n))\n", &["--until=DONE"]);
        assert_eq!(report["line"], format!("DONE {count}"));
    }
    let scrolled = turn(&tmux, "seq 300; echo DONE last; seq 300\n", &["--until=DONE"]);
    assert_eq!(scrolled["line"], "DONE last");
    turn(&tmux, "sleep 0.3; echo é港\n", &["--until=$ "]);
    assert_eq!(last_rows(&tmux, 2), ["é港", "$"]);
    turn(&tmux, "sleep 0.3; clear\n", &["--until=$ "]);
    assert_eq!(last_rows(&tmux, 8), ["$"]);

    let long = format!(": {}DONE\n", "word ".repeat(400));
    let echo = wait(&tmux, &["--send", &long, "--until=DONE", "--timeout=2s"]);
    assert_eq!(echo.status.code(), Some(124), "{echo:?}");
    tmux.wait_for(" DONE\n$");
}

#[test]
fn like_turns_are_told_apart_in_a_full_history() {
    let Some(tmux) = start("bash", &BASH, "$") else { return };
    tmux.run(&["set", "-g", "history-limit", "50"]);
    tmux.run(&[&["new-window", "-k", "-t", "main:0"][..], &BASH].concat());
    turn(&tmux, "yes $ | head -99\n", &["--until=$ ", "--stable=200ms"]);
    // tmux drops five rows at once, so one of these makes the history shorter.
    (0..6).for_each(|_| _ = turn(&tmux, "\n", &["--until=$ "]));
    assert_eq!(tmux.run(&["display", "-p", "-t", "main", "#{history_limit}"]).trim(), "50");
}

#[test]
fn a_busy_bash_is_typed_at_and_interrupted() {
    let Some(tmux) = start("bash", &BASH, "$") else { return };
    turn(&tmux, "echo busy; sleep 1.5\n", &["--until=busy"]);
    assert_eq!(turn(&tmux, "sleep 0.2; echo next\n", &["--until=next"])["line"], "next");
    turn(&tmux, "echo busy; sleep 300\n", &["--until=busy"]);
    turn(&tmux, "\x03", &["--regex", r"--until=^\$ $"]);

    let spin = r"printf 'esc to stop'; sleep 1.2; printf '\r\033[Kover\n'";
    turn(&tmux, &format!("clear; {spin}\n"), &["--gone=esc to stop"]);
    assert_eq!(last_rows(&tmux, 8)[0], "over");
    turn(&tmux, "seq 9 | while read i; do echo $i; done\n", &["--until=9", "--stable=300ms"]);
    assert_eq!(last_rows(&tmux, 2)[0], "9");
}

#[test]
fn python_gives_a_new_prompt_and_the_same_answer_again() {
    let Some(tmux) = start("python3", &["env", "HOME=.", "python3", "-q"], ">>>") else { return };
    turn(&tmux, "from time import sleep\n", &["--until=>>> "]);
    for count in 1..=4 {
        turn(&tmux, &format!("sleep(0.2) or {count} * 11\n"), &["--until=>>> "]);
        assert_eq!(last_rows(&tmux, 2), [format!("{}", count * 11), ">>>".to_owned()]);
    }
    for _ in 0..3 {
        assert_eq!(turn(&tmux, "sleep(0.2) or 44\n", &["--until=44"])["line"], "44");
    }
    let typed_ahead = "sleep(0.7)\nif 1:\n sleep(0.2); print('DONE', 2)\n\n";
    assert_eq!(turn(&tmux, typed_ahead, &["--until=DONE"])["line"], "DONE 2");
    turn(&tmux, "\n", &["--until=>>> ", "--stable=300ms"]);
    let failed = turn(&tmux, "1 / 0\n", &["--until=44", "--regex", r"--until=\w+Error"]);
    assert_eq!((&failed["pattern"], &failed["text"]), (&1.into(), &"ZeroDivisionError".into()));
    assert_eq!(wait(&tmux, &["--new", "--until=>>> x", "--timeout=0"]).status.code(), Some(124));
}

#[test]
fn vim_edits_and_what_it_covered_is_still_old() {
    let Some(tmux) = start("vim", &BASH, "$") else { return };
    turn(&tmux, "echo MARK 1\n", &["--until=MARK"]);
    turn(&tmux, "vim -u NONE -i NONE -N -n note; sleep 0.3; echo MARK 2\n", &["--until=~"]);
    turn(&tmux, "i", &["--until=INSERT"]);
    turn(&tmux, "tide\x1b", &["--gone=INSERT"]);
    for _ in 0..2 {
        assert_eq!(turn(&tmux, ":echo 'said'\n", &["--until=said"])["line"], "said");
    }
    turn(&tmux, ":w\n", &["--until=written"]);
    assert_eq!(std::fs::read_to_string(tmux.folder().join("note")).unwrap(), "tide\n");
    assert_eq!(turn(&tmux, ":q\n", &["--until=MARK"])["line"], "MARK 2");
}

#[test]
fn keys_go_to_the_program_or_nowhere() {
    let Some(tmux) = start("bash", &BASH, "$") else { return };
    tmux.run(&["copy-mode", "-t", "main"]);
    let refused = wait(&tmux, &["--send=q", "--until=a"]);
    assert_eq!(refused.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("copy mode"));
    tmux.run(&["send-keys", "-t", "main", "q"]);

    tmux.run(&["set", "-w", "-t", "main", "remain-on-exit", "on"]);
    let dead = wait(&tmux, &["--send=exit 7;", "--enter", "--until=never", "--timeout=60"]);
    let report: Value = serde_json::from_slice(&dead.stdout).unwrap();
    assert_eq!((&report["reason"], &report["exit_status"]), (&"ended".into(), &7.into()));
}
