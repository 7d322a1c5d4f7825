//! The command under test, the ways in which it can fail, and how it ends when we are stopped.

use std::ffi::OsString;
use std::fmt;
use std::process::ExitStatus;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use anyhow::Result;
use rustix::process::Signal;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::common::exit;
use crate::process;

/// A command that filters standard input to standard output.
#[derive(Debug, clap::Args)]
pub(crate) struct Subject {
    /// Give up on a command that takes this long to read, or to exit once its input has ended
    #[arg(long, value_name = "DURATION", default_value = "10s")]
    #[arg(value_parser = crate::common::duration::parse)]
    pub(crate) timeout: Duration,

    /// The filter: a command from standard input to standard output
    #[arg(last = true, required = true, value_name = "CMD")]
    pub(crate) words: Vec<OsString>,
}

impl Subject {
    pub(crate) fn name(&self) -> String {
        self.words.join(" ".as_ref()).to_string_lossy().into_owned()
    }
}

/// A way in which the command failed to be a filter.
#[derive(Clone, Debug)]
pub(crate) enum Trouble {
    Failed { status: ExitStatus, stderr: String },
    EarlyExit,
    NotReading { read: u64, timeout: Duration },
    NoExit { timeout: Duration },
    EndlessOutput,
}

impl fmt::Display for Trouble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Failed { status, stderr } if stderr.is_empty() => {
                write!(f, "it failed ({status})")
            }
            Self::Failed { status, stderr } => {
                write!(f, "it failed ({status}), and said:\n{stderr}")
            }
            Self::EarlyExit => write!(f, "it exited before it had read all of its input"),
            Self::NotReading { read, timeout } => {
                write!(f, "it read {read} bytes, and then nothing for {timeout:?} (see --timeout)")
            }
            Self::NoExit { timeout } => {
                write!(f, "it was still running {timeout:?} after its input ended (see --timeout)")
            }
            Self::EndlessOutput => write!(f, "its output does not end"),
        }
    }
}

impl std::error::Error for Trouble {}

/// The signal that has asked us to stop, or 0.
static STOP: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// Runs `work`. A signal makes its sessions fail, which ends their commands, and then ends us.
pub(crate) fn interruptible<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    // Under `nohup`, a hang-up must stay ignored.
    let hang_up = (!process::is_ignored(Signal::HUP)).then_some(SIGHUP);
    for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up) {
        signal_hook::flag::register_usize(signal, Arc::clone(&STOP), signal as usize)?;
    }
    let outcome = work();
    match Signal::from_named_raw(STOP.load(Ordering::Relaxed) as i32) {
        Some(signal) => exit::die_of(signal),
        None => outcome,
    }
}

pub(crate) fn is_interrupted() -> bool {
    STOP.load(Ordering::Relaxed) != 0
}
