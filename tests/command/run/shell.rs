//! `run` must not change how a shell behaves. Each test is in bash, in a real tmux.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::process::CommandExt;

use rustix::process::{Pid, Signal, kill_process};

use super::harness::{is_alive, lines_in, pid_in, wait_for_death, wait_for_stop};
use super::terminal::{enter, file, pane, press};
use crate::support::tmux::Tmux;
use crate::support::{BIN, eventually, installed};

/// The ways in which a command can be wired on a terminal.
pub(super) const WIRINGS: [&str; 4] = ["", "--journal j", "--pty", "--no-pty"];

/// Writes its process id to `pid`, and runs until there is a file `go`.
pub(super) const HOLD: &str = "echo $$ > pid; until test -e go; do sleep 0.02; done";

pub(super) fn bash() -> Option<Tmux> {
    installed("bash").then_some(())?;
    let tmux = pane("PS1='ready> ' HISTFILE= LESSHISTFILE=- exec bash --norc -i")?;
    tmux.wait_for("ready>");
    Some(tmux)
}

pub(super) fn write(tmux: &Tmux, name: &str, text: &str) {
    fs::write(tmux.folder().join(name), text).unwrap();
}

pub(super) fn pid(tmux: &Tmux, name: &str) -> Pid {
    pid_in(&tmux.folder().join(name))
}

pub(super) fn type_text(tmux: &Tmux, text: &str) {
    tmux.run(&["send-keys", "-t", "main", "-l", text]);
}

/// Whether the pane's own terminal has this `stty` setting.
fn has_mode(tmux: &Tmux, mode: &str) -> bool {
    let name = tmux.run(&["display", "-p", "#{pane_tty}"]);
    let terminal = fs::File::open(name.trim()).unwrap();
    let modes = std::process::Command::new("stty").arg("-a").stdin(terminal).output().unwrap();
    String::from_utf8(modes.stdout).unwrap().split_whitespace().any(|word| word == mode)
}

fn wait_for_mode(tmux: &Tmux, mode: &str) {
    eventually(mode, || has_mode(tmux, mode).then_some(()));
}

#[test]
fn ctrl_c_ends_a_scripts_loop() {
    for (flags, first) in WIRINGS.iter().flat_map(|flags| [(flags, ""), (flags, "stty -echo;")]) {
        let Some(tmux) = bash() else { return };
        let run = format!("$T run {flags} -- sh -c '{first} echo $$ > pid; exec sleep 600'");
        write(&tmux, "script", &format!("for i in 1 2; do {run}; echo > went_on; done"));
        enter(&tmux, "sh -c 'trap : INT; bash script; echo $? > status'");
        let command = pid(&tmux, "pid");
        wait_for_mode(&tmux, if first.is_empty() { "echo" } else { "-echo" });
        press(&tmux, "C-c");
        assert_eq!(file(&tmux, "status"), "130\n", "{flags} {first}");
        assert!(!tmux.folder().join("went_on").exists() && !is_alive(command), "{flags} {first}");
    }
}

#[test]
fn a_loop_goes_on_if_the_command_handles_ctrl_c_or_interrupts_itself() {
    let handles = format!("trap \"exit 9\" INT; {HOLD}");
    let cases = [
        (handles.clone(), "9\n"),
        (format!("stty -echo; {handles}"), "9\n"),
        ("stty raw; echo $$ > pid; head -c 1; kill -INT $$".to_owned(), "130\n"),
    ];
    for (program, status) in cases {
        let Some(tmux) = bash() else { return };
        write(&tmux, "script", &format!("$T run -- sh -c '{program}'; echo $? > status"));
        enter(&tmux, "bash script");
        pid(&tmux, "pid");
        wait_for_mode(&tmux, if program.starts_with("stty") { "-isig" } else { "isig" });
        press(&tmux, "C-c");
        assert_eq!(file(&tmux, "status"), status, "{program}");
    }
}

