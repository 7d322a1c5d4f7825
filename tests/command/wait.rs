//! `ttysieve wait` on streams and on commands.

use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Output, Stdio};

use crate::support::{command, eventually, fixture, installed, recorded, stdout, ttysieve};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

const SMALL: [&str; 2] = ["--cols=12", "--rows=4"];

fn report(output: &Output) -> Value {
    let complaint = String::from_utf8_lossy(&output.stderr);
    let mut report: Value = serde_json::from_slice(&output.stdout).expect(&complaint);
    assert!(report.as_object_mut().unwrap().remove("elapsed_ms").unwrap().is_u64());
    assert_eq!(report["matched"], output.status.success());
    for key in ["reason", "unmet", "exit_status", "screen"] {
        assert_eq!(report.as_object_mut().unwrap().remove(key).is_none(), output.status.success());
    }
    report
}

fn wait(until: &str, args: &[&str], input: impl AsRef<[u8]>) -> Output {
    ttysieve(&[&["wait", "--json", "--until", until], args].concat(), input)
}

/// The line in which a small screen shows `until`.
fn line(until: &str, flags: &[&str], raw: impl AsRef<[u8]>) -> Option<String> {
    let output = wait(until, &[flags, &SMALL].concat(), raw);
    assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
    report(&output)["line"].as_str().map(str::to_owned)
}

