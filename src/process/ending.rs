//! How a run ended, and what that makes of our own exit.

use std::os::unix::process::ExitStatusExt;
use std::process::{ExitCode, ExitStatus};

use rustix::process::Signal;

use crate::common::exit;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ending {
    /// The command's own status.
    pub(crate) status: ExitStatus,
    /// The last signal that asked us to end.
    pub(crate) signal: Option<Signal>,
    /// Whether we gave up on a viewer who had not taken all the output.
    pub(crate) is_cut_short: bool,
    /// The signal that we are to die of, once our files are finished.
    pub(super) fatal: Option<Signal>,
}

impl Ending {
    /// The status as a shell gives it: 128 plus the number of a fatal signal.
    pub(crate) fn code(&self) -> u8 {
        let ours = self.signal.filter(|_| self.is_cut_short).map(Signal::as_raw);
        let signal = ours.or(self.status.signal());
        let code = signal.map(|signal| 128 + signal).or(self.status.code());
        code.and_then(|code| u8::try_from(code).ok()).unwrap_or(u8::MAX)
    }

    /// Does not return if we and the command were interrupted, or we got a signal
    /// that no program survives. Finish all files first.
    pub(crate) fn die_if_interrupted(&self) {
        if let Some(signal) = self.fatal {
            exit::die_of(signal);
        }
    }

    /// The last step of a subcommand, as it may [not return](Self::die_if_interrupted).
    pub(crate) fn exit_code(&self) -> ExitCode {
        self.die_if_interrupted();
        self.code().into()
    }
}
