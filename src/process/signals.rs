//! Signals, as a descriptor to poll.
//!
//! They are blocked in every thread, and one thread waits for them. So none
//! interrupts a call, and using the terminal from the background never stops us.

use std::io::{self, PipeReader, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;

use nix::sys::signal::{self as nix_signal, SigSet};
use rustix::process::{Signal, getpid, kill_current_process_group};

use super::procfs;
use crate::common::exit;

/// The signals that ask a program to end.
pub(super) const ENDING: [Signal; 4] = [Signal::HUP, Signal::INT, Signal::QUIT, Signal::TERM];

/// These act even if our parent left them ignored, as tmux does with `TTIN` and
/// `TTOU`. Any other stays ignored, for the command too, so `nohup` protects both.
const NEVER_IGNORED: [Signal; 10] = [
    Signal::ALARM,
    Signal::CONT,
    Signal::INT,
    Signal::QUIT,
    Signal::TERM,
    Signal::TTIN,
    Signal::TTOU,
    Signal::USR1,
    Signal::USR2,
    Signal::WINCH,
];

/// These are no news. `XFSZ` is blocked, so a file size limit is a failed write.
const ONLY_BLOCKED: [&str; 4] = ["SIGINFO", "SIGPIPE", "SIGURG", "SIGXFSZ"];

/// If our parent left `SIGCHLD` ignored, the kernel would discard each child's exit status.
pub(crate) fn keep_exit_statuses() {
    // It fails only for a signal that cannot be caught.
    let _ = signal_hook::flag::register(Signal::CHILD.as_raw(), Arc::default());
}

/// Whether we ignore `signal`. Only Linux tells.
pub(crate) fn is_ignored(signal: Signal) -> bool {
    procfs::ignores(getpid(), signal)
}

/// Blocks all signals, and returns those to [listen](Signals::listen) for.
pub(super) fn hold() -> io::Result<SigSet> {
    nix_signal::Signal::iterator().collect::<SigSet>().thread_block()?;
    for signal in NEVER_IGNORED {
        // The handler never runs, and the command inherits the default in its place.
        signal_hook::flag::register(signal.as_raw(), Arc::default())?;
    }
    let is_heard = |signal: &nix_signal::Signal| {
        !ONLY_BLOCKED.contains(&signal.as_str())
            && Signal::from_named_raw(*signal as i32).is_some_and(|s| !is_ignored(s))
    };
    Ok(nix_signal::Signal::iterator().filter(is_heard).collect())
}

/// Once it is dropped, a signal that asks us to end does end us.
#[derive(Debug)]
pub(super) struct Signals(PipeReader);

impl Signals {
    pub(super) fn listen(held: SigSet) -> io::Result<Self> {
        let (reader, mut writer) = io::pipe()?;
        std::thread::Builder::new().spawn(move || {
            while let Ok(number) = held.wait() {
                let ending = ENDING.into_iter().find(|end| end.as_raw() == number as i32);
                if let (Err(_), Some(signal)) = (writer.write_all(&[number as u8]), ending) {
                    exit::die_of(signal);
                }
            }
        })?;
        Ok(Self(reader))
    }

    /// Sends `signal` to the rest of our job, and waits until our own has come.
    pub(super) fn send_to_job(&mut self, signal: Signal) {
        if kill_current_process_group(signal).is_ok() {
            while !self.take().contains(&signal) {}
        }
    }

    /// The signals that have come, in order. It waits for the first.
    pub(super) fn take(&mut self) -> Vec<Signal> {
        let mut numbers = [0; 64];
        let len = self.0.read(&mut numbers).unwrap_or(0);
        numbers[..len].iter().filter_map(|&number| Signal::from_named_raw(number.into())).collect()
    }
}

impl AsFd for Signals {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// Stops us, and the rest of our job if asked to. Whether or not the kernel obeys,
/// it returns with a `SIGCONT` on its way, behind any `SIGTSTP` of our own.
pub(super) fn suspend(with_job: bool) -> nix::Result<()> {
    let (stop, us) = (nix_signal::SIGTSTP, nix::unistd::getpid());
    // Pending first, so that an `fg` cancels it however soon it comes.
    nix_signal::raise(stop)?;
    if with_job {
        let _ = kill_current_process_group(Signal::TSTP);
    }
    SigSet::from(stop).thread_unblock()?;
    SigSet::from(stop).thread_block()?;
    nix_signal::kill(us, nix_signal::SIGCONT)
}
