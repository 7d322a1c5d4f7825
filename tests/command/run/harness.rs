//! A running `ttysieve run`, whose pipes nobody reads until a test says so.

use std::io::Read;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Output, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{self, eventually, fixture};

/// A shell command that prints the recording of a short claude run, whole.
pub(super) const WHOLE_RUN: &str = r#"cat "$PLAIN""#;
/// Prints its first event, which names the dialect and the session.
pub(super) const INIT: &str = r#"head -n 1 "$PLAIN""#;
/// Writes its process id to `pid`, and runs on in steps short enough for a trap.
pub(super) const SPIN: &str = "echo $$ > pid; while :; do sleep 0.05; done";

/// `ttysieve run FLAGS -- sh -c SCRIPT`, to run in `folder`.
pub(super) fn command(folder: &Path, flags: &[&str], script: &str) -> Command {
    let mut command = support::command(&[&["run"], flags, &["--", "sh", "-c", script]].concat());
    command.current_dir(folder).env("PLAIN", fixture("claude/2.1.358/plain.jsonl"));
    command.env("FIXTURES", fixture(""));
    command
}

pub(super) struct Run {
    pub(super) child: Child,
    folder: TempDir,
}

impl Run {
    pub(super) fn start(flags: &[&str], script: &str) -> Self {
        Self::start_in(tempfile::tempdir().unwrap(), flags, script)
    }

    pub(super) fn start_in(folder: TempDir, flags: &[&str], script: &str) -> Self {
        Self::spawn(command(folder.path(), flags, script), folder)
    }

    /// Starts a program that leads to `ttysieve`.
    #[cfg(target_os = "linux")]
    pub(super) fn of(command: Command) -> Self {
        Self::spawn(command, tempfile::tempdir().unwrap())
    }

    fn spawn(mut command: Command, folder: TempDir) -> Self {
        command.current_dir(&folder);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Self { child: command.process_group(0).spawn().unwrap(), folder }
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(super) fn input(&mut self) -> ChildStdin {
        self.child.stdin.take().unwrap()
    }

    /// Waits until the script has written a process id to the file `name`.
    pub(super) fn pid_in(&self, name: &str) -> Pid {
        pid_in(&self.path(name))
    }

    pub(super) fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    pub(super) fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).unwrap();
    }

    /// Waits for the exit, with the output unread.
    pub(super) fn code(&mut self) -> Option<i32> {
        eventually("ttysieve to exit", || self.child.try_wait().unwrap()).code()
    }

    pub(super) fn complaints(&mut self) -> String {
        std::io::read_to_string(self.child.stderr.take().unwrap()).unwrap()
    }

    /// Reads both outputs to the exit. The input is left as it is.
    pub(super) fn finish(&mut self) -> Finished {
        fn collect(mut pipe: impl Read + Send + 'static) -> std::thread::JoinHandle<Vec<u8>> {
            std::thread::spawn(move || {
                let mut bytes = Vec::new();
                pipe.read_to_end(&mut bytes).unwrap();
                bytes
            })
        }
        let stdout = collect(self.child.stdout.take().unwrap());
        let stderr = collect(self.child.stderr.take().unwrap());
        let code = self.code();
        let stderr = String::from_utf8_lossy(&stderr.join().unwrap()).into_owned();
        Finished { code, stdout: stdout.join().unwrap(), stderr }
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[derive(Debug)]
pub(super) struct Finished {
    pub(super) code: Option<i32>,
    pub(super) stdout: Vec<u8>,
    pub(super) stderr: String,
}

impl Finished {
    pub(super) fn text(&self) -> &str {
        str::from_utf8(&self.stdout).unwrap()
    }

    #[track_caller]
    pub(super) fn assert(&self, code: i32, complaint: &str) {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        assert!(self.stderr.contains(complaint), "no {complaint:?} in {:?}", self.stderr);
    }
}

impl From<Output> for Finished {
    fn from(output: Output) -> Self {
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        Self { code: output.status.code(), stdout: output.stdout, stderr }
    }
}

pub(super) fn run(flags: &[&str], script: &str) -> Finished {
    Run::start(flags, script).finish()
}

/// Waits until the file holds whole lines, and returns them.
pub(super) fn lines_in(path: &Path) -> String {
    let read = || std::fs::read_to_string(path).ok().filter(|text| text.ends_with('\n'));
    eventually(&path.display().to_string(), read)
}

pub(super) fn pid_in(path: &Path) -> Pid {
    Pid::from_raw(lines_in(path).trim().parse().unwrap()).unwrap()
}

/// One column of `ps` for a process; empty if there is none.
pub(super) fn ps(column: &str, pid: Pid) -> String {
    let pid = pid.as_raw_nonzero().to_string();
    let output = Command::new("ps").args(["-o", &format!("{column}="), "-p", &pid]).output();
    String::from_utf8(output.unwrap().stdout).unwrap().trim().to_owned()
}

pub(super) fn is_alive(pid: Pid) -> bool {
    ps("stat", pid).starts_with(|state| state != 'Z')
}

#[track_caller]
pub(super) fn wait_for_death(pid: Pid) {
    eventually("a process to die", || (!is_alive(pid)).then_some(()));
}

#[track_caller]
pub(super) fn wait_for_stop(pid: Pid, is_stopped: bool) {
    let has_changed = || (ps("stat", pid).starts_with('T') == is_stopped).then_some(());
    eventually("a process to stop or resume", has_changed);
}

/// The whole records of a journal.
pub(super) fn journal(path: &Path) -> Vec<Value> {
    let text = std::fs::read_to_string(path).unwrap();
    let lines = text.split_inclusive('\n').filter(|line| line.ends_with('\n'));
    lines.map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub(super) fn records(path: &Path, kind: &str) -> Vec<Value> {
    journal(path).into_iter().filter(|record| record["kind"] == kind).collect()
}

pub(super) fn states(path: &Path) -> Vec<String> {
    let records = records(path, "state");
    records.iter().map(|record| record["state"].as_str().unwrap().to_owned()).collect()
}
