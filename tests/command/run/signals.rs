//! Signals reach the command, whatever else is stuck.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::time::Duration;

use rustix::process::Signal;

use super::harness::{Run, SPIN, is_alive, lines_in, run, wait_for_death, wait_for_stop};
use crate::support::BIN;

#[test]
fn each_signal_is_passed_on() {
    // If the tests run under `nohup`, this keeps `run` from inheriting that.
    let always = std::sync::Arc::new(true.into());
    signal_hook::flag::register_conditional_default(Signal::HUP.as_raw(), always).unwrap();
    let signals = [
        ("INT", Signal::INT),
        ("TERM", Signal::TERM),
        ("HUP", Signal::HUP),
        ("QUIT", Signal::QUIT),
        ("USR1", Signal::USR1),
        ("USR2", Signal::USR2),
        ("WINCH", Signal::WINCH),
    ];
    for wiring in ["--no-pty", "--pty"] {
        for (name, signal) in signals {
            let script = format!("ulimit -c 0; trap 'echo got {name}; exit 9' {name}; {SPIN}");
            let mut run = Run::start(&[wiring], &script);
            run.pid_in("pid");
            run.signal(signal);
            let finished = run.finish();
            assert_eq!(finished.code, Some(9), "{name} {wiring}");
            assert!(finished.text().contains(&format!("got {name}")), "{finished:?}");
        }
    }
}

#[test]
fn a_signal_reaches_the_whole_group() {
    let mut run = Run::start(&[], "sh -c 'echo $$ > pid; exec sleep 600' & wait");
    let grandchild = run.pid_in("pid");
    run.signal(Signal::TERM);
    assert_eq!(run.code(), Some(143));
    wait_for_death(grandchild);
}

#[test]
fn a_second_term_ends_a_command_that_ignores_the_first() {
    let mut run = Run::start(&[], &format!("trap 'echo >> got' TERM; {SPIN}"));
    let pid = run.pid_in("pid");
    run.signal(Signal::TERM);
    lines_in(&run.path("got"));
    std::thread::sleep(Duration::from_millis(200));
    assert!(is_alive(pid));
    run.signal(Signal::TERM);
    assert_eq!(run.code(), Some(137));
}

#[test]
fn a_signal_ends_a_run_whose_viewer_never_reads() {
    // The second command has exited by then, with its output undelivered.
    let scripts = ["echo $$ > pid; exec yes", "head -c 100000 /dev/zero; echo $$ > pid"];
    let runs = scripts.map(|script| Run::start(&[], script));
    runs.iter().for_each(|run| _ = run.pid_in("pid"));
    std::thread::sleep(Duration::from_millis(300));
    runs.iter().for_each(|run| run.signal(Signal::TERM));
    for mut run in runs {
        assert_eq!(run.code(), Some(143));
    }
}

#[test]
fn suspending_stops_the_command_and_the_idle_window() {
    let script = "echo $$ > pid; read -r go; exit 0";
    let runs = ["--no-pty", "--pty"].map(|wiring| {
        let run = Run::start(&[wiring, "--idle", "1s"], script);
        let pid = run.pid_in("pid");
        run.signal(Signal::TSTP);
        wait_for_stop(run.pid(), true);
        wait_for_stop(pid, true);
        run
    });
    std::thread::sleep(Duration::from_millis(1200));
    for mut run in runs {
        run.signal(Signal::CONT);
        wait_for_stop(run.pid_in("pid"), false);
        drop(run.input());
        run.finish().assert(0, "");
    }
}

#[test]
fn a_command_that_stops_itself_stops_nobody_else() {
    run(&["--idle", "500ms"], "kill -TSTP $$").assert(124, "--idle");
}

#[test]
fn an_interrupt_that_kills_the_command_kills_us_once_the_files_are_written() {
    let cases: [(&[&str], &str); 3] = [
        (&["run", "--journal", "file"], r#""signal":2"#),
        (&["run", "--pty", "--journal", "file"], r#""signal":2"#),
        (&["capture", "--out", "file"], "hello"),
    ];
    let interrupt = |args: &[&str]| {
        let folder = tempfile::tempdir().unwrap();
        let script = ["--", "sh", "-c", "echo hello; kill -INT $PPID; exec sleep 600"];
        let output = Command::new(BIN).args(args).args(script).current_dir(&folder).output();
        let output = output.unwrap();
        assert_eq!(output.status.signal(), Some(Signal::INT.as_raw()), "{args:?}");
        (folder, output.stdout)
    };
    for (args, last_words) in cases {
        assert!(lines_in(&interrupt(args).0.path().join("file")).contains(last_words), "{args:?}");
    }
    assert!(interrupt(&["probe"]).1.starts_with(b"shape"));
}

#[test]
fn any_other_interrupt_is_an_exit_status() {
    run(&[], "kill -INT $$").assert(130, "");
    run(&[], &format!("trap 'exit 130' INT; kill -INT $PPID; {SPIN}")).assert(130, "");
}
