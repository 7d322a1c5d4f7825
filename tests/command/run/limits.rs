//! `--idle` and `--max`. The watchdog's own rules are tested on a fake clock.

use std::io::Read;
use std::time::Duration;

use super::harness::{
    Finished, INIT, Run, WHOLE_RUN, lines_in, records, run, states, wait_for_death,
};
use crate::support::{fixture, ttysieve};

#[test]
fn idle_names_itself() {
    run(&["--idle", "100ms"], "sleep 600")
        .assert(124, "ttysieve: --idle 100ms reached; no progress");
}

#[test]
fn max_ends_a_command_that_makes_progress() {
    let finished = run(&["--idle", "1m", "--max", "500ms"], "while echo; do sleep 0.05; done");
    finished.assert(124, "ttysieve: --max 500ms reached");
}

#[test]
fn heartbeats_retries_and_noise_hide_no_stall() {
    let noises = [
        (r#"grep -m 1 '"heartbeat":true' "$FIXTURES/claude/2.1.358/long-tool.jsonl""#, "--no-pty"),
        (r#"grep -m 1 api_retry "$FIXTURES/claude/2.1.358/retry-recovers.jsonl""#, "--raw"),
        ("echo warning >&2", "--no-pty"),
        ("echo warning >&2", "--pty"),
    ];
    let runs = noises.map(|(noise, flag)| {
        let script = format!("{INIT}; while {noise}; do sleep 0.02; done");
        Run::start(&["--idle", "400ms", flag], &script)
    });
    for mut run in runs {
        run.finish().assert(124, "--idle 400ms reached");
    }
}

#[test]
fn a_limit_ends_the_group_gently_then_by_force() {
    let script = "(trap '' TERM HUP; exec sleep 600) & echo $! > stubborn
        trap 'echo gently; exit 0' TERM; while :; do sleep 0.05; done";
    for mut run in ["--no-pty", "--pty"].map(|flag| Run::start(&[flag, "--max", "1s"], script)) {
        let finished = run.finish();
        finished.assert(124, "--max");
        assert!(finished.text().contains("gently"), "{finished:?}");
        wait_for_death(run.pid_in("stubborn"));
    }
}

#[test]
fn a_limit_ends_a_command_that_is_deaf_or_stopped() {
    let scripts = ["trap '' TERM; sleep 600", "kill -STOP $$"];
    for mut run in scripts.map(|script| Run::start(&["--idle", "500ms"], script)) {
        run.finish().assert(124, "--idle");
    }
}

#[test]
fn linger_ends_a_command_after_its_result_and_exits_as_the_agent_fared() {
    let failed = r#"cat "$FIXTURES/pi/1.10.0/error-401.jsonl""#;
    let gave_up = r#"cat "$FIXTURES/opencode/1.19.5/error-401.jsonl""#;
    for (script, code) in [(WHOLE_RUN, 0), (failed, 1), (gave_up, 1)] {
        let script = format!("sleep 0.3; {script}; sleep 600");
        let mut run = Run::start(&["--linger", "200ms", "--journal", "j"], &script);
        run.finish().assert(code, "--linger 200ms reached; it had finished");
        let expected = ["starting", "working", "finished_but_running", "timed_out", "done"];
        assert_eq!(states(&run.path("j")), expected);
        assert!(lines_in(&run.path("j")).contains(r#""limit":"linger""#));
    }
    run(&["--linger", "1m"], &format!("{WHOLE_RUN}; exit 7")).assert(7, "");
}

#[test]
fn run_and_peek_agree_on_whether_there_was_a_result() {
    let recording = std::fs::read_to_string(fixture("claude/2.1.358/plain.jsonl")).unwrap();
    let work = recording.lines().find(|line| line.contains(r#""type":"assistant""#)).unwrap();
    for (after, is_open) in [(r#"{"type":"next_year"}"#, false), (work, true)] {
        let stream = format!("{recording}{after}\n");
        for args in [&["peek"][..], &["run", "--", "cat"]] {
            let complaints = Finished::from(ttysieve(args, &stream)).stderr;
            assert_eq!(complaints.contains("without a result"), is_open, "{args:?} {after}");
        }
    }
}

#[test]
fn a_run_that_ends_without_a_result_says_so() {
    let script = r#"cat "$FIXTURES/codex/0.177.3/interrupted.jsonl""#;
    let mut run = Run::start(&["--journal", "j"], script);
    run.finish().assert(0, "ended without a result");
    assert_eq!(states(&run.path("j")), ["starting", "working", "ended_without_result"]);
}

#[test]
fn a_slow_viewer_slows_the_command_and_is_no_stall() {
    // That it is not done shows that its output was not taken into memory.
    let script = "head -c 4000000 /dev/zero; echo > done";
    let runs = ["--no-pty", "--pty"].map(|flag| Run::start(&[flag, "--idle", "1s"], script));
    std::thread::sleep(Duration::from_millis(1200));
    for mut run in runs {
        assert!(!run.path("done").exists());
        let finished = run.finish();
        assert_eq!((finished.code, finished.stdout.len()), (Some(0), 4_000_000));
        lines_in(&run.path("done"));
    }
}

#[test]
fn max_passes_while_the_viewer_never_reads() {
    let mut errors = Run::start(&["--max", "300ms"], "yes >&2");
    let scripts = ["yes", "head -c 100000 /dev/zero"];
    for mut run in scripts.map(|script| Run::start(&["--max", "1s"], script)) {
        assert_eq!(run.code(), Some(124));
        assert!(run.complaints().contains("--max 1s reached"));
    }
    assert_eq!(errors.code(), Some(124));
}

#[test]
fn warns_when_idle_meets_flags_that_buffer() {
    let complaints = |flags: &[&str], format| {
        let args = [&["run"], flags, &["--", "true", "--output-format", format]].concat();
        Finished::from(ttysieve(&args, "")).stderr
    };
    assert!(complaints(&["--idle", "1m"], "json").contains("warning: --output-format json"));
    assert_eq!(complaints(&["--idle", "1m"], "stream-json"), "");
    assert_eq!(complaints(&["--max", "1m"], "json"), "");
    assert_eq!(complaints(&["--idle", "1m", "--dialect", "copilot"], "json"), "");
}

#[test]
fn refuses_a_limit_of_zero() {
    for flag in ["--idle", "--max", "--linger"] {
        run(&[flag, "0"], "true").assert(2, "more than zero");
    }
}

#[test]
fn a_command_that_exits_in_time_keeps_its_status() {
    // The cap falls within the wait for the child that holds the output open.
    let script = "trap '' HUP; sleep 5 & echo last; exit 7";
    let start = |flag| Run::start(&[flag, "--max", "1s", "--journal", "j"], script);
    for mut run in ["--no-pty", "--pty"].map(start) {
        let finished = run.finish();
        assert_eq!(
            (finished.code, finished.text().trim(), &*finished.stderr),
            (Some(7), "last", "")
        );
        assert_eq!(states(&run.path("j")), ["starting", "working", "ended"]);
    }
}

/// Reads `pipe` to its end on a thread, far slower than `yes` writes.
fn sip(mut pipe: impl Read + Send + 'static) {
    std::thread::spawn(move || {
        while pipe.read(&mut [0; 8192]).is_ok_and(|len| len > 0) {
            std::thread::sleep(Duration::from_millis(20));
        }
    });
}

#[test]
fn a_flood_of_noise_at_a_slow_viewer_hides_no_stall() {
    let script = format!("{INIT}; yes noise >&2");
    let runs = ["--no-pty", "--pty"].map(|flag| {
        let mut run =
            Run::start(&[flag, "--idle", "1s", "--max", "20s", "--journal", "j"], &script);
        sip(run.child.stdout.take().unwrap());
        sip(run.child.stderr.take().unwrap());
        run
    });
    for mut run in runs {
        assert_eq!(run.code(), Some(124));
        assert!(lines_in(&run.path("j")).contains(r#""limit":"idle""#));
    }
}

#[test]
fn a_viewer_who_takes_no_errors_for_a_while_is_no_stall() {
    let mut run = Run::start(&["--idle", "1s"], "head -c 1000000 /dev/zero >&2; echo done");
    std::thread::sleep(Duration::from_millis(1200));
    let finished = run.finish();
    assert_eq!((finished.code, finished.text()), (Some(0), "done\n"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_limit_ends_tools_in_sessions_of_their_own_and_spares_what_was_there_before() {
    // One has its parent, one is an orphan that ignores `SIGTERM`, and one is started late.
    let script = r#"setsid sh -c 'echo $$ > child; exec sleep 600' &
        (setsid sh -c 'trap "" TERM; echo $$ > orphan; exec sleep 600' &)
        trap 'setsid sleep 600 & echo $! > late; exit' TERM
        until test -s child -a -s orphan; do echo; sleep 0.02; done; wait"#;
    let runs = ["--no-pty", "--pty"].map(|flag| {
        let outer = r#"sleep 600 > /dev/null 2>&1 & echo $! > stranger; exec "$@""#;
        let mut shell = std::process::Command::new("sh");
        shell.args([
            "-c",
            outer,
            "sh",
            crate::support::BIN,
            "run",
            flag,
            "--idle",
            "1s",
            "--",
            "sh",
            "-c",
            script,
        ]);
        Run::of(shell)
    });
    for mut run in runs {
        assert_eq!(run.code(), Some(124));
        let stranger = run.pid_in("stranger");
        ["child", "orphan", "late"].into_iter().for_each(|name| wait_for_death(run.pid_in(name)));
        assert!(super::harness::is_alive(stranger));
        rustix::process::kill_process(stranger, rustix::process::Signal::KILL).unwrap();
    }
}

#[test]
fn the_journal_says_that_a_limit_ended_a_wait_for_a_person() {
    let request = r#"{"type":"control_request","request_id":"r1","request":{"subtype":"can_use_tool","tool_name":"Bash"}}"#;
    let runs = [request, "\x1b]7501;state=blocked\x07"].map(|sign| {
        let script = format!("{INIT}; echo '{sign}'; exec sleep 600");
        (sign, Run::start(&["--json", "--journal", "j", "--idle", "2s"], &script))
    });
    for (sign, mut run) in runs {
        let finished = run.finish();
        finished.assert(124, "ttysieve: --idle 2s reached; it was waiting for a person");
        assert_eq!(finished.text().contains(r#""request_id":"r1""#), sign == request);
        assert_eq!(states(&run.path("j"))[2..4], ["waiting_for_person", "timed_out"]);
        assert_eq!(records(&run.path("j"), "state")[3]["waiting_for_person"], true);
    }
}