fn start(until: &str, args: &[&str]) -> Child {
    let mut wait = command(&[&["wait", "--json", "--until", until], args].concat());
    wait.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Sends `input` and leaves the pipe open.
fn on_open_pipe(until: &str, args: &[&str], input: &str) -> Output {
    let mut child = start(until, args);
    let mut pipe = child.stdin.take().unwrap();
    // A short timeout may have ended it already.
    let _ = pipe.write_all(input.as_bytes());
    child.wait_with_output().unwrap()
}

fn on_script(until: &str, flags: &[&str], script: &str) -> Output {
    wait(until, &[flags, &["--", "sh", "-c", script]].concat(), "")
}

fn snapshot(lines: [&str; 2], wraps: Option<&[usize]>) -> String {
    let mut snapshot =
        json!({"schema_version": 3, "pane": 1, "cols": 12, "rows": 2, "lines": lines});
    if let Some(wraps) = wraps {
        snapshot["soft_wrap"] = json!({"lines": wraps, "scrollback": []});
    }
    format!("{snapshot:#}")
}

fn unmatched(degraded: Option<&str>) -> Value {
    json!({
        "matched": false, "line": null, "row": null, "column": null, "pattern": null, "text": null,
        "degraded": degraded,
    })
}

#[test]
fn a_match_straddles_a_wrap_in_any_source() {
    let expected = json!({
        "matched": true, "line": "status: push refused", "row": 0, "column": 8, "pattern": 0,
        "text": "push refused", "degraded": null,
    });
    let snapshots =
        snapshot(["", ""], Some(&[])) + &snapshot(["status: push", " refused"], Some(&[0]));
    for output in [
        wait("push refused", &[], &snapshots),
        on_open_pipe("push refused", &["--timeout=60"], &snapshots),
        wait("push refused", &SMALL, "status: push refused\r\n"),
        wait(r"push\srefused$", &["--regex", SMALL[0], SMALL[1]], "status: push refused"),
        on_script("push refused", &SMALL, "echo status: push refused"),
    ] {
        assert_eq!(report(&output), expected);
    }
    let plain = ttysieve(&["wait", "--until", "push refused"], &snapshots);
    assert_eq!(stdout(&plain), "status: push refused\n");
}

#[test]
fn real_lines_are_joined_only_when_loose() {
    assert_eq!(line("ab", &[], "0123456789-a\r\nb"), None);
    let words = "no tools are\r\n\r\n  ready yet\r\n";
    assert_eq!(line("are ready", &[], words), None);
    assert_eq!(line("are ready", &["--loose"], words).unwrap(), "no tools are");
    assert_eq!(line("are r.ady", &["--loose", "--regex"], words).unwrap(), "no tools are");
    let tall = "a\r\nb\r\nc\r\nd\r\ne\r\nf\r\n\x1bc";
    assert_eq!(line("a b c d e f", &["--loose"], tall).unwrap(), "a");
    assert_eq!(line("up down", &["--loose"], "\x1b[2Hdown\x1b[Hup\x1b[2J").unwrap(), "up");
}

#[test]
fn a_line_ends_when_its_next_row_is_taken_away() {
    let in_history = "\r\nx\r\ny\r\nz";
    for (rest, then) in [
        ("", "\r\nother\x1b[A\x1b[M"),
        ("", "\r\x1b[Lother"),
        ("", "\r\x1b[2Kother"),
        ("", "\r\x1b[Jother"),
        ("", "\x1b[12G\x1b[1K\rother"),
        ("", "\x1b[2;4r\x1b[2H\x1bMother"),
        ("", "\x1b[2;4r\x1b[T\x1b[2Hother"),
        ("", "\r\nother\x1b[2;4r\x1b[S"),
        ("", "\r\nother\x1b[2;4r\x1b[4H\n"),
        ("", "\r\nother\x1b[2;4r\x1b[4;12Hxy"),
        ("", "\x1b[3T\x1b[4H\nother"),
        ("", "\r\nother\x1b[1;2r\x1b[T"),
        ("", "\r\nother\x1b[H\x1b[M\x1b[2;4r\x1b[r\x1b[M"),
        ("", "\r\x1b[K\x1b[2J\x1b[Hother"),
        (in_history, "\x1b[H\x1b[Jother"),
        (in_history, "\x1b[1J\x1b[Hother"),
        (in_history, "\x1b[2H\x1b[1J\x1b[Hother"),
        (in_history, "\x1b[H\x1b[2Kother"),
        (in_history, "\x1b[H\x1b[Lother"),
        (in_history, "\x1b[H\x1bMother"),
        (in_history, "\x1b[T\x1b[Hother"),
        (in_history, "\x1b#8\x1b[Hother"),
        (in_history, "\x1b[?40h\x1b[?3hother"),
    ] {
        let raw = format!("0123456789-aKLM{rest}{then}");
        assert!(line("aKLM", &[], &raw).is_some(), "{raw:?}");
        assert!(line("^other", &["--regex"], &raw).is_some(), "{raw:?}");
        assert_eq!(line("[aM]other", &["--regex"], &raw), None, "{raw:?}");
    }
}

#[test]
fn a_line_stays_whole_when_it_is_edited_or_moved() {
    for raw in [
        "0123456789-a \r\x1b[Kother",
        "0123456789-aK\r\x1b[Kother",
        "0123456789-aKLM\r\x1b[2K\x1b[A\x1b[2K0123456789-aother",
        "0123456789-aKLM\x1b[H\x1b[J0123456789-aother",
        "0123456789-aoLM\x1b[2G\x1b[Jther",
        "0123456789-ao\x1b[H\x1b[L\x1b[3;2Hther",
        "\n0123456789-ao\x1b[H\x1b[M\x1b[2;2Hther",
        "0123456789-ao\x1b[S\x1b[1;2Hther",
        "0123456789-ao\x1b[S\x1b[?1049h\x1b[2J\x1b[?1049l\x1b[1;2Hther",
        "\x1b[2;4r\x1b[4H0123456789-ao\n\x1b[3;2Hther",
    ] {
        assert_eq!(line("aother", &[], raw).as_deref(), Some("0123456789-aother"), "{raw:?}");
    }
}

#[test]
fn rows_not_yet_drawn_are_not_empty_lines() {
    for flags in [&["--regex"][..], &["--regex", "--loose"]] {
        for pattern in ["^$", r"^\s*$"] {
            assert_eq!(line(pattern, flags, "a\r\nb\r\nc\r\nd\r\ne"), None, "{flags:?}");
            assert_eq!(line(pattern, flags, "a\r\n\r\nc\r\nd").as_deref(), Some(""), "{flags:?}");
        }
    }
}

#[test]
fn unknown_wraps_are_matched_as_painted_and_said() {
    let painted = snapshot(["status: push", " refused"], None);
    let missed = wait("push refused", &[], &painted);
    assert_eq!((missed.status.code(), report(&missed)), (Some(1), unmatched(Some("no_soft_wrap"))));
    assert!(String::from_utf8_lossy(&missed.stderr).contains("wraps are unknown"));
    assert_eq!(report(&wait("refused", &[], &painted))["degraded"], "no_soft_wrap");
    // The snapshot waits in the pipe before the command starts, so no time is needed to see it.
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(painted.as_bytes()).unwrap();
    let mut late = command(&["wait", "--json", "--until=push refused", "--timeout=0"]);
    let late = late.stdin(reader).output().unwrap();
    assert_eq!((late.status.code(), report(&late)), (Some(124), unmatched(Some("no_soft_wrap"))));
}

#[test]
fn text_is_found_however_it_goes_away() {
    let far = "\r\nmore".repeat(500);
    for screen in ["", "\x1b[?1049h", "\x1b[2;4r\x1b[2H", "\x1b[?2026h", "\x1b[1;2r"] {
        for eraser in [
            &far,
            &"-".repeat(500),
            "\x1b[A\rxxxxxxxxxxxxxxxxxxxxxxxx",
            "\x08\x08\x08xxx",
            "\r\x1b[K",
            "\x1b[2K",
            "\x1b[1K",
            "\x1b[1J",
            "\x1b[2J\x1b[3J",
            "\x1b[3D\x1b[3X",
            "\x1b[3D\x1b[P",
            "\x1b[3D\x1b[@",
            "\x1b[M",
            "\x1b[9L",
            "\x1b[9S\x1b[3J",
            "\x1b[9T",
            "\x1bc",
            "\x1b#8",
            "\x1b[?3h",
            "\x1b[?1049l\x1b[?1049h",
        ] {
            let raw = format!("{screen}status: push refused{eraser}");
            assert!(line("push refused", &[], &raw).is_some(), "{raw:?}");
        }
    }
    for eraser in ["\x1b[J", "\x1b[X", "\x1b[?7l!!"] {
        assert!(line("push", &[], format!("status: push{eraser}")).is_some(), "{eraser:?}");
    }
    assert!(line("push", &[], "\x1b[?7lstatus: push!!").is_some());
    assert!(line("status", &[], "\x1b[1;2r\x1b[4Hstatus: push refused").is_some());
}

#[test]
fn a_row_is_searched_between_redraws_and_not_during_one() {
    let frames = "19%\r20%\r100%\r5%\x1b[K\x1b[H7";
    for shown in ["^19%$", "^20%$", "^100%$", "^5%$", "^7%$"] {
        assert!(line(shown, &["--regex"], frames).is_some(), "{shown}");
    }
    for never_shown in ["29%", "10%", "500%", "5%0", "^1$"] {
        assert_eq!(line(never_shown, &["--regex"], frames), None, "{never_shown}");
    }
    assert_eq!(line("secret", &[], "\x1b]2;secret\x07"), None);
}

#[test]
fn a_line_taller_than_the_screen_is_searched_whole() {
    let tall = format!("start{}finish", "-".repeat(50_000));
    for screen in ["", "\x1b[?1049h"] {
        let raw = format!("{screen}{tall}\r\n\x1bc");
        assert_eq!(line("^start-+finish$", &["--regex"], &raw).as_ref(), Some(&tall));
        assert_eq!(line("^-", &["--regex"], &raw), None);
    }
    let redrawn = format!("{tall}{}", "\x08x".repeat(300));
    assert_eq!(line("^-", &["--regex"], redrawn), None);
}

#[test]
fn a_line_without_end_is_searched_throughout() {
    // The emulator's history is first searched near the first, and is full near the second.
    for before in [131_110, 262_190] {
        let raw = format!("{}one needle in all{}", "-".repeat(before), "-".repeat(300_000));
        assert!(line("one needle in all", &[], &raw).is_some(), "{before}");
        assert_eq!(line("^-+one needle in all-{0,9}$", &["--regex"], &raw), None, "{before}");
    }
}

#[test]
fn recorded_streams_show_their_text() {
    let index = std::fs::read_to_string(fixture("screens/streams/index.jsonl")).unwrap();
    let mut checked = 0;
    for stream in index.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        if !stream["whole_in"].as_array().unwrap().contains(&json!("alacritty")) {
            continue;
        }
        let file = fixture("screens/streams").join(stream["file"].as_str().unwrap());
        for text in stream["should_contain"].as_array().unwrap() {
            let args = ["--cols=40", "--rows=10", file.to_str().unwrap()];
            assert!(wait(text.as_str().unwrap(), &args, "").status.success(), "{stream}");
            checked += 1;
        }
    }
    assert!(checked >= 13, "{checked}");
}

