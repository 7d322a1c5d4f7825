//! The relay examples, run as programs.

mod late;
mod server;

use std::io::Write;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Once;

use alacritty_terminal::Term;
use alacritty_terminal::event::VoidListener;
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::vte::ansi::Processor;

use crate::support::tmux::Tmux;
use crate::support::{BIN, eventually, fixture, installed, stdout};

/// `cargo test --workspace` has built the examples already; a narrower one has not. Any
/// other choice of packages would change the features, and so build everything again.
fn example(name: &str) -> PathBuf {
    static BUILT: Once = Once::new();
    let target = Path::new(BIN).ancestors().nth(2).unwrap();
    let path = target.join("debug/examples").join(name);
    // CI tests the whole workspace beside other builds, whose lock cargo would wait for.
    if std::env::var_os("CI").is_some() && path.exists() {
        return path;
    }
    BUILT.call_once(|| {
        let mut build = Command::new(env!("CARGO"));
        build.args(["build", "--quiet", "--workspace", "--examples", "--target-dir"]).arg(target);
        stdout(&build.output().unwrap());
    });
    path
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

#[test]
fn the_poll_relay_follows_a_resize() {
    let relay = example("poll_relay");
    let program = "while stty size; do sleep 0.1; done";
    let Some(tmux) = Tmux::start(100, 30, &[relay.to_str().unwrap(), "sh", "-c", program]) else {
        return;
    };
    tmux.wait_for("30 100");
    tmux.run(&["resize-window", "-t", "main", "-x", "90", "-y", "20"]);
    tmux.wait_for("20 90");
}

/// All that tmux tells of a pane's modes.
const MODES: &str = "#{alternate_on} #{mouse_any_flag} #{mouse_sgr_flag} #{keypad_flag} \
    #{keypad_cursor_flag} #{cursor_flag} #{wrap_flag} #{insert_flag} #{origin_flag} \
    #{scroll_region_upper} #{scroll_region_lower}";

/// A pane's text, modes, cursor and styles. tmux spells the styles of a row that has been
/// longer in another way, so they are drawn again and read from the cells.
fn look(tmux: &Tmux, pane: &str) -> impl PartialEq {
    let capture = |flags| tmux.run(&["capture-pane", flags, "-t", pane]);
    let mut term = Term::new(Default::default(), &TermSize::new(200, 61), VoidListener);
    <Processor>::new().advance(&mut term, capture("-pe").replace('\n', "\r\n").as_bytes());
    let cells = term.grid().display_iter().filter(|cell| cell.c != ' ');
    let styles = Vec::from_iter(cells.map(|cell| (cell.point, cell.fg, cell.bg, cell.flags)));
    let format = format!("{MODES} #{{cursor_x}} #{{cursor_y}}");
    (capture("-p"), tmux.run(&["display", "-p", "-t", pane, &format]), styles)
}

#[test]
fn two_panes_share_vim_and_are_left_as_they_were() {
    if !installed("vim") {
        return;
    }
    let (server, client) = (example("attach_server"), example("attach_client"));
    let vim = ["vim", "-u", "NONE", "-i", "NONE", "-n", "-N", "-c", "set mouse=a | syntax on"];
    let launch = [&[server.to_str().unwrap(), "vim.sock"], &vim[..], &["note.c"]].concat();
    let Some(tmux) = Tmux::start(100, 30, &launch) else { return };
    eventually("the socket", || tmux.folder().join("vim.sock").exists().then_some(()));

    let keys = |pane: &str, keys: &[&str]| tmux.run(&[&["send-keys", "-t", pane], keys].concat());
    let screen = |pane: &str| tmux.run(&["capture-pane", "-e", "-p", "-t", pane]);
    let modes = |pane: &str| tmux.run(&["display", "-p", "-t", pane, MODES]);
    let shows = |pane: &str, text: &str| {
        let plain = || tmux.run(&["capture-pane", "-p", "-t", pane]);
        eventually(text, || plain().contains(text).then_some(()));
    };
    let agree = |text: &str| {
        shows("first", text);
        let look = |pane| look(&tmux, pane);
        eventually("the same screens", || (look("first") == look("second")).then_some(()));
    };
    // Each attaches when it is sent a line.
    let script = r#"echo "$1's own text"; while read line; do "$0" vim.sock; done"#;
    for pane in ["first", "second"] {
        let shell = ["sh", "-c", script, client.to_str().unwrap(), pane];
        tmux.run(
            &[&["new-session", "-d", "-s", pane, "-x", "100", "-y", "30"], &shell[..]].concat(),
        );
        shows(pane, "own text");
    }
    let fresh = modes("second");

    keys("first", &["Enter"]);
    shows("first", "~");
    keys("first", &["i", "int 港"]);
    shows("first", "int 港");
    keys("second", &["Enter"]);
    shows("second", "int 港");
    keys("second", &["Enter", "/* both */"]);
    agree("/* both */");
    assert!(modes("second").starts_with("1 1 "), "{}", modes("second"));

    keys("second", &["C-b", "d"]);
    shows("second", "[detached]");
    assert!(screen("second").contains("second's own text") && !screen("second").contains("both"));
    assert_eq!(modes("second"), fresh);

    keys("first", &["Enter", "char alone"]);
    shows("first", "char alone");
    keys("second", &["Enter"]);
    agree("char alone");

    // vim has the size that the clients reported.
    keys("second", &["C-c"]);
    keys("second", &[":echo &columns . 'x' . &lines", "Enter"]);
    agree("100x30");
    keys("second", &[":wq", "Enter"]);
    for pane in ["first", "second"] {
        shows(pane, "[ended]");
        assert_eq!(modes(pane), fresh);
    }
    let note = std::fs::read_to_string(tmux.folder().join("note.c")).unwrap();
    assert_eq!(note, "int 港\n/* both */\nchar alone\n");
}

#[test]
fn the_detach_key_is_seen_behind_a_blocked_paste() {
    let client = example("attach_client");
    let script = r#"read line; "$0" deaf.sock; sleep 100"#;
    let Some(tmux) = Tmux::start(80, 24, &["sh", "-c", script, client.to_str().unwrap()]) else {
        return;
    };
    let listener = UnixListener::bind(tmux.folder().join("deaf.sock")).unwrap();
    tmux.run(&["send-keys", "-t", "main", "Enter"]);
    let (mut server, _) = listener.accept().unwrap();
    server.write_all(b"\x1b[?2004hattached").unwrap();
    tmux.wait_for("attached");
    std::fs::write(tmux.folder().join("paste"), "text ".repeat(200_000)).unwrap();
    tmux.run(&["load-buffer", "paste"]);
    tmux.run(&["paste-buffer", "-p", "-t", "main"]);
    tmux.run(&["send-keys", "-t", "main", "C-b", "d"]);
    tmux.wait_for("[detached]");
}