#[test]
fn output_reaches_the_terminal_as_it_would_without_run() {
    let program =
        r"printf 'a\nb\r\n'; stty raw; printf 'c\nd'; head -c 1; stty sane; echo e; echo f";
    let seen = ["", "$T run --"].map(|run| {
        let tmux = pane(&format!("read -r go; {run} sh -c \"{program}\"; echo end"))?;
        let raw = tmux.folder().join("raw");
        tmux.run(&["pipe-pane", "-t", "main", &format!("cat > {}", raw.display())]);
        press(&tmux, "Enter");
        tmux.wait_for("d");
        press(&tmux, "x");
        let read = || fs::read_to_string(&raw).ok().filter(|raw| raw.ends_with("end\r\n"));
        Some(eventually("the last line", read))
    });
    assert_eq!(seen[0], seen[1]);
}

#[test]
fn ctrl_z_stops_a_full_screen_program_and_fg_resumes_it() {
    if !installed("less") || !installed("vim") {
        return;
    }
    let programs = [("less text", "q"), ("vim -u NONE -i NONE -n text", ":q\r"), ("sh pager", "q")];
    for (program, quit) in programs {
        for start in ["$T run --", "$T run --journal j --", "bash script"] {
            let Some(tmux) = bash() else { return };
            write(&tmux, "text", "first line\n");
            write(&tmux, "pager", "less text; true");
            write(&tmux, "script", "$T run -- \"$@\"; exit");
            enter(&tmux, &format!("LESS= {start} {program}"));
            for _ in 0..2 {
                tmux.wait_for("first line");
                press(&tmux, "C-z");
                assert!(!tmux.wait_for("Stopped").contains("first line"), "{start} {program}");
                enter(&tmux, "clear; fg; echo $? >> status");
            }
            tmux.wait_for("first line");
            type_text(&tmux, quit);
            eventually("the exit", || (file(&tmux, "status") == "148\n0\n").then_some(()));
        }
    }
}

#[test]
fn ctrl_z_is_known_in_every_encoding() {
    let keys =
        ["\x1b[122;5u", "\x1b[122;133u", "\x1b[122;69u", "\x1b[1103::122;5u", "\x1b[27;5;122~"];
    // One program stops its group, and the other only itself, behind a launcher.
    for (key, whom) in keys.iter().flat_map(|key| [(key, "0"), (key, "$$")]) {
        let Some(tmux) = bash() else { return };
        let read = format!("stty raw -echo; echo ready; head -c {} > key; stty sane", key.len());
        write(&tmux, "program", &format!("{read}; kill -TSTP {whom}; echo > resumed"));
        enter(&tmux, "clear; $T run -- sh -c 'echo $$ > pid; sh program; true'");
        pid(&tmux, "pid");
        wait_for_mode(&tmux, "-isig");
        type_text(&tmux, key);
        tmux.wait_for("Stopped");
        assert!(!tmux.folder().join("resumed").exists());
        enter(&tmux, "fg");
        file(&tmux, "resumed");
    }
}

#[test]
fn ctrl_z_stops_nothing_if_the_command_ignores_it() {
    let Some(tmux) = bash() else { return };
    let program = "trap \"\" TSTP; echo $$ > pid; read -r a; exit 3";
    enter(&tmux, &format!("$T run -- sh -c '{program}'; echo $? > status"));
    pid(&tmux, "pid");
    press(&tmux, "C-z");
    enter(&tmux, "word");
    assert_eq!(file(&tmux, "status"), "3\n");
}

#[test]
fn runs_that_overlap_leave_the_modes_as_they_were() {
    for (first, order) in [("", "ab"), ("stty raw;", "ab"), ("stty raw;", "ba")] {
        let Some(tmux) = bash() else { return };
        let run = |name| {
            let program = format!("cd {name}; {first} stty -echo -F /dev/tty; {HOLD}");
            format!("(mkdir {name}; $T run -- sh -c '{program}' < /dev/tty; echo > {name}/over)")
        };
        let (a, b) = (run("a"), run("b"));
        let script = format!("{a} & until test -e start; do sleep 0.02; done; {b} & wait");
        write(&tmux, "script", &format!("stty -g > before; {script}; stty -g > after"));
        enter(&tmux, "bash script");
        pid(&tmux, "a/pid");
        wait_for_mode(&tmux, "-isig");
        write(&tmux, "start", "");
        pid(&tmux, "b/pid");
        for name in order.chars() {
            write(&tmux, &format!("{name}/go"), "");
            file(&tmux, &format!("{name}/over"));
        }
        assert_eq!(file(&tmux, "after"), file(&tmux, "before"), "{first} {order}");
    }
}

