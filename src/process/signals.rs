//! Signals, as a descriptor to poll.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use nix::sys::signal::SigSet;
use rustix::process::{Pid, Signal, getpid};
use signal_hook::flag;
use signal_hook::iterator::backend::SignalDelivery;
use signal_hook::iterator::exfiltrator::SignalOnly;

use super::child::Wiring;
use crate::common::exit;

/// The signals that ask a program to end.
pub(super) const ENDING: [Signal; 4] = [Signal::HUP, Signal::INT, Signal::QUIT, Signal::TERM];

/// What stops a process that uses its terminal from the background.
const STOPS: [Signal; 2] = [Signal::TTIN, Signal::TTOU];

/// `XFSZ` is caught so that a file size limit is a failed write, not our death.
const OTHERS: [Signal; 8] = [
    Signal::ALARM,
    Signal::CHILD,
    Signal::CONT,
    Signal::TSTP,
    Signal::USR1,
    Signal::USR2,
    Signal::WINCH,
    Signal::XFSZ,
];

#[derive(Debug)]
pub(super) struct Signals {
    delivery: SignalDelivery<UnixStream, SignalOnly>,
    /// A handler cannot be removed, so once this is set it acts as the default.
    dropped: Arc<AtomicBool>,
    may_stop: Arc<AtomicBool>,
}

impl Signals {
    pub(super) fn catch(wiring: Wiring) -> io::Result<Self> {
        // Under `nohup` a handler would undo the protection, for the command too.
        let ending = ENDING.iter().filter(|&&signal| signal != Signal::HUP || !is_ignored(signal));
        // These tell us that the rest of our job wants a lent terminal back. And what we
        // catch the command inherits as the default, though tmux leaves them ignored.
        let stops = STOPS.iter().filter(|_| matches!(wiring, Wiring::Pipes(_)));
        let caught =
            ending.clone().chain(stops.clone()).chain(&OTHERS).map(|signal| signal.as_raw());
        // Before the delivery, which has the relay take the terminal back and set this.
        let may_stop = Arc::new(AtomicBool::new(true));
        for stop in stops.clone() {
            flag::register_conditional_default(stop.as_raw(), Arc::clone(&may_stop))?;
        }
        let (read, write) = UnixStream::pair()?;
        let delivery = SignalDelivery::with_pipe(read, write, SignalOnly, caught)?;
        let dropped = Arc::new(AtomicBool::new(false));
        for signal in ending.clone().map(|signal| signal.as_raw()) {
            if exit::can_die_of_signals() {
                flag::register_conditional_default(signal, Arc::clone(&dropped))?;
            } else {
                flag::register_conditional_shutdown(signal, 128 + signal, Arc::clone(&dropped))?;
            }
        }
        unblock(ending.chain(&STOPS).chain(&OTHERS))?;
        Ok(Self { delivery, dropped, may_stop })
    }

    /// While our terminal is lent, [`STOPS`] are only reported, and this thread may
    /// write to it even under `stty tostop`. In a pipeline, the thread that feeds the
    /// pipe still takes `SIGTTOU`.
    pub(super) fn set_lent(&self, is_lent: bool) {
        self.may_stop.store(!is_lent, Ordering::SeqCst);
        let output_stop = SigSet::from(nix::sys::signal::SIGTTOU);
        // Neither call can fail on these arguments.
        let _ = if is_lent { output_stop.thread_block() } else { output_stop.thread_unblock() };
    }

    /// The signals that have come since the last call.
    pub(super) fn take(&mut self) -> Vec<Signal> {
        self.delivery.pending().filter_map(Signal::from_named_raw).collect()
    }
}

impl AsFd for Signals {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.delivery.get_read().as_fd()
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        self.dropped.store(true, Ordering::SeqCst);
    }
}

/// What our parent left blocked would reach neither us nor the command, which
/// inherits our mask.
fn unblock<'s>(signals: impl Iterator<Item = &'s Signal>) -> nix::Result<()> {
    let signals = signals.map(|signal| nix::sys::signal::Signal::try_from(signal.as_raw()));
    signals.collect::<nix::Result<SigSet>>()?.thread_unblock()
}

fn is_ignored(signal: Signal) -> bool {
    is_ignored_by(getpid(), signal) == Some(true)
}

/// Only Linux tells safe code.
pub(super) fn is_ignored_by(process: Pid, signal: Signal) -> Option<bool> {
    let status = std::fs::read(format!("/proc/{}/status", process.as_raw_nonzero())).ok()?;
    let status = String::from_utf8_lossy(&status);
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    Some(u128::from_str_radix(mask.trim(), 16).ok()? >> (signal.as_raw() - 1) & 1 == 1)
}
