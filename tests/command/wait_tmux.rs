//! `ttysieve wait` on a real tmux.

use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Output, Stdio};

use crate::support::tmux::Tmux;
use crate::support::{command, eventually};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

/// Runs the real tmux and logs each call. While there is a file `hold`, a look
/// waits, and says so with a file `held`.
const GATE: &str = r#"#!/bin/sh
cd "${0%/*}"; PATH=${PATH#*:}
case "$*" in *history_size*)
    while [ -e hold ]; do : >held; sleep 0.02; done
    echo "$*" >>looks
esac
exec tmux "$@"
"#;

/// A pane of 12 by 5 that runs `script`. A `read _` in it waits for [`go_on`].
fn pane(history_limit: usize, script: &str) -> Option<Tmux> {
    let tmux = Tmux::start(12, 5, &["cat"])?;
    // Through a child, so that no thread of ours holds it open for writing.
    let write = ["-c", r#"printf %s "$0" >tmux"#, GATE];
    assert!(Command::new("sh").args(write).current_dir(tmux.folder()).status().unwrap().success());
    std::fs::set_permissions(tmux.folder().join("tmux"), PermissionsExt::from_mode(0o755)).unwrap();
    tmux.run(&["set", "-g", "history-limit", &history_limit.to_string()]);
    tmux.run(&["new-window", "-t", "main:", "sh", "-c", &format!("stty -echo; {script}; read _")]);
    Some(tmux)
}

fn go_on(tmux: &Tmux) {
    tmux.run(&["send-keys", "-t", "main", "Enter"]);
}

fn start(tmux: &Tmux, until: &str, flags: &[&str]) -> Child {
    let mut wait = command(&["wait", "--json", "--tmux=main", "--until", until]);
    let path = format!("{}:{}", tmux.folder().display(), std::env::var("PATH").unwrap());
    wait.args(flags).arg("--tmux-socket").arg(tmux.socket()).env("PATH", path);
    wait.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn looks(tmux: &Tmux) -> Vec<String> {
    let log = std::fs::read_to_string(tmux.folder().join("looks")).unwrap_or_default();
    log.lines().map(str::to_owned).collect()
}

/// Does `act` after the wait's first whole read of the pane, and between two looks.
fn between_looks(tmux: &Tmux, act: impl FnOnce()) {
    eventually("three looks", || (looks(tmux).len() >= 3).then_some(()));
    std::fs::write(tmux.folder().join("hold"), "").unwrap();
    eventually("a held look", || tmux.folder().join("held").exists().then_some(()));
    act();
    std::fs::remove_file(tmux.folder().join("hold")).unwrap();
}

fn finish(wait: Child) -> (Option<i32>, Value, String) {
    let Output { status, stdout, stderr } = wait.wait_with_output().unwrap();
    let complaint = String::from_utf8_lossy(&stderr).into_owned();
    (status.code(), serde_json::from_slice(&stdout).unwrap_or_default(), complaint)
}

#[test]
fn finds_what_a_plain_capture_misses() {
    let Some(tmux) = pane(100, "printf 'first\\nstatus: push refused\\nPassword: '") else {
        return;
    };
    assert!(!tmux.wait_for("Password").contains("push refused"));
    let (status, report, _) = finish(start(&tmux, "push refused", &["--timeout=60"]));
    assert_eq!(status, Some(0));
    let keys = ["matched", "line", "row", "column", "degraded"].map(|key| report[key].clone());
    assert_eq!(json!(keys), json!([true, "status: push refused", 1, 8, null]));
    assert_eq!(finish(start(&tmux, "Password: ", &["--timeout=60"])).0, Some(0));

    let (status, report, _) = finish(start(&tmux, "firststatus", &["--timeout=200ms"]));
    assert_eq!((status, &report["matched"]), (Some(124), &json!(false)));
    assert!(report["elapsed_ms"].as_u64().unwrap() >= 200);
}

#[test]
fn a_column_is_counted_as_tmux_counts_it() {
    let Some(tmux) = pane(100, "printf 'কা\u{ad}👩\u{200d}💻 at'") else { return };
    tmux.wait_for("at");
    let cursor: u64 = tmux.run(&["display", "-pt", "main", "#{cursor_x}"]).trim().parse().unwrap();
    assert_eq!(finish(start(&tmux, "at", &["--timeout=60"])).1["column"], cursor - 2);
}

#[test]
fn finds_what_scrolled_past_before_the_first_look() {
    let Some(tmux) = pane(2000, "echo status: push refused; seq 1000; printf end") else { return };
    tmux.wait_for("end");
    assert_eq!(finish(start(&tmux, "push refused", &["--timeout=60"])).1["row"], -998);
}

#[test]
fn finds_what_scrolled_past_between_two_looks() {
    let marker = "echo status: push refused";
    for (limit, before, burst) in [
        (2000, "true", format!("{marker}; seq 900")),
        (2000, "seq 500", format!("{marker}; seq 900")),
        (100, "seq 5000", format!("{marker}; seq 70")),
        (2000, "seq 5000", format!("seq 3000; {marker}; seq 1500")),
        (2000, "seq 500", format!("printf '\\033[3J'; {marker}; seq 498")),
        // The history is as long as before, and ends in the same rows.
        (2000, "yes | head -n 5000", format!("{marker}; yes | head -n 997; echo y")),
    ] {
        let script = format!("{before}; printf one; read _; printf '\\r'; {burst}; printf two");
        let Some(tmux) = pane(limit, &script) else { return };
        tmux.wait_for("one");
        let wait = start(&tmux, "^status: push refused$", &["--regex", "--timeout=60"]);
        between_looks(&tmux, || {
            go_on(&tmux);
            assert!(!tmux.wait_for("two").contains("refused"));
        });
        let (status, report, complaint) = finish(wait);
        assert_eq!(status, Some(0), "{script}: {complaint}");
        assert!(report["row"].as_i64().unwrap() < -60);
    }
}

#[test]
fn says_when_rows_were_lost_and_when_the_pane_closed() {
    let Some(tmux) = pane(100, "seq 50; printf one; read _; seq 9000; printf two") else { return };
    tmux.wait_for("one");
    let wait = start(&tmux, "never", &["--timeout=60"]);
    between_looks(&tmux, || {
        go_on(&tmux);
        tmux.wait_for("two");
    });
    let seen = looks(&tmux).len();
    eventually("more looks", || (looks(&tmux).len() > seen + 2).then_some(()));
    go_on(&tmux);
    let (status, report, complaint) = finish(wait);
    assert_eq!((status, &report["matched"]), (Some(1), &json!(false)));
    assert!(complaint.contains("history-limit") && complaint.contains("closed"), "{complaint}");
}

#[test]
fn a_dead_pane_is_searched_and_ends_the_wait() {
    let Some(tmux) = pane(100, "read _; echo last words; seq 20; printf end") else { return };
    tmux.run(&["set", "-w", "-t", "main", "remain-on-exit", "on"]);
    go_on(&tmux);
    tmux.wait_for("end");
    go_on(&tmux);
    assert_eq!(finish(start(&tmux, "never", &["--timeout=60"])).0, Some(1));
    assert_eq!(finish(start(&tmux, "last words", &["--timeout=60"])).0, Some(0));
}

#[test]
fn most_looks_at_a_long_history_are_shallow() {
    let Some(tmux) = pane(50_000, "seq 30000; printf end; read _; echo finished") else { return };
    tmux.wait_for("end");
    let wait = start(&tmux, "finished", &["--timeout=60"]);
    eventually("many looks", || (looks(&tmux).len() >= 20).then_some(()));
    go_on(&tmux);
    assert_eq!(finish(wait).0, Some(0));
    let (shallow, deep): (Vec<_>, Vec<_>) =
        looks(&tmux).into_iter().partition(|look| look.ends_with("-S -128"));
    assert!((1..=shallow.len() / 4).contains(&deep.len()), "{deep:?}");
}

#[test]
fn a_timeout_fires_in_a_flood_and_when_tmux_hangs() {
    let Some(tmux) = pane(2000, "yes") else { return };
    tmux.wait_for("y");
    assert_eq!(finish(start(&tmux, "never", &["--timeout=300ms"])).0, Some(124));

    let server = tmux.run(&["display-message", "-p", "#{pid}"]);
    let server = Pid::from_raw(server.trim().parse().unwrap()).unwrap();
    kill_process(server, Signal::STOP).unwrap();
    let (status, _, complaint) = finish(start(&tmux, "never", &["--timeout=0"]));
    kill_process(server, Signal::CONT).unwrap();
    assert_eq!(status, Some(124));
    assert!(complaint.contains("did not answer"), "{complaint}");
}

#[test]
fn a_missing_pane_is_exit_2() {
    let Some(tmux) = pane(100, "true") else { return };
    tmux.run(&["rename-session", "-t", "main", "other"]);
    let (status, _, complaint) = finish(start(&tmux, "text", &[]));
    assert_eq!(status, Some(2));
    assert!(complaint.contains("can't find"), "{complaint}");
}