#[test]
fn a_child_that_the_command_leaves_behind_lives() {
    let Some(tmux) = bash() else { return };
    let starts = WIRINGS.iter().flat_map(|flags| [(flags, "nohup"), (flags, "")]);
    for (n, (flags, nohup)) in starts.enumerate() {
        let child = format!("{nohup} sh -c \"sleep 0.1; echo > lives{n}\" > /dev/null 2>&1 &");
        enter(&tmux, &format!("$T run {flags} -- sh -c '{child}'"));
        file(&tmux, &format!("lives{n}"));
    }
}

#[test]
fn a_fatal_signal_restores_the_terminal_and_ends_the_command() {
    let signals = [Signal::XCPU, Signal::ABORT, Signal::VTALARM, Signal::SYS, Signal::SEGV];
    for (flags, signal) in signals.into_iter().map(|s| ("", s)).chain([("--no-pty", Signal::ABORT)])
    {
        let Some(tmux) = bash() else { return };
        let program = format!(r#"stty raw; printf "\033[?1049h\033[?25ldrawn"; {HOLD}"#);
        write(&tmux, "ours", &format!("echo $$ > us; exec $T run {flags} -- sh -c '{program}'"));
        let script = "ulimit -c 0; stty -g > before; sh ours; echo $? > status; stty -g > after";
        enter(&tmux, &format!("bash -c '{script}'"));
        let command = pid(&tmux, "pid");
        wait_for_mode(&tmux, "-isig");
        kill_process(pid(&tmux, "us"), signal).unwrap();
        assert_eq!(file(&tmux, "after"), file(&tmux, "before"), "{signal:?}");
        assert_eq!(file(&tmux, "status"), format!("{}\n", 128 + signal.as_raw()));
        let modes = || tmux.run(&["display", "-p", "#{alternate_on}#{cursor_flag}"]);
        eventually("the first screen", || (modes() == "01\n").then_some(()));
        wait_for_death(command);
    }
}

#[test]
fn a_killed_run_hangs_up_on_its_command() {
    let Some(tmux) = bash() else { return };
    enter(&tmux, &format!("$T run -- sh -c '{HOLD}' & echo $! > us"));
    let command = pid(&tmux, "pid");
    kill_process(pid(&tmux, "us"), Signal::KILL).unwrap();
    wait_for_death(command);
}

#[test]
fn a_command_that_someone_else_stops_and_resumes_runs_on() {
    let Some(tmux) = bash() else { return };
    enter(&tmux, &format!("$T run -- sh -c '{HOLD}; exit 3'; echo $? > status"));
    let command = pid(&tmux, "pid");
    kill_process(command, Signal::STOP).unwrap();
    wait_for_stop(command, true);
    write(&tmux, "go", "");
    kill_process(command, Signal::CONT).unwrap();
    assert_eq!(file(&tmux, "status"), "3\n");
}

#[test]
fn tostop_stops_a_run_that_would_write_from_the_background() {
    for flags in ["--pty", "--no-pty"] {
        let Some(tmux) = bash() else { return };
        enter(&tmux, &format!("stty tostop; $T run {flags} -- expr 6 '*' 7 & echo $! > us"));
        wait_for_stop(pid(&tmux, "us"), true);
        assert!(!tmux.screen().contains("\n42\n"));
        enter(&tmux, "fg");
        tmux.wait_for("\n42\n");
    }
}

#[test]
fn ctrl_c_at_a_terminal_that_does_not_control_us_reaches_only_the_command() {
    let (mut terminal, side) = pty_process::blocking::open().unwrap();
    let side = || std::os::fd::AsFd::as_fd(&side).try_clone_to_owned().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let script = format!("\"$0\" run -- sh -c 'echo ready; {HOLD}'; echo $? > status");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &script, BIN]).current_dir(&folder).stdin(side()).stdout(side());
    let mut shell = shell.process_group(0).spawn().unwrap();
    terminal.read_exact(&mut [0; 5]).unwrap();
    terminal.write_all(b"\x03").unwrap();
    assert_eq!(lines_in(&folder.path().join("status")), "130\n");
    assert!(shell.wait().unwrap().success());
}
