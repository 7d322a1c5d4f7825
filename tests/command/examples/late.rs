//! A viewer that joins a real program after a megabyte sees what an early one sees.

use std::io::Read;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rustix::process::{Pid, Signal, kill_process};

use super::{example, look};
use crate::support::tmux::Tmux;
use crate::support::{eventually, installed};

/// Runs `program` until it shows `landmark`, and presses `keys` until it has printed a megabyte.
/// It must show `echo` once `z` is typed after the keys `prompt`, and write the id of the process
/// that draws to the file `pid`.
fn check(program: &str, landmark: &str, keys: &[&str], prompt: &[&str], echo: &str) {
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
    let shows = |pane, text| tmux.run(&["capture-pane", "-p", "-t", pane]).contains(text);

    attach("early");
    tmux.run(&["send-keys", "-t", "early", "Enter"]);
    eventually(landmark, || shows("early", landmark).then_some(()));
    let pid = || std::fs::read_to_string(tmux.folder().join("pid")).ok()?.trim().parse().ok();
    let drawer = KilledOnDrop(Pid::from_raw(eventually("the program's id", pid)).unwrap());
    eventually("a megabyte", || {
        tmux.run(&[&["send-keys", "-t", "early"], keys].concat());
        (printed.load(Relaxed) > 1 << 20).then_some(())
    });
    tmux.run(&[&["send-keys", "-t", "early"], prompt].concat());
    eventually("the last keys", || {
        tmux.run(&["send-keys", "-t", "early", "z"]);
        shows("early", echo).then_some(())
    });
    // A stopped program cannot help the late viewer by drawing again.
    kill_process(drawer.0, Signal::STOP).unwrap();
    attach("late");
    eventually("the same screens", || (look(&tmux, "early") == look(&tmux, "late")).then_some(()));
    assert!(shows("late", landmark));
}

/// A hang-up would end neither a stopped process nor a tmux server.
struct KilledOnDrop(Pid);

impl Drop for KilledOnDrop {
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
            &[":"],
            ":z",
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
            &["/"],
            "Search: z",
        );
    }
}

#[test]
fn tmux() {
    let inner = "env -u TMUX tmux -S inner -f /dev/null new 'echo Drawn once; cat' \\; \
        split -h 'while read line; do head -300 text; done' \\; set assume-paste-time 0 \\; \
        run 'echo #{pid} > pid'";
    check(inner, "Drawn once", &["Enter"; 5], &["C-b", ":"], ":z");
}