#[test]
fn an_agents_dialog_is_found_after_it_was_erased() {
    let raw = recorded("pty/claude/2.1.358/tui-session-osc7501.chunks.jsonl", "hex").concat();
    let (size, text) = (["--cols=100", "--rows=30"], "Yes, I trust this folder");
    let last = stdout(&ttysieve(&["snapshot", "--scrollback", size[0], size[1]], &raw));
    assert!(!last.trim().is_empty() && !last.contains(text), "{last}");
    assert!(wait(text, &size, &raw).status.success());
}

#[test]
fn a_prompt_needs_no_newline() {
    let flags = ["--timeout=60", SMALL[0], SMALL[1]];
    let prompt = "Your password: ";
    assert!(on_open_pipe("password: ", &flags, prompt).status.success());
    assert!(on_open_pipe(r":\s$", &[&flags[..], &["--regex"]].concat(), prompt).status.success());
    assert!(on_open_pipe("password", &flags, "\x1b[?2026hYour password").status.success());
    assert!(on_script("password: ", &flags, "printf 'Your password: '; read _").status.success());
}

#[test]
fn a_timeout_fires_in_silence_and_in_a_flood() {
    let raw = ["--timeout=300ms", SMALL[0], SMALL[1]];
    let one_snapshot = snapshot(["a", "b"], Some(&[]));
    let mut outputs = vec![on_open_pipe("never", &raw, ""), on_open_pipe("never", &raw[..1], "{")];
    for (args, flood) in [
        (&raw[..], "y\r\n"),
        (&raw, "endless"),
        (&raw, "x\x1b[65535b"),
        (&raw[..1], &one_snapshot),
        (&raw[..1], " "),
    ] {
        let mut child = start("never", args);
        let (mut pipe, flood) = (child.stdin.take().unwrap(), flood.repeat(4096));
        while pipe.write_all(flood.as_bytes()).is_ok() {}
        outputs.push(child.wait_with_output().unwrap());
    }
    outputs.extend(["read _", "yes"].map(|script| on_script("never", &raw, script)));
    for output in outputs {
        assert_eq!((output.status.code(), report(&output)), (Some(124), unmatched(None)));
    }
}

