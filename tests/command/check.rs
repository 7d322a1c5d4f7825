//! `ttysieve check`, on made-up filters with one fault each.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use crate::support::{BIN, command, eventually, installed, python, stdout, ttysieve};
use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use serde_json::{Value, json};

const MANUAL: &str = include_str!("../../docs/checking.md");
const REPLY: &str = "ls\x1b[?62;4c\r";
/// Limits that only a command which is meant to hang can reach.
const PATIENT: &[&str] = &["--timeout", "60s", "--patience", "60s"];

/// The manual's stripper that looks at each read, and the one that holds.
fn strippers() -> [&'static str; 2] {
    let blocks = MANUAL.split("```python\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    blocks.collect::<Vec<_>>().try_into().unwrap()
}

/// The findings on `input`, which must agree with the verdict and the exit status.
fn findings(input: &str, options: &[&str], filter: &[&str]) -> Vec<Value> {
    let args = [&["check", "--json", "--input", "-"], options, &["--"], filter].concat();
    let output = ttysieve(&args, input);
    let report: Value =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    let findings = report["findings"].as_array().unwrap().clone();
    assert_eq!(report["holds"], findings.is_empty());
    assert_eq!(output.status.code(), Some(i32::from(!findings.is_empty())));
    findings
}

#[track_caller]
fn finding(input: &str, options: &[&str], filter: &[&str]) -> Value {
    let [only] = findings(input, options, filter).try_into().expect("one finding");
    only
}

#[test]
fn the_manuals_stripper_fails_as_the_manual_shows() {
    let Some(python) = python() else { return };
    let options = ["check", "--input", "-", "--timeout", "60s", "--allow-held"];
    let output =
        ttysieve(&[&options[..], &["--", python, "-S", "-c", strippers()[0]]].concat(), REPLY);
    let report = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1));
    let (found, _) = report.split_once(python).unwrap();
    assert!(found.starts_with("split: ") && MANUAL.contains(found), "{report}");
}

#[test]
fn the_manuals_cure_holds_and_each_half_of_it_is_needed() {
    let Some(python) = python() else { return };
    let (cure, input) = (strippers()[1], "a\x1b[cb");
    assert_eq!(findings(input, PATIENT, &[python, "-S", "-c", cure]), [] as [Value; 0]);

    let no_deadline = cure.replace("0.05", "None");
    let held = finding("\x1b", &["--patience", "50ms"], &[python, "-S", "-c", &no_deadline]);
    assert_eq!((&held["fault"], &held["held_hex"]), (&json!("held"), &json!("1b")));

    let no_flush = no_deadline.replace("\nos.write(1, held)", "\n");
    let lost = finding("a\x1b", PATIENT, &[python, "-S", "-c", &no_flush]);
    assert_eq!((&lost["fault"], &lost["held"]), (&json!("lost"), &json!("\x1b")));
}

#[test]
fn a_node_filter_that_decodes_each_read_breaks_a_character() {
    if installed("node") {
        let script = "process.stdin.on('data', chunk => process.stdout.write(chunk.toString()))";
        let options = ["--allow-held", "--timeout", "60s"];
        let found = finding("café", &options, &["node", "-e", script]);
        assert_eq!((&found["input"], &found["splits"]), (&json!("é"), &json!([1])));
        assert_eq!(found["split_output"], "\u{fffd}\u{fffd}");
    }
}

#[test]
fn cat_and_our_own_filters_hold() {
    for filter in [&["cat"][..], &[BIN, "queries"], &[BIN, "peek"]] {
        let args = [&["check", "--size", "300"], PATIENT, &["--"], filter].concat();
        let report = stdout(&ttysieve(&args, ""));
        assert!(report.ends_with("at every split, and nothing held for good\n"), "{report}");
    }
    assert_eq!(findings(REPLY, PATIENT, &[BIN, "replies"]), [] as [Value; 0]);
}

