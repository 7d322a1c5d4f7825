//! The conditions of `ttysieve wait` on files, pipes and commands, and how a failure is told.

use std::io::Write;
use std::process::Output;

use serde_json::{Value, json};

use crate::support::{command, installed, on_file, recorded, stdout, ttysieve};

const WAIT: [&str; 3] = ["wait", "--cols=30", "--rows=4"];

fn report(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

fn on_raw(flags: &[&str], raw: &str) -> Output {
    ttysieve(&[&WAIT, flags].concat(), raw)
}

fn on_script(flags: &[&str], script: &str) -> Value {
    report(&on_raw(&[&["--json", "--timeout=60"], flags, &["--", "sh", "-c", script]].concat(), ""))
}

fn on_pipe(args: &[&str], input: &str, stays_open: bool) -> Output {
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(input.as_bytes()).unwrap();
    let _writer = stays_open.then_some(writer);
    command(args).stdin(reader).output().unwrap()
}

fn snapshots(screens: &[[&str; 2]]) -> String {
    let one = |lines| json!({"schema_version": 3, "pane": 1, "cols": 12, "rows": 2, "lines": lines, "soft_wrap": {}});
    screens.iter().map(|lines| format!("{}\n", one(lines))).collect()
}

#[test]
fn the_first_of_several_patterns_is_named() {
    let flags = ["--json", "--regex", "--until=passed", r"--until=\d+ failed"];
    let report = report(&on_raw(&flags, "ran: 12 failed\r\n3 passed\r\n"));
    assert_eq!((&report["pattern"], &report["text"]), (&json!(1), &json!("12 failed")));
}

#[test]
fn a_token_that_the_program_broke_is_printed_whole() {
    let raw = " key-abcdefghijklmnopqrstuvwxy\r\n z0123456789-END\r\n\r\n Keep it safe.\r\n";
    for pattern in ["key-[a-z0-9]+-END", r"key-\S+"] {
        let printed = stdout(&on_raw(&["--loose", "--regex", "--until", pattern], raw));
        assert_eq!(printed, " key-abcdefghijklmnopqrstuvwxyz0123456789-END\n");
    }
}

#[test]
fn a_log_reads_the_same_from_a_pipe() {
    let wait = [&WAIT[..], &["--regex", "--until=^build passed"]].concat();
    for log in ["make all\nbuild passed\n", "\u{feff}build passed\n", "a\r\nb\nbuild passed"] {
        for args in [&wait[..], &["snapshot", "--cols=30", "--rows=4"]] {
            assert_eq!(stdout(&on_pipe(args, log, false)), stdout(&ttysieve(args, log)));
        }
    }
    let strict = [&wait[..], &["--strict-lf"]].concat();
    assert_eq!(on_pipe(&strict, "make\nbuild passed\n", false).status.code(), Some(1));
}

#[test]
fn a_file_from_script_is_its_output_at_its_size() {
    if !cfg!(target_os = "linux") || !installed("script") {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("typescript");
    let record = r#"script -qc 'echo the quick brown fox; : hidden' "$0"; echo saved"#;
    let terminal = ["wait", "--until=saved", "--cols=10", "--rows=3", "--", "sh", "-c", record];
    stdout(&command(&terminal).arg(&file).env("LC_ALL", "C").output().unwrap());
    let saved = std::fs::read_to_string(file).unwrap();
    assert!(saved.contains("hidden") && saved.contains("Script done"), "{saved}");

    let screen = "the quick\nbrown fox\n\n";
    assert_eq!(stdout(&on_file(&["snapshot", "--scrollback"], "typescript", &saved)), screen);
    assert_eq!(stdout(&on_pipe(&["snapshot"], &saved, false)), screen);
    assert_eq!(stdout(&ttysieve(&["snapshot", "--cols=30"], &saved)), "the quick brown fox\n\n\n");
    let sizeless = ttysieve(&["snapshot"], saved.replace("COLUMNS", "OTHER"));
    assert!(String::from_utf8_lossy(&sizeless.stderr).contains("has no size"));
    for (text, status) in [("quick brown", 0), ("hidden", 1), ("Script", 1)] {
        assert_eq!(ttysieve(&["wait", "--until", text], &saved).status.code(), Some(status));
    }
}

#[test]
fn a_failure_says_why_and_shows_the_screen() {
    let ended = on_script(&["--until=never", "--gone=other"], "echo other; exit 7");
    assert_eq!(
        json!([ended["reason"], ended["unmet"], ended["exit_status"], ended["screen"]["lines"]]),
        json!(["ended", ["until", "gone"], 7, ["other", "", "", ""]])
    );
    assert_eq!(on_script(&["--until=never"], "kill -TERM $$")["exit_status"], 143);
    let late = [&WAIT[..], &["--until=never", "--timeout=0", "--json"]].concat();
    let late = report(&on_pipe(&late, "so far", true));
    assert_eq!(
        json!([late["reason"], late["exit_status"], late["screen"]["lines"][0]]),
        json!(["timeout", null, "so far"])
    );
    let plain = on_raw(&["--until=never"], "so far");
    assert!(plain.stdout.is_empty() && plain.stderr.ends_with(b"screen was:\n  so far\n"));
}

#[test]
fn typed_text_is_answered_and_its_echo_is_no_answer() {
    let ask = "printf 'Name: '; read name; echo \"hello $name\"";
    assert_eq!(on_script(&["--send=ann\n", "--until=ann"], ask)["line"], "hello ann");
    assert_eq!(on_script(&["--send=ann", "--enter", "--until=ann"], "cat")["row"], 1);
    assert_eq!(on_script(&["--send=ann\n", "--until=ann"], "read _")["reason"], "ended");
}

#[test]
fn a_command_that_starts_slowly_loses_no_keys() {
    if !cfg!(target_os = "linux") || !installed("python3") {
        return;
    }
    // getpass throws away what was typed before it asks.
    let ask = r#"sleep 1.5; python3 -c 'import getpass; print("got", getpass.getpass())'"#;
    assert_eq!(on_script(&["--send=pw\n", "--until=got"], ask)["line"], "got pw");
}

#[test]
fn a_command_is_waited_for_until_its_text_is_gone_and_it_rests() {
    let spin = r#"printf '> '; read _; printf busy; sleep 0.5; printf '\r\033[Kover'; read _"#;
    let gone = on_script(&["--send=\n", "--until=busy", "--gone=busy", "--stable=600ms"], spin);
    assert_eq!(gone["text"], "busy");
    assert!(gone["elapsed_ms"].as_u64().unwrap() >= 1100, "{gone}");
}

#[test]
fn pipes_are_waited_on_while_they_are_silent() {
    for condition in ["--gone=busy", "--stable=100ms"] {
        let raw = [&WAIT[..], &[condition, "--timeout=60"]].concat();
        assert_eq!(stdout(&on_pipe(&raw, "busy\rover", true)), "");
        let screens = snapshots(&[["busy", ""], ["over", ""]]);
        assert_eq!(stdout(&on_pipe(&["wait", condition, "--timeout=60"], &screens, true)), "");
    }
    let stays = [&WAIT[..], &["--gone=busy", "--timeout=500ms"]].concat();
    assert_eq!(on_pipe(&stays, "busy", true).status.code(), Some(124));
}

#[test]
fn a_file_is_judged_by_its_last_screen_and_new_text_by_the_first_snapshot() {
    for (raw, status) in [("busy\rover", 0), ("busy\r\n\n\n\n", 0), ("over\rbusy", 1)] {
        assert_eq!(on_raw(&["--gone=busy"], raw).status.code(), Some(status), "{raw:?}");
    }
    let new = ["wait", "--new", "--until=ok"];
    let old = snapshots(&[["a", "ok 1"], ["ok 1", "b"]]);
    assert_eq!(ttysieve(&new, &old).status.code(), Some(1));
    assert_eq!(stdout(&ttysieve(&new, old + &snapshots(&[["b", "ok 2"]]))), "ok 2\n");
}

#[test]
fn an_agents_status_is_waited_for() {
    let raw = recorded("pty/claude/2.1.358/tui-session-osc7501.chunks.jsonl", "hex").concat();
    let wait = |state| ttysieve(&["wait", "--cols=100", "--rows=30", "--status", state], &raw);
    assert_eq!(stdout(&wait("blocked")), "blocked: trust this folder\n");
    assert_eq!(stdout(&wait("error,done")), "done\n");
    assert_eq!(wait("error").status.code(), Some(1));

    let asks = r"stty raw -echo; printf '\033]7501;?\007'; head -c 8 >/dev/null
        printf '\033]7501;state=blocked:kind=auth\007'; sleep 300";
    assert_eq!(on_script(&["--status=blocked"], asks)["status"]["kind"], "auth");

    let blocked = "\x1b]7501;state=blocked\x07";
    let snapshot = stdout(&ttysieve(&["snapshot", "--json", "--cols=9", "--rows=1"], blocked));
    assert_eq!(stdout(&ttysieve(&["wait", "--status=blocked"], snapshot)), "blocked\n");
}

#[test]
fn a_source_that_cannot_tell_says_so() {
    let no_server = ["wait", "--status=done", "--tmux=a", "--tmux-socket=/no/such/socket"];
    for (output, cause) in [
        (on_raw(&["--until=a", "--new"], "a"), "--new needs output that is still to come"),
        (on_raw(&["--stable=1s"], "a"), "--stable needs output that comes over time"),
        (on_raw(&["--until=a", "--send=a"], "a"), "--send cannot type into a file"),
        (on_raw(&["--status=sleepy"], ""), "idle, working, blocked"),
        (on_raw(&["--new"], ""), "--until"),
        (ttysieve(&no_server, ""), "cannot be seen in tmux"),
    ] {
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && complaint.contains(cause), "{complaint}");
    }
}