#[test]
fn a_timeout_fires_on_a_named_pipe_that_nobody_opens() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let name = pipe.to_str().unwrap();
    assert_eq!(wait("text", &["--timeout=100ms", name], "").status.code(), Some(124));

    let waiting = start("text", &["--timeout=60", SMALL[0], SMALL[1], name]);
    std::fs::write(&pipe, "text").unwrap();
    assert!(waiting.wait_with_output().unwrap().status.success());
}

#[test]
fn a_timeout_of_zero_still_looks() {
    let flags = ["--timeout=0", SMALL[0], SMALL[1]];
    assert_eq!(wait("here", &flags, "here").status.code(), Some(0));
    assert_eq!(wait("absent", &flags, "here").status.code(), Some(1));
}

#[test]
fn a_regular_file_is_searched_to_its_end_whatever_the_timeout() {
    let raw = format!("{}needle", "filler\r\n".repeat(40_000));
    let snapshots = snapshot(["a", "b"], Some(&[])).repeat(2000) + &snapshot(["needle", ""], None);
    for (size, content) in [(&SMALL[..], raw), (&[], snapshots)] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, content).unwrap();
        let args = [size, &["--timeout=0", file.path().to_str().unwrap()]].concat();
        assert_eq!(wait("needle", &args, "").status.code(), Some(0));
        assert_eq!(wait("absent", &args, "").status.code(), Some(1));
    }
}

#[test]
fn bad_usage_and_bad_input_are_refused() {
    for (output, cause) in [
        (wait("(", &["--regex"], ""), "unclosed group"),
        (wait("", &[], ""), "--until"),
        (wait("a\nb", &[], ""), "--loose"),
        (on_open_pipe("a", &[], "{\"cols\" 1"), "malformed JSON"),
        (wait("a", &[], "a log\n"), "plain text, give --cols and --rows"),
        (wait("a", &[], "{main} a log\n"), "plain text, give --cols and --rows"),
        (wait("a", &["--", "/no/such/program"], ""), "/no/such/program"),
        (wait("a", &["--cols=9999", "--rows=9999", "--", "true"], ""), "limit"),
        (wait("a", &["file", "--", "true"], ""), "cannot be used with"),
    ] {
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{complaint}");
        assert!(complaint.contains(cause), "{complaint}");
    }
}

#[test]
fn the_matched_line_comes_out_inert() {
    let input = snapshot(["ok\x1b[2J\u{9b}", ""], Some(&[]));
    assert_eq!(stdout(&ttysieve(&["wait", "--until=ok"], &input)), "ok\\u{1b}[2J\\u{9b}\n");
    assert!(wait("ok", &[], &input).stdout.is_ascii());
}

