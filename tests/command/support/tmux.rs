//! A tmux server on a socket of its own.

use std::path::{Path, PathBuf};
use std::process::Command;

use nix::sys::signal::SigSet;
use tempfile::TempDir;

use super::{eventually, installed, stdout};

/// One session, `main`, with one pane. The server ends with this value.
pub(crate) struct Tmux {
    home: TempDir,
}

impl Tmux {
    /// Runs `argv` in a pane of this size, in [`Tmux::folder`]. `None` if tmux
    /// is not installed.
    pub(crate) fn start(cols: u16, rows: u16, argv: &[&str]) -> Option<Self> {
        if !installed("tmux") {
            return None;
        }
        // A server inherits our mask, and ends itself with a signal.
        SigSet::all().thread_unblock().unwrap();
        let tmux = Self { home: tempfile::tempdir().unwrap() };
        std::fs::write(tmux.folder().join("conf"), "set -g status off\nset -s escape-time 0\n")
            .unwrap();
        let (cols, rows) = (cols.to_string(), rows.to_string());
        let session = ["-f", "conf", "new-session", "-d", "-s", "main", "-x", &cols, "-y", &rows];
        tmux.run(&[&session[..], argv].concat());
        Some(tmux)
    }

    /// A scratch folder that lives as long as the server.
    pub(crate) fn folder(&self) -> &Path {
        self.home.path()
    }

    pub(crate) fn socket(&self) -> PathBuf {
        self.folder().join("socket")
    }

    /// Runs a tmux command that must succeed, and returns what it printed.
    #[track_caller]
    pub(crate) fn run(&self, args: &[&str]) -> String {
        stdout(&self.client().args(args).output().unwrap())
    }

    /// The pane as a plain `capture-pane` shows it.
    pub(crate) fn screen(&self) -> String {
        self.run(&["capture-pane", "-p", "-t", "main"])
    }

    /// Waits until the pane shows `text`, and returns the screen.
    #[track_caller]
    pub(crate) fn wait_for(&self, text: &str) -> String {
        eventually(text, || Some(self.screen()).filter(|screen| screen.contains(text)))
    }

    fn client(&self) -> Command {
        let mut client = Command::new("tmux");
        client.arg("-u").arg("-S").arg(self.socket()).current_dir(self.folder());
        client.env_remove("TMUX").env("SHELL", "/bin/sh").env("LC_ALL", "C.UTF-8");
        client.env_remove("COLUMNS").env_remove("LINES");
        client
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        let _ = self.client().arg("kill-server").output();
    }
}
