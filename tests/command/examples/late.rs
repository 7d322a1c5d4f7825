//! A viewer that joins a real program after a megabyte sees what an early one sees.

use std::io::Read;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rustix::process::{Pid, Signal, kill_process};

use super::{MODES, example};
use crate::support::tmux::Tmux;
use crate::support::{eventually, installed};

/// Runs `program` until it shows `landmark`, and presses `keys` until it has printed a megabyte.
/// It must show what is typed after the key `prompt`, and write the id of the process that
/// draws to the file `pid`.
fn check(program: &str, landmark: &str, keys: &[&str], prompt: &str) {
    let (server, client) = (example("attach_server"), example("attach_client"));
    let program = format!("read line; seq -f 'line %g of some text' 9000 > text; {program}");
    let launch = [server.to_str().unwrap(), "hub.sock", "sh", "-c", &program];
    let Some(tmux) = Tmux::start(80, 24, &launch) else { return };
    let mut counter =
        eventually("the socket", || UnixStream::connect(tmux.folder().join("hub.sock")).ok());
    let printed = Arc::new(AtomicUsize::new(0));
    let count = printed.clone();
    std::thread::spawn(move || {
        while let Ok(len @ 1..) = counter.read(&mut [0; 16 * 1024]) {
            count.fetch_add(len, Relaxed);
        }
    });
    let attach = |pane| {
        let size = ["-x", "200", "-y", "60"];
        let command = [client.to_str().unwrap(), "hub.sock"];
        tmux.run(&[&["new-session", "-d", "-s", pane], &size[..], &command].concat());
    };
    let capture = |pane, flags| tmux.run(&["capture-pane", flags, "-t", pane]);
    // tmux pads a row that has been longer, and gives such blanks their looks.
    let look = |pane| {
        let size = alacritty_terminal::term::test::TermSize::new(200, 61);
        let listener = alacritty_terminal::event::VoidListener;
        let mut term = alacritty_terminal::Term::new(Default::default(), &size, listener);
        let mut parser: alacritty_terminal::vte::ansi::Processor = Default::default();
        parser.advance(&mut term, capture(pane, "-pe").replace('\n', "\r\n").as_bytes());
        let cells = term.grid().display_iter().filter(|cell| cell.c != ' ');
        let looks = Vec::from_iter(cells.map(|cell| (cell.point, cell.fg, cell.bg, cell.flags)));
        let modes = tmux.run(&[
            "display",
            "-p",
            "-t",
            pane,
            &format!("{MODES} #{{cursor_x}} #{{cursor_y}}"),
        ]);
        (capture(pane, "-p"), modes, looks)
    };

    attach("early");
    tmux.run(&["send-keys", "-t", "early", "Enter"]);
    eventually(landmark, || capture("early", "-p").contains(landmark).then_some(()));
    eventually("a megabyte", || {
        tmux.run(&[&["send-keys", "-t", "early"], keys].concat());
        (printed.load(Relaxed) > 1 << 20).then_some(())
    });
    tmux.run(&["send-keys", "-t", "early", prompt, "zzz"]);
    eventually("the last keys", || capture("early", "-p").contains("zzz").then_some(()));
    // A stopped program cannot help the late viewer by drawing again.
    let pid = std::fs::read_to_string(tmux.folder().join("pid")).unwrap();
    let pid = Pid::from_raw(pid.trim().parse().unwrap()).unwrap();
    let _stopped = Stopped::new(pid);
    attach("late");
    eventually("the same screens", || (look("early") == look("late")).then_some(()));
    assert!(capture("late", "-p").contains(landmark));
}

/// Ends the process, which a hang-up would not do while it is stopped.
struct Stopped(Pid);

impl Stopped {
    fn new(pid: Pid) -> Self {
        kill_process(pid, Signal::STOP).unwrap();
        Self(pid)
    }
}

impl Drop for Stopped {
    fn drop(&mut self) {
        let _ = kill_process(self.0, Signal::KILL);
    }
}

#[test]
fn vim() {
    if installed("vim") {
        let vim = "vim -u NONE -i NONE -n -N -c 'set number hlsearch | vsplit | split other' \
            -c 'normal iDrawn once' -c 'wincmd j | /some' text";
        check(
            &format!("echo $$ > pid; exec {vim}"),
            "Drawn once",
            &["C-f", "C-f", "C-b"].repeat(10),
            ":",
        );
    }
}

#[test]
fn htop() {
    if installed("htop") {
        check(
            "echo $$ > pid; HTOPRC=/dev/null exec htop -d 1",
            "Load average",
            &["C-l", "Down", "Up"].repeat(5),
            "/",
        );
    }
}

#[test]
fn tmux() {
    let inner = "env -u TMUX tmux -S inner -f /dev/null new 'echo Drawn once; cat' \\; \
        split -h 'while read line; do head -300 text; done' \\; run 'echo #{pid} > pid'";
    check(inner, "Drawn once", &["Enter"; 5], "Space");
}