#[test]
fn each_part_is_a_read_of_its_own_however_late_the_command_reads() {
    // `dd` reads once. Each run leaves a file with its reads, and a bar after each.
    let script = r#"while sleep 0.05; part=$(dd bs=99 count=1 2>/dev/null); [ "$part" ]
        do printf '%s|' "$part" >> "$0/$$"; done"#;
    let folder = tempfile::tempdir().unwrap();
    let filter = ["sh", "-c", script, folder.path().to_str().unwrap()];
    assert_eq!(findings("abcd", &["--allow-held", "--timeout", "60s"], &filter), [] as [Value; 0]);
    let logs = folder.path().read_dir().unwrap().map(|log| log.unwrap().path());
    let mut runs: Vec<_> = logs.map(|log| std::fs::read_to_string(log).unwrap()).collect();
    runs.sort();
    assert_eq!(runs, ["abcd|", "abcd|", "abc|d|", "ab|cd|", "a|bcd|", "a|b|c|d|"]);
}

#[test]
fn a_fault_at_one_offset_of_a_long_input_is_found_and_shrunk() {
    // Drops an X that ends a read.
    let script = r#"while part=$(dd bs=999 count=1 2>/dev/null); [ "$part" ]; do printf %s "${part%X}"; done"#;
    let input = format!("{}X{}", "a".repeat(130), "b".repeat(30));
    let found = finding(&input, &["--allow-held", "--timeout", "60s"], &["sh", "-c", script]);
    assert_eq!((&found["input"], &found["splits"]), (&json!("Xb"), &json!([1])));
}

#[test]
fn buffered_output_is_held_unless_that_is_allowed() {
    let found = finding("ab", &["--patience", "50ms"], &["sort"]);
    assert_eq!((&found["fault"], &found["input"]), (&json!("held"), &json!("a")));
    assert_eq!(findings("ab", &["--allow-held"], &["sort"]), [] as [Value; 0]);
}

#[test]
fn a_banner_and_a_closing_line_are_not_held_bytes() {
    let filter = ["sh", "-c", "echo hello; cat; echo goodbye"];
    assert_eq!(findings("ab", PATIENT, &filter), [] as [Value; 0]);
    let found = finding("a", &["--patience", "200ms"], &["sh", "-c", "echo hello; sort"]);
    assert_eq!(found["fault"], "held");
}

#[test]
fn a_crash_is_shrunk_and_quotes_the_command_inertly() {
    let script = r"if grep -q X; then printf 'bad \033[2J' >&2; kill -9 $$; fi";
    let output = ttysieve(&["check", "--input", "-", "--", "sh", "-c", script], "abXcd");
    let report = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(report.starts_with("failed: it failed (signal: 9"), "{report}");
    assert!(report.contains(r"bad \u{1b}[2J") && report.contains("\"X\"\n"), "{report}");
}

#[test]
fn each_way_of_not_being_a_filter_is_named() {
    for (script, timeout, fault) in [
        ("exit 3", "60s", "failed"),
        ("true", "60s", "early_exit"),
        ("yes", "60s", "endless_output"),
        ("cat; echo $$", "60s", "unrepeatable"),
        ("sleep 600", "100ms", "not_reading"),
    ] {
        assert_eq!(finding(REPLY, &["--timeout", timeout], &["sh", "-c", script])["fault"], fault);
    }
    // A busy machine may not get as far as `cat` within a short limit.
    eventually("a command that reads in time", || {
        let found = finding(REPLY, &["--timeout", "300ms"], &["sh", "-c", "cat; sleep 600"]);
        (found["fault"] == "no_exit").then_some(())
    });
}

