//! What a script shares with a run, its input and its outputs, behaves as without one.

use std::io::Write;
use std::process::Command;

use rustix::process::Signal;

use super::harness::{Run, SPIN, WHOLE_RUN, lines_in, run, wait_for_death};
use crate::support::{BIN, fixture, stdout, ttysieve};

/// What a script prints, in a folder that it may use. It has `ttysieve` as `$T`.
fn shell(folder: &tempfile::TempDir, script: &str) -> String {
    stdout(
        &Command::new("sh")
            .args(["-c", script])
            .env("T", BIN)
            .current_dir(folder)
            .output()
            .unwrap(),
    )
}

#[cfg(target_os = "linux")]
#[test]
fn input_that_the_command_does_not_read_is_left_for_the_loop() {
    let folder = tempfile::tempdir().unwrap();
    for way in ["run --journal j", "run --pty", "capture --out c", "probe"] {
        let body =
            format!("while read x; do $T {way} -- sh -c 'sleep 0.05' >/dev/null; echo $x; done");
        let script = format!("printf 'a\\nb\\nc\\n' > lines; cat lines | {body}; {body} < lines");
        assert_eq!(shell(&folder, &script), "a\nb\nc\n".repeat(2), "{way}");

        let one = format!("$T {way} -- sh -c 'read x; echo $x > read' >/dev/null; cat read -");
        let script = format!("cat lines | {{ {one}; }}; {{ {one}; }} < lines");
        assert_eq!(shell(&folder, &script), "a\nb\nc\n".repeat(2), "{way}");
    }
}

#[test]
fn a_long_line_is_typed_whole_and_a_key_passes_an_unread_line() {
    let mut long = Run::start(&["--pty"], "cat > typed");
    let text = format!("{}\n", "x".repeat(20_000)).repeat(2);
    long.input().write_all(text.as_bytes()).unwrap();
    long.finish().assert(0, "");
    assert!(lines_in(&long.path("typed")) == text);

    let mut busy = Run::start(&["--pty"], SPIN);
    let mut input = busy.input();
    input.write_all(b"unread\n").unwrap();
    std::io::Read::read_exact(busy.child.stdout.as_mut().unwrap(), &mut [0; 8]).unwrap();
    busy.pid_in("pid");
    input.write_all(b"\x03").unwrap();
    assert_eq!(busy.code(), Some(130));
}

#[test]
fn outputs_that_lead_to_one_place_keep_their_order() {
    let run = "$T run -- sh -c 'for i in $(seq 200); do echo a; echo b >&2; done'";
    let script = format!("{run} 2>&1; {run} > both 2>&1; cat both");
    assert_eq!(shell(&tempfile::tempdir().unwrap(), &script), "a\nb\n".repeat(400));
}

#[test]
fn a_reader_who_has_gone_hides_no_failure() {
    for wiring in ["--no-pty", "--pty"] {
        let script = "read -r go; echo a; sleep 0.1; echo b; exit 3";
        let mut run = Run::start(&[wiring], script);
        drop(run.child.stdout.take());
        drop(run.input());
        assert_eq!((run.code(), run.complaints().as_str()), (Some(3), ""), "{wiring}");
    }
}

#[test]
fn a_child_that_outlives_the_run_is_still_heard() {
    let folder = tempfile::tempdir().unwrap();
    let child = "(until test -e over; do sleep 0.05; done; echo up; echo also >&2; echo > alive) &";
    let script = format!(
        "$T run -- sh -c '{child}' > out 2> errors &
        $T run --pty -- sh -c '{child}' > pty &
        $T run --json -- sh -c '{child}' > json 2> aside &
        wait; touch over"
    );
    shell(&folder, &script);
    let holds = |name, text: &str| {
        let has_it = || lines_in(&folder.path().join(name)).contains(text).then_some(());
        crate::support::eventually(name, has_it);
    };
    for (name, text) in [("out", "up"), ("errors", "also"), ("pty", "up\r\nalso"), ("aside", "up")]
    {
        holds(name, text);
    }
    holds("alive", "\n");
    assert_eq!(lines_in(&folder.path().join("json")).lines().count(), 1);
}

#[test]
fn a_command_that_stops_its_parent_still_meets_the_limit() {
    // On a PTY the parent is the session's leader, which this run has started.
    let runs =
        [(); 8].map(|()| Run::start(&["--pty", "--max", "1"], "kill -STOP $PPID; sleep 600"));
    for mut run in runs {
        run.finish().assert(124, "--max");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_killed_run_takes_its_command_along() {
    let run = Run::start(&[], SPIN);
    let command = run.pid_in("pid");
    run.signal(Signal::KILL);
    wait_for_death(command);
}

#[test]
fn json_is_what_peek_prints() {
    let recording = std::fs::read(fixture("claude/2.1.358/plain.jsonl")).unwrap();
    let printed = [b"text\n", &recording[..], b"{\"cut"].concat();
    let script = format!("echo text; {WHOLE_RUN}; printf '{{\"cut'");
    assert_eq!(run(&["--json"], &script).text(), stdout(&ttysieve(&["peek", "--json"], printed)));
    let ended = run(&["--json", "--max", "100ms"], "exec sleep 600");
    assert_eq!(
        (ended.code, ended.text()),
        (Some(124), &*stdout(&ttysieve(&["peek", "--json"], "")))
    );
}
