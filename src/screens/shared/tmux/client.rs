//! Runs the `tmux` program.

use std::ffi::OsString;
use std::fmt;
use std::io::{ErrorKind, Read};
use std::os::fd::AsFd;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, anyhow};
use bstr::ByteVec;

use crate::common::blocking::Blocking;
use crate::common::poll;

/// The most that one run of tmux may print.
const MAX_OUTPUT_LEN: usize = 256 * 1024 * 1024;

/// Why tmux gave no answer.
#[derive(Debug)]
pub(crate) enum TmuxError {
    /// The pane or its server is not there, or a flag is unknown. Holds tmux's words.
    Refused(String),
    /// The deadline passed first.
    Late,
    Other(anyhow::Error),
}

impl From<anyhow::Error> for TmuxError {
    fn from(error: anyhow::Error) -> Self {
        Self::Other(error)
    }
}

impl fmt::Display for TmuxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(words) => write!(f, "tmux says: {words}"),
            Self::Late => f.write_str("tmux did not answer in time"),
            Self::Other(error) => write!(f, "{error:#}"),
        }
    }
}

impl std::error::Error for TmuxError {}

#[derive(Debug)]
pub(super) struct Client {
    socket: Option<OsString>,
    deadline: Option<Instant>,
}

impl Client {
    pub(super) fn new(socket: Option<&Path>, deadline: Option<Instant>) -> Self {
        Self { socket: socket.map(Into::into), deadline }
    }

    /// Runs `commands` as one sequence and returns what they print. The server
    /// reads nothing from a pane between the commands of a sequence.
    pub(super) fn run(&self, commands: &[Vec<&str>]) -> Result<String, TmuxError> {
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
        // Its complaint is a line or two, which wait in their pipe while the output is read.
        let printed = self.read(child.stdout.take());
        let printed = printed.and_then(|output| Ok((output, self.read(child.stderr.take())?)));
        if printed.is_err() {
            let _ = child.kill();
        }
        let status = child.wait().context("cannot wait for tmux")?;
        let (output, complaint) = printed?;
        match complaint.trim() {
            _ if status.success() => Ok(output),
            "" => Err(TmuxError::Refused(status.to_string())),
            words => Err(TmuxError::Refused(words.to_owned())),
        }
    }

    /// Reads one of tmux's outputs to its end.
    fn read(&self, pipe: Option<impl AsFd>) -> Result<String, TmuxError> {
        let (pipe, mut bytes) = (pipe.context("tmux has no pipe")?, Vec::new());
        rustix::io::ioctl_fionbio(&pipe, true).context("cannot read from tmux")?;
        let pipe = Blocking::within(pipe, poll::time_until(self.deadline));
        match pipe.take(MAX_OUTPUT_LEN as u64).read_to_end(&mut bytes) {
            Ok(MAX_OUTPUT_LEN) => {
                Err(anyhow!("the pane's capture is over {} MiB", MAX_OUTPUT_LEN >> 20).into())
            }
            Ok(_) => Ok(bytes.into_string_lossy()),
            Err(error) if error.kind() == ErrorKind::TimedOut => Err(TmuxError::Late),
            Err(error) => Err(anyhow!("cannot read from tmux: {error}").into()),
        }
    }
}

/// tmux ends a command at an argument that ends in `;`, unless that is `\;`.
fn literal(word: &str) -> String {
    word.strip_suffix(';').map_or_else(|| word.to_owned(), |start| format!("{start}\\;"))
}
