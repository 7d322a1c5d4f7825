//! `ttysieve capture`. Every name and secret here is made up.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use crate::support::{Live, command, eventually, fixture, installed, stdout, ttysieve};
use serde_json::Value;
use tempfile::TempDir;

const TOKEN: &str = "made-up-token-8841";

struct Scratch {
    folder: TempDir,
    out: PathBuf,
}

impl Scratch {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self { out: folder.path().join("out.jsonl"), folder }
    }

    /// Captures `argv` as the made-up `user`, with nothing else in the environment.
    fn command(&self, user: &str, argv: &[&str]) -> Command {
        let mut command = command(&["capture", "--out", self.out.to_str().unwrap(), "--"]);
        command.args(argv).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.env("USER", user).env("HOME", format!("/srv/people/{user}"));
        command.env("HOSTNAME", "lugger7").env("DEMO_TOKEN", TOKEN);
        command
    }

    fn capture(&self, user: &str, argv: &[&str], input: impl AsRef<[u8]>) -> Output {
        let path = self.folder.path().join("input");
        fs::write(&path, input).unwrap();
        self.command(user, argv).stdin(File::open(path).unwrap()).output().unwrap()
    }

    fn lines(&self, dir: &str) -> Vec<String> {
        let text = fs::read_to_string(&self.out).unwrap();
        let records = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let records = records.filter(|record| record["dir"] == dir);
        records.map(|record| record["line"].as_str().unwrap().to_owned()).collect()
    }
}

fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[test]
fn streams_and_status_pass_unchanged() {
    let scratch = Scratch::new();
    let input = b"marisol\r\n\n\x1b[1m\xff no end";
    let output = scratch.capture("marisol", &["sh", "-c", "cat; echo oops >&2; exit 7"], input);
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(7), &input[..]));
    assert!(stderr(&output).starts_with("oops\nttysieve: "), "{}", stderr(&output));
    assert_eq!(scratch.lines("in"), ["<redacted-user>\r", "", "\x1b[1m\u{fffd} no end"]);
}

#[test]
fn both_directions_are_redacted_and_the_summary_quotes_nothing() {
    let scratch = Scratch::new();
    let line = format!(r#"{{"t":"/srv/people/marisol/a\nmarisol lugger7 bo@b.org {TOKEN}"}}"#);
    let output = scratch.capture("marisol", &["cat"], format!("{line}\n"));
    assert_eq!(stdout(&output), format!("{line}\n"));
    let redacted = r#"{"t":"<redacted-home>/a\n<redacted-user> <redacted-host> <redacted-email> <redacted-secret>"}"#;
    assert_eq!([scratch.lines("in"), scratch.lines("out")], [[redacted]; 2]);
    let summary = "recorded 1 in, 1 out; replaced e-mail address (2), home path (2), \
        host name (2), user name (2), value of DEMO_TOKEN (2)";
    assert_eq!(stderr(&output), format!("ttysieve: {}: {summary}\n", scratch.out.display()));
}

#[test]
fn the_file_is_private_and_replaced() {
    let scratch = Scratch::new();
    stdout(&scratch.capture("marisol", &["echo", "a long first line"], ""));
    assert_eq!(mode(&scratch.out), 0o600);
    fs::set_permissions(&scratch.out, Permissions::from_mode(0o644)).unwrap();
    stdout(&scratch.capture("marisol", &["echo", "second"], ""));
    assert_eq!((mode(&scratch.out), scratch.lines("in")), (0o600, vec!["second".to_owned()]));
}

#[test]
fn a_command_that_cannot_start_costs_no_recording() {
    let scratch = Scratch::new();
    let output = scratch.capture("marisol", &["no-such-program"], "");
    assert_eq!(output.status.code(), Some(2));
    assert!(stderr(&output).contains("no-such-program") && !scratch.out.exists());
    fs::write(&scratch.out, "kept").unwrap();
    scratch.capture("marisol", &["no-such-program"], "");
    assert_eq!(fs::read(&scratch.out).unwrap(), b"kept");
}

#[test]
fn the_file_that_the_command_reads_is_not_emptied() {
    let scratch = Scratch::new();
    fs::write(&scratch.out, "kept").unwrap();
    let named = scratch.capture("marisol", &["cat", scratch.out.to_str().unwrap()], "");
    let redirected =
        scratch.command("marisol", &["cat"]).stdin(File::open(&scratch.out).unwrap()).output();
    assert_eq!([named, redirected.unwrap()].map(|run| run.status.code()), [Some(2); 2]);
    assert_eq!(fs::read(&scratch.out).unwrap(), b"kept");
}

#[test]
fn the_file_cannot_be_the_standard_error_of_the_command() {
    let scratch = Scratch::new();
    let mut capture = scratch.command("marisol", &["sh", "-c", "echo $DEMO_TOKEN >&2"]);
    let status = capture.stderr(File::create(&scratch.out).unwrap()).output().unwrap().status;
    assert_eq!(status.code(), Some(2));
    assert!(!fs::read_to_string(&scratch.out).unwrap().contains(TOKEN));
}

#[test]
fn a_signal_ends_the_command_and_keeps_its_last_words() {
    let scratch = Scratch::new();
    let script = "printf 'no end'; kill -TERM $PPID; exec sleep 60";
    let output = scratch.capture("marisol", &["sh", "-c", script], "");
    assert_eq!((output.status.code(), scratch.lines("in")), (Some(143), vec!["no end".to_owned()]));
}

#[test]
fn a_file_that_cannot_be_opened_stops_the_command_from_starting() {
    let output = ttysieve(&["capture", "--out", "no/such/folder.jsonl", "--", "echo", "ran"], "");
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(2), &b""[..]));
    assert!(stderr(&output).contains("cannot write no/such/folder.jsonl"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_reported_once_the_command_is_through() {
    let output = ttysieve(&["capture", "--out", "/dev/full", "--", "cat"], "a\nb\n");
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(2), &b"a\nb\n"[..]));
    assert!(stderr(&output).contains("cannot write /dev/full"));
}

