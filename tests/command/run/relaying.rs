//! Bytes and exit statuses get through, and no stream can hang a run.

use std::io::{Read, Write};
use std::process::Stdio;

use rustix::process::{Signal, kill_process};

use super::harness::{Finished, Run, WHOLE_RUN, command, is_alive, run, wait_for_death};
use crate::support::{fixture, stdout, ttysieve};

const WIRINGS: [&str; 2] = ["--no-pty", "--pty"];

#[test]
fn returns_the_commands_status() {
    for wiring in WIRINGS {
        assert_eq!(run(&[wiring], "exit 0").code, Some(0));
        assert_eq!(run(&[wiring], "exit 37").code, Some(37));
        assert_eq!(run(&[wiring], "kill -KILL $$").code, Some(137));
    }
}

#[test]
fn names_a_command_that_cannot_run() {
    for wiring in WIRINGS {
        let missing = ttysieve(&["run", wiring, "--", "no-such-\x1b[2J"], "");
        Finished::from(missing).assert(2, "cannot run no-such-\\u{1b}[2J: command not found");
        let folder = ttysieve(&["run", wiring, "--", "/"], "");
        Finished::from(folder).assert(2, "cannot run /: Permission denied");
    }
}

#[test]
fn uses_a_pty_only_when_asked_or_on_a_terminal() {
    let script = "for fd in 0 1 2; do test -t $fd && printf $fd; done; true";
    assert_eq!(run(&[], script).text(), "");
    assert_eq!(run(&["--pty"], script).text(), "012");
    assert_eq!(run(&["--pty", "--no-pty"], script).text(), "");
    assert_eq!(run(&["--pty"], "stty size").text(), "24 80\r\n");
}

#[test]
fn renders_events_as_peek_does() {
    let recording = std::fs::read(fixture("claude/2.1.358/plain.jsonl")).unwrap();
    let rendered = stdout(&ttysieve(&["peek"], &recording));
    assert!(!rendered.is_empty() && !rendered.contains("session_id"), "{rendered}");
    let finished = run(&[], WHOLE_RUN);
    assert_eq!((finished.text(), finished.stderr.as_str()), (rendered.as_str(), ""));
    assert_eq!(run(&["--pty"], WHOLE_RUN).text(), rendered.replace('\n', "\r\n"));
    assert_eq!(run(&["--raw"], WHOLE_RUN).stdout, recording);
}

