//! Runs the `tmux` program.

use std::ffi::OsString;
use std::fmt;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use rustix::event::PollFlags;
use signal_hook::consts::SIGCHLD;

use crate::common::poll;

/// The most that one run of tmux may print.
const MAX_OUTPUT_LEN: usize = 256 * 1024 * 1024;

/// Why tmux gave no answer.
#[derive(Debug)]
pub(crate) enum Failure {
    /// The pane or its server is not there, or a flag is unknown. Holds tmux's words.
    Refused(String),
    /// The deadline passed first.
    Late,
    Other(anyhow::Error),
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self::Other(error)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(words) => write!(f, "tmux says: {words}"),
            Self::Late => f.write_str("tmux did not answer in time"),
            Self::Other(error) => write!(f, "{error:#}"),
        }
    }
}

impl std::error::Error for Failure {}

#[derive(Debug)]
pub(super) struct Client {
    socket: Option<OsString>,
    deadline: Option<Instant>,
}

impl Client {
    pub(super) fn new(socket: Option<&Path>, deadline: Option<Instant>) -> Result<Self, Failure> {
        // If our parent left it ignored, the kernel would discard tmux's exit status.
        signal_hook::flag::register(SIGCHLD, Arc::default()).context("cannot catch SIGCHLD")?;
        Ok(Self { socket: socket.map(Into::into), deadline })
    }

    /// Runs `commands` as one sequence and returns what they print. The server
    /// reads nothing from a pane between the commands of a sequence.
    pub(super) fn run(&self, commands: &[Vec<&str>]) -> Result<String, Failure> {
        let mut tmux = Command::new("tmux");
        // Without `-u`, a title outside ASCII comes back as underscores in the C locale.
        tmux.arg("-u");
        if let Some(socket) = &self.socket {
            tmux.arg("-S").arg(socket);
        }
        for (at, command) in commands.iter().enumerate() {
            tmux.args((at > 0).then_some(";")).args(command.iter().map(|word| literal(word)));
        }
        tmux.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = tmux.spawn().context("cannot run tmux")?;
        let printed = self.read_both(&mut child);
        if printed.is_err() {
            let _ = child.kill();
        }
        let status = child.wait().context("cannot wait for tmux")?;
        let [output, complaint] = printed?.map(into_text);
        match complaint.trim() {
            _ if status.success() => Ok(output),
            "" => Err(Failure::Refused(status.to_string())),
            words => Err(Failure::Refused(words.to_owned())),
        }
    }

    /// Reads the child's output and its errors to their ends.
    fn read_both(&self, child: &mut Child) -> Result<[Vec<u8>; 2], Failure> {
        let pipes = [child.stdout.take().map(OwnedFd::from), child.stderr.take().map(Into::into)];
        let mut pipes = pipes.map(|pipe| pipe.map(File::from));
        let mut printed = [Vec::new(), Vec::new()];
        let mut buffer = [0; 32 * 1024];
        while pipes.iter().any(Option::is_some) {
            let at = self.first_ready(&pipes)?;
            match pipes[at].as_mut().map_or(Ok(0), |pipe| pipe.read(&mut buffer)) {
                Ok(0) => pipes[at] = None,
                Ok(len) if printed[at].len() + len > MAX_OUTPUT_LEN => {
                    let limit = MAX_OUTPUT_LEN >> 20;
                    return Err(anyhow!("the pane's capture is over {limit} MiB").into());
                }
                Ok(len) => printed[at].extend_from_slice(&buffer[..len]),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(anyhow!("cannot read from tmux: {error}").into()),
            }
        }
        Ok(printed)
    }

    /// Waits for one of the open pipes to be readable, and returns its index.
    fn first_ready(&self, pipes: &[Option<File>; 2]) -> Result<usize, Failure> {
        let left = match self.deadline {
            Some(at) => at.checked_duration_since(Instant::now()).ok_or(Failure::Late)?,
            None => Duration::MAX,
        };
        let open = pipes.each_ref().map(|pipe| Some((pipe.as_ref()?.as_fd(), PollFlags::IN)));
        let events = poll::any(open, left).context("cannot wait for tmux")?;
        events.into_iter().position(poll::is_ready).ok_or(Failure::Late)
    }
}

/// tmux ends a command at an argument that ends in `;`, unless that is `\;`.
fn literal(word: &str) -> String {
    word.strip_suffix(';').map_or_else(|| word.to_owned(), |start| format!("{start}\\;"))
}

fn into_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}
