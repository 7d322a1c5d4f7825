//! The relay examples, run as programs.

mod support;

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use support::tmux::Tmux;
use support::{BIN, PATIENCE, eventually, fixture, stdout};

/// A whole `cargo test` has built the examples already; a narrower one has not.
fn example(name: &str) -> PathBuf {
    let target = Path::new(BIN).ancestors().nth(2).unwrap();
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--quiet", "--workspace", "--examples", "--target-dir"]).arg(target);
    stdout(&build.output().unwrap());
    target.join("debug/examples").join(name)
}

#[test]
fn the_poll_relay_renders_events_and_counts_only_keys() {
    let program = r#"cat "$0"; printf '\033[c'; echo ready; read line; printf %s "$line" > got"#;
    let (relay, recording) = (example("poll_relay"), fixture("claude/2.1.358/plain.jsonl"));
    let (relay, recording) = (relay.to_str().unwrap(), recording.to_str().unwrap());
    let pane = ["sh", "-c", r#""$@"; sleep 100"#, "sh", relay, "sh", "-c", program, recording];
    let Some(tmux) = Tmux::start(100, 30, &pane) else { return };
    // The program's terminal echoes tmux's answer.
    tmux.wait_for("^[[?");
    tmux.run(&["send-keys", "-t", "main", "word", "Enter"]);
    let screen = tmux.wait_for("a person typed");
    let got = std::fs::read_to_string(tmux.folder().join("got")).unwrap();
    assert!(got.starts_with("\x1b[?") && got.ends_with("cword"), "{got:?}");
    assert!(screen.contains("a person typed 5 bytes") && !screen.contains(r#"{""#), "{screen}");
}

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Reads until what was read ends with `tail`.
fn read_through(viewer: &mut UnixStream, tail: &str) -> String {
    viewer.set_read_timeout(Some(PATIENCE)).unwrap();
    let (mut seen, mut byte) = (String::new(), [0]);
    while !seen.ends_with(tail) {
        viewer.read_exact(&mut byte).unwrap_or_else(|error| panic!("after {seen:?}: {error}"));
        seen.push(byte[0].into());
    }
    seen
}

#[test]
fn the_attach_server_lets_one_viewer_answer_and_replays_no_query() {
    let folder = tempfile::tempdir().unwrap();
    let socket = folder.path().join("socket");
    // Shows each line of input without its ESC bytes, then asks for the cursor.
    let program = r#"stty raw -echo; printf 'ready.'
        while read line; do printf '<%s>' "$line" | tr '\033' E; printf '\033[6n.'; done"#;
    let mut server = Command::new(example("attach_server"));
    let _server = Server(server.arg(&socket).args(["sh", "-c", program]).spawn().unwrap());
    let join = || eventually("the socket", || UnixStream::connect(&socket).ok());
    let say = |viewer: &mut UnixStream, input: &str| {
        viewer.write_all(input.as_bytes()).unwrap();
        read_through(viewer, "n.")
    };

    let mut first = join();
    read_through(&mut first, "ready.");
    assert_eq!(say(&mut first, "a\n"), "<a>\x1b[6n.");
    assert_eq!(say(&mut first, "\x1b[5;5Rb\n"), "<E[5;5Rb>\x1b[6n.");

    let mut late = join();
    assert_eq!(read_through(&mut late, "b>."), "ready.<a>.<E[5;5Rb>.");
    assert_eq!(say(&mut late, "c\n"), "<c>\x1b[6n.");
    assert_eq!(say(&mut late, "\x1b[7;7R\x1b[Ad\n"), "<E[Ad>\x1b[6n.");

    drop(first);
    eventually("the late viewer to take over", || {
        say(&mut late, "\x1b[7;7R\n").contains("E[7;7R").then_some(())
    });
}
