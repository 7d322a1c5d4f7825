//! `--idle` and `--max`. The watchdog's own rules are tested on a fake clock.

use std::io::Read;
use std::time::Duration;

use super::harness::{Finished, INIT, Run, WHOLE_RUN, lines_in, ps, run, states, wait_for_death};
use crate::support::ttysieve;

#[test]
fn idle_names_itself_and_the_last_progress() {
    let script = r#"grep -m 1 '"tool_use"' "$FIXTURES/claude/2.1.358/long-tool.jsonl"; sleep 600"#;
    let finished = run(&["--idle", "2s"], script);
    finished.assert(124, "ttysieve: --idle 2s reached");
    finished.assert(124, "last progress");
    finished.assert(124, "Bash");
    run(&["--idle", "100ms"], "sleep 600").assert(124, "no progress seen");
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
        let script = format!("{INIT}; while {noise}; do sleep 0.1; done");
        Run::start(&["--idle", "1s", flag], &script)
    });
    for mut run in runs {
        run.finish().assert(124, "--idle 1s reached");
    }
}

#[test]
fn progress_keeps_a_run_alive() {
    let steps = [
        "echo text".to_owned(),
        format!(r#"{INIT}; echo '{{"type":"next_year"}}'"#),
        r#"head -n 2 "$PLAIN""#.to_owned(),
    ];
    let runs = steps.map(|step| {
        let script = format!("for i in 1 2 3 4 5 6 7 8 9 10; do {step}; sleep 0.4; done");
        Run::start(&["--idle", "3s"], &script)
    });
    for mut run in runs {
        run.finish().assert(0, "");
    }
}

#[test]
fn a_limit_ends_the_group_gently_then_by_force() {
    let script = "(trap '' TERM HUP; exec sleep 600) & echo $! > stubborn
        trap 'echo gently; exit 0' TERM; while :; do sleep 0.05; done";
    for mut run in ["--no-pty", "--pty"].map(|flag| Run::start(&[flag, "--max", "2s"], script)) {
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
fn a_run_that_has_finished_but_lives_on_says_so() {
    let mut run =
        Run::start(&["--idle", "2s", "--journal", "j"], &format!("{WHOLE_RUN}; sleep 600"));
    run.finish().assert(124, "had finished but was still running");
    let expected = ["starting", "working", "finished_but_running", "timed_out", "done"];
    assert_eq!(states(&run.path("j")), expected);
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
    let script = "head -c 40000000 /dev/zero; echo > done";
    let runs = ["--no-pty", "--pty"].map(|flag| Run::start(&[flag, "--idle", "2s"], script));
    std::thread::sleep(Duration::from_secs(3));
    for mut run in runs {
        assert!(!run.path("done").exists());
        let resident_kib: u32 = ps("rss", run.pid()).parse().unwrap();
        assert!(resident_kib < 30_000, "{resident_kib} KiB");
        let finished = run.finish();
        assert_eq!((finished.code, finished.stdout.len()), (Some(0), 40_000_000));
        lines_in(&run.path("done"));
    }
}

#[test]
fn max_passes_while_the_viewer_never_reads() {
    let scripts = ["yes", "head -c 100000 /dev/zero"];
    for mut run in scripts.map(|script| Run::start(&["--max", "1s"], script)) {
        assert_eq!(run.code(), Some(124));
        assert!(run.complaints().contains("--max 1s reached"));
    }
    assert_eq!(Run::start(&["--max", "300ms"], "yes >&2").code(), Some(124));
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
}

#[test]
fn refuses_a_limit_of_zero() {
    for flag in ["--idle", "--max"] {
        run(&[flag, "0"], "true").assert(2, "more than zero");
    }
}

#[test]
fn a_command_that_exits_in_time_keeps_its_status() {
    // The cap falls within the wait for the child that holds the output open.
    let script = "trap '' HUP; sleep 5 & echo last; exit 7";
    let start = |flag| Run::start(&[flag, "--max", "1950ms", "--journal", "j"], script);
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
    let mut run = Run::start(&["--idle", "3s"], "head -c 1000000 /dev/zero >&2; echo done");
    std::thread::sleep(Duration::from_secs(4));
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