#[test]
fn a_long_run_shows_progress_and_a_signal_ends_its_command_too() {
    let pid_file = tempfile::NamedTempFile::new().unwrap();
    let filter =
        ["sh", "-c", r#"echo $$ > "$0"; exec sleep 600"#, pid_file.path().to_str().unwrap()];
    let args = [&["check", "--timeout", "10m", "--"][..], &filter].concat();
    let mut check = command(&args).stderr(Stdio::piped()).spawn().unwrap();
    let mut stderr = BufReader::new(check.stderr.take().unwrap()).lines();
    assert_eq!(stderr.next().unwrap().unwrap(), "ttysieve: feeding the input whole");
    let sleeper = eventually("the command to start", || {
        Pid::from_raw(std::fs::read_to_string(&pid_file).ok()?.trim().parse().ok()?)
    });
    kill_process(Pid::from_child(&check), Signal::TERM).unwrap();
    assert_eq!(check.wait().unwrap().signal(), Some(Signal::TERM.as_raw()));
    assert!(test_kill_process(sleeper).is_err());
}

#[test]
fn a_saved_file_is_decoded_first() {
    let output = ttysieve(&["check", "--json", "--input", "-", "--", "cat"], b"\xff\xfea\0b\0c\0");
    let report: Value = serde_json::from_str(&stdout(&output)).unwrap();
    assert_eq!((&report["input_len"], &report["splits"]), (&json!(3), &json!(2)));
}

#[test]
fn what_keeps_the_check_from_running_is_named_with_status_2() {
    for (args, complaint) in [
        (&["--", "no-such-filter"][..], "cannot run no-such-filter: "),
        (&["--input", "no/such/file", "--", "cat"], "cannot open no/such/file: "),
        (&["--input", "-", "--", "cat"], "standard input has nothing to feed"),
        (&["--size", "0", "--", "cat"], "--size must be"),
    ] {
        let output = ttysieve(&[&["check"], args].concat(), "");
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(complaint), "{output:?}");
    }
}

/// The first fault that `check` finds in a Python program, on a little made-up input.
fn fault_in(python: &str, program: &str, options: &[&str]) -> Value {
    let start = ["check", "--json", "--kind", "replies", "--size", "8", "--timeout", "60s"];
    let output = ttysieve(&[&start, options, &["--", python, "-S", "-c", program]].concat(), "");
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["findings"][0]["fault"].clone()
}

#[test]
fn a_deadline_that_loses_or_repeats_bytes_is_caught() {
    let Some(python) = python() else { return };
    for (line, wrong) in [
        ("        os.write(1, held)\n", ""),
        ("        held = b\"\"\n", ""),
        ("        held = b\"\"\n", "        held = b\"\"; os.read(0, 1)\n"),
    ] {
        // At the end of the input `select` returns at once, so only a pause takes this branch.
        let program = strippers()[1].replace(line, wrong);
        let found = finding("\x1b", &["--patience", "5s"], &[python, "-S", "-c", &program]);
        assert_eq!(found["fault"], "stall", "{program}");
    }
}

#[test]
fn faults_of_long_reads_and_of_odd_bytes_are_caught_on_made_up_input() {
    let Some(python) = python() else { return };
    let each_read =
        |output: &str| format!("import os\nwhile c := os.read(0, 1 << 20): os.write(1, {output})");
    let mut faults = vec![r#"c.lstrip(b"\0")"#, r#"c.removeprefix(b"\xef\xbb\xbf")"#];
    faults.extend(cfg!(target_os = "linux").then_some("c[:100000]"));
    for output in faults {
        assert_eq!(fault_in(python, &each_read(output), &["--allow-held"]), "split", "{output}");
    }
    let awaits_more = each_read(r#"c + (os.read(0, 1) if len(c) % 4096 == 0 else b"")"#);
    assert_eq!(fault_in(python, &awaits_more, &["--patience", "500ms"]), "held");
}

#[test]
fn a_fault_that_needs_a_sequence_in_three_reads_is_caught() {
    if let Some(python) = python() {
        // It forgets what it holds when more than a byte fails to complete it.
        let program = strippers()[1].replace("0.05", "None").replace(
            "held = data[end:]",
            "held = chunk if held and not end and chunk[1:] and 27 not in chunk else data[end:]",
        );
        let options = ["--allow-held", "--timeout", "60s"];
        let found = finding("\x1b[?1c", &options, &[python, "-S", "-c", &program]);
        assert_eq!(found["fault"], "split");
    }
}

#[test]
fn the_verdict_stands_when_nobody_reads_it() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status = command(&["check", "--", "true"]).stdout(writer).status().unwrap();
    assert_eq!(status.code(), Some(1));
}
