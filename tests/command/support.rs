//! What the command's tests share.

pub(crate) mod tmux;

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Output, Stdio};
use std::sync::LazyLock;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::Value;

/// The command under test.
pub(crate) const BIN: &str = env!("CARGO_BIN_EXE_ttysieve");

/// How long a test waits for what should happen at once. It bounds a hang, and
/// is no measure of speed.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

/// The path of `name` under `fixtures/`.
pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)
}

/// The bytes that a recording spells in hex.
pub(crate) fn unhex(digits: &Value) -> Vec<u8> {
    hex::decode(digits.as_str().unwrap()).unwrap()
}

/// The bytes under `key` in each row of a recording under `fixtures/`.
pub(crate) fn recorded(name: &str, key: &str) -> Vec<Vec<u8>> {
    let text = std::fs::read_to_string(fixture(name)).unwrap();
    text.lines().map(|row| unhex(&serde_json::from_str::<Value>(row).unwrap()[key])).collect()
}

/// `ttysieve` with these arguments, deaf to the caller's colour and size settings.
pub(crate) fn command(args: &[&str]) -> Command {
    let mut command = Command::new(BIN);
    command.args(args);
    for setting in ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "COLUMNS", "LINES"] {
        command.env_remove(setting);
    }
    command
}

/// Runs `ttysieve` to its end. Its input is a regular file, so no deadline passes.
pub(crate) fn ttysieve(args: &[&str], input: impl AsRef<[u8]>) -> Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    command(args).stdin(file.reopen().unwrap()).output().unwrap()
}

/// Runs `ttysieve` on a regular file of this name, which holds `content` and is the last argument.
pub(crate) fn on_file(args: &[&str], name: &str, content: impl AsRef<[u8]>) -> Output {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), content).unwrap();
    command(args).arg(name).current_dir(&folder).output().unwrap()
}

pub(crate) fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes.as_ref()).unwrap();
    packer.finish().unwrap()
}

/// The standard output of a run that must have succeeded.
#[track_caller]
pub(crate) fn stdout(output: &Output) -> String {
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{}: {complaint}", output.status);
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// Polls `probe` until it gives something.
#[track_caller]
pub(crate) fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Whether `program` is installed. If not, it is [`unavailable`].
pub(crate) fn installed(program: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| folder.join(program).is_file())
        || unavailable(program)
}

/// The path of Python itself, if it is installed. The `python3` on the `PATH` may be a script that
/// looks for it, which takes ten times as long as Python takes to start.
pub(crate) fn python() -> Option<&'static str> {
    static PATH: LazyLock<String> = LazyLock::new(|| {
        let program = "import sys; print(sys.executable, end='')";
        stdout(&Command::new("python3").args(["-c", program]).output().unwrap())
    });
    installed("python3").then(|| PATH.as_str())
}

/// Says that the test is skipped for want of `what`, and returns `false`. In CI it fails.
pub(crate) fn unavailable(what: &str) -> bool {
    assert!(std::env::var_os("CI").is_none(), "CI must have {what}");
    // Written directly, since the test harness hides `eprintln!`.
    let notice = format!("SKIPPED: {what} is not available\n");
    std::io::stderr().write_all(notice.as_bytes()).unwrap();
    false
}

/// A running `ttysieve` with pipes for its input and output.
pub(crate) struct Live {
    child: Child,
    input: Option<ChildStdin>,
    reads: Receiver<Vec<u8>>,
    seen: Vec<u8>,
}

impl Live {
    pub(crate) fn start(args: &[&str]) -> Self {
        let mut child = command(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = child.stdout.take().unwrap();
        let (sender, reads) = channel();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(len @ 1..) = output.read(&mut buffer) {
                let _ = sender.send(buffer[..len].to_vec());
            }
        });
        Self { input: child.stdin.take(), child, reads, seen: Vec::new() }
    }

    pub(crate) fn send(&mut self, bytes: impl AsRef<[u8]>) {
        self.input.as_mut().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    /// Waits, with the input still open, until the output so far ends with `tail`.
    #[track_caller]
    pub(crate) fn expect(&mut self, tail: impl AsRef<[u8]>) {
        let tail = tail.as_ref();
        while !self.seen.ends_with(tail) {
            match self.reads.recv_timeout(PATIENCE) {
                Ok(read) => self.seen.extend(read),
                Err(_) => panic!("no {} after {}", tail.escape_ascii(), self.seen.escape_ascii()),
            }
        }
    }

    /// Closes the input, and returns the exit code and all of the output.
    pub(crate) fn finish(mut self) -> (Option<i32>, Vec<u8>) {
        self.input = None;
        self.seen.extend(self.reads.iter().flatten());
        (self.child.wait().unwrap().code(), std::mem::take(&mut self.seen))
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
