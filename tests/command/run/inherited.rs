//! Whatever state our parent leaves us in: blocked and ignored signals, a group
//! and a session with the id 0, or the place of a container's first process.

use std::fs;
use std::process::Command;

use rustix::process::Signal;

use super::harness::{Finished, Run, SPIN, wait_for_stop};
use super::terminal::{enter, file, shell};
use crate::support::{BIN, installed, stdout, unavailable};

/// Runs the rest as the first process of a PID namespace. The leaders of its group
/// and its session stay outside.
const CONTAIN: [&str; 6] =
    ["unshare", "--map-root-user", "--pid", "--kill-child", "--mount-proc", "--"];

/// `argv` in a PID namespace, with `ttysieve` as `$T`.
fn container(argv: &[&str]) -> Command {
    let mut command = Command::new(CONTAIN[0]);
    command.args(&CONTAIN[1..]).args(argv).env("T", BIN);
    command
}

fn can_contain() -> bool {
    match container(&["ps", "-o", "pgid=,sid=", "1"]).output() {
        Ok(ids) if ids.status.success() => {
            assert_eq!(stdout(&ids).split_whitespace().collect::<Vec<_>>(), ["0", "0"]);
            true
        }
        _ => unavailable("a PID namespace from unshare"),
    }
}

fn contained(argv: &[&str]) -> Finished {
    Run::of(container(argv)).finish()
}

#[test]
fn blocked_signals_still_reach_us_and_the_command() {
    for wiring in ["--no-pty", "--pty"] {
        let mut command = Command::new("env");
        let script = "echo $$ > pid; exec sleep 600";
        command.args(["--block-signal", BIN, "run", wiring, "--", "sh", "-c", script]);
        let mut run = Run::of(command);
        let pid = run.pid_in("pid");
        for (signal, is_stopped) in [(Signal::TSTP, true), (Signal::CONT, false)] {
            run.signal(signal);
            wait_for_stop(run.pid(), is_stopped);
            wait_for_stop(pid, is_stopped);
        }
        run.signal(Signal::TERM);
        assert_eq!(run.code(), Some(143), "{wiring}");
    }
}

#[test]
fn nohup_still_protects_the_command() {
    let script = format!("trap 'exit 9' USR1; {SPIN}");
    let mut command = Command::new("nohup");
    command.args([BIN, "run", "--", "sh", "-c", &script]);
    let mut run = Run::of(command);
    run.pid_in("pid");
    run.signal(Signal::HUP);
    run.signal(Signal::USR1);
    assert_eq!(run.code(), Some(9));
}

#[test]
fn the_exit_is_seen_with_sigchld_blocked_or_ignored() {
    for state in ["--block-signal=CHLD", "--ignore-signal=CHLD"] {
        let mut command = Command::new("env");
        command.args([state, BIN, "run", "--", "sh", "-c", "sleep 0.1; exit 3"]);
        Run::of(command).finish().assert(3, "");
    }
}

#[test]
fn a_filter_is_checked_under_nohup_and_with_sigchld_ignored() {
    for (state, filter) in [("HUP", "kill -HUP $PPID; cat"), ("CHLD", "cat")] {
        let mut command = Command::new("env");
        command.args([&format!("--ignore-signal={state}"), BIN, "check", "--size=2"]);
        command.args(["--timeout=60s", "--allow-held", "--", "sh", "-c", filter]);
        Run::of(command).finish().assert(0, "");
    }
}

#[test]
fn tmux_is_read_with_sigchld_ignored() {
    let Some(tmux) = shell() else { return };
    let mut command = Command::new("env");
    command.args(["--ignore-signal=CHLD", BIN, "snapshot", "--tmux", "main", "--tmux-socket"]);
    assert!(stdout(&command.arg(tmux.socket()).output().unwrap()).contains("ready>"));
}

#[test]
fn every_subcommand_runs_a_command_in_a_container() {
    if !can_contain() {
        return;
    }
    let cases: [(&[&str], i32); 5] = [
        (&["run"], 3),
        (&["run", "--pty"], 3),
        (&["capture", "--out", "file"], 3),
        (&["probe"], 1),
        (&["wait", "--until", "hello"], 0),
    ];
    for (args, code) in cases {
        // A stop that no shell could undo is not obeyed.
        let script = ["--", "sh", "-c", "kill -TSTP $PPID; sleep 0.1; echo hello; exit 3"];
        let as_second = ["sh", "-c", r#""$T" "$@"; exit"#, "sh"];
        for start in [&[BIN][..], &as_second] {
            contained(&[start, args, &script].concat()).assert(code, "");
        }
    }
}

#[test]
fn a_job_in_a_session_with_no_id_is_suspended_and_resumed() {
    if !can_contain() || !installed("perl") {
        return;
    }
    let script = r#"
        perl -e 'setpgrp; exec @ARGV' "$T" run -- sh -c 'kill -TSTP $PPID; sleep 0.1; exit 3' &
        until ps -o stat= $! | grep '^[TZ]' || ! kill -0 $!; do sleep 0.02; done
        kill -CONT $!; wait $!"#;
    let finished = contained(&["sh", "-c", script]);
    finished.assert(3, "");
    assert!(finished.text().starts_with('T'), "{finished:?}");
}

#[test]
fn an_interrupted_first_process_exits_130() {
    if !can_contain() {
        return;
    }
    for args in [&["run"][..], &["probe"], &["capture", "--out", "file"], &["wait", "--until=x"]] {
        let script = ["--", "sh", "-c", "kill -INT $PPID; exec sleep 600"];
        contained(&[&[BIN], args, &script].concat()).assert(130, "");
    }
}

#[test]
fn orphans_are_reaped_though_no_other_process_would() {
    if !can_contain() {
        return;
    }
    let script = "(sleep 0.1 & echo $! > orphan); read -r orphan < orphan
        while test -d /proc/$orphan; do sleep 0.02; done; exit 3";
    // `timeout` waits for its own child alone.
    for start in [&[BIN][..], &["timeout", "60", BIN]] {
        contained(&[start, &["run", "--max", "30s", "--", "sh", "-c", script]].concat())
            .assert(3, "");
    }
}

#[test]
fn a_contained_command_has_the_keyboard_and_leaves_the_modes_as_they_were() {
    if !can_contain() {
        return;
    }
    for wiring in ["--pty", "--no-pty"] {
        let Some(tmux) = shell() else { return };
        let program = "stty -echo; echo > ready; read -r a; echo $a > out";
        // A script, since an interactive shell may mend the modes itself.
        let script = format!("$T run {wiring} -- sh -c '{program}'; stty -g > after");
        fs::write(tmux.folder().join("script"), script).unwrap();
        enter(&tmux, &format!("stty -g > before; {} sh script", CONTAIN.join(" ")));
        file(&tmux, "ready");
        enter(&tmux, "typed");
        assert_eq!(file(&tmux, "out"), "typed\n", "{wiring}");
        assert_eq!(file(&tmux, "after"), file(&tmux, "before"), "{wiring}");
    }
}

#[test]
fn a_first_process_in_the_background_keeps_its_limit() {
    if !can_contain() {
        return;
    }
    for wiring in ["--pty", "--no-pty"] {
        let Some(tmux) = shell() else { return };
        let run = format!("{} $T run {wiring} --max 300ms -- cat", CONTAIN.join(" "));
        enter(&tmux, &format!("({run}; echo $? > status) &"));
        assert_eq!(file(&tmux, "status"), "124\n", "{wiring}");
    }
}