#[test]
fn a_reader_that_left_does_not_turn_a_miss_into_success() {
    let mut child = start("never", &SMALL);
    child.stdout = None;
    child.stdin = None;
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn a_command_gets_a_terminal_of_its_own() {
    let script = r#"test -t 0 && echo "[$(stty size) $TERM ${COLUMNS-unset}]""#;
    let mut wait = command(&["wait", "--until=]", "--cols=100", "--", "sh", "-c", script]);
    let output = wait.env("TERM", "dumb").env("COLUMNS", "7").output().unwrap();
    // Some shells set COLUMNS themselves.
    assert_eq!(stdout(&output).replace("100]", "unset]"), "[24 100 xterm-256color unset]\n");
}

#[test]
fn a_commands_queries_are_answered() {
    for (query, answer) in [
        (r"\033[3;7H\033[6n", "^[3;7R"),
        (r"\033[c", "^[?6c"),
        (r"\033[18t", "^[8;24;80t"),
        (r"\033[14t", "^[4;384;640t"),
        (r"\033[?2026h\033[5n", "^[0n"),
        (r"\033[?2004h\033[?2004$p", "^[?2004;1$y"),
        (r"\033]11;?\007", "^]11;rgb:0000/0000/0000!"),
        (r"\033]4;67;?\007", "^]4;67;rgb:5f5f/8787/afaf!"),
    ] {
        let read = format!("dd bs=1 count={} 2>/dev/null | tr '\\033\\007' '^!'", answer.len());
        let script = format!("stty raw -echo; printf '{query}'; {read}");
        assert!(on_script(answer, &["--timeout=60"], &script).status.success(), "{query}");
    }
}

#[test]
fn a_command_that_asks_and_never_reads_does_not_stall_the_wait() {
    let script = r#"stty raw -echo; yes "$(printf '\033[6n')" | head -n 30000; echo through"#;
    assert!(on_script("through", &["--timeout=60"], script).status.success());
}

#[test]
fn a_full_screen_program_starts() {
    if !installed("tmux") {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let socket = folder.path().join("socket");
    let tmux = ["--timeout=60", "--", "tmux", "-f", "/dev/null", "-S", socket.to_str().unwrap()];
    let session = ["new", "echo $((6 * 7)) inside; read _", ";", "set", "destroy-unattached"];
    assert_eq!(report(&wait("42 inside", &[&tmux[..], &session].concat(), ""))["row"], 0);
}

#[test]
fn a_command_that_ends_unmatched_is_exit_1() {
    let output = on_script("never", &[], "echo other; exit 7");
    assert_eq!((output.status.code(), report(&output)), (Some(1), unmatched(None)));
    assert!(String::from_utf8_lossy(&output.stderr).contains("exit status: 7"));
    assert!(on_script("last words", &[], "seq 5000; printf 'last words'").status.success());
}

#[test]
fn an_interrupted_wait_reports_and_then_dies_by_the_signal() {
    let output = on_script("never", &["--timeout=60"], "kill -INT $PPID; read _");
    assert_eq!(output.status.signal(), Some(Signal::INT.as_raw()));
    assert_eq!(report(&output), unmatched(None));
}

#[test]
fn the_commands_group_is_ended_whatever_the_outcome() {
    if !installed("ps") {
        return;
    }
    for (then, status) in [("echo ready; wait", 0), ("exit", 1), ("wait", 143)] {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("pid");
        let script = format!(r#"trap '' HUP; sleep 300 & echo $! >"$0"; {then}"#);
        let wait = start("ready", &["--", "sh", "-c", &script, file.to_str().unwrap()]);
        let pid = eventually("the pid", || {
            std::fs::read_to_string(&file).ok().filter(|pid| pid.ends_with('\n'))
        });
        if status == 143 {
            kill_process(Pid::from_child(&wait), Signal::TERM).unwrap();
        }
        assert_eq!(wait.wait_with_output().unwrap().status.code(), Some(status));
        eventually("the group to end", || {
            let mut ps = Command::new("ps");
            let state = ps.args(["-o", "stat=", "-p", pid.trim()]).output().unwrap().stdout;
            matches!(state.trim_ascii(), [] | [b'Z', ..]).then_some(())
        });
    }
}