#[test]
fn a_dialogue_is_relayed_and_written_as_it_goes() {
    let scratch = Scratch::new();
    let mut live = Live::start(&["capture", "--out", scratch.out.to_str().unwrap(), "--", "cat"]);
    live.send("bo@b");
    live.expect("bo@b");
    live.send(".org\n");
    live.expect(".org\n");
    let expected =
        ["out", "in"].map(|dir| format!("{{\"dir\":\"{dir}\",\"line\":\"<redacted-email>\"}}\n"));
    eventually("both records", || {
        (fs::read_to_string(&scratch.out).unwrap() == expected.concat()).then_some(())
    });
    assert_eq!(live.finish().0, Some(0));
}

#[test]
fn a_megabyte_goes_both_ways_at_once() {
    let scratch = Scratch::new();
    let line = "-".repeat(1 << 20);
    assert_eq!(stdout(&scratch.capture("marisol", &["cat"], &line)), line);
    assert!(scratch.lines("in") == [line.as_str()] && scratch.lines("out") == [line.as_str()]);
}

#[test]
fn an_endless_line_is_recorded_in_parts() {
    let scratch = Scratch::new();
    let script = "head -c 33600000 /dev/zero | tr '\\0' ' '";
    let output = scratch.capture("marisol", &["sh", "-c", script], "");
    assert!(stderr(&output).contains("cut lines longer than 32 MiB (1)"), "{}", stderr(&output));
    let lens: Vec<_> = scratch.lines("in").iter().map(String::len).collect();
    assert_eq!((lens.len(), lens.iter().sum()), (2, 33_600_000));
}

#[test]
fn redacted_events_keep_their_kinds_and_shapes_whatever_the_user_is_called() {
    let recordings = ["claude/2.1.358", "codex/0.177.3", "gemini/0.72.0", "opencode/1.19.5"];
    for recording in recordings.map(|folder| fixture(&format!("{folder}/tools.jsonl"))) {
        let scratch = Scratch::new();
        let record = scratch.folder.path().join("shapes.json");
        let shapes_of = |path: &Path| {
            let mut conform = command(&["conform", "--update", "--shapes"]);
            stdout(&conform.args([&record, path]).output().unwrap());
            fs::read_to_string(&record).unwrap()
        };
        let original = shapes_of(&recording);
        for user in ["user", "root", "type", "text", "result", "id", "a", "max", "completed"] {
            stdout(&scratch.capture(user, &["cat", recording.to_str().unwrap()], ""));
            assert_eq!(shapes_of(&scratch.out), original, "{user} in {}", recording.display());
        }
    }
}

#[test]
fn a_token_that_is_streamed_in_deltas_is_in_no_line() {
    let scratch = Scratch::new();
    let script = r#"for part in "it is made-" up-to ken-88 "41."; do
        echo "{\"type\":\"stream_event\",\"event\":{\"delta\":{\"text\":\"$part\"}}}"; sleep 0.05; done"#;
    stdout(&scratch.capture("marisol", &["sh", "-c", script], ""));
    let events =
        scratch.lines("in").into_iter().map(|line| serde_json::from_str::<Value>(&line).unwrap());
    let text: String =
        events.map(|event| event["event"]["delta"]["text"].as_str().unwrap().to_owned()).collect();
    assert_eq!(text, format!("it is {}.", "<redacted-secret>".repeat(4)));
}

#[test]
fn every_row_of_a_dump_goes() {
    let od =
        ["", "-c", "-a", "-b", "-tx1z -Ax", "-c -tx1", "-An", "-An -c", "-An -tx1", "-An -tx4"];
    let others = [
        "hexdump",
        "xxd",
        "xxd -b",
        "xxd -e",
        "xxd -c 5",
        "xxd -i",
        "xxd -o 99999999",
        "hexdump -C",
    ];
    let dumps = od.iter().map(|flags| format!("od {flags}")).chain(others.map(String::from));
    let dumps = dumps.filter(|dump| installed(dump.split(' ').next().unwrap()));
    let script: String = dumps
        .map(|dump| format!("echo \"it is $DEMO_TOKEN, made up\" | {dump}; echo and;"))
        .collect();
    let scratch = Scratch::new();
    let printed = stdout(&scratch.capture("marisol", &["sh", "-c", &script], ""));
    assert!(printed.contains(" 6d 61 64 65 "), "{printed}");
    let plain = scratch.lines("in").join("\n");
    stdout(&scratch.capture("marisol", &["cat"], serde_json::json!([printed]).to_string()));
    let [in_json]: [String; 1] = serde_json::from_str(&scratch.lines("in")[0]).unwrap();
    for text in [plain, in_json] {
        // A dump may end with its length.
        let is_harmless = |line: &str| line.starts_with("0000") && line.len() <= 8 || line == "and";
        assert!(
            text.lines().all(|line| line.trim() == "<redacted-dump>" || is_harmless(line)),
            "{text}"
        );
        assert_eq!(text.matches("and").count(), printed.matches("\nand\n").count());
    }
}
