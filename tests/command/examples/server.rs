//! `attach_server`, with plain sockets that act as terminals would.

use std::fs::File;
use std::io::{Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use bstr::{BString, ByteSlice};
use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;
use ttysieve_relay::{DEFAULT_ANSWER_TIMEOUT, Modes};

use super::example;
use crate::support::{PATIENCE, eventually};

/// A server whose program prints what it is told to, and records its input.
struct Session {
    server: Child,
    folder: TempDir,
    output: Mutex<Option<File>>,
}

struct Viewer(UnixStream);

impl Session {
    fn start() -> Self {
        Self::start_with("attach_server", ":")
    }

    fn start_with(server: &str, setup: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let program = "stty raw -echo; exec 3<&0; : > got; cat <&3 >> got & mkfifo out; cat out";
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!(r#"{setup}; exec "$0" socket sh -c "$1""#)]);
        let server = shell.arg(example(server)).arg(program).current_dir(&folder);
        let server = server.spawn().unwrap();
        // A blocking open would wait for good if the program died before it opened its end.
        let (path, flags) = (folder.path().join("out"), OFlags::WRONLY | OFlags::CLOEXEC);
        let open = || rustix::fs::open(&path, flags | OFlags::NONBLOCK, Mode::empty()).ok();
        let output = File::from(eventually("the program", open));
        rustix::fs::fcntl_setfl(&output, flags).unwrap();
        Self { server, folder, output: Mutex::new(Some(output)) }
    }

    fn print(&self, output: impl AsRef<[u8]>) {
        self.output.lock().unwrap().as_ref().unwrap().write_all(output.as_ref()).unwrap();
    }

    fn connect(&self) -> Viewer {
        let socket = self.folder.path().join("socket");
        let socket = eventually("the socket", || UnixStream::connect(&socket).ok());
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        Viewer(socket)
    }

    /// Viewers that the server has taken in, oldest first.
    fn join<const N: usize>(&self) -> [Viewer; N] {
        let viewers = [(); N].map(|()| self.connect());
        // A viewer that is taken in after this is printed gets it in a picture.
        self.print("ready.");
        viewers.iter().for_each(|viewer| drop(viewer.read_past("ready.")));
        self.print("go.");
        viewers.iter().for_each(|viewer| drop(viewer.read_through("go.")));
        viewers
    }

    /// The program's input, once it holds `text`.
    fn input_with(&self, text: &str) -> BString {
        let got = || std::fs::read(self.folder.path().join("got")).unwrap();
        eventually(text, || Some(got()).filter(|got| got.contains_str(text))).into()
    }

    /// The program's input, once all that `viewer` sent has arrived.
    fn input_after(&self, viewer: &Viewer) -> BString {
        viewer.send("$");
        self.input_with("$").replace("$", "").into()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

impl Viewer {
    fn send(&self, input: impl AsRef<[u8]>) {
        (&self.0).write_all(input.as_ref()).unwrap();
    }

    fn read_through(&self, tail: &str) -> BString {
        self.read_until(tail, |seen| seen.ends_with(tail.as_bytes()))
    }

    fn read_past(&self, text: &str) -> BString {
        self.read_until(text, |seen| seen.contains_str(text))
    }

    fn read_until(&self, tail: &str, is_done: impl Fn(&[u8]) -> bool) -> BString {
        let (mut seen, mut buffer) = (BString::default(), [0; 16 * 1024]);
        while !is_done(&seen) {
            let len = (&self.0).read(&mut buffer).unwrap();
            assert!(len > 0, "no {tail:?} after {seen:?}");
            seen.extend(&buffer[..len]);
        }
        seen
    }

    /// Returns its last bytes, once the server has seen it go.
    fn leave(mut self) -> BString {
        self.0.shutdown(Shutdown::Write).unwrap();
        let mut last = BString::default();
        self.0.read_to_end(&mut last).unwrap();
        last
    }
}

/// The program's input in a run of `case` that was too quick for the server's
/// deadlines to have a part in it.
fn unhurried(case: impl Fn(&Session, Viewer, &Viewer)) -> BString {
    eventually("a quick run", || {
        let session = Session::start();
        let ([first, second], start) = (session.join(), Instant::now());
        case(&session, first, &second);
        let input = session.input_after(&second);
        (start.elapsed() < DEFAULT_ANSWER_TIMEOUT - Duration::from_millis(50)).then_some(input)
    })
}

/// Side by side, since the cases mostly wait.
fn with_each_server(case: impl Fn(&str) + Sync) {
    std::thread::scope(|scope| {
        scope.spawn(|| case("attach_server"));
        case("attach_threads");
    });
}

#[test]
fn a_key_stays_out_of_a_reply() {
    let input = unhurried(|session, a, b| {
        session.print("\x1b]11;?\x07");
        a.read_through("?\x07");
        a.send("\x1b]11;rgb:1d1d/");
        b.send("q");
        session.input_with("q");
        a.send("1f1f/2121\x07");
        a.leave();
    });
    assert_eq!(input, "q\x1b]11;rgb:1d1d/1f1f/2121\x07");
}

#[test]
fn a_key_stays_out_of_a_character() {
    let input = unhurried(|session, a, b| {
        a.send(&"港".as_bytes()[..2]);
        b.send("q");
        session.input_with("q");
        a.send(&"港".as_bytes()[2..]);
        a.leave();
    });
    assert_eq!(input, "q港");
}

#[test]
fn a_query_is_answered_when_its_viewer_leaves() {
    let session = Session::start();
    let [a] = session.join();
    session.print("\x1b[c");
    a.read_through("\x1b[c");
    a.leave();
    assert_eq!(session.input_after(&session.connect()), "\x1b[?6c");
}

#[test]
fn a_slower_answer_is_not_a_second_one() {
    let input = unhurried(|session, a, b| {
        session.print("\x1b[c");
        a.read_through("\x1b[c");
        b.read_through("\x1b[c");
        a.send("\x1b[?62c");
        a.leave();
        b.send("\x1b[?1;2c");
    });
    assert_eq!(input, "\x1b[?62c");
}

#[test]
fn a_paste_is_closed_when_its_viewer_leaves() {
    let session = Session::start();
    let [a, b] = session.join();
    a.send("\x1b[200~half");
    a.leave();
    b.send("q");
    assert_eq!(session.input_after(&b), "\x1b[200~half\x1b[201~q");
}

#[test]
fn queries_are_answered_in_order_with_no_viewer() {
    let session = Session::start();
    session.print("\x1b[?2004h\x1b[6n\x1b[?2004$p\x1b[c");
    assert_eq!(session.input_with("c"), "\x1b[1;1R\x1b[?2004;1$y\x1b[?6c");
}

#[test]
fn a_late_viewer_gets_the_modes_and_no_side_effects() {
    let session = Session::start();
    session.print("\x1b[?1049h\x1b[?2004h\x1b[>5u");
    let line = "\x1b[38;5;99m港港港\x1b[m\x07\x1b]52;c;c2VjcmV0\x07 and some more text\r\n";
    session.print(line.repeat(40_000) + "end\x1b[5n");
    session.input_with("\x1b[0n");

    let late = session.connect();
    let mut replay = late.read_past("end");
    replay.extend(&*late.leave());
    assert!(replay.contains_str("\x1b[>5u") && replay.contains_str("港港港"), "{replay:?}");
    assert!(!replay.contains(&b'\x07') && !replay.contains_str("c2VjcmV0"), "{replay:?}");

    let (mut modes, mut left) = (Modes::new(), Vec::new());
    modes.feed(&replay);
    modes.leave(&mut left);
    assert_eq!(left.as_bstr(), "");
}

#[test]
fn the_program_has_focus_while_any_viewer_has() {
    let session = Session::start();
    session.print("\x1b[?1004h");
    let [a, b] = session.join();
    a.send("\x1b[I1");
    session.input_with("1");
    b.send("\x1b[I2");
    session.input_with("2");
    a.send("\x1b[O3");
    session.input_with("3");
    b.leave();
    assert_eq!(session.input_after(&a), "\x1b[I123\x1b[O");
}

#[test]
fn a_stalled_viewer_holds_up_no_other() {
    let session = Session::start();
    let [stalled, reading] = session.join();
    let flood = "0123456789".repeat(300_000) + "end";
    std::thread::scope(|scope| {
        scope.spawn(|| session.print(&flood));
        assert!(reading.read_through("end") == flood);
    });
    assert!(stalled.read_through("end") == flood);
}

#[test]
fn running_out_of_descriptors_only_delays_a_viewer() {
    let session = Session::start_with("attach_server", "ulimit -n 20");
    let [first] = session.join();
    let mut crowd: Vec<Viewer> = (0..24).map(|_| session.connect()).collect();
    first.send("a");
    session.input_with("a");
    let last = crowd.pop().unwrap();
    drop(crowd);
    last.read_past("ready.");
    assert_eq!(session.input_after(&last), "a");
}

#[test]
fn a_slow_viewer_gets_every_line_and_the_last_output() {
    with_each_server(|server| {
        let session = Session::start_with(server, ":");
        let [mut viewer] = session.join();
        // It is more than the backlog, and the program ends as soon as it is printed.
        let flood: String = (0..60_000).map(|number| format!("{number:\0>99}\n")).collect();
        let (output, mut seen) = (session.output.lock().unwrap().take().unwrap(), Vec::new());
        std::thread::scope(|scope| {
            scope.spawn(|| { output }.write_all(flood.as_bytes()).unwrap());
            while (&mut viewer.0).take(64 * 1024).read_to_end(&mut seen).unwrap() > 0 {
                std::thread::sleep(Duration::from_millis(20));
            }
        });
        assert!(seen == flood.as_bytes(), "{server} gave {} of {}", seen.len(), flood.len());
    });
}

#[test]
fn ctrl_c_in_a_flood_shows_within_two_seconds_worth_of_a_slow_link() {
    const BYTES_PER_SECOND: usize = 200_000;
    with_each_server(|server| {
        let folder = tempfile::tempdir().unwrap();
        let program = "trap 'echo STOPPED; exit' INT; read line; yes a flood of output";
        // A script starts a server in the background with SIGINT ignored.
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"trap '' INT; exec "$0" socket sh -c "$1""#]);
        let server = shell.arg(example(server)).arg(program).current_dir(&folder);
        let session = Session { server: server.spawn().unwrap(), folder, output: None.into() };
        let (viewer, mut seen) = (session.connect(), Vec::new());
        let read_slowly = |seen: &mut Vec<u8>| {
            std::thread::sleep(Duration::from_millis(20));
            (&viewer.0).take(BYTES_PER_SECOND as u64 / 50).read_to_end(seen).unwrap()
        };
        viewer.send("\n");
        (0..25).for_each(|_| assert!(read_slowly(&mut seen) > 0));
        viewer.send("\x03");
        seen.clear();
        while read_slowly(&mut seen) > 0 {
            assert!(seen.len() < 2 * BYTES_PER_SECOND);
        }
        assert!(seen.contains_str("STOPPED"));
    });
}

#[test]
fn a_server_that_is_ended_restores_its_viewers_and_removes_its_socket() {
    with_each_server(|server| {
        let mut session = Session::start_with(server, ":");
        let [mut viewer] = session.join();
        session.print("\x1b[?2004h$ ");
        viewer.read_through("$ ");
        assert_eq!(session.input_after(&viewer), "");
        kill_process(Pid::from_child(&session.server), Signal::TERM).unwrap();
        let mut last = BString::default();
        viewer.0.read_to_end(&mut last).unwrap();
        assert!(session.server.wait().unwrap().success());
        assert_eq!(last, "\x1b[?2004l");
        assert!(!session.folder.path().join("socket").exists());
    });
}