#[test]
fn takes_peeks_flags() {
    let name = "claude/2.1.358/tools.jsonl";
    let recording = std::fs::read(fixture(name)).unwrap();
    let views = [&[][..], &["-q"], &["-v"], &["--dialect", "codex"]].map(|flags| {
        let view = run(flags, &format!(r#"cat "$FIXTURES/{name}""#)).text().to_owned();
        assert_eq!(view, stdout(&ttysieve(&[&["peek"], flags].concat(), &recording)), "{flags:?}");
        view
    });
    assert!(views[1..].iter().all(|view| *view != views[0]));
}

#[test]
fn keeps_standard_error_apart_and_unfiltered() {
    let finished = run(&[], &format!("echo out; {WHOLE_RUN} >&2"));
    assert_eq!(finished.text(), "out\n");
    assert_eq!(
        finished.stderr.as_bytes(),
        std::fs::read(fixture("claude/2.1.358/plain.jsonl")).unwrap()
    );
}

#[test]
fn releases_a_held_brace_at_its_deadline_and_at_the_end() {
    let mut run = Run::start(&[], "printf '{'; read -r go; printf '\\n{\"a\":'");
    let mut first = [0];
    run.child.stdout.as_mut().unwrap().read_exact(&mut first).unwrap();
    assert_eq!(first, *b"{");
    drop(run.input());
    assert_eq!(run.finish().text(), "\n{\"a\":");
}

#[test]
fn passes_every_input_byte_while_output_flows() {
    let input: Vec<u8> = (0..=255).chain(*b"\x1b[17;67R\x1b[?1;2c").cycle().take(3 << 20).collect();
    for flags in [&["--raw"][..], &["--raw", "--journal", "journal"]] {
        let mut run = Run::start(flags, "cat");
        let (mut pipe, copy) = (run.input(), input.clone());
        let writer = std::thread::spawn(move || pipe.write_all(&copy).unwrap());
        assert!(run.finish().stdout == input, "{flags:?}");
        writer.join().unwrap();
    }
}

#[test]
fn drains_all_output_before_exit() {
    for wiring in WIRINGS {
        let finished = run(&[wiring], "head -c 3000000 /dev/zero; exit 3");
        assert_eq!((finished.code, finished.stdout.len()), (Some(3), 3_000_000), "{wiring}");
    }
}

#[test]
fn a_command_need_not_read_a_large_input() {
    for flags in [&["--journal", "journal"][..], &["--pty"]] {
        let mut run = Run::start(flags, "sleep 0.3; echo done");
        let mut pipe = run.input();
        let lines = "line\n".repeat(4 << 20);
        let writer = std::thread::spawn(move || pipe.write_all(lines.as_bytes()));
        let finished = run.finish();
        assert!(finished.code == Some(0) && finished.text().contains("done"), "{flags:?}");
        assert!(writer.join().unwrap().is_err(), "all the input was buffered");
    }
}

#[test]
fn the_end_of_input_reaches_each_reader_of_a_pty() {
    let mut run = Run::start(&["--pty"], "cat > first; cat > second");
    run.input().write_all(b"a line\nhalf a line").unwrap();
    assert_eq!(run.code(), Some(0));
    assert_eq!(std::fs::read(run.path("first")).unwrap(), b"a line\nhalf a line");
    assert_eq!(std::fs::read(run.path("second")).unwrap(), b"");
}

#[test]
fn the_end_of_input_reaches_a_line_editor() {
    if crate::support::installed("bash") {
        let mut run = Run::start(&["--pty"], "HISTFILE= exec bash --norc -i");
        run.input().write_all(b"echo $((6 * 7))\n").unwrap();
        assert!(run.finish().text().contains("42\r\n"));
    }
}

#[test]
fn no_end_of_input_is_typed_while_its_key_is_undefined() {
    let script = "stty raw -echo eof undef; echo $$ > pid; head -c 1 > key
        stty min 0 time 3; cat > after; stty sane; cat";
    let mut run = Run::start(&["--pty"], script);
    run.pid_in("pid");
    run.input().write_all(b"x").unwrap();
    assert_eq!(run.code(), Some(0));
    assert_eq!(std::fs::read(run.path("key")).unwrap(), b"x");
    assert_eq!(std::fs::read(run.path("after")).unwrap(), b"");
}

#[test]
fn a_device_can_be_the_input_and_the_output() {
    let folder = tempfile::tempdir().unwrap();
    for wiring in WIRINGS {
        let mut command = command(folder.path(), &[wiring, "--journal", "j"], "cat; echo; exit 5");
        let status = command.stdin(Stdio::null()).stdout(Stdio::null()).status().unwrap();
        assert_eq!(status.code(), Some(5));
    }
}

#[test]
fn a_closed_output_ends_the_command_quietly() {
    let runs = WIRINGS.map(|wiring| {
        let mut run = Run::start(&[wiring], "echo $$ > pid; while :; do echo y; sleep 0.05; done");
        let pid = run.pid_in("pid");
        drop(run.child.stdout.take());
        (run, pid)
    });
    for (mut run, pid) in runs {
        assert_eq!((run.code(), run.complaints().as_str()), (Some(0), ""));
        wait_for_death(pid);
    }
}

#[test]
fn a_closed_standard_error_ends_nothing() {
    let mut run = Run::start(&[], "head -c 3000000 /dev/zero >&2; exit 6");
    drop(run.child.stderr.take());
    assert_eq!(run.code(), Some(6));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_under_the_output_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let full = std::fs::File::create("/dev/full").unwrap();
    let output = command(folder.path(), &[], "echo hello").stdout(full).output().unwrap();
    Finished::from(output).assert(2, "cannot write to standard output: No space left");
}

#[test]
fn a_command_that_closes_its_output_is_awaited() {
    for wiring in WIRINGS {
        let finished = run(&[wiring], "exec >&- 2>&- <&-; sleep 0.3; exit 4");
        assert_eq!(finished.code, Some(4), "{wiring}");
    }
    let reopened = run(&["--pty"], "exec >&- 2>&- <&-; sleep 0.3; echo back > /dev/tty");
    assert_eq!(reopened.text(), "back\r\n");
}

#[test]
fn a_daemon_that_keeps_the_output_open_is_left_behind() {
    let script = "trap '' HUP; sleep 600 & echo $! > pid; echo parent; exit 7";
    for mut run in WIRINGS.map(|wiring| Run::start(&[wiring, "--idle", "1.5s"], script)) {
        let finished = run.finish();
        let daemon = run.pid_in("pid");
        assert!(is_alive(daemon));
        kill_process(daemon, Signal::KILL).unwrap();
        assert_eq!((finished.code, finished.text().trim()), (Some(7), "parent"));
    }
}

#[test]
fn a_grandchild_that_never_stops_writing_is_left_too() {
    assert_eq!(run(&[], "while echo y; do :; done & exit 8").code, Some(8));
}

#[test]
fn a_script_with_no_interpreter_line_runs_in_the_shell() {
    // The shell writes it, so that no other test's child inherits it open.
    let script =
        r#"echo 'echo "$1"; exit 5' > plain; chmod +x plain; exec "$0" run $1 -- ./plain 'a; $b'"#;
    for flag in ["--no-pty", "--pty"] {
        let folder = tempfile::tempdir().unwrap();
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", script, crate::support::BIN, flag]).current_dir(&folder);
        let output = shell.output().unwrap();
        assert_eq!((output.status.code(), output.stdout.trim_ascii()), (Some(5), &b"a; $b"[..]));
    }
}
